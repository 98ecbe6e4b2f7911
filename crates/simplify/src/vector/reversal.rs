//! `llvm.vector.reverse`.

use hone_edit::{Function, require};
use hone_ir::{Intrinsic, Op, Value};

use super::splat_source;
use crate::{Expr, Simplifier};

pub fn reversed(f: &Function, value: Value) -> Option<Value> {
    f.body.matches_intrinsic(value, Intrinsic::VectorReverse).map(|[source]| source)
}

pub fn is_uniform(f: &Function, value: Value) -> bool {
    !f.body.ty(value).is_vector()
        || splat_source(f, value).is_some()
            && !matches!(f.body.op(value), Op::ShuffleVector(mask) if !f.ctx.is_zero(mask))
}

/// ```llvm
/// vector.reverse(vector.reverse(%v))  =>  %v
/// vector.reverse(splat %x)            =>  splat %x
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    require(e.intrinsic == Some(Intrinsic::VectorReverse))?;
    reversed(s.f, e.operands[0]).or(is_uniform(s.f, e.operands[0]).then_some(e.operands[0]))
}
