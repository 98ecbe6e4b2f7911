//! The fact of each common operation's result. Operands for which it is poison are left out.

use super::Fact;
use crate::{NoWrap, Overflow, WrappingOp};

/// The least and the greatest result of exact arithmetic.
type Interval = (i128, i128);

/// Stands for any larger product, and leaves room for a subtraction.
const HUGE: u128 = 1 << 126;

#[inline]
fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

impl Fact {
    #[inline]
    fn of_bits(width: u32, zero: u64, one: u64) -> Fact {
        let any = Fact::unknown(width);
        Fact { zero: zero & any.mask(), one: one & any.mask(), ..any }
    }

    /// All that the type can hold in one order.
    #[inline]
    fn limits(&self, signed: bool) -> Interval {
        let greatest = i128::from(self.mask() >> u32::from(signed));
        (if signed { !greatest } else { 0 }, greatest)
    }

    /// The exact results with the operands read in one order. For `Shl`, `other` holds only valid amounts.
    #[inline]
    fn exact(&self, op: WrappingOp, other: &Fact, signed: bool) -> Interval {
        let ends = |fact: &Fact| match signed {
            true => (i128::from(fact.smin), i128::from(fact.smax)),
            false => (i128::from(fact.umin), i128::from(fact.umax)),
        };
        let ((a, b), (c, d)) = (ends(self), ends(other));
        match op {
            WrappingOp::Add => (a + c, b + d),
            WrappingOp::Sub => (a - d, b - c),
            WrappingOp::Mul if signed => {
                let corners = [a * c, a * d, b * c, b * d];
                corners.into_iter().fold((i128::MAX, i128::MIN), |(low, high), one| (low.min(one), high.max(one)))
            }
            WrappingOp::Mul => {
                let product = |x: u64, y: u64| (u128::from(x) * u128::from(y)).min(HUGE) as i128;
                (product(self.umin, other.umin), product(self.umax, other.umax))
            }
            WrappingOp::Shl => {
                let (near, far) = (other.umin, other.umax);
                (a << if a < 0 { far } else { near }, b << if b < 0 { near } else { far })
            }
        }
    }

    /// Takes in that the value is one of an interval's, wrapped.
    #[inline]
    fn clip_wrapped(&mut self, (least, greatest): Interval) {
        if least <= greatest && greatest < HUGE as i128 && greatest.abs_diff(least) < self.mask().into() {
            self.clip(least as u64 & self.mask(), greatest as u64 & self.mask());
        }
    }

    /// Adds the bounds of `left op right` to its known bits.
    #[inline(always)]
    fn bounded(mut self, op: WrappingOp, left: &Fact, right: &Fact, no_wrap: NoWrap) -> Fact {
        for signed in [false, true] {
            let (mut exact, limits) = (left.exact(op, right, signed), self.limits(signed));
            if no_wrap.covers(signed) {
                exact = (exact.0.max(limits.0), exact.1.min(limits.1));
            }
            self.clip_wrapped(exact);
        }
        self.tightened()
    }

    /// Whether `self op other` wraps in the given order. Oversized shift amounts are left out.
    #[inline]
    pub fn overflow(&self, op: WrappingOp, other: &Fact, signed: bool) -> Overflow {
        let other = if op == WrappingOp::Shl { other.as_amount(self.width - 1) } else { *other };
        let ((least, greatest), limits) = (self.exact(op, &other, signed), self.limits(signed));
        if limits.0 <= least && greatest <= limits.1 {
            Overflow::Never
        } else if op == WrappingOp::Shl {
            Overflow::Maybe
        } else if greatest < limits.0 {
            Overflow::AlwaysLow
        } else if least > limits.1 {
            Overflow::AlwaysHigh
        } else {
            Overflow::Maybe
        }
    }

    /// The bits of `self + other + carry`, given the bits of `other`.
    #[inline]
    fn sum_bits(&self, zero: u64, one: u64, carry: u64) -> Fact {
        // Carries grow with the operands, so one that is the same in the least and the greatest sum is known.
        let least = self.one.wrapping_add(one).wrapping_add(carry);
        let greatest = (!self.zero).wrapping_add(!zero).wrapping_add(carry);
        let known = (self.zero | self.one) & (zero | one) & !(least ^ greatest);
        Fact::of_bits(self.width, !least & known, least & known)
    }

    pub fn add(&self, other: &Fact, no_wrap: NoWrap) -> Fact {
        self.sum_bits(other.zero, other.one, 0).bounded(WrappingOp::Add, self, other, no_wrap)
    }

    pub fn sub(&self, other: &Fact, no_wrap: NoWrap) -> Fact {
        self.sum_bits(other.one, other.zero, 1).bounded(WrappingOp::Sub, self, other, no_wrap)
    }

    pub fn mul(&self, other: &Fact, no_wrap: NoWrap) -> Fact {
        // The first unknown bit of one factor reaches the product above the other's trailing zeros.
        let reach = |a: &Fact, b: &Fact| (a.zero | a.one).trailing_ones() + b.min_trailing_zeros();
        let known = low_bits(reach(self, other).min(reach(other, self)));
        let product = self.one.wrapping_mul(other.one);
        Fact::of_bits(self.width, !product & known, product & known).bounded(WrappingOp::Mul, self, other, no_wrap)
    }

    /// The result of a bitwise operation has the copies of the sign bit that both operands have.
    #[inline]
    fn bitwise(&self, other: &Fact, zero: u64, one: u64) -> Fact {
        let smax = (self.mask() >> 1 >> (self.sign_bits().min(other.sign_bits()) - 1)) as i64;
        Fact { smin: !smax, smax, ..Fact::of_bits(self.width, zero, one) }
    }

    pub fn and(&self, other: &Fact) -> Fact {
        let bits = self.bitwise(other, self.zero | other.zero, self.one & other.one);
        Fact { umax: self.umax.min(other.umax), ..bits }.tightened()
    }

    pub fn or(&self, other: &Fact) -> Fact {
        let bits = self.bitwise(other, self.zero & other.zero, self.one | other.one);
        Fact { umin: self.umin.max(other.umin), ..bits }.tightened()
    }

    pub fn xor(&self, other: &Fact) -> Fact {
        if other.one == other.mask() {
            return self.not();
        }
        let known = (self.zero | self.one) & (other.zero | other.one);
        let one = (self.one ^ other.one) & known;
        self.bitwise(other, known ^ one, one).tightened()
    }

    pub fn not(&self) -> Fact {
        let (umin, umax) = (self.umax ^ self.mask(), self.umin ^ self.mask());
        Fact { zero: self.one, one: self.zero, umin, umax, smin: !self.smax, smax: !self.smin, width: self.width }
    }

    /// The shift amounts up to `limit`. Only the bits and the unsigned bounds of the result count.
    #[inline]
    fn as_amount(&self, limit: u32) -> Fact {
        let limit = u64::from(limit.min(self.width - 1));
        Fact { umin: self.umin.min(limit), umax: self.umax.min(limit), ..*self }
    }

    /// The bits that are known whichever amount `by` is given.
    #[inline]
    fn for_each_amount(&self, by: impl Fn(u32) -> (u64, u64)) -> Fact {
        let (mut zero, mut one) = by(self.umin as u32);
        for amount in self.umin + 1..self.umax + 1 {
            if (zero | one) & self.mask() == 0 {
                break;
            }
            if amount & self.zero == 0 && amount & self.one == self.one {
                let shifted = by(amount as u32);
                (zero, one) = (zero & shifted.0, one & shifted.1);
            }
        }
        Fact::of_bits(self.width, zero, one)
    }

    pub fn shl(&self, amount: &Fact, no_wrap: NoWrap) -> Fact {
        let spare = 64 - self.width;
        let mut limit = self.width;
        if no_wrap.unsigned {
            limit = self.umin.leading_zeros() - spare;
        }
        if no_wrap.signed && (self.smin > 0 || self.smax < 0) {
            let nearest_zero = if self.smin > 0 { self.smin } else { !self.smax };
            limit = limit.min(nearest_zero.leading_zeros() - spare - 1);
        }
        let amount = amount.as_amount(limit);
        let mut bits = amount.for_each_amount(|by| (!(!self.zero << by), self.one << by));
        if no_wrap.signed {
            // Every bit that leaves equals the sign, and under `nuw` too it is zero.
            let leaving = !(self.mask() >> amount.umin);
            if self.zero & leaving != 0 || no_wrap.unsigned && amount.umin > 0 {
                bits.zero |= self.sign_bit();
            } else if self.one & leaving != 0 {
                bits.one |= self.sign_bit();
            }
        }
        bits.bounded(WrappingOp::Shl, self, &amount, no_wrap)
    }

    /// The amounts that shift out no set bit, if the shift is exact.
    #[inline]
    fn right_amount(&self, amount: &Fact, exact: bool) -> Fact {
        amount.as_amount(if exact { self.one.trailing_zeros() } else { self.width })
    }

    pub fn lshr(&self, amount: &Fact, exact: bool) -> Fact {
        let amount = self.right_amount(amount, exact);
        let bits = amount.for_each_amount(|by| (!((!self.zero & self.mask()) >> by), self.one >> by));
        let umin = (self.umin >> amount.umax).max(u64::from(exact && self.is_non_zero()));
        Fact { umin, umax: self.umax >> amount.umin, ..bits }.tightened()
    }

    pub fn ashr(&self, amount: &Fact, exact: bool) -> Fact {
        let amount = self.right_amount(amount, exact);
        let (zero, one) = (self.sign_extend(self.zero), self.sign_extend(self.one));
        let bits = amount.for_each_amount(|by| ((zero >> by) as u64, (one >> by) as u64));
        let smin = self.smin >> if self.smin < 0 { amount.umin } else { amount.umax };
        let smax = self.smax >> if self.smax < 0 { amount.umax } else { amount.umin };
        Fact { smin, smax, ..bits }.tightened()
    }

    /// To a greater width.
    #[inline]
    pub fn zext(&self, width: u32) -> Fact {
        let zero = self.zero | Fact::unknown(width).mask() ^ self.mask();
        Fact { zero, smin: self.umin as i64, smax: self.umax as i64, width, ..*self }
    }

    /// To a greater width.
    #[inline]
    pub fn sext(&self, width: u32) -> Fact {
        let extend = |word: u64| self.sign_extend(word) as u64 & Fact::unknown(width).mask();
        let [zero, one, umin, umax] = [self.zero, self.one, self.umin, self.umax].map(extend);
        Fact { zero, one, umin, umax, width, ..*self }
    }

    /// To a smaller width.
    pub fn trunc(&self, width: u32, no_wrap: NoWrap) -> Fact {
        let mut narrow = Fact::of_bits(width, self.zero, self.one);
        let intervals: [Interval; 2] = [(self.umin.into(), self.umax.into()), (self.smin.into(), self.smax.into())];
        for (signed, (least, greatest)) in [false, true].into_iter().zip(intervals) {
            let limits = if no_wrap.covers(signed) { narrow.limits(signed) } else { (least, greatest) };
            narrow.clip_wrapped((least.max(limits.0), greatest.min(limits.1)));
        }
        narrow.tightened()
    }

    /// The same values without the negative ones.
    pub fn non_negative(&self) -> Fact {
        Fact { smin: self.smin.max(0), ..*self }.tightened()
    }

    pub fn minimum(&self, other: &Fact, signed: bool) -> Fact {
        let either = self.either(other);
        match signed {
            true => Fact { smax: self.smax.min(other.smax), ..either }.tightened(),
            false => Fact { umax: self.umax.min(other.umax), ..either }.tightened(),
        }
    }

    pub fn maximum(&self, other: &Fact, signed: bool) -> Fact {
        self.not().minimum(&other.not(), signed).not()
    }
}
