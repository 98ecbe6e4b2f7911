//! Each operation on facts, against the values that the facts were made of.

use hone_num::{ApInt, ConstantRange, Constraint, Fact, IntPredicate, KnownBits, NoWrap, Overflow, WrappingOp};

const BOTH: [bool; 2] = [false, true];

/// Sets of one to three values: all of them at the small widths, and corners at the others.
fn samples(width: u32) -> Vec<(Fact, Vec<ApInt>)> {
    let top = 1u64 << (width - 1);
    let words = match width {
        ..=3 => Vec::from_iter(0..2 * top),
        _ => vec![0, 1, 6, u64::from(width) - 1, top >> (width / 2), top - 1, top, !5, !0],
    };
    let mut sets = Vec::new();
    for (first, &a) in words.iter().enumerate() {
        for (second, &b) in words.iter().enumerate().skip(first) {
            let thirds = if width <= 3 { &words[second..] } else { &words[second..=second] };
            sets.extend(thirds.iter().map(|&c| [a, b, c]));
        }
    }
    let describe = |set: [u64; 3]| {
        let fact = set.iter().map(|&word| Fact::constant(width, word)).reduce(|a, b| a.either(&b)).unwrap();
        let members = words.iter().map(|&word| ApInt::from_u64(width, word));
        (fact, members.filter(|member| fact.contains(member.low_u64())).collect())
    };
    sets.into_iter().map(describe).collect()
}

fn for_all_pairs(check: impl Fn(&Fact, &Fact, &[(&ApInt, &ApInt)])) {
    for width in [1, 2, 3, 8, 63, 64] {
        let samples = samples(width);
        for (left, lefts) in &samples {
            for (right, rights) in &samples {
                check(left, right, &Vec::from_iter(lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b)))));
            }
        }
    }
}

#[track_caller]
fn assert_holds(claimed: Fact, result: &ApInt, what: impl Fn() -> String) {
    let holds = claimed.contains(result.low_u64())
        && claimed.sign_bits() <= result.sign_bits()
        && BOTH.iter().all(|&signed| claimed.range(signed).contains(result));
    assert!(holds, "{} gave {claimed:?}, but the result may be {result}", what());
}

/// `concrete` gives `None` for poison.
#[track_caller]
fn check(transfer: impl Fn(&Fact, &Fact) -> Fact, concrete: impl Fn(&ApInt, &ApInt) -> Option<ApInt>) {
    for_all_pairs(|left, right, members| {
        let claimed = transfer(left, right);
        for result in members.iter().filter_map(|(a, b)| concrete(a, b)) {
            assert_holds(claimed, &result, || format!("{left:?}, {right:?}"));
        }
    });
}

fn promises() -> impl Iterator<Item = NoWrap> {
    BOTH.into_iter().flat_map(|unsigned| BOTH.map(|signed| NoWrap { unsigned, signed }))
}

fn wrapping(op: WrappingOp, a: &ApInt, b: &ApInt, signed: bool) -> Option<(ApInt, bool)> {
    Some(match op {
        WrappingOp::Add => a.overflowing_add(b, signed),
        WrappingOp::Sub => a.overflowing_sub(b, signed),
        WrappingOp::Mul => a.overflowing_mul(b, signed),
        WrappingOp::Shl => {
            let amount = b.shift_amount()?;
            let shifted = a.shl(amount);
            let back = if signed { shifted.ashr(amount) } else { shifted.lshr(amount) };
            (shifted, back != *a)
        }
    })
}

type Transfer = fn(&Fact, &Fact, NoWrap) -> Fact;

const WRAPPING: [(WrappingOp, Transfer); 4] = [
    (WrappingOp::Add, Fact::add),
    (WrappingOp::Sub, Fact::sub),
    (WrappingOp::Mul, Fact::mul),
    (WrappingOp::Shl, Fact::shl),
];

#[test]
fn arithmetic_holds() {
    for (op, transfer) in WRAPPING {
        for no_wrap in promises() {
            let concrete = |a: &ApInt, b: &ApInt| {
                let [unsigned, signed] = [wrapping(op, a, b, false)?, wrapping(op, a, b, true)?];
                (!(no_wrap.unsigned && unsigned.1 || no_wrap.signed && signed.1)).then_some(unsigned.0)
            };
            check(|a, b| transfer(a, b, no_wrap), concrete);
        }
    }
}

#[test]
fn verdicts_on_overflow_hold() {
    for_all_pairs(|left, right, members| {
        for (op, signed) in WRAPPING.into_iter().flat_map(|(op, _)| BOTH.map(|signed| (op, signed))) {
            let verdict = left.overflow(op, right, signed);
            for (a, b) in
                members.iter().filter(|(a, b)| verdict != Overflow::Maybe && wrapping(op, a, b, signed).is_some())
            {
                let exact = ConstantRange::single(a).overflow(op, &ConstantRange::single(b), signed);
                assert_eq!(verdict, exact, "{op:?} of {a} and {b}");
            }
        }
    });
}

#[test]
fn logic_and_shifts_hold() {
    check(Fact::and, |a, b| Some(a & b));
    check(Fact::or, |a, b| Some(a | b));
    check(Fact::xor, |a, b| Some(a ^ b));
    check(Fact::both, |a, b| (a == b).then(|| a.clone()));
    for flag in BOTH {
        let amount = |a: &ApInt, b: &ApInt| b.shift_amount().filter(|&by| !flag || a.lshr(by).shl(by) == *a);
        check(|a, b| a.lshr(b, flag), |a, b| Some(a.lshr(amount(a, b)?)));
        check(|a, b| a.ashr(b, flag), |a, b| Some(a.ashr(amount(a, b)?)));
        check(|a, b| a.minimum(b, flag), |a, b| Some(if a.compare(b, flag).is_lt() { a } else { b }.clone()));
        check(|a, b| a.maximum(b, flag), |a, b| Some(if a.compare(b, flag).is_gt() { a } else { b }.clone()));
    }
}

#[test]
fn casts_hold() {
    for (fact, members) in [1, 3, 8, 63, 64].into_iter().flat_map(samples) {
        for (member, width) in members.iter().flat_map(|member| [1, 2, 5, 32, 64].map(|width| (member, width))) {
            let what = || format!("{fact:?} at {width} bits");
            if width > fact.width {
                assert_holds(fact.zext(width), &member.zext(width), what);
                assert_holds(fact.sext(width), &member.sext(width), what);
            }
            let fits =
                |no_wrap: &NoWrap| BOTH.iter().all(|&signed| !no_wrap.covers(signed) || member.fits(width, signed));
            for no_wrap in promises().filter(|no_wrap| width < fact.width && fits(no_wrap)) {
                assert_holds(fact.trunc(width, no_wrap), &member.trunc(width), what);
            }
            if !member.is_negative() {
                assert_holds(fact.non_negative(), member, what);
            }
        }
    }
}

#[test]
fn comparisons_and_constraints_hold() {
    for_all_pairs(|left, right, members| {
        for predicate in IntPredicate::ALL {
            let outcome = left.compare(predicate, right);
            assert!(members.iter().all(|(a, b)| outcome != Some(!predicate.evaluate(a, b))), "{left:?} {right:?}");
        }
        for range in [right.range(false), right.range(true).inverse()] {
            let narrowed = left.constrained(&Constraint::new(&KnownBits::unknown(left.width), &range));
            for (member, _) in members.iter().filter(|(member, _)| range.contains(member)) {
                assert_holds(narrowed, member, || format!("{left:?} within {range:?}"));
            }
        }
    });
}

#[test]
fn each_part_learns_from_the_others() {
    let (any, number) = (Fact::unknown(32), |word| Fact::constant(32, word));
    let byte = Fact::unknown(8).zext(32);
    let digit = byte.sub(&number(48), NoWrap::NONE);
    assert_eq!((digit.smin, digit.smax, digit.sign_bits()), (-48, 207, 24));
    let small = any.within(&ConstantRange::exact_region(IntPredicate::Ult, &ApInt::from_u64(32, 10)));
    assert_eq!((small.zero, small.smin, small.smax), (0xffff_fff0, 0, 9));
    let not_nine = small.within(&ConstantRange::exact_region(IntPredicate::Ne, &ApInt::from_u64(32, 9)));
    assert_eq!(not_nine.compare(IntPredicate::Sle, &number(8)), Some(true));
    assert_eq!(byte.shl(&number(2), NoWrap::NONE).or(&number(1)).range(false).lower().low_u64(), 1);
}
