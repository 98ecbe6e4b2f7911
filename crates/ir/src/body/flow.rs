//! The control-flow graph, read from terminators and the use lists of blocks.

use super::walks::{Insts, Predecessors, Users, Uses};
use super::{Body, Position, link};
use crate::{Block, Const, Inst, Op, SideTable, Value};

impl Body {
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last(block).filter(|&last| self.op(last).is_terminator())
    }

    /// Every `ret`, in layout order.
    pub fn returns(&self) -> impl Iterator<Item = Inst> + '_ {
        self.blocks().filter_map(|block| self.last(block)).filter(|&last| self.op(last) == Op::Ret)
    }

    /// The target of each edge that leaves the block, in operand order.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone + '_ {
        // Only a terminator has blocks among its operands.
        self.last(block).map_or(&[][..], |last| self.operands(last)).iter().filter_map(|target| target.as_block())
    }

    /// The source of each edge that enters the block, so a block may come more than once.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        Predecessors(Users(Uses { body: self, next: self.block_row(block).first_use }))
    }

    /// The predecessor, if exactly one edge enters the block.
    #[inline]
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// The block that every entering edge comes from.
    pub fn unique_predecessor(&self, block: Block) -> Option<Block> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|&first| predecessors.all(|other| other == first))
    }

    /// The instructions that run before `start`, nearest first, as far as there is only one way. In a cycle of such
    /// blocks it has no end.
    #[inline]
    pub fn history(&self, mut start: Inst) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::from_fn(move || {
            start = self.prev(start).or_else(|| self.last(self.single_predecessor(self.block_of(start))?))?;
            Some(start)
        })
    }

    /// The successor, if exactly one edge leaves the block.
    pub fn single_successor(&self, block: Block) -> Option<Block> {
        let mut successors = self.successors(block);
        successors.next().filter(|_| successors.next().is_none())
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + '_ {
        Insts::<true> { body: self, next: self.block_row(block).first }
    }

    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        let row = self.block_row(block);
        let next = link(row.last_phi).map_or(row.first, |phi| self.row(Inst(phi)).next);
        Insts::<false> { body: self, next }.find(|&inst| self.op(inst) != Op::Phi)
    }

    /// The exception pad that opens the block.
    pub fn pad(&self, block: Block) -> Option<Inst> {
        self.first_non_phi(block).filter(|&inst| self.op(inst).is_pad())
    }

    /// The first place for an ordinary instruction. The block of a `catchswitch` has none.
    pub fn first_insertion(&self, block: Block) -> Option<Position> {
        match self.first_non_phi(block) {
            Some(inst) if matches!(self.op(inst), Op::CatchSwitch { .. }) => None,
            Some(inst) if self.op(inst).is_pad() => Some(Position::After(inst)),
            Some(inst) => Some(self.prev(inst).map_or(Position::Start(block), Position::After)),
            None => Some(Position::End(block)),
        }
    }

    /// The condition and both targets of a conditional branch.
    #[inline]
    pub fn as_cond_br(&self, inst: Inst) -> Option<(Value, Block, Block)> {
        let [condition, if_true, if_false] = self.matches(inst, Op::CondBr)?;
        Some((condition, if_true.as_block()?, if_false.as_block()?))
    }

    pub fn switch_default(&self, switch: Inst) -> Block {
        self.operand(switch, 1).as_block().expect("a switch has a default")
    }

    pub fn switch_cases(&self, switch: Inst) -> impl ExactSizeIterator<Item = (Const, Block)> + Clone + '_ {
        self.operands(switch)[2..]
            .chunks_exact(2)
            .map(|case| case[0].as_const().zip(case[1].as_block()).expect("a case is a constant and a block"))
    }

    /// Where an `invoke`, `cleanupret` or `catchswitch` unwinds to inside the function.
    pub fn unwind_target(&self, inst: Inst) -> Option<Block> {
        match self.def(inst) {
            (Op::Invoke(_), [.., unwind, _]) => unwind.as_block(),
            (Op::CleanupRet | Op::CatchSwitch { has_unwind: true }, [_, unwind, ..]) => unwind.as_block(),
            _ => None,
        }
    }

    /// Where an `invoke` or `callbr` goes on when it returns.
    pub fn normal_target(&self, call: Inst) -> Option<Block> {
        self.operands(call).iter().find_map(|operand| operand.as_block())
    }

    /// Renames a predecessor in every phi of `block`.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut current = self.first(block);
        while let Some(phi) = current.filter(|&inst| self.op(inst) == Op::Phi) {
            let mut start = 0;
            while let Some(index) = self.incoming_index(phi, old, start) {
                self.set_incoming_block(phi, index, new);
                start = index + 1;
            }
            current = self.next(phi);
        }
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> Vec<Block> {
        let entry = self.entry();
        let mut seen = SideTable::<Block, bool>::with_len(self.block_bound());
        seen[entry] = true;
        let mut order = Vec::with_capacity(self.block_bound());
        let mut stack = Vec::with_capacity(self.block_count.min(64));
        stack.push((entry, self.successors(entry)));
        while let Some((block, successors)) = stack.last_mut() {
            if let Some(next) = successors.find(|&next| !seen[next]) {
                seen[next] = true;
                stack.push((next, self.successors(next)));
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();
        order
    }
}
