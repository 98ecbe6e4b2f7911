//! Reductions of a vector to a scalar.

use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_simplify::vector::{lane_count, splat_source};

use super::as_shuffle;
use crate::flow::with_operand;

/// The vector of which this one has the same lanes in another order.
fn before_permutation(f: &Function, vector: Value) -> Option<Value> {
    if let Some([source]) = f.body.matches_intrinsic(vector, Intrinsic::VectorReverse) {
        return Some(source);
    }
    let (source, _, mut mask) = as_shuffle(f, vector)?;
    mask.sort_unstable();
    mask.into_iter().eq((0..lane_count(f, source)?).map(Some)).then_some(source)
}

/// A reduction ignores the order of its lanes, and one of booleans works on their bits.
///
/// ```llvm
/// vector.reduce.add(vector.reverse(%v))  =>  vector.reduce.add(%v)
/// vector.reduce.or(<8 x i1> %m)          =>  icmp ne (bitcast %m to i8), 0
/// vector.reduce.add(zext <8 x i1> %m)    =>  zext ctpop(bitcast %m to i8)
/// ```
pub(crate) fn combine(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::*;
    let intrinsic = f.body.intrinsic(call)?;
    let position = match intrinsic {
        VectorReduceFadd | VectorReduceFmul if f.body.flags(call).contains(Flags::REASSOC) => 1,
        VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor => 0,
        VectorReduceSmin | VectorReduceSmax | VectorReduceUmin | VectorReduceUmax => 0,
        VectorReduceFmin | VectorReduceFmax | VectorReduceFminimum | VectorReduceFmaximum => 0,
        _ => return None,
    };
    let (ctx, ty) = (f.ctx, f.body.ty(call));
    let vector = f.body.operand(call, position);
    if let Some(source) = before_permutation(f, vector) {
        return with_operand(f, call, position, source, Keep::SAME_RESULT);
    }
    if ty == Type::I1 && ctx.is_scalable(f.body.ty(vector)) {
        let plain = match intrinsic {
            VectorReduceXor => VectorReduceAdd,
            VectorReduceMul | VectorReduceUmin | VectorReduceSmax => VectorReduceAnd,
            VectorReduceUmax | VectorReduceSmin => VectorReduceOr,
            _ => return None,
        };
        return Some(f.before(call).intrinsic(plain, ty, Flags::NONE, &[vector]));
    }
    of_booleans(f, call, intrinsic, vector)
}

/// Booleans, extended or not, are the bits of an integer.
fn of_booleans(f: &mut Function, call: Inst, intrinsic: Intrinsic, vector: Value) -> Option<Value> {
    use Intrinsic::*;
    let (ctx, ty) = (f.ctx, f.body.ty(call));
    let count = ctx.fixed_lanes(f.body.ty(vector)).filter(|_| ty.is_int())?;
    // The rules have simpler results for a splat.
    require(splat_source(f, vector).is_none())?;
    let (bits, is_signed) = match f.body.def(vector) {
        (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) => (narrow, cast == CastOp::SExt),
        _ => (vector, true),
    };
    require(ctx.scalar(f.body.ty(bits)) == Type::I1)?;
    let packed_type = Type::int(count);
    let mut b = f.before(call);
    let packed = b.cast(CastOp::BitCast, Flags::NONE, bits, packed_type);
    let needs_all = match intrinsic {
        VectorReduceAdd | VectorReduceXor => {
            let ones = b.intrinsic(Ctpop, packed_type, Flags::NONE, &[packed]);
            let kept = b.resize(ones, if intrinsic == VectorReduceXor { Type::I1 } else { ty }, false);
            let is_negated = intrinsic == VectorReduceAdd && is_signed && ty != Type::I1;
            return Some(if is_negated { b.neg(Flags::NONE, kept) } else { b.resize(kept, ty, is_signed) });
        }
        VectorReduceSmin => !is_signed,
        VectorReduceSmax => is_signed,
        _ => matches!(intrinsic, VectorReduceAnd | VectorReduceUmin | VectorReduceMul),
    };
    let result = if needs_all {
        b.icmp(IntPredicate::Eq, packed, ctx.all_ones(packed_type))
    } else {
        b.icmp(IntPredicate::Ne, packed, ctx.zero(packed_type))
    };
    // An even number of factors -1 gives 1.
    let loses_sign = intrinsic == VectorReduceMul && count % 2 == 0;
    Some(b.resize(result, ty, is_signed && !loses_sign))
}

/// It is no rule, since it also holds of scalable vectors.
///
/// ```llvm
/// sub vector.reduce.add(%v), vector.reduce.add(%w)  =>  vector.reduce.add(sub %v, %w)
/// ```
pub(crate) fn difference(f: &mut Function, sub: Inst) -> Option<Value> {
    let summed = |side: usize| {
        let sum = f.body.operand(sub, side);
        require(f.body.has_one_use(sum))?;
        f.body.matches_intrinsic(sum, Intrinsic::VectorReduceAdd).map(|[vector]| vector)
    };
    let (a, b, ty) = (summed(0)?, summed(1)?, f.body.ty(sub));
    require(f.body.ty(a) == f.body.ty(b))?;
    let mut builder = f.before(sub);
    let lanes = builder.binary(BinaryOp::Sub, Flags::NONE, a, b);
    Some(builder.intrinsic(Intrinsic::VectorReduceAdd, ty, Flags::NONE, &[lanes]))
}
