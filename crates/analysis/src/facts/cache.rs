//! Answers found lately in one body.
//!
//! An entry names the version of the body and the place that it is true for, so the cache needs no clearing.

use std::cell::Cell;

use hone_ir::{Block, Inst, Value};

use super::Facts;

/// The conditions on a value whose outcomes are known.
pub(super) type Conditions = [Option<(Value, bool)>; 3];

#[derive(Default)]
pub struct FactCache {
    /// The known zeros and ones of a value of up to 64 bits.
    pub(super) bits: Memo<(u64, u64)>,
    /// The bounds of a range of up to 64 bits that is not empty, for the unsigned and the signed order.
    pub(super) ranges: [Memo<(u64, u64)>; 2],
    pub(super) conditions: Memo<Conditions>,
    /// What the answer that is being worked out rests on.
    limits: Cell<Limits>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Limits: u8 {
        /// The answer holds at one instruction, not in its whole block.
        const PLACE = 1;
        /// A query from nearer by could see more.
        const DEPTH = 2;
        /// It matters whether an undef may be taken as one value.
        const UNDEF = 4;
    }
}

pub(super) struct Memo<T>([Cell<Option<Entry<T>>>; 32]);

#[derive(Clone, Copy)]
struct Entry<T> {
    key: (Value, Option<Block>, u64),
    at: Option<Inst>,
    depth: u8,
    picks_undef: bool,
    limits: Limits,
    answer: T,
}

impl<T> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo([const { Cell::new(None) }; 32])
    }
}

impl Facts<'_> {
    /// Looks up or works out an answer about an instruction or an argument.
    #[inline]
    pub(super) fn remembered<T: Copy>(
        &self,
        memo: impl FnOnce(&FactCache) -> &Memo<T>,
        value: Value,
        depth: u32,
        work_out: impl FnOnce() -> T,
    ) -> T {
        let (Some(cache), Some(row)) = (self.cache, value.row()) else { return work_out() };
        let slots = &memo(cache).0;
        let (slot, depth) = (&slots[row % slots.len()], depth as u8);
        let key = (value, self.at.map(|at| self.body.block_of(at)), self.body.version());
        if let Some(entry) = slot.get()
            && entry.key == key
            && (entry.at == self.at || !entry.limits.contains(Limits::PLACE))
            && (entry.depth <= depth || !entry.limits.contains(Limits::DEPTH))
            && (entry.picks_undef == self.picks_undef || !entry.limits.contains(Limits::UNDEF))
        {
            self.note(entry.limits);
            return entry.answer;
        }
        let outer = cache.limits.take();
        let answer = work_out();
        slot.set(Some(Entry {
            key,
            at: self.at,
            depth,
            picks_undef: self.picks_undef,
            limits: cache.limits.get(),
            answer,
        }));
        self.note(outer);
        answer
    }

    /// Notes what the present answer rests on.
    #[inline]
    pub(super) fn note(&self, limits: Limits) {
        self.cache.inspect(|cache| cache.limits.update(|known| known | limits));
    }

    /// Runs a query that has a place and a depth of its own.
    pub(super) fn apart<T>(&self, query: impl FnOnce() -> T) -> T {
        let outer = self.cache.map(|cache| cache.limits.get());
        let answer = query();
        self.cache.zip(outer).inspect(|(cache, outer)| cache.limits.update(|inner| *outer | inner & Limits::UNDEF));
        answer
    }
}
