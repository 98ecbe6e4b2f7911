//! Bit tests and preimages against enumeration.

use hone_num::{ApInt, BitTest, ConstantRange};

fn values(width: u32) -> impl Iterator<Item = ApInt> + Clone {
    (0..1 << width).map(move |value| ApInt::from_u64(width, value))
}

fn ranges(width: u32) -> Vec<ConstantRange> {
    let proper = values(width).flat_map(|a| values(width).map(move |b| ConstantRange::non_empty(a.clone(), b)));
    proper.chain([ConstantRange::empty(width)]).collect()
}

fn bit_tests(width: u32) -> Vec<BitTest> {
    let pairs = values(width).flat_map(|mask| values(width).map(move |value| (mask.clone(), value)));
    pairs
        .flat_map(|(mask, value)| [true, false].map(|equal| BitTest::new(mask.clone(), value.clone(), equal)))
        .collect()
}

#[test]
fn bit_tests_combine_exactly() {
    let (tests, mut combined) = (bit_tests(3), 0);
    for a in &tests {
        for b in &tests {
            if let Some(both) = a.and(b) {
                combined += 1;
                assert!(values(3).all(|x| both.holds_for(&x) == (a.holds_for(&x) && b.holds_for(&x))), "{a:?} {b:?}");
            }
            if let Some(outcome) = a.implies(b) {
                assert!(values(3).all(|x| !a.holds_for(&x) || b.holds_for(&x) == outcome), "{a:?} {b:?}");
            }
        }
    }
    assert!(combined > tests.len().pow(2) / 2);
}

#[test]
fn bit_tests_and_ranges_convert_exactly() {
    for width in 1..=4 {
        for test in bit_tests(width) {
            let Some(range) = test.as_range() else { continue };
            let back = BitTest::from_range(&range).unwrap();
            assert!(values(width).all(|x| test.holds_for(&x) == range.contains(&x)), "{test:?}");
            assert!(values(width).all(|x| back.holds_for(&x) == range.contains(&x)), "{test:?}");
        }
        for range in ranges(width) {
            assert!(BitTest::from_range(&range).is_none_or(|test| test.as_range() == Some(range)));
        }
    }
}

#[test]
fn preimages_are_exact_on_their_domain() {
    let int = |value| ApInt::from_i64(4, value);
    let check = |first: ApInt, last: ApInt, function: &dyn Fn(&ApInt) -> ApInt, signed| {
        let domain = ConstantRange::inclusive(first.clone(), last.clone());
        for region in ranges(4) {
            let preimage = ConstantRange::monotone_preimage((&first, &last), function, signed, &region);
            let mut members = values(4).filter(|x| domain.contains(x));
            assert!(members.all(|x| preimage.contains(&x) == region.contains(&function(&x))), "{region:?}");
        }
    };
    check(int(0), int(15), &|x| x.udiv(&int(3)), false);
    check(int(1), int(15), &|x| int(13).udiv(x), false);
    check(int(-2), int(2), &|x| x * &int(-3), true);
    check(int(-8), int(7), &|x| x.sdiv(&int(-2)), true);
}

#[test]
fn stretching_keeps_the_members_of_the_domain() {
    for domain in ranges(3) {
        for range in ranges(3) {
            for signed in [false, true] {
                let stretched = range.stretched_beyond(&domain, signed);
                let mut members = values(3).filter(|x| domain.contains(x));
                assert!(members.all(|x| stretched.contains(&x) == range.contains(&x)), "{range:?} in {domain:?}");
            }
        }
    }
}
