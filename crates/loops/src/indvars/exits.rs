//! Decides a loop's exits before it runs.
//!
//! ```text
//! for i in 0..n:                         %fails = icmp ult %len, %n
//!   if i >= len: panic             =>    for i in 0..n:
//!   sum += a[i]                            if %fails: panic       ; the loop only reads, so it may as well fail at once
//! ```

use hone_analysis::LoopShape;
use hone_analysis::scev::{Comparison, ExitCount, Term};
use hone_edit::require;
use hone_ir::{Block, Inst, IntPredicate};

use super::{CHEAP, Simplifier};
use crate::rounds::end_of;
use crate::truth;
use hone_edit::loops::Expander;

/// How many counts of other exits one exit is compared with.
const MAX_RIVALS: usize = 8;
/// What it may cost to work out the count of an exit before its loop.
const MAX_COUNT_COST: u32 = 3 * CHEAP;

impl Simplifier<'_, '_> {
    /// In a loop that never goes round, every induction variable is its start.
    pub(super) fn fold_single_iteration(&mut self, shape: &LoopShape) -> bool {
        let exits = self.scev().exit_counts(shape.id);
        let Some(exit) = exits.iter().find(|exit| exit.limits.iter().any(|&limit| self.scev().is_zero(limit))) else {
            return false;
        };
        if let Some((_, stays)) = self.scev().staying_condition(shape.id, exit.branch) {
            self.set_condition(exit.branch, truth(!stays));
        }
        for iv in self.scev().induction_variables(shape.id) {
            self.replace(iv.phi, iv.start, "induction variables of one iteration");
        }
        for inst in self.loops.insts(self.f.body, shape.id).collect::<Vec<Inst>>() {
            self.simplify_locally(inst, "instructions of one iteration");
        }
        true
    }

    /// Folds the exits that another is always taken before.
    pub(super) fn fold_exits(&mut self, shape: &LoopShape) {
        let exits = self.scev().exit_counts(shape.id);
        for (index, exit) in exits.iter().enumerate() {
            let Some((own, (condition, stays))) = exit.exact.zip(self.scev().staying_condition(shape.id, exit.branch))
            else {
                continue;
            };
            let others = exits.iter().enumerate().filter(|other| other.0 != index && !condition.is_const());
            let is_never_taken = others
                .flat_map(|(at, other)| other.limits.iter().map(move |&limit| (at, limit)))
                .take(MAX_RIVALS)
                .any(|(at, limit)| {
                    let width = self.scev().width(own).max(self.scev().width(limit));
                    let [limit, own] = [limit, own].map(|count| self.scev().resize(count, width, false));
                    let sooner = Comparison::of_terms(
                        if at < index { IntPredicate::Ule } else { IntPredicate::Ult },
                        limit,
                        own,
                    );
                    self.scev().prover(shape.entry(self.f.body)).proves(sooner)
                });
            if is_never_taken {
                self.set_condition(exit.branch, truth(stays));
                self.f.count("exits never taken");
            }
        }
    }

    /// In a loop that only reads, an exit that passes on no value may as well be taken in the first iteration.
    pub(super) fn predicate_exits(&mut self, shape: &LoopShape) {
        if self.loops.height(shape.id) > 0 || self.loops.has_irreducible_cycle() || self.has_side_effects(shape) {
            return;
        }
        let Some((exits, last)) = self.live_exits(shape) else { return };
        let (entry, expander) = (shape.entry(self.f.body), self.count_expander(shape, &exits[0]));
        let mut made = Vec::new();
        for (index, exit) in exits.iter().enumerate() {
            let body = &*self.f.body;
            let Some(((_, stays), own)) = self.scev().staying_condition(shape.id, exit.branch).zip(exit.exact) else {
                return;
            };
            let target: Block = body.operand(exit.branch, if stays { 2 } else { 1 }).as_block().expect("a target");
            let from = body.block_of(exit.branch);
            let is_fixed = |phi| {
                body.incoming_value(phi, from).is_some_and(|value| self.loops.is_invariant(body, shape.id, value))
            };
            if !body.phis(target).all(is_fixed) {
                return;
            }
            // If no earlier exit is taken, the last is.
            let new = if index + 1 == exits.len() || own == last {
                truth(!stays)
            } else {
                let own = self.scev().resize(own, self.scev().width(last), false);
                let is_cheap = [own, last].iter().all(|&count| expander.can_afford(self.scev(), count, MAX_COUNT_COST));
                if !is_cheap {
                    return;
                }
                let [own, last] = [own, last].map(|count| expander.make(self.f, self.cache, count, &mut made));
                self.f.before(entry).icmp(IntPredicate::Eq.inverse_if(stays), own, last)
            };
            self.set_condition(exit.branch, new);
            self.f.count("exits predicated");
            if new == truth(!stays) {
                for iv in self.scev().induction_variables(shape.id) {
                    self.replace(iv.phi, iv.start, "induction variables of one iteration");
                }
                return;
            }
        }
    }

    /// The exits that may be taken and the loop's last iteration, if each of them has a count.
    fn live_exits(&self, shape: &LoopShape) -> Option<(Vec<ExitCount>, Term)> {
        let (body, mut exits) = (&*self.f.body, self.scev().exit_counts(shape.id).to_vec());
        exits.retain(|exit| !self.is_never_taken(shape, exit.branch));
        let counts: Vec<Term> = exits.iter().map(|exit| exit.exact).collect::<Option<_>>()?;
        let is_live = |edge: &(Block, Block)| !self.is_never_taken(shape, end_of(body, edge.0));
        require(self.loops.exit_edges(body, shape.id).filter(is_live).count() == exits.len())?;
        Some((exits, self.scev().earliest(&counts)?))
    }

    /// Writes before the loop, and reuses what the exit and the branch around the loop test.
    pub(super) fn count_expander(&self, shape: &LoopShape, exit: &ExitCount) -> Expander {
        let body = &*self.f.body;
        let expander = Expander::before(shape.entry(body)).trusting(self.scev(), body.operand(exit.branch, 0));
        // What an earlier loop computes may be used only through the phis of its exits.
        let is_around =
            |&from: &Block| self.loops.loop_of(from).is_none_or(|of| self.loops.contains(of, shape.preheader));
        let above = body.single_predecessor(shape.preheader).filter(is_around);
        match above.and_then(|from| body.as_cond_br(end_of(body, from))) {
            Some((guard, ..)) => expander.trusting(self.scev(), guard),
            None => expander,
        }
    }
}
