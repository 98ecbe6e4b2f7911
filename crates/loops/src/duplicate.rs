//! Copies a loop that is in LCSSA form, and tidies the copies.

use hone_analysis::{Loop, LoopInfo};
use hone_edit::loops::forget_records_after;
use hone_edit::mapper::Mapper;
use hone_edit::{Function, cfg};
use hone_ir::{Block, Inst, Op, SideTable, Value};
use smallvec::SmallVec;

use crate::rounds::end_of;

pub fn can_copy(f: &Function<'_>, blocks: &[Block]) -> bool {
    let is_free = |inst| f.legality().can_duplicate(inst);
    blocks.iter().all(|&block| !f.body.is_address_taken(block) && f.body.insts(block).all(is_free))
}

/// A loop's blocks, and the entries that its exit edges have in phis.
pub struct Original<'n> {
    pub blocks: &'n [Block],
    exit_entries: Vec<(Inst, Value, Block)>,
}

impl<'n> Original<'n> {
    pub fn new(f: &mut Function<'_>, loops: &'n LoopInfo, of: Loop) -> Original<'n> {
        let body = &mut *f.body;
        let phis = loops.exits(body, of).into_iter().flat_map(|exit| cfg::phis_of(body, exit));
        let entries = phis.flat_map(|phi| body.incoming(phi).map(move |(value, from)| (phi, value, from)));
        let exit_entries = entries.filter(|entry| loops.contains(of, entry.2)).collect();
        forget_records_after(body, loops, of);
        Original { blocks: loops.blocks(of), exit_entries }
    }

    /// Makes a second loop before the block `next`, with the same exits. No edge leads into it yet, though the phis of
    /// its header have entries for the preheader.
    pub fn copy(&self, f: &mut Function<'_>, next: Option<Block>) -> Mapper {
        let mut mapper = Mapper::default();
        mapper.copy_blocks(f.body, self.blocks, next);
        for &(phi, value, from) in &self.exit_entries {
            f.body.add_incoming(phi, mapper.get(value), mapper.block(from));
        }
        mapper
    }
}

/// Folds what the copies know, and joins their blocks. Definitions come first in `blocks`.
pub fn tidy(f: &mut Function<'_>, blocks: &[Block]) {
    if blocks.is_empty() {
        return;
    }
    let mut is_written = SideTable::<Block, bool>::with_len(f.body.block_bound());
    blocks.iter().for_each(|&block| is_written[block] = true);
    fold_values(f, blocks, &is_written);
    for &block in blocks {
        if let Some((Value::TRUE, taken, _) | (Value::FALSE, _, taken)) = f.body.as_cond_br(end_of(f.body, block)) {
            cfg::set_terminator(f.body, block, Op::Br, &[taken.into()]);
        }
    }
    cfg::erase_unreachable_blocks(f.body);
    for &block in blocks.iter().rev() {
        let mut next = f.body.last(block);
        while let Some(inst) = next {
            next = f.body.prev(inst);
            if f.is_dead(inst) {
                f.erase(inst);
            }
        }
    }
    for &block in blocks {
        let head = f.body.single_predecessor(block).filter(|&head| is_written[head] && head != block);
        if let Some(head) = head.filter(|&head| f.body.op(end_of(f.body, head)) == Op::Br) {
            cfg::merge_blocks(f.body, head, block);
        }
    }
}

/// Simplifies the instructions that know more than their originals did: those that get a value from before the loop, a
/// decided condition, or what another has folded to. That one iteration feeds the next seldom tells anything.
fn fold_values(f: &mut Function<'_>, blocks: &[Block], is_written: &SideTable<Block, bool>) {
    let mut has_news = SideTable::<Inst, bool>::with_len(f.body.row_count());
    for &block in blocks {
        if f.body.single_predecessor(block).is_some() {
            for phi in f.body.phis(block) {
                let is_from_before =
                    |input: &Value| input.as_inst().is_none_or(|input| !is_written[f.body.block_of(input)]);
                if has_news[phi] || f.body.operands(phi).iter().all(is_from_before) {
                    f.body.users(phi).for_each(|user| has_news[user] = true);
                }
            }
            cfg::fold_single_entry_phis(f.body, block);
        }
        for inst in f.body.insts(block).collect::<SmallVec<[Inst; 32]>>() {
            let is_decided =
                || f.body.operands(inst).iter().any(|&operand| matches!(operand, Value::TRUE | Value::FALSE));
            if f.body.has_uses(inst)
                && (has_news[inst] || is_decided())
                && let Some(simpler) = hone_simplify::Simplifier::new(f, inst).instruction(inst)
            {
                f.body.users(inst).for_each(|user| has_news[user] = true);
                f.body.replace_all_uses(inst, simpler);
            }
        }
    }
}
