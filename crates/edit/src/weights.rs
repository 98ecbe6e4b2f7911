//! Edits of branch weights, which say how often each edge or each arm of a select is taken, and of the counts of calls.

pub use hone_analysis::profile::Weights;
use hone_analysis::profile::{self, BRANCH_WEIGHTS};
use hone_ir::{Block, Body, Inst, Md, MdKind, Type};

use crate::Function;

/// The part of some code's runs that a copy of it takes.
#[derive(Clone, Copy)]
pub struct Share {
    part: u64,
    whole: u64,
}

impl Share {
    /// At most all of them.
    pub fn new(part: u64, whole: u64) -> Share {
        Share { part: part.min(whole), whole: whole.max(1) }
    }

    pub fn of(self, count: u64) -> u64 {
        (u128::from(count) * u128::from(self.part) / u128::from(self.whole)) as u64
    }

    /// Scales the measured counts of all calls in some blocks.
    pub fn scale_blocks(self, body: &mut Body, blocks: impl Iterator<Item = Block>) {
        let insts: Vec<Inst> = blocks.flat_map(|block| body.insts(block)).collect();
        insts.into_iter().for_each(|inst| self.scale_counts(body, inst));
    }

    /// Scales the measured counts of a call. The weights of a branch are only a ratio, and stay.
    pub(crate) fn scale_counts(self, body: &mut Body, inst: Inst) {
        let (ctx, is_call) = (body.ctx(), body.op(inst).call_site().is_some());
        let Some(old) = body.metadata(inst, MdKind::PROF).filter(|_| is_call) else { return };
        let mut operands: Vec<Md> = ctx.md_operands(old).to_vec();
        for index in profile::count_positions(ctx, old) {
            if let Some(count) = ctx.md_as_int(operands[index]).filter(|count| count.width() <= 64) {
                operands[index] = ctx.md_const(ctx.uint(Type::int(count.width()), self.of(count.low_u64())));
            }
        }
        let new = ctx.tuple(&operands);
        body.set_metadata(inst, MdKind::PROF, Some(new));
    }
}

impl Function<'_> {
    /// One weight for each successor, or two for a select. Each is below 2^32.
    pub fn weights(&self, inst: Inst) -> Option<Weights> {
        profile::branch_weights(self.body, inst)
    }

    /// Sets weights of any size, scaled down to fit. Weights that are all zero say nothing and are left out.
    pub fn set_weights(&mut self, inst: Inst, weights: &[u64]) {
        let (ctx, largest) = (self.ctx, weights.iter().copied().max().unwrap_or(0));
        let shift = 32u32.saturating_sub(largest.leading_zeros());
        let numbers = weights.iter().map(|weight| ctx.md_const(ctx.uint(Type::I32, weight >> shift)));
        let node = (largest > 0)
            .then(|| ctx.tuple(&std::iter::once(ctx.md_string(BRANCH_WEIGHTS)).chain(numbers).collect::<Vec<_>>()));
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

    /// Whether the only way into a block is the other outcome of a predictable branch.
    pub fn is_unlikely(&self, block: Block) -> bool {
        self.body.single_predecessor(block).and_then(|from| self.body.last(from)).is_some_and(|branch| {
            let targets = self.body.as_cond_br(branch).zip(self.predictable_outcome(branch));
            targets.is_some_and(|((_, if_true, _), likely)| likely != (if_true == block))
        })
    }
}
