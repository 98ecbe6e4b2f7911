//! `cargo xtask`: the tests, the corpus and the benchmarks.

mod alive;
mod back_end;
mod bench;
mod bindings;
mod builds;
mod check;
mod corpus;
mod dist;
mod folds;
mod growth;
mod levels;
mod loops;
mod measure;
mod packages;
mod process;
mod results;
mod self_build;
mod targets;
mod tools;
mod vector_costs;

use anyhow::{Context, Result};
use clap::Parser;
use process::{Profile, build_hone, cargo, run};
use std::path::PathBuf;
use std::process::Command;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Run the format check, the lints, all tests and the corpus check
    Test {
        /// Install missing tools from Debian's packages
        #[arg(long)]
        install: bool,
        /// Run only the tests that are quick and need nothing but Rust
        #[arg(long, conflicts_with = "install")]
        quick: bool,
    },
    /// Build the unoptimized IR of the corpus into target/corpus
    Corpus {
        /// Programs to build (default: all)
        programs: Vec<String>,
    },
    /// Optimize the corpus, run the results and compare what they print
    CheckCorpus(check::Options),
    /// Build the Python package and the C library, and test both
    CheckBindings,
    /// Check that each package holds the files that its build reads
    CheckPackages,
    /// Install from a git URL and from the packages, and try both
    CheckInstall,
    /// Check that the commands and the library compile for macOS and Windows
    CheckTargets,
    /// Build the commands and the wheel with profile-guided optimization, and pack, try and measure them
    Dist,
    /// Interpret each function of the files before and after the passes
    Check {
        passes: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Search for miscompiles in generated modules and csmith's programs
    #[command(disable_help_flag = true)]
    Fuzz {
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Prove the rewrites that the folds in code make on the file tests, generated modules and the corpus
    ProveFolds(folds::Options),
    /// Compare `hone-prove ir` with Alive2
    CompareAlive(alive::Options),
    /// Measure time and memory: beside opt-22, in whole builds, and on huge functions
    Bench(bench::Options),
    /// Build hone with `cargo hone`, and compare what the two binaries make of the corpus
    SelfBuild(self_build::Options),
    /// Measure what vector operations cost, and write the tables that the vectorizers read
    VectorCosts,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test { quick: true, .. } => test_quickly(),
        Task::Test { install, .. } => test(install),
        Task::Corpus { programs } => corpus::build(&corpus::select(&programs)?),
        Task::CheckCorpus(options) => check::check(&options),
        Task::CheckBindings => bindings::check(),
        Task::CheckPackages => packages::check_files(),
        Task::CheckInstall => packages::check_installs(),
        Task::CheckTargets => targets::check(),
        Task::Dist => dist::dist(),
        Task::Check { passes, files } => run(oracle()?.args(["check", &passes]).args(files)),
        Task::Fuzz { options } => run(oracle()?.arg("fuzz").args(options)),
        Task::ProveFolds(options) => folds::prove(&options),
        Task::CompareAlive(options) => alive::compare(&options),
        Task::Bench(options) => bench::bench(&options),
        Task::SelfBuild(options) => self_build::self_build(&options),
        Task::VectorCosts => vector_costs::write_tables(),
    }
}

/// `hone-check`, set to judge a hone that has its debug assertions.
fn oracle() -> Result<Command> {
    let hone = build_hone(Profile::Dev)?;
    run(cargo().args(["build", "--workspace", "--bin", "hone-check"]))?;
    let mut command = Command::new(hone.with_file_name("hone-check"));
    command.arg("--hone").arg(hone);
    Ok(command)
}

fn test_quickly() -> Result<()> {
    let mut test = cargo();
    test.args(["test", "--workspace", "--lib", "--test=files"]);
    // The prover's own unit test needs z3.
    test.args(["--", "--skip=numbers_agree_with_bit_vectors"]);
    run(test.env("HONE_NO_SOLVER", "1"))
}

fn test(install: bool) -> Result<()> {
    if install {
        tools::install_missing()?;
    }
    tools::require_all()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    run(cargo().args(["clippy", "--package", "hone", "--no-default-features", "--", "--deny", "warnings"]))?;
    run(cargo().args(["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "--deny warnings"))?;
    packages::check_files()?;
    // Both have stretches that use one core, so they run side by side.
    std::thread::scope(|scope| {
        let corpus = scope.spawn(|| check::check(&check::Options::default()));
        let tests = run(cargo().args(["test", "--workspace"]));
        tests.and(corpus.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    bindings::check()
}

/// The rows of `table` that have the given names, or all rows if no name is given.
fn select<Row: Copy>(table: &[Row], name_of: fn(&Row) -> &str, names: &[String]) -> Result<Vec<Row>> {
    if names.is_empty() {
        return Ok(table.to_vec());
    }
    let choices = || table.iter().map(name_of).collect::<Vec<_>>().join(", ");
    let find = |name: &String| table.iter().copied().find(|row| name_of(row) == name);
    names.iter().map(|name| find(name).with_context(|| format!("no `{name}` among {}", choices()))).collect()
}
