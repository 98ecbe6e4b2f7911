//! How fast and how large the corpus programs come out, beside what `opt-22` makes of them.

use crate::corpus::{self, Language, Program};
use crate::measure::{Cost, Table, best_of, count_instructions, measure, scratch_dir};
use crate::process::capture;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const COLUMNS: [(&str, usize); 3] = [("run CPU, s", 3), ("code, kB", 0), ("instructions, millions", 0)];

/// How hard to optimize, and for which processor.
#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    pub number: u8,
    pub cpu: &'static str,
}

impl Level {
    /// What the corpus is built for.
    pub const PLAIN: Level = Level { number: 2, cpu: "x86-64" };
    pub const V3: Level = Level { number: 3, cpu: "x86-64-v3" };

    pub fn flag(self) -> String {
        format!("-O{}", self.number)
    }
}

pub fn results(hone: &Path, programs: &[Program], level: Level, runs: u32, counts_instructions: bool) -> Result<()> {
    let columns = &COLUMNS[..2 + usize::from(counts_instructions)];
    let (flag, cpu) = (level.flag(), level.cpu);
    let title = format!("results: the programs for {cpu}, after `hone {flag}` / after `opt-22 {flag}`");
    let mut table = Table::new(&title, columns);
    for program in programs {
        let input = input_for(program, level)?;
        let build = |optimizer: &Path, name: &str| build(optimizer, program, &input, level, name);
        let executables = [build(hone, "ours")?, build(Path::new("opt-22"), "theirs")?];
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

pub fn run_program(executable: &Path, program: &Program) -> Result<Cost> {
    let (printed, mut command) = (scratch_dir().join("printed"), Command::new(executable));
    let cost =
        measure(command.current_dir(corpus::source_dir()).args(program.argument).stdout(File::create(&printed)?))?;
    program.check_printed(&fs::read(&printed)?, executable)?;
    Ok(cost)
}

fn input_for(program: &Program, level: Level) -> Result<PathBuf> {
    if level == Level::PLAIN {
        return Ok(program.module());
    }
    let copy = scratch_dir().join("retargeted.ll");
    fs::write(&copy, retarget(&fs::read_to_string(program.module())?, level.cpu)?)?;
    Ok(copy)
}

/// `-mcpu` would not do, as it yields to a function's own processor. The listed features only add to the processor's.
fn retarget(module: &str, cpu: &str) -> Result<String> {
    let attribute = |cpu: &str| format!(r#""target-cpu"="{cpu}""#);
    let plain = attribute(Level::PLAIN.cpu);
    ensure!(module.contains(&plain), "no function of the module has {plain}");
    // Given `-march`, clang tunes for that processor.
    Ok(module.replace(&plain, &attribute(cpu)).replace(r#" "tune-cpu"="generic""#, ""))
}

fn build(optimizer: &Path, program: &Program, input: &Path, level: Level, name: &str) -> Result<PathBuf> {
    let executable = scratch_dir().join(name);
    let module = executable.with_extension("bc");
    let flag = level.flag();
    capture(Command::new(optimizer).arg(&flag).arg(input).arg("-o").arg(&module))?;
    // clang lets the back end fuse multiplications with additions, which would change what the programs print.
    let may_fuse = level != Level::PLAIN && program.language != Language::Rust;
    let llc_flags: Vec<&str> = [flag.as_str()].into_iter().chain(may_fuse.then_some("-mattr=-fma")).collect();
    crate::back_end::build(program, &module, &llc_flags, &executable)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retargeting_replaces_the_processor_and_its_tuning_or_fails() {
        let plain = r#"attributes #0 = { "target-cpu"="x86-64" "target-features"="+sse2" "tune-cpu"="generic" }"#;
        let v3 = r#"attributes #0 = { "target-cpu"="x86-64-v3" "target-features"="+sse2" }"#;
        assert_eq!(retarget(plain, "x86-64-v3").unwrap(), v3);
        assert!(retarget(v3, "x86-64-v3").is_err());
    }
}
