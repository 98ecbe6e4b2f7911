//! `function-attrs`: states in attributes what a function's body shows, for its callers to use.
//!
//! ```text
//! define i32 @get(ptr %p)    =>    define i32 @get(ptr readonly captures(none) %p) nounwind memory(argmem: read) ...
//!   ret (load i32, ptr %p)
//! ```
//!
//! Each attribute is taken to hold until some instruction rules it out. A call counts as its own attributes say.

use hone_analysis::{LoopInfo, Memory};
use hone_edit::{Function, Limit, require};
use hone_ir::{Attr, AttrKind, AttrSet, Body, Inst, MemoryEffects, MemoryLocation, ModRef, Op, SideTable, Value};
use smallvec::SmallVec;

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

pub(crate) fn has_cycle(body: &Body) -> bool {
    if !LoopInfo::may_have_cycle(body) {
        return false;
    }
    let mut is_passed = SideTable::with_len(body.block_bound());
    body.reverse_post_order().into_iter().any(|block| {
        is_passed[block] = true;
        body.successors(block).any(|next| is_passed[next])
    })
}

/// What a walk over the body has found so far.
struct Survey<'s, 'a> {
    f: &'s Function<'a>,
    memory: Memory<'s>,
    effects: MemoryEffects,
    /// The attributes that the function lacks, and that nothing has ruled out yet.
    open: SmallVec<[AttrKind; 6]>,
}

/// The function's effects on memory, and the flags that it earns.
fn survey(f: &Function<'_>) -> (MemoryEffects, SmallVec<[AttrKind; 6]>) {
    use AttrKind::{MustProgress, NoFree, NoRecurse, NoReturn, NoSync, NoUnwind, WillReturn};
    let (module, body, attrs) = (f.module, &*f.body, f.attrs());
    let open = [NoUnwind, NoFree, NoSync, NoRecurse, WillReturn].into_iter().filter(|&kind| !attrs.has(kind)).collect();
    let mut survey = Survey { f, memory: f.memory(), effects: MemoryEffects::NONE, open };
    for inst in body.all_insts() {
        if survey.open.is_empty() && survey.effects == MemoryEffects::UNKNOWN {
            break;
        }
        survey.visit(inst);
    }
    survey.lose_if(WillReturn, || has_cycle(body));

    let Survey { effects, open: mut flags, .. } = survey;
    if body.returns().next().is_none() {
        flags.push(NoReturn);
    }
    // The promise covers the function's own loops, but not those of a callee.
    let ends = |inst: Inst| module.will_return(body, inst) || module.callee(body, inst) == Some(f.id);
    if attrs.has(MustProgress) && !attrs.has(WillReturn) && !effects.may_write() && body.all_insts().all(ends) {
        flags.push(WillReturn);
    }
    (effects, flags)
}

impl Survey<'_, '_> {
    #[inline]
    fn lose_if(&mut self, kind: AttrKind, is_lost: impl FnOnce() -> bool) {
        if self.open.contains(&kind) && is_lost() {
            self.open.retain(|open| *open != kind);
        }
    }

    fn visit(&mut self, inst: Inst) {
        use AttrKind::{NoSync, NoUnwind, WillReturn};
        let (module, body) = (self.f.module, &*self.f.body);
        match body.def(inst) {
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.visit_call(inst),
            (Op::Load(access), &[pointer]) if access.is_unordered() => self.access(pointer, ModRef::READ),
            (Op::Store(access), &[_, pointer]) if access.is_unordered() => self.access(pointer, ModRef::WRITE),
            (Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..), _) => {
                self.effects = MemoryEffects::UNKNOWN;
                self.lose_if(NoSync, || true);
                self.lose_if(WillReturn, || !module.will_return(body, inst));
            }
            (Op::Fence(..) | Op::VaArg | Op::CatchPad | Op::CatchRet | Op::CleanupRet | Op::CatchSwitch { .. }, _) => {
                self.effects = MemoryEffects::UNKNOWN;
                self.lose_if(NoSync, || true);
                self.lose_if(NoUnwind, || module.may_throw(body, inst));
            }
            (Op::Resume, _) => self.lose_if(NoUnwind, || true),
            _ => {}
        }
    }

    fn visit_call(&mut self, call: Inst) {
        use AttrKind::*;
        let (f, memory) = (self.f, self.memory);
        let (module, body) = (f.module, &*f.body);
        let (own, attrs) = (module.call_effects(body, call), module.call_function_attrs(body, call));
        let (is_volatile, may_synchronize) = (body.is_volatile(call), memory.may_synchronize(call));
        if is_volatile || may_synchronize {
            self.effects = MemoryEffects::UNKNOWN;
        }
        self.effects = self.effects | own.with(MemoryLocation::Arguments, ModRef::empty());
        // What a callee reaches by other means may be one of this function's arguments.
        self.effects = self.effects | MemoryEffects::only(MemoryLocation::Arguments, own.at(MemoryLocation::Other));
        for (index, &arg) in body.call_args(call).iter().enumerate() {
            if self.effects != MemoryEffects::UNKNOWN && f.ctx.scalar(body.ty(arg)).is_pointer() {
                self.reach(arg, || argument_access(f, call, index, own));
            }
        }

        let has = |kind| attrs[0].has(kind) || attrs[1].has(kind);
        let is_leaf = body.intrinsic(call).is_some() && has(NoCallback);
        let is_known = || is_leaf || has(AllocKind) || memory.library_call(call).is_some();
        let is_quiet = || has(NoSync) || !may_synchronize && !has(Convergent) && is_known();
        let may_call_back = || !has(NoRecurse) || module.callee(body, call).is_none_or(|callee| callee == f.id);
        self.lose_if(NoUnwind, || !has(NoUnwind) && !catches_all(body, call));
        self.lose_if(NoFree, || !has(NoFree) && own.may_write());
        self.lose_if(NoSync, || is_volatile || !is_quiet());
        self.lose_if(NoRecurse, || !is_leaf && may_call_back());
        self.lose_if(WillReturn, || !has(WillReturn) || is_volatile || module.returns_twice(body, call));
    }

    #[inline]
    fn access(&mut self, pointer: Value, access: ModRef) {
        // Most accesses come after one of their kind that may be anywhere.
        if self.effects | through_any_pointer(access) != self.effects {
            self.reach(pointer, || access);
        }
    }

    /// Adds an access through the pointer, as callers see it.
    fn reach(&mut self, pointer: Value, access: impl FnOnce() -> ModRef) {
        let object = self.memory.underlying_object(pointer);
        if matches!(self.f.body.op(object), Op::Alloca { .. }) {
            return;
        }
        let access = if self.memory.is_constant(object) { access() - ModRef::READ } else { access() };
        let effects = if object.as_arg().is_some() {
            MemoryEffects::only(MemoryLocation::Arguments, access)
        } else if self.f.ctx.as_global(object).is_some() {
            through_any_pointer(access).with(MemoryLocation::Arguments, ModRef::empty())
        } else {
            through_any_pointer(access)
        };
        self.effects = self.effects | effects;
    }
}

fn through_any_pointer(access: ModRef) -> MemoryEffects {
    let at = |location| MemoryEffects::only(location, access);
    at(MemoryLocation::Arguments) | at(MemoryLocation::Other) | at(MemoryLocation::Errno)
}

/// Whether no exception passes the pad of an `invoke` by.
fn catches_all(body: &Body, invoke: Inst) -> bool {
    let pad = body.unwind_target(invoke).and_then(|block| body.pad(block));
    pad.is_some_and(|pad| {
        matches!(body.op(pad), Op::LandingPad { .. })
            && body.operands(pad).iter().any(|&it| body.ty(it).is_pointer() && body.ctx().is_zero(it))
    })
}

/// What a call with these effects may do through one argument.
fn argument_access(f: &Function<'_>, call: Inst, index: usize, effects: MemoryEffects) -> ModRef {
    let is_copied = f.module.call_param_has(f.body, call, index, AttrKind::ByVal);
    let allowed = effects.at(MemoryLocation::Arguments);
    if is_copied { ModRef::READ } else { f.memory().argument_access(call, index, allowed) }
}

/// What is done through a parameter, and whether its address is seen or returned. `None` if it escapes otherwise.
fn follow(f: &Function<'_>, arg: Value) -> Option<(bool, ModRef)> {
    let (body, mut derived, mut next) = (&*f.body, SmallVec::<[Value; 16]>::from_slice(&[arg]), 0);
    let (mut is_seen, mut access, mut budget) = (false, ModRef::empty(), MAX_USES);
    while let Some(&pointer) = derived.get(next) {
        next += 1;
        for used in body.uses(pointer) {
            let (user, index) = (body.user(used), body.operand_index(used));
            f.within(Limit::Uses, budget > 0).then(|| budget -= 1)?;
            match body.op(user) {
                Op::Load(how) if !how.volatile => access |= ModRef::READ,
                Op::Store(how) if !how.volatile && index == 1 => access |= ModRef::WRITE,
                Op::Gep(_) | Op::Phi | Op::Select => {
                    derived.extend((!derived.contains(&user.into())).then_some(Value::from(user)))
                }
                Op::ICmp(_) | Op::Ret => is_seen = true,
                Op::Call(_) | Op::Invoke(_) if f.memory().argument_captures(user, index).is_empty() => {
                    require(!body.is_volatile(user))?;
                    access |= argument_access(f, user, index, f.module.call_effects(body, user));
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
