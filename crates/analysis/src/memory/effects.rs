//! Whether an instruction can read or write a location, or let another thread do so.

use hone_ir::{AttrKind, Inst, Intrinsic, MemoryEffects, MemoryLocation, ModRef, Op, Ordering, TailKind, Value};

use super::{Extent, Location, Memory, Object, Origin};

/// The size of `errno`. A larger access cannot be to it.
const ERRNO_BYTES: u64 = 4;

/// Which way an access passes another instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It moves up, or takes its result from an access above.
    Earlier,
    /// It moves down, or leaves its work to an access below.
    Later,
}

impl Direction {
    pub fn opposite(self) -> Direction {
        if self == Direction::Earlier { Direction::Later } else { Direction::Earlier }
    }
}

/// What other threads may do to shared memory at an operation with this ordering, as far as a passing access can tell.
fn synchronization(ordering: Ordering, direction: Direction) -> ModRef {
    match (ordering, direction) {
        (Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic, _) => ModRef::empty(),
        // They may write from then on, but an access below would race with that unless an acquire comes first.
        (Ordering::Release, Direction::Earlier) => ModRef::READ,
        (Ordering::Release, Direction::Later) => ModRef::all(),
        (Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst, _) => ModRef::all(),
    }
}

impl Memory<'_> {
    /// Whether the instruction may access the location in one of the `asked` ways, or let another thread do so, in the
    /// eyes of an access that passes it in `direction`. To free memory, or to start or end its lifetime, is to write it.
    pub fn affects(&self, inst: Inst, location: &Location, mut asked: ModRef, direction: Direction) -> bool {
        let may_end_object = || self.may_free(inst) || self.body.is_lifetime_marker(inst);
        if location.is_constant && (self.is_steady(location, direction) || !may_end_object()) {
            asked -= ModRef::WRITE;
        }
        let (own, orderings) = match self.body.op(inst) {
            _ if asked.is_empty() => return false,
            Op::Load(access) if access.is_unordered() => (ModRef::READ, [Ordering::NotAtomic; 2]),
            Op::Store(access) if access.is_unordered() => (ModRef::WRITE, [Ordering::NotAtomic; 2]),
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) => (ModRef::all(), [access.ordering; 2]),
            Op::CmpXchg { access, failure, .. } => (ModRef::all(), [access.ordering, failure]),
            Op::Fence(ordering, _) => (ModRef::empty(), [ordering; 2]),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return self.call_affects(inst, location, asked, direction),
            Op::VaArg | Op::CatchPad | Op::CatchRet => return true,
            _ => return false,
        };
        let ordered = synchronization(orderings[0], direction) | synchronization(orderings[1], direction);
        // A release orders the accesses above it for any thread that gets the object afterwards, however it does.
        let is_seen = |object: Object| match direction {
            _ if object.origin == Origin::Exclusive => true,
            Direction::Later if orderings[0] != Ordering::Acquire => !self.never_escapes(object),
            _ => self.has_escaped(object, inst),
        };
        let overlaps = || self.location(inst).is_some_and(|own| self.may_overlap(location, &own));
        own.intersects(asked) && overlaps() || ordered.intersects(asked) && location.objects().any(is_seen)
    }

    /// Whether a read of the location can pass any instruction in this direction.
    #[inline]
    pub fn is_steady(&self, location: &Location, direction: Direction) -> bool {
        // Metadata calls memory constant only as long as it exists.
        let lasts = || location.objects().all(|object| self.is_constant_object(object));
        location.is_constant && (direction == Direction::Earlier || lasts())
    }

    /// Whether code that is handed nothing may reach the location at `point`.
    fn is_shared(&self, location: &Location, point: Inst) -> bool {
        location.objects().any(|object| object.value == point || self.has_escaped(object, point))
    }

    /// Whether a call may acquire or release. An ordered access counts as both reading and writing, so that takes a
    /// place where it may do both, though perhaps only a lock that it is handed.
    pub fn may_synchronize(&self, call: Inst) -> bool {
        self.synchronizes(call, self.module.call_effects(self.body, call))
    }

    fn synchronizes(&self, call: Inst, effects: MemoryEffects) -> bool {
        let has = |kind: AttrKind| self.module.call_has(self.body, call, kind);
        let updates = |location: MemoryLocation| effects.at(location) == ModRef::all();
        if updates(MemoryLocation::Other) {
            return !has(AttrKind::NoSync);
        }
        // `readonly` and `writeonly` do not help: LLVM gives them to a parameter whose accesses are ordered.
        let may_be_lock = |&argument: &Value| {
            self.ctx.scalar(self.body.ty(argument)).is_pointer()
                && self.is_shared(&self.locate(argument, Extent::Anywhere), call)
        };
        let is_handed_lock = || updates(MemoryLocation::Arguments) && self.body.call_args(call).iter().any(may_be_lock);
        // The locks of an allocator order nothing that a program can rely on, since its calls may be removed.
        self.body.intrinsic(call).is_none()
            && (updates(MemoryLocation::Inaccessible) || is_handed_lock())
            && !has(AttrKind::NoSync)
            && !has(AttrKind::AllocKind)
            && self.library_call(call).is_none()
    }

    /// Whether another thread may get at the location because a call acquires or releases.
    fn is_handed_over(&self, call: Inst, effects: MemoryEffects, location: &Location, direction: Direction) -> bool {
        let is_seen = |object: Object| match (direction, object.origin) {
            (Direction::Earlier, _) => self.has_escaped(object, call),
            // What the caller does with it comes after all that this function does.
            (Direction::Later, Origin::Exclusive) => self.escapes_within(object),
            (Direction::Later, _) => !self.never_escapes(object),
        };
        effects.may_write() && location.objects().any(is_seen) && self.synchronizes(call, effects)
    }

    fn call_affects(&self, call: Inst, location: &Location, mut asked: ModRef, direction: Direction) -> bool {
        let body = self.body;
        match body.intrinsic(call) {
            Some(Intrinsic::Assume | Intrinsic::NoaliasScopeDecl) => return false,
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                return !self.scopes_differ(location, body.attachments(call))
                    && self.may_overlap(location, &self.locate(body.operand(call, 0), Extent::Anywhere));
            }
            // They count as writing only to keep their place.
            Some(Intrinsic::Guard | Intrinsic::InvariantStart) => asked &= ModRef::READ,
            Some(Intrinsic::Stackrestore) => {
                let may_be_released = |object: Object| {
                    object.origin == Origin::Stack && !object.value.as_inst().is_none_or(|it| self.is_static_slot(it))
                };
                if location.objects().any(may_be_released) {
                    return true;
                }
            }
            _ => {}
        }
        if asked.is_empty() || self.scopes_differ(location, body.attachments(call)) {
            return false;
        }
        let effects = self.module.call_effects(body, call);
        let lies_on = |origin: Origin| location.objects().all(|object| object.origin == origin);
        let hidden = self.hidden_variables(location);
        if hidden.is_some_and(|variables| self.spares(call, variables, asked)) {
            return self.affects_through_arguments(call, effects.at(MemoryLocation::Arguments), location, asked);
        }
        let mut elsewhere = effects.at(MemoryLocation::Other);
        let is_own = hidden.is_some() || lies_on(Origin::Stack) || lies_on(Origin::Heap);
        if !is_own && location.extent.exact().is_none_or(|size| size <= ERRNO_BYTES) {
            elsewhere |= effects.at(MemoryLocation::Errno);
        }
        let is_tail = || body.call_site(call).is_some_and(|site| site.tail == TailKind::Tail);
        let is_in_frame = || lies_on(Origin::Stack) && location.objects().all(|object| object.value.as_arg().is_none());
        // A `tail` call promises not to access the slots of its caller.
        let is_reached = elsewhere.intersects(asked) && self.is_shared(location, call) && !(is_in_frame() && is_tail());
        if is_reached || self.is_handed_over(call, effects, location, direction) {
            let is_writable = |object: Object| object.value == call || self.has_escaped_for_writing(object, call);
            // What the call keeps of an argument it may use in any way that the argument's own attributes allow.
            return asked != ModRef::WRITE
                || direction == Direction::Later
                || location.objects().any(is_writable)
                || self.affects_through_arguments(call, ModRef::all(), location, asked);
        }
        // An allocation gives its object its first contents.
        if asked.contains(ModRef::WRITE) && effects.may_write() && location.objects().any(|own| own.value == call) {
            return true;
        }
        self.affects_through_arguments(call, effects.at(MemoryLocation::Arguments), location, asked)
    }

    #[inline]
    fn affects_through_arguments(
        &self,
        call: Inst,
        through_arguments: ModRef,
        location: &Location,
        asked: ModRef,
    ) -> bool {
        let body = self.body;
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
