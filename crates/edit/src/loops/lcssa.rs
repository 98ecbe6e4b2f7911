//! `lcssa`: lets a value leave its loop only through a phi on an exit edge.
//!
//! ```text
//! loop: %x = ...                  loop: %x = ...
//! done: use %x              =>    done: %x.lcssa = phi [%x, %loop]
//!                                       use %x.lcssa
//! ```
//!
//! Every entry of the phi is the value itself. Whoever copies the loop then has only these phis to mend.

use hone_analysis::{Dominators, FunctionView, Loop, LoopInfo};
use hone_ir::{Block, Body, Inst, Map, Op, SideTable, Use, Value};
use smallvec::SmallVec;

use crate::{Function, cfg, require};

/// A longer search up the dominator tree makes it worth finding leaps.
const MAX_PLAIN_STEPS: u32 = 16;

/// Leaves the CFG as it is. Tokens, `swifterror` slots and the operands of lifetime markers cannot pass through a phi,
/// and stay as they are. A use in unreachable code becomes poison.
pub fn lcssa(f: &mut Function<'_>) {
    let loops = f.loops();
    if loops.is_empty() || f.loop_forms.closed == Some(f.body.version()) {
        return;
    }
    let dominators = f.dominators();
    let mut closer =
        Closer { loops: &loops, dominators: &dominators, leaps: SideTable::default(), pending: Vec::new() };
    for &block in loops.all_blocks() {
        let body = &*f.body;
        let own = loops.loop_of(block).expect("the block is in a loop");
        let is_outside = |used: Use| {
            let place = body.use_block(used);
            place != block && !loops.contains(own, place)
        };
        closer.pending.extend(body.insts(block).filter(|&inst| body.uses(inst).any(is_outside)));
        while let Some(inst) = closer.pending.pop() {
            closer.close(f, inst);
        }
    }
    f.loop_forms.closed = Some(f.body.version());
}

/// Whether LCSSA form covers every use of the result. Tokens and the operands of lifetime markers pass no phi.
pub fn is_closed(f: FunctionView<'_>, inst: Inst) -> bool {
    !matches!(f.body.op(inst), Op::Alloca { .. }) && f.legality().can_phi(inst)
}

/// Gives the debug records that name an instruction the value, if any, that stands for it in their block.
pub fn redirect_records(body: &mut Body, inst: Inst, mut value_in: impl FnMut(Block) -> Option<Value>) {
    for id in body.debug_users(inst) {
        if let Some(new) = body.record_owner(id).and_then(|owner| value_in(body.block_of(owner))) {
            body.update_record(id, |record| {
                record.all_values_mut().filter(|value| **value == inst).for_each(|value| *value = new);
            });
        }
    }
}

fn escaping_uses<'a>(body: &'a Body, loops: &'a LoopInfo, inst: Inst) -> impl Iterator<Item = Use> + 'a {
    let own = loops.loop_of(body.block_of(inst));
    body.uses(inst).filter(move |&used| {
        own.is_some_and(|own| !loops.contains(own, body.use_block(used))) && !body.is_lifetime_marker(body.user(used))
    })
}

struct Closer<'a> {
    loops: &'a LoopInfo,
    dominators: &'a Dominators,
    /// For each block, a dominator at such a distance that a search up the tree takes logarithmic time.
    leaps: SideTable<Block, Option<Block>>,
    pending: Vec<Inst>,
}

impl Closer<'_> {
    /// A loop's gates are the blocks outside it whose immediate dominator is inside. Control cannot go round the loop
    /// between a gate and a block under it, so only gates need phis, however far away a use is.
    fn gate_above(&mut self, of: Loop, mut block: Block) -> Option<Block> {
        let (loops, dominators, header) = (self.loops, self.dominators, self.loops.header(of));
        let is_beyond = |&block: &Block| dominators.dominates(header, block) && !loops.contains(of, block);
        require(dominators.is_reachable(block) && is_beyond(&block))?;
        let mut steps = 0;
        while let Some(above) = dominators.immediate(block).filter(is_beyond) {
            steps += 1;
            if steps == MAX_PLAIN_STEPS && self.leaps.is_unused() {
                self.find_leaps();
            }
            block = self.leaps[block].filter(is_beyond).unwrap_or(above);
        }
        Some(block)
    }

    /// Two leaps of one length, after a step, make a longer one.
    fn find_leaps(&mut self) {
        let dominators = self.dominators;
        for &block in dominators.preorder() {
            let leap = |from: Block| self.leaps[from].unwrap_or(from);
            let length = |from: Block| dominators.depth(from) - dominators.depth(leap(from));
            let above = dominators.immediate(block);
            self.leaps[block] =
                above.map(|above| if length(above) == length(leap(above)) { leap(leap(above)) } else { above });
        }
    }

    fn close(&mut self, f: &mut Function<'_>, inst: Inst) {
        let uses: SmallVec<[Use; 8]> = escaping_uses(f.body, self.loops, inst).collect();
        let (is_fixed, body) = (!f.legality().can_phi(inst), &mut *f.body);
        let Some(own) = self.loops.loop_of(body.block_of(inst)).filter(|_| !uses.is_empty() && !is_fixed) else {
            return;
        };
        let (mut phis, mut next) = (Map::default(), self.pending.len());
        for used in uses {
            let value = self.value_in(body, own, inst, body.use_block(used), &mut phis);
            body.replace_use(used, value);
        }
        while let Some(&phi) = self.pending.get(next) {
            next += 1;
            for from in body.predecessors(body.block_of(phi)).collect::<cfg::Blocks>() {
                let value = self.value_in(body, own, inst, from, &mut phis);
                body.add_incoming(phi, value, from);
            }
        }
        redirect_records(body, inst, |block| phis.get(&self.gate_above(own, block)?).map(|&phi| phi.into()));
    }

    /// What stands for `inst` in a block. A new phi is left empty, and pending: it may be in another loop.
    fn value_in(&mut self, body: &mut Body, own: Loop, inst: Inst, block: Block, phis: &mut Map<Block, Inst>) -> Value {
        if self.loops.contains(own, block) {
            return inst.into();
        }
        let Some(gate) = self.gate_above(own, block) else { return body.ctx().poison(body.ty(inst)).into() };
        Value::from(*phis.entry(gate).or_insert_with(|| {
            let phi = cfg::new_phi(body, gate, body.ty(inst), []);
            body.derive_name(phi, inst, ".lcssa");
            self.pending.push(phi);
            phi
        }))
    }
}
