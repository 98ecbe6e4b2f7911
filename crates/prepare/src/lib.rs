//! `codegenprepare`, which shapes the IR for a back end that sees one block at a time.

use hone_edit::Pass;

pub const PASSES: &[Pass] = &[];
