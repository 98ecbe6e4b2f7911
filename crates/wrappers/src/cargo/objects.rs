//! Turns rustc's modules into objects, in parallel and through a cache.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{panic, thread};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh64::Xxh64;

use super::archive::{Input, Member};
use super::link::Settings;
use super::{setting, variable};
use crate::process::{self, Scratch};
use crate::threads::{JobServer, cores};
use crate::{Optimizer, Unit};

const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// How long an idle worker waits before it asks the job server again.
const TOKEN_POLL: Duration = Duration::from_millis(20);

/// What rustc asks of its own back end.
const BACK_END: &[&str] = &[
    "-c",
    "-fPIC",
    "-ffunction-sections",
    "-fdata-sections",
    "-mllvm=-trap-unreachable",
    "-mllvm=-no-trap-after-noreturn",
    "-Xclang=-disable-llvm-passes",
    "-Wno-override-module",
];

/// A profile can give each package a level of its own, which the bitcode does not tell. `stem` starts the names of the
/// crate's objects.
pub fn record_level(folder: &Path, stem: &str, level: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(level_file(folder, stem), level)
}

fn level_file(folder: &Path, stem: &str) -> PathBuf {
    folder.join(format!("{stem}.hone-level"))
}

/// Keeps the cache from growing without end.
pub fn remove_unused(cache: &Path) -> io::Result<()> {
    for entry in fs::read_dir(cache)?.flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_UNUSED) {
            // Another build may be quicker.
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
    Ok(())
}

struct Module<'a> {
    member: &'a Member,
    crate_name: &'a str,
    level: String,
    object: PathBuf,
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
    /// Replaces each member that is bitcode by its object.
    pub fn compile(&self, inputs: &mut [Input]) -> Result<()> {
        let (cache, key) = (PathBuf::from(setting(variable::CACHE)?), setting(variable::KEY)?);
        let mut modules = Vec::new();
        for input in inputs.iter() {
            let bitcode = input.members.iter().filter(|member| member.is_bitcode());
            modules.extend(bitcode.map(|member| self.module(input, member, &cache, &key)));
        }
        let mut missing: Vec<&Module> = modules.iter().filter(|module| read_cached(&module.object).is_none()).collect();
        missing.sort_by_key(|module| Reverse(module.member.bytes.len()));
        self.compile_all(&missing, &cache)?;

        let objects: Vec<PathBuf> = modules.into_iter().map(|module| module.object).collect();
        let members = inputs.iter_mut().flat_map(|input| &mut input.members).filter(|member| member.is_bitcode());
        for (member, object) in members.zip(objects) {
            member.bytes = read_cached(&object).with_context(|| format!("cannot read {} whole", object.display()))?;
        }
        Ok(())
    }

    fn module<'a>(&self, input: &Input, member: &'a Member, cache: &Path, key: &OsString) -> Module<'a> {
        let stem = member.name.split('.').next().unwrap_or_default();
        let recorded = input.path.parent().and_then(|folder| fs::read_to_string(level_file(folder, stem)).ok());
        let level = recorded.unwrap_or_else(|| self.settings.level.clone());
        let [high, low] = [0, 1].map(|seed| {
            let mut hasher = Xxh64::new(seed);
            (key, &level, self.settings.vectorizes, &self.settings.back_end, &member.bytes).hash(&mut hasher);
            hasher.finish()
        });
        let crate_name = stem.split('-').next().unwrap_or_default();
        Module { member, crate_name, level, object: cache.join(format!("{high:016x}{low:016x}.o")) }
    }

    fn compile_all(&self, modules: &[&Module], cache: &Path) -> Result<()> {
        let waiting = Mutex::new(modules.iter().map(|&module| (module, false)).collect());
        let queue = Queue { waiting, started: AtomicUsize::new(0), total: modules.len() };
        // The first worker runs on the token that cargo holds for rustc.
        let work = |needs_token: bool| -> Result<()> {
            while !queue.waiting().is_empty() {
                let token = self.job_server.take(needs_token.into());
                if needs_token && token.is_empty() {
                    thread::sleep(TOKEN_POLL);
                } else {
                    self.compile_next(&queue, cache).inspect_err(|_| queue.waiting().clear())?;
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..cores().min(modules.len())).map(|_| scope.spawn(|| work(true))).collect();
            let own = work(false);
            let ended = helpers.into_iter().map(|it| it.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
            ended.fold(own, Result::and)
        })
    }

    fn compile_next(&self, queue: &Queue, cache: &Path) -> Result<()> {
        let Some((module, was_put_back)) = queue.waiting().pop_front() else { return Ok(()) };
        // Links that run side by side share their libraries.
        let lock = File::create(module.object.with_extension("lock"))?;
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
        if read_cached(&module.object).is_some() {
            return Ok(());
        }
        show_progress(module.crate_name, number, queue.total);
        self.compile_module(module, cache)
    }

    fn compile_module(&self, module: &Module, cache: &Path) -> Result<()> {
        let (name, level, tokens) = (module.crate_name, &*module.level, self.job_server.take_all());
        let [vectorizes_loops, vectorizes_slp] = self.settings.vectorizes;
        let (bitcode, threads) = (&module.member.bytes, tokens.threads());
        let unit = Unit { bitcode, name, level, vectorizes_loops, vectorizes_slp, threads };
        let optimized = self.optimizer.optimize(&unit)?;
        drop(tokens);
        let scratch = Scratch::new(cache, "draft-")?;
        let [bitcode, object] = ["module.bc", "module.o"].map(|name| scratch.file(name));
        fs::write(&bitcode, optimized).with_context(|| format!("cannot write {}", bitcode.display()))?;
        let mut clang = Command::new(setting(variable::CLANG)?);
        clang
            .args(BACK_END)
            .args(&self.settings.back_end)
            .arg(format!("-O{level}"))
            .arg(bitcode)
            .arg("-o")
            .arg(&object);
        let Output { status, stderr: messages, .. } = process::capture(&mut clang, None)?;
        ensure!(status.success(), "clang cannot compile `{name}` ({status})\n{}", String::from_utf8_lossy(&messages));
        io::stderr().write_all(&messages)?;
        store(&object, &module.object).with_context(|| format!("cannot write {}", module.object.display()))
    }
}

/// What ends a file in the cache. It covers the name too, which says what the object was made from.
fn checksum(entry: &Path, object: &[u8]) -> [u8; 8] {
    let mut hasher = Xxh64::new(0);
    (entry.file_name(), object).hash(&mut hasher);
    hasher.finish().to_le_bytes()
}

fn store(draft: &Path, entry: &Path) -> io::Result<()> {
    File::options().append(true).open(draft)?.write_all(&checksum(entry, &fs::read(draft)?))?;
    fs::rename(draft, entry)
}

/// The object, unless the cache lacks it or it has been damaged, as by a crash. Marks it as used.
fn read_cached(entry: &Path) -> Option<Vec<u8>> {
    let mut object = fs::read(entry).ok()?;
    let recorded = object.split_off(object.len().checked_sub(size_of::<u64>())?);
    let _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
    (recorded == checksum(entry, &object)).then_some(object)
}

/// Writes a line like cargo's over cargo's bar. rustc keeps a linker's output, so it goes straight to the terminal.
fn show_progress(crate_name: &str, number: usize, total: usize) {
    if setting(variable::PROGRESS).is_ok_and(|value| !value.is_empty())
        && let Ok(mut terminal) = File::options().write(true).open("/dev/tty")
    {
        let _ = terminal.write_all(format!("\r\x1b[K  Optimizing {crate_name} ({number}/{total})\n").as_bytes());
    }
}
