//! Every integer transfer function against every operand, at small widths.

use hone_num::{ApInt, ConstantRange, IntPredicate, KnownBits, NoWrap, Overflow, Prefer, WrappingOp};

const WIDTHS: [u32; 3] = [1, 2, 3];
const BOTH: [bool; 2] = [false, true];

fn values(width: u32) -> Vec<ApInt> {
    (0..1 << width).map(|value| ApInt::from_u64(width, value)).collect()
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().flat_map(|left| items.iter().map(move |right| (left, right)))
}

/// A description of a set of integers.
trait Domain: Sized + std::fmt::Debug {
    fn every(width: u32) -> Vec<Self>;
    fn has(&self, value: &ApInt) -> bool;

    fn with_members(width: u32) -> Vec<(Self, Vec<ApInt>)> {
        let members = |set: &Self| values(width).into_iter().filter(|value| set.has(value)).collect::<Vec<_>>();
        Self::every(width).into_iter().map(|set| (members(&set), set)).map(|(members, set)| (set, members)).collect()
    }
}

impl Domain for KnownBits {
    fn every(width: u32) -> Vec<KnownBits> {
        let values = values(width);
        let all = pairs(&values).map(|(zero, one)| KnownBits { zero: zero.clone(), one: one.clone() });
        all.filter(|known| !known.has_conflict()).collect()
    }

    fn has(&self, value: &ApInt) -> bool {
        self.allows(value)
    }
}

impl Domain for ConstantRange {
    fn every(width: u32) -> Vec<ConstantRange> {
        let values = values(width);
        let proper =
            pairs(&values).filter(|(a, b)| a != b).map(|(a, b)| ConstantRange::non_empty(a.clone(), b.clone()));
        proper.chain([ConstantRange::empty(width), ConstantRange::full(width)]).collect()
    }

    fn has(&self, value: &ApInt) -> bool {
        self.contains(value)
    }
}

/// `concrete` gives `None` for poison and undefined behaviour.
#[track_caller]
fn check<D: Domain>(transfer: impl Fn(&D, &D) -> D, concrete: impl Fn(&ApInt, &ApInt) -> Option<ApInt>) {
    for width in WIDTHS {
        let table: Vec<_> = pairs(&values(width)).map(|(a, b)| concrete(a, b)).collect();
        for ((left, lefts), (right, rights)) in pairs(&D::with_members(width)) {
            let claimed = transfer(left, right);
            let mut seen = 0u64;
            for a in lefts {
                for b in rights {
                    let Some(result) = &table[(a.low_u64() << width | b.low_u64()) as usize] else { continue };
                    if seen >> result.low_u64() & 1 == 0 {
                        assert!(
                            claimed.has(result),
                            "{left:?}, {right:?} gave {claimed:?}, but {a}, {b} give {result}"
                        );
                        seen |= 1 << result.low_u64();
                    }
                }
            }
        }
    }
}

#[track_caller]
fn check_unary<D: Domain>(transfer: impl Fn(&D) -> D, concrete: impl Fn(&ApInt) -> Option<ApInt>) {
    for (set, members) in (1..=4).flat_map(D::with_members) {
        let claimed = transfer(&set);
        for result in members.iter().filter_map(&concrete) {
            assert!(claimed.has(&result), "{set:?} gave {claimed:?}, which lacks {result}");
        }
    }
}

fn promises() -> impl Iterator<Item = NoWrap> {
    pairs(&BOTH).map(|(&unsigned, &signed)| NoWrap { unsigned, signed })
}

fn checked(op: WrappingOp, a: &ApInt, b: &ApInt, signed: bool) -> (ApInt, bool) {
    match op {
        WrappingOp::Add => a.overflowing_add(b, signed),
        WrappingOp::Sub => a.overflowing_sub(b, signed),
        WrappingOp::Mul => a.overflowing_mul(b, signed),
        WrappingOp::Shl => a.overflowing_shl(b.limited(a.width()), signed),
    }
}

fn promised(op: WrappingOp, no_wrap: NoWrap) -> impl Fn(&ApInt, &ApInt) -> Option<ApInt> {
    move |a, b| {
        let broken = BOTH.iter().any(|&signed| no_wrap.covers(signed) && checked(op, a, b, signed).1);
        (!broken && (op != WrappingOp::Shl || b.shift_amount().is_some())).then(|| checked(op, a, b, false).0)
    }
}

fn divided(a: &ApInt, b: &ApInt, signed: bool) -> Option<(ApInt, ApInt)> {
    let undefined = b.is_zero() || signed && a.is_signed_min() && b.is_all_ones();
    (!undefined).then(|| if signed { a.sdiv_rem(b) } else { a.udiv_rem(b) })
}

fn count(a: &ApInt, count: u32) -> ApInt {
    ApInt::from_u64(a.width(), count.into())
}

/// The operations that both domains spell alike.
macro_rules! common_tests {
    ($module:ident, $domain:ty) => {
        mod $module {
            use super::*;
            type D = $domain;

            #[test]
            fn wrapping_arithmetic() {
                for no_wrap in promises() {
                    check(|a: &D, b| a.add(b, no_wrap), promised(WrappingOp::Add, no_wrap));
                    check(|a: &D, b| a.sub(b, no_wrap), promised(WrappingOp::Sub, no_wrap));
                    check(|a: &D, b| a.mul(b, no_wrap), promised(WrappingOp::Mul, no_wrap));
                    check(|a: &D, b| a.shl(b, no_wrap), promised(WrappingOp::Shl, no_wrap));
                }
            }

            #[test]
            fn logic_and_remainders() {
                check(D::and, |a, b| Some(a & b));
                check(D::or, |a, b| Some(a | b));
                check(D::xor, |a, b| Some(a ^ b));
                check(D::urem, |a, b| Some(divided(a, b, false)?.1));
                check(D::srem, |a, b| Some(divided(a, b, true)?.1));
            }

            #[test]
            fn intrinsics() {
                for flag in BOTH {
                    let greater = |a: &ApInt, b: &ApInt| a.compare(b, flag).is_gt();
                    check(|a: &D, b| a.maximum(b, flag), |a, b| Some(if greater(a, b) { a } else { b }.clone()));
                    check(|a: &D, b| a.minimum(b, flag), |a, b| Some(if greater(a, b) { b } else { a }.clone()));
                    check(|a: &D, b| a.saturating_add(b, flag), |a, b| Some(a.saturating_add(b, flag)));
                    check(|a: &D, b| a.saturating_sub(b, flag), |a, b| Some(a.saturating_sub(b, flag)));
                    check_unary(|a: &D| a.abs(flag), |a| (!flag || !a.is_signed_min()).then(|| a.abs()));
                    check_unary(|a: &D| a.ctlz(flag), |a| (!flag || !a.is_zero()).then(|| count(a, a.leading_zeros())));
                    check_unary(
                        |a: &D| a.cttz(flag),
                        |a| (!flag || !a.is_zero()).then(|| count(a, a.trailing_zeros())),
                    );
                }
                check_unary(D::ctpop, |a| Some(count(a, a.count_ones())));
                check_unary(D::not, |a| Some(!a));
            }

            #[test]
            fn comparisons_are_decided_exactly_when_all_members_agree() {
                for ((left, lefts), (right, rights)) in pairs(&D::with_members(3)) {
                    for predicate in IntPredicate::ALL {
                        let occurs =
                            |outcome| lefts.iter().any(|a| rights.iter().any(|b| predicate.evaluate(a, b) == outcome));
                        let expected = if !occurs(false) { Some(true) } else { (!occurs(true)).then_some(false) };
                        assert_eq!(left.compare(predicate, right), expected, "{left:?} {predicate} {right:?}");
                    }
                }
            }
        }
    };
}

common_tests!(known_bits, KnownBits);
common_tests!(ranges, ConstantRange);

#[test]
fn known_bits_of_divisions_and_right_shifts() {
    for exact in BOTH {
        let quotient =
            |signed| move |a: &_, b: &_| divided(a, b, signed).filter(|r| !exact || r.1.is_zero()).map(|r| r.0);
        let amount = |a: &ApInt, b: &ApInt| b.shift_amount().filter(|&by| !exact || a.trailing_zeros() >= by);
        check(|a: &KnownBits, b| a.udiv(b, exact), quotient(false));
        check(|a: &KnownBits, b| a.sdiv(b, exact), quotient(true));
        check(|a: &KnownBits, b| a.lshr(b, exact), |a, b| Some(a.lshr(amount(a, b)?)));
        check(|a: &KnownBits, b| a.ashr(b, exact), |a, b| Some(a.ashr(amount(a, b)?)));
    }
}

#[test]
fn known_bits_of_idioms_and_casts() {
    for no_wrap in promises() {
        check_unary(|a: &KnownBits| a.square(no_wrap), |a| promised(WrappingOp::Mul, no_wrap)(a, a));
    }
    check_unary(KnownBits::lowest_set_bit, |a| Some(a & -a));
    check_unary(KnownBits::mask_through_lowest_set_bit, |a| Some(a ^ a.minus_one()));
    check_unary(|a: &KnownBits| a.zext_or_trunc(3), |a| Some(a.zext_or_trunc(3)));
    check_unary(|a: &KnownBits| a.sext_or_trunc(3), |a| Some(a.sext_or_trunc(3)));
    check(|a: &KnownBits, b| a.funnel_shl(b, 2), |a, b| Some(a.funnel_shl(b, 2)));
    check(|a: &KnownBits, b| a.funnel_shr(b, 2), |a, b| Some(a.funnel_shr(b, 2)));
}

#[test]
fn known_bits_are_precise_where_it_is_cheap() {
    let parse = |text: &str| {
        let mask = |digit| ApInt::from_u64(8, text.bytes().fold(0, |mask, byte| mask << 1 | u64::from(byte == digit)));
        KnownBits { zero: mask(b'0'), one: mask(b'1') }
    };
    assert_eq!(parse("000???01").add(&parse("0000??01"), NoWrap::NONE), parse("00????10"));
    assert_eq!(parse("000???10").mul(&parse("00000100"), NoWrap::NONE), parse("0???1000"));
    assert_eq!(parse("00000001").shl(&parse("000000?1"), NoWrap::NONE), parse("0000?0?0"));
    assert_eq!(parse("????????").urem(&parse("00001000")), parse("00000???"));
}

#[test]
fn ranges_of_divisions_shifts_and_casts() {
    type R = ConstantRange;
    check(R::udiv, |a, b| Some(divided(a, b, false)?.0));
    check(R::sdiv, |a, b| Some(divided(a, b, true)?.0));
    check(R::lshr, |a, b| Some(a.lshr(b.shift_amount()?)));
    check(R::ashr, |a, b| Some(a.ashr(b.shift_amount()?)));
    check_unary(R::neg, |a| Some(-a));
    check_unary(|a: &R| a.known_bits().range(true), |a| Some(a.clone()));
    for signed in BOTH {
        check(|a: &R, b| a.saturating_mul(b, signed), |a, b| Some(a.saturating_mul(b, signed)));
        check(|a: &R, b| a.saturating_shl(b, signed), |a, b| Some(a.saturating_shl(b.shift_amount()?, signed)));
        check_unary(|a: &R| a.resize(3, signed), |a| Some(a.resize(3, signed)));
    }
}

#[test]
fn set_operations_are_exact_whenever_a_range_can_be() {
    let all = ConstantRange::with_members(3);
    for ((left, _), (right, _)) in pairs(&all) {
        let with =
            |keep: &dyn Fn(&ApInt) -> bool| values(3).into_iter().filter(|value| keep(value)).collect::<Vec<_>>();
        let range_of =
            |set: &Vec<ApInt>| all.iter().find(|(_, members)| members == set).map(|(range, _)| range.clone());
        let common = with(&|value| left.contains(value) && right.contains(value));
        let joint = with(&|value| left.contains(value) || right.contains(value));
        assert_eq!(left.exact_intersect(right), range_of(&common));
        assert_eq!(left.exact_union(right), range_of(&joint));
        assert_eq!(left.contains_range(right), range_of(&common).as_ref() == Some(right));
        for prefer in [Prefer::Smallest, Prefer::Signed, Prefer::Unsigned] {
            assert!(common.iter().all(|value| left.intersect_preferring(right, prefer).contains(value)));
            assert!(joint.iter().all(|value| left.union_preferring(right, prefer).contains(value)));
        }
    }
}

#[test]
fn a_range_is_one_comparison_after_an_offset() {
    for range in (1..=4).flat_map(ConstantRange::every) {
        let (predicate, bound, offset) = range.as_offset_comparison();
        for value in values(range.width()) {
            assert_eq!(predicate.evaluate(&(&value + &offset), &bound), range.contains(&value));
        }
    }
}

#[test]
fn overflow_verdicts_hold() {
    let ops = [WrappingOp::Add, WrappingOp::Sub, WrappingOp::Mul, WrappingOp::Shl];
    for (op, signed, width) in
        ops.into_iter().flat_map(|op| BOTH.into_iter().flat_map(move |s| WIDTHS.map(|w| (op, s, w))))
    {
        for (a, b) in pairs(&values(width)) {
            assert_eq!(ConstantRange::exact_no_wrap_region(op, b, signed).contains(a), !checked(op, a, b, signed).1);
        }
        for ((left, lefts), (right, rights)) in pairs(&ConstantRange::with_members(width)) {
            let verdict = left.overflow(op, right, signed);
            let rights = rights.iter().filter(|b| op != WrappingOp::Shl || b.shift_amount().is_some());
            for (a, b) in rights.flat_map(|b| lefts.iter().map(move |a| (a, b))) {
                let exact = checked(op, &a.resize(16, signed), &b.resize(16, signed && op != WrappingOp::Shl), true).0;
                let actual = match (exact.fits(width, signed), exact.is_negative()) {
                    (true, _) => Overflow::Never,
                    (false, true) => Overflow::AlwaysLow,
                    (false, false) => Overflow::AlwaysHigh,
                };
                assert!(verdict == Overflow::Maybe || verdict == actual, "{left:?} {op:?} {right:?}: {verdict:?}");
            }
        }
    }
}
