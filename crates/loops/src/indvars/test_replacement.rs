//! Rewrites the tests of a loop's exits, which LLVM calls linear function test replacement (LFTR).
//!
//! ```text
//! %next = add nsw %i, 1                  %next = add nsw %i, 1
//! %more = icmp slt %next, %n       =>    %more = icmp ne %next, %n        ; where the loop is entered with %i < %n
//! ```
//!
//! The exit's count tells the value that the IV has when the exit is taken, and has in no earlier iteration.

use hone_analysis::LoopShape;
use hone_analysis::pattern::as_icmp;
use hone_analysis::scev::{ExitCount, InductionVariable, Term};
use hone_edit::loops::Based;
use hone_edit::require;
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, IntPredicate, Op, Value};
use smallvec::{SmallVec, smallvec};

use super::{CHEAP, Simplifier, no_wrap_flag};

/// How many induction variables are tried for one test.
const MAX_IVS: usize = 4;
/// Among how many users of a pointer an access is sought.
const MAX_USERS: usize = 8;
/// No machine compares fewer bits.
const MIN_TEST_WIDTH: u32 = 8;

impl Simplifier<'_, '_> {
    /// Makes each counted exit compare an IV for equality with its last value. The back end does best with such
    /// tests, and an IV that served only the test goes away.
    pub(super) fn rewrite_exit_tests(&mut self, shape: &LoopShape) {
        for exit in self.scev().exit_counts(shape.id).iter() {
            self.rewrite_exit_test(shape, exit).or_else(|| self.narrow_exit_test(shape, exit.branch));
        }
    }

    /// `icmp slt (zext %x), %n  =>  icmp ult %x, (trunc %n)`, if the invariant `%n` fits. That takes a cast out of the
    /// loop.
    fn narrow_exit_test(&mut self, shape: &LoopShape, branch: Inst) -> Option<()> {
        let body = &*self.f.body;
        let (condition, _) = self.scev().staying_condition(shape.id, branch)?;
        let (mut predicate, mut varying, mut bound) = as_icmp(body, condition)?;
        if self.loops.is_invariant(body, shape.id, varying) {
            (predicate, varying, bound) = (predicate.swapped(), bound, varying);
        }
        let [narrow] = body.matches(varying, Op::Cast(CastOp::ZExt)).filter(|_| body.has_one_use(varying))?;
        let ty = body.ty(narrow);
        let test = condition.as_inst()?;
        let entry = shape.entry(body);
        require(self.loops.is_invariant(body, shape.id, bound) && !self.loops.is_invariant(body, shape.id, narrow))?;
        let greatest = ApInt::max_value(ty.int_width().filter(|&width| width >= MIN_TEST_WIDTH)?, false).to_u64()?;
        require(self.scev().prover(entry).is_within(self.scev().term(bound)?, false, 0, greatest.into()))?;
        let bound = self.f.before(entry).cast(CastOp::Trunc, Flags::NONE, bound, ty);
        let new = self.f.before(test).icmp(predicate.unsigned(), narrow, bound);
        self.replace(test, new, "exit tests narrowed");
        Some(())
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
        // A pointer costs more to count with, so it only takes over from a counter that then goes away.
        let needs_counter = ivs.iter().any(|iv| is_tested(iv) && !only_counts(iv));
        ivs.retain(|iv| match body.ty(iv.phi).is_pointer() {
            true => !is_tested(iv) && !needs_counter,
            false if is_tested(iv) => !is_equality,
            false => !only_counts(iv),
        });
        ivs.sort_by_key(|iv| (only_counts(iv), !is_tested(iv), body.ty(iv.phi).is_pointer()));
        let expander = self.count_expander(shape, exit);
        let candidates = ivs.into_iter().take(MAX_IVS).flat_map(|iv| {
            let values = self.values_to_test(shape, exit.branch, iv, [iv.phi.into(), iv.next].map(is_compared));
            values.into_iter().map(move |value| (iv, value))
        });
        let (iv, value, limit) = { candidates }.find_map(|(iv, value)| {
            let last = self.last_value(shape, iv, value, count, is_tested(&iv))?;
            let limit = Based::like(self.scev(), last, value, shape.id)?;
            let budget = if is_tested(&iv) { 0 } else { CHEAP };
            expander.can_afford(self.scev(), limit.offset, budget).then_some((iv, value, limit))
        })?;
        let may_be_poison = !is_tested(&iv) && limit.base.is_none();
        let limit = expander.expand_based(self.f, self.cache, limit);
        if may_be_poison {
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

    /// Which of an induction variable's two values a branch may test, the better first. `is_compared` says which of the
    /// phi and its step it tests now.
    fn values_to_test(
        &self,
        shape: &LoopShape,
        branch: Inst,
        iv: InductionVariable,
        is_compared: [bool; 2],
    ) -> SmallVec<[Value; 2]> {
        let (body, phi) = (&*self.f.body, Value::from(iv.phi));
        if body.ty(phi).is_pointer() {
            return [iv.next, phi].into_iter().filter(|&pointer| self.is_accessed_before(pointer, branch)).collect();
        }
        let is_at_latch = body.block_of(branch) == shape.latch;
        match is_compared {
            [_, true] => smallvec![iv.next],
            // Testing the step lets the phi die earlier.
            [true, false] if is_at_latch && self.keeps_its_flags(iv.next, branch) => smallvec![iv.next, phi],
            [false, false] if is_at_latch => smallvec![iv.next],
            _ => smallvec![phi],
        }
    }

    /// A pointer that was accessed is not poison.
    fn is_accessed_before(&self, pointer: Value, branch: Inst) -> bool {
        let (body, memory) = (&*self.f.body, self.f.memory());
        let accesses = |user: Inst| {
            let is_sized = |ty| self.f.layout.store_size(ty).is_some_and(|size| size > 0);
            memory.accessed(user).is_some_and(|(address, ty)| address == pointer && is_sized(ty))
                && self.dominators.dominates(body.block_of(user), body.block_of(branch))
        };
        pointer.as_inst().is_some() && body.users(pointer).take(MAX_USERS).any(accesses)
    }

    /// Whether a step is poison at `at` only if an operand is.
    fn keeps_its_flags(&self, step: Value, at: Inst) -> bool {
        let (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) = self.f.body.def(step) else { return false };
        let promises = |&signed: &bool| self.f.body.flags(step).contains(no_wrap_flag(signed));
        [true, false].into_iter().filter(promises).all(|signed| self.scev().prover(at).cannot_wrap(op, a, b, signed))
    }

    /// What an induction variable's value is in iteration `count`, if it is not that in any earlier one.
    fn last_value(
        &self,
        shape: &LoopShape,
        iv: InductionVariable,
        value: Value,
        count: Term,
        is_tested: bool,
    ) -> Option<Term> {
        let (body, facts) = (&*self.f.body, self.f.facts());
        let width = self.scev().width_of(body.ty(value))?;
        let (Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::Gep(_), &[base, amount]) = body.def(iv.next) else {
            return None;
        };
        let is_fit_counter = || self.f.layout.is_legal_int(width) && facts.is_well_defined(iv.start);
        require(base == iv.phi && amount.is_const() && (is_tested || body.ty(value).is_pointer() || is_fit_counter()))?;
        let term = self.scev().term(value)?;
        let (_, step) = self.scev().as_affine(term, shape.id)?;
        let stride = self.scev().as_constant(step)?.abs();
        let period = width - stride.trailing_zeros();
        require(stride.is_one() || self.scev().as_constant(count).is_some())?;
        (self.scev().range(count, false).max(false).active_bits() <= period)
            .then(|| self.scev().at_iteration(term, shape.id, count))?
    }
}
