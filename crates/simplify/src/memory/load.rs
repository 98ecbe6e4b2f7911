//! Loads from constants.

use hone_edit::require;
use hone_ir::{Intrinsic, Op, Value};

use crate::{Expr, Simplifier};

/// A load from anywhere in a constant that is the same throughout.
///
/// ```llvm
/// @zeros = constant [8 x i32] zeroinitializer
/// load i32, (getelementptr i32, @zeros, %i)  =>  0
/// ```
///
/// An address that is based on the constant and lies outside it cannot be loaded from.
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    require(e.op.access()?.is_unordered())?;
    require(matches!(s.body.op(e.operands[0]), Op::Gep(_) | Op::Call(_) | Op::Cast(_)))?;
    let memory = s.f.memory();
    let contents = s.f.module.constant_initializer(s.ctx.as_global(memory.underlying_object(e.operands[0]))?)?;
    let (mut base, mut offset) = memory.strip_offset(e.operands[0]);
    if let Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup) = s.body.intrinsic(base) {
        let (object, start) = memory.strip_offset(s.body.operand(base, 0));
        (base, offset) = (object, offset.checked_add(start)?);
    }
    let exact = || s.ctx.as_global(base).and_then(|_| s.folder.load_from(contents, e.ty, offset));
    s.folder.load_anywhere(contents, e.ty).or_else(exact).map(Value::from)
}
