//! Renumbering a body without what was erased, which saves memory and makes every side table smaller.

use super::{BlockRow, Body, NONE, Position, Row};
use crate::{Block, Inst, Op, Value, ValueKind};

/// The number that each row or block would have if the body had never been compacted.
#[derive(Default)]
pub struct Origins {
    rows: Numbers,
    blocks: Numbers,
}

#[derive(Default)]
struct Numbers {
    kept: Vec<u32>,
    /// Of the first that is made afterwards.
    next: u32,
}

impl Numbers {
    fn old(&self, index: u32) -> u32 {
        self.kept.get(index as usize).copied().unwrap_or_else(|| self.next + (index - self.kept.len() as u32))
    }

    fn then(&self, later: &Numbers) -> Numbers {
        Numbers { kept: later.kept.iter().map(|&index| self.old(index)).collect(), next: self.old(later.next) }
    }

    /// The new number of each old one.
    fn inverse(&self) -> Vec<u32> {
        let mut new = vec![NONE; self.next as usize];
        self.kept.iter().zip(0..).for_each(|(&old, index)| new[old as usize] = index);
        new
    }
}

impl Origins {
    /// Of an instruction, an argument or a block.
    pub fn of(&self, value: Value) -> usize {
        let block = value.as_block().map(|block| self.blocks.old(block.0));
        block.unwrap_or_else(|| self.rows.old(value.row().unwrap_or_default() as u32)) as usize
    }

    /// Across this compaction and a later one.
    pub fn then(&self, later: &Origins) -> Origins {
        Origins { rows: self.rows.then(&later.rows), blocks: self.blocks.then(&later.blocks) }
    }
}

pub(super) fn trim<T>(list: &mut Vec<T>) {
    /// So many spare entries are not worth a call of the allocator, nor are so many for each that is used.
    const SPARE: usize = 32;
    const USED_PER_SPARE: usize = 8;
    if list.capacity() - list.len() > SPARE + list.len() / USED_PER_SPARE {
        list.shrink_to_fit();
    }
}

impl Body {
    /// Whether enough was erased for [`compact`](Self::compact) to pay.
    pub fn is_sparse(&self) -> bool {
        self.rows.len() > 16 + (self.arg_count + self.inst_count) * 4 / 3
    }

    /// Frees what growing has reserved in vain. All handles stay.
    pub fn trim(&mut self) {
        trim(&mut self.rows);
        trim(&mut self.operands);
        trim(&mut self.links);
        trim(&mut self.incoming);
        trim(&mut self.blocks);
        self.debug.trim();
    }

    /// Numbers the blocks and instructions in layout order. The code and its version stay the same, but no handle does.
    pub fn compact(&mut self) -> Origins {
        let mut kept = Vec::with_capacity(self.arg_count + self.inst_count);
        kept.extend(0..self.arg_count as u32);
        self.all_insts().for_each(|inst| kept.push(inst.0));
        let origins = Origins {
            rows: Numbers { kept, next: self.rows.len() as u32 },
            blocks: Numbers { kept: self.blocks().map(|block| block.0).collect(), next: self.blocks.len() as u32 },
        };
        let (rows, blocks) = (origins.rows.inverse(), origins.blocks.inverse());
        let moved = |value: Value| match value.kind() {
            ValueKind::Inst(inst) if rows[inst.0 as usize] == NONE => self.ctx.poison(self.ty(inst)).into(),
            ValueKind::Inst(inst) => Inst(rows[inst.0 as usize]).into(),
            ValueKind::Block(block) => Block(blocks[block.0 as usize]).into(),
            _ => value,
        };
        let mut new = self.skeleton(&origins.rows.kept, &blocks);
        let mut operands = Vec::with_capacity(8);
        for (index, &old) in origins.rows.kept.iter().enumerate().skip(self.arg_count) {
            let (inst, old) = (Inst(index as u32), Inst(old));
            operands.clear();
            self.operands(old).iter().for_each(|&operand| operands.push(moved(operand)));
            new.allocate_operands(inst, &operands);
            if self.op(old) == Op::Phi {
                for (entry, from) in self.incoming_blocks(old).iter().enumerate() {
                    new.set_incoming_block(inst, entry, Block(blocks[from.0 as usize]));
                }
            }
            new.locations.set(inst, self.locations[old]);
            new.attachments.set(inst, self.attachments[old]);
            new.row_mut(inst).since_settled = self.row(old).since_settled;
        }
        for old in self.all_insts().take_while(|_| self.has_records()) {
            for id in self.records_before(old) {
                let mut record = self.record(id).clone();
                record.all_values_mut().for_each(|value| *value = moved(*value));
                new.insert_record(Position::Before(Inst(rows[old.0 as usize])), record);
            }
        }
        new.copy_names(self, moved);
        new.intrinsics_called = self.intrinsics_called;
        (new.version, new.cfg_version) = (self.version, self.cfg_version + 1);
        *self = new;
        origins
    }

    /// The kept rows and blocks, in their lists and without operands. `blocks` gives each block's new number.
    fn skeleton(&self, kept: &[u32], blocks: &[u32]) -> Body {
        let mut new = Body::new(&self.ctx, &[]);
        (new.arg_count, new.inst_count, new.block_count) = (self.arg_count, self.inst_count, self.block_count);
        (new.first_block, new.last_block) = (0, self.block_count as u32 - 1);
        let neighbours = |index: u32, prev: u32, next: u32| {
            (if prev == NONE { NONE } else { index - 1 }, if next == NONE { NONE } else { index + 1 })
        };
        new.blocks.reserve_exact(self.block_count);
        for (block, index) in self.blocks().zip(0..) {
            let old = self.block_row(block);
            let (prev, next) = neighbours(index, old.prev, old.next);
            new.blocks.push(BlockRow { first: NONE, last: NONE, last_phi: NONE, prev, next, first_use: NONE, ..*old });
        }
        new.rows.reserve_exact(kept.len());
        let mut operand_count = 0;
        for (&old, index) in kept.iter().zip(0..) {
            let mut row = Row { first_use: NONE, ..*self.row(Inst(old)) };
            if index as usize >= self.arg_count {
                ((row.prev, row.next), row.block) = (neighbours(index, row.prev, row.next), blocks[row.block as usize]);
                let block = &mut new.blocks[row.block as usize];
                (block.first, block.last) = (block.first.min(index), index);
                if row.op == Op::Phi {
                    new.extend_phis(Block(row.block), row.prev, Inst(index));
                }
            }
            operand_count += row.len as usize;
            new.rows.push(row);
        }
        new.locations = self.locations.like(kept.len());
        new.attachments = self.attachments.like(kept.len());
        new.operands.reserve_exact(operand_count);
        new.links.reserve_exact(operand_count);
        new.incoming.reserve_exact(if self.incoming.is_empty() { 0 } else { operand_count });
        new
    }
}
