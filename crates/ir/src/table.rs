//! Append-only tables that many threads fill and that are read without a lock.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

const CHUNK_BITS: u32 = 8;
const CHUNK_LEN: usize = 1 << CHUNK_BITS;
const NEAR_CHUNKS: usize = 256;
const FAR_GROUPS: usize = 16;

type Chunk<T> = OnceLock<Box<[OnceLock<T>; CHUNK_LEN]>>;

/// Write-once slots in chunks, so an entry never moves.
pub(crate) struct OnceTable<T> {
    /// Most tables need no others, and a lookup here takes few enough instructions to inline.
    near: [Chunk<T>; NEAR_CHUNKS],
    /// Each group has as many chunks as all before it.
    far: [OnceLock<Box<[Chunk<T>]>>; FAR_GROUPS],
    reserved: AtomicU32,
    /// Slots below this keep their number when handles are scrambled.
    fixed: u32,
    scramble_mask: u32,
}

impl<T> Default for OnceTable<T> {
    fn default() -> Self {
        OnceTable::scrambled(0, 0)
    }
}

impl<T> OnceTable<T> {
    pub fn scrambled(seed: u64, fixed: u32) -> Self {
        let scramble_mask = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CHUNK_BITS)) as u32;
        let near = [const { OnceLock::new() }; NEAR_CHUNKS];
        OnceTable { near, far: Default::default(), reserved: AtomicU32::new(0), fixed, scramble_mask }
    }

    #[inline]
    fn chunk(&self, index: u32) -> &Chunk<T> {
        let number = index as usize / CHUNK_LEN;
        self.near.get(number).unwrap_or_else(|| self.far_chunk(number))
    }

    #[cold]
    #[inline(never)]
    fn far_chunk(&self, number: usize) -> &Chunk<T> {
        let group = (number / NEAR_CHUNKS).ilog2() as usize;
        let len = NEAR_CHUNKS << group;
        &self.far[group].get_or_init(|| (0..len).map(|_| OnceLock::new()).collect())[number - len]
    }

    fn slot(&self, index: u32) -> &OnceLock<T> {
        &self.chunk(index).get_or_init(|| Box::new([const { OnceLock::new() }; CHUNK_LEN]))[index as usize % CHUNK_LEN]
    }

    pub fn reserve(&self) -> u32 {
        let count = self.reserved.fetch_add(1, Ordering::Relaxed);
        let scrambled = count ^ self.scramble_mask;
        if count.min(scrambled) < self.fixed { count } else { scrambled }
    }

    pub fn define(&self, index: u32, value: T) {
        assert!(self.slot(index).set(value).is_ok(), "a table slot is written once");
    }

    pub fn push(&self, value: T) -> u32 {
        let index = self.reserve();
        self.define(index, value);
        index
    }

    #[inline]
    pub fn try_get(&self, index: u32) -> Option<&T> {
        self.chunk(index).get()?[index as usize % CHUNK_LEN].get()
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.try_get(index).expect("the handle belongs to this context")
    }

    /// Uses the table as a cache keyed by another table's indices.
    pub fn get_or_init(&self, index: u32, make: impl FnOnce() -> T) -> &T {
        self.slot(index).get_or_init(make)
    }

    /// Every slot is below this bound.
    pub fn bound(&self) -> usize {
        (self.reserved.load(Ordering::Relaxed) as usize).next_multiple_of(CHUNK_LEN)
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        let chunks = self.near.into_iter().chain(self.far.into_iter().filter_map(OnceLock::into_inner).flatten());
        chunks
            .filter_map(OnceLock::into_inner)
            .flat_map(|chunk| Vec::from(chunk as Box<[_]>))
            .filter_map(OnceLock::into_inner)
    }
}

const SHARDS: usize = 32;

/// Pairs of hash and slot, on a cache line of their own.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, u32)>>);

/// A table that holds each value once.
pub(crate) struct Interner<T> {
    pub table: OnceTable<T>,
    shards: Box<[Shard]>,
}

impl<T> Interner<T> {
    pub fn new(seed: u64, fixed: u32) -> Self {
        Interner { table: OnceTable::scrambled(seed, fixed), shards: (0..SHARDS).map(|_| Shard::default()).collect() }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.table.get(index)
    }

    /// Finds the value that `matches` a borrowed `key`, and allocates only if there is none.
    pub fn intern_with<K: Hash>(&self, key: K, matches: impl Fn(&T, &K) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let full_hash = FixedState::default().hash_one(&key);
        let hash = full_hash as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let shard = &self.shards[(full_hash >> 32) as usize % SHARDS];
        let mut known = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known.find(spread(hash), |&(other, slot)| other == hash && matches(self.get(slot), &key)) {
            return found.1;
        }
        let slot = self.table.push(make(key));
        known.insert_unique(spread(hash), (hash, slot), |entry| spread(entry.0));
        slot
    }

    pub fn intern(&self, value: T) -> u32
    where
        T: Hash + Eq,
    {
        self.intern_with(value, |known, value| known == value, |value| value)
    }
}

impl<T: Hash + Eq + Clone> Interner<Box<[T]>> {
    pub fn intern_slice(&self, items: &[T]) -> u32 {
        self.intern_with(items, |known, items| **known == **items, Box::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_beyond_the_near_chunks_keep_their_places() {
        let (table, count) = (OnceTable::default(), (5 * NEAR_CHUNKS * CHUNK_LEN) as u32);
        (0..count).for_each(|value| assert_eq!(table.push(value), value));
        assert!((0..count).all(|index| *table.get(index) == index) && table.try_get(count).is_none());
        assert!(table.into_values().eq(0..count));
    }
}
