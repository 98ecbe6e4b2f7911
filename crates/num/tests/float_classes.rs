//! Every class transfer function against values at the edges of each class.

use hone_num::{Float, FloatFormat, FloatPredicate, FpClass, Round, Subnormals};

const NEAREST: Round = Round::NearestTiesToEven;

fn samples() -> Vec<Float> {
    let bits = [0, 1, 2, 0x3ff, 0x400, 0x401, 0x3800, 0x3c00, 0x4200, 0x7bfe, 0x7bff, 0x7c00, 0x7c01, 0x7e00];
    bits.into_iter().map(|bits| Float::from_bits(FloatFormat::Half, bits)).flat_map(|value| [value, -value]).collect()
}

#[track_caller]
fn check(transfer: impl Fn(FpClass, FpClass) -> FpClass, concrete: impl Fn(Float, Float) -> Float) {
    for a in samples() {
        for b in samples() {
            let (claimed, result) = (transfer(FpClass::of(a), FpClass::of(b)), concrete(a, b));
            assert!(claimed.contains(FpClass::of(result)), "{a:?}, {b:?} give {result:?}, not {claimed:?}");
        }
    }
}

#[test]
fn arithmetic() {
    check(FpClass::fadd, |a, b| a.add(b, NEAREST).value);
    check(FpClass::fmul, |a, b| a.mul(b, NEAREST).value);
    check(FpClass::fdiv, |a, b| a.div(b, NEAREST).value);
    check(FpClass::frem, |a, b| a.fmod(b).value);
    check(|a, _| a.square(), |a, _| a.mul(a, NEAREST).value);
    check(|a, _| a.negated(), |a, _| -a);
    check(|a, _| a.abs(), |a, _| a.abs());
    check(|a, _| a.sqrt(), |a, _| Float::from_f64(FloatFormat::Half, a.to_f64().sqrt()));
    check(|a, _| a.rounded(), |a, _| a.round_to_integral(Round::TowardPositive).value);
    check(
        |a, b| a.greater_of(b, false, true),
        |a, b| if a.is_nan() || FloatPredicate::Olt.evaluate(a, b) { b } else { a },
    );
    check(
        |a, b| a.greater_of(b, true, false),
        |a, b| if b.is_nan() || FloatPredicate::Ole.evaluate(a, b) { b } else { a },
    );
    for format in FloatFormat::ALL {
        check(|a, _| a.converted(FloatFormat::Half, format), |a, _| a.convert(format).0);
    }
}

#[test]
fn comparisons() {
    let flush = |value: Float| if value.is_subnormal() { Float::zero(value.format()) } else { value };
    for predicate in FloatPredicate::ALL {
        for b in samples() {
            let split = |mode| FpClass::split_by_comparison(predicate, b, mode);
            let (kept, flushed) = (split(Subnormals::Kept), split(Subnormals::SignedZero));
            for a in samples() {
                let outcome = predicate.evaluate(a, b);
                assert!(kept.when(outcome).contains(FpClass::of(a)));
                assert!(flushed.when(predicate.evaluate(flush(a), flush(b))).contains(FpClass::of(a)));
                assert_ne!(FpClass::of(a).possible_outcomes(FpClass::of(b)).implies(predicate), Some(!outcome));
            }
        }
    }
}

#[test]
fn comparisons_with_class_edges_are_class_tests() {
    let exact = |predicate, bound, mode| FpClass::split_by_comparison(predicate, bound, mode).exact();
    let (zero, normal) = (Float::zero(FloatFormat::Single), Float::smallest_normal(FloatFormat::Single));
    assert_eq!(exact(FloatPredicate::Oeq, zero, Subnormals::Kept), Some(FpClass::ZERO));
    assert_eq!(exact(FloatPredicate::Oeq, zero, Subnormals::PositiveZero), Some(FpClass::ZERO | FpClass::SUBNORMAL));
    assert_eq!(exact(FloatPredicate::Oeq, zero, Subnormals::Dynamic), None);
    assert_eq!(exact(FloatPredicate::Oge, normal, Subnormals::Kept), Some(FpClass::POS_NORMAL | FpClass::POS_INF));
    assert_eq!(exact(FloatPredicate::Ogt, normal, Subnormals::Kept), None);
}
