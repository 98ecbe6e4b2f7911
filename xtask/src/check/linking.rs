//! The programs of several source files, linked by hone, against what `llvm-link-22` makes of the same files.

use crate::corpus::{self, Program};
use crate::process::capture;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const OF_SEVERAL_FILES: [&str; 2] = ["opus", "nlopt"];

pub fn check(hone: &Path, programs: &[Program]) -> Result<()> {
    programs.par_iter().filter(|program| OF_SEVERAL_FILES.contains(&program.name)).try_for_each(|program| {
        check_one(hone, program).with_context(|| format!("linking {}", program.name))?;
        println!("corpus {} linked ... ok", program.name);
        Ok(())
    })
}

fn check_one(hone: &Path, program: &Program) -> Result<()> {
    let folder = corpus::built_dir().join("parts").join(program.name);
    let numbered = (0..).map(|number| folder.join(format!("{number}.bc")));
    let files: Vec<PathBuf> = numbered.take_while(|file| file.exists()).collect();
    ensure!(files.len() > 1, "its files are not in {}", folder.display());

    let executable = corpus::built_dir().join("check").join(format!("{}-linked", program.name));
    let (module, reference) = (executable.with_extension("bc"), executable.with_extension("llvm.bc"));
    let link = |settings: &[&str]| capture(Command::new(hone).args(settings).args(&files));
    let linked = link(&["--threads=1"])?;
    ensure!(link(&["--threads=8", "--scramble-handles=7"])? == linked, "the output changes with threads and handles");
    fs::write(&module, linked)?;
    capture(Command::new("llvm-link-22").args(&files).arg("-o").arg(&reference))?;
    let symbols = |module: &Path| capture(Command::new("llvm-nm-22").arg("--extern-only").arg(module));
    ensure!(symbols(&module)? == symbols(&reference)?, "the symbols differ from those of {}", reference.display());

    crate::back_end::build(program, &module, &["-O0"], &executable)?;
    super::check_run(program, &executable)
}
