//! Notes that would be the same for each file are given once for a whole build.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::{env, iter};

use xxhash_rust::xxh64::xxh64;

/// The programs that start a compiler for each file.
const BUILD_TOOLS: &[&str] = &["make", "gmake", "bmake", "ninja", "ninja-build", "samu", "cargo", "scons"];

struct Process {
    id: u32,
    name: String,
    parent: u32,
    /// Tells it from an earlier process of that number.
    start: u64,
}

impl Process {
    fn read(id: u32) -> Option<Process> {
        let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, rest) = status.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        Some(Process {
            id,
            name: name.into(),
            parent: fields.get(1)?.parse().ok()?,
            start: fields.get(19)?.parse().ok()?,
        })
    }

    fn label(&self) -> String {
        format!("{}-{}-", self.id, self.start)
    }
}

pub fn say_once(name: &str, note: &str) -> io::Result<()> {
    if has_been_said(note) == Some(true) { Ok(()) } else { writeln!(io::stderr(), "{name}: note: {note}") }
}

/// Leaves a mark that lasts as long as the outermost build tool above this process.
fn has_been_said(note: &str) -> Option<bool> {
    let ancestors = iter::successors(Process::read(parent_id()), |child| Process::read(child.parent));
    let build = ancestors.filter(|process| BUILD_TOOLS.contains(&&*process.name)).last()?;
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = cache.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("hone/notes");
    fs::create_dir_all(&folder).ok()?;
    if let Err(error) = File::create_new(folder.join(format!("{}{:x}", build.label(), xxh64(note.as_bytes(), 0)))) {
        return Some(error.kind() == ErrorKind::AlreadyExists);
    }
    for mark in fs::read_dir(folder).ok()?.flatten() {
        let name = mark.file_name().to_string_lossy().into_owned();
        let owner = name.split('-').next().and_then(|id| Process::read(id.parse().ok()?));
        if owner.is_none_or(|owner| !name.starts_with(&owner.label())) {
            let _ = fs::remove_file(mark.path());
        }
    }
    Some(false)
}
