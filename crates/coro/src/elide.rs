//! `coro-elide`: puts the frame of an inlined ramp on the stack if the function is sure to destroy it.
//!
//! ```text
//! %id = call token @llvm.coro.id(.., ptr @f.parts)         %h = alloca [48 x i8]
//! %allocates = call i1 @llvm.coro.alloc(token %id)         ; false
//! %h = call ptr @llvm.coro.begin(token %id, ptr %new)  =>
//! %resume = call ptr @llvm.coro.subfn.addr(ptr %h, i8 0)   ; @f.resume
//! %destroy = call ptr @llvm.coro.subfn.addr(ptr %h, i8 1)  ; @f.cleanup
//! ```
//!
//! That is right if every path from the `llvm.coro.begin` destroys or frees the frame before the function is left or
//! makes the next one. The cleanup part destroys without freeing.

use hone_edit::{Function, require};
use hone_ir::{
    Align, AttrKind, AttrSetData, Body, Flags, GlobalId, Inst, Intrinsic, Op, Position, Set, TailKind, Type, Value,
};

use crate::abi::Part;
use crate::intrinsics::{ID_PARTS, calls_of, calls_on};
use crate::outcomes::targets_on_entry;

/// A larger frame could overflow a stack that the program fits in.
const MAX_FRAME_BYTES: u64 = 8192;

/// The table that an `llvm.coro.id` names once its coroutine is split.
pub struct Parts {
    pub resume: GlobalId,
    pub destroy: GlobalId,
    /// `None` if the frame is always allocated.
    cleanup: Option<GlobalId>,
}

impl Parts {
    pub fn of(f: &Function<'_>, id: Inst) -> Option<Parts> {
        let table = f.module.constant_initializer(f.ctx.as_global(f.body.operand(id, ID_PARTS))?)?;
        let part = |part: Part| f.ctx.as_global(f.ctx.member(table, part as u64)?);
        Some(Parts { resume: part(Part::Resume)?, destroy: part(Part::Destroy)?, cleanup: part(Part::Cleanup) })
    }

    fn frame_attrs<'a>(&self, f: &Function<'a>) -> &'a AttrSetData {
        f.ctx.param_attrs(f.module[self.resume].attrs(), 0)
    }

    /// The size and alignment of the frame, if the ramp can do without allocating it.
    fn frame_to_elide(&self, f: &Function<'_>, id: Inst) -> Option<(u64, Align)> {
        let attrs = self.frame_attrs(f);
        let size = attrs.int(AttrKind::Dereferenceable).filter(|&size| fits_on_stack(f, size))?;
        require(self.cleanup.is_some() && !calls_on(f.body, id, Intrinsic::CoroAlloc).is_empty())?;
        Some((size, attrs.align()?))
    }
}

/// `coro-annotation-elide`: for the frames that the front end promises not to outlive the coroutine that awaits them.
pub fn elide_annotated(f: &mut Function<'_>) {
    for id in calls_of(f.body, Intrinsic::CoroId) {
        if let (Some(parts), &[begin]) = (Parts::of(f, id), &calls_on(f.body, id, Intrinsic::CoroBegin)[..])
            && f.attrs().has(AttrKind::PresplitCoroutine)
            && f.module.call_has(f.body, begin, AttrKind::CoroElideSafe)
            && let Some(frame) = parts.frame_to_elide(f, id)
        {
            elide_frame(f, id, begin, &parts, frame);
        }
    }
}

/// Even a frame that stays on the heap has its resume part called directly.
pub fn elide(f: &mut Function<'_>) {
    for id in calls_of(f.body, Intrinsic::CoroId) {
        let Some(parts) = Parts::of(f, id) else { continue };
        let begins = calls_on(f.body, id, Intrinsic::CoroBegin);
        if let [begin] = begins[..]
            && let Some(frame) = parts.frame_to_elide(f, id)
            && is_destroyed_in_time(f, id, begin, &parts)
        {
            elide_frame(f, id, begin, &parts, frame);
        }
        // The destroy part would free a frame that a caller may yet elide.
        for begin in begins {
            devirtualize(f, begin, Part::Resume, parts.resume);
        }
    }
}

/// The calls that ask a handle for one of its parts.
fn requests(f: &Function<'_>, begin: Inst, part: Part) -> Vec<Inst> {
    let mut calls = calls_on(f.body, begin, Intrinsic::CoroSubfnAddr);
    calls.retain(|&call| Part::asked_by(f, call) == Some(part));
    calls
}

/// Answers each request for a part with its function.
pub fn devirtualize(f: &mut Function<'_>, begin: Inst, part: Part, function: GlobalId) {
    for request in requests(f, begin, part) {
        f.body.replace(request, f.module.address(function));
        f.count("parts found");
    }
}

/// The calls that destroy a frame by its very handle.
fn destroys(f: &Function<'_>, begin: Inst) -> Vec<Inst> {
    let mut calls = Vec::new();
    for request in requests(f, begin, Part::Destroy) {
        let calls_it = |&user: &Inst| f.body.callee(user) == Some(request.into());
        calls.extend(f.body.users(request).filter(calls_it).filter(|&call| f.body.call_args(call) == [begin]));
    }
    calls
}

fn is_destroyed_in_time(f: &Function<'_>, id: Inst, begin: Inst, parts: &Parts) -> bool {
    let destroys = destroys(f, begin);
    // To jump past a destructor is undefined. Without one, someone else may destroy the frame after a `longjmp`.
    let survives_no_jump = |life: Life| !life.may_jump || life.ends_on_unwinding || !is_shared(f, begin, parts);
    !destroys.is_empty() && Life::of(f, id, begin, &destroys).is_some_and(survives_no_jump)
}

fn elide_frame(f: &mut Function<'_>, id: Inst, begin: Inst, parts: &Parts, (size, align): (u64, Align)) {
    let destroys = destroys(f, begin);
    devirtualize(f, begin, Part::Resume, parts.resume);
    devirtualize(f, begin, Part::Destroy, parts.cleanup.expect("the frame can be elided"));
    let slot = move_to_stack(f, id, begin, size, align);
    for destroy in destroys {
        let after = match f.body.normal_target(destroy) {
            Some(block) => f.body.single_predecessor(block).and_then(|_| f.body.first_insertion(block)),
            None => Some(Position::After(destroy)),
        };
        if let Some(position) = after {
            f.at(position).intrinsic_call(Intrinsic::LifetimeEnd, Type::VOID, Flags::NONE, &[slot.into()]);
        }
    }
}

pub fn fits_on_stack(f: &Function<'_>, size: u64) -> bool {
    size <= MAX_FRAME_BYTES && f.layout.alloca_address_space == 0
}

/// Whether code that this function does not call with the handle may have it.
fn is_shared(f: &Function<'_>, begin: Inst, parts: &Parts) -> bool {
    let is_request = |callee: Value| {
        f.body.intrinsic(callee) == Some(Intrinsic::CoroSubfnAddr) && f.body.operand(callee, 0) == begin
    };
    let enters_it =
        |user: Inst| f.body.callee(user).is_some_and(is_request) || f.body.called_global(user) == Some(parts.resume);
    !parts.frame_attrs(f).captures().1.is_empty() || f.memory().is_captured(begin.into(), enters_it)
}

/// What happens between the making of a frame and its end.
#[derive(Default)]
struct Life {
    /// Whether a call in between may `longjmp`.
    may_jump: bool,
    /// Whether a landing pad leads to its destruction.
    ends_on_unwinding: bool,
}

impl Life {
    /// `None` if the frame may outlive the function, or still be in use when the next one is made.
    fn of(f: &Function<'_>, id: Inst, begin: Inst, destroys: &[Inst]) -> Option<Life> {
        let body = &*f.body;
        let frees = calls_on(body, id, Intrinsic::CoroFree);
        let mut life = Life::default();
        let mut seen = Set::default();
        let mut pending = vec![(body.next(begin)?, false)];
        'paths: while let Some((first, is_unwinding)) = pending.pop() {
            for inst in std::iter::successors(Some(first), |&inst| body.next(inst)) {
                if destroys.contains(&inst) {
                    // A tail call would come after the end of the slot.
                    require(!body.is_must_tail(inst))?;
                    life.ends_on_unwinding |= is_unwinding;
                    continue 'paths;
                }
                if frees.contains(&inst) {
                    continue 'paths;
                }
                let unwinds_out = f.module.may_throw(body, inst) && !always_lands(body, inst);
                require(inst != begin && body.op(inst) != Op::Ret && !unwinds_out)?;
                life.may_jump |= body.intrinsic(inst).is_none() && f.module.may_leave(body, inst);
            }
            // A coroutine keeps its slots when it suspends, so the return that follows does not count.
            let block = body.block_of(first);
            for next in targets_on_entry(f, block).unwrap_or_else(|| body.successors(block).collect()) {
                let is_unwinding = is_unwinding || body.pad(next).is_some();
                if seen.insert((next, is_unwinding)) {
                    pending.push((body.first(next)?, is_unwinding));
                }
            }
        }
        Some(life)
    }
}

/// Whether every exception from an instruction comes to a pad of the function.
fn always_lands(body: &Body, inst: Inst) -> bool {
    let Some(pad) = body.unwind_target(inst).and_then(|block| body.pad(block)) else { return false };
    match body.def(pad) {
        (Op::LandingPad { cleanup }, clauses) => {
            cleanup || clauses.iter().any(|&clause| body.ty(clause).is_pointer() && body.ctx().is_zero(clause))
        }
        _ => true,
    }
}

/// Gives the frame a stack slot, and tells the ramp to neither allocate nor free.
pub fn move_to_stack(f: &mut Function<'_>, id: Inst, begin: Inst, size: u64, align: Align) -> Inst {
    let ty = f.ctx.array_type(Type::I8, size);
    let entry = f.body.entry();
    let slot = f.at(Position::Start(entry)).alloca(ty, align, 0);
    f.before(begin).intrinsic_call(Intrinsic::LifetimeStart, Type::VOID, Flags::NONE, &[slot.into()]);
    f.body.replace(begin, slot);
    for call in calls_on(f.body, id, Intrinsic::CoroAlloc) {
        f.body.replace(call, Value::FALSE);
    }
    for call in calls_on(f.body, id, Intrinsic::CoroFree) {
        f.body.replace(call, f.ctx.zero(Type::PTR));
    }
    f.body.replace(id, f.ctx.zero(Type::TOKEN));
    // `tail` promises that the callee stays off this function's stack.
    let is_tail = |&inst: &Inst| f.body.call_site(inst).is_some_and(|site| site.tail == TailKind::Tail);
    for call in f.body.all_insts().filter(is_tail).collect::<Vec<_>>() {
        f.body.update_call_site(call, |site| site.tail = TailKind::None);
    }
    f.count("frames elided");
    slot
}
