//! Simplifications of integer arithmetic, logic and selects that take more than a rule.

pub(crate) mod checked;
pub(crate) mod known;
pub mod linear;
pub mod regroup;
pub mod select;
pub mod substitute;
pub(crate) mod thread;
pub mod truth_table;
pub(crate) mod undefined;

use hone_edit::Function;
use hone_ir::BinaryOp;
use hone_num::WrappingOp;

pub fn wrapping(op: BinaryOp) -> Option<WrappingOp> {
    match op {
        BinaryOp::Add => Some(WrappingOp::Add),
        BinaryOp::Sub => Some(WrappingOp::Sub),
        BinaryOp::Mul => Some(WrappingOp::Mul),
        _ => None,
    }
}

/// Whether a scalar computation may move from one width to another. It never leaves a width that the target has for
/// one that it lacks, but for the common ones when narrowing, and never grows between widths that the target lacks.
pub fn is_desirable_change(f: &Function<'_>, from: u32, to: u32) -> bool {
    let is_legal = |width| width == 1 || f.layout.is_legal_int(width);
    let is_common = |width| matches!(width, 8 | 16 | 32);
    let may_narrow = || is_common(to) || !is_legal(from) && !is_common(from);
    is_legal(to) || to < from && may_narrow() || from == to
}
