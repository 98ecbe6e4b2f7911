//! `HONE_FLAGS`.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use xxhash_rust::xxh64::Xxh64;

use crate::{Hone, Optimizer};

pub struct Flags(Vec<String>);

impl Flags {
    pub fn from_environment() -> Result<Flags> {
        let text = env::var_os("HONE_FLAGS").unwrap_or_default();
        let text = text.to_str().context("HONE_FLAGS is not UTF-8")?;
        Ok(Flags(shlex::split(text).context("HONE_FLAGS has a quote that is not closed")?))
    }

    pub fn optimizer(&self, hone: &Hone) -> Result<Box<dyn Optimizer>> {
        (hone.configure)(&self.0).context("HONE_FLAGS")
    }

    /// A hash of the options and of the files that they name.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh64::new(0);
        for word in &self.0 {
            let value = word.split_once('=').filter(|_| word.starts_with('-')).map_or(&**word, |(_, value)| value);
            (word, Path::new(value).is_file().then(|| fs::read(value).ok())).hash(&mut hasher);
        }
        hasher.finish()
    }
}
