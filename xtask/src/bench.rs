//! Benchmarks: a subject and a baseline run in turn on each corpus module.

use crate::check::CLEANUP_PASSES;
use crate::corpus::{self, Program};
use crate::process::{Profile, build_hone, capture};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use wait4::Wait4;

#[derive(clap::Args)]
pub struct Options {
    /// Cases to run (default: all)
    cases: Vec<String>,
    /// Programs to run them on (default: all)
    #[arg(long, value_delimiter = ',')]
    programs: Vec<String>,
    /// Runs of each command, of which the best counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// In `results`, also count the instructions that each program runs, which needs valgrind
    #[arg(long)]
    instructions: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Bitcode,
}

/// What hone is compared with.
#[derive(Clone, Copy)]
enum Baseline {
    /// `opt-22`, with the case's flags.
    Opt,
    /// hone itself, with these flags instead.
    Hone(&'static [&'static str]),
}

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    format: Format,
    flags: &'static [&'static str],
    baseline: Baseline,
    /// For the cost of one pass: what `opt-22` runs first to make the input. A run of `IDLE_PASS` is then subtracted.
    after: Option<&'static str>,
}

impl Case {
    const fn new(name: &'static str, format: Format, flags: &'static [&'static str]) -> Case {
        Case { name, format, flags, baseline: Baseline::Opt, after: None }
    }
}

/// Does next to nothing, but makes both tools verify their output.
const IDLE_PASS: &str = "-passes=lower-expect";

const CASES: &[Case] = &[
    Case::new("text", Format::Text, &[]),
    Case::new("cleanup", Format::Text, &[CLEANUP_PASSES]),
    Case::new("bitcode", Format::Bitcode, &[]),
    Case {
        baseline: Baseline::Hone(&[CLEANUP_PASSES, "--threads=1"]),
        ..Case::new("threads", Format::Text, &[CLEANUP_PASSES, "--threads=2"])
    },
    Case {
        after: Some("-passes=function(sroa,simplifycfg),cgscc(inline),function(sroa,simplifycfg)"),
        ..Case::new("instcombine", Format::Bitcode, &["-passes=instcombine<no-verify-fixpoint>"])
    },
    Case {
        after: Some(
            "-passes=function(sroa,simplifycfg),cgscc(inline),function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)",
        ),
        ..Case::new("gvn", Format::Bitcode, &["-passes=gvn"])
    },
    Case::new("O2", Format::Bitcode, &["-O2"]),
];

/// The heading and the printed decimals of each figure.
const COLUMNS: [(&str, usize); 4] = [("CPU, s", 3), ("wall, s", 3), ("peak memory, MB", 0), ("output, MB", 2)];

type Figures = [f64; COLUMNS.len()];

pub fn bench(options: &Options) -> Result<()> {
    let mut names = options.cases.clone();
    let is_all = names.is_empty();
    let [results, growth] =
        ["results", "growth"].map(|own| names.extract_if(.., |name| name == own).count() > 0 || is_all);
    let cases = if is_all || !names.is_empty() { crate::select(CASES, |case| case.name, &names)? } else { Vec::new() };
    let programs = crate::select(corpus::PROGRAMS, |program| program.name, &options.programs)?;
    let hone = build_hone(Profile::Release)?;
    corpus::build(&programs)?;
    fs::create_dir_all(scratch_dir())?;
    cases.iter().try_for_each(|case| run_case(&hone, case, &programs, options.runs))?;
    if results {
        crate::results::results(&hone, &programs, options.runs, options.instructions)?;
    }
    if is_all {
        crate::builds::bench(&programs, options.runs)?;
    }
    if growth { crate::growth::growth(&hone, options.runs) } else { Ok(()) }
}

pub fn scratch_dir() -> PathBuf {
    corpus::built_dir().join("bench")
}

fn run_case(hone: &Path, case: &Case, programs: &[Program], runs: u32) -> Result<()> {
    let (baseline, baseline_flags, baseline_name) = match case.baseline {
        Baseline::Opt => (Path::new("opt-22"), case.flags, "opt-22"),
        Baseline::Hone(flags) => (hone, flags, "hone"),
    };
    let title = |tool: &str, flags: &[&str]| [&[tool], flags].concat().join(" ");
    println!("\n{}: `{}` / `{}`", case.name, title(baseline_name, baseline_flags), title("hone", case.flags));
    print_row("", COLUMNS.map(|(heading, _)| heading.to_string()));
    let mut all_ratios: Vec<Figures> = Vec::new();
    for program in programs {
        let input = input_for(program, case)?;
        let [mut theirs, mut ours] = [[f64::INFINITY; COLUMNS.len()]; 2];
        for _ in 0..runs {
            keep_least(&mut theirs, measure(baseline, baseline_flags, &input, case.format)?);
            keep_least(&mut ours, measure(hone, case.flags, &input, case.format)?);
        }
        for (tool, figures) in [(baseline, &mut theirs), (hone, &mut ours)].into_iter().filter(|_| case.after.is_some())
        {
            let mut idle = [f64::INFINITY; COLUMNS.len()];
            for _ in 0..runs {
                keep_least(&mut idle, measure(tool, &[IDLE_PASS], &input, case.format)?);
            }
            (figures[0], figures[1]) = (figures[0] - idle[0], figures[1] - idle[1]);
        }
        let ratios: Figures = std::array::from_fn(|column| theirs[column] / ours[column]);
        let cell = |column: usize| {
            let decimals = COLUMNS[column].1;
            format!("{:.decimals$} / {:.decimals$} = {:.2}x", theirs[column], ours[column], ratios[column])
        };
        print_row(program.name, std::array::from_fn(cell));
        all_ratios.push(ratios);
    }
    let mean = |column: usize| format!("{:.2}x", geometric_mean(all_ratios.iter().map(|ratios| ratios[column])));
    print_row("geomean", std::array::from_fn(mean));
    Ok(())
}

fn input_for(program: &Program, case: &Case) -> Result<PathBuf> {
    if case.format == Format::Text {
        return Ok(program.module());
    }
    let bitcode = scratch_dir().join("input.bc");
    capture(Command::new("opt-22").args(case.after).arg(program.module()).arg("-o").arg(&bitcode))?;
    Ok(bitcode)
}

pub fn measure_cpu(tool: &Path, flags: &[&str], input: &Path) -> Result<f64> {
    Ok(measure(tool, flags, input, Format::Bitcode)?[0])
}

fn measure(tool: &Path, flags: &[&str], input: &Path, format: Format) -> Result<Figures> {
    let output = scratch_dir().join("output");
    let mut command = Command::new(tool);
    command.args(flags).args((format == Format::Text).then_some("-S")).arg(input).arg("-o").arg(&output);
    let start = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot run {}", tool.display()))?.wait4()?;
    let wall = start.elapsed();
    ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let (cpu, size) = (ended.rusage.utime + ended.rusage.stime, fs::metadata(&output)?.len());
    // Otherwise the next run would pay for freeing this file.
    fs::remove_file(output)?;
    Ok([cpu.as_secs_f64(), wall.as_secs_f64(), ended.rusage.maxrss as f64 / 1e6, size as f64 / 1e6])
}

fn keep_least(least: &mut Figures, figures: Figures) {
    for (least, figure) in least.iter_mut().zip(figures) {
        *least = least.min(figure);
    }
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn print_row(name: &str, cells: [String; COLUMNS.len()]) {
    println!("{name:<10}{}", cells.map(|cell| format!("{cell:>26}")).concat());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_and_its_inverse_average_to_one() {
        assert!((geometric_mean([4.0, 0.25].into_iter()) - 1.0).abs() < 1e-12);
        assert!((geometric_mean([2.0, 8.0].into_iter()) - 4.0).abs() < 1e-12);
    }
}
