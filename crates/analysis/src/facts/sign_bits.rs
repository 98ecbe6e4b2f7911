//! Copies of the sign bit, and powers of two.

use hone_ir::{BinaryOp, CastOp, Flags, Intrinsic, Op, Value, require};

use super::{Facts, MAX_DEPTH, TWO_STEPS_LEFT};
use crate::pattern::{as_icmp, as_neg, as_recurrence};

impl Facts<'_> {
    /// At least so many leading bits equal the sign bit, which counts too.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.signs(value, 0)
    }

    pub(super) fn signs(&self, value: Value, depth: u32) -> u32 {
        let stored = self.fact_within(value, depth).map(|fact| fact.sign_bits());
        // A stored fact shows copies of the sign through its bounds, which these operations may lose.
        let may_have_more = matches!(self.body.op(value), Op::Binary(BinaryOp::Shl) | Op::Cast(CastOp::BitCast));
        if let Some(count) = stored.filter(|_| !may_have_more) {
            return count;
        }
        if let Some(int) = self.int(value) {
            return int.sign_bits();
        }
        if let Some(lanes) = self.constant_lanes(value) {
            let count = |&lane: &Value| self.int(lane).map_or(1, |int| int.sign_bits());
            return lanes.iter().map(count).min().unwrap_or(1);
        }
        let width = self.width(value);
        let defined = if depth < MAX_DEPTH { self.defined_signs(value, width, depth) } else { None };
        let count = defined.unwrap_or(1).clamp(1, width);
        if count == width {
            return count;
        }
        let declared = self.declared_range(value).map_or(1, |range| range.min_sign_bits());
        let by_bits = stored.unwrap_or_else(|| self.bits(value, depth).min_sign_bits());
        count.max(declared).max(by_bits)
    }

    /// What the operation that defines the value tells.
    fn defined_signs(&self, value: Value, width: u32, depth: u32) -> Option<u32> {
        use BinaryOp::*;
        let of = |operand| self.signs(operand, depth + 1);
        // The lesser count of two values. If the second has nothing to tell, the first is not asked.
        let common = |a, b| Some(of(b)).filter(|&count| count > 1).map(|count| count.min(of(a)));
        let amount = |operand| self.int(operand).and_then(|int| int.shift_amount());
        match self.body.def(value) {
            (Op::Cast(CastOp::SExt), &[source]) => Some(of(source) + width - self.width(source)),
            (Op::Cast(CastOp::Trunc), &[source]) => of(source).checked_sub(self.width(source) - width),
            // Each part of 0 or -1 is 0 or -1.
            (Op::Cast(CastOp::BitCast), &[source]) => {
                let from = self.ctx.int_width(self.body.ty(source)).filter(|from| from.is_multiple_of(width))?;
                (of(source) == from).then_some(width)
            }
            (Op::Binary(AShr), &[a, b]) => Some(of(a) + amount(b).unwrap_or(0)),
            (Op::Binary(Shl), &[a, b]) => match self.body.matches(a, Op::Cast(CastOp::ZExt)) {
                // The added zeros are all shifted out, so they may as well be copies of the sign.
                Some([source]) if amount(b)? + self.width(source) >= width => {
                    (of(source) + width - self.width(source)).checked_sub(amount(b)?)
                }
                _ => of(a).checked_sub(amount(b)?),
            },
            (Op::Binary(And | Or | Xor), &[a, b]) => common(a, b),
            (Op::Binary(op @ (Add | Sub)), &[a, b]) => {
                let count = common(a, b)?;
                let is_decrement = op == Add && self.ctx.is_all_ones(b);
                let non_negative = if is_decrement { Some(a) } else { as_neg(self.body, value) };
                // `x - 1` and `-x` are 0 or -1 if `x` is 0 or 1, and cannot overflow if `x` is not negative. Otherwise
                // a carry may cost one bit.
                match non_negative.map(|operand| self.bits(operand, depth + 1)) {
                    Some(known) if known.max_active_bits() <= 1 => Some(width),
                    Some(known) if known.is_non_negative() => Some(count),
                    _ => Some(count - 1),
                }
            }
            // A product has at most as many significant bits as its factors together.
            (Op::Binary(Mul), &[a, b]) => {
                let right = of(b);
                require(right > 1)?;
                (right + of(a)).checked_sub(width + 1)
            }
            (Op::Binary(SDiv), &[a, b]) => {
                let dividend = of(a);
                let divisor = self.int(b).filter(|divisor| divisor.is_positive())?;
                Some(dividend + divisor.active_bits() - 1)
            }
            // A remainder is no farther from zero than the dividend, and nearer than the divisor.
            (Op::Binary(SRem), &[a, b]) => {
                let bound = self.int(b).filter(|divisor| divisor.is_positive());
                Some(of(a).max(bound.map_or(1, |divisor| divisor.minus_one().sign_bits())))
            }
            (Op::Call(_), &[a, b, ..]) if let Some(intrinsic) = self.body.intrinsic(value) => match intrinsic {
                Intrinsic::Abs => Some(of(a) - 1),
                Intrinsic::Scmp | Intrinsic::Ucmp => Some(width - 1),
                Intrinsic::Umin | Intrinsic::Umax => common(a, b),
                // A clamp is narrower than its input.
                Intrinsic::Smin | Intrinsic::Smax => {
                    common(a, b).max(Some(self.range_within(value, true, TWO_STEPS_LEFT).min_sign_bits()))
                }
                _ => None,
            },
            _ => self.choices(value, depth)?.iter().try_fold(width, |least, choice| {
                Some(least.min(choice.facts.signs(choice.value, choice.depth))).filter(|&count| count > 1)
            }),
        }
    }

    /// Whether exactly one bit is set, or with `or_zero` at most one.
    pub fn is_power_of_two(&self, value: Value, or_zero: bool) -> bool {
        self.power_of_two(value, or_zero, 0)
    }

    pub(super) fn power_of_two(&self, value: Value, or_zero: bool, depth: u32) -> bool {
        if let Some(lanes) = self.constant_lanes(value) {
            let fits =
                |&lane: &Value| self.int(lane).is_some_and(|int| int.is_power_of_two() || or_zero && int.is_zero());
            return lanes.iter().all(fits);
        }
        if depth < MAX_DEPTH && self.defined_power_of_two(value, or_zero, depth) {
            return true;
        }
        let mut counted = false;
        self.each_condition(value, |test, outcome| counted |= self.counts_one_bit(value, or_zero, (test, outcome)));
        let has_one_candidate = || depth == 0 && self.bits(value, 0).max_population() <= 1;
        counted || has_one_candidate() && (or_zero || self.non_zero(value, 0)) || or_zero && self.width(value) == 1
    }

    /// Whether the guard compares `ctpop(value)` so that it is one, or at most one.
    fn counts_one_bit(&self, value: Value, or_zero: bool, guard: (Value, bool)) -> bool {
        let Some((_, count, _)) = as_icmp(self.body, guard.0) else { return false };
        if self.body.matches_intrinsic(count, Intrinsic::Ctpop) != Some([value]) {
            return false;
        }
        let Some(range) = self.range_given(count, guard) else { return false };
        range.max(false).limited(2) <= 1 && (or_zero || !range.contains_zero())
    }

    fn defined_power_of_two(&self, value: Value, or_zero: bool, depth: u32) -> bool {
        use BinaryOp::*;
        let of = |operand| self.power_of_two(operand, or_zero, depth + 1);
        // The bit cannot be shifted out, or zero will do.
        let keeps_bits = |inst| or_zero || self.body.flags(inst).intersects(Flags::NO_WRAP | Flags::EXACT);
        match self.body.def(value) {
            (Op::Cast(CastOp::ZExt), &[source]) => of(source),
            (Op::Cast(CastOp::Trunc), &[source]) => (or_zero || self.has(value, Flags::NUW)) && of(source),
            // To shift a bit out from the far end takes an amount that makes poison.
            (Op::Binary(Shl), &[a, _]) => self.int(a).is_some_and(|a| a.is_one()) || keeps_bits(value) && of(a),
            (Op::Binary(LShr), &[a, _]) => self.int(a).is_some_and(|a| a.is_signed_min()) || keeps_bits(value) && of(a),
            (Op::Binary(UDiv), &[a, _]) => self.has(value, Flags::EXACT) && of(a),
            (Op::Binary(Mul), &[a, b]) => of(b) && of(a) && (or_zero || self.non_zero(value, depth)),
            (Op::Binary(And), &[a, b]) => {
                // `x & -x` is the lowest set bit of `x`.
                let is_lowest_bit = |x, other| {
                    let is_negation = as_neg(self.body, other).is_some_and(|negated| self.same(negated, x));
                    is_negation && (or_zero || self.non_zero(x, depth + 1))
                };
                or_zero && (of(b) || of(a)) || is_lowest_bit(a, b) || is_lowest_bit(b, a)
            }
            // `(-1 >> n) + 1`, which wraps to zero if `n` is zero.
            (Op::Binary(Add), &[a, b]) => {
                let is_mask =
                    self.body.matches(a, Op::Binary(LShr)).is_some_and(|[ones, _]| self.ctx.is_all_ones(ones));
                is_mask && self.ctx.is_one(b) && (or_zero || self.has(value, Flags::NUW))
            }
            // By induction: it starts as one bit, and each step only moves that.
            (Op::Phi, _)
                if let Some(loop_) = as_recurrence(self.body, value)
                    && matches!(loop_.op, Shl | LShr | Mul | UDiv) =>
            {
                let anywhere =
                    |operand, or_zero| self.in_any_iteration().power_of_two(operand, or_zero, TWO_STEPS_LEFT);
                depth < TWO_STEPS_LEFT
                    && keeps_bits(loop_.update)
                    && anywhere(loop_.start, or_zero)
                    && (loop_.op.is_shift() || anywhere(loop_.step, false))
            }
            (Op::Call(_), &[a, b, ..]) if let Some(intrinsic) = self.body.intrinsic(value) => match intrinsic {
                Intrinsic::Umin | Intrinsic::Umax | Intrinsic::Smin | Intrinsic::Smax => of(b) && of(a),
                Intrinsic::Bswap | Intrinsic::Bitreverse | Intrinsic::Abs => of(a),
                Intrinsic::Fshl | Intrinsic::Fshr => self.same(a, b) && of(a),
                _ => false,
            },
            _ if self.body.intrinsic(value) == Some(Intrinsic::Vscale) => self.vscale_bounds().is_some(),
            _ => self.choices(value, depth).is_some_and(|choices| {
                choices.iter().all(|choice| choice.facts.power_of_two(choice.value, or_zero, choice.depth))
            }),
        }
    }
}
