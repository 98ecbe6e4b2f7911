//! Known bits, of any width.
//!
//! A value of up to 64 bits has them in its fact. The search here serves wider ones, and helps to make the facts of the
//! less common operations.

use hone_ir::{ApInt, BinaryOp, CastOp, ConstKind, Flags, Intrinsic, Op, Type, Value, require};
use hone_num::{FpClass, KnownBits, NoWrap};

use super::cache::Limits;
use super::{Facts, MAX_DEPTH, TWO_STEPS_LEFT, no_wrap_of};
use crate::pattern::{as_checked, as_field, as_min_max, as_neg, as_not, as_recurrence, other_operand, with_constant};

/// The bits of `op` on operands of which `a` and `b` are known.
pub fn binary_bits(op: BinaryOp, flags: Flags, a: &KnownBits, b: &KnownBits) -> KnownBits {
    let no_wrap = no_wrap_of(flags);
    let exact = flags.contains(Flags::EXACT);
    match op {
        BinaryOp::Add => a.add(b, no_wrap),
        BinaryOp::Sub => a.sub(b, no_wrap),
        BinaryOp::Mul => a.mul(b, no_wrap),
        BinaryOp::UDiv => a.udiv(b, exact),
        BinaryOp::SDiv => a.sdiv(b, exact),
        BinaryOp::URem => a.urem(b),
        BinaryOp::SRem => a.srem(b),
        BinaryOp::Shl => a.shl(b, no_wrap),
        BinaryOp::LShr => a.lshr(b, exact),
        BinaryOp::AShr => a.ashr(b, exact),
        BinaryOp::And => a.and(b),
        BinaryOp::Or => a.or(b),
        BinaryOp::Xor => a.xor(b),
        _ => KnownBits::unknown(a.width()),
    }
}

impl Facts<'_> {
    /// Of an integer, a pointer or a vector of them.
    #[inline]
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.bits(value, 0)
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.fact(value).map_or_else(|| self.wide_bits(value, 0).is_non_negative(), |fact| fact.is_non_negative())
    }

    pub fn is_negative(&self, value: Value) -> bool {
        self.known_bits(value).is_negative()
    }

    pub fn is_positive(&self, value: Value) -> bool {
        self.is_non_negative(value) && self.is_non_zero(value)
    }

    pub fn no_common_bits(&self, a: Value, b: Value) -> bool {
        let may_exclude =
            |value| matches!(self.body.op(value), Op::Binary(BinaryOp::And | BinaryOp::Xor) | Op::Cast(_));
        let are_apart = match self.fact(b) {
            Some(right) => self.fact(a).is_some_and(|left| left.zero | right.zero == left.mask()),
            None => self.known_bits(a).is_disjoint_from(&self.known_bits(b)),
        };
        let is_complement = |a, b| may_exclude(a) && self.complement(a, b);
        are_apart || !a.is_const() && !b.is_const() && (is_complement(a, b) || is_complement(b, a))
    }

    /// Whether `a` has only bits that a part of `b`'s definition shows to be clear in `b`.
    fn complement(&self, a: Value, b: Value) -> bool {
        use BinaryOp::*;
        let body = self.body;
        let factors = |value| body.matches(value, Op::Binary(And)).unwrap_or([value; 2]);
        let extended = |value| match body.def(value) {
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[source]) => Some(source),
            _ => None,
        };
        let covers = |whole: Value, part: Value| {
            self.same(whole, part) || other_operand(body, whole, Or, part).is_some() && self.same(part, part)
        };
        // `~(part | y)` shares nothing with `part`.
        let inverts = |mask, part| as_not(body, mask).is_some_and(|inverse| covers(inverse, part));
        // `(part & y) ^ y` is `~part & y`, and `x ^ y` shares nothing with `x & y`.
        let cancels = |mask: Value, part: Value| {
            let Some([x, y]) = body.matches(mask, Op::Binary(Xor)) else { return false };
            let is_meet = |value, x, y| other_operand(body, value, And, x) == Some(y);
            (is_meet(x, part, y) || is_meet(y, part, x) || is_meet(part, x, y))
                && [x, y, part].iter().all(|&value| self.same(value, value))
        };
        // `ext ~x` shares nothing with `ext x`, since only one of them can have a sign to copy.
        let inverts_narrow = |mask, part| {
            let Some((mask, part)) = extended(mask).zip(extended(part)) else { return false };
            as_not(body, mask).is_some_and(|inverse| self.same(inverse, part))
        };
        let excludes = |mask, part| inverts(mask, part) || cancels(mask, part) || inverts_narrow(mask, part);
        let [first, second] = factors(b);
        factors(a).iter().any(|&mask| [b, first, second].iter().any(|&part| excludes(mask, part)))
    }

    #[inline]
    pub(super) fn bits(&self, value: Value, depth: u32) -> KnownBits {
        match self.fact_within(value, depth) {
            Some(fact) => fact.known_bits(),
            None => self.wide_bits(value, depth),
        }
    }

    fn wide_bits(&self, value: Value, depth: u32) -> KnownBits {
        if value.is_const() {
            return self.constant_bits(value);
        }
        let width = self.width(value);
        let defined = match self.body.op(value) {
            Op::Leaf | Op::Load(_) | Op::Alloca { .. } => None,
            Op::Phi if depth + 1 < MAX_DEPTH => self.apart(|| self.defined_bits(value, width, depth)),
            op if depth < MAX_DEPTH && op != Op::Phi => self.defined_bits(value, width, depth),
            _ => {
                self.note(Limits::DEPTH);
                None
            }
        };
        let mut known = defined.unwrap_or_else(|| KnownBits::unknown(width));
        if let Some(range) = self.declared_range(value) {
            known = known.both(&range.known_bits());
        }
        if !self.body.ty(value).is_int() && self.is_pointer(value) {
            known.zero |= ApInt::low_bits(width, self.declared_alignment(value).min(width));
        }
        self.each_condition(value, |test, outcome| {
            if let Some(learnt) = self.bits_from_test(value, test, outcome) {
                known = known.both(&learnt);
            }
        });
        // That happens only for poison, or in code that never runs.
        if known.has_conflict() {
            known = KnownBits::unknown(width);
        }
        known
    }

    pub(super) fn constant_bits(&self, value: Value) -> KnownBits {
        if let Some(int) = self.number(value) {
            return KnownBits::constant(&int);
        }
        let width = self.width(value);
        let known = match value.as_const().map(|constant| (constant, self.ctx.const_kind(constant))) {
            Some((_, ConstKind::Aggregate(_) | ConstKind::Splat(_))) => self
                .constant_lanes(value)
                .and_then(|lanes| lanes.into_iter().map(|lane| self.constant_bits(lane)).reduce(|a, b| a.either(&b))),
            Some((constant, ConstKind::Global(_) | ConstKind::Expr(_))) => {
                self.folder().low_address_bits(constant).map(|(count, low)| {
                    let (mask, low) = (ApInt::low_bits(width, count.min(width)), low.zext_or_trunc(width));
                    KnownBits { zero: &mask & !&low, one: mask & low }
                })
            }
            _ => None,
        };
        known.unwrap_or_else(|| KnownBits::unknown(width))
    }

    pub(super) fn defined_bits(&self, value: Value, width: u32, depth: u32) -> Option<KnownBits> {
        let of = |operand| self.bits(operand, depth + 1);
        self.note_operands(value);
        Some(match self.body.def(value) {
            (Op::Binary(op), &[a, b]) => self.operator_bits(op, self.body.flags(value), a, b, depth),
            (Op::Cast(CastOp::ZExt), &[source]) => {
                let mut known = of(source);
                if self.has(value, Flags::NNEG) && !known.is_negative() {
                    known.set_sign(false);
                }
                known.zext_or_trunc(width)
            }
            (Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr), &[source]) => {
                of(source).zext_or_trunc(width)
            }
            (Op::Cast(CastOp::SExt), &[source]) => of(source).sext_or_trunc(width),
            (Op::Cast(CastOp::BitCast), &[source]) => self.bitcast_bits(value, source, width, depth)?,
            (Op::Gep(element), operands) => self.address_bits(element, operands, width, depth)?,
            (Op::ExtractValue(_), _) => {
                let call = as_field(self.body, value, 0)?;
                let (op, _, a, b) = as_checked(self.body, call)?;
                self.note_operands(call);
                self.operator_bits(op, Flags::NONE, a, b, depth)
            }
            (Op::Phi, _) if let Some(known) = self.recurrence_bits(value, depth) => known,
            (Op::Call(_), _) if let Some(known) = self.intrinsic_bits(value, width, depth) => known,
            _ => self.bits_of_choices(value, depth)?,
        })
    }

    fn bits_of_choices(&self, value: Value, depth: u32) -> Option<KnownBits> {
        let mut common: Option<KnownBits> = None;
        for choice in self.choices(value, depth)? {
            let mut known = choice.facts.bits(choice.value, choice.depth);
            if let Some(guard) = choice.guard.filter(|_| !choice.value.is_const())
                && let Some(learnt) = self.bits_given(choice.value, guard).map(|learnt| learnt.both(&known))
                && !learnt.has_conflict()
                && choice.trusts_guard(value)
            {
                known = learnt;
            }
            if let Some(common) = common {
                known = common.either(&known);
            }
            require(!known.is_unknown())?;
            common = Some(known);
        }
        common
    }

    fn operator_bits(&self, op: BinaryOp, flags: Flags, a: Value, b: Value, depth: u32) -> KnownBits {
        // Without `nuw`, one unknown term leaves a whole sum unknown.
        let needs_both = matches!(op, BinaryOp::Add | BinaryOp::Sub) && !flags.contains(Flags::NUW);
        let right = self.bits(b, depth + 1);
        if needs_both && right.is_unknown() {
            return right;
        }
        let left = self.bits(a, depth + 1);
        if needs_both && left.is_unknown() {
            return left;
        }
        if op == BinaryOp::Mul && self.same(a, b) {
            return left.square(no_wrap_of(flags));
        }
        let mut known = binary_bits(op, flags, &left, &right);
        if b.is_const() {
            return known;
        }
        if op.is_bitwise() {
            for (x, bits, other) in [(a, &left, b), (b, &right, a)] {
                if let Some(more) = self.idiom_bits(op, x, bits, other) {
                    known = known.both(&more);
                }
            }
        } else if op.is_shift() && !right.is_non_zero() && !left.is_unknown() && self.non_zero(b, depth + 1) {
            // A shift by at least one is a shift by one, and then by any amount.
            let once = binary_bits(op, Flags::NONE, &left, &KnownBits::constant(&ApInt::one(left.width())));
            known = known.both(&binary_bits(op, Flags::NONE, &once, &KnownBits::unknown(left.width())));
        }
        known
    }

    /// `x` combined with its own negation, or with itself plus an odd number.
    fn idiom_bits(&self, op: BinaryOp, x: Value, bits: &KnownBits, other: Value) -> Option<KnownBits> {
        let known = match with_constant(self.body, other, BinaryOp::Add) {
            Some((base, step)) if base == x && op == BinaryOp::Xor && step.is_all_ones() => {
                bits.mask_through_lowest_set_bit()
            }
            // One of the two is odd, and the other even.
            Some((base, step)) if base == x && step.bit(0) => {
                let mut known = KnownBits::unknown(bits.width());
                known.set_bit(0, op != BinaryOp::And);
                known
            }
            _ if op == BinaryOp::And && as_neg(self.body, other) == Some(x) => bits.lowest_set_bit(),
            _ => return None,
        };
        self.same(x, x).then_some(known)
    }

    fn bitcast_bits(&self, value: Value, source: Value, width: u32, depth: u32) -> Option<KnownBits> {
        let (from, from_width) = (self.body.ty(source), self.width(source));
        if let Some(format) = self.ctx.float_format(from) {
            self.note(Limits::VERSION);
            if from_width != width || !format.is_ieee() || format == hone_ir::FloatFormat::X86Fp80 {
                return None;
            }
            let classes = self.classes(source, depth + 1);
            let mut known = KnownBits::unknown(width);
            let fraction = ApInt::low_bits(width, format.precision() - 1);
            let exponent = ApInt::signed_max(width) ^ &fraction;
            if classes.always(FpClass::ZERO | FpClass::INF) {
                known.zero |= fraction;
            }
            if classes.always(FpClass::ZERO | FpClass::SUBNORMAL) {
                known.zero |= exponent;
            } else if classes.always(FpClass::INF | FpClass::NAN) {
                known.one |= exponent;
            }
            if let Some(negative) = self.sign_of_float(source, depth + 1) {
                known.set_sign(negative);
            }
            return Some(known);
        }
        self.ctx.int_width(from).zip(self.ctx.int_width(self.body.ty(value)))?;
        let known = self.bits(source, depth + 1);
        // What is known holds for every lane, so their order in memory does not matter.
        if width.is_multiple_of(from_width) {
            return Some(known.map(|bits| ApInt::splat(width, bits)));
        }
        let parts = (0..from_width / width).map(|part| known.map(|bits| bits.extract(part * width, width)));
        parts.reduce(|a, b| a.either(&b)).filter(|_| from_width.is_multiple_of(width))
    }

    /// Only the low bits of an address are followed.
    fn address_bits(&self, element: Type, operands: &[Value], width: u32, depth: u32) -> Option<KnownBits> {
        let layout = self.module.layout();
        let mut known = self.bits(operands[0], depth + 1);
        let mut ty = element;
        let index_width = layout.index_bits(self.body.ty(operands[0]));
        for (position, &index) in operands[1..].iter().enumerate() {
            known.bit(0)?;
            let constant = |number| KnownBits::constant(&ApInt::from_u64(width, number));
            let offset = if position > 0 && ty.is_struct() {
                let outer = ty;
                let field = self.ctx.as_u64(index).filter(|_| !self.ctx.is_scalable(outer))?;
                ty = self.ctx.member_type(outer, field)?;
                constant(layout.struct_layout(outer).offsets[field as usize])
            } else {
                ty = if position == 0 { ty } else { self.ctx.member_type(ty, 0)? };
                self.bits(index, depth + 1).sext_or_trunc(width).mul(&constant(layout.alloc_size(ty)?), NoWrap::NONE)
            };
            known = known.add(&offset, NoWrap::NONE);
        }
        Some(known.map(|bits| bits & ApInt::low_bits(width, index_width)))
    }

    /// The bits of a phi's start that no step can change.
    pub(super) fn recurrence_bits(&self, phi: Value, depth: u32) -> Option<KnownBits> {
        use BinaryOp::*;
        let recurrence = as_recurrence(self.body, phi)?;
        self.note_operands(recurrence.update);
        let anywhere = self.in_any_iteration();
        let flags = self.body.flags(recurrence.update);
        let depth = (depth + 1).max(TWO_STEPS_LEFT);
        let start = anywhere.bits(recurrence.start, depth);
        require(!start.is_unknown())?;
        let step = anywhere.bits(recurrence.step, depth);
        let width = start.width();
        let low_zeros = |count| KnownBits::with_zeros(ApInt::low_bits(width, count));
        let mut known = match recurrence.op {
            Add | Sub | Or | Xor => low_zeros(start.min_trailing_zeros().min(step.min_trailing_zeros())),
            Mul | Shl => low_zeros(start.min_trailing_zeros()),
            And => KnownBits::with_zeros(start.zero.clone()),
            LShr | UDiv | URem | AShr => KnownBits::with_zeros(ApInt::high_bits(width, start.min_leading_zeros())),
            _ => return None,
        };
        // Without signed wrapping, a value that moves away from zero stays on its side.
        let keeps_sign = match recurrence.op {
            AShr => true,
            _ if !flags.contains(Flags::NSW) => false,
            Add => start.sign() == step.sign(),
            Sub => start.sign() == step.sign().map(|negative| !negative),
            Mul => start.is_non_negative() && step.is_non_negative(),
            _ => true,
        };
        if let Some(negative) = start.sign().filter(|_| keeps_sign) {
            known.set_sign(negative);
        }
        (!known.is_unknown()).then_some(known)
    }

    fn intrinsic_bits(&self, call: Value, width: u32, depth: u32) -> Option<KnownBits> {
        use Intrinsic::*;
        let intrinsic = self.body.intrinsic(call)?;
        let arg = |index| self.bits(self.body.operand(call, index), depth + 1);
        let flag = || self.ctx.is_one(self.body.operand(call, 1));
        Some(match intrinsic {
            Abs => arg(0).abs(flag()),
            Ctlz => arg(0).ctlz(flag()),
            Cttz => arg(0).cttz(flag()),
            Ctpop => arg(0).ctpop(),
            Bswap => arg(0).map(ApInt::swap_bytes),
            Bitreverse => arg(0).map(ApInt::reverse_bits),
            Fshl => arg(0).funnel_shl(&arg(1), self.int(self.body.operand(call, 2))?.urem_u32(width)),
            Fshr => arg(0).funnel_shr(&arg(1), self.int(self.body.operand(call, 2))?.urem_u32(width)),
            UaddSat | SaddSat => arg(0).saturating_add(&arg(1), intrinsic == SaddSat),
            UsubSat | SsubSat => arg(0).saturating_sub(&arg(1), intrinsic == SsubSat),
            Umin => arg(0).minimum(&arg(1), false),
            Umax => arg(0).maximum(&arg(1), false),
            Smin | Smax => {
                let known =
                    if intrinsic == Smin { arg(0).minimum(&arg(1), true) } else { arg(0).maximum(&arg(1), true) };
                // The range of a clamp tells more than the bits of its parts.
                match as_min_max(self.body, self.body.operand(call, 0)) {
                    Some(_) => known.both(&self.range_within(call, true, TWO_STEPS_LEFT).known_bits()),
                    None => known,
                }
            }
            Ptrmask if self.width(self.body.operand(call, 1)) == width => arg(0).and(&arg(1)),
            VectorReduceAnd | VectorReduceOr => arg(0),
            VectorReduceXor => {
                let known = arg(0);
                let lanes = self.ctx.lanes(self.body.ty(self.body.operand(call, 0)))?;
                // An even number of ones cancels.
                let is_even = lanes.min.is_multiple_of(2);
                KnownBits::with_zeros(if is_even { known.known() } else { known.zero })
            }
            Vscale => self.vscale_range(width).known_bits(),
            _ => return None,
        })
    }
}
