//! What the outcome of a condition, or the edge that a terminator takes, tells of a value.

use hone_ir::{ApInt, Block, Body, CastOp, Flags, Inst, IntPredicate, Op, Value};
use hone_num::ConstantRange;

use super::lattice::Lattice;
use super::transfer::wrapping;
use crate::conditions::{Learner, MAX_LOGIC_DEPTH, inputs, preimage};
use crate::pattern::{as_checked, as_field, as_logic, as_not};
use crate::{FunctionView, require};

/// A switch with more cases tells nothing.
const MAX_CASES: usize = 256;

/// Visits each value of which a condition may tell, with the value that it is compared to.
pub fn each_subject(body: &Body, test: Value, depth: u32, visit: &mut impl FnMut(Value, Option<Value>)) {
    if !body.has_one_use(test) {
        visit(test, None);
    }
    if let (Op::ICmp(_), &[a, b]) = body.def(test) {
        for (side, bound) in [(a, b), (b, a)] {
            visit(side, Some(bound));
            inputs(body, side).iter().for_each(|&input| visit(input, Some(bound)));
        }
    } else if let Some((_, _, first, _)) = as_field(body, test, 1).and_then(|call| as_checked(body, call)) {
        visit(first, None);
    } else if let Some([source]) = body.matches(test, Op::Cast(CastOp::Trunc)) {
        visit(source, None);
    } else if depth < MAX_LOGIC_DEPTH {
        let parts = as_logic(body, test).into_iter().flat_map(|logic| [logic.first, logic.second]);
        parts.chain(as_not(body, test)).for_each(|part| each_subject(body, part, depth + 1, visit));
    }
}

/// Asks what conditions tell of one value.
pub struct Inquiry<'q> {
    pub f: FunctionView<'q>,
    pub value: Value,
    /// What is known of the values that it is compared to.
    pub bounds: &'q mut dyn FnMut(Value) -> Lattice,
}

impl Inquiry<'_> {
    /// Given that a terminator goes to `to`.
    pub fn on_edge(&mut self, last: Inst, to: Block) -> Lattice {
        match self.f.body.def(last) {
            (Op::CondBr, &[test, if_true, if_false]) if if_true != if_false => {
                self.given(test, if_true == Value::from(to))
            }
            (Op::Switch, &[tested, ..]) => self.on_case(last, tested, to).unwrap_or(Lattice::Anything),
            _ => Lattice::Anything,
        }
    }

    fn on_case(&self, switch: Inst, tested: Value, to: Block) -> Option<Lattice> {
        let (ctx, body) = (self.f.ctx, self.f.body);
        if !self.is_bounded_by(tested) || body.switch_cases(switch).len() > MAX_CASES {
            return None;
        }
        // The default gets all that does not go elsewhere.
        let is_default = body.switch_default(switch) == to;
        let width = body.ty(tested).int_width()?;
        let mut region = if is_default { ConstantRange::full(width) } else { ConstantRange::empty(width) };
        for (case, _) in body.switch_cases(switch).filter(|case| (case.1 == to) != is_default) {
            let case = ConstantRange::single(&ctx.as_int(case)?);
            region = if is_default { region.difference(&case) } else { region.union(&case) };
        }
        preimage(body, self.value, tested, region).map(Lattice::of_range)
    }

    pub fn given(&mut self, test: Value, outcome: bool) -> Lattice {
        let (f, value) = (self.f, self.value);
        let combine = &|first: Lattice, second: Lattice, both_hold: bool| match both_hold {
            true => first.meet(second),
            false => first.join(&second, f.module, f.body.ty(value)),
        };
        let of_test = &mut |test, outcome| self.given_test(test, outcome);
        Learner { body: f.body, subject: Some(value), of_test, combine }
            .learn((test, outcome))
            .unwrap_or(Lattice::Anything)
    }

    fn given_test(&mut self, test: Value, outcome: bool) -> Option<Lattice> {
        let (f, value) = (self.f, self.value);
        if test == value {
            return Some(Lattice::of_outcome(Some(outcome)));
        }
        if let (Op::ICmp(predicate), &[a, b]) = f.body.def(test) {
            let predicate = predicate.inverse_if(!outcome);
            return self.compared(predicate, a, b).or_else(|| self.compared(predicate.swapped(), b, a));
        }
        if let Some((op, signed, a, b)) = as_field(f.body, test, 1).and_then(|call| as_checked(f.body, call)) {
            let safe = ConstantRange::exact_no_wrap_region(wrapping(op)?, &f.ctx.as_int(b)?, signed);
            return (a == value).then(|| Lattice::of_range(if outcome { safe.inverse() } else { safe }));
        }
        if f.body.matches(test, Op::Cast(CastOp::Trunc)) == Some([value]) {
            let width = f.ctx.int_width(f.body.ty(value))?;
            if f.body.flags(test).contains(Flags::NUW) {
                return Some(Lattice::of_range(ConstantRange::single(&ApInt::from_u64(width, outcome.into()))));
            }
            // An odd number is not 0, and an even one not -1.
            let excluded = if outcome { ApInt::zero(width) } else { ApInt::all_ones(width) };
            return Some(Lattice::of_range(ConstantRange::single(&excluded).inverse()));
        }
        None
    }

    fn is_bounded_by(&self, side: Value) -> bool {
        side == self.value || inputs(self.f.body, side).contains(&self.value)
    }

    fn compared(&mut self, predicate: IntPredicate, side: Value, bound: Value) -> Option<Lattice> {
        let ctx = self.f.ctx;
        require(self.is_bounded_by(side))?;
        let ty = self.f.body.ty(side);
        let Some(width) = ctx.int_width(ty) else {
            // Other equal pointers may differ in what they may access.
            let null = bound.as_const().filter(|&bound| ctx.is_zero(bound) && ty.is_pointer())?;
            return match predicate {
                IntPredicate::Eq if !self.f.memory().null_is_valid(ty) => Some(Lattice::Constant(null)),
                IntPredicate::Ne | IntPredicate::Ugt => Some(Lattice::NonNull),
                _ => None,
            };
        };
        let region = match ctx.as_int(bound) {
            Some(bound) => ConstantRange::exact_region(predicate, &bound),
            // A poison lane of a bound makes only that lane of the condition poison.
            None => ConstantRange::allowed_region(predicate, &(self.bounds)(bound).range(ctx, width)),
        };
        preimage(self.f.body, self.value, side, region).map(Lattice::of_range)
    }
}
