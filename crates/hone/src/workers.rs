//! Where a context's work runs.

#[cfg(not(feature = "threads"))]
mod serial;
#[cfg(feature = "threads")]
mod threads;

#[cfg(not(feature = "threads"))]
pub(crate) use serial::Workers;
#[cfg(feature = "threads")]
pub(crate) use threads::{Workers, address_space};

/// Enough for the deepest nesting that the readers allow. Only the pages that are used take memory.
#[cfg(not(target_family = "wasm"))]
pub(crate) const STACK_BYTES: usize = 64 << 20;
