//! Scalar evolution (SCEV): integers and addresses as polynomials in the iteration numbers of loops.
//!
//! A value equals its [`Term`] unless the value is poison. Terms wrap and carry no flags, so a no-wrap flag says
//! something only of the value that has it: the prover uses it where that value is compared or branched on.

mod algebra;
mod conditions;
mod counts;
mod prover;
mod simulate;
mod translate;

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

pub use conditions::Comparison;
pub use counts::ExitCount;
use hashbrown::HashTable;
use hone_ir::{ApInt, Block, Handle, Inst, IntPredicate, Map, Type, Value};
use hone_num::{ConstantRange, NoWrap};
pub use prover::Prover;
use smallvec::SmallVec;
pub use translate::InductionVariable;

use crate::{Dominators, FunctionView, Loop, LoopInfo};

/// Wider integers have no terms.
const MAX_WIDTH: u32 = 256;
/// The tables start with room for so many, which is enough for a few simple loops.
const EXPECTED_TERMS: usize = 56;
/// How many bits of [`Row::mentions`] are for loops. The others are for leaves.
const LOOP_BITS: usize = 8;
const LEAF_BITS: usize = u64::BITS as usize - LOOP_BITS;

/// A uniqued expression. Terms are numbered as they are made, which is the same on every run.
#[doc(alias = "SCEV")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// Each holds from the start of a block, or from an instruction on.
type Conditions = Rc<[(Option<Inst>, Comparison)]>;
/// Terms, each with its factor.
pub type Parts = SmallVec<[(Term, ApInt); 2]>;

/// What a term is made of. LLVM's add recurrence `{a,+,b}` is the sum `a + b × Choose(loop, 1)`.
#[derive(PartialEq, Eq)]
pub enum Node {
    /// A constant plus multiples of terms that are no sums, in rising order.
    Sum(ApInt, Parts),
    Leaf(Value),
    /// The binomial coefficient of the loop's iteration number, which starts at 0, over a positive constant.
    #[doc(alias = "AddRec")]
    Choose(Loop, u32),
    Product(SmallVec<[Term; 2]>),
    Extend {
        narrow: Term,
        signed: bool,
    },
    Truncate(Term),
    /// Unsigned.
    Quotient(Term, Term),
    /// The first if the strict predicate holds, or else the second.
    Extreme(IntPredicate, Term, Term),
    Frozen(Term),
}

impl Node {
    /// Most nodes are short sums of small numbers, for which a derived hash would take several times as long.
    #[inline]
    fn hash(&self, hasher: &impl BuildHasher, width: u32) -> u64 {
        let mix = |digest: u64, more: u64| (digest.rotate_left(23) ^ more).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let with_term = |digest: u64, term: Term| mix(digest, term.0.into());
        let start = mix(0, width.into());
        let digest = match *self {
            Node::Sum(ref constant, ref parts) => {
                let with_part =
                    |digest: u64, (term, factor): &(Term, ApInt)| mix(with_term(digest, *term), factor.low_u64());
                parts.iter().fold(mix(start, constant.low_u64()), with_part)
            }
            Node::Leaf(value) => return hasher.hash_one(value),
            Node::Choose(of, order) => mix(mix(start, of.index() as u64), order.into()),
            _ => self.children().into_iter().fold(start, with_term),
        };
        hasher.hash_one(digest)
    }

    #[inline]
    fn for_each_child(&self, mut visit: impl FnMut(Term)) {
        match *self {
            Node::Sum(_, ref parts) => parts.iter().for_each(|part| visit(part.0)),
            Node::Product(ref factors) => factors.iter().copied().for_each(visit),
            Node::Leaf(_) | Node::Choose(..) => {}
            Node::Extend { narrow: a, .. } | Node::Truncate(a) | Node::Frozen(a) => visit(a),
            Node::Quotient(a, b) | Node::Extreme(_, a, b) => [a, b].into_iter().for_each(visit),
        }
    }

    fn children(&self) -> SmallVec<[Term; 4]> {
        let mut children = SmallVec::new();
        self.for_each_child(|child| children.push(child));
        children
    }
}

/// What is worked out once for each term.
#[derive(Clone, Copy)]
struct Row {
    width: u32,
    /// The innermost loop in which the term varies.
    scope: Option<Loop>,
    /// A bit for each leaf and loop in the term, so that unrelated terms are quick to tell.
    mentions: u64,
    /// Whether an iteration number is in it.
    evolves: bool,
    /// How many nodes it has as a tree.
    size: u32,
}

/// The answers of [`ScalarEvolution`], which may outlive edits. While they are kept the CFG must stay as it is, and no
/// instruction may be erased.
pub struct ScevCache {
    pub loops: Rc<LoopInfo>,
    pub dominators: Arc<Dominators>,
    rows: RefCell<Vec<(Rc<Node>, Row)>>,
    /// Each term with its hash.
    unique: RefCell<HashTable<(u64, Term)>>,
    terms: RefCell<Map<Value, Term>>,
    ranges: RefCell<Map<(Term, bool), ConstantRange>>,
    conditions: RefCell<Map<Block, Conditions>>,
    counts: RefCell<Map<Loop, Rc<[ExitCount]>>>,
    invariants: RefCell<Map<Inst, Option<Comparison>>>,
    /// How many loops are having their counts worked out.
    counting: Cell<u32>,
}

impl ScevCache {
    pub fn new(loops: Rc<LoopInfo>, dominators: Arc<Dominators>) -> ScevCache {
        ScevCache {
            loops,
            dominators,
            rows: RefCell::new(Vec::with_capacity(EXPECTED_TERMS)),
            unique: RefCell::new(HashTable::with_capacity(EXPECTED_TERMS)),
            terms: RefCell::new(Map::with_capacity_and_hasher(EXPECTED_TERMS / 2, Default::default())),
            ranges: RefCell::default(),
            conditions: RefCell::default(),
            counts: RefCell::default(),
            invariants: RefCell::default(),
            counting: Cell::new(0),
        }
    }

    /// Drops every answer, after edits that allow better ones. Terms from before must not be used again.
    pub fn forget(&self) {
        self.rows.borrow_mut().clear();
        self.unique.borrow_mut().clear();
        self.terms.borrow_mut().clear();
        self.ranges.borrow_mut().clear();
        self.conditions.borrow_mut().clear();
        self.counts.borrow_mut().clear();
        self.invariants.borrow_mut().clear();
    }
}

/// Answers questions about a function whose loops are in LCSSA form. It is cheap to make and to copy.
#[doc(alias = "SCEV")]
#[derive(Clone, Copy)]
pub struct ScalarEvolution<'a> {
    pub f: FunctionView<'a>,
    pub loops: &'a LoopInfo,
    pub dominators: &'a Dominators,
    cache: &'a ScevCache,
}

impl<'a> ScalarEvolution<'a> {
    #[inline]
    pub fn new(f: FunctionView<'a>, cache: &'a ScevCache) -> Self {
        ScalarEvolution { f, loops: &cache.loops, dominators: &cache.dominators, cache }
    }

    fn intern(&self, node: Node, width: u32) -> Term {
        let mut rows = self.cache.rows.borrow_mut();
        let mut unique = self.cache.unique.borrow_mut();
        let hash = node.hash(self.cache.terms.borrow().hasher(), width);
        let is_same = |&(own_hash, term): &(u64, Term)| {
            let (own, row) = &rows[term.0 as usize];
            own_hash == hash && row.width == width && **own == node
        };
        if let Some(&(_, term)) = unique.find(hash, is_same) {
            return term;
        }
        let mut row = Row { width, scope: None, mentions: 0, evolves: false, size: 1 };
        match node {
            Node::Leaf(value) => {
                row.scope = value.as_inst().and_then(|inst| self.loops.loop_of(self.f.body.block_of(inst)));
                row.mentions = 1 << (LOOP_BITS + rows.len() % LEAF_BITS);
            }
            Node::Choose(of, _) => {
                row.scope = Some(of);
                row.mentions = 1 << (of.index() % LOOP_BITS);
                row.evolves = true;
            }
            _ => {}
        }
        node.for_each_child(|child| {
            let (_, child) = rows[child.0 as usize];
            row.scope = row.scope.max(child.scope);
            row.mentions |= child.mentions;
            row.evolves |= child.evolves;
            row.size = row.size.saturating_add(child.size);
        });
        let term = Term(rows.len() as u32);
        rows.push((Rc::new(node), row));
        unique.insert_unique(hash, (hash, term), |entry| entry.0);
        term
    }

    #[inline]
    fn row(&self, term: Term) -> Row {
        self.cache.rows.borrow()[term.0 as usize].1
    }

    #[inline]
    pub fn node(&self, term: Term) -> Rc<Node> {
        self.cache.rows.borrow()[term.0 as usize].0.clone()
    }

    pub fn width(&self, term: Term) -> u32 {
        self.row(term).width
    }

    /// The width of the terms of a type that has terms: an integer, or a pointer that is nothing but an address.
    pub fn width_of(&self, ty: Type) -> Option<u32> {
        let layout = self.f.layout;
        let is_address = || !layout.is_non_integral(ty) && layout.index_bits(ty) == layout.pointer_bits(ty);
        let width = match ty.int_width() {
            Some(width) => width,
            None if ty.is_pointer() && is_address() => layout.index_bits(ty),
            None => return None,
        };
        (width <= MAX_WIDTH).then_some(width)
    }

    /// Whether the term depends on the iteration number of some loop.
    pub fn evolves(&self, term: Term) -> bool {
        self.row(term).evolves
    }

    pub fn is_invariant(&self, term: Term, of: Loop) -> bool {
        self.row(term).scope.is_none_or(|scope| !self.loops.encloses(of, scope))
    }

    #[inline]
    pub fn as_constant(&self, term: Term) -> Option<ApInt> {
        match &*self.cache.rows.borrow()[term.0 as usize].0 {
            Node::Sum(constant, parts) if parts.is_empty() => Some(constant.clone()),
            _ => None,
        }
    }

    pub fn is_zero(&self, term: Term) -> bool {
        match &*self.cache.rows.borrow()[term.0 as usize].0 {
            Node::Sum(constant, parts) => parts.is_empty() && constant.is_zero(),
            _ => false,
        }
    }

    /// The values that a term can have anywhere. The prover knows more.
    pub fn range(&self, term: Term, signed: bool) -> ConstantRange {
        if let Some(constant) = self.as_constant(term) {
            return ConstantRange::single(&constant);
        }
        if let Some(range) = self.cache.ranges.borrow().get(&(term, signed)) {
            return range.clone();
        }
        let width = self.width(term);
        let wraps = NoWrap::default();
        let range = match *self.node(term) {
            Node::Sum(ref constant, ref parts) => {
                let mut sum = ConstantRange::single(constant);
                for (part, factor) in parts {
                    let range = self.range(*part, signed);
                    let size = factor.abs();
                    let scaled = if size.is_one() { range } else { range.mul(&ConstantRange::single(&size), wraps) };
                    sum = if factor.is_negative() { sum.sub(&scaled, wraps) } else { sum.add(&scaled, wraps) };
                }
                sum
            }
            Node::Leaf(value) if self.f.body.ty(value).is_int() => self.f.facts().range(value, signed),
            Node::Product(ref factors) => {
                let one = ConstantRange::single(&ApInt::one(width));
                factors.iter().fold(one, |product, &factor| product.mul(&self.range(factor, signed), wraps))
            }
            Node::Extend { narrow, signed } => self.range(narrow, signed).resize(width, signed),
            Node::Truncate(wide) => self.range(wide, signed).trunc(width),
            Node::Quotient(a, b) => self.range(a, false).udiv(&self.range(b, false)),
            Node::Extreme(predicate, a, b) => {
                let signed = predicate.is_signed();
                let (a, b) = (self.range(a, signed), self.range(b, signed));
                if predicate.is_less() { a.minimum(&b, signed) } else { a.maximum(&b, signed) }
            }
            Node::Leaf(_) | Node::Choose(..) | Node::Frozen(_) => ConstantRange::full(width),
        };
        let range = if range.is_empty() { ConstantRange::full(width) } else { range };
        self.cache.ranges.borrow_mut().insert((term, signed), range.clone());
        range
    }

    /// How many low bits are known to be zero.
    pub fn trailing_zeros(&self, term: Term) -> u32 {
        let zeros = match *self.node(term) {
            Node::Sum(ref constant, ref parts) => {
                let of_parts = parts.iter().map(|(part, factor)| self.trailing_zeros(*part) + factor.trailing_zeros());
                of_parts.fold(constant.trailing_zeros(), u32::min)
            }
            Node::Leaf(value) if self.f.body.ty(value).is_int() => {
                self.f.facts().known_bits(value).zero.trailing_ones()
            }
            Node::Product(ref factors) => factors.iter().map(|&factor| self.trailing_zeros(factor)).sum(),
            Node::Extend { narrow: inner, .. } | Node::Truncate(inner) => self.trailing_zeros(inner),
            Node::Extreme(_, a, b) => self.trailing_zeros(a).min(self.trailing_zeros(b)),
            _ => 0,
        };
        zeros.min(self.width(term))
    }
}
