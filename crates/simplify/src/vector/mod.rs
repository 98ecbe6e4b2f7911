//! Vectors, lane by lane.

pub mod element;
pub mod origin;
pub mod reversal;

use hone_edit::Function;
use hone_ir::{Const, Op, Value};
use smallvec::SmallVec;

/// Longer vectors are not taken apart.
pub const MAX_LANES: u32 = 128;

/// The lanes that a shuffle picks; `None` is poison.
pub type Mask = SmallVec<[Option<u32>; 16]>;

pub fn lane_count(f: &Function, value: impl Into<Value>) -> Option<u32> {
    f.ctx.fixed_lanes(f.body.ty(value)).filter(|&count| count <= MAX_LANES)
}

/// The vector, element and constant index of an `insertelement` that is in range.
pub fn as_insert(f: &Function, value: impl Into<Value>) -> Option<(Value, Value, u32)> {
    let [vector, element, index] = f.body.matches(value, Op::InsertElement)?;
    let count = f.ctx.lanes(f.body.ty(vector))?.min;
    f.ctx.as_u64(index).filter(|&index| index < count.into()).map(|index| (vector, element, index as u32))
}

/// The scalar that each lane of a vector is, unless that lane is poison.
pub fn splat_source(f: &Function, value: Value) -> Option<Value> {
    match f.body.def(value) {
        (Op::ShuffleVector(mask), &[source, _])
            if f.ctx.splat_or_poison(mask).is_some_and(|lane| f.ctx.is_zero(lane)) =>
        {
            as_insert(f, source).filter(|insert| insert.2 == 0).map(|insert| insert.1)
        }
        _ => f.ctx.splat_value(value.as_const()?).map(Value::from),
    }
}

/// Whether no lane of a mask has to be on.
pub fn is_off(f: &Function, mask: Value) -> bool {
    let may_be_off = |lane: Const| f.ctx.is_zero(lane) || f.ctx.is_undef_or_poison(lane);
    let has_off_lanes = |mask: Const| {
        lane_count(f, mask)
            .is_some_and(|count| (0..count).all(|lane| f.ctx.member(mask, lane.into()).is_some_and(may_be_off)))
    };
    mask.as_const().is_some_and(|mask| may_be_off(mask) || has_off_lanes(mask))
}
