//! The functions of C's math library, and the choices between two floats.

use std::cmp::Ordering;

use super::{Float, FloatFormat, FloatStatus, NEAREST, Round, Rounded, precise};
use crate::ApInt;

macro_rules! transcendentals {
    ($($variant:ident $name:literal $arity:literal => $compute:expr,)*) => {
        /// A math function whose result is not always representable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Transcendental { $($variant,)* }

        impl Transcendental {
            /// Takes the name of the C function on `double`.
            pub fn from_name(name: &str) -> Option<Transcendental> {
                match name {
                    $($name => Some(Transcendental::$variant),)*
                    _ => None,
                }
            }

            pub fn arity(self) -> usize {
                match self { $(Transcendental::$variant => $arity,)* }
            }

            fn on_doubles(self, x: f64, y: f64) -> f64 {
                let compute: fn(f64, f64) -> f64 = match self { $(Transcendental::$variant => $compute,)* };
                compute(x, y)
            }
        }
    };
}

transcendentals! {
    Acos "acos" 1 => |x, _| libm::acos(x),
    Acosh "acosh" 1 => |x, _| libm::acosh(x),
    Asin "asin" 1 => |x, _| libm::asin(x),
    Asinh "asinh" 1 => |x, _| libm::asinh(x),
    Atan "atan" 1 => |x, _| libm::atan(x),
    Atan2 "atan2" 2 => libm::atan2,
    Atanh "atanh" 1 => |x, _| libm::atanh(x),
    Cbrt "cbrt" 1 => |x, _| libm::cbrt(x),
    Cos "cos" 1 => |x, _| libm::cos(x),
    Cosh "cosh" 1 => |x, _| libm::cosh(x),
    Erf "erf" 1 => |x, _| libm::erf(x),
    Exp "exp" 1 => |x, _| libm::exp(x),
    Exp2 "exp2" 1 => |x, _| libm::exp2(x),
    Exp10 "exp10" 1 => |x, _| libm::pow(10.0, x),
    Expm1 "expm1" 1 => |x, _| libm::expm1(x),
    Log "log" 1 => |x, _| libm::log(x),
    Log2 "log2" 1 => |x, _| libm::log2(x),
    Log10 "log10" 1 => |x, _| libm::log10(x),
    Log1p "log1p" 1 => |x, _| libm::log1p(x),
    Pow "pow" 2 => libm::pow,
    Sin "sin" 1 => |x, _| libm::sin(x),
    Sinh "sinh" 1 => |x, _| libm::sinh(x),
    Tan "tan" 1 => |x, _| libm::tan(x),
    Tanh "tanh" 1 => |x, _| libm::tanh(x),
}

impl Transcendental {
    /// The correctly rounded result, if that can be told; formats wider than `double` have none. The status tells of
    /// the errors for which C sets `errno`: `INVALID_OP` for the domain, `OVERFLOW` (poles too) and `UNDERFLOW`.
    pub fn evaluate(self, arguments: &[Float]) -> Option<Rounded> {
        let format = arguments.first()?.format;
        if arguments.len() != self.arity() || !FloatFormat::Double.contains(format) {
            return None;
        }
        let (x, y) = (arguments[0].to_f64(), arguments[arguments.len() - 1].to_f64());
        let wide = self.on_doubles(x, y);
        if wide.is_nan() {
            // The host decides the bits of `wide`.
            let given = arguments.iter().find(|argument| argument.is_nan());
            let quiet = given.is_some() && !arguments.iter().any(|argument| argument.is_signaling());
            let status = if quiet { FloatStatus::OK } else { FloatStatus::INVALID_OP };
            return Some(Rounded { value: given.map_or(Float::nan(format), |nan| nan.quieted()), status });
        }
        let finite = x.is_finite() && y.is_finite();
        // The portable library knows the special cases.
        let is_special = !finite || !wide.is_normal();
        let value =
            if is_special { Float::from_f64(format, wide) } else { precise::rounded(self, x, y, wide, format)? };
        let never_zero = matches!(self, Self::Exp | Self::Exp2 | Self::Exp10 | Self::Pow | Self::Atan2) && x != 0.0;
        let status = if value.is_infinite() && finite {
            FloatStatus::OVERFLOW
        } else if value.is_subnormal() || value.is_zero() && (wide != 0.0 || never_zero && finite) {
            FloatStatus::UNDERFLOW
        } else {
            FloatStatus::OK
        };
        Some(Rounded { value, status })
    }
}

/// What a minimum or maximum does when just one operand is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NanPolicy {
    /// As `llvm.minimum`: it gives a NaN.
    Propagate,
    /// As `llvm.minnum`: it gives the other operand, unless the NaN is signalling.
    IgnoreQuiet,
    /// As `llvm.minimumnum`: it gives the other operand.
    Ignore,
}

impl Float {
    /// The greater or the lesser operand, with -0 less than +0.
    pub fn extremum(self, other: Float, greater: bool, policy: NanPolicy) -> Float {
        let wins = |nan: Float| match policy {
            NanPolicy::Propagate => nan.is_nan(),
            NanPolicy::IgnoreQuiet => nan.is_signaling(),
            NanPolicy::Ignore => false,
        };
        match self.compare(other) {
            None if wins(self) => self.quieted(),
            None if wins(other) || self.is_nan() => other.quieted(),
            None => self,
            Some(Ordering::Equal) if self.is_negative() != greater => self,
            Some(ordering) if ordering.is_ne() && ordering.is_gt() == greater => self,
            Some(_) => other,
        }
    }

    /// Correctly rounded, for formats of which `double` holds every value.
    pub fn sqrt(self) -> Option<Rounded> {
        if self.is_nan() {
            let status = if self.is_signaling() { FloatStatus::INVALID_OP } else { FloatStatus::OK };
            return Some(Rounded { value: self.quieted(), status });
        }
        if self.is_negative() && !self.is_zero() {
            return Some(Rounded { value: Float::nan(self.format), status: FloatStatus::INVALID_OP });
        }
        // Rounding twice is harmless, since `double` has more than twice the precision of the narrower formats.
        FloatFormat::Double.contains(self.format).then(|| {
            let value = Float::from_f64(self.format, libm::sqrt(self.to_f64()));
            let exact = value.mul(value, NEAREST).exact() == Some(self.abs());
            Rounded { value, status: if exact { FloatStatus::OK } else { FloatStatus::INEXACT } }
        })
    }

    /// `self` to a whole power, by repeated squaring in its own format, as compilers' run-time libraries do.
    pub fn powi(self, exponent: i64) -> Float {
        let (mut result, mut square, mut left) = (Float::one(self.format), self, exponent.unsigned_abs());
        while left != 0 {
            if left & 1 == 1 {
                result = result.mul(square, NEAREST).value;
            }
            square = square.mul(square, NEAREST).value;
            left >>= 1;
        }
        if exponent < 0 { Float::one(self.format).div(result, NEAREST).value } else { result }
    }

    /// A fraction whose magnitude is at least a half and less than one, and the power of two that scales it to `self`.
    /// Zeros, infinities and NaNs have the exponent 0.
    pub fn split_exponent(self) -> (Float, i32) {
        match self.exponent() {
            Some(exponent) => (self.scale(-exponent - 1), exponent + 1),
            None => (self.quieted(), 0),
        }
    }

    /// Rounds towards zero and clamps to the type. A NaN gives zero.
    pub fn to_int_saturating(self, width: u32, signed: bool) -> ApInt {
        match self.to_int(width, signed, Round::TowardZero) {
            Some((value, _)) => value,
            None if self.is_nan() => ApInt::zero(width),
            None if self.is_negative() => ApInt::min_value(width, signed),
            None => ApInt::max_value(width, signed),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn single(value: f64) -> Float {
        Float::from_f64(FloatFormat::Single, value)
    }

    #[test]
    fn errors_that_set_errno_are_reported() {
        let status = |function: Transcendental, x| function.evaluate(&[single(x)]).unwrap().status;
        assert_eq!(status(Transcendental::Log, -1.0), FloatStatus::INVALID_OP);
        assert_eq!(status(Transcendental::Log, 0.0), FloatStatus::OVERFLOW);
        assert_eq!(status(Transcendental::Exp, 100.0), FloatStatus::OVERFLOW);
        assert_eq!(status(Transcendental::Exp, -200.0), FloatStatus::UNDERFLOW);
        assert_eq!(status(Transcendental::Exp, -2000.0), FloatStatus::UNDERFLOW);
        assert_eq!(status(Transcendental::Log, 1.0), FloatStatus::OK);
        assert_eq!(Transcendental::Pow.evaluate(&[single(2.0), single(10.0)]).unwrap().exact(), Some(single(1024.0)));
        assert_eq!(Transcendental::Sin.evaluate(&[Float::one(FloatFormat::Fp128)]), None);
    }

    /// The expected values were computed with 100 decimal digits.
    #[test]
    fn results_are_correctly_rounded() {
        use Transcendental::*;
        use std::f64::consts::*;
        let of = |function: Transcendental, arguments: &[f64]| {
            let arguments: Vec<Float> = arguments.iter().map(|&x| Float::from_f64(FloatFormat::Double, x)).collect();
            function.evaluate(&arguments).map(|result| result.value.to_f64())
        };
        let cases: &[(Transcendental, &[f64], f64)] = &[
            (Exp, &[1.0], E),
            (Exp2, &[0.5], SQRT_2),
            (Exp10, &[-5.0], 1e-5),
            (Log, &[10.0], LN_10),
            (Log2, &[10.0], LOG2_10),
            (Log10, &[1000.0], 3.0),
            (Log1p, &[1.0], LN_2),
            (Pow, &[10.0, 22.0], 1e22),
            (Pow, &[10.0, 308.0], 1e308),
            (Pow, &[-3.0, 3.0], -27.0),
            (Pow, &[0.0, 0.0], 1.0),
            (Cbrt, &[-27.0], -3.0),
            (Asin, &[-1.0], -FRAC_PI_2),
            (Acos, &[-1.0], PI),
            (Atan, &[1.0], FRAC_PI_4),
            (Atan2, &[-0.0, -0.0], -PI),
            (Tanh, &[-1e300], -1.0),
            (Sin, &[PI], 1.2246467991473532e-16),
            (Cos, &[10.0], -0.8390715290764524),
            (Tan, &[-5.0], 3.380515006246586),
            (Expm1, &[1e-5], 1.0000050000166668e-05),
            (Sinh, &[0.7], 0.7585837018395335),
            (Cosh, &[0.7], 1.255169005630943),
            (Asinh, &[-0.3], -0.29567304756342244),
            (Acosh, &[1.1], 0.4435682543851154),
            (Atanh, &[0.9], 1.4722194895832204),
            (Erf, &[-2.5], -0.999593047982555),
        ];
        for &(function, arguments, expected) in cases {
            assert_eq!(of(function, arguments), Some(expected), "{function:?} of {arguments:?}");
        }
        // This one lies just halfway between two floats, where libraries differ.
        assert_eq!(of(Pow, &[10.0, 23.0]), None);
    }

    #[test]
    fn extrema_order_zeros_and_follow_their_policy() {
        let (nan, signaling) = (Float::nan(FloatFormat::Single), Float::from_bits(FloatFormat::Single, 0x7f80_0001));
        for (a, b) in [(single(0.0), single(-0.0)), (single(-0.0), single(0.0))] {
            assert_eq!(a.extremum(b, true, NanPolicy::Propagate), single(0.0));
            assert_eq!(a.extremum(b, false, NanPolicy::Propagate), single(-0.0));
        }
        assert_eq!(single(1.0).extremum(single(2.0), false, NanPolicy::Ignore), single(1.0));
        assert_eq!(single(1.0).extremum(nan, true, NanPolicy::Propagate), nan);
        assert_eq!(nan.extremum(single(1.0), true, NanPolicy::IgnoreQuiet), single(1.0));
        assert_eq!(single(1.0).extremum(signaling, true, NanPolicy::IgnoreQuiet), signaling.quieted());
        assert_eq!(single(1.0).extremum(signaling, true, NanPolicy::Ignore), single(1.0));
    }

    #[test]
    fn roots_powers_and_conversions() {
        assert_eq!(single(6.25).sqrt().unwrap().exact(), Some(single(2.5)));
        assert_eq!(single(2.0).sqrt().unwrap().status, FloatStatus::INEXACT);
        assert_eq!(single(-2.0).powi(-3), single(-0.125));
        assert_eq!(single(24.0).split_exponent(), (single(0.75), 5));
        assert_eq!(single(-300.0).to_int_saturating(8, true), ApInt::signed_min(8));
        assert_eq!(single(-300.0).to_int_saturating(8, false), ApInt::zero(8));
    }
}
