//! Two's complement integers of any width.

mod arith;
mod bits;
mod digits;
#[cfg(test)]
mod tests;
mod words;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// An integer of a fixed width from 1 to [`ApInt::MAX_WIDTH`] bits. Signedness belongs to the operation.
///
/// Operators wrap, and both operands must have one width. Values of up to 64 bits never allocate.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt {
    /// The bits above `width` are clear.
    repr: Repr,
    width: u32,
}

/// Inlined code hands a `Large`'s words to cold functions and never takes the address of the integer, which can then
/// stay in registers.
#[derive(Eq)]
enum Repr {
    Small(u64),
    Large(Box<[u64]>),
}

impl Clone for Repr {
    #[inline]
    fn clone(&self) -> Repr {
        match self {
            Repr::Small(word) => Repr::Small(*word),
            Repr::Large(words) => Repr::Large(cold(words, Box::from)),
        }
    }
}

impl PartialEq for Repr {
    #[inline]
    fn eq(&self, other: &Repr) -> bool {
        match (self, other) {
            (Repr::Small(left), Repr::Small(right)) => left == right,
            (Repr::Large(left), Repr::Large(right)) => {
                let right = &**right;
                cold(left, move |left| left == right)
            }
            _ => false,
        }
    }
}

impl Hash for Repr {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Repr::Small(word) => word.hash(state),
            Repr::Large(words) => words.hash(state),
        }
    }
}

#[cold]
#[inline(never)]
fn cold<'w, T>(words: &'w [u64], work: impl FnOnce(&'w [u64]) -> T) -> T {
    work(words)
}

#[inline]
fn word_at(words: &[u64], index: usize) -> u64 {
    words.get(index).copied().unwrap_or(0)
}

const _: () = assert!(size_of::<ApInt>() <= 24);

/// The promises of `nuw` and `nsw`: an operation that breaks one has no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoWrap {
    pub unsigned: bool,
    pub signed: bool,
}

impl NoWrap {
    pub const NONE: NoWrap = NoWrap { unsigned: false, signed: false };

    /// Whether wrapping in the given order is ruled out.
    pub fn covers(self, signed: bool) -> bool {
        if signed { self.signed } else { self.unsigned }
    }
}

/// The low `count` bits of a word, for a `count` from 1 to 64.
#[inline]
fn low_mask(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

#[inline]
fn word_count(width: u32) -> usize {
    width.div_ceil(64) as usize
}

impl ApInt {
    pub const MAX_WIDTH: u32 = 1 << 23;

    /// Truncates or zero-extends `value` to `width`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> ApInt {
        debug_assert!(width > 0);
        if width <= 64 {
            ApInt { repr: Repr::Small(value & low_mask(width)), width }
        } else {
            ApInt::widened(width, value, 0)
        }
    }

    /// Truncates or sign-extends `value` to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> ApInt {
        if width <= 64 {
            ApInt::from_u64(width, value as u64)
        } else {
            ApInt::widened(width, value as u64, (value >> 63) as u64)
        }
    }

    #[inline]
    fn widened(width: u32, low: u64, fill: u64) -> ApInt {
        ApInt::large(width, move |index| if index == 0 { low } else { fill })
    }

    pub fn from_u128(width: u32, value: u128) -> ApInt {
        ApInt::from_words(width, &[value as u64, (value >> 64) as u64])
    }

    #[inline]
    pub fn from_bool(value: bool) -> ApInt {
        ApInt::from_u64(1, value.into())
    }

    /// Truncates or zero-extends `words`, least significant first, to `width`.
    pub fn from_words(width: u32, words: &[u64]) -> ApInt {
        ApInt::from_fn(width, |index| word_at(words, index))
    }

    /// Truncates or zero-extends `bytes`, least significant first, to `width`.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> ApInt {
        let mut chunks = bytes.chunks(8);
        ApInt::from_fn(width, |_| {
            chunks.next().unwrap_or(&[]).iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
        })
    }

    /// Asks for each word in turn, least significant first, and clears the bits above `width`.
    fn from_fn(width: u32, mut word: impl FnMut(usize) -> u64) -> ApInt {
        if width <= 64 {
            return ApInt::from_u64(width, word(0));
        }
        ApInt::large(width, word)
    }

    /// The same for more than 64 bits.
    #[inline]
    fn large(width: u32, word: impl FnMut(usize) -> u64) -> ApInt {
        #[cold]
        #[inline(never)]
        fn collect(width: u32, word: impl FnMut(usize) -> u64) -> Box<[u64]> {
            let mut words: Box<[u64]> = (0..word_count(width)).map(word).collect();
            words[words.len() - 1] &= low_mask((width - 1) % 64 + 1);
            words
        }
        ApInt { repr: Repr::Large(collect(width, word)), width }
    }

    #[inline]
    pub fn zero(width: u32) -> ApInt {
        ApInt::from_u64(width, 0)
    }

    #[inline]
    pub fn one(width: u32) -> ApInt {
        ApInt::from_u64(width, 1)
    }

    #[inline]
    pub fn all_ones(width: u32) -> ApInt {
        ApInt::from_i64(width, -1)
    }

    /// The least signed value, which is the sign bit alone.
    #[inline]
    pub fn signed_min(width: u32) -> ApInt {
        ApInt::one_bit(width, width - 1)
    }

    #[inline]
    pub fn signed_max(width: u32) -> ApInt {
        ApInt::low_bits(width, width - 1)
    }

    #[inline]
    pub fn min_value(width: u32, signed: bool) -> ApInt {
        if signed { ApInt::signed_min(width) } else { ApInt::zero(width) }
    }

    #[inline]
    pub fn max_value(width: u32, signed: bool) -> ApInt {
        if signed { ApInt::signed_max(width) } else { ApInt::all_ones(width) }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The words, least significant first.
    #[inline]
    pub fn words(&self) -> &[u64] {
        match &self.repr {
            Repr::Small(word) => std::slice::from_ref(word),
            Repr::Large(words) => words,
        }
    }

    /// The word of a value of up to 64 bits.
    #[inline]
    pub(crate) fn small(&self) -> Option<u64> {
        if let Repr::Small(word) = self.repr { Some(word) } else { None }
    }

    /// Another value of this one's width, which is at most 64 bits.
    #[inline]
    pub(crate) fn with_word(&self, word: u64) -> ApInt {
        ApInt { repr: Repr::Small(word & low_mask(self.width)), width: self.width }
    }

    /// The word at `index`, or zero past the end.
    #[inline]
    fn word(&self, index: usize) -> u64 {
        match &self.repr {
            Repr::Small(word) if index == 0 => *word,
            Repr::Small(_) => 0,
            Repr::Large(words) => word_at(words, index),
        }
    }

    /// The byte at `index`, counting from the least significant, or zero past the end.
    pub fn byte(&self, index: usize) -> u8 {
        (self.word(index / 8) >> (index % 8 * 8)) as u8
    }

    #[inline]
    pub fn low_u64(&self) -> u64 {
        self.word(0)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.repr {
            Repr::Small(word) => Some(*word),
            Repr::Large(words) => cold(words, |words| words[1..].iter().all(|&word| word == 0).then_some(words[0])),
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        let width = self.width;
        match &self.repr {
            Repr::Small(word) => Some(((word << (64 - width)) as i64) >> (64 - width)),
            Repr::Large(words) => cold(words, move |words| {
                (ApInt::from_i64(width, words[0] as i64).words() == words).then_some(words[0] as i64)
            }),
        }
    }

    pub fn to_u128(&self) -> Option<u128> {
        (self.active_bits() <= 128).then(|| u128::from(self.word(1)) << 64 | u128::from(self.word(0)))
    }

    /// The unsigned value, or `limit` if that is less.
    #[inline]
    pub fn limited(&self, limit: u32) -> u32 {
        self.to_u64().map_or(limit, |value| value.min(limit.into()) as u32)
    }

    /// The value as a shift amount: `None` unless it is less than its own width.
    #[inline]
    pub fn shift_amount(&self) -> Option<u32> {
        Some(self.limited(self.width)).filter(|&amount| amount < self.width)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.repr {
            Repr::Small(word) => *word == 0,
            Repr::Large(words) => cold(words, |words| words.iter().all(|&word| word == 0)),
        }
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.small().map_or_else(|| self.trailing_ones() == self.width, |word| word == low_mask(self.width))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.small().map_or_else(|| self.bit(self.width - 1), |word| word >> (self.width - 1) != 0)
    }

    /// Whether the signed value is greater than zero.
    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    #[inline]
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width - 1
    }

    #[inline]
    pub fn is_signed_max(&self) -> bool {
        self.trailing_ones() == self.width - 1
    }

    #[inline]
    pub fn zext(&self, width: u32) -> ApInt {
        debug_assert!(width >= self.width);
        self.zext_or_trunc(width)
    }

    #[inline]
    pub fn sext(&self, width: u32) -> ApInt {
        debug_assert!(width >= self.width);
        self.sext_or_trunc(width)
    }

    #[inline]
    pub fn trunc(&self, width: u32) -> ApInt {
        debug_assert!(width <= self.width);
        self.zext_or_trunc(width)
    }

    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> ApInt {
        match &self.repr {
            Repr::Small(word) => ApInt::from_u64(width, *word),
            Repr::Large(words) => cold(words, move |words| ApInt::from_words(width, words)),
        }
    }

    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> ApInt {
        let own = self.width;
        match &self.repr {
            Repr::Small(word) => ApInt::from_i64(width, ((word << (64 - own)) as i64) >> (64 - own)),
            Repr::Large(words) => cold(words, move |words| match ApInt::from_words(own, words) {
                value if value.is_negative() => !(!value).zext_or_trunc(width),
                value => value.zext_or_trunc(width),
            }),
        }
    }

    /// Sign-extends, zero-extends or truncates.
    #[inline]
    pub fn resize(&self, width: u32, signed: bool) -> ApInt {
        if signed { self.sext_or_trunc(width) } else { self.zext_or_trunc(width) }
    }

    /// Whether truncating to `width` and extending back gives the same value.
    #[inline]
    pub fn fits(&self, width: u32, signed: bool) -> bool {
        width >= if signed { self.significant_bits() } else { self.active_bits() }
    }

    #[inline]
    pub fn ucmp(&self, other: &ApInt) -> Ordering {
        debug_assert_eq!(self.width, other.width);
        match (&self.repr, &other.repr) {
            (Repr::Small(left), Repr::Small(right)) => left.cmp(right),
            (Repr::Large(left), Repr::Large(right)) => {
                let right = &**right;
                cold(left, move |left| left.iter().rev().cmp(right.iter().rev()))
            }
            _ => unreachable!("the widths differ"),
        }
    }

    #[inline]
    pub fn scmp(&self, other: &ApInt) -> Ordering {
        match self.small().zip(other.small()) {
            Some((left, right)) => ((left << (64 - self.width)) as i64).cmp(&((right << (64 - self.width)) as i64)),
            None => other.is_negative().cmp(&self.is_negative()).then_with(|| self.ucmp(other)),
        }
    }

    #[inline]
    pub fn compare(&self, other: &ApInt, signed: bool) -> Ordering {
        if signed { self.scmp(other) } else { self.ucmp(other) }
    }
}

macro_rules! orderings {
    ($($order:ident: $lt:ident $le:ident $gt:ident $ge:ident $min:ident $max:ident;)*) => {
        impl ApInt {$(
            #[inline]
            pub fn $lt(&self, other: &ApInt) -> bool {
                self.$order(other).is_lt()
            }

            #[inline]
            pub fn $le(&self, other: &ApInt) -> bool {
                self.$order(other).is_le()
            }

            #[inline]
            pub fn $gt(&self, other: &ApInt) -> bool {
                self.$order(other).is_gt()
            }

            #[inline]
            pub fn $ge(&self, other: &ApInt) -> bool {
                self.$order(other).is_ge()
            }

            #[inline]
            pub fn $min(&self, other: &ApInt) -> ApInt {
                if self.$le(other) { self } else { other }.clone()
            }

            #[inline]
            pub fn $max(&self, other: &ApInt) -> ApInt {
                if self.$ge(other) { self } else { other }.clone()
            }
        )*}
    };
}

orderings! {
    ucmp: ult ule ugt uge umin umax;
    scmp: slt sle sgt sge smin smax;
}
