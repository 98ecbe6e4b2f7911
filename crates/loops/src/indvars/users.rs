//! Simplifies the instructions whose operands are induction variables.
//!
//! ```text
//! for i in 0..n:                        for i in 0..n:
//!   %in_bounds = icmp ult %i, %n    =>    %in_bounds = true
//!   %wrapped = urem %i, %n                %wrapped = %i
//! ```
//!
//! Each answer is proved for every iteration in which the instruction runs and its operands are not poison.

use hone_analysis::LoopShape;
use hone_analysis::conditions::conjuncts;
use hone_analysis::pattern::{as_checked, as_field, as_icmp, as_min_max, with_constant};
use hone_analysis::scev::{Comparison, InductionVariable};
use hone_edit::{Limit, require};
use hone_ir::{BinaryOp, Body, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use smallvec::SmallVec;

use super::{CHEAP, Simplifier, no_wrap_flag};
use crate::truth;
use hone_edit::loops::{Based, Expander};

/// How many questions are asked about one loop, at most.
const MAX_QUESTIONS: usize = 512;
const INVARIANTS: &str = "invariants";

/// Such an operation hides an induction variable or a test, and costs little to spot.
fn looks_trivial(body: &Body, inst: Inst) -> bool {
    match body.def(inst) {
        (Op::Binary(_) | Op::ICmp(_), &[a, b]) => a == b || body.ctx().is_zero(a) || a.is_const() && b.is_const(),
        (Op::Cast(_), &[source]) => source.is_const() || body.ty(source) == body.ty(inst),
        _ => false,
    }
}

impl Simplifier<'_, '_> {
    pub(super) fn simplify_users(&mut self, shape: &LoopShape) {
        let ivs = self.scev().induction_variables(shape.id);
        if ivs.is_empty() || self.fold_single_iteration(shape) {
            return;
        }
        // What uses an invariant that was moved out of the loop may be invariant too.
        let (mut questions, mut moved) = (0, SmallVec::<[Value; 4]>::new());
        for inst in self.own_insts(shape) {
            if !self.f.body.has_uses(inst)
                || looks_trivial(self.f.body, inst) && self.simplify_locally(inst, "identities")
            {
                continue;
            }
            let (op, operands) = self.f.body.def(inst);
            let follows = matches!(op, Op::Binary(_) | Op::Cast(_)) && operands.iter().any(|it| moved.contains(it));
            if follows || self.is_of_interest(inst) {
                if !self.f.within(Limit::LoopQuestions, questions < MAX_QUESTIONS) {
                    break;
                }
                questions += 1;
                if let Some((new, event)) = self.simplified(shape, inst) {
                    moved.extend((event == INVARIANTS && !new.is_const()).then_some(new));
                    self.replace(inst, new, event);
                }
            }
        }
        self.fold_exits(shape);
        for iv in ivs {
            self.strengthen_step(iv);
        }
    }

    /// Gives the step of an induction variable the no-wrap flags that hold. The usual cases take no proof.
    fn strengthen_step(&mut self, iv: InductionVariable) {
        let is_exact = self.strengthen(iv.next, true);
        let (body, ctx) = (&*self.f.body, self.f.ctx);
        let step = with_constant(body, iv.next, BinaryOp::Add).filter(|step| step.0 == iv.phi).map(|step| step.1);
        let starts_non_negative = ctx.as_int(iv.start).is_some_and(|start| !start.is_negative());
        match step.zip(iv.next.as_inst()) {
            // Counting down by adding wraps in the unsigned order.
            Some((step, _)) if step.is_negative() => {}
            // It rises from zero or more and is poison before it turns negative, so both operands lack the top bit.
            Some((_, next)) if is_exact && starts_non_negative => {
                self.f.body.set_flags(next, self.f.body.flags(next) | Flags::NUW);
            }
            _ => _ = self.strengthen(iv.next, false),
        }
    }

    fn is_of_interest(&mut self, inst: Inst) -> bool {
        use BinaryOp::*;
        use Intrinsic::*;
        let body = &*self.f.body;
        let (a, b) = match body.def(inst) {
            (Op::Cast(CastOp::FpToSi | CastOp::FpToUi), _) => return true,
            (Op::Phi, _) => return self.scev().as_induction_variable(inst.into()).is_some(),
            (Op::ICmp(_) | Op::Binary(UDiv | SDiv | URem | SRem | And | Sub | Add), &[a, b]) => (a, b),
            (Op::Cast(CastOp::SExt | CastOp::ZExt), &[a]) | (Op::Binary(AShr), &[a, _]) => (a, a),
            (Op::Select, &[_, a, b]) if as_min_max(body, inst.into()).is_some() => (a, b),
            (Op::Call(_), &[a, b, _]) => match body.intrinsic(inst) {
                Some(Smin | Smax | Umin | Umax | Abs | UaddSat | SaddSat | UsubSat | SsubSat) => (a, b),
                _ if as_checked(body, inst.into()).is_some() => (a, b),
                _ => return false,
            },
            _ => return false,
        };
        let evolves = |operand| self.scev().term(operand).is_some_and(|term| self.scev().evolves(term));
        let compares_equals = || matches!(body.op(inst), Op::ICmp(_)) && self.scev().term(a) == self.scev().term(b);
        evolves(a) || evolves(b) || compares_equals()
    }

    fn simplified(&mut self, shape: &LoopShape, inst: Inst) -> Option<(Value, &'static str)> {
        let (new, event) = match self.f.body.op(inst) {
            Op::ICmp(_) if self.is_only_count(shape, inst) => return None,
            Op::ICmp(_) => (self.decide(inst).or_else(|| self.test_only_once(shape, inst)), "comparisons"),
            Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => (self.skip_float(inst), "float conversions"),
            _ if let Some(invariant) = self.as_invariant(shape, inst) => (Some(invariant), INVARIANTS),
            Op::Binary(op) if op.is_division() => (self.simplify_division(inst, op), "divisions"),
            Op::Binary(BinaryOp::And | BinaryOp::AShr) | Op::Cast(CastOp::SExt | CastOp::ZExt) => {
                (self.as_identity(inst), "identities")
            }
            Op::Call(_) | Op::Select => (self.simplify_intrinsic(inst), "intrinsics"),
            _ => return None,
        };
        Some((new?, event))
    }

    /// Whether a comparison is all that gives its loop a count, so that it must have both outcomes.
    fn is_only_count(&mut self, shape: &LoopShape, test: Inst) -> bool {
        let [exit] = &self.scev().exit_counts(shape.id)[..] else { return false };
        exit.exact.is_some() && self.f.body.operand(exit.branch, 0) == test
    }

    /// The latest place that all uses of a result lie beyond, as far as that is quick to tell.
    fn place_of_use(&self, inst: Inst) -> Inst {
        let body = &*self.f.body;
        let is_plain = |&user: &Inst| body.op(user) != Op::Phi && self.dominators.is_reachable(body.block_of(user));
        body.only_user(inst).filter(is_plain).unwrap_or(inst)
    }

    fn decide(&mut self, test: Inst) -> Option<Value> {
        let body = &*self.f.body;
        // What is assumed may be of use to passes that cannot prove it.
        require(body.users(test).all(|user| body.intrinsic(user) != Some(Intrinsic::Assume)))?;
        let comparison = self.scev().as_comparison(test.into(), true)?;
        self.scev().prover(self.place_of_use(test)).decide(comparison).map(truth)
    }

    /// An exit test that cannot fail once it has passed is as good as its outcome in the first iteration.
    fn test_only_once(&mut self, shape: &LoopShape, test: Inst) -> Option<Value> {
        let (branch, stays) = self.scev().exit_counts(shape.id).iter().find_map(|exit| {
            let (condition, stays) = self.scev().staying_condition(shape.id, exit.branch)?;
            let own = conjuncts(self.f.body, condition, stays).into_iter().find(|part| part.0 == test)?;
            Some((exit.branch, own.1))
        })?;
        let (predicate, a, b) = as_icmp(self.f.body, test.into()).filter(|test| !test.0.is_equality())?;
        let staying = self.scev().comparison(predicate.inverse_if(!stays), a, b)?;
        let [first_a, first_b] = staying.terms.map(|term| self.scev().at_number(term, shape.id, 0));
        let first = Comparison::of_terms(staying.predicate, first_a?, first_b?);
        // The test counts only where those before it in the condition have passed.
        let (body, condition) = (&*self.f.body, self.f.body.operand(branch, 0));
        let is_private = body.has_one_use(condition) && body.only_user(test).is_some_and(|user| condition == user);
        let at = if is_private || body.has_one_use(test) && condition == test { branch } else { test };
        let (_, goes_on) = self.scev().staying_condition(shape.id, branch)?;
        let earlier = conjuncts(body, condition, goes_on).into_iter().take_while(|part| is_private && part.0 != test);
        let earlier: Vec<Comparison> = earlier.filter_map(|part| self.scev().as_comparison(part.0, part.1)).collect();
        let mut prover = self.scev().prover(at);
        earlier.into_iter().for_each(|comparison| prover.assume(comparison));
        [a, b].into_iter().for_each(|value| prover.take_as_defined(value));
        prover.assume(first);
        require(prover.proves(staying))?;

        let entry = shape.entry(self.f.body);
        let expander = Expander::before(entry).trusting(self.scev(), test.into());
        let parts = [(first_a?, a), (first_b?, b)].map(|(term, like)| Based::like(self.scev(), term, like, shape.id));
        let parts = [parts[0]?, parts[1]?];
        require(parts.iter().all(|part| expander.can_afford(self.scev(), part.offset, CHEAP / 2)))?;
        let [a, b] = parts.map(|part| expander.expand_based(self.f, self.cache, part));
        Some(self.f.before(entry).icmp(predicate, a, b))
    }

    /// An integer that is computed from induction variables, but is the same in every iteration.
    fn as_invariant(&mut self, shape: &LoopShape, inst: Inst) -> Option<Value> {
        self.f.body.ty(inst).int_width()?;
        let term = self.scev().term(inst.into()).filter(|&term| self.scev().is_invariant(term, shape.id))?;
        let expander = Expander::before(shape.entry(self.f.body)).trusting(self.scev(), inst.into());
        expander.can_afford(self.scev(), term, CHEAP).then(|| expander.expand(self.f, self.cache, term))
    }

    /// The source of a mask, or of an extension of a truncation, that loses nothing.
    fn as_identity(&mut self, inst: Inst) -> Option<Value> {
        let body = &*self.f.body;
        let mut source = body.operand(inst, 0);
        if body.op(inst) != Op::Binary(BinaryOp::And) {
            require(matches!(body.op(source), Op::Cast(CastOp::Trunc) | Op::Binary(BinaryOp::Shl)))?;
            source = body.operand(source, 0);
        }
        let is_alike = body.ty(source) == body.ty(inst)
            && (body.op(inst) != Op::Binary(BinaryOp::And) || body.operand(inst, 1).is_const());
        (is_alike && self.scev().holds(inst, IntPredicate::Eq, inst.into(), source)).then_some(source)
    }

    fn simplify_division(&mut self, inst: Inst, op: BinaryOp) -> Option<Value> {
        let &[a, b] = self.f.body.operands(inst) else { return None };
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        require(!is_signed || self.scev().is_non_negative(inst, a))?;
        let zero = self.f.ctx.zero(self.f.body.ty(a)).into();
        let is_remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        if self.scev().holds(inst, IntPredicate::Ult.with_signedness(is_signed), a, b) {
            return Some(if is_remainder { a } else { zero });
        }
        if is_remainder && self.scev().holds(inst, IntPredicate::Ule.with_signedness(is_signed), a, b) {
            let mut builder = self.f.before(inst);
            let wraps = builder.icmp(IntPredicate::Eq, a, b);
            return Some(builder.select(wraps, zero, a));
        }
        let (unsigned, flags) = (if is_remainder { BinaryOp::URem } else { BinaryOp::UDiv }, self.f.body.flags(inst));
        (is_signed && self.scev().is_non_negative(inst, b)).then(|| self.f.before(inst).binary(unsigned, flags, a, b))
    }

    fn simplify_intrinsic(&mut self, inst: Inst) -> Option<Value> {
        let body = &*self.f.body;
        if let Some((predicate, a, b)) = as_min_max(body, inst.into()).filter(|_| body.ty(inst).is_int()) {
            let picks = |this: &mut Self, a, b| this.scev().holds(inst, predicate.non_strict(), a, b).then_some(a);
            return picks(self, a, b).or_else(|| picks(self, b, a));
        }
        let a = body.operand(inst, 0);
        let b = body.operand(inst, 1);
        let checked = as_checked(body, inst.into());
        let (op, signed) = match body.intrinsic(inst)? {
            Intrinsic::Abs => return self.scev().is_non_negative(inst, a).then_some(a),
            Intrinsic::UaddSat => (BinaryOp::Add, false),
            Intrinsic::SaddSat => (BinaryOp::Add, true),
            Intrinsic::UsubSat => (BinaryOp::Sub, false),
            Intrinsic::SsubSat => (BinaryOp::Sub, true),
            _ => checked.map(|checked| (checked.0, checked.1))?,
        };
        require(self.scev().prover(inst).cannot_wrap(op, a, b, signed))?;
        let plain = self.f.before(inst).binary(op, no_wrap_flag(signed), a, b);
        if checked.is_none() {
            return Some(plain);
        }
        self.orphans.extend(plain.as_inst());
        for user in self.f.body.users(inst).collect::<Vec<_>>() {
            if let Some(field) = (0..2).find(|&field| as_field(self.f.body, user.into(), field).is_some()) {
                self.replace(user, if field == 0 { plain } else { Value::FALSE }, "overflow checks");
            }
        }
        None
    }

    /// Whether an operation has a no-wrap flag, which it is given if that can be proved.
    pub(super) fn strengthen(&mut self, value: Value, signed: bool) -> bool {
        use BinaryOp::*;
        let (body, flag) = (&*self.f.body, no_wrap_flag(signed));
        let ((Op::Binary(op @ (Add | Sub | Mul | Shl)), &[a, b]), Some(inst)) = (body.def(value), value.as_inst())
        else {
            return false;
        };
        let flags = body.flags(inst);
        let holds = flags.contains(flag) || self.scev().prover(inst).cannot_wrap(op, a, b, signed);
        if holds {
            self.f.body.set_flags(inst, flags | flag);
        }
        holds
    }
}
