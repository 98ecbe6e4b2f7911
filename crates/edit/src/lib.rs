//! The function that a pass works on, and the edits that passes share.

mod builder;
mod function;

pub use builder::Builder;
pub use function::Function;
