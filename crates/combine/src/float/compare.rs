//! Float comparisons.

use std::cmp::Ordering;

use hone_edit::{Function, require};
use hone_ir::{
    ApInt, CastOp, Flags, Float, FloatFormat, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type, Value,
};
use hone_num::{ConstantRange, FpClass, Round, Subnormals};
use hone_simplify::icmp::test::Set;

use super::logic::as_fcmp;
use super::magnitude_source;

/// A wider integer is not searched for the place where its float passes a bound.
const MAX_WIDTH: u32 = 128;

/// Gives tests for NaN and comparisons with zero one form.
///
/// ```llvm
/// fcmp oeq %x, %x         =>  fcmp ord %x, 0.0
/// fcmp uno fabs(%x), 0.0  =>  fcmp uno %x, 0.0
/// fcmp olt %x, -0.0       =>  fcmp olt %x, 0.0
/// ```
pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let (predicate, a, b) = as_fcmp(f, inst.into())?;
    let (ty, flags) = (f.body.ty(a), f.body.flags(inst));
    let zero: Value = f.ctx.zero(ty).into();
    let nan_test = if predicate.is_true_when_nan() { FloatPredicate::Uno } else { FloatPredicate::Ord };
    // Comparing flushes and quiets as much as `llvm.canonicalize` does.
    let mode = f.facts().denormals(a);
    let is_idle = mode.results == Subnormals::Kept || mode.results == mode.inputs && mode.inputs != Subnormals::Dynamic;
    let uncanonicalized =
        |value| f.body.matches_intrinsic(value, Intrinsic::Canonicalize).filter(|_| is_idle).map_or(value, |[x]| x);
    let is_number = |value| f.facts_at(inst).float_classes(value).never(FpClass::NAN);
    // Lanes that nobody reads are made poison, and must not be filled in again.
    let is_zero = f.ctx.as_float_or_poison(b).is_some_and(Float::is_positive_zero);
    let (predicate, a, b) = match f.ctx.as_float_or_poison(b) {
        _ if a == b => (nan_test, a, zero),
        _ if [a, b].map(uncanonicalized) != [a, b] => (predicate, uncanonicalized(a), uncanonicalized(b)),
        _ if predicate == nan_test && !is_zero && is_number(b) => (predicate, a, zero),
        _ if predicate == nan_test && !is_zero && is_number(a) => (predicate, b, zero),
        _ if predicate == nan_test && magnitude_source(f, a) != a => (predicate, magnitude_source(f, a), b),
        Some(bound) if bound.is_negative_zero() => (predicate, a, zero),
        Some(bound) => return with_constant(f, inst, predicate, a, bound),
        None if b.is_const() && f.facts().float_classes(b) == FpClass::ZERO => (predicate, a, zero),
        None => return None,
    };
    Some(f.before(inst).fcmp(predicate, flags, a, b))
}

/// Moves a comparison with a constant to the operand of its subject.
///
/// ```llvm
/// fcmp olt (fneg %x), 2.0         =>  fcmp ogt %x, -2.0
/// fcmp ogt fabs(%x), 0.0          =>  fcmp one %x, 0.0
/// fcmp olt (fpext float %x), 1.5  =>  fcmp olt float %x, 1.5
/// ```
fn with_constant(
    f: &mut Function,
    inst: Inst,
    predicate: FloatPredicate,
    subject: Value,
    bound: Float,
) -> Option<Value> {
    let (format, was_finite) = (bound.format(), !bound.is_infinite());
    let flags = f.body.flags(inst);
    let inputs = f.env.denormals(format).inputs;
    // The predicate that holds for these orders, and that treats a NaN as the old one does.
    let restated = |less: bool, equal: bool, greater: bool| {
        let parts = [(less, FloatPredicate::Olt), (equal, FloatPredicate::Oeq), (greater, FloatPredicate::Ogt)];
        let outcomes = parts.iter().filter(|part| part.0).map(|part| part.1.outcomes()).sum::<u8>();
        FloatPredicate::from_outcomes(outcomes | predicate.outcomes() & FloatPredicate::Uno.outcomes())
    };
    let [less, equal, greater] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| predicate.holds_for(Some(order)));
    let (predicate, subject, bound) = match (f.body.def(subject), f.body.intrinsic(subject)) {
        ((Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[integer]), _) => {
            return of_integer(f, inst, integer, op == CastOp::SiToFp, bound, [less, equal, greater]);
        }
        ((Op::FNeg, &[x]), _) => (predicate.swapped(), x, -bound),
        ((_, &[x, _]), Some(Intrinsic::Fabs)) if bound.is_zero() => (restated(greater, equal, greater), x, bound),
        // Where subnormals are flushed, all that is below the least normal number is zero.
        ((_, &[x, _]), Some(Intrinsic::Fabs))
            if bound == Float::smallest_normal(format)
                && equal == greater
                && matches!(inputs, Subnormals::SignedZero | Subnormals::PositiveZero) =>
        {
            (restated(greater, less, greater), x, Float::zero(format))
        }
        // Only the sign bit of `x` decides on which side of zero this lies.
        ((_, &[magnitude, x, _]), Some(Intrinsic::Copysign))
            if bound.is_zero() && less != greater && f.body.has_one_use(subject) =>
        {
            require(f.ctx.as_float(magnitude)?.is_normal() && format != FloatFormat::PpcFp128)?;
            let bits = f.ctx.with_scalar(f.body.ty(x), Type::int(format.bit_width()));
            let zero = f.ctx.zero(bits);
            let mut builder = f.before(inst);
            let bits = builder.cast(CastOp::BitCast, Flags::NONE, x, bits);
            return Some(builder.icmp(IntPredicate::Slt.inverse_if(greater), bits, zero));
        }
        ((Op::Cast(CastOp::FpExt), &[x]), _) => {
            let narrow = f.ctx.float_format(f.body.ty(x))?;
            let rounded = |round| bound.convert_rounding(narrow, round).value;
            let (below, above) = (rounded(Round::TowardNegative), rounded(Round::TowardPositive));
            if below.is_subnormal() || above.is_subnormal() || bound.is_nan() || !f.env.denormals(narrow).is_ieee() {
                return None;
            }
            // A bound between two narrow values is never met.
            (if below == above { predicate } else { restated(less, less, greater) }, x, below)
        }
        // Nothing lies beyond an infinity, so a relation with it is an equality or a test for NaN.
        _ if bound.is_infinite() && less != greater => {
            let others = if bound.is_negative() { greater } else { less };
            (restated(others, equal, others), subject, bound)
        }
        _ => return None,
    };
    // A finite bound may have been rounded to an infinite one.
    let flags = if bound.is_infinite() && was_finite { flags - Flags::NINF } else { flags };
    let bound = f.ctx.float(f.body.ty(subject), bound);
    Some(f.before(inst).fcmp(predicate, flags, subject, bound))
}

/// Conversion keeps the order, so the integers that compare in some way form a range.
///
/// ```llvm
/// fcmp olt (sitofp %x), 2.5  =>  icmp slt %x, 3
/// ```
fn of_integer(
    f: &mut Function,
    inst: Inst,
    integer: Value,
    signed: bool,
    bound: Float,
    outcomes: [bool; 3],
) -> Option<Value> {
    let width = f.ctx.int_width(f.body.ty(integer))?;
    require(width <= MAX_WIDTH && !bound.is_nan() && !bound.is_subnormal())?;
    let ends = (&ApInt::min_value(width, signed), &ApInt::max_value(width, signed));
    // The index in `outcomes`: less, equal or greater.
    let place = |x: &ApInt| {
        let converted = Float::from_int(bound.format(), x, signed, Round::NearestTiesToEven).value;
        converted.compare(bound).map_or(0, |order| order as i8 + 1)
    };
    let mut set = ConstantRange::empty(width);
    for (wanted, _) in (0..).zip(outcomes).filter(|&(_, holds)| holds) {
        set = set.exact_union(&ConstantRange::run_between(ends, &|x| place(x) < wanted, &|x| place(x) > wanted))?;
    }
    let form = Set::Range(set).form();
    (form.cost() < 2).then(|| form.build(&mut f.before(inst), integer))
}
