//! Passes that carry what is known of values along the control flow.

use hone_edit::Pass;

pub const PASSES: &[Pass] = &[];
