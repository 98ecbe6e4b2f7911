//! Without threads, a context's work runs on the thread that asks for it.

use crate::{Result, Settings};

#[derive(Clone)]
pub(crate) struct Workers;

impl Workers {
    pub fn new(_: &Settings) -> Result<Workers> {
        Ok(Workers)
    }

    /// Runs `work` on a stack like a worker's.
    #[cfg(not(target_family = "wasm"))]
    pub fn install<T>(&self, work: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(super::STACK_BYTES / 2, super::STACK_BYTES, work)
    }

    /// The size of the stack is fixed when the program is linked.
    #[cfg(target_family = "wasm")]
    pub fn install<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}
