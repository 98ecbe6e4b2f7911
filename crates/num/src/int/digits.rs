//! Conversion from and to digits.

use std::fmt::{self, Write};

use super::{ApInt, words};

impl ApInt {
    /// Reads ASCII digits, all of which must be valid in `radix`. The result is just wide enough for a clear sign bit.
    pub fn from_digits(digits: &[u8], radix: u32) -> ApInt {
        let base = u64::from(radix);
        let mut value = Vec::new();
        for chunk in digits.chunks(u64::MAX.ilog(base) as usize) {
            let addend = chunk.iter().fold(0, |sum, &digit| {
                sum * base + u64::from(char::from(digit).to_digit(radix).expect("a digit of the radix"))
            });
            words::multiply_add_word(&mut value, base.pow(chunk.len() as u32), addend);
        }
        let bits = value.last().map_or(0, |top| value.len() as u32 * 64 - top.leading_zeros());
        ApInt::from_words(bits + 1, &value)
    }

    pub fn to_string_unsigned(&self) -> String {
        const GROUP: u64 = 10u64.pow(19);
        let mut rest = words::trimmed(self.words()).to_vec();
        let mut groups = Vec::new();
        while rest.len() > 1 {
            groups.push(words::divide_by_word(&mut rest, GROUP));
            rest.pop_if(|top| *top == 0);
        }
        let mut text = rest.first().unwrap_or(&0).to_string();
        for group in groups.iter().rev() {
            write!(text, "{group:019}").expect("a string takes any text");
        }
        text
    }

    pub fn to_string_signed(&self) -> String {
        let digits = self.abs().to_string_unsigned();
        if self.is_negative() { format!("-{digits}") } else { digits }
    }
}

/// Signed decimal, as in LLVM IR.
impl fmt::Display for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_string_signed())
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width)
    }
}
