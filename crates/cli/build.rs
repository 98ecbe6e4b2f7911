//! Sets `HONE_BUILD` to a hash of the optimizer's sources, by which caches tell one build from another.

use std::path::PathBuf;
use std::{fs, io};

use xxhash_rust::xxh64::Xxh64;

fn main() -> io::Result<()> {
    let mut pending = vec![PathBuf::from("build.rs")];
    // A published crate stands alone, and its version tells it apart.
    if fs::exists("../hone/src")? {
        pending.push("../../Cargo.lock".into());
        for member in fs::read_dir("..")? {
            let member = member?.path();
            pending.extend(["src", "rules", "build.rs"].map(|part| member.join(part)));
        }
    }
    pending.retain(|path| path.exists());
    pending.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));

    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?);
        } else if path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    let mut hasher = Xxh64::new(0);
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    for file in files {
        hasher.update(&fs::read(file)?);
    }
    println!("cargo::rustc-env=HONE_BUILD={:016x}", hasher.digest());
    Ok(())
}
