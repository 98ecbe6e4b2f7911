//! Runs clang's jobs as its driver would, with hone in the middle of those that optimize.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Output};

use anyhow::{Context, Result, bail};
use memchr::memmem;

use super::driver::Driver;
use super::forecast::OneObject;
use super::job::{Compile, Job};
use super::{llc, lto};
use crate::process::{self, Scratch};
use crate::threads::JobServer;
use crate::times::{self, Step};
use crate::{Optimizer, Phase, Unit};

/// Longer command lines go into a response file. Linux takes no single argument beyond this.
const COMMAND_LINE_BYTES: usize = 128 << 10;

pub struct Runner<'a> {
    pub name: &'a str,
    pub driver: Driver<'a>,
    pub optimizer: &'a dyn Optimizer,
    pub job_server: JobServer,
    pub scratch: Scratch,
    pub is_verbose: bool,
}

enum Split {
    Done(ExitStatus),
    /// Nothing has been shown, and clang must start again for this reason.
    GivenUp(&'static str),
}

impl Runner<'_> {
    pub fn run_whole(&self) -> Result<u8> {
        Ok(process::exit_code(process::run(&mut self.driver.whole(), None)?))
    }

    /// Compiles without asking the driver for its jobs first. `None` if that turns out to be needed.
    pub fn run_unplanned(&self, object: &OneObject) -> Result<Option<u8>> {
        let bitcode = self.scratch.file("module.bc");
        let front = times::measure(Step::FrontEnd, || self.driver.front_end(object, &bitcode, &self.scratch))?;
        let Some((job, front)) = front.filter(|(_, front)| !stumbles_on_assembly(front)) else { return Ok(None) };
        let Some(compile) = job.as_optimizing().filter(|compile| compile.needs_llvm().is_none()) else {
            return Ok(None);
        };
        let code = match self.finish_split(&compile, &front, &bitcode) {
            Ok(Split::Done(status)) => Ok(process::exit_code(status)),
            Ok(Split::GivenUp(why)) => self.give_up(&compile, why).and_then(|()| self.run_whole()),
            Err(error) => Err(error),
        };
        if !matches!(code, Ok(0)) {
            process::remove_output(&object.output);
        }
        code.map(Some)
    }

    /// A job that fails stops only those that need its output. The first failure gives the status.
    pub fn run_all(&self, jobs: &[Job]) -> Result<u8> {
        let (mut missing, mut code) = (HashSet::<&OsStr>::new(), 0);
        for job in jobs {
            let output = job.output().map(Path::as_os_str);
            if job.arguments.iter().any(|argument| missing.contains(&**argument)) {
                missing.extend(output);
                continue;
            }
            let status = match job.as_optimizing() {
                Some(compile) => self.compile(&compile),
                None if lto::is_asked_of(job) => lto::link(self, job),
                None => process::run(&mut self.command(job)?, job.output()),
            };
            if !status.as_ref().is_ok_and(ExitStatus::success) {
                job.output().map(process::remove_output);
                let status = status?;
                if process::was_interrupted(status) {
                    return Ok(process::exit_code(status));
                }
                self.report_failure(job, status)?;
                missing.extend(output);
                code = if code == 0 { process::exit_code(status) } else { code };
            }
        }
        Ok(code)
    }

    /// In the driver's words, which build tools look for. clang's own jobs explain themselves unless they crash.
    fn report_failure(&self, job: &Job, status: ExitStatus) -> io::Result<()> {
        let tool = match job.program.as_encoded_bytes() {
            _ if job.is_clang() && status.code() == Some(1) => return Ok(()),
            _ if job.is_clang() => "clang frontend",
            [.., b'/' | b'-', b'a', b's'] => "assembler",
            _ => "linker",
        };
        let how = status.code().map_or("due to signal".into(), |code| format!("with exit code {code}"));
        let driver = self.driver.clang.path.file_name().unwrap_or_default().display();
        writeln!(io::stderr(), "{driver}: error: {tool} command failed {how} (use -v to see invocation)")
    }

    fn compile(&self, compile: &Compile) -> Result<ExitStatus> {
        // Standard input is kept, in case clang must start again.
        let source = (compile.input == "-").then(|| self.scratch.file("stdin"));
        if let Some(source) = &source {
            let copied = File::create(source).and_then(|mut file| io::copy(&mut io::stdin(), &mut file));
            copied.with_context(process::about_tmpdir)?;
        }
        let reading_source = |job: &Job| -> Result<Command> {
            let mut command = self.command(job)?;
            if let Some(source) = &source {
                command.stdin(File::open(source)?);
            }
            Ok(command)
        };
        let bitcode = self.scratch.file("module.bc");
        process::remove_output(&bitcode);
        let front_end = |action: &str| {
            let mut command = reading_source(&compile.front_end(action, &bitcode))?;
            times::measure(Step::FrontEnd, || process::capture(&mut command, None))
        };
        let mut front = front_end("-emit-llvm-bc")?;
        if stumbles_on_assembly(&front) {
            front = front_end("-emit-llvm")?;
        }
        match self.finish_split(compile, &front, &bitcode)? {
            Split::Done(status) => Ok(status),
            Split::GivenUp(why) => {
                self.give_up(compile, why)?;
                process::run(&mut reading_source(compile.job)?, compile.job.output())
            }
        }
    }

    fn give_up(&self, compile: &Compile, why: &str) -> Result<()> {
        let (name, input) = (self.name, compile.input.display());
        if super::is_pipe(compile.input) {
            bail!("{why}, so clang must read {input} again, but that is a pipe; use a file or `-`");
        }
        Ok(writeln!(io::stderr(), "{name}: note: {why}, so clang compiles {input} without hone")?)
    }

    fn finish_split(&self, compile: &Compile, front: &Output, bitcode: &Path) -> Result<Split> {
        if !front.status.success() {
            show(front)?;
            let says = |text: &[u8]| memmem::find(&front.stderr, text).is_some();
            if says(b"IO failure on output stream") || says(&[bitcode.as_os_str().as_encoded_bytes(), b"': "].concat())
            {
                writeln!(io::stderr(), "{}: note: {}", self.name, process::about_tmpdir())?;
            }
            return Ok(Split::Done(front.status));
        }
        let Ok(unoptimized) = fs::read(bitcode) else { return Ok(Split::GivenUp("the front end wrote no IR")) };
        // The names of functions stand in bitcode as plain bytes.
        let has_coroutines = || memmem::find(&unoptimized, b"llvm.coro.").is_some();
        let optimized = match times::measure(Step::BackEnd, || self.optimize(compile, &unoptimized)) {
            Err(error) if has_coroutines() && error.to_string().contains("coroutine") => {
                return Ok(Split::GivenUp("a coroutine needs a lowering that hone lacks"));
            }
            optimized => optimized?,
        };
        let Some(mut back) = times::measure(Step::BackEnd, || self.back_end(compile, &optimized))? else {
            show(front)?;
            return Ok(Split::Done(front.status));
        };
        // Both ends remark on the options that they share, and count their remarks.
        let said: HashSet<&[u8]> = lines(&front.stderr).collect();
        let is_new = |line: &&[u8]| !said.contains(line) && !line.ends_with(b" generated.\n");
        back.stderr = lines(&back.stderr).filter(is_new).flatten().copied().collect();
        // Only a back end that has the source beside it can show the place of a diagnostic.
        let complains = !back.status.success() || memmem::find(&back.stderr, b"warning: ").is_some();
        let cannot_write = memmem::find(&back.stderr, b"unable to open output file").is_some();
        if complains && !cannot_write && !process::was_interrupted(back.status) {
            return Ok(Split::GivenUp("the back end has a warning or an error"));
        }
        show(front)?;
        show(&back)?;
        Ok(Split::Done(back.status))
    }

    fn optimize(&self, compile: &Compile, bitcode: &[u8]) -> Result<Vec<u8>> {
        let tokens = self.job_server.take_all();
        let (name, level, phase) = (&*compile.input.to_string_lossy(), compile.level, compile.phase());
        let [vectorizes_loops, vectorizes_slp] = ["-vectorize-loops", "-vectorize-slp"].map(|it| compile.job.has(it));
        let unit = Unit { bitcode, name, level, phase, vectorizes_loops, vectorizes_slp, threads: tokens.threads() };
        self.announce(&unit)?;
        self.optimizer.optimize(&unit)
    }

    pub fn announce(&self, unit: &Unit) -> io::Result<()> {
        let Unit { name, level, threads, .. } = unit;
        match self.is_verbose {
            true => writeln!(io::stderr(), "{}: optimizing {name} with -O{level} --threads={threads}", self.name),
            false => Ok(()),
        }
    }

    /// Makes the output in the cheapest way. Returns what clang has said, if it was needed.
    fn back_end(&self, compile: &Compile, bitcode: &[u8]) -> Result<Option<Output>> {
        let output = compile.job.output();
        if compile.phase() == Phase::BeforeLink && compile.action() == "-emit-llvm-bc" {
            let name = output.unwrap_or(Path::new("standard output")).display();
            return process::write_output(output, bitcode)
                .map(|()| None)
                .with_context(|| format!("cannot write {name}"));
        }
        let object = self.scratch.file("module.o");
        if let Some(mut llc) = llc::command(compile, &object) {
            if self.is_verbose {
                writeln!(io::stderr(), "{}: compiling with {llc:?}", self.name)?;
            }
            let ended = process::filter(&mut llc, bitcode, None)?;
            if process::was_interrupted(ended.status) {
                return Ok(Some(ended));
            }
            // Whether a remark counts, and how to put an error, is for clang's options to say.
            let is_clean = ended.status.success() && ended.stderr.is_empty() && ended.stdout.is_empty();
            if is_clean && fs::read(object).and_then(|bytes| process::write_output(output, &bytes)).is_ok() {
                return Ok(None);
            }
        }
        process::filter(&mut self.command(&compile.back_end())?, bitcode, output).map(Some)
    }

    pub fn command(&self, job: &Job) -> Result<Command> {
        let mut command = Command::new(&job.program);
        if job.arguments.iter().map(|argument| argument.len()).sum::<usize>() < COMMAND_LINE_BYTES {
            command.args(&job.arguments);
        } else {
            command.arg(process::response_file(&self.scratch.file("arguments"), &job.arguments)?);
        }
        Ok(command)
    }
}

/// To list the symbols of its bitcode, clang assembles file-scope assembly without the options of the compile. Text has
/// no such list.
fn stumbles_on_assembly(front: &Output) -> bool {
    front.status.code() == Some(1) && memmem::find(&front.stderr, b"<inline asm>").is_some()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn show(output: &Output) -> io::Result<()> {
    io::stderr().write_all(&output.stderr)?;
    match io::stdout().write_all(&output.stdout).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
