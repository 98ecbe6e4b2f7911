//! Long multiplication and division of words, least significant first.

/// `words` without its high zero words.
pub(super) fn trimmed(words: &[u64]) -> &[u64] {
    &words[..words.iter().rposition(|&word| word != 0).map_or(0, |index| index + 1)]
}

/// The product, truncated to the length of `left`.
pub(super) fn multiply(left: &[u64], right: &[u64]) -> Vec<u64> {
    let mut product = vec![0; left.len()];
    let right = trimmed(right);
    for (offset, &factor) in left.iter().enumerate().filter(|&(_, &factor)| factor != 0) {
        let mut carry = 0;
        for (slot, &word) in product[offset..].iter_mut().zip(right.iter().chain([&0])) {
            (*slot, carry) = factor.carrying_mul_add(word, *slot, carry);
        }
    }
    product
}

/// Sets `words` to `words * factor + addend`, growing it as needed.
pub(super) fn multiply_add_word(words: &mut Vec<u64>, factor: u64, addend: u64) {
    let mut carry = addend;
    for word in words.iter_mut() {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
    if carry != 0 {
        words.push(carry);
    }
}

/// Divides `words` in place and returns the remainder.
pub(super) fn divide_by_word(words: &mut [u64], divisor: u64) -> u64 {
    let mut remainder = 0;
    for word in words.iter_mut().rev() {
        let pair = u128::from(remainder) << 64 | u128::from(*word);
        *word = (pair / u128::from(divisor)) as u64;
        remainder = (pair % u128::from(divisor)) as u64;
    }
    remainder
}

/// Schoolbook division (Knuth's algorithm D). Returns the quotient and leaves the remainder in `dividend`.
///
/// The divisor's top bit is set, and the dividend is longer than the divisor and has a clear top bit.
pub(super) fn divide_normalized(dividend: &mut [u64], divisor: &[u64]) -> Vec<u64> {
    let length = divisor.len();
    let mut quotient = vec![0; dividend.len() - length];
    for (offset, digit) in quotient.iter_mut().enumerate().rev() {
        let window = &mut dividend[offset..=offset + length];
        let top = u128::from(window[length]) << 64 | u128::from(window[length - 1]);
        // The estimate is never too small, and at most two too large.
        *digit = u64::try_from(top / u128::from(divisor[length - 1])).unwrap_or(u64::MAX);
        let (mut carry, mut negative) = (0, false);
        for (slot, &word) in window.iter_mut().zip(divisor.iter().chain([&0])) {
            let low;
            (low, carry) = word.carrying_mul(*digit, carry);
            (*slot, negative) = slot.borrowing_sub(low, negative);
        }
        while negative {
            *digit -= 1;
            let mut carry = false;
            for (slot, &word) in window.iter_mut().zip(divisor.iter().chain([&0])) {
                (*slot, carry) = slot.carrying_add(word, carry);
            }
            negative = !carry;
        }
    }
    quotient
}
