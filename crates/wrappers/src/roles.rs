//! Which program the executable is, by the name that it was started under.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::{Hone, cargo, cc};

/// Becomes the `hone` beside this executable, under `name`.
pub fn launch(name: &str, build: &str) -> ExitCode {
    // ccache knows a compiler by its file, so that file must change when the optimizer does.
    std::hint::black_box(build);
    let outcome = env::current_exe().context("cannot find this executable").and_then(|launcher| {
        let hone = launcher.with_file_name("hone");
        let error = Command::new(&hone).arg0(name).args(env::args_os().skip(1)).exec();
        Err(error).with_context(|| format!("cannot run {}, which is installed together with {name}", hone.display()))
    });
    finish(name, outcome)
}

/// Does the work of a wrapper, if the executable was started as one.
pub fn serve(hone: &Hone) -> Option<ExitCode> {
    let path = PathBuf::from(env::args_os().next()?);
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    if let Some(folder) = cargo::link::folder_of(&path) {
        return Some(finish(cargo::NAME, cargo::link::link(hone, folder, &arguments)));
    }
    Some(match path.file_name()?.to_str()? {
        name @ ("hone-cc" | "hone-cxx") => finish(name, cc::compile(hone, name, &arguments)),
        cargo::NAME => finish(cargo::NAME, cargo::cargo(hone, &arguments)),
        cargo::RUSTC_WRAPPER => finish(cargo::NAME, cargo::compile::rustc(&arguments)),
        cargo::RUSTDOC_WRAPPER => finish(cargo::NAME, cargo::compile::rustdoc(&arguments)),
        _ => return None,
    })
}

fn finish(name: &str, outcome: Result<u8>) -> ExitCode {
    ExitCode::from(outcome.unwrap_or_else(|error| {
        let message = format!("{error:#}");
        // The optimizer's messages have their own label, after the place.
        let label = if message.contains("error: ") { "" } else { "error: " };
        let _ = writeln!(io::stderr(), "{name}: {label}{}", message.trim_end());
        1
    }))
}
