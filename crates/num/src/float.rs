//! Floats of every LLVM format, computed in software.

mod math;
mod precise;

use std::cmp::Ordering;
use std::fmt;
use std::ops::Neg;

use rustc_apfloat::ieee::{BFloat, Double, Half, IeeeFloat, Quad, Semantics, Single, X87DoubleExtended};
use rustc_apfloat::{Float as SoftFloat, FloatConvert, StatusAnd};
pub use rustc_apfloat::{Round, Status as FloatStatus};

pub use self::math::{NanPolicy, Transcendental};
use crate::ApInt;

const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    X86Fp80,
    Fp128,
    /// The sum of two doubles; the greater is in the low 64 bits.
    PpcFp128,
}

/// Evaluates `$body` with `$soft` naming the type in which `$format` computes.
macro_rules! with_soft {
    ($format:expr, $soft:ident => $body:expr) => {
        match $format {
            FloatFormat::Half => with_soft!(@as $soft = Half, $body),
            FloatFormat::BFloat => with_soft!(@as $soft = BFloat, $body),
            FloatFormat::Single => with_soft!(@as $soft = Single, $body),
            FloatFormat::Double => with_soft!(@as $soft = Double, $body),
            FloatFormat::X86Fp80 => with_soft!(@as $soft = X87DoubleExtended, $body),
            FloatFormat::Fp128 | FloatFormat::PpcFp128 => with_soft!(@as $soft = Quad, $body),
        }
    };
    (@as $soft:ident = $type:ty, $body:expr) => {{
        type $soft = $type;
        $body
    }};
}

impl FloatFormat {
    pub const ALL: [FloatFormat; 7] = {
        use FloatFormat as F;
        [F::Half, F::BFloat, F::Single, F::Double, F::X86Fp80, F::Fp128, F::PpcFp128]
    };

    pub fn bit_width(self) -> u32 {
        [16, 16, 32, 64, 80, 128, 128][self as usize]
    }

    /// The name of the LLVM type.
    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"][self as usize]
    }

    /// The bits of the significand, the leading one included.
    pub fn precision(self) -> u32 {
        [11, 8, 24, 53, 64, 113, 106][self as usize]
    }

    /// The exponent of the largest finite value.
    pub fn max_exponent(self) -> i32 {
        [15, 127, 127, 1023, 16383, 16383, 1023][self as usize]
    }

    /// The exponent of the smallest normal value.
    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    /// Whether it is laid out as IEEE 754 says: sign, exponent and fraction, with one encoding for each value.
    pub fn is_ieee(self) -> bool {
        !matches!(self, FloatFormat::X86Fp80 | FloatFormat::PpcFp128)
    }

    /// Whether it can hold every value of `other`.
    pub fn contains(self, other: FloatFormat) -> bool {
        self == other
            || other != FloatFormat::PpcFp128
                && self.precision() >= other.precision()
                && self.max_exponent() >= other.max_exponent()
    }
}

/// A float of some format. Equality and hashing go by bits; [`Float::compare`] goes by value.
///
/// `ppc_fp128` is computed in `fp128` and split again. Its real rounding is the target's own, so only results whose
/// status is `OK` can be relied on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    /// Two words, since a `u128` would double the alignment.
    bits: [u64; 2],
    format: FloatFormat,
}

/// A result and the exceptions that computing it raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounded {
    pub value: Float,
    pub status: FloatStatus,
}

impl Rounded {
    /// The value, if no exception was raised.
    pub fn exact(self) -> Option<Float> {
        self.status.is_empty().then_some(self.value)
    }
}

fn convert_soft<S: Semantics, T: Semantics>(value: IeeeFloat<S>, round: Round) -> StatusAnd<IeeeFloat<T>> {
    value.convert_r(round, &mut false)
}

fn widen(bits: u64) -> Quad {
    convert_soft(Double::from_bits(bits.into()), NEAREST).value
}

impl Float {
    /// Ignores the bits above the format's width.
    pub fn from_bits(format: FloatFormat, bits: u128) -> Float {
        let bits = bits & (u128::MAX >> (128 - format.bit_width()));
        Float { bits: [bits as u64, (bits >> 64) as u64], format }
    }

    pub fn bits(self) -> u128 {
        u128::from(self.bits[1]) << 64 | u128::from(self.bits[0])
    }

    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The bits as an integer of the format's width.
    pub fn to_int_bits(self) -> ApInt {
        ApInt::from_words(self.format.bit_width(), &self.bits)
    }

    /// The value in the type that its format computes in.
    fn decode<F: SoftFloat>(self) -> StatusAnd<F> {
        if self.format != FloatFormat::PpcFp128 {
            return FloatStatus::OK.and(F::from_bits(self.bits()));
        }
        let high = widen(self.bits[0]);
        let sum = if high.is_finite_non_zero() { high + widen(self.bits[1]) } else { FloatStatus::OK.and(high) };
        sum.map(|sum| F::from_bits(sum.to_bits()))
    }

    fn encode<F: SoftFloat>(format: FloatFormat, StatusAnd { status, value }: StatusAnd<F>) -> Rounded {
        if format != FloatFormat::PpcFp128 {
            return Rounded { value: Float::from_bits(format, value.to_bits()), status };
        }
        let whole = Quad::from_bits(value.to_bits());
        let high: StatusAnd<Double> = convert_soft(whole, NEAREST);
        let low: StatusAnd<Double> = if high.value.is_finite_non_zero() {
            convert_soft((whole - widen(high.value.to_bits() as u64)).value, NEAREST)
        } else {
            high.status.and(Double::ZERO)
        };
        let bits = low.value.to_bits() << 64 | high.value.to_bits();
        Rounded { value: Float::from_bits(format, bits), status: status | low.status }
    }

    /// Applies `operation` to the decoded `operands`, which share a format.
    fn compute<F: SoftFloat, const N: usize>(
        operands: [Float; N],
        operation: impl FnOnce([F; N]) -> StatusAnd<F>,
    ) -> Rounded {
        debug_assert!(operands.iter().all(|operand| operand.format == operands[0].format));
        let decoded = operands.map(Float::decode::<F>);
        let mut result = operation(decoded.map(|operand| operand.value));
        decoded.iter().for_each(|operand| result.status |= operand.status);
        Float::encode(operands[0].format, result)
    }

    /// The part that decides the sign and the class: the greater double of a `ppc_fp128`, or else the whole.
    fn leading(self) -> Float {
        match self.format {
            FloatFormat::PpcFp128 => Float::from_bits(FloatFormat::Double, self.bits()),
            _ => self,
        }
    }

    /// The format of [`Float::leading`].
    fn leading_format(format: FloatFormat) -> FloatFormat {
        Float::zero(format).leading().format
    }

    pub fn zero(format: FloatFormat) -> Float {
        Float::from_bits(format, 0)
    }

    pub fn one(format: FloatFormat) -> Float {
        Float::from_f64(format, 1.0)
    }

    pub fn infinity(format: FloatFormat) -> Float {
        Float::from_f64(format, f64::INFINITY)
    }

    /// The positive quiet NaN without a payload.
    pub fn nan(format: FloatFormat) -> Float {
        Float::from_bits(format, with_soft!(Float::leading_format(format), F => F::NAN.to_bits()))
    }

    pub fn largest(format: FloatFormat) -> Float {
        let low = if format == FloatFormat::PpcFp128 { 0x7c8f_ffff_ffff_fffe << 64 } else { 0 };
        Float::from_bits(format, low | with_soft!(Float::leading_format(format), F => F::largest().to_bits()))
    }

    /// The smallest positive subnormal.
    pub fn smallest(format: FloatFormat) -> Float {
        Float::from_bits(format, 1)
    }

    pub fn largest_subnormal(format: FloatFormat) -> Float {
        Float::from_bits(format, (1 << (Float::leading_format(format).precision() - 1)) - 1)
    }

    pub fn smallest_normal(format: FloatFormat) -> Float {
        Float::from_bits(format, with_soft!(Float::leading_format(format), F => F::smallest_normalized().to_bits()))
    }

    /// Rounds to nearest.
    pub fn from_f64(format: FloatFormat, value: f64) -> Float {
        Float::from_bits(FloatFormat::Double, value.to_bits().into()).convert(format).0
    }

    /// Rounds to nearest.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::Double).0.bits[0])
    }

    /// Rounds to nearest, and tells whether nothing was lost. A NaN keeps the high bits of its payload, and a
    /// signalling one becomes quiet; it is exact if converting back gives the same bits.
    pub fn convert(self, format: FloatFormat) -> (Float, bool) {
        let Rounded { value, status } = self.convert_rounding(format, NEAREST);
        let converts_back = || value.convert_rounding(self.format, NEAREST).value == self;
        (value, if self.is_nan() { converts_back() } else { status.is_empty() })
    }

    pub fn convert_rounding(self, format: FloatFormat, round: Round) -> Rounded {
        if format == self.format {
            return Rounded { value: self, status: FloatStatus::OK };
        }
        with_soft!(self.format, From => with_soft!(format, To => {
            let source = self.decode::<From>();
            let mut result: StatusAnd<To> = convert_soft(source.value, round);
            result.status |= source.status;
            Float::encode(format, result)
        }))
    }

    pub fn from_int(format: FloatFormat, value: &ApInt, signed: bool, round: Round) -> Rounded {
        let negative = signed && value.is_negative();
        let magnitude = if negative { -value } else { value.clone() };
        // No format tells the low bits of a longer integer apart, but for whether any is set.
        let dropped = magnitude.active_bits().saturating_sub(128);
        let sticky = dropped > magnitude.trailing_zeros();
        let top = magnitude.extract(dropped, 128).to_u128().unwrap_or_default() | u128::from(sticky);
        let round = if negative { -round } else { round };
        let result = with_soft!(format, F => {
            let rounded = F::from_u128_r(top, round);
            let scaled = rounded.value.scalbn_r(dropped as i32, round);
            let overflow = rounded.value.is_finite_non_zero() && rounded.value.ilogb() + dropped as i32 > F::MAX_EXP;
            let raised = if overflow { FloatStatus::OVERFLOW | FloatStatus::INEXACT } else { FloatStatus::OK };
            Float::encode(format, (rounded.status | raised).and(scaled))
        });
        Rounded { value: result.value.with_sign(negative), ..result }
    }

    /// The rounded value and whether it was an integer already. `None` for a NaN, a value out of range, or one
    /// that is not [computable](Float::is_computable).
    pub fn to_int(self, width: u32, signed: bool, round: Round) -> Option<(ApInt, bool)> {
        let wide = self.convert_rounding(FloatFormat::Fp128, round).exact().filter(|wide| wide.is_finite())?;
        let StatusAnd { value: whole, status } = Quad::from_bits(wide.bits()).round_to_integral(round);
        if whole.is_zero() {
            return Some((ApInt::zero(width), status.is_empty()));
        }
        let length = whole.ilogb() + 1;
        let shift = (length - 128).max(0);
        let top = whole.abs().scalbn(-shift).to_u128(128).value;
        let magnitude = ApInt::from_u128(length as u32 + 1, top).shl(shift as u32);
        let value = if whole.is_negative() { -magnitude } else { magnitude };
        (value.fits(width, signed) && (signed || !whole.is_negative()))
            .then(|| (value.sext_or_trunc(width), status.is_empty()))
    }

    /// Orders by value: the zeros are equal, and a NaN is unordered.
    pub fn compare(self, other: Float) -> Option<Ordering> {
        debug_assert_eq!(self.format, other.format);
        if self.format == FloatFormat::PpcFp128 {
            let low = |value: Float| Float::from_bits(FloatFormat::Double, value.bits[1].into());
            return match self.leading().compare(other.leading())? {
                Ordering::Equal => low(self).compare(low(other)),
                unequal => Some(unequal),
            };
        }
        with_soft!(self.format, F => F::from_bits(self.bits()).partial_cmp(&F::from_bits(other.bits())))
    }

    /// Whether the sign bit is set, as it may be in a zero or a NaN.
    pub fn is_negative(self) -> bool {
        let leading = self.leading();
        leading.bits() >> (leading.format.bit_width() - 1) == 1
    }

    pub fn is_positive_zero(self) -> bool {
        self.is_zero() && !self.is_negative()
    }

    pub fn is_negative_zero(self) -> bool {
        self.is_zero() && self.is_negative()
    }

    /// Whether operations see the whole value. They do not if the halves of a `ppc_fp128` lie too far apart.
    #[inline]
    pub fn is_computable(self) -> bool {
        self.format != FloatFormat::PpcFp128 || !self.decode::<Quad>().status.contains(FloatStatus::INEXACT)
    }

    /// Whether it is exactly `value`, sign included.
    pub fn is_exactly(self, value: f64) -> bool {
        Float::from_bits(FloatFormat::Double, value.to_bits().into()).convert(self.format) == (self, true)
    }

    pub fn abs(self) -> Float {
        self.with_sign(false)
    }

    pub fn with_sign(self, negative: bool) -> Float {
        if self.is_negative() == negative { self } else { -self }
    }

    /// A signalling NaN becomes quiet; all else stays.
    pub fn quieted(self) -> Float {
        let quiet_bit = u128::from(self.is_signaling()) << (self.leading().format.precision() - 2);
        Float::from_bits(self.format, self.bits() | quiet_bit)
    }

    /// `self * factor + addend` with one rounding.
    pub fn mul_add(self, factor: Float, addend: Float, round: Round) -> Rounded {
        with_soft!(self.format, F => Float::compute([self, factor, addend], |[a, b, c]: [F; 3]| a.mul_add_r(b, c, round)))
    }

    /// The remainder with the sign of `self`, as `frem` and C's `fmod` give it.
    pub fn fmod(self, divisor: Float) -> Rounded {
        with_soft!(self.format, F => Float::compute([self, divisor], |[a, b]: [F; 2]| a.c_fmod(b)))
    }

    /// The remainder of the nearest quotient, as C's `remainder` gives it.
    pub fn remainder(self, divisor: Float) -> Rounded {
        with_soft!(self.format, F => Float::compute([self, divisor], |[a, b]: [F; 2]| a.ieee_rem(b)))
    }

    pub fn round_to_integral(self, round: Round) -> Rounded {
        with_soft!(self.format, F => Float::compute([self], |[a]: [F; 1]| a.round_to_integral(round)))
    }

    /// The next greater value. Not meaningful for `ppc_fp128`.
    pub fn next_up(self) -> Float {
        with_soft!(self.format, F => Float::compute([self], |[a]: [F; 1]| a.next_up())).value
    }

    pub fn next_down(self) -> Float {
        -(-self).next_up()
    }

    /// `self * 2^exponent`, rounded to nearest.
    pub fn scale(self, exponent: i32) -> Float {
        with_soft!(self.format, F => Float::compute([self], |[a]: [F; 1]| FloatStatus::OK.and(a.scalbn(exponent))))
            .value
    }

    /// The floor of the base-two logarithm of the magnitude, for a finite value that is not zero.
    pub fn exponent(self) -> Option<i32> {
        (self.is_finite() && !self.is_zero()).then(|| with_soft!(self.format, F => self.decode::<F>().value.ilogb()))
    }

    /// `1 / self`, if that is exact and both are normal.
    pub fn exact_inverse(self) -> Option<Float> {
        Float::one(self.format).div(self, NEAREST).exact().filter(|inverse| self.is_normal() && inverse.is_normal())
    }
}

macro_rules! class_tests {
    ($($name:ident => $soft_name:ident,)*) => {
        impl Float {$(
            pub fn $name(self) -> bool {
                let leading = self.leading();
                with_soft!(leading.format, F => F::from_bits(leading.bits()).$soft_name())
            }
        )*}
    };
}

class_tests! {
    is_nan => is_nan,
    is_signaling => is_signaling,
    is_infinite => is_infinite,
    is_finite => is_finite,
    is_normal => is_normal,
    is_subnormal => is_denormal,
    is_zero => is_zero,
}

macro_rules! arithmetic {
    ($($name:ident => $soft_name:ident,)*) => {
        impl Float {$(
            pub fn $name(self, other: Float, round: Round) -> Rounded {
                with_soft!(self.format, F => Float::compute([self, other], |[a, b]: [F; 2]| a.$soft_name(b, round)))
            }
        )*}
    };
}

arithmetic! {
    add => add_r,
    sub => sub_r,
    mul => mul_r,
    div => div_r,
}

impl Neg for Float {
    type Output = Float;

    fn neg(self) -> Float {
        let high_sign = if self.format == FloatFormat::PpcFp128 { 1 << 63 } else { 0 };
        Float::from_bits(self.format, self.bits() ^ high_sign ^ 1 << (self.format.bit_width() - 1))
    }
}

/// Decimal, with enough digits to read back the same value.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_soft!(self.format, F => fmt::Display::fmt(&self.decode::<F>().value, f))
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self} ({:#x})", self.format.name(), self.bits())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_computes_small_integers_exactly() {
        for format in FloatFormat::ALL {
            let float = |value| Float::from_f64(format, value);
            assert_eq!(float(3.0).mul(float(-5.0), NEAREST).exact().map(Float::to_f64), Some(-15.0));
            assert_eq!(float(1.0).div(float(3.0), NEAREST).exact(), None);
            assert_eq!(float(-2.5).to_int(8, true, Round::TowardZero), Some((ApInt::from_i64(8, -2), false)));
            assert_eq!(float(-1.0).to_int(8, false, Round::TowardZero), None);
            assert_eq!(float(-0.0).compare(float(0.0)), Some(Ordering::Equal));
            assert!(Float::nan(format).is_nan() && Float::smallest(format).is_subnormal());
            assert_eq!(Float::largest(format).leading().exponent(), Some(format.max_exponent()));
        }
    }

    #[test]
    fn conversion_reports_loss() {
        let double = |value| Float::from_f64(FloatFormat::Double, value);
        assert_eq!(double(0.1).convert(FloatFormat::Single).0.bits(), 0.1f32.to_bits().into());
        assert!(!double(0.1).convert(FloatFormat::Single).1);
        assert!(double(0.5).convert(FloatFormat::Half).1);
        assert!(Float::nan(FloatFormat::Double).convert(FloatFormat::Half).1);
    }

    #[test]
    fn wide_integers_round_once() {
        let halfway = ApInt::one_bit(300, 200) | ApInt::one_bit(300, 147);
        let double = |value: &ApInt| Float::from_int(FloatFormat::Double, value, false, NEAREST).value;
        assert_eq!(double(&halfway).to_f64(), 2f64.powi(200));
        assert_eq!(double(&halfway.plus_one()).to_f64(), 2f64.powi(200).next_up());
        assert_eq!(double(&halfway).to_int(300, true, NEAREST), Some((ApInt::one_bit(300, 200), true)));
        assert!(Float::from_int(FloatFormat::Single, &halfway, false, NEAREST).value.is_infinite());
    }
}
