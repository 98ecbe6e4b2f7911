//! The intrinsics that move or combine lanes.

use hone_ir::{BinaryOp, Const, Flags, Intrinsic, Type};

use crate::{Folder, require};

/// How a reduction combines two lanes.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
}

impl Folder<'_> {
    pub(super) fn vector_intrinsic(&self, intrinsic: Intrinsic, ty: Type, args: &[Const]) -> Option<Const> {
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
            (MaskedLoad, &[_, mask, fallback]) if ctx.is_zero(mask) => Some(fallback),
            (MaskedLoad, &[pointer, mask, fallback]) => {
                // A plain load that leaves its object gives poison, but the lanes that are off may lie outside.
                let whole = self.load(ty, pointer)?;
                let loaded = if ctx.is_poison(whole) { self.load_by_lanes(ty, pointer)? } else { whole };
                self.select(mask, loaded, fallback)
            }
            _ => self.reduction(intrinsic, ty, args),
        }
    }

    fn load_by_lanes(&self, ty: Type, pointer: Const) -> Option<Const> {
        let lane = self.ctx.scalar(ty);
        require(self.layout.bit_size(lane) == self.layout.alloc_size(lane).map(|size| 8 * size))?;
        self.tabulate(ty, |index| {
            let address = self.gep(lane, self.ty(pointer), Flags::NONE, &[pointer, self.ctx.uint(Type::I64, index)])?;
            self.load(lane, address)
        })
    }

    fn reduction(&self, intrinsic: Intrinsic, ty: Type, args: &[Const]) -> Option<Const> {
        use Intrinsic::*;
        let step = match intrinsic {
            VectorReduceAdd => Step::Binary(BinaryOp::Add),
            VectorReduceMul => Step::Binary(BinaryOp::Mul),
            VectorReduceAnd => Step::Binary(BinaryOp::And),
            VectorReduceOr => Step::Binary(BinaryOp::Or),
            VectorReduceXor => Step::Binary(BinaryOp::Xor),
            VectorReduceFadd => Step::Binary(BinaryOp::FAdd),
            VectorReduceFmul => Step::Binary(BinaryOp::FMul),
            VectorReduceSmin => Step::Intrinsic(Smin),
            VectorReduceSmax => Step::Intrinsic(Smax),
            VectorReduceUmin => Step::Intrinsic(Umin),
            VectorReduceUmax => Step::Intrinsic(Umax),
            VectorReduceFmin => Step::Intrinsic(Minnum),
            VectorReduceFmax => Step::Intrinsic(Maxnum),
            VectorReduceFminimum => Step::Intrinsic(Minimum),
            VectorReduceFmaximum => Step::Intrinsic(Maximum),
            _ => return None,
        };
        let combine = |a, b| match step {
            Step::Binary(op) => self.binary(op, Flags::NONE, a, b),
            Step::Intrinsic(pairwise) => self.intrinsic(pairwise, ty, Flags::NONE, &[a, b]),
        };
        let (&vector, start) = args.split_last()?;
        if start.is_empty()
            && let Some(lane) = self.ctx.splat_value(vector)
        {
            // Any number of lanes gives the same, but for an even number of them under `xor`.
            let is_even = self.ctx.lanes(self.ty(vector))?.min.is_multiple_of(2);
            let twice = combine(lane, lane)?;
            if twice == lane || step == Step::Binary(BinaryOp::Xor) && is_even {
                return Some(twice);
            }
        }
        let mut lanes = start.iter().copied().chain(self.members(vector)?);
        let first = lanes.next()?;
        lanes.try_fold(first, combine)
    }
}
