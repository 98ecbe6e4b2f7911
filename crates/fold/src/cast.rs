//! Casts, pairs of casts, and bitcasts between shapes.

use hone_ir::{BinaryOp, CastOp, Const, Flags, Lanes, Op, Type};
use hone_num::{ApInt, Float, FloatFormat, Round};

use crate::lane::Lane;
use crate::lane::math::Math;
use crate::{Folder, require};

/// A larger bitcast stays an expression.
const MAX_REGROUPED_BITS: u32 = 1 << 16;

impl Folder<'_> {
    pub fn cast(&self, op: CastOp, flags: Flags, value: Const, ty: Type) -> Option<Const> {
        if self.ty(value) == ty {
            return Some(value);
        }
        if op == CastOp::BitCast {
            return self.bitcast(value, ty);
        }
        if let (CastOp::PtrToInt | CastOp::PtrToAddr, Some(expr)) = (op, self.as_expr(value))
            && let Op::Gep(element) = expr.op
            && ty.is_vector()
        {
            let pointer = self.ctx.scalar(self.ty(value));
            let address =
                |ty, lanes: &[Const]| self.scalar_cast(op, flags, self.gep(element, pointer, expr.flags, lanes)?, ty);
            return self.by_lane(ty, &expr.operands, &address);
        }
        self.by_lane(ty, &[value], &|ty, lanes| self.scalar_cast(op, flags, lanes[0], ty))
    }

    /// Truncates or extends an integer to `ty`.
    pub fn resize(&self, value: Const, ty: Type, signed: bool) -> Option<Const> {
        let widens = self.ctx.int_width(self.ty(value))? < self.ctx.int_width(ty)?;
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if widens { extension } else { CastOp::Trunc }, Flags::NONE, value, ty)
    }

    fn scalar_cast(&self, op: CastOp, flags: Flags, value: Const, ty: Type) -> Option<Const> {
        use CastOp::*;
        let Some(lane) = self.plain_lane(value) else { return self.symbolic_cast(op, value, ty) };
        let enforces = |flag| self.enforced(flags).contains(flag);
        let convert = |math| self.plain_math(math, flags, ty, std::slice::from_ref(&lane));
        let result = match (op, &lane) {
            (_, Lane::Poison) => Lane::Poison,
            (ZExt | SExt | UiToFp | SiToFp, Lane::Undef) => return Some(self.ctx.zero(ty)),
            (_, Lane::Undef) => Lane::Undef,
            (_, Lane::Int(x)) if enforces(Flags::NNEG) && x.is_negative() => Lane::Poison,
            (Trunc, Lane::Int(x)) => {
                let width = ty.int_width()?;
                let wraps =
                    enforces(Flags::NUW) && !x.fits(width, false) || enforces(Flags::NSW) && !x.fits(width, true);
                if wraps { Lane::Poison } else { Lane::Int(x.trunc(width)) }
            }
            (ZExt | SExt, Lane::Int(x)) => Lane::Int(x.resize(ty.int_width()?, op == SExt)),
            (UiToFp | SiToFp, _) => convert(Math::FromInt { signed: op == SiToFp })?,
            (FpTrunc | FpExt, _) => convert(Math::Convert)?,
            (FpToUi | FpToSi, Lane::Float(x)) => {
                x.to_int(ty.int_width()?, op == FpToSi, Round::TowardZero).map_or(Lane::Poison, |int| Lane::Int(int.0))
            }
            _ => return self.symbolic_cast(op, value, ty),
        };
        Some(self.scalar(ty, result))
    }

    /// A cast of or to an address.
    fn symbolic_cast(&self, op: CastOp, value: Const, ty: Type) -> Option<Const> {
        use CastOp::*;
        if op != AddrSpaceCast && self.ctx.is_zero(value) {
            return Some(self.ctx.zero(ty));
        }
        let inner = self.as_expr(value).map(|expr| (expr.op, expr.operands[0]));
        let folded = match (op, inner) {
            (Trunc, Some((Op::Cast(first @ (Trunc | PtrToInt)), source))) => self.cast(first, Flags::NONE, source, ty),
            (AddrSpaceCast, Some((Op::Cast(AddrSpaceCast), source))) => self.cast(op, Flags::NONE, source, ty),
            (PtrToInt | PtrToAddr, _) => self.integer_of(value).and_then(|integer| self.resize(integer, ty, false)),
            _ => None,
        };
        folded.or_else(|| {
            require(matches!(op, Trunc | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast))?;
            self.expr(Op::Cast(op), ty, Flags::NONE, &[value])
        })
    }

    /// The integer, as wide as the pointer, that a pointer was made from.
    pub(crate) fn integer_of(&self, pointer: Const) -> Option<Const> {
        let ty = Type::int(self.pointer_width(self.ty(pointer))?);
        if self.ctx.is_zero(pointer) {
            return Some(self.ctx.zero(ty));
        }
        let expr = self.as_expr(pointer)?;
        match (expr.op, &*expr.operands) {
            (Op::Cast(CastOp::IntToPtr), &[integer]) => self.resize(integer, ty, false),
            (Op::Gep(Type::I8), &[base, offset])
                if self.ty(offset) == ty && self.has_plain_addresses(self.ty(base)) =>
            {
                if self.ctx.is_zero(base) {
                    return Some(offset);
                }
                // `base - x`, as written for a pointer relative to another.
                let negation = self.as_expr(offset).filter(|expr| expr.op == Op::Binary(BinaryOp::Sub))?;
                require(self.ctx.is_zero(negation.operands[0]))?;
                let base = self.cast(CastOp::PtrToInt, Flags::NONE, base, ty)?;
                self.binary(BinaryOp::Sub, Flags::NONE, base, negation.operands[1])
            }
            _ => None,
        }
    }

    fn bitcast(&self, value: Const, ty: Type) -> Option<Const> {
        let ctx = self.ctx;
        let from = self.ty(value);
        if ctx.is_undef_or_poison(value) {
            return Some(self.scalar(ty, self.lane(value)?));
        }
        if from == Type::X86_AMX || ty == Type::X86_AMX {
            return None;
        }
        if ctx.is_zero(value) {
            return Some(ctx.zero(ty));
        }
        if let Some(source) = self.operand_of(Op::Cast(CastOp::BitCast), value) {
            return self.cast(CastOp::BitCast, Flags::NONE, source, ty);
        }
        self.regroup(value, ty).or_else(|| self.expr(Op::Cast(CastOp::BitCast), ty, Flags::NONE, &[value]))
    }

    /// The same bits in lanes of another size or kind.
    fn regroup(&self, value: Const, ty: Type) -> Option<Const> {
        let ctx = self.ctx;
        let from = self.ty(value);
        let (from_bits, to_bits) = (ctx.scalar_bits(from)?, ctx.scalar_bits(ty)?);
        let scalar = ctx.scalar(ty);
        let double_double = Type::float(FloatFormat::PpcFp128);
        // The order of its halves in an integer is the target's business.
        if scalar == double_double || ctx.scalar(from) == double_double {
            return None;
        }
        if ctx.is_scalable(ty) {
            return self.regroup_splat(ctx.splat_value(value)?, ty);
        }
        let parts = self.plain_lanes(&if from.is_vector() { self.members(value)? } else { vec![value] })?;
        let total = u32::try_from(parts.len()).ok()?.checked_mul(from_bits)?;
        require(total <= MAX_REGROUPED_BITS)?;
        let position =
            |index: u32, bits: u32| if self.layout.big_endian { total - (index + 1) * bits } else { index * bits };
        let [mut bits, mut undef, mut poison] = [0; 3].map(|_| ApInt::zero(total));
        for (index, part) in (0..).zip(parts) {
            let (target, field) = match part {
                Lane::Int(value) => (&mut bits, value),
                Lane::Float(value) => (&mut bits, value.to_int_bits()),
                Lane::Undef => (&mut undef, ApInt::all_ones(from_bits)),
                Lane::Poison => (&mut poison, ApInt::all_ones(from_bits)),
            };
            target.insert(position(index, from_bits), &field);
        }
        let lane = |index: u64| {
            let field = |of: &ApInt| of.extract(position(index as u32, to_bits), to_bits);
            Some(if !field(&poison).is_zero() {
                ctx.poison(scalar)
            } else if field(&undef).is_all_ones() {
                ctx.undef(scalar)
            } else {
                self.number_from_bits(scalar, field(&bits))?
            })
        };
        if ty.is_vector() { self.tabulate(ty, lane) } else { lane(0) }
    }

    /// A scalable vector that repeats `lane` as one of type `ty`, if that repeats one lane too.
    fn regroup_splat(&self, lane: Const, ty: Type) -> Option<Const> {
        let ctx = self.ctx;
        let (from_bits, to_bits) = (ctx.scalar_bits(self.ty(lane))?, ctx.scalar_bits(ty)?);
        let period = from_bits.max(to_bits);
        require(period.is_multiple_of(from_bits.min(to_bits)))?;
        let group = |scalar, bits| ctx.vector_type(scalar, Lanes::fixed(period / bits));
        let lanes = ctx.splat(group(self.ty(lane), from_bits), lane);
        let regrouped = self.regroup(lanes, group(ctx.scalar(ty), to_bits))?;
        Some(ctx.splat(ty, ctx.splat_value(regrouped)?))
    }

    /// The integer or float of a scalar type that has these bits.
    fn number_from_bits(&self, ty: Type, bits: ApInt) -> Option<Const> {
        Some(match ty.float_format() {
            Some(format) => self.ctx.float(ty, Float::from_bits(format, bits.to_u128()?)),
            None => self.ctx.scalar_int(&bits),
        })
    }
}
