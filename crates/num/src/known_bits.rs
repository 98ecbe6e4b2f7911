//! Which bits of an integer are known.

mod transfer;

use std::fmt;

use crate::{ApInt, IntPredicate};

/// The bits of a value that are certainly zero and certainly one.
///
/// A transfer function describes the results that exist: of an operation that is always poison it may say anything.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KnownBits {
    pub zero: ApInt,
    pub one: ApInt,
}

impl KnownBits {
    #[inline]
    pub fn unknown(width: u32) -> KnownBits {
        KnownBits { zero: ApInt::zero(width), one: ApInt::zero(width) }
    }

    #[inline]
    pub fn constant(value: &ApInt) -> KnownBits {
        KnownBits { zero: !value, one: value.clone() }
    }

    /// Nothing is known but that the bits of `mask` are clear.
    #[inline]
    pub fn with_zeros(mask: ApInt) -> KnownBits {
        KnownBits { one: ApInt::zero(mask.width()), zero: mask }
    }

    /// The high bits shared by all values from `low` to `high`, in either order of comparison.
    pub fn between(low: &ApInt, high: &ApInt) -> KnownBits {
        let shared = ApInt::high_bits(low.width(), (low ^ high).leading_zeros());
        KnownBits { zero: !low & &shared, one: low & shared }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.zero.width()
    }

    /// The bits whose value is known.
    #[inline]
    pub fn known(&self) -> ApInt {
        &self.zero | &self.one
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.zero.is_zero() && self.one.is_zero()
    }

    /// Whether no value fits, as when facts that contradict each other were merged.
    #[inline]
    pub fn has_conflict(&self) -> bool {
        self.zero.intersects(&self.one)
    }

    /// Resolves conflicting bits to zero.
    #[inline]
    pub fn settled(mut self) -> KnownBits {
        self.one &= !&self.zero;
        self
    }

    #[inline]
    pub fn as_constant(&self) -> Option<&ApInt> {
        self.known().is_all_ones().then_some(&self.one)
    }

    pub fn allows(&self, value: &ApInt) -> bool {
        !self.zero.intersects(value) && self.one.is_subset_of(value)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.zero.is_all_ones()
    }

    #[inline]
    pub fn is_non_zero(&self) -> bool {
        !self.one.is_zero()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.one.is_negative()
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.zero.is_negative()
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        self.is_non_negative() && self.is_non_zero()
    }

    /// The sign bit, if it is known.
    #[inline]
    pub fn sign(&self) -> Option<bool> {
        self.bit(self.width() - 1)
    }

    #[inline]
    pub fn bit(&self, index: u32) -> Option<bool> {
        if self.one.bit(index) { Some(true) } else { self.zero.bit(index).then_some(false) }
    }

    #[inline]
    pub fn set_bit(&mut self, index: u32, value: bool) {
        self.one.set_bit(index, value);
        self.zero.set_bit(index, !value);
    }

    #[inline]
    pub fn set_sign(&mut self, negative: bool) {
        self.set_bit(self.width() - 1, negative);
    }

    /// The least value that fits.
    #[inline]
    pub fn min(&self, signed: bool) -> ApInt {
        let mut value = self.one.clone();
        if signed && !self.is_non_negative() {
            value.set_bit(self.width() - 1, true);
        }
        value
    }

    /// The greatest value that fits.
    #[inline]
    pub fn max(&self, signed: bool) -> ApInt {
        let mut value = !&self.zero;
        if signed && !self.is_negative() {
            value.set_bit(self.width() - 1, false);
        }
        value
    }

    #[inline]
    pub fn min_trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    #[inline]
    pub fn max_trailing_zeros(&self) -> u32 {
        self.one.trailing_zeros()
    }

    #[inline]
    pub fn min_leading_zeros(&self) -> u32 {
        self.zero.leading_ones()
    }

    #[inline]
    pub fn max_leading_zeros(&self) -> u32 {
        self.one.leading_zeros()
    }

    #[inline]
    fn min_leading_ones(&self) -> u32 {
        self.one.leading_ones()
    }

    /// How many high bits certainly equal the sign bit, itself included.
    #[inline]
    pub fn min_sign_bits(&self) -> u32 {
        self.min_leading_zeros().max(self.min_leading_ones()).max(1)
    }

    #[inline]
    pub fn max_active_bits(&self) -> u32 {
        self.width() - self.min_leading_zeros()
    }

    pub fn min_population(&self) -> u32 {
        self.one.count_ones()
    }

    pub fn max_population(&self) -> u32 {
        self.width() - self.zero.count_ones()
    }

    /// What holds of a value that is either of the two.
    #[inline]
    pub fn either(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: &self.zero & &other.zero, one: &self.one & &other.one }
    }

    /// What holds of a value that both describe. The result may have a conflict.
    #[inline]
    pub fn both(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: &self.zero | &other.zero, one: &self.one | &other.one }
    }

    /// Whether no bit can be set in both values.
    #[inline]
    pub fn is_disjoint_from(&self, other: &KnownBits) -> bool {
        (&self.zero | &other.zero).is_all_ones()
    }

    /// The result of the comparison, if it is the same for all values that fit.
    pub fn compare(&self, predicate: IntPredicate, other: &KnownBits) -> Option<bool> {
        if predicate.is_equality() {
            if self.both(other).has_conflict() {
                return Some(predicate == IntPredicate::Ne);
            }
            return self.as_constant().and(other.as_constant()).map(|_| predicate == IntPredicate::Eq);
        }
        let signed = predicate.is_signed();
        let at_one_end = predicate.evaluate(&self.min(signed), &other.max(signed));
        (at_one_end == predicate.evaluate(&self.max(signed), &other.min(signed))).then_some(at_one_end)
    }
}

impl fmt::Debug for KnownBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.width()).rev().try_for_each(|index| {
            f.write_str(["?", "0", "1", "!"][usize::from(self.zero.bit(index)) + 2 * usize::from(self.one.bit(index))])
        })
    }
}
