//! Answers found lately in one body.
//!
//! An entry names the version of the body and the place that it is true for, so the cache needs no clearing. A pass that
//! reports each edit to [`FactCache::follow`] keeps the answers that its edits do not bear on.

use std::cell::{Cell, RefCell};

use hone_ir::{BinaryOp, Block, Body, CastOp, Inst, Intrinsic, Op, Type, Value};

use super::Facts;

const MAX_SLOTS: usize = 512;
/// How many operations may lie between a branch or an assumption and a value that it tells of.
const TEST_REACH: u8 = 9;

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
    /// The version up to which every edit was reported. The fields below count only while the body has it.
    followed: Option<u64>,
    /// Older entries rest on something that has changed.
    kept_since: u64,
    /// By row, the version at which an answer last came to rest on it.
    read_at: Vec<Cell<u64>>,
    /// By row, how much of `TEST_REACH` is left; zero if no condition speaks of the value.
    reach: Vec<u8>,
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
        /// Other conditions may govern another block.
        const BLOCK = 8;
        /// It rests on instructions that were not [noted](Facts::note_operands), so any edit ends it.
        const VERSION = 16;
    }
}

/// Direct-mapped by row.
pub(super) struct Memo<T>(RefCell<Vec<Option<Entry<T>>>>);

#[derive(Clone, Copy)]
struct Entry<T> {
    value: Value,
    version: u64,
    block: Option<Block>,
    at: Option<Inst>,
    depth: u8,
    picks_undef: bool,
    limits: Limits,
    answer: T,
}

impl<T> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo(RefCell::default())
    }
}

impl<T: Copy> Memo<T> {
    fn store(&self, row: usize, rows: usize, entry: Entry<T>) {
        let (mut slots, wanted) = (self.0.borrow_mut(), rows.min(MAX_SLOTS));
        if slots.len() < wanted {
            *slots = vec![None; wanted.next_power_of_two()];
        }
        let mask = slots.len() - 1;
        slots[row & mask] = Some(entry);
    }

    fn forget(&mut self, row: usize) {
        let slots = self.0.get_mut();
        let mask = slots.len().wrapping_sub(1);
        if let Some(slot) = slots.get_mut(row & mask) {
            slot.take_if(|entry| entry.value.row() == Some(row));
        }
    }
}

impl FactCache {
    /// Begins to follow the edits of a body, in which `tests` are all the branches and assumptions.
    pub fn start_following(&mut self, body: &Body, tests: &[Inst]) {
        self.reach.clear();
        self.kept_since = body.version();
        self.follow(body, &[]);
        tests.iter().for_each(|&test| self.spread_reach(body, test));
    }

    /// Takes in all edits since the last call: `changed` are the instructions that were made or changed, and are left.
    pub fn follow(&mut self, body: &Body, changed: &[Inst]) {
        self.read_at.resize(body.row_count(), Cell::new(0));
        self.reach.resize(body.row_count(), 0);
        for &inst in changed {
            self.forget(body, inst.into());
            self.spread_reach(body, inst);
        }
        self.followed = Some(body.version());
    }

    fn forget(&mut self, body: &Body, value: Value) {
        let Some(row) = value.row() else { return };
        if self.read_at[row].get() >= self.kept_since {
            self.kept_since = body.version();
        }
        self.bits.forget(row);
        self.ranges.iter_mut().for_each(|memo| memo.forget(row));
    }

    /// Marks what a condition is computed from, at least as far as `each_condition` searches the other way.
    fn spread_reach(&mut self, body: &Body, inst: Inst) {
        use BinaryOp::*;
        let (own, is_boolean) = (self.reach[hone_ir::Handle::index(inst)], body.ty(inst) == Type::I1);
        let left = match (body.op(inst), body.intrinsic(inst)) {
            (Op::CondBr, _) | (_, Some(Intrinsic::Assume)) => TEST_REACH,
            _ if own == 0 => return,
            (Op::Cast(CastOp::PtrToInt), _) => own,
            (Op::Binary(_) | Op::Select, _) if is_boolean => own - 1,
            (Op::ICmp(_) | Op::FCmp(_), _) | (_, Some(Intrinsic::IsFpclass)) => (own - 1).min(2),
            (Op::Cast(CastOp::Trunc), _) if is_boolean => (own - 1).min(2),
            (Op::Binary(And | Or | Xor | Add | Sub | Shl | LShr | AShr) | Op::FNeg | Op::Cast(CastOp::BitCast), _)
            | (_, Some(Intrinsic::Fabs | Intrinsic::Ctpop)) => own - 1,
            _ => return,
        };
        for &operand in body.operands(inst) {
            let Some(row) = operand.row().filter(|&row| self.reach[row] < left) else { continue };
            if std::mem::replace(&mut self.reach[row], left) == 0 {
                self.forget(body, operand);
            }
            operand.as_inst().inspect(|&operand| self.spread_reach(body, operand));
        }
    }
}

impl Facts<'_> {
    #[inline]
    fn following_cache(&self) -> Option<&FactCache> {
        self.cache.filter(|cache| cache.followed == Some(self.body.version()))
    }

    /// Whether a branch or an assumption may speak of a value. If so, the present answer depends on the block.
    #[inline]
    pub(super) fn may_be_tested(&self, value: Value) -> bool {
        let may_be = value.row().is_some_and(|row| self.following_cache().is_none_or(|cache| cache.reach[row] > 0));
        if may_be {
            self.note(Limits::BLOCK);
        }
        may_be && self.at.is_some()
    }

    /// Notes that the present answer rests on how the operands of `value` are defined.
    #[inline]
    pub(super) fn note_operands(&self, value: Value) {
        if let Some(cache) = self.following_cache() {
            let rows = self.body.operands(value).iter().filter_map(|operand| operand.row());
            rows.for_each(|row| cache.read_at[row].set(self.body.version()));
        }
    }

    /// Looks up or works out an answer about an instruction or an argument. Unless it `lasts`, any edit ends it.
    #[inline]
    pub(super) fn remembered<T: Copy>(
        &self,
        memo: impl FnOnce(&FactCache) -> &Memo<T>,
        (value, depth): (Value, u32),
        lasts: bool,
        work_out: impl FnOnce() -> T,
    ) -> T {
        let (Some(cache), Some(row)) = (self.cache, value.row()) else { return work_out() };
        let (memo, depth, version) = (memo(cache), depth as u8, self.body.version());
        let (block, is_following) = (self.at.map(|at| self.body.block_of(at)), cache.followed == Some(version));
        let slots = memo.0.borrow();
        if let Some(Some(entry)) = slots.get(row & slots.len().wrapping_sub(1))
            && entry.value == value
            && (entry.version == version
                || lasts
                    && is_following
                    && entry.version >= cache.kept_since
                    && !entry.limits.intersects(Limits::VERSION | Limits::UNDEF | Limits::PLACE))
            && (entry.block == block || (entry.limits - Limits::DEPTH).is_empty())
            && (entry.at == self.at || !entry.limits.contains(Limits::PLACE))
            && (entry.depth <= depth || !entry.limits.contains(Limits::DEPTH))
            && (entry.picks_undef == self.picks_undef || !entry.limits.contains(Limits::UNDEF))
        {
            self.note(entry.limits);
            return entry.answer;
        }
        drop(slots);
        let outer = cache.limits.replace(if is_following { Limits::empty() } else { Limits::VERSION });
        let answer = work_out();
        let (at, picks_undef, limits) = (self.at, self.picks_undef, cache.limits.get());
        memo.store(row, self.body.row_count(), Entry { value, version, block, at, depth, picks_undef, limits, answer });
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
        let Some(cache) = self.cache else { return query() };
        let outer = cache.limits.get();
        let answer = query();
        cache.limits.update(|inner| outer | inner & (Limits::UNDEF | Limits::VERSION));
        answer
    }
}
