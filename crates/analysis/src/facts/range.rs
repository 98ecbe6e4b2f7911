//! Ranges, and whether arithmetic overflows.
//!
//! A value of up to 64 bits has its range in its fact. The search here serves wider ones, and helps to make the facts
//! of the less common operations.

use hone_ir::{ApInt, BinaryOp, CastOp, IntPredicate, Intrinsic, Op, Value, require};
use hone_num::{ConstantRange, Overflow, Prefer, WrappingOp};

use super::{Facts, MAX_DEPTH, THREE_STEPS_LEFT};
use crate::pattern::{as_icmp, as_min_max, as_neg};
use crate::ranges;

/// Ranges cost more than bits and seldom come from afar.
const FIRST_DEPTH: u32 = THREE_STEPS_LEFT;

impl Facts<'_> {
    /// Of an integer or a vector of them. Where two ranges would do, it is the one that suits the given order.
    pub fn range(&self, value: Value, signed: bool) -> ConstantRange {
        self.fact(value).map_or_else(|| self.wide_range(value, signed), |fact| fact.range(signed))
    }

    fn wide_range(&self, value: Value, signed: bool) -> ConstantRange {
        let range = self.range_within(value, signed, FIRST_DEPTH);
        if value.is_const() {
            return range;
        }
        match self.known_bits(value) {
            known if known.is_unknown() => range,
            known if range.is_full() => known.range(signed),
            known => range.intersect_preferring(&known.range(signed), Prefer::order(signed)),
        }
    }

    pub(super) fn range_within(&self, value: Value, signed: bool, depth: u32) -> ConstantRange {
        if let Some(fact) = self.fact_within(value, depth) {
            return fact.range(signed);
        }
        if let Some(int) = self.int(value) {
            return ConstantRange::single(&int);
        }
        let width = self.width(value);
        let prefer = Prefer::order(signed);
        if let Some(lanes) = self.constant_lanes(value) {
            let of_lane = |&lane: &Value| match self.number(lane) {
                Some(int) => ConstantRange::single(&int),
                None => ConstantRange::full(width),
            };
            let all = lanes.iter().map(of_lane).reduce(|a, b| a.union_preferring(&b, prefer));
            return all.unwrap_or(ConstantRange::full(width));
        }
        let is_opaque = depth >= MAX_DEPTH || matches!(self.body.op(value), Op::Leaf | Op::Load(_));
        let defined = if is_opaque { None } else { self.defined_range(value, signed, width, depth) };
        let mut range = defined.unwrap_or_else(|| ConstantRange::full(width));
        if let Some(declared) = self.declared_range(value) {
            range = range.intersect_preferring(&declared, prefer);
        }
        self.each_condition(value, |test, outcome| {
            if let Some(learnt) = self.range_from_test(value, test, outcome) {
                range = range.intersect_preferring(&learnt, prefer);
            }
        });
        // What is known contradicts itself only for poison, or in code that never runs.
        if range.is_empty() { ConstantRange::full(width) } else { range }
    }

    pub(super) fn defined_range(&self, value: Value, signed: bool, width: u32, depth: u32) -> Option<ConstantRange> {
        use BinaryOp::*;
        let of = |operand, signed| self.range_within(operand, signed, depth + 1);
        self.note_operands(value);
        // A select is a minimum or maximum only if it yields the values that it compared.
        if let Some((predicate, a, b)) = as_min_max(self.body, value)
            && (self.body.op(value) != Op::Select || self.same(a, a) && self.same(b, b))
        {
            let signed = predicate.is_signed();
            let (a, b) = (of(a, signed), of(b, signed));
            return Some(if predicate.is_less() { a.minimum(&b, signed) } else { a.maximum(&b, signed) });
        }
        let negates = |negation, x| as_neg(self.body, negation) == Some(x) && self.same(x, x);
        Some(match self.body.def(value) {
            // `x & -x` has at most one bit.
            (Op::Binary(And), &[a, b]) if negates(a, b) || negates(b, a) => {
                ConstantRange::inclusive(ApInt::zero(width), ApInt::signed_min(width))
            }
            (Op::Binary(op), &[a, b]) => {
                let signed = matches!(op, SDiv | SRem | AShr) || signed && matches!(op, Add | Sub | Mul | Xor);
                ranges::binary(op, self.body.flags(value), &of(a, signed), &of(b, signed && op != AShr))
            }
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)), &[source]) => {
                let signed = op == CastOp::SExt || op == CastOp::Trunc && signed;
                ranges::resize(op, self.body.flags(value), of(source, signed), width)
            }
            // An infinity gives poison, so the largest finite number is a bound.
            (Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)), &[source]) => {
                let largest = hone_ir::Float::largest(self.ctx.float_format(self.body.ty(source))?);
                let (limit, _) = largest.to_int(width, op == CastOp::FpToSi, hone_num::Round::TowardZero)?;
                ConstantRange::inclusive(if op == CastOp::FpToSi { -&limit } else { ApInt::zero(width) }, limit)
            }
            (Op::Call(_), _) if self.body.intrinsic(value) == Some(Intrinsic::Vscale) => self.vscale_range(width),
            (Op::Call(_), _) if let Some(range) = ranges::intrinsic(self.body, value, &mut &of) => range,
            // A phi seldom has a range that its bits do not tell.
            (Op::Phi, inputs) if depth > FIRST_DEPTH || !inputs.iter().any(|input| input.is_const()) => return None,
            (Op::Select, &[condition, a, b]) if let Some(range) = self.magnitude_range(condition, a, b) => range,
            _ => self.range_of_choices(value, signed, width, depth)?,
        })
    }

    fn range_of_choices(&self, value: Value, signed: bool, width: u32, depth: u32) -> Option<ConstantRange> {
        let prefer = Prefer::order(signed);
        let mut all = ConstantRange::empty(width);
        for choice in self.choices(value, depth)? {
            let mut range = choice.facts.range_within(choice.value, signed, choice.depth);
            if let Some(learnt) = choice.guard.and_then(|guard| self.range_given(choice.value, guard))
                && choice.trusts_guard(value)
            {
                range = range.intersect_preferring(&learnt, prefer);
            }
            all = all.union_preferring(&range, prefer);
            require(!all.is_full())?;
        }
        Some(all)
    }

    /// A select between `x` and `-x` on the sign of `x`.
    fn magnitude_range(&self, condition: Value, a: Value, b: Value) -> Option<ConstantRange> {
        let (x, negation, negated_if) = if as_neg(self.body, a) == Some(b) { (b, a, true) } else { (a, b, false) };
        as_icmp(self.body, condition)?;
        require(as_neg(self.body, negation) == Some(x) && self.same(x, x))?;
        let zero = ConstantRange::single(&ApInt::zero(self.width(x)));
        let negated = zero.sub(&self.range_given(x, (condition, negated_if))?, self.no_wrap(negation));
        Some(negated.union(&self.range_given(x, (condition, !negated_if))?))
    }

    pub(super) fn vscale_range(&self, width: u32) -> ConstantRange {
        let (least, most) = self.vscale_bounds().unwrap_or((1, None));
        let fitted =
            |count: u32| Some(ApInt::from_u64(width, count.into())).filter(|int| int.low_u64() == count.into());
        match fitted(least) {
            Some(least) => ConstantRange::inclusive(least, most.and_then(fitted).unwrap_or(ApInt::all_ones(width))),
            None => ConstantRange::full(width),
        }
    }

    /// Whether `op` on `a` and `b` leaves the signed or unsigned range of their type.
    pub fn overflow(&self, op: WrappingOp, a: Value, b: Value, signed: bool) -> Overflow {
        let facts = self.fact(b).and_then(|right| Some((self.fact(a)?, right)));
        let by_range = match &facts {
            Some((left, right)) => left.overflow(op, right, signed),
            None => self.range(a, signed).overflow(op, &self.range(b, signed), signed),
        };
        if by_range != Overflow::Maybe {
            return by_range;
        }
        // The signed bounds of a fact hold all that its sign bits tell.
        let sign_bits = |value: Value| if facts.is_some() { 1 } else { self.sign_bits(value) };
        let is_safe = match (op, signed) {
            (WrappingOp::Sub, false) => {
                let is_guarded = || self.related_by_conditions(IntPredicate::Uge, a, b) == Some(true);
                !b.is_const() && (self.holds(IntPredicate::Uge, a, b) || is_guarded())
            }
            (WrappingOp::Add | WrappingOp::Sub, true) => {
                // `a - a % n` lies between zero and `a`.
                let is_remainder =
                    || self.body.matches(b, Op::Binary(BinaryOp::SRem)).is_some_and(|[x, _]| self.same(x, a));
                sign_bits(b) > 1 && sign_bits(a) > 1 || op == WrappingOp::Sub && is_remainder()
            }
            (WrappingOp::Mul, true) => sign_bits(a) + sign_bits(b) > self.width(a) + 1,
            (WrappingOp::Shl, true) => self.range(b, false).max(false).limited(u32::MAX) < sign_bits(a),
            _ => false,
        };
        if is_safe { Overflow::Never } else { Overflow::Maybe }
    }
}
