//! `llvm.vector.extract` and `llvm.vector.insert`.

use hone_edit::{Function, Keep, require};
use hone_ir::{Inst, Intrinsic, Value};
use hone_simplify::vector::{Mask, lane_count};

use super::widened;
use crate::flow::with_operand;

/// On fixed vectors they are shuffles. On others, an extract passes an insert of another part.
///
/// ```llvm
/// <2 x i8> vector.extract(<4 x i8> %v, 2)  =>  shufflevector %v, poison, <2, 3>
/// ```
pub(crate) fn combine(f: &mut Function, call: Inst) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(call));
    match (f.body.intrinsic(call)?, f.body.call_args(call)) {
        (Intrinsic::VectorExtract, &[vector, start]) => {
            if let Some([rest, part, other]) = f.body.matches_intrinsic(vector, Intrinsic::VectorInsert)
                && f.body.ty(part) == ty
                && other != start
            {
                // Both start at a multiple of their length.
                return with_operand(f, call, 0, rest, Keep::SAME_RESULT);
            }
            let (count, whole, start) = (lane_count(f, call)?, lane_count(f, vector)?, ctx.as_u64(start)?);
            require(start.checked_add(count.into())? <= whole.into())?;
            let mask: Mask = (start as u32..).take(count as usize).map(Some).collect();
            let poison = ctx.poison(f.body.ty(vector)).into();
            Some(f.before(call).shuffle(vector, poison, ctx.shuffle_mask(&mask)))
        }
        (Intrinsic::VectorInsert, &[vector, part, start]) => {
            let (count, whole, start) = (lane_count(f, part)?, lane_count(f, call)?, ctx.as_u64(start)?);
            require(start.checked_add(count.into())? <= whole.into())?;
            let inner = |lane: u32| lane.checked_sub(start as u32).filter(|&inner| inner < count);
            let mask: Mask = (0..whole).map(|lane| Some(inner(lane).map_or(lane, |inner| whole + inner))).collect();
            let b = &mut f.before(call);
            let part = widened(b, part, ty);
            Some(b.shuffle(vector, part, ctx.shuffle_mask(&mask)))
        }
        _ => None,
    }
}
