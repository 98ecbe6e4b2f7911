//! Runs clang's jobs as its driver would, with hone in the middle of those that optimize.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Output};

use anyhow::{Context, Result, bail};
use memchr::memmem;

use super::job::{Compile, Job};
use crate::clang::Clang;
use crate::process::{self, Scratch};
use crate::threads::JobServer;
use crate::{Optimizer, Unit};

/// Longer command lines go into a response file. Linux takes no single argument beyond this.
const COMMAND_LINE_BYTES: usize = 128 << 10;

pub struct Runner<'a> {
    pub name: &'a str,
    pub clang: &'a Clang,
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
        let driver = self.clang.path.file_name().unwrap_or_default().display();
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
        let front = process::capture(&mut reading_source(&compile.front_end(&bitcode))?, None)?;
        match self.finish_split(compile, &front, &bitcode)? {
            Split::Done(status) => Ok(status),
            Split::GivenUp(why) if super::is_pipe(compile.input) => {
                bail!(
                    "{why}, so clang must read {} again, but that is a pipe; use a file or `-`",
                    compile.input.display()
                )
            }
            Split::GivenUp(why) => {
                let (name, input) = (self.name, compile.input.display());
                writeln!(io::stderr(), "{name}: note: {why}, so clang compiles {input} without hone")?;
                process::run(&mut reading_source(compile.job)?, compile.job.output())
            }
        }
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
        if memmem::find(&unoptimized, b"llvm.coro.").is_some() {
            return Ok(Split::GivenUp("a coroutine needs LLVM's pipeline"));
        }
        fs::write(bitcode, self.optimize(compile, &unoptimized)?).with_context(process::about_tmpdir)?;
        let mut back_end = self.command(&compile.back_end())?;
        let mut back = process::capture(back_end.stdin(File::open(bitcode)?), compile.job.output())?;
        // Both ends remark on the options that they share, and count their remarks.
        let said: HashSet<&[u8]> = lines(&front.stderr).collect();
        let is_new = |line: &&[u8]| !said.contains(line) && !line.ends_with(b" generated.\n");
        back.stderr = lines(&back.stderr).filter(is_new).flatten().copied().collect();
        // Only a back end that has the source beside it can show the place of a diagnostic.
        let complains = !back.status.success() || memmem::find(&back.stderr, b"warning: ").is_some();
        if complains && !process::was_interrupted(back.status) {
            return Ok(Split::GivenUp("the back end has a warning or an error"));
        }
        show(front)?;
        show(&back)?;
        Ok(Split::Done(back.status))
    }

    fn optimize(&self, compile: &Compile, bitcode: &[u8]) -> Result<Vec<u8>> {
        let tokens = self.job_server.take_all();
        let (name, level, threads) = (compile.input.to_string_lossy(), compile.level, tokens.threads());
        if self.is_verbose {
            writeln!(io::stderr(), "{}: optimizing {name} with -O{level} --threads={threads}", self.name)?;
        }
        let [vectorizes_loops, vectorizes_slp] = ["-vectorize-loops", "-vectorize-slp"].map(|it| compile.job.has(it));
        self.optimizer.optimize(&Unit { bitcode, name: &name, level, vectorizes_loops, vectorizes_slp, threads })
    }

    fn command(&self, job: &Job) -> Result<Command> {
        let mut command = Command::new(&job.program);
        if job.arguments.iter().map(|argument| argument.len()).sum::<usize>() < COMMAND_LINE_BYTES {
            command.args(&job.arguments);
        } else {
            command.arg(process::response_file(&self.scratch.file("arguments"), &job.arguments)?);
        }
        Ok(command)
    }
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
