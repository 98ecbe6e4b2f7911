//! Selects whose condition says something of their arms.

use hone_analysis::pattern::{as_icmp, as_logic};
use hone_edit::{Function, Keep};
use hone_ir::{Const, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::substitute::{Equality, equalities, is_lane_wise};
use crate::{Expr, Simplifier};

/// A select on a constant, or with an arm that is undef or poison.
pub(crate) fn simplify_constants(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let (&[condition, a, b], ctx) = (e.operands, s.ctx) else { return None };
    if ctx.is_undef_or_poison(condition) {
        return Some(if ctx.is_poison(condition) {
            ctx.poison(e.ty).into()
        } else if b.is_const() {
            b
        } else {
            a
        });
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
fn covering_arm(s: &Simplifier<'_>, operands: &[Value], may_strip: bool) -> Option<(Value, SmallVec<[Inst; 4]>)> {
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
            if may_strip && stripped.is_empty() {
                return None;
            }
            let other_there = other_there.unwrap_or(other);
            let refine = || equalities.iter().filter_map(|equality| equality.refined(s, taken, 0)).collect();
            let meets = other_there == taken || taken_there.get_or_insert_with(refine).contains(&other_there);
            meets.then_some((other, stripped))
        })
    })
}

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[condition, a, b] = e.operands else { return None };
    if let Some(outcome) = s.facts.decided(condition) {
        return Some(if outcome { a } else { b });
    }
    if s.body.ty(condition) == e.ty {
        // The constant arm of a logical `and` or `or` is what the other arm gives too, or the other arm is constant.
        for (outcome, arm, constant) in [(true, a, b), (false, b, a)] {
            let Some(constant_value) = s.int(constant).filter(|_| !arm.is_const()).map(|int| int.is_one()) else {
                continue;
            };
            match s.facts.implies(condition, outcome, arm) {
                Some(implied) if implied == constant_value => return Some(s.ctx.bool(e.ty, implied).into()),
                Some(implied) if implied == outcome => return Some(condition),
                _ if s.facts.implies(condition, !outcome, arm) == Some(constant_value)
                    && s.facts.implies_poison(arm, condition) =>
                {
                    return Some(arm);
                }
                _ => {}
            }
        }
    }
    s.is_outermost().then(|| covering_arm(s, e.operands, false))?.map(|(arm, _)| arm)
}

/// A simpler value for the arm that is taken on `outcome`.
fn simpler_arm(s: &Simplifier<'_>, condition: Value, outcome: bool, arm: Value) -> Option<Value> {
    let decides = |other: Value| {
        (s.body.ty(other) == s.body.ty(condition)).then(|| s.facts.implies(condition, outcome, other))?
    };
    if arm.is_const() {
        return None;
    }
    if let Some(implied) = decides(arm) {
        return Some(s.ctx.bool(s.body.ty(arm), implied).into());
    }
    if let Some(logic) = as_logic(s.body, arm) {
        let mut sides = [(logic.first, logic.second), (logic.second, logic.first)].into_iter();
        if let Some((_, rest)) = sides.find(|&(side, _)| decides(side) == Some(logic.is_and)) {
            return Some(rest);
        }
    }
    if let Some([inner, x, y]) = s.body.matches(arm, Op::Select)
        && let Some(implied) = decides(inner)
    {
        return Some(if implied { x } else { y });
    }
    equalities(s, condition, outcome).into_iter().find_map(|equality @ Equality { to, .. }| {
        let new = equality.refined(s, arm, 0).filter(|&new| new != arm)?;
        // Each step must be toward a constant, or down the tree; and a variable gets one more use.
        let is_progress = new.is_const() || to.is_const() || s.body.operands(arm).contains(&new);
        let has_gaps = new.as_const().is_some_and(|constant| s.ctx.contains_undef(constant));
        (is_progress && !has_gaps && (new.is_const() || s.facts.is_not_undef(to))).then_some(new)
    })
}

/// An instruction under an arm that only the arm uses, and that has `from` as an operand.
fn private_use(s: &Simplifier<'_>, value: Value, from: Value, depth: u32) -> Option<(Inst, usize)> {
    let inst = value
        .as_inst()
        .filter(|&inst| depth < 2 && s.body.has_one_use(inst) && is_lane_wise(s, inst, s.body.ty(from).is_vector()))?;
    if matches!(s.body.op(inst), Op::Binary(op) if op.is_division())
        || s.body.call_attrs(inst) != hone_ir::AttrList::EMPTY
    {
        return None;
    }
    let operands = s.body.operands(inst);
    let direct = operands.iter().position(|&operand| operand == from).map(|place| (inst, place));
    direct.or_else(|| operands.iter().find_map(|&operand| private_use(s, operand, from, depth + 1)))
}

/// One side of a compound condition, if the arms are alike wherever the other side would overrule it.
fn needed_half(s: &Simplifier<'_>, select: Inst, [condition, a, b]: [Value; 3]) -> Option<Value> {
    let logic = as_logic(s.body, condition)?;
    let halves = [(logic.second, logic.first), (logic.first, logic.second)];
    // The first side of a logical `and` or `or` guards the second against poison.
    let mut halves = halves.into_iter().take(if logic.is_select { 1 } else { 2 });
    halves
        .find(|&(idle, _)| s.with_operands(select, &[idle, a, b]) == Some(if logic.is_and { a } else { b }))
        .map(|half| half.1)
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let s = Simplifier::new(f, inst);
    let operands @ [condition, a, b] = f.body.matches(inst, Op::Select)?;
    if let Some((arm, stripped)) = covering_arm(&s, &operands, true) {
        stripped.into_iter().for_each(|inst| f.drop_poison_promises(inst));
        return Some(arm);
    }
    if let Some(needed) = needed_half(&s, inst, operands) {
        f.change_operand(inst, 0, needed, Keep::SAME_RESULT);
        return Some(inst.into());
    }
    for (place, outcome, arm) in [(1, true, a), (2, false, b)] {
        let s = Simplifier::new(f, inst);
        let constant_use = || {
            let (predicate, from, to) = as_icmp(s.body, condition)?;
            let is_equal = predicate.inverse_if(!outcome) == IntPredicate::Eq && !from.is_const();
            s.ctx.as_int(to).filter(|_| is_equal).and_then(|_| private_use(&s, arm, from, 0)).map(|used| (used, to))
        };
        let simpler = simpler_arm(&s, condition, outcome, arm).map(|new| ((inst, place), new));
        if let Some(((user, place), new)) = simpler.or_else(constant_use) {
            f.change_operand(user, place, new, Keep::SAME_RESULT);
            return Some(inst.into());
        }
    }
    None
}
