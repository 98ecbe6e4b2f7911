//! Integers of any width and software floats: no result depends on the host.

mod float;
mod int;
mod predicate;

pub use float::{Float, FloatFormat, FloatStatus, Round, Rounded};
pub use int::ApInt;
pub use predicate::{FloatPredicate, IntPredicate};
