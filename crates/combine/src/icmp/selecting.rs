//! Comparisons whose one user is a select, for which they keep or take a form.

use hone_analysis::pattern::{as_icmp, as_min_max, as_neg};
use hone_edit::{Function, Keep, require};
use hone_ir::{ApInt, BinaryOp, Inst, IntPredicate, Op, Value};
use hone_num::ConstantRange;
use hone_simplify::{Probe, RuleSet};

/// Whether the comparison is that of a `select` which will become a minimum, a maximum or an absolute value.
pub(super) fn picks_min_or_max(f: &Function, compare: Inst) -> bool {
    let body = &*f.body;
    let Some(user) = body.only_user(compare) else { return false };
    let Some([_, a, b]) = body.matches(user, Op::Select) else { return false };
    let subject = body.operand(compare, 0);
    let negates = |other: Value| {
        let difference = |value| body.matches::<2>(value, Op::Binary(BinaryOp::Sub));
        as_neg(body, other) == Some(subject)
            || difference(subject).is_some_and(|[x, y]| difference(other) == Some([y, x]))
    };
    as_min_max(body, user.into()).is_some() || a == subject && negates(b) || b == subject && negates(a)
}

/// Gives such a select to the rules before its comparison is simplified, which would hide what it is.
///
/// ```llvm
/// select (icmp sgt (%n = not %x), -1), %n, (neg %n)  =>  abs %n
/// ```
pub(crate) fn select_first(f: &mut Function, compare: Inst) -> Option<Value> {
    require(picks_min_or_max(f, compare))?;
    let select = f.body.only_user(compare)?;
    let (_, chosen) = RuleSet::of(f).combine(f, select, &Probe::default())?;
    f.body.replace_all_uses(select, chosen);
    f.erase(select);
    Some(compare.into())
}

/// A comparison names the constant that its select gives, so that one register holds both. Without a constant
/// to share, a test of the sign names zero.
///
/// ```llvm
/// select (icmp ult %x, 256), %y, 255  =>  select (icmp ugt %x, 255), 255, %y
/// select (icmp sgt %x, -1), %y, %z    =>  select (icmp slt %x, 0), %z, %y
/// ```
pub(crate) fn share_bound(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (predicate, subject, bound) = as_icmp(f.body, condition)?;
    let ty = f.body.ty(subject);
    require(predicate.is_strict() && f.body.has_one_use(condition))?;
    // The test of a range has its own form.
    require(f.body.op(subject) != Op::Binary(BinaryOp::Add))?;
    let bound = f.ctx.as_int_or_poison(bound).filter(|bound| bound.width() > 1)?;
    let next = if predicate.is_less() { bound.minus_one() } else { bound.plus_one() };
    let gives = |int: &ApInt| {
        f.body.ty(select) == ty && [a, b].iter().any(|&arm| f.ctx.as_int_or_poison(arm).as_ref() == Some(int))
    };
    let is_sign_test = predicate == IntPredicate::Sgt && next.is_zero() && !a.is_const() && !b.is_const();
    require(predicate.evaluate(&next, &bound) && (is_sign_test || gives(&next) && !gives(&bound)))?;
    // A test for a range of one value would become an equality.
    let opposite = ConstantRange::exact_region(predicate.swapped(), &next);
    require(opposite.as_comparison() == Some((predicate.swapped(), next.clone())))?;
    let next = f.ctx.int(ty, &next);
    let opposite = f.before(select).icmp(predicate.swapped(), subject, next);
    f.swap_outcomes(select);
    f.change_operand(select, 0, opposite, Keep::SAME_RUNS);
    Some(select.into())
}
