//! The canonical forms of loops, which every loop pass starts from.

mod lcssa;
mod simplify;

pub use lcssa::{is_closed, lcssa, redirect_records};
pub use simplify::{loop_simplify, simplify_except_pads};

/// Which canonical forms a function's loops were last given, so that asking again costs nothing.
#[derive(Default)]
pub(crate) struct LoopForms {
    /// The version of the CFG whose loops have preheaders, latches and exits of their own, as far as that goes.
    simplified: Option<u64>,
    /// The version of the body that is in LCSSA form.
    closed: Option<u64>,
}
