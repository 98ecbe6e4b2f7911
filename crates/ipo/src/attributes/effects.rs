//! What a group of functions does to memory, and whether it unwinds, frees, synchronizes, recurses and returns.

use hone_ir::{AttrKind, Body, Inst, MemoryEffects, MemoryLocation, ModRef, Module, Op, Value};
use smallvec::SmallVec;

use super::{Group, Member, has_cycle};

type Flags = SmallVec<[AttrKind; 6]>;

/// What a walk over the bodies has found so far.
struct Survey<'g, 'a> {
    group: &'g Group<'a>,
    /// The one that is being walked.
    member: Member<'a>,
    effects: MemoryEffects,
    /// Where the pointers lead that are passed within the group.
    passed: MemoryEffects,
    /// The attributes that some member lacks, and that nothing has ruled out yet.
    open: Flags,
}

/// The effects on memory, and the flags that all members earn.
pub(super) fn survey(group: &Group<'_>) -> (MemoryEffects, Flags) {
    use AttrKind::{MustProgress, NoFree, NoRecurse, NoReturn, NoSync, NoUnwind, WillReturn};
    let module = group.module;
    let has = |member: &Member<'_>, kind| module.ctx().function_attrs(module[member.id].attrs()).has(kind);
    let is_lacked = |&kind: &AttrKind| group.members.iter().any(|member| !has(member, kind));
    let mut open: Flags = [NoUnwind, NoFree, NoSync, NoRecurse, WillReturn].into_iter().filter(is_lacked).collect();
    open.retain(|kind| group.members.len() == 1 || !matches!(kind, NoRecurse | WillReturn));

    let (effects, passed) = (MemoryEffects::NONE, MemoryEffects::NONE);
    let mut survey = Survey { group, member: group.members[0], effects, passed, open };
    group.members.iter().for_each(|&member| survey.walk(member));
    let Survey { effects, passed, open: mut flags, .. } = survey;
    let effects = effects | passed & MemoryEffects::everywhere(effects.at(MemoryLocation::Arguments));

    if let [only @ Member { id, body, .. }] = &group.members[..] {
        if body.returns().next().is_none() {
            flags.push(NoReturn);
        }
        // The promise covers the function's own loops and recursion, but not those of a callee.
        let ends = |inst: Inst| module.will_return(body, inst) || module.callee(body, inst) == Some(*id);
        if has(only, MustProgress) && !has(only, WillReturn) && !effects.may_write() && body.all_insts().all(ends) {
            flags.push(WillReturn);
        }
    }
    (effects, flags)
}

impl<'a> Survey<'_, 'a> {
    fn walk(&mut self, member: Member<'a>) {
        self.member = member;
        for inst in member.body.all_insts() {
            if self.open.is_empty() && self.effects == MemoryEffects::UNKNOWN {
                return;
            }
            self.visit(inst);
        }
        self.lose_if(AttrKind::WillReturn, || has_cycle(member.body));
    }

    #[inline]
    fn lose_if(&mut self, kind: AttrKind, is_lost: impl FnOnce() -> bool) {
        if self.open.contains(&kind) && is_lost() {
            self.open.retain(|open| *open != kind);
        }
    }

    fn visit(&mut self, inst: Inst) {
        use AttrKind::{NoSync, NoUnwind, WillReturn};
        let (module, body) = (self.group.module, self.member.body);
        match body.def(inst) {
            (Op::Call(_) | Op::Invoke(_), _) if self.group.callee(body, inst).is_some() => self.visit_inner_call(inst),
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

    fn visit_inner_call(&mut self, call: Inst) {
        let body = self.member.body;
        for &arg in body.call_args(call).iter().filter(|&&arg| body.ctx().scalar(body.ty(arg)).is_pointer()) {
            self.passed = self.passed | self.reach(arg, ModRef::all);
        }
        self.lose_if(AttrKind::NoRecurse, || true);
        self.lose_if(AttrKind::WillReturn, || true);
    }

    fn visit_call(&mut self, call: Inst) {
        use AttrKind::*;
        let (module, member @ Member { id, body, memory }) = (self.group.module, self.member);
        let (own, attrs) = (module.call_effects(body, call), module.call_function_attrs(body, call));
        let (is_volatile, may_synchronize) = (body.is_volatile(call), memory.may_synchronize(call));
        if is_volatile || may_synchronize {
            self.effects = MemoryEffects::UNKNOWN;
        }
        self.effects = self.effects | own.with(MemoryLocation::Arguments, ModRef::empty());
        // What a callee reaches by other means may be one of this function's arguments.
        self.effects = self.effects | MemoryEffects::only(MemoryLocation::Arguments, own.at(MemoryLocation::Other));
        for (index, &arg) in body.call_args(call).iter().enumerate() {
            if self.effects != MemoryEffects::UNKNOWN && module.ctx().scalar(body.ty(arg)).is_pointer() {
                self.effects = self.effects | self.reach(arg, || argument_access(module, member, call, index, own));
            }
        }

        let has = |kind| attrs[0].has(kind) || attrs[1].has(kind);
        let is_leaf = body.intrinsic(call).is_some() && has(NoCallback);
        let is_known = || is_leaf || has(AllocKind) || memory.library_call(call).is_some();
        let is_quiet = || has(NoSync) || !may_synchronize && !has(Convergent) && is_known();
        let may_call_back = || !has(NoRecurse) || module.callee(body, call).is_none_or(|callee| callee == id);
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
            self.effects = self.effects | self.reach(pointer, || access);
        }
    }

    /// An access through the pointer, as callers see it.
    fn reach(&self, pointer: Value, access: impl FnOnce() -> ModRef) -> MemoryEffects {
        let Member { body, memory, .. } = self.member;
        let object = memory.underlying_object(pointer);
        if matches!(body.op(object), Op::Alloca { .. }) {
            return MemoryEffects::NONE;
        }
        let access = if memory.is_constant(object) { access() - ModRef::READ } else { access() };
        if object.as_arg().is_some() {
            MemoryEffects::only(MemoryLocation::Arguments, access)
        } else if body.ctx().as_global(object).is_some() {
            through_any_pointer(access).with(MemoryLocation::Arguments, ModRef::empty())
        } else {
            through_any_pointer(access)
        }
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
pub(super) fn argument_access(
    module: &Module,
    caller: Member<'_>,
    call: Inst,
    index: usize,
    effects: MemoryEffects,
) -> ModRef {
    let is_copied = module.call_param_has(caller.body, call, index, AttrKind::ByVal);
    let allowed = effects.at(MemoryLocation::Arguments);
    if is_copied { ModRef::READ } else { caller.memory.argument_access(call, index, allowed) }
}
