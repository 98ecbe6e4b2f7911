//! Whole builds through `hone-cc` and `cargo hone`: their cost beside the usual tools, and hone built by itself.

use crate::corpus::{self, Language, Program};
use crate::measure::{Cost, Table, best_of, measure, scratch_dir};
use crate::process::{Tools, capture, cargo, root, run, target_dir};
use anyhow::{Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct SelfBuild {
    /// Programs to compare the two binaries on (default: all)
    programs: Vec<String>,
    /// The profile that hone builds itself with
    #[arg(long, default_value = "release")]
    profile: String,
    #[command(flatten)]
    tools: Tools,
}

/// A command that builds a program, and where it leaves it.
struct Build {
    command: Command,
    executable: PathBuf,
}

fn build_dir() -> PathBuf {
    scratch_dir().join("build")
}

pub fn compare(tools: &Path, programs: &[Program], runs: u32) -> Result<()> {
    corpus::unpack_sources()?;
    let title = "builds: `clang-22 -O2` or `cargo build --release` / `hone-cc -O2` or `cargo hone build --release`";
    let mut table = Table::new(title, &[("build CPU, s", 2), ("build wall, s", 2), ("run CPU, s", 2)]);
    for program in programs {
        match program.language {
            // Rust takes minutes to build, so one program stands for all.
            Language::Rust if program.name != "rust" => {}
            Language::Rust => {
                for (name, lto) in [("rust", "false"), ("rust-lto", "fat")] {
                    let builds = [rust_build(None, lto)?, rust_build(Some(tools), lto)?];
                    table.add(name, &costs(program, builds, 1, runs)?);
                }
            }
            _ => {
                let builds = [c_build(None, program)?, c_build(Some(tools), program)?];
                table.add(program.name, &costs(program, builds, runs, runs)?);
            }
        }
    }
    Ok(())
}

fn costs(program: &Program, mut builds: [Build; 2], build_runs: u32, runs: u32) -> Result<[(f64, f64); 3]> {
    if build_dir().exists() {
        fs::remove_dir_all(build_dir())?;
    }
    fs::create_dir_all(build_dir())?;
    let [theirs, ours] = best_of(build_runs, |side| measure(&mut builds[side].command))?;
    let [their_run, our_run] = best_of(runs, |side| run_program(&builds[side].executable, program))?;
    Ok([(theirs.cpu, ours.cpu), (theirs.wall, ours.wall), (their_run.cpu, our_run.cpu)])
}

pub fn run_program(executable: &Path, program: &Program) -> Result<Cost> {
    let (printed, mut command) = (scratch_dir().join("printed"), Command::new(executable));
    let cost =
        measure(command.current_dir(corpus::source_dir()).args(program.argument).stdout(File::create(&printed)?))?;
    program.check_printed(&fs::read(&printed)?, executable)?;
    Ok(cost)
}

fn c_build(tools: Option<&Path>, program: &Program) -> Result<Build> {
    let (usual, wrapper) =
        if program.language == Language::Cxx { ("clang++-22", "hone-cxx") } else { ("clang-22", "hone-cc") };
    let mut command = Command::new(tools.map_or(usual.into(), |tools| tools.join(wrapper)));
    let executable = build_dir().join(if tools.is_some() { "ours" } else { "theirs" });
    corpus::add_sources(&mut command, program)?;
    command.args(["-O2", "-lm", "-o"]).arg(&executable);
    Ok(Build { command, executable })
}

fn rust_build(tools: Option<&Path>, lto: &str) -> Result<Build> {
    let (source, target) = (corpus::source_dir().join("rust"), build_dir().join("target"));
    capture(cargo().current_dir(&source).args(["fetch", "--locked"]))?;
    let mut command = tools.map_or_else(cargo, cargo_hone);
    command.current_dir(source).args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
    command.env("CARGO_PROFILE_RELEASE_LTO", lto).env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1");
    let results = if tools.is_some() { results_of_hone(&target)? } else { target };
    Ok(Build { command, executable: results.join("release/corpus-rust") })
}

fn cargo_hone(tools: &Path) -> Command {
    let mut command = Command::new(tools.join("cargo-hone"));
    command.env("CARGO", env!("CARGO")).arg("hone");
    command
}

fn results_of_hone(target: &Path) -> Result<PathBuf> {
    let host = String::from_utf8(capture(Command::new("rustc").arg("--print=host-tuple"))?)?;
    Ok(target.join("hone").join(host.trim()))
}

/// hone builds itself, and that binary must write the same bytes.
pub fn self_build(options: &SelfBuild) -> Result<()> {
    let (programs, tools) = (corpus::select(&options.programs)?, options.tools.folder()?);
    corpus::build(&programs)?;
    let mut build = cargo_hone(&tools);
    build.current_dir(root()).args(["build", "--locked", "--package=hone-cli", "--bin=hone", "--target-dir"]);
    run(build.arg(target_dir()).args(["--profile", &options.profile]))?;
    let profile_folder = if options.profile == "dev" { "debug" } else { &options.profile };
    let rebuilt = results_of_hone(&target_dir())?.join(profile_folder).join("hone");

    let mut differences = 0;
    for program in &programs {
        for flags in [&["-O2"][..], &["-O3", "-S"]] {
            let output = |hone: &Path| capture(Command::new(hone).args(flags).arg(program.module()));
            let is_same = output(&tools.join("hone"))? == output(&rebuilt)?;
            println!("self-build {} {} ... {}", program.name, flags.join(" "), if is_same { "ok" } else { "DIFFERS" });
            differences += usize::from(!is_same);
        }
    }
    ensure!(differences == 0, "{differences} outputs of {} differ", rebuilt.display());
    Ok(())
}
