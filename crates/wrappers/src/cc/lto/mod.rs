//! A link with LTO. lld resolves the symbols and hands over the merged module; hone optimizes it and cuts it into parts;
//! `llc` compiles those; and lld links again, with their objects in place of the bitcode.

mod inputs;
mod options;
mod stand_ins;

use std::ffi::OsString;
use std::fs;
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
use crate::{Phase, Unit, process};
use inputs::Input;
use options::Options;
use stand_ins::StandIns;

/// Makes lld write the merged module as it is, and say which files it has taken and why.
const RESOLVE: &[&str] = &[
    "--lto-emit-llvm",
    "--lto-O0",
    "--disable-verify",
    "-mllvm=-disable-auto-upgrade-debug-info",
    "--trace",
    "--no-demangle",
];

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
    arguments: &'a [OsString],
    options: Options,
}

/// What lld has made of the inputs.
struct Resolved {
    merged: Vec<u8>,
    inputs: Vec<Input>,
    /// Why each member of an archive is in the link.
    reasons: Vec<u8>,
}

impl<'a> Link<'a> {
    /// The error says why hone cannot do the link.
    fn new(runner: &'a Runner<'a>, job: &'a Job) -> Result<Link<'a>, String> {
        let (clang, program) = (runner.driver.clang, Path::new(&job.program));
        let words = super::response_files::expand(&job.arguments);
        let mut options = Options::of(&words);
        if let Some(option) = &options.unknown {
            return Err(format!("the linker has the option {}", option.display()));
        }
        if !options.is_elf {
            return Err("the target does not use ELF".into());
        }
        // lld reports its files one to a line.
        if words.iter().any(|word| word.as_encoded_bytes().contains(&b'\n')) {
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
            // As the plugin of the usual linker does.
            options.takes_fat_objects = true;
            clang.tool("ld.lld").ok_or("lld 22 is not installed")?.into()
        };
        let llc = clang.tool("llc").ok_or("llc 22 is not installed")?;
        Ok(Link { runner, lld, llc, arguments: &job.arguments, options })
    }

    fn run(&self) -> Result<Outcome> {
        let Resolved { merged, mut inputs, reasons } = match times::measure(Step::Link, || self.resolve())? {
            Ok(resolved) => resolved,
            Err(outcome) => return Ok(outcome),
        };
        let objects = match times::measure(Step::BackEnd, || self.compile(merged))? {
            Ok(objects) => objects,
            Err(outcome) => return Ok(outcome),
        };
        times::measure(Step::Link, || {
            let objects: Vec<&[u8]> = objects.iter().map(|object| &object.bytes[..]).collect();
            let forgotten = inputs::forgotten_symbols(&reasons, &inputs, &objects)?;
            inputs.iter_mut().for_each(|input| input.members.retain(|member| !member.is_bitcode()));
            let stand_ins = StandIns::write(&inputs, &self.runner.scratch.file("native"))?;
            let files = stand_ins.write_objects(&objects, Path::new(&self.options.output))?;

            let mut arguments = self.arguments.to_vec();
            let position = self.place_of_objects(&inputs);
            arguments.splice(position..position, files);
            arguments.extend(stand_ins.options());
            arguments.extend(forgotten.into_iter().flat_map(|symbol| ["--undefined".into(), symbol]));
            let job = Job { program: self.lld.clone(), arguments };
            let status = process::run(&mut self.runner.command(&job)?, job.output())?;
            if let Some(file) = self.options.dependency_file.as_ref().filter(|file| status.success() && file.is_file())
            {
                stand_ins.restore_names(file).with_context(|| format!("cannot write {}", file.display()))?;
            }
            Ok(Outcome::Done(status))
        })
    }

    fn resolve(&self) -> Result<Result<Resolved, Outcome>> {
        let [merged, reasons] = ["merged.bc", "reasons"].map(|name| self.runner.scratch.file(name));
        let merge = |more: Vec<OsString>| -> Result<Output> {
            let mut arguments = [self.arguments, &more].concat();
            arguments.extend(RESOLVE.iter().map(OsString::from));
            arguments.extend(self.options.takes_fat_objects.then(|| "--fat-lto-objects".into()));
            arguments.extend(["-o".into(), merged.clone().into()]);
            arguments.push(["--why-extract=".as_ref(), reasons.as_os_str()].into_iter().collect());
            process::capture(&mut self.runner.command(&Job { program: self.lld.clone(), arguments })?, None)
        };
        let failure = |status: ExitStatus| match process::was_interrupted(status) {
            true => Outcome::Done(status),
            false => Outcome::GivenUp("lld cannot resolve the symbols".into()),
        };
        let first = merge(Vec::new())?;
        if !first.status.success() {
            return Ok(Err(failure(first.status)));
        }
        let mut inputs = inputs::with_bitcode(&first.stdout, self.options.takes_fat_objects)?;
        if inputs.is_empty() {
            return Ok(Err(Outcome::NoBitcode));
        }
        let why = fs::read(&reasons).with_context(process::about_tmpdir)?;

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
            let second = merge(StandIns::write(&inputs, &self.runner.scratch.file("plain"))?.options())?;
            if !second.status.success() {
                return Ok(Err(failure(second.status)));
            }
        }
        // If nothing of the bitcode is used, lld may have no module to write.
        match fs::read(&merged) {
            Ok(merged) if merged.starts_with(b"BC") => Ok(Ok(Resolved { merged, inputs, reasons: why })),
            _ => Ok(Err(Outcome::NoBitcode)),
        }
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
        let objects = self.back_end(level)?.compile(&name, &parts, cache.as_ref(), &jobs);
        // Only the linker knows from which file the code is.
        Ok(objects.map_err(|_| Outcome::GivenUp("the back end has an error".into())))
    }

    fn back_end(&self, level: &str) -> Result<BackEnd> {
        let options = &self.options;
        let level = options.back_end_level.as_deref().unwrap_or(level.max("2"));
        let model = if options.is_shared || options.is_pie { "pic" } else { "static" };
        let mut arguments: Vec<OsString> = BACK_END.iter().chain(&llc::NO_VERIFIER).map(OsString::from).collect();
        arguments.extend([llc::level(level).into(), format!("-relocation-model={model}").into()]);
        arguments.extend(options.back_end.iter().cloned());
        let file = fs::metadata(&self.llc).with_context(|| format!("cannot read {}", self.llc.display()))?;
        let version = format!("{} {} {}", file.len(), file.mtime(), file.ctime()).into();
        Ok(BackEnd { program: self.llc.clone(), arguments, version })
    }

    /// A link has the machine to itself more often than not, so it takes all cores unless it is told otherwise.
    fn job_server(&self) -> JobServer {
        match (self.options.jobs, &self.runner.job_server) {
            (Some(jobs), _) => JobServer::Limit(jobs.get() - 1),
            (None, JobServer::Limit(_)) => JobServer::Limit(cores() - 1),
            (None, shared) => shared.clone(),
        }
    }

    /// No later than the first bitcode, or an archive before them could answer for a symbol that they define.
    fn place_of_objects(&self, inputs: &[Input]) -> usize {
        let may_bring_bitcode = |word: &OsString| {
            let starts = |start: &&str| word.as_encoded_bytes().starts_with(start.as_bytes());
            ["-l", "--library", "--start-lib", "@"].iter().any(starts)
                || inputs.iter().any(|input| input.path.as_os_str() == word)
        };
        self.arguments.iter().position(may_bring_bitcode).unwrap_or(0)
    }
}
