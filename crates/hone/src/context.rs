//! The shared tables and the worker threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use hone_upgrade::Target;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Module};

/// Enough for the deepest nesting that the readers allow. Only the pages that are used take memory.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// All cores by default. The output is the same for any number.
    pub threads: Option<NonZeroUsize>,
    /// Changes internal numbering, for tests that no output depends on it.
    #[doc(hidden)]
    pub scramble_handles: u64,
}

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

/// Owns the types, constants and metadata of its modules, and the threads that work on them. Contexts share nothing.
#[derive(Clone)]
pub struct Context {
    ir: hone_ir::Context,
    pub(crate) workers: Arc<ThreadPool>,
}

impl Context {
    pub fn new(settings: Settings) -> Result<Context, Error> {
        let threads =
            settings.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let workers = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let workers = workers.map_err(|error| Error::new(format!("cannot start {threads} threads: {error}")))?;
        Ok(Context { ir: hone_ir::Context::scrambled(settings.scramble_handles), workers: Arc::new(workers) })
    }

    /// Reads text or bitcode from LLVM 14 to 22. `name` stands in messages.
    pub fn read(&self, source: &[u8], name: &str, options: &ReadOptions) -> Result<Module, Error> {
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
