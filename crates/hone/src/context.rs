//! The shared tables and the worker threads.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use hone_ir::parallel;
use hone_upgrade::Target;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::api::Stamp;
use crate::{Error, Module, Result};

/// Enough for the deepest nesting that the readers allow. Only the pages that are used take memory.
const STACK_BYTES: usize = 64 << 20;
/// Nesting that any thread has the stack for.
const SHALLOW: u32 = 32;

/// Options of [`Context::new`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// All cores by default. The output is the same for any number.
    pub threads: Option<NonZeroUsize>,
    /// Changes internal numbering, for tests that no output depends on it.
    #[doc(hidden)]
    pub scramble_handles: u64,
    /// Makes the calling thread a worker for good, which a command can afford. It must then use the context only in
    /// [`Context::run_command`].
    #[doc(hidden)]
    pub adopts_thread: bool,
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

impl Context {
    /// Starts the worker threads.
    pub fn new(settings: Settings) -> Result<Context> {
        let threads =
            settings.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let workers = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let workers = if settings.adopts_thread { workers.use_current_thread() } else { workers }.build();
        let workers = workers.map_err(|error| Error::new(format!("cannot start {threads} threads: {error}")))?;
        let ir = hone_ir::Context::scrambled(settings.scramble_handles);
        Ok(Context { ir, stamp: Stamp::fresh(), workers: Arc::new(workers) })
    }

    /// Runs all the steps of a command on one worker, which saves waking one for each. If `is_timed`, it also gives how
    /// long they would take on one thread and on any number.
    #[doc(hidden)]
    pub fn run_command<T: Send>(&self, is_timed: bool, steps: impl FnOnce() -> T + Send) -> (T, [Duration; 2]) {
        let steps = || if is_timed { parallel::measure(steps) } else { (steps(), Default::default()) };
        let is_adopted = self.workers.current_thread_index().is_some();
        let (result, span) = if is_adopted { stacker::grow(STACK_BYTES, steps) } else { self.with_stack(steps) };
        (result, [span.work, span.longest_path])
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
    /// empty. For another layout, module flags or metadata, [`read`](Self::read) a text that has them and add to it.
    pub fn new_module(&self, name: &str, triple: &str) -> Result<Module> {
        let is_known = triple.is_empty() || hone_ir::layout_of_triple(triple).is_some();
        crate::error::require!(is_known, "the data layout of '{triple}' is not known");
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
