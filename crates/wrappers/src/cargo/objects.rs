//! Turns rustc's modules into objects, in parallel and through a cache.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;

use super::link::Settings;
use super::{setting, variable};
use crate::archive::{Input, Member};
use crate::cache::{self, Cache, Key};
use crate::parts::{BackEnd, OBJECT};
use crate::threads::JobServer;
use crate::times::{self, Step};
use crate::{Optimizer, Phase, Unit};

/// In the cache, a module is the list of the keys of its parts.
const PARTS: &str = "parts";

/// What rustc asks of its own back end.
const BACK_END: &[&str] = &[
    "-c",
    "-fPIC",
    "-ffunction-sections",
    "-fdata-sections",
    "-mllvm=-trap-unreachable",
    "-mllvm=-no-trap-after-noreturn",
    "-mllvm=-disable-auto-upgrade-debug-info",
    "-fno-verify-intermediate-code",
    "-Xclang=-disable-llvm-passes",
    "-Wno-override-module",
];

/// Keeps what the bitcode does not tell: the level, which a profile can give each package, and the current folder, where
/// assembly finds the files that it includes. `stem` starts the names of the crate's objects.
pub fn record(folder: &Path, stem: &str, level: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(record_file(folder, stem), [level.as_bytes(), env::current_dir()?.as_os_str().as_bytes()].join(&b' '))
}

fn recorded(folder: &Path, stem: &str) -> Option<(String, PathBuf)> {
    let record = fs::read(record_file(folder, stem)).ok()?;
    let mut fields = record.splitn(2, |&byte| byte == b' ');
    Some((String::from_utf8_lossy(fields.next()?).into(), OsStr::from_bytes(fields.next()?).into()))
}

fn record_file(folder: &Path, stem: &str) -> PathBuf {
    folder.join(format!("{stem}.hone-crate"))
}

struct Module<'a> {
    member: &'a Member,
    crate_name: &'a str,
    level: String,
    folder: Option<PathBuf>,
    key: Key,
    objects: OnceLock<Vec<Vec<u8>>>,
}

impl Module<'_> {
    fn is_found_in(&self, cache: &Cache) -> bool {
        cached_objects(cache, self.key).map(|objects| self.objects.set(objects)).is_some()
    }
}

pub struct Compiler<'a> {
    pub optimizer: &'a dyn Optimizer,
    pub job_server: &'a JobServer,
    pub settings: &'a Settings,
}

/// The modules that are not in the cache, the largest first.
struct Queue<'a> {
    /// Each with whether it has been put back once, since another link was at work on it.
    waiting: Mutex<VecDeque<(&'a Module<'a>, bool)>>,
    started: AtomicUsize,
    total: usize,
}

impl<'a> Queue<'a> {
    fn waiting(&self) -> MutexGuard<'_, VecDeque<(&'a Module<'a>, bool)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Compiler<'_> {
    /// Replaces each member that is bitcode by its objects.
    pub fn compile(&self, inputs: &mut [Input]) -> Result<()> {
        let (cache, build) = (Cache { folder: setting(variable::CACHE)?.into() }, setting(variable::KEY)?);
        let mut modules = Vec::new();
        for input in inputs.iter() {
            let bitcode = input.members.iter().filter(|member| member.is_bitcode());
            modules.extend(bitcode.map(|member| self.module(input, member, &build)));
        }
        let mut missing: Vec<&Module> = modules.iter().filter(|it| !it.is_found_in(&cache)).collect();
        missing.sort_by_key(|module| Reverse(module.member.bytes.len()));
        times::measure(Step::BackEnd, || self.compile_all(&missing, &cache))?;

        let mut compiled = modules.into_iter().map(|it| it.objects.into_inner()).collect::<Vec<_>>().into_iter();
        for input in inputs {
            for member in std::mem::take(&mut input.members) {
                if !member.is_bitcode() {
                    input.members.push(member);
                    continue;
                }
                let objects = compiled.next().flatten().expect("each module has been compiled");
                input.members.extend(objects.into_iter().map(|bytes| Member { name: member.name.clone(), bytes }));
            }
        }
        Ok(())
    }

    fn module<'a>(&self, input: &Input, member: &'a Member, build: &OsString) -> Module<'a> {
        let stem = member.name.split('.').next().unwrap_or_default();
        let (level, folder) = input.path.parent().and_then(|folder| recorded(folder, stem)).unzip();
        let level = level.unwrap_or_else(|| self.settings.level.clone());
        let settings = (&level, self.settings.vectorizes, &self.settings.back_end);
        let key = cache::key(&(build, settings, &member.name, &member.bytes));
        let crate_name = stem.split('-').next().unwrap_or_default();
        Module { member, crate_name, level, folder, key, objects: OnceLock::new() }
    }

    fn compile_all(&self, modules: &[&Module], cache: &Cache) -> Result<()> {
        let waiting = Mutex::new(modules.iter().map(|&module| (module, false)).collect());
        let queue = Queue { waiting, started: AtomicUsize::new(0), total: modules.len() };
        self.job_server.work(modules.len(), || !queue.waiting().is_empty(), || self.compile_next(&queue, cache))
    }

    fn compile_next(&self, queue: &Queue, cache: &Cache) -> Result<()> {
        let Some((module, was_put_back)) = queue.waiting().pop_front() else { return Ok(()) };
        // Links that run side by side share their libraries.
        let lock = File::create(cache.file(module.key, "lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if was_put_back => lock.lock()?,
            Err(TryLockError::WouldBlock) => {
                queue.waiting().push_back((module, true));
                return Ok(());
            }
            // Without locks, work may be done twice but is still right.
            _ => {}
        }
        let number = queue.started.fetch_add(1, Ordering::Relaxed) + 1;
        if module.is_found_in(cache) {
            return Ok(());
        }
        show_progress(module.crate_name, number, queue.total);
        self.compile_module(module, cache)
    }

    fn compile_module(&self, module: &Module, cache: &Cache) -> Result<()> {
        let (name, level, tokens) = (module.crate_name, &*module.level, self.job_server.take_all());
        let [vectorizes_loops, vectorizes_slp] = self.settings.vectorizes;
        let (bitcode, threads) = (&module.member.bytes, tokens.threads());
        let unit = Unit { bitcode, name, level, phase: Phase::Alone, vectorizes_loops, vectorizes_slp, threads };
        let parts = self.optimizer.optimize_in_parts(&unit, &module.member.name)?;
        drop(tokens);

        let mut arguments: Vec<OsString> = BACK_END.iter().map(OsString::from).collect();
        arguments.extend(self.settings.back_end.iter().map(OsString::from));
        arguments.extend([&format!("-O{level}"), "-x", "ir", "-"].map(OsString::from));
        let (program, version) = (setting(variable::CLANG)?.into(), setting(variable::KEY)?);
        let folder = module.folder.clone().filter(|_| parts.includes_files);
        let objects =
            BackEnd { program, arguments, version, folder }.compile(name, &parts, Some(cache), self.job_server)?;
        if !parts.includes_files {
            cache.write(module.key, PARTS, &objects.iter().flat_map(|object| object.key).collect::<Vec<u8>>())?;
        }
        module.objects.get_or_init(|| objects.into_iter().map(|object| object.bytes).collect());
        Ok(())
    }
}

fn cached_objects(cache: &Cache, module: Key) -> Option<Vec<Vec<u8>>> {
    let keys = cache.read(module, PARTS)?;
    keys.as_chunks().0.iter().map(|&part| cache.read(part, OBJECT)).collect()
}

/// Writes a line like cargo's over cargo's bar. rustc keeps a linker's output, so it goes straight to the terminal.
fn show_progress(crate_name: &str, number: usize, total: usize) {
    if setting(variable::PROGRESS).is_ok_and(|value| !value.is_empty())
        && let Ok(mut terminal) = File::options().write(true).open("/dev/tty")
    {
        let _ = terminal.write_all(format!("\r\x1b[K  Optimizing {crate_name} ({number}/{total})\n").as_bytes());
    }
}
