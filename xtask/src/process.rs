//! Running other programs, and the places where they work.

use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

/// Builds the `hone` binary and returns its path.
pub fn build_hone(profile: Profile) -> Result<PathBuf> {
    let (name, folder) = match profile {
        Profile::Dev => ("dev", "debug"),
        Profile::Release => ("release", "release"),
    };
    // `--workspace` resolves features as `cargo test --workspace` does, so that the two share their artifacts.
    run(cargo().args(["build", "--workspace", "--bin", "hone", "--profile", name]))?;
    Ok(target_dir().join(folder).join("hone"))
}

#[derive(clap::Args)]
pub struct Tools {
    /// A folder with hone and its wrappers (default: a release build)
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
}

impl Tools {
    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.tools {
            return Ok(std::path::absolute(folder)?);
        }
        let binaries = ["hone", "hone-cc", "hone-cxx", "cargo-hone"].map(|name| format!("--bin={name}"));
        run(cargo().args(["build", "--workspace", "--release"]).args(binaries))?;
        Ok(target_dir().join("release"))
    }
}

/// Runs a command that shows its own output.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Runs a command and returns its standard output. Its messages show only if it fails.
pub fn capture(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}\n{messages}", output.status);
    Ok(output.stdout)
}
