//! Files that are found again by what they were made from.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use xxhash_rust::xxh64::Xxh64;

use crate::process::Scratch;

const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

pub type Key = [u8; 16];

pub fn key(sources: &impl Hash) -> Key {
    let [high, low] = [0, 1].map(|seed| u128::from(hash(seed, sources)));
    (high << 64 | low).to_be_bytes()
}

fn hash(seed: u64, value: &impl Hash) -> u64 {
    let mut hasher = Xxh64::new(seed);
    value.hash(&mut hasher);
    hasher.finish()
}

/// What ends a file. It covers the key too, so a file under another name does not pass.
fn checksum(key: Key, contents: &[u8]) -> [u8; 8] {
    hash(0, &(key, contents)).to_le_bytes()
}

pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    pub fn file(&self, key: Key, extension: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.{extension}", u128::from_be_bytes(key)))
    }

    /// `None` if the file is missing or has been damaged, as by a crash. Marks it as used.
    pub fn read(&self, key: Key, extension: &str) -> Option<Vec<u8>> {
        let file = self.file(key, extension);
        let mut contents = fs::read(&file).ok()?;
        let recorded = contents.split_off(contents.len().checked_sub(size_of::<u64>())?);
        let _ = File::open(file).and_then(|file| file.set_modified(SystemTime::now()));
        (recorded == checksum(key, &contents)).then_some(contents)
    }

    pub fn write(&self, key: Key, extension: &str, contents: &[u8]) -> Result<()> {
        let (scratch, file) = (Scratch::new(&self.folder, "draft-")?, self.file(key, extension));
        let draft = scratch.file("entry");
        let written = fs::write(&draft, [contents, &checksum(key, contents)].concat());
        written.and_then(|()| fs::rename(draft, &file)).with_context(|| format!("cannot write {}", file.display()))
    }

    /// Keeps the cache from growing without end.
    pub fn remove_unused(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_UNUSED) {
                // Another build may be quicker.
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        Ok(())
    }
}
