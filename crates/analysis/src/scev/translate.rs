//! The term of a value.

use hone_ir::{ApInt, BinaryOp, Body, CastOp, Flags, Inst, Op, Value};
use smallvec::SmallVec;

use super::{Node, ScalarEvolution, Term};
use crate::pattern::{as_checked, as_field, as_min_max, with_constant};
use crate::{Loop, require};

/// How far up its operands a value is followed.
const MAX_DEPTH: u32 = 24;
/// The same for walks that keep no answers.
const MAX_SHALLOW_DEPTH: u32 = 5;
/// How many additions may lead from a phi to its next value, and in how many of the last the chain may be the second
/// operand.
const MAX_ADDITIONS: u32 = 10;
const MAX_COMMUTED_ADDITIONS: u32 = 3;
/// A value whose term would have more nodes is a leaf.
const MAX_SIZE: u32 = 64;

/// A phi of a header that has a preheader and one latch.
#[doc(alias = "IV")]
#[derive(Clone, Copy)]
pub struct InductionVariable {
    pub phi: Inst,
    pub of: Loop,
    pub start: Value,
    pub next: Value,
}

/// Whether the flags of a sum, difference, product or shift rule out wrapping in the given order.
pub(super) fn cannot_wrap(body: &Body, value: Value, signed: bool) -> bool {
    body.flags(value).intersects(Flags::DISJOINT | if signed { Flags::NSW } else { Flags::NUW })
}

impl ScalarEvolution<'_> {
    pub fn as_induction_variable(&self, value: Value) -> Option<InductionVariable> {
        let body = self.f.body;
        let phi = value.as_inst()?;
        let [a, b] = body.matches(phi, Op::Phi)?;
        let of = self.loops.loop_of(body.block_of(phi)).filter(|&of| self.loops.header(of) == body.block_of(phi))?;
        let (start, next) = if self.loops.contains(of, body.incoming_blocks(phi)[0]) { (b, a) } else { (a, b) };
        Some(InductionVariable { phi, of, start, next })
    }

    pub fn induction_variables(&self, of: Loop) -> SmallVec<[InductionVariable; 4]> {
        self.f.body.phis(self.loops.header(of)).filter_map(|phi| self.as_induction_variable(phi.into())).collect()
    }

    /// `None` if the type has no terms.
    pub fn term(&self, value: Value) -> Option<Term> {
        self.term_within(value, 0)
    }

    fn term_within(&self, value: Value, depth: u32) -> Option<Term> {
        if let Some(&term) = self.cache.terms.borrow().get(&value) {
            return Some(term);
        }
        let width = self.width_of(self.f.body.ty(value))?;
        let defined = match self.f.ctx.as_int(value) {
            Some(constant) => Some(self.constant(constant)),
            None if self.f.ctx.is_zero(value) => Some(self.number(width, 0)),
            None if depth < MAX_DEPTH => self.definition(value, width, depth + 1),
            None => None,
        };
        let term = defined.filter(|&term| self.row(term).size <= MAX_SIZE);
        let term = term.unwrap_or_else(|| self.intern(Node::Leaf(value), width));
        self.cache.terms.borrow_mut().insert(value, term);
        Some(term)
    }

    fn definition(&self, value: Value, width: u32, depth: u32) -> Option<Term> {
        let body = self.f.body;
        if let Some((predicate, a, b)) = as_min_max(body, value).filter(|_| body.ty(value).is_int()) {
            let (a, b) = (self.term_within(a, depth)?, self.term_within(b, depth)?);
            return Some(self.extreme(predicate, a, b));
        }
        if let Some((op, _, a, b)) = as_field(body, value, 0).and_then(|call| as_checked(body, call)) {
            return self.arithmetic(op, a, b, depth);
        }
        match body.def(value) {
            (Op::Binary(BinaryOp::Or), &[a, b]) => {
                require(body.flags(value).contains(Flags::DISJOINT) || self.f.facts().no_common_bits(a, b))?;
                self.arithmetic(BinaryOp::Add, a, b, depth)
            }
            (Op::Binary(op), &[a, b]) => self.arithmetic(op, a, b, depth),
            (Op::Cast(CastOp::SExt), &[narrow]) => self.extended_within(narrow, width, true, depth, 0),
            (Op::Cast(CastOp::ZExt), &[narrow]) => {
                if body.flags(value).contains(Flags::NNEG)
                    && let Some(signed) = self.extended_within(narrow, width, true, depth, 0)
                    && !matches!(*self.node(signed), Node::Extend { .. })
                {
                    return Some(signed);
                }
                self.extended_within(narrow, width, false, depth, 0)
            }
            (Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::PtrToAddr), &[source]) => {
                let source = self.term_within(source, depth)?;
                Some(self.resize(source, width, false))
            }
            (Op::Gep(_) | Op::Leaf, _) if body.ty(value).is_pointer() => {
                let (base, offset) = self.address(value, width, depth)?;
                let base = self.term_within(base, depth)?;
                Some(self.add(base, offset))
            }
            (Op::Phi, &[only]) => {
                // What has left a loop no longer depends on its iteration number.
                let phi = value.as_inst()?;
                let source = self.loops.loop_of(body.incoming_blocks(phi)[0]);
                let stays_inside = || source.is_none_or(|source| self.loops.contains(source, body.block_of(phi)));
                require(only.is_const() || stays_inside())?;
                self.term_within(only, depth)
            }
            (Op::Phi, _) => self.recurrence(self.as_induction_variable(value)?, width, depth),
            _ => None,
        }
    }

    fn arithmetic(&self, op: BinaryOp, a: Value, b: Value, depth: u32) -> Option<Term> {
        use BinaryOp::*;
        if matches!(op, Add | Sub | Mul) {
            let (a, b) = (self.term_within(a, depth)?, self.term_within(b, depth)?);
            return Some(match op {
                Add => self.add(a, b),
                Sub => self.sub(a, b),
                _ => self.mul(a, b),
            });
        }
        let constant = self.f.ctx.as_int(b)?;
        let width = constant.width();
        let power = || Some(ApInt::one_bit(width, constant.shift_amount()?));
        if op == AShr {
            // With the same shift to the left before it, it extends the low bits.
            let (source, amount) = with_constant(self.f.body, a, Shl).filter(|shift| shift.1 == constant)?;
            let source = self.term_within(source, depth)?;
            let narrow = self.resize(source, width - amount.shift_amount()?, true);
            return Some(self.resize(narrow, width, true));
        }
        let a = self.term_within(a, depth)?;
        Some(match op {
            Shl => self.scale(a, &power()?),
            LShr | UDiv if !constant.is_zero() => {
                let divisor = self.constant(if op == LShr { power()? } else { constant });
                self.quotient(a, divisor)
            }
            And if constant.is_mask() => {
                let narrow = self.resize(a, constant.trailing_ones(), false);
                self.resize(narrow, width, false)
            }
            URem if let Some(bits @ 1..) = constant.exact_log2() => {
                let narrow = self.resize(a, bits, false);
                self.resize(narrow, width, false)
            }
            Xor if constant.is_all_ones() => {
                let negated = self.neg(a);
                self.offset(negated, -1)
            }
            _ => return None,
        })
    }

    /// The base and the offset of a `getelementptr`.
    fn address(&self, value: Value, width: u32, depth: u32) -> Option<(Value, Term)> {
        let terms = self.f.memory().gep_terms(value)?;
        let mut offset = self.number(width, terms.offset);
        for (index, stride) in terms.scaled {
            let index = self.extended_within(index, width, true, depth, 0)?;
            offset = self.add_scaled(offset, index, &ApInt::from_u64(width, stride));
        }
        Some((terms.base, offset))
    }

    fn recurrence(&self, iv: InductionVariable, width: u32, depth: u32) -> Option<Term> {
        let InductionVariable { phi, of, start, next } = iv;
        // A step that depends on the phi sees it as unknown.
        let unknown = self.intern(Node::Leaf(phi.into()), width);
        self.cache.terms.borrow_mut().insert(phi.into(), unknown);
        if self.is_sum_with(next, phi, 0) {
            let step = self.step_to(next, phi, width, depth)?;
            let travelled = self.accumulated(step, of)?;
            let start = self.term_within(start, depth)?;
            return Some(self.add(start, travelled));
        }
        // The phi may trail another induction variable by one iteration.
        let next = self.term_within(next, depth)?;
        let (second, step) = self.as_affine(next, of)?;
        let start = self.term_within(start, depth)?;
        require(self.add(start, step) == second && self.as_constant(step).is_some())?;
        Some(self.sub(next, step))
    }

    /// Whether a value is the phi with other values added or subtracted.
    pub fn is_sum_with(&self, value: Value, phi: Inst, depth: u32) -> bool {
        let leads = |operand| depth < MAX_ADDITIONS && self.is_sum_with(operand, phi, depth + 1);
        let body = self.f.body;
        match self.as_step(value) {
            _ if value == phi => true,
            Some((BinaryOp::Add, a, b)) => leads(a) || depth < MAX_COMMUTED_ADDITIONS && leads(b),
            Some((_, a, _)) => leads(a),
            None => matches!(body.op(value), Op::Gep(_)) && leads(body.operand(value, 0)),
        }
    }

    /// A sum or difference, however it is written.
    fn as_step(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let body = self.f.body;
        let (op, a, b) = match body.def(value) {
            (Op::Binary(BinaryOp::Or), &[a, b]) if body.flags(value).contains(Flags::DISJOINT) => (BinaryOp::Add, a, b),
            (Op::Binary(op), &[a, b]) => (op, a, b),
            _ => as_checked(body, as_field(body, value, 0)?).map(|(op, _, a, b)| (op, a, b))?,
        };
        matches!(op, BinaryOp::Add | BinaryOp::Sub).then_some((op, a, b))
    }

    /// `value - phi`, for a value that [`is_sum_with`](Self::is_sum_with) the phi.
    fn step_to(&self, mut value: Value, phi: Inst, width: u32, depth: u32) -> Option<Term> {
        let mut step = self.number(width, 0);
        while value != phi {
            let (rest, amount) = match self.as_step(value) {
                Some((BinaryOp::Add, a, b)) if !self.is_sum_with(a, phi, 0) => (b, self.term_within(a, depth)?),
                Some((BinaryOp::Add, a, b)) => (a, self.term_within(b, depth)?),
                Some((_, a, b)) => (a, self.term_within(b, depth).map(|amount| self.neg(amount))?),
                None => self.address(value, width, depth)?,
            };
            step = self.add(step, amount);
            value = rest;
        }
        Some(step)
    }

    /// The term of a value's extension, taken through the operations whose flags allow that.
    pub fn extended(&self, value: Value, width: u32, signed: bool) -> Option<Term> {
        self.extended_within(value, width, signed, 0, 0)
    }

    fn extended_within(&self, value: Value, width: u32, signed: bool, depth: u32, steps: u32) -> Option<Term> {
        let narrow = self.term_within(value, depth)?;
        let is_open = width > self.width(narrow) && steps < MAX_SHALLOW_DEPTH && !value.is_const();
        let exact = if is_open { self.extended_by_flags(value, width, signed, depth, steps + 1) } else { None };
        Some(exact.unwrap_or_else(|| self.resize(narrow, width, signed)))
    }

    fn extended_by_flags(&self, value: Value, width: u32, signed: bool, depth: u32, steps: u32) -> Option<Term> {
        if let Some(iv) = self.as_induction_variable(value) {
            let step = self.exact_step(iv, width, signed, depth).or_else(|| {
                // What rises from zero or more without signed wrap has no unsigned wrap either.
                let step = self.exact_step(iv, width, true, depth)?;
                let rises = !signed && self.as_constant(step)?.is_positive();
                (rises && self.f.facts().is_non_negative(iv.start)).then_some(step)
            })?;
            let start = self.extended_within(iv.start, width, signed, depth, steps)?;
            let travelled = self.accumulated(step, iv.of)?;
            return Some(self.add(start, travelled));
        }
        if let Some((base, offset)) = self.exact_offset(value, width, signed) {
            let base = self.extended_within(base, width, signed, depth, steps)?;
            return Some(self.add(base, offset));
        }
        let (Op::Binary(op), &[a, b]) = self.f.body.def(value) else { return None };
        require(cannot_wrap(self.f.body, value, signed))?;
        let first = self.extended_within(a, width, signed, depth, steps)?;
        if op == BinaryOp::Shl {
            return Some(self.scale(first, &ApInt::one_bit(width, self.f.ctx.as_int(b)?.shift_amount()?)));
        }
        let second = self.extended_within(b, width, signed, depth, steps)?;
        Some(match op {
            BinaryOp::Sub => self.sub(first, second),
            BinaryOp::Mul => self.mul(first, second),
            _ => self.add(first, second),
        })
    }

    /// A value as another plus a constant, in a wider type, if flags rule out that this wraps.
    pub(super) fn exact_offset(&self, value: Value, width: u32, signed: bool) -> Option<(Value, Term)> {
        let body = self.f.body;
        if matches!(body.op(value), Op::Gep(_)) {
            require(!signed)?;
            let terms = self.f.memory().gep_terms(value).filter(|terms| terms.scaled.is_empty())?;
            let is_exact = terms.flags.contains(Flags::NUSW) || terms.flags.contains(Flags::NUW) && terms.offset >= 0;
            return is_exact.then(|| (terms.base, self.number(width, terms.offset)));
        }
        let (op, base, amount) = self.as_step(value)?;
        require(cannot_wrap(body, value, signed))?;
        let amount = self.f.ctx.as_int(amount)?.resize(width, signed);
        Some((base, self.constant(if op == BinaryOp::Sub { -amount } else { amount })))
    }

    /// An induction variable's invariant step in a wider type, if flags make the variable poison once it wraps.
    pub(super) fn exact_step(&self, iv: InductionVariable, width: u32, signed: bool, depth: u32) -> Option<Term> {
        let mut value = iv.next;
        let mut step = self.number(width, 0);
        for _ in 0..MAX_ADDITIONS {
            let Some((base, offset)) = self.exact_offset(value, width, signed) else { break };
            step = self.add(step, offset);
            value = base;
        }
        if value == iv.phi {
            return Some(step);
        }
        let (op, a, b) = self.as_step(value)?;
        require(cannot_wrap(self.f.body, value, signed))?;
        require(a == iv.phi || b == iv.phi && op == BinaryOp::Add)?;
        let amount = if a == iv.phi { b } else { a };
        require(self.loops.is_invariant(self.f.body, iv.of, amount))?;
        let amount = self.term_within(amount, depth)?;
        let amount = self.resize(amount, width, signed);
        Some(if op == BinaryOp::Sub { self.sub(step, amount) } else { self.add(step, amount) })
    }

    /// The pointer from outside the loop from which this one takes its provenance.
    pub fn base_outside(&self, mut pointer: Value, of: Loop) -> Option<Value> {
        for _ in 0..MAX_DEPTH {
            pointer = match self.f.body.op(pointer) {
                _ if self.loops.is_invariant(self.f.body, of, pointer) => return Some(pointer),
                Op::Gep(_) => self.f.body.operand(pointer, 0),
                _ => self.as_induction_variable(pointer).filter(|iv| self.is_sum_with(iv.next, iv.phi, 0))?.start,
            };
        }
        None
    }
}
