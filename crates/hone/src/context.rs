//! The shared tables and the worker threads.

use std::num::NonZeroUsize;

use hone_upgrade::Target;

use crate::api::Stamp;
use crate::error::require;
use crate::workers::Workers;
use crate::{Error, Module, Result};

/// Nesting that any thread has the stack for.
const SHALLOW: u32 = 32;

/// Options of [`Context::new`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The most threads to use. By default all cores, in a pool that such contexts share. The output is the same for any
    /// number.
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

/// Owns the types, constants and metadata of its modules. A clone is the same context. Its memory only grows, and is
/// freed when the last clone and module are dropped, so a long-lived process makes a context for each module or batch.
#[derive(Clone)]
pub struct Context {
    pub(crate) ir: hone_ir::Context,
    pub(crate) stamp: Stamp,
    pub(crate) workers: Workers,
}

impl Context {
    /// Starts worker threads, unless it can share them.
    pub fn new(settings: Settings) -> Result<Context> {
        Ok(Context::with_workers(Workers::new(&settings)?, 0))
    }

    pub(crate) fn with_workers(workers: Workers, scramble_handles: u64) -> Context {
        Context { ir: hone_ir::Context::scrambled(scramble_handles), stamp: Stamp::fresh(), workers }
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
            set_processor(&mut ir, options.cpu.as_deref(), options.features.as_deref());
        }
        Ok(Module::new(self.clone(), ir))
    }
}

pub(crate) fn set_processor(module: &mut hone_ir::Module, default_cpu: Option<&str>, more_features: Option<&str>) {
    let ctx = module.ctx().clone();
    for id in module.definitions().collect::<Vec<_>>() {
        let header = module[id].as_function_mut().expect("it is a function");
        header.attrs = ctx.update_attrs(header.attrs, |attrs| {
            let [cpu, features] = ["target-cpu", "target-features"].map(|key| ctx.string_attr(attrs.function, key));
            let cpu = default_cpu.filter(|_| cpu.is_none()).map(|cpu| cpu.as_bytes().to_vec());
            let features =
                more_features.map(|more| features.into_iter().chain([more.as_bytes()]).collect::<Vec<_>>().join(&b','));
            for (key, value) in [("target-cpu", cpu), ("target-features", features)] {
                let attr = value.map(|value| hone_ir::Attr::String(ctx.symbol(key), ctx.symbol(value)));
                attrs.function = attr.map_or(attrs.function, |attr| ctx.with_attr(attrs.function, attr));
            }
        });
    }
}
