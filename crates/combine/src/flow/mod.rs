//! Folds that depend on control flow. None of them adds or removes an edge.

pub(crate) mod branch;
pub(crate) mod decided;
pub(crate) mod distribute;
pub(crate) mod freeze;
pub(crate) mod phi;
pub(crate) mod recurrence;
pub(crate) mod sink;

use hone_edit::{Function, Keep};
use hone_ir::{Inst, Type, Value};
use hone_simplify::integer::is_desirable_change;

/// Whether a phi of one type may become a phi of another.
fn is_desirable_retyping(f: &Function, from: Type, to: Type) -> bool {
    from.int_width().zip(to.int_width()).is_none_or(|(from, to)| is_desirable_change(f, from, to))
}

/// Changes one operand, and gives what a fold returns for a change in place.
pub(crate) fn with_operand(
    f: &mut Function,
    inst: Inst,
    index: usize,
    value: impl Into<Value>,
    keep: Keep,
) -> Option<Value> {
    f.change_operand(inst, index, value, keep);
    Some(inst.into())
}

/// Erases an instruction that has no uses, and gives what a fold returns for that.
pub(crate) fn erased(f: &mut Function, inst: Inst) -> Option<Value> {
    f.erase(inst);
    Some(inst.into())
}

/// The instructions before this one in its block, nearest first.
pub(crate) fn preceding<'a>(f: &'a Function, inst: Inst) -> impl Iterator<Item = Inst> + 'a {
    std::iter::successors(f.body.prev(inst), |&inst| f.body.prev(inst))
}

/// The instructions after this one in its block.
pub(crate) fn following<'a>(f: &'a Function, inst: Inst) -> impl Iterator<Item = Inst> + 'a {
    std::iter::successors(f.body.next(inst), |&inst| f.body.next(inst))
}
