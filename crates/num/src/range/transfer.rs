//! The range of each operation's result. Operands for which it is poison or undefined are left out.

use super::{ConstantRange, Prefer};
use crate::{ApInt, NoWrap};

impl ConstantRange {
    /// The four pairs of least and greatest members.
    pub(super) fn corners(&self, other: &ConstantRange, signed: bool) -> [(ApInt, ApInt); 4] {
        let ((a, b), (c, d)) = (self.ends(signed), other.ends(signed));
        [(a.clone(), c.clone()), (a, d.clone()), (b.clone(), c), (b, d)]
    }

    /// The range of an operation that takes its extremes at the corners, as one that is monotonic in each operand does.
    fn by_corners(&self, other: &ConstantRange, signed: bool, op: impl Fn(&ApInt, &ApInt) -> ApInt) -> ConstantRange {
        self.unless_empty(other, || {
            let ((a, b), (c, d)) = (self.ends(signed), other.ends(signed));
            let ordered = |x: ApInt, y: ApInt| if x.compare(&y, signed).is_le() { (x, y) } else { (y, x) };
            let (first, second) = (ordered(op(&a, &c), op(&b, &d)), ordered(op(&a, &d), op(&b, &c)));
            ConstantRange::inclusive(ordered(first.0, second.0).0, ordered(first.1, second.1).1)
        })
    }

    #[inline]
    fn unless_empty(&self, other: &ConstantRange, range: impl FnOnce() -> ConstantRange) -> ConstantRange {
        if self.is_empty() || other.is_empty() { ConstantRange::empty(self.width()) } else { range() }
    }

    /// The members from `first` to `last` of the given order, and perhaps some values between them.
    fn clipped(&self, first: ApInt, last: ApInt, signed: bool) -> ConstantRange {
        self.intersect_preferring(&ConstantRange::inclusive(first, last), Prefer::order(signed))
    }

    /// The negative members and the others.
    fn split_by_sign(&self) -> [ConstantRange; 2] {
        let width = self.width();
        [
            self.clipped(ApInt::signed_min(width), ApInt::all_ones(width), true),
            self.clipped(ApInt::zero(width), ApInt::signed_max(width), true),
        ]
    }

    fn without_zero(&self) -> ConstantRange {
        self.clipped(ApInt::one(self.width()), ApInt::all_ones(self.width()), false)
    }

    /// The members that are valid shift amounts.
    fn shift_amounts(&self) -> ConstantRange {
        let width = self.width();
        self.clipped(ApInt::zero(width), ApInt::from_u64(width, (width - 1).into()), false)
    }

    pub fn zext(&self, width: u32) -> ConstantRange {
        self.resize(width, false)
    }

    pub fn sext(&self, width: u32) -> ConstantRange {
        self.resize(width, true)
    }

    pub fn trunc(&self, width: u32) -> ConstantRange {
        self.resize(width, false)
    }

    /// Sign-extends, zero-extends or truncates.
    pub fn resize(&self, width: u32, signed: bool) -> ConstantRange {
        if self.is_empty() {
            ConstantRange::empty(width)
        } else if width > self.width() {
            let (least, greatest) = self.ends(signed);
            ConstantRange::inclusive(least.resize(width, signed), greatest.resize(width, signed))
        } else if self.span().fits(width, false) {
            ConstantRange::non_empty(self.lower.trunc(width), self.upper.trunc(width))
        } else {
            ConstantRange::full(width)
        }
    }

    /// Exactly the negations.
    pub fn neg(&self) -> ConstantRange {
        if self.lower == self.upper { self.clone() } else { ConstantRange::inclusive(-self.last(), -&self.lower) }
    }

    /// Exactly the complements.
    pub fn not(&self) -> ConstantRange {
        self.neg().offset(&ApInt::all_ones(self.width()))
    }

    /// Narrows a wrapping result to the saturating one, for each promise made.
    fn promised(mut self, no_wrap: NoWrap, saturating: impl Fn(bool) -> ConstantRange) -> ConstantRange {
        for signed in [true, false] {
            if no_wrap.covers(signed) {
                self = self.intersect(&saturating(signed));
            }
        }
        self
    }

    fn wrapping_add(&self, other: &ConstantRange) -> ConstantRange {
        self.unless_empty(other, || match self.span().checked_add(&other.span(), false) {
            Some(_) => ConstantRange::inclusive(&self.lower + &other.lower, self.last() + other.last()),
            None => ConstantRange::full(self.width()),
        })
    }

    pub fn add(&self, other: &ConstantRange, no_wrap: NoWrap) -> ConstantRange {
        self.wrapping_add(other).promised(no_wrap, |signed| self.saturating_add(other, signed))
    }

    pub fn sub(&self, other: &ConstantRange, no_wrap: NoWrap) -> ConstantRange {
        self.wrapping_add(&other.neg()).promised(no_wrap, |signed| self.saturating_sub(other, signed))
    }

    pub fn mul(&self, other: &ConstantRange, no_wrap: NoWrap) -> ConstantRange {
        let product = self.wrapping_mul(other, false).intersect(&self.wrapping_mul(other, true));
        product.promised(no_wrap, |signed| self.saturating_mul(other, signed))
    }

    /// The products of the members as read in one order, worked out in twice the width.
    fn wrapping_mul(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        let width = self.width();
        if width > 64 || self.is_empty() || other.is_empty() {
            let (left, right) = (self.resize(2 * width, signed), other.resize(2 * width, signed));
            return left.by_corners(&right, signed, |left, right| left * right).trunc(width);
        }
        // Up to 64 bits, a `u128` holds every product.
        let wide = |end: ApInt| if signed { end.sext(64).low_u64() as i64 as u128 } else { end.low_u64().into() };
        // With its sign bit flipped, a signed product sorts as an unsigned one.
        let bias = u128::from(signed) << 127;
        let products = self.corners(other, signed).map(|(left, right)| wide(left).wrapping_mul(wide(right)) ^ bias);
        let (least, greatest) = products.iter().fold((u128::MAX, 0), |ends, &one| (ends.0.min(one), ends.1.max(one)));
        if (greatest - least) >> width != 0 {
            return ConstantRange::full(width);
        }
        ConstantRange::inclusive(ApInt::from_u64(width, least as u64), ApInt::from_u64(width, greatest as u64))
    }

    pub fn saturating_add(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        self.unless_empty(other, || {
            let ((a, b), (c, d)) = (self.ends(signed), other.ends(signed));
            ConstantRange::inclusive(a.saturating_add(&c, signed), b.saturating_add(&d, signed))
        })
    }

    pub fn saturating_sub(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        self.unless_empty(other, || {
            let ((a, b), (c, d)) = (self.ends(signed), other.ends(signed));
            ConstantRange::inclusive(a.saturating_sub(&d, signed), b.saturating_sub(&c, signed))
        })
    }

    pub fn saturating_mul(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        self.by_corners(other, signed, |left, right| left.saturating_mul(right, signed))
    }

    pub fn saturating_shl(&self, amount: &ConstantRange, signed: bool) -> ConstantRange {
        let width = self.width();
        self.by_corners(&amount.shift_amounts(), signed, |value, by| value.saturating_shl(by.limited(width), signed))
    }

    pub fn udiv(&self, divisor: &ConstantRange) -> ConstantRange {
        self.by_corners(&divisor.without_zero(), false, ApInt::udiv)
    }

    pub fn sdiv(&self, divisor: &ConstantRange) -> ConstantRange {
        // The one quotient that overflows is undefined, and its neighbour is the greatest value.
        let divide = |left: &ApInt, right: &ApInt| {
            if right.is_all_ones() { left.saturating_mul(right, true) } else { left.sdiv(right) }
        };
        let [negative, non_negative] = divisor.split_by_sign();
        let by_positive = self.by_corners(&non_negative.without_zero(), true, divide);
        self.by_corners(&negative, true, divide).union_preferring(&by_positive, Prefer::Signed)
    }

    pub fn urem(&self, divisor: &ConstantRange) -> ConstantRange {
        let divisor = divisor.without_zero();
        self.unless_empty(&divisor, || {
            let (least, greatest) = (self.min(false), self.max(false));
            match divisor.as_single() {
                _ if greatest.ult(&divisor.min(false)) => self.clone(),
                Some(only) if least.udiv(only) == greatest.udiv(only) => {
                    ConstantRange::inclusive(least.urem(only), greatest.urem(only))
                }
                _ => {
                    ConstantRange::inclusive(ApInt::zero(self.width()), greatest.umin(&divisor.max(false).minus_one()))
                }
            }
        })
    }

    /// A remainder has the sign of its dividend, and the size that the magnitudes give.
    pub fn srem(&self, divisor: &ConstantRange) -> ConstantRange {
        let magnitude = divisor.abs(false);
        let [negative, non_negative] = self.split_by_sign();
        negative.neg().urem(&magnitude).neg().union_preferring(&non_negative.urem(&magnitude), Prefer::Signed)
    }

    pub fn shl(&self, amount: &ConstantRange, no_wrap: NoWrap) -> ConstantRange {
        let width = self.width();
        let amount = amount.shift_amounts();
        self.unless_empty(&amount, || {
            let (least, greatest) = (amount.min(false).limited(width), amount.max(false).limited(width));
            // A shift that cannot wrap is as good as one that promises not to.
            let fits = NoWrap {
                unsigned: no_wrap.unsigned || self.max(false).leading_zeros() >= greatest,
                signed: no_wrap.signed || self.min_sign_bits() > greatest,
            };
            let wrapping = if least == greatest && self.span().leading_zeros() >= least {
                ConstantRange::inclusive(self.lower.shl(least), self.last().shl(least))
            } else {
                self.known_bits().shl(&amount.known_bits(), no_wrap).range(false)
            };
            wrapping.promised(fits, |signed| self.saturating_shl(&amount, signed))
        })
    }

    pub fn lshr(&self, amount: &ConstantRange) -> ConstantRange {
        self.by_corners(&amount.shift_amounts(), false, |value, by| value.lshr(by.limited(value.width())))
    }

    pub fn ashr(&self, amount: &ConstantRange) -> ConstantRange {
        self.by_corners(&amount.shift_amounts(), true, |value, by| value.ashr(by.limited(value.width())))
    }

    pub fn and(&self, other: &ConstantRange) -> ConstantRange {
        self.unless_empty(other, || {
            if self.is_full() {
                return ConstantRange::inclusive(ApInt::zero(self.width()), other.max(false));
            }
            let by_bits = self.known_bits().and(&other.known_bits()).range(false);
            by_bits.clipped(ApInt::zero(self.width()), self.max(false).umin(&other.max(false)), false)
        })
    }

    pub fn or(&self, other: &ConstantRange) -> ConstantRange {
        self.not().and(&other.not()).not()
    }

    pub fn xor(&self, other: &ConstantRange) -> ConstantRange {
        self.unless_empty(other, || match (self.as_single(), other.as_single()) {
            (_, Some(mask)) if mask.is_all_ones() => self.not(),
            // To flip the top bit is to add it.
            (_, Some(mask)) if mask.is_signed_min() => self.offset(mask),
            (Some(_), None) => other.xor(self),
            _ => self.known_bits().xor(&other.known_bits()).range(false),
        })
    }

    /// The greater of the two.
    pub fn maximum(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        let pick = |left: &ApInt, right: &ApInt| if signed { left.smax(right) } else { left.umax(right) };
        let prefer = Prefer::order(signed);
        self.by_corners(other, signed, pick).intersect_preferring(&self.union_preferring(other, prefer), prefer)
    }

    /// The lesser of the two.
    pub fn minimum(&self, other: &ConstantRange, signed: bool) -> ConstantRange {
        self.not().maximum(&other.not(), signed).not()
    }

    pub fn abs(&self, min_is_poison: bool) -> ConstantRange {
        let [mut negative, non_negative] = self.split_by_sign();
        if min_is_poison {
            negative = negative.difference(&ConstantRange::single(&ApInt::signed_min(self.width())));
        }
        negative.neg().union_preferring(&non_negative, Prefer::Unsigned)
    }

    fn counts(&self, least: u32, greatest: u32) -> ConstantRange {
        let count = |count: u32| ApInt::from_u64(self.width(), count.into());
        self.unless_empty(self, || ConstantRange::inclusive(count(least), count(greatest)))
    }

    pub fn ctlz(&self, zero_is_poison: bool) -> ConstantRange {
        let values = if zero_is_poison { self.without_zero() } else { self.clone() };
        values.counts(values.max(false).leading_zeros(), values.min(false).leading_zeros())
    }

    pub fn cttz(&self, zero_is_poison: bool) -> ConstantRange {
        let values = if zero_is_poison { self.without_zero() } else { self.clone() };
        let (least, greatest) = (values.min(false), values.max(false));
        // The most trailing zeros are in the least member, or in the first that sets the top bit where the ends differ.
        match (&least ^ greatest).active_bits() {
            0 => values.counts(least.trailing_zeros(), least.trailing_zeros()),
            differing => values.counts(0, least.trailing_zeros().max(differing - 1)),
        }
    }

    pub fn ctpop(&self) -> ConstantRange {
        let known = self.known_bits();
        // Only the value that has every unknown bit clear has the fewest ones, and likewise for the most.
        let least = known.min_population() + u32::from(self.min(false) != known.min(false));
        let greatest = known.max_population() - u32::from(self.max(false) != known.max(false));
        self.counts(least, greatest)
    }
}
