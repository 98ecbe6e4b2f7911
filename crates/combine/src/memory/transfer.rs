//! `memcpy`, `memmove`, `memset`, and masked loads and stores.

use hone_edit::{Function, Keep, require};
use hone_ir::{Access, Align, ApInt, Attr, AttrListData, Inst, Intrinsic, MdKind, Op, Ordering, Type, Value};
use hone_simplify::vector::{is_off, splat_source};

use super::calls::drop_null_arm;
use crate::flow::{erased, with_operand};

/// The longest block that becomes one integer.
const MAX_BYTES: u64 = 8;

fn declared_align(f: &Function, call: Inst, index: usize) -> Align {
    f.ctx.param_attrs(f.body.call_attrs(call), index).align().unwrap_or(Align::ONE)
}

/// Makes a call of an intrinsic call another one of the same type.
fn retarget(f: &mut Function, call: Inst, intrinsic: Intrinsic) -> Option<Value> {
    let callee = f.module.declare_intrinsic(intrinsic, f.body.call_site(call)?.ty)?;
    f.body.set_intrinsic(call, Some(intrinsic));
    with_operand(f, call, f.body.operands(call).len() - 1, f.module.address(callee), Keep::SAME_RUNS)
}

/// A call that copies or fills a block of memory.
struct Transfer {
    call: Inst,
    target: Value,
    /// A pointer, or the byte to fill with.
    source: Value,
    length: Value,
    is_fill: bool,
    is_atomic: bool,
    volatile: bool,
}

/// Erases a transfer that does nothing, states the alignment of its pointers, and gives it a plainer form.
///
/// ```llvm
/// memcpy(%p, %p, %n)          =>  nothing
/// memcpy(%p, (alloca), %n)    =>  memset(%p, undef, %n)  ; nothing else uses the slot
/// memmove(%p, @constant, %n)  =>  memcpy(%p, @constant, %n)
/// ```
pub(crate) fn block(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::*;
    let intrinsic = f.body.intrinsic(call)?;
    let is_atomic = matches!(
        intrinsic,
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic
    );
    let is_fill = matches!(intrinsic, Memset | MemsetInline | MemsetElementUnorderedAtomic);
    require(is_atomic || is_fill || matches!(intrinsic, Memcpy | MemcpyInline | Memmove))?;
    let &[target, source, length, last] = f.body.call_args(call) else { return None };
    let volatile = !is_atomic && last != Value::FALSE;
    let pointers: &[Value] = if is_fill { &[target] } else { &[target, source] };
    let memory = f.memory();
    let is_idle = target == source || memory.is_constant(target) || is_fill && f.ctx.is_poison(source);
    // Of no object, only no bytes can be accessed.
    let must_be_empty = !length.is_const() && pointers.iter().any(|&pointer| memory.is_invalid_address(pointer));
    if f.ctx.is_zero(length) || !volatile && (is_idle || must_be_empty) {
        return erased(f, call);
    }
    let is_fresh = matches!(f.body.op(source), Op::Alloca { .. }) && f.body.has_one_use(source);
    if is_fresh && !volatile && matches!(intrinsic, Memcpy | Memmove) {
        let align = declared_align(f, call, 0);
        f.before(call).fill_with_undef(target, align, length);
        return erased(f, call);
    }
    let is_accessed = !volatile && f.ctx.as_int(length).is_some();
    if is_accessed && (0..pointers.len()).any(|index| drop_null_arm(f, call, index, true).is_some()) {
        return Some(call.into());
    }
    let memory = f.memory();
    let aligns = [0, 1].map(|index| pointers.get(index).map_or(Align::ONE, |&pointer| memory.alignment(pointer)));
    if let Some(index) = (0..2).find(|&index| aligns[index] > declared_align(f, call, index)) {
        let raise = |attrs: &mut AttrListData| {
            *attrs.param_mut(index) = f.ctx.with_attr(attrs.param(index), Attr::align(aligns[index]))
        };
        f.body.set_call_attrs(call, f.ctx.update_attrs(f.body.call_attrs(call), raise));
        return Some(call.into());
    }
    let cannot_overlap = || !volatile && memory.is_constant(source);
    match intrinsic {
        Memmove if cannot_overlap() && memory.library().may_call("memcpy") => retarget(f, call, Memcpy),
        MemmoveElementUnorderedAtomic if cannot_overlap() => retarget(f, call, MemcpyElementUnorderedAtomic),
        _ => as_integer(f, &Transfer { call, target, source, length, is_fill, is_atomic, volatile }),
    }
}

/// A short transfer is a store of an integer.
///
/// ```llvm
/// memset(%p, 1, 2)   =>  store i16 0x0101, %p
/// memcpy(%p, %q, 1)  =>  store i8 (load i8, %q), %p
/// ```
///
/// One poison byte would make the whole integer poison, so a longer copy must read a known number.
fn as_integer(f: &mut Function, transfer: &Transfer) -> Option<Value> {
    let Transfer { call, target, source, length, is_fill, is_atomic, volatile } = *transfer;
    let size = f.ctx.as_u64(length).filter(|&size| size <= MAX_BYTES && size.is_power_of_two())?;
    let ty = Type::int(size as u32 * 8);
    let known = || {
        let (base, offset) = f.memory().strip_offset(source);
        let contents = f.module.constant_initializer(f.ctx.as_global(base)?)?;
        f.ctx.as_int(f.folder().load_from(contents, ty, offset)?)
    };
    require(is_fill || size == 1 || known().is_some())?;
    let ordering = if is_atomic { Ordering::Unordered } else { Ordering::NotAtomic };
    let [write, read] =
        [0, 1].map(|index| Access { volatile, ordering, ..Access::plain(declared_align(f, call, index)) });
    require(!is_atomic || write.align.bytes() >= size && (is_fill || read.align.bytes() >= size))?;
    let value = match is_fill {
        true => f.ctx.scalar_int(&ApInt::splat(size as u32 * 8, &f.ctx.as_int(source)?)).into(),
        false => Value::from(f.before(call).load(ty, source, read)),
    };
    let store = f.before(call).store(value, target, write);
    for access in value.as_inst().into_iter().chain([store]) {
        f.copy_place_metadata(access, call);
        f.body.set_metadata(access, MdKind::TBAA, f.body.metadata(call, MdKind::TBAA));
    }
    erased(f, call)
}

/// A masked access of no lanes goes. One of all lanes is a plain access, and so is a load of what can all be read.
///
/// ```llvm
/// masked.load(%p, %m, %old)            =>  select %m, (load %p), %old
/// masked.gather(splat %p, true, %old)  =>  splat (load %p)
/// masked.scatter(%v, splat %p, true)   =>  store (the last lane of %v), %p
/// ```
pub(crate) fn masked(f: &mut Function, call: Inst) -> Option<Value> {
    use Intrinsic::*;
    let (ctx, ty) = (f.ctx, f.body.ty(call));
    match (f.body.intrinsic(call)?, f.body.call_args(call)) {
        (MaskedLoad | MaskedGather, &[_, mask, otherwise]) if is_off(f, mask) => Some(otherwise),
        (MaskedStore | MaskedScatter, &[_, _, mask]) if is_off(f, mask) => erased(f, call),
        (MaskedLoad, &[pointer, mask, otherwise]) => {
            let align = declared_align(f, call, 0);
            require(ctx.is_all_ones(mask) || f.memory().can_load(pointer, ty, align, call))?;
            let load = f.before(call).load(ty, pointer, Access::plain(align));
            if ctx.is_all_ones(mask) {
                f.copy_place_metadata(load, call);
            }
            Some(f.before(call).select(mask, load, otherwise))
        }
        (MaskedStore, &[value, pointer, mask]) if ctx.is_all_ones(mask) => {
            let access = Access::plain(declared_align(f, call, 1));
            let store = f.before(call).store(value, pointer, access);
            f.copy_place_metadata(store, call);
            erased(f, call)
        }
        (MaskedGather, &[pointers, mask, _]) if ctx.is_all_ones(mask) => {
            let pointer = splat_source(f, pointers)?;
            let access = Access::plain(declared_align(f, call, 0));
            let b = &mut f.before(call);
            let lane = b.load(ctx.scalar(ty), pointer, access);
            Some(b.splat(lane.into(), ty))
        }
        (MaskedScatter, &[values, pointers, mask]) if ctx.is_all_ones(mask) => {
            let pointer = splat_source(f, pointers)?;
            let access = Access::plain(declared_align(f, call, 1));
            let count = ctx.fixed_lanes(f.body.ty(values)).or_else(|| splat_source(f, values).map(|_| 1))?;
            let last = ctx.uint(Type::I64, u64::from(count) - 1);
            let mut b = f.before(call);
            let lane = b.extract_element(values, last);
            b.store(lane, pointer, access);
            erased(f, call)
        }
        _ => None,
    }
}

/// A select that takes every lane that is loaded supplies the lanes that are not.
///
/// ```llvm
/// select %m, masked.load(%p, %m, %old), %new  =>  masked.load(%p, %m, %new)
/// ```
pub(crate) fn select_of_masked(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (call, other, taken_if) = [(a, b, true), (b, a, false)].into_iter().find_map(|(arm, other, taken_if)| {
        require(matches!(f.body.intrinsic(arm), Some(Intrinsic::MaskedLoad | Intrinsic::MaskedGather)))?;
        Some((arm.as_inst().filter(|&call| f.body.has_one_use(call))?, other, taken_if))
    })?;
    let (mask, fallback) = (f.body.operand(call, 1), f.body.operand(call, 2));
    let facts = f.facts();
    require(facts.implies(mask, true, condition) == Some(taken_if))?;
    let may_replace_fallback = fallback == other
        || f.ctx.is_poison(fallback)
        || f.ctx.is_undef(fallback) && facts.is_not_poison(other)
        || facts.implies(condition, taken_if, mask) == Some(true);
    require(may_replace_fallback && f.cached_dominators()?.available_at(f.body, other, call))?;
    with_operand(f, call, 2, other, Keep::SAME_ACCESS)
}
