//! `dse`: removes writes that nothing reads, and writes of what is there already.
//!
//! ```llvm
//! store i32 1, ptr %p
//! store i32 2, ptr %q    =>    store i32 2, ptr %q
//! store i32 3, ptr %p          store i32 3, ptr %p
//! ```
//!
//! A write is dead if, on every path, its bytes are overwritten or their object ends before anything may read them. A
//! return, an unwind and a release to another thread count as reads of what others can then see. [`liveness`] follows
//! the paths, and [`redundant`] finds the second kind.

mod liveness;
mod redundant;

use hone_analysis::memory_ssa::MemorySsa;
use hone_analysis::{Extent, Location};
use hone_edit::{Function, Keep, require};
use hone_ir::{Inst, Intrinsic, MemoryLocation, ModRef, Op, Value};

use crate::bulk::{Aligned, Bulk, erase_write};

/// The bytes that a back end copies or fills at once.
const WIDEST_MOVE: u64 = 16;

pub fn dse(f: &mut Function<'_>) {
    let mut ssa = f.memory_ssa();
    let writes = ssa.writes();

    // Later writes go first: a copy that dies no longer keeps its source alive.
    let mut search = liveness::Search::new();
    for &inst in writes.iter().rev() {
        let Some(write) = f.body.is_placed(inst).then(|| removable_write(f, &ssa, inst)).flatten() else { continue };
        match (search.needed_bytes(f, &ssa, &write), Bulk::of(f.body, inst)) {
            (Some(needed), _) if needed.is_empty() => erase_write(f, inst, "dead writes"),
            (Some(needed), Some(bulk)) => shorten(f, bulk, needed),
            _ => {}
        }
    }
    for write in writes {
        redundant::visit(f, &mut ssa, write);
    }
}

/// The bytes that an instruction writes.
struct Write {
    inst: Inst,
    location: Location,
    /// How many bytes it writes, if that is no constant.
    length: Option<Value>,
}

/// What an instruction writes whenever it completes.
#[inline]
fn certain_write(f: &Function<'_>, ssa: &MemorySsa, inst: Inst) -> Option<Write> {
    use Intrinsic::*;
    let memory = ssa.memory(f.view());
    let location = match (f.body.op(inst), f.body.intrinsic(inst)) {
        (Op::Store(_), _) => return Some(Write { inst, location: memory.location(inst)?, length: None }),
        (_, Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline))
        | (_, Some(MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic)) => {
            memory.argument_location(inst, 0)
        }
        (Op::Call(_), None)
            if f.body.ty(inst).is_pointer()
                && matches!(f.body.call_args(inst).len(), 3 | 4)
                && matches!(memory.library_call(inst), Some("strncpy" | "__memset_chk" | "__memcpy_chk")) =>
        {
            let extent = f.ctx.as_u64(f.body.operand(inst, 2)).map_or(Extent::Onwards, Extent::Exactly);
            memory.locate(f.body.operand(inst, 0), extent)
        }
        _ => return None,
    };
    Some(Write { inst, location, length: Some(f.body.operand(inst, 2)).filter(|length| !length.is_const()) })
}

/// What an instruction may write, if that is all that it does.
fn removable_write(f: &Function<'_>, ssa: &MemorySsa, inst: Inst) -> Option<Write> {
    use Intrinsic::{InitTrampoline, MaskedStore, MemsetPattern};
    let (body, memory) = (&*f.body, ssa.memory(f.view()));
    match body.op(inst) {
        Op::Store(access) if access.is_unordered() => return certain_write(f, ssa, inst),
        Op::Call(_) if body.is_lifetime_marker(inst) => return None,
        Op::Call(_) if !body.has_uses(inst) && !body.has_bundles(inst) && !body.is_volatile(inst) => {}
        _ => return None,
    }
    let effects = f.module.call_effects(body, inst);
    let writes_elsewhere = effects.with(MemoryLocation::Arguments, ModRef::empty()).may_write();
    if writes_elsewhere || !f.module.always_continues(body, inst) || memory.may_synchronize(inst) {
        return None;
    }
    certain_write(f, ssa, inst).or_else(|| {
        require(matches!(body.intrinsic(inst), None | Some(InitTrampoline | MaskedStore | MemsetPattern)))?;
        let args = body.call_args(inst);
        let mut written = (0..args.len()).filter(|&index| {
            f.ctx.scalar(body.ty(args[index])).is_pointer()
                && memory.argument_access(inst, index, ModRef::all()).contains(ModRef::WRITE)
        });
        let index = written.next().filter(|&first| written.all(|other| args[other] == args[first]))?;
        Some(Write { inst, location: memory.argument_location(inst, index), length: None })
    })
}

/// How many moves a copy or fill takes.
fn moves(bytes: u64) -> u64 {
    // Moves may overlap, so the rest takes one after a whole move, and else two at most.
    let most_for_rest = if bytes > WIDEST_MOVE { 1 } else { 2 };
    let for_rest = (bytes % WIDEST_MOVE).count_ones().min(most_for_rest);
    bytes / WIDEST_MOVE + u64::from(for_rest)
}

/// Cuts the ends off a copy or fill, in steps of its alignment.
fn shorten(f: &mut Function<'_>, bulk: Bulk, needed: std::ops::Range<u64>) {
    let Some(length) = f.ctx.as_u64(bulk.length) else { return };
    let align = Aligned::argument(f, bulk.call, 0).1;
    let start = needed.start & !(align.bytes() - 1);
    let end = needed.end.checked_next_multiple_of(align.bytes()).map_or(length, |end| end.min(length));
    // A shorter run pays only if it takes fewer moves.
    if moves(end - start) >= moves(length) {
        return;
    }
    for index in 0..if bulk.is_fill() { 1 } else { 2 } {
        Aligned::argument(f, bulk.call, index).advanced(f, bulk.call, start).pass(f, bulk.call, index);
    }
    f.change_operand(bulk.call, 2, f.ctx.uint(f.body.ty(bulk.length), end - start), Keep::SAME_SCOPES);
    f.count("writes shortened");
}
