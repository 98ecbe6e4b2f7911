//! Comparisons of the bits of a whole vector.

use hone_analysis::pattern::as_not;
use hone_edit::{Function, require};
use hone_ir::{ApInt, CastOp, Flags, Inst, IntPredicate, Op, Type, Value};
use hone_simplify::vector::lane_count;

use super::bitcast::cast_source;
use super::{as_shuffle, index};

/// The bits of a splat compare with a repeated pattern as one lane does with the pattern.
///
/// ```llvm
/// icmp eq (bitcast (shufflevector <2 x i8> %v, poison, <1, 1>)), 0x0707  =>  icmp eq (extractelement %v, 1), 7
/// ```
pub(crate) fn of_splat(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[bits, bound]) = f.body.def(comparison) else { return None };
    let (source, _, mask) = as_shuffle(f, cast_source(f, bits)?)?;
    let bound = f.ctx.as_int(bound).filter(|_| f.body.ty(bits).is_int())?;
    let lane = mask[0]?;
    require(lane < lane_count(f, source)? && mask.iter().all(|&other| other == Some(lane)))?;
    let pattern = bound.zext_or_trunc(f.ctx.int_width(f.body.ty(source))?);
    require(ApInt::splat(bound.width(), &pattern) == bound)?;
    let lane = index(f, lane);
    let pattern = f.ctx.scalar_int(&pattern);
    let mut b = f.before(comparison);
    let scalar = b.extract_element(source, lane);
    Some(b.icmp(predicate, scalar, pattern))
}

/// A test that all lanes are zero, or all ones, is made where those lanes come from.
///
/// ```llvm
/// icmp eq (bitcast (sext <4 x i1> %m to <4 x i8>)), 0  =>  icmp eq (bitcast %m to i4), 0
/// icmp eq (bitcast (icmp ult %v, %w)), -1              =>  icmp eq (bitcast (icmp uge %v, %w)), 0
/// icmp eq (bitcast (icmp ne <4 x i8> %v, %w)), 0       =>  icmp eq (bitcast %v to i32), (bitcast %w to i32)
/// ```
pub(crate) fn of_all_lanes(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[bits, bound]) = f.body.def(comparison) else { return None };
    let ctx = f.ctx;
    let vector = cast_source(f, bits)?;
    let count = lane_count(f, vector)?;
    let is_zero = ctx.is_zero(bound);
    require(predicate.is_equality() && f.body.ty(bits).is_int() && (is_zero || ctx.is_all_ones(bound)))?;
    require(f.body.has_one_use(bits))?;
    let whole = |f: &mut Function, vector: Value, width: u32| {
        f.before(comparison).cast(CastOp::BitCast, Flags::NONE, vector, Type::int(width))
    };
    let width_of = |vector: Value| ctx.int_width(f.body.ty(vector))?.checked_mul(count);
    let (source, all_zero) = match f.body.def(vector) {
        (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) if is_zero || cast == CastOp::SExt => {
            (narrow, is_zero)
        }
        _ if !f.body.has_one_use(vector) => return None,
        _ if let Some(inverted) = as_not(f.body, vector) => (inverted, !is_zero),
        (Op::ICmp(inner), &[a, b]) if !is_zero => (f.before(comparison).icmp(inner.inverse(), a, b), true),
        (Op::ICmp(IntPredicate::Ne), &[a, b]) => {
            let width = width_of(a).filter(|&width| f.layout.is_legal_int(width))?;
            let [a, b] = [a, b].map(|side| whole(f, side, width));
            return Some(f.before(comparison).icmp(predicate, a, b));
        }
        _ => return None,
    };
    let width = ctx.int_width(f.body.ty(source))? * count;
    let bits = whole(f, source, width);
    let ty = Type::int(width);
    Some(f.before(comparison).icmp(predicate, bits, if all_zero { ctx.zero(ty) } else { ctx.all_ones(ty) }))
}
