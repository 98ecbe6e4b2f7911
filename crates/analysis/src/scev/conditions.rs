//! The comparisons that branches and assumptions make true at a place.

use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_num::{ConstantRange, WrappingOp};
use smallvec::SmallVec;

use super::{Conditions, ScalarEvolution, Term};
use crate::conditions::conjuncts;
use crate::pattern::{as_checked, as_field, as_icmp};

/// In one block.
const MAX_ASSUMPTIONS: usize = 8;
/// How many dominators are looked at before going on from the header of the loop around them.
const MAX_BLOCKS_IN_A_ROW: u32 = 16;
/// How many in all.
const MAX_BLOCKS: u32 = 48;

#[derive(Clone, Copy)]
pub struct Comparison {
    pub predicate: IntPredicate,
    pub terms: [Term; 2],
    /// The values that have these terms, where there are any.
    pub values: [Option<Value>; 2],
    pub same_sign: bool,
}

impl Comparison {
    pub fn of_terms(predicate: IntPredicate, a: Term, b: Term) -> Comparison {
        Comparison { predicate, terms: [a, b], values: [None; 2], same_sign: false }
    }

    pub fn swapped(self) -> Comparison {
        let terms = [self.terms[1], self.terms[0]];
        let values = [self.values[1], self.values[0]];
        Comparison { predicate: self.predicate.swapped(), terms, values, ..self }
    }
}

impl ScalarEvolution<'_> {
    pub fn comparison(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<Comparison> {
        let terms = [self.term(a)?, self.term(b)?];
        Some(Comparison { predicate, terms, values: [Some(a), Some(b)], same_sign: false })
    }

    /// The comparison that holds exactly when a condition has this outcome.
    pub fn as_comparison(&self, condition: Value, outcome: bool) -> Option<Comparison> {
        let body = self.f.body;
        if let Some((predicate, a, b)) = as_icmp(body, condition) {
            let same_sign = body.flags(condition).contains(Flags::SAMESIGN);
            return Some(Comparison { same_sign, ..self.comparison(predicate.inverse_if(!outcome), a, b)? });
        }
        // The overflow bit of an operation with a constant is a test of the other operand.
        let (op, signed, a, b) = as_checked(body, as_field(body, condition, 1)?)?;
        let op = match op {
            BinaryOp::Add => WrappingOp::Add,
            BinaryOp::Sub => WrappingOp::Sub,
            _ => WrappingOp::Mul,
        };
        let safe = ConstantRange::exact_no_wrap_region(op, &self.f.ctx.as_int(b)?, signed);
        let (predicate, bound) = safe.as_comparison()?;
        self.comparison(predicate.inverse_if(outcome), a, self.f.ctx.scalar_int(&bound).into())
    }

    /// What holds on entry to a block, and what holds after each of its assumptions.
    pub(super) fn conditions_of(&self, block: Block) -> Conditions {
        if let Some(known) = self.cache.conditions.borrow().get(&block) {
            return known.clone();
        }
        let body = self.f.body;
        // Each condition with its outcome, and the assumption from which on it has that.
        let mut stated = SmallVec::<[(Option<Inst>, Value, bool); 2]>::new();
        let mut found = Vec::new();
        let assumes = |&inst: &Inst| matches!(body.intrinsic(inst), Some(Intrinsic::Assume | Intrinsic::Guard));
        if body.may_call(Intrinsic::Assume) || body.may_call(Intrinsic::Guard) {
            let assumptions = body.insts(block).filter(assumes).take(MAX_ASSUMPTIONS);
            stated.extend(assumptions.map(|call| (Some(call), body.operand(call, 0), true)));
        }
        if let Some(branch) = body.single_predecessor(block).and_then(|from| body.terminator(from)) {
            if let Some((condition, if_true, _)) = body.as_cond_br(branch) {
                stated.push((None, condition, if_true == block));
            }
            if body.op(branch) == Op::Switch && body.switch_default(branch) != block {
                let index = body.uses(block).next().map_or(0, |used| body.operand_index(used));
                let (value, case) = (body.operand(branch, 0), body.operand(branch, index - 1));
                found.extend(self.comparison(IntPredicate::Eq, value, case).map(|equal| (None, equal)));
            }
        }
        for (since, condition, outcome) in stated {
            for (condition, outcome) in conjuncts(self.f.body, condition, outcome) {
                found.extend(self.as_comparison(condition, outcome).map(|comparison| (since, comparison)));
            }
        }
        self.cache.conditions.borrow_mut().entry(block).or_insert(found.into()).clone()
    }

    /// Adds the comparisons that hold whenever `at` runs, the nearest first.
    pub(super) fn list_conditions_at(&self, at: Inst, found: &mut Vec<Comparison>) {
        let home = self.f.body.block_of(at);
        let mut block = home;
        let mut in_a_row = 0;
        for _ in 0..MAX_BLOCKS {
            let conditions = self.conditions_of(block);
            let has_run = |since: Inst| block != home || self.f.body.comes_before(since, at);
            found.extend(conditions.iter().filter(|entry| entry.0.is_none_or(has_run)).map(|entry| entry.1));
            in_a_row += 1;
            // Loops that are over say little of what follows.
            let around = |block| self.loops.loop_of(block).filter(|&of| self.loops.contains(of, home));
            let header = around(block).map(|of| self.loops.header(of));
            if header == Some(block) {
                in_a_row = 0;
            }
            let above = if in_a_row < MAX_BLOCKS_IN_A_ROW { self.dominators.immediate(block) } else { header };
            let Some(above) = above else { break };
            block = above;
        }
    }
}
