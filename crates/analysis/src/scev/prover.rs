//! Decides comparisons of terms at one place, by restating them over the integers.
//!
//! A term read as signed or as unsigned is an unknown. It equals the sum of its parts once that sum is shown to fit its
//! type, or a flag says so. The facts are the conditions that govern the place, and the counts of the loops around it.

use hone_ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::translate::cannot_wrap;
use super::{Comparison, InductionVariable, Node, ScalarEvolution, Term};
use crate::linear::{ENDLESS, Linear, MAX_WIDTH, System, limits, number};
use crate::pattern::{as_checked, as_field, as_min_max};
use crate::{Loop, require};

/// How many of the conditions that govern the place are assumed.
const MAX_CONDITIONS: usize = 10;
/// How many of a loop's counts bound its iteration number.
const MAX_LIMITS: usize = 4;
/// How many terms are read.
const MAX_READINGS: usize = 64;
/// How far up the operands of a value flags are looked for.
const MAX_FLAG_DEPTH: u32 = 5;

pub struct Prover<'a> {
    pub(super) scev: ScalarEvolution<'a>,
    at: Inst,
    system: System,
    /// Each term that was read, with whether as signed, and the integer that it then is.
    readings: Vec<(Term, bool, Linear)>,
    iterations: SmallVec<[(Loop, Linear); 2]>,
    /// The values that are taken not to be poison.
    defined: SmallVec<[Value; 16]>,
    /// The governing conditions that have not been of interest yet.
    unused: Vec<Comparison>,
    has_listed_conditions: bool,
    conditions_used: usize,
    /// Those of all terms that were read.
    mentions: u64,
    /// An iteration count is being read, which is unsigned but often made of signed parts.
    in_count: bool,
}

impl<'a> ScalarEvolution<'a> {
    pub fn prover(&self, at: Inst) -> Prover<'a> {
        Prover {
            unused: Vec::new(),
            has_listed_conditions: false,
            scev: *self,
            at,
            system: System::default(),
            readings: Vec::with_capacity(MAX_READINGS / 8),
            iterations: SmallVec::new(),
            defined: SmallVec::new(),
            conditions_used: 0,
            mentions: 0,
            in_count: false,
        }
    }

    /// Whether a comparison of two values holds when `at` runs, unless one of them is poison.
    pub fn holds(&self, at: Inst, predicate: IntPredicate, a: Value, b: Value) -> bool {
        self.comparison(predicate, a, b).is_some_and(|comparison| self.prover(at).proves(comparison))
    }

    pub fn is_non_negative(&self, at: Inst, value: Value) -> bool {
        self.holds(at, IntPredicate::Sge, value, self.f.ctx.zero(self.f.body.ty(value)).into())
    }
}

impl Prover<'_> {
    /// Speaks from now on only of the first iteration of a loop.
    pub fn in_first_iteration(mut self, of: Loop) -> Self {
        self.iterations.push((of, Linear::constant(0)));
        self
    }

    /// Takes for granted from now on that the comparison's values are not poison.
    pub fn proves(&mut self, comparison: Comparison) -> bool {
        let Comparison { predicate, terms: [a, b], .. } = comparison;
        let difference = self.scev.sub(a, b);
        match (self.scev.as_constant(a), self.scev.as_constant(b), self.scev.as_constant(difference)) {
            (Some(a), Some(b), _) => return predicate.evaluate(&a, &b),
            (_, _, Some(gap)) if gap.is_zero() || predicate.is_equality() => {
                return predicate.is_true_when_equal() == gap.is_zero();
            }
            _ => {}
        }
        let orders = [predicate.is_signed(), !predicate.is_signed()];
        comparison.values.into_iter().flatten().for_each(|value| self.take_as_defined(value));
        let gaps = orders.map(|signed| self.gap(a, b, signed));
        self.use_conditions();
        let in_both_orders = predicate.is_equality() || comparison.same_sign;
        let mut gaps = gaps.into_iter().take(1 + usize::from(in_both_orders)).flatten();
        gaps.any(|gap| self.system.proves_comparison(predicate, gap))
    }

    pub fn decide(&mut self, comparison: Comparison) -> Option<bool> {
        let inverse = Comparison { predicate: comparison.predicate.inverse(), ..comparison };
        if self.proves(comparison) { Some(true) } else { self.proves(inverse).then_some(false) }
    }

    /// Whether a term, read in the given order, lies between two numbers.
    pub fn is_within(&mut self, term: Term, signed: bool, low: i128, high: i128) -> bool {
        self.read(term, signed).is_some_and(|form| self.lies_within(form, (low, high)))
    }

    fn lies_within(&mut self, form: Linear, bounds: (i128, i128)) -> bool {
        self.use_conditions();
        self.system.proves_within(form, bounds)
    }

    /// Whether an operation on two values stays in the range of their type.
    pub fn cannot_wrap(&mut self, op: BinaryOp, a: Value, b: Value, signed: bool) -> bool {
        [a, b].into_iter().for_each(|value| self.take_as_defined(value));
        let width = self.scev.f.body.ty(a).int_width();
        let exact = self.exact(op, a, b, signed).zip(width);
        exact.is_some_and(|(form, width)| self.lies_within(form, limits(width, signed)))
    }

    /// Whether going from one value to another by their constant difference, read as signed, does not wrap.
    pub fn is_exact_step(&mut self, from: Value, to: Value, signed: bool) -> bool {
        self.take_as_defined(from);
        let Some((first, second)) = self.scev.term(from).zip(self.scev.term(to)) else { return false };
        let Some(start) = self.read(first, signed) else { return false };
        let gap = self.scev.sub(second, first);
        let step = self.scev.as_constant(gap).filter(|step| !step.is_signed_min());
        step.is_some_and(|step| self.lies_within(start.plus(number(&step, true)), limits(step.width(), signed)))
    }

    /// Takes a comparison for a fact, and its values not to be poison.
    pub fn assume(&mut self, comparison: Comparison) {
        let Comparison { predicate, terms: [a, b], same_sign, .. } = comparison;
        comparison.values.into_iter().flatten().for_each(|value| self.take_as_defined(value));
        for signed in [false, true] {
            let is_read = self.readings.iter().any(|entry| entry.1 == signed && (entry.0 == a || entry.0 == b));
            let is_wanted = signed == predicate.is_signed() || is_read && (predicate.is_equality() || same_sign);
            if is_wanted && let Some(gap) = self.gap(a, b, signed) {
                self.system.assume_comparison(predicate, gap);
            }
        }
        // However the difference of two unequal numbers wraps, it is not zero.
        if predicate == IntPredicate::Ne && [a, b].iter().all(|&term| self.scev.as_constant(term).is_none()) {
            for difference in [self.scev.sub(a, b), self.scev.sub(b, a)] {
                if let Some(form) = self.reading(difference, false) {
                    self.system.assume(form.plus(-1));
                }
            }
        }
    }

    /// `a - b` over the integers.
    fn gap(&mut self, a: Term, b: Term, signed: bool) -> Option<Linear> {
        self.read(a, signed)?.minus(&self.read(b, signed)?)
    }

    /// Assumes the governing conditions that share a leaf or a loop with what has been read.
    fn use_conditions(&mut self) {
        if !std::mem::replace(&mut self.has_listed_conditions, true) {
            self.scev.list_conditions_at(self.at, &mut self.unused);
        }
        while self.conditions_used < MAX_CONDITIONS {
            let is_related = |term: &Term| self.scev.row(*term).mentions & self.mentions != 0;
            let Some(index) = self.unused.iter().position(|unused| unused.terms.iter().any(is_related)) else { break };
            let condition = self.unused.remove(index);
            self.conditions_used += 1;
            self.assume(condition);
        }
    }

    /// Learns what flags say, given that the value is not poison.
    pub fn take_as_defined(&mut self, value: Value) {
        self.learn_flags(value, 0);
    }

    fn learn_flags(&mut self, value: Value, depth: u32) -> Option<()> {
        if value.as_inst().is_none() || depth > MAX_FLAG_DEPTH || self.defined.contains(&value) {
            return None;
        }
        self.defined.push(value);
        if let Some(iv) = self.scev.as_induction_variable(value) {
            return self.learn_iv(iv, depth);
        }
        let body = self.scev.f.body;
        let checked = as_field(body, value, 0).and_then(|call| as_checked(body, call)).map(|(_, _, a, b)| (a, b));
        let (a, b) = match body.def(value) {
            (Op::Binary(_), &[a, b]) => (a, b),
            (Op::Cast(_) | Op::Gep(_), &[a, ..]) => (a, a),
            _ => checked.or(as_min_max(body, value).map(|(_, a, b)| (a, b)))?,
        };
        self.learn_flags(a, depth + 1);
        self.learn_flags(b, depth + 1);
        if let Op::Binary(op @ (BinaryOp::LShr | BinaryOp::UDiv | BinaryOp::URem | BinaryOp::And)) = body.op(value)
            && !b.is_const()
        {
            self.learn_shrinking(value, op, a, b)?;
        }
        self.learn_exact_result(value, a, b);
        Some(())
    }

    /// The result is at most `a`. That of an `and` is at most `b` too, and a remainder is less.
    fn learn_shrinking(&mut self, value: Value, op: BinaryOp, a: Value, b: Value) -> Option<()> {
        let result = self.read_value(value, false)?;
        let below_a = self.read_value(a, false)?.minus(&result)?;
        let below_b = self.read_value(b, false)?.minus(&result)?;
        self.system.assume(below_a);
        match op {
            BinaryOp::And => self.system.assume(below_b),
            BinaryOp::URem => self.system.assume(below_b.plus(-1)),
            _ => {}
        }
        Some(())
    }

    /// What does not wrap equals its operation over the integers.
    fn learn_exact_result(&mut self, value: Value, a: Value, b: Value) {
        let body = self.scev.f.body;
        let (op, flags) = (body.op(value), body.flags(value));
        for signed in [true, false] {
            let is_exact = cannot_wrap(body, value, signed);
            let exact = match op {
                Op::Binary(op) if is_exact => self.exact(op, a, b, signed),
                Op::Cast(CastOp::Trunc) if is_exact => self.read_value(a, signed),
                Op::Cast(CastOp::SExt) if signed => self.read_value(a, true),
                Op::Cast(CastOp::ZExt) if !signed || flags.contains(Flags::NNEG) => self.read_value(a, signed),
                Op::Gep(_) => self.scev.exact_offset(value, MAX_WIDTH, signed).and_then(|(base, offset)| {
                    Some(self.read_value(base, signed)?.plus(number(&self.scev.as_constant(offset)?, true)))
                }),
                _ => None,
            };
            if let Some(exact) = exact {
                self.set_reading(value, signed, exact);
            }
        }
    }

    /// A variable whose steps do not wrap is its start plus so many steps, or at least stays on one side of its start.
    fn learn_iv(&mut self, iv: InductionVariable, depth: u32) -> Option<()> {
        let phi = iv.phi.into();
        let term = self.scev.term(phi)?;
        let width = self.scev.width(term);
        require(width <= MAX_WIDTH)?;
        let mut is_flagged = false;
        for signed in [true, false] {
            let Some(step) = self.scev.exact_step(iv, width + 2, signed, 0) else { continue };
            is_flagged = true;
            self.learn_flags(iv.start, depth + 1);
            let start = self.read_value(iv.start, signed)?;
            if let Some(step) = self.scev.as_constant(step) {
                let exact = start.combine(1, &self.iteration(iv.of), step.to_i64()?.into())?;
                self.set_reading(phi, signed, exact);
                continue;
            }
            let (rest, parts) = self.scev.summands(step);
            let [(amount, factor)] = &parts[..] else { continue };
            let Node::Extend { narrow, signed: order } = *self.scev.node(*amount) else { continue };
            let constant = Linear::constant(rest.to_i64()?.into());
            let step = constant.combine(1, &self.read(narrow, order)?, factor.to_i64()?.into())?;
            let travelled = self.read(term, signed)?.minus(&start)?;
            self.system.add_rule([step], travelled, false);
            self.system.add_rule([step.negated()], travelled.negated(), false);
        }
        if self.scev.loops.contains(iv.of, self.scev.f.body.block_of(self.at)) {
            let invariant = self.scev.invariant_of(iv);
            self.unused.splice(0..0, invariant);
        }
        if is_flagged {
            return Some(());
        }
        // The test on the way back bounds an induction variable even if the loop has no count.
        require(self.scev.f.body.ty(phi).is_int())?;
        for signed in [true, false] {
            let range = self.scev.f.facts().range(phi, signed);
            if !range.is_full() && !range.is_empty() {
                let form = self.read(term, signed)?;
                self.system.assume(form.plus(-number(&range.min(signed), signed)));
                self.system.assume(form.negated().plus(number(&range.max(signed), signed)));
            }
        }
        Some(())
    }

    /// The result of an operation over the integers.
    fn exact(&mut self, op: BinaryOp, a: Value, b: Value, signed: bool) -> Option<Linear> {
        Linear::exact(op, &self.read_value(a, signed)?, &self.read_value(b, signed)?)
    }

    fn set_reading(&mut self, value: Value, signed: bool, exact: Linear) -> Option<()> {
        let term = self.scev.term(value).filter(|&term| self.scev.width(term) <= MAX_WIDTH)?;
        if self.reading(term, signed).is_some() || self.scev.as_constant(term).is_some() {
            let gap = self.read(term, signed)?.minus(&exact)?;
            self.system.equate(gap);
        } else {
            let bounds = self.bounds(term, signed);
            self.system.assume_within(exact, bounds);
            self.record(term, signed, exact);
        }
        Some(())
    }

    /// The unknown for the number of a loop's iteration. Within the loop, its counts bound that.
    fn iteration(&mut self, of: Loop) -> Linear {
        if let Some(known) = self.iterations.iter().find(|entry| entry.0 == of) {
            return known.1;
        }
        let iteration = self.system.unknown(0, ENDLESS);
        self.iterations.push((of, iteration));
        if self.scev.loops.contains(of, self.scev.f.body.block_of(self.at)) {
            let was_in_count = std::mem::replace(&mut self.in_count, true);
            for &limit in self.scev.exit_counts(of).iter().flat_map(|exit| &exit.limits).take(MAX_LIMITS) {
                if let Some(left) = self.read(limit, false).and_then(|limit| limit.minus(&iteration)) {
                    self.system.assume(left);
                }
            }
            self.in_count = was_in_count;
        }
        iteration
    }

    fn reading(&self, term: Term, signed: bool) -> Option<Linear> {
        self.readings.iter().find(|entry| (entry.0, entry.1) == (term, signed)).map(|entry| entry.2)
    }

    fn read_value(&mut self, value: Value, signed: bool) -> Option<Linear> {
        let term = self.scev.term(value)?;
        self.read(term, signed)
    }

    fn bounds(&mut self, term: Term, signed: bool) -> (i128, i128) {
        let range = self.scev.range(term, signed);
        (number(&range.min(signed), signed), number(&range.max(signed), signed))
    }

    /// The integer that a term stands for in the given order.
    fn read(&mut self, term: Term, signed: bool) -> Option<Linear> {
        let width = self.scev.width(term);
        require(width <= MAX_WIDTH)?;
        if let Some(constant) = self.scev.as_constant(term) {
            return Some(Linear::constant(number(&constant, signed)));
        }
        if let Some(known) = self.reading(term, signed) {
            return Some(known);
        }
        require(self.readings.len() < MAX_READINGS)?;
        let (low, high) = limits(width, signed);
        let node = self.scev.node(term);
        // Each equals the term modulo 2^width.
        let mut candidates: SmallVec<[Linear; 2]> = SmallVec::new();
        match *node {
            Node::Sum(..) | Node::Choose(_, 1) => {
                candidates.extend(self.sum_of_parts(term, signed));
                if self.in_count && !signed {
                    candidates.extend(self.sum_of_parts(term, true));
                }
            }
            Node::Extend { narrow, signed } => candidates.extend(self.read(narrow, signed)),
            Node::Truncate(wide) => candidates.extend(self.read(wide, signed)),
            Node::Extreme(predicate, ..) if predicate.is_signed() != signed => drop(self.read(term, !signed)),
            Node::Quotient(..) if signed => drop(self.read(term, false)),
            _ => {}
        }
        // Reading a loop's count may have read the term too.
        if let Some(known) = self.reading(term, signed) {
            return Some(known);
        }
        // A candidate that fits the type is the term. Any other becomes it once it is shown to fit.
        let fits = |form: &Linear| self.system.is_plainly_within(form, (low, high));
        let exact = candidates.iter().position(fits).map(|index| candidates.remove(index));
        let exact = exact.or_else(|| self.reading(term, !signed).filter(fits));
        let form = exact.unwrap_or_else(|| {
            let (least, greatest) = self.bounds(term, signed);
            self.system.unknown(least, greatest)
        });
        for candidate in candidates {
            self.system.add_rule(candidate.margins((low, high)), form.minus(&candidate)?, true);
        }
        self.record(term, signed, form);
        match *node {
            Node::Quotient(a, b) if !signed => self.relate_quotient(&form, a, b),
            Node::Extreme(predicate, a, b) if predicate.is_signed() == signed => {
                self.relate_extreme(&form, predicate, a, b)
            }
            _ => None,
        };
        Some(form)
    }

    /// Keeps a reading, and says how it relates to the term's other one.
    fn record(&mut self, term: Term, signed: bool, form: Linear) -> Option<()> {
        self.mentions |= self.scev.row(term).mentions;
        self.readings.push((term, signed, form));
        let other = self.reading(term, !signed).filter(|other| *other != form)?;
        let (as_signed, as_unsigned) = if signed { (form, other) } else { (other, form) };
        self.system.relate_orders(as_signed, as_unsigned, self.scev.width(term))
    }

    fn sum_of_parts(&mut self, term: Term, signed: bool) -> Option<Linear> {
        let (constant, parts) = self.scev.summands(term);
        let mut sum = Linear::constant(0);
        let mut is_start = true;
        for (part, factor) in parts {
            let form = match *self.scev.node(part) {
                Node::Choose(of, 1) => self.iteration(of),
                _ => {
                    is_start = false;
                    self.read(part, signed)?
                }
            };
            sum = sum.combine(1, &form, number(&factor, true))?;
        }
        // Beside other values a constant is most likely an offset, and so signed.
        Some(sum.plus(number(&constant, signed || !is_start)))
    }

    fn relate_quotient(&mut self, quotient: &Linear, a: Term, b: Term) -> Option<()> {
        let divisor = self.scev.as_constant(b).map(|divisor| number(&divisor, false));
        let dividend = self.read(a, false)?;
        self.system.relate_quotient(quotient, &dividend, divisor)
    }

    fn relate_extreme(&mut self, extreme: &Linear, predicate: IntPredicate, a: Term, b: Term) -> Option<()> {
        let both = [self.read(a, predicate.is_signed())?, self.read(b, predicate.is_signed())?];
        self.system.relate_extreme(extreme, predicate.is_less(), both)
    }
}
