//! Benchmarks: a subject and a baseline run in turn on each corpus module.

use crate::check::CLEANUP_PASSES;
use crate::corpus::{self, Program};
use crate::measure::{Cost, Table, best_of, count_instructions, geometric_mean, measure, print_row, scratch_dir};
use crate::process::{Tools, capture, root};
use crate::results::Level;
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// Cases to run (default: all)
    cases: Vec<String>,
    /// Programs to run them on, or projects in `builds` (default: all)
    #[arg(long, value_delimiter = ',')]
    programs: Vec<String>,
    /// In `growth`, the shapes to try (default: all)
    #[arg(long, value_delimiter = ',')]
    shapes: Vec<String>,
    /// In `loops`, the kernels to time (default: all)
    #[arg(long, value_delimiter = ',')]
    kernels: Vec<String>,
    /// Runs of each command, of which the best counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// In `builds`, also run the slow ones of the projects' own tests
    #[arg(long)]
    all_tests: bool,
    /// In `results`, also count the instructions that each program runs, which needs valgrind
    #[arg(long)]
    instructions: bool,
    /// In `results`, optimize at -O3 for x86-64-v3 instead of at -O2 for x86-64
    #[arg(long)]
    v3: bool,
    /// Count hone's own machine instructions on one thread instead of timing it, which needs valgrind
    #[arg(long, conflicts_with_all = ["shapes", "kernels", "runs", "instructions", "v3"])]
    count: bool,
    #[command(flatten)]
    tools: Tools,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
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

const FIXED_LIST: &str = "-passes=function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop(indvars),gvn,\
    instcombine<no-verify-fixpoint>,simplifycfg)";

/// A run of a few milliseconds varies much.
const STARTUP_RUNS: u32 = 100;

const O2: Case = Case::new("O2", Format::Bitcode, &["-O2"]);

const CASES: &[Case] = &[
    Case::new("text", Format::Text, &[]),
    Case::new("cleanup", Format::Text, &[CLEANUP_PASSES]),
    Case::new("bitcode", Format::Bitcode, &[]),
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
    Case::new("list", Format::Bitcode, &[FIXED_LIST]),
    O2,
    Case {
        baseline: Baseline::Hone(&["-O2", "--threads=1"]),
        ..Case::new("threads", Format::Bitcode, &["-O2", "--threads=2"])
    },
];

pub fn bench(options: &Options) -> Result<()> {
    if options.count {
        return count(options);
    }
    let mut names = options.cases.clone();
    let is_all = names.is_empty();
    let [startup, results, levels, loops, builds, numba, growth] =
        ["startup", "results", "levels", "loops", "builds", "numba", "growth"]
            .map(|own| names.extract_if(.., |name| name == own).count() > 0 || is_all);
    let cases = if is_all || !names.is_empty() { crate::select(CASES, |case| case.name, &names)? } else { Vec::new() };
    let needs_corpus = !cases.is_empty() || results || levels;
    let programs = if needs_corpus {
        crate::select(corpus::PROGRAMS, |program| program.name, &options.programs)?
    } else {
        Vec::new()
    };
    let (tools, runs) = (options.tools.folder()?, options.runs);
    let hone = tools.join("hone");
    corpus::build(&programs)?;
    fs::create_dir_all(scratch_dir())?;
    cases.iter().try_for_each(|case| run_case(&hone, case, &programs, runs))?;
    if startup {
        measure_startup(&hone)?;
    }
    // Debug info changes no instruction of a program.
    let distinct: Vec<Program> = programs.iter().copied().filter(|program| program.name == program.driver).collect();
    if results {
        let level = if options.v3 { Level::V3 } else { Level::PLAIN };
        crate::results::results(&hone, &distinct, level, runs, options.instructions)?;
    }
    if levels {
        crate::levels::levels(&hone, &distinct, runs)?;
    }
    if loops {
        crate::loops::loops(&hone, &options.kernels)?;
    }
    if builds {
        let settings = crate::builds::Settings { tools: &tools, runs, runs_all_tests: options.all_tests };
        crate::builds::compare(&options.programs, &settings)?;
    }
    if numba {
        crate::bindings::bench_numba()?;
    }
    if growth { crate::growth::growth(&hone, &options.shapes, runs) } else { Ok(()) }
}

/// The case `O2` alone.
pub fn compare_at_o2(hone: &Path, programs: &[Program]) -> Result<()> {
    fs::create_dir_all(scratch_dir())?;
    run_case(hone, &O2, programs, 1)
}

/// Counts hardly vary, so they show small changes that the clock cannot.
fn count(options: &Options) -> Result<()> {
    let countable: Vec<Case> = CASES.iter().copied().filter(|case| matches!(case.baseline, Baseline::Opt)).collect();
    let cases = crate::select(&countable, |case| case.name, &options.cases)?;
    let programs = crate::select(corpus::PROGRAMS, |program| program.name, &options.programs)?;
    let hone = options.tools.folder()?.join("hone");
    corpus::build(&programs)?;
    fs::create_dir_all(scratch_dir())?;
    for case in &cases {
        println!("\n{}: `hone --threads=1 {}`", case.name, case.flags.join(" "));
        let print = |name: &str, count: f64| print_row(name, std::iter::once(format!("{:.1}", count / 1e6)));
        print_row("", std::iter::once("instructions, millions".to_owned()));
        let mut counts = Vec::new();
        for program in &programs {
            let input = input_for(program, case)?;
            let count =
                |flags: &[&str]| count_instructions(command(&hone, flags, &input, case.format)?.arg("--threads=1"));
            let idle = if case.after.is_some() { count(&[IDLE_PASS])? } else { 0.0 };
            let own = count(case.flags)? - idle;
            print(program.name, own);
            counts.push(own);
        }
        print("geomean", geometric_mean(counts.into_iter()));
    }
    Ok(())
}

fn run_case(hone: &Path, case: &Case, programs: &[Program], runs: u32) -> Result<()> {
    let (baseline, baseline_flags, baseline_name) = match case.baseline {
        Baseline::Opt => (Path::new("opt-22"), case.flags, "opt-22"),
        Baseline::Hone(flags) => (hone, flags, "hone"),
    };
    let title =
        format!("{}: `{baseline_name} {}` / `hone {}`", case.name, baseline_flags.join(" "), case.flags.join(" "));
    let mut table = Table::new(&title, &[("CPU, s", 3), ("wall, s", 3), ("peak memory, MB", 0), ("output, MB", 2)]);
    let sides = [(baseline, baseline_flags), (hone, case.flags)];
    for program in programs {
        let (input, mut sizes) = (input_for(program, case)?, [0.0; 2]);
        let mut costs: [Cost; 2] = best_of(runs, |side| {
            let cost = optimize(sides[side].0, sides[side].1, &input, case.format)?;
            sizes[side] = fs::metadata(output())?.len() as f64 / 1e6;
            Ok(cost)
        })?;
        if case.after.is_some() {
            let idle: [Cost; 2] = best_of(runs, |side| optimize(sides[side].0, &[IDLE_PASS], &input, case.format))?;
            for (cost, idle) in costs.iter_mut().zip(idle) {
                let measurable = cost.cpu > idle.cpu && cost.wall > idle.wall;
                ensure!(measurable, "on {}, noise exceeds the cost of {}; raise --runs", program.name, case.name);
                (cost.cpu, cost.wall) = (cost.cpu - idle.cpu, cost.wall - idle.wall);
            }
        }
        let [theirs, ours] = costs;
        let (cpu, wall, memory) = ((theirs.cpu, ours.cpu), (theirs.wall, ours.wall), (theirs.memory, ours.memory));
        table.add(program.name, &[cpu, wall, memory, sizes.into()]);
    }
    table.print_summary(f64::min);
    Ok(())
}

fn measure_startup(hone: &Path) -> Result<()> {
    let (tools, input) = ([Path::new("opt-22"), hone], root().join("examples/clamp.ll"));
    let [theirs, ours] = best_of(STARTUP_RUNS, |side| optimize(tools[side], &["-O2"], &input, Format::Bitcode))?;
    let mut table = Table::new("startup: `opt-22 -O2` / `hone -O2`", &[("CPU, ms", 2), ("wall, ms", 2)]);
    table.add("one function", &[(theirs.cpu * 1e3, ours.cpu * 1e3), (theirs.wall * 1e3, ours.wall * 1e3)]);
    Ok(())
}

fn input_for(program: &Program, case: &Case) -> Result<PathBuf> {
    if case.format == Format::Text {
        return Ok(program.module());
    }
    bitcode_of(program, case.after)
}

/// The program as `opt-22` writes it, after any passes.
pub fn bitcode_of(program: &Program, passes: Option<&str>) -> Result<PathBuf> {
    let bitcode = scratch_dir().join("input.bc");
    capture(Command::new("opt-22").args(passes).arg(program.module()).arg("-o").arg(&bitcode))?;
    Ok(bitcode)
}

fn output() -> PathBuf {
    scratch_dir().join("output")
}

pub fn optimize(tool: &Path, flags: &[&str], input: &Path, format: Format) -> Result<Cost> {
    measure(&mut command(tool, flags, input, format)?)
}

fn command(tool: &Path, flags: &[&str], input: &Path, format: Format) -> Result<Command> {
    // Otherwise the run would pay for freeing the last one's file.
    if output().exists() {
        fs::remove_file(output())?;
    }
    let mut command = Command::new(tool);
    command.args(flags).args((format == Format::Text).then_some("-S")).arg(input).arg("-o").arg(output());
    Ok(command)
}
