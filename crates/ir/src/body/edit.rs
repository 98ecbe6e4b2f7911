//! Creating, moving and erasing instructions and blocks, and the log of what edits touch.

use super::{BlockRow, Body, NONE, Row, link};
use crate::{Attachments, Block, Flags, Inst, Md, MdKind, Op, Symbol, Type, Value};

/// The gap between the order numbers of appended instructions.
pub(super) const ORDER_STEP: u32 = 64;

/// A place in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before the instruction, after its debug records.
    Before(Inst),
    /// Just after the instruction, before any debug records.
    After(Inst),
    Start(Block),
    End(Block),
}

/// Why an instruction is in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    LostUse,
    Changed,
}

#[derive(Clone, Default)]
pub(super) struct Log {
    active: bool,
    stack: Vec<Inst>,
}

impl Body {
    /// Starts to log every instruction that is inserted or changed, or that loses a use.
    pub fn start_log(&mut self) {
        self.log.active = true;
    }

    pub fn stop_log(&mut self) {
        while self.pop_touched().is_some() {}
        self.log.active = false;
    }

    /// Adds an instruction to the log, if one is kept and does not hold it yet.
    #[inline]
    pub fn touch(&mut self, value: impl Into<Value>) {
        self.log_touch(value.into(), Touch::Changed);
    }

    /// Notes that the combiner has nothing to do for an instruction as it is now.
    #[inline]
    pub fn settle(&mut self, inst: Inst) {
        self.row_mut(inst).since_settled = None;
    }

    /// What happened to an instruction after it was last settled. One that never was has changed.
    #[inline]
    pub fn touch_since_settled(&self, inst: Inst) -> Option<Touch> {
        self.row(inst).since_settled
    }

    /// Runs an edit that gives the combiner no reason to look at an instruction again.
    #[inline]
    pub(super) fn staying_settled(&mut self, inst: Inst, edit: impl FnOnce(&mut Body)) {
        let before = self.row(inst).since_settled;
        edit(self);
        self.row_mut(inst).since_settled = before;
    }

    #[inline]
    pub(super) fn log_touch(&mut self, value: Value, touch: Touch) {
        let Some(row) = self.rows.get_mut(value.bits() as usize) else { return };
        row.since_settled = row.since_settled.max(Some(touch));
        if self.log.active {
            if row.logged.is_none() {
                self.log.stack.push(Inst(value.bits()));
            }
            row.logged = row.logged.max(Some(touch));
        }
    }

    /// Takes the latest entry from the log. The instruction may have been erased since.
    #[inline]
    pub fn pop_touched(&mut self) -> Option<(Inst, Touch)> {
        let inst = self.log.stack.pop()?;
        Some((inst, self.row_mut(inst).logged.take()?))
    }

    #[inline]
    pub(super) fn changed(&mut self, inst: Inst) {
        self.version += 1;
        self.touch(inst);
    }

    /// Makes an instruction that is in no block yet. A phi gets its operands from `add_incoming`, and a call of an
    /// intrinsic needs `set_intrinsic`.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let inst = Inst(self.rows.len() as u32);
        self.rows.push(Row {
            op,
            ty,
            flags,
            intrinsic: None,
            start: 0,
            len: 0,
            first_use: NONE,
            block: NONE,
            prev: NONE,
            next: NONE,
            order: 0,
            since_settled: Some(Touch::Changed),
            logged: None,
        });
        self.allocate_operands(inst, operands);
        inst
    }

    /// [`create`](Self::create) and [`place`](Self::place).
    pub fn insert(&mut self, position: Position, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let inst = self.create(op, ty, flags, operands);
        self.place(inst, position);
        inst
    }

    /// Turns an instruction that was created as a stand-in, with no operands, into the real one. Its uses stay.
    #[inline]
    pub fn define(&mut self, inst: Inst, op: Op, ty: Type, flags: Flags, operands: &[Value]) {
        let row = self.row_mut(inst);
        debug_assert_eq!(row.len, 0);
        (row.op, row.ty, row.flags) = (op, ty, flags);
        self.allocate_operands(inst, operands);
    }

    /// A copy with the same operands, flags, location and metadata, in no block and without a name.
    pub fn duplicate(&mut self, inst: Inst) -> Inst {
        let Row { op, ty, flags, intrinsic, .. } = *self.row(inst);
        let operands = smallvec::SmallVec::<[Value; 8]>::from_slice(self.operands(inst));
        let copy = self.create(op, ty, flags, &operands);
        if op == Op::Phi {
            (0..operands.len())
                .for_each(|index| self.set_incoming_block(copy, index, self.incoming_blocks(inst)[index]));
        }
        self.row_mut(copy).intrinsic = intrinsic;
        self.set_location(copy, self.location(inst));
        self.set_attachments(copy, self.attachments(inst));
        copy
    }

    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(inst) | Position::After(inst) => self.block_of(inst),
            Position::Start(block) | Position::End(block) => block,
        }
    }

    /// The instruction that follows a position.
    #[inline]
    pub fn inst_at(&self, position: Position) -> Option<Inst> {
        match position {
            Position::Before(inst) => Some(inst),
            Position::After(inst) => self.next(inst),
            Position::Start(block) => self.first(block),
            Position::End(_) => None,
        }
    }

    /// Puts an instruction at `position`, moving it if it is in a block. Debug records stay where they were.
    #[inline]
    pub fn place(&mut self, inst: Inst, position: Position) {
        if self.is_placed(inst) {
            if position == Position::Before(inst) || position == Position::After(inst) {
                return;
            }
            self.detach(inst);
        }
        let (block, next) = (self.block_at(position), self.inst_at(position));
        self.link_inst(inst, block, next);
        if !self.debug.is_empty() {
            self.adopt_records(inst, position);
        }
    }

    #[inline]
    fn link_inst(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let prev = match next {
            Some(next) => std::mem::replace(&mut self.row_mut(next).prev, inst.0),
            None => std::mem::replace(&mut self.block_row_mut(block).last, inst.0),
        };
        let mut floor = 0;
        match link(prev).map(Inst) {
            Some(prev) => (floor, self.row_mut(prev).next) = (self.row(prev).order, inst.0),
            None => self.block_row_mut(block).first = inst.0,
        }
        let ceiling = next.map_or(floor.saturating_add(2 * ORDER_STEP), |next| self.row(next).order);
        let row = self.row_mut(inst);
        (row.block, row.prev, row.next) = (block.0, prev, next.map_or(NONE, |next| next.0));
        row.order = floor + (ceiling - floor) / 2;
        if row.order == floor {
            self.spread_order_numbers(inst);
        }
        if self.op(inst) == Op::Phi {
            self.extend_phis(block, prev, inst);
        } else if next.is_some_and(|next| self.op(next) == Op::Phi) {
            self.block_row_mut(block).last_phi = NONE;
        }
        self.inst_count += 1;
        self.changed(inst);
    }

    /// Takes note of a phi that was put after `prev`.
    #[inline]
    pub(super) fn extend_phis(&mut self, block: Block, prev: u32, phi: Inst) {
        let last_phi = &mut self.block_row_mut(block).last_phi;
        if *last_phi == prev {
            *last_phi = phi.0;
        }
    }

    /// Renumbers the smallest window around `inst` whose gaps can be twice the root of its length. A longer window
    /// thus leaves room in each of its parts, and an insertion takes amortized logarithmic time.
    #[cold]
    fn spread_order_numbers(&mut self, inst: Inst) {
        let (mut first, mut last, mut count) = (inst, inst, 1u32);
        let (floor, step) = loop {
            let (before, after) = (self.prev(first), self.next(last));
            let floor = before.map_or(0, |before| self.row(before).order);
            let step = (after.map_or(u32::MAX, |after| self.row(after).order) - floor) / (count + 1);
            let is_roomy = step > 16 * ORDER_STEP || step * step > 4 * count;
            if is_roomy || (before.is_none() && after.is_none()) {
                break (floor, if after.is_none() { step.min(32 * ORDER_STEP) } else { step });
            }
            count += u32::from(before.is_some()) + u32::from(after.is_some());
            (first, last) = (before.unwrap_or(first), after.unwrap_or(last));
        };
        let mut current = first.0;
        for index in 1..=count {
            let row = self.row_mut(Inst(current));
            row.order = floor + index * step;
            current = row.next;
        }
    }

    fn unlink_inst(&mut self, inst: Inst) {
        let row = self.row_mut(inst);
        let (block, prev, next) = (Block(row.block), row.prev, row.next);
        (row.block, row.prev, row.next) = (NONE, NONE, NONE);
        if row.op == Op::Phi && self.block_row(block).last_phi == inst.0 {
            self.block_row_mut(block).last_phi = prev;
        }
        match prev {
            NONE => self.block_row_mut(block).first = next,
            _ => self.row_mut(Inst(prev)).next = next,
        }
        match next {
            NONE => self.block_row_mut(block).last = prev,
            _ => self.row_mut(Inst(next)).prev = prev,
        }
        self.inst_count -= 1;
        self.version += 1;
        self.cfg_version += u64::from(self.op(inst).is_terminator());
    }

    /// Takes an instruction out of its block. It keeps its operands and uses.
    pub fn detach(&mut self, inst: Inst) {
        if !self.debug.is_empty() {
            self.pass_records_on(inst);
        }
        self.unlink_inst(inst);
    }

    /// Erases an instruction that has no uses. Debug records that name it lose their value.
    pub fn erase(&mut self, inst: Inst) {
        self.drop_operands(inst, 0);
        self.version += 1;
        debug_assert!(!self.has_uses(inst), "erasing {inst:?} ({:?}), which is still used", self.op(inst));
        if self.is_placed(inst) {
            self.detach(inst);
        }
        if self.has_debug_users(inst) {
            self.replace_in_records(inst.into(), self.ctx.poison(self.ty(inst)).into());
        }
    }

    /// Replaces every use of an instruction and erases it. A new instruction with no name takes its name.
    pub fn replace(&mut self, inst: Inst, new: impl Into<Value>) {
        let new = new.into();
        if new.as_inst().is_some_and(|new| new > inst) && self.name(new).is_empty() {
            self.take_name(new, inst);
        }
        self.replace_all_uses(inst, new);
        self.erase(inst);
    }

    /// Removes the other arguments, which have no uses. Those that are kept move down.
    pub fn retain_args(&mut self, is_kept: &[bool]) {
        self.arg_count = 0;
        for (index, &is_kept) in is_kept.iter().enumerate() {
            let (old, new) = (Value::arg(index), Value::arg(self.arg_count));
            if !is_kept {
                self.replace_in_records(old, self.ctx.poison(self.ty(old)).into());
                self.set_name(old, b"");
            } else if old != new {
                self.rows[self.arg_count].ty = self.ty(old);
                self.replace_all_uses(old, new);
                self.take_name(new, old);
            }
            self.arg_count += usize::from(is_kept);
        }
        self.version += 1;
    }

    pub fn set_op(&mut self, inst: Inst, op: Op) {
        if std::mem::replace(&mut self.row_mut(inst).op, op) == Op::Phi && self.is_placed(inst) {
            self.block_row_mut(self.block_of(inst)).last_phi = NONE;
        }
        self.changed(inst);
    }

    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.row_mut(inst).ty = ty;
        self.changed(inst);
    }

    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        if std::mem::replace(&mut self.row_mut(inst).flags, flags) != flags {
            self.changed(inst);
        }
    }

    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Md) {
        self.locations.set(inst, location);
    }

    #[inline]
    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        if self.attachments[inst] != attachments {
            self.attachments[inst] = attachments;
            // Some attachments are debug info, which must not steer the combiner.
            self.staying_settled(inst, |body| body.changed(inst));
        }
    }

    /// Sets or removes one attachment other than `!dbg`.
    pub fn set_metadata(&mut self, inst: Inst, kind: MdKind, node: Option<Md>) {
        self.set_attachments(inst, self.ctx.with_attachment(self.attachments(inst), kind, node));
    }

    pub fn retain_metadata(&mut self, inst: Inst, keep: impl FnMut(MdKind) -> bool) {
        self.set_attachments(inst, self.ctx.retain_attachments(self.attachments(inst), keep));
    }

    /// Makes a block that is not in the function yet.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockRow {
            first: NONE,
            last: NONE,
            last_phi: NONE,
            prev: NONE,
            next: NONE,
            first_use: NONE,
            placed: false,
            address_label: Symbol::EMPTY,
        });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Adds an empty block before `next`, or at the end.
    pub fn insert_block(&mut self, next: Option<Block>) -> Block {
        let block = self.create_block();
        self.place_block(block, next);
        block
    }

    /// Puts a block before `next` or at the end, moving it if it is in the function.
    pub fn place_block(&mut self, block: Block, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.unlink_block(block);
        let prev = match next {
            Some(next) => std::mem::replace(&mut self.block_row_mut(next).prev, block.0),
            None => std::mem::replace(&mut self.last_block, block.0),
        };
        match prev {
            NONE => self.first_block = block.0,
            _ => self.block_row_mut(Block(prev)).next = block.0,
        }
        let row = self.block_row_mut(block);
        (row.prev, row.next, row.placed) = (prev, next.map_or(NONE, |next| next.0), true);
        self.block_count += 1;
    }

    fn unlink_block(&mut self, block: Block) {
        self.version += 1;
        self.cfg_version += 1;
        let row = self.block_row_mut(block);
        let (prev, next) = (row.prev, row.next);
        if !std::mem::take(&mut row.placed) {
            return;
        }
        (row.prev, row.next) = (NONE, NONE);
        self.block_count -= 1;
        match prev {
            NONE => self.first_block = next,
            _ => self.block_row_mut(Block(prev)).next = next,
        }
        match next {
            NONE => self.last_block = prev,
            _ => self.block_row_mut(Block(next)).prev = prev,
        }
    }

    /// Erases a block and its instructions, whose remaining uses become poison. The caller removes the edges into it
    /// and its entries in the phis of its successors.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(inst) = self.last(block) {
            if self.has_uses(inst) {
                let ty = self.ty(inst);
                self.replace_all_uses(inst, if ty == Type::TOKEN { self.ctx.zero(ty) } else { self.ctx.poison(ty) });
            }
            self.erase(inst);
        }
        self.erase_trailing_records(block);
        self.unlink_block(block);
    }

    /// Moves `first` and all that follows it in its block, with their debug records, to the end of another block. Phis in
    /// the successors are not updated.
    pub fn move_tail(&mut self, first: Inst, target: Block) {
        let (source, before, end) = (self.block_of(first), self.row(first).prev, self.block_row(target).last);
        let last = std::mem::replace(&mut self.block_row_mut(source).last, before);
        match link(before) {
            Some(before) => self.row_mut(Inst(before)).next = NONE,
            None => self.block_row_mut(source).first = NONE,
        }
        if self.op(first) == Op::Phi {
            self.block_row_mut(source).last_phi = NONE;
        }
        let mut order = 0u32;
        match link(end).map(Inst) {
            Some(end) => (order, self.row_mut(end).next) = (self.row(end).order, first.0),
            None => self.block_row_mut(target).first = first.0,
        }
        (self.row_mut(first).prev, self.block_row_mut(target).last) = (end, last);
        let mut current = first.0;
        while let Some(inst) = link(current).map(Inst) {
            order = order.saturating_add(ORDER_STEP);
            let row = self.row_mut(inst);
            (row.block, row.order, current) = (target.0, order, row.next);
            if self.log.active {
                self.staying_settled(inst, |body| body.touch(inst));
            }
            if !self.debug.is_empty() {
                self.adopt_records(inst, Position::End(target));
            }
        }
        if order == u32::MAX {
            self.number_evenly(target);
        }
        self.version += 1;
        self.cfg_version += 1;
    }

    #[cold]
    fn number_evenly(&mut self, block: Block) {
        let insts: Vec<Inst> = self.insts(block).collect();
        let step = (u32::MAX / 2 / insts.len() as u32).min(ORDER_STEP);
        insts.into_iter().zip(1..).for_each(|(inst, place)| self.row_mut(inst).order = place * step);
    }

    pub fn set_address_label(&mut self, block: Block, label: Symbol) {
        self.block_row_mut(block).address_label = label;
    }
}
