//! Wrapping, overflowing and saturating arithmetic.

use std::ops::{Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign};
use std::ops::{Mul, MulAssign, Neg, Not, Sub, SubAssign};

use super::{ApInt, Repr, word_at, words};

/// Implements an operator for every mix of values and references.
macro_rules! operator {
    ($trait:ident $method:ident $assign_trait:ident $assign:ident, $small:expr, $large:expr) => {
        impl $trait<&ApInt> for &ApInt {
            type Output = ApInt;
            #[inline]
            fn $method(self, other: &ApInt) -> ApInt {
                debug_assert_eq!(self.width, other.width);
                match (&self.repr, &other.repr) {
                    (&Repr::Small(left), &Repr::Small(right)) => self.with_word($small(left, right)),
                    (Repr::Large(left), Repr::Large(right)) => $large(self.width, left, right),
                    _ => unreachable!("the widths differ"),
                }
            }
        }

        operator!(@forward $trait $method: &ApInt, ApInt);
        operator!(@forward $trait $method: ApInt, &ApInt);
        operator!(@forward $trait $method: ApInt, ApInt);

        impl<T: std::borrow::Borrow<ApInt>> $assign_trait<T> for ApInt {
            #[inline]
            fn $assign(&mut self, other: T) {
                *self = <&ApInt as $trait<&ApInt>>::$method(self, other.borrow());
            }
        }
    };
    (@forward $trait:ident $method:ident: $left:ty, $right:ty) => {
        impl $trait<$right> for $left {
            type Output = ApInt;
            #[inline]
            fn $method(self, other: $right) -> ApInt {
                <&ApInt as $trait<&ApInt>>::$method(&self, &other)
            }
        }
    };
}

operator!(Add add AddAssign add_assign, u64::wrapping_add, |width, a, b| with_carry(width, a, b, u64::carrying_add));
operator!(Sub sub SubAssign sub_assign, u64::wrapping_sub, |width, a, b| with_carry(width, a, b, u64::borrowing_sub));
operator!(Mul mul MulAssign mul_assign, u64::wrapping_mul, long_product);
operator!(BitAnd bitand BitAndAssign bitand_assign, u64::bitand, |width, a, b| word_by_word(width, a, b, u64::bitand));
operator!(BitOr bitor BitOrAssign bitor_assign, u64::bitor, |width, a, b| word_by_word(width, a, b, u64::bitor));
operator!(BitXor bitxor BitXorAssign bitxor_assign, u64::bitxor, |width, a, b| word_by_word(width, a, b, u64::bitxor));

#[inline]
fn word_by_word(width: u32, left: &[u64], right: &[u64], combine: fn(u64, u64) -> u64) -> ApInt {
    ApInt::large(width, move |index| combine(left[index], right[index]))
}

#[inline]
fn with_carry(width: u32, left: &[u64], right: &[u64], step: fn(u64, u64, bool) -> (u64, bool)) -> ApInt {
    let mut carry = false;
    ApInt::large(width, move |index| {
        let word;
        (word, carry) = step(left[index], word_at(right, index), carry);
        word
    })
}

#[cold]
fn long_product(width: u32, left: &[u64], right: &[u64]) -> ApInt {
    ApInt::from_words(width, &words::multiply(left, right))
}

impl Not for &ApInt {
    type Output = ApInt;
    #[inline]
    fn not(self) -> ApInt {
        match &self.repr {
            Repr::Small(word) => self.with_word(!word),
            Repr::Large(words) => word_by_word(self.width, words, words, |word, _| !word),
        }
    }
}

impl Not for ApInt {
    type Output = ApInt;
    #[inline]
    fn not(self) -> ApInt {
        !&self
    }
}

impl Neg for &ApInt {
    type Output = ApInt;
    #[inline]
    fn neg(self) -> ApInt {
        ApInt::zero(self.width) - self
    }
}

impl Neg for ApInt {
    type Output = ApInt;
    #[inline]
    fn neg(self) -> ApInt {
        -&self
    }
}

impl ApInt {
    #[inline]
    pub fn plus_one(&self) -> ApInt {
        match &self.repr {
            Repr::Small(word) => self.with_word(word.wrapping_add(1)),
            Repr::Large(words) => with_carry(self.width, words, &[1], u64::carrying_add),
        }
    }

    #[inline]
    pub fn minus_one(&self) -> ApInt {
        match &self.repr {
            Repr::Small(word) => self.with_word(word.wrapping_sub(1)),
            Repr::Large(words) => with_carry(self.width, words, &[1], u64::borrowing_sub),
        }
    }

    /// The magnitude, read as unsigned.
    #[inline]
    pub fn abs(&self) -> ApInt {
        self.negated_if(self.is_negative())
    }

    #[inline]
    fn negated_if(&self, negate: bool) -> ApInt {
        if negate { -self } else { self.clone() }
    }

    /// The unsigned quotient and remainder. Like all divisions here, panics if `divisor` is zero.
    pub fn udiv_rem(&self, divisor: &ApInt) -> (ApInt, ApInt) {
        debug_assert_eq!(self.width, divisor.width);
        let width = self.width;
        if let (Some(left), Some(right)) = (self.to_u64(), divisor.to_u64()) {
            return (ApInt::from_u64(width, left / right), ApInt::from_u64(width, left % right));
        }
        assert!(!divisor.is_zero(), "division by zero");
        let shift = divisor.active_bits().next_multiple_of(64) - divisor.active_bits();
        let padded = width.next_multiple_of(64) + 64;
        let mut remainder = self.zext(padded).shl(shift).words().to_vec();
        let divisor = divisor.zext(padded).shl(shift);
        let quotient = words::divide_normalized(&mut remainder, words::trimmed(divisor.words()));
        (ApInt::from_words(width, &quotient), ApInt::from_words(padded, &remainder).extract(shift, width))
    }

    /// Rounds towards zero. The least value divided by -1 wraps.
    pub fn sdiv_rem(&self, divisor: &ApInt) -> (ApInt, ApInt) {
        let (quotient, remainder) = self.abs().udiv_rem(&divisor.abs());
        (quotient.negated_if(self.is_negative() != divisor.is_negative()), remainder.negated_if(self.is_negative()))
    }

    pub fn udiv(&self, divisor: &ApInt) -> ApInt {
        self.udiv_rem(divisor).0
    }

    pub fn urem(&self, divisor: &ApInt) -> ApInt {
        self.udiv_rem(divisor).1
    }

    pub fn sdiv(&self, divisor: &ApInt) -> ApInt {
        self.sdiv_rem(divisor).0
    }

    pub fn srem(&self, divisor: &ApInt) -> ApInt {
        self.sdiv_rem(divisor).1
    }

    /// The unsigned value modulo `divisor`, whatever the width.
    pub fn urem_u32(&self, divisor: u32) -> u32 {
        let divisor = u128::from(divisor);
        self.words().iter().rev().fold(0, |rest, &word| (rest << 64 | u128::from(word)) % divisor) as u32
    }

    /// The greatest common divisor of the unsigned values.
    pub fn gcd(&self, other: &ApInt) -> ApInt {
        let (mut left, mut right) = (self.clone(), other.clone());
        while !right.is_zero() {
            (right, left) = (left.urem(&right), right);
        }
        left
    }

    /// The value that gives one when multiplied by this one. Only odd values have one.
    pub fn multiplicative_inverse(&self) -> Option<ApInt> {
        if !self.bit(0) {
            return None;
        }
        // Newton's iteration doubles the number of correct bits.
        let mut inverse = self.clone();
        for _ in 0..self.width.ilog2() {
            inverse *= ApInt::from_u64(self.width, 2) - self * &inverse;
        }
        Some(inverse)
    }

    /// The wrapped sum, and whether it overflowed.
    #[inline]
    pub fn overflowing_add(&self, other: &ApInt, signed: bool) -> (ApInt, bool) {
        let sum = self + other;
        let overflow = if signed { ((&sum ^ self) & (&sum ^ other)).is_negative() } else { sum.ult(self) };
        (sum, overflow)
    }

    #[inline]
    pub fn overflowing_sub(&self, other: &ApInt, signed: bool) -> (ApInt, bool) {
        let difference = self - other;
        let overflow = if signed { ((self ^ other) & (self ^ &difference)).is_negative() } else { self.ult(other) };
        (difference, overflow)
    }

    pub fn overflowing_mul(&self, other: &ApInt, signed: bool) -> (ApInt, bool) {
        let width = self.width;
        let overflow = match (self.to_i64(), other.to_i64()) {
            (Some(left), Some(right)) if width <= 64 && signed => {
                !matches!((i128::from(left) * i128::from(right)) >> (width - 1), 0 | -1)
            }
            _ if width <= 64 => (u128::from(self.word(0)) * u128::from(other.word(0))) >> width != 0,
            _ => !(self.resize(2 * width, signed) * other.resize(2 * width, signed)).fits(width, signed),
        };
        (self * other, overflow)
    }

    /// An amount of the width or more overflows.
    #[inline]
    pub fn overflowing_shl(&self, amount: u32, signed: bool) -> (ApInt, bool) {
        let spare = if signed { self.sign_bits() - 1 } else { self.leading_zeros() };
        (self.shl(amount), amount > spare || amount >= self.width)
    }

    #[inline]
    pub fn checked_add(&self, other: &ApInt, signed: bool) -> Option<ApInt> {
        unless_overflowed(self.overflowing_add(other, signed))
    }

    #[inline]
    pub fn checked_sub(&self, other: &ApInt, signed: bool) -> Option<ApInt> {
        unless_overflowed(self.overflowing_sub(other, signed))
    }

    #[inline]
    pub fn checked_mul(&self, other: &ApInt, signed: bool) -> Option<ApInt> {
        unless_overflowed(self.overflowing_mul(other, signed))
    }

    #[inline]
    pub fn checked_shl(&self, amount: u32, signed: bool) -> Option<ApInt> {
        unless_overflowed(self.overflowing_shl(amount, signed))
    }

    pub fn saturating_add(&self, other: &ApInt, signed: bool) -> ApInt {
        self.checked_add(other, signed).unwrap_or_else(|| self.bound(signed, signed && self.is_negative()))
    }

    pub fn saturating_sub(&self, other: &ApInt, signed: bool) -> ApInt {
        self.checked_sub(other, signed).unwrap_or_else(|| self.bound(signed, !signed || self.is_negative()))
    }

    pub fn saturating_mul(&self, other: &ApInt, signed: bool) -> ApInt {
        let negative = signed && self.is_negative() != other.is_negative();
        self.checked_mul(other, signed).unwrap_or_else(|| self.bound(signed, negative))
    }

    pub fn saturating_shl(&self, amount: u32, signed: bool) -> ApInt {
        if self.is_zero() {
            return self.clone();
        }
        self.checked_shl(amount, signed).unwrap_or_else(|| self.bound(signed, signed && self.is_negative()))
    }

    fn bound(&self, signed: bool, lower: bool) -> ApInt {
        if lower { ApInt::min_value(self.width, signed) } else { ApInt::max_value(self.width, signed) }
    }
}

#[inline]
fn unless_overflowed((value, overflow): (ApInt, bool)) -> Option<ApInt> {
    (!overflow).then_some(value)
}
