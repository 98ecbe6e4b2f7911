//! Absolute values and negations that are written as a `select` or on the bits of a float.

use hone_edit::{Function, require};
use hone_ir::{AttrKind, BinaryOp, CastOp, Flags, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Value};
use hone_num::FpClass;
use hone_simplify::float::{as_extremum, is_rounding};

use super::logic::as_fcmp;

/// The classes whose sign the only user of a value ignores.
pub(super) fn unseen_signs(f: &Function, value: Inst) -> FpClass {
    use Intrinsic::*;
    let Some(user) = f.body.only_user(value) else { return FpClass::empty() };
    let flags = f.body.flags(user);
    let by_flags =
        FpClass::ZERO.only_if(flags.contains(Flags::NSZ)) | FpClass::NAN.only_if(flags.contains(Flags::NNAN));
    let is_first_only = !f.body.operands(user)[1..].contains(&value.into());
    let adds_non_zero = || f.ctx.as_float(f.body.operand(user, 1)).is_some_and(|addend| addend.is_normal());
    let by_operation = match (f.body.op(user), f.body.intrinsic(user)) {
        (Op::FCmp(_) | Op::Cast(CastOp::FpToSi | CastOp::FpToUi), _) => FpClass::ZERO | FpClass::NAN,
        (Op::Binary(BinaryOp::FAdd), _) if adds_non_zero() => FpClass::ZERO | FpClass::NAN,
        (Op::Binary(_) | Op::Cast(CastOp::FpExt | CastOp::FpTrunc), _) => FpClass::NAN,
        (Op::Ret, _) => {
            let excluded = f.ctx.result_attrs(f.header.attrs()).int(AttrKind::NoFpClass).unwrap_or(0);
            FpClass::from_bits_truncate(excluded as u16) & FpClass::NAN
        }
        (_, Some(Fabs | Copysign)) if is_first_only => FpClass::all(),
        (_, Some(IsFpclass)) => {
            let tested = FpClass::from_bits_truncate(f.ctx.as_u64(f.body.operand(user, 1)).unwrap_or(0) as u16);
            FpClass::NAN | FpClass::ZERO.only_if(tested.never(FpClass::ZERO) || tested.contains(FpClass::ZERO))
        }
        (_, Some(Sqrt | Fma | Fmuladd | Canonicalize | Pow | Powi | Ldexp | FptosiSat | FptouiSat)) => FpClass::NAN,
        (_, Some(other)) => FpClass::NAN.only_if(is_rounding(other) || as_extremum(other).is_some()),
        (Op::Call(_), None) if takes_no_nan(f, user, value) => FpClass::NAN,
        _ => FpClass::empty(),
    };
    by_flags | by_operation
}

/// Whether a call takes the value only where a NaN would be poison.
fn takes_no_nan(f: &Function, call: Inst, value: Inst) -> bool {
    let forbids_nan = |index: usize| {
        let excluded =
            f.module.call_param_attrs(f.body, call, index).map(|attrs| attrs.int(AttrKind::NoFpClass).unwrap_or(0));
        FpClass::from_bits_truncate((excluded[0] | excluded[1]) as u16).contains(FpClass::NAN)
    };
    let operands = f.body.operands(call).iter().enumerate();
    operands
        .filter(|operand| *operand.1 == value)
        .all(|(index, _)| index < f.body.call_args(call).len() && forbids_nan(index))
}

/// ```llvm
/// and (bitcast float %x), 0x7fffffff  =>  bitcast fabs(%x)
/// xor (bitcast float %x), 0x80000000  =>  bitcast (fneg %x)
/// ```
pub(crate) fn sign_bit(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[bits, mask]) = f.body.def(inst) else { return None };
    let [x] = f.body.matches(bits, Op::Cast(CastOp::BitCast))?;
    let mask = f.ctx.as_int_or_poison(mask)?;
    require(if op == BinaryOp::And { mask.is_signed_max() } else { mask.is_signed_min() })?;
    let (float, ty) = (f.body.ty(x), f.body.ty(inst));
    let format = f.ctx.float_format(float).filter(|_| f.ctx.lanes(float) == f.ctx.lanes(ty))?;
    require(format != FloatFormat::PpcFp128 && format.bit_width() == mask.width())?;
    require(f.body.has_one_use(bits) && !f.attrs().has(AttrKind::NoImplicitFloat))?;
    let mut b = f.before(inst);
    let magnitude = if op == BinaryOp::Xor { x } else { b.intrinsic(Intrinsic::Fabs, float, Flags::NONE, &[x]) };
    let signed = if op == BinaryOp::And { magnitude } else { b.fneg(Flags::NONE, magnitude) };
    Some(b.cast(CastOp::BitCast, Flags::NONE, signed, ty))
}

/// A select of a value and its negation, where the user does not see what tells it from a magnitude: the sign of a zero
/// or of a NaN.
///
/// ```llvm
/// select nnan nsz (fcmp olt %x, 0.0), (fneg %x), %x  =>  fabs(%x)
/// fabs(select %c, (fneg %x), %x)                     =>  fabs(%x)
/// ```
pub(crate) fn combine(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (x, negated_if) = if f.body.matches(a, Op::FNeg) == Some([b]) { (b, true) } else { (a, false) };
    require(negated_if || f.body.matches(b, Op::FNeg) == Some([a]))?;
    let (ty, flags) = (f.body.ty(select), f.body.flags(select));
    let unseen = unseen_signs(f, select)
        | FpClass::ZERO.only_if(flags.contains(Flags::NSZ))
        | FpClass::NAN.only_if(flags.contains(Flags::NNAN));
    if unseen == FpClass::all() {
        return Some(x);
    }
    let (predicate, tested, zero) = as_fcmp(f, condition)?;
    let forbidden = FpClass::NAN.only_if(f.body.flags(condition).contains(Flags::NNAN));
    let seen = f.facts_at(select).float_classes(x) - unseen - forbidden;
    require(tested == x && f.ctx.is_zero(zero))?;
    require(!seen.intersects(FpClass::ZERO | FpClass::NAN) && f.facts().denormals(x).is_ieee())?;
    let negates_negatives = match predicate.inverse_if(!negated_if).ordered() {
        FloatPredicate::Olt | FloatPredicate::Ole => true,
        FloatPredicate::Ogt | FloatPredicate::Oge => false,
        _ => return None,
    };
    let mut builder = f.before(select);
    let magnitude = builder.intrinsic(Intrinsic::Fabs, ty, flags, &[x]);
    Some(if negates_negatives { magnitude } else { builder.fneg(flags, magnitude) })
}
