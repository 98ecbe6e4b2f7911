//! Facts about a function. Nothing here changes the IR.

mod dominators;
mod facts;
mod legality;
mod memory;
pub mod pattern;

pub use dominators::Dominators;
pub use facts::{FactCache, Facts, binary_bits, forbidden_classes};
pub use legality::Legality;
pub use memory::{
    Alias, AliasCache, Allocation, BlockOrder, Direction, Extent, GepTerms, Location, Memory, Object, Origin, Overlap,
    Place,
};
