//! The table of the expressions that a sweep has passed.

use hone_ir::{Block, Flags, Inst, Map, Op};

use super::Sweep;
use crate::key::Key;

/// How many instructions with one key are tried.
const MAX_CANDIDATES: usize = 8;

#[derive(Clone, Copy)]
struct Entry {
    inst: Inst,
    /// For a phi that stands for an operation, the flags that its inputs may have.
    flags: Flags,
    older: Option<Slot>,
}

/// The newest entry for a key.
#[derive(Clone, Copy)]
pub struct Slot(u32);

/// The number of a key.
#[derive(Clone, Copy)]
pub struct Number(u32);

pub struct Table {
    numbers: Map<Key, Number>,
    newest: Vec<Option<Slot>>,
    entries: Vec<Entry>,
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Table {
        let numbers = Map::with_capacity_and_hasher(capacity, <_>::default());
        Table { numbers, newest: Vec::with_capacity(capacity), entries: Vec::with_capacity(capacity) }
    }

    #[inline]
    pub fn find(&self, key: &Key) -> Option<Slot> {
        self.newest(*self.numbers.get(key)?)
    }

    #[inline]
    pub fn number(&mut self, key: Key) -> Number {
        *self.numbers.entry(key).or_insert_with(|| {
            self.newest.push(None);
            Number(self.newest.len() as u32 - 1)
        })
    }

    #[inline]
    pub fn newest(&self, number: Number) -> Option<Slot> {
        self.newest[number.0 as usize]
    }

    #[inline]
    pub fn push(&mut self, number: Number, inst: Inst, flags: Flags) {
        let older = self.newest[number.0 as usize].replace(Slot(self.entries.len() as u32));
        self.entries.push(Entry { inst, flags, older });
    }

    pub fn insert(&mut self, key: Key, inst: Inst, flags: Flags) {
        let number = self.number(key);
        self.push(number, inst, flags);
    }
}

impl Sweep<'_, '_> {
    /// An instruction with the key of `inst` that has run by the end of `block`, or by now in the present block.
    #[inline]
    pub(super) fn leader(&self, slot: Option<Slot>, inst: Inst, block: Block) -> Option<Inst> {
        let body = &*self.f.body;
        let entry = |slot: Option<Slot>| slot.map(|slot| self.table.entries[slot.0 as usize]);
        let entries = std::iter::successors(entry(slot), |newer| entry(newer.older));
        let fits = |&Entry { inst: known, flags, .. }: &Entry| {
            known != inst
                && body.is_placed(known)
                && self.dominators.dominates(body.block_of(known), block)
                && match body.op(known) {
                    Op::Phi => body.op(inst) == Op::Phi || body.flags(inst).contains(flags),
                    Op::Call(_) => self.are_calls_alike(known, inst),
                    _ => true,
                }
        };
        entries.take(MAX_CANDIDATES).find(fits).map(|entry| entry.inst)
    }
}
