//! The function that a pass works on, and the edits that passes share.

#![expect(clippy::disallowed_methods, reason = "the checked edits are made of them")]

mod builder;
pub mod calls;
pub mod cfg;
mod change;
mod dead;
pub mod debug;
mod fill;
mod forwarding;
mod function;
pub mod loops;
pub mod mapper;
mod merge;
mod parameters;
mod pass;
mod promises;
pub mod ssa;
pub mod strict;
mod vectorization;
mod weights;

pub use builder::Builder;
pub use fill::repeated_byte;
pub use function::{Function, Watcher};
pub use hone_analysis::{Findings, Limit, Remark, require};
pub use hone_target::CostKind;
pub use parameters::{Parameter, Parameters};
pub use pass::{FunctionRun, ModuleRun, Order, Pass, Run};
pub use promises::Keep;
pub use vectorization::Vectorization;
pub use weights::{Share, Weights};
