//! States the evidence as linear inequalities, and proves claims from them.

use hone_analysis::linear::{ENDLESS, Linear, System, limits};
use hone_analysis::{FunctionView, require};
use hone_ir::{BinaryOp, Block, IntPredicate, Value};
use smallvec::SmallVec;

use super::conditions::{Claim, Evidence, Relation};
use super::induction::{Induction, LoopTest};
use super::reading::width;

pub struct Prover<'a> {
    pub(super) f: FunctionView<'a>,
    pub(super) system: System,
    /// Each value that was read, with whether as signed, and the number that it then is.
    pub(super) readings: Vec<(Value, bool, Linear)>,
    /// Whether what is being read is known not to be poison. If not, its flags count for nothing.
    pub(super) is_defined: bool,
    /// Whether anything is read as unsigned, and as signed.
    pub(super) orders: [bool; 2],
    /// How often the loop of each header has gone round.
    iterations: SmallVec<[(Block, Linear); 2]>,
}

impl<'a> Prover<'a> {
    /// It takes the operands of the question not to be poison.
    pub fn new(f: FunctionView<'a>, question: Claim, evidence: &Evidence) -> Prover<'a> {
        let mut prover = Prover {
            f,
            system: System::default(),
            readings: Vec::with_capacity(8),
            is_defined: true,
            orders: [false; 2],
            iterations: SmallVec::new(),
        };
        let claims = || evidence.claims.iter().rev();
        claims().filter(|claim| !claim.is_equality()).for_each(|&claim| _ = prover.assume(claim));
        // An equality holds in both orders, so it is stated in those that the rest is in.
        let signed = if question.is_equality() { prover.orders == [false, true] } else { question.is_signed() };
        prover.gap(question.operands, signed);
        claims().filter(|claim| claim.is_equality()).for_each(|&claim| _ = prover.assume(claim));
        // In the first iteration, a loop may not have got to its test yet.
        prover.is_defined = false;
        for test in &evidence.loop_tests {
            prover.orders_in_use().for_each(|signed| _ = prover.assume_passed(test, signed));
        }
        prover.is_defined = true;
        prover
    }

    fn orders_in_use(&self) -> impl Iterator<Item = bool> + use<> {
        let orders = self.orders;
        [false, true].into_iter().filter(move |&signed| orders[usize::from(signed)])
    }

    /// The orders in which a comparison means the same.
    fn orders_of(&self, predicate: IntPredicate, same_sign: bool) -> impl Iterator<Item = bool> + use<> {
        let orders = self.orders;
        [false, true].into_iter().filter(move |&signed| {
            let is_own = !predicate.is_equality() && predicate.is_signed() == signed;
            is_own || (predicate.is_equality() || same_sign) && orders[usize::from(signed)]
        })
    }

    fn gap(&mut self, [a, b]: [Value; 2], signed: bool) -> Option<Linear> {
        self.read(a, signed, 0)?.minus(&self.read(b, signed, 0)?)
    }

    /// The exact result of an operation, and the limits of its type.
    fn result(&mut self, op: BinaryOp, [a, b]: [Value; 2], signed: bool) -> Option<(Linear, (i128, i128))> {
        let exact = Linear::exact(op, &self.read(a, signed, 0)?, &self.read(b, signed, 0)?)?;
        Some((exact, limits(width(self.f, a)?, signed)))
    }

    fn assume(&mut self, claim: Claim) -> Option<()> {
        match claim.relation {
            Relation::Compare { predicate, same_sign } => {
                for signed in self.orders_of(predicate, same_sign) {
                    let gap = self.gap(claim.operands, signed)?;
                    self.system.assume_comparison(predicate, gap);
                }
            }
            Relation::Fits { op, signed } => {
                let (exact, limits) = self.result(op, claim.operands, signed)?;
                self.system.assume_within(exact, limits);
            }
        }
        Some(())
    }

    pub fn proves(&mut self, claim: Claim) -> bool {
        match claim.relation {
            Relation::Compare { predicate, same_sign } => self.orders_of(predicate, same_sign).any(|signed| {
                self.gap(claim.operands, signed).is_some_and(|gap| self.system.proves_comparison(predicate, gap))
            }),
            Relation::Fits { op, signed } => self
                .result(op, claim.operands, signed)
                .is_some_and(|(exact, limits)| self.system.proves_within(exact, limits)),
        }
    }

    /// The outcome of a comparison.
    pub fn decide(&mut self, claim: Claim) -> Option<bool> {
        let Relation::Compare { predicate, same_sign } = claim.relation else { return None };
        let inverse = Claim { relation: Relation::Compare { predicate: predicate.inverse(), same_sign }, ..claim };
        if self.proves(claim) { Some(true) } else { self.proves(inverse).then_some(false) }
    }

    /// How far an induction variable has come, if it has not wrapped.
    pub(super) fn travelled(&mut self, induction: &Induction) -> Option<Linear> {
        let known = self.iterations.iter().find(|entry| entry.0 == induction.header).map(|entry| entry.1);
        let iteration = known.unwrap_or_else(|| {
            let iteration = self.system.unknown(0, ENDLESS);
            self.iterations.push((induction.header, iteration));
            iteration
        });
        Linear::constant(0).combine(1, &iteration, induction.step)
    }

    /// Learns that all earlier iterations have passed a test.
    fn assume_passed(&mut self, test: &LoopTest, signed: bool) -> Option<()> {
        let LoopTest { induction: Induction { phi, start, step, .. }, offset, predicate, bound } = *test;
        let at_start = self.gap([start, bound], signed)?;
        // What was tested is now the phi, except at the start.
        if offset == step && !predicate.is_equality() && predicate.is_signed() == signed {
            let now = self.gap([phi, bound], signed)?;
            self.system.add_rule([at_start.slack(predicate)], now.slack(predicate), false);
        }
        require(!predicate.is_true_when_equal())?;
        self.assume_not_past(test, at_start.plus(offset));
        let unwrapped = self.read(start, signed, 0)?.minus(&self.unwrapped(bound, signed)?)?;
        require(unwrapped != at_start)?;
        self.assume_not_past(test, unwrapped.plus(offset))
    }

    /// Learns that a value which would have hit its bound has not gone past it. Any number will do for their gap at the
    /// first test that is right modulo the size of their type.
    fn assume_not_past(&mut self, test: &LoopTest, at_first_test: Linear) -> Option<()> {
        let LoopTest { induction: ref induction @ Induction { start, step, .. }, offset, bound, .. } = *test;
        let is_aligned = |value| self.f.facts().known_bits(value).min_trailing_zeros() >= step.trailing_zeros();
        let is_power = step.unsigned_abs().is_power_of_two() && offset % step == 0;
        require(at_first_test.is_multiple_of(step.abs()) || is_power && is_aligned(start) && is_aligned(bound))?;
        let now = at_first_test.combine(1, &self.travelled(induction)?, 1)?;
        let not_past = if step > 0 { IntPredicate::Ule } else { IntPredicate::Uge };
        self.system.add_rule([at_first_test.slack(not_past)], now.slack(not_past), false);
        Some(())
    }
}
