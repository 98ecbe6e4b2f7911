//! Running other programs, and the places where they work.

use anyhow::{Context, Result, ensure};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Makes a folder, or empties it.
pub fn fresh_folder(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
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
    Tuning,
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Profile::Dev => "dev",
            Profile::Release => "release",
            Profile::Tuning => "tuning",
        }
    }

    fn folder(self) -> PathBuf {
        target_dir().join(if let Profile::Dev = self { "debug" } else { self.name() })
    }
}

/// Builds the `hone` binary and returns its path.
pub fn build_hone(profile: Profile) -> Result<PathBuf> {
    // `--workspace` resolves features as `cargo test --workspace` does, so that the two share their artifacts.
    run(cargo().args(["build", "--workspace", "--bin", "hone", "--profile", profile.name()]))?;
    Ok(profile.folder().join("hone"))
}

#[derive(clap::Args)]
pub struct Tools {
    /// A folder with hone and its wrappers (default: a release build)
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
    /// Build with the Cargo profile `tuning`, which is much quicker after an edit than `release`
    #[arg(long, conflicts_with = "tools")]
    tuning: bool,
}

impl Tools {
    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.tools {
            return Ok(std::path::absolute(folder)?);
        }
        let binaries = ["hone", "hone-cc", "hone-cxx", "cargo-hone"].map(|name| format!("--bin={name}"));
        let profile = if self.tuning { Profile::Tuning } else { Profile::Release };
        run(cargo().args(["build", "--workspace", "--profile", profile.name()]).args(binaries))?;
        Ok(profile.folder())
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

/// Likewise, line by line.
pub fn lines(command: &mut Command) -> Result<Vec<String>> {
    Ok(String::from_utf8(capture(command)?)?.lines().map(String::from).collect())
}
