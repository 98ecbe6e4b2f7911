//! Passes that reason about memory, on one memory SSA form.

use hone_edit::Pass;

pub const PASSES: &[Pass] = &[];
