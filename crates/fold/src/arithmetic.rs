//! Unary and binary operators.

use hone_ir::{BinaryOp, CastOp, Const, Flags, Op, Type};
use hone_num::{ApInt, Float, FloatStatus, Round};

use crate::lane::math::{Math, NEAREST};
use crate::lane::{Lane, LaneType};
use crate::{Folder, require};

/// An integer operator on two numbers. `None` is poison or undefined behaviour.
pub fn evaluate(op: BinaryOp, flags: Flags, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    use BinaryOp::*;
    let overflows = matches!(op, SDiv | SRem) && a.is_signed_min() && b.is_all_ones();
    if overflows || op.is_division() && b.is_zero() {
        return None;
    }
    let amount = if op.is_shift() { b.shift_amount()? } else { 0 };
    let wraps = |signed| match op {
        Add => a.overflowing_add(b, signed).1,
        Sub => a.overflowing_sub(b, signed).1,
        Mul => a.overflowing_mul(b, signed).1,
        _ => a.overflowing_shl(amount, signed).1,
    };
    let is_inexact = || match op {
        UDiv => !a.urem(b).is_zero(),
        SDiv => !a.srem(b).is_zero(),
        _ => a.trailing_zeros() < amount,
    };
    let breaks_flag = flags.contains(Flags::NUW) && wraps(false)
        || flags.contains(Flags::NSW) && wraps(true)
        || flags.contains(Flags::EXACT) && is_inexact()
        || flags.contains(Flags::DISJOINT) && a.intersects(b);
    require(!breaks_flag)?;
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv => a.udiv(b),
        SDiv => a.sdiv(b),
        URem => a.urem(b),
        SRem => a.srem(b),
        Shl => a.shl(amount),
        LShr => a.lshr(amount),
        AShr => a.ashr(amount),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    })
}

impl Folder<'_> {
    pub fn binary(&self, op: BinaryOp, flags: Flags, a: Const, b: Const) -> Option<Const> {
        let ty = self.ty(a);
        if self.ctx.is_poison(a) || self.ctx.is_poison(b) {
            return Some(self.ctx.poison(ty));
        }
        if op.is_float() {
            return self.by_lane(ty, &[a, b], &|ty, lanes| self.float_binary(op, flags, ty, lanes));
        }
        self.by_lane(ty, &[a, b], &|ty, lanes| self.int_binary(op, flags, ty, lanes[0], lanes[1]))
    }

    pub fn fneg(&self, flags: Flags, value: Const) -> Option<Const> {
        self.by_lane(self.ty(value), &[value], &|ty, lanes| {
            Some(match self.lane(lanes[0])? {
                lane if self.violates(flags, &lane) => self.ctx.poison(ty),
                Lane::Float(value) => self.ctx.float(ty, -value),
                _ => lanes[0],
            })
        })
    }

    /// The flags whose violation makes a result poison.
    pub(crate) fn enforced(&self, flags: Flags) -> Flags {
        if self.exact { flags } else { Flags::NONE }
    }

    /// Whether an enforced `nnan` or `ninf` forbids the lane.
    pub(crate) fn violates(&self, flags: Flags, lane: &Lane) -> bool {
        let flags = self.enforced(flags);
        let Lane::Float(x) = lane else { return false };
        flags.contains(Flags::NNAN) && x.is_nan() || flags.contains(Flags::NINF) && x.is_infinite()
    }

    /// On scalars, which may be undef or expressions.
    fn int_binary(&self, op: BinaryOp, flags: Flags, ty: Type, a: Const, b: Const) -> Option<Const> {
        use BinaryOp::*;
        let ctx = self.ctx;
        let (left, right) = (ctx.as_int(a), ctx.as_int(b));
        if let (Some(left), Some(right)) = (&left, &right) {
            let result = evaluate(op, self.enforced(flags), left, right);
            return Some(result.map_or_else(|| ctx.poison(ty), |result| ctx.scalar_int(&result)));
        }
        let right_is_bad = match &right {
            Some(right) => op.is_division() && right.is_zero() || op.is_shift() && right.shift_amount().is_none(),
            None => (op.is_division() || op.is_shift()) && ctx.is_undef(b),
        };
        if right_is_bad || ctx.is_poison(a) || ctx.is_poison(b) {
            return Some(ctx.poison(ty));
        }
        if left.is_some() && op.is_commutative() {
            return self.int_binary(op, flags, ty, b, a);
        }
        match (op, &right) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(right)) if right.is_zero() => return Some(a),
            (Mul | UDiv | SDiv, Some(right)) if right.is_one() => return Some(a),
            (And, Some(right)) if right.is_all_ones() => return Some(a),
            (Or, Some(right)) if right.is_all_ones() => return Some(b),
            (Mul | And, Some(right)) if right.is_zero() => return Some(b),
            (URem | SRem, Some(right)) if right.is_one() => return Some(ctx.zero(ty)),
            _ if ctx.is_zero(a) && (op.is_division() || op.is_shift()) => return Some(a),
            _ => {}
        }
        if ctx.is_undef(a) || ctx.is_undef(b) {
            return Some(match op {
                Add | Sub => ctx.undef(ty),
                Xor if a != b => ctx.undef(ty),
                And | Or | Mul if a == b => a,
                Mul if right.is_some_and(|factor| factor.bit(0)) => a,
                Or => ctx.all_ones(ty),
                _ => ctx.zero(ty),
            });
        }
        match op {
            Sub | Xor if a == b => Some(ctx.zero(ty)),
            And | Or if a == b => Some(a),
            Sub if let Some(distance) = self.distance(a, b) => Some(distance),
            And | URem => {
                // The alignment of a global gives the low bits of its address.
                let mask = if op == And { right? } else { right.filter(ApInt::is_power_of_two)?.minus_one() };
                let (aligned, low) = self.low_address_bits(self.operand_of(Op::Cast(CastOp::PtrToInt), a)?)?;
                (mask.active_bits() <= aligned).then(|| ctx.scalar_int(&(low.zext_or_trunc(mask.width()) & mask)))
            }
            Add | Sub | Xor => self.expr(Op::Binary(op), ty, self.enforced(flags), &[a, b]),
            _ => None,
        }
    }

    fn float_binary(&self, op: BinaryOp, flags: Flags, ty: Type, operands: &[Const]) -> Option<Const> {
        let lanes = self.plain_lanes(operands)?;
        let math = match op {
            BinaryOp::FAdd => Math::Add,
            BinaryOp::FSub => Math::Sub,
            BinaryOp::FMul => Math::Mul,
            BinaryOp::FDiv => Math::Div,
            _ => Math::Mod,
        };
        let is_neutral = |lane: &Lane| matches!(lane, Lane::Float(x) if x.is_negative_zero());
        let result = match (math, &lanes[0], &lanes[1]) {
            _ if lanes.contains(&Lane::Poison) => Lane::Poison,
            (_, Lane::Undef, Lane::Undef) => Lane::Undef,
            (Math::Add, Lane::Undef, other) | (Math::Add | Math::Sub, other, Lane::Undef) if is_neutral(other) => {
                Lane::Undef
            }
            _ if lanes.contains(&Lane::Undef) => Lane::Float(Float::nan(ty.float_format()?)),
            _ => self.plain_math(math, flags, ty, &lanes)?,
        };
        Some(self.scalar(ty, result))
    }

    /// An operation that assumes the default rounding and whose exceptions nobody reads.
    pub(crate) fn plain_math(&self, math: Math, flags: Flags, ty: Type, operands: &[Lane]) -> Option<Lane> {
        let (result, status) = self.math(math, ty, operands, NEAREST)?;
        let is_bitwise = matches!(math, Math::Abs | Math::CopySign);
        if self.env.strict && !is_bitwise && (status != FloatStatus::OK || !self.ignores_rounding(math, ty, operands)) {
            return None;
        }
        let forbidden = operands.iter().chain([&result]).any(|lane| self.violates(flags, lane));
        Some(if forbidden { Lane::Poison } else { result })
    }

    /// Whether every rounding mode gives the same result.
    pub(crate) fn ignores_rounding(&self, math: Math, ty: Type, operands: &[Lane]) -> bool {
        let rounded = |round| self.math(math, ty, operands, round).map(|result| result.0);
        let down = rounded(Round::TowardNegative);
        let is_directed = !matches!(math, Math::Transcendental(_) | Math::Powi);
        down.is_some() && down == rounded(Round::TowardPositive) && is_directed
    }

    /// An operation with the function's treatment of subnormals.
    pub(crate) fn math(&self, math: Math, ty: Type, operands: &[Lane], round: Round) -> Option<(Lane, FloatStatus)> {
        let result_type = LaneType::of(ty)?;
        if matches!(math, Math::Abs | Math::CopySign) {
            return math.evaluate(operands, result_type, round);
        }
        let flush = |lane: &Lane, is_input: bool| match *lane {
            Lane::Float(value) => {
                let mode = self.env.denormals(value.format());
                if is_input { mode.inputs } else { mode.results }.flush(value).map(Lane::Float)
            }
            _ => Some(lane.clone()),
        };
        let operands: smallvec::SmallVec<[Lane; 3]> =
            operands.iter().map(|lane| flush(lane, true)).collect::<Option<_>>()?;
        let (result, status) = math.evaluate(&operands, result_type, round)?;
        Some((flush(&result, false)?, status))
    }
}
