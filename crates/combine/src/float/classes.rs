//! Tests of a float's class, and values of which only some classes matter.

use hone_analysis::forbidden_classes;
use hone_analysis::pattern::as_not;
use hone_edit::{Function, Keep, require};
use hone_ir::{
    ApInt, AttrKind, BinaryOp, CastOp, Flags, Float, FloatFormat, FloatPredicate, Inst, Intrinsic, Op, Type, Value,
};
use hone_num::{BitTest, FpClass};
use hone_simplify::icmp::test::Test;

/// How far below a `ret` a demand for classes is passed on.
const MAX_DEPTH: u32 = 6;

/// The value that a condition tests and the classes for which it holds, if the class alone decides it.
pub(crate) fn exact_class_test(f: &Function, condition: Value) -> Option<(Value, FpClass)> {
    let (x, split) = f.facts().class_test(condition)?;
    Some((x, split.exact()?))
}

/// A comparison with zero or infinity where one will do, and otherwise `llvm.is.fpclass`.
pub(crate) fn build_class_test(f: &mut Function, at: Inst, x: Value, classes: FpClass) -> Value {
    let ty = f.body.ty(x);
    match as_comparison(f, x, classes) {
        Some((of_magnitude, predicate, bound)) => {
            let bound = f.ctx.float(ty, bound);
            let mut builder = f.before(at);
            let subject = if of_magnitude { builder.intrinsic(Intrinsic::Fabs, ty, Flags::NONE, &[x]) } else { x };
            builder.fcmp(predicate, Flags::NONE, subject, bound)
        }
        None => {
            let result = f.ctx.with_scalar(ty, Type::I1);
            let mask = f.ctx.uint(Type::I32, classes.bits().into());
            f.before(at).intrinsic(Intrinsic::IsFpclass, result, Flags::NONE, &[x, mask.into()])
        }
    }
}

/// Whether the magnitude is compared, how, and with what.
fn as_comparison(f: &Function, x: Value, classes: FpClass) -> Option<(bool, FloatPredicate, Float)> {
    let format = f.ctx.float_format(f.body.ty(x)).filter(|_| !f.env.strict)?;
    let infinity = Float::infinity(format);
    let inputs = f.env.denormals(format).inputs;
    let candidates = [(false, Float::zero(format)), (false, infinity), (false, -infinity), (true, infinity)];
    candidates.into_iter().find_map(|(of_magnitude, bound)| {
        let mut predicates =
            FloatPredicate::ALL.into_iter().filter(|predicate| bound.is_zero() || predicate.is_equality());
        let matches = |&predicate: &FloatPredicate| {
            let tested = FpClass::split_by_comparison(predicate, bound, inputs).exact();
            tested.map(|tested| if of_magnitude { tested.before_abs() } else { tested }) == Some(classes)
        };
        Some((of_magnitude, predicates.find(matches)?, bound))
    })
}

/// `llvm.is.fpclass`, its negation, and tests of a float's bits that mean its class.
///
/// ```llvm
/// is.fpclass(%x, nan)                              =>  fcmp uno %x, 0.0
/// not is.fpclass(%x, subnormal)                    =>  is.fpclass(%x, ~subnormal)
/// icmp eq (and (bitcast float %x), 0x7fffffff), 0  =>  fcmp oeq %x, 0.0
/// ```
pub(crate) fn combine_test(f: &mut Function, inst: Inst) -> Option<Value> {
    if matches!(f.body.op(inst), Op::ICmp(_)) {
        let (x, classes) = bits_as_classes(f, inst)?;
        return Some(build_class_test(f, inst, x, classes));
    }
    let negated = as_not(f.body, inst.into()).filter(|&test| f.body.has_one_use(test));
    let test = negated.unwrap_or(inst.into());
    let [written, mask] = f.body.matches_intrinsic(test, Intrinsic::IsFpclass)?;
    let (x, tested) = exact_class_test(f, test)?;
    let classes = if negated.is_some() { !tested } else { tested };
    let needed =
        if as_comparison(f, x, classes).is_some() { classes } else { classes & f.facts_at(inst).float_classes(x) };
    let is_same = x == written && f.ctx.as_u64(mask) == Some(needed.bits().into()) && negated.is_none();
    require(!is_same || as_comparison(f, x, needed).is_some())?;
    Some(build_class_test(f, inst, x, needed))
}

/// The float whose bits a comparison tests, and the classes for which it holds: those of a zero or an infinity, or all
/// that share its exponent.
fn bits_as_classes(f: &Function, compare: Inst) -> Option<(Value, FpClass)> {
    let subject = f.body.operand(compare, 0);
    // The masked bits must go, so a second test of them has to be one of a class too.
    let tests_class = |user: Inst, mask: Value| match f.body.def(user) {
        (Op::ICmp(predicate), &[_, bound]) => predicate.is_equality() && (bound == mask || f.ctx.is_zero(bound)),
        _ => false,
    };
    let goes = |&[_, mask]: &[Value; 2]| {
        f.body.users(subject).enumerate().all(|(count, user)| count < 2 && (user == compare || tests_class(user, mask)))
    };
    let masked = f.body.matches(subject, Op::Binary(BinaryOp::And)).filter(goes);
    let bits = masked.map_or(subject, |[bits, _]| bits);
    let [x] = f.body.matches(bits, Op::Cast(CastOp::BitCast))?;
    let format = f.ctx.float_format(f.body.ty(x))?;
    let width = f.ctx.int_width(f.body.ty(bits))?;
    require(!matches!(format, FloatFormat::X86Fp80 | FloatFormat::PpcFp128) && width == format.bit_width())?;
    require(f.body.ty(x).is_vector() == f.body.ty(bits).is_vector())?;
    let test = Test::of(f, compare.into())?;
    let BitTest { mask, value, equal } = if masked.is_some() { test.step(f)? } else { test }.set.bits()?;
    let pattern = FpClass::of(Float::from_bits(format, value.to_u128()?));
    require(pattern.always(FpClass::ZERO | FpClass::INF) && !f.attrs().has(AttrKind::NoImplicitFloat))?;
    let exponent = Float::infinity(format).to_int_bits();
    let magnitudes = match mask.clone() & ApInt::signed_max(width) {
        tested if tested.is_signed_max() => pattern,
        tested if tested != exponent || mask.is_negative() => return None,
        _ => pattern | if pattern.always(FpClass::ZERO) { FpClass::SUBNORMAL } else { FpClass::NAN },
    };
    let classes = if mask.is_negative() { magnitudes } else { magnitudes.either_sign() };
    Some((x, if equal { classes } else { !classes }))
}

/// A returned value whose classes `nofpclass` limits.
///
/// ```llvm
/// ret nofpclass(inf) (select %c, +inf, %x)  =>  ret nofpclass(inf) %x
/// ```
pub(crate) fn combine_return(f: &mut Function, ret: Inst) -> Option<Value> {
    let returned = *f.body.operands(ret).first()?;
    require(f.ctx.float_format(f.body.ty(returned)).is_some())?;
    let excluded = f.ctx.result_attrs(f.header.attrs()).int(AttrKind::NoFpClass)?;
    demand(f, ret, ret, 0, !FpClass::from_bits_truncate(excluded as u16), 0).then_some(ret.into())
}

/// Simplifies an operand that may as well be poison when its class is not among `demanded`.
fn demand(f: &mut Function, root: Inst, user: Inst, index: usize, demanded: FpClass, depth: u32) -> bool {
    let value = f.body.operand(user, index);
    let (ty, facts) = (f.body.ty(value), f.facts_at(root));
    let Some(format) = f.ctx.float_format(ty).filter(|_| depth < MAX_DEPTH && !f.ctx.is_undef_or_poison(value)) else {
        return false;
    };
    let possible = facts.float_classes(value) & demanded;
    let is_idle = |arm| facts.float_classes(arm).never(demanded);
    let new = match f.body.def(value) {
        // Under fast-math `numeric_limits::infinity` returns what it must not, and callers compare with that.
        _ if possible.is_empty() && depth == 0 && value.is_const() => return false,
        _ if possible.is_empty() => f.ctx.poison(ty).into(),
        _ if let Some(only) = possible.as_constant(format) => f.ctx.float(ty, only).into(),
        (Op::Select, &[_, idle, other] | &[_, other, idle]) if is_idle(idle) => other,
        _ => {
            let only_here = value.as_inst().filter(|&inst| f.body.has_one_use(inst));
            return only_here.is_some_and(|inst| demand_of_operands(f, root, inst, format, demanded, depth));
        }
    };
    f.body.replace_operand(user, index, new);
    new != value
}

/// Passes a demand on through an instruction that only chooses a value or changes its sign.
fn demand_of_operands(
    f: &mut Function,
    root: Inst,
    inst: Inst,
    format: FloatFormat,
    demanded: FpClass,
    depth: u32,
) -> bool {
    let (op, intrinsic, flags) = (f.body.op(inst), f.body.intrinsic(inst), f.body.flags(inst));
    let mut demanded = demanded - forbidden_classes(flags);
    if flags.contains(Flags::NSZ) && demanded.intersects(FpClass::ZERO) {
        demanded |= FpClass::ZERO;
    }
    let sign = [true, false].into_iter().find(|&negative| demanded.always(FpClass::of_sign(negative)));
    let is_sign_open = f.body.operands(inst).get(1).is_some_and(|sign| !sign.is_const());
    // Poison in place of a value that nothing reads must not become undefined behaviour.
    let is_call_plain = !f.ctx[f.body.call_attrs(inst)].sets().any(|set| f.ctx[set].has(AttrKind::NoUndef));
    let mut operand = |index, classes| is_call_plain && demand(f, root, inst, index, classes, depth + 1);
    match (op, intrinsic) {
        (Op::FNeg, _) => operand(0, demanded.negated()),
        (Op::Select, _) => operand(2, demanded) || operand(1, demanded),
        (_, Some(Intrinsic::Fabs)) => operand(0, demanded.before_abs()),
        (_, Some(Intrinsic::ArithmeticFence)) => operand(0, demanded),
        (_, Some(Intrinsic::Copysign)) if operand(0, demanded.either_sign()) => true,
        (_, Some(Intrinsic::Copysign)) if let Some(negative) = sign.filter(|_| is_sign_open) => {
            let one = f.ctx.float(f.body.ty(inst), Float::one(format).with_sign(negative));
            f.change_operand(inst, 1, one, Keep::NOTHING);
            true
        }
        _ => false,
    }
}
