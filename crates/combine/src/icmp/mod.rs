//! Integer comparisons.

pub(crate) mod cases;
pub(crate) mod constant;
pub(crate) mod logic;
pub(crate) mod operands;
pub(crate) mod overflow;
pub(crate) mod selecting;

use hone_ir::ApInt;
use hone_num::ConstantRange;

/// The one value that a range holds or lacks, if an equality can test it.
fn as_point(range: &ConstantRange) -> Option<&ApInt> {
    range.as_single().or(range.as_single_missing())
}
