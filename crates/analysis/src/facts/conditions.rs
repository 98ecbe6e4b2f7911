//! What a condition tells of a value.

use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Op, Value, require};
use hone_num::{ConstantRange, Constraint, KnownBits};

use super::cache::Limits;
use super::{Facts, ONE_STEP_LEFT};
use crate::conditions::{Learner, Outcome, inputs, preimage};
use crate::pattern::as_icmp;

impl Facts<'_> {
    /// A quick test that fails only for a condition that says nothing of the value.
    #[inline]
    pub(super) fn may_tell_of(&self, condition: Value, value: Value) -> bool {
        let is_near = |side: Value| match self.body.def(side) {
            _ if side == value => true,
            (Op::Binary(_), &[a, b]) => {
                [a, b].iter().any(|&part| part == value || self.body.op(part) == Op::Cast(CastOp::PtrToInt))
            }
            (Op::Cast(_), &[source]) => source == value,
            _ => false,
        };
        match self.body.def(condition) {
            _ if value.is_const() => false,
            (Op::ICmp(_), &[a, b]) => condition == value || is_near(a) || is_near(b),
            _ => true,
        }
    }

    /// What the outcome of a condition tells of a value of up to 64 bits.
    pub(super) fn constraint_given(&self, value: Value, guard: (Value, bool)) -> Option<Constraint> {
        let (condition, outcome) = guard;
        require(self.may_tell_of(condition, value))?;
        let width = self.width(value);
        let unknown = || KnownBits::unknown(width);
        if as_icmp(self.body, condition).is_some_and(|(_, a, b)| a == value || b == value) {
            return Some(Constraint::new(&unknown(), &self.range_from_test(value, condition, outcome)?));
        }
        if condition == value {
            return Some(Constraint::new(&unknown(), &ConstantRange::single(&ApInt::from_bool(outcome))));
        }
        match (self.bits_given(value, guard), self.range_given(value, guard)) {
            (None, None) => None,
            (bits, range) => {
                Some(Constraint::new(&bits.unwrap_or_else(unknown), &range.unwrap_or(ConstantRange::full(width))))
            }
        }
    }

    /// What the outcome of a condition tells, from what `of_test` learns of each of the comparisons that it is made of.
    #[inline]
    pub(super) fn learn<T>(
        &self,
        whole: Outcome,
        of_test: &mut dyn FnMut(Value, bool) -> Option<T>,
        combine: &dyn Fn(T, T, bool) -> T,
    ) -> Option<T> {
        Learner { body: self.body, subject: None, of_test, combine }.learn(whole)
    }

    pub(super) fn bits_given(&self, value: Value, guard: (Value, bool)) -> Option<KnownBits> {
        let combine = |a: KnownBits, b: KnownBits, both| if both { a.both(&b) } else { a.either(&b) };
        self.learn(guard, &mut |test, outcome| self.bits_from_test(value, test, outcome), &combine)
    }

    pub(super) fn range_given(&self, value: Value, guard: (Value, bool)) -> Option<ConstantRange> {
        let combine = |a: ConstantRange, b: ConstantRange, both| if both { a.intersect(&b) } else { a.union(&b) };
        self.learn(guard, &mut |test, outcome| self.range_from_test(value, test, outcome), &combine)
    }

    /// An integer constant, or null as the integer zero.
    pub(super) fn number(&self, value: Value) -> Option<ApInt> {
        self.int(value).or_else(|| self.ctx.is_zero(value).then(|| ApInt::zero(self.width(value))))
    }

    /// The range that one side of a comparison lies in, if the predicate holds.
    fn region(&self, test: Value, predicate: IntPredicate, other: Value) -> ConstantRange {
        match self.number(other) {
            Some(bound) if self.has(test, Flags::SAMESIGN) => {
                let sign = IntPredicate::Slt.inverse_if(!bound.is_negative());
                let half = ConstantRange::exact_region(sign, &ApInt::zero(bound.width()));
                ConstantRange::exact_region(predicate, &bound).intersect(&half)
            }
            Some(bound) => ConstantRange::exact_region(predicate, &bound),
            // A bound may be a select on another test, and so on without end.
            None if self.is_bound => {
                self.note(Limits::DEPTH);
                ConstantRange::allowed_region(predicate, &ConstantRange::full(self.width(other)))
            }
            // Two values may be each other's bounds, so what the guards of the other say is left out.
            None => {
                let plain = Facts { at: None, is_bound: true, ..*self };
                let other = plain.range_within(other, predicate.is_signed(), ONE_STEP_LEFT);
                ConstantRange::allowed_region(predicate, &other)
            }
        }
    }

    /// What a single test tells of a value that it compares, or that is an operand of what it compares.
    pub(super) fn range_from_test(&self, value: Value, test: Value, outcome: bool) -> Option<ConstantRange> {
        if let Some([source]) = self.body.matches(test, Op::Cast(CastOp::Trunc)) {
            let zero = ConstantRange::single(&ApInt::zero(self.width(value)));
            return (source == value && outcome).then(|| zero.inverse());
        }
        let (predicate, a, b) = as_icmp(self.body, test).filter(|_| !value.is_const())?;
        let predicate = predicate.inverse_if(!outcome);
        for (predicate, side, other) in [(predicate, a, b), (predicate.swapped(), b, a)] {
            if side == value {
                return Some(self.region(test, predicate, other));
            }
            if inputs(self.body, side).contains(&value)
                && let Some(range) = preimage(self.body, value, side, self.region(test, predicate, other))
            {
                return Some(range);
            }
        }
        None
    }

    /// The same for bits: those that the test gives to `value op other` are traced back to the value.
    pub(super) fn bits_from_test(&self, value: Value, test: Value, outcome: bool) -> Option<KnownBits> {
        let width = self.width(value);
        if self.body.matches(test, Op::Cast(CastOp::Trunc)) == Some([value]) || test == value {
            let mut known = KnownBits::unknown(width);
            if self.has(test, Flags::NUW) {
                known.zero = ApInt::all_ones(width);
            }
            known.set_bit(0, outcome);
            return Some(known);
        }
        let (predicate, side, bound) = as_icmp(self.body, test)?;
        let from_range = || self.range_from_test(value, test, outcome).map(|range| range.known_bits());
        let Some(bound) = self.number(bound).filter(|_| side != value) else { return from_range() };
        let result = ConstantRange::exact_region(predicate.inverse_if(!outcome), &bound).known_bits();
        let is_value = |operand: Value| {
            operand == value
                || self.body.matches(operand, Op::Cast(CastOp::PtrToInt)) == Some([value])
                    && self.width(operand) == width
        };
        let (op, other) = match self.body.def(side) {
            (Op::Binary(op), &[a, b]) if is_value(a) => (op, b),
            (Op::Binary(op), &[a, b]) if is_value(b) && op.is_commutative() => (op, a),
            (Op::Cast(CastOp::Trunc), &[source]) if source == value => {
                return Some(result.map(|bits| bits.zext(width)));
            }
            _ => return is_value(side).then_some(result),
        };
        let other = self.int(other).map_or_else(|| KnownBits::unknown(width), |int| KnownBits::constant(&int));
        let amount = other.as_constant().and_then(ApInt::shift_amount);
        Some(match (op, amount) {
            (BinaryOp::And, _) => {
                // One tested bit that differs from the bound's is known too.
                let differs = predicate.inverse_if(!outcome) == IntPredicate::Ne && bound.is_subset_of(&other.one);
                match other.as_constant().filter(|mask| differs && mask.is_power_of_two()) {
                    Some(mask) => KnownBits { one: mask ^ &bound, zero: bound },
                    None => KnownBits { zero: result.zero & other.one, one: result.one },
                }
            }
            (BinaryOp::Or, _) => KnownBits { zero: result.zero, one: result.one & other.zero },
            (BinaryOp::Xor, _) => result.xor(&other),
            (BinaryOp::Shl, Some(amount)) => result.map(|bits| bits.lshr(amount)),
            (BinaryOp::LShr | BinaryOp::AShr, Some(amount)) => result.map(|bits| bits.shl(amount)),
            _ => return from_range(),
        })
    }
}
