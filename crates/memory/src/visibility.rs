//! Who can see an object once the function has ended, and whether it may be written unasked.

use hone_analysis::{Location, Memory, Object, Origin};
use hone_edit::Function;
use hone_ir::{AttrKind, Block, Inst, Intrinsic, Map, Set};

/// How many uses of a slot, and how many blocks, are searched for the start of its lifetime.
const MAX_SEARCHED: usize = 512;

fn parameter_has(f: &Function<'_>, object: Object, kind: AttrKind) -> bool {
    object.value.as_arg().is_some_and(|index| f.ctx.param_attrs(f.header.attrs(), index).has(kind))
}

pub fn is_dead_on_return(f: &Function<'_>, memory: Memory<'_>, location: &Location) -> bool {
    location.objects().all(|object| match object.origin {
        Origin::Stack => true,
        Origin::Heap => memory.never_escapes(object),
        _ => parameter_has(f, object, AttrKind::DeadOnReturn),
    })
}

/// Whether nothing can see the location if `point` unwinds out of the function, or leaves it by `longjmp`.
pub fn is_dead_on_leaving(f: &Function<'_>, memory: Memory<'_>, location: &Location, point: Inst) -> bool {
    location.objects().all(|object| match object.origin {
        // The jump may lead back into this frame.
        _ if memory.calls_returns_twice() => false,
        Origin::Stack => true,
        Origin::Heap => !memory.has_escaped(object, point),
        _ => parameter_has(f, object, AttrKind::DeadOnUnwind) || parameter_has(f, object, AttrKind::DeadOnReturn),
    })
}

/// Whether what can be read of an object can be written too.
pub fn is_writable(f: &Function<'_>, object: Object) -> bool {
    match object.origin {
        Origin::Stack => true,
        Origin::Heap => object.value.as_inst().is_some_and(|call| f.memory().allocation(call).is_some()),
        _ => parameter_has(f, object, AttrKind::Writable) || parameter_has(f, object, AttrKind::StructRet),
    }
}

/// Whether the lifetime of an object has surely started, and not ended, at the end of a block.
pub fn is_alive_after(f: &Function<'_>, object: Object, block: Block) -> bool {
    let body = &*f.body;
    if object.origin != Origin::Stack
        || !body.may_call(Intrinsic::LifetimeStart) && !body.may_call(Intrinsic::LifetimeEnd)
    {
        return true;
    }
    let Some(slot) = object.value.as_inst() else { return true };
    let (mut users, mut last_markers) = (body.users(slot), Map::<Block, Inst>::default());
    for marker in users.by_ref().take(MAX_SEARCHED).filter(|&user| body.is_lifetime_marker(user)) {
        let last = last_markers.entry(body.block_of(marker)).or_insert(marker);
        if body.comes_before(*last, marker) {
            *last = marker;
        }
    }
    if users.next().is_some() {
        return false;
    }
    if last_markers.is_empty() {
        return true;
    }
    let (mut pending, mut seen) = (vec![block], Set::from_iter([block]));
    while let Some(block) = pending.pop() {
        match last_markers.get(&block) {
            Some(&marker) if body.intrinsic(marker) == Some(Intrinsic::LifetimeStart) => {}
            None if block != body.block_of(slot) && seen.len() <= MAX_SEARCHED => {
                pending.extend(body.predecessors(block).filter(|&from| seen.insert(from)));
            }
            _ => return false,
        }
    }
    true
}
