//! An operation on a select or a phi that simplifies for each of its values.
//!
//! ```llvm
//! icmp ult (select %c, 1, 2), 4  =>  true
//! icmp eq (select %c, 1, 2), 1   =>  %c
//! and (phi [1, %a], [3, %b]), 4  =>  0
//! ```

use hone_edit::require;
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};

use crate::{Expr, Simplifier};

/// A phi with more inputs is not tried.
const MAX_PHI_INPUTS: usize = 16;

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[a, b] = e.operands else { return None };
    [(a, b, true), (b, a, false)].into_iter().find_map(|(choice, other, is_first)| {
        let operation = Operation { e, is_first };
        match s.body.def(choice) {
            (Op::Select, _) => operation.over_select(&s.deeper()?, choice, other),
            (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS && s.is_outermost() => {
                operation.over_phi(&s.deeper()?, choice.as_inst()?, other)
            }
            _ => None,
        }
    })
}

/// An operation of which one operand is a choice.
struct Operation<'e> {
    e: &'e Expr<'e>,
    /// Whether that is the first.
    is_first: bool,
}

impl Operation<'_> {
    fn operands(&self, chosen: Value, other: Value) -> [Value; 2] {
        if self.is_first { [chosen, other] } else { [other, chosen] }
    }

    fn with(&self, s: &Simplifier<'_>, chosen: Value, other: Value) -> Option<Value> {
        s.simplify(&self.e.with_operands(&self.operands(chosen, other)))
    }

    fn over_select(&self, s: &Simplifier<'_>, select: Value, other: Value) -> Option<Value> {
        let [condition, x, y] = s.body.matches(select, Op::Select)?;
        let (other_x, other_y) = match s.body.matches(other, Op::Select) {
            Some([same, x, y]) if same == condition => (x, y),
            _ => (other, other),
        };
        let ty = self.e.ty;
        let is_like_condition = s.body.ty(condition) == ty;
        let implied = |chosen: Value, other: Value, outcome: bool| {
            let Op::ICmp(predicate) = self.e.op else { return None };
            require(is_like_condition)?;
            let [a, b] = self.operands(chosen, other);
            let holds = s.facts.implies_icmp(condition, outcome, (predicate, a, b))?;
            Some(s.ctx.bool(ty, holds).into())
        };
        let if_true = self.with(s, x, other_x).or_else(|| implied(x, other_x, true))?;
        let if_false = self.with(s, y, other_y).or_else(|| implied(y, other_y, false))?;
        if [if_true, if_false] == [x, y] && s.body.flags(select).is_empty() {
            return Some(select);
        }
        let as_and = || {
            require(is_like_condition && s.ctx.is_zero(if_false) && s.facts.implies_poison(if_true, condition))?;
            s.binary(BinaryOp::And, Flags::NONE, condition, if_true)
        };
        s.simplify(&Expr::new(Op::Select, ty, Flags::NONE, &[condition, if_true, if_false])).or_else(as_and)
    }

    fn over_phi(&self, s: &Simplifier<'_>, phi: Inst, other: Value) -> Option<Value> {
        let block = s.body.block_of(phi);
        // A value from inside a loop may stand for another trip than the phi's input does.
        let is_above = |value: Value| {
            let Some(inst) = value.as_inst() else { return true };
            let is_available = s.f.cached_dominators().is_some_and(|tree| tree.available_in(s.body, value, block));
            is_available && s.body.block_of(inst) != block
        };
        require(is_above(other))?;
        // An input that is neither a constant nor the other operand seldom decides a comparison alone, or arithmetic
        // at all.
        let mut inputs = s.body.operands(phi).iter().filter(|&&input| input != phi);
        let is_promising = |input: &Value| input.is_const() || *input == other;
        let is_boolean = s.ctx.int_width(self.e.ty) == Some(1);
        require(if is_boolean { inputs.any(is_promising) } else { inputs.all(is_promising) })?;
        let mut common = None;
        for (input, from) in s.body.incoming(phi).filter(|(input, _)| *input != phi) {
            // Code that cannot be reached may use itself.
            require(input.as_inst().is_none() || s.f.cached_dominators()?.is_reachable(from))?;
            let result = self.with(&s.moved_to(s.body.terminator(from)?), input, other)?;
            require(*common.get_or_insert(result) == result)?;
        }
        common.filter(|&value| is_above(value))
    }
}
