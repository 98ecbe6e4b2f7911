//! Builds a Rust program of the corpus and its dependencies, with cargo and with `cargo hone`.

use super::projects::Project;
use super::spent::Spent;
use super::{LEAST_PROGRAM_RUNS, Outcome, Settings, fresh_folder};
use crate::corpus;
use crate::measure::best_of;
use crate::process::{capture, cargo};
use crate::results::run_program;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A build takes long, so it is made once.
pub(super) fn compare(project: &Project, has_lto: bool, settings: &Settings) -> Result<Outcome> {
    let (program, source) = (corpus::select(&[project.name.into()])?[0], corpus::source_dir().join(project.name));
    capture(cargo().current_dir(&source).args(["fetch", "--locked"]))?;
    let target = fresh_folder("target")?;
    let build = |mut command: Command| {
        command.current_dir(&source).args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
        command.env("CARGO_PROFILE_RELEASE_LTO", if has_lto { "fat" } else { "false" });
        Spent::on(command.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"))
    };
    let mut compile = [build(cargo_hone(settings.tools))?, build(cargo())?];
    // rustc reports no time of its own.
    compile[0].steps[0] += compile[0].rest();
    let executables =
        [results_of_hone(&target)?, target].map(|folder| folder.join(format!("release/corpus-{}", project.name)));
    let run: [_; 2] = best_of(settings.runs.max(LEAST_PROGRAM_RUNS), |side| run_program(&executables[side], &program))?;
    Ok(Outcome {
        project: *project,
        has_lto,
        compile,
        link: Default::default(),
        run: run.map(|cost| cost.cpu),
        tests: 0,
    })
}

pub fn cargo_hone(tools: &Path) -> Command {
    let mut command = Command::new(tools.join("cargo-hone"));
    command.env("CARGO", env!("CARGO")).arg("hone");
    command
}

pub fn results_of_hone(target: &Path) -> Result<PathBuf> {
    let host = String::from_utf8(capture(Command::new("rustc").arg("--print=host-tuple"))?)?;
    Ok(target.join("hone").join(host.trim()))
}
