//! What an instruction may do besides yielding a value.

use std::ops::{BitAnd, BitOr};

use crate::attribute::AttrSummary;
use crate::keyword::keywords;
use crate::{AttrKind, AttrList, AttrSetData, Body, Global, Inst, Intrinsic, Module, Op, Value, ValueKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

keywords! {
    MemoryLocation {
        Arguments "argmem", Inaccessible "inaccessiblemem", Errno "errnomem", Other "",
        Target0 "target_mem0", Target1 "target_mem1",
    }
}

/// The value of a `memory` attribute: a [`ModRef`] for each [`MemoryLocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    pub const NONE: MemoryEffects = MemoryEffects(0);
    pub const READ_ONLY: MemoryEffects = MemoryEffects::everywhere(ModRef::READ);
    pub const WRITE_ONLY: MemoryEffects = MemoryEffects::everywhere(ModRef::WRITE);
    pub const UNKNOWN: MemoryEffects = MemoryEffects::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> MemoryEffects {
        MemoryEffects(0x555 * access.bits() as u16)
    }

    pub const fn only(location: MemoryLocation, access: ModRef) -> MemoryEffects {
        MemoryEffects((access.bits() as u16) << (2 * location as u32))
    }

    pub fn from_bits(bits: u64) -> MemoryEffects {
        MemoryEffects(bits as u16) & MemoryEffects::UNKNOWN
    }

    pub fn bits(self) -> u64 {
        self.0.into()
    }

    pub fn at(self, location: MemoryLocation) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * location as u32)) as u8)
    }

    pub fn with(self, location: MemoryLocation, access: ModRef) -> MemoryEffects {
        MemoryEffects(self.0 & !MemoryEffects::only(location, ModRef::all()).0) | MemoryEffects::only(location, access)
    }

    pub fn may_read(self) -> bool {
        self & MemoryEffects::READ_ONLY != MemoryEffects::NONE
    }

    pub fn may_write(self) -> bool {
        self & MemoryEffects::WRITE_ONLY != MemoryEffects::NONE
    }
}

impl BitOr for MemoryEffects {
    type Output = MemoryEffects;

    fn bitor(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 | other.0)
    }
}

impl BitAnd for MemoryEffects {
    type Output = MemoryEffects;

    fn bitand(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 & other.0)
    }
}

/// Which attributes a call and its callee have between them.
#[derive(Clone, Copy)]
pub struct CallSummary<'a> {
    own: &'a AttrSummary,
    callee: &'a AttrSummary,
}

impl CallSummary<'_> {
    #[inline]
    pub fn has(self, kind: AttrKind) -> bool {
        (self.own.function | self.callee.function) >> kind as u32 & 1 != 0
    }

    /// `intrinsic` is the one that is called.
    #[inline]
    pub fn returns_twice(self, intrinsic: Option<Intrinsic>) -> bool {
        intrinsic == Some(Intrinsic::EhSjljSetjmp) || self.has(AttrKind::ReturnsTwice)
    }

    /// Operand bundles may add to this.
    #[inline]
    pub fn memory(self) -> MemoryEffects {
        self.own.memory & self.callee.memory
    }

    #[inline]
    pub fn callee_has(self, kind: AttrKind) -> bool {
        self.callee.function >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn result_has(self, kind: AttrKind) -> bool {
        (self.own.result | self.callee.result) >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn some_param_has(self, kind: AttrKind) -> bool {
        (self.own.params | self.callee.params) >> kind as u32 & 1 != 0
    }
}

impl Module {
    /// Empty for an instruction that is no call.
    #[inline]
    pub fn call_summary<'a>(&'a self, body: &Body, call: Inst) -> CallSummary<'a> {
        let ctx = self.ctx();
        let (op, operands) = body.def(call);
        let (Some(site), Some(&callee)) = (op.call_site(), operands.last()) else {
            return CallSummary { own: &AttrSummary::EMPTY, callee: &AttrSummary::EMPTY };
        };
        let site = ctx.0.call_sites.get(site.0);
        let callee = ctx.as_global(callee).map(|id| &self[id]).filter(|global| global.value_type == site.data.ty);
        let callee = callee.map_or(&AttrSummary::EMPTY, |global| ctx.attr_summary(global.attrs()));
        CallSummary { own: &site.summary, callee }
    }

    /// The attributes of the function that a call calls directly and with the right type; empty otherwise.
    pub fn callee_attrs(&self, body: &Body, call: Inst) -> AttrList {
        self.call_attr_lists(body, call)[1]
    }

    /// The call's own attributes, then its callee's.
    #[inline(always)]
    fn call_attr_lists(&self, body: &Body, call: Inst) -> [AttrList; 2] {
        let (op, operands) = body.def(call);
        let (Some(site), Some(&callee)) = (op.call_site(), operands.last()) else { return [AttrList::EMPTY; 2] };
        let site = &self.ctx()[site];
        let callee = self.ctx().as_global(callee).map(|id| &self[id]).filter(|global| global.value_type == site.ty);
        [site.attrs, callee.map_or(AttrList::EMPTY, |global| global.attrs())]
    }

    /// The function attributes of a call: its own, then its callee's.
    pub fn call_function_attrs(&self, body: &Body, call: Inst) -> [&AttrSetData; 2] {
        let [own, callee] = self.call_attr_lists(body, call);
        [self.ctx().function_attrs(own), self.ctx().function_attrs(callee)]
    }

    /// Whether the call or its callee has a function attribute.
    pub fn call_has(&self, body: &Body, call: Inst, kind: AttrKind) -> bool {
        self.call_summary(body, call).has(kind)
    }

    /// Whether an argument of `function`, or the result of a call, has an attribute.
    #[inline]
    pub fn value_has(&self, function: &Global, body: &Body, value: Value, kind: AttrKind) -> bool {
        match value.kind() {
            ValueKind::Arg(index) => self.ctx().param_attrs(function.attrs(), index).has(kind),
            ValueKind::Inst(call) if body.op(call).call_site().is_some() => {
                self.call_summary(body, call).result_has(kind)
            }
            _ => false,
        }
    }

    /// Whether the instruction is a call like `setjmp`, to which a later call may jump back.
    pub fn returns_twice(&self, body: &Body, inst: Inst) -> bool {
        body.op(inst).call_site().is_some() && self.call_summary(body, inst).returns_twice(body.intrinsic(inst))
    }

    /// Whether a call passes a copy of what some argument points to, which it reads whatever its attributes say.
    pub fn copies_arguments(&self, body: &Body, call: Inst) -> bool {
        let is_copied = |(index, &arg): (usize, &Value)| {
            body.ty(arg).is_pointer() && self.call_param_has(body, call, index, AttrKind::ByVal)
        };
        self.call_summary(body, call).some_param_has(AttrKind::ByVal)
            && body.call_args(call).iter().enumerate().any(is_copied)
    }

    /// The attributes of a call's result: the call's own, then the callee's.
    pub fn call_result_attrs(&self, body: &Body, call: Inst) -> [&AttrSetData; 2] {
        let [own, callee] = self.call_attr_lists(body, call);
        [self.ctx().result_attrs(own), self.ctx().result_attrs(callee)]
    }

    /// The attributes of a call's argument: the call's own, then the callee's.
    pub fn call_param_attrs(&self, body: &Body, call: Inst, index: usize) -> [&AttrSetData; 2] {
        let [own, callee] = self.call_attr_lists(body, call);
        [self.ctx().param_attrs(own, index), self.ctx().param_attrs(callee, index)]
    }

    /// Whether the call or its callee has an attribute on an argument.
    pub fn call_param_has(&self, body: &Body, call: Inst, index: usize, kind: AttrKind) -> bool {
        self.call_param_attrs(body, call, index).iter().any(|attrs| attrs.has(kind))
    }

    /// What a call may do to memory, by its attributes, its callee's and its operand bundles.
    pub fn call_effects(&self, body: &Body, call: Inst) -> MemoryEffects {
        let (ctx, summary) = (self.ctx(), self.call_summary(body, call));
        let (own, mut callee) = (summary.own.memory, summary.callee.memory);
        if callee != MemoryEffects::UNKNOWN && body.has_bundles(call) && body.intrinsic(call) != Some(Intrinsic::Assume)
        {
            // The attributes of the callee do not cover what its bundles do. Those of the call do.
            for (tag, _) in body.bundles(call) {
                let of_bundle = match &ctx[tag] {
                    b"ptrauth" | b"kcfi" | b"convergencectrl" | b"deactivation-symbol" => MemoryEffects::NONE,
                    b"deopt" | b"funclet" => MemoryEffects::READ_ONLY,
                    _ => MemoryEffects::UNKNOWN,
                };
                callee = callee | of_bundle;
            }
        }
        own & callee
    }

    /// An ordered or volatile store counts as reading.
    pub fn may_read(&self, body: &Body, inst: Inst) -> bool {
        match body.op(inst) {
            Op::Load(_) | Op::VaArg | Op::Fence(..) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => true,
            Op::CatchPad | Op::CatchRet => true,
            Op::Store(access) => !access.is_unordered(),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call_effects(body, inst).may_read(),
            _ => false,
        }
    }

    /// An ordered or volatile load counts as writing.
    pub fn may_write(&self, body: &Body, inst: Inst) -> bool {
        match body.op(inst) {
            Op::Store(_) | Op::VaArg | Op::Fence(..) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => true,
            Op::CatchPad | Op::CatchRet => true,
            Op::Load(access) => !access.is_unordered(),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call_effects(body, inst).may_write(),
            _ => false,
        }
    }

    /// Whether the instruction may unwind, to the caller or to a pad.
    pub fn may_throw(&self, body: &Body, inst: Inst) -> bool {
        match body.op(inst) {
            Op::Call(_) | Op::Invoke(_) => !self.call_has(body, inst, AttrKind::NoUnwind),
            Op::Resume | Op::CleanupRet | Op::CatchSwitch { .. } => true,
            _ => false,
        }
    }

    /// Whether control may go from the instruction straight to a caller, by unwinding or by `longjmp`. That reads a
    /// buffer, so a call that touches no memory cannot do it.
    pub fn may_leave(&self, body: &Body, inst: Inst) -> bool {
        let may_jump = || !self.will_return(body, inst) && self.call_effects(body, inst) != MemoryEffects::NONE;
        self.may_throw(body, inst) || body.op(inst).call_site().is_some() && may_jump()
    }

    /// Whether the instruction ends, by returning or unwinding. A volatile write need not.
    pub fn will_return(&self, body: &Body, inst: Inst) -> bool {
        match body.op(inst) {
            Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => !access.volatile,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call_has(body, inst, AttrKind::WillReturn),
            _ => true,
        }
    }

    pub fn has_side_effects(&self, body: &Body, inst: Inst) -> bool {
        !self.ends_normally(body, inst) || self.may_write(body, inst)
    }

    /// Whether control always goes on to the next instruction or to a successor block.
    pub fn always_continues(&self, body: &Body, inst: Inst) -> bool {
        !matches!(body.op(inst), Op::Ret | Op::Unreachable | Op::CatchPad) && self.ends_normally(body, inst)
    }

    #[inline]
    fn ends_normally(&self, body: &Body, inst: Inst) -> bool {
        if !matches!(body.op(inst), Op::Call(_) | Op::Invoke(_)) {
            return !self.may_throw(body, inst) && self.will_return(body, inst);
        }
        let summary = self.call_summary(body, inst);
        summary.has(AttrKind::NoUnwind) && summary.has(AttrKind::WillReturn)
    }
}
