//! `hone-cc` and `hone-cxx`: clang plans the jobs, and those that optimize are split around hone.

mod job;
mod options;
mod response_files;
mod runner;

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use memchr::memmem;

use crate::Hone;
use crate::clang::{Clang, names_fit_version};
use crate::flags::Flags;
use crate::process::{self, Scratch};
use crate::threads::JobServer;
use job::Job;
use runner::Runner;

pub fn compile(hone: &Hone, name: &str, arguments: &[OsString]) -> Result<u8> {
    let job_server = JobServer::from_environment();
    let (clang, flags) = (Clang::find()?, Flags::from_environment()?);
    let optimizer = flags.optimizer(hone)?;
    let words = response_files::expand(arguments);
    let is_driver = !arguments.first().is_some_and(|first| first == "-cc1" || first == "-cc1as");
    let mode = (name == "hone-cxx" && is_driver).then_some("--driver-mode=g++");

    if !is_driver || is_dry_run(&words) {
        clang.checked_version()?;
        return process::replace_with(Command::new(&clang.path).args(mode).args(arguments));
    }
    if options::options(&words).any(|(_, word)| word == "--version") {
        // The first lines are clang's, since build systems tell the kind of a compiler by them.
        let (clang, options) = (clang.checked_version()?, flags.fingerprint());
        let hone = format!("hone {} (build {}, options {options:016x})", env!("CARGO_PKG_VERSION"), hone.build);
        let _ = io::stdout().write_all(format!("{clang}Middle end: {hone}\n").as_bytes());
        return Ok(0);
    }

    process::clean_up_on_signals()?;
    let scratch = Scratch::temporary("hone-")?;
    let arguments = &response_files::keep_piped(arguments, &scratch)?;
    // Only now can the words that came through a pipe be seen.
    let words = &response_files::expand(arguments);
    let run_clang =
        || Ok(process::exit_code(process::run(Command::new(&clang.path).args(mode).args(arguments), None)?));
    if is_dry_run(words) {
        clang.checked_version()?;
        return run_clang();
    }
    let mut question = clang.question();
    // The driver sees a pipe here, and its jobs name temporary files that are safe only in a private folder.
    question.args(mode).args(wants_color().then_some("-fcolor-diagnostics")).env("TMPDIR", scratch.path());
    let answer = question.arg("-###").args(arguments).output();
    if !answer.as_ref().is_ok_and(|answer| names_fit_version(&answer.stderr)) {
        clang.checked_version()?;
    }
    let answer = answer.with_context(|| process::cannot_run(&question))?;
    // If the driver refuses the arguments, it says why when it is run in earnest.
    let plan = if answer.status.success() { job::parse(&answer.stderr) } else { Some(Default::default()) };
    let (jobs, warnings) = match plan.filter(|_| !words.iter().any(could_pass_for_a_job)) {
        Some(plan) => plan,
        None => {
            writeln!(io::stderr(), "{name}: note: the list of jobs is ambiguous, so clang compiles without hone")?;
            Default::default()
        }
    };
    let needs_llvm = jobs.iter().filter_map(Job::as_optimizing).find_map(|compile| compile.needs_llvm());
    if let Some(what) = needs_llvm {
        writeln!(io::stderr(), "{name}: note: {what} needs LLVM's pipeline, so clang compiles without hone")?;
    }
    if needs_llvm.is_some() || jobs.iter().all(|job| job.as_optimizing().is_none()) {
        return run_clang();
    }

    if let Some(database) = compilation_database(words) {
        // The driver itself writes this file, but not under `-###`.
        let (mut driver, draft) = (clang.question(), scratch.file("database"));
        // The new option must come before a `--`, which may be in a response file.
        let end = options::end(words);
        let (options, inputs) = if end < words.len() { words.split_at(end) } else { (&arguments[..], &[][..]) };
        driver.args(mode).arg("-fdriver-only").args(options).arg("-MJ").arg(&draft).args(inputs);
        driver.output().with_context(|| process::cannot_run(&driver))?;
        let entries = fs::read_to_string(draft).with_context(process::about_tmpdir)?.replace("\"-fdriver-only\", ", "");
        fs::write(database, entries).with_context(|| format!("cannot write {}", database.display()))?;
    }
    let is_verbose = jobs.iter().any(|job| job.is_clang() && job.has("-v"));
    io::stderr().write_all(if is_verbose { &answer.stderr } else { &warnings })?;
    Runner { name, clang: &clang, optimizer: &*optimizer, job_server, scratch, is_verbose }.run_all(&jobs)
}

fn is_dry_run(words: &[OsString]) -> bool {
    options::options(words).any(|(_, word)| word == "-###" || word == "-fdriver-only")
}

fn is_pipe(path: &OsStr) -> bool {
    fs::metadata(path).is_ok_and(|file| file.file_type().is_fifo())
}

/// The file of `-MJ`.
fn compilation_database(arguments: &[OsString]) -> Option<&OsStr> {
    let (position, option) = options::options(arguments).filter(|(_, it)| it.as_bytes().starts_with(b"-MJ")).last()?;
    match &option.as_bytes()["-MJ".len()..] {
        [] => arguments.get(position + 1).map(OsString::as_os_str),
        joined => Some(OsStr::from_bytes(joined)),
    }
}

/// A warning quotes an argument as it is, so a line break in one could forge a job.
fn could_pass_for_a_job(argument: &OsString) -> bool {
    memmem::find(argument.as_encoded_bytes(), &[b"\n", job::JOB_START].concat()).is_some()
}

fn wants_color() -> bool {
    io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
