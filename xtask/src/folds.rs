//! Puts what the folds in code do to the solver: on the file tests, on generated modules and on the corpus.

use crate::corpus::{self, PROGRAMS};
use crate::process::{Profile, build_hone, capture, cargo, fresh_folder, root, run, target_dir};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const RECORD: &str = "crates/combine/folds.census";
const HEADER: &str = "; Written by `cargo xtask prove-folds --record`, and read for `-stats`.
; A fold in code, its rewrites on the corpus that were looked at, and how many of those the solver proved.
";

#[derive(clap::Args)]
pub struct Options {
    /// Programs of the corpus (default: each one once, without debug info)
    programs: Vec<String>,
    /// Look at one rewrite in N of the corpus
    #[arg(long, value_name = "N", default_value_t = 1)]
    sample: u64,
    /// Picks that sample, and the first generated module
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many modules to generate
    #[arg(long, value_name = "N", default_value_t = 20)]
    generated: u64,
    /// Write the counts of the corpus to crates/combine/folds.census
    #[arg(long)]
    record: bool,
    /// A folder with hone-prove and hone-check (default: a debug build)
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
    /// How many solvers run at once (default: one for each core)
    #[arg(long, value_name = "N")]
    threads: Option<u32>,
}

/// The folder of a debug build of all programs.
pub fn build_tools() -> Result<PathBuf> {
    run(cargo().args(["build", "--workspace", "--bin", "hone-prove", "--bin", "hone-check"]))?;
    Ok(build_hone(Profile::Dev)?.with_file_name(""))
}

/// The files in a folder and below, in order.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

/// Verdicts hold as long as the prover is the same.
fn cache_name() -> Result<String> {
    let mut hasher = DefaultHasher::new();
    for file in files_in(&root().join("crates/prove/src"))? {
        fs::read(file)?.hash(&mut hasher);
    }
    Ok(format!("{:016x}.cache", hasher.finish()))
}

struct Prover<'a> {
    options: &'a Options,
    tools: PathBuf,
    folder: PathBuf,
}

impl Prover<'_> {
    /// Prints the table and gives it. A refuted rewrite is an error.
    fn prove(&self, title: &str, passes: &str, sample: u64, files: &[PathBuf]) -> Result<String> {
        println!("\n{title}");
        let mut command = Command::new(self.tools.join("hone-prove"));
        command.arg("rewrites").arg(format!("--passes={passes}")).args(files);
        command.args([format!("--sample={sample}"), format!("--seed={}", self.options.seed)]);
        command.args(self.options.threads.map(|threads| format!("--threads={threads}")));
        command.arg("--cache").arg(self.folder.join(cache_name()?)).arg("--keep").arg(self.folder.join("open"));
        let output = command.stderr(Stdio::inherit()).output().context("cannot run hone-prove")?;
        let table = String::from_utf8(output.stdout)?;
        print!("{table}");
        ensure!(matches!(output.status.code(), Some(0 | 2)), "hone-prove ended with {}", output.status);
        Ok(table)
    }

    fn generate(&self, seed: u64) -> Result<PathBuf> {
        let path = self.folder.join(format!("generated/{seed}.ll"));
        fs::write(&path, capture(Command::new(self.tools.join("hone-check")).arg("generate").arg(seed.to_string()))?)?;
        Ok(path)
    }
}

fn record(table: &str) -> Result<()> {
    let row = |line: &str| -> Result<String> {
        let [fold, all, _, proved, by_facts, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            anyhow::bail!("this is no row of a table: {line}");
        };
        Ok(format!("{fold} {all} {}\n", proved.parse::<u64>()? + by_facts.parse::<u64>()?))
    };
    let mut rows = table.lines().skip(1).take_while(|line| !line.is_empty()).map(row).collect::<Result<Vec<_>>>()?;
    rows.sort();
    Ok(fs::write(root().join(RECORD), HEADER.to_owned() + &rows.concat())?)
}

pub fn prove(options: &Options) -> Result<()> {
    let without_twins = || PROGRAMS.iter().copied().filter(|program| !program.name.ends_with("-g")).collect();
    let programs: Vec<_> =
        if options.programs.is_empty() { without_twins() } else { corpus::select(&options.programs)? };
    corpus::build(&programs)?;
    let tools = options.tools.clone().map_or_else(build_tools, Ok)?;
    let prover = Prover { options, tools, folder: target_dir().join("folds") };
    for part in ["open", "generated"] {
        fresh_folder(prover.folder.join(part))?;
    }
    for pass in ["instsimplify", "instcombine"] {
        prover.prove(&format!("The file tests of {pass}"), pass, 1, &files_in(&root().join("tests").join(pass))?)?;
    }
    let seeds = options.seed..options.seed + options.generated;
    let generated = seeds.map(|seed| prover.generate(seed)).collect::<Result<Vec<_>>>()?;
    if !generated.is_empty() {
        prover.prove("Generated modules", "instcombine,default<O2>", 1, &generated)?;
    }
    let modules: Vec<PathBuf> = programs.iter().map(|program| program.module()).collect();
    let table = prover.prove("The corpus at -O2", "default<O2>", options.sample, &modules)?;
    println!("\nThe shapes that are not proved are in {}", prover.folder.join("open").display());
    if options.record { record(&table) } else { Ok(()) }
}
