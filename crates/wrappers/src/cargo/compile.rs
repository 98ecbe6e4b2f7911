//! Stands before rustc and rustdoc, and makes them hand unoptimized bitcode to hone's linker.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, os};

use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::target::Target;
use super::{link, no_builtins, objects, setting, variable};
use crate::process::{self, Scratch};

/// The `-C` and `-Z` options that only LLVM's own pipeline honors.
const NEEDS_LLVM: &[&str] = &[
    "instrument-coverage",
    "profile-generate",
    "profile-use",
    "profile-sample-use",
    "passes",
    "sanitizer",
    "llvm-plugins",
    "instrument-mcount",
    "autodiff",
];

/// The arguments start with the compiler, as cargo gives them to a wrapper.
pub fn rustc(arguments: &[OsString]) -> Result<u8> {
    let own_wrapper = Some(setting(variable::RUSTC_WRAPPER)?).filter(|wrapper| !wrapper.is_empty());
    let mut words = own_wrapper.iter().chain(arguments);
    let mut command = Command::new(words.next().context("no compiler is named")?);
    command.args(words);
    let options = Options::read(arguments);
    let makes_code = options.values("--emit").flat_map(|kinds| kinds.split(',')).any(|kind| kind == "link");
    let (Some(target), Some(name), Some(folder), true) =
        (options.last("--target"), options.last("--crate-name"), options.last("--out-dir"), makes_code)
    else {
        return process::replace_with(&mut command);
    };

    let types: Vec<&str> = options.values("--crate-type").flat_map(|types| types.split(',')).collect();
    if ask_for_bitcode(&mut command, &options, target, name)? && no_builtins::may_apply(&options) {
        command.arg(no_builtins::EMIT);
    }
    let stem = format!("{name}{}", options.codegen("extra-filename").unwrap_or_default());
    objects::record(Path::new(folder), &stem, options.level())?;
    if !types.is_empty() && types.iter().all(|kind| ["lib", "rlib"].contains(kind)) {
        return process::replace_with(&mut command);
    }

    let static_library = types.contains(&"staticlib").then(|| Path::new(folder).join(format!("lib{stem}.a")));
    let code = run_with_linker(&mut command, &options, target, static_library.as_deref())?;
    if code == 0 && options.values("--emit").any(|kinds| kinds.contains("dep-info")) {
        // So cargo links again when hone or its options change, and leaves the libraries alone.
        let mut dependencies = File::options().append(true).open(Path::new(folder).join(stem + ".d"))?;
        writeln!(dependencies, "\n# env-dep:{}={}", variable::KEY, setting(variable::KEY)?.display())?;
    }
    Ok(code)
}

pub fn rustdoc(arguments: &[OsString]) -> Result<u8> {
    let mut command = Command::new(setting(variable::RUSTDOC)?);
    command.args(arguments);
    let options = Options::read(arguments);
    let Some(target) = options.last("--target").filter(|_| options.has("--test")) else {
        return process::replace_with(&mut command);
    };
    ask_for_bitcode(&mut command, &options, target, options.last("--crate-name").unwrap_or_default())?;
    run_with_linker(&mut command, &options, target, None)
}

/// Later options override earlier ones, so the user's stay as they are. False if the crate is left to rustc.
fn ask_for_bitcode(command: &mut Command, options: &Options, target: &str, name: &str) -> Result<bool> {
    ensure!(target.contains("-linux-"), "`cargo hone` builds only for Linux, not for {target}");
    let is_on = |value: &str| !["n", "no", "off", "false"].contains(&value);
    let option = NEEDS_LLVM.iter().copied().find(|option| options.codegen(option).is_some_and(is_on));
    // A target such as `x86_64-unknown-linux-gnuasan` turns its sanitizer on without an option.
    if let Some(option) = option.or(target.ends_with("san").then_some("sanitizer")) {
        let note = format!("{option} needs LLVM's pipeline, so rustc compiles `{name}` without hone");
        writeln!(io::stderr(), "{}: note: {note}", super::NAME)?;
        return Ok(false);
    }
    // rustc would look for split debug info from a back end of its own.
    command.args(["-Cno-prepopulate-passes", "-Clinker-plugin-lto", "-Ccodegen-units=1", "-Csplit-debuginfo=off"]);
    // ThinLTO would be left to the linker and lost. With fat LTO, rustc merges the crates into one module for hone.
    command.args((options.codegen("lto") == Some("thin")).then_some("-Clto=fat"));
    Ok(true)
}

fn run_with_linker(
    command: &mut Command,
    options: &Options,
    target: &str,
    static_library: Option<&Path>,
) -> Result<u8> {
    process::clean_up_on_signals()?;
    let (scratch, target) = (Scratch::temporary(link::FOLDER_PREFIX)?, Target::ask(target)?);
    let flavor = options.codegen("linker-flavor");
    let own_linker = options.codegen("linker").or(target.linker().filter(|_| flavor.is_none()));
    // rustc tells the kind of a linker by its name, and keeps the target's defaults for one that it does not know.
    let wrapper = scratch.file(own_linker.and_then(|it| Path::new(it).file_name()).unwrap_or("hone-linker".as_ref()));
    os::unix::fs::symlink(env::current_exe()?, &wrapper)?;
    let mut option = OsString::from("-Clinker=");
    option.push(&wrapper);
    let linker = own_linker.unwrap_or(match flavor {
        Some("ld") => "ld",
        Some("ld.lld") => "lld",
        _ => "cc",
    });
    let back_end = target.back_end(options)?;
    let vectorizes = ["no-vectorize-loops", "no-vectorize-slp"].map(|option| options.codegen(option).is_none());
    let settings = link::Settings { linker: linker.into(), level: options.level().into(), vectorizes, back_end };
    settings.write(scratch.path()).with_context(process::about_tmpdir)?;
    let mut status = process::run(command.arg(option), None)?;
    if let Some(library) = static_library.filter(|_| status.success()) {
        // rustc writes this archive itself, and runs no linker for it.
        status = process::run(Command::new(wrapper).arg(link::STATIC_LIBRARY).arg(library), Some(library))?;
    }
    link::show_messages(scratch.path())?;
    Ok(process::exit_code(status))
}
