//! Integer operations on `undef` and `poison`, which rules do not name.
//!
//! ```llvm
//! add %x, undef    =>  undef
//! or %x, undef     =>  -1
//! udiv %x, undef   =>  poison
//! umin(%x, undef)  =>  0
//! ```
//!
//! An undef is taken for a value that decides the result.

use hone_ir::{ApInt, BinaryOp, Const, ConstKind, Flags, Intrinsic, Op, Type, Value};

use crate::{Expr, Simplifier};

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[a, b, ..] = e.operands else { return None };
    let may_be_undefined = |value: Value| value.as_const().is_some_and(|constant| constant.as_small_int().is_none());
    match e.op {
        _ if let Some(intrinsic) = e.intrinsic => of_intrinsic(s, e, intrinsic),
        Op::Binary(op) if !op.is_float() && (may_be_undefined(a) || may_be_undefined(b)) => {
            of_operator(s, e, op, a, b).map(Value::from)
        }
        _ => None,
    }
}

fn lanes<'s>(s: &Simplifier<'s>, value: Value) -> &'s [Const] {
    match value.as_const().map(|constant| s.ctx.const_kind(constant)) {
        Some(ConstKind::Aggregate(lanes)) => lanes,
        _ => &[],
    }
}

fn of_operator(s: &Simplifier<'_>, e: &Expr<'_>, op: BinaryOp, a: Value, b: Value) -> Option<Const> {
    use BinaryOp::*;
    let ctx = s.ctx;
    let cannot_divide = |lane: &Const| ctx.is_undef_or_poison(*lane) || ctx.is_zero(*lane);
    let cannot_shift = |lane: &Const| {
        ctx.is_undef_or_poison(*lane) || ctx.as_int(*lane).is_some_and(|int| int.shift_amount().is_none())
    };
    // One bad lane of a divisor spoils a whole instruction. Other questions may be about an arm of a vector select,
    // of which only some lanes are ever divided by.
    let is_spoilt = || e.inst.is_some() && lanes(s, b).iter().any(cannot_divide);
    let in_each_lane =
        |is_bad: &dyn Fn(&Const) -> bool| ctx.is_undef(b) || !lanes(s, b).is_empty() && lanes(s, b).iter().all(is_bad);
    let is_poison = ctx.is_poison(a)
        || ctx.is_poison(b)
        || op.is_division() && (in_each_lane(&cannot_divide) || is_spoilt())
        || op.is_shift() && in_each_lane(&cannot_shift);
    Some(match op {
        _ if is_poison => ctx.poison(e.ty),
        _ if !ctx.is_undef(a) && !ctx.is_undef(b) => return None,
        Add | Sub | Xor => ctx.undef(e.ty),
        Shl | LShr | AShr if e.flags != Flags::NONE => ctx.undef(e.ty),
        Or => ctx.all_ones(e.ty),
        _ => ctx.zero(e.ty),
    })
}

fn of_intrinsic(s: &Simplifier<'_>, e: &Expr<'_>, intrinsic: Intrinsic) -> Option<Value> {
    use Intrinsic::*;
    let ctx = s.ctx;
    let (_callee, arguments) = e.operands.split_last()?;
    let place = arguments.iter().position(|&argument| ctx.is_undef_or_poison(argument))?;
    let ty = s.body.ty(arguments[0]);
    let pair = |value: Const| ctx.aggregate(e.ty, &[value, ctx.zero(ctx.with_scalar(ty, Type::I1))]);
    let chosen = match intrinsic {
        Smin => ctx.int(ty, &ApInt::signed_min(ctx.int_width(ty)?)),
        Smax => ctx.int(ty, &ApInt::signed_max(ctx.int_width(ty)?)),
        Umax | UaddSat | SaddSat => ctx.all_ones(ty),
        Umin | UsubSat | SsubSat | Ucmp | Scmp | SmulFix | SmulFixSat | UmulFix | UmulFixSat => ctx.zero(e.ty),
        UaddWithOverflow | SaddWithOverflow => pair(ctx.all_ones(ty)),
        UsubWithOverflow | SsubWithOverflow | UmulWithOverflow | SmulWithOverflow => ctx.zero(e.ty),
        Fshl | Fshr if arguments.iter().any(|&argument| ctx.is_poison(argument)) => ctx.poison(ty),
        Fshl | Fshr if place == 2 || ctx.is_undef(arguments[2]) => {
            return Some(arguments[usize::from(intrinsic == Fshr)]);
        }
        Fshl | Fshr if place == 0 && ctx.is_undef(arguments[1]) => ctx.undef(ty),
        _ => return None,
    };
    Some(if ctx.is_poison(arguments[place]) { ctx.poison(e.ty) } else { chosen }.into())
}
