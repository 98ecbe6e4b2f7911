//! The part of the control flow graph that a cut spans.
//!
//! It is entered at one place, which dominates all pinned instructions, and it is left once none of them can run
//! without coming by that place again. So each run of the function goes through it some number of times, and a proof for
//! one passage from any state covers them all.

use hone_ir::{Block, Body, Inst, Op, Set};

use super::change::Change;

pub(super) struct Region<'a> {
    change: &'a Change<'a>,
    pub entry: Block,
    /// The first landmark of the entry block that lies inside.
    first: Inst,
    pub blocks: Set<Block>,
}

/// Where control may go from some edges before it meets a block that the cut keeps.
#[derive(Default)]
pub(super) struct Way {
    pub targets: Vec<Block>,
    pub may_exit: bool,
    /// The blocks that it may pass through.
    pub skipped: Vec<Block>,
}

impl<'a> Region<'a> {
    pub fn new(change: &'a Change<'a>, pinned: &[Inst]) -> Region<'a> {
        let (before, dominators) = (change.before, change.dominators);
        let mut pending = Vec::new();
        for (inst, body) in change.versions(pinned.iter().copied()) {
            pending.push(body.block_of(inst));
            pending.extend(if body.op(inst) == Op::Phi { body.incoming_blocks(inst) } else { &[] });
        }
        pending.retain(|&block| dominators.is_reachable(block));
        let common = |a: Block, b: Block| dominators.common(a, b).expect("both can be reached");
        let entry = pending.iter().copied().reduce(common).expect("the root is pinned");
        let mut blocks = Set::from_iter([entry]);
        while let Some(block) = pending.pop() {
            if dominators.is_reachable(block) && blocks.insert(block) {
                pending.extend(before.predecessors(block));
            }
        }
        let at_entry = change.versions(pinned.iter().copied()).filter(|&(inst, body)| body.block_of(inst) == entry);
        let landmarks = at_entry.map(|(inst, body)| change.landmark(body, inst));
        let first = before.earliest(landmarks.chain(before.last(entry))).expect("a block has a terminator");
        Region { change, entry, first, blocks }
    }

    /// Whether an instruction of either body has run before the region is entered. It must dominate some part of it.
    pub fn follows(&self, inst: Inst) -> bool {
        let body = self.change.before;
        self.change.is_stable(inst)
            && (!self.blocks.contains(&body.block_of(inst))
                || body.block_of(inst) == self.entry && body.comes_before(inst, self.first))
    }

    /// The instructions of a block that lie inside.
    pub fn insts<'b>(&'b self, body: &'b Body, block: Block) -> impl Iterator<Item = Inst> + 'b {
        body.insts(block).filter(|&inst| !self.follows(inst))
    }

    pub fn way(&self, successors: impl Iterator<Item = Block>, kept: &Set<Block>) -> Way {
        let (mut way, mut seen) = (Way::default(), Set::default());
        let mut pending: Vec<Block> = successors.collect();
        way.may_exit = pending.is_empty();
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            if block == self.entry || !self.blocks.contains(&block) {
                way.may_exit = true;
            } else if kept.contains(&block) {
                way.targets.push(block);
            } else {
                // Skipped blocks may also loop for ever.
                way.may_exit = true;
                way.skipped.push(block);
                pending.extend(self.change.before.successors(block));
            }
        }
        way
    }

    /// Whether one passage may run one of these blocks twice.
    pub fn repeats(&self, kept: &Set<Block>) -> bool {
        let comes_back = |&block: &Block| {
            let successors = self.change.before.successors(block);
            block != self.entry && !self.way(successors, &Set::from_iter([block])).targets.is_empty()
        };
        kept.iter().any(comes_back)
    }
}
