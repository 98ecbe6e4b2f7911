//! The loop nest, scalar evolution and the loop passes.

use hone_edit::Pass;

pub const PASSES: &[Pass] = &[];
