//! Facts about a function. Nothing here changes the IR.

pub mod conditions;
mod counters;
mod dominators;
mod facts;
mod forwarding;
mod frequency;
mod legality;
pub mod linear;
mod loops;
pub mod lvi;
mod memory;
pub mod memory_ssa;
pub mod pattern;
mod post_dominators;
pub mod profile;
mod ranges;
pub mod scev;
mod view;

pub use counters::{Counters, Findings, Limit, Remark};
pub use dominators::Dominators;
pub use facts::{FactCache, Facts, binary_bits, forbidden_classes};
pub use forwarding::{Available, Coercion, Forwarder};
pub use frequency::BlockFrequencies;
pub use hone_ir::require;
pub use legality::Legality;
pub use loops::{Loop, LoopInfo, LoopProperties, LoopShape};
pub use memory::{
    Alias, AliasCache, Allocation, BlockOrder, Direction, Extent, GepTerms, Location, Memory, Object, Origin, Overlap,
    Place,
};
pub use post_dominators::PostDominators;
pub use view::FunctionView;
