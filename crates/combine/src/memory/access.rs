//! Loads, stores and atomic updates, as far as the instructions near them tell.

use hone_analysis::{Alias, Available, Coercion};
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Access, Body, CastOp, Flags, Inst, Intrinsic, Op, Ordering, Position, RmwOp, Type, Value};

use super::calls::drop_null_arm;
use crate::flow::branch::{clear_around, mark_undefined};
use crate::flow::{erased, preceding, with_operand};

/// How many instructions are searched for an access to the same place.
const MAX_SCAN: usize = 12;

/// An aggregate with more members, levels or bytes is accessed whole.
const MAX_MEMBERS: u64 = 64;
const MAX_LEVELS: u32 = 4;
const MAX_BYTES: u64 = 1024;

/// A quick test of whether an instruction may touch memory at a constant distance from `base`. Earlier addresses have
/// had their visit, so they are at most one constant step from their own base.
#[inline(always)]
fn may_be_source(body: &Body, earlier: Inst, base: Value) -> bool {
    match body.def(earlier) {
        (Op::Load(_) | Op::Store(_), &[.., pointer]) => {
            let is_computed = || base.is_const() || matches!(body.op(base), Op::Gep(_) | Op::Cast(_));
            pointer == base || body.operands(pointer).first() == Some(&base) || is_computed()
        }
        (Op::Call(_), _) => base == earlier || body.intrinsic(earlier) == Some(Intrinsic::Memset),
        _ => base == earlier,
    }
}

/// What `earlier` shows the place of a load to hold.
#[inline]
fn left_by(f: &Function, earlier: Inst, load: Inst, (base, offset): (Value, i64)) -> Option<Available> {
    let memory = f.memory();
    let forwarder = || f.view().forwarder(load, Coercion::OneCast);
    let distance = |start: Value| {
        let (other, first) = memory.strip_offset(start);
        require(base == other || memory.is_same_computation(base, other))?;
        offset.checked_sub(first).filter(|&distance| distance >= 0)
    };
    match f.body.def(earlier) {
        (Op::Load(_) | Op::Store(_), &[.., pointer]) => {
            distance(pointer).and_then(|distance| forwarder().after_access(earlier, distance))
        }
        (Op::Call(_), &[start, byte, length, Value::FALSE, ..])
            if f.body.intrinsic(earlier) == Some(Intrinsic::Memset) =>
        {
            forwarder().after_fill(byte, f.ctx.as_u64(length)?, distance(start)?)
        }
        (Op::Alloca { .. } | Op::Call(_), _) if base == earlier => forwarder().after_making(earlier),
        _ => None,
    }
}

/// ```llvm
/// store i32 %x, ptr %p
/// %v = load float, ptr %p  =>  %v = bitcast i32 %x to float
/// ```
fn forward(f: &mut Function, load: Inst) -> Option<Value> {
    let (memory, pointer) = (f.memory(), f.body.operand(load, 0));
    let address @ (base, _) = memory.strip_offset(pointer);
    // Another access of the place would be one more user of some part of the address.
    let is_direct = pointer == base || f.body.operands(pointer).first() == Some(&base);
    let is_unshared = is_direct && f.body.has_one_use(pointer) && f.body.has_one_use(base);
    require(!(is_unshared && matches!(f.body.op(base), Op::Load(_) | Op::Phi | Op::Leaf)))?;
    let history = || f.body.history(load).take(MAX_SCAN);
    let candidates = || history().filter(|&earlier| may_be_source(f.body, earlier, base));
    let (source, available) = candidates().find_map(|earlier| Some((earlier, left_by(f, earlier, load, address)?)))?;
    // Asking about aliases costs more than finding a source, and there seldom is one.
    let place = memory.place(load).filter(|_| source != load)?;
    require(history().take_while(|&earlier| earlier != source).all(|between| !memory.may_clobber(between, place)))?;
    Some(f.forward_to(load, available, Position::Before(load)))
}

/// The offset and type of each member of an aggregate that has no padding.
fn members(f: &Function, ty: Type) -> Option<Vec<(u64, Type)>> {
    require(ty.is_aggregate())?;
    let count = f.ctx.member_count(ty).filter(|count| (1..=MAX_MEMBERS).contains(count))?;
    let mut end = 0;
    let member = |index: u64| {
        let (start, member) = (end, f.ctx.member_type(ty, index)?);
        end += f.layout.alloc_size(member)?;
        Some((start, member))
    };
    let members = (0..count).map(member).collect::<Option<_>>()?;
    require(f.layout.alloc_size(ty) == Some(end) && f.ctx.type_depth(ty) <= MAX_LEVELS && end <= MAX_BYTES)?;
    Some(members)
}

/// Whether no access may go through the pointer: it is based on null or on undef.
fn is_invalid(f: &Function, pointer: Value) -> bool {
    let base = if matches!(f.body.op(pointer), Op::Gep(_)) { f.body.operand(pointer, 0) } else { pointer };
    f.memory().is_invalid_address(base)
}

/// An object that one stride would leave can be accessed only at its start.
///
/// ```llvm
/// load (getelementptr inbounds i32, (alloca i32), %i)  =>  load (alloca i32)
/// ```
#[inline]
fn only_element(f: &mut Function, access: Inst) -> Option<Value> {
    let position = f.body.operands(access).len() - 1;
    let pointer = f.body.operand(access, position);
    let (Op::Gep(element), &[base, index]) = f.body.def(pointer) else { return None };
    require(!index.is_const() && (base.is_const() || matches!(f.body.op(base), Op::Alloca { .. } | Op::Select)))?;
    require(f.body.op(access).access()?.is_unordered() && f.body.flags(pointer).contains(Flags::INBOUNDS))?;
    let (memory, stride) = (f.memory(), f.layout.alloc_size(element)?);
    let objects = f.body.matches(base, Op::Select).map_or([base; 2], |[_, a, b]| [a, b]);
    // An allocator may give more than it was asked for.
    let is_small = |&object: &Value| {
        !matches!(f.body.op(object), Op::Call(_) | Op::Invoke(_))
            && memory.object_size(object).is_some_and(|size| size <= stride)
    };
    require(objects.iter().all(is_small))?;
    require(f.layout.store_size(memory.accessed(access)?.1)? > 0)?;
    with_operand(f, access, position, base, Keep::SAME_RUNS)
}

/// Whether an atomic access can have this type.
fn suits(access: Access, ty: Type) -> bool {
    ty != Type::X86_AMX && (!access.is_atomic() || ty.is_int() || ty.is_float() || ty.is_pointer())
}

/// Forwards what the place is known to hold, loads the type that is wanted, and takes aggregates and selects apart.
///
/// ```llvm
/// bitcast (load i32, %p) to float  =>  load float, %p
/// load (select %c, %p, %q)         =>  select %c, (load %p), (load %q)  ; both can be read
/// ```
pub(crate) fn load(f: &mut Function, load: Inst) -> Option<Value> {
    let (Op::Load(access), &[pointer]) = f.body.def(load) else { return None };
    let ty = f.body.ty(load);
    require(access.is_unordered())?;
    if is_invalid(f, pointer) {
        return mark_undefined(f, load);
    }
    if let Some(value) = forward(f, load) {
        return Some(value);
    }
    let is_retyping = |&user: &Inst| f.body.op(user) == Op::Cast(CastOp::BitCast) && suits(access, f.body.ty(user));
    if let Some(cast) = f.body.only_user(load).filter(is_retyping) {
        let wanted = f.body.ty(cast);
        let retyped = f.before(load).load(wanted, pointer, access);
        f.copy_retyped_metadata(retyped, load);
        f.body.replace(cast, retyped);
        return Some(load.into());
    }
    if let Some(members) = members(f, ty).filter(|_| access.is_simple()) {
        let mut whole = f.ctx.poison(ty).into();
        for (index, (offset, member)) in (0..).zip(members) {
            let mut b = f.before(load);
            let address = b.offset(Flags::GEP_INBOUNDS, pointer, offset as i64);
            let part = b.load(member, address, Access::plain(access.align.at_offset(offset)));
            whole = b.insert_value(whole, part.into(), &[index]);
            f.copy_place_metadata(part, load);
        }
        return Some(whole);
    }
    if only_element(f, load).is_some() || drop_null_arm(f, load, 0, true).is_some() {
        return Some(load.into());
    }
    let [condition, a, b] = f.body.matches(pointer, Op::Select)?;
    require(f.body.has_one_use(pointer) && f.legality().can_phi(load))?;
    require([a, b].iter().all(|&arm| f.memory().can_load_before(load, arm, ty, access.align)))?;
    let [a, b] = [a, b].map(|arm| f.clone_with(load, &[arm], Position::Before(load), Keep::SAME_RESULT));
    Some(f.before(load).select(condition, a, b))
}

/// Stores a value as it was before a cast, takes aggregates apart, and erases stores that change nothing.
///
/// ```llvm
/// store (bitcast float %x to i32), %p  =>  store float %x, %p
/// store poison, %p                     =>  nothing
/// ```
pub(crate) fn store(f: &mut Function, store: Inst) -> Option<Value> {
    let (Op::Store(access), &[value, pointer]) = f.body.def(store) else { return None };
    require(access.is_unordered())?;
    if f.ctx.is_undef_or_poison(pointer) {
        return clear_around(f, store);
    }
    if is_invalid(f, pointer) {
        require(!f.ctx.is_poison(value))?;
        return with_operand(f, store, 0, f.ctx.poison(f.body.ty(value)), Keep::SAME_RUNS);
    }
    // A store of undef stays, since the place may hold poison.
    if f.ctx.is_poison(value) || f.memory().is_constant(pointer) {
        return erased(f, store);
    }
    if let Some([source]) = f.body.matches(value, Op::Cast(CastOp::BitCast))
        && suits(access, f.body.ty(source))
    {
        return with_operand(f, store, 0, source, Keep::SAME_RUNS);
    }
    if let Some(members) = members(f, f.body.ty(value)).filter(|_| access.is_simple()) {
        for (index, (offset, _)) in (0..).zip(members) {
            let mut b = f.before(store);
            let address = b.offset(Flags::GEP_INBOUNDS, pointer, offset as i64);
            let member = b.extract_value(value, &[index]);
            let part = b.store(member, address, Access::plain(access.align.at_offset(offset)));
            f.copy_place_metadata(part, store);
        }
        return erased(f, store);
    }
    if let Some(needless) = needless_store(f, store) {
        f.erase(needless);
        return Some(store.into());
    }
    only_element(f, store).or_else(|| drop_null_arm(f, store, 1, true).map(|()| store.into()))
}

/// This store if it writes what is there, or an earlier one that it overwrites unseen.
///
/// ```llvm
/// store (load %p), %p         =>  nothing
/// store %x, %p; store %y, %p  =>  store %y, %p
/// ```
fn needless_store(f: &Function, store: Inst) -> Option<Inst> {
    let (memory, value) = (f.memory(), f.body.operand(store, 0));
    let (own_base, own_offset) = memory.strip_offset(f.body.operand(store, 1));
    let is_same_place = |earlier: Inst| {
        let pointer = match f.body.def(earlier) {
            (Op::Load(_), &[pointer]) if value == earlier => pointer,
            (Op::Store(_), &[_, pointer]) => pointer,
            _ => return false,
        };
        let (base, offset) = memory.strip_offset(pointer);
        offset == own_offset && (base == own_base || memory.is_same_computation(base, own_base))
    };
    require(preceding(f, store).take(MAX_SCAN).any(is_same_place))?;
    let place = memory.place(store)?;
    let mut is_unseen = true;
    for earlier in preceding(f, store).take(MAX_SCAN) {
        let Some((access, other)) = f.body.op(earlier).access().zip(memory.place(earlier)) else {
            require(!f.module.may_write(f.body, earlier))?;
            is_unseen &= !f.module.may_read(f.body, earlier) && f.module.always_continues(f.body, earlier);
            continue;
        };
        match (f.body.op(earlier), memory.alias(place, other)) {
            (Op::Load(_), Alias::Must) if value == earlier && !memory.has_padding(f.body.ty(value)) => {
                return Some(store);
            }
            _ if !access.is_unordered() => return None,
            (Op::Store(_), Alias::Must) => {
                let is_covered = match (other.size, place.size) {
                    (Some(old), Some(new)) => old <= new,
                    _ => f.body.ty(f.body.operand(earlier, 0)) == f.body.ty(value),
                };
                return (is_unseen && is_covered).then_some(earlier);
            }
            (_, Alias::No) => {}
            (Op::Load(_), _) => is_unseen = false,
            _ => return None,
        }
    }
    None
}

/// Stores to one place at the ends of both ways into a block become one store there.
///
/// ```llvm
/// left:  store %x, %p; br %join
/// right: store %y, %p; br %join  =>  join: store (phi [%x, %left], [%y, %right]), %p
/// ```
pub(crate) fn merge_stores(f: &mut Function, store: Inst) -> Option<Value> {
    let body = &*f.body;
    let [target] = body.matches(body.next(store)?, Op::Br)?;
    let (block, join) = (body.block_of(store), target.as_block()?);
    let pointer = body.operand(store, 1);
    require(body.op(store).access()?.is_unordered() && body.predecessors(join).nth(2).is_none() && join != block)?;
    let other = body.predecessors(join).find(|&from| from != block).filter(|&other| other != join)?;
    let end = body.terminator(other)?;
    let is_inert = |inst: Inst| {
        !f.module.may_read(body, inst) && !f.module.may_write(body, inst) && f.module.always_continues(body, inst)
    };
    let twin = preceding(f, end).take(MAX_SCAN).find(|&inst| !is_inert(inst))?;
    require(f.common_op(store, twin).is_some() && body.operand(twin, 1) == pointer)?;
    let values = [store, twin].map(|store| body.operand(store, 0));
    // If the other block may also come here, its store must be one that this block overwrites unseen.
    let overwrites = || {
        body.successors(other).any(|next| next == block)
            && preceding(f, store).enumerate().all(|(count, inst)| count < MAX_SCAN && is_inert(inst))
    };
    require(body.ty(values[0]) == body.ty(values[1]))?;
    require(body.op(end) == Op::Br || body.op(end) == Op::CondBr && overwrites())?;
    require(f.cached_dominators()?.available_in(body, pointer, join))?;
    require(!body.ty(values[0]).is_target() && f.legality().can_vary_operand(store, 0))?;
    let merged = cfg::new_phi(f.body, join, f.body.ty(values[0]), values.into_iter().zip([block, other]));
    f.merge(&[store, twin], f.body.first_insertion(join)?);
    with_operand(f, store, 0, merged, Keep::SAME_RUNS)
}

/// A fence beside one that is at least as strong.
///
/// ```llvm
/// fence acquire; fence seq_cst  =>  fence seq_cst
/// ```
fn fence(f: &mut Function, inst: Inst) -> Option<Value> {
    let Op::Fence(ordering, scope) = f.body.op(inst) else { return None };
    let covers = |other: Inst| {
        let Op::Fence(stronger, same) = f.body.op(other) else { return false };
        let orders_both_ways = stronger == Ordering::AcqRel && ordering != Ordering::SeqCst;
        same == scope && (stronger == ordering || stronger == Ordering::SeqCst || orders_both_ways)
    };
    require(f.body.prev(inst).is_some_and(covers) || f.body.next(inst).is_some_and(covers))?;
    erased(f, inst)
}

/// An update that always leaves the same becomes an exchange, and one that changes nothing becomes `or 0`.
///
/// ```llvm
/// atomicrmw and %p, 0  =>  atomicrmw xchg %p, 0
/// atomicrmw add %p, 0  =>  atomicrmw or %p, 0
/// ```
pub(crate) fn atomic(f: &mut Function, inst: Inst) -> Option<Value> {
    use RmwOp::*;
    let (op, access, value) = match f.body.def(inst) {
        (Op::AtomicRmw(op, access), &[_, value]) if !access.volatile => (op, access, value),
        (Op::Fence(..), _) => return fence(f, inst),
        _ => return None,
    };
    let (number, float) = (f.ctx.as_int(value), f.ctx.as_float(value));
    let ty = f.body.ty(value);
    let canonical = match (op, number, float) {
        (Or | UMax, Some(c), _) if c.is_all_ones() => Xchg,
        (And | UMin, Some(c), _) if c.is_zero() => Xchg,
        (Min, Some(c), _) if c.is_signed_min() => Xchg,
        (Max, Some(c), _) if c.is_signed_max() => Xchg,
        (FAdd | FSub, _, Some(c)) if c.is_nan() && !ty.is_vector() => Xchg,
        (FMin | FMax, _, Some(c)) if c.is_infinite() && c.is_negative() == (op == FMin) && !ty.is_vector() => Xchg,
        (Add | Sub | Xor | UMax, Some(c), _) if c.is_zero() => Or,
        (And | UMin, Some(c), _) if c.is_all_ones() => Or,
        (Min, Some(c), _) if c.is_signed_max() => Or,
        (Max, Some(c), _) if c.is_signed_min() => Or,
        (FSub, _, Some(c)) if c.is_positive_zero() => FAdd,
        _ => return None,
    };
    f.change_op(inst, Op::AtomicRmw(canonical, access), Keep::SAME_RUNS);
    match canonical {
        Or => with_operand(f, inst, 1, f.ctx.zero(ty), Keep::SAME_RUNS),
        FAdd => with_operand(f, inst, 1, f.ctx.float(ty, -float?), Keep::SAME_RUNS),
        _ => Some(inst.into()),
    }
}
