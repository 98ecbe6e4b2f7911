//! Facts about a function. Nothing here changes the IR.

mod dominators;

pub use dominators::Dominators;
