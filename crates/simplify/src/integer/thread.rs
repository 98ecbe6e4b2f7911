//! An operation on a select or a phi that simplifies for each of its values.

use hone_ir::{BinaryOp, Flags, Inst, Op, Value};

use crate::{Expr, Simplifier};

const MAX_PHI_INPUTS: usize = 16;

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[a, b] = e.operands else { return None };
    [(a, b), (b, a)].into_iter().enumerate().find_map(|(place, (choice, other))| {
        let with = |s: &Simplifier<'_>, value, other| {
            s.simplify(&e.with_operands(&if place == 0 { [value, other] } else { [other, value] }))
        };
        match s.body.def(choice) {
            (Op::Select, &[condition, x, y]) => {
                let s = s.deeper()?;
                let (other_x, other_y) = match s.body.matches(other, Op::Select) {
                    Some([same, x, y]) if same == condition => (x, y),
                    _ => (other, other),
                };
                let arm = |value, other, outcome| {
                    let implied = || {
                        let Op::ICmp(predicate) = e.op else { return None };
                        let comparison = if place == 0 { (predicate, value, other) } else { (predicate, other, value) };
                        let holds = (s.body.ty(condition) == e.ty)
                            .then(|| s.facts.implies_icmp(condition, outcome, comparison))??;
                        Some(s.ctx.bool(e.ty, holds).into())
                    };
                    with(&s, value, other).or_else(implied)
                };
                over_select(&s, e, choice, arm(x, other_x, true)?, arm(y, other_y, false)?)
            }
            (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS && s.is_outermost() => {
                over_phi(&s.deeper()?, choice.as_inst()?, other, s.ctx.int_width(e.ty) == Some(1), |s, value| {
                    with(s, value, other)
                })
            }
            _ => None,
        }
    })
}

fn over_select(s: &Simplifier<'_>, e: &Expr<'_>, select: Value, if_true: Value, if_false: Value) -> Option<Value> {
    let [condition, x, y] = s.body.matches(select, Op::Select)?;
    if [if_true, if_false] == [x, y] && s.body.flags(select).is_empty() {
        return Some(select);
    }
    let as_and = || {
        let is_and =
            s.body.ty(condition) == e.ty && s.ctx.is_zero(if_false) && s.facts.implies_poison(if_true, condition);
        is_and.then(|| s.binary(BinaryOp::And, Flags::NONE, condition, if_true))?
    };
    s.simplify(&Expr::new(Op::Select, e.ty, Flags::NONE, &[condition, if_true, if_false])).or_else(as_and)
}

fn over_phi(
    s: &Simplifier<'_>,
    phi: Inst,
    other: Value,
    is_boolean: bool,
    with: impl Fn(&Simplifier<'_>, Value) -> Option<Value>,
) -> Option<Value> {
    // A value from inside a loop may stand for another trip than the phi's input does.
    let is_above = |value: Value| {
        value.as_inst().is_none()
            || s.f.cached_dominators().is_some_and(|tree| tree.available_in(s.body, value, s.body.block_of(phi)))
                && value.as_inst().is_some_and(|inst| s.body.block_of(inst) != s.body.block_of(phi))
    };
    if !is_above(other) {
        return None;
    }
    // An input that is neither a constant nor the other operand seldom decides a comparison alone, or arithmetic at all.
    let inputs = || s.body.operands(phi).iter().filter(|&&input| input != phi);
    let is_promising = |input: &Value| input.is_const() || *input == other;
    if !(if is_boolean { inputs().any(is_promising) } else { inputs().all(is_promising) }) {
        return None;
    }
    let mut common = None;
    for (input, from) in s.body.incoming(phi).filter(|(input, _)| *input != phi) {
        // Code that cannot be reached may use itself.
        if input.as_inst().is_some() && !s.f.cached_dominators()?.is_reachable(from) {
            return None;
        }
        let result = with(&s.moved_to(s.body.terminator(from)?), input)?;
        if *common.get_or_insert(result) != result {
            return None;
        }
    }
    common.filter(|&value| is_above(value))
}
