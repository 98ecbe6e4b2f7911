//! If-conversion: the lanes that run each block, and that take each edge.
//!
//! ```text
//! br %c, %then, %else            %then: select(%mask, %c, false)
//! %x = phi [%a, %then], ..   =>  %x = select(mask of that edge, %a, ..)
//! ```
//!
//! A condition may be poison in a lane that does not test it, which a `select` keeps out of the mask and an `and` would
//! not. So no lane of a mask is poison.

use hone_ir::{BinaryOp, Block, IntPredicate, Op, Type, Value};

use super::graph::Id;
use super::translate::Translator;
use super::{Refusal, ensure};

/// `None` stands for all lanes.
pub type Mask = Option<Id>;

impl Translator<'_, '_> {
    /// For each block of the loop, the first later one that every way from it to the latch passes.
    pub(super) fn post_dominators(&self) -> Result<Vec<usize>, Refusal> {
        let mut joins = vec![self.blocks.len(); self.blocks.len()];
        for (index, &block) in self.blocks.iter().enumerate().rev() {
            let inner = self.scev.f.body.successors(block).filter(|&next| next != self.shape.header);
            let mut join = None;
            for mut next in inner.filter_map(|next| self.positions.get(&next).copied()) {
                ensure(next > index, "it has a cycle within it")?;
                let mut other = join.unwrap_or(next);
                while other != next {
                    (next, other) = (joins[next.min(other)], next.max(other));
                }
                join = Some(next);
            }
            joins[index] = join.unwrap_or(self.blocks.len());
        }
        Ok(joins)
    }

    /// A block that always follows its dominator has that one's mask. Any other has the union of its edges.
    pub(super) fn block_mask(&mut self, block: Block, post_dominators: &[usize]) -> Mask {
        if block == self.shape.header {
            return None;
        }
        let above = self.positions[&self.scev.dominators.immediate(block)?];
        let own = self.positions[&block];
        let mut joins = std::iter::successors(Some(above), |&index| post_dominators.get(index).copied());
        if joins.find(|&index| index >= own) == Some(own) {
            return self.masks[above];
        }
        let mut sources: Vec<usize> =
            self.scev.f.body.predecessors(block).filter_map(|from| self.position(from)).collect();
        sources.sort_unstable();
        sources.dedup();
        let edges: Option<Vec<Id>> = sources.into_iter().map(|from| self.edge_mask(self.blocks[from], block)).collect();
        edges?.into_iter().reduce(|a, b| self.or(a, b))
    }

    pub(super) fn edge_mask(&mut self, from: Block, to: Block) -> Mask {
        if let Some(&known) = self.edge_masks.get(&(from, to)) {
            return known;
        }
        let mask = match (self.masks[self.positions[&from]], self.edge_condition(from, to)) {
            (Some(mask), Some(condition)) => {
                let never = self.node(Value::FALSE);
                Some(self.graph.apply(Op::Select, Type::I1, &[mask, condition, never]))
            }
            (mask, condition) => mask.or(condition),
        };
        self.edge_masks.insert((from, to), mask);
        mask
    }

    fn edge_condition(&mut self, from: Block, to: Block) -> Mask {
        let body = self.scev.f.body;
        // No iteration that is done in vectors takes an exit.
        if body.successors(from).all(|next| next == to || self.position(next).is_none()) {
            return None;
        }
        let branch = body.terminator(from)?;
        let tested = self.node(body.operand(branch, 0));
        if let Some((_, if_true, _)) = body.as_cond_br(branch) {
            return Some(if if_true == to { tested } else { self.not(tested) });
        }
        let is_default = body.switch_default(branch) == to;
        let mut any = None;
        // The default is taken unless a case that leads elsewhere is.
        for (case, _) in body.switch_cases(branch).filter(|&(_, target)| (target == to) != is_default) {
            let case = self.node(case.into());
            let is_case = self.graph.apply(Op::ICmp(IntPredicate::Eq), Type::I1, &[tested, case]);
            any = Some(any.map_or(is_case, |earlier| self.or(earlier, is_case)));
        }
        if is_default { any.map(|any| self.not(any)) } else { any }
    }

    fn or(&mut self, a: Id, b: Id) -> Id {
        self.graph.apply(Op::Binary(BinaryOp::Or), Type::I1, &[a, b])
    }

    pub(super) fn not(&mut self, condition: Id) -> Id {
        let always = self.node(Value::TRUE);
        self.graph.apply(Op::Binary(BinaryOp::Xor), Type::I1, &[condition, always])
    }
}
