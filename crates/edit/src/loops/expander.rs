//! Turns terms back into instructions.

use hone_analysis::scev::{Node, ScalarEvolution, ScevCache, Term};
use hone_analysis::{Loop, LoopShape};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Function, cfg};

/// How many of the values that a trusted one is computed from are looked at.
const MAX_TRUSTED: usize = 32;

/// Writes code before one instruction. The code has no flags and no undefined behaviour.
#[doc(alias = "SCEVExpander")]
#[derive(Clone)]
pub struct Expander {
    at: Inst,
    /// Values that may stand for their terms.
    known: Vec<(Term, Value)>,
    may_add_counters: bool,
    /// Whether an `inttoptr` may get the provenance of a pointer whose address is taken.
    exposes: bool,
}

/// An integer, or a pointer as a number of bytes from the one whose provenance it has.
#[derive(Clone, Copy)]
pub struct Based {
    pub base: Option<Value>,
    pub offset: Term,
}

impl Based {
    /// An invariant term that stands for a value of the loop, split so that it can be made with that value's type.
    pub fn like(scev: ScalarEvolution<'_>, term: Term, like: Value, of: Loop) -> Option<Based> {
        if !scev.f.body.ty(like).is_pointer() {
            return Some(Based { base: None, offset: term });
        }
        let base = scev.base_outside(like, of)?;
        let address = scev.term(base)?;
        Some(Based { base: Some(base), offset: scev.sub(term, address) })
    }
}

/// The last operation in computing a term.
enum Recipe {
    Ready(Value),
    Apply(Op, SmallVec<[Term; 2]>),
    Extreme(Intrinsic, [Term; 2]),
    Address(Value),
    /// A new phi that counts the iterations of a loop.
    Counter(LoopShape),
}

impl Expander {
    pub fn before(at: Inst) -> Expander {
        Expander { at, known: Vec::new(), may_add_counters: false, exposes: true }
    }

    /// Allows a new induction variable in a loop around the place, where no trusted value has its iteration number.
    pub fn adding_counters(self) -> Expander {
        Expander { may_add_counters: true, ..self }
    }

    /// Takes addresses with `ptrtoaddr`. What is made must never become a pointer.
    pub fn exposing_nothing(self) -> Expander {
        Expander { exposes: false, ..self }
    }

    /// Allows the use of a value and of what it is computed from: it does not matter what is made if it is poison.
    pub fn trusting(mut self, scev: ScalarEvolution<'_>, value: Value) -> Expander {
        let mut pending: SmallVec<[Value; 8]> = smallvec![value];
        for _ in 0..MAX_TRUSTED {
            let Some(value) = pending.pop() else { break };
            let Some(inst) = value.as_inst() else { continue };
            let body = scev.f.body;
            let is_available = scev.dominators.available_at(body, value, self.at);
            match scev.as_induction_variable(value) {
                // A phi that does not add to itself forgets its start.
                Some(iv) if !is_available => {
                    pending.extend(scev.is_sum_with(iv.next, iv.phi, 0).then_some(iv.start));
                }
                _ => {
                    let operands = body.operands(inst).iter().enumerate();
                    let facts = scev.f.facts();
                    pending.extend(
                        operands.filter(|operand| facts.propagates_poison(inst, operand.0)).map(|operand| *operand.1),
                    );
                }
            }
            if is_available && body.ty(value).is_int() {
                self.known.extend(scev.term(value).map(|term| (term, value)));
            }
        }
        self
    }

    /// Writes before a later instruction instead.
    pub fn moved_to(self, at: Inst) -> Expander {
        Expander { at, ..self }
    }

    fn recipe(&self, scev: ScalarEvolution<'_>, term: Term) -> Option<Recipe> {
        if let Some(constant) = scev.as_constant(term) {
            return Some(Recipe::Ready(scev.f.ctx.scalar_int(&constant).into()));
        }
        if let Some(known) = self.known.iter().find(|known| known.0 == term) {
            return Some(Recipe::Ready(known.1));
        }
        let binary = |op, a, b| Recipe::Apply(Op::Binary(op), smallvec![a, b]);
        let cast = |op, source| Recipe::Apply(Op::Cast(op), smallvec![source]);
        Some(match *scev.node(term) {
            Node::Leaf(value) if !scev.dominators.available_at(scev.f.body, value, self.at) => return None,
            Node::Leaf(value) if scev.f.body.ty(value).is_pointer() => Recipe::Address(value),
            Node::Leaf(value) => Recipe::Ready(value),
            Node::Choose(of, 1) if self.may_add_counters && self.split_sum(scev, term).is_none() => {
                let is_around = scev.loops.contains(of, scev.f.body.block_of(self.at));
                Recipe::Counter(LoopShape::of(scev.f.body, scev.loops, of).filter(|_| is_around)?)
            }
            Node::Sum(..) | Node::Choose(..) => {
                let (op, a, b) = self.split_sum(scev, term)?;
                binary(op, a, b)
            }
            Node::Product(ref factors) => {
                let rest = factors[1..].iter().copied().reduce(|a, b| scev.product(a, b))?;
                binary(BinaryOp::Mul, self.factor(scev, factors[0], rest), self.factor(scev, rest, factors[0]))
            }
            Node::Extend { narrow, signed } => cast(if signed { CastOp::SExt } else { CastOp::ZExt }, narrow),
            Node::Truncate(wide) => cast(CastOp::Trunc, wide),
            Node::Quotient(a, b) => match scev.as_constant(b)?.exact_log2() {
                Some(log) => binary(BinaryOp::LShr, a, scev.number(scev.width(a), log.into())),
                None => binary(BinaryOp::UDiv, a, b),
            },
            Node::Extreme(IntPredicate::Slt, a, b) => Recipe::Extreme(Intrinsic::Smin, [a, b]),
            Node::Extreme(IntPredicate::Sgt, a, b) => Recipe::Extreme(Intrinsic::Smax, [a, b]),
            Node::Extreme(IntPredicate::Ult, a, b) => Recipe::Extreme(Intrinsic::Umin, [a, b]),
            Node::Extreme(_, a, b) => Recipe::Extreme(Intrinsic::Umax, [a, b]),
            Node::Frozen(inner) => Recipe::Apply(Op::Freeze, smallvec![inner]),
        })
    }

    /// What multiplies an iteration number may be a step, whose poison must do no harm while that number is zero.
    fn factor(&self, scev: ScalarEvolution<'_>, term: Term, other: Term) -> Term {
        let may_be_step = scev.evolves(other) && !scev.evolves(term);
        if may_be_step && self.known.iter().all(|known| known.0 != term) { scev.frozen(term) } else { term }
    }

    fn split_sum(&self, scev: ScalarEvolution<'_>, term: Term) -> Option<(BinaryOp, Term, Term)> {
        let (constant, mut parts) = scev.summands(term);
        let width = constant.width();
        // A known sum may supply several parts, or an iteration number, which has no instruction of its own.
        let weight = |scev: ScalarEvolution<'_>, term| {
            let parts = scev.summands(term).1;
            parts.iter().map(|part| if scev.evolves(part.0) { 64 } else { 1 }).sum::<usize>()
        };
        let mut partial = None;
        for &(known, _) in self.known.iter().filter(|known| scev.width(known.0) == width).collect::<Vec<_>>() {
            let (_, own) = scev.summands(known);
            let unit = own.iter().filter(|part| part.1.abs().is_one()).max_by_key(|part| scev.evolves(part.0));
            let Some((shared, sign)) = unit.filter(|_| weight(scev, known) > 1) else { continue };
            let Some(factor) = parts.iter().find(|part| part.0 == *shared).map(|part| &part.1 * sign) else { continue };
            let rest = scev.add_scaled(term, known, &-factor.clone());
            if scev.is_zero(rest) {
                return Some(scaling(scev, known, factor));
            }
            if partial.is_none() && weight(scev, rest) + 1 < weight(scev, term) {
                partial = Some((rest, known, factor));
            }
        }
        // A whole multiple comes first, or two recipes could call for each other.
        if let Some((rest, known, factor)) = partial {
            return Some(adding(scev, rest, known, factor));
        }
        if matches!(*scev.node(term), Node::Choose(..)) {
            return None;
        }
        let has_positive = parts.iter().any(|part| !part.1.is_negative());
        if has_positive && !constant.is_zero() {
            return Some((BinaryOp::Add, scev.sum(ApInt::zero(width), parts), scev.constant(constant)));
        }
        let (last, factor) =
            parts.remove(parts.iter().rposition(|part| part.1.is_negative()).unwrap_or(parts.len() - 1));
        let rest = scev.sum(constant, parts);
        Some(if scev.is_zero(rest) { scaling(scev, last, factor) } else { adding(scev, rest, last, factor) })
    }

    /// Whether the term can be computed here in at most so many cheap instructions.
    pub fn can_afford(&self, scev: ScalarEvolution<'_>, term: Term, budget: u32) -> bool {
        let (mut pending, mut seen, mut cost) = (vec![term], Vec::new(), 0);
        while let Some(term) = pending.pop().filter(|_| cost <= budget) {
            if seen.contains(&term) {
                continue;
            }
            seen.push(term);
            match self.recipe(scev, term) {
                None => return false,
                Some(Recipe::Ready(_) | Recipe::Address(_)) => {}
                Some(Recipe::Counter(_)) => cost += 1,
                Some(Recipe::Apply(op, operands)) => {
                    cost += match op {
                        Op::Binary(BinaryOp::UDiv) => 4,
                        Op::Freeze | Op::Cast(CastOp::Trunc) => 0,
                        _ => 1,
                    };
                    pending.extend(operands);
                }
                Some(Recipe::Extreme(_, operands)) => {
                    cost += 1;
                    pending.extend(operands);
                }
            }
        }
        cost <= budget
    }

    /// The integer value of a term that is affordable.
    pub fn expand(&self, f: &mut Function<'_>, cache: &ScevCache, term: Term) -> Value {
        // What is made does not count as known, so that the recipes stay those that were priced.
        self.make(f, cache, term, &mut Vec::new())
    }

    /// Like [`expand`](Self::expand), sharing work with the earlier calls that have filled `made`.
    pub fn make(&self, f: &mut Function<'_>, cache: &ScevCache, term: Term, made: &mut Vec<(Term, Value)>) -> Value {
        if let Some(made) = made.iter().find(|made| made.0 == term) {
            return made.1;
        }
        let ty = Type::int(f.scev(cache).width(term));
        let value = match self.recipe(f.scev(cache), term).expect("the term is affordable") {
            Recipe::Ready(value) => value,
            Recipe::Address(pointer) => {
                let is_bare = !self.exposes && f.layout.index_type(f.body.ty(pointer)) == ty;
                let op = if is_bare { CastOp::PtrToAddr } else { CastOp::PtrToInt };
                f.before(self.at).cast(op, Flags::NONE, pointer, ty)
            }
            Recipe::Counter(shape) => new_counter(f, shape, ty),
            Recipe::Apply(op, terms) => {
                let operands: SmallVec<[Value; 2]> =
                    terms.iter().map(|&term| self.make(f, cache, term, made)).collect();
                f.before(self.at).value(op, ty, Flags::NONE, &operands)
            }
            Recipe::Extreme(intrinsic, terms) => {
                let mut operands = terms.map(|term| self.make(f, cache, term, made));
                operands.sort_by_key(|operand| operand.is_const());
                f.before(self.at).intrinsic(intrinsic, ty, Flags::NONE, &operands)
            }
        };
        made.push((term, value));
        value
    }

    /// The value, pointer or integer, of a term whose offset is affordable.
    pub fn expand_based(&self, f: &mut Function<'_>, cache: &ScevCache, Based { base, offset }: Based) -> Value {
        let value = self.expand(f, cache, offset);
        match base {
            Some(base) if f.scev(cache).is_zero(offset) => base,
            Some(base) => f.before(self.at).gep(Type::I8, Flags::NONE, base, &[value]),
            None => value,
        }
    }
}

fn new_counter(f: &mut Function<'_>, shape: LoopShape, ty: Type) -> Value {
    let ctx = f.ctx;
    let counter = cfg::new_phi(f.body, shape.header, ty, [(ctx.zero(ty).into(), shape.preheader)]);
    let back = f.body.terminator(shape.latch).expect("a latch ends in a branch");
    let next = f.before(back).binary(BinaryOp::Add, Flags::NONE, counter, ctx.uint(ty, 1));
    f.body.add_incoming(counter, next, shape.latch);
    counter.into()
}

/// `term × factor` as one operation.
fn scaling(scev: ScalarEvolution<'_>, term: Term, factor: ApInt) -> (BinaryOp, Term, Term) {
    match factor.exact_log2() {
        _ if factor.is_all_ones() => (BinaryOp::Sub, scev.number(factor.width(), 0), term),
        Some(log) => (BinaryOp::Shl, term, scev.number(factor.width(), log.into())),
        None => (BinaryOp::Mul, term, scev.constant(factor)),
    }
}

/// The last operation of `rest + term × factor`.
fn adding(scev: ScalarEvolution<'_>, rest: Term, term: Term, factor: ApInt) -> (BinaryOp, Term, Term) {
    let scaled = scev.scale(term, &factor.abs());
    if factor.is_negative() { (BinaryOp::Sub, rest, scaled) } else { (BinaryOp::Add, scaled, rest) }
}
