//! Branch weights: how often each edge of a terminator, or each arm of a select, is taken.

use hone_ir::{Inst, Md, MdKind, Op, Type};
use smallvec::SmallVec;

use crate::Function;

const TAG: &[u8] = b"branch_weights";

pub type Weights = SmallVec<[u64; 2]>;

impl Function<'_> {
    /// One weight for each successor, or two for a select. Each is below 2^32.
    pub fn weights(&self, inst: Inst) -> Option<Weights> {
        let (&tag, rest) = self.ctx.md_operands(self.body.metadata(inst, MdKind::PROF)?).split_first()?;
        let number = |&weight: &Md| Some(self.ctx.md_as_int(weight)?.limited(u32::MAX).into());
        let weights: Weights = rest.iter().filter_map(number).collect();
        let targets = self.body.operands(inst).iter().filter(|operand| operand.as_block().is_some());
        let expected = if self.body.op(inst) == Op::Select { 2 } else { targets.count() };
        (self.ctx.md_as_bytes(tag) == Some(TAG) && weights.len() == expected).then_some(weights)
    }

    /// Sets weights of any size, scaled down to fit. Weights that are all zero say nothing and are left out.
    pub fn set_weights(&mut self, inst: Inst, weights: &[u64]) {
        let (ctx, largest) = (self.ctx, weights.iter().copied().max().unwrap_or(0));
        let shift = 32u32.saturating_sub(largest.leading_zeros());
        let numbers = weights.iter().map(|weight| ctx.md_const(ctx.uint(Type::I32, weight >> shift)));
        let node =
            (largest > 0).then(|| ctx.tuple(&std::iter::once(ctx.md_string(TAG)).chain(numbers).collect::<Vec<_>>()));
        self.body.set_metadata(inst, MdKind::PROF, node);
    }

    /// Exchanges the targets of a conditional branch, or the arms of a select, with their weights.
    pub fn swap_outcomes(&mut self, inst: Inst) {
        if let Some(&[if_true, if_false]) = self.weights(inst).as_deref() {
            self.set_weights(inst, &[if_false, if_true]);
        }
        self.body.swap_operands(inst, 1, 2);
    }

    /// The outcome that a conditional branch has at least 99 times in 100.
    pub fn predictable_outcome(&self, branch: Inst) -> Option<bool> {
        let &[if_true, if_false] = &self.weights(branch)?[..] else { return None };
        let is_lopsided = if_true.max(if_false) > 99 * if_true.min(if_false);
        (is_lopsided && self.body.metadata(branch, MdKind::UNPREDICTABLE).is_none()).then_some(if_true > if_false)
    }
}
