//! The optimizer as a child process, so that a crash or a hang is a finding like any other.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Tool {
    pub path: PathBuf,
    /// `-verify-each`, unless it is a release that lacks the flag.
    checks: Option<&'static str>,
}

/// A command that is ended after so many seconds.
pub fn limited(seconds: u32, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.arg(seconds.to_string()).arg(program);
    command
}

/// What a command prints, given this input.
pub fn pipe(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().context("cannot start a program")?;
    // A program that ends without reading says why by its status.
    _ = child.stdin.take().expect("it was piped").write_all(input);
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

impl Tool {
    pub fn new(path: PathBuf) -> Tool {
        let checks = Some("-verify-each").filter(|flag| pipe(Command::new(&path).args(["-S", flag]), &[]).is_ok());
        Tool { path, checks }
    }

    pub fn optimize(&self, passes: &str, source: &[u8]) -> Result<Vec<u8>> {
        pipe(
            limited(120, &self.path)
                .arg("-S")
                .args(self.checks)
                .args((!passes.is_empty()).then(|| format!("-passes={passes}"))),
            source,
        )
    }

    /// The names of its passes.
    pub fn passes(&self) -> Result<Vec<String>> {
        let list = String::from_utf8(pipe(Command::new(&self.path).arg("-print-passes"), &[])?)?;
        Ok(crate::checkable_passes(&list))
    }

    /// The single passes that a pipeline stands for.
    pub fn expand(&self, passes: &str) -> Result<Vec<String>> {
        let list = pipe(Command::new(&self.path).arg("-print-pipeline-passes").arg(format!("-passes={passes}")), &[])?;
        Ok(String::from_utf8(list)?.trim().split(',').map(String::from).collect())
    }
}
