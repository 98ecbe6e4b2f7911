//! `function-attrs`: states in attributes what a function's body shows, for its callers to use.

use hone_analysis::Memory;
use hone_edit::Function;
use hone_ir::{
    Attr, AttrKind, AttrSet, Body, Inst, MemoryEffects, MemoryLocation, ModRef, Op, Ordering, SideTable, Value,
};

/// How many uses are followed from one parameter.
const MAX_USES: usize = 400;

pub(crate) fn infer(f: &mut Function<'_>) {
    // The linker may pick a definition that was optimized less, and so does more.
    let is_opaque = [AttrKind::Naked, AttrKind::PresplitCoroutine].into_iter().any(|kind| f.attrs().has(kind));
    if f.header.linkage.is_replaceable() || f.module.is_interposable(f.id) || is_opaque {
        return;
    }
    let (ctx, (effects, flags)) = (f.ctx, survey(f));
    let accesses: Vec<Option<(bool, ModRef)>> =
        f.body.args().map(|arg| f.body.ty(arg).is_pointer().then(|| follow(f, arg))?).collect();
    let is_never_null = returns_non_null(f);
    let header = f.new_header();
    header.attrs = ctx.update_attrs(header.attrs, |attrs| {
        let effects = effects & ctx[attrs.function].memory();
        let memory = (effects != MemoryEffects::UNKNOWN).then(|| Attr::memory(effects));
        attrs.function = ctx.with_attrs(attrs.function, flags.into_iter().map(Attr::Flag).chain(memory));
        if is_never_null {
            attrs.result = ctx.with_attr(attrs.result, Attr::Flag(AttrKind::NonNull));
        }
        for (index, access) in accesses.into_iter().enumerate() {
            let mut set = attrs.param(index);
            access.inspect(|&(is_returned, access)| set = with_access(ctx, set, is_returned, access));
            let is_written = effects.at(MemoryLocation::Arguments).contains(ModRef::WRITE);
            if !is_written || ctx[set].has(AttrKind::ReadOnly) || ctx[set].has(AttrKind::ReadNone) {
                set = ctx.without_attr(set, AttrKind::Writable);
            }
            *attrs.param_mut(index) = set;
        }
    });
}

fn with_access(ctx: &hone_ir::Context, mut set: AttrSet, is_returned: bool, mut access: ModRef) -> AttrSet {
    use AttrKind::{InAlloca, Preallocated, ReadNone, ReadOnly, WriteOnly};
    if ctx[set].has(InAlloca) || ctx[set].has(Preallocated) {
        return set;
    }
    let spellings = [(ReadNone, ModRef::empty()), (ReadOnly, ModRef::READ), (WriteOnly, ModRef::WRITE)];
    access = spellings.iter().filter(|it| ctx[set].has(it.0)).fold(access, |access, it| access & it.1);
    let spelling = spellings.into_iter().find(|it| it.1 == access).map(|it| it.0);
    for (kind, _) in spellings.into_iter().filter(|it| Some(it.0) != spelling) {
        set = ctx.without_attr(set, kind);
    }
    ctx.with_attrs(set, spelling.map(Attr::Flag).into_iter().chain((!is_returned).then_some(Attr::NO_CAPTURE)))
}

/// An access through the pointer, as callers see it.
fn effects_through(memory: Memory<'_>, f: &Function<'_>, pointer: Value, mut access: ModRef) -> MemoryEffects {
    let object = memory.underlying_object(pointer);
    if memory.is_constant(object) {
        access -= ModRef::READ;
    }
    let at = |location| MemoryEffects::only(location, access);
    match f.body.op(object) {
        Op::Alloca { .. } => MemoryEffects::NONE,
        _ if object.as_arg().is_some() => at(MemoryLocation::Arguments),
        _ if f.ctx.as_global(object).is_some() => at(MemoryLocation::Other) | at(MemoryLocation::Errno),
        _ => at(MemoryLocation::Arguments) | at(MemoryLocation::Other) | at(MemoryLocation::Errno),
    }
}

pub(crate) fn has_cycle(body: &Body) -> bool {
    let mut is_passed = SideTable::with_len(body.block_bound());
    body.reverse_post_order().into_iter().any(|block| {
        is_passed[block] = true;
        body.successors(block).any(|next| is_passed[next])
    })
}

/// The function's effects on memory, and the flags that it earns.
fn survey(f: &Function<'_>) -> (MemoryEffects, Vec<AttrKind>) {
    use AttrKind::{NoFree, NoRecurse, NoReturn, NoSync, NoUnwind, WillReturn};
    let (module, body, memory) = (f.module, &*f.body, f.memory());
    let (mut effects, mut flags) = (MemoryEffects::NONE, vec![NoUnwind, NoFree, NoSync, NoRecurse, WillReturn]);
    for inst in body.all_insts() {
        if flags.is_empty() && effects == MemoryEffects::UNKNOWN {
            break;
        }
        let mut lose = |kind: AttrKind, is_lost: bool| {
            if is_lost && flags.contains(&kind) {
                flags.retain(|&flag| flag != kind)
            }
        };
        match body.op(inst) {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let (own, attrs) = (module.call_effects(body, inst), module.call_function_attrs(body, inst));
                let has = |kind| attrs[0].has(kind) || attrs[1].has(kind);
                effects = effects | own.with(MemoryLocation::Arguments, ModRef::empty());
                // What a callee reaches by other means may be one of this function's arguments.
                effects = effects | MemoryEffects::only(MemoryLocation::Arguments, own.at(MemoryLocation::Other));
                for (index, &arg) in
                    body.call_args(inst).iter().enumerate().filter(|it| f.ctx.scalar(body.ty(*it.1)).is_pointer())
                {
                    effects = effects | effects_through(memory, f, arg, argument_access(f, inst, index));
                }
                let (is_volatile, may_synchronize) = (body.is_volatile(inst), memory.may_synchronize(inst));
                effects = if is_volatile || may_synchronize { MemoryEffects::UNKNOWN } else { effects };
                let is_leaf = body.intrinsic(inst).is_some() && has(AttrKind::NoCallback);
                lose(NoUnwind, !has(NoUnwind) && !catches_all(body, inst));
                lose(NoFree, !has(NoFree) && own.may_write());
                let is_known = is_leaf || has(AttrKind::AllocKind) || memory.library_call(inst).is_some();
                let is_quiet = has(NoSync) || is_known && !may_synchronize && !has(AttrKind::Convergent);
                lose(NoSync, is_volatile || !is_quiet);
                lose(
                    NoRecurse,
                    !is_leaf && (!has(NoRecurse) || module.callee(body, inst).is_none_or(|callee| callee == f.id)),
                );
                lose(WillReturn, !has(WillReturn) || is_volatile || module.returns_twice(body, inst));
            }
            op @ (Op::Load(access) | Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access)) => {
                let how = match op {
                    Op::Load(_) if access.is_unordered() => ModRef::READ,
                    Op::Store(_) if access.is_unordered() => ModRef::WRITE,
                    _ => ModRef::all(),
                };
                let is_relaxed =
                    !access.volatile && matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered);
                let pointer = body.operand(inst, usize::from(matches!(op, Op::Store(_))));
                effects = effects
                    | if is_relaxed { effects_through(memory, f, pointer, how) } else { MemoryEffects::UNKNOWN };
                lose(NoSync, !is_relaxed);
                lose(WillReturn, !module.will_return(body, inst));
            }
            Op::Fence(..) | Op::VaArg | Op::CatchPad | Op::CatchRet | Op::CleanupRet | Op::CatchSwitch { .. } => {
                effects = MemoryEffects::UNKNOWN;
                lose(NoSync, true);
                lose(NoUnwind, module.may_throw(body, inst));
            }
            Op::Resume => lose(NoUnwind, true),
            _ => {}
        }
    }
    if body.returns().next().is_none() {
        flags.push(NoReturn);
    }
    if flags.contains(&WillReturn) && has_cycle(body) {
        flags.retain(|&flag| flag != WillReturn);
    }
    // The promise covers the function's own loops, but not those of a callee.
    let ends = |inst: Inst| module.will_return(body, inst) || module.callee(body, inst) == Some(f.id);
    if f.attrs().has(AttrKind::MustProgress) && !effects.may_write() && body.all_insts().all(ends) {
        flags.push(WillReturn);
    }
    (effects, flags)
}

/// Whether no exception passes the pad of an `invoke` by.
fn catches_all(body: &Body, invoke: Inst) -> bool {
    let pad = body.unwind_target(invoke).and_then(|block| body.pad(block));
    pad.is_some_and(|pad| {
        matches!(body.op(pad), Op::LandingPad { .. })
            && body.operands(pad).iter().any(|&it| body.ty(it).is_pointer() && body.ctx().is_zero(it))
    })
}

/// What a call may do through one argument.
fn argument_access(f: &Function<'_>, call: Inst, index: usize) -> ModRef {
    let is_copied = f.module.call_param_has(f.body, call, index, AttrKind::ByVal);
    let allowed = f.module.call_effects(f.body, call).at(MemoryLocation::Arguments);
    if is_copied { ModRef::READ } else { f.memory().argument_access(call, index, allowed) }
}

/// What is done through a parameter, and whether its address is seen or returned. `None` if it escapes otherwise.
fn follow(f: &Function<'_>, arg: Value) -> Option<(bool, ModRef)> {
    let (body, mut derived, mut next) = (&*f.body, vec![arg], 0);
    let (mut is_seen, mut access, mut budget) = (false, ModRef::empty(), MAX_USES);
    while let Some(&pointer) = derived.get(next) {
        next += 1;
        for used in body.uses(pointer) {
            let (user, index) = (body.user(used), body.operand_index(used));
            budget = budget.checked_sub(1)?;
            match body.op(user) {
                Op::Load(how) if !how.volatile => access |= ModRef::READ,
                Op::Store(how) if !how.volatile && index == 1 => access |= ModRef::WRITE,
                Op::Gep(_) | Op::Phi | Op::Select => {
                    derived.extend((!derived.contains(&user.into())).then_some(Value::from(user)))
                }
                Op::ICmp(_) | Op::Ret => is_seen = true,
                Op::Call(_) | Op::Invoke(_) if f.memory().argument_captures(user, index).is_empty() => {
                    access |= (!body.is_volatile(user)).then(|| argument_access(f, user, index))?;
                }
                _ => return None,
            }
        }
    }
    Some((is_seen, access))
}

fn returns_non_null(f: &Function<'_>) -> bool {
    let mut returns = f.body.returns().peekable();
    f.ctx.signature(f.header.value_type).result.is_pointer()
        && returns.peek().is_some()
        && returns
            .all(|ret| f.facts_at(ret).is_non_zero(f.body.operand(ret, 0)) && !f.ctx.is_undef(f.body.operand(ret, 0)))
}
