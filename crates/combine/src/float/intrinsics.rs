//! Rewrites of float intrinsics, and of the arithmetic around them, that the rule language has no word for.

use hone_analysis::pattern::as_field;
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, CastOp, Const, Flags, Float, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Value};
use hone_num::{FpClass, Overflow, Round, WrappingOp};
use hone_simplify::float::as_extremum;

use super::logic::as_fcmp;
use super::magnitude::unseen_signs;
use super::{magnitude_source, regrouped};

/// The maximum for a minimum, and the other way round.
fn opposite(intrinsic: Intrinsic) -> Intrinsic {
    use Intrinsic::*;
    match intrinsic {
        Minnum => Maxnum,
        Maxnum => Minnum,
        Minimum => Maximum,
        Maximum => Minimum,
        Minimumnum => Maximumnum,
        Maximumnum => Minimumnum,
        other => other,
    }
}

fn as_fneg(f: &Function, value: Value) -> Option<Value> {
    f.body.matches(value, Op::FNeg).map(|[x]| x)
}

pub(crate) fn combine(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::*;
    let intrinsic = f.body.intrinsic(call)?;
    if intrinsic == Frexp {
        return split_again(f, call);
    }
    let format = f.ctx.float_format(f.body.ty(call)).filter(|_| !f.env.strict)?;
    match (intrinsic, f.body.call_args(call)) {
        (_, &[a, b]) if let Some((greater, _)) = as_extremum(intrinsic) => {
            extremum(f, call, intrinsic, greater, [a, b])
        }
        (Fma | Fmuladd, &[a, b, c]) => multiply_add(f, call, intrinsic, [a, b, c]),
        (Powi, &[x, exponent]) => integer_power(f, call, format, x, exponent),
        (Ldexp, &[x, exponent]) => scaling(f, call, x, exponent),
        (MatrixMultiply, &[a, b, ..]) if f.env.denormals(format).is_ieee() => negated_matrices(f, call, [a, b]),
        _ => None,
    }
}

/// ```llvm
/// maxnum(maxnum(%x, 1.0), 2.0)  =>  maxnum(%x, 2.0)
/// maxnum(fneg %x, fneg %y)      =>  fneg minnum(%x, %y)
/// maxnum(%x, fneg %x)           =>  fabs(%x)
/// ```
fn extremum(f: &mut Function, call: Inst, intrinsic: Intrinsic, greater: bool, [a, b]: [Value; 2]) -> Option<Value> {
    let (ty, flags) = (f.body.ty(call), f.body.flags(call));
    if let Some([x, inner]) = f.body.matches_intrinsic(a, intrinsic)
        && inner.is_const()
        && b.is_const()
    {
        let flags = flags & f.body.flags(a);
        let mut builder = f.before(call);
        let bound = builder.intrinsic(intrinsic, ty, Flags::NONE, &[inner, b]);
        return Some(builder.intrinsic(intrinsic, ty, flags, &[x, bound]));
    }
    let (result, is_negated) = match (as_fneg(f, a), as_fneg(f, b)) {
        (Some(x), Some(y)) if f.body.has_one_use(a) || f.body.has_one_use(b) => {
            (f.before(call).intrinsic(opposite(intrinsic), ty, flags, &[x, y]), true)
        }
        (Some(x), None) | (None, Some(x)) if x == a || x == b => {
            let negation = if x == a { b } else { a };
            require(greater || f.body.has_one_use(negation))?;
            (f.before(call).intrinsic(Intrinsic::Fabs, ty, flags, &[x]), !greater)
        }
        _ => return None,
    };
    Some(if is_negated { f.before(call).fneg(flags, result) } else { result })
}

/// Where the product or the sum is exact, only one operation rounds anyway.
///
/// ```llvm
/// fma(%x, 1.0, %z)           =>  fadd %x, %z
/// fma(%x, %y, -0.0)          =>  fmul %x, %y
/// fma(fneg %x, fneg %y, %z)  =>  fma(%x, %y, %z)
/// ```
fn multiply_add(f: &mut Function, call: Inst, intrinsic: Intrinsic, [a, b, c]: [Value; 3]) -> Option<Value> {
    let (ctx, ty, flags) = (f.ctx, f.body.ty(call), f.body.flags(call));
    let is = |value, number| ctx.as_float_or_poison(value).is_some_and(|constant| constant.is_exactly(number));
    let is_simple = |factor: Value| [0.0, 1.0, -1.0].into_iter().any(|number| is(factor, number));
    let (a, b) = if is_simple(a) { (b, a) } else { (a, b) };
    let factors = ctx.as_float(a).zip(ctx.as_float(b));
    let product = factors.and_then(|(a, b)| a.mul(b, Round::NearestTiesToEven).exact());
    let is_identity = |addend: Float| addend.is_negative_zero() || addend.is_zero() && flags.contains(Flags::NSZ);
    let (op, x, y) = match (product.filter(|product| !product.is_subnormal()), as_fneg(f, a), as_fneg(f, b)) {
        (Some(product), ..) => (BinaryOp::FAdd, c, ctx.float(ty, product).into()),
        _ if is(b, 1.0) => (BinaryOp::FAdd, a, c),
        _ if is(b, -1.0) => (BinaryOp::FSub, c, a),
        _ if ctx.as_float(b).is_some_and(Float::is_zero) && flags.contains(Flags::NNAN | Flags::NSZ) => return Some(c),
        _ if ctx.as_float_or_poison(c).is_some_and(is_identity) => (BinaryOp::FMul, a, b),
        (_, Some(x), Some(y)) => return Some(f.before(call).intrinsic(intrinsic, ty, flags, &[x, y, c])),
        _ => {
            let [x] = f.body.matches_intrinsic(a, Intrinsic::Fabs)?;
            require(f.body.matches_intrinsic(b, Intrinsic::Fabs) == Some([x]))?;
            return Some(f.before(call).intrinsic(intrinsic, ty, flags, &[x, x, c]));
        }
    };
    Some(f.before(call).binary(op, flags, x, y))
}

/// ```llvm
/// powi(%x, -1)      =>  fdiv 1.0, %x
/// powi(%x, 2)       =>  fmul %x, %x
/// powi(fneg %x, 4)  =>  powi(%x, 4)
/// ```
fn integer_power(f: &mut Function, call: Inst, format: FloatFormat, x: Value, exponent: Value) -> Option<Value> {
    let (ctx, ty, flags) = (f.ctx, f.body.ty(call), f.body.flags(call));
    match ctx.as_i64(exponent) {
        Some(-1) => Some(f.before(call).binary(BinaryOp::FDiv, flags, ctx.float(ty, Float::one(format)), x)),
        Some(2) => Some(f.before(call).binary(BinaryOp::FMul, flags, x, x)),
        _ => {
            let source = magnitude_source(f, x);
            require(source != x)?;
            let is_even = f.facts_at(call).known_bits(exponent).bit(0) == Some(false);
            is_even.then(|| f.before(call).intrinsic(Intrinsic::Powi, ty, flags, &[source, exponent]))
        }
    }
}

/// Two negations cancel, and one goes to the matrix that has fewer entries.
///
/// ```llvm
/// matrix.multiply((fneg <9 x float> %a), <3 x float> %b, ...)  =>  matrix.multiply(%a, (fneg %b), ...)
/// ```
fn negated_matrices(f: &mut Function, call: Inst, factors: [Value; 2]) -> Option<Value> {
    let [x, y] = factors.map(|factor| as_fneg(f, factor));
    let [first, second] = factors.map(|factor| f.ctx.fixed_lanes(f.body.ty(factor)));
    let (a, b) = match (x, y) {
        (Some(x), Some(y)) => (x, y),
        (Some(x), None) if first > second && f.body.has_one_use(factors[0]) => {
            (x, f.before(call).fneg(Flags::NONE, factors[1]))
        }
        (None, Some(y)) if second > first && f.body.has_one_use(factors[1]) => {
            (f.before(call).fneg(Flags::NONE, factors[0]), y)
        }
        _ => return None,
    };
    let (ty, flags) = (f.body.ty(call), f.body.flags(call));
    let args = [&[a, b], &f.body.call_args(call)[2..]].concat();
    Some(f.before(call).intrinsic(Intrinsic::MatrixMultiply, ty, flags, &args))
}

/// A fraction is its own fraction, with the exponent zero.
///
/// ```llvm
/// frexp(extractvalue (%s = frexp(%x)), 0)  =>  insertvalue %s, 0, 1
/// ```
fn split_again(f: &mut Function, call: Inst) -> Option<Value> {
    let first = as_field(f.body, f.body.operand(call, 0), 0)?;
    let ty = f.body.ty(call);
    require(f.body.intrinsic(first) == Some(Intrinsic::Frexp) && f.body.ty(first) == ty)?;
    let zero = f.ctx.zero(f.ctx.member_type(ty, 1)?).into();
    Some(f.before(call).insert_value(first, zero, &[1]))
}

/// ```llvm
/// ldexp(%x, 3)                   =>  fmul %x, 8.0
/// ldexp(%x, (zext i1 %c))        =>  fmul %x, (select %c, 2.0, 1.0)
/// ldexp(%x, (select %c, %n, 0))  =>  select %c, ldexp(%x, %n), %x
/// ldexp(ldexp(%x, %m), %n)       =>  ldexp(%x, (add %m, %n))
/// ```
fn scaling(f: &mut Function, call: Inst, x: Value, exponent: Value) -> Option<Value> {
    let (ctx, ty, flags) = (f.ctx, f.body.ty(call), f.body.flags(call));
    let format = ctx.float_format(ty)?;
    let power = ctx.as_i64(exponent).and_then(|exponent| Some(Float::one(format).scale(exponent.try_into().ok()?)));
    let is_exact = |power: Float| {
        let is_kept = power.is_subnormal() && f.env.denormals(format).is_ieee();
        power.is_normal() || is_kept && power.exponent().map(i64::from) == ctx.as_i64(exponent)
    };
    if let Some(power) = power.filter(|&power| is_exact(power) && format != FloatFormat::PpcFp128) {
        return Some(f.before(call).binary(BinaryOp::FMul, flags, x, ctx.float(ty, power)));
    }
    if let (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[condition]) = f.body.def(exponent)
        && ctx.int_width(f.body.ty(condition)) == Some(1)
    {
        let factor = |number| ctx.float(ty, Float::from_f64(format, number));
        let mut builder = f.before(call);
        let chosen = builder.select(condition, factor(if op == CastOp::ZExt { 2.0 } else { 0.5 }), factor(1.0));
        return Some(builder.binary(BinaryOp::FMul, flags, x, chosen));
    }
    if let Some([condition, m, n]) = f.body.matches(exponent, Op::Select).filter(|_| f.body.has_one_use(exponent))
        && let Some(side) = [m, n].iter().position(|&arm| ctx.is_zero(arm))
        && f.env.denormals(format).is_ieee()
    {
        let mut arms = [x, x];
        let mut builder = f.before(call);
        arms[1 - side] = builder.intrinsic(Intrinsic::Ldexp, ty, flags, &[x, [m, n][1 - side]]);
        return Some(builder.select(condition, arms[0], arms[1]));
    }
    let [source, first] =
        f.body.matches_intrinsic(x, Intrinsic::Ldexp).filter(|&[_, first]| f.body.ty(first) == f.body.ty(exponent))?;
    let facts = f.facts_at(call);
    let flags = flags & f.body.flags(x);
    // Two steps up round nowhere. Any other two may round, overflow or underflow on the way.
    let is_exact = facts.is_non_negative(first) && facts.is_non_negative(exponent);
    let fits = facts.overflow(WrappingOp::Add, first, exponent, true) == Overflow::Never;
    require(flags.contains(Flags::REASSOC) || is_exact && fits)?;
    let mut builder = f.before(call);
    let sum = match fits {
        true => builder.binary(BinaryOp::Add, Flags::NONE, first, exponent),
        false => builder.intrinsic(Intrinsic::SaddSat, builder.ty(first), Flags::NONE, &[first, exponent]),
    };
    let flags = if is_exact { flags } else { flags - Flags::NINF };
    Some(builder.intrinsic(Intrinsic::Ldexp, ty, flags, &[source, sum]))
}

/// A choice of the lesser or the greater of two floats, where NaNs and the signs of zeros do not matter.
///
/// ```llvm
/// select nsz (fcmp nnan olt %x, %y), %x, %y  =>  minnum(%x, %y)
/// ```
pub(crate) fn select_of_extremum(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (predicate, x, y) = as_fcmp(f, condition).filter(|_| !f.env.strict)?;
    let (flags, test_flags) = (f.body.flags(select), f.body.flags(condition));
    let ignores_zero_sign = || unseen_signs(f, select).contains(FpClass::ZERO);
    require(flags.contains(Flags::NSZ) || test_flags.contains(Flags::NNAN) && ignores_zero_sign())?;
    require((x, y) == (a, b) || (x, y) == (b, a))?;
    let predicate = if (x, y) == (a, b) { predicate } else { predicate.swapped() };
    require((flags | test_flags).contains(Flags::NNAN))?;
    let (intrinsic, in_library) = match predicate.ordered() {
        FloatPredicate::Olt | FloatPredicate::Ole => (Intrinsic::Minnum, "fmin"),
        FloatPredicate::Ogt | FloatPredicate::Oge => (Intrinsic::Maxnum, "fmax"),
        _ => return None,
    };
    // The select passes over a NaN in this arm, but `minnum` need not if the NaN is signalling.
    let passed_over = if predicate.is_true_when_nan() { b } else { a };
    let is_quiet = || f.facts_at(select).float_classes(passed_over).never(FpClass::SIGNALING_NAN);
    require(test_flags.contains(Flags::NNAN) || is_quiet())?;
    // The arm that is not chosen may be infinite, or a NaN unless the comparison forbids it.
    let kept = (flags - Flags::NNAN - Flags::NINF) | test_flags & (Flags::NNAN | Flags::NINF);
    let ty = f.body.ty(select);
    require(f.memory().library().may_call_math(in_library, ty))?;
    Some(f.before(select).intrinsic(intrinsic, ty, kept, &[a, b]))
}

/// A sum or product of the minimum and the maximum of two values is that of the values.
///
/// ```llvm
/// fadd maximum(%x, %y), minimum(%x, %y)  =>  fadd %x, %y
/// ```
pub(crate) fn of_both_extremes(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::Binary(op @ (BinaryOp::FAdd | BinaryOp::FMul)), &[a, b]) = f.body.def(inst) else { return None };
    let extremes = |a, b| {
        f.body.matches_intrinsic::<2>(a, Intrinsic::Maximum).zip(f.body.matches_intrinsic(b, Intrinsic::Minimum))
    };
    let ([x, y], others) = extremes(a, b).or(extremes(b, a))?;
    require(others == [x, y] || others == [y, x])?;
    // A NaN hid an infinite operand.
    let flags = f.body.flags(inst);
    Some(f.before(inst).binary(op, if flags.contains(Flags::NNAN) { flags } else { flags - Flags::NINF }, x, y))
}

/// A product or quotient of powers, and a division that is a multiplication. All but the first need `reassoc`.
///
/// ```llvm
/// fdiv %x, 4.0                   =>  fmul %x, 0.25
/// fmul pow(%x, %m), pow(%x, %n)  =>  pow(%x, (fadd %m, %n))
/// fmul pow(%x, %n), pow(%y, %n)  =>  pow((fmul %x, %y), %n)
/// fmul exp(%x), exp(%y)          =>  exp(fadd %x, %y)
/// fdiv arcp %x, exp(%y)          =>  fmul %x, exp(fneg %y)
/// ```
pub(crate) fn product(f: &mut Function, inst: Inst) -> Option<Value> {
    use Intrinsic::*;
    let (Op::Binary(op @ (BinaryOp::FMul | BinaryOp::FDiv)), &[a, b]) = f.body.def(inst) else { return None };
    let (ty, flags) = (f.body.ty(inst), f.body.flags(inst));
    let divides = op == BinaryOp::FDiv;
    if divides && let Some(inverse) = exact_inverse(f, b) {
        return Some(f.before(inst).binary(BinaryOp::FMul, flags, a, inverse));
    }
    if !flags.contains(Flags::REASSOC) || f.env.strict {
        return None;
    }
    let dies = |value: Value| f.body.only_user(value) == Some(inst);
    let join = if divides { BinaryOp::FSub } else { BinaryOp::FAdd };
    let one: Value = f.ctx.float(ty, Float::one(f.ctx.float_format(ty)?)).into();
    let may_regroup = |value: Value| f.body.flags(value).contains(Flags::REASSOC);
    let intrinsic = [a, b].into_iter().filter(|&side| dies(side) && may_regroup(side)).find_map(|side| {
        f.body.intrinsic(side).filter(|intrinsic| matches!(intrinsic, Exp | Exp2 | Exp10 | Pow | Powi))
    })?;
    let is_power = |value: Value| f.body.intrinsic(value) == Some(intrinsic) && may_regroup(value);
    // A power as its base and exponent; any other value is its own first power.
    let power = |value, intrinsic, first| {
        f.body.matches_intrinsic(value, intrinsic).filter(|_| is_power(value)).unwrap_or([value, first])
    };
    let never_nan = flags.contains(Flags::NNAN);
    let common = [a, b].into_iter().filter(|&side| is_power(side)).fold(flags, |all, side| all & f.body.flags(side));
    let flags = regrouped(common);
    if intrinsic == Powi {
        let exponent_type =
            [a, b].iter().find_map(|&side| f.body.matches_intrinsic(side, Powi).map(|[_, n]| f.body.ty(n)))?;
        let [[x, m], [y, n]] = [a, b].map(|side| power(side, Powi, f.ctx.uint(exponent_type, 1).into()));
        let (op, wrapping) = if divides { (BinaryOp::Sub, WrappingOp::Sub) } else { (BinaryOp::Add, WrappingOp::Add) };
        require(x == y && f.body.ty(m) == f.body.ty(n) && (!divides || never_nan))?;
        require(f.facts_at(inst).overflow(wrapping, m, n, true) == Overflow::Never)?;
        let mut builder = f.before(inst);
        let exponent = builder.binary(op, Flags::NSW, m, n);
        return Some(builder.intrinsic(Powi, ty, flags, &[x, exponent]));
    }
    let [[x, m], [y, n]] = [a, b].map(|side| power(side, Pow, one));
    let are_alike = is_power(a) && is_power(b);
    let args = if intrinsic == Pow && x == y {
        vec![x, f.before(inst).binary(join, flags, m, n)]
    } else if intrinsic == Pow && are_alike && m == n && !divides {
        vec![f.before(inst).binary(op, flags, x, y), m]
    } else if intrinsic != Pow && are_alike && !divides {
        let (x, y) = (f.body.operand(a, 0), f.body.operand(b, 0));
        vec![f.before(inst).binary(join, flags, x, y)]
    } else if divides && flags.contains(Flags::ARCP) && dies(b) && is_power(b) {
        let mut args = f.body.call_args(b).to_vec();
        let mut builder = f.before(inst);
        let exponent = args.last_mut()?;
        *exponent = builder.fneg(flags, *exponent);
        let reciprocal = builder.intrinsic(intrinsic, ty, flags, &args);
        return Some(builder.binary(BinaryOp::FMul, flags, a, reciprocal));
    } else {
        return None;
    };
    Some(f.before(inst).intrinsic(intrinsic, ty, flags, &args))
}

/// The reciprocal of a constant whose lanes are all powers of two.
fn exact_inverse(f: &Function, divisor: Value) -> Option<Const> {
    let (constant, ty) = (divisor.as_const()?, f.body.ty(divisor));
    let invert = |lane, ty| Some(f.ctx.float(ty, f.ctx.as_float_or_poison(lane)?.exact_inverse()?));
    invert(constant, ty).or_else(|| {
        let lanes =
            (0..f.ctx.fixed_lanes(ty)?).map(|lane| invert(f.ctx.member(constant, lane.into())?, f.ctx.scalar(ty)));
        Some(f.ctx.vector(&lanes.collect::<Option<Vec<_>>>()?))
    })
}
