//! Moves what only the code after a loop needs to the exits.
//!
//! ```text
//! loop { %y = mul %i, %i; .. }          loop { .. }
//! exit: %last = phi [%y, ..]      =>    exit: %last = mul (phi [%i, ..]), (phi [%i, ..])
//! ```
//!
//! Only the last run counted. The copy has the operands of that run, and the loop writes nothing that it reads.

use hone_analysis::Direction;
use hone_edit::cfg;
use hone_ir::{Block, Inst, Map, Op, Value};
use smallvec::SmallVec;

use super::Mover;

/// At how many places an instruction may be repeated, and over how many edges into each.
const MAX_COPIES: usize = 8;
const MAX_EDGES: usize = 32;

impl Mover<'_, '_> {
    /// Says whether anything was moved.
    pub(super) fn sink(&mut self) -> bool {
        let (mut has_moved, mut exported) = (false, Map::default());
        for index in (0..self.blocks.len()).rev() {
            let block = self.blocks[index];
            let mut next = self.f.body.last(block).filter(|_| self.is_own(block));
            while let Some(inst) = next {
                next = self.f.body.prev(inst);
                if self.f.is_dead(inst) {
                    self.f.erase(inst);
                } else if self.can_sink(inst) {
                    self.move_to_exits(inst, &mut exported);
                    has_moved = true;
                }
            }
        }
        has_moved
    }

    #[inline]
    fn can_sink(&self, inst: Inst) -> bool {
        let (body, legality) = (&*self.f.body, self.f.legality());
        let passes_it_out = |(count, user): (usize, Inst)| {
            let (block, inputs) = (body.block_of(user), body.operands(user));
            body.op(user) == Op::Phi
                && !self.loops.contains(self.of, block)
                && count < MAX_COPIES
                && inputs.len() <= MAX_EDGES
                && inputs.iter().all(|&input| input == inst)
                && body.predecessors(block).all(|source| self.loops.contains(self.of, source))
                && body.pad(block).is_none_or(|pad| matches!(body.op(pad), Op::LandingPad { .. }))
        };
        body.has_uses(inst)
            && body.users(inst).enumerate().all(passes_it_out)
            && self.only_computes(inst)
            && body.users(inst).all(|phi| legality.can_sink(inst, body.block_of(phi)))
            && legality.can_duplicate(inst)
            && body.operands(inst).iter().all(|&operand| operand.is_const() || legality.can_phi(operand))
            && self.reads_steady_memory(inst, Direction::Later)
    }

    /// `exported` holds the phis that were made to pass a value to an exit.
    fn move_to_exits(&mut self, inst: Inst, exported: &mut Map<(Value, Block), Inst>) {
        let mut copies = SmallVec::<[Inst; 2]>::new();
        loop {
            let Some(phi) = self.f.body.users(inst).next() else { break };
            let exit = self.f.body.block_of(phi);
            let copy = copies.iter().copied().find(|&copy| self.f.body.block_of(copy) == exit);
            let copy = copy.unwrap_or_else(|| self.copy_to_exit(inst, exit, exported));
            copies.push(copy);
            self.f.body.replace(phi, copy);
        }
        self.f.erase(inst);
        self.f.count("instructions sunk");
    }

    fn copy_to_exit(&mut self, inst: Inst, exit: Block, exported: &mut Map<(Value, Block), Inst>) -> Inst {
        let position = self.f.body.first_insertion(exit).expect("the exit is no funclet");
        let copy = self.f.clone_at(inst, position, self.kept_outside(inst));
        self.f.body.derive_name(copy, inst, ".sunk");
        self.f.drop_location(copy);
        for index in 0..self.f.body.operands(copy).len() {
            let operand = self.f.body.operand(copy, index);
            if !self.is_invariant(operand) {
                let phi = *exported.entry((operand, exit)).or_insert_with(|| {
                    let ty = self.f.body.ty(operand);
                    let sources = self.f.body.predecessors(exit).collect::<cfg::Blocks>();
                    cfg::new_phi(self.f.body, exit, ty, sources.into_iter().map(|source| (operand, source)))
                });
                self.f.body.replace_operand(copy, index, phi);
            }
        }
        copy
    }
}
