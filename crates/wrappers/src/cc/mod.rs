//! `hone-cc` and `hone-cxx`: clang plans the jobs, and those that optimize are split around hone.

mod driver;
mod forecast;
mod job;
mod llc;
mod lto;
mod notes;
mod options;
mod response_files;
mod runner;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::FileTypeExt;

use anyhow::Result;

use crate::Hone;
use crate::clang::Clang;
use crate::flags::Flags;
use crate::process::{self, Scratch};
use crate::threads::JobServer;
use driver::Driver;
use forecast::Forecast;
use job::Job;
use runner::Runner;

pub fn compile(hone: &Hone, name: &str, arguments: &[OsString]) -> Result<u8> {
    let job_server = JobServer::from_environment();
    let (clang, flags) = (&Clang::find()?, Flags::from_environment()?);
    let optimizer = flags.optimizer(hone)?;
    let words = &response_files::expand(arguments);
    let is_driver = !arguments.first().is_some_and(|first| first == "-cc1" || first == "-cc1as");
    let mode = (name == "hone-cxx" && is_driver).then_some("--driver-mode=g++");
    let mut whole = Driver { clang, mode, arguments, words }.whole();

    if !is_driver || is_dry_run(words) {
        clang.checked_version()?;
        return process::replace_with(&mut whole);
    }
    if options::options(words).any(|(_, word)| word == "--version") {
        // The first lines are clang's, since build systems tell the kind of a compiler by them.
        let (clang, options) = (clang.checked_version()?, flags.fingerprint());
        let hone = format!("hone {} (build {}, options {options:016x})", env!("CARGO_PKG_VERSION"), hone.build);
        let _ = io::stdout().write_all(format!("{clang}Middle end: {hone}\n").as_bytes());
        return Ok(0);
    }
    let forecast = Forecast::of(words);
    if let Forecast::NeedsLlvm(what) = forecast {
        note_need(name, what)?;
    }
    if let Forecast::NeedsLlvm(_) | Forecast::NoWork = forecast {
        return process::replace_with(&mut whole);
    }

    process::clean_up_on_signals()?;
    let scratch = Scratch::temporary("hone-")?;
    let arguments = &response_files::keep_piped(arguments, &scratch)?;
    // Only now can the words that came through a pipe be seen.
    let driver = Driver { clang, mode, arguments, words: &response_files::expand(arguments) };
    let mut runner = Runner { name, driver, optimizer: &*optimizer, job_server, scratch, is_verbose: false };
    if let Forecast::OneObject(object) = forecast
        && let Some(code) = runner.run_unplanned(&object)?
    {
        return Ok(code);
    }
    plan_and_run(&mut runner)
}

fn plan_and_run(runner: &mut Runner) -> Result<u8> {
    if is_dry_run(runner.driver.words) {
        runner.driver.clang.checked_version()?;
        return runner.run_whole();
    }
    let (jobs, warnings) = runner.driver.plan(&runner.scratch)?;
    if let Some(what) = jobs.iter().filter_map(Job::as_optimizing).find_map(|compile| compile.needs_llvm()) {
        note_need(runner.name, what)?;
        return runner.run_whole();
    }
    // If the driver refuses the arguments, it says why when it is run in earnest.
    if !jobs.iter().any(|job| job.as_optimizing().is_some() || lto::is_asked_of(job)) {
        return runner.run_whole();
    }
    runner.is_verbose = options::options(runner.driver.words).any(|(_, word)| word == "-v");
    io::stderr().write_all(&warnings)?;
    runner.run_all(&jobs)
}

fn note_need(name: &str, what: &str) -> io::Result<()> {
    notes::say_once(name, &format!("{what} needs LLVM's pipeline, so clang compiles without hone"))
}

fn is_dry_run(words: &[OsString]) -> bool {
    options::options(words).any(|(_, word)| word == "-###" || word == "-fdriver-only")
}

fn is_pipe(path: &OsStr) -> bool {
    fs::metadata(path).is_ok_and(|file| file.file_type().is_fifo())
}
