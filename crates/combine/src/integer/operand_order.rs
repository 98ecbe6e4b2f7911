//! The canonical order of operands that commute.

use hone_edit::Function;
use hone_ir::{Inst, Intrinsic, Value};

use crate::simplifier::commuted;

/// A constant goes to the right.
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, &[a, b, ..]) = f.body.def(inst) else { return None };
    if !a.is_const() || b.is_const() {
        return None;
    }
    if !f.body.intrinsic(inst).is_some_and(Intrinsic::is_commutative) {
        f.body.set_op(inst, commuted(op)?);
    }
    f.body.swap_operands(inst, 0, 1);
    Some(inst.into())
}
