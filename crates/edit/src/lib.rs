//! The function that a pass works on, and the edits that passes share.

mod builder;
pub mod cfg;
mod dead;
pub mod debug;
mod function;
mod merge;
mod weights;

pub use builder::Builder;
pub use function::Function;
pub use weights::Weights;
