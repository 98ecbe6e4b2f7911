//! Selects that are one of their arms, or their condition.

use hone_edit::require;
use hone_ir::{Const, Inst, Value};
use smallvec::SmallVec;

use super::substitute::equalities;
use crate::{Expr, Simplifier};

/// A select on a constant, or with an arm that is undef or poison.
///
/// ```llvm
/// select true, %a, %b    =>  %a
/// select %c, poison, %b  =>  %b
/// ```
///
/// An undef arm gives way only if the other arm brings no poison that the condition does not.
pub(crate) fn simplify_constants(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[condition, a, b] = e.operands else { return None };
    let ctx = s.ctx;
    if ctx.is_undef_or_poison(condition) {
        let plainer_arm = if b.is_const() { b } else { a };
        return Some(if ctx.is_poison(condition) { ctx.poison(e.ty).into() } else { plainer_arm });
    }
    if let Some(outcome) = s.int(condition) {
        return Some(if outcome.is_one() { a } else { b });
    }
    let gives_way =
        |arm: Value, other| ctx.is_poison(arm) || ctx.is_undef(arm) && s.facts.implies_poison(other, condition);
    if let Some((_, kept)) = [(a, b), (b, a)].into_iter().find(|&(arm, other)| arm.is_const() && gives_way(arm, other))
    {
        return Some(kept);
    }
    let (a, b) = (a.as_const()?, b.as_const()?);
    let lane = |lane: u32| {
        let (x, y) = (ctx.member(a, lane.into())?, ctx.member(b, lane.into())?);
        let absorbs = |kept: Const, other: Const| {
            kept == other || ctx.is_poison(other) || ctx.is_undef(other) && s.folder.is_well_defined(kept)
        };
        if absorbs(x, y) { Some(x) } else { absorbs(y, x).then_some(y) }
    };
    let lanes: Vec<Const> = (0..ctx.fixed_lanes(e.ty)?).map(lane).collect::<Option<_>>()?;
    Some(ctx.vector(&lanes).into())
}

/// The arm that may stand for the whole select, and the instructions that must lose their flags for that.
pub fn covering_arm(s: &Simplifier<'_>, operands: &[Value], may_strip: bool) -> Option<(Value, SmallVec<[Inst; 4]>)> {
    let &[condition, a, b] = operands else { return None };
    [(true, a, b), (false, b, a)].into_iter().find_map(|(outcome, taken, other)| {
        let equalities = equalities(s, condition, outcome);
        // Each equality is tried on the taken arm, so that two of them may meet.
        let mut taken_there: Option<SmallVec<[Value; 4]>> = None;
        equalities.iter().find_map(|equality| {
            let mut stripped = SmallVec::new();
            let other_there = equality.exact(s, other, 0, &mut stripped).filter(|_| may_strip || stripped.is_empty());
            let stripped = if other_there.is_some() { stripped } else { SmallVec::new() };
            // What needs nothing stripped was tried as a simplification.
            require(!may_strip || !stripped.is_empty())?;
            let other_there = other_there.unwrap_or(other);
            let refine = || equalities.iter().filter_map(|equality| equality.refined(s, taken, 0)).collect();
            let meets = other_there == taken || taken_there.get_or_insert_with(refine).contains(&other_there);
            meets.then_some((other, stripped))
        })
    })
}

/// A select whose condition is known, or one of whose arms gives the other's value wherever that is taken.
///
/// ```llvm
/// select (icmp eq %x, 0), %y, (add %x, %y)  =>  add %x, %y
/// select %c, %d, false                      =>  %c  ; %c implies %d
/// ```
pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[condition, a, b] = e.operands else { return None };
    if let Some(outcome) = s.facts.decided(condition) {
        return Some(if outcome { a } else { b });
    }
    if s.body.ty(condition) == e.ty
        && let Some(value) = of_logic(s, condition, true, a, b).or_else(|| of_logic(s, condition, false, b, a))
    {
        return Some(value);
    }
    require(s.is_outermost())?;
    covering_arm(s, e.operands, false).map(|(arm, _)| arm)
}

/// A logical `and` or `or` that gives `arm` on `outcome` and else `constant`, where the condition decides the arm.
fn of_logic(s: &Simplifier<'_>, condition: Value, outcome: bool, arm: Value, constant: Value) -> Option<Value> {
    let otherwise = s.int(constant)?.is_one();
    require(!arm.is_const())?;
    match s.facts.implies(condition, outcome, arm) {
        Some(implied) if implied == otherwise => Some(s.ctx.bool(s.body.ty(condition), implied).into()),
        Some(implied) if implied == outcome => Some(condition),
        _ => {
            require(s.facts.implies(condition, !outcome, arm) == Some(otherwise))?;
            s.facts.implies_poison(arm, condition).then_some(arm)
        }
    }
}
