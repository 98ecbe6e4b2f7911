//! Integer comparisons whose outcome is known, or is a condition that is there.

pub mod logic;
pub mod test;

use hone_analysis::pattern::{as_icmp, as_min_max, as_not};
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Op, Value};
use hone_num::ConstantRange;

use crate::{Expr, Simplifier};

/// A comparison that the facts decide, or that one of the folds below does.
///
/// ```llvm
/// icmp ult (and %x, 7), 8  =>  true
/// ```
pub(crate) fn simplify(s: &Simplifier, expr: &Expr) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = (expr.op, expr.operands) else { return None };
    let known = |outcome| Some(s.ctx.bool(expr.ty, outcome).into());
    if s.ctx.is_poison(b) {
        return Some(s.ctx.poison(expr.ty).into());
    }
    if s.ctx.is_undef(b) {
        // It can always be taken to equal `a`, and to differ from it, but not always to be less or greater.
        return if predicate.is_equality() {
            Some(s.ctx.undef(expr.ty).into())
        } else {
            known(predicate.is_true_when_equal())
        };
    }
    if let Some(outcome) = s.facts.fold_icmp(predicate, a, b) {
        return known(outcome);
    }
    if let Some(bound) = s.int(b) {
        if let Some(outcome) = never_met(s.f, predicate, a, &bound) {
            return known(outcome);
        }
        return of_widened_condition(s, expr, predicate, a, &bound);
    }
    of_min_max(s, predicate, a, b)
        .or_else(|| of_min_max(s, predicate.swapped(), b, a))
        .or_else(|| of_alike(s, expr, predicate, a, b))
}

/// The outcome of an equality whose bound lies between the results that a product or a shifted constant can have.
///
/// ```llvm
/// icmp eq (mul nuw %x, 3), 7  =>  false
/// ```
fn never_met(f: &Function, predicate: IntPredicate, subject: Value, bound: &ApInt) -> Option<bool> {
    let has_gaps = match f.body.def(subject) {
        (Op::Binary(BinaryOp::Mul), _) => true,
        (Op::Binary(op), operands) => op.is_shift() && operands[0].is_const(),
        _ => false,
    };
    require(has_gaps && predicate.is_equality())?;
    let flags = f.body.flags(subject);
    let (_, set, domain) = test::range_step(f, subject, &ConstantRange::single(bound), flags)?;
    set.is_disjoint_from(&domain).then_some(predicate == IntPredicate::Ne)
}

/// A condition, perhaps extended, that is compared so as to give itself.
///
/// ```llvm
/// icmp ne (zext i1 %c), 0  =>  %c
/// ```
fn of_widened_condition(
    s: &Simplifier,
    expr: &Expr,
    predicate: IntPredicate,
    a: Value,
    bound: &ApInt,
) -> Option<Value> {
    let (condition, signed) = match s.body.def(a) {
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source]) => (source, op == CastOp::SExt),
        _ => (a, false),
    };
    require(s.body.ty(condition) == expr.ty)?;
    let outcome = |bit| predicate.evaluate(&ApInt::from_bool(bit).resize(bound.width(), signed), bound);
    match [false, true].map(outcome) {
        [false, true] => Some(condition),
        [true, false] => as_not(s.body, condition),
        _ => None,
    }
}

/// A `select` that is a minimum or maximum, compared with an arm just as its condition compares.
///
/// ```llvm
/// %c = icmp sge %x, %y
/// icmp eq (select %c, %x, %y), %x  =>  %c
/// ```
fn of_min_max(s: &Simplifier, predicate: IntPredicate, chosen: Value, arm: Value) -> Option<Value> {
    let [condition, ..] = s.body.matches::<3>(chosen, Op::Select)?;
    let (picks, x, y) = as_min_max(s.body, chosen).filter(|&(_, x, y)| arm == x || arm == y)?;
    let wanted = match predicate {
        IntPredicate::Eq => picks.non_strict(),
        IntPredicate::Ne => picks.swapped(),
        _ if predicate == picks => picks.swapped(),
        _ if predicate == picks.inverse() => picks.non_strict(),
        _ => return None,
    };
    let other = if arm == x { y } else { x };
    let present = as_icmp(s.body, condition)?;
    (present == (wanted, arm, other) || present == (wanted.swapped(), other, arm)).then_some(condition)
}

/// Operands that are made the same way from two values, which compare as they do.
///
/// ```llvm
/// icmp ult (add nuw %x, %z), (add nuw %y, %z)  =>  what `icmp ult %x, %y` simplifies to
/// ```
fn of_alike(s: &Simplifier, expr: &Expr, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    use BinaryOp::*;
    let ((op, left), (other, right)) = (s.body.def(a), s.body.def(b));
    let shared = s.body.flags(a) & s.body.flags(b);
    let keeps_order =
        predicate.is_equality() || shared.contains(if predicate.is_signed() { Flags::NSW } else { Flags::NUW });
    let (predicate, x, y) = match (op, left, right) {
        _ if op != other => return None,
        (Op::Cast(CastOp::ZExt), &[x], &[y]) => (predicate.unsigned(), x, y),
        (Op::Cast(CastOp::SExt), &[x], &[y]) => (predicate, x, y),
        (Op::Cast(CastOp::PtrToInt), &[x], &[y]) if s.f.layout.int_ptr_type(s.body.ty(x)) == s.body.ty(a) => {
            (predicate, x, y)
        }
        (Op::Binary(Add), &[x, p], &[y, q]) if keeps_order => {
            let orders = [(p, q, x, y), (x, y, p, q), (x, q, p, y), (p, y, x, q)];
            let (_, _, x, y) = orders.into_iter().find(|&(addend, same, ..)| addend == same)?;
            (predicate, x, y)
        }
        _ => return None,
    };
    require(s.body.ty(x) == s.body.ty(y))?;
    s.deeper()?.icmp(predicate, x, y).filter(|&value| s.body.ty(value) == expr.ty)
}

/// An operator on two values that a governing branch or assumption says are equal.
///
/// ```llvm
/// call void @llvm.assume(icmp eq %x, %y)
/// sub %x, %y  =>  0
/// ```
pub(crate) fn of_equal_operands(s: &Simplifier, expr: &Expr) -> Option<Value> {
    use BinaryOp::*;
    let (Op::Binary(op @ (Sub | Xor | UDiv | SDiv | URem | SRem | And | Or)), &[a, b]) = (expr.op, expr.operands)
    else {
        return None;
    };
    require(!b.is_const() && s.is_outermost())?;
    require(s.facts.related_by_conditions(IntPredicate::Eq, a, b)?)?;
    Some(match op {
        And | Or => a,
        UDiv | SDiv => s.ctx.uint(expr.ty, 1).into(),
        _ => s.ctx.uint(expr.ty, 0).into(),
    })
}
