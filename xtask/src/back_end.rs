//! Makes an executable of a corpus module without running the middle end again.

use crate::corpus::{Language, Program};
use crate::process::capture;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

/// Leaves the object beside the executable. llc verifies its input, and says so if it drops broken debug info.
pub fn build(program: &Program, module: &Path, llc_flags: &[&str], executable: &Path) -> Result<()> {
    let (object, mut llc) = (executable.with_extension("o"), Command::new("llc-22"));
    llc.args(llc_flags).args(["-relocation-model=pic", "-filetype=obj"]).arg(module).arg("-o").arg(&object);
    let compiled = llc.output().context("cannot run llc-22")?;
    let complaints = String::from_utf8_lossy(&compiled.stderr);
    ensure!(compiled.status.success() && complaints.is_empty(), "llc-22 refuses {}:\n{complaints}", module.display());

    let mut clang = Command::new(if program.language == Language::Cxx { "clang++-22" } else { "clang-22" });
    clang.args(program.target.iter().flat_map(|target| [target, "-static"]));
    capture(clang.arg("-fuse-ld=lld").arg(object).args(["-lm", "-o"]).arg(executable)).map(drop)
}
