//! Writes that leave memory as it is, or that an earlier write can take over.
//!
//! ```llvm
//! %v = load i32, ptr %p; store i32 %v, ptr %p         =>    %v = load i32, ptr %p
//! store i16 0, ptr %p; store i8 1, ptr %p             =>    store i16 1, ptr %p        ; little-endian
//! %p = malloc(%n); memset(%p, 0, %n)                  =>    %p = calloc(1, %n)
//! ```
//!
//! Nothing between the two may write the place, nor read it if the earlier store changes.

use hone_analysis::memory_ssa::{Budget, Clobber, MemorySsa};
use hone_analysis::pattern::as_icmp;
use hone_analysis::{Allocation, Direction, Location, Overlap};
use hone_edit::{Function, Keep, require};
use hone_ir::{AttrKind, Flags, Inst, IntPredicate, ModRef, Op, Value};

use super::{Write, certain_write};
use crate::bulk::{Bulk, erase_write};

const MAX_STEPS: u32 = 64;

pub fn visit(f: &mut Function<'_>, ssa: &mut MemorySsa, inst: Inst) {
    if !f.body.is_placed(inst) {
        return;
    }
    let bulk = Bulk::of(f.body, inst);
    let (value, is_atomic) = match (f.body.def(inst), bulk) {
        ((Op::Store(access), &[value, _]), _) if access.is_unordered() => (value, access.is_atomic()),
        (_, Some(bulk)) => (bulk.source, false),
        _ => return,
    };
    // Only a value that was loaded, compared or written before can be in memory already.
    let is_new = f.body.has_one_use(value);
    if is_new && !matches!(f.body.op(value), Op::Load(_)) {
        return;
    }
    let Some(write) = certain_write(f, ssa, inst) else { return };
    if bulk.is_none() && !f.memory().has_padding(f.body.ty(value)) && stores_what_was_loaded(f, ssa, &write) {
        return erase_write(f, inst, "needless writes");
    }
    if is_new || is_atomic {
        return;
    }
    let clobber = ssa.clobber(f.view(), inst, &write.location.untyped());
    let writes_undef = bulk.is_none_or(|bulk| bulk.is_fill()) && f.ctx.is_undef(value);
    if writes_undef && ssa.is_uninitialized(f.view(), clobber, &write.location) {
        return erase_write(f, inst, "needless writes");
    }
    let Clobber::Write(earlier) = clobber else { return };
    if repeats(f, ssa, earlier, &write) {
        erase_write(f, inst, "needless writes");
    } else if bulk.is_none() && merge_constants(f, ssa, earlier, &write).is_some() {
        erase_write(f, inst, "stores merged");
    } else if bulk.is_some_and(|bulk| allocate_zeroed(f, ssa, earlier, bulk).is_some()) {
        erase_write(f, inst, "allocations zeroed");
    }
}

/// Whether a store puts back what a load found, or a value that a branch showed to be equal to that.
fn stores_what_was_loaded(f: &Function<'_>, ssa: &MemorySsa, store: &Write) -> bool {
    let (body, memory) = (&*f.body, ssa.memory(f.view()));
    let value = body.operand(store.inst, 0);
    let is_aligned = |access: Inst| {
        body.op(access)
            .access()
            .zip(store.location.extent.exact())
            .is_some_and(|(access, size)| access.is_simple() && access.align.bytes() >= size)
    };
    // Another aligned store of the value either misses the place or leaves it the same.
    let is_harmless = |write: Inst| {
        matches!(body.def(write), (Op::Store(_), &[other, _]) if other == value)
            && is_aligned(write)
            && is_aligned(store.inst)
    };
    let still_holds = |load: Value| {
        let (Op::Load(access), Some(load)) = (body.op(load), load.as_inst()) else { return false };
        let interferes = |write, _| {
            !(value == load && is_harmless(write))
                && memory.affects(write, &store.location.without_scopes(), ModRef::WRITE, Direction::Earlier)
        };
        access.is_unordered()
            && memory.location(load).is_some_and(|own| memory.overlap(&own, &store.location) == Overlap::At(0))
            && ssa.is_clear(
                body,
                (ssa.state_before(load), ssa.state_before(store.inst)),
                &mut Budget(MAX_STEPS),
                interferes,
            )
    };
    let compared = || {
        let block = body.block_of(store.inst);
        let (condition, if_true, _) = body.as_cond_br(body.terminator(body.single_predecessor(block)?)?)?;
        let (predicate, a, b) = as_icmp(body, condition).filter(|_| body.ty(value).is_int() || f.ctx.is_zero(value))?;
        (predicate.inverse_if(if_true != block) == IntPredicate::Eq && (a == value || b == value))
            .then_some(if a == value { b } else { a })
    };
    still_holds(value) || compared().is_some_and(still_holds)
}

fn covers(f: &Function<'_>, ssa: &MemorySsa, outer: &Write, inner: &Write) -> Option<u64> {
    let Overlap::At(offset @ 0..) = ssa.memory(f.view()).overlap(&outer.location, &inner.location) else { return None };
    let is_inside = match outer.location.extent.exact().zip(inner.location.extent.exact()) {
        Some((whole, part)) => (offset as u64).checked_add(part)? <= whole,
        None => offset == 0 && outer.length.is_some() && outer.length == inner.length,
    };
    is_inside.then_some(offset as u64)
}

/// The byte that a store or `memset` repeats.
fn filling(f: &Function<'_>, write: Inst) -> Option<Value> {
    match f.body.def(write) {
        (Op::Store(access), &[value, _]) if access.is_unordered() => hone_edit::repeated_byte(f, value),
        _ => Bulk::of(f.body, write).filter(Bulk::is_fill).map(|bulk| bulk.source),
    }
}

/// Whether the last write to the same place left there what this one writes.
fn repeats(f: &Function<'_>, ssa: &MemorySsa, earlier: Inst, write: &Write) -> bool {
    let (body, memory) = (&*f.body, ssa.memory(f.view()));
    if memory.underlying_object(write.location.base) == earlier {
        return memory.allocation(earlier) == Some(Allocation::Zeroed)
            && filling(f, write.inst).is_some_and(|byte| f.ctx.is_zero(byte));
    }
    let Some(first) = certain_write(f, ssa, earlier) else { return false };
    // A store may be what gives memory its type.
    if first.location.tag.is_some() && first.location.tag != write.location.tag {
        return false;
    }
    let Some(offset) = covers(f, ssa, &first, write) else { return false };
    match (Bulk::of(body, earlier), Bulk::of(body, write.inst)) {
        (Some(first), Some(second)) if !first.is_fill() && !second.is_fill() => {
            let source = memory.argument_location(write.inst, 1);
            let states = (ssa.state_before(earlier), ssa.state_before(write.inst));
            offset == 0
                && first.source == second.source
                && ssa.is_unchanged(f.view(), states, &source.untyped(), Direction::Earlier, &mut Budget(MAX_STEPS))
        }
        (None, None)
            if matches!(body.op(earlier), Op::Store(access) if access.is_unordered())
                && body.operand(earlier, 0) == body.operand(write.inst, 0) =>
        {
            true
        }
        _ => {
            filling(f, earlier).is_some_and(|byte| Some(byte) == filling(f, write.inst)) && !may_leave_gaps(f, earlier)
        }
    }
}

/// Whether a write is a store whose padding or undefined lanes may not get the byte that it repeats.
fn may_leave_gaps(f: &Function<'_>, write: Inst) -> bool {
    let (Op::Store(_), &[value, _]) = f.body.def(write) else { return false };
    f.body.ty(value).is_aggregate() || value.as_const().is_some_and(|value| f.ctx.contains_undef_or_poison(value))
}

/// Whether nothing between two instructions of a block can tell when the location is written.
fn is_unobserved(f: &Function<'_>, ssa: &MemorySsa, (first, last): (Inst, Inst), location: &Location) -> bool {
    let memory = ssa.memory(f.view());
    let mut between = ssa.before(last).take(MAX_STEPS as usize).filter(|&(inst, _)| f.body.is_placed(inst));
    between
        .find(|&(inst, row)| {
            inst == first || row.may_stop || memory.affects(inst, location, ModRef::READ, Direction::Earlier)
        })
        .is_some_and(|found| found.0 == first)
}

/// Moves a constant into a wider constant that was stored before.
fn merge_constants(f: &mut Function<'_>, ssa: &MemorySsa, earlier: Inst, store: &Write) -> Option<()> {
    let (Op::Store(access), &[wide, _]) = f.body.def(earlier) else { return None };
    let is_whole_bytes = |value: &Value| f.body.ty(*value).int_width().is_some_and(|width| width % 8 == 0);
    let mut whole = f.ctx.as_int(Some(wide).filter(is_whole_bytes)?)?;
    let part = f.ctx.as_int(Some(f.body.operand(store.inst, 0)).filter(is_whole_bytes)?)?;
    let offset = covers(f, ssa, &certain_write(f, ssa, earlier)?, store)? as u32 * 8;
    require(access.is_simple() && is_unobserved(f, ssa, (earlier, store.inst), &store.location.untyped()))?;
    whole.insert(if f.layout.big_endian { whole.width() - part.width() - offset } else { offset }, &part);
    f.change_operand(earlier, 0, f.ctx.scalar_int(&whole), Keep::OTHER_PLACE);
    Some(())
}

/// Turns a `malloc` whose whole result is then zeroed into a `calloc`.
fn allocate_zeroed(f: &mut Function<'_>, ssa: &mut MemorySsa, malloc: Inst, fill: Bulk) -> Option<()> {
    let (ctx, body, memory) = (f.ctx, &*f.body, f.memory());
    let is_zeroed =
        fill.is_fill() && ctx.is_zero(fill.source) && fill.target == malloc && body.call_args(malloc) == [fill.length];
    require(is_zeroed && matches!(body.op(malloc), Op::Call(_)))?;
    require(memory.library_call(malloc) == Some("malloc"))?;
    let (home, block) = (body.block_of(malloc), body.block_of(fill.call));
    let follows_check = || {
        let (condition, if_true, _) = body.as_cond_br(body.terminator(home)?)?;
        let (predicate, pointer, null) = as_icmp(body, condition)?;
        let is_check =
            pointer == malloc && ctx.is_zero(null) && predicate.inverse_if(if_true != block) == IntPredicate::Ne;
        require(is_check && body.single_predecessor(block) == Some(home))
    };
    let is_allowed = !memory.watches_loads() && !f.attrs().has(AttrKind::SanitizeMemory);
    require(is_allowed && (home == block || follows_check().is_some()))?;
    let size = body.ty(fill.length);
    let calloc = memory.library().declare("calloc", body.ty(malloc), &[size, size])?;
    let call = f.before(malloc).call(calloc, Flags::NONE, &[ctx.uint(size, 1).into(), fill.length]);
    ssa.rebind(malloc, call);
    f.body.replace(malloc, call);
    Some(())
}
