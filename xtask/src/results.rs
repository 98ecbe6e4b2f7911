//! How fast and how large the corpus programs come out at `-O2`, beside what `opt-22` makes of them.

use crate::builds::run_program;
use crate::corpus::{self, Program};
use crate::measure::{Cost, Table, best_of, count_instructions, scratch_dir};
use crate::process::capture;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

const COLUMNS: [(&str, usize); 3] = [("run CPU, s", 3), ("code, kB", 0), ("instructions, millions", 0)];
/// hone has none.
const NO_VECTORIZERS: [&str; 2] = ["-vectorize-loops=false", "-vectorize-slp=false"];

pub fn results(hone: &Path, programs: &[Program], runs: u32, counts_instructions: bool) -> Result<()> {
    let columns = &COLUMNS[..2 + usize::from(counts_instructions)];
    let mut table =
        Table::new("results: the programs after `hone -O2` / after `opt-22 -O2` without its vectorizers", columns);
    // Debug info changes no instruction.
    for program in programs.iter().filter(|program| program.name == program.driver) {
        let ours = build(&mut Command::new(hone), program, "ours")?;
        let executables = [ours, build(Command::new("opt-22").args(NO_VECTORIZERS), program, "theirs")?];
        let times: [Cost; 2] = best_of(runs, |side| run_program(&executables[side], program))?;
        let figures = |side: usize| -> Result<[f64; 3]> {
            let count = if counts_instructions { instructions(&executables[side], program)? } else { 0.0 };
            Ok([times[side].cpu, code_size(&executables[side].with_extension("o"))? / 1e3, count / 1e6])
        };
        let (ours, theirs) = (figures(0)?, figures(1)?);
        table.add(program.name, &ours.into_iter().zip(theirs).collect::<Vec<_>>());
    }
    table.print_summary(f64::max);
    Ok(())
}

fn build(optimizer: &mut Command, program: &Program, name: &str) -> Result<PathBuf> {
    let executable = scratch_dir().join(name);
    let module = executable.with_extension("bc");
    capture(optimizer.arg("-O2").arg(program.module()).arg("-o").arg(&module))?;
    crate::back_end::build(program, &module, &["-O2"], &executable)?;
    Ok(executable)
}

/// The bytes in the object's sections of code.
fn code_size(object: &Path) -> Result<f64> {
    let sections = String::from_utf8(capture(Command::new("llvm-size-22").arg("-A").arg(object))?)?;
    let size = |line: &str| line.split_whitespace().nth(1)?.parse::<f64>().ok();
    let sizes = sections.lines().filter(|line| line.starts_with(".text")).map(size);
    sizes.sum::<Option<f64>>().context("llvm-size-22 printed a section without a size")
}

fn instructions(executable: &Path, program: &Program) -> Result<f64> {
    count_instructions(Command::new(executable).args(program.argument).current_dir(corpus::source_dir()))
}
