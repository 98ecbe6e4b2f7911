//! What hone's own commands and tests need. This is no part of the API, and may change in any release.

pub use hone_bitcode::has_thin_summary;
pub use hone_combine::fold_names;
pub use hone_ir::parallel::Span;
use hone_link::Split;

pub use crate::lto::{drop_summary_flags, embed_bitcode, forbid_builtins, includes_files, large_data_threshold};

#[cfg(feature = "proofs")]
pub use crate::observer::census::{Census, Counts, Open, Tally};
pub use crate::observer::shares::Shares;

use crate::workers::Workers;
#[cfg(feature = "threads")]
use crate::workers::{STACK_BYTES, address_space};
use crate::{Context, ErrorKind, Module, ReadOptions, Result, Settings};

/// Work that has a context to itself, from reading to writing.
pub struct Command {
    /// Of the context.
    pub settings: Settings,
    /// As in [`scrambled_context`].
    pub scramble_handles: u64,
    /// Makes the calling thread a worker for good, which saves starting one. A thread can do that only once.
    pub adopts_thread: bool,
    /// Whether to measure the [`Span`].
    pub is_timed: bool,
}

#[cfg(feature = "threads")]
impl Command {
    /// Runs all the steps on one worker, which saves waking one for each.
    pub fn run<T: Send>(self, steps: impl FnOnce(&Context) -> T + Send) -> Result<(T, Option<Span>)> {
        // A worker that gets no stack is an error, but growing this thread's would panic.
        let adopts_thread = self.adopts_thread && address_space().is_none();
        let start = if adopts_thread { Workers::with_current_thread } else { Workers::new };
        let context = Context::with_workers(start(&self.settings)?, self.scramble_handles);
        let measured = || {
            if !self.is_timed {
                return (steps(&context), None);
            }
            let (result, span) = hone_ir::parallel::measure(|| steps(&context));
            (result, Some(span))
        };
        Ok(if adopts_thread { stacker::grow(STACK_BYTES, measured) } else { context.with_stack(measured) })
    }
}

/// A context whose handles are numbered by `seed`, for tests that no output depends on them.
pub fn scrambled_context(settings: Settings, seed: u64) -> Result<Context> {
    Ok(Context::with_workers(Workers::new(&settings)?, seed))
}

/// [`Context::read`] for several sources at once, each after its name. An error is that of the first that has one.
pub fn read_all(context: &Context, sources: Vec<(String, Vec<u8>)>, options: &ReadOptions) -> Result<Vec<Module>> {
    let read = |(name, source): (String, Vec<u8>)| context.read(&source, &name, options);
    // Within a job, the reader's own parallel steps would be measured as serial.
    if sources.len() == 1 {
        return sources.into_iter().map(read).collect();
    }
    context.workers.install(|| hone_ir::parallel::map(sources, read)).into_iter().collect()
}

/// [`Module::to_bitcode`] for a caller that need not join the pieces.
pub fn bitcode_pieces(module: &mut Module) -> Result<Vec<Vec<u8>>> {
    module.bitcode_pieces()
}

/// Likewise for [`Module::write_text`].
pub fn text_pieces(module: &Module) -> Vec<Vec<u8>> {
    module.text_pieces()
}

/// The bitcode of parts that a back end can compile apart, and whose objects stand for the module's in an ELF link. No
/// other module of that link may have the same `tag`. A small module is its only part.
pub fn bitcode_parts(module: &mut Module, tag: &str) -> Result<Vec<Vec<u8>>> {
    bitcode_parts_of_size(module, tag, hone_link::PART_INSTRUCTIONS)
}

/// [`bitcode_parts`] with another bound on the instructions of a part.
pub fn bitcode_parts_of_size(module: &mut Module, tag: &str, instructions: usize) -> Result<Vec<Vec<u8>>> {
    module.verify()?;
    let write = |ir: &hone_ir::Module| hone_bitcode::write(ir).map(|pieces| pieces.concat());
    let parts = module.context.workers.install(|| match Split::new(&module.ir, tag, instructions) {
        Some(split) => hone_ir::parallel::map(0..split.part_count(), |index| write(&split.part(index))),
        None => vec![write(&module.ir)],
    });
    parts.into_iter().map(|part| part.map_err(|why| ErrorKind::Verify.error(why))).collect()
}
