//! What is taken for granted to make a value step evenly, and is checked before the vector loop.
//!
//! ```text
//! a[i * s]         =>  a[i]              if s == 1
//! a[zext(k + i)]   =>  a[zext(k) + i]    if k + i does not wrap in any iteration
//! ```

use hone_analysis::scev::{Comparison, Node, ScalarEvolution, Term};
use hone_analysis::{Loop, LoopShape, require};
use hone_ir::{ApInt, IntPredicate, Value};

/// A value that changes by a constant in each iteration.
#[derive(Clone)]
pub struct Progression {
    pub first: Term,
    pub step: ApInt,
}

#[derive(Clone)]
pub struct Assumptions<'a> {
    scev: ScalarEvolution<'a>,
    of: Loop,
    /// The number of the last iteration, once it is known.
    pub last: Option<Term>,
    /// The strides that are taken to be one.
    ones: Vec<Term>,
    /// The narrow values that are taken not to wrap, each with whether it is read as signed.
    unwrapped: Vec<(Progression, bool)>,
    pub others: Vec<Comparison>,
}

/// How much had been assumed at some time.
#[derive(Clone, Copy)]
pub struct Mark {
    ones: usize,
    unwrapped: usize,
}

impl<'a> Assumptions<'a> {
    pub fn new(scev: ScalarEvolution<'a>, shape: LoopShape) -> Self {
        Assumptions { scev, of: shape.id, last: None, ones: Vec::new(), unwrapped: Vec::new(), others: Vec::new() }
    }

    pub fn mark(&self) -> Mark {
        Mark { ones: self.ones.len(), unwrapped: self.unwrapped.len() }
    }

    /// Forgets what has been assumed since the mark.
    pub fn take_back(&mut self, mark: Mark) {
        self.ones.truncate(mark.ones);
        self.unwrapped.truncate(mark.unwrapped);
    }

    /// A failure may leave assumptions behind. A caller that goes on must [`take_back`](Self::take_back) those.
    pub fn progression(&mut self, term: Term) -> Option<Progression> {
        let scev = self.scev;
        let term = self.rewrite(term)?;
        if scev.is_invariant(term, self.of) {
            return Some(Progression { first: term, step: ApInt::zero(scev.width(term)) });
        }
        let (first, step) = scev.as_affine(term, self.of)?;
        if let Some(step) = scev.as_constant(step) {
            return Some(Progression { first, step });
        }
        self.assume_unit_stride(step)?;
        Some(Progression { first: self.rewrite(first)?, step: scev.as_constant(self.rewrite(step)?)? })
    }

    fn assume_unit_stride(&mut self, step: Term) -> Option<()> {
        let scev = self.scev;
        let (constant, parts) = scev.summands(step);
        let [(mut stride, _)] = parts[..] else { return None };
        if let Node::Extend { narrow, .. } = *scev.node(stride) {
            stride = narrow;
        }
        let one = ApInt::one(scev.width(stride));
        require(constant.is_zero() && one.is_positive() && matches!(*scev.node(stride), Node::Leaf(_)))?;
        require(scev.range(stride, false).contains(&one))?;
        let before = self.last.and_then(|last| self.rewrite(last));
        self.ones.push(stride);
        // A walk down the column of a square matrix would have one iteration.
        require(self.last.and_then(|last| self.rewrite(last)) == before)
    }

    /// The term under the assumptions. It assumes more where that takes an extension out of the loop.
    fn rewrite(&mut self, term: Term) -> Option<Term> {
        let scev = self.scev;
        let width = scev.width(term);
        let is_invariant = scev.is_invariant(term, self.of);
        match *scev.node(term) {
            _ if self.ones.contains(&term) => Some(scev.number(width, 1)),
            _ if is_invariant && self.ones.is_empty() => Some(term),
            Node::Extend { narrow, signed } if !is_invariant => {
                let narrow = self.progression(narrow)?;
                let first = scev.resize(narrow.first, width, signed);
                let step = narrow.step.sext(width);
                if !step.is_zero() {
                    let always_wraps = |last| decide(scev, stays_in_range(scev, &narrow, signed, last)) == Some(false);
                    require(!self.last.is_some_and(always_wraps))?;
                    self.unwrapped.push((narrow, signed));
                }
                Some(scev.add_scaled(first, scev.iteration(self.of, width), &step))
            }
            Node::Leaf(value) if !is_invariant => self.trailing(value),
            _ => scev.map_children(term, |child| self.rewrite(child)),
        }
    }

    /// A phi that has, one iteration later, the values of a progression that it also starts with.
    fn trailing(&mut self, phi: Value) -> Option<Term> {
        let scev = self.scev;
        let iv = scev.as_induction_variable(phi)?;
        let (start, next) = (scev.term(iv.start)?, scev.term(iv.next)?);
        // An extension of another phi is the only such case that scalar evolution does not know.
        require(matches!(*scev.node(next), Node::Extend { narrow, .. } if scev.as_affine(narrow, self.of).is_some()))?;
        let Progression { first, step } = self.progression(next)?;
        require(scev.add(start, scev.constant(step.clone())) == first)?;
        Some(scev.add_scaled(start, scev.iteration(self.of, step.width()), &step))
    }

    /// All that must hold.
    pub fn into_conditions(self, last: Term) -> Vec<Comparison> {
        let scev = self.scev;
        let mut conditions = self.others;
        let is_one = |&one: &Term| Comparison::of_terms(IntPredicate::Eq, one, scev.number(scev.width(one), 1));
        conditions.extend(self.ones.iter().map(is_one));
        conditions.extend(self.unwrapped.iter().map(|(narrow, signed)| stays_in_range(scev, narrow, *signed, last)));
        conditions
    }
}

/// `last <= room / step`, where `room` is the way from the first value to the end of its type.
fn stays_in_range(scev: ScalarEvolution<'_>, narrow: &Progression, signed: bool, last: Term) -> Comparison {
    let width = narrow.step.width();
    let room = match narrow.step.is_negative() {
        true => scev.sub(narrow.first, scev.constant(ApInt::min_value(width, signed))),
        false => scev.sub(scev.constant(ApInt::max_value(width, signed)), narrow.first),
    };
    let steps = scev.quotient(room, scev.constant(narrow.step.abs()));
    let [last, steps] = [last, steps].map(|term| scev.resize(term, width.max(scev.width(last)), false));
    Comparison::of_terms(IntPredicate::Ule, last, steps)
}

/// The outcome of a comparison, by ranges alone.
pub fn decide(scev: ScalarEvolution<'_>, Comparison { predicate, terms: [a, b], .. }: Comparison) -> Option<bool> {
    if a == b {
        return Some(predicate.is_true_when_equal());
    }
    scev.range(a, predicate.is_signed()).compare(predicate, &scev.range(b, predicate.is_signed()))
}
