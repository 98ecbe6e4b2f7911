//! Whole builds through `hone-cc` and `cargo hone`: their cost beside the usual tools, and hone built by itself.

use crate::corpus::{self, Language, Program};
use crate::process::{capture, cargo, root, run, target_dir};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use wait4::Wait4;

#[derive(clap::Args)]
pub struct Options {
    /// Programs to build (default: all)
    programs: Vec<String>,
    /// Runs of each command, of which the best counts. Rust is built once
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[command(flatten)]
    tools: Tools,
}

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

#[derive(clap::Args, Default)]
struct Tools {
    /// A folder with hone and its wrappers (default: a release build)
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
}

impl Tools {
    fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.tools {
            return Ok(path::absolute(folder)?);
        }
        let binaries = ["hone", "hone-cc", "hone-cxx", "cargo-hone"].map(|name| format!("--bin={name}"));
        run(cargo().args(["build", "--workspace", "--release"]).args(binaries))?;
        Ok(target_dir().join("release"))
    }
}

/// In seconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    wall: f64,
}

/// A command that builds a program, and where it leaves it.
struct Build {
    command: Command,
    executable: PathBuf,
}

pub fn scratch_dir() -> PathBuf {
    corpus::built_dir().join("builds")
}

pub fn bench_alone(options: &Options) -> Result<()> {
    let programs = crate::select(corpus::PROGRAMS, |program| program.name, &options.programs)?;
    compare(&options.tools.folder()?, &programs, options.runs)
}

pub fn bench(programs: &[Program], runs: u32) -> Result<()> {
    compare(&Tools::default().folder()?, programs, runs)
}

fn compare(tools: &Path, programs: &[Program], runs: u32) -> Result<()> {
    corpus::unpack_sources()?;
    println!("\nbuilds: `clang-22 -O2` or `cargo build --release` / `hone-cc -O2` or `cargo hone build --release`");
    println!("{:<12}{:>26}{:>26}{:>26}", "", "build CPU, s", "build wall, s", "run CPU, s");
    for program in programs {
        match program.language {
            // Rust takes minutes to build, so its variant with debug info is left out.
            Language::Rust if program.name != program.driver => {}
            Language::Rust => {
                for (name, lto) in [("rust", "false"), ("rust-lto", "fat")] {
                    let builds = [rust_build(None, lto)?, rust_build(Some(tools), lto)?];
                    print_row(name, program, builds, 1, runs)?;
                }
            }
            _ => print_row(program.name, program, [None, Some(tools)].map(|it| c_build(it, program)), runs, runs)?,
        }
    }
    Ok(())
}

fn print_row(name: &str, program: &Program, mut builds: [Build; 2], build_runs: u32, runs: u32) -> Result<()> {
    if scratch_dir().exists() {
        fs::remove_dir_all(scratch_dir())?;
    }
    fs::create_dir_all(scratch_dir())?;
    let [theirs, ours] = best_of(build_runs, |side| measure(&mut builds[side].command))?;
    let [their_run, our_run] = best_of(runs, |side| run_program(&builds[side].executable, program))?;
    let cells = [(theirs.cpu, ours.cpu), (theirs.wall, ours.wall), (their_run.cpu, our_run.cpu)]
        .map(|(theirs, ours)| format!("{:>26}", format!("{theirs:.2} / {ours:.2} = {:.2}x", theirs / ours)));
    println!("{name:<12}{}", cells.concat());
    Ok(())
}

/// The two sides take turns, so that a busy moment does not favor one.
pub fn best_of(runs: u32, mut measure_side: impl FnMut(usize) -> Result<Cost>) -> Result<[Cost; 2]> {
    let mut best = [Cost { cpu: f64::INFINITY, wall: f64::INFINITY }; 2];
    for _ in 0..runs {
        for (side, best) in best.iter_mut().enumerate() {
            let cost = measure_side(side)?;
            *best = Cost { cpu: best.cpu.min(cost.cpu), wall: best.wall.min(cost.wall) };
        }
    }
    Ok(best)
}

/// The CPU includes that of all processes that the command starts.
fn measure(command: &mut Command) -> Result<Cost> {
    let (log, start) = (scratch_dir().join("messages"), Instant::now());
    let child = command.stderr(File::create(&log)?).spawn();
    let ended = child.with_context(|| format!("cannot run {}", command.get_program().display()))?.wait4()?;
    let (cpu, wall) = (ended.rusage.utime + ended.rusage.stime, start.elapsed());
    let messages = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    ensure!(ended.status.success(), "{command:?} ended with {}\n{messages}", ended.status);
    ensure!(!messages.contains("without hone"), "{command:?} did not use hone\n{messages}");
    Ok(Cost { cpu: cpu.as_secs_f64(), wall: wall.as_secs_f64() })
}

pub fn run_program(executable: &Path, program: &Program) -> Result<Cost> {
    let (printed, mut command) = (scratch_dir().join("printed"), Command::new(executable));
    let cost =
        measure(command.current_dir(corpus::source_dir()).args(program.argument).stdout(File::create(&printed)?))?;
    let expected = corpus::source_dir().join(program.driver).with_extension("expected");
    ensure!(
        fs::read(&printed)? == fs::read(&expected)?,
        "{} does not print {}",
        executable.display(),
        expected.display()
    );
    Ok(cost)
}

fn c_build(tools: Option<&Path>, program: &Program) -> Build {
    let (usual, wrapper) =
        if program.language == Language::Cxx { ("clang++-22", "hone-cxx") } else { ("clang-22", "hone-cc") };
    let mut command = Command::new(tools.map_or(usual.into(), |tools| tools.join(wrapper)));
    let executable = scratch_dir().join(if tools.is_some() { "ours" } else { "theirs" });
    corpus::add_source(&mut command, program);
    command.args(["-O2", "-lm", "-o"]).arg(&executable);
    Build { command, executable }
}

fn rust_build(tools: Option<&Path>, lto: &str) -> Result<Build> {
    let (source, target) = (corpus::source_dir().join("rust"), scratch_dir().join("target"));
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
