//! Moves what is the same in every round to before the loop.

use hone_analysis::memory_ssa::{Conduct, classify};
use hone_analysis::{Direction, Extent, Origin};
use hone_edit::Keep;
use hone_ir::{BinaryOp, Inst, Intrinsic, Map, ModRef, Op, Position, Set};

use super::Mover;
use super::certainty::FirstRound;
use crate::key::Key;
use crate::speculate::can_load_at;

/// How sure an instruction is to run in the first round.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing {
    Doubtful,
    Certain,
    /// And nothing that can be seen happens before it.
    First,
}

impl Mover<'_, '_> {
    /// Gives the loads and stores that stay in the loop and are sure to run.
    pub(super) fn hoist(&mut self) -> Set<Inst> {
        let (mut round, mut has_acted) = (FirstRound::new(self.blocks[0]), false);
        let (mut certain, mut hoisted) = (Set::default(), Map::default());
        for index in 0..self.blocks.len() {
            let block = self.blocks[index];
            let (is_reached, is_own) = (round.enter(block), self.is_own(block));
            let mut next = self.f.body.first(block).filter(|_| is_own || !round.may_have_ended);
            while let Some(inst) = next {
                next = self.f.body.next(inst);
                let standing = match is_reached && !round.may_have_ended {
                    false => Standing::Doubtful,
                    true if has_acted => Standing::Certain,
                    true => Standing::First,
                };
                if is_own && self.can_hoist(inst, standing) {
                    self.move_out(inst, standing, &mut hoisted);
                } else if is_own && self.may_speculate && self.reassociate(inst).is_some() {
                    self.f.count("operations regrouped");
                } else if let Some(Conduct { writes, may_stop }) =
                    (!round.may_have_ended).then(|| classify(self.f.view(), inst)).flatten()
                {
                    certain.extend((standing >= Standing::Certain).then_some(inst));
                    has_acted |= writes || self.f.body.op(inst).access().is_some_and(|access| access.volatile);
                    round.may_have_ended |= may_stop;
                }
            }
            self.leave(&mut round, block);
        }
        certain
    }

    #[inline]
    fn can_hoist(&self, inst: Inst, standing: Standing) -> bool {
        let body = &*self.f.body;
        if !body.operands(inst).iter().all(|&operand| operand.as_block().is_none() && self.is_invariant(operand)) {
            return false;
        }
        match (body.op(inst), body.intrinsic(inst)) {
            (_, Some(Intrinsic::Guard)) => standing == Standing::First && self.f.legality().can_hoist(inst),
            (_, Some(Intrinsic::Assume)) => standing >= Standing::Certain && self.f.legality().can_hoist(inst),
            (Op::Store(access), _) => {
                access.is_unordered() && standing >= Standing::Certain && self.is_only_write(inst)
            }
            _ => {
                self.only_computes(inst)
                    && self.f.legality().can_hoist(inst)
                    && self.can_run_early(inst, standing)
                    && self.reads_steady_memory(inst, Direction::Earlier)
                    && self.are_captures_known(inst)
            }
        }
    }

    fn can_run_early(&self, inst: Inst, standing: Standing) -> bool {
        let body = &*self.f.body;
        match (standing, body.def(inst)) {
            (Standing::First, _) => true,
            (Standing::Certain, _) => self.f.module.always_continues(body, inst),
            _ if !self.may_speculate => false,
            (_, (Op::Load(access), &[pointer])) => {
                can_load_at(self.f, self.entry, pointer, body.ty(inst), access.align)
            }
            (_, (Op::Binary(BinaryOp::UDiv | BinaryOp::URem), &[_, divisor])) if !divisor.is_const() => {
                let facts = self.f.facts_at(self.entry);
                facts.is_non_zero(divisor) && facts.is_well_defined(divisor)
            }
            _ => self.f.legality().can_speculate(inst, self.entry),
        }
    }

    /// Whether nothing else in the loop writes what a store does, or can read it before the store has run.
    fn is_only_write(&self, store: Inst) -> bool {
        let (body, memory, Some(location)) = (&*self.f.body, self.memory(), self.location(store)) else { return false };
        let conflicts = |other: Inst| {
            let follows = self.dominators.available_at(body, store.into(), other);
            let asked = if follows { ModRef::WRITE } else { ModRef::all() };
            other != store && memory.affects(other, &location, asked, Direction::Earlier)
        };
        !self.any_of(&self.effects.writes, conflicts)
            && !self.any_of(&self.effects.reads, conflicts)
            && self.are_captures_known(store)
    }

    /// The objects that may escape through an instruction.
    fn captured_objects(&self, inst: Inst) -> impl Iterator<Item = hone_analysis::Object> {
        let body = &*self.f.body;
        let operands = match body.def(inst) {
            (Op::Load(_) | Op::Gep(_) | Op::ICmp(_) | Op::Select, _) => &[],
            (Op::Store(_), operands) => &operands[..1],
            (_, operands) => operands,
        };
        let pointers = operands.iter().filter(|&&operand| self.f.ctx.scalar(body.ty(operand)).is_pointer());
        pointers.flat_map(|&pointer| self.memory().locate(pointer, Extent::Anywhere).objects())
    }

    /// To move a capture is to change when its object escapes, so the object must be known.
    fn are_captures_known(&self, inst: Inst) -> bool {
        self.captured_objects(inst).all(|object| object.origin != Origin::Unknown)
    }

    fn move_out(&mut self, inst: Inst, standing: Standing, hoisted: &mut Map<Key, Inst>) {
        self.f.count("instructions hoisted");
        self.captured_objects(inst)
            .filter(|object| object.origin.is_local())
            .for_each(|object| self.aliases.forget_escape(object.value));
        let keep = if standing == Standing::Doubtful { Keep::SAME_RESULT } else { self.kept_outside(inst) };
        self.f.hoist(inst, Position::Before(self.entry), keep);
        self.f.drop_location(inst);
        // Two arms of a branch often compute one address, and promotion must see that they do.
        if !matches!(self.f.body.op(inst), Op::Load(_) | Op::Store(_) | Op::Call(_)) {
            let kept = *hoisted.entry(Key::of(self.f.body, inst)).or_insert(inst);
            if kept != inst {
                self.f.reuse(kept, inst);
                self.f.body.replace(inst, kept);
            }
        }
    }
}
