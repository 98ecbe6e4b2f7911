//! Giving some predecessors of a block a copy of their own.

use hone_edit::mapper::Mapper;
use hone_edit::ssa::Variable;
use hone_edit::{CostKind, Function, Limit, cfg, require};
use hone_ir::{Block, Body, Inst, MdKind, Op, Position, Use};
use hone_simplify::Simplifier;
use smallvec::SmallVec;

use super::Threader;
use crate::exits::chooser;

const MAX_PHIS: usize = 64;
/// Any other instruction that is not free counts as one.
const COST_OF_CALL: usize = 4;
const COST_OF_INTRINSIC: usize = 2;
/// Mending SSA form across this many joins counts as one more copy.
const JOINS_IN_A_COPY: usize = 32;
/// How many branches above a block its frequencies are followed.
const MAX_WEIGHED_BRANCHES: usize = 8;
/// To save a jump through a table is worth so many more instructions.
const TABLE_BONUS: usize = 6;

impl Threader<'_, '_> {
    /// The size of a copy of the block, if one may be made.
    pub(super) fn cost(&self, block: Block) -> Option<usize> {
        let (f, body) = (&*self.f, &*self.f.body);
        let last = body.terminator(block)?;
        require(!self.is_header[block] && f.within(Limit::CopiedBlocks, self.copies_left > 0))?;
        let bonus = if matches!(body.op(last), Op::Switch | Op::IndirectBr) { TABLE_BONUS } else { 0 };
        let (mut cost, mut free) = (0usize, 0);
        for inst in body.insts(block).take_while(|&inst| inst != last) {
            let size = match (body.op(inst), body.intrinsic(inst)) {
                (op, _) if op.is_pad() || !f.legality().can_duplicate(inst) => return None,
                (Op::Call(_), None) => COST_OF_CALL,
                _ if f.costs().of_inst(body, inst, CostKind::Size) == 0 => 0,
                (op, _) if op.call_site().is_some() => COST_OF_INTRINSIC,
                _ => 1,
            };
            (cost, free) = (cost + size, free + usize::from(size == 0));
            if cost > self.allowance + bonus || free > MAX_PHIS {
                return None;
            }
        }
        Some(cost.saturating_sub(bonus))
    }

    /// Leads `sources` (sorted) to a copy of `block`, which jumps to `target` or else ends as the block does.
    pub(super) fn copy_for(&mut self, sources: &[Block], block: Block, target: Option<Block>) -> Block {
        let last = self.f.body.terminator(block).expect("a block has a terminator");
        if let Some(target) = target {
            self.shift_weights(sources, last, target);
        }
        let body = &mut *self.f.body;
        let copy = cfg::split_edges(body, sources, block);
        body.derive_name(copy, block, ".thread");
        let jump = body.terminator(copy).expect("the new block ends in a jump");
        let (mut mapper, insts) = (Mapper::default(), body.insts(block).collect::<SmallVec<[Inst; 16]>>());
        for &inst in insts.iter().filter(|&&inst| inst != last || target.is_none()) {
            match body.op(inst) {
                Op::Phi => mapper.set(inst, cfg::incoming(body, inst, copy)),
                _ => _ = mapper.copy(body, inst, Position::Before(jump)),
            }
        }
        cfg::set_edge_count(body, copy, block, 0);
        if let Some(target) = target {
            cfg::set_successor(body, jump, 0, target);
            body.set_location(jump, body.location(last));
            mapper.copy_records(body, last, jump);
        } else {
            body.erase(jump);
        }
        for to in body.successors(copy).collect::<cfg::Blocks>() {
            for phi in cfg::phis_of(body, to) {
                body.add_incoming(phi, mapper.get(cfg::incoming(body, phi, block)), copy);
            }
            self.lvi.guards.disturb(to);
        }
        self.lvi.guards.disturb(block);
        let joins: usize = insts.iter().map(|&inst| merge_with_copy(body, inst, &mapper, copy)).sum();
        self.copies_left = self.copies_left.saturating_sub(1 + joins / JOINS_IN_A_COPY);
        simplify_block(self.f, copy);
        if self.f.body.unique_predecessor(block).is_some() {
            simplify_block(self.f, block);
        }
        copy
    }

    /// Takes the runs that come from `sources` out of measured weights, where the branches above tell their share.
    fn shift_weights(&mut self, sources: &[Block], last: Inst, target: Block) -> Option<()> {
        let (f, block) = (&*self.f, self.f.body.block_of(last));
        let mut weights = f.weights(last).filter(|_| f.ctx.attachment(f.header.attachments, MdKind::PROF).is_some())?;
        require(!self.lvi.guards.is_stale(block))?;
        let top = self.lvi.guards.dominators.immediate(block)?;
        let (mut moved, mut all) = (0.0, 0.0);
        for from in cfg::distinct(f.body.predecessors(block)) {
            let frequency = frequency_below(f, top, from, block)?;
            all += frequency;
            moved += if sources.contains(&from) { frequency } else { 0.0 };
        }
        let mut excess = (weights.iter().sum::<u64>() as f64 * moved / all) as u64;
        for (weight, _) in weights.iter_mut().zip(f.body.successors(block)).filter(|edge| edge.1 == target) {
            let taken = excess.min(*weight);
            (*weight, excess) = (*weight - taken, excess - taken);
        }
        self.f.set_weights(last, &weights);
        Some(())
    }
}

/// How often an edge is taken for each run of `top`, if no join lies between them.
fn frequency_below(f: &Function, top: Block, mut from: Block, mut to: Block) -> Option<f64> {
    let mut frequency = 1.0;
    for _ in 0..MAX_WEIGHED_BRANCHES {
        let last = f.body.terminator(from)?;
        if chooser(f, last).is_some() {
            let weights = f.weights(last)?;
            let taken: u64 =
                weights.iter().zip(f.body.successors(from)).filter(|edge| edge.1 == to).map(|edge| edge.0).sum();
            frequency *= taken as f64 / weights.iter().sum::<u64>().max(1) as f64;
        }
        if from == top {
            return Some(frequency);
        }
        (from, to) = (f.body.unique_predecessor(from)?, from);
    }
    None
}

/// Gives the uses in other blocks the result of the instruction or of its copy, whichever ran. Says how many joins
/// that passed.
fn merge_with_copy(body: &mut Body, inst: Inst, mapper: &Mapper, copy: Block) -> usize {
    let block = body.block_of(inst);
    let outside: SmallVec<[Use; 8]> = body.uses(inst).filter(|&used| body.use_block(used) != block).collect();
    let mut variable = Variable::new(body.ty(inst));
    if !outside.is_empty() {
        variable.define(block, inst.into());
        variable.define(copy, mapper.get(inst));
        outside.into_iter().for_each(|used| variable.rewrite(body, used));
    }
    // A debug record may not cause a phi, but it takes one that its block has.
    for id in body.debug_users(inst) {
        let Some(home) = body.record_owner(id).map(|owner| body.block_of(owner)).filter(|&home| home != block) else {
            continue;
        };
        let phi = variable.phis.iter().find(|&&phi| body.is_placed(phi) && body.block_of(phi) == home);
        let new = phi.map_or(body.ctx().poison(body.ty(inst)).into(), |&phi| phi.into());
        body.update_record(id, |record| {
            record.all_values_mut().filter(|value| **value == inst).for_each(|value| *value = new)
        });
    }
    variable.phis.len()
}

/// Folds what the known phis make foldable, and erases what is then unused.
fn simplify_block(f: &mut Function, block: Block) {
    let insts: SmallVec<[Inst; 16]> = f.body.insts(block).collect();
    if f.body.unique_predecessor(block).is_some_and(|from| from != block) {
        cfg::fold_single_entry_phis(f.body, block);
    }
    for &inst in &insts {
        let is_candidate = f.body.is_placed(inst) && f.body.has_uses(inst) && f.body.op(inst) != Op::Phi;
        if is_candidate
            && f.is_removable(inst)
            && let Some(simpler) = Simplifier::new(f, inst).instruction(inst)
        {
            f.body.replace(inst, simpler);
        }
    }
    for &inst in insts.iter().rev() {
        if f.body.is_placed(inst) && f.is_dead(inst) {
            f.erase(inst);
        }
    }
}
