//! Two tests of floats as one.

use hone_edit::{Function, require};
use hone_ir::{Flags, FloatPredicate, Inst, Intrinsic, Op, Value};
use hone_num::FpClass;

use super::classes::{build_class_test, exact_class_test};
use super::magnitude_source;
use crate::logic::Pair;

pub(crate) fn as_fcmp(f: &Function, value: Value) -> Option<(FloatPredicate, Value, Value)> {
    if let (Op::FCmp(predicate), &[a, b]) = f.body.def(value) { Some((predicate, a, b)) } else { None }
}

/// Joins two comparisons of the same operands by their outcomes.
///
/// ```llvm
/// or (fcmp olt %x, %y), (fcmp oeq %x, %y)  =>  fcmp ole %x, %y
/// ```
fn on_same_operands(f: &mut Function, at: Inst, [first, second]: [Value; 2], join: fn(u8, u8) -> u8) -> Option<Value> {
    let ((p, a, b), (q, x, y)) = (as_fcmp(f, first)?, as_fcmp(f, second)?);
    require((a, b) == (x, y) || (a, b) == (y, x))?;
    let q = if (a, b) == (x, y) { q } else { q.swapped() };
    let flags = f.body.flags(first) & f.body.flags(second);
    Some(f.before(at).fcmp(FloatPredicate::from_outcomes(join(p.outcomes(), q.outcomes())), flags, a, b))
}

/// Joins two tests of the class of one value.
///
/// ```llvm
/// or (fcmp uno %x, 0.0), is.fpclass(%x, subnormal)  =>  is.fpclass(%x, nan | subnormal)
/// ```
fn on_classes(f: &mut Function, at: Inst, tests: [Value; 2], join: fn(FpClass, FpClass) -> FpClass) -> Option<Value> {
    let ((x, first), (y, second)) = (exact_class_test(f, tests[0])?, exact_class_test(f, tests[1])?);
    require(x == y && tests.iter().all(|&test| f.body.has_one_use(test)))?;
    Some(build_class_test(f, at, x, join(first, second)))
}

pub(crate) fn merge(f: &mut Function, pair: &Pair) -> Option<Value> {
    let tests = [pair.first, pair.second];
    on_same_operands(f, pair.at, tests, if pair.is_and { |p, q| p & q } else { |p, q| p | q })
        .or_else(|| with_nan_test(f, pair))
        .or_else(|| on_classes(f, pair.at, tests, if pair.is_and { |p, q| p & q } else { |p, q| p | q }))
        .or_else(|| on_magnitude(f, pair))
}

pub(crate) fn merge_xor(f: &mut Function, at: Inst, first: Value, second: Value) -> Option<Value> {
    on_same_operands(f, at, [first, second], |p, q| p ^ q).or_else(|| on_classes(f, at, [first, second], |p, q| p ^ q))
}

/// A comparison as it stands in a conjunction, a disjunction being the negation of a conjunction of negations.
fn conjunct(f: &Function, pair: &Pair, condition: Value) -> Option<(FloatPredicate, Value, Value)> {
    as_fcmp(f, condition).map(|(predicate, a, b)| (predicate.inverse_if(!pair.is_and), a, b))
}

/// Beside a test that `x` is no NaN, a comparison of `x` with a number is ordered, and another such test joins it.
///
/// ```llvm
/// and (fcmp ord %x, 0.0), (fcmp ult %x, 2.0)  =>  fcmp olt %x, 2.0
/// and (fcmp ord %x, 0.0), (fcmp ord %y, 0.0)  =>  fcmp ord %x, %y
/// ```
fn with_nan_test(f: &mut Function, pair: &Pair) -> Option<Value> {
    let is_number = |value| f.ctx.as_float_or_poison(value).is_some_and(|number| !number.is_nan());
    let (predicate, a, b) = pair.both_orders().into_iter().find_map(|(nan_test, other)| {
        let (first, x, number) = conjunct(f, pair, nan_test)?;
        require(first == FloatPredicate::Ord && is_number(number))?;
        let (predicate, y, bound) = conjunct(f, pair, other)?;
        require(is_number(bound))?;
        if magnitude_source(f, y) == magnitude_source(f, x) {
            require(pair.may_hoist(f, y) && pair.may_hoist(f, bound))?;
            return Some((predicate.ordered(), y, bound));
        }
        require(predicate == FloatPredicate::Ord && f.body.ty(x) == f.body.ty(y))?;
        require(pair.may_hoist(f, x) && pair.may_hoist(f, y))?;
        Some((predicate, x, y))
    })?;
    let flags = f.body.flags(pair.first) & f.body.flags(pair.second);
    Some(f.before(pair.at).fcmp(predicate.inverse_if(!pair.is_and), flags, a, b))
}

/// ```llvm
/// and (fcmp olt %x, 2.0), (fcmp ogt %x, -2.0)  =>  fcmp olt fabs(%x), 2.0
/// ```
fn on_magnitude(f: &mut Function, pair: &Pair) -> Option<Value> {
    let (predicate, x, bound) = pair.both_orders().into_iter().find_map(|(upper, lower)| {
        let ((below, x, bound), (above, y, negated)) = (conjunct(f, pair, upper)?, conjunct(f, pair, lower)?);
        let limit = f.ctx.as_float_or_poison(bound)?;
        let mirrors = x == y && above == below.swapped() && f.ctx.as_float_or_poison(negated)? == -limit;
        (mirrors && matches!(below.ordered(), FloatPredicate::Olt | FloatPredicate::Ole)).then_some((below, x, limit))
    })?;
    require(pair.freed(f) == 3)?;
    let ty = f.body.ty(x);
    let flags = f.body.flags(pair.first) & f.body.flags(pair.second) & (Flags::NNAN | Flags::NINF);
    let bound = f.ctx.float(ty, bound);
    let mut builder = f.before(pair.at);
    let magnitude = builder.intrinsic(Intrinsic::Fabs, ty, flags, &[x]);
    Some(builder.fcmp(predicate.inverse_if(!pair.is_and), flags, magnitude, bound))
}
