//! `llvm.vector.reverse`, and its form with a mask and a length.

use hone_edit::{Function, require};
use hone_ir::{Intrinsic, Op, Value};

use super::splat_source;
use crate::{Expr, Simplifier};

/// The vector of which this one is the reversal.
pub fn reversed(f: &Function, value: Value) -> Option<Value> {
    match (f.body.intrinsic(value)?, f.body.call_args(value)) {
        (Intrinsic::VectorReverse, &[source]) => Some(source),
        (Intrinsic::VpReverse, &[source, mask, _]) => f.ctx.is_all_ones(mask).then_some(source),
        _ => None,
    }
}

/// Whether a value is the same in all lanes, none of which is poison alone.
pub fn is_uniform(f: &Function, value: Value) -> bool {
    let has_poison_lanes = || matches!(f.body.op(value), Op::ShuffleVector(mask) if !f.ctx.is_zero(mask));
    !f.body.ty(value).is_vector() || splat_source(f, value).is_some() && !has_poison_lanes()
}

/// ```llvm
/// vector.reverse(vector.reverse(%v))  =>  %v
/// vector.reverse(splat %x)            =>  splat %x
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    require(matches!(e.intrinsic?, Intrinsic::VectorReverse | Intrinsic::VpReverse))?;
    let source = e.operands[0];
    let has_same_length =
        |_: &Value| s.body.intrinsic(source) == e.intrinsic && s.body.call_args(source).get(2) == e.operands.get(2);
    reversed(s.f, source).filter(has_same_length).or(is_uniform(s.f, source).then_some(source))
}
