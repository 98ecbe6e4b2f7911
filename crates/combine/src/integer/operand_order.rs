//! The canonical order of operands that commute.

use hone_edit::Function;
use hone_ir::{Inst, Intrinsic, Value};

use crate::simplifier::commuted;

fn commutes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Smin | Smax | Umin | Umax | UaddSat | SaddSat | SmulFix | UmulFix | SmulFixSat | UmulFixSat)
        || matches!(intrinsic, UaddWithOverflow | SaddWithOverflow | UmulWithOverflow | SmulWithOverflow)
        || matches!(intrinsic, Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum | Fma | Fmuladd)
}

/// A constant goes to the right.
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, &[a, b, ..]) = f.body.def(inst) else { return None };
    if !a.is_const() || b.is_const() {
        return None;
    }
    if f.body.intrinsic(inst).is_some_and(commutes) {
        let attrs = f.ctx.update_attrs(f.body.call_attrs(inst), |attrs| {
            (*attrs.param_mut(0), *attrs.param_mut(1)) = (attrs.param(1), attrs.param(0));
        });
        f.body.set_call_attrs(inst, attrs);
    } else {
        f.body.set_op(inst, commuted(op)?);
    }
    f.body.swap_operands(inst, 0, 1);
    Some(inst.into())
}
