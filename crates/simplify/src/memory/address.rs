//! A `getelementptr` that leads to a pointer which is there.

use hone_edit::{Function, require};
use hone_ir::{AttrKind, BinaryOp, CastOp, Const, ConstKind, Flags, Op, Type, Value};

use crate::{Expr, Simplifier};

/// ```llvm
/// getelementptr i32, ptr %p, i64 0                              =>  %p
/// getelementptr i8, ptr %p, (sub (ptrtoint %q), (ptrtoint %p))  =>  %q  ; both lie in one object
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Op::Gep(element), [base, indices @ ..]) = (e.op, e.operands) else { return None };
    require(base.is_const() || !is_byte_step(element, indices))?;
    if e.operands.iter().any(|&operand| s.ctx.is_poison(operand)) {
        return Some(s.ctx.poison(e.ty).into());
    }
    if s.ctx.is_undef(*base) {
        return Some(s.ctx.undef(e.ty).into());
    }
    require(s.body.ty(*base) == e.ty)?;
    let stride = || s.f.layout.alloc_size(element);
    let has_no_offset = indices.iter().all(|&index| s.ctx.is_zero(index) || s.ctx.is_undef(index));
    if has_no_offset || indices.len() == 1 && stride() == Some(0) {
        return Some(*base);
    }
    // `p + (q - p)` is `q` only if the two have one provenance.
    let &[index] = indices else { return None };
    require(matches!(s.body.op(index), Op::Binary(_)))?;
    let bytes = match stride()? {
        1 => index,
        stride => exact_dividend(s.f, index, stride)?,
    };
    let [end, start] = s.body.matches(bytes, Op::Binary(BinaryOp::Sub))?.map(|address| as_address(s.f, address));
    let (end, memory) = (end?, s.f.memory());
    require(start == Some(*base) && s.body.ty(end) == e.ty)?;
    (memory.underlying_object(end) == memory.underlying_object(*base)).then_some(end)
}

/// Whether the indices are a small number of bytes other than zero, as most are.
#[inline]
pub fn is_byte_step(element: Type, indices: &[Value]) -> bool {
    let is_step = |index: &Value| index.as_const().and_then(Const::as_small_int).is_some_and(|(_, bytes)| bytes != 0);
    element == Type::I8 && matches!(indices, [index] if is_step(index))
}

/// The pointer of which an integer is the whole address.
pub fn as_address(f: &Function, value: Value) -> Option<Value> {
    let is_cast = |op: Op| matches!(op, Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr));
    let pointer = match value.as_const().map(|constant| f.ctx.const_kind(constant)) {
        Some(ConstKind::Expr(expr)) if is_cast(expr.op) => expr.operands[0].into(),
        _ => is_cast(f.body.op(value)).then(|| f.body.operand(value, 0))?,
    };
    (f.layout.index_type(f.body.ty(pointer)) == f.body.ty(value)).then_some(pointer)
}

/// The argument that a call is marked to give back.
#[inline]
pub fn returned_argument(f: &Function, value: Value) -> Option<Value> {
    let call = value.as_inst().filter(|&call| f.body.call_site(call).is_some())?;
    require(f.module.call_summary(f.body, call).some_param_has(AttrKind::Returned))?;
    let is_returned = |&(index, &arg): &(usize, &Value)| {
        f.body.ty(arg) == f.body.ty(call) && f.module.call_param_has(f.body, call, index, AttrKind::Returned)
    };
    f.body.call_args(call).iter().enumerate().find(is_returned).map(|(_, &arg)| arg)
}

/// What an exact division or shift divides by this number.
fn exact_dividend(f: &Function, quotient: Value, divisor: u64) -> Option<Value> {
    let (Op::Binary(op), &[dividend, by]) = f.body.def(quotient) else { return None };
    let by = f.ctx.as_i64(by).filter(|&by| by > 0 && f.body.flags(quotient).contains(Flags::EXACT))? as u64;
    let is_divisor = if op.is_shift() { by < 63 && 1 << by == divisor } else { by == divisor };
    is_divisor.then_some(dividend)
}
