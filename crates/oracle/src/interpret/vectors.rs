//! Accesses of some lanes only, and reductions.

use hone_ir::{Align, BinaryOp, Body, Flags, Inst, Intrinsic, Op, Type, Value};

use super::datum::{Datum, Scalar};
use super::memory::Manner;
use super::{Machine, Step, unsupported};

/// How a reduction takes in one more lane.
#[derive(Clone, Copy)]
pub(super) enum Reduction {
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
}

impl Reduction {
    pub fn of(intrinsic: Intrinsic) -> Option<Reduction> {
        use Intrinsic::*;
        Some(match intrinsic {
            VectorReduceAdd => Reduction::Binary(BinaryOp::Add),
            VectorReduceMul => Reduction::Binary(BinaryOp::Mul),
            VectorReduceAnd => Reduction::Binary(BinaryOp::And),
            VectorReduceOr => Reduction::Binary(BinaryOp::Or),
            VectorReduceXor => Reduction::Binary(BinaryOp::Xor),
            VectorReduceFadd => Reduction::Binary(BinaryOp::FAdd),
            VectorReduceFmul => Reduction::Binary(BinaryOp::FMul),
            VectorReduceSmax => Reduction::Intrinsic(Smax),
            VectorReduceSmin => Reduction::Intrinsic(Smin),
            VectorReduceUmax => Reduction::Intrinsic(Umax),
            VectorReduceUmin => Reduction::Intrinsic(Umin),
            VectorReduceFmax => Reduction::Intrinsic(Maxnum),
            VectorReduceFmin => Reduction::Intrinsic(Minnum),
            VectorReduceFmaximum => Reduction::Intrinsic(Maximum),
            VectorReduceFminimum => Reduction::Intrinsic(Minimum),
            _ => return None,
        })
    }
}

impl Machine<'_> {
    /// The arguments are a vector, after a start value if there is one.
    pub(super) fn reduce(&mut self, step: Reduction, ty: Type, flags: Flags, args: &[Datum]) -> Step<Datum> {
        let mut terms: Vec<Datum> = args.iter().flat_map(Datum::members).cloned().collect();
        // Any order is allowed, and another than the source's shows a `reassoc` that it did not have.
        if flags.contains(Flags::REASSOC) {
            terms.reverse();
        }
        let first = terms.remove(0);
        terms.into_iter().try_fold(first, |sum, term| match step {
            Reduction::Binary(op) => self.compute(Op::Binary(op), ty, flags, &[ty, ty], &[sum, term]),
            Reduction::Intrinsic(which) => self.pure_intrinsic(which, ty, flags, &[ty, ty], &[sum, term]),
        })
    }

    /// `masked.load` and `masked.gather`.
    pub(super) fn masked_load(&mut self, body: &Body, call: Inst, args: &[Datum]) -> Step<Datum> {
        let ty = self.ctx.scalar(body.ty(call));
        let manner = Manner { metadata: body.attachments(call), ..Manner::PLAIN };
        let mut lanes = args[2].members().to_vec();
        for (lane, pointer) in self.active_lanes(ty, &args[0], &args[1])? {
            let bytes = self.read(&pointer, self.size(ty)?, manner)?;
            lanes[lane] = self.decode(ty, &bytes)?;
        }
        Ok(Datum::Many(lanes))
    }

    /// `masked.store` and `masked.scatter`.
    pub(super) fn masked_store(&mut self, body: &Body, call: Inst, args: &[Datum]) -> Step<()> {
        let ty = self.ctx.scalar(body.ty(body.operand(call, 0)));
        let manner = Manner { metadata: body.attachments(call), ..Manner::PLAIN };
        for (lane, pointer) in self.active_lanes(ty, &args[1], &args[2])? {
            let bytes = self.encode(ty, &args[0].members()[lane])?;
            self.write(&pointer, &bytes, manner)?;
        }
        Ok(())
    }

    /// Each with its address. The call's `align` has already made poison of a pointer that breaks it.
    fn active_lanes(&mut self, ty: Type, pointers: &Datum, mask: &Datum) -> Step<Vec<(usize, Scalar)>> {
        self.require_defined(mask.worst_grade(), "a mask that is poison or undef")?;
        let active = (0..mask.members().len()).filter(|&lane| mask.lane(lane).bits.is_one());
        let address = |lane: usize| match pointers {
            Datum::Many(_) => Ok(pointers.lane(lane).clone()),
            Datum::Scalar(base) if self.has_whole_bytes(ty) => Ok(base.moved(lane as i64 * self.size(ty)? as i64)),
            Datum::Scalar(_) => unsupported("a masked access of parts of bytes"),
        };
        active.map(|lane| Ok((lane, address(lane)?))).collect()
    }

    fn has_whole_bytes(&self, ty: Type) -> bool {
        self.layout.bit_size(ty).is_some_and(|bits| bits.is_multiple_of(8))
    }

    /// The lanes of a loaded vector that are used, if only shuffles and extractions use it and they leave some out.
    pub(super) fn picked_lanes(&self, body: &Body, load: Inst) -> Option<Vec<u32>> {
        let count = self.ctx.fixed_lanes(body.ty(load))?;
        let mut lanes = Vec::new();
        for user in body.users(load) {
            match body.op(user) {
                Op::ExtractElement => lanes.push(self.ctx.as_int(body.operand(user, 1).as_const()?)?.limited(count)),
                Op::ShuffleVector(mask) => {
                    let is_ours = |lane: &u32| body.operand(user, (lane / count) as usize) == Value::from(load);
                    lanes.extend(self.ctx.mask_lanes(mask).flatten().filter(is_ours).map(|lane| lane % count));
                }
                _ => return None,
            }
        }
        let lanes: Vec<u32> = (0..count).filter(|lane| lanes.contains(lane)).collect();
        let has_gaps = (1..count as usize).contains(&lanes.len());
        (has_gaps && self.has_whole_bytes(self.ctx.scalar(body.ty(load)))).then_some(lanes)
    }

    /// Holds these lanes to what is promised of a load. The others, such as the gaps of an interleaved group, stand for
    /// no access.
    pub(super) fn read_lanes(&mut self, base: &Scalar, ty: Type, lanes: &[u32], manner: Manner) -> Step<()> {
        let size = self.size(self.ctx.scalar(ty))?;
        for &lane in lanes {
            self.read(&base.moved(i64::from(lane) * size as i64), size, Manner { align: Align::ONE, ..manner })?;
        }
        Ok(())
    }
}
