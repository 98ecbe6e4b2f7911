//! A cache that forgets.

use std::hash::{Hash, Hasher};

const SLOT_BITS: u32 = 9;

/// Remembers a value for each of a few hundred small keys. A key has one slot, which a later key may take over, so a
/// lookup costs a fraction of one in a [`Map`](crate::Map). It takes no memory until used.
pub struct Recent<K, V = ()> {
    slots: Vec<Option<(K, V)>>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent { slots: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V: Copy> Recent<K, V> {
    #[inline(always)]
    pub fn get(&self, key: K) -> Option<V> {
        match self.slots.get(slot_of(key)) {
            Some(&Some((known, value))) if known == key => Some(value),
            _ => None,
        }
    }

    #[inline(never)]
    pub fn insert(&mut self, key: K, value: V) {
        self.slots.resize(1 << SLOT_BITS, None);
        self.slots[slot_of(key)] = Some((key, value));
    }
}

#[inline(always)]
fn slot_of(key: impl Hash) -> usize {
    let mut hasher = Multiplicative(0);
    key.hash(&mut hasher);
    (hasher.finish() >> (u64::BITS - SLOT_BITS)) as usize
}

/// Fibonacci hashing, which spreads neighbouring handles evenly over the top bits.
struct Multiplicative(u64);

impl Hasher for Multiplicative {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline(always)]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline(always)]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.wrapping_add(word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_own_value_or_none() {
        let mut recent = Recent::default();
        assert_eq!(recent.get(0u32), None);
        for key in 0..5000u32 {
            recent.insert(key, key * 3);
            assert_eq!(recent.get(key), Some(key * 3));
        }
        assert!((0..5000).all(|key| recent.get(key).is_none_or(|value| value == key * 3)));
    }
}
