//! The stored facts of one body: for each value, what its definition tells and the guards that speak of it.
//!
//! Any edit empties the store, unless the pass reports its edits to [`FactCache::follow`]. Then only the facts of what
//! changed are dropped, with those of its users.

use std::cell::{Cell, RefCell, RefMut};
use std::ops::Range;

use hone_ir::{Block, Body, Inst, Intrinsic, Op, Type, Value};
use hone_num::{Constraint, Fact};

use super::Facts;
use super::guards::Guard;

/// It is quicker to empty the store than to search more users than this for their facts.
const MAX_USERS: usize = 64;
/// How many operations may lie between a changed test and a value whose guards are gathered again.
const TEST_REACH: u32 = 3;
/// A larger store is freed after its pass.
const MAX_SPARE_SLOTS: usize = 1 << 14;
/// Lists of guards that were dropped keep their memory until the store is emptied.
const MAX_GUARDS: usize = 1 << 15;

#[derive(Default)]
pub struct FactCache {
    store: RefCell<Store>,
    /// What the answer that is being worked out rests on.
    limits: Cell<Limits>,
    /// A stored fact is being worked out again, to check it.
    is_checking: Cell<bool>,
}

#[derive(Default)]
pub(super) struct Store {
    /// Of the body and its CFG, as the store last knew them. `None` until it is first used.
    version: Option<u64>,
    cfg_version: u64,
    is_followed: bool,
    /// Rises when the store is emptied, which ends all slots at once.
    epoch: u32,
    /// By row.
    slots: Vec<Slot>,
    entries: Vec<Entry>,
    pub guards: Vec<Guard>,
    /// What guards have told of their values.
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    epoch: u32,
    /// Its place in `entries`, counted from 1.
    entry: u32,
    first_guard: u32,
    guard_count: Option<u8>,
    has_fact: bool,
    /// Some stored fact rests on how the value is defined.
    is_read: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Limits: u8 {
        /// The answer holds at one instruction, not in its whole block.
        const PLACE = 1;
        /// A query from nearer by could see more.
        const DEPTH = 2;
        /// It matters whether an undef may be taken as one value.
        const UNDEF = 4;
        /// Other guards may govern another block.
        const BLOCK = 8;
        /// It rests on instructions that were not [noted](Facts::note_operands), so any edit ends it.
        const VERSION = 16;
    }
}

/// A fact, and the question that it answered. Of that, only what its limits name must be the same again.
#[derive(Clone, Copy)]
struct Entry {
    fact: Fact,
    version: u64,
    block: Option<Block>,
    at: Option<Inst>,
    depth: u8,
    picks_undef: bool,
    limits: Limits,
}

impl Store {
    fn empty(&mut self, body: &Body) {
        if self.version.is_none() {
            *self = Store { is_followed: false, ..SPARE.take() };
        }
        (self.version, self.cfg_version) = (Some(body.version()), body.cfg_version());
        self.epoch = self.epoch.wrapping_add(1);
        if self.epoch == 0 {
            (self.epoch, self.slots) = (1, Vec::new());
        }
        self.entries.clear();
        self.guards.clear();
        self.constraints.clear();
    }

    #[inline]
    fn slot(&mut self, row: usize, body: &Body) -> &mut Slot {
        if row >= self.slots.len() {
            self.grow(body);
        }
        let slot = &mut self.slots[row];
        if slot.epoch != self.epoch {
            *slot = Slot { epoch: self.epoch, ..Slot::default() };
        }
        slot
    }

    #[cold]
    fn grow(&mut self, body: &Body) {
        let rows = body.row_count();
        self.slots.resize(rows + rows / 4, Slot::default());
    }

    /// The slot of a value of which anything is stored.
    #[inline]
    fn used_slot(&mut self, value: Value) -> Option<&mut Slot> {
        self.slots.get_mut(value.row()?).filter(|slot| slot.epoch == self.epoch)
    }

    /// Where the guards of a value lie, if they have been gathered.
    #[inline]
    pub fn guards_of(&mut self, value: Value) -> Option<Range<usize>> {
        let slot = self.used_slot(value)?;
        let first = slot.first_guard as usize;
        Some(first..first + usize::from(slot.guard_count?))
    }

    /// Gives a value the guards from `first` on.
    pub fn set_guards(&mut self, row: usize, body: &Body, first: usize) {
        let count = (self.guards.len() - first) as u8;
        let slot = self.slot(row, body);
        (slot.first_guard, slot.guard_count) = (first as u32, Some(count));
    }

    /// Drops the facts of a value and of all that rests on it.
    fn forget(&mut self, body: &Body, value: Value) {
        let mut pending = smallvec::SmallVec::<[Value; 8]>::new();
        let mut next = Some(value);
        while let Some(value) = next {
            if let Some(slot) = self.used_slot(value) {
                let was_read = slot.is_read || slot.has_fact;
                (slot.has_fact, slot.is_read, slot.guard_count) = (false, false, None);
                for (count, user) in body.users(value).enumerate().take_while(|_| was_read) {
                    if count == MAX_USERS {
                        return self.empty(body);
                    }
                    if self.used_slot(user.into()).is_some_and(|slot| slot.is_read || slot.has_fact) {
                        pending.push(user.into());
                    }
                }
            }
            next = pending.pop();
        }
    }

    /// Lets the values that a changed test looks at find it among their guards.
    fn forget_guards_below(&mut self, body: &Body, inst: Inst, reach: u32) {
        for &operand in body.operands(inst) {
            if let Some(slot) = self.used_slot(operand) {
                slot.guard_count = None;
            }
            let passes_on = !matches!(body.op(operand), Op::Leaf | Op::Load(_) | Op::Phi | Op::Gep(_) | Op::Invoke(_));
            if let Some(inner) = operand.as_inst().filter(|_| reach > 1 && passes_on) {
                self.forget_guards_below(body, inner, reach - 1);
            }
        }
    }
}

thread_local! {
    /// A worker hands the memory of its store from one pass to the next.
    static SPARE: Cell<Store> = Cell::default();
}

impl Drop for FactCache {
    fn drop(&mut self) {
        self.release();
    }
}

impl FactCache {
    /// Forgets all, and leaves the memory to the function that needs it next.
    pub fn release(&mut self) {
        let store = self.store.get_mut();
        if store.version.is_some() {
            let store = std::mem::take(store);
            if store.slots.len() <= MAX_SPARE_SLOTS {
                _ = SPARE.try_with(|spare| spare.set(store));
            }
        }
    }

    /// Begins to follow the edits of a pass. They must not change which way a branch goes in any run that is defined,
    /// since what a guard has told of a value is kept.
    pub fn start_following(&mut self, body: &Body) {
        let store = self.store.get_mut();
        store.empty(body);
        store.is_followed = true;
    }

    pub fn stop_following(&mut self, body: &Body) {
        let store = self.store.get_mut();
        store.empty(body);
        store.is_followed = false;
    }

    /// Takes in an instruction that was made or changed, and is still there. [`catch_up`](Self::catch_up) must follow.
    #[inline]
    pub fn follow(&mut self, body: &Body, changed: Inst) {
        let store = self.store.get_mut();
        if store.used_slot(changed.into()).is_some() {
            store.forget(body, changed.into());
        }
        let is_test = body.ty(changed) == Type::I1 && body.op(changed) != Op::Phi
            || body.op(changed) == Op::CondBr
            || body.intrinsic(changed) == Some(Intrinsic::Assume);
        if is_test {
            store.forget_guards_below(body, changed, TEST_REACH);
        }
    }

    /// Says that every edit up to now has been reported.
    #[inline]
    pub fn catch_up(&mut self, body: &Body) {
        let store = self.store.get_mut();
        store.version = Some(body.version());
        if store.cfg_version != body.cfg_version() || store.guards.len() > MAX_GUARDS {
            store.empty(body);
        }
    }
}

impl<'a> Facts<'a> {
    /// `None` in the middle of a fold, whose edits are not reported yet.
    #[inline]
    pub(super) fn store(&self) -> Option<RefMut<'a, Store>> {
        let mut store = self.cache?.store.borrow_mut();
        if store.version != Some(self.body.version()) {
            if store.is_followed {
                return None;
            }
            store.empty(self.body);
        }
        Some(store)
    }

    /// Notes that the present answer rests on how the operands of `value` are defined.
    #[inline]
    pub(super) fn note_operands(&self, value: Value) {
        if let Some(mut store) = self.store().filter(|store| store.is_followed) {
            let rows = self.body.operands(value).iter().filter_map(|operand| operand.row());
            rows.for_each(|row| store.slot(row, self.body).is_read = true);
        }
    }

    #[inline]
    fn block(&self) -> Option<Block> {
        self.at.map(|at| self.body.block_of(at))
    }

    /// Whether an entry answers the present question.
    #[inline]
    fn is_answered_by(&self, entry: &Entry, depth: u32) -> bool {
        let limits = entry.limits;
        let is_fleeting = limits.intersects(Limits::VERSION | Limits::UNDEF | Limits::PLACE);
        limits.is_empty()
            || (!is_fleeting || entry.version == self.body.version())
                && (limits == Limits::DEPTH || entry.block == self.block())
                && (!limits.contains(Limits::PLACE) || entry.at == self.at)
                && (!limits.contains(Limits::DEPTH) || u32::from(entry.depth) <= depth)
                && (!limits.contains(Limits::UNDEF) || entry.picks_undef == self.picks_undef)
    }

    /// The stored fact that the definition of a value gives.
    #[inline]
    pub(super) fn stored(&self, value: Value, depth: u32) -> Option<Fact> {
        let mut store = self.store()?;
        let slot = *store.used_slot(value).filter(|slot| slot.has_fact)?;
        let entry = &store.entries[slot.entry as usize - 1];
        if !self.is_answered_by(entry, depth) {
            return None;
        }
        let (fact, limits) = (entry.fact, entry.limits);
        drop(store);
        if cfg!(debug_assertions) && limits.is_empty() {
            self.check_stored(value, fact);
        }
        self.note(limits);
        Some(fact)
    }

    /// A fact without limits depends on nothing but those of its operands. One of a phi hides its limits.
    fn check_stored(&self, value: Value, stored: Fact) {
        let Some(cache) = self.cache.filter(|cache| self.body.op(value) != Op::Phi && !cache.is_checking.get()) else {
            return;
        };
        cache.is_checking.set(true);
        let outer = cache.limits.take();
        let fresh = self.defined_fact(value, stored.width, 0);
        let is_comparable = cache.limits.replace(outer).is_empty();
        cache.is_checking.set(false);
        let is_justified = !is_comparable || stored.either(&fresh) == stored;
        assert!(is_justified, "{value:?} has {stored:?} stored, but now gives {fresh:?}");
    }

    /// Works out what the definition of an instruction or argument tells, and stores it.
    #[inline]
    pub(super) fn work_out(&self, value: Value, row: usize, width: u32, depth: u32) -> Fact {
        let Some(cache) = self.cache else { return self.defined_fact(value, width, depth) };
        let outer = cache.limits.take();
        let fact = self.defined_fact(value, width, depth);
        let limits = cache.limits.get();
        cache.limits.set(outer | limits);
        // A check must leave the store as it would be without it.
        if let Some(mut store) = self.store().filter(|_| !cfg!(debug_assertions) || !cache.is_checking.get()) {
            let (version, block, depth) = (self.body.version(), self.block(), depth as u8);
            let entry = Entry { fact, version, block, at: self.at, depth, picks_undef: self.picks_undef, limits };
            let next = store.entries.len() as u32 + 1;
            let slot = store.slot(row, self.body);
            slot.has_fact = true;
            match slot.entry as usize {
                0 => {
                    slot.entry = next;
                    store.entries.push(entry);
                }
                place => store.entries[place - 1] = entry,
            }
        }
        fact
    }

    /// Notes what the present answer rests on.
    #[inline]
    pub(super) fn note(&self, limits: Limits) {
        self.cache.inspect(|cache| cache.limits.update(|known| known | limits));
    }

    /// Runs a query that has a place and a depth of its own.
    #[inline]
    pub(super) fn apart<T>(&self, query: impl FnOnce() -> T) -> T {
        let Some(cache) = self.cache else { return query() };
        let outer = cache.limits.get();
        let answer = query();
        cache.limits.update(|inner| outer | inner & (Limits::UNDEF | Limits::VERSION));
        answer
    }
}
