//! Whether an instruction can read or write a location.

use hone_ir::{AttrKind, Inst, Intrinsic, MemoryLocation, ModRef, Op, Ordering, TailKind};

use super::{Extent, Location, Memory, Origin};

/// What other threads may do to shared memory at an operation with this ordering.
fn synchronization(ordering: Ordering) -> ModRef {
    match ordering {
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => ModRef::empty(),
        Ordering::Release => ModRef::READ,
        Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst => ModRef::all(),
    }
}

impl Memory<'_> {
    /// Whether the instruction may access the location in one of the `asked` ways, or let another thread do so. To free
    /// memory, or to start or end its lifetime, is to write it.
    pub fn affects(&self, inst: Inst, location: &Location, mut asked: ModRef) -> bool {
        if location.is_constant {
            asked -= ModRef::WRITE;
        }
        let (own, ordered) = match self.body.op(inst) {
            _ if asked.is_empty() => return false,
            Op::Load(access) if access.is_unordered() => (ModRef::READ, ModRef::empty()),
            Op::Store(access) if access.is_unordered() => (ModRef::WRITE, ModRef::empty()),
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) => {
                (ModRef::all(), synchronization(access.ordering))
            }
            Op::CmpXchg { access, failure, .. } => {
                (ModRef::all(), synchronization(access.ordering) | synchronization(failure))
            }
            Op::Fence(ordering, _) => (ModRef::empty(), synchronization(ordering)),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return self.call_affects(inst, location, asked),
            Op::VaArg | Op::CatchPad | Op::CatchRet => return true,
            _ => return false,
        };
        own.intersects(asked) && self.location(inst).is_some_and(|own| self.may_overlap(location, &own))
            || ordered.intersects(asked)
                && (location.objects().any(|object| object.origin == Origin::Exclusive)
                    || self.is_shared(location, inst))
    }

    /// Whether code that is handed nothing may reach the location at `point`.
    fn is_shared(&self, location: &Location, point: Inst) -> bool {
        location.objects().any(|object| object.value == point || self.has_escaped(object, point))
    }

    fn call_affects(&self, call: Inst, location: &Location, mut asked: ModRef) -> bool {
        let body = self.body;
        match body.intrinsic(call) {
            Some(Intrinsic::Assume | Intrinsic::NoaliasScopeDecl) => return false,
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                return !self.scopes_differ(location, body.attachments(call))
                    && self.may_overlap(location, &self.locate(body.operand(call, 0), Extent::Anywhere));
            }
            Some(Intrinsic::Guard | Intrinsic::InvariantStart) => asked &= ModRef::READ,
            Some(Intrinsic::Stackrestore) => {
                let is_static = |slot: Inst| {
                    body.block_of(slot) == body.entry()
                        && self.alloca_size(slot).is_some()
                        && matches!(body.op(slot), Op::Alloca { inalloca: false, .. })
                };
                let may_be_released = |object: super::Object| {
                    object.origin == Origin::Stack && !object.value.as_inst().is_none_or(is_static)
                };
                if location.objects().any(may_be_released) {
                    return true;
                }
            }
            _ => {}
        }
        if self.scopes_differ(location, body.attachments(call)) {
            return false;
        }
        let effects = self.module.call_effects(body, call);
        let lies_on = |origin: Origin| location.objects().all(|object| object.origin == origin);
        let mut elsewhere = effects.at(MemoryLocation::Other);
        if !lies_on(Origin::Stack) && !lies_on(Origin::Heap) && location.extent.exact().is_none_or(|size| size <= 4) {
            elsewhere |= effects.at(MemoryLocation::Errno);
        }
        let is_tail = || body.call_site(call).is_some_and(|site| site.tail == TailKind::Tail);
        let is_in_frame = || lies_on(Origin::Stack) && location.objects().all(|object| object.value.as_arg().is_none());
        if elsewhere.intersects(asked) && self.is_shared(location, call) && !(is_in_frame() && is_tail()) {
            return true;
        }
        // An allocation gives its object its first contents.
        if asked.contains(ModRef::WRITE) && effects.may_write() && location.objects().any(|own| own.value == call) {
            return true;
        }
        let through_arguments = effects.at(MemoryLocation::Arguments);
        body.call_args(call).iter().enumerate().any(|(index, &argument)| {
            self.ctx.scalar(body.ty(argument)).is_pointer()
                && self.argument_access(call, index, through_arguments).intersects(asked)
                && self.may_overlap(location, &self.argument_location(call, index))
        })
    }

    /// What a call may do through one argument, given what it may do through any.
    pub fn argument_access(&self, call: Inst, index: usize, mut access: ModRef) -> ModRef {
        for attrs in self.module.call_param_attrs(self.body, call, index) {
            // The copy is made whatever the callee does.
            if attrs.has(AttrKind::ByVal) {
                return ModRef::READ;
            }
            if attrs.has(AttrKind::ReadOnly) || attrs.has(AttrKind::ReadNone) {
                access -= ModRef::WRITE;
            }
            if attrs.has(AttrKind::WriteOnly) || attrs.has(AttrKind::ReadNone) {
                access -= ModRef::READ;
            }
        }
        access
    }

    /// What a call may access through a pointer argument.
    pub fn argument_location(&self, call: Inst, index: usize) -> Location {
        use Intrinsic::*;
        let args = self.body.call_args(call);
        let lanes_of = |ty| self.layout.store_size(ty).map_or(Extent::Onwards, Extent::AtMost);
        let extent = match self.body.intrinsic(call) {
            Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
            | Some(MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic) => {
                let extent = self.ctx.as_u64(args[2]).map_or(Extent::Onwards, Extent::Exactly);
                return self.locate_for(call, args[index], extent);
            }
            Some(MaskedLoad) if index == 0 => lanes_of(self.body.ty(call)),
            Some(MaskedStore) if index == 1 => lanes_of(self.body.ty(args[0])),
            Some(MemsetPattern) if index == 0 => Extent::Onwards,
            _ => {
                let copied = self.ctx.param_attrs(self.body.call_attrs(call), index).ty(AttrKind::ByVal);
                copied.and_then(|ty| self.layout.alloc_size(ty)).map_or(Extent::Anywhere, Extent::AtMost)
            }
        };
        self.locate(args[index], extent)
    }
}
