//! Float operations on plain numbers, shared by instructions, intrinsics and library calls.

use hone_ir::Intrinsic;
use hone_num::{ApInt, Float, FloatStatus, NanPolicy, Round, Rounded, Transcendental};

use super::{Lane, LaneType};

pub(crate) const NEAREST: Round = Round::NearestTiesToEven;

/// A float operation. A rounding mode of `None` is the current one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Math {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Remainder,
    Fma,
    Sqrt,
    Abs,
    CopySign,
    Integral { round: Option<Round>, signals_inexact: bool },
    Extremum { greater: bool, nans: NanPolicy },
    Transcendental(Transcendental),
    Powi,
    Ldexp,
    Logb,
    PositiveDifference,
    NextAfter,
    Convert,
    FromInt { signed: bool },
    ToInt { signed: bool, round: Option<Round> },
}

impl Math {
    /// The operation of an intrinsic or of its constrained twin.
    pub(crate) fn of_intrinsic(intrinsic: Intrinsic) -> Option<Math> {
        use Intrinsic as I;
        use Transcendental as T;
        let integral = |round| Math::Integral { round, signals_inexact: false };
        let extremum = |greater, nans| Math::Extremum { greater, nans };
        Some(match intrinsic {
            I::ConstrainedFadd => Math::Add,
            I::ConstrainedFsub => Math::Sub,
            I::ConstrainedFmul => Math::Mul,
            I::ConstrainedFdiv => Math::Div,
            I::ConstrainedFrem => Math::Mod,
            I::Fma | I::Fmuladd | I::ConstrainedFma | I::ConstrainedFmuladd => Math::Fma,
            I::Sqrt | I::ConstrainedSqrt => Math::Sqrt,
            I::Fabs => Math::Abs,
            I::Copysign => Math::CopySign,
            I::Floor | I::ConstrainedFloor => integral(Some(Round::TowardNegative)),
            I::Ceil | I::ConstrainedCeil => integral(Some(Round::TowardPositive)),
            I::Trunc | I::ConstrainedTrunc => integral(Some(Round::TowardZero)),
            I::Round | I::ConstrainedRound => integral(Some(Round::NearestTiesToAway)),
            I::Roundeven | I::ConstrainedRoundeven => integral(Some(NEAREST)),
            I::Nearbyint | I::ConstrainedNearbyint => integral(None),
            I::Rint | I::ConstrainedRint => Math::Integral { round: None, signals_inexact: true },
            I::Minnum | I::ConstrainedMinnum => extremum(false, NanPolicy::IgnoreQuiet),
            I::Maxnum | I::ConstrainedMaxnum => extremum(true, NanPolicy::IgnoreQuiet),
            I::Minimum | I::ConstrainedMinimum => extremum(false, NanPolicy::Propagate),
            I::Maximum | I::ConstrainedMaximum => extremum(true, NanPolicy::Propagate),
            I::Minimumnum => extremum(false, NanPolicy::Ignore),
            I::Maximumnum => extremum(true, NanPolicy::Ignore),
            I::Powi => Math::Powi,
            I::Ldexp | I::ConstrainedLdexp => Math::Ldexp,
            I::ConstrainedFpext | I::ConstrainedFptrunc => Math::Convert,
            I::ConstrainedSitofp => Math::FromInt { signed: true },
            I::ConstrainedUitofp => Math::FromInt { signed: false },
            I::ConstrainedFptosi => Math::ToInt { signed: true, round: Some(Round::TowardZero) },
            I::ConstrainedFptoui => Math::ToInt { signed: false, round: Some(Round::TowardZero) },
            I::Lrint | I::Llrint => Math::ToInt { signed: true, round: None },
            I::Lround | I::Llround => Math::ToInt { signed: true, round: Some(Round::NearestTiesToAway) },
            _ => Math::Transcendental(match intrinsic {
                I::Acos => T::Acos,
                I::Asin => T::Asin,
                I::Atan => T::Atan,
                I::Atan2 => T::Atan2,
                I::Cos => T::Cos,
                I::Cosh => T::Cosh,
                I::Exp => T::Exp,
                I::Exp2 => T::Exp2,
                I::Exp10 => T::Exp10,
                I::Log => T::Log,
                I::Log2 => T::Log2,
                I::Log10 => T::Log10,
                I::Pow => T::Pow,
                I::Sin => T::Sin,
                I::Sinh => T::Sinh,
                I::Tan => T::Tan,
                I::Tanh => T::Tanh,
                _ => return None,
            }),
        })
    }

    /// The operation of the C function that has this name for `double`.
    pub(crate) fn of_c_function(name: &str) -> Option<Math> {
        Math::of_intrinsic(match name {
            "fmod" => return Some(Math::Mod),
            "remainder" => return Some(Math::Remainder),
            "logb" | "ilogb" => return Some(Math::Logb),
            "fdim" => return Some(Math::PositiveDifference),
            "nextafter" | "nexttoward" => return Some(Math::NextAfter),
            "fma" => Intrinsic::Fma,
            "sqrt" => Intrinsic::Sqrt,
            "fabs" => Intrinsic::Fabs,
            "copysign" => Intrinsic::Copysign,
            "floor" => Intrinsic::Floor,
            "ceil" => Intrinsic::Ceil,
            "trunc" => Intrinsic::Trunc,
            "round" => Intrinsic::Round,
            "roundeven" => Intrinsic::Roundeven,
            "nearbyint" => Intrinsic::Nearbyint,
            "rint" => Intrinsic::Rint,
            "fmin" => Intrinsic::Minnum,
            "fmax" => Intrinsic::Maxnum,
            "ldexp" | "scalbn" => Intrinsic::Ldexp,
            _ => return Transcendental::from_name(name).map(Math::Transcendental),
        })
    }

    /// The result and the exceptions raised; `None` if the operands do not suit or the result is unspecified.
    pub(crate) fn evaluate(self, operands: &[Lane], result: LaneType, current: Round) -> Option<(Lane, FloatStatus)> {
        use Lane::{Float as F, Int};
        let exact = |value| Rounded { value, status: FloatStatus::OK };
        let mut rounded = match (self, operands, result) {
            (Math::ToInt { signed, round }, &[F(x)], LaneType::Int(width)) => {
                let (value, is_exact) = x.to_int(width, signed, round.unwrap_or(current))?;
                return Some((Int(value), if is_exact { FloatStatus::OK } else { FloatStatus::INEXACT }));
            }
            (Math::Logb, &[F(x)], LaneType::Int(width)) => {
                return Some((Int(ApInt::from_i64(width, x.exponent()?.into())), FloatStatus::OK));
            }
            (Math::Convert, &[F(x)], LaneType::Float(format)) => x.convert_rounding(format, current),
            (Math::FromInt { signed }, [Int(x)], LaneType::Float(format)) => {
                Float::from_int(format, x, signed, current)
            }
            (_, &[F(x), ..], _) if result != LaneType::Float(x.format()) => return None,
            (Math::NextAfter, &[F(x), F(toward)], _) => next_after(x, toward)?,
            (_, &[F(x), F(y), ..], _) if x.format() != y.format() => return None,
            (Math::Abs, &[F(x)], _) => return Some((F(x.abs()), FloatStatus::OK)),
            (Math::CopySign, &[F(x), F(y)], _) => return Some((F(x.with_sign(y.is_negative())), FloatStatus::OK)),
            (Math::Add, &[F(x), F(y)], _) => x.add(y, current),
            (Math::Sub, &[F(x), F(y)], _) => x.sub(y, current),
            (Math::Mul, &[F(x), F(y)], _) => x.mul(y, current),
            (Math::Div, &[F(x), F(y)], _) => x.div(y, current),
            (Math::Mod, &[F(x), F(y)], _) => x.fmod(y),
            (Math::Remainder, &[F(x), F(y)], _) => x.remainder(y),
            (Math::Fma, &[F(x), F(y), F(z)], _) if z.format() == x.format() => x.mul_add(y, z, current),
            (Math::Sqrt, &[F(x)], _) => x.sqrt().filter(|root| current == NEAREST || root.exact().is_some())?,
            (Math::Integral { round, signals_inexact }, &[F(x)], _) => {
                let mut rounded = x.round_to_integral(round.unwrap_or(current));
                if !signals_inexact {
                    rounded.status.remove(FloatStatus::INEXACT);
                }
                rounded
            }
            // Targets disagree on what `minnum` makes of a signalling NaN.
            (Math::Extremum { nans: NanPolicy::IgnoreQuiet, .. }, &[F(x), F(y)], _)
                if x.is_signaling() || y.is_signaling() =>
            {
                return None;
            }
            (Math::Extremum { greater, nans }, &[F(x), F(y)], _) => exact(x.extremum(y, greater, nans)),
            (Math::Transcendental(function), &[F(x)], _) => function.evaluate(&[x])?,
            (Math::Transcendental(function), &[F(x), F(y)], _) => function.evaluate(&[x, y])?,
            (Math::Powi, &[F(x), Int(ref exponent)], _) => exact(x.powi(exponent.to_i64()?)),
            (Math::Ldexp, &[F(x), Int(ref exponent)], _) => scaled(x, exponent, current)?,
            (Math::Logb, &[F(x)], _) => exact(Float::from_f64(x.format(), x.exponent()?.into())),
            (Math::PositiveDifference, &[F(x), F(y)], _) => match x.compare(y) {
                Some(order) if order.is_le() => exact(Float::zero(x.format())),
                _ => x.sub(y, current),
            },
            _ => return None,
        };
        if operands.iter().any(|operand| matches!(operand, F(x) if x.is_signaling())) {
            rounded.status |= FloatStatus::INVALID_OP;
        }
        Some((F(rounded.value.quieted()), rounded.status))
    }
}

fn scaled(x: Float, exponent: &ApInt, current: Round) -> Option<Rounded> {
    // No format spans so many binary orders.
    const FAR: i64 = 1 << 20;
    let far = if exponent.is_negative() { -FAR } else { FAR };
    let exponent = exponent.to_i64().unwrap_or(far).clamp(-FAR, FAR) as i32;
    let value = x.scale(exponent);
    if x.is_nan() || value.scale(-exponent) == x {
        return Some(Rounded { value, status: FloatStatus::OK });
    }
    let error = if value.is_infinite() { FloatStatus::OVERFLOW } else { FloatStatus::UNDERFLOW };
    (current == NEAREST).then_some(Rounded { value, status: error | FloatStatus::INEXACT })
}

fn next_after(x: Float, toward: Float) -> Option<Rounded> {
    let (widened, lossless) = x.convert(toward.format());
    if !lossless {
        return None;
    }
    let value = match widened.compare(toward)? {
        order if order.is_eq() => x.with_sign(toward.is_negative()),
        order if order.is_lt() => x.next_up(),
        _ => x.next_down(),
    };
    let in_range = value.is_normal() || value.compare(x).is_some_and(|order| order.is_eq());
    in_range.then_some(Rounded { value, status: FloatStatus::OK })
}
