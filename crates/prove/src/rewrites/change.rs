//! What one rewrite did, found by comparing two bodies. Nothing that the fold says of itself is trusted.

use hone_analysis::Dominators;
use hone_ir::{Block, Body, Handle, Inst, Map, Op, Set, Value};

use super::{Cutting, Rewrite};

pub(super) struct Change<'a> {
    pub rewrite: &'a Rewrite<'a>,
    pub before: &'a Body,
    pub after: &'a Body,
    pub dominators: &'a Dominators,
    /// The instructions that are new, erased, moved or edited, and the one that was visited.
    pub changed: Vec<Inst>,
    moved: Set<Inst>,
    /// The values whose users all use another instead. That alone does not make a user changed.
    replaced: Map<Value, Value>,
}

pub(super) fn holds(body: &Body, inst: Inst) -> bool {
    inst.index() < body.row_count() && body.is_placed(inst)
}

impl<'a> Change<'a> {
    pub fn new(rewrite: &'a Rewrite<'a>, dominators: &'a Dominators) -> Cutting<Change<'a>> {
        let (before, after) = (rewrite.before, rewrite.after);
        if before.block_bound() != after.block_bound() || before.block_count() != after.block_count() {
            return Err("it adds or removes a block");
        }
        let (changed, moved, replaced) = Default::default();
        let mut change = Change { rewrite, before, after, dominators, changed, moved, replaced };
        let mut suspects = vec![rewrite.root];
        for &block in dominators.reverse_post_order() {
            if !before.insts(block).eq(after.insts(block)) {
                change.find_moves(block);
                suspects.extend(after.insts(block).filter(|&inst| !holds(before, inst)));
            }
            let differs = |&inst: &Inst| !change.is_stable(inst) || change.is_edited(inst);
            suspects.extend(before.insts(block).filter(differs));
        }
        for &inst in suspects.iter().filter(|&&inst| holds(before, inst) && !holds(after, inst)) {
            change.replaced.extend(change.replacement(inst).map(|new| (inst.into(), new)));
        }
        let mut seen = Set::default();
        suspects.retain(|&inst| inst == rewrite.root || !change.is_stable(inst) || change.is_edited(inst));
        suspects.retain(|&inst| seen.insert(inst));
        change.changed = suspects;
        change.require_same_edges()?;
        Ok(change)
    }

    fn find_moves(&mut self, block: Block) {
        let (before, after) = (self.before, self.after);
        let survivors = |body: &Body| -> Vec<Inst> {
            body.insts(block).filter(|&inst| holds(before, inst) && holds(after, inst)).collect()
        };
        let [mut old, mut new] = [before, after].map(survivors);
        self.moved.extend(old.extract_if(.., |inst| after.block_of(*inst) != block));
        self.moved.extend(new.extract_if(.., |inst| before.block_of(*inst) != block));
        let misplaced = |&index: &usize| old[index] != new[index];
        if let Some((first, last)) = (0..old.len()).find(misplaced).zip((0..old.len()).rfind(misplaced)) {
            self.moved.extend(&old[first..=last]);
        }
    }

    /// The one value that the surviving users of an erased instruction have in its place.
    fn replacement(&self, old: Inst) -> Option<Value> {
        let (before, after) = (self.before, self.after);
        let uses = before.uses(old).filter(|&used| holds(after, before.user(used)));
        let mut values = uses.map(|used| after.operands(before.user(used)).get(before.operand_index(used)).copied());
        let first = values.next()??;
        (after.ty(first) == before.ty(old) && values.all(|value| value == Some(first))).then_some(first)
    }

    #[inline]
    fn is_edited(&self, inst: Inst) -> bool {
        let (before, after) = (self.before, self.after);
        let (old, new) = (before.view(inst), after.view(inst));
        let is_replaced = || {
            let operands = old.operands.iter().map(|operand| self.replaced.get(operand).unwrap_or(operand));
            operands.eq(new.operands)
        };
        (old.op, old.ty, old.flags) != (new.op, new.ty, new.flags)
            || old.operands != new.operands && !is_replaced()
            || before.attachments(inst) != after.attachments(inst)
            || old.op == Op::Phi && before.incoming_blocks(inst) != after.incoming_blocks(inst)
    }

    fn require_same_edges(&self) -> Cutting<()> {
        for (inst, body) in self.versions(self.changed.iter().copied()) {
            let successors = |side: &Body| side.successors(body.block_of(inst)).collect::<Set<Block>>();
            let is_same = || self.is_stable(inst) && successors(self.before) == successors(self.after);
            if body.op(inst).is_terminator() && !is_same() {
                return Err("it replaces a terminator");
            }
        }
        Ok(())
    }

    /// Whether both bodies have the instruction, in the same place.
    #[inline]
    pub fn is_stable(&self, inst: Inst) -> bool {
        holds(self.before, inst) && holds(self.after, inst) && (self.moved.is_empty() || !self.moved.contains(&inst))
    }

    /// Each instruction with each body that has it.
    pub fn versions(&self, insts: impl Iterator<Item = Inst>) -> impl Iterator<Item = (Inst, &'a Body)> {
        let bodies = [self.before, self.after];
        insts.flat_map(move |inst| bodies.map(|body| (inst, body))).filter(|&(inst, body)| holds(body, inst))
    }

    /// What the driver, which has yet to replace the root, will make of an operand in the second body.
    pub fn committed(&self, value: Value) -> Value {
        let Rewrite { root, value: result, .. } = *self.rewrite;
        if value == root && holds(self.after, root) { result } else { value }
    }

    /// What the unchanged users of a value use after the rewrite.
    pub fn successor(&self, value: Value) -> Value {
        self.committed(self.replaced.get(&value).copied().unwrap_or(value))
    }

    /// Whether the driver will erase the root.
    pub fn drops_root(&self) -> bool {
        let Rewrite { module, root, value, .. } = *self.rewrite;
        value != root && holds(self.after, root) && !module.has_side_effects(self.after, root)
    }

    /// The first stable instruction from `inst` on that is no phi. It names a place in both bodies.
    pub fn landmark(&self, body: &Body, inst: Inst) -> Inst {
        let mut rest = std::iter::successors(Some(inst), |&inst| body.next(inst));
        rest.find(|&inst| self.is_stable(inst) && body.op(inst) != Op::Phi).expect("terminators are stable")
    }

    /// The landmark from which on both bodies have computed a value of the first.
    pub fn place_after(&self, inst: Inst) -> Inst {
        let after = |body: &Body| self.landmark(body, body.next(inst).expect("it is no terminator"));
        let old = after(self.before);
        let Some(new) = self.moved.contains(&inst).then(|| after(self.after)) else { return old };
        let [from, to] = [old, new].map(|inst| self.before.block_of(inst));
        let is_later =
            if from == to { self.before.comes_before(old, new) } else { self.dominators.dominates(from, to) };
        if is_later { new } else { old }
    }
}
