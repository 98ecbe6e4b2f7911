//! Brings IR from LLVM 14 to 21 up to LLVM 22.
//!
//! Readers call the helpers here for what the IR cannot hold at all, and [`upgrade`] for the rest.

#![expect(clippy::disallowed_methods, reason = "a reader builds bodies")]

mod attributes;
mod debug_calls;
mod debug_nodes;
mod expressions;
mod intrinsics;
mod target;

pub use attributes::{legacy_memory_attr, limit_memory, without_misfit_attrs};
pub use debug_calls::{DebugIntrinsic, DebugOperand, debug_record};
pub use debug_nodes::move_local_imports;
pub use expressions::{is_obsolete_expression, needs_rewriting};
use hone_ir::{GlobalId, Module};
pub use intrinsics::{declare_on_use, is_vendor_intrinsic};
pub use target::{Target, upgrade_layout};

/// Something old that LLVM 22 cannot express.
#[derive(Debug)]
pub struct Problem {
    /// The variable or function that holds it.
    pub global: GlobalId,
    pub message: String,
}

/// Rewrites old intrinsics, and the constant expressions for which [`needs_rewriting`] holds if there are any.
pub fn upgrade(module: &mut Module, has_obsolete_expressions: bool) -> Result<(), Problem> {
    if has_obsolete_expressions {
        expressions::upgrade(module)?;
    }
    intrinsics::upgrade(module)
}
