//! Vectors, lane by lane.

pub(crate) mod bitcast;
pub(crate) mod compare;
pub(crate) mod demanded;
pub(crate) mod element;
pub(crate) mod lanewise;
pub(crate) mod rebuild;
pub(crate) mod reduce;
pub(crate) mod shuffle;
pub(crate) mod subvector;
pub(crate) mod vendor;

use hone_edit::{Builder, Function, require};
use hone_ir::{CastOp, Const, Inst, Intrinsic, Op, Type, Value};
use hone_simplify::vector::{Mask, lane_count};
use smallvec::SmallVec;

/// The operands and mask of a shuffle of fixed vectors.
fn as_shuffle(f: &Function, value: impl Into<Value>) -> Option<(Value, Value, Mask)> {
    let value = value.into();
    let (Op::ShuffleVector(mask), &[a, b]) = f.body.def(value) else { return None };
    require(lane_count(f, value).is_some() && lane_count(f, a).is_some())?;
    Some((a, b, f.ctx.mask_lanes(mask).collect()))
}

/// The lanes of a constant fixed vector.
fn constant_lanes(f: &Function, value: Value) -> Option<SmallVec<[Const; 16]>> {
    (0..lane_count(f, value)?).map(|lane| f.ctx.member(value.as_const()?, lane.into())).collect()
}

/// The canonical index of a lane.
fn index(f: &Function, lane: u32) -> Const {
    f.ctx.uint(Type::I64, lane.into())
}

/// A fixed vector with poison lanes added until it has the type `ty`.
fn widened(b: &mut Builder, vector: Value, ty: Type) -> Value {
    let (ctx, own) = (b.function.ctx, b.ty(vector));
    let [count, wanted] = [own, ty].map(|ty| ctx.fixed_lanes(ty).expect("the vectors are fixed"));
    let mask: Mask = (0..wanted).map(|lane| Some(lane).filter(|&lane| lane < count)).collect();
    if own == ty { vector } else { b.shuffle(vector, ctx.poison(own).into(), ctx.shuffle_mask(&mask)) }
}

/// Whether each lane of the result depends only on the same lane of the vector operands.
pub(crate) fn is_lanewise(f: &Function, inst: Inst) -> bool {
    match (f.body.op(inst), f.body.intrinsic(inst)) {
        (Op::Cast(CastOp::BitCast), _) => {
            f.ctx.lanes(f.body.ty(inst)) == f.ctx.lanes(f.body.ty(f.body.operand(inst, 0)))
        }
        (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_), _) => true,
        (_, called) => called.is_some_and(Intrinsic::is_lanewise),
    }
}

/// The operands of an instruction without its callee.
fn inputs<'a>(f: &'a Function, inst: Inst) -> &'a [Value] {
    if f.body.call_site(inst).is_some() { f.body.call_args(inst) } else { f.body.operands(inst) }
}

/// Does what a lanewise instruction does, on inputs of another length, which `shape` has, or on scalars.
fn repeat_on(b: &mut Builder, inst: Inst, shape: Type, inputs: &[Value]) -> Value {
    let (body, ctx) = (&*b.function.body, b.function.ctx);
    let (op, flags, ty) = (body.op(inst), body.flags(inst), ctx.with_scalar(shape, ctx.scalar(body.ty(inst))));
    match body.intrinsic(inst) {
        Some(intrinsic) => b.intrinsic(intrinsic, ty, flags, inputs),
        None => b.value(op, ty, flags, inputs),
    }
}

fn can_trap(f: &Function, inst: Inst) -> bool {
    matches!(f.body.op(inst), Op::Binary(op) if op.is_division())
}
