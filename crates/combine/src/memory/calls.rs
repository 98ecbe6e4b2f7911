//! Calls in general, and the intrinsics that take or describe a pointer.

use hone_analysis::pattern::with_constant;
use hone_edit::{Function, Keep, require};
use hone_ir::{AttrKind, BinaryOp, Flags, Inst, Intrinsic, Op, Value};
use hone_simplify::memory::address::{as_address, returned_argument};

use crate::flow::branch::mark_undefined;
use crate::flow::with_operand;

/// How far before a use of a pointer a select with a null arm is looked for.
const MAX_STEPS: usize = 4;

/// ```llvm
/// strip.invariant.group(launder.invariant.group(%p))  =>  strip.invariant.group(%p)
/// ```
pub(crate) fn pointer_intrinsic(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::*;
    match (f.body.intrinsic(call)?, f.body.call_args(call)) {
        (LaunderInvariantGroup | StripInvariantGroup, &[inner]) => {
            require(matches!(f.body.intrinsic(inner), Some(LaunderInvariantGroup | StripInvariantGroup)))?;
            with_operand(f, call, 0, f.body.operand(inner, 0), Keep::NOTHING)
        }
        (Ptrmask, &[inner, mask]) => plainer_mask(f, call, inner, mask).or_else(|| rounded_step(f, call, inner, mask)),
        _ => None,
    }
}

/// ```llvm
/// ptrmask(ptrmask(%p, %m), %n)       =>  ptrmask(%p, (and %n, %m))
/// ptrmask(align 8 %p, (and %m, -8))  =>  ptrmask(%p, %m)
/// ```
fn plainer_mask(f: &mut Function, call: Inst, inner: Value, mask: Value) -> Option<Value> {
    if let Some([pointer, first]) = f.body.matches_intrinsic(inner, Intrinsic::Ptrmask)
        && f.body.has_one_use(inner)
    {
        let both = f.before(call).binary(BinaryOp::And, Flags::NONE, mask, first);
        f.change_operand(call, 0, pointer, Keep::NOTHING);
        return with_operand(f, call, 1, both, Keep::NOTHING);
    }
    let (rest, kept) = with_constant(f.body, mask, BinaryOp::And)?;
    let clear = f.facts_at(call).known_bits(inner).zero.zext_or_trunc(kept.width());
    require((&kept | &clear).is_all_ones())?;
    with_operand(f, call, 1, rest, Keep::NOTHING)
}

/// Rounding down a step from an aligned base is rounding down the step.
///
/// ```llvm
/// ptrmask((getelementptr i8, align 8 %p, 13), -8)  =>  getelementptr i8, %p, 8
/// ```
fn rounded_step(f: &mut Function, call: Inst, inner: Value, mask: Value) -> Option<Value> {
    let mask = f.ctx.as_i64(mask)?;
    let terms = f.memory().gep_terms(inner)?;
    require(terms.scaled.is_empty() && f.body.ty(call).is_pointer())?;
    let alignment = 1u64 << f.facts_at(call).known_bits(terms.base).min_trailing_zeros().min(32);
    // The rounded step lies between the base and the old end.
    let flags = if terms.offset >= 0 { terms.flags } else { Flags::NONE };
    if (!mask as u64) < alignment {
        return Some(f.before(call).offset(flags, terms.base, terms.offset & mask));
    }
    // Bits of the step that carry nowhere and are then cleared need not be added.
    let rounded = terms.offset & (mask | !(alignment - 1) as i64);
    require(rounded != terms.offset && (rounded == 0 || inner.is_const() || f.body.has_one_use(inner)))?;
    let shorter = f.before(call).offset(flags, terms.base, rounded);
    with_operand(f, call, 0, shorter, Keep::SAME_RESULT)
}

/// ```llvm
/// ptrtoint ptrmask(%p, %m)  =>  and (ptrtoint %p), %m
/// ```
pub(crate) fn masked_address(f: &mut Function, cast: Inst) -> Option<Value> {
    let masked = as_address(f, cast.into()).filter(|&masked| f.body.has_one_use(masked))?;
    let [pointer, mask] = f.body.matches_intrinsic(masked, Intrinsic::Ptrmask)?;
    let (op, ty) = (f.body.op(cast), f.body.ty(cast));
    let mut b = f.before(cast);
    let address = b.value(op, ty, Flags::NONE, &[pointer]);
    Some(b.binary(BinaryOp::And, Flags::NONE, address, mask))
}

/// A call of an invalid address is never reached, and the users of a call may take its `returned` argument.
///
/// ```llvm
/// %r = call @f(ptr returned %p); load %r  =>  call @f(ptr returned %p); load %p
/// ```
pub(crate) fn call(f: &mut Function, call: Inst) -> Option<Value> {
    if f.memory().is_invalid_address(f.body.callee(call)?) {
        return mark_undefined(f, call);
    }
    require(f.body.has_uses(call) && !f.body.is_must_tail(call))?;
    returned_argument(f, call.into())
}

/// Drops the null arm of a select from which an operand comes. With `is_accessed`, null plus anything is as bad as null.
pub(super) fn drop_null_arm(f: &mut Function, mut user: Inst, mut index: usize, is_accessed: bool) -> Option<()> {
    for _ in 0..MAX_STEPS {
        let pointer = f.body.operand(user, index);
        let keeps_null =
            || f.body.flags(pointer).contains(Flags::INBOUNDS) && !f.memory().null_is_valid(f.body.ty(pointer));
        match f.body.def(pointer) {
            (Op::Select, &[_, a, b]) => {
                let is_bad = |arm: Value| f.ctx.is_zero(arm) && (!is_accessed || f.memory().is_invalid_address(arm));
                let (_, valid) = [(a, b), (b, a)].into_iter().find(|&(arm, _)| is_bad(arm))?;
                f.body.replace_operand(user, index, valid);
                return Some(());
            }
            (Op::Gep(_), _) if f.body.has_one_use(pointer) && (is_accessed || keeps_null()) => {
                (user, index) = (pointer.as_inst()?, 0);
            }
            _ => break,
        }
    }
    None
}

/// An argument or a result that is `nonnull` is poison if it is null, so it may as well be something else.
///
/// ```llvm
/// call @f(ptr nonnull (select %c, null, %p))  =>  call @f(ptr nonnull %p)
/// ```
pub(crate) fn exclude_null(f: &mut Function, inst: Inst) -> Option<Value> {
    let count = if f.body.op(inst) == Op::Ret { f.body.operands(inst).len() } else { f.body.call_args(inst).len() };
    for index in 0..count {
        let is_promised = |f: &Function| match f.body.op(inst) {
            Op::Ret => f.ctx.result_attrs(f.header.attrs()).has(AttrKind::NonNull),
            _ => f.module.call_param_has(f.body, inst, index, AttrKind::NonNull),
        };
        if matches!(f.body.op(f.body.operand(inst, index)), Op::Select | Op::Gep(_))
            && is_promised(f)
            && drop_null_arm(f, inst, index, false).is_some()
        {
            return Some(inst.into());
        }
    }
    None
}
