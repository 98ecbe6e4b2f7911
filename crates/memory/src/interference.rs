//! Whether a write can change what a call sees.

use hone_analysis::{Direction, Extent, Memory};
use hone_edit::Function;
use hone_ir::{Inst, Intrinsic, MemoryEffects, MemoryLocation, ModRef, Op, Value};

use crate::bulk::Bulk;

/// `direction` is the way that the call passes the write.
pub fn disturbs_call(
    f: &Function<'_>,
    memory: Memory<'_>,
    (write, call): (Inst, Inst),
    direction: Direction,
    trusts_scopes: bool,
) -> bool {
    let body = &*f.body;
    let written = match (body.op(write), body.intrinsic(write)) {
        (Op::Store(access), _) if access.is_unordered() => memory.location(write),
        (_, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
            Some(memory.locate(body.operand(write, 0), Extent::Anywhere))
        }
        _ => Bulk::of(body, write).map(|_| memory.argument_location(write, 0)),
    };
    let is_written = |(index, &argument): (usize, &Value)| {
        f.ctx.scalar(body.ty(argument)).is_pointer()
            && memory.affects(write, &memory.argument_location(call, index).without_scopes(), ModRef::WRITE, direction)
    };
    match written {
        Some(written) => {
            let written = if trusts_scopes { written } else { written.without_scopes() };
            memory.affects(call, &written, ModRef::all(), direction.opposite())
        }
        None => {
            f.module.call_effects(body, call).with(MemoryLocation::Arguments, ModRef::empty()) != MemoryEffects::NONE
                || body.call_args(call).iter().enumerate().any(is_written)
        }
    }
}
