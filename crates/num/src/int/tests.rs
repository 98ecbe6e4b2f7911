use super::ApInt;

const WIDTHS: [u32; 9] = [1, 2, 7, 32, 63, 64, 65, 127, 128];

/// Edge cases and patterns, truncated to `width`.
fn samples(width: u32) -> Vec<u128> {
    let (top, mixed) = (1u128 << (width - 1), 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    let values = [0, 1, 2, 3, 10, top, top - 1, top + 1, u128::MAX, u128::MAX - 1, 1 << 64, mixed, mixed >> 40, !mixed];
    values.iter().map(|value| value & (u128::MAX >> (128 - width))).collect()
}

fn signed(width: u32, value: u128) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

#[test]
fn binary_operations_agree_with_native_integers() {
    for width in WIDTHS {
        let int = |value: u128| ApInt::from_u128(width, value);
        let fits_unsigned = |value: Option<u128>| value.filter(|value| value.unbounded_shr(width) == 0).map(int);
        let fits_signed =
            |value: Option<i128>| value.filter(|&v| signed(width, v as u128) == v).map(|v| int(v as u128));
        for a in samples(width) {
            for b in samples(width) {
                let (x, y, sa, sb) = (int(a), int(b), signed(width, a), signed(width, b));
                assert_eq!(&x + &y, int(a.wrapping_add(b)));
                assert_eq!(&x - &y, int(a.wrapping_sub(b)));
                assert_eq!(&x * &y, int(a.wrapping_mul(b)));
                assert_eq!((&x & &y, &x | &y, &x ^ &y), (int(a & b), int(a | b), int(a ^ b)));
                assert_eq!((x.ucmp(&y), x.scmp(&y)), (a.cmp(&b), sa.cmp(&sb)));
                assert_eq!(x.checked_add(&y, false), fits_unsigned(a.checked_add(b)));
                assert_eq!(x.checked_sub(&y, false), fits_unsigned(a.checked_sub(b)));
                assert_eq!(x.checked_mul(&y, false), fits_unsigned(a.checked_mul(b)));
                assert_eq!(x.checked_add(&y, true), fits_signed(sa.checked_add(sb)));
                assert_eq!(x.checked_sub(&y, true), fits_signed(sa.checked_sub(sb)));
                assert_eq!(x.checked_mul(&y, true), fits_signed(sa.checked_mul(sb)));
                if let Some(quotient) = a.checked_div(b) {
                    assert_eq!(x.udiv_rem(&y), (int(quotient), int(a % b)));
                    assert_eq!(x.sdiv_rem(&y), (int(sa.wrapping_div(sb) as u128), int(sa.wrapping_rem(sb) as u128)));
                }
            }
        }
    }
}

#[test]
fn unary_operations_agree_with_native_integers() {
    for width in WIDTHS {
        let int = |value: u128| ApInt::from_u128(width, value);
        for a in samples(width) {
            let (x, sa) = (int(a), signed(width, a));
            for amount in [0, 1, width / 2, width - 1, width, 64, 200] {
                assert_eq!(x.shl(amount), int(a.unbounded_shl(amount)));
                assert_eq!(x.lshr(amount), int(a.unbounded_shr(amount)));
                assert_eq!(x.ashr(amount), int(sa.unbounded_shr(amount) as u128));
            }
            assert_eq!(x.sext(128).to_u128(), Some(sa as u128));
            assert_eq!(x.to_i64(), i64::try_from(sa).ok());
            assert_eq!(x.active_bits(), 128 - a.leading_zeros());
            assert_eq!(x.trailing_zeros(), a.trailing_zeros().min(width));
            assert_eq!(x.reverse_bits(), int(a.reverse_bits() >> (128 - width)));
            assert_eq!((x.to_string_unsigned(), x.to_string_signed()), (a.to_string(), sa.to_string()));
            assert_eq!(ApInt::from_digits(format!("{a:x}").as_bytes(), 16).to_u128(), Some(a));
            assert_eq!(x.multiplicative_inverse().map(|inverse| inverse * &x), (a % 2 == 1).then(|| int(1)));
        }
    }
}

#[test]
fn long_division_undoes_multiplication() {
    let words = [0, 1, u64::MAX, 1 << 63, 0x9e37_79b9_7f4a_7c15];
    let values: Vec<ApInt> =
        (1..125).map(|n| ApInt::from_words(400, &[words[n % 5], words[n / 5 % 5], words[n / 25]])).collect();
    for factor in &values {
        for divisor in &values {
            let rest = divisor.minus_one();
            assert_eq!((factor * divisor + &rest).udiv_rem(divisor), (factor.clone(), rest));
        }
    }
}

#[test]
fn wide_decimal_round_trips() {
    let digits = "1000000000000000000000000000000000000000000000000000000000000000000000000007";
    let value = ApInt::from_digits(digits.as_bytes(), 10);
    assert_eq!(value.to_string_signed(), digits);
    assert_eq!((-value).to_string_signed(), format!("-{digits}"));
}
