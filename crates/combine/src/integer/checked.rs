//! The `llvm.*.with.overflow` intrinsics.

use hone_analysis::pattern::{as_checked, as_field, with_constant};
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_num::{ConstantRange, Overflow};
use hone_simplify::integer::wrapping;

/// A call with more users is taken to have both of its fields read.
const MAX_USERS: usize = 4;

/// A call whose overflow is known, or that has a simpler form.
///
/// ```llvm
/// uadd.with.overflow(%x, %y)  =>  {add nuw %x, %y, false}  ; the sum is known to fit
/// ssub.with.overflow(%x, 3)   =>  sadd.with.overflow(%x, -3)
/// ```
pub(crate) fn combine_call(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, signed, a, b) = as_checked(f.body, inst.into())?;
    let (ctx, pair, ty) = (f.ctx, f.body.ty(inst), f.body.ty(a));
    let promise = if signed { Flags::NSW } else { Flags::NUW };
    let overflow = f.facts_at(inst).overflow(wrapping(op)?, a, b, signed);
    if overflow != Overflow::Maybe {
        let happens = overflow != Overflow::Never;
        let mut builder = f.before(inst);
        let value = builder.binary(op, if happens { Flags::NONE } else { promise }, a, b);
        let rest = ctx.aggregate(pair, &[ctx.poison(ty), ctx.bool(ctx.with_scalar(ty, Type::I1), happens)]);
        return Some(builder.insert_value(rest.into(), value, &[0]));
    }
    let constant = ctx.as_int(b)?;
    let add = if signed { Intrinsic::SaddWithOverflow } else { Intrinsic::UaddWithOverflow };
    let (x, addend) = match op {
        BinaryOp::Sub if signed && !constant.is_signed_min() => (a, -constant),
        BinaryOp::Add if f.body.flags(a).intersects(promise | Flags::DISJOINT) => {
            let Op::Binary(inner @ (BinaryOp::Add | BinaryOp::Or)) = f.body.op(a) else { return None };
            let (x, inner) = with_constant(f.body, a, inner)?;
            (x, inner.checked_add(&constant, signed)?)
        }
        _ => return None,
    };
    Some(f.before(inst).intrinsic(add, pair, Flags::NONE, &[x, ctx.int(ty, &addend).into()]))
}

/// The only field of a call that is read, computed without it.
///
/// ```llvm
/// extractvalue uadd.with.overflow(%x, %y), 0  =>  add %x, %y
/// extractvalue usub.with.overflow(%x, %y), 1  =>  icmp ult %x, %y
/// ```
pub(crate) fn combine_field(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let call = f.body.operand(inst, 0);
    let (op, signed, a, b) = as_checked(f.body, call)?;
    let (ctx, ty) = (f.ctx, f.body.ty(a));
    let constant = ctx.as_int_or_poison(b);
    let wants_value = as_field(f.body, inst.into(), 0).is_some();
    let reads_same_field = |user: Inst| f.body.op(user) == f.body.op(inst);
    require(f.body.users(call).take(MAX_USERS).all(reads_same_field) && f.body.users(call).nth(MAX_USERS).is_none())?;
    if wants_value {
        return Some(f.before(inst).binary(op, Flags::NONE, a, b));
    }
    let width = ctx.int_width(ty)?;
    let mut builder = f.before(inst);
    match (op, signed, constant) {
        (_, _, Some(constant)) => {
            let overflowing = ConstantRange::exact_no_wrap_region(wrapping(op)?, &constant, signed).inverse();
            let (predicate, bound, offset) = overflowing.as_offset_comparison();
            let moved =
                if offset.is_zero() { a } else { builder.binary(BinaryOp::Add, Flags::NONE, a, ctx.int(ty, &offset)) };
            Some(builder.icmp(predicate, moved, ctx.int(ty, &bound)))
        }
        (BinaryOp::Sub, false, _) => Some(builder.icmp(IntPredicate::Ult, a, b)),
        (BinaryOp::Mul, true, _) if width == 1 => {
            Some(builder.value(Op::Binary(BinaryOp::And), ty, Flags::NONE, &[a, b]))
        }
        (BinaryOp::Mul, false, _) if a == b && width.is_multiple_of(2) => {
            Some(builder.icmp(IntPredicate::Ugt, a, ctx.int(ty, &ApInt::low_bits(width, width / 2))))
        }
        _ => None,
    }
}
