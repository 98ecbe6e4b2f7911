//! How many times a loop goes round before each exit is taken.

#[cfg(test)]
mod exhaustive;

use std::rc::Rc;

use hone_ir::{ApInt, AttrKind, Block, Const, Inst, IntPredicate, Op, Value};
use hone_num::ConstantRange;
use smallvec::SmallVec;

use super::prover::Prover;
use super::{Comparison, InductionVariable, Node, ScalarEvolution, Term};
use crate::conditions::conjuncts;
use crate::{Limit, Loop, LoopProperties, LoopShape, require};

const MAX_EXITS: usize = 16;
/// How many of the values that a test is computed from are looked at, before terms are made for it.
const MAX_TEST_INPUTS: usize = 24;
/// The count of a loop asks about those around it, so far out.
const MAX_NESTED_COUNTS: u32 = 4;

/// A way out of a loop that is tested in every iteration. Iterations are numbered from 0, as unsigned terms of any width.
#[derive(Clone)]
pub struct ExitCount {
    pub branch: Inst,
    /// The iteration in which the exit is first taken, unless the loop is left earlier. It may be poison or
    /// meaningless if the branch is never reached.
    pub exact: Option<Term>,
    /// Iterations in which the exit is taken at the latest.
    pub limits: SmallVec<[Term; 1]>,
}

/// A loop goes on while `first + step × iteration` compares so with an invariant bound.
struct Test {
    of: Loop,
    branch: Inst,
    comparison: Comparison,
    first: Term,
    step: Term,
    /// Whether nothing else in the branch's condition ends the loop.
    is_alone: bool,
}

impl ScalarEvolution<'_> {
    /// In the order in which they are tested. Empty unless the loop has one latch.
    pub fn exit_counts(&self, of: Loop) -> Rc<[ExitCount]> {
        if let Some(known) = self.cache.counts.borrow().get(&of) {
            return known.clone();
        }
        let latch = self.loops.latch(self.f.body, of).filter(|_| self.cache.counting.get() < MAX_NESTED_COUNTS);
        let Some(latch) = latch else { return Rc::default() };
        self.cache.counts.borrow_mut().insert(of, Rc::default());
        self.cache.counting.update(|depth| depth + 1);
        let branches = self.steady_exits(of, latch);
        let counts: Rc<[ExitCount]> = branches.into_iter().rev().map(|branch| self.exit_count(of, branch)).collect();
        self.cache.counting.update(|depth| depth - 1);
        self.cache.counts.borrow_mut().insert(of, counts.clone());
        counts
    }

    /// The branches out of a loop that every iteration passes, the last first.
    fn steady_exits(&self, of: Loop, latch: Block) -> SmallVec<[Inst; 4]> {
        let (body, loops) = (self.f.body, self.loops);
        let dominating = std::iter::successors(Some(latch), |&block| self.dominators.immediate(block));
        let exits = |&block: &Block| body.successors(block).any(|next| !loops.contains(of, next));
        let exiting = dominating.take_while(|&block| loops.contains(of, block)).filter(exits);
        let mut branches = exiting.filter_map(|block| body.terminator(block));
        let counted = branches.by_ref().take(MAX_EXITS).collect::<SmallVec<_>>();
        if counted.len() == MAX_EXITS && branches.next().is_some() {
            self.f.counters.reach(Limit::LoopExits);
        }
        counted
    }

    /// Whether some exit test starts at a constant distance from its bound. Unlike a count, this takes no proof.
    pub fn may_have_constant_count(&self, shape: LoopShape) -> bool {
        self.steady_exits(shape.id, shape.latch).into_iter().any(|branch| {
            let Some((condition, stays)) = self.staying_condition(shape.id, branch) else {
                return self.switch_count(shape.id, branch).is_some_and(|count| self.as_constant(count).is_some());
            };
            let mut tests = conjuncts(self.f.body, condition, stays);
            tests.retain(|test| !self.has_lone_unknown(shape.id, test.0));
            tests.into_iter().any(|(condition, stays)| {
                let test =
                    self.as_comparison(condition, stays).and_then(|it| self.as_test(shape.id, branch, it, false));
                let distance = test.map(|Test { first, comparison, .. }| match comparison.predicate.is_equality() {
                    true => first,
                    false => self.sub(first, comparison.terms[1]),
                });
                distance.is_some_and(|distance| self.as_constant(distance).is_some())
                    || self.simulated_count(shape.id, condition, stays).is_some()
            })
        })
    }

    /// Whether a test's first outcome depends on an unknown that it names only once, so that nothing can cancel it, as
    /// `%n` in `%i < %n`. Most tests do, and this takes no terms.
    fn has_lone_unknown(&self, of: Loop, test: Value) -> bool {
        let body = self.f.body;
        let (mut pending, mut unknowns) = (SmallVec::<[Value; 8]>::from_slice(&[test]), SmallVec::<[Value; 8]>::new());
        for _ in 0..MAX_TEST_INPUTS {
            let Some(value) = pending.pop() else {
                return unknowns.iter().any(|one| unknowns.iter().filter(|&other| other == one).count() == 1);
            };
            match body.def(value) {
                _ if value.is_const() => {}
                (Op::Leaf | Op::Load(_) | Op::Alloca { .. }, _) => unknowns.push(value),
                (Op::Call(_) | Op::Invoke(_), _) if body.intrinsic(value).is_none() => unknowns.push(value),
                (Op::ICmp(_) | Op::Binary(_) | Op::Cast(_) | Op::Gep(_), inputs) => pending.extend_from_slice(inputs),
                _ if let Some(iv) = self.as_induction_variable(value).filter(|iv| iv.of == of) => {
                    pending.push(iv.start)
                }
                _ => return false,
            }
        }
        false
    }

    /// For a loop whose latch has no count: a test on the way back that holds on the way in too, and so always.
    pub(super) fn invariant_of(&self, iv: InductionVariable) -> Option<Comparison> {
        if let Some(&known) = self.cache.invariants.borrow().get(&iv.phi) {
            return known;
        }
        let shape = LoopShape::of(self.f.body, self.loops, iv.of).filter(|_| self.cache.counting.get() == 0)?;
        let exit = self.exit_counts(iv.of).last().filter(|exit| exit.limits.is_empty())?.branch;
        let (condition, stays) = self.staying_condition(iv.of, exit)?;
        self.cache.counting.update(|depth| depth + 1);
        let tests = conjuncts(self.f.body, condition, stays).into_iter();
        let mut passed: Vec<Comparison> = tests.filter_map(|(test, stays)| self.as_comparison(test, stays)).collect();
        passed.extend(self.conditions_of(shape.latch).iter().map(|entry| entry.1));
        let invariant = passed.into_iter().find_map(|test| {
            let test = if test.values[0] == Some(iv.next) { test } else { test.swapped() };
            let (predicate, entry) = (test.predicate, shape.entry(self.f.body));
            let bound = test.values[1].filter(|_| test.values[0] == Some(iv.next))?;
            require(self.loops.is_invariant(self.f.body, iv.of, bound))?;
            // The bound may be poison until the first test, so its flags say nothing.
            let first = self.comparison(predicate, iv.start, bound)?;
            let holds = self.prover(entry).proves(Comparison { values: [Some(iv.start), None], ..first });
            holds.then_some(Comparison::of_terms(predicate, self.term(iv.phi.into())?, first.terms[1]))
        });
        self.cache.counting.update(|depth| depth - 1);
        self.cache.invariants.borrow_mut().insert(iv.phi, invariant);
        invariant
    }

    /// The condition of a branch with one target in the loop, and the outcome that stays in the loop.
    pub fn staying_condition(&self, of: Loop, branch: Inst) -> Option<(Value, bool)> {
        let (condition, if_true, if_false) = self.f.body.as_cond_br(branch)?;
        let stays = self.loops.contains(of, if_true);
        (stays != self.loops.contains(of, if_false)).then_some((condition, stays))
    }

    fn exit_count(&self, of: Loop, branch: Inst) -> ExitCount {
        let mut count = ExitCount { branch, exact: None, limits: SmallVec::new() };
        let Some((condition, stays)) = self.staying_condition(of, branch) else {
            count.limits.extend(self.switch_count(of, branch));
            return count;
        };
        let mut tests = conjuncts(self.f.body, condition, stays);
        tests.retain(|&mut (condition, stays)| condition != Value::from(Const::bool(stays)));
        for &(condition, stays) in &tests {
            let limit =
                self.as_comparison(condition, stays).and_then(|test| self.count(of, branch, test, tests.len() == 1));
            count.limits.extend(limit.or_else(|| self.simulated_count(of, condition, stays)));
        }
        if count.limits.len() == tests.len() {
            // Behind a plain `and`, poison in any test is undefined behaviour at once.
            let is_eager = tests.len() > 1 && tests.iter().all(|test| self.f.facts().implies_poison(test.0, condition));
            count.exact = if is_eager { self.least(&count.limits) } else { self.earliest(&count.limits) };
        }
        count
    }

    fn switch_count(&self, of: Loop, switch: Inst) -> Option<Term> {
        let body = self.f.body;
        require(body.op(switch) == Op::Switch)?;
        let (case, _) = body.switch_cases(switch).find(|case| !self.loops.contains(of, case.1))?;
        let comparison = self.comparison(IntPredicate::Ne, body.operand(switch, 0), case.into())?;
        self.count(of, switch, comparison, false)
    }

    fn least(&self, counts: &[Term]) -> Option<Term> {
        let width = counts.iter().map(|&count| self.width(count)).max()?;
        let counts = counts.iter().map(|&count| self.resize(count, width, false));
        counts.reduce(|least, count| self.extreme(IntPredicate::Ult, least, count))
    }

    /// The least of the counts of tests that are made in this order. A later one may be poison if an earlier is zero.
    pub fn earliest(&self, counts: &[Term]) -> Option<Term> {
        let width = counts.iter().map(|&count| self.width(count)).max()?;
        let counts: SmallVec<[Term; 4]> = counts.iter().map(|&count| self.resize(count, width, false)).collect();
        counts.into_iter().reduce(|least, count| {
            let plain = self.extreme(IntPredicate::Ult, least, count);
            if plain == least || !self.range(least, false).contains_zero() || self.is_zero(count) {
                return plain;
            }
            let count = self.frozen(count);
            self.extreme(IntPredicate::Ult, least, count)
        })
    }

    /// How often the loop goes back, which is the number of its last iteration, if every exit edge has a count. A call
    /// may still end the loop earlier.
    #[doc(alias = "BTC", alias = "trip count")]
    pub fn backedge_taken_count(&self, of: Loop) -> Option<Term> {
        let exits = self.exit_counts(of);
        let counts: SmallVec<[Term; 4]> = exits.iter().map(|exit| exit.exact).collect::<Option<_>>()?;
        require(self.loops.exit_edges(self.f.body, of).count() == counts.len())?;
        self.earliest(&counts)
    }

    /// Whether some exit is sure to be taken if the loop goes round long enough.
    pub fn is_bounded(&self, of: Loop) -> bool {
        self.exit_counts(of).iter().any(|exit| !exit.limits.is_empty())
    }

    /// A bound on the number of the last iteration.
    pub fn max_backedge_taken_count(&self, of: Loop) -> Option<u64> {
        let exits = self.exit_counts(of);
        exits
            .iter()
            .flat_map(|exit| &exit.limits)
            .filter_map(|&limit| self.range(limit, false).max(false).to_u64())
            .min()
    }

    /// Whether the behaviour is undefined if the loop goes round for ever without a side effect.
    pub fn must_progress(&self, of: Loop) -> bool {
        let attrs = self.f.attrs();
        attrs.has(AttrKind::MustProgress)
            || attrs.has(AttrKind::WillReturn)
            || LoopProperties::of(self.f.body, self.loops, of).has("llvm.loop.mustprogress")
    }

    /// Whether the loop can be left only by its exit edges.
    pub fn always_continues(&self, of: Loop) -> bool {
        self.loops.insts(self.f.body, of).all(|inst| self.f.module.always_continues(self.f.body, inst))
    }

    fn is_only_way_out(&self, test: &Test) -> bool {
        test.is_alone && self.loops.exit_edges(self.f.body, test.of).count() == 1 && self.always_continues(test.of)
    }

    /// Whether the test is made again and again until it fails.
    fn is_inescapable(&self, test: &Test) -> bool {
        self.loops.height(test.of) == 0 && !self.loops.has_irreducible_cycle() && self.is_only_way_out(test)
            || self.must_fail(test)
    }

    /// Whether the test is sure to fail some time, because the loop must end and has no other way to.
    fn must_fail(&self, test: &Test) -> bool {
        let is_silent = |inst| match self.f.body.op(inst).access() {
            Some(access) => access.is_simple(),
            None => !self.f.module.has_side_effects(self.f.body, inst),
        };
        self.must_progress(test.of)
            && self.is_only_way_out(test)
            && self.loops.insts(self.f.body, test.of).all(is_silent)
    }

    fn as_test(&self, of: Loop, branch: Inst, mut comparison: Comparison, is_alone: bool) -> Option<Test> {
        if self.is_invariant(comparison.terms[0], of) {
            comparison = comparison.swapped();
        }
        comparison = self.narrowed(comparison, of).unwrap_or(comparison);
        let Comparison { predicate, terms: [varying, bound], .. } = comparison;
        let varying = if predicate.is_equality() { self.sub(varying, bound) } else { varying };
        require(predicate.is_equality() || self.is_invariant(bound, of))?;
        let (first, step) = self.as_affine(varying, of)?;
        Some(Test { of, branch, comparison, first, step, is_alone })
    }

    fn count(&self, of: Loop, branch: Inst, comparison: Comparison, is_alone: bool) -> Option<Term> {
        let mut test = self.as_test(of, branch, comparison, is_alone)?;
        let Test { first, step, comparison: Comparison { predicate, same_sign, .. }, .. } = test;
        let width = self.width(first);
        match predicate {
            IntPredicate::Ne => self.count_to_zero(&test),
            IntPredicate::Eq => {
                require(!self.range(step, false).contains_zero())?;
                let one = self.number(width, 1);
                let differs = self.extreme(IntPredicate::Ult, first, one);
                Some(self.sub(one, differs))
            }
            _ => self.constant_count(&test).or_else(|| self.count_to_bound(&test)).or_else(|| {
                require(same_sign)?;
                test.comparison.predicate = predicate.flipped_signedness();
                self.count_to_bound(&test)
            }),
        }
    }

    /// A comparison of an extended induction variable as one of the variable itself, if the bound fits its type.
    fn narrowed(&self, comparison: Comparison, of: Loop) -> Option<Comparison> {
        let [wide, bound] = comparison.terms;
        let Node::Extend { narrow, signed } = *self.node(wide) else { return None };
        let (range, width) = (self.range(bound, signed), self.width(narrow));
        let fits = [range.min(signed), range.max(signed)].iter().all(|end| end.fits(width, signed));
        let predicate = if signed { comparison.predicate } else { comparison.predicate.unsigned() };
        (fits && self.is_invariant(bound, of))
            .then(|| Comparison::of_terms(predicate, narrow, self.resize(bound, width, signed)))
    }

    /// For a start, step and bound that are all constant.
    fn constant_count(&self, test: &Test) -> Option<Term> {
        let (first, bound) = (self.as_constant(test.first)?, self.as_constant(test.comparison.terms[1])?);
        let region = ConstantRange::exact_region(test.comparison.predicate, &bound);
        if !region.contains(&first) {
            return Some(self.number(first.width(), 0));
        }
        let step = self.as_constant(test.step).filter(|step| !step.is_zero() && !region.is_full())?;
        let room = if step.is_negative() { &first - region.lower() } else { region.last() - &first };
        let count = room.udiv(&step.abs()).plus_one();
        (!region.contains(&(first + &count * step))).then(|| self.constant(count))
    }

    /// The step of a compared value, if flags make the value poison, and so the branch undefined, once it wraps.
    fn step_by_flags(&self, test: &Test, signed: bool) -> Option<Term> {
        let width = self.width(test.step) + 2;
        let wide = self.extended(test.comparison.values[0]?, width, signed)?;
        Some(self.as_affine(wide, test.of)?.1)
    }

    /// For a test that the induction variable, less its bound, is not zero.
    fn count_to_zero(&self, test: &Test) -> Option<Term> {
        let step = self.as_constant(test.step).filter(|step| !step.is_zero())?;
        let distance = if step.is_negative() { test.first } else { self.neg(test.first) };
        let (stride, twos, width) = (step.abs(), step.trailing_zeros(), step.width());
        let divisor = self.constant(stride.clone());
        let is_multiple = self.trailing_zeros(distance) >= twos;
        if stride.is_power_of_two() && (is_multiple || self.must_fail(test)) {
            return Some(self.quotient(distance, divisor));
        }
        let exact_step = self.constant(step.sext(width + 2));
        if self.as_constant(distance).is_none()
            && self.is_invariant(test.comparison.terms[1], test.of)
            && [false, true].into_iter().any(|signed| self.step_by_flags(test, signed) == Some(exact_step))
            && self.is_inescapable(test)
        {
            return Some(self.quotient(distance, divisor));
        }
        require(is_multiple)?;
        let power = self.constant(ApInt::one_bit(width, twos));
        let reduced = self.quotient(distance, power);
        let reduced = self.resize(reduced, width - twos, false);
        let count = self.scale(reduced, &stride.lshr(twos).zext_or_trunc(width - twos).multiplicative_inverse()?);
        Some(self.resize(count, width, false))
    }

    /// For a test that the induction variable is below or above its bound.
    fn count_to_bound(&self, test: &Test) -> Option<Term> {
        self.prover(test.branch).in_first_iteration(test.of).count_to_bound(test)
    }

    fn is_extension(&self, term: Term) -> bool {
        matches!(*self.node(term), Node::Extend { .. })
    }
}

/// One prover answers all questions about a test, since they rest on the same facts.
impl Prover<'_> {
    fn holds_at_first(&mut self, test: &Test, predicate: IntPredicate, a: Term, b: Term) -> bool {
        if let [Some(a), Some(b)] = [a, b].map(|term| self.scev.as_constant(term)) {
            return predicate.evaluate(&a, &b);
        }
        test.comparison.values.into_iter().flatten().for_each(|value| self.take_as_defined(value));
        self.proves(Comparison::of_terms(predicate, a, b))
    }

    fn count_to_bound(&mut self, test: &Test) -> Option<Term> {
        let Comparison { predicate, terms: [varying, mut bound], .. } = test.comparison;
        let (signed, rises, width) = (predicate.is_signed(), predicate.is_less(), self.scev.width(bound));
        let (before, direction) = (predicate.strict(), if rises { 1 } else { -1 });
        let stride = if rises { test.step } else { self.scev.neg(test.step) };
        let (zero, one, known_stride) =
            (self.scev.number(width, 0), self.scev.number(width, 1), self.scev.as_constant(stride));
        if !self.holds_at_first(test, IntPredicate::Sgt, stride, zero) {
            return self.holds_at_first(test, predicate.inverse(), varying, bound).then_some(zero);
        }
        let [near, far] = [!rises, rises]
            .map(|greatest| if greatest { ApInt::max_value(width, signed) } else { ApInt::min_value(width, signed) })
            .map(|end| self.scev.constant(end));
        // The induction variable cannot leap from within the bound over the end of its type.
        let leap = self.scev.offset(stride, -i64::from(predicate.is_strict()));
        let last_safe = self.scev.add_scaled(far, leap, &ApInt::from_i64(width, -direction));
        let cannot_leap = leap == zero || self.holds_at_first(test, before.non_strict(), bound, last_safe);
        let is_bounded =
            cannot_leap || known_stride.as_ref().is_some_and(ApInt::is_power_of_two) && self.scev.must_fail(test);
        if !is_bounded {
            let wide_step = self.scev.step_by_flags(test, signed)?;
            // Only a constant with the other sign bit could mean another distance.
            let sign = self.scev.as_constant(wide_step).map(|step| step.is_positive());
            require(sign == Some(rises) || sign.is_none() && (signed || rises && self.scev.is_extension(wide_step)))?;
        }
        let mut first = test.first;
        if !predicate.is_strict() {
            if is_bounded || known_stride.as_ref().is_some_and(ApInt::is_one) && self.scev.is_inescapable(test) {
                bound = self.scev.offset(bound, direction);
            } else {
                require(self.holds_at_first(test, IntPredicate::Ne, varying, near))?;
                first = self.scev.offset(first, -direction);
            }
        }
        let current = if first == test.first { varying } else { self.scev.offset(varying, -direction) };
        let is_reached = self.holds_at_first(test, before.non_strict(), current, bound);
        if !is_reached && self.holds_at_first(test, predicate.inverse(), varying, test.comparison.terms[1]) {
            return Some(zero);
        }
        // A rotated loop is entered only if the value one step before the first has passed the test.
        if !is_reached && cannot_leap && predicate.is_strict() && known_stride.is_some() && stride != one {
            let previous = self.scev.sub(first, test.step);
            if self.holds_at_first(test, predicate, previous, bound) {
                let distance = if rises { self.scev.sub(bound, previous) } else { self.scev.sub(previous, bound) };
                return Some(self.scev.quotient(self.scev.offset(distance, -1), stride));
            }
        }
        let end = if is_reached { bound } else { self.scev.extreme(before.swapped(), bound, first) };
        let distance = if rises { self.scev.sub(end, first) } else { self.scev.sub(first, end) };
        if stride == one {
            return Some(distance);
        }
        // The distance over the stride, rounded up without overflow.
        let padded = self.scev.add(distance, stride);
        let padded = self.scev.offset(padded, -1);
        if self.scev.as_constant(stride).is_some() && self.holds_at_first(test, IntPredicate::Uge, padded, distance) {
            return Some(self.scev.quotient(padded, stride));
        }
        let any = if self.holds_at_first(test, before, current, bound) {
            one
        } else {
            self.scev.extreme(IntPredicate::Ult, distance, one)
        };
        let rest = self.scev.sub(distance, any);
        let whole = self.scev.quotient(rest, stride);
        Some(self.scev.add(whole, any))
    }
}
