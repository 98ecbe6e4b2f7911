//! `cargo hone install`, which differs from the other commands in where it finds its package and its configuration.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use cargo_config2::{Config, ResolveOptions};

use super::arguments::Arguments;
use super::{CARGO_FAILED, prepare};
use crate::Hone;
use crate::process::{self, Scratch};

pub fn install(hone: &Hone, mut cargo: Command, mut arguments: Arguments) -> Result<u8> {
    process::clean_up_on_signals()?;
    // A package from git or a registry is built in the target folder of an empty workspace. That is a temporary one
    // unless the user has chosen another.
    let scratch = Scratch::temporary("hone-install-")?;
    fs::write(scratch.file("Cargo.toml"), "[workspace]\n").with_context(process::about_tmpdir)?;
    let package = arguments.values("--path").pop().map(path::absolute).transpose()?;
    let manifest = package.as_deref().unwrap_or(scratch.path()).join("Cargo.toml");
    let config = configuration(package)?;
    if !prepare(hone, &mut cargo, &mut arguments, &[manifest.into()], Some(config))? {
        return Ok(CARGO_FAILED);
    }
    Ok(process::exit_code(process::run(cargo.args(arguments.0), None)?))
}

/// cargo looks for it from the package or from its own home, not from the current folder.
fn configuration(package: Option<PathBuf>) -> Result<Config> {
    let here = Config::load()?;
    let Some(start) = package.as_deref().or(here.cargo_home()) else { return Ok(here) };
    // The paths of programs in variables still start in the current folder.
    let anchored = |(name, value): (OsString, OsString)| {
        let is_program = ["RUSTC", "RUSTC_WRAPPER", "RUSTDOC"].iter().any(|it| name.to_string_lossy().ends_with(it));
        let is_path = is_program && Path::new(&value).components().count() > 1;
        (name, if is_path { here.current_dir().join(value).into() } else { value })
    };
    Ok(Config::load_with_options(start, ResolveOptions::default().env(env::vars_os().map(anchored)))?)
}
