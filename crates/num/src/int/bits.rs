//! Masks, counts, shifts and permutations of bits.

use super::{ApInt, Repr, cold, low_mask, word_at};

/// How many of the lowest bits are those of `fill`.
fn run_of(words: &[u64], fill: u64) -> u32 {
    let whole = words.iter().take_while(|&&word| word == fill).count();
    whole as u32 * 64 + words.get(whole).map_or(0, |word| (word ^ fill).trailing_zeros())
}

/// The `width` bits from `start` up, with zeros on both sides of the value.
#[cold]
fn window(words: &[u64], width: u32, start: i64) -> ApInt {
    let word = |index: i64| usize::try_from(index).map_or(0, |index| word_at(words, index));
    let (first, shift) = (start.div_euclid(64), start.rem_euclid(64) as u32);
    ApInt::from_fn(width, |index| {
        let at = first + index as i64;
        word(at) >> shift | word(at + 1).unbounded_shl(64 - shift)
    })
}

impl ApInt {
    /// Only bit `index` set.
    #[inline]
    pub fn one_bit(width: u32, index: u32) -> ApInt {
        ApInt::one(width).shl(index)
    }

    /// The lowest `count` bits set; all of them if `count` exceeds the width.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> ApInt {
        ApInt::all_ones(width).lshr(width.saturating_sub(count))
    }

    /// The highest `count` bits set; all of them if `count` exceeds the width.
    #[inline]
    pub fn high_bits(width: u32, count: u32) -> ApInt {
        ApInt::all_ones(width).shl(width.saturating_sub(count))
    }

    /// `pattern` repeated from the low end.
    pub fn splat(width: u32, pattern: &ApInt) -> ApInt {
        let mut result = pattern.zext_or_trunc(width);
        let mut filled = pattern.width;
        while filled < width {
            result = result.shl(filled) | &result;
            filled *= 2;
        }
        result
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn set_bit(&mut self, index: u32, value: bool) {
        debug_assert!(index < self.width);
        let word = match &mut self.repr {
            Repr::Small(word) => word,
            Repr::Large(words) => &mut words[index as usize / 64],
        };
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    #[inline]
    pub fn leading_ones(&self) -> u32 {
        (!self).leading_zeros()
    }

    /// The width, for zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        let count = match &self.repr {
            Repr::Small(word) => word.trailing_zeros(),
            Repr::Large(words) => cold(words, |words| run_of(words, 0)),
        };
        count.min(self.width)
    }

    #[inline]
    pub fn trailing_ones(&self) -> u32 {
        match &self.repr {
            Repr::Small(word) => word.trailing_ones(),
            Repr::Large(words) => cold(words, |words| run_of(words, u64::MAX)),
        }
    }

    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.repr {
            Repr::Small(word) => word.count_ones(),
            Repr::Large(words) => cold(words, |words| words.iter().map(|word| word.count_ones()).sum()),
        }
    }

    /// How many bits the unsigned value needs: none for zero.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.repr {
            Repr::Small(word) => 64 - word.leading_zeros(),
            Repr::Large(words) => cold(words, |words| match words.iter().rposition(|&word| word != 0) {
                Some(index) => index as u32 * 64 + 64 - words[index].leading_zeros(),
                None => 0,
            }),
        }
    }

    /// How many high bits equal the sign bit, itself included.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    /// How many bits the signed value needs, its sign included.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        self.width - self.sign_bits() + 1
    }

    #[inline]
    pub fn is_power_of_two(&self) -> bool {
        self.small().map_or_else(|| self.count_ones() == 1, u64::is_power_of_two)
    }

    /// Whether the value is ones followed by zeros, with at least one one.
    #[inline]
    pub fn is_negated_power_of_two(&self) -> bool {
        self.is_negative() && self.leading_ones() + self.trailing_zeros() == self.width
    }

    /// Whether the value is zeros followed by ones, with at least one one.
    #[inline]
    pub fn is_mask(&self) -> bool {
        !self.is_zero() && self.trailing_ones() == self.active_bits()
    }

    /// Whether the set bits form one run that is not empty.
    #[inline]
    pub fn is_shifted_mask(&self) -> bool {
        self.count_ones() + self.trailing_zeros() == self.active_bits()
    }

    #[inline]
    pub fn exact_log2(&self) -> Option<u32> {
        self.is_power_of_two().then(|| self.trailing_zeros())
    }

    /// Whether some bit is set in both.
    #[inline]
    pub fn intersects(&self, other: &ApInt) -> bool {
        !(self & other).is_zero()
    }

    /// Whether every set bit is set in `other` too.
    #[inline]
    pub fn is_subset_of(&self, other: &ApInt) -> bool {
        self & other == *self
    }

    /// Shifting by the width or more gives zero.
    #[inline]
    pub fn shl(&self, amount: u32) -> ApInt {
        match &self.repr {
            Repr::Small(word) => self.with_word(word.unbounded_shl(amount)),
            Repr::Large(words) => window(words, self.width, -i64::from(amount)),
        }
    }

    /// Shifting by the width or more gives zero.
    #[inline]
    pub fn lshr(&self, amount: u32) -> ApInt {
        match &self.repr {
            Repr::Small(word) => self.with_word(word.unbounded_shr(amount)),
            Repr::Large(words) => window(words, self.width, amount.into()),
        }
    }

    /// Shifting by the width or more fills the value with its sign.
    #[inline]
    pub fn ashr(&self, amount: u32) -> ApInt {
        if self.is_negative() { !(!self).lshr(amount) } else { self.lshr(amount) }
    }

    /// The `width` bits from `offset` up. Those past the end are zero.
    #[inline]
    pub fn extract(&self, offset: u32, width: u32) -> ApInt {
        match &self.repr {
            Repr::Small(word) => ApInt::from_u64(width, word.unbounded_shr(offset)),
            Repr::Large(words) => window(words, width, offset.into()),
        }
    }

    /// Overwrites the bits from `offset` up with `field`, which must fit.
    pub fn insert(&mut self, offset: u32, field: &ApInt) {
        debug_assert!(offset + field.width <= self.width);
        match &mut self.repr {
            Repr::Small(word) => *word = *word & !(low_mask(field.width) << offset) | field.word(0) << offset,
            Repr::Large(_) => (0..field.width).for_each(|index| self.set_bit(offset + index, field.bit(index))),
        }
    }

    /// The high half of `self:low` shifted left by `amount` modulo the width.
    pub fn funnel_shl(&self, low: &ApInt, amount: u32) -> ApInt {
        let amount = amount % self.width;
        self.shl(amount) | low.lshr(self.width - amount)
    }

    /// The low half of `self:low` shifted right by `amount` modulo the width.
    pub fn funnel_shr(&self, low: &ApInt, amount: u32) -> ApInt {
        let amount = amount % self.width;
        self.shl(self.width - amount) | low.lshr(amount)
    }

    pub fn rotate_left(&self, amount: u32) -> ApInt {
        self.funnel_shl(self, amount)
    }

    pub fn rotate_right(&self, amount: u32) -> ApInt {
        self.funnel_shr(self, amount)
    }

    pub fn reverse_bits(&self) -> ApInt {
        self.reverse_with(u64::reverse_bits)
    }

    /// The width must be a whole number of bytes.
    pub fn swap_bytes(&self) -> ApInt {
        debug_assert!(self.width.is_multiple_of(8));
        self.reverse_with(u64::swap_bytes)
    }

    fn reverse_with(&self, reverse: fn(u64) -> u64) -> ApInt {
        let words = self.words();
        let padded = words.len() as u32 * 64;
        ApInt::from_fn(padded, |index| reverse(words[words.len() - 1 - index])).extract(padded - self.width, self.width)
    }
}
