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

/// How many exits of a loop get counts.
const MAX_EXITS: usize = 16;
/// How many of the values that a test is computed from are looked at, before terms are made for it.
const MAX_TEST_INPUTS: usize = 24;
/// The count of a loop asks about those around it, so far out.
const MAX_NESTED_COUNTS: u32 = 4;

/// A way out of a loop that is tested in every iteration. Iterations are numbered from 0, as unsigned terms of any
/// width.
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
        if self.cache.counting.get() >= MAX_NESTED_COUNTS {
            return Rc::default();
        }
        let Some(latch) = self.loops.latch(self.f.body, of) else { return Rc::default() };
        // A proof on the way may ask for these very counts.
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
                self.has_constant_distance(shape.id, branch, condition, stays)
                    || self.simulated_count(shape.id, condition, stays).is_some()
            })
        })
    }

    fn has_constant_distance(&self, of: Loop, branch: Inst, condition: Value, stays: bool) -> bool {
        let test = self.as_comparison(condition, stays).and_then(|it| self.as_test(of, branch, it, false));
        let Some(Test { first, comparison, .. }) = test else { return false };
        let distance = if comparison.predicate.is_equality() { first } else { self.sub(first, comparison.terms[1]) };
        self.as_constant(distance).is_some()
    }

    /// Whether a test's first outcome depends on an unknown that it names only once, so that nothing can cancel it, as
    /// `%n` in `%i < %n`. Most tests do, and this takes no terms.
    fn has_lone_unknown(&self, of: Loop, test: Value) -> bool {
        let body = self.f.body;
        let mut pending = SmallVec::<[Value; 8]>::from_slice(&[test]);
        let mut unknowns = SmallVec::<[Value; 8]>::new();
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
        require(self.cache.counting.get() == 0)?;
        let shape = LoopShape::of(self.f.body, self.loops, iv.of)?;
        let exit = self.exit_counts(iv.of).last().filter(|exit| exit.limits.is_empty())?.branch;
        let (condition, stays) = self.staying_condition(iv.of, exit)?;
        self.cache.counting.update(|depth| depth + 1);
        let tests = conjuncts(self.f.body, condition, stays).into_iter();
        let mut passed: Vec<Comparison> = tests.filter_map(|(test, stays)| self.as_comparison(test, stays)).collect();
        passed.extend(self.conditions_of(shape.latch).iter().map(|entry| entry.1));
        let invariant = passed.into_iter().find_map(|test| {
            let test = if test.values[0] == Some(iv.next) { test } else { test.swapped() };
            require(test.values[0] == Some(iv.next))?;
            let bound = test.values[1]?;
            let predicate = test.predicate;
            let entry = shape.entry(self.f.body);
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
        let limits = exits.iter().flat_map(|exit| &exit.limits);
        limits.filter_map(|&limit| self.range(limit, false).max(false).to_u64()).min()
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
        let has_no_inner_cycle = self.loops.height(test.of) == 0 && !self.loops.has_irreducible_cycle();
        has_no_inner_cycle && self.is_only_way_out(test) || self.must_fail(test)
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

    /// An equality becomes a test of the difference against zero.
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

    /// The first iteration in which a comparison fails.
    fn count(&self, of: Loop, branch: Inst, comparison: Comparison, is_alone: bool) -> Option<Term> {
        let mut test = self.as_test(of, branch, comparison, is_alone)?;
        let Test { first, step, comparison: Comparison { predicate, same_sign, .. }, .. } = test;
        let width = self.width(first);
        match predicate {
            IntPredicate::Ne => self.count_to_zero(&test),
            IntPredicate::Eq => {
                // It holds at most once: the count is one if the difference starts at zero, and else zero.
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
        let width = self.width(narrow);
        require(self.always_fits(bound, width, signed) && self.is_invariant(bound, of))?;
        let predicate = if signed { comparison.predicate } else { comparison.predicate.unsigned() };
        Some(Comparison::of_terms(predicate, narrow, self.resize(bound, width, signed)))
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
        // The step may leap over all values that fail the test.
        require(!region.contains(&(first + &count * step)))?;
        Some(self.constant(count))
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
        let stride = step.abs();
        let twos = step.trailing_zeros();
        let width = step.width();
        let divisor = self.constant(stride.clone());
        let is_multiple = self.trailing_zeros(distance) >= twos;
        if stride.is_power_of_two() && (is_multiple || self.must_fail(test)) {
            return Some(self.quotient(distance, divisor));
        }
        // A variable that cannot wrap must hit its bound on the first way there.
        let exact_step = self.constant(step.sext(width + 2));
        let is_flagged = |signed: bool| self.step_by_flags(test, signed) == Some(exact_step);
        let cannot_wrap =
            || self.is_invariant(test.comparison.terms[1], test.of) && (is_flagged(false) || is_flagged(true));
        if self.as_constant(distance).is_none() && cannot_wrap() && self.is_inescapable(test) {
            return Some(self.quotient(distance, divisor));
        }
        // Else solve `stride × count = distance` modulo 2^width, by the inverse of the stride's odd part.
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

    /// Whether flags make the compared value poison if it steps over the end of its type that it is tested toward.
    fn flags_forbid_leap(&self, test: &Test) -> bool {
        let signed = test.comparison.predicate.is_signed();
        let rises = test.comparison.predicate.is_less();
        let Some(wide_step) = self.step_by_flags(test, signed) else { return false };
        // Only a constant with the other sign bit could mean another distance.
        match self.as_constant(wide_step) {
            Some(step) => step.is_positive() == rises,
            None => signed || rises && matches!(*self.node(wide_step), Node::Extend { .. }),
        }
    }
}

/// One prover answers all questions about a test, since they rest on the same facts.
impl Prover<'_> {
    /// In the first iteration, given that the test is made.
    fn holds_at_first(&mut self, test: &Test, predicate: IntPredicate, a: Term, b: Term) -> bool {
        if let [Some(a), Some(b)] = [a, b].map(|term| self.scev.as_constant(term)) {
            return predicate.evaluate(&a, &b);
        }
        test.comparison.values.into_iter().flatten().for_each(|value| self.take_as_defined(value));
        self.proves(Comparison::of_terms(predicate, a, b))
    }

    /// `(bound - first) / stride`, rounded up, or zero if the test fails at once. That holds only if the variable does
    /// not wrap on its way to the bound.
    fn count_to_bound(&mut self, test: &Test) -> Option<Term> {
        let scev = self.scev;
        let Comparison { predicate, terms: [varying, mut bound], .. } = test.comparison;
        let signed = predicate.is_signed();
        let rises = predicate.is_less();
        let before = predicate.strict();
        let direction = if rises { 1 } else { -1 };
        let distance = |from: Term, to: Term| if rises { scev.sub(to, from) } else { scev.sub(from, to) };

        let width = scev.width(bound);
        let stride = if rises { test.step } else { scev.neg(test.step) };
        let known_stride = scev.as_constant(stride);
        let zero = scev.number(width, 0);
        let one = scev.number(width, 1);
        if !self.holds_at_first(test, IntPredicate::Sgt, stride, zero) {
            return self.holds_at_first(test, predicate.inverse(), varying, bound).then_some(zero);
        }

        // The variable goes from the near end of its type toward the far one, and must not leap over that.
        let (least, greatest) = (ApInt::min_value(width, signed), ApInt::max_value(width, signed));
        let ends = if rises { [least, greatest] } else { [greatest, least] };
        let [near, far] = ends.map(|end| scev.constant(end));
        let leap = scev.offset(stride, -i64::from(predicate.is_strict()));
        let last_safe = scev.add_scaled(far, leap, &ApInt::from_i64(width, -direction));
        let cannot_leap = leap == zero || self.holds_at_first(test, before.non_strict(), bound, last_safe);
        // A power of two would come round to the same values for ever.
        let is_bounded =
            cannot_leap || known_stride.as_ref().is_some_and(ApInt::is_power_of_two) && scev.must_fail(test);
        require(is_bounded || scev.flags_forbid_leap(test))?;

        // `i <= n` is `i < n + 1`, or else `i - 1 < n`.
        let mut first = test.first;
        if !predicate.is_strict() {
            if is_bounded || known_stride.as_ref().is_some_and(ApInt::is_one) && scev.is_inescapable(test) {
                bound = scev.offset(bound, direction);
            } else {
                require(self.holds_at_first(test, IntPredicate::Ne, varying, near))?;
                first = scev.offset(first, -direction);
            }
        }
        let current = if first == test.first { varying } else { scev.offset(varying, -direction) };
        let is_reached = self.holds_at_first(test, before.non_strict(), current, bound);
        if !is_reached && self.holds_at_first(test, predicate.inverse(), varying, test.comparison.terms[1]) {
            return Some(zero);
        }
        // A rotated loop is entered only if the value one step before the first has passed the test.
        let has_long_stride = known_stride.is_some() && stride != one;
        if !is_reached && cannot_leap && predicate.is_strict() && has_long_stride {
            let previous = scev.sub(first, test.step);
            if self.holds_at_first(test, predicate, previous, bound) {
                return Some(scev.quotient(scev.offset(distance(previous, bound), -1), stride));
            }
        }
        let end = if is_reached { bound } else { scev.extreme(before.swapped(), bound, first) };
        let way = distance(first, end);
        if stride == one {
            return Some(way);
        }

        // `(way + stride - 1) / stride` if that sum fits, or else `(way - any) / stride + any` with `any = way != 0`.
        let padded = scev.offset(scev.add(way, stride), -1);
        if known_stride.is_some() && self.holds_at_first(test, IntPredicate::Uge, padded, way) {
            return Some(scev.quotient(padded, stride));
        }
        let starts_before = self.holds_at_first(test, before, current, bound);
        let any = if starts_before { one } else { scev.extreme(IntPredicate::Ult, way, one) };
        let whole = scev.quotient(scev.sub(way, any), stride);
        Some(scev.add(whole, any))
    }
}
