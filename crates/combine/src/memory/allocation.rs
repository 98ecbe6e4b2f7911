//! Objects on the stack or the heap that nothing reads.

use hone_analysis::Allocation;
use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, Keep, Limit, cfg, require};
use hone_ir::{
    AttrKind, CallSiteData, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, MemoryLocation, ModRef, Op, Position,
    RecordKind, Type, Value,
};
use smallvec::SmallVec;

use crate::flow::branch::mark_undefined;
use crate::flow::{erased, preceding, with_operand};

/// An object with more uses, its derived addresses' included, is left alone.
pub(super) const MAX_USES: usize = 128;

/// How far before a `stackrestore` its `stacksave` is looked for.
const MAX_SCAN: usize = 32;

/// How many other markers may lie between the two that make an empty scope.
const MAX_MARKERS: usize = 16;

/// The users of an object and of the addresses computed from it, each after the address that it uses. `accepts` must
/// hold of each other user, with the index of the operand.
fn users_of(f: &Function, object: Inst, mut accepts: impl FnMut(Inst, usize) -> bool) -> Option<SmallVec<[Inst; 8]>> {
    let mut users = SmallVec::new();
    let mut pending = SmallVec::<[Inst; 4]>::from_slice(&[object]);
    while let Some(pointer) = pending.pop() {
        for used in f.body.uses(pointer) {
            let user = f.body.user(used);
            let is_laundered = matches!(
                f.body.intrinsic(user),
                Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup)
            );
            if is_laundered || matches!(f.body.op(user), Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast)) {
                pending.push(user);
            } else {
                require(accepts(user, f.body.operand_index(used)))?;
            }
            require(f.within(Limit::Uses, users.len() < MAX_USES))?;
            users.push(user);
        }
    }
    Some(users)
}

/// Whether an allocation may fail for its arguments, however much memory there is.
fn may_be_refused(f: &Function, call: Inst) -> bool {
    let is_valid = || {
        let (align, size) = (f.ctx.as_u64(f.body.operand(call, 0))?, f.ctx.as_u64(f.body.operand(call, 1))?);
        require(align.is_power_of_two() && size.is_multiple_of(align))
    };
    f.memory().library_call(call) == Some("aligned_alloc") && is_valid().is_none()
}

/// Erases an object that is only written, compared with null and freed. The allocation is taken to succeed.
///
/// ```llvm
/// %p = malloc(4); store 1, %p; free(%p)  =>  nothing
/// icmp eq %p, null                       =>  false
/// ```
fn erase_unread(f: &mut Function, object: Inst) -> Option<Value> {
    use Intrinsic::*;
    let (body, memory) = (&*f.body, f.memory());
    let is_stack = body.call_site(object).is_none();
    let is_own_allocator = |call: Inst| !is_stack && memory.allocator_family(call) == memory.allocator_family(object);
    let is_idle = |user: Inst, index: usize| match (body.op(user), body.intrinsic(user)) {
        (Op::Store(access), _) => index == 1 && !access.volatile,
        (Op::ICmp(predicate), _) => {
            let null = body.operand(user, 1);
            let tests_null = predicate.is_equality() && body.operand(user, 0) == object && f.ctx.is_zero(null);
            tests_null && !memory.null_is_valid(body.ty(null)) && !may_be_refused(f, object)
        }
        (_, Some(Memset | Memcpy | Memmove | MemsetInline | MemcpyInline)) => {
            index == 0 && body.operand(user, 3) == Value::FALSE
        }
        (_, Some(LifetimeStart | LifetimeEnd)) => true,
        (_, Some(InvariantEnd)) => index == 2,
        (_, Some(InvariantStart)) => body.users(user).all(|end| body.intrinsic(end) == Some(InvariantEnd)),
        (Op::Call(_), None) if !body.has_uses(user) && memory.library_call(user) == Some("realloc") => {
            is_own_allocator(user)
        }
        (Op::Call(_), None) if memory.freed_pointer(user) == Some(body.operand(user, index)) => is_own_allocator(user),
        (Op::Call(_), _) => only_writes_argument(f, user, index),
        _ => false,
    };
    let users = users_of(f, object, is_idle)?;
    for id in f.body.debug_users(object) {
        if f.body.record(id).kind == RecordKind::Declare {
            f.body.erase_record(id);
        }
    }
    for user in users.into_iter().rev() {
        if let Some((predicate, ..)) = as_icmp(f.body, user.into()).filter(|_| f.body.is_placed(user)) {
            f.body.replace_all_uses(user, Const::bool(predicate == IntPredicate::Ne));
        }
        cfg::abandon_uses(f.body, user);
        f.body.erase(user);
    }
    if matches!(f.body.op(object), Op::Invoke(_)) {
        return invoke_nothing(f, object);
    }
    erased(f, object)
}

/// Takes the place of erasing an `invoke`, whose edges must stay.
fn invoke_nothing(f: &mut Function, invoke: Inst) -> Option<Value> {
    let block = f.body.block_of(invoke);
    let [normal, unwind] = [f.body.normal_target(invoke)?, f.body.unwind_target(invoke)?].map(Value::from);
    let ty = f.ctx.function_type(Type::VOID, &[], false);
    let nothing = f.module.address(f.module.declare_intrinsic(Intrinsic::Donothing, ty)?).into();
    let site = f.ctx.call_site(CallSiteData { dests: 2, ..CallSiteData::plain(ty) });
    let new = f.preserving_cfg(|f| cfg::set_terminator(f.body, block, Op::Invoke(site), &[normal, unwind, nothing]));
    f.body.set_intrinsic(new, Some(Intrinsic::Donothing));
    Some(invoke.into())
}

/// Zeroed memory that nothing writes is zero wherever it is read.
///
/// ```llvm
/// load i32, calloc(1, 4)       =>  0
/// memcpy(%p, calloc(1, 4), 4)  =>  memset(%p, 0, 4)
/// ```
fn read_zeros(f: &mut Function, object: Inst) -> Option<Value> {
    let (body, memory) = (&*f.body, f.memory());
    let is_load = |user: Inst| matches!(body.op(user), Op::Load(access) if access.is_simple());
    let is_plain = |ty: Type| ty.is_int() || ty.is_float() || ty.is_pointer();
    let is_copy = |user: Inst| matches!(body.intrinsic(user), Some(Intrinsic::Memcpy | Intrinsic::Memmove));
    let writes_nothing = |user: Inst, index: usize| match body.op(user) {
        Op::ICmp(_) => true,
        Op::Call(_) if is_copy(user) => {
            index == 1 && body.operand(user, 3) == Value::FALSE && memory.library().may_call("memset")
        }
        Op::Call(_) => !body.has_uses(user) && memory.freed_pointer(user) == Some(body.operand(user, index)),
        _ => is_load(user) && is_plain(f.ctx.scalar(body.ty(user))),
    };
    let mut loads = users_of(f, object, writes_nothing)?;
    loads.retain(|&mut user| is_load(user) || is_copy(user));
    require(!loads.is_empty())?;
    for reader in loads {
        if let &[target, _, length, volatile] = f.body.call_args(reader) {
            let args = [target, f.ctx.zero(Type::I8).into(), length, volatile];
            f.before(reader).intrinsic_call(Intrinsic::Memset, Type::VOID, Flags::NONE, &args);
            f.erase(reader);
        } else {
            f.body.replace(reader, f.ctx.zero(f.body.ty(reader)));
        }
    }
    Some(object.into())
}

/// Whether all that a call does is to write through one argument.
fn only_writes_argument(f: &Function, call: Inst, index: usize) -> bool {
    let (body, memory) = (&*f.body, f.memory());
    let elsewhere = f.module.call_effects(body, call).with(MemoryLocation::Arguments, ModRef::empty());
    let args = body.call_args(call);
    let is_harmless = |other: usize| {
        args[other] == args[index]
            || !f.ctx.scalar(body.ty(args[other])).is_pointer()
            || memory.only_reads_argument(call, other)
    };
    let is_plain_call = index < args.len() && !body.has_bundles(call) && body.intrinsic(call).is_none();
    let only_writes = || !body.has_uses(call) && !elsewhere.may_write() && f.module.always_continues(body, call);
    is_plain_call && only_writes() && (0..args.len()).all(is_harmless)
}

/// Gives a slot the canonical count, and then tries to do without it.
///
/// ```llvm
/// alloca i8, i64 4   =>  alloca [4 x i8]
/// alloca i8, i32 %n  =>  alloca i8, i64 (zext %n)
/// ```
pub(crate) fn alloca(f: &mut Function, alloca: Inst) -> Option<Value> {
    let (Op::Alloca { ty, align, inalloca, swifterror }, &[count]) = f.body.def(alloca) else { return None };
    let one = f.ctx.uint(Type::I32, 1);
    let can_be_element = || !f.ctx.is_scalable(ty) && !ty.is_target() && ty != Type::X86_AMX;
    if count != one
        && let Some(count) = f.ctx.as_u64(count)
        && (count == 1 || can_be_element())
    {
        let ty = if count == 1 { ty } else { f.ctx.array_type(ty, count) };
        f.change_op(alloca, Op::Alloca { ty, align, inalloca, swifterror }, Keep::SAME_RUNS);
        return with_operand(f, alloca, 0, one, Keep::SAME_RUNS);
    }
    if !count.is_const() && f.body.ty(count) != f.layout.index_type(f.body.ty(alloca)) {
        let wanted = f.layout.index_type(f.body.ty(alloca));
        let resized = f.before(alloca).resize(count, wanted, false);
        return with_operand(f, alloca, 0, resized, Keep::SAME_RUNS);
    }
    erase_unread(f, alloca).or_else(|| super::constant_copy::replace_slot(f, alloca))
}

/// An allocation that nothing needs, or a `free` that needs less.
///
/// ```llvm
/// free(realloc(%p, %n))  =>  free(%p)
/// ```
pub(crate) fn heap(f: &mut Function, call: Inst) -> Option<Value> {
    if let Some(allocation) = f.memory().allocation(call) {
        let is_zeroed = matches!(allocation, Allocation::Zeroed);
        return erase_unread(f, call).or_else(|| is_zeroed.then(|| read_zeros(f, call))?);
    }
    let pointer = f.memory().freed_pointer(call)?;
    if f.ctx.is_undef_or_poison(pointer) {
        return mark_undefined(f, call);
    }
    let resize = pointer.as_inst().filter(|&resize| f.body.next(resize) == Some(call) && f.body.has_one_use(resize))?;
    require(f.memory().library_call(resize) == Some("realloc") && f.memory().library_call(call) == Some("free"))?;
    f.change_operand(call, 0, f.body.operand(resize, 0), Keep::NOTHING);
    f.erase(resize);
    Some(call.into())
}

/// A lifetime or a `va_list` that ends as it starts.
///
/// ```llvm
/// lifetime.start(%p); lifetime.end(%p)  =>  nothing
/// ```
pub(crate) fn empty_scope(f: &mut Function, end: Inst) -> Option<Value> {
    use Intrinsic::*;
    // A sanitizer learns from the markers that the slot must not be used afterwards.
    let sanitizers = [AttrKind::SanitizeAddress, AttrKind::SanitizeMemory, AttrKind::SanitizeHwAddress];
    let (opener, closer) = match f.body.intrinsic(end)? {
        LifetimeEnd if !sanitizers.into_iter().any(|kind| f.attrs().has(kind)) => (LifetimeStart, LifetimeEnd),
        VaEnd => (VaStart, VaEnd),
        Stackrestore => return needless_restore(f, end),
        _ => return None,
    };
    let is_like = |&inst: &Inst| f.body.intrinsic(inst).is_some_and(|called| called == opener || called == closer);
    let is_same_object = |&inst: &Inst| f.body.operand(inst, 0) == f.body.operand(end, 0);
    let start = preceding(f, end).take(MAX_MARKERS).take_while(is_like).find(is_same_object)?;
    require(f.body.intrinsic(start) == Some(opener))?;
    f.erase(start);
    erased(f, end)
}

/// A `stackrestore` with nothing allocated since its `stacksave`, or just before another or a `ret`.
fn needless_restore(f: &mut Function, restore: Inst) -> Option<Value> {
    use Intrinsic::{Stackrestore, Stacksave};
    let cannot_allocate = |&inst: &Inst| {
        !matches!(f.body.op(inst), Op::Alloca { .. })
            && (f.body.call_site(inst).is_none() || f.body.intrinsic(inst) == Some(Stacksave))
    };
    let saved = f.body.operand(restore, 0);
    let is_idle = f.body.intrinsic(saved) == Some(Stacksave)
        && preceding(f, restore).take(MAX_SCAN).take_while(cannot_allocate).any(|inst| saved == inst);
    let resets_stack = |next: Inst| f.body.op(next) == Op::Ret || f.body.intrinsic(next) == Some(Stackrestore);
    require(is_idle || f.body.inst_at(Position::After(restore)).is_some_and(resets_stack))?;
    erased(f, restore)
}
