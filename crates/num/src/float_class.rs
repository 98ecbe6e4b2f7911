//! Sets of float classes, and the classes of each operation's result.

use std::cmp::Ordering;

use crate::{Float, FloatFormat, FloatPredicate};

bitflags::bitflags! {
    /// A set of float classes, encoded as in `llvm.is.fpclass` and `nofpclass`.
    ///
    /// The transfer functions assume rounding to nearest, and leave the flushing of subnormals to [`FpClass::flushed`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FpClass: u16 {
        const SIGNALING_NAN = 1;
        const QUIET_NAN = 2;
        const NEG_INF = 4;
        const NEG_NORMAL = 8;
        const NEG_SUBNORMAL = 16;
        const NEG_ZERO = 32;
        const POS_ZERO = 64;
        const POS_SUBNORMAL = 128;
        const POS_NORMAL = 256;
        const POS_INF = 512;

        const NAN = 1 | 2;
        const INF = 4 | 512;
        const NORMAL = 8 | 256;
        const SUBNORMAL = 16 | 128;
        const ZERO = 32 | 64;
        const NEG_FINITE = 8 | 16 | 32;
        const POS_FINITE = 64 | 128 | 256;
        const FINITE = Self::NEG_FINITE.bits() | Self::POS_FINITE.bits();
        /// Includes -0.
        const NEGATIVE = Self::NEG_FINITE.bits() | 4;
        /// Includes +0.
        const POSITIVE = Self::POS_FINITE.bits() | 512;
        const BELOW_ZERO = 4 | 8 | 16;
        const ABOVE_ZERO = 128 | 256 | 512;
    }
}

/// What becomes of subnormal inputs or results: one half of `denormal-fp-math`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Subnormals {
    #[default]
    Kept,
    /// They become a zero of the same sign.
    SignedZero,
    PositiveZero,
    /// Any of the others, chosen at run time.
    Dynamic,
}

/// The classes that a value can have when a test of it is true, and when it is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassSplit {
    pub if_true: FpClass,
    pub if_false: FpClass,
}

impl ClassSplit {
    pub fn of_test(classes: FpClass) -> ClassSplit {
        ClassSplit { if_true: classes, if_false: !classes }
    }

    /// The classes for which the test is true, if the class alone decides it.
    pub fn exact(self) -> Option<FpClass> {
        (!self.if_true.intersects(self.if_false)).then_some(self.if_true)
    }

    pub fn when(self, outcome: bool) -> FpClass {
        if outcome { self.if_true } else { self.if_false }
    }

    pub fn map(self, change: impl Fn(FpClass) -> FpClass) -> ClassSplit {
        ClassSplit { if_true: change(self.if_true), if_false: change(self.if_false) }
    }
}

impl FpClass {
    pub fn of(value: Float) -> FpClass {
        let magnitude = if value.is_nan() {
            return if value.is_signaling() { FpClass::SIGNALING_NAN } else { FpClass::QUIET_NAN };
        } else if value.is_zero() {
            FpClass::ZERO
        } else if value.is_infinite() {
            FpClass::INF
        } else if value.is_subnormal() {
            FpClass::SUBNORMAL
        } else {
            FpClass::NORMAL
        };
        magnitude & FpClass::of_sign(value.is_negative())
    }

    pub fn of_sign(negative: bool) -> FpClass {
        if negative { FpClass::NEGATIVE } else { FpClass::POSITIVE }
    }

    /// The only value of this set, if it is one zero or one infinity.
    pub fn as_constant(self, format: FloatFormat) -> Option<Float> {
        let magnitude = match self {
            FpClass::POS_ZERO | FpClass::NEG_ZERO => Float::zero(format),
            FpClass::POS_INF | FpClass::NEG_INF => Float::infinity(format),
            _ => return None,
        };
        Some(magnitude.with_sign(self.intersects(FpClass::NEGATIVE)))
    }

    /// Whether none of `classes` is a member.
    #[inline]
    pub fn never(self, classes: FpClass) -> bool {
        !self.intersects(classes)
    }

    /// Whether every member is one of `classes`.
    #[inline]
    pub fn always(self, classes: FpClass) -> bool {
        classes.contains(self)
    }

    /// This set if `condition` holds, and else the empty one.
    #[inline]
    pub fn only_if(self, condition: bool) -> FpClass {
        if condition { self } else { FpClass::empty() }
    }

    /// The single classes other than NaNs, from the least to the greatest.
    fn numbers(self) -> impl Iterator<Item = FpClass> {
        (2..10).map(|index| FpClass::from_bits_retain(1 << index)).filter(move |&class| self.contains(class))
    }

    /// The least and the greatest value of a single class that is no NaN.
    fn bounds(self, format: FloatFormat) -> (Float, Float) {
        let (low, high) = match self.abs() {
            FpClass::POS_ZERO => (Float::zero(format), Float::zero(format)),
            FpClass::POS_SUBNORMAL => (Float::smallest(format), Float::largest_subnormal(format)),
            FpClass::POS_NORMAL => (Float::smallest_normal(format), Float::largest(format)),
            _ => (Float::infinity(format), Float::infinity(format)),
        };
        if self.intersects(FpClass::NEGATIVE) { (-high, -low) } else { (low, high) }
    }

    /// Which classes of `x` make `x predicate bound` true and false.
    pub fn split_by_comparison(predicate: FloatPredicate, bound: Float, inputs: Subnormals) -> ClassSplit {
        let mut split = ClassSplit { if_true: FpClass::empty(), if_false: FpClass::empty() };
        let mut record = |class, ordering| {
            *if predicate.holds_for(ordering) { &mut split.if_true } else { &mut split.if_false } |= class;
        };
        record(FpClass::NAN, None);
        let zero = Float::zero(bound.format());
        let flushing: &[bool] = match inputs {
            Subnormals::Kept => &[false],
            Subnormals::Dynamic => &[false, true],
            _ => &[true],
        };
        for &flush in flushing {
            let seen = |value: Float| if flush && value.is_subnormal() { zero } else { value };
            for class in FpClass::all().numbers() {
                let (low, high) = class.bounds(bound.format());
                let (at_low, at_high) = (seen(low).compare(seen(bound)), seen(high).compare(seen(bound)));
                record(class, at_low);
                record(class, at_high);
                if at_low != at_high {
                    record(class, Some(Ordering::Equal));
                }
            }
        }
        split
    }

    /// The outcomes that comparing a member of `self` with one of `other` can have, as the predicate true for them.
    pub fn possible_outcomes(self, other: FpClass) -> FloatPredicate {
        let mut outcomes = if (self | other).intersects(FpClass::NAN) { FloatPredicate::Uno.outcomes() } else { 0 };
        for left in self.numbers() {
            for right in other.numbers() {
                let possible = match left.bits().cmp(&right.bits()) {
                    _ if (left | right).always(FpClass::ZERO) => FloatPredicate::Oeq,
                    Ordering::Less => FloatPredicate::Olt,
                    Ordering::Greater => FloatPredicate::Ogt,
                    Ordering::Equal if left.always(FpClass::INF) => FloatPredicate::Oeq,
                    Ordering::Equal => FloatPredicate::Ord,
                };
                outcomes |= possible.outcomes();
            }
        }
        FloatPredicate::from_outcomes(outcomes)
    }

    /// Adds the zeros that subnormals may turn into.
    pub fn flushed(self, mode: Subnormals) -> FpClass {
        let (negative, positive) = (self.contains(FpClass::NEG_SUBNORMAL), self.contains(FpClass::POS_SUBNORMAL));
        self | match mode {
            Subnormals::Kept => FpClass::empty(),
            Subnormals::SignedZero => FpClass::NEG_ZERO.only_if(negative) | FpClass::POS_ZERO.only_if(positive),
            Subnormals::PositiveZero => FpClass::POS_ZERO.only_if(negative || positive),
            Subnormals::Dynamic => FpClass::ZERO.only_if(negative) | FpClass::POS_ZERO.only_if(positive),
        }
    }

    pub fn negated(self) -> FpClass {
        let numbers = (self.bits() >> 2) as u8;
        self & FpClass::NAN | FpClass::from_bits_retain(u16::from(numbers.reverse_bits()) << 2)
    }

    /// The same magnitudes with either sign.
    pub fn either_sign(self) -> FpClass {
        self | self.negated()
    }

    pub fn abs(self) -> FpClass {
        self.either_sign() - FpClass::NEGATIVE
    }

    /// The classes whose absolute value is a member.
    pub fn before_abs(self) -> FpClass {
        (self - FpClass::NEGATIVE).either_sign()
    }

    /// Any NaN, if a NaN is a member: arithmetic may or may not quiet it.
    pub fn propagated_nan(self) -> FpClass {
        FpClass::NAN.only_if(self.intersects(FpClass::NAN))
    }

    /// Applies `op` to each pair of single classes that are no NaNs. A NaN operand gives a NaN.
    fn by_pairs(self, other: FpClass, op: impl Fn(FpClass, FpClass) -> FpClass) -> FpClass {
        let pairs = self.numbers().flat_map(|left| other.numbers().map(move |right| (left, right)));
        pairs.fold((self | other).propagated_nan(), |result, (left, right)| result | op(left, right))
    }

    /// Applies `op` to the magnitudes, and gives the result the product of the signs.
    fn by_magnitudes(self, other: FpClass, op: impl Fn(FpClass, FpClass) -> FpClass) -> FpClass {
        self.by_pairs(other, |left, right| {
            let magnitude = op(left.abs(), right.abs());
            if left.never(FpClass::NEGATIVE) == right.never(FpClass::NEGATIVE) {
                magnitude
            } else {
                magnitude.negated()
            }
        })
    }

    pub fn fadd(self, other: FpClass) -> FpClass {
        self.by_pairs(other, |left, right| match left | right {
            FpClass::INF => FpClass::NAN,
            FpClass::ZERO => FpClass::POS_ZERO,
            both if both.intersects(FpClass::INF) => both & FpClass::INF,
            both if both.always(FpClass::ZERO) => both,
            both if both.intersects(FpClass::ZERO) => both - FpClass::ZERO,
            both => {
                let cancels = both.intersects(FpClass::NEGATIVE) && both.intersects(FpClass::POSITIVE);
                let overflows = !cancels && both.always(FpClass::NORMAL);
                let magnitudes = FpClass::NORMAL | both | FpClass::INF.only_if(overflows);
                if cancels {
                    FpClass::NORMAL | FpClass::SUBNORMAL | FpClass::POS_ZERO
                } else {
                    magnitudes & FpClass::of_sign(both.intersects(FpClass::NEGATIVE))
                }
            }
        })
    }

    pub fn fmul(self, other: FpClass) -> FpClass {
        self.by_magnitudes(other, |left, right| match left | right {
            both if both.contains(FpClass::POS_ZERO | FpClass::POS_INF) => FpClass::NAN,
            both if both.contains(FpClass::POS_ZERO) => FpClass::POS_ZERO,
            both if both.contains(FpClass::POS_INF) => FpClass::POS_INF,
            FpClass::POS_NORMAL => FpClass::POSITIVE,
            _ => FpClass::POS_FINITE,
        })
    }

    /// `x * x`, where both factors are the very same value.
    pub fn square(self) -> FpClass {
        self.numbers().fold(self.propagated_nan(), |result, class| result | class.fmul(class))
    }

    pub fn fdiv(self, other: FpClass) -> FpClass {
        self.by_magnitudes(other, |left, right| match (left, right) {
            (FpClass::POS_ZERO, FpClass::POS_ZERO) | (FpClass::POS_INF, FpClass::POS_INF) => FpClass::NAN,
            (FpClass::POS_ZERO, _) | (_, FpClass::POS_INF) => FpClass::POS_ZERO,
            (FpClass::POS_INF, _) | (_, FpClass::POS_ZERO) => FpClass::POS_INF,
            _ => FpClass::POSITIVE,
        })
    }

    pub fn frem(self, other: FpClass) -> FpClass {
        self.by_pairs(other, |left, right| {
            if left.always(FpClass::INF) || right.always(FpClass::ZERO) {
                FpClass::NAN
            } else if left.always(FpClass::ZERO) || right.always(FpClass::INF) {
                left
            } else {
                FpClass::FINITE & FpClass::of_sign(left.always(FpClass::NEGATIVE))
            }
        })
    }

    pub fn sqrt(self) -> FpClass {
        let kept = self & (FpClass::ZERO | FpClass::POS_INF);
        let finite = FpClass::POS_NORMAL.only_if(self.intersects(FpClass::POS_SUBNORMAL | FpClass::POS_NORMAL));
        kept | finite | FpClass::NAN.only_if(self.intersects(FpClass::NAN | FpClass::BELOW_ZERO))
    }

    /// Each finite member that is not zero may become any of `magnitudes`, with its own sign.
    pub fn rescaled(self, magnitudes: FpClass) -> FpClass {
        let scaled = self & (FpClass::NORMAL | FpClass::SUBNORMAL);
        let signs = FpClass::NEGATIVE.only_if(scaled.intersects(FpClass::NEGATIVE))
            | FpClass::POSITIVE.only_if(scaled.intersects(FpClass::POSITIVE));
        (self - scaled) | self.propagated_nan() | magnitudes & signs
    }

    /// Rounded to an integer in any direction.
    pub fn rounded(self) -> FpClass {
        self.rescaled(FpClass::ZERO | FpClass::NORMAL)
    }

    pub fn converted(self, from: FloatFormat, to: FloatFormat) -> FpClass {
        if !to.contains(from) {
            self.rescaled(FpClass::all())
        } else if to.min_exponent() < from.min_exponent() - from.precision() as i32 {
            self.rescaled(FpClass::NORMAL)
        } else {
            self | self.propagated_nan()
        }
    }

    /// The greater operand. The zeros count as equal, and a NaN may be returned or ignored as the flags say.
    pub fn greater_of(self, other: FpClass, returns_nan: bool, ignores_nan: bool) -> FpClass {
        let greater = |left: FpClass, right: FpClass| match left | right {
            FpClass::ZERO => FpClass::ZERO,
            _ => FpClass::from_bits_retain(left.bits().max(right.bits())),
        };
        let (left_nan, right_nan) = (self.intersects(FpClass::NAN), other.intersects(FpClass::NAN));
        let survivors = (other.only_if(left_nan) | self.only_if(right_nan)).only_if(ignores_nan);
        let nan = FpClass::NAN.only_if(left_nan && right_nan || returns_nan && (left_nan || right_nan));
        ((self.by_pairs(other, greater) | survivors) - FpClass::NAN) | nan
    }
}
