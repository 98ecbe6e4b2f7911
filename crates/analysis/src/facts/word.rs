//! The [`Fact`] of an integer or a pointer of up to 64 bits.
//!
//! Common operations are worked out on words. For the others, the searches for bits and ranges that serve any width
//! are asked, and they come back here for the operands.

use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, MdKind, Op, Value, require};
use hone_num::{Fact, NoWrap};

use super::cache::Limits;
use super::{Facts, MAX_DEPTH, MAX_PHI_INPUTS, ONE_STEP_LEFT, no_wrap_of};

impl Facts<'_> {
    /// Of an integer, a pointer or every lane of a vector of them. `None` if that is wider than 64 bits.
    #[inline]
    pub fn fact(&self, value: Value) -> Option<Fact> {
        self.fact_within(value, 0)
    }

    #[inline]
    pub(super) fn fact_within(&self, value: Value, depth: u32) -> Option<Fact> {
        match value.as_const().map(|constant| constant.as_small_int()) {
            Some(Some((width, small))) => Some(Fact::constant(width, small as u64)),
            Some(None) => self.constant_fact(value),
            None => self.variable_fact(value, depth),
        }
    }

    fn constant_fact(&self, value: Value) -> Option<Fact> {
        let width = Some(self.width(value)).filter(|&width| width <= Fact::MAX_WIDTH)?;
        if let Some(int) = self.number(value) {
            return Some(Fact::constant(width, int.low_u64()));
        }
        let of_lane = |&lane: &Value| match self.number(lane) {
            Some(int) => Fact::constant(width, int.low_u64()),
            None => Fact::unknown(width).with_bits(&self.constant_bits(lane)),
        };
        let of_lanes = self.constant_lanes(value)?.iter().map(of_lane).reduce(|a, b| a.either(&b));
        Some(of_lanes.unwrap_or(Fact::unknown(width)))
    }

    fn variable_fact(&self, value: Value, depth: u32) -> Option<Fact> {
        let mut fact = match self.opaque_width(value) {
            Some(width) => Fact::unknown(width),
            None => match self.stored(value, depth) {
                Some(found) => found,
                None => {
                    let width = Some(self.width(value)).filter(|&width| width <= Fact::MAX_WIDTH)?;
                    self.work_out(value, value.row()?, width, depth)
                }
            },
        };
        // A test of an operand that has no other use is a test of the value that it is asked for.
        if (depth == 0 || !self.body.has_one_use(value)) && self.may_be_guarded(value) {
            self.narrow_by_guards(value, &mut fact);
        }
        Some(fact)
    }

    /// The width of a loaded integer of which nothing is stated. Such facts are too many and too plain to store.
    #[inline]
    fn opaque_width(&self, value: Value) -> Option<u32> {
        let load = value.as_inst().filter(|&inst| matches!(self.body.op(inst), Op::Load(_)))?;
        let width = self.body.ty(load).int_width().filter(|&width| width <= Fact::MAX_WIDTH)?;
        self.body.metadata(load, MdKind::RANGE).is_none().then_some(width)
    }

    /// What the definition of an instruction or an argument tells.
    pub(super) fn defined_fact(&self, value: Value, width: u32, depth: u32) -> Fact {
        let any = Fact::unknown(width);
        let (op, operands) = self.body.def(value);
        let defined = match op {
            Op::Leaf | Op::Load(_) | Op::Alloca { .. } => return self.with_declared(value, any),
            Op::ICmp(_) | Op::FCmp(_) => return any,
            Op::Phi if depth + 1 < MAX_DEPTH => {
                value.as_inst().and_then(|phi| self.apart(|| self.phi_fact(phi, depth)))
            }
            _ if depth < MAX_DEPTH && op != Op::Phi => {
                let quick = self.operation_fact(value, op, operands, width, depth);
                // Each arm of a select is searched three times, so it counts as two steps.
                quick.or_else(|| self.searched_fact(value, width, depth + u32::from(op == Op::Select)))
            }
            _ => {
                self.note(Limits::DEPTH);
                None
            }
        };
        let defined = defined.unwrap_or(any);
        if op.call_site().is_some() { self.with_declared(value, defined) } else { defined }
    }

    fn with_declared(&self, value: Value, fact: Fact) -> Fact {
        if !self.body.ty(value).is_int() && self.is_pointer(value) {
            let zeros = self.declared_alignment(value).min(fact.width);
            let aligned = || hone_num::KnownBits::with_zeros(hone_ir::ApInt::low_bits(fact.width, zeros));
            return if zeros == 0 { fact } else { fact.with_bits(&aligned()) };
        }
        self.declared_range(value).map_or(fact, |range| fact.within(&range))
    }

    /// `None` for an operation that is left to the searches.
    #[inline]
    fn operation_fact(&self, value: Value, op: Op, operands: &[Value], width: u32, depth: u32) -> Option<Fact> {
        let of = |operand: Value| self.fact_within(operand, depth + 1);
        Some(match (op, operands) {
            (Op::Binary(op), &[a, b]) => self.operator_fact(op, self.body.flags(value), a, b, depth)?,
            (Op::Cast(CastOp::ZExt), &[source]) if self.has(value, Flags::NNEG) => {
                of(source)?.non_negative().zext(width)
            }
            (Op::Cast(CastOp::ZExt), &[source]) => of(source)?.zext(width),
            (Op::Cast(CastOp::SExt), &[source]) => of(source)?.sext(width),
            (Op::Cast(CastOp::Trunc), &[source]) => of(source)?.trunc(width, self.no_wrap(value)),
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), &[source]) => of(source).filter(|it| it.width == width)?,
            // Only the low bits of an address are followed.
            (Op::Gep(_), &[base, ..]) if of(base).is_some_and(|base| (base.zero | base.one) & 1 == 0) => {
                Fact::unknown(width)
            }
            (Op::Select, &[condition, a, b]) if !self.may_tell_of(condition, a) && !self.may_tell_of(condition, b) => {
                require(!self.ctx.is_poison(a) && !self.ctx.is_poison(b))?;
                of(b)?.either(&of(a)?)
            }
            (Op::Call(_) | Op::Invoke(_), operands) => match self.body.intrinsic(value) {
                Some(min @ (Intrinsic::Smin | Intrinsic::Umin)) => {
                    of(operands[0])?.minimum(&of(operands[1])?, min == Intrinsic::Smin)
                }
                Some(max @ (Intrinsic::Smax | Intrinsic::Umax)) => {
                    of(operands[0])?.maximum(&of(operands[1])?, max == Intrinsic::Smax)
                }
                None if self.returned_argument(value).is_none() => Fact::unknown(width),
                _ => return None,
            },
            _ => return None,
        })
    }

    #[inline]
    fn operator_fact(&self, op: BinaryOp, flags: Flags, a: Value, b: Value, depth: u32) -> Option<Fact> {
        use BinaryOp::*;
        let no_wrap = no_wrap_of(flags);
        let is_made_of = |whole: Value, part: Value| match self.body.def(whole) {
            (Op::Binary(Add | Sub), operands) => operands.contains(&part),
            _ => false,
        };
        // Squares, and idioms such as `x & -x`, tell more than their operands do.
        let may_be_idiom = !b.is_const() && (a == b || op.is_bitwise() && (is_made_of(a, b) || is_made_of(b, a)));
        if may_be_idiom || !matches!(op, Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr) {
            return None;
        }
        let right = self.fact_within(b, depth + 1)?;
        let needs_both = matches!(op, Add | Sub) && no_wrap == NoWrap::NONE || op == Xor;
        if needs_both && right.is_unknown() {
            return Some(right);
        }
        let left = self.fact_within(a, depth + 1)?;
        if left.is_unknown() && (needs_both || right.is_unknown()) {
            return Some(left);
        }
        Some(match op {
            Add => left.add(&right, no_wrap),
            Sub => left.sub(&right, no_wrap),
            // A negative number times two or more wraps as an unsigned one.
            Mul if no_wrap.unsigned && no_wrap.signed && right.smin.max(left.smin) > 1 => {
                left.mul(&right, no_wrap).non_negative()
            }
            Mul => left.mul(&right, no_wrap),
            And => left.and(&right),
            // It is also a sum without carries, whose bounds may be tighter.
            Or if flags.contains(Flags::DISJOINT) => {
                left.or(&right).both(&left.add(&right, NoWrap { unsigned: true, signed: true }))
            }
            Or => left.or(&right),
            Xor => left.xor(&right),
            Shl => left.shl(&right, no_wrap),
            LShr => left.lshr(&right, flags.contains(Flags::EXACT)),
            _ => left.ashr(&right, flags.contains(Flags::EXACT)),
        })
    }

    fn searched_fact(&self, value: Value, width: u32, depth: u32) -> Option<Fact> {
        let mut fact = Fact::unknown(width);
        if let Some(bits) = self.defined_bits(value, width, depth) {
            fact = fact.with_bits(&bits);
        }
        if self.is_pointer(value) {
            return Some(fact);
        }
        // Only these give another range for the other order.
        let has_two = matches!(self.body.op(value), Op::Select | Op::Cast(CastOp::Trunc) | Op::Binary(BinaryOp::Mul))
            || self.body.operands(value).first().is_some_and(|&first| self.body.ty(first).is_vector());
        for signed in [false, true].into_iter().take(1 + usize::from(has_two)) {
            if let Some(range) = self.defined_range(value, signed, width, depth) {
                fact = fact.within(&range);
            }
        }
        Some(fact)
    }

    fn phi_fact(&self, phi: Inst, depth: u32) -> Option<Fact> {
        self.note_operands(phi.into());
        let of_inputs = self.inputs_fact(phi);
        match self.recurrence_bits(phi.into(), depth) {
            Some(bits) => Some(of_inputs.unwrap_or(Fact::unknown(bits.width())).with_bits(&bits)),
            None => of_inputs,
        }
    }

    fn inputs_fact(&self, phi: Inst) -> Option<Fact> {
        require(self.body.operands(phi).len() <= MAX_PHI_INPUTS)?;
        let mut all: Option<Fact> = None;
        for (input, from) in self.body.incoming(phi) {
            if input == phi || self.ctx.is_poison(input) {
                continue;
            }
            // The input may be from an earlier trip round a loop, of which today's guards say nothing.
            let there = Facts { at: self.body.terminator(from), ..*self };
            let mut fact = there.fact_within(input, ONE_STEP_LEFT)?;
            if !input.is_const()
                && let Some(guard) = self.edge_condition(from, self.body.block_of(phi))
                && let Some(constraint) = self.constraint_given(input, guard)
            {
                fact = fact.constrained(&constraint);
            }
            let joined = all.map_or(fact, |all| all.either(&fact));
            require(!joined.is_unknown())?;
            all = Some(joined);
        }
        all
    }
}
