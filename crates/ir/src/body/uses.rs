//! Operand slots and use lists. Instructions, arguments and blocks have use lists; constants have none.

use super::walks::{Users, Uses};
use super::{Body, NONE, link};
use crate::{Block, Inst, Op, Value, ValueKind, require};

/// One operand slot of one instruction. It is valid until operands are added to or removed from that instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use(pub(super) u32);

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// `NONE` in a slot that is free.
    pub user: u32,
    prev: u32,
    pub next: u32,
}

/// How many entries of a phi are found by a search.
const NEAR_ENTRIES: usize = 256;

const FREE: Link = Link { user: NONE, prev: NONE, next: NONE };

impl Body {
    #[inline]
    fn first_use(&self, value: Value) -> u32 {
        if let Some(row) = self.row_of(value) {
            return row.first_use;
        }
        match value.kind() {
            ValueKind::Inst(inst) => self.row(inst).first_use,
            ValueKind::Arg(index) => self.rows[index].first_use,
            ValueKind::Block(block) => self.block_row(block).first_use,
            ValueKind::Const(_) => NONE,
        }
    }

    #[inline]
    fn use_list(&mut self, value: Value) -> Option<&mut u32> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&mut self.row_mut(inst).first_use),
            ValueKind::Arg(index) => Some(&mut self.rows[index].first_use),
            ValueKind::Block(block) => {
                self.cfg_version += 1;
                Some(&mut self.block_row_mut(block).first_use)
            }
            ValueKind::Const(_) => None,
        }
    }

    #[inline]
    fn link_for(&mut self, slot: u32, user: Inst, value: Value) -> Link {
        let next = self.use_list(value).map_or(NONE, |head| std::mem::replace(head, slot));
        if next != NONE {
            self.links[next as usize].prev = slot;
        }
        Link { user: user.0, prev: NONE, next }
    }

    #[inline]
    fn fill_slot(&mut self, slot: u32, user: Inst, value: Value) {
        self.links[slot as usize] = self.link_for(slot, user, value);
        self.operands[slot as usize] = value;
    }

    #[inline]
    fn free_slot(&mut self, slot: u32) -> Value {
        let value = self.operands[slot as usize];
        let Link { prev, next, .. } = std::mem::replace(&mut self.links[slot as usize], FREE);
        if let Some(head) = self.use_list(value) {
            match prev {
                NONE => *head = next,
                _ => self.links[prev as usize].next = next,
            }
            if next != NONE {
                self.links[next as usize].prev = prev;
            }
        }
        value
    }

    /// Gives an instruction that has none its operands, at the end of the pool.
    #[inline]
    pub(super) fn allocate_operands(&mut self, user: Inst, operands: &[Value]) {
        let start = self.operands.len() as u32;
        for (slot, &value) in (start..).zip(operands) {
            let link = self.link_for(slot, user, value);
            self.links.push(link);
            self.operands.push(value);
        }
        let row = self.row_mut(user);
        (row.start, row.len) = (start, operands.len() as u32);
    }

    /// The uses of a value, latest first.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + '_ {
        Uses { body: self, next: self.first_use(value.into()) }
    }

    /// The operands of placed instructions that `choose` takes. It reads the pool in order, which is quick.
    #[inline]
    pub(super) fn filter_uses<T>(&self, choose: impl Fn(Value) -> Option<T>) -> impl Iterator<Item = (Use, T)> {
        let chosen = self.operands.iter().zip(0..).filter_map(move |(&value, slot)| Some((Use(slot), choose(value)?)));
        chosen.filter(|(used, _)| link(self.links[used.0 as usize].user).is_some_and(|user| self.is_placed(Inst(user))))
    }

    /// The user of each use, so an instruction may come more than once.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + '_ {
        Users(Uses { body: self, next: self.first_use(value.into()) })
    }

    #[inline]
    pub fn user(&self, used: Use) -> Inst {
        Inst(self.links[used.0 as usize].user)
    }

    #[inline]
    pub fn used_value(&self, used: Use) -> Value {
        self.operands[used.0 as usize]
    }

    #[inline]
    pub fn operand_index(&self, used: Use) -> usize {
        (used.0 - self.row(self.user(used)).start) as usize
    }

    #[inline]
    pub fn operand_use(&self, inst: Inst, index: usize) -> Use {
        let row = self.row(inst);
        assert!(index < row.len as usize, "{inst:?} has no operand {index}");
        Use(row.start + index as u32)
    }

    /// Where the use takes place: the incoming block for a phi, the user's block otherwise.
    #[inline]
    pub fn use_block(&self, used: Use) -> Block {
        let user = self.user(used);
        if self.op(user) == Op::Phi { self.incoming[used.0 as usize] } else { self.block_of(user) }
    }

    #[inline]
    pub fn has_uses(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()) != NONE
    }

    /// False for a constant.
    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        link(self.first_use(value.into())).is_some_and(|slot| self.links[slot as usize].next == NONE)
    }

    /// The instruction that holds every use of the value.
    #[inline]
    pub fn only_user(&self, value: impl Into<Value>) -> Option<Inst> {
        let mut users = self.users(value);
        let first = users.next()?;
        users.all(|user| user == first).then_some(first)
    }

    pub fn set_use(&mut self, used: Use, value: impl Into<Value>) {
        let (user, value) = (self.user(used), value.into());
        if self.used_value(used) != value {
            let old = self.free_slot(used.0);
            self.fill_slot(used.0, user, value);
            self.log_touch(old, super::Touch::LostUse);
            self.changed(user);
        }
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        self.set_use(self.operand_use(inst, index), value);
    }

    pub fn swap_operands(&mut self, inst: Inst, first: usize, second: usize) {
        let (a, b) = (self.operand(inst, first), self.operand(inst, second));
        // Swapped successors are the same edges.
        let cfg_version = self.cfg_version;
        self.set_operand(inst, first, b);
        self.set_operand(inst, second, a);
        self.cfg_version = cfg_version;
    }

    /// Replaces the whole operand list of an instruction that is not a phi.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        if operands.len() > self.row(inst).len as usize {
            self.truncate_operands(inst, 0);
            self.allocate_operands(inst, operands);
        } else {
            self.truncate_operands(inst, operands.len());
            for (slot, &value) in (self.row(inst).start..).zip(operands) {
                match self.operands[slot as usize] {
                    old if old == value => {}
                    old if old.is_const() && value.is_const() => self.operands[slot as usize] = value,
                    _ => self.set_use(Use(slot), value),
                }
            }
        }
    }

    pub fn truncate_operands(&mut self, inst: Inst, len: usize) {
        self.drop_operands(inst, len);
        self.changed(inst);
    }

    #[inline]
    pub(super) fn drop_operands(&mut self, inst: Inst, len: usize) {
        let row = self.row_mut(inst);
        let dropped = row.start + len as u32..row.start + row.len;
        row.len = row.len.min(len as u32);
        for slot in dropped {
            let old = self.free_slot(slot);
            self.log_touch(old, super::Touch::LostUse);
        }
    }

    /// Appends an operand in amortized constant time.
    pub fn push_operand(&mut self, inst: Inst, value: impl Into<Value>) {
        let (start, len) = (self.row(inst).start, self.row(inst).len);
        match self.links.get((start + len) as usize) {
            None => self.add_free_slots(1),
            Some(next) if next.user == NONE => {}
            Some(_) => self.move_operands_to_end(inst),
        }
        let row = self.row_mut(inst);
        let slot = row.start + row.len;
        row.len += 1;
        self.fill_slot(slot, inst, value.into());
        self.changed(inst);
    }

    fn add_free_slots(&mut self, count: usize) {
        self.links.resize(self.links.len() + count, FREE);
        self.operands.resize(self.links.len(), Value::FALSE);
    }

    fn move_operands_to_end(&mut self, inst: Inst) {
        let (old_start, len) = (self.row(inst).start, self.row(inst).len);
        let start = self.links.len() as u32;
        self.add_free_slots(2 * len as usize + 2);
        self.row_mut(inst).start = start;
        for index in 0..len {
            let value = self.free_slot(old_start + index);
            self.fill_slot(start + index, inst, value);
            if self.op(inst) == Op::Phi {
                self.set_incoming_block(inst, index as usize, self.incoming[(old_start + index) as usize]);
            }
        }
    }

    /// Makes every use of `old`, and every debug record of it, refer to `new`. For a block this leaves phis alone.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        debug_assert_eq!(self.ty(old), self.ty(new), "replacing {old:?} by {new:?}");
        if old == new {
            return;
        }
        while let Some(slot) = link(self.first_use(old)) {
            self.set_use(Use(slot), new);
        }
        self.replace_in_records(old, new);
    }

    /// Gives one use a value that equals its present one whenever the user runs, or refines it.
    #[inline]
    pub fn replace_use(&mut self, used: Use, equal: impl Into<Value>) {
        let equal = equal.into();
        debug_assert_eq!(self.ty(self.used_value(used)), self.ty(equal));
        self.set_use(used, equal);
    }

    /// Like [`replace_use`](Self::replace_use).
    #[inline]
    pub fn replace_operand(&mut self, inst: Inst, index: usize, equal: impl Into<Value>) {
        self.replace_use(self.operand_use(inst, index), equal);
    }

    /// Replaces the uses of `old` that `chosen` accepts, and returns how many. Debug records stay.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Body, Use) -> bool) -> usize {
        let uses: smallvec::SmallVec<[Use; 8]> = self.uses(old).filter(|&used| chosen(self, used)).collect();
        uses.iter().for_each(|&used| self.set_use(used, new));
        uses.len()
    }

    /// The block of each operand of a phi.
    #[inline]
    pub fn incoming_blocks(&self, phi: Inst) -> &[Block] {
        let row = self.row(phi);
        debug_assert_eq!(row.op, Op::Phi);
        if row.len == 0 { &[] } else { &self.incoming[row.start as usize..][..row.len as usize] }
    }

    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone + '_ {
        self.operands(phi).iter().copied().zip(self.incoming_blocks(phi).iter().copied())
    }

    /// What the phi yields on an edge from `block`.
    #[inline]
    pub fn incoming_value(&self, phi: Inst, block: Block) -> Option<Value> {
        self.incoming_index(phi, block, 0).map(|index| self.operand(phi, index))
    }

    /// The first entry for `block` from `start` on.
    pub fn incoming_index(&self, phi: Inst, block: Block, start: usize) -> Option<usize> {
        let blocks = self.incoming_blocks(phi);
        let near = blocks.get(start..blocks.len().min(NEAR_ENTRIES)).unwrap_or_default();
        near.iter().position(|&other| other == block).map(|index| start + index).or_else(|| {
            require(blocks.len() > start.max(NEAR_ENTRIES))?;
            let far = self.far_entries.range((phi, block, start)..(phi, block, blocks.len()));
            far.map(|entry| entry.2).find(|&index| blocks[index] == block)
        })
    }

    pub fn set_incoming_block(&mut self, phi: Inst, index: usize, block: Block) {
        let slot = self.operand_use(phi, index).0 as usize;
        if self.incoming.len() <= slot {
            self.incoming.resize(self.operands.len(), block);
        }
        let old = std::mem::replace(&mut self.incoming[slot], block);
        if index >= NEAR_ENTRIES {
            self.far_entries.remove(&(phi, old, index));
            self.far_entries.insert((phi, block, index));
        }
        self.changed(phi);
    }

    pub fn add_incoming(&mut self, phi: Inst, value: impl Into<Value>, block: Block) {
        self.push_operand(phi, value);
        self.set_incoming_block(phi, self.row(phi).len as usize - 1, block);
    }

    /// Removes one entry in constant time: the last entry takes its place.
    pub fn remove_incoming(&mut self, phi: Inst, index: usize) -> Value {
        let (removed, last) = (self.operand(phi, index), self.row(phi).len as usize - 1);
        self.set_operand(phi, index, self.operand(phi, last));
        self.set_incoming_block(phi, index, self.incoming_blocks(phi)[last]);
        self.truncate_operands(phi, last);
        removed
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain_incoming(&mut self, phi: Inst, mut keep: impl FnMut(Value, Block) -> bool) {
        let len = self.row(phi).len as usize;
        let mut kept = 0;
        for index in 0..len {
            let (value, block) = (self.operand(phi, index), self.incoming_blocks(phi)[index]);
            if keep(value, block) {
                if kept != index {
                    self.set_operand(phi, kept, value);
                    self.set_incoming_block(phi, kept, block);
                }
                kept += 1;
            }
        }
        if kept != len {
            self.truncate_operands(phi, kept);
        }
    }
}
