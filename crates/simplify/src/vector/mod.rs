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

/// Whether each lane of a mask is poison, or picks the lane in its own place.
#[inline]
pub fn is_identity(mask: &[Option<u32>]) -> bool {
    (0..).zip(mask).all(|(position, lane)| lane.is_none_or(|lane| lane == position))
}

/// The length of a fixed vector that is short enough to be taken apart.
pub fn lane_count(f: &Function, value: impl Into<Value>) -> Option<u32> {
    f.ctx.fixed_lanes(f.body.ty(value)).filter(|&count| count <= MAX_LANES)
}

/// The lane that a constant index names, if every vector of this type has it.
#[inline]
pub fn lane_in_range(f: &Function, vector: Value, index: Value) -> Option<u32> {
    let count = f.ctx.lanes(f.body.ty(vector))?.min;
    f.ctx.as_u64(index).filter(|&lane| lane < count.into()).map(|lane| lane as u32)
}

/// The vector, element and constant index of an `insertelement` that is in range.
pub fn as_insert(f: &Function, value: impl Into<Value>) -> Option<(Value, Value, u32)> {
    let [vector, element, index] = f.body.matches(value, Op::InsertElement)?;
    Some((vector, element, lane_in_range(f, vector, index)?))
}

/// The scalar that each lane of a vector is, unless that lane is poison.
pub fn splat_source(f: &Function, value: Value) -> Option<Value> {
    match f.body.def(value) {
        (Op::ShuffleVector(mask), &[source, _])
            if f.ctx.splat_or_poison(mask).is_some_and(|lane| f.ctx.is_zero(lane)) =>
        {
            let (_, element, lane) = as_insert(f, source)?;
            (lane == 0).then_some(element)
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
