//! Copies a loop that is in LCSSA form, and tidies the copies.

use hone_analysis::{Loop, LoopInfo};
use hone_edit::loops::redirect_records;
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
    /// Debug records after the loop that name its values lose them, since they cannot tell the copies apart.
    pub fn new(f: &mut Function<'_>, loops: &'n LoopInfo, of: Loop) -> Original<'n> {
        let body = &mut *f.body;
        let phis = loops.exits(body, of).into_iter().flat_map(|exit| cfg::phis_of(body, exit));
        let entries = phis.flat_map(|phi| body.incoming(phi).map(move |(value, from)| (phi, value, from)));
        let exit_entries = entries.filter(|entry| loops.contains(of, entry.2)).collect();
        for inst in loops.insts(body, of).filter(|&inst| body.has_debug_users(inst)).collect::<Vec<_>>() {
            let poison = body.ctx().poison(body.ty(inst)).into();
            redirect_records(body, inst, |block| (!loops.contains(of, block)).then_some(poison));
        }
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

/// Folds what the copies know, and joins their blocks.
pub fn tidy(f: &mut Function<'_>, blocks: &[Block]) {
    if blocks.is_empty() {
        return;
    }
    let mut is_written = SideTable::<Block, bool>::default();
    for &block in blocks {
        is_written[block] = true;
        if f.body.single_predecessor(block).is_some() {
            cfg::fold_single_entry_phis(f.body, block);
        }
        for inst in f.body.insts(block).collect::<SmallVec<[Inst; 32]>>() {
            let simplifier = hone_combine::Simplifier::new(f, inst);
            if let Some(simpler) = f.body.has_uses(inst).then(|| simplifier.instruction(inst)).flatten() {
                f.body.replace_all_uses(inst, simpler);
            }
        }
    }
    for &block in blocks {
        let taken = match f.body.as_cond_br(end_of(f.body, block)) {
            Some((Value::TRUE, taken, _) | (Value::FALSE, _, taken)) => taken,
            _ => continue,
        };
        cfg::set_terminator(f.body, block, Op::Br, &[taken.into()]);
    }
    cfg::erase_unreachable_blocks(f.body);
    for &block in blocks.iter().rev() {
        for inst in f.body.insts_backwards(block).collect::<SmallVec<[Inst; 32]>>() {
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
