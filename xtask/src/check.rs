//! The corpus check: optimized programs still print what they should, and hone's output is reproducible.

mod debug_info;
mod linking;

use crate::corpus::{self, Language, Program};
use crate::process::{Profile, build_hone, capture};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::fs;
use std::path::Path;
use std::process::Command;

pub const CLEANUP_PASSES: &str = "-passes=sroa,instcombine<no-verify-fixpoint>,simplifycfg";

/// A name for files and messages, and hone's flag.
type Pipeline = (&'static str, &'static str);

const CLEANUP: Pipeline = ("cleanup", CLEANUP_PASSES);
const O2: Pipeline = ("O2", "-O2");
const O3: Pipeline = ("O3", "-O3");
/// Its result goes to a back end that has no such pass of its own.
const PREPARE: Pipeline = ("prepare", "-passes=default<O2>,codegenprepare");
const ALL: &[Pipeline] = &[CLEANUP, ("O0", "-O0"), ("O1", "-O1"), O2, O3, ("Os", "-Os"), ("Oz", "-Oz"), PREPARE];

/// Settings under which hone must write the same bytes as with one thread.
const VARIATIONS: &[&[&str]] = &[&["--threads=2"], &["--threads=8"], &["--threads=2", "--scramble-handles=20240229"]];

/// A miscompiled program may never end.
const SECONDS_A_RUN: &str = "300";

#[derive(clap::Args, Default)]
pub struct Options {
    /// Programs to check (default: all)
    programs: Vec<String>,
    /// Check these pipelines on each program, in full and with a release build: cleanup, O0 to Oz, prepare
    #[arg(long, value_delimiter = ',')]
    pipelines: Vec<String>,
}

#[derive(Clone, Copy)]
struct Job {
    program: Program,
    pipeline: Pipeline,
    /// Whether the variations are tried and the back end optimizes, which takes most of the time.
    is_thorough: bool,
}

/// What fits into the time of the test command.
fn usual_jobs(program: Program) -> Vec<Job> {
    let quick = |pipeline| Job { program, pipeline, is_thorough: false };
    let thorough = |pipeline| Job { program, pipeline, is_thorough: true };
    match program.name {
        "lua" => vec![thorough(CLEANUP), thorough(O2), quick(PREPARE)],
        "json" | "zstd" => vec![thorough(CLEANUP), quick(O2)],
        "threads" => vec![thorough(O2), thorough(O3)],
        "lua-aarch64" => vec![quick(PREPARE)],
        "sqlite" | "sqlite-g" | "rust" | "rust-g" => vec![quick(CLEANUP)],
        _ => vec![quick(O2)],
    }
}

pub fn check(options: &Options) -> Result<()> {
    let (programs, is_usual) = (corpus::select(&options.programs)?, options.pipelines.is_empty());
    let pipelines = crate::select(ALL, |pipeline| pipeline.0, &options.pipelines)?;
    corpus::build(&programs)?;
    let hone = build_hone(if is_usual { Profile::Dev } else { Profile::Release })?;
    let chosen = |program| pipelines.iter().map(|&pipeline| Job { program, pipeline, is_thorough: true }).collect();
    let jobs: Vec<Job> =
        programs.iter().copied().flat_map(|it| if is_usual { usual_jobs(it) } else { chosen(it) }).collect();
    let passes = |job: &Job| {
        let result = check_one(&hone, job);
        match &result {
            Ok(()) => println!("corpus {} {} ... ok", job.program.name, job.pipeline.0),
            Err(error) => println!("corpus {} {} ... FAILED: {error:#}", job.program.name, job.pipeline.0),
        }
        result.is_ok()
    };
    let failures = jobs.par_iter().with_max_len(1).filter(|job| !passes(job)).count();
    ensure!(failures == 0, "{failures} of {} corpus checks failed", jobs.len());
    linking::check(&hone, &programs)?;
    debug_info::check(&hone).context("debug info").map(|()| println!("debug info ... ok"))
}

fn check_one(hone: &Path, job: &Job) -> Result<()> {
    let Job { program, pipeline: (pipeline, flag), is_thorough } = *job;
    let optimize = |settings: &[&str]| capture(Command::new(hone).arg(flag).args(settings).arg(program.module()));
    let optimized = optimize(&["--threads=1"])?;
    let executable = corpus::built_dir().join("check").join(format!("{}-{pipeline}", program.name));
    let module = executable.with_extension("bc");
    fs::create_dir_all(corpus::built_dir().join("check"))?;
    fs::write(&module, &optimized)?;
    for settings in VARIATIONS.iter().filter(|_| is_thorough) {
        ensure!(optimize(settings)? == optimized, "the output changes with {}", settings.join(" "));
    }
    compile(job, &module, &executable)?;
    check_run(&program, &executable)
}

fn check_run(program: &Program, executable: &Path) -> Result<()> {
    let mut run = Command::new("timeout");
    run.current_dir(corpus::source_dir()).arg(SECONDS_A_RUN).args(program.target.map(|_| "qemu-aarch64"));
    program.check_printed(&capture(run.arg(executable).args(program.argument))?, executable)
}

fn compile(job: &Job, module: &Path, executable: &Path) -> Result<()> {
    if job.program.language == Language::Cxx && job.pipeline == CLEANUP {
        // The C++ library has functions that exist only inlined.
        capture(Command::new("opt-22").arg("-passes=always-inline").arg(module).arg("-o").arg(module))?;
    }
    let llc_flags: &[&str] = match job.pipeline {
        PREPARE => &["-O2", "-disable-cgp"],
        _ if job.is_thorough => &["-O2"],
        _ => &["-O0"],
    };
    crate::back_end::build(&job.program, module, llc_flags, executable)
}
