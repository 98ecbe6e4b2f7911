//! Crates with `#![no_builtins]`, of which rustc makes machine code even when it is asked for bitcode.
//!
//! rustc also leaves `STEM.o` and `STEM.bc` beside such a crate. When linking, an object that equals the first gives
//! way to the second.

use std::fs;

use anyhow::Result;

use super::options::Options;
use crate::Optimizer;
use crate::archive::Input;

pub const EMIT: &str = "--emit=llvm-bc,obj";

/// The attribute can only be in the crate's root file or on the command line. A wrong yes costs two files.
pub fn may_apply(options: &Options) -> bool {
    let names_it = |text: &[u8]| memchr::memmem::find(text, b"no_builtins").is_some();
    let is_source_that_does = |word: &str| word.ends_with(".rs") && fs::read(word).is_ok_and(|text| names_it(&text));
    options.words().any(|word| names_it(word.as_bytes()) || is_source_that_does(word))
}

pub fn restore_bitcode(input: &mut Input, optimizer: &dyn Optimizer) -> Result<()> {
    for member in input.members.iter_mut().filter(|member| member.name.ends_with(".rcgu.o") && !member.is_bitcode()) {
        let stem = input.path.with_file_name(member.name.split('.').next().unwrap_or_default());
        if let Ok(bitcode) = fs::read(stem.with_extension("bc"))
            && fs::read(stem.with_extension("o")).is_ok_and(|object| object == member.bytes)
        {
            // rustc marks the crate's own functions, but not the instances of other crates' generics, such as the loop
            // of `for_each`. It relies on a switch for the whole module, which bitcode does not hold.
            member.bytes = optimizer.without_builtins(&bitcode, &member.name)?;
        }
    }
    Ok(())
}
