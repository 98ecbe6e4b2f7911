//! Folds and rewrites the tests of a loop's exits.

use hone_analysis::pattern::as_icmp;
use hone_edit::require;
use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::{CHEAP, Simplifier, no_wrap_flag};
use crate::evolution::{Comparison, Counter, ExitCount, Expander, Term};
use crate::rounds::Shape;
use crate::truth;

/// How many counts of other exits one exit is compared with.
const MAX_RIVALS: usize = 8;
/// How many counters are tried for one test.
const MAX_COUNTERS: usize = 4;

impl Simplifier<'_, '_> {
    /// In a loop that never goes round, every counter is its start.
    pub(super) fn fold_single_iteration(&mut self, shape: &Shape) -> bool {
        let exits = self.e.exit_counts(shape.id);
        let Some(exit) = exits.iter().find(|exit| exit.limits.iter().any(|&limit| self.e.is_zero(limit))) else {
            return false;
        };
        if let Some((_, stays)) = self.e.staying_condition(shape.id, exit.branch) {
            self.set_condition(exit.branch, truth(!stays));
        }
        for counter in self.e.counters(shape.id) {
            self.replace(counter.phi, counter.start, "counters of one iteration");
        }
        for inst in self.own_insts(shape) {
            let simpler = hone_combine::Simplifier::new(self.e.f, inst).instruction(inst);
            let is_local = |new: &Value| new.is_const() || self.e.f.body.operands(inst).contains(new);
            if let Some(new) = simpler.filter(is_local).filter(|_| self.e.f.body.has_uses(inst)) {
                self.replace(inst, new, "instructions of one iteration");
            }
        }
        true
    }

    /// Folds the exits that another is always taken before.
    pub(super) fn fold_exits(&mut self, shape: &Shape) {
        let exits = self.e.exit_counts(shape.id);
        for (index, exit) in exits.iter().enumerate() {
            let Some((own, (condition, stays))) = exit.exact.zip(self.e.staying_condition(shape.id, exit.branch))
            else {
                continue;
            };
            let others = exits.iter().enumerate().filter(|other| other.0 != index && !condition.is_const());
            let is_never_taken = others
                .flat_map(|(at, other)| other.limits.iter().map(move |&limit| (at, limit)))
                .take(MAX_RIVALS)
                .any(|(at, limit)| {
                    let width = self.e.width(own).max(self.e.width(limit));
                    let [limit, own] = [limit, own].map(|count| self.e.resize(count, width, false));
                    let sooner = Comparison::of_terms(
                        if at < index { IntPredicate::Ule } else { IntPredicate::Ult },
                        limit,
                        own,
                    );
                    self.e.prover(shape.entry(self.e.f.body)).proves(sooner)
                });
            if is_never_taken {
                self.set_condition(exit.branch, truth(stays));
                self.e.f.count("exits never taken");
            }
        }
    }

    /// In a loop that only reads, an exit that passes on no value may as well be taken in the first iteration.
    pub(super) fn predicate_exits(&mut self, shape: &Shape) {
        if self.e.nest.height(shape.id) > 0 || self.e.nest.has_irreducible_cycle() || self.has_side_effects(shape) {
            return;
        }
        let Some(last) = self.e.last_iteration(shape.id) else { return };
        let (entry, exits) = (shape.entry(self.e.f.body), self.e.exit_counts(shape.id));
        let expander = self.count_expander(shape, &exits[0]);
        let mut made = None;
        for (index, exit) in exits.iter().enumerate() {
            let body = &*self.e.f.body;
            let Some(((_, stays), own)) = self.e.staying_condition(shape.id, exit.branch).zip(exit.exact) else {
                return;
            };
            let target: Block = body.operand(exit.branch, if stays { 2 } else { 1 }).as_block().expect("a target");
            let from = body.block_of(exit.branch);
            let is_fixed = |phi| {
                body.incoming_value(phi, from).is_some_and(|value| self.e.nest.is_invariant(body, shape.id, value))
            };
            if !body.phis(target).all(is_fixed) {
                return;
            }
            // If no earlier exit is taken, the last is.
            let new = if index + 1 == exits.len() || own == last {
                truth(!stays)
            } else {
                let own = self.e.resize(own, self.e.width(last), false);
                let is_cheap = [own, last].iter().all(|&count| expander.can_afford(&mut self.e, count, 3 * CHEAP));
                let Some(own) = is_cheap.then(|| expander.expand(&mut self.e, own)) else { return };
                let last = *made.get_or_insert_with(|| expander.expand(&mut self.e, last));
                self.e.f.before(entry).icmp(IntPredicate::Eq.inverse_if(stays), own, last)
            };
            self.set_condition(exit.branch, new);
            self.e.f.count("exits predicated");
            if new == truth(!stays) {
                for counter in self.e.counters(shape.id) {
                    self.replace(counter.phi, counter.start, "counters of one iteration");
                }
                return;
            }
        }
    }

    fn count_expander(&mut self, shape: &Shape, exit: &ExitCount) -> Expander {
        let condition = self.e.f.body.operand(exit.branch, 0);
        Expander::before(shape.entry(self.e.f.body)).trusting(&mut self.e, condition)
    }

    /// Makes each counted exit compare a counter for equality with its last value. The back end does best with such
    /// tests, and a counter that served only the test goes away.
    pub(super) fn rewrite_exit_tests(&mut self, shape: &Shape) {
        for exit in self.e.exit_counts(shape.id).iter() {
            self.rewrite_exit_test(shape, exit);
        }
    }

    fn rewrite_exit_test(&mut self, shape: &Shape, exit: &ExitCount) -> Option<()> {
        let ((condition, stays), count) = (self.e.staying_condition(shape.id, exit.branch)?, exit.exact?);
        let body = &*self.e.f.body;
        let test = condition
            .as_inst()
            .filter(|&test| body.has_one_use(test) && !self.e.nest.is_invariant(body, shape.id, condition))?;
        let (compared, is_equality) =
            as_icmp(body, condition).map_or((None, false), |(predicate, a, b)| (Some([a, b]), predicate.is_equality()));
        let is_compared = |value: Value| compared.is_some_and(|compared| compared.contains(&value));
        let is_tested = |counter: &Counter| is_compared(counter.phi.into()) || is_compared(counter.next);
        let only_counts = |counter: &Counter| {
            let is_own = |user: Inst| user == test || user == counter.phi || counter.next == user;
            body.users(counter.phi).chain(body.users(counter.next)).all(is_own)
        };
        let mut counters = self.e.counters(shape.id);
        if is_equality && counters.iter().any(|counter| is_tested(counter) && !only_counts(counter)) {
            return None;
        }
        counters.retain(|counter| if is_tested(counter) { !is_equality } else { !only_counts(counter) });
        counters.sort_by_key(|counter| (only_counts(counter), !is_tested(counter)));
        let expander = self.count_expander(shape, exit);
        let is_tested: SmallVec<[bool; 4]> = counters.iter().map(is_tested).collect();
        let (counter, is_tested, value, limit) =
            counters.into_iter().zip(is_tested).take(MAX_COUNTERS).find_map(|(counter, is_tested)| {
                let is_next =
                    is_compared(counter.next) || !is_tested && self.e.f.body.block_of(exit.branch) == shape.latch;
                let value = if is_next { counter.next } else { counter.phi.into() };
                let limit = self.last_value(shape, counter, value, count, is_tested)?;
                expander
                    .can_afford(&mut self.e, limit, if is_tested { 0 } else { CHEAP })
                    .then_some((counter, is_tested, value, limit))
            })?;
        let limit = expander.expand(&mut self.e, limit);
        if !is_tested {
            // The counter was free to become poison, as long as nothing depended on it.
            let next = counter.next.as_inst()?;
            let flags = self.e.f.body.flags(next);
            self.e.f.body.set_flags(next, Flags::NONE);
            for signed in [true, false].into_iter().filter(|&signed| flags.contains(no_wrap_flag(signed))) {
                self.strengthen(counter.next, signed);
            }
        }
        let new = self.e.f.before(exit.branch).icmp(IntPredicate::Eq.inverse_if(stays), value, limit);
        self.replace(test, new, "exit tests");
        Some(())
    }

    /// What a counter's value is in iteration `count`, if it is not that in any earlier one.
    fn last_value(
        &mut self,
        shape: &Shape,
        counter: Counter,
        value: Value,
        count: Term,
        is_tested: bool,
    ) -> Option<Term> {
        let (body, facts) = (&*self.e.f.body, self.e.f.facts());
        let width = body.ty(value).int_width().filter(|&width| is_tested || self.e.f.layout.is_legal_int(width))?;
        let (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[base, amount]) = body.def(counter.next) else {
            return None;
        };
        require(base == counter.phi && amount.is_const() && (is_tested || facts.is_well_defined(counter.start)))?;
        let term = self.e.term(value)?;
        let (_, step) = self.e.as_affine(term, shape.id)?;
        let stride = self.e.as_constant(step)?.abs();
        let period = width - stride.trailing_zeros();
        require(stride.is_one() || self.e.as_constant(count).is_some())?;
        (self.e.range(count, false).max(false).active_bits() <= period)
            .then(|| self.e.at_iteration(term, shape.id, count))?
    }
}
