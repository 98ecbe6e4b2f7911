//! Finding a clang that reads what hone writes.

use std::env;
use std::ffi::OsStr;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const ADVICE: &str = "install clang 22 (on Debian and Ubuntu: apt install clang-22), or name it in HONE_CLANG";

/// Set while clang is asked something, to notice a `clang` that leads back to a wrapper.
const ASKING: &str = "HONE_ASKS_CLANG";

pub struct Clang {
    pub path: PathBuf,
}

impl Clang {
    /// Runs nothing, so the result may be unfit.
    pub fn find() -> Result<Clang> {
        ensure!(env::var_os(ASKING).is_none(), "what should be clang is hone's own wrapper; {ADVICE}");
        let folders = env::var_os("PATH").unwrap_or_default();
        let on_path =
            |name: &OsStr| env::split_paths(&folders).map(|folder| folder.join(name)).find(|file| file.is_file());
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

    /// A command that only asks, and so must leave standard input to the real work.
    pub fn question(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env(ASKING, "1").stdin(Stdio::null());
        command
    }

    /// What `--version` prints, or an error if this is not clang 22.
    pub fn checked_version(&self) -> Result<String> {
        let path = self.path.display();
        let answer = self.question().arg("--version").output();
        let answer = answer.with_context(|| format!("{ADVICE}: cannot run {path}"))?;
        let version = String::from_utf8_lossy(&answer.stdout).into_owned();
        let found = version.lines().next().map(|line| format!(" but \"{line}\"")).unwrap_or_default();
        ensure!(names_fit_version(version.as_bytes()), "{path} is not clang 22{found}; {ADVICE}");
        Ok(version)
    }
}

pub fn names_fit_version(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"clang version 22.").is_some()
}
