//! Runs the back end on the parts of a module, all at once, and only on those that it has not seen before.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};

use crate::cache::{self, Cache, Key};
use crate::process::Scratch;
use crate::threads::JobServer;
use crate::{Parts, process};

pub const OBJECT: &str = "o";

/// A command that reads bitcode from standard input, and writes an object to the file of `-o`.
#[derive(Hash)]
pub struct BackEnd {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// Differs between builds of the program.
    pub version: OsString,
    /// Where it runs, if not in the current folder.
    pub folder: Option<PathBuf>,
}

pub struct Object {
    pub key: Key,
    pub bytes: Vec<u8>,
}

impl BackEnd {
    /// The objects are in the order of their parts. `name` stands in messages.
    pub fn compile(&self, name: &str, parts: &Parts, cache: Option<&Cache>, jobs: &JobServer) -> Result<Vec<Object>> {
        let (cache, parts) = (cache.filter(|_| !parts.includes_files), &parts.bitcode);
        let keys: Vec<Key> = parts.iter().map(|part| cache::key(&(self, part))).collect();
        let cached = |&key: &Key| cache.and_then(|cache| cache.read(key, OBJECT)).map(OnceLock::from);
        let objects: Vec<OnceLock<Vec<u8>>> = keys.iter().map(|key| cached(key).unwrap_or_default()).collect();
        let mut missing: Vec<usize> = (0..parts.len()).filter(|&part| objects[part].get().is_none()).collect();
        missing.sort_by_key(|&part| Reverse(parts[part].len()));

        let (started, scratch) = (AtomicUsize::new(0), Scratch::temporary("hone-")?);
        let compile_next = || {
            let Some(&part) = missing.get(started.fetch_add(1, Ordering::Relaxed)) else { return Ok(()) };
            let object = self.run(name, &parts[part], &scratch.file(part.to_string()))?;
            let object = objects[part].get_or_init(|| object);
            cache.map_or(Ok(()), |cache| cache.write(keys[part], OBJECT, object))
        };
        jobs.work(missing.len(), || started.load(Ordering::Relaxed) < missing.len(), compile_next)?;
        let objects = objects.into_iter().map(|object| object.into_inner().expect("each part has been compiled"));
        Ok(keys.into_iter().zip(objects).map(|(key, bytes)| Object { key, bytes }).collect())
    }

    /// The object goes through a file, since assembly can print to standard output.
    fn run(&self, name: &str, bitcode: &[u8], object: &Path) -> Result<Vec<u8>> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg("-o").arg(std::path::absolute(object)?);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let Output { status, stdout, stderr } = process::filter(&mut command, bitcode, None)?;
        let (program, messages) = (self.program.display(), String::from_utf8_lossy(&stderr));
        ensure!(status.success(), "{program} cannot compile `{name}` ({status})\n{messages}");
        io::stderr().write_all(&stderr)?;
        io::stdout().write_all(&stdout)?;
        fs::read(object).with_context(process::about_tmpdir)
    }
}
