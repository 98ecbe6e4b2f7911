//! Passes that work across functions.

use hone_edit::Pass;

pub const PASSES: &[Pass] = &[];
