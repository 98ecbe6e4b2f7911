//! Starts clang's driver: to do all the work, to list its jobs, or to run a front end and tell of it.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use memchr::memmem;

use super::forecast::OneObject;
use super::job::{self, Job};
use super::options;
use crate::clang::Clang;
use crate::process::{self, Scratch};

/// What turns the job of a compile into that of its front end.
const FRONT_END: [&str; 2] = ["-disable-llvm-passes", "-emit-llvm-bc"];

pub struct Driver<'a> {
    pub clang: &'a Clang,
    pub mode: Option<&'static str>,
    pub arguments: &'a [OsString],
    /// The arguments with their response files spelled out.
    pub words: &'a [OsString],
}

impl Driver<'_> {
    pub fn whole(&self) -> Command {
        let mut command = self.clang.command();
        command.args(self.mode).args(self.arguments);
        command
    }

    /// The jobs, none of which has run, and the driver's warnings. There is no job if the driver refuses its arguments.
    pub fn plan(&self, scratch: &Scratch) -> Result<(Vec<Job>, Vec<u8>)> {
        let added: Vec<&str> = color().into_iter().chain(["-fdriver-only"]).collect();
        let mut command = self.clang.command();
        command.args(self.mode).args(&added).args(self.arguments).stdin(Stdio::null());
        // The jobs name temporary files that are safe only in a private folder.
        command.env("TMPDIR", scratch.path());
        let (answer, mut jobs) = self.run_logged(&mut command, scratch)?;
        if jobs.is_empty() || jobs.iter().any(Job::may_be_of_another_version) {
            self.clang.checked_version()?;
        }
        if !answer.status.success() {
            return Ok(Default::default());
        }

        // What records the arguments must have only the user's.
        let recorded: String = added.iter().map(|word| format!(" {word}")).collect();
        for job in &mut jobs {
            for position in ["-record-command-line", "-dwarf-debug-flags"].map(|it| job.value_position(it)) {
                let Some(line) = position.map(|position| &mut job.arguments[position]) else { continue };
                *line = OsString::from_vec(without(line.as_bytes(), &recorded));
            }
        }
        if let Some(database) = self.compilation_database().filter(|file| file.is_file()) {
            let listed: String = added.iter().map(|word| format!("\"{word}\", ")).collect();
            let cleaned = fs::read(database).and_then(|entries| fs::write(database, without(&entries, &listed)));
            cleaned.with_context(|| format!("cannot write {}", database.display()))?;
        }
        Ok((jobs, answer.stderr))
    }

    /// Runs only the front end, in the driver's own process, which leaves `bitcode`. Returns the job that the whole
    /// compile would have been, or `None` if it is not as forecast.
    pub fn front_end(&self, object: &OneObject, bitcode: &Path, scratch: &Scratch) -> Result<Option<(Job, Output)>> {
        let mut command = self.clang.command();
        command.args(self.mode).args(color()).args(FRONT_END.iter().flat_map(|option| ["-Xclang", option]));
        command.args(self.arguments).args(&object.implied).arg("-o").arg(bitcode);
        let (output, jobs) = self.run_logged(&mut command, scratch)?;

        let Ok([mut job]) = <[Job; 1]>::try_from(jobs) else { return Ok(None) };
        let Some(added) = job.arguments.windows(2).position(|pair| pair == FRONT_END) else { return Ok(None) };
        job.arguments.drain(added..added + FRONT_END.len());
        let Some(position) = job.value_position("-o") else { return Ok(None) };
        job.arguments[position] = object.output.clone().into();
        let names_scratch = |word: &OsString| memmem::find(word.as_bytes(), scratch.path().as_os_str().as_bytes());
        let is_fit = !job.may_be_of_another_version() && job.arguments.iter().find_map(names_scratch).is_none();
        Ok(is_fit.then_some((job, output)))
    }

    fn run_logged(&self, command: &mut Command, scratch: &Scratch) -> Result<(Output, Vec<Job>)> {
        let log = scratch.file("jobs");
        // The driver appends, and would crash on a full disk.
        fs::write(&log, "\n").with_context(process::about_tmpdir)?;
        command.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
        let output = process::capture(command, None).or_else(|error| self.clang.checked_version().and(Err(error)))?;
        let log = fs::read(log).with_context(process::about_tmpdir)?;
        Ok((output, job::parse(&log).context("cannot understand clang's list of jobs")?))
    }

    /// The file of `-MJ`.
    fn compilation_database(&self) -> Option<&Path> {
        let (position, option) =
            options::options(self.words).filter(|(_, it)| it.as_bytes().starts_with(b"-MJ")).last()?;
        match &option.as_bytes()["-MJ".len()..] {
            [] => self.words.get(position + 1).map(Path::new),
            joined => Some(Path::new(OsStr::from_bytes(joined))),
        }
    }
}

/// Drops the first `part` of each line.
fn without(text: &[u8], part: &str) -> Vec<u8> {
    let cut = |line: &[u8]| match memmem::find(line, part.as_bytes()) {
        Some(start) => [&line[..start], &line[start + part.len()..]].concat(),
        None => line.to_vec(),
    };
    text.split_inclusive(|&byte| byte == b'\n').flat_map(cut).collect()
}

/// The driver sees a pipe, so it must be told of the terminal.
fn color() -> Option<&'static str> {
    let is_wanted = io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    is_wanted.then_some("-fcolor-diagnostics")
}
