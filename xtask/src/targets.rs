//! Checks that the commands and the library compile for other systems.

use crate::process::{cargo, run};
use anyhow::{Context, Result};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn check() -> Result<()> {
    for target in TARGETS {
        let mut check = cargo();
        check.args(["check", "--locked", "--package=hone", "--package=hone-cli", "--target", target]);
        // Nothing is linked, so the allocator's C code needs no cross compiler.
        check.arg(format!("--config=target.{target}.mimalloc.rustc-link-lib=[]"));
        run(&mut check).with_context(|| format!("the check for {target} needs `rustup target add {target}`"))?;
    }
    Ok(())
}
