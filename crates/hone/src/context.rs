//! The shared tables and the worker threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use hone_upgrade::Target;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::api::Stamp;
use crate::error::require;
use crate::{Error, ErrorKind, Module, Result};

/// Enough for the deepest nesting that the readers allow. Only the pages that are used take memory.
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// Nesting that any thread has the stack for.
const SHALLOW: u32 = 32;
/// An idle worker looks at the queue of every other, so thousands of them would do nothing else.
const MAX_THREADS: usize = 256;
/// A thread reserves its stack and about as much again in each allocator. The rest is left for the module.
const ADDRESS_SPACE_PER_THREAD: u64 = 8 * STACK_BYTES as u64;

/// Options of [`Context::new`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The most threads to use; all cores by default. The output is the same for any number.
    pub threads: Option<NonZeroUsize>,
}

/// Options of [`Context::read`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Replaces the module's target triple.
    pub triple: Option<String>,
    /// Replaces the module's data layout. A module that has none gets the default of its triple.
    pub data_layout: Option<String>,
    /// The processor of each function that names none.
    pub cpu: Option<String>,
    /// Features such as `+avx2,-bmi`, which go after each function's own.
    pub features: Option<String>,
}

/// Owns the types, constants and metadata of its modules, and the threads that work on them. Contexts share nothing,
/// and a clone is the same context. Its memory is freed when the last clone and module are dropped.
#[derive(Clone)]
pub struct Context {
    pub(crate) ir: hone_ir::Context,
    pub(crate) stamp: Stamp,
    pub(crate) workers: Arc<ThreadPool>,
}

/// The bytes that the process may map, if `ulimit` restricts that.
#[cfg(unix)]
pub(crate) fn address_space() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
pub(crate) fn address_space() -> Option<u64> {
    None
}

/// With `adopts_thread`, the calling thread is one of them, and keeps the stack that it has.
pub(crate) fn start_workers(settings: &Settings, adopts_thread: bool) -> Result<ThreadPool> {
    let wanted = settings.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let affordable = address_space().map_or(u64::MAX, |bytes| bytes / ADDRESS_SPACE_PER_THREAD).max(1);
    let threads = affordable.min(wanted.min(MAX_THREADS) as u64) as usize;
    let workers = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let workers = if adopts_thread { workers.use_current_thread() } else { workers };
    workers.build().map_err(|error| ErrorKind::System.error(format!("cannot start {threads} threads: {error}")))
}

impl Context {
    /// Starts the worker threads.
    pub fn new(settings: Settings) -> Result<Context> {
        Ok(Context::with_workers(start_workers(&settings, false)?, 0))
    }

    pub(crate) fn with_workers(workers: ThreadPool, scramble_handles: u64) -> Context {
        Context { ir: hone_ir::Context::scrambled(scramble_handles), stamp: Stamp::fresh(), workers: Arc::new(workers) }
    }

    /// Runs work that recurses on types or constants, for which the caller's stack may be too small.
    pub(crate) fn with_stack<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.workers.install(work)
    }

    /// The same, for work that is too frequent to hand to a worker unless what it looks at nests deeply.
    pub(crate) fn with_stack_for<T: Send>(&self, depth: u32, work: impl FnOnce() -> T + Send) -> T {
        if depth > SHALLOW { self.with_stack(work) } else { work() }
    }

    /// An empty module with the data layout of a target such as `x86_64-unknown-linux-gnu`, or of none if `triple` is
    /// empty. For another layout, [`read`](Self::read) an empty text with that in its options.
    pub fn new_module(&self, name: &str, triple: &str) -> Result<Module> {
        let is_known = triple.is_empty() || hone_ir::layout_of_triple(triple).is_some();
        require!(is_known, "the data layout of '{triple}' is not known");
        let options = ReadOptions { triple: Some(triple.to_owned()), ..ReadOptions::default() };
        let mut module = self.read(b"", name, &options)?;
        // From here on, broken debug info is a mistake to report, and not an input's flaw to forgive.
        module.verify().map(|()| module)
    }

    /// Reads text or bitcode from LLVM 14 to 22. `name` stands in messages.
    pub fn read(&self, source: &[u8], name: &str, options: &ReadOptions) -> Result<Module> {
        let target = Target { triple: options.triple.as_deref(), layout: options.data_layout.as_deref() };
        let mut ir = self.workers.install(|| {
            if hone_bitcode::is_bitcode(source) {
                return hone_bitcode::read(&self.ir, source, name.as_bytes(), &target)
                    .map_err(|why| Error::in_file(name, why));
            }
            hone_text::read(&self.ir, source, name.as_bytes(), &target)
                .map_err(|error| Error::in_text(name, source, error.offset, &error.message))
        })?;
        if options.cpu.is_some() || options.features.is_some() {
            set_processor(&mut ir, options);
        }
        Ok(Module::new(self.clone(), ir))
    }
}

fn set_processor(module: &mut hone_ir::Module, options: &ReadOptions) {
    let ctx = module.ctx().clone();
    for id in module.definitions().collect::<Vec<_>>() {
        let header = module[id].as_function_mut().expect("it is a function");
        header.attrs = ctx.update_attrs(header.attrs, |attrs| {
            let [cpu, features] = ["target-cpu", "target-features"].map(|key| ctx.string_attr(attrs.function, key));
            let cpu = options.cpu.as_ref().filter(|_| cpu.is_none()).map(|cpu| cpu.as_bytes().to_vec());
            let features = options
                .features
                .as_ref()
                .map(|more| features.into_iter().chain([more.as_bytes()]).collect::<Vec<_>>().join(&b','));
            for (key, value) in [("target-cpu", cpu), ("target-features", features)] {
                let attr = value.map(|value| hone_ir::Attr::String(ctx.symbol(key), ctx.symbol(value)));
                attrs.function = attr.map_or(attrs.function, |attr| ctx.with_attr(attrs.function, attr));
            }
        });
    }
}
