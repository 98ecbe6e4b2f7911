//! Checks that the commands and the library compile for other systems, whose targets `rustup` must have added.

use crate::process::{cargo, root, run};
use anyhow::Result;

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn check() -> Result<()> {
    for target in TARGETS {
        let mut check = cargo();
        check.args(["check", "--locked", "--package=hone", "--package=hone-cli", "--target", target]);
        // Nothing is linked, so the C and assembly in dependencies need no cross compiler.
        run(check.env("TARGET_CC", "true").env("TARGET_AR", root().join("xtask/empty-archive")))?;
    }
    Ok(())
}
