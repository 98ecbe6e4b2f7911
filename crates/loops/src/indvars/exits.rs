//! The exits of a loop: the values that leave by them, and their tests.

use hone_analysis::pattern::as_icmp;
use hone_ir::{Block, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::Simplifier;
use super::users::CHEAP;
use crate::evolution::{Comparison, Counter, ExitCount, Expander, Term};
use crate::rounds::Shape;

/// What closed forms may cost if the loop is then of no use.
const WORTH_A_LOOP: u32 = 24;

/// An entry of a phi in an exit, with the branch that leads there.
struct ExitValue {
    phi: Inst,
    index: usize,
    branch: Inst,
}

fn outcome(value: bool) -> Value {
    if value { Value::TRUE } else { Value::FALSE }
}

impl Simplifier<'_, '_> {
    /// In a loop that never goes round, every counter is its start.
    pub(super) fn fold_single_iteration(&mut self, shape: &Shape) -> bool {
        let exits = self.e.exit_counts(shape.id);
        let Some(exit) = exits.iter().find(|exit| exit.limits.iter().any(|&limit| self.e.is_zero(limit))) else {
            return false;
        };
        if let Some((_, stays)) = self.e.staying_condition(shape.id, exit.branch) {
            self.set_operand(exit.branch, 0, outcome(!stays));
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
                .take(8)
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
                self.set_operand(exit.branch, 0, outcome(stays));
                self.e.f.count("exits never taken");
            }
        }
    }

    fn has_side_effects(&self, shape: &Shape) -> bool {
        let f = &*self.e.f;
        self.e.nest.insts(f.body, shape.id).any(|inst| f.module.has_side_effects(f.body, inst))
    }

    /// Whether the loop needs the value for a side effect, and so computes it anyway.
    fn is_needed_inside(&self, shape: &Shape, value: Value) -> bool {
        let (f, mut next) = (&*self.e.f, 0);
        let mut users: SmallVec<[Inst; 16]> = value.as_inst().into_iter().collect();
        while let Some(&inst) = users.get(next) {
            next += 1;
            if f.module.has_side_effects(f.body, inst) || users.len() > 32 {
                return true;
            }
            for user in f.body.users(inst).take(32) {
                if self.e.nest.contains(shape.id, f.body.block_of(user)) && !users.contains(&user) {
                    users.push(user);
                }
            }
        }
        false
    }

    /// The entries of exit phis that are values of the loop. `None` stands for those of an exit with very many edges.
    fn exit_values(&self, shape: &Shape) -> Vec<Option<ExitValue>> {
        let (body, nest, mut found) = (&*self.e.f.body, &self.e.nest, Vec::new());
        for phi in nest.exits(body, shape.id).into_iter().flat_map(|exit| body.phis(exit)) {
            if body.operands(phi).len() > 64 {
                found.push(None);
                continue;
            }
            let entries =
                body.incoming(phi).enumerate().filter(|(_, (value, _))| !nest.is_invariant(body, shape.id, *value));
            found.extend(
                entries.map(|(index, (_, from))| Some(ExitValue { phi, index, branch: body.terminator(from)? })),
            );
        }
        found
    }

    pub(super) fn rewrite_exit_values(&mut self, shape: &Shape) {
        let entries = self.exit_values(shape);
        let forms: Vec<_> = entries.iter().map(|entry| self.closed_form(shape, entry.as_ref()?)).collect();
        let frees_loop = !forms.is_empty() && forms.iter().all(Option::is_some) && !self.has_side_effects(shape);
        for (entry, (mut expander, form)) in entries.into_iter().zip(forms).filter_map(|pair| pair.0.zip(pair.1)) {
            let value = self.e.f.body.operand(entry.phi, entry.index);
            let budget = match () {
                () if frees_loop => WORTH_A_LOOP,
                () if self.is_needed_inside(shape, value) => 0,
                () => CHEAP,
            };
            if !expander.can_afford(&mut self.e, form.1, budget) {
                continue;
            }
            let new = match form {
                (Some(constant), _) if !self.e.f.body.ty(value).is_pointer() => constant,
                form => expander.expand_from(&mut self.e, form),
            };
            if self.own_exit(shape, entry.phi).is_some() {
                self.replace(entry.phi, new, "exit values");
            } else {
                self.set_operand(entry.phi, entry.index, new);
                self.e.f.count("exit values");
            }
        }
    }

    /// The first instruction after a phi that has one entry and lies just outside the loop.
    pub(super) fn own_exit(&self, shape: &Shape, phi: Inst) -> Option<Inst> {
        let (body, block) = (&*self.e.f.body, self.e.f.body.block_of(phi));
        (body.operands(phi).len() == 1 && self.e.nest.loop_of(block) == self.e.nest.parent(shape.id)).then_some(())?;
        body.inst_at(body.first_insertion(block)?)
    }

    /// An exit value as a term, beside its base if it is a pointer or its value if it is a float.
    fn closed_form(&mut self, shape: &Shape, entry: &ExitValue) -> Option<(Expander, (Option<Value>, Term))> {
        let (mut value, exits) = (self.e.f.body.operand(entry.phi, entry.index), self.e.exit_counts(shape.id));
        let at = self.own_exit(shape, entry.phi).unwrap_or(shape.entry(self.e.f.body));
        let count = exits.iter().find(|exit| exit.branch == entry.branch).and_then(|exit| exit.exact);

        // From the second iteration on, a phi holds what it gets on the way back.
        if let Some(counter) = self.e.as_counter(value).filter(|counter| counter.of == shape.id)
            && self.e.nest.is_invariant(self.e.f.body, shape.id, counter.next)
            && count.is_some_and(|count| !self.e.range(count, false).contains_zero())
        {
            value = counter.next;
        }
        let term = self.e.term(value);
        let last = term.and_then(|term| match count {
            _ if self.e.is_invariant(term, shape.id) => Some(term),
            Some(count) => self.e.at_iteration(term, shape.id, count),
            None => self.leaves_at_once(shape, entry.branch).then(|| self.e.at_number(term, shape.id, 0))?,
        });
        let Some((term, mut last)) = term.zip(last) else {
            let iteration = self.e.as_constant(count?)?.to_u64()?;
            let constant = self.e.simulated_value(shape.id, value, iteration)?;
            return Some((Expander::before(at), (Some(constant.into()), self.e.number(1, 0))));
        };
        // A step that is poison does no harm until it is taken, and a step of a step none until later still.
        let first = self.e.at_number(term, shape.id, 0)?;
        let delay = self.e.highest_order(term, shape.id);
        let is_risky = count.filter(|&count| {
            let may_be_short = self.e.range(count, false).min(false).limited(delay) < delay;
            may_be_short && self.e.as_constant(count).is_none() && !self.e.is_as_defined(term, first)
        });
        if let Some(count) = is_risky {
            let (_, step) = self.e.as_affine(term, shape.id)?;
            let (step, count) = (self.e.frozen(step), self.e.resize(count, self.e.width(step), false));
            let travelled = self.e.mul(step, count);
            last = self.e.add(first, travelled);
        }
        let mut expander = Expander::before(shape.entry(self.e.f.body)).trusting(&mut self.e, value);
        if let Some((condition, _)) = self.e.staying_condition(shape.id, entry.branch) {
            expander = expander.trusting(&mut self.e, condition);
        }
        Some((expander.moved_to(at), Expander::split_base(&mut self.e, last, value, shape.id)?))
    }

    /// Whether an exit can be taken only in the first iteration.
    fn leaves_at_once(&mut self, shape: &Shape, branch: Inst) -> bool {
        let body = &*self.e.f.body;
        matches!(body.op(branch), Op::CondBr | Op::Switch)
            && self.e.nest.is_invariant(body, shape.id, body.operand(branch, 0))
            && self.e.dominators.dominates(body.block_of(branch), shape.latch)
    }

    /// In a loop that only reads, an exit that passes on no value may as well be taken in the first iteration.
    pub(super) fn predicate_exits(&mut self, shape: &Shape) {
        if self.e.nest.height(shape.id) > 0 || self.e.nest.has_irreducible_cycle() || self.has_side_effects(shape) {
            return;
        }
        let Some(last) = self.e.last_iteration(shape.id) else { return };
        let (entry, exits) = (shape.entry(self.e.f.body), self.e.exit_counts(shape.id));
        let mut expander = self.count_expander(shape, &exits[0]);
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
                outcome(!stays)
            } else {
                let own = self.e.resize(own, self.e.width(last), false);
                let is_cheap = [own, last].iter().all(|&count| expander.can_afford(&mut self.e, count, 3 * CHEAP));
                let Some(own) = is_cheap.then(|| expander.expand(&mut self.e, own)) else { return };
                let last = *made.get_or_insert_with(|| expander.expand(&mut self.e, last));
                self.e.f.before(entry).icmp(IntPredicate::Eq.inverse_if(stays), own, last)
            };
            self.set_operand(exit.branch, 0, new);
            self.e.f.count("exits predicated");
            if new == outcome(!stays) {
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
        let mut expander = self.count_expander(shape, exit);
        let is_tested: SmallVec<[bool; 4]> = counters.iter().map(is_tested).collect();
        let (counter, is_tested, value, limit) =
            counters.into_iter().zip(is_tested).take(4).find_map(|(counter, is_tested)| {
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
            for signed in [true, false].into_iter().filter(|&signed| flags.contains(super::users::no_wrap_flag(signed)))
            {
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
        let (Op::Binary(hone_ir::BinaryOp::Add | hone_ir::BinaryOp::Sub), &[base, amount]) = body.def(counter.next)
        else {
            return None;
        };
        (base == counter.phi && amount.is_const() && (is_tested || facts.is_well_defined(counter.start)))
            .then_some(())?;
        let term = self.e.term(value)?;
        let (_, step) = self.e.as_affine(term, shape.id)?;
        let stride = self.e.as_constant(step)?.abs();
        let period = width - stride.trailing_zeros();
        (stride.is_one() || self.e.as_constant(count).is_some()).then_some(())?;
        (self.e.range(count, false).max(false).active_bits() <= period)
            .then(|| self.e.at_iteration(term, shape.id, count))?
    }
}
