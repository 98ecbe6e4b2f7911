//! A link with LTO. lld resolves the symbols and hands over the merged module; hone optimizes it and cuts it into parts;
//! `llc` compiles those; and lld links again, with their objects in place of the bitcode.

mod options;
mod references;
mod resolution;
mod stand_ins;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output};

use anyhow::{Context, Result};

use super::job::Job;
use super::runner::Runner;
use super::{llc, notes};
use crate::cache::Cache;
use crate::parts::{BackEnd, Object};
use crate::threads::{JobServer, cores};
use crate::times::{self, Step};
use crate::{Parts, Phase, Unit, process};
use options::Options;
use resolution::Resolution;
use stand_ins::StandIns;

/// Makes lld write the merged module as it is, and say which files it has taken.
const RESOLVE: &[&str] = &[
    "--lto-emit-llvm",
    "--lto-O0",
    "--disable-verify",
    "-mllvm=-disable-auto-upgrade-debug-info",
    "--trace",
    "--no-demangle",
];

/// Makes lld do as the usual linker does: take the bitcode of fat objects, and keep what `__start_` symbols lead to.
const AS_GNU_LD: [&str; 2] = ["--fat-lto-objects", "-znostart-stop-gc"];

/// What lld asks of its own back end.
const BACK_END: &[&str] = &["-filetype=obj", "-function-sections", "-data-sections", "-addrsig"];

pub fn is_asked_of(job: &Job) -> bool {
    !job.is_clang() && job.arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"-plugin-opt="))
}

enum Outcome {
    Done(ExitStatus),
    NoBitcode,
    /// The linker must optimize by itself, for this reason.
    GivenUp(String),
}

impl Outcome {
    fn of_failure(status: ExitStatus, reason: &str) -> Outcome {
        if process::was_interrupted(status) { Outcome::Done(status) } else { Outcome::GivenUp(reason.into()) }
    }
}

pub fn link(runner: &Runner, job: &Job) -> Result<ExitStatus> {
    let reason = match Link::new(runner, job) {
        Err(reason) => Some(reason),
        Ok(link) => match link.run()? {
            Outcome::Done(status) => return Ok(status),
            Outcome::NoBitcode => None,
            Outcome::GivenUp(reason) => Some(reason),
        },
    };
    let mut linker = runner.command(job)?;
    // LLVM's plugin leaves its temporary files if it fails.
    linker.env("TMPDIR", runner.scratch.path());
    let status = times::measure(Step::Link, || process::run(&mut linker, job.output()))?;
    // If the link fails this way too, the linker has said why.
    if let Some(reason) = reason.filter(|_| status.success()) {
        notes::say_once(runner.name, &format!("{reason}, so the linker optimizes without hone"))?;
    }
    Ok(status)
}

struct Link<'a> {
    runner: &'a Runner<'a>,
    lld: OsString,
    llc: PathBuf,
    /// With their response files spelled out.
    arguments: Vec<OsString>,
    options: Options,
}

impl<'a> Link<'a> {
    /// The error says why hone cannot do the link.
    fn new(runner: &'a Runner<'a>, job: &'a Job) -> Result<Link<'a>, String> {
        let (clang, program) = (runner.driver.clang, Path::new(&job.program));
        let mut arguments = super::response_files::expand(&job.arguments);
        let options = Options::of(&arguments);
        if let Some(option) = &options.unknown {
            return Err(format!("the linker has the option {}", option.display()));
        }
        if !options.is_elf {
            return Err("the target does not use ELF".into());
        }
        // lld reports its files one to a line.
        if arguments.iter().any(|word| word.as_encoded_bytes().contains(&b'\n')) {
            return Err("an argument has a line break".into());
        }
        let names_linker = |word: &OsString| {
            ["-fuse-ld=", "--ld-path="].iter().any(|it| word.as_encoded_bytes().starts_with(it.as_bytes()))
        };
        let lld = if program.file_name().is_some_and(|name| name.to_string_lossy().contains("lld")) {
            job.program.clone()
        } else if runner.driver.words.iter().any(names_linker) {
            return Err(format!("{} is not lld", program.display()));
        } else {
            arguments.splice(..0, AS_GNU_LD.map(OsString::from));
            clang.tool("ld.lld").ok_or("lld 22 is not installed")?.into()
        };
        let llc = clang.tool("llc").ok_or("llc 22 is not installed")?;
        Ok(Link { runner, lld, llc, options: Options::of(&arguments), arguments })
    }

    fn run(&self) -> Result<Outcome> {
        let (merged, resolution) = match times::measure(Step::Link, || self.resolve())? {
            Ok(resolved) => resolved,
            Err(outcome) => return Ok(outcome),
        };
        match times::measure(Step::BackEnd, || self.compile(merged))? {
            Ok(objects) => times::measure(Step::Link, || self.link_objects(objects, resolution)),
            Err(outcome) => Ok(outcome),
        }
    }

    /// Also returns why each member of an archive is in the link.
    fn run_lld(&self, mut arguments: Vec<OsString>) -> Result<(Output, Vec<u8>)> {
        let reasons = self.runner.scratch.file("reasons");
        fs::write(&reasons, "").with_context(process::about_tmpdir)?;
        arguments.push(["--why-extract=".as_ref(), reasons.as_os_str()].into_iter().collect());
        let job = Job { program: self.lld.clone(), arguments };
        let ended = process::capture(&mut self.runner.command(&job)?, job.output())?;
        Ok((ended, fs::read(reasons).with_context(process::about_tmpdir)?))
    }

    /// The merged module, and how it has come about.
    fn resolve(&self) -> Result<Result<(Vec<u8>, Resolution), Outcome>> {
        let merged = self.runner.scratch.file("merged.bc");
        let merge = |more: Vec<OsString>| {
            process::remove_output(&merged);
            let mut arguments = [&self.arguments[..], &more].concat();
            arguments.extend(RESOLVE.iter().map(OsString::from));
            arguments.extend(["-o".into(), merged.clone().into()]);
            self.run_lld(arguments)
        };
        let failure = |status| Outcome::of_failure(status, "lld cannot resolve the symbols");
        let (first, reasons) = merge(Vec::new())?;
        if !first.status.success() {
            return Ok(Err(failure(first.status)));
        }
        let mut resolution = Resolution::read(&first.stdout, &reasons, self.options.takes_fat_objects)?;
        let inputs = &mut resolution.inputs;
        if inputs.is_empty() {
            return Ok(Err(Outcome::NoBitcode));
        }

        // lld merges no module that clang has marked for ThinLTO.
        let mut has_thin_modules = false;
        for member in inputs.iter_mut().flat_map(|input| &mut input.members).filter(|member| member.is_bitcode()) {
            match self.runner.optimizer.without_summary(&member.bytes, &member.name) {
                Ok(Some(plain)) => (member.bytes, has_thin_modules) = (plain, true),
                Ok(None) => {}
                Err(_) => return Ok(Err(Outcome::GivenUp(format!("hone cannot merge {}", member.name)))),
            }
        }
        if has_thin_modules {
            let (second, _) = merge(StandIns::write(inputs, &self.runner.scratch.file("plain"))?.options())?;
            if !second.status.success() {
                return Ok(Err(failure(second.status)));
            }
        }
        // If nothing of the bitcode is used, lld may have no module to write.
        match fs::read(&merged) {
            Ok(merged) if merged.starts_with(b"BC") => Ok(Ok((merged, resolution))),
            _ => Ok(Err(Outcome::NoBitcode)),
        }
    }

    fn link_objects(&self, objects: Vec<Object>, mut resolution: Resolution) -> Result<Outcome> {
        let mut objects: Vec<Vec<u8>> = objects.into_iter().map(|object| object.bytes).collect();
        resolution.impose_on(&mut objects)?;
        resolution.inputs.iter_mut().for_each(|input| input.members.retain(|member| !member.is_bitcode()));
        let stand_ins = StandIns::write(&resolution.inputs, &self.runner.scratch.file("native"))?;
        let files = stand_ins.write_objects(&objects, Path::new(&self.options.output))?;

        let mut arguments = self.arguments.clone();
        let position = resolution.place_of_objects(&arguments);
        arguments.splice(position..position, files);
        arguments.extend(stand_ins.options());
        // The first run has checked the version script, which may name symbols that are gone now.
        arguments.push("--undefined-version".into());
        let (ended, reasons) = self.run_lld(arguments)?;
        // The linker's own message names the user's files, and the usual linker takes some things that lld refuses.
        if !ended.status.success() {
            return Ok(Outcome::of_failure(ended.status, "lld cannot link the objects"));
        }
        if let Some(member) = resolution.changed_member(&reasons) {
            return Ok(Outcome::GivenUp(format!("the order of the bitcode decides whether {member} is linked")));
        }
        io::stderr().write_all(&ended.stderr)?;
        io::stdout().write_all(&ended.stdout)?;
        if let Some(file) = self.options.dependency_file.as_ref().filter(|file| file.is_file()) {
            stand_ins.restore_names(file).with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(Outcome::Done(ended.status))
    }

    fn compile(&self, merged: Vec<u8>) -> Result<Result<Vec<Object>, Outcome>> {
        let (options, jobs) = (&self.options, self.job_server());
        let (name, level) = (options.output.to_string_lossy(), options.level.as_deref().unwrap_or("2"));
        let parts = {
            let tokens = jobs.take_all();
            let (bitcode, threads) = (&merged[..], tokens.threads());
            let unit = Unit {
                bitcode,
                name: &name,
                level,
                phase: Phase::Link,
                vectorizes_loops: true,
                vectorizes_slp: true,
                threads,
            };
            self.runner.announce(&unit)?;
            self.runner.optimizer.optimize_in_parts(&unit, "")?
        };
        drop(merged);

        let cache = options.cache.as_ref().map(|folder| Cache { folder: folder.join("hone") });
        if let Some(cache) = &cache {
            let prepared = fs::create_dir_all(&cache.folder).and_then(|()| cache.remove_unused());
            prepared.with_context(|| format!("cannot keep a cache in {}", cache.folder.display()))?;
        }
        let objects = self.back_end(level, &parts)?.compile(&name, &parts, cache.as_ref(), &jobs);
        // Only the linker knows from which file the code is.
        Ok(objects.map_err(|_| Outcome::GivenUp("the back end has an error".into())))
    }

    fn back_end(&self, level: &str, parts: &Parts) -> Result<BackEnd> {
        let options = &self.options;
        let level = options.back_end_level.as_deref().unwrap_or(level.max("2"));
        let model = if options.is_shared || options.is_pie { "pic" } else { "static" };
        let mut arguments: Vec<OsString> = BACK_END.iter().chain(&llc::NO_VERIFIER).map(OsString::from).collect();
        arguments.extend([llc::level(level).into(), format!("-relocation-model={model}").into()]);
        arguments.extend(parts.large_data_threshold.map(|bytes| format!("-large-data-threshold={bytes}").into()));
        arguments.extend(options.back_end.iter().cloned());
        let file = fs::metadata(&self.llc).with_context(|| format!("cannot read {}", self.llc.display()))?;
        let version = format!("{} {} {}", file.len(), file.mtime(), file.ctime()).into();
        Ok(BackEnd { program: self.llc.clone(), arguments, version, folder: None })
    }

    /// A link has the machine to itself more often than not, so it takes all cores unless it is told otherwise.
    fn job_server(&self) -> JobServer {
        match (self.options.jobs, &self.runner.job_server) {
            (Some(jobs), _) => JobServer::Limit(jobs.get() - 1),
            (None, JobServer::Limit(_)) => JobServer::Limit(cores() - 1),
            (None, shared) => shared.clone(),
        }
    }
}
