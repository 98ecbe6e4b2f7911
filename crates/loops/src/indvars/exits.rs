//! Folds and rewrites the tests of a loop's exits, which LLVM calls linear function test replacement (LFTR).
//!
//! ```text
//! %next = add nsw %i, 1                  %next = add nsw %i, 1
//! %more = icmp slt %next, %n       =>    %more = icmp ne %next, %n        ; where the loop is entered with %i < %n
//! ```
//!
//! The exit's count tells the value that the IV has when the exit is taken, and has in no earlier iteration.

use hone_analysis::LoopShape;
use hone_analysis::pattern::as_icmp;
use hone_analysis::scev::{Comparison, ExitCount, InductionVariable, Term};
use hone_edit::require;
use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::{CHEAP, Simplifier, no_wrap_flag};
use crate::truth;
use hone_edit::loops::Expander;

/// How many counts of other exits one exit is compared with.
const MAX_RIVALS: usize = 8;
/// How many induction variables are tried for one test.
const MAX_IVS: usize = 4;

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
        for inst in self.own_insts(shape) {
            let simpler = hone_simplify::Simplifier::new(self.f, inst).instruction(inst);
            let is_local = |new: &Value| new.is_const() || self.f.body.operands(inst).contains(new);
            if let Some(new) = simpler.filter(is_local).filter(|_| self.f.body.has_uses(inst)) {
                self.replace(inst, new, "instructions of one iteration");
            }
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
        let Some(last) = self.scev().backedge_taken_count(shape.id) else { return };
        let (entry, exits) = (shape.entry(self.f.body), self.scev().exit_counts(shape.id));
        let expander = self.count_expander(shape, &exits[0]);
        let mut made = None;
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
                let is_cheap = [own, last].iter().all(|&count| expander.can_afford(self.scev(), count, 3 * CHEAP));
                let Some(own) = is_cheap.then(|| expander.expand(self.f, self.cache, own)) else { return };
                let last = *made.get_or_insert_with(|| expander.expand(self.f, self.cache, last));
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

    fn count_expander(&mut self, shape: &LoopShape, exit: &ExitCount) -> Expander {
        let condition = self.f.body.operand(exit.branch, 0);
        Expander::before(shape.entry(self.f.body)).trusting(self.scev(), condition)
    }

    /// Makes each counted exit compare an IV for equality with its last value. The back end does best with such
    /// tests, and an IV that served only the test goes away.
    pub(super) fn rewrite_exit_tests(&mut self, shape: &LoopShape) {
        for exit in self.scev().exit_counts(shape.id).iter() {
            self.rewrite_exit_test(shape, exit);
        }
    }

    fn rewrite_exit_test(&mut self, shape: &LoopShape, exit: &ExitCount) -> Option<()> {
        let ((condition, stays), count) = (self.scev().staying_condition(shape.id, exit.branch)?, exit.exact?);
        let body = &*self.f.body;
        let test = condition
            .as_inst()
            .filter(|&test| body.has_one_use(test) && !self.loops.is_invariant(body, shape.id, condition))?;
        let (compared, is_equality) =
            as_icmp(body, condition).map_or((None, false), |(predicate, a, b)| (Some([a, b]), predicate.is_equality()));
        let is_compared = |value: Value| compared.is_some_and(|compared| compared.contains(&value));
        let is_tested = |iv: &InductionVariable| is_compared(iv.phi.into()) || is_compared(iv.next);
        let only_counts = |iv: &InductionVariable| {
            let is_own = |user: Inst| user == test || user == iv.phi || iv.next == user;
            body.users(iv.phi).chain(body.users(iv.next)).all(is_own)
        };
        let mut ivs = self.scev().induction_variables(shape.id);
        if is_equality && ivs.iter().any(|iv| is_tested(iv) && !only_counts(iv)) {
            return None;
        }
        ivs.retain(|iv| if is_tested(iv) { !is_equality } else { !only_counts(iv) });
        ivs.sort_by_key(|iv| (only_counts(iv), !is_tested(iv)));
        let expander = self.count_expander(shape, exit);
        let is_tested: SmallVec<[bool; 4]> = ivs.iter().map(is_tested).collect();
        let (iv, is_tested, value, limit) =
            ivs.into_iter().zip(is_tested).take(MAX_IVS).find_map(|(iv, is_tested)| {
                let is_next = is_compared(iv.next) || !is_tested && self.f.body.block_of(exit.branch) == shape.latch;
                let value = if is_next { iv.next } else { iv.phi.into() };
                let limit = self.last_value(shape, iv, value, count, is_tested)?;
                expander
                    .can_afford(self.scev(), limit, if is_tested { 0 } else { CHEAP })
                    .then_some((iv, is_tested, value, limit))
            })?;
        let limit = expander.expand(self.f, self.cache, limit);
        if !is_tested {
            // The induction variable was free to become poison, as long as nothing depended on it.
            let next = iv.next.as_inst()?;
            let flags = self.f.body.flags(next);
            self.f.body.set_flags(next, Flags::NONE);
            for signed in [true, false].into_iter().filter(|&signed| flags.contains(no_wrap_flag(signed))) {
                self.strengthen(iv.next, signed);
            }
        }
        let new = self.f.before(exit.branch).icmp(IntPredicate::Eq.inverse_if(stays), value, limit);
        self.replace(test, new, "exit tests");
        Some(())
    }

    /// What an induction variable's value is in iteration `count`, if it is not that in any earlier one.
    fn last_value(
        &mut self,
        shape: &LoopShape,
        iv: InductionVariable,
        value: Value,
        count: Term,
        is_tested: bool,
    ) -> Option<Term> {
        let (body, facts) = (&*self.f.body, self.f.facts());
        let width = body.ty(value).int_width().filter(|&width| is_tested || self.f.layout.is_legal_int(width))?;
        let (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[base, amount]) = body.def(iv.next) else {
            return None;
        };
        require(base == iv.phi && amount.is_const() && (is_tested || facts.is_well_defined(iv.start)))?;
        let term = self.scev().term(value)?;
        let (_, step) = self.scev().as_affine(term, shape.id)?;
        let stride = self.scev().as_constant(step)?.abs();
        let period = width - stride.trailing_zeros();
        require(stride.is_one() || self.scev().as_constant(count).is_some())?;
        (self.scev().range(count, false).max(false).active_bits() <= period)
            .then(|| self.scev().at_iteration(term, shape.id, count))?
    }
}
