//! All that is known of an integer of up to 64 bits, in plain words.

mod transfer;

use std::cmp::Ordering;

use crate::{ApInt, ConstantRange, IntPredicate, KnownBits};

/// Known bits, and the least and the greatest value in both orders. Each part is as tight as the others make it.
///
/// It is the quick form of a [`KnownBits`] and two [`ConstantRange`]s. It is never empty: where the parts contradict
/// each other no value exists, and nothing is claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fact {
    pub zero: u64,
    pub one: u64,
    pub umin: u64,
    pub umax: u64,
    /// Sign-extended.
    pub smin: i64,
    pub smax: i64,
    pub width: u32,
}

/// What a test tells of an integer. Unlike a [`Fact`], it can leave out values in the middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    zero: u64,
    one: u64,
    /// The ends of a range that may wrap.
    first: u64,
    last: u64,
}

impl Constraint {
    /// Both are of up to 64 bits. An empty range counts as a full one.
    pub fn new(bits: &KnownBits, range: &ConstantRange) -> Constraint {
        let (zero, one) = (bits.zero.low_u64(), bits.one.low_u64());
        Constraint { zero, one, first: range.lower().low_u64(), last: range.last().low_u64() }
    }

    pub fn range(&self, width: u32) -> ConstantRange {
        ConstantRange::inclusive(ApInt::from_u64(width, self.first), ApInt::from_u64(width, self.last))
    }
}

impl Fact {
    pub const MAX_WIDTH: u32 = 64;

    #[inline]
    pub fn unknown(width: u32) -> Fact {
        let umax = u64::MAX >> (64 - width);
        let smax = (umax >> 1) as i64;
        Fact { zero: 0, one: 0, umin: 0, umax, smin: !smax, smax, width }
    }

    /// Truncates `value` to `width`.
    #[inline]
    pub fn constant(width: u32, value: u64) -> Fact {
        let any = Fact::unknown(width);
        let (one, signed) = (value & any.mask(), any.sign_extend(value));
        Fact { zero: one ^ any.mask(), one, umin: one, umax: one, smin: signed, smax: signed, width }
    }

    #[inline]
    pub fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    #[inline]
    fn sign_bit(&self) -> u64 {
        1 << (self.width - 1)
    }

    #[inline]
    fn sign_extend(&self, word: u64) -> i64 {
        let spare = 64 - self.width;
        (word << spare) as i64 >> spare
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        let spans_all = self.smax.wrapping_sub(self.smin) as u64 == self.mask();
        self.zero | self.one | self.umin == 0 && self.umax == self.mask() && spans_all
    }

    #[inline]
    pub fn as_constant(&self) -> Option<u64> {
        (self.zero | self.one == self.mask()).then_some(self.one)
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.smin >= 0
    }

    #[inline]
    pub fn is_non_zero(&self) -> bool {
        self.umin > 0
    }

    pub fn contains(&self, value: u64) -> bool {
        value & self.zero == 0
            && value & self.one == self.one
            && (self.umin..=self.umax).contains(&value)
            && (self.smin..=self.smax).contains(&self.sign_extend(value))
    }

    /// How many high bits certainly equal the sign bit, itself included.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        let magnitude = |bound: i64| (bound ^ bound >> 63) as u64;
        (magnitude(self.smin) | magnitude(self.smax)).leading_zeros() - (64 - self.width)
    }

    #[inline]
    pub fn min_trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    #[inline]
    pub fn known_bits(&self) -> KnownBits {
        KnownBits { zero: ApInt::from_u64(self.width, self.zero), one: ApInt::from_u64(self.width, self.one) }
    }

    /// The range in the given order, or in the other if that one tells nothing.
    #[inline]
    pub fn range(&self, signed: bool) -> ConstantRange {
        let mut ends = [(self.umin, self.umax), (self.smin as u64, self.smax as u64)];
        if signed {
            ends.swap(0, 1);
        }
        let is_full = ends[0].1.wrapping_sub(ends[0].0) == self.mask();
        let (first, last) = ends[usize::from(is_full)];
        ConstantRange::inclusive(ApInt::from_u64(self.width, first), ApInt::from_u64(self.width, last))
    }

    /// Leaves out what does not lie in the wrapping range from `first` to `last`. The result needs tightening.
    #[inline]
    fn clip(&mut self, first: u64, last: u64) {
        clip_order(&mut self.umin, &mut self.umax, first, last);
        let (first, last) = (self.sign_extend(first), self.sign_extend(last));
        clip_order(&mut self.smin, &mut self.smax, first, last);
    }

    /// Lets each part learn from the others.
    #[inline]
    fn tightened(mut self) -> Fact {
        let (mask, sign) = (self.mask(), self.sign_bit());
        let possible = !self.zero & mask;
        self.umin = self.umin.max(self.one);
        self.umax = self.umax.min(possible);
        self.smin = self.smin.max(self.sign_extend(self.one | possible & sign));
        self.smax = self.smax.min(self.sign_extend(possible & !sign | self.one & sign));

        if self.smin < 0 && self.umax < self.smin as u64 & mask {
            self.smin = 0;
        }
        if self.smax >= 0 && self.umin > self.smax as u64 {
            self.smax = -1;
        }
        // Within one sign, the two orders agree.
        if self.smin ^ self.smax >= 0 {
            self.umin = self.umin.max(self.smin as u64 & mask);
            self.umax = self.umax.min(self.smax as u64 & mask);
            (self.smin, self.smax) = (self.sign_extend(self.umin), self.sign_extend(self.umax));
        }

        let shared = !u64::MAX.unbounded_shr((self.umin ^ self.umax).leading_zeros()) & mask;
        self.zero |= !self.umin & shared;
        self.one |= self.umin & shared;
        let is_empty = self.zero & self.one != 0 || self.umin > self.umax || self.smin > self.smax;
        if is_empty { Fact::unknown(self.width) } else { self }
    }

    /// The values that also meet the constraint.
    pub fn constrained(mut self, constraint: &Constraint) -> Fact {
        self.zero |= constraint.zero;
        self.one |= constraint.one;
        self.clip(constraint.first, constraint.last);
        self.tightened()
    }

    pub fn with_bits(mut self, bits: &KnownBits) -> Fact {
        self.zero |= bits.zero.low_u64();
        self.one |= bits.one.low_u64();
        self.tightened()
    }

    /// An empty range counts as a full one.
    pub fn within(mut self, range: &ConstantRange) -> Fact {
        self.clip(range.lower().low_u64(), range.last().low_u64());
        self.tightened()
    }

    /// What is known of a value of which both hold.
    pub fn both(&self, other: &Fact) -> Fact {
        let meet = Fact {
            zero: self.zero | other.zero,
            one: self.one | other.one,
            umin: self.umin.max(other.umin),
            umax: self.umax.min(other.umax),
            smin: self.smin.max(other.smin),
            smax: self.smax.min(other.smax),
            width: self.width,
        };
        meet.tightened()
    }

    /// What is known of a value of which one holds.
    #[inline]
    pub fn either(&self, other: &Fact) -> Fact {
        Fact {
            zero: self.zero & other.zero,
            one: self.one & other.one,
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            smin: self.smin.min(other.smin),
            smax: self.smax.max(other.smax),
            width: self.width,
        }
    }

    /// The result of the comparison, if it is the same for all values.
    #[inline]
    pub fn compare(&self, predicate: IntPredicate, other: &Fact) -> Option<bool> {
        if predicate.is_equality() {
            let differ = self.zero & other.one | self.one & other.zero != 0
                || self.umax < other.umin
                || other.umax < self.umin
                || self.smax < other.smin
                || other.smax < self.smin;
            let is_decided = differ || self.as_constant().is_some() && other.as_constant().is_some();
            return is_decided.then_some(differ == (predicate == IntPredicate::Ne));
        }
        let ends = match predicate.is_signed() {
            true => [self.smin.cmp(&other.smax), self.smax.cmp(&other.smin)],
            false => [self.umin.cmp(&other.umax), self.umax.cmp(&other.umin)],
        };
        let [first, second] = ends.map(|order| match order {
            Ordering::Less => predicate.is_less(),
            Ordering::Equal => !predicate.is_strict(),
            Ordering::Greater => !predicate.is_less(),
        });
        (first == second).then_some(first)
    }
}

/// Narrows `least..=greatest` to a range that may wrap. One that does has a hole, which can move either end.
#[inline]
fn clip_order<T: Ord + Copy>(least: &mut T, greatest: &mut T, first: T, last: T) {
    if first <= last {
        *least = first.max(*least);
        *greatest = last.min(*greatest);
    } else if *least > last {
        *least = first.max(*least);
    } else if *greatest < first {
        *greatest = last.min(*greatest);
    }
}
