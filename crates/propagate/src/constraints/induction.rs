//! Induction variables, and the tests that bound them.

use hone_analysis::linear::number;
use hone_analysis::{FunctionView, require};
use hone_ir::{BinaryOp, Block, Flags, IntPredicate, Op, Value};
use hone_num::NoWrap;

use super::conditions::Claim;
use super::reading::{as_address, as_arithmetic};

/// How many constant steps may lie between a phi and its next value.
const MAX_STEPS: usize = 3;

/// A value as `base + amount`.
struct Offset {
    base: Value,
    amount: i128,
    /// The orders in which that is the exact sum.
    no_wrap: NoWrap,
}

impl Offset {
    fn of(f: FunctionView, value: Value) -> Offset {
        let mut total = Offset { base: value, amount: 0, no_wrap: NoWrap { unsigned: true, signed: true } };
        for _ in 0..MAX_STEPS {
            let Some(step) = Offset::of_step(f, total.base) else { break };
            total.no_wrap.unsigned &= step.no_wrap.unsigned;
            total.no_wrap.signed &= step.no_wrap.signed;
            (total.base, total.amount) = (step.base, total.amount + step.amount);
        }
        total
    }

    fn of_step(f: FunctionView, value: Value) -> Option<Offset> {
        if let Some(terms) = as_address(f, value).filter(|terms| terms.scaled.is_empty()) {
            let no_wrap = NoWrap { unsigned: terms.flags.intersects(Flags::NUSW | Flags::NUW), signed: false };
            return Some(Offset { base: terms.base, amount: terms.offset.into(), no_wrap });
        }
        let (op, [base, constant], mut no_wrap) = as_arithmetic(f.body, value)?;
        let amount = number(&f.ctx.as_int(constant)?, true);
        no_wrap.unsigned &= amount >= 0;
        match op {
            BinaryOp::Add => Some(Offset { base, amount, no_wrap }),
            BinaryOp::Sub => Some(Offset { base, amount: -amount, no_wrap }),
            _ => None,
        }
    }
}

/// A phi that is `start` on entry to its loop, and grows by `step` in each iteration. If it is not poison, neither is
/// `start`, nor any value in between.
#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: Value,
    pub header: Block,
    pub latch: Block,
    pub start: Value,
    pub step: i128,
    pub no_wrap: NoWrap,
}

impl Induction {
    pub fn of(f: FunctionView, phi: Value) -> Option<Induction> {
        let (inputs, inst) = (f.body.matches::<2>(phi, Op::Phi)?, phi.as_inst()?);
        let (header, sources) = (f.body.block_of(inst), f.body.incoming_blocks(inst));
        let entry = f.dominators?.immediate(header)?;
        // A value that is computed from the phi can only come from below it.
        let back = usize::from(sources[0] == entry);
        require(sources[1 - back] == entry && sources[back] != entry)?;
        let Offset { base, amount: step, no_wrap } = Offset::of(f, inputs[back]);
        let (latch, start) = (sources[back], inputs[1 - back]);
        (base == phi && step != 0).then_some(Induction { phi, header, latch, start, step, no_wrap })
    }
}

/// `phi + offset` compared so with `bound` in each iteration before the current one.
#[derive(Clone, Copy)]
pub struct LoopTest {
    pub induction: Induction,
    pub offset: i128,
    pub predicate: IntPredicate,
    /// It does not change in the loop.
    pub bound: Value,
}

impl LoopTest {
    /// For a claim that holds on the way back to `header`.
    pub fn of(f: FunctionView, claim: Claim, header: Block) -> Option<LoopTest> {
        let (predicate, [a, b]) = (claim.predicate()?, claim.operands);
        [(predicate, a, b), (predicate.swapped(), b, a)].into_iter().find_map(|(predicate, tested, bound)| {
            let Offset { base, amount: offset, .. } = Offset::of(f, tested);
            let induction = Induction::of(f, base).filter(|induction| induction.header == header)?;
            let is_invariant = bound.as_inst().is_none_or(|inst| f.body.block_of(inst) != header)
                && f.dominators?.available_in(f.body, bound, header);
            is_invariant.then_some(LoopTest { induction, offset, predicate, bound })
        })
    }
}
