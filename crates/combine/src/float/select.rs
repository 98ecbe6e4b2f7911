//! Selects of floats, and selects on a comparison of floats.

use hone_edit::{Function, Keep, require};
use hone_ir::{Flags, FloatPredicate, Inst, Intrinsic, Op, Position, Value};
use hone_simplify::Simplifier;
use hone_simplify::float::equality::Equality;
use smallvec::SmallVec;

use super::logic::as_fcmp;
use crate::flow::with_operand;

/// An arm that is chosen only where a float equals a constant may use the constant.
///
/// ```llvm
/// select (fcmp oeq %x, 1.0), (fmul %z, %x), %y  =>  select (fcmp oeq %x, 1.0), %z, %y
/// select (fcmp oeq %x, 3.0), (fmul %z, %x), %y  =>  select (fcmp oeq %x, 3.0), (fmul %z, 3.0), %y
/// ```
pub(crate) fn under_equality(f: &mut Function, select: Inst) -> Option<Value> {
    let simplifier = Simplifier::new(f, select);
    let equality = Equality::of(&simplifier, f.body.operand(select, 0))?;
    let arm = f.body.operand(select, equality.arm);
    if let Some(refined) = equality.refined(&simplifier, arm).filter(|&refined| refined != arm) {
        return with_operand(f, select, equality.arm, refined, Keep::SAME_RESULT);
    }
    let inst = Equality::computation(&simplifier, arm).filter(|&inst| f.body.has_one_use(inst))?;
    let index = f.body.operands(inst).iter().position(|&operand| operand == equality.subject)?;
    require(!equality.constant.is_zero())?;
    let constant = f.ctx.float(f.body.ty(equality.subject), equality.constant);
    let mut operands = SmallVec::<[Value; 4]>::from_slice(f.body.operands(inst));
    operands[index] = constant.into();
    let copy = f.clone_with(inst, &operands, Position::Before(inst), Keep::SAME_RESULT);
    with_operand(f, select, equality.arm, copy, Keep::SAME_RESULT)
}

/// A choice between the two sides of a comparison has an ordered one, as back ends match for minima and maxima.
///
/// ```llvm
/// select (fcmp ugt %x, %y), %x, %y  =>  select (fcmp ole %x, %y), %y, %x
/// ```
pub(crate) fn ordered_choice(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (predicate, x, y) = as_fcmp(f, condition).filter(|_| f.body.has_one_use(condition))?;
    require(predicate.is_true_when_nan() && predicate != FloatPredicate::Uno && [(a, b), (b, a)].contains(&(x, y)))?;
    let (flags, test_flags) = (f.body.flags(select), f.body.flags(condition));
    let ty = f.body.ty(select);
    let weights = f.weights(select);
    let mut builder = f.before(select);
    let inverse = builder.fcmp(predicate.inverse(), test_flags, x, y);
    let new = builder.value(Op::Select, ty, flags, &[inverse, b, a]);
    if let Some((new, mut weights)) = new.as_inst().zip(weights) {
        weights.reverse();
        f.set_weights(new, &weights);
    }
    Some(new)
}

/// ```llvm
/// select %c, ldexp(%x, %m), ldexp(%x, %n)  =>  ldexp(%x, (select %c, %m, %n))
/// ```
pub(crate) fn of_like_calls(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let ty = f.body.ty(select);
    let intrinsic =
        f.body.intrinsic(a).filter(|&called| called.is_lanewise() && f.body.intrinsic(b) == Some(called))?;
    require(f.ctx.float_format(ty).is_some() && f.body.callee(a.as_inst()?) == f.body.callee(b.as_inst()?))?;
    require(f.body.has_one_use(a) && f.body.has_one_use(b) && !f.env.strict)?;
    let mut args = SmallVec::<[Value; 3]>::from_slice(f.body.call_args(a));
    let others = f.body.call_args(b);
    let mut differences = (0..args.len()).filter(|&index| args[index] != others[index]);
    let difference = differences.next().map(|index| (index, others[index]));
    require(differences.next().is_none())?;
    let mut flags = f.body.flags(a) & f.body.flags(b);
    if intrinsic == Intrinsic::Ldexp {
        // It passes a NaN or an infinity on, so what the select forbids is forbidden of its argument.
        flags |= f.body.flags(select) & (Flags::NNAN | Flags::NINF);
    }
    if let Some((index, other)) = difference {
        // A constant power is worth more than one call fewer.
        require(!(other.is_const() || args[index].is_const()) && f.body.ty(other).is_vector() == ty.is_vector())?;
        args[index] = f.before(select).select(condition, args[index], other);
    }
    Some(f.before(select).intrinsic(intrinsic, ty, flags, &args))
}
