//! The operations that look across lanes. Each lane of a vector is read like a value of its own.

use super::instance::{Instance, Reader, TooLarge};
use crate::semantics::{Flags, Instruction, Value, int};
use crate::smt::{Script, Term};
use hone_rules::{NodeId, Op, Operation};

/// Whether an index is that of a lane.
fn picks(s: &Script, index: Value, lane: usize) -> Term {
    s.is(s.resize(index.bits, index.bits.width.max(16), false), lane as i128)
}

fn choose(s: &Script, condition: Term, a: Value, b: Value) -> Value {
    Value { bits: s.choose(condition, a.bits, b.bits), poison: s.choose(condition, a.poison, b.poison) }
}

impl Instance<'_> {
    fn in_lane(&mut self, lane: usize, id: NodeId, reader: &mut Reader<'_>) -> Result<Value, TooLarge> {
        let outer = std::mem::replace(&mut self.lane, lane);
        let value = self.value(id, reader);
        self.lane = outer;
        value
    }

    fn all_lanes(&mut self, id: NodeId, reader: &mut Reader<'_>) -> Result<Vec<Value>, TooLarge> {
        (0..self.lanes.count).map(|lane| self.in_lane(lane, id, reader)).collect()
    }

    /// The present lane of the result, or the scalar that it is.
    pub(super) fn across_lanes(&mut self, operation: &Operation, reader: &mut Reader<'_>) -> Result<Value, TooLarge> {
        let (s, count, [first, second, third]) = (self.s, self.lanes.count, operation.operands);
        let if_valid = |index: Value, value: Value| {
            let is_lane = s.any((0..count).map(|lane| picks(s, index, lane)));
            Value { poison: s.any([value.poison, index.poison, s.not(is_lane)]), ..value }
        };
        Ok(match operation.op {
            Op::Reverse => self.in_lane(count - 1 - self.lane, first, reader)?,
            Op::Splat => self.value(first, reader)?,
            Op::Extract => {
                let (lanes, index) = (self.all_lanes(first, reader)?, self.value(second, reader)?);
                let pick = |others: Value, lane: usize| choose(s, picks(s, index, lane), lanes[lane], others);
                if_valid(index, (1..count).fold(lanes[0], pick))
            }
            Op::Insert => {
                let (old, new, index) =
                    (self.value(first, reader)?, self.value(second, reader)?, self.value(third, reader)?);
                if_valid(index, choose(s, picks(s, index, self.lane), new, old))
            }
            reduction => {
                let op = reduction.reduced().expect("the others are reductions");
                let step = |a: Value, b: Value| {
                    let (flags, width) = (Flags::NONE, a.bits.width);
                    let sum = int::evaluate(s, &Instruction { op, operands: &[a, b], flags, predicate: None, width });
                    Value { bits: sum.bits, poison: s.any([a.poison, b.poison]) }
                };
                self.all_lanes(first, reader)?.into_iter().reduce(step).expect("a vector has a lane")
            }
        })
    }
}
