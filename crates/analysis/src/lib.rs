//! Facts about a function. Nothing here changes the IR.

mod dominators;
mod facts;
pub mod pattern;

pub use dominators::Dominators;
pub use facts::{FactCache, Facts, binary_bits, forbidden_classes};
mod memory;

pub use dominators::Dominators;
pub use memory::{Alias, Allocation, GepTerms, Memory, Place};
