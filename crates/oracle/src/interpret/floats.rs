//! Float operations on one lane.

use hone_ir::{ApInt, AttrKind, BinaryOp, CastOp, Flags, Float, Intrinsic, Op, Type};
use hone_num::{FpClass, NanPolicy, Round};

use super::datum::{Datum, Grade, Scalar};
use super::integers::outcome;
use super::{Machine, Step, unsupported};

const NEAREST: Round = Round::NearestTiesToEven;
/// The flags that allow an operation to be rewritten together with others that have such a flag.
const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);
/// A thousand whole numbers below this have the same sum in any order, even as `float`.
const SMALL: f64 = 16384.0;

fn number(ty: Type, scalar: &Scalar) -> Option<Float> {
    Some(Float::from_bits(ty.float_format()?, scalar.bits.to_u128()?))
}

/// An operand or a result as the flags leave it.
fn flagged(mut scalar: Scalar, ty: Type, flags: Flags) -> Scalar {
    let Some(value) = number(ty, &scalar) else { return scalar };
    if flags.intersects(Flags::NNAN | Flags::NINF) {
        let is_excluded = |flag: Flags, is_so: bool| flags.contains(flag) && is_so;
        scalar.promise(!is_excluded(Flags::NNAN, value.is_nan()) && !is_excluded(Flags::NINF, value.is_infinite()));
    }
    if flags.contains(Flags::NSZ) && value.is_zero() {
        scalar.grade = scalar.grade.max(Grade::Chosen);
    }
    scalar
}

impl Machine<'_> {
    /// For a phi or a select, which only pass a value on.
    pub(super) fn with_fast_math(&self, mut datum: Datum, ty: Type, flags: Flags) -> Datum {
        if !flags.is_empty() {
            datum.for_each(&mut |scalar| *scalar = flagged(scalar.clone(), self.ctx.scalar(ty), flags));
        }
        datum
    }

    fn is_environment_default(&self) -> bool {
        self.stack.last().is_none_or(|&id| {
            let attrs = self.ctx.function_attrs(self.module[id].attrs());
            let alters = |key: &[u8]| key.starts_with(b"denormal-fp-math") || key.ends_with(b"-fp-math");
            !attrs.has(AttrKind::StrictFp) && !attrs.strings().any(|(key, _)| alters(&self.ctx[key]))
        })
    }

    /// Grades a result. `is_arithmetic` means that it leaves the bits of a NaN open.
    fn rounded(
        &self,
        bits: Option<ApInt>,
        is_arithmetic: bool,
        flags: Flags,
        types: [Type; 2],
        x: &[&Scalar],
    ) -> Step<Scalar> {
        let [from, to] = types;
        let operands: Vec<Scalar> = x.iter().map(|&operand| flagged(operand.clone(), from, flags)).collect();
        let may_fail = to.is_int() && to != Type::I1 || flags.contains(Flags::NNEG);
        let mut result =
            flagged(outcome(bits, self.width(to)?, &operands.iter().collect::<Vec<_>>(), may_fail), to, flags);
        if !self.is_environment_default() {
            return unsupported("a float environment other than IEEE's");
        } else if x.iter().filter_map(|operand| number(from, operand)).any(|value| !value.is_computable()) {
            return unsupported("a ppc_fp128 whose halves lie far apart");
        } else if is_arithmetic && number(to, &result).is_some_and(Float::is_nan) {
            result.grade = result.grade.max(Grade::Chosen);
        }
        Ok(result)
    }

    /// Leaves a result open if flags allow a rewrite: with the operation that gave an operand, or if `is_alone_enough`.
    ///
    /// Operands are traced by their magnitude, which a phi, memory, a negation or a neutral operation all keep.
    fn loosened(
        &mut self,
        mut result: Scalar,
        flags: Flags,
        is_alone_enough: bool,
        types: [Type; 2],
        x: &[&Scalar],
    ) -> Scalar {
        if !flags.intersects(REWRITES) {
            return result;
        }
        if self.setup.is_kernel {
            // Kernels allow rewrites only of short sums and products, which are exact on small whole numbers.
            let is_small = |value: Float| value.to_f64().abs() < SMALL && value.to_f64().fract() == 0.0;
            let operands = x.iter().filter_map(|operand| number(types[0], operand));
            if !operands.chain(number(types[1], &result)).all(is_small) {
                result.grade = result.grade.max(Grade::Chosen);
            }
            return result;
        }
        let magnitude = |ty: Type, scalar: &Scalar| number(ty, scalar)?.abs().to_int_bits().to_u128();
        let mut operands = x.iter().filter_map(|operand| magnitude(types[0], operand));
        if is_alone_enough || operands.any(|operand| self.regroupable.contains(&operand)) {
            result.grade = result.grade.max(Grade::Chosen);
        }
        self.regroupable.extend(magnitude(types[1], &result));
        result
    }

    pub(super) fn float_operation(
        &mut self,
        op: Op,
        flags: Flags,
        from: Type,
        to: Type,
        x: &[&Scalar],
    ) -> Step<Scalar> {
        let width = self.width(to)?;
        let float = |index: usize| number(from, x[index]).expect("the operand is a float");
        let format = || to.float_format().expect("the result is a float");
        let bits = match op {
            Op::FNeg => Some((-float(0)).to_int_bits()),
            Op::Binary(BinaryOp::FAdd) => Some(float(0).add(float(1), NEAREST).value.to_int_bits()),
            Op::Binary(BinaryOp::FSub) => Some(float(0).sub(float(1), NEAREST).value.to_int_bits()),
            Op::Binary(BinaryOp::FMul) => Some(float(0).mul(float(1), NEAREST).value.to_int_bits()),
            Op::Binary(BinaryOp::FDiv) => Some(float(0).div(float(1), NEAREST).value.to_int_bits()),
            Op::Binary(BinaryOp::FRem) => Some(float(0).fmod(float(1)).value.to_int_bits()),
            Op::FCmp(predicate) => Some(ApInt::from_bool(predicate.evaluate(float(0), float(1)))),
            Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => Some(float(0).convert(format()).0.to_int_bits()),
            Op::Cast(cast @ (CastOp::FpToSi | CastOp::FpToUi)) => {
                let bits = float(0).to_int(width, cast == CastOp::FpToSi, Round::TowardZero).map(|(bits, _)| bits);
                let result = self.rounded(bits, false, flags, [from, to], x)?;
                return Ok(Scalar { grade: result.grade.computed(true), ..result });
            }
            Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)) => (flags.is_empty() || !x[0].bits.is_negative())
                .then(|| Float::from_int(format(), &x[0].bits, cast == CastOp::SiToFp, NEAREST).value.to_int_bits()),
            other => return unsupported(other.name()),
        };
        let result = self.rounded(bits, op != Op::FNeg, flags, [from, to], x)?;
        let is_by_reciprocal = op == Op::Binary(BinaryOp::FDiv) && flags.intersects(Flags::ARCP | Flags::AFN);
        Ok(self.loosened(result, flags, is_by_reciprocal, [from, to], x))
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        types: [Type; 2],
        x: &[&Scalar],
    ) -> Step<Scalar> {
        use Intrinsic::*;
        let Some(a) = x.first().and_then(|first| number(types[0], first)) else { return unsupported(intrinsic.name()) };
        let float = |index: usize| number(types[0], x[index]).expect("the operand is a float");
        let integral = |round: hone_num::Round| a.round_to_integral(round).value;
        let value = match intrinsic {
            Fabs => a.abs(),
            Copysign => a.with_sign(float(1).is_negative()),
            Floor => integral(hone_num::Round::TowardNegative),
            Ceil => integral(hone_num::Round::TowardPositive),
            Trunc => integral(hone_num::Round::TowardZero),
            Round => integral(hone_num::Round::NearestTiesToAway),
            Roundeven | Rint | Nearbyint => integral(NEAREST),
            Fma | Fmuladd => a.mul_add(float(1), float(2), NEAREST).value,
            Minimum | Maximum => a.extremum(float(1), intrinsic == Maximum, NanPolicy::Propagate),
            Minimumnum | Maximumnum => a.extremum(float(1), intrinsic == Maximumnum, NanPolicy::Ignore),
            Minnum | Maxnum => a.extremum(float(1), intrinsic == Maxnum, NanPolicy::IgnoreQuiet),
            Sqrt if let Some(root) = a.sqrt() => root.value,
            // With such a flag the result is left open, so the host's value will do.
            Sin if flags.intersects(REWRITES) => Float::from_f64(a.format(), a.to_f64().sin()),
            Cos if flags.intersects(REWRITES) => Float::from_f64(a.format(), a.to_f64().cos()),
            Tan if flags.intersects(REWRITES) => Float::from_f64(a.format(), a.to_f64().tan()),
            IsFpclass => {
                let is_member = u64::from(FpClass::of(a).bits()) & x[1].bits.low_u64() != 0;
                return Ok(outcome(Some(ApInt::from_bool(is_member)), 1, x, false));
            }
            FptosiSat | FptouiSat => {
                let bits = a.to_int_saturating(self.width(types[1])?, intrinsic == FptosiSat);
                return self.rounded(Some(bits), false, flags, types, x);
            }
            _ => return unsupported(intrinsic.name()),
        };
        let mut result =
            self.rounded(Some(value.to_int_bits()), !matches!(intrinsic, Fabs | Copysign), flags, types, x)?;
        let is_open = match intrinsic {
            Fmuladd => a.mul(float(1), NEAREST).value.add(float(2), NEAREST).value.bits() != value.bits(),
            Minnum | Maxnum => a.is_zero() && float(1).is_zero() || a.is_signaling() || float(1).is_signaling(),
            _ => false,
        };
        if is_open {
            result.grade = result.grade.max(Grade::Chosen.computed(!flags.is_empty()));
        }
        Ok(self.loosened(result, flags, true, types, x))
    }
}
