//! Integers of any width and software floats, and what may be known about them. No result depends on the host.

mod bit_test;
mod fact;
mod float;
mod float_class;
mod float_env;
mod int;
mod known_bits;
mod predicate;
mod range;

pub use bit_test::BitTest;
pub use fact::{Constraint, Fact};
pub use float::{Float, FloatFormat, FloatStatus, NanPolicy, Round, Rounded, Transcendental};
pub use float_class::{ClassSplit, FpClass, Subnormals};
pub use float_env::{DenormalMode, FloatEnv};
pub use int::{ApInt, NoWrap};
pub use known_bits::KnownBits;
pub use predicate::{FloatPredicate, IntPredicate};
pub use range::{ConstantRange, Overflow, Prefer, WrappingOp};
