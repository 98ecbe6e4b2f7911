//! Wrapping ranges of integers as sets.

mod preimage;
mod regions;
mod transfer;

use std::fmt;

pub use regions::{Overflow, WrappingOp};

use crate::{ApInt, KnownBits};

/// The integers met when counting up from `lower`, wrapping if need be, until just before `upper`.
///
/// Operations give a range that contains every result; those named `exact` give precisely the results, or `None`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ConstantRange {
    /// Equal bounds are zero in the empty set and all ones in the full set.
    lower: ApInt,
    upper: ApInt,
}

/// Which range to take when two cover a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefer {
    Smallest,
    /// One that does not wrap in the unsigned order.
    Unsigned,
    /// One that does not wrap in the signed order.
    Signed,
}

impl Prefer {
    pub fn order(signed: bool) -> Prefer {
        if signed { Prefer::Signed } else { Prefer::Unsigned }
    }

    fn choose(self, first: ConstantRange, second: ConstantRange) -> ConstantRange {
        let cost = |range: &ConstantRange| self != Prefer::Smallest && range.wraps(self == Prefer::Signed);
        if cost(&first).cmp(&cost(&second)).then_with(|| first.span().ucmp(&second.span())).is_lt() {
            first
        } else {
            second
        }
    }
}

/// The intersection of two ranges.
enum Pieces {
    One(ConstantRange),
    Two(ConstantRange, ConstantRange),
}

impl ConstantRange {
    #[inline]
    pub fn full(width: u32) -> ConstantRange {
        ConstantRange { lower: ApInt::all_ones(width), upper: ApInt::all_ones(width) }
    }

    #[inline]
    pub fn empty(width: u32) -> ConstantRange {
        ConstantRange { lower: ApInt::zero(width), upper: ApInt::zero(width) }
    }

    #[inline]
    pub fn single(value: &ApInt) -> ConstantRange {
        ConstantRange { lower: value.clone(), upper: value.plus_one() }
    }

    /// From `lower` until just before `upper`; full if they are equal.
    #[inline]
    pub fn non_empty(lower: ApInt, upper: ApInt) -> ConstantRange {
        if lower == upper { ConstantRange::full(lower.width()) } else { ConstantRange { lower, upper } }
    }

    /// From `lower` until just before `upper`; empty if they are equal.
    #[inline]
    pub fn non_full(lower: ApInt, upper: ApInt) -> ConstantRange {
        if lower == upper { ConstantRange::empty(lower.width()) } else { ConstantRange { lower, upper } }
    }

    /// From `first` up to and including `last`.
    #[inline]
    pub fn inclusive(first: ApInt, last: ApInt) -> ConstantRange {
        ConstantRange::non_empty(first, last.plus_one())
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.lower.width()
    }

    #[inline]
    pub fn lower(&self) -> &ApInt {
        &self.lower
    }

    #[inline]
    pub fn upper(&self) -> &ApInt {
        &self.upper
    }

    /// The last member of a range that is not empty.
    #[inline]
    pub fn last(&self) -> ApInt {
        self.upper.minus_one()
    }

    /// One less than the number of members, for a range that is not empty.
    #[inline]
    pub fn span(&self) -> ApInt {
        self.last() - &self.lower
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.lower == self.upper && !self.lower.is_zero()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lower == self.upper && self.lower.is_zero()
    }

    /// Whether it holds both the greatest and the least value of the given order.
    #[inline]
    pub fn wraps(&self, signed: bool) -> bool {
        if self.lower == self.upper { !self.lower.is_zero() } else { self.lower.compare(&self.last(), signed).is_gt() }
    }

    #[inline]
    pub fn as_single(&self) -> Option<&ApInt> {
        (self.lower.plus_one() == self.upper).then_some(&self.lower)
    }

    /// The only value that is not a member.
    #[inline]
    pub fn as_single_missing(&self) -> Option<&ApInt> {
        (self.upper.plus_one() == self.lower).then_some(&self.upper)
    }

    /// The least and the greatest member. An empty range gives the least and the greatest value.
    #[inline]
    pub fn ends(&self, signed: bool) -> (ApInt, ApInt) {
        let Some((lower, upper)) = self.lower.small().zip(self.upper.small()) else { return self.wide_ends(signed) };
        let mask = u64::MAX >> (64 - self.width());
        let (bias, last) = (if signed { mask ^ mask >> 1 } else { 0 }, upper.wrapping_sub(1) & mask);
        let (least, greatest) =
            if lower == upper || lower ^ bias > last ^ bias { (bias, !bias) } else { (lower, last) };
        (self.lower.with_word(least), self.lower.with_word(greatest))
    }

    #[cold]
    fn wide_ends(&self, signed: bool) -> (ApInt, ApInt) {
        if self.is_empty() || self.wraps(signed) {
            return (ApInt::min_value(self.width(), signed), ApInt::max_value(self.width(), signed));
        }
        (self.lower.clone(), self.last())
    }

    #[inline]
    pub fn min(&self, signed: bool) -> ApInt {
        self.ends(signed).0
    }

    #[inline]
    pub fn max(&self, signed: bool) -> ApInt {
        self.ends(signed).1
    }

    pub fn is_non_negative(&self) -> bool {
        self.is_empty() || !self.min(true).is_negative()
    }

    pub fn is_negative(&self) -> bool {
        self.is_empty() || self.max(true).is_negative()
    }

    #[inline]
    pub fn contains(&self, value: &ApInt) -> bool {
        match (self.lower.small(), self.upper.small(), value.small()) {
            (Some(lower), Some(upper), Some(_)) if lower == upper => lower != 0,
            (Some(lower), Some(upper), Some(value)) => (lower <= value) ^ (upper <= value) ^ (upper < lower),
            _ => self.contains_wide(value),
        }
    }

    #[cold]
    fn contains_wide(&self, value: &ApInt) -> bool {
        !self.is_empty() && (value - &self.lower).ule(&self.span())
    }

    pub fn contains_zero(&self) -> bool {
        self.contains(&ApInt::zero(self.width()))
    }

    pub fn contains_range(&self, other: &ConstantRange) -> bool {
        self.is_full() || other.is_empty() || self.contains(&other.lower) && !other.contains(&self.upper)
    }

    pub fn is_disjoint_from(&self, other: &ConstantRange) -> bool {
        self.is_empty() || other.is_empty() || !self.contains(&other.lower) && !other.contains(&self.lower)
    }

    /// The values that are not members.
    pub fn inverse(&self) -> ConstantRange {
        if self.lower == self.upper {
            return ConstantRange { lower: !&self.lower, upper: !&self.upper };
        }
        ConstantRange { lower: self.upper.clone(), upper: self.lower.clone() }
    }

    /// Exactly the members plus `amount`.
    pub fn offset(&self, amount: &ApInt) -> ConstantRange {
        if self.lower == self.upper {
            return self.clone();
        }
        ConstantRange { lower: &self.lower + amount, upper: &self.upper + amount }
    }

    fn intersection(&self, other: &ConstantRange) -> Pieces {
        if self.is_empty() || other.is_full() {
            return Pieces::One(self.clone());
        }
        if other.is_empty() || self.is_full() {
            return Pieces::One(other.clone());
        }
        // A piece starts where one range starts inside the other, and runs to the nearer end.
        let piece = |start: &ApInt| {
            let length = (&self.upper - start).umin(&(&other.upper - start));
            ConstantRange { lower: start.clone(), upper: start + length }
        };
        match (other.contains(&self.lower), self.contains(&other.lower)) {
            (true, true) if self.lower != other.lower => Pieces::Two(piece(&self.lower), piece(&other.lower)),
            (true, _) => Pieces::One(piece(&self.lower)),
            (false, true) => Pieces::One(piece(&other.lower)),
            (false, false) => Pieces::One(ConstantRange::empty(self.width())),
        }
    }

    pub fn intersect(&self, other: &ConstantRange) -> ConstantRange {
        self.intersect_preferring(other, Prefer::Smallest)
    }

    pub fn intersect_preferring(&self, other: &ConstantRange, prefer: Prefer) -> ConstantRange {
        if self.is_full() {
            return other.clone();
        }
        if other.is_full() {
            return self.clone();
        }
        self.exact_intersect(other).unwrap_or_else(|| prefer.choose(self.clone(), other.clone()))
    }

    pub fn exact_intersect(&self, other: &ConstantRange) -> Option<ConstantRange> {
        match self.intersection(other) {
            Pieces::One(range) => Some(range),
            Pieces::Two(..) => None,
        }
    }

    pub fn union(&self, other: &ConstantRange) -> ConstantRange {
        self.union_preferring(other, Prefer::Smallest)
    }

    pub fn union_preferring(&self, other: &ConstantRange, prefer: Prefer) -> ConstantRange {
        match self.inverse().intersection(&other.inverse()) {
            Pieces::One(gap) => gap.inverse(),
            Pieces::Two(first, second) => prefer.choose(first.inverse(), second.inverse()),
        }
    }

    pub fn exact_union(&self, other: &ConstantRange) -> Option<ConstantRange> {
        self.inverse().exact_intersect(&other.inverse()).map(|gap| gap.inverse())
    }

    pub fn difference(&self, other: &ConstantRange) -> ConstantRange {
        self.intersect(&other.inverse())
    }

    /// The high bits that all members share. Nothing is claimed for an empty range.
    pub fn known_bits(&self) -> KnownBits {
        let (least, greatest) = self.ends(false);
        KnownBits::between(&least, &greatest)
    }

    /// How many high bits equal the sign bit in every member.
    pub fn min_sign_bits(&self) -> u32 {
        self.min(true).sign_bits().min(self.max(true).sign_bits())
    }
}

impl fmt::Debug for ConstantRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_empty(), self.is_full()) {
            (true, _) => f.write_str("empty"),
            (_, true) => f.write_str("full"),
            _ => write!(f, "[{}, {})", self.lower, self.upper),
        }
    }
}
