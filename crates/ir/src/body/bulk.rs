//! Building and reading a whole body in layout order, as the readers, the verifier and the writers do.

use super::uses::Link;
use super::{Body, NONE, Position, Row, link};
use crate::{Attachments, Block, Flags, Inst, Op, Type, Value};

/// An instruction with what its row holds, which spares a lookup for each part.
#[derive(Clone, Copy)]
pub struct InstView<'a> {
    pub inst: Inst,
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub operands: &'a [Value],
}

/// Memory to build one body after another in. A reader cannot know their sizes, and what a body reserves in vain stays
/// taken.
#[derive(Default)]
pub struct BodyBuffers {
    rows: Vec<Row>,
    operands: Vec<Value>,
    links: Vec<Link>,
}

/// Leaves `items` in an allocation of their own size, and gives the one that they were in.
fn move_out<T: Clone>(items: &mut Vec<T>) -> Vec<T> {
    /// A copy of more would add much to the peak.
    const MAX_COPIED: usize = 1 << 14;
    if items.len() > MAX_COPIED {
        return Vec::new();
    }
    let exact = items.clone();
    std::mem::replace(items, exact)
}

fn move_in<T>(items: &mut Vec<T>, mut buffer: Vec<T>) {
    buffer.clear();
    buffer.append(items);
    *items = buffer;
}

/// Reads from each cache line of a list.
#[inline]
fn touch<T>(items: &[T], read: impl Fn(&T) -> u32) -> u32 {
    const LINE_BYTES: usize = 64;
    items.chunks((LINE_BYTES / size_of::<T>()).max(1)).fold(0, |sum, line| sum ^ read(&line[0]))
}

struct Views<'a> {
    body: &'a Body,
    next: u32,
    /// Where to go on at the end of this block.
    next_block: u32,
}

impl<'a> Iterator for Views<'a> {
    type Item = InstView<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<InstView<'a>> {
        while self.next == NONE {
            let block = self.body.block_row(Block(link(self.next_block)?));
            (self.next, self.next_block) = (block.first, block.next);
        }
        let inst = Inst(self.next);
        self.next = self.body.row(inst).next;
        Some(self.body.view(inst))
    }
}

impl Body {
    #[inline(always)]
    pub fn view(&self, inst: Inst) -> InstView<'_> {
        let row = self.row(inst);
        let (start, len) = (row.start as usize, row.len as usize);
        InstView { inst, op: row.op, ty: row.ty, flags: row.flags, operands: &self.operands[start..start + len] }
    }

    /// Every instruction, in layout order.
    #[inline]
    pub fn views(&self) -> impl Iterator<Item = InstView<'_>> {
        Views { body: self, next: NONE, next_block: self.first_block }
    }

    #[inline]
    pub fn views_in(&self, block: Block) -> impl Iterator<Item = InstView<'_>> {
        Views { body: self, next: self.block_row(block).first, next_block: NONE }
    }

    /// Brings a body that has lain idle into the processor's cache. A walk along its lists would wait for each line in
    /// turn, while these reads do not depend on one another.
    pub fn prefetch(&self) {
        let sum = touch(&self.rows, |row| row.next)
            ^ touch(&self.operands, |operand| operand.bits())
            ^ touch(&self.links, |link| link.user)
            ^ touch(&self.blocks, |block| block.first);
        std::hint::black_box(sum);
    }

    /// The instructions that have attachments, erased ones too, in the order of their making. It reads no row.
    pub fn attached(&self) -> impl Iterator<Item = (Inst, Attachments)> + '_ {
        let lists = (0..).map(Inst).zip(self.attachments.values().iter().copied());
        lists.filter(|(_, list)| !list.is_empty())
    }

    /// A quick test. If it says no, no instruction has a location.
    pub fn may_have_locations(&self) -> bool {
        !self.locations.is_unused()
    }

    /// Grows in these buffers from now on.
    pub fn borrow_buffers(&mut self, buffers: BodyBuffers) {
        move_in(&mut self.rows, buffers.rows);
        move_in(&mut self.operands, buffers.operands);
        move_in(&mut self.links, buffers.links);
    }

    /// Keeps no more memory than the code needs.
    pub fn return_buffers(&mut self) -> BodyBuffers {
        BodyBuffers {
            rows: move_out(&mut self.rows),
            operands: move_out(&mut self.operands),
            links: move_out(&mut self.links),
        }
    }

    /// [`insert`](Self::insert) at the end of a block, for a body that keeps no log.
    #[inline(always)]
    pub fn append(&mut self, block: Block, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let inst = self.create(op, ty, flags, operands);
        let prev = self.block_row(block).last;
        let floor = link(prev).map_or(0, |prev| self.row(Inst(prev)).order);
        let order = floor.checked_add(super::edit::ORDER_STEP);
        let Some(order) = order.filter(|_| !self.debug.has_trailing(block)) else {
            self.place_at_end(inst, block);
            return inst;
        };
        match link(prev) {
            Some(prev) => self.row_mut(Inst(prev)).next = inst.0,
            None => self.block_row_mut(block).first = inst.0,
        }
        self.block_row_mut(block).last = inst.0;
        let row = self.row_mut(inst);
        (row.block, row.prev, row.order) = (block.0, prev, order);
        if op == Op::Phi {
            self.extend_phis(block, prev, inst);
        }
        self.inst_count += 1;
        self.version += 1;
        inst
    }

    #[inline(never)]
    fn place_at_end(&mut self, inst: Inst, block: Block) {
        self.place(inst, Position::End(block));
    }

    /// Notes that every instruction has the type that [`Context::result_type`](crate::Context::result_type) gave it.
    pub fn mark_well_typed(&mut self) {
        self.well_typed_version = Some(self.version);
    }

    /// Whether the code is still as it was when it was [marked](Self::mark_well_typed).
    pub fn is_known_well_typed(&self) -> bool {
        self.well_typed_version == Some(self.version)
    }
}
