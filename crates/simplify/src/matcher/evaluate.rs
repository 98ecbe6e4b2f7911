//! Conditions and constant expressions, one lane at a time.

use hone_ir::{ApInt, Const, Flags, Float, FloatFormat, Type};
use hone_num::Round;
use hone_rules::{Expr, ExprId, Function, NodeId, Op, Predicate};

use super::binding::Binding;
use super::shape::{Spelling, float_predicate, int_predicate, spelling};

/// Parts of an expression may be shared, so its size alone does not bound the work.
const MAX_STEPS: u32 = 100_000;
const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, PartialEq)]
pub(super) enum Datum {
    Truth(bool),
    Number(i128),
    Predicate(Predicate),
    Int(ApInt),
    Float(Float),
    Node(NodeId),
}

impl Binding<'_> {
    /// Whether a condition holds in every lane.
    pub fn holds(&self, id: ExprId) -> bool {
        (0..self.lanes).all(|lane| matches!(self.evaluate(id, lane), Some(Datum::Truth(true))))
    }

    /// A predicate, if every lane gives the same.
    pub fn predicate(&self, id: ExprId) -> Option<Predicate> {
        let first @ Datum::Predicate(predicate) = self.evaluate(id, 0)? else { return None };
        (1..self.lanes).all(|lane| self.evaluate(id, lane).as_ref() == Some(&first)).then_some(predicate)
    }

    pub fn constant(&self, id: ExprId, ty: Type) -> Option<Const> {
        let ctx = self.s.ctx;
        let lanes = (0..self.lanes).map(|lane| self.splat(self.evaluate(id, lane)?, ctx.scalar(ty)));
        let lanes: smallvec::SmallVec<[Const; 4]> = lanes.collect::<Option<_>>()?;
        match lanes.iter().all(|lane| *lane == lanes[0]) {
            true => Some(if ty.is_vector() { ctx.splat(ty, lanes[0]) } else { lanes[0] }),
            false => ty.is_vector().then(|| ctx.vector(&lanes)),
        }
    }

    pub fn splat(&self, datum: Datum, ty: Type) -> Option<Const> {
        match datum {
            Datum::Int(int) => Some(self.s.ctx.int(ty, &int)),
            Datum::Float(float) => Some(self.s.ctx.float(ty, float)),
            _ => None,
        }
    }

    /// `None` where the expression has no value.
    pub fn evaluate(&self, id: ExprId, lane: u32) -> Option<Datum> {
        if self.steps.replace(self.steps.get() + 1) > MAX_STEPS {
            return None;
        }
        let ctx = self.s.ctx;
        Some(match self.rule.expr(id) {
            Expr::Truth(truth) => Datum::Truth(truth),
            Expr::Number(number) => Datum::Number(number.into()),
            Expr::Real(bits, ty) => {
                let (real, exact) =
                    Float::from_bits(FloatFormat::Double, bits.into()).convert(self.scalar(ty).float_format()?);
                exact.then_some(Datum::Float(real))?
            }
            Expr::Relation(predicate) => Datum::Predicate(predicate),
            Expr::WidthOf(ty) => Datum::Number(Some(self.bits(self.scalar(ty))).filter(|&bits| bits > 0)?.into()),
            Expr::LaneCount => Datum::Number(ctx.fixed_lanes(self.vector_shape())?.into()),
            Expr::PrecisionOf(ty) => Datum::Number(self.scalar(ty).float_format()?.precision().into()),
            Expr::Lane(node) => {
                let constant = self.lane(node, lane)?;
                ctx.as_int(constant).map(Datum::Int).or_else(|| ctx.as_float(constant).map(Datum::Float))?
            }
            Expr::ValueOf(node) => Datum::Node(node),
            Expr::PredicateOf(node) => Datum::Predicate(self.predicates[usize::from(node)]),
            Expr::HasFlag(node, flag) => Datum::Truth(self.flags[usize::from(node)] & flag != 0),
            Expr::Apply(op, ty, arguments) => self.operate(op, self.scalar(ty), arguments, lane)?,
            Expr::Call(function, arguments) => self.call(function, arguments, lane)?,
            Expr::Fit(number, ty) => {
                let (Datum::Number(number), width) = (self.evaluate(number, lane)?, self.scalar(ty).int_width()?)
                else {
                    return None;
                };
                if width < 127 && !(-1 << (width - 1)..1 << width).contains(&number) {
                    return None;
                }
                Datum::Int(match i64::try_from(number) {
                    Ok(small) => ApInt::from_i64(width, small),
                    Err(_) => ApInt::from_u128(128, number as u128).resize(width, true),
                })
            }
            Expr::Ask(fact, arguments) => self.ask(fact, arguments, lane)?,
        })
    }

    fn call(&self, function: Function, [a, b, c]: [ExprId; 3], lane: u32) -> Option<Datum> {
        use Datum::*;
        Some(match (function, self.evaluate(a, lane)?) {
            (Function::Choose, Truth(truth)) => self.evaluate(if truth { b } else { c }, lane)?,
            (Function::Not, Truth(truth)) => Truth(!truth),
            (Function::Equal, first) => Truth(first == self.evaluate(b, lane)?),
            (Function::Unsigned, Int(int)) => Number(int.to_u128()?.try_into().ok()?),
            (Function::Signed, Int(int)) => Number(match int.to_i64() {
                Some(small) => small.into(),
                None => int.fits(128, true).then(|| int.resize(128, true))?.to_u128()? as i128,
            }),
            (Function::IsNormal, Float(float)) => Truth(float.is_normal()),
            (Function::Compare, Predicate(predicate)) => match (self.evaluate(b, lane)?, self.evaluate(c, lane)?) {
                (Int(x), Int(y)) => Truth(int_predicate(predicate)?.evaluate(&x, &y)),
                (Float(x), Float(y)) => Truth(float_predicate(predicate).evaluate(x, y)),
                _ => return None,
            },
            (_, Predicate(predicate)) => Predicate(function.map_predicate(predicate)?),
            (_, Number(x)) => {
                let Number(y) = self.evaluate(b, lane)? else { return None };
                match function {
                    Function::Less => Truth(x < y),
                    Function::Plus => Number(x.checked_add(y)?),
                    Function::Minus => Number(x.checked_sub(y)?),
                    Function::Times => Number(x.checked_mul(y)?),
                    _ => Number(x.checked_div(y)?),
                }
            }
            _ => return None,
        })
    }

    fn operate(&self, op: Op, ty: Type, arguments: [ExprId; 3], lane: u32) -> Option<Datum> {
        let first = self.evaluate(arguments[0], lane)?;
        let second = if op.arity() > 1 { self.evaluate(arguments[1], lane)? } else { first.clone() };
        match (first, second) {
            (Datum::Int(a), Datum::Int(b)) => match ty.float_format() {
                Some(format) if op == Op::FromBits => (a.width() == format.bit_width())
                    .then(|| Some(Datum::Float(Float::from_bits(format, a.to_u128()?))))?,
                Some(format) => Some(Datum::Float(Float::from_int(format, &a, op == Op::SiToFp, NEAREST).value)),
                None if op.arity() == 3 => {
                    let Datum::Int(amount) = self.evaluate(arguments[2], lane)? else { return None };
                    let amount = amount.urem_u32(a.width());
                    Some(Datum::Int(if op == Op::Fshl { a.funnel_shl(&b, amount) } else { a.funnel_shr(&b, amount) }))
                }
                None => on_integers(op, ty.int_width()?, &a, &b).map(Datum::Int),
            },
            (Datum::Float(a), Datum::Float(b)) => on_floats(op, ty, a, b),
            _ => None,
        }
    }
}

fn on_integers(op: Op, width: u32, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let count = |count: u32| ApInt::from_u64(width, count.into());
    Some(match op {
        Op::Shl | Op::LShr if b.shift_amount().is_none() => ApInt::zero(width),
        Op::AShr => a.ashr(b.limited(width - 1)),
        Op::Trunc | Op::ZExt | Op::SExt => a.resize(width, op == Op::SExt),
        Op::SMin | Op::UMin => (if a.compare(b, op == Op::SMin).is_lt() { a } else { b }).clone(),
        Op::SMax | Op::UMax => (if a.compare(b, op == Op::SMax).is_gt() { a } else { b }).clone(),
        Op::Abs => a.abs(),
        Op::Ctpop => count(a.count_ones()),
        Op::Ctlz => count(a.leading_zeros()),
        Op::Cttz => count(a.trailing_zeros()),
        Op::Bswap => op.accepts(width, width).then(|| a.swap_bytes())?,
        Op::Bitreverse => a.reverse_bits(),
        Op::UAddSat | Op::SAddSat => a.saturating_add(b, op == Op::SAddSat),
        Op::USubSat | Op::SSubSat => a.saturating_sub(b, op == Op::SSubSat),
        Op::UShlSat | Op::SShlSat => a.saturating_shl(b.shift_amount()?, op == Op::SShlSat),
        Op::UCmp | Op::SCmp => (width > 1).then(|| ApInt::from_i64(width, a.compare(b, op == Op::SCmp) as i64))?,
        Op::UAddValue | Op::SAddValue => a + b,
        Op::USubValue | Op::SSubValue => a - b,
        Op::UMulValue | Op::SMulValue => a * b,
        Op::UAddOverflow | Op::SAddOverflow => ApInt::from_bool(a.overflowing_add(b, op == Op::SAddOverflow).1),
        Op::USubOverflow | Op::SSubOverflow => ApInt::from_bool(a.overflowing_sub(b, op == Op::SSubOverflow).1),
        Op::UMulOverflow | Op::SMulOverflow => ApInt::from_bool(a.overflowing_mul(b, op == Op::SMulOverflow).1),
        _ => {
            let Spelling::Binary(op) = spelling(op) else { return None };
            hone_fold::evaluate(op, Flags::NONE, a, b)?
        }
    })
}

fn on_floats(op: Op, ty: Type, a: Float, b: Float) -> Option<Datum> {
    let result = match op {
        Op::ToBits => return (ty.int_width()? == a.format().bit_width()).then(|| Datum::Int(a.to_int_bits())),
        Op::FpToUi | Op::FpToSi => {
            return Some(Datum::Int(a.to_int(ty.int_width()?, op == Op::FpToSi, Round::TowardZero)?.0));
        }
        Op::FNeg => -a,
        Op::FAbs => a.abs(),
        Op::CopySign => a.with_sign(b.is_negative()),
        Op::FAdd => a.add(b, NEAREST).value,
        Op::FSub => a.sub(b, NEAREST).value,
        Op::FMul => a.mul(b, NEAREST).value,
        Op::FDiv => a.div(b, NEAREST).value,
        _ => a.convert(ty.float_format()?).0,
    };
    (!result.is_nan() || !op.is_float_arithmetic()).then_some(Datum::Float(result))
}
