//! `hone-check`: the oracle's commands, which `cargo xtask check` and `cargo xtask fuzz` run.

mod fuzz;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use hone_oracle::{Comparison, Runner, Tally, Target, Tool, Trial, Verdict, compare, generate};
use rayon::prelude::*;

#[derive(Parser)]
#[command(name = "hone-check")]
struct Arguments {
    /// The optimizer, which takes opt's flags
    #[arg(long, global = true, default_value = "hone")]
    hone: PathBuf,
    /// Runs of each function
    #[arg(long, global = true, default_value_t = 40)]
    runs: u32,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Interpret each function of the files before and after the passes
    Check {
        passes: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// The same on generated modules
    Generated {
        passes: String,
        #[arg(long, default_value_t = 100)]
        count: u64,
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Interpret the vectorizers' kernels before and after the passes
    Kernels {
        passes: String,
        #[arg(long, default_value_t = 20)]
        count: u64,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Also compile and run them
        #[arg(long)]
        compile: bool,
    },
    /// Print the generated module of a seed
    Generate {
        seed: u64,
        /// Print its kernels instead
        #[arg(long)]
        kernels: bool,
    },
    /// Try random pipelines on generated modules and kernels, and -O2 on csmith's programs
    Fuzz(fuzz::Options),
    /// End with status 0 if the passes go wrong on the file, as llvm-reduce wants
    #[command(hide = true)]
    Fails { passes: String, file: PathBuf },
}

fn judge(tool: &Tool, passes: &str, source: &[u8], runs: u32) -> Result<Vec<Comparison>> {
    // The interpreter reads text, and the file may be bitcode.
    let (before, after) = (tool.optimize("", source)?, tool.optimize(passes, source)?);
    if before == after { Ok(Vec::new()) } else { compare(&before, &after, runs).map_err(anyhow::Error::msg) }
}

fn report(results: Vec<(String, Result<Vec<Comparison>>)>) -> ExitCode {
    let (mut refined, mut faults, mut reasons) = (0, 0, BTreeMap::<String, u32>::new());
    for (name, result) in results {
        let comparisons = result.unwrap_or_else(|error| {
            println!("ERROR {name}: {error:#}");
            faults += 1;
            Vec::new()
        });
        for Comparison { function, verdict } in comparisons {
            match verdict {
                Verdict::Refines(_) => refined += 1,
                Verdict::Undecided(reason) => *reasons.entry(reason).or_default() += 1,
                Verdict::Wrong(how) => {
                    println!("WRONG {name} @{function} {how}");
                    faults += 1;
                }
            }
        }
    }
    let mut reasons: Vec<(String, u32)> = reasons.into_iter().collect();
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.1));
    reasons.iter().take(5).for_each(|(reason, count)| println!("{count:6} undecided: {reason}"));
    let undecided: u32 = reasons.iter().map(|reason| reason.1).sum();
    println!("{refined} changed functions refine their source, {undecided} are undecided, {faults} wrong or failed");
    ExitCode::from(u8::from(faults > 0))
}

fn check_kernels(tool: &Tool, passes: &str, seeds: Range<u64>, runner: Option<&Runner>) -> ExitCode {
    let one = |seed: u64| {
        let trial = Trial::new(seed, Target::of_seed(seed))?;
        trial.judge(&tool.optimize(passes, trial.source.as_bytes())?, runner)
    };
    let (mut total, mut faults) = (Tally::default(), 0);
    for (seed, result) in seeds.into_par_iter().map(|seed| (seed, one(seed))).collect::<Vec<_>>() {
        match result {
            Ok(tally) => total += tally,
            Err(error) => {
                println!("WRONG kernels {seed}: {error:#}");
                faults += 1;
            }
        }
    }
    println!("{total}\n{faults} modules wrong or failed");
    ExitCode::from(u8::from(faults > 0))
}

fn main() -> Result<ExitCode> {
    let Arguments { hone, runs, command } = Arguments::parse();
    let tool = Tool::new(hone);
    Ok(match command {
        Command::Check { passes, files } => {
            let one = |file: &PathBuf| judge(&tool, &passes, &std::fs::read(file).context("cannot read it")?, runs);
            report(files.par_iter().map(|file| (file.display().to_string(), one(file))).collect())
        }
        Command::Generated { passes, count, seed } => {
            let one = |seed: u64| (format!("module {seed}"), judge(&tool, &passes, generate(seed).as_bytes(), runs));
            report((seed..seed + count).into_par_iter().map(one).collect())
        }
        Command::Kernels { passes, count, seed, compile } => {
            let runner = compile.then(Runner::new).transpose()?;
            check_kernels(&tool, &passes, seed..seed + count, runner.as_ref())
        }
        Command::Generate { seed, kernels } => {
            print!("{}", if kernels { Trial::new(seed, Target::of_seed(seed))?.source } else { generate(seed) });
            ExitCode::SUCCESS
        }
        Command::Fuzz(options) => fuzz::fuzz(&tool, &options, runs)?,
        Command::Fails { passes, file } => {
            let source = std::fs::read(file)?;
            let fails = tool.optimize("", &source).is_ok() && fuzz::fault(&tool, &passes, &source, runs).is_some();
            ExitCode::from(u8::from(!fails))
        }
    })
}
