//! Float arithmetic done in a narrower format, or on the integers that its operands came from.

use hone_edit::{Function, require};
use hone_ir::{BinaryOp, CastOp, Flags, FloatFormat, Inst, Intrinsic, Op, Type, Value};
use hone_num::{Overflow, Round, WrappingOp};
use hone_simplify::float::{as_extremum, is_rounding};

use crate::cast::converts_exactly;

/// A value with more users is taken to show the sign of a NaN.
const MAX_USERS: usize = 4;

/// The narrowest format that holds a value exactly. A constant is tried in `wanted`, then in the usual formats.
fn least_format(f: &Function, value: Value, wanted: FloatFormat) -> Option<FloatFormat> {
    let own = f.ctx.float_format(f.body.ty(value))?;
    if let Some([source]) = f.body.matches(value, Op::Cast(CastOp::FpExt)) {
        return f.ctx.float_format(f.body.ty(source));
    }
    if let Some((op, source)) = as_from_integer(f, value)
        && own.contains(wanted)
        && converts_exactly(f, value.as_inst()?, source, op == CastOp::SiToFp, wanted)
    {
        return Some(wanted);
    }
    let holds = |&format: &FloatFormat| {
        let Some(constant) = value.as_const() else { return false };
        let ty = f.body.ty(value);
        let resize = |op, constant, ty| f.folder().cast(op, Flags::NONE, constant, ty);
        let narrow = resize(CastOp::FpTrunc, constant, f.ctx.with_scalar(ty, Type::float(format)));
        own.contains(format) && narrow.and_then(|narrow| resize(CastOp::FpExt, narrow, ty)) == Some(constant)
    };
    let first = if wanted == FloatFormat::BFloat { wanted } else { FloatFormat::Half };
    Some([first, FloatFormat::Single, FloatFormat::Double].into_iter().find(holds).unwrap_or(own))
}

/// The cast and the source of an integer that is converted for one user.
fn as_from_integer(f: &Function, value: Value) -> Option<(CastOp, Value)> {
    let (Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[source]) = f.body.def(value) else { return None };
    f.body.has_one_use(value).then_some((op, source))
}

/// The value in a format that holds it exactly.
fn converted(f: &mut Function, at: Inst, value: Value, ty: Type) -> Value {
    if let Some((op, source)) = as_from_integer(f, value) {
        let flags = f.body.flags(value);
        return f.before(at).cast(op, flags, source, ty);
    }
    let source = f.body.matches(value, Op::Cast(CastOp::FpExt)).map_or(value, |[source]| source);
    let op = if f.ctx.scalar_bits(f.body.ty(source)) < f.ctx.scalar_bits(ty) { CastOp::FpExt } else { CastOp::FpTrunc };
    f.before(at).cast(op, Flags::NONE, source, ty)
}

fn keeps_subnormals(f: &Function, formats: [FloatFormat; 2]) -> bool {
    !f.env.strict && formats.iter().all(|&format| f.env.denormals(format).is_ieee() && format != FloatFormat::PpcFp128)
}

/// ```llvm
/// fptrunc (fadd double (fpext float %x), (fpext float %y)) to float  =>  fadd float %x, %y
/// ```
///
/// Rounding twice gives what rounding once does, if the first format is wide enough (Figueroa, 1995).
pub(crate) fn truncated_arithmetic(f: &mut Function, inst: Inst) -> Option<Value> {
    let [wide] = f.body.matches(inst, Op::Cast(CastOp::FpTrunc)).filter(|&[wide]| f.body.has_one_use(wide))?;
    let (ty, flags) = (f.body.ty(inst), f.body.flags(wide));
    let (from, to) = (f.ctx.float_format(f.body.ty(wide))?, f.ctx.float_format(ty)?);
    let (Op::Binary(op), &[a, b]) = f.body.def(wide) else { return None };
    let (left, right) = (least_format(f, a, to)?, least_format(f, b, to)?);
    let is_harmless = match op {
        BinaryOp::FAdd | BinaryOp::FSub => from.precision() > 2 * to.precision(),
        BinaryOp::FMul => from.precision() >= left.precision() + right.precision(),
        BinaryOp::FDiv => from.precision() >= 2 * to.precision(),
        _ => true,
    };
    let has_room = from.min_exponent() < to.min_exponent() || op != BinaryOp::FMul && op != BinaryOp::FDiv;
    require(is_harmless && has_room)?;
    require(to.contains(left) && to.contains(right) && keeps_subnormals(f, [from, to]))?;
    require(op != BinaryOp::FRem || f.memory().library().may_call_math("fmod", ty))?;
    // The narrow result may overflow where the wide one did not.
    let flags = if f.body.flags(inst).contains(Flags::NINF) { flags } else { flags - Flags::NINF };
    let (a, b) = (converted(f, inst, a, ty), converted(f, inst, b, ty));
    Some(f.before(inst).binary(op, flags, a, b))
}

/// Whether no user of a value can tell the sign of a NaN, which an extension need not keep.
fn hides_sign_of_nan(f: &Function, value: Inst) -> bool {
    f.body.users(value).enumerate().all(|(count, user)| {
        count < MAX_USERS && matches!(f.body.op(user), Op::FCmp(_) | Op::Binary(_) | Op::Cast(CastOp::FpTrunc))
    })
}

/// Roundings, magnitudes, minima and maxima of extended values give what the narrow ones do.
///
/// ```llvm
/// floor(fpext float %x to double)  =>  fpext floor(%x) to double
/// ```
pub(crate) fn extended_intrinsic(f: &mut Function, call: Inst) -> Option<Value> {
    let intrinsic = f.body.intrinsic(call)?;
    let is_magnitude = intrinsic == Intrinsic::Fabs && hides_sign_of_nan(f, call);
    require(is_magnitude || is_rounding(intrinsic) || as_extremum(intrinsic).is_some())?;
    let mut args = f.body.call_args(call).to_vec();
    let [source] = f.body.matches(args[0], Op::Cast(CastOp::FpExt))?;
    let (ty, narrow) = (f.body.ty(call), f.body.ty(source));
    let format = f.ctx.float_format(narrow)?;
    let fits = |&arg: &Value| {
        (arg.is_const() || f.body.has_one_use(arg))
            && least_format(f, arg, format).is_some_and(|least| format.contains(least))
    };
    if !args.iter().all(fits) || !keeps_subnormals(f, [format, f.ctx.float_format(ty)?]) {
        return None;
    }
    let in_library = match intrinsic {
        Intrinsic::Minnum => Some("fmin"),
        Intrinsic::Maxnum => Some("fmax"),
        _ => is_rounding(intrinsic).then(|| intrinsic.name()),
    };
    require(in_library.is_none_or(|name| f.memory().library().may_call_math(name, narrow)))?;
    for arg in &mut args {
        *arg = converted(f, call, *arg, narrow);
    }
    let flags = f.body.flags(call);
    let mut builder = f.before(call);
    let result = builder.intrinsic(intrinsic, narrow, flags, &args);
    Some(builder.cast(CastOp::FpExt, Flags::NONE, result, ty))
}

/// A sum, difference or product of exactly converted integers, where that of the integers cannot overflow. Either way
/// the exact result is rounded once.
///
/// ```llvm
/// fadd (sitofp %x), (sitofp %y)  =>  sitofp (add nsw %x, %y)
/// ```
pub(crate) fn integer_arithmetic(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    let (Op::Cast(first @ (CastOp::SiToFp | CastOp::UiToFp)), &[x]) = f.body.def(a) else { return None };
    let (op, wrapping) = match op {
        BinaryOp::FAdd => (BinaryOp::Add, WrappingOp::Add),
        BinaryOp::FSub => (BinaryOp::Sub, WrappingOp::Sub),
        BinaryOp::FMul => (BinaryOp::Mul, WrappingOp::Mul),
        _ => return None,
    };
    let (ty, integer) = (f.body.ty(inst), f.body.ty(x));
    let facts = f.facts_at(inst);
    let format = f.ctx.float_format(ty).filter(|_| !f.env.strict)?;
    let (y, signed) = [first == CastOp::SiToFp, first != CastOp::SiToFp].into_iter().find_map(|signed| {
        let source = |value: Value| {
            if let Some(constant) = f.ctx.as_float(value).filter(|constant| !constant.is_negative_zero()) {
                let (int, is_exact) = constant.to_int(f.ctx.int_width(integer)?, signed, Round::TowardZero)?;
                return is_exact.then(|| f.ctx.int(integer, &int).into());
            }
            let (Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)), &[source]) = f.body.def(value) else {
                return None;
            };
            let reads_alike = (cast == CastOp::SiToFp) == signed
                || f.body.flags(value).contains(Flags::NNEG)
                || facts.is_non_negative(source);
            require(f.body.ty(source) == integer && reads_alike)?;
            converts_exactly(f, inst, source, signed, format).then_some(source)
        };
        let (x, y) = (source(a)?, source(b)?);
        // A negative number times zero is a negative zero, which no integer gives.
        let has_no_negative_zero = op != BinaryOp::Mul
            || !signed
            || [(x, y), (y, x)].iter().all(|&(x, y)| facts.is_non_negative(x) || facts.is_non_zero(y));
        (has_no_negative_zero && facts.overflow(wrapping, x, y, signed) == Overflow::Never).then_some((y, signed))
    })?;
    let (flags, cast) = if signed { (Flags::NSW, CastOp::SiToFp) } else { (Flags::NUW, CastOp::UiToFp) };
    let mut builder = f.before(inst);
    let result = builder.binary(op, flags, x, y);
    Some(builder.cast(cast, Flags::NONE, result, ty))
}
