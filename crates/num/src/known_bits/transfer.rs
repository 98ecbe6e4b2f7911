//! The known bits of each operation's result.

use super::KnownBits;
use crate::{ApInt, ConstantRange, NoWrap};

/// Each amount of a shift is tried alone, but only so many where a value takes more than a word.
const MAX_WIDE_SHIFT_AMOUNTS: u32 = 8;

impl KnownBits {
    /// Moves bits in the same way in both masks. A bit that comes in clear is unknown.
    #[inline]
    pub fn map(&self, rearrange: impl Fn(&ApInt) -> ApInt) -> KnownBits {
        KnownBits { zero: rearrange(&self.zero), one: rearrange(&self.one) }
    }

    #[inline]
    pub fn not(&self) -> KnownBits {
        KnownBits { zero: self.one.clone(), one: self.zero.clone() }
    }

    #[inline]
    pub fn and(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: &self.zero | &other.zero, one: &self.one & &other.one }
    }

    #[inline]
    pub fn or(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: &self.zero & &other.zero, one: &self.one | &other.one }
    }

    #[inline]
    pub fn xor(&self, other: &KnownBits) -> KnownBits {
        let known = self.known() & other.known();
        let one = (&self.one ^ &other.one) & &known;
        KnownBits { zero: known ^ &one, one }
    }

    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> KnownBits {
        KnownBits { zero: !(!&self.zero).zext_or_trunc(width), one: self.one.zext_or_trunc(width) }
    }

    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> KnownBits {
        self.map(|mask| mask.sext_or_trunc(width))
    }

    /// `self + other + carry`.
    fn add_with_carry(&self, other: &KnownBits, carry: bool) -> KnownBits {
        // Carries grow with the operands, so one that is the same in the least and the greatest sum is known.
        if let [Some(a_zero), Some(a_one), Some(b_zero), Some(b_one)] =
            [&self.zero, &self.one, &other.zero, &other.one].map(ApInt::small)
        {
            let sum = |a: u64, b: u64| a.wrapping_add(b).wrapping_add(carry.into());
            let least = sum(a_one, b_one);
            let known = (a_zero | a_one) & (b_zero | b_one) & !(least ^ sum(!a_zero, !b_zero));
            return KnownBits { zero: self.zero.with_word(!least & known), one: self.zero.with_word(least & known) };
        }
        let carry = ApInt::from_u64(self.width(), carry.into());
        let least = &self.one + &other.one + &carry;
        let greatest = !&self.zero + !&other.zero + carry;
        let known = self.known() & other.known() & !(&least ^ greatest);
        KnownBits { zero: !&least & &known, one: least & known }
    }

    /// Adds the high bits that are shared by the results from `bounds(signed).0` to `.1`, for each promise made.
    fn bounded(mut self, no_wrap: NoWrap, bounds: impl Fn(bool) -> (ApInt, ApInt)) -> KnownBits {
        for signed in [false, true] {
            if no_wrap.covers(signed) {
                let (low, high) = bounds(signed);
                self = self.both(&KnownBits::between(&low, &high)).settled();
            }
        }
        self
    }

    pub fn add(&self, other: &KnownBits, no_wrap: NoWrap) -> KnownBits {
        self.add_with_carry(other, false).bounded(no_wrap, |signed| {
            let least = self.min(signed).saturating_add(&other.min(signed), signed);
            let greatest = self.max(signed).saturating_add(&other.max(signed), signed);
            (least, greatest)
        })
    }

    pub fn sub(&self, other: &KnownBits, no_wrap: NoWrap) -> KnownBits {
        self.add_with_carry(&other.not(), true).bounded(no_wrap, |signed| {
            let least = self.min(signed).saturating_sub(&other.max(signed), signed);
            let greatest = self.max(signed).saturating_sub(&other.min(signed), signed);
            (least, greatest)
        })
    }

    pub fn neg(&self, no_wrap: NoWrap) -> KnownBits {
        KnownBits::constant(&ApInt::zero(self.width())).sub(self, no_wrap)
    }

    pub fn mul(&self, other: &KnownBits, no_wrap: NoWrap) -> KnownBits {
        let width = self.width();
        // The first unknown bit of one factor reaches the product above the other's trailing zeros.
        let reach = |a: &KnownBits, b: &KnownBits| a.known().trailing_ones() + b.min_trailing_zeros();
        let exact = ApInt::low_bits(width, reach(self, other).min(reach(other, self)));
        let mut product = KnownBits::constant(&(&self.one * &other.one)).map(|mask| mask & &exact);
        if let Some(greatest) = self.max(false).checked_mul(&other.max(false), false) {
            product.zero |= ApInt::high_bits(width, greatest.leading_zeros());
        }
        if no_wrap.signed {
            if self.sign().is_some() && self.sign() == other.sign() {
                product.set_sign(false);
            } else if self.is_negative() && other.is_positive() || self.is_positive() && other.is_negative() {
                product.set_sign(true);
            }
        }
        product
    }

    /// `x * x`, where both factors are the very same value.
    pub fn square(&self, no_wrap: NoWrap) -> KnownBits {
        let mut product = self.mul(self, no_wrap);
        let zeros = self.min_trailing_zeros();
        // A square is 0 or 1 modulo 4, and an odd one is 1 modulo 8.
        let clear = if zeros == self.max_trailing_zeros() { 2 } else { 1 };
        for index in (2 * zeros + 1..self.width()).take(clear) {
            product.set_bit(index, false);
        }
        if no_wrap.signed {
            product.set_sign(false);
        }
        product
    }

    /// Adds what an exact division says about trailing zeros.
    fn exact_quotient(mut self, dividend: &KnownBits, divisor: &KnownBits) -> KnownBits {
        let least = dividend.min_trailing_zeros().saturating_sub(divisor.max_trailing_zeros());
        self.zero |= ApInt::low_bits(self.width(), least);
        let lowest_one = dividend.max_trailing_zeros();
        if lowest_one < self.width() && lowest_one.saturating_sub(divisor.min_trailing_zeros()) == least {
            self.one.set_bit(least, true);
        }
        self.settled()
    }

    pub fn udiv(&self, divisor: &KnownBits, exact: bool) -> KnownBits {
        let quotient = self.range(false).udiv(&divisor.range(false)).known_bits();
        if exact { quotient.exact_quotient(self, divisor) } else { quotient }
    }

    pub fn sdiv(&self, divisor: &KnownBits, exact: bool) -> KnownBits {
        let mut quotient = self.range(true).sdiv(&divisor.range(true)).known_bits();
        if !exact {
            return quotient;
        }
        // An exact quotient is zero only if the dividend is.
        if let (Some(left), Some(right), true) = (self.sign(), divisor.sign(), self.is_non_zero()) {
            quotient.set_sign(left != right);
        }
        quotient.exact_quotient(self, divisor)
    }

    /// A remainder keeps the bits below the divisor's lowest one.
    fn remainder_low_bits(&self, divisor: &KnownBits) -> KnownBits {
        let kept = ApInt::low_bits(self.width(), divisor.min_trailing_zeros());
        self.map(|mask| mask & &kept)
    }

    pub fn urem(&self, divisor: &KnownBits) -> KnownBits {
        let greatest = self.max(false).umin(&divisor.max(false).minus_one());
        let mut remainder = self.remainder_low_bits(divisor);
        remainder.zero |= ApInt::high_bits(self.width(), greatest.leading_zeros());
        remainder.settled()
    }

    pub fn srem(&self, divisor: &KnownBits) -> KnownBits {
        let width = self.width();
        let mut remainder = self.remainder_low_bits(divisor);
        let greatest = divisor.min(true).abs().umax(&divisor.max(true).abs()).minus_one();
        let high = ApInt::high_bits(width, greatest.leading_zeros().max(self.min_sign_bits()));
        // No multiple of that power of two but zero is small enough.
        if greatest.active_bits() <= remainder.min_trailing_zeros() {
            return KnownBits::constant(&ApInt::zero(width));
        } else if self.is_non_negative() {
            remainder.zero |= high;
        } else if self.is_negative() && remainder.is_non_zero() {
            remainder.one |= high;
        }
        remainder.settled()
    }

    #[inline]
    fn shl_by(&self, amount: u32) -> KnownBits {
        KnownBits { zero: !(!&self.zero).shl(amount), one: self.one.shl(amount) }
    }

    #[inline]
    fn lshr_by(&self, amount: u32) -> KnownBits {
        KnownBits { zero: !(!&self.zero).lshr(amount), one: self.one.lshr(amount) }
    }

    #[inline]
    fn ashr_by(&self, amount: u32) -> KnownBits {
        self.map(|mask| mask.ashr(amount))
    }

    /// What holds for every amount up to `limit` that `amount` allows. `at_least` covers all amounts from one up.
    fn shift(
        &self,
        amount: &KnownBits,
        limit: u32,
        by: impl Fn(u32) -> KnownBits,
        at_least: impl Fn(u32) -> KnownBits,
    ) -> KnownBits {
        let width = self.width();
        let least = amount.one.limited(width);
        let greatest = amount.max(false).limited(limit.min(width - 1));
        if least >= greatest {
            return by(least.min(width - 1));
        }
        let most_amounts = if width <= u64::BITS { u64::BITS } else { MAX_WIDE_SHIFT_AMOUNTS };
        if greatest - least > most_amounts || self.is_unknown() {
            return at_least(least);
        }
        let (zeros, ones) = (amount.zero.low_u64() as u32, amount.one.low_u64() as u32);
        let mut result = by(least);
        let floor = at_least(least);
        for candidate in (least + 1..=greatest).filter(|candidate| candidate & zeros == 0 && candidate & ones == ones) {
            result = result.either(&by(candidate));
            // No further amount can take away what all of them share.
            if result.known().is_subset_of(&floor.known()) {
                return floor;
            }
        }
        result
    }

    pub fn shl(&self, amount: &KnownBits, no_wrap: NoWrap) -> KnownBits {
        let width = self.width();
        if let Some(amount) = amount.as_constant().filter(|_| !no_wrap.signed) {
            return self.shl_by(amount.limited(width - 1));
        }
        // A farther shift is sure to break a promise.
        let mut limit = if no_wrap.unsigned { self.max_leading_zeros() } else { width };
        if no_wrap.signed {
            limit = limit.min(self.max_leading_zeros().max(self.zero.leading_zeros()).saturating_sub(1));
        }
        let by = |amount| {
            let mut shifted = self.shl_by(amount);
            // Under `nsw` every bit that leaves equals the sign, and under `nuw` too it is zero.
            let leaving = ApInt::high_bits(width, amount);
            if no_wrap.signed && (self.zero.intersects(&leaving) || no_wrap.unsigned && amount > 0) {
                shifted.set_sign(false);
            } else if no_wrap.signed && self.one.intersects(&leaving) {
                shifted.set_sign(true);
            }
            shifted
        };
        let at_least = |least| KnownBits::with_zeros(ApInt::low_bits(width, self.min_trailing_zeros() + least));
        let mut result = self.shift(amount, limit, by, at_least);
        if width > u64::BITS {
            let kept_zeros = self.min_leading_zeros().saturating_sub(amount.max(false).limited(width));
            result.zero |= ApInt::high_bits(width, kept_zeros) & !&result.one;
        }
        result
    }

    pub fn lshr(&self, amount: &KnownBits, exact: bool) -> KnownBits {
        let width = self.width();
        let limit = if exact { self.max_trailing_zeros() } else { width };
        let at_least = |least| KnownBits::with_zeros(ApInt::high_bits(width, self.min_leading_zeros() + least));
        self.shift(amount, limit, |amount| self.lshr_by(amount), at_least)
    }

    pub fn ashr(&self, amount: &KnownBits, exact: bool) -> KnownBits {
        let width = self.width();
        let limit = if exact { self.max_trailing_zeros() } else { width };
        let at_least = |least| self.map(|mask| ApInt::high_bits(width, mask.leading_ones()).ashr(least));
        self.shift(amount, limit, |amount| self.ashr_by(amount), at_least)
    }

    pub fn abs(&self, min_is_poison: bool) -> KnownBits {
        let with_sign = |negative| {
            let mut value = self.clone();
            value.set_sign(negative);
            value
        };
        let mut negated = with_sign(true).neg(NoWrap { signed: min_is_poison, unsigned: false });
        // Only the least value stays negative.
        if !with_sign(false).one.is_zero() {
            negated.set_sign(false);
        }
        match self.sign() {
            Some(false) => self.clone(),
            Some(true) => negated,
            None => negated.either(&with_sign(false)),
        }
    }

    /// The greater of the two.
    pub fn maximum(&self, other: &KnownBits, signed: bool) -> KnownBits {
        if self.min(signed).compare(&other.max(signed), signed).is_ge() {
            return self.clone();
        }
        if other.min(signed).compare(&self.max(signed), signed).is_ge() {
            return other.clone();
        }
        self.either(other).both(&self.range(signed).maximum(&other.range(signed), signed).known_bits())
    }

    /// The lesser of the two.
    pub fn minimum(&self, other: &KnownBits, signed: bool) -> KnownBits {
        self.not().maximum(&other.not(), signed).not()
    }

    /// A saturating operation gives the wrapping one's result, or a bound that `range` contains.
    fn saturated(self, range: &ConstantRange, signed: bool) -> KnownBits {
        let bounds = [ApInt::min_value(self.width(), signed), ApInt::max_value(self.width(), signed)];
        let reached = bounds.iter().filter(|bound| range.contains(bound));
        reached.fold(self, |known, bound| known.either(&KnownBits::constant(bound))).both(&range.known_bits()).settled()
    }

    pub fn saturating_add(&self, other: &KnownBits, signed: bool) -> KnownBits {
        let range = self.range(signed).saturating_add(&other.range(signed), signed);
        self.add(other, NoWrap::NONE).saturated(&range, signed)
    }

    pub fn saturating_sub(&self, other: &KnownBits, signed: bool) -> KnownBits {
        let range = self.range(signed).saturating_sub(&other.range(signed), signed);
        self.sub(other, NoWrap::NONE).saturated(&range, signed)
    }

    fn count_between(&self, least: u32, greatest: u32) -> KnownBits {
        let count = |count: u32| ApInt::from_u64(self.width(), count.into());
        KnownBits::between(&count(least.min(greatest)), &count(greatest))
    }

    pub fn ctpop(&self) -> KnownBits {
        self.count_between(self.min_population(), self.max_population())
    }

    pub fn ctlz(&self, zero_is_poison: bool) -> KnownBits {
        let limit = self.width() - u32::from(zero_is_poison);
        self.count_between(self.min_leading_zeros(), self.max_leading_zeros().min(limit))
    }

    pub fn cttz(&self, zero_is_poison: bool) -> KnownBits {
        self.map(ApInt::reverse_bits).ctlz(zero_is_poison)
    }

    pub fn funnel_shl(&self, low: &KnownBits, amount: u32) -> KnownBits {
        KnownBits { zero: self.zero.funnel_shl(&low.zero, amount), one: self.one.funnel_shl(&low.one, amount) }
    }

    pub fn funnel_shr(&self, low: &KnownBits, amount: u32) -> KnownBits {
        KnownBits { zero: self.zero.funnel_shr(&low.zero, amount), one: self.one.funnel_shr(&low.one, amount) }
    }

    /// `x & -x`.
    pub fn lowest_set_bit(&self) -> KnownBits {
        let (least, greatest) = (self.min_trailing_zeros(), self.max_trailing_zeros());
        let mut result = KnownBits::with_zeros(&self.zero | !ApInt::low_bits(self.width(), greatest + 1));
        if least == greatest && least < self.width() {
            result.set_bit(least, true);
        }
        result
    }

    /// `x ^ (x - 1)`.
    pub fn mask_through_lowest_set_bit(&self) -> KnownBits {
        let through = |index: u32| ApInt::low_bits(self.width(), index + 1);
        KnownBits { zero: !through(self.max_trailing_zeros()), one: through(self.min_trailing_zeros()) }
    }

    /// The values from the least to the greatest that fit, in the given order.
    pub fn range(&self, signed: bool) -> ConstantRange {
        ConstantRange::inclusive(self.min(signed), self.max(signed))
    }
}
