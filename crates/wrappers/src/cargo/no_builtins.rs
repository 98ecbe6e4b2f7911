//! Crates with `#![no_builtins]`, of which rustc makes machine code even when it is asked for bitcode.
//!
//! rustc also leaves `STEM.o` and `STEM.bc` beside such a crate. When linking, an object that equals the first gives
//! way to the second.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::archive::{Input, Member};
use super::options::Options;
use super::{setting, variable};
use crate::process::{self, Scratch};

pub const EMIT: &str = "--emit=llvm-bc,obj";

/// The attribute can only be in the crate's root file or on the command line. A wrong yes costs two files.
pub fn may_apply(options: &Options) -> bool {
    let names_it = |text: &[u8]| memchr::memmem::find(text, b"no_builtins").is_some();
    let is_source_that_does = |word: &str| word.ends_with(".rs") && fs::read(word).is_ok_and(|text| names_it(&text));
    options.words().any(|word| names_it(word.as_bytes()) || is_source_that_does(word))
}

/// Where the bitcode of the member `name` of `file` would be.
pub fn bitcode_file(file: &Path, name: &str) -> PathBuf {
    file.with_file_name(format!("{}.bc", name.split('.').next().unwrap_or_default()))
}

pub fn restore_bitcode(input: &mut Input, back_end: &[String], scratch: &Scratch) -> Result<()> {
    for member in input.members.iter_mut().filter(|member| !member.is_bitcode()) {
        let bitcode = bitcode_file(&input.path, &member.name);
        if fs::read(bitcode.with_extension("o")).is_ok_and(|object| object == member.bytes) && bitcode.exists() {
            mark_all_functions(&bitcode, member, back_end, scratch)?;
        }
    }
    Ok(())
}

/// rustc marks the crate's own functions, but not the instances of other crates' generics, such as the loop of
/// `for_each`. It relies on a switch for the whole module, which bitcode does not hold.
fn mark_all_functions(bitcode: &Path, member: &mut Member, back_end: &[String], scratch: &Scratch) -> Result<()> {
    let convert = |form: &str, file: &Path| -> Result<Vec<u8>> {
        let mut clang = Command::new(setting(variable::CLANG)?);
        clang.args(["-emit-llvm", form, "-Xclang=-disable-llvm-passes", "-Wno-override-module", "-o-"]);
        let answer = process::capture(clang.args(back_end).arg(file), None)?;
        let messages = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "clang cannot read {}\n{messages}", bitcode.display());
        Ok(answer.stdout)
    };
    let mut text = String::new();
    for line in String::from_utf8(convert("-S", bitcode)?)?.split_inclusive('\n') {
        match line.strip_suffix("}\n").filter(|_| line.starts_with("attributes #")) {
            Some(group) => text.extend([group, "\"no-builtins\" }\n"]),
            None => text.push_str(line),
        }
    }
    let file = scratch.file("no-builtins.ll");
    fs::write(&file, text)?;
    member.bytes = convert("-c", &file)?;
    Ok(())
}
