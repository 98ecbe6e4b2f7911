//! Arithmetic on terms, which keeps them in a normal form.

use hone_ir::{ApInt, IntPredicate, Value};
use smallvec::{SmallVec, smallvec};

use super::{Node, Parts, ScalarEvolution, Term};
use crate::{Loop, require};

/// Of a polynomial in an iteration number.
const MAX_DEGREE: u32 = 6;
/// Sums are multiplied out into so many products. More pay where they show how it all depends on an iteration number.
const MAX_PRODUCTS: usize = 2;
const MAX_EVOLVING_PRODUCTS: usize = 16;

impl ScalarEvolution<'_> {
    pub fn constant(&self, value: ApInt) -> Term {
        let width = value.width();
        self.intern(Node::Sum(value, Parts::new()), width)
    }

    pub fn number(&self, width: u32, value: i64) -> Term {
        self.constant(ApInt::from_i64(width, value))
    }

    /// Any term as a sum.
    pub fn summands(&self, term: Term) -> (ApInt, Parts) {
        match &*self.node(term) {
            Node::Sum(constant, parts) => (constant.clone(), parts.clone()),
            _ => (ApInt::zero(self.width(term)), smallvec![(term, ApInt::one(self.width(term)))]),
        }
    }

    /// The parts may come in any order, and more than once.
    pub fn sum(&self, constant: ApInt, mut parts: Parts) -> Term {
        parts.sort_by_key(|part| part.0);
        parts.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            if is_same {
                kept.1 += &later.1;
            }
            is_same
        });
        parts.retain(|part| !part.1.is_zero());
        let width = constant.width();
        match &parts[..] {
            [(only, factor)] if factor.is_one() && constant.is_zero() => *only,
            _ => self.intern(Node::Sum(constant, parts), width),
        }
    }

    /// `a + b × factor`.
    pub fn add_scaled(&self, a: Term, b: Term, factor: &ApInt) -> Term {
        if self.is_zero(b) {
            return a;
        }
        if factor.is_one() && self.is_zero(a) {
            return b;
        }
        let (constant, mut parts) = self.summands(a);
        let (other, more) = self.summands(b);
        parts.extend(more.into_iter().map(|part| (part.0, part.1 * factor)));
        self.sum(constant + other * factor, parts)
    }

    pub fn add(&self, a: Term, b: Term) -> Term {
        self.add_scaled(a, b, &ApInt::one(self.width(a)))
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        self.add_scaled(a, b, &ApInt::all_ones(self.width(a)))
    }

    pub fn offset(&self, term: Term, amount: i64) -> Term {
        let (constant, parts) = self.summands(term);
        self.sum(constant + ApInt::from_i64(self.width(term), amount), parts)
    }

    pub fn scale(&self, term: Term, factor: &ApInt) -> Term {
        if factor.is_one() {
            return term;
        }
        let (constant, parts) = self.summands(term);
        self.sum(constant * factor, parts.into_iter().map(|part| (part.0, part.1 * factor)).collect())
    }

    pub fn neg(&self, term: Term) -> Term {
        self.scale(term, &ApInt::all_ones(self.width(term)))
    }

    pub fn mul(&self, a: Term, b: Term) -> Term {
        let (a_constant, a_parts) = self.summands(a);
        let (b_constant, b_parts) = self.summands(b);
        let most = if self.evolves(a) || self.evolves(b) { MAX_EVOLVING_PRODUCTS } else { MAX_PRODUCTS };
        if a_parts.len() * b_parts.len() > most {
            return self.product(a, b);
        }
        let mut parts: Parts = b_parts.iter().map(|part| (part.0, &part.1 * &a_constant)).collect();
        for (first, factor) in a_parts {
            parts.push((first, &factor * &b_constant));
            parts.extend(b_parts.iter().map(|part| (self.product(first, part.0), &factor * &part.1)));
        }
        self.sum(a_constant * b_constant, parts)
    }

    pub(super) fn factors(&self, term: Term) -> SmallVec<[Term; 2]> {
        if let Node::Product(factors) = &*self.node(term) { factors.clone() } else { smallvec![term] }
    }

    /// Unlike [`mul`](Self::mul), it multiplies nothing out.
    pub fn product(&self, a: Term, b: Term) -> Term {
        let mut factors = self.factors(a);
        factors.extend(self.factors(b));
        factors.sort_unstable();
        self.intern(Node::Product(factors), self.width(a))
    }

    /// Unsigned, by a divisor that is not zero.
    pub fn quotient(&self, a: Term, b: Term) -> Term {
        match (self.as_constant(a), self.as_constant(b)) {
            (_, Some(divisor)) if divisor.is_one() => a,
            (Some(dividend), Some(divisor)) if !divisor.is_zero() => self.constant(dividend.udiv(&divisor)),
            _ => self.intern(Node::Quotient(a, b), self.width(a)),
        }
    }

    /// The minimum or maximum that picks by this strict predicate.
    pub fn extreme(&self, predicate: IntPredicate, a: Term, b: Term) -> Term {
        let (first, second) = (self.range(a, predicate.is_signed()), self.range(b, predicate.is_signed()));
        if a == b || first.compare(predicate.non_strict(), &second) == Some(true) {
            a
        } else if first.compare(predicate, &second) == Some(false) {
            b
        } else {
            self.intern(Node::Extreme(predicate, a.min(b), a.max(b)), self.width(a))
        }
    }

    /// The term, or some value if it is poison.
    pub fn frozen(&self, term: Term) -> Term {
        let mut leaves = Vec::new();
        self.leaves(term, &mut leaves);
        if leaves.iter().all(|&leaf| self.f.facts().is_well_defined(leaf)) {
            return term;
        }
        self.intern(Node::Frozen(term), self.width(term))
    }

    /// Whether `term` is poison only if `than` is.
    pub fn is_as_defined(&self, term: Term, than: Term) -> bool {
        let mut own = Vec::new();
        let mut others = Vec::new();
        self.leaves(term, &mut own);
        // The step of an outer loop may not have been taken yet.
        for (part, _) in self.summands(than).1.into_iter().filter(|part| !self.evolves(part.0)) {
            self.leaves(part, &mut others);
        }
        own.iter().all(|leaf| others.contains(leaf) || self.f.facts().is_not_poison(*leaf))
    }

    /// Adds the values whose poison would make the term poison.
    fn leaves(&self, term: Term, found: &mut Vec<Value>) {
        match &*self.node(term) {
            &Node::Leaf(value) => found.push(value),
            Node::Frozen(_) => {}
            node => node.children().into_iter().for_each(|child| self.leaves(child, found)),
        }
    }

    /// A truncation, or an extension in the given order.
    pub fn resize(&self, term: Term, width: u32, signed: bool) -> Term {
        if width == self.width(term) {
            return term;
        }
        if let Some(constant) = self.as_constant(term) {
            return self.constant(constant.resize(width, signed));
        }
        if width < self.width(term) {
            return self.truncate(term, width);
        }
        match *self.node(term) {
            Node::Extend { narrow, signed: inner } if signed || !inner => return self.resize(narrow, width, inner),
            Node::Truncate(wide) if self.always_fits(wide, self.width(term), signed) => {
                return self.resize(wide, width, signed);
            }
            _ => {}
        }
        let signed = signed && (self.evolves(term) || !self.range(term, true).is_non_negative());
        self.intern(Node::Extend { narrow: term, signed }, width)
    }

    /// Whether the range of a term lies within a narrower type.
    pub(super) fn always_fits(&self, term: Term, width: u32, signed: bool) -> bool {
        let range = self.range(term, signed);
        range.min(signed).fits(width, signed) && range.max(signed).fits(width, signed)
    }

    fn truncate(&self, term: Term, width: u32) -> Term {
        match *self.node(term) {
            Node::Sum(ref constant, ref parts) if self.evolves(term) || parts.len() == 1 => {
                let start = self.constant(constant.trunc(width));
                parts.iter().fold(start, |sum, part| {
                    let narrow = self.truncate(part.0, width);
                    self.add_scaled(sum, narrow, &part.1.trunc(width))
                })
            }
            Node::Product(ref factors) if self.evolves(term) => {
                let one = self.number(width, 1);
                factors.iter().fold(one, |product, &factor| {
                    let narrow = self.truncate(factor, width);
                    self.mul(product, narrow)
                })
            }
            Node::Choose(of, order) => self.intern(Node::Choose(of, order), width),
            Node::Extend { narrow, signed } => self.resize(narrow, width, signed),
            Node::Truncate(wide) => self.truncate(wide, width),
            _ => self.intern(Node::Truncate(term), width),
        }
    }

    /// The degree of a term that is a polynomial in the loop's iteration number, with invariant coefficients.
    pub(super) fn degree(&self, term: Term, of: Loop) -> Option<u32> {
        match *self.node(term) {
            _ if self.is_invariant(term, of) => Some(0),
            Node::Choose(own, order) => (own == of).then_some(order),
            Node::Sum(_, ref parts) => parts.iter().try_fold(0, |most, part| Some(self.degree(part.0, of)?.max(most))),
            Node::Product(ref factors) => factors.iter().map(|&factor| self.degree(factor, of)).sum(),
            _ => None,
        }
    }

    /// The first iteration by which every binomial coefficient of the loop in a term is other than zero.
    pub fn highest_order(&self, term: Term, of: Loop) -> u32 {
        match &*self.node(term) {
            _ if self.is_invariant(term, of) => 0,
            &Node::Choose(_, order) => order,
            node => node.children().into_iter().map(|child| self.highest_order(child, of)).max().unwrap_or(0),
        }
    }

    /// The first value and the step of a term that changes by the same amount in each iteration.
    pub fn as_affine(&self, term: Term, of: Loop) -> Option<(Term, Term)> {
        require(self.degree(term, of)? == 1)?;
        // Mostly one part varies, and that is a multiple of the iteration number.
        let (constant, mut parts) = self.summands(term);
        let mut varying = (0..parts.len()).filter(|&index| !self.is_invariant(parts[index].0, of));
        if let (Some(index), None) = (varying.next(), varying.next())
            && matches!(*self.node(parts[index].0), Node::Choose(..))
        {
            let step = parts.remove(index).1;
            return Some((self.sum(constant, parts), self.constant(step)));
        }
        let (first, second) = (self.at_number(term, of, 0)?, self.at_number(term, of, 1)?);
        Some((first, self.sub(second, first)))
    }

    /// The sum of a polynomial over all earlier iterations, by Newton's forward differences.
    pub(super) fn accumulated(&self, step: Term, of: Loop) -> Option<Term> {
        let degree = self.degree(step, of).filter(|&degree| degree < MAX_DEGREE)?;
        let width = self.width(step);
        if degree == 0 {
            return Some(self.mul(step, self.iteration(of, width)));
        }
        let mut differences: SmallVec<[Term; 4]> =
            (0..=degree).map(|number| self.at_number(step, of, number.into())).collect::<Option<_>>()?;
        let mut total = self.number(width, 0);
        for order in 1..=degree + 1 {
            let choose = self.intern(Node::Choose(of, order), width);
            let share = self.mul(differences[0], choose);
            total = self.add(total, share);
            differences = differences.windows(2).map(|pair| self.sub(pair[1], pair[0])).collect();
        }
        Some(total)
    }

    pub fn at_number(&self, term: Term, of: Loop, iteration: i64) -> Option<Term> {
        let iteration = self.number(64, iteration);
        self.at_iteration(term, of, iteration)
    }

    /// The term in the iteration with this unsigned number. `None` if it varies in other ways too.
    pub fn at_iteration(&self, term: Term, of: Loop, iteration: Term) -> Option<Term> {
        if self.is_invariant(term, of) {
            return Some(term);
        }
        match *self.node(term) {
            Node::Choose(own, order) if own == of => Some(self.binomial(iteration, order, self.width(term))),
            Node::Choose(..) | Node::Leaf(_) | Node::Frozen(_) => None,
            _ => self.map_children(term, |child| self.at_iteration(child, of, iteration)),
        }
    }

    /// The number of a loop's iteration.
    pub fn iteration(&self, of: Loop, width: u32) -> Term {
        self.intern(Node::Choose(of, 1), width)
    }

    /// The same operation on what `map` makes of its operands. A frozen term stays as it is.
    pub fn map_children(&self, term: Term, map: impl FnMut(Term) -> Option<Term>) -> Option<Term> {
        let node = self.node(term);
        let width = self.width(term);
        let children = if matches!(*node, Node::Frozen(_)) { SmallVec::new() } else { node.children() };
        let new: SmallVec<[Term; 4]> = children.iter().copied().map(map).collect::<Option<_>>()?;
        Some(match *node {
            _ if new == children => term,
            Node::Sum(ref constant, ref parts) => {
                let start = self.constant(constant.clone());
                parts.iter().zip(new).fold(start, |sum, (part, new)| self.add_scaled(sum, new, &part.1))
            }
            Node::Product(_) => new.into_iter().reduce(|a, b| self.mul(a, b))?,
            Node::Extend { signed, .. } => self.resize(new[0], width, signed),
            Node::Truncate(_) => self.resize(new[0], width, false),
            Node::Quotient(..) => self.quotient(new[0], new[1]),
            Node::Extreme(predicate, ..) => self.extreme(predicate, new[0], new[1]),
            Node::Choose(..) | Node::Leaf(_) | Node::Frozen(_) => term,
        })
    }

    /// Divides by the factorial's twos in a type with room for them, and by its odd part through the inverse.
    fn binomial(&self, number: Term, order: u32, width: u32) -> Term {
        if order == 1 {
            return self.resize(number, width, false);
        }
        let factorial: u64 = (1..=u64::from(order)).product();
        let twos = factorial.trailing_zeros();
        let number = self.resize(number, width + twos, false);
        let falling = (1..order).fold(number, |product, less| {
            let factor = self.offset(number, -i64::from(less));
            if self.as_constant(number).is_some() { self.mul(product, factor) } else { self.product(product, factor) }
        });
        let divisor = self.constant(ApInt::one_bit(width + twos, twos));
        let halved = self.quotient(falling, divisor);
        let narrow = self.resize(halved, width, false);
        let inverse = ApInt::from_u64(width, factorial >> twos).multiplicative_inverse().expect("it is odd");
        self.scale(narrow, &inverse)
    }
}
