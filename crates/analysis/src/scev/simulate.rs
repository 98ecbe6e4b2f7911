//! Runs the part of a loop that depends on constants alone.

use hone_ir::{Const, Flags, Inst, Op, Value};
use smallvec::SmallVec;

use super::{ScalarEvolution, Term};
use crate::{Loop, require};

/// How many iterations of how many instructions are run.
const MAX_ITERATIONS: u64 = 100;
const MAX_INSTS: usize = 24;

impl ScalarEvolution<'_> {
    /// The instructions of the loop on which a value depends, each after its operands, if all else is constant.
    fn constant_slice(&self, of: Loop, value: Value) -> Option<SmallVec<[Inst; 8]>> {
        let body = self.f.body;
        let mut slice = SmallVec::<[Inst; 8]>::new();
        let mut pending = SmallVec::<[Value; 8]>::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            if value.is_const() || slice.iter().any(|&inst| value == inst) {
                continue;
            }
            let inst = value.as_inst().filter(|&inst| self.loops.loop_of(body.block_of(inst)) == Some(of))?;
            let is_pure = matches!(body.op(inst), Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select);
            // Fast-math flags let the loop itself compute something else.
            require(slice.len() < MAX_INSTS && !body.flags(inst).intersects(Flags::FAST_MATH))?;
            if is_pure {
                pending.extend_from_slice(body.operands(inst));
            } else {
                pending.push(self.as_induction_variable(value).filter(|iv| iv.start.is_const())?.next);
            }
            slice.push(inst);
        }
        slice.sort_by(|&a, &b| {
            let [first, second] = [a, b].map(|inst| self.dominators.preorder_index(body.block_of(inst)));
            first.cmp(&second).then_with(|| body.comes_before(b, a).cmp(&body.comes_before(a, b)))
        });
        Some(slice)
    }

    /// The first iteration that `stops` accepts, with what the value is in it.
    fn simulate(&self, of: Loop, value: Value, stops: impl Fn(u64, Const) -> bool) -> Option<(u64, Const)> {
        let (body, ctx) = (self.f.body, self.f.ctx);
        let slice = self.constant_slice(of, value)?;
        let is_number = |&it: &Const| ctx.as_int(it).is_some() || ctx.as_float(it).is_some_and(|it| !it.is_nan());
        let look_up = |values: &[Const], value: Value| {
            let computed = || values.get(slice.iter().position(|&inst| value == inst)?).copied();
            value.as_const().or_else(computed).filter(is_number)
        };
        let mut previous = SmallVec::<[Const; 8]>::new();
        for iteration in 0..=MAX_ITERATIONS {
            let mut values = SmallVec::<[Const; 8]>::new();
            for &inst in &slice {
                values.push(match self.as_induction_variable(inst.into()) {
                    Some(iv) => look_up(&previous, if iteration == 0 { iv.start } else { iv.next })?,
                    None => {
                        let operands = body.operands(inst).iter().map(|&operand| look_up(&values, operand));
                        let operands: SmallVec<[Const; 3]> = operands.collect::<Option<_>>()?;
                        self.f.folder().fold(body.op(inst), body.ty(inst), body.flags(inst), &operands)?
                    }
                });
            }
            let result = look_up(&values, value)?;
            if stops(iteration, result) {
                return Some((iteration, result));
            }
            require(values != previous)?;
            previous = values;
        }
        None
    }

    pub(super) fn simulated_count(&self, of: Loop, condition: Value, stays: bool) -> Option<Term> {
        let (count, _) = self.simulate(of, condition, |_, outcome| (outcome == Const::TRUE) != stays)?;
        Some(self.number(32, count as i64))
    }

    /// What a value is in one of the first iterations.
    pub fn simulated_value(&self, of: Loop, value: Value, iteration: u64) -> Option<Const> {
        require(iteration <= MAX_ITERATIONS)?;
        self.simulate(of, value, |current, _| current == iteration).map(|(_, constant)| constant)
    }
}
