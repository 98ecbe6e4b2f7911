//! `llvm.vector.reverse`.

use hone_edit::Function;
use hone_ir::{Intrinsic, Op, Value};

use super::splat_source;

pub fn reversed(f: &Function, value: Value) -> Option<Value> {
    f.body.matches_intrinsic(value, Intrinsic::VectorReverse).map(|[source]| source)
}

pub fn is_uniform(f: &Function, value: Value) -> bool {
    !f.body.ty(value).is_vector()
        || splat_source(f, value).is_some()
            && !matches!(f.body.op(value), Op::ShuffleVector(mask) if !f.ctx.is_zero(mask))
}
