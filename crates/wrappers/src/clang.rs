//! Finding a clang that reads what hone writes.

use std::env;
use std::ffi::OsStr;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const ADVICE: &str = "install clang 22 (on Debian and Ubuntu: apt install clang-22), or name it in HONE_CLANG";

/// Counts the wrappers above a process, to notice a `clang` that leads back to one. A linker may rightly do that once.
const DEPTH: &str = "HONE_WRAPPER_DEPTH";
const MAX_DEPTH: u32 = 2;

pub struct Clang {
    pub path: PathBuf,
}

impl Clang {
    /// Runs nothing, so the result may be unfit.
    pub fn find() -> Result<Clang> {
        ensure!(depth() <= MAX_DEPTH, "what should be clang is hone's own wrapper; {ADVICE}");
        let path = match env::var_os("HONE_CLANG").filter(|name| !name.is_empty()) {
            Some(name) => {
                let path = if name.as_encoded_bytes().contains(&b'/') { Some((&name).into()) } else { on_path(&name) };
                path.filter(|path| path.is_file())
                    .with_context(|| format!("HONE_CLANG is {}, which is not found; {ADVICE}", name.display()))?
            }
            None => on_path("clang-22".as_ref())
                .or_else(|| on_path("clang".as_ref()))
                .with_context(|| format!("neither clang-22 nor clang is on the PATH; {ADVICE}"))?,
        };
        Ok(Clang { path: path::absolute(path)? })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env(DEPTH, (depth() + 1).to_string());
        command
    }

    /// Another program of clang's installation, such as `llc`.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let beside = self.path.canonicalize().ok().map(|clang| clang.with_file_name(name));
        beside.filter(|file| file.is_file()).or_else(|| on_path(format!("{name}-22").as_ref()))
    }

    /// What `--version` prints, or an error if this is not clang 22.
    pub fn checked_version(&self) -> Result<String> {
        let path = self.path.display();
        let answer = self.command().arg("--version").stdin(Stdio::null()).output();
        let answer = answer.with_context(|| format!("{ADVICE}: cannot run {path}"))?;
        let version = String::from_utf8_lossy(&answer.stdout).into_owned();
        let found = version.lines().next().map(|line| format!(" but \"{line}\"")).unwrap_or_default();
        ensure!(version.contains("clang version 22."), "{path} is not clang 22{found}; {ADVICE}");
        Ok(version)
    }
}

fn depth() -> u32 {
    env::var(DEPTH).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}

fn on_path(name: &OsStr) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}
