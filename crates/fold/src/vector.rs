//! Choosing and moving values: `select`, and the operations on vectors and aggregates.

use hone_ir::{Const, Flags, Intrinsic, Op, Type};
use hone_num::ApInt;

use crate::Folder;
use crate::lane::Lane;

impl Folder<'_> {
    pub fn select(&self, condition: Const, a: Const, b: Const) -> Option<Const> {
        let ctx = self.ctx;
        match self.lane(ctx.splat_value(condition).unwrap_or(condition)) {
            Some(Lane::Int(chosen)) => Some(if chosen.is_zero() { b } else { a }),
            Some(Lane::Poison) => Some(ctx.poison(self.ty(a))),
            Some(_) => Some(if ctx.is_undef_or_poison(a) { a } else { b }),
            None if a == b || ctx.is_poison(b) || ctx.is_undef(b) && self.is_well_defined(a) => Some(a),
            None if ctx.is_poison(a) || ctx.is_undef(a) && self.is_well_defined(b) => Some(b),
            None if !self.ty(condition).is_vector() => None,
            None => self.by_lane(self.ty(a), &[condition, a, b], &|_, lanes| self.select(lanes[0], lanes[1], lanes[2])),
        }
    }

    /// Whether an index is sure to be past the end of a vector.
    fn is_past_the_end(&self, vector: Type, index: Const) -> bool {
        let beyond = |(index, count): (ApInt, u32)| index.limited(count) == count;
        self.ctx.is_undef_or_poison(index)
            || self.ctx.as_int(index).zip(self.ctx.fixed_lanes(vector)).is_some_and(beyond)
    }

    pub fn extract_element(&self, vector: Const, index: Const) -> Option<Const> {
        if self.is_past_the_end(self.ty(vector), index) {
            return Some(self.ctx.poison(self.ctx.scalar(self.ty(vector))));
        }
        if let Some(expr) = self.as_expr(vector).filter(|expr| expr.op == Op::InsertElement)
            && let [rest, element, at] = *expr.operands
        {
            let same = self.ctx.as_u64(at)? == self.ctx.as_u64(index)?;
            return if same { Some(element) } else { self.extract_element(rest, index) };
        }
        self.ctx.splat_value(vector).or_else(|| self.ctx.member(vector, self.ctx.as_u64(index)?))
    }

    pub fn insert_element(&self, vector: Const, element: Const, index: Const) -> Option<Const> {
        let ty = self.ty(vector);
        if self.is_past_the_end(ty, index) {
            return Some(self.ctx.poison(ty));
        }
        if self.ctx.splat_value(vector) == Some(element) {
            return Some(vector);
        }
        let at = self.ctx.as_u64(index)?;
        if self.ctx.is_scalable(ty) {
            return self.expr(Op::InsertElement, ty, Flags::NONE, &[vector, element, index]);
        }
        self.tabulate(ty, |lane| if lane == at { Some(element) } else { self.ctx.member(vector, lane) })
    }

    pub fn shuffle(&self, a: Const, b: Const, mask: Const) -> Option<Const> {
        let ctx = self.ctx;
        let (scalar, lanes) = ctx.as_vector(self.ty(a))?;
        let ty = ctx.with_scalar(self.ty(mask), scalar);
        if ctx.is_undef_or_poison(mask) {
            return Some(ctx.poison(ty));
        }
        if ctx.is_zero(mask) {
            return Some(ctx.splat(ty, self.extract_element(a, ctx.zero(Type::I32))?));
        }
        self.tabulate(ty, |lane| match ctx.as_u64(ctx.member(mask, lane)?) {
            None => Some(ctx.poison(scalar)),
            Some(from) => {
                from.checked_sub(lanes.min.into()).map_or_else(|| ctx.member(a, from), |from| ctx.member(b, from))
            }
        })
    }

    pub fn extract_value(&self, aggregate: Const, path: &[u32]) -> Option<Const> {
        path.iter().try_fold(aggregate, |outer, &index| self.ctx.member(outer, index.into()))
    }

    pub fn insert_value(&self, aggregate: Const, member: Const, path: &[u32]) -> Option<Const> {
        let Some((&index, rest)) = path.split_first() else { return Some(member) };
        let mut members = self.members(aggregate)?;
        let slot = members.get_mut(index as usize)?;
        *slot = self.insert_value(*slot, member, rest)?;
        Some(self.ctx.aggregate(self.ty(aggregate), &members))
    }

    /// The intrinsics that move or combine lanes.
    pub(crate) fn vector_intrinsic(&self, intrinsic: Intrinsic, ty: Type, args: &[Const]) -> Option<Const> {
        use Intrinsic::*;
        let ctx = self.ctx;
        let length = |vector: Const| ctx.member_count(self.ty(vector));
        match (intrinsic, args) {
            (VectorReverse | VectorExtract, &[vector, ..]) if let Some(lane) = ctx.splat_value(vector) => {
                Some(ctx.splat(ty, lane))
            }
            (VectorReverse, &[vector]) => self.tabulate(ty, |lane| ctx.member(vector, length(vector)? - 1 - lane)),
            (VectorExtract, &[vector, start]) => {
                self.tabulate(ty, |lane| ctx.member(vector, ctx.as_u64(start)?.checked_add(lane)?))
            }
            (VectorInsert, &[vector, part, start]) => {
                let (start, length) = (ctx.as_u64(start)?, length(part)?);
                self.tabulate(ty, |lane| match lane.checked_sub(start) {
                    Some(inner) if inner < length => ctx.member(part, inner),
                    _ => ctx.member(vector, lane),
                })
            }
            (
                VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5 | VectorInterleave6
                | VectorInterleave7 | VectorInterleave8,
                &[first, ..],
            ) => match ctx.splat_value(first) {
                Some(lane) if args.iter().all(|&arg| arg == first) => Some(ctx.splat(ty, lane)),
                _ => self.tabulate(ty, |lane| ctx.member(args[lane as usize % args.len()], lane / args.len() as u64)),
            },
            (
                VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4 | VectorDeinterleave5
                | VectorDeinterleave6 | VectorDeinterleave7 | VectorDeinterleave8,
                &[vector],
            ) => {
                let (factor, part) = (ctx.member_count(ty)?, ctx.member_type(ty, 0)?);
                self.tabulate(ty, |field| match ctx.splat_value(vector) {
                    Some(lane) => Some(ctx.splat(part, lane)),
                    None => self.tabulate(part, |lane| ctx.member(vector, lane * factor + field)),
                })
            }
            (GetActiveLaneMask, &[_, end]) if ctx.is_zero(end) => Some(ctx.zero(ty)),
            (GetActiveLaneMask, &[start, end]) => {
                let (start, end) = (ctx.as_int(start)?, ctx.as_int(end)?);
                let active = end.saturating_sub(&start, false).limited(u32::MAX);
                self.tabulate(ty, |lane| Some(Const::bool(lane < active.into())))
            }
            (Stepvector, []) => self.tabulate(ty, |lane| Some(ctx.uint(ctx.scalar(ty), lane))),
            (MaskedLoad, &[pointer, mask, fallback]) if ctx.is_zero(mask) || !ctx.is_undef(pointer) => {
                self.select(mask, if ctx.is_zero(mask) { fallback } else { self.load(ty, pointer)? }, fallback)
            }
            _ => self.reduction(intrinsic, ty, args),
        }
    }

    fn reduction(&self, intrinsic: Intrinsic, ty: Type, args: &[Const]) -> Option<Const> {
        use Intrinsic::*;
        use hone_ir::BinaryOp as B;
        let step = match intrinsic {
            VectorReduceAdd => Ok(B::Add),
            VectorReduceMul => Ok(B::Mul),
            VectorReduceAnd => Ok(B::And),
            VectorReduceOr => Ok(B::Or),
            VectorReduceXor => Ok(B::Xor),
            VectorReduceFadd => Ok(B::FAdd),
            VectorReduceFmul => Ok(B::FMul),
            VectorReduceSmin => Err(Smin),
            VectorReduceSmax => Err(Smax),
            VectorReduceUmin => Err(Umin),
            VectorReduceUmax => Err(Umax),
            VectorReduceFmin => Err(Minnum),
            VectorReduceFmax => Err(Maxnum),
            VectorReduceFminimum => Err(Minimum),
            VectorReduceFmaximum => Err(Maximum),
            _ => return None,
        };
        let combine = |a, b| match step {
            Ok(op) => self.binary(op, Flags::NONE, a, b),
            Err(pairwise) => self.intrinsic(pairwise, ty, Flags::NONE, &[a, b]),
        };
        let (&vector, start) = args.split_last()?;
        if let Some(lane) = self.ctx.splat_value(vector).filter(|_| start.is_empty()) {
            // Any number of lanes gives the same, but for an even number of them under `xor`.
            let is_even = self.ctx.lanes(self.ty(vector))?.min.is_multiple_of(2);
            match combine(lane, lane)? {
                twice if twice == lane || step == Ok(B::Xor) && is_even => return Some(twice),
                _ => {}
            }
        }
        let mut lanes = start.iter().copied().chain(self.members(vector)?);
        let first = lanes.next()?;
        lanes.try_fold(first, combine)
    }
}
