//! Math functions in 113 bits, from which a narrower result can be rounded correctly.
//!
//! A portable library in `double` is off by one in the last place for arguments as plain as `exp(1)`, and a program
//! notices when a folded call differs from one made at run time.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Float, FloatFormat, NEAREST, Transcendental};

/// The relative error of every function here is below two to this power.
const ERROR_EXPONENT: i32 = -70;
/// Beyond this, too few bits of an angle are left once whole turns are taken off.
const MAX_ANGLE: f64 = (1u32 << 30) as f64;

const LN_2: u128 = 0x3ffe_62e4_2fef_a39e_f357_93c7_6730_07e6;
const HALF_PI: u128 = 0x3fff_921f_b544_42d1_8469_898c_c517_01b8;
/// What [`HALF_PI`] falls short by.
const HALF_PI_REST: f64 = 4.3359050650618903e-35;

#[derive(Clone, Copy, PartialEq)]
struct Quad(Float);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Quad {
            type Output = Quad;

            fn $method(self, other: Quad) -> Quad {
                Quad(self.0.$method(other.0, NEAREST).value)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Quad {
    type Output = Quad;

    fn neg(self) -> Quad {
        Quad(-self.0)
    }
}

fn quad(value: impl Into<f64>) -> Quad {
    Quad(Float::from_f64(FloatFormat::Fp128, value.into()))
}

fn constant(bits: u128) -> Quad {
    Quad(Float::from_bits(FloatFormat::Fp128, bits))
}

/// Sums terms until they no longer count. Term `n`, from 1 on, is the one before it times `ratio(n)`.
fn series(first: Quad, ratio: impl Fn(i32) -> Quad) -> Quad {
    let (mut sum, mut term) = (first, first);
    for n in 1.. {
        term = term * ratio(n);
        if sum + term == sum {
            break;
        }
        sum = sum + term;
    }
    sum
}

impl Quad {
    fn approximate(self) -> f64 {
        self.0.to_f64()
    }

    fn is_small(self) -> bool {
        self.approximate().abs() < 0.5
    }

    fn exp(self) -> Quad {
        // Far outside the range of a `double` already.
        let x = if self.approximate().abs() > 2000.0 { quad(2000f64.copysign(self.approximate())) } else { self };
        let doublings = (x / constant(LN_2)).approximate() as i32;
        let rest = x - quad(doublings) * constant(LN_2);
        Quad(series(quad(1), |n| rest / quad(n)).0.scale(doublings))
    }

    fn expm1(self) -> Quad {
        if self.is_small() { series(self, |n| self / quad(n + 1)) } else { self.exp() - quad(1) }
    }

    fn log(self) -> Quad {
        // The fraction is between 0.75 and 1.5, so that nothing cancels near 1.
        let exponent = (self / quad(0.75)).0.exponent().unwrap_or(0);
        let fraction = Quad(self.0.scale(-exponent));
        quad(exponent) * constant(LN_2) + quad(2) * ((fraction - quad(1)) / (fraction + quad(1))).small_atanh()
    }

    fn log1p(self) -> Quad {
        if self.is_small() { quad(2) * (self / (self + quad(2))).small_atanh() } else { (self + quad(1)).log() }
    }

    fn small_atanh(self) -> Quad {
        series(self, |n| self * self * quad(2 * n - 1) / quad(2 * n + 1))
    }

    fn root(self, degree: i32) -> Quad {
        if self.0.is_zero() { self } else { (self.log() / quad(degree)).exp() }
    }

    fn sin_cos(self) -> Option<(Quad, Quad)> {
        if self.approximate().abs() > MAX_ANGLE {
            return None;
        }
        let quarters = Quad((self / constant(HALF_PI)).0.round_to_integral(NEAREST).value);
        let rest =
            Quad((-quarters.0).mul_add(constant(HALF_PI).0, self.0, NEAREST).value) - quarters * quad(HALF_PI_REST);
        let sin = series(rest, |n| -(rest * rest) / quad(2 * n * (2 * n + 1)));
        let cos = series(quad(1), |n| -(rest * rest) / quad(2 * n * (2 * n - 1)));
        Some(match quarters.approximate() as i64 & 3 {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        })
    }

    /// The angle of the point `(x, y)`, from an estimate: what that is off by is as good as its own tangent.
    fn angle_near(self, y: Quad, x: Quad) -> Option<Quad> {
        let (sin, cos) = self.sin_cos()?;
        Some(self + (y * cos - x * sin) / (x * cos + y * sin))
    }

    fn erf(self) -> Quad {
        if self.approximate() > 8.0 {
            return quad(1);
        }
        let sum = series(self, |n| quad(2) * self * self / quad(2 * n + 1));
        sum * (-(self * self)).exp() * (quad(2) / constant(HALF_PI)).root(2)
    }
}

/// The correctly rounded result for finite arguments, given an `estimate` that is finite and not zero. `None` if it
/// lies too near the middle between two floats to tell, or is out of reach.
pub(super) fn rounded(function: Transcendental, x: f64, y: f64, estimate: f64, format: FloatFormat) -> Option<Float> {
    use Transcendental::*;
    let (magnitude, x, y, one) = (quad(x.abs()), quad(x), quad(y), quad(1));
    let leg = || ((one - x) * (one + x)).root(2);
    let value = match function {
        Exp => x.exp(),
        Exp2 => (x * constant(LN_2)).exp(),
        Exp10 => (x * quad(10).log()).exp(),
        Expm1 => x.expm1(),
        Log => x.log(),
        Log2 => x.log() / constant(LN_2),
        Log10 => x.log() / quad(10).log(),
        Log1p => x.log1p(),
        Pow if y.0.is_zero() => one,
        Pow => (y * magnitude.log()).exp(),
        Cbrt => magnitude.root(3),
        Sin => x.sin_cos()?.0,
        Cos => x.sin_cos()?.1,
        Tan => x.sin_cos().map(|(sin, cos)| sin / cos)?,
        Asin => quad(estimate).angle_near(x, leg())?,
        Acos => quad(estimate).angle_near(leg(), x)?,
        Atan => quad(estimate).angle_near(x, one)?,
        Atan2 if x.0.is_zero() => quad(2) * constant(HALF_PI),
        Atan2 => quad(estimate).angle_near(x, y)?,
        Sinh => (x.expm1() - (-x).expm1()) / quad(2),
        Cosh => (x.exp() + (-x).exp()) / quad(2),
        Tanh => (x + x).expm1() / ((x + x).expm1() + quad(2)),
        Asinh => (magnitude + x * x / (one + (one + x * x).root(2))).log1p(),
        Acosh => (x - one + ((x - one) * (x + one)).root(2)).log1p(),
        Atanh => (x.log1p() - (-x).log1p()) / quad(2),
        Erf => magnitude.erf(),
    };
    let error = Quad(value.0.scale(ERROR_EXPONENT));
    let [low, high] = [value - error, value + error].map(|bound| bound.0.convert(format).0);
    (low == high).then(|| low.with_sign(estimate < 0.0))
}
