//! Joins the copy of a callee to the place of its call: arguments, stack slots and returns.
//!
//! ```text
//! %r = call @g(%a)                      lifetime.start %slot      ; the alloca moves to the entry block
//! use %r                                ...
//!                                 =>    lifetime.end %slot; br %tail      ; for each ret
//! @g: %slot = alloca                    tail: %r = phi [%x, ..], [%y, ..]
//!     ...; ret %x; ...; ret %y          use %r
//! ```
//!
//! The markers end each slot's life where the callee's frame did, so that a call in a loop gets a fresh one each time.

use hone_edit::{Function, cfg};
use hone_ir::{Align, AttrKind, Block, Flags, Inst, Intrinsic, Position, Type, Value};
use smallvec::SmallVec;

use super::plan::Plan;
use super::transplant::{Copy, Exposed, transplant};
use super::{Callee, bundles, tail_calls, unwind};

/// Gives the new calls that are worth a look, and the block of the code after the call if that was split off.
pub(super) fn splice<'a>(
    f: &mut Function<'a>,
    call: Inst,
    callee: &Callee<'a>,
    plan: &Plan,
    closed_pads: &mut unwind::ClosedPads,
) -> (Vec<Exposed>, Option<Block>) {
    let (arguments, mut slots) = pass_arguments(f, call, callee);
    let stack_type = Type::pointer(f.layout.alloca_address_space);
    let stack = plan
        .has_dynamic_allocas
        .then(|| f.before(call).intrinsic_call(Intrinsic::Stacksave, stack_type, Flags::NONE, &[]));
    let head = f.body.block_of(call);
    let (before, next) = (f.body.prev(call), f.body.next_block(head));
    let mut copy = transplant(f, call, callee, plan, &arguments, next);
    copy.returns.retain(|&mut ret| !tail_calls::leaves_caller(f, call, callee, ret, copy.keeps_tails));
    if f.body.has_bundles(call) {
        let copies: Vec<Inst> = copy.blocks.iter().flat_map(|&block| f.body.insts(block)).collect();
        bundles::hand_down(f, call, &copies);
    }
    copy.unwinders.retain(|&inst| f.body.is_placed(inst));

    let first = f.body.inst_at(before.map_or(Position::Start(head), Position::After)).expect("the call follows");
    slots.extend(start_slots(f, call, &copy.slots, first));
    let ends = if copy.blocks.is_empty() { &[call][..] } else { &copy.returns };
    ends.iter().for_each(|&end| end_frame(f, call, &slots, stack, end));

    unwind::forward(f, call, &mut copy, stack, closed_pads);
    if f.body.unwind_target(call).is_some() {
        cfg::invoke_to_call(f.body, call);
    }
    if copy.blocks.is_empty() {
        replace_call(f, call, copy.result);
        return (copy.exposed, None);
    }
    bundles::detach_call(f, call);
    let tail = join(f, call, &copy, next);
    (copy.exposed, Some(tail))
}

/// Moves the callee's slots to the entry block. Those that have no markers start to live before `first`, and are
/// returned.
fn start_slots(f: &mut Function<'_>, call: Inst, slots: &[Inst], first: Inst) -> SmallVec<[Inst; 4]> {
    let needs_markers = |&slot: &Inst| {
        let is_marked = f.body.users(slot).any(|user| f.body.intrinsic(user) == Some(Intrinsic::LifetimeStart));
        !is_marked && !f.memory().is_swift_error(slot.into())
    };
    let unmarked: SmallVec<[Inst; 4]> = slots.iter().copied().filter(needs_markers).collect();
    let (entry, location) = (f.body.entry(), f.body.location(call));
    let mut builder = f.at(Position::Before(first)).with_location(location);
    for &slot in &unmarked {
        builder.intrinsic_call(Intrinsic::LifetimeStart, Type::VOID, Flags::NONE, &[slot.into()]);
    }
    slots.iter().rev().for_each(|&slot| f.move_slot(slot, Position::Start(entry)));
    unmarked
}

/// Frees the slots, and the variable arrays above `stack`, before `end`.
fn end_frame(f: &mut Function<'_>, call: Inst, slots: &[Inst], stack: Option<Inst>, end: Inst) {
    let location = f.body.location(call);
    let mut builder = f.at(Position::Before(end)).with_location(location);
    for &slot in slots {
        builder.intrinsic_call(Intrinsic::LifetimeEnd, Type::VOID, Flags::NONE, &[slot.into()]);
    }
    if let Some(stack) = stack {
        builder.intrinsic_call(Intrinsic::Stackrestore, Type::VOID, Flags::NONE, &[stack.into()]);
    }
}

/// There is no result if the callee never returns. In unreachable code it may be the call itself.
fn replace_call(f: &mut Function<'_>, call: Inst, result: Option<Value>) {
    let ty = f.body.ty(call);
    if ty != Type::VOID {
        let result = result.filter(|&result| result != call).unwrap_or_else(|| f.ctx.poison(ty).into());
        f.body.replace_all_uses(call, result);
    }
    f.body.erase(call);
}

/// The values of the parameters, and the stack slots that hold copies for `byval` ones.
fn pass_arguments(
    f: &mut Function<'_>,
    call: Inst,
    callee: &Callee<'_>,
) -> (SmallVec<[Value; 8]>, SmallVec<[Inst; 4]>) {
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(&f.body.call_args(call)[..callee.body.args().len()]);
    let (ctx, mut slots) = (f.ctx, SmallVec::new());
    let callee_attrs = &ctx[f.module[callee.id].attrs()];
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attrs = &ctx[callee_attrs.param(index)];
        let Some(ty) = attrs.ty(AttrKind::ByVal) else { continue };
        let align = attrs.align().unwrap_or(Align::ONE).max(f.layout.preferred_align(ty));
        let (entry, space) = (f.body.entry(), f.body.ty(*argument).address_space().unwrap_or(0));
        let slot = f.at(Position::Start(entry)).alloca(ty, align, space);
        let size = ctx.uint(Type::I64, f.layout.alloc_size(ty).unwrap_or(0));
        let mut builder = f.before(call);
        builder.intrinsic_call(Intrinsic::LifetimeStart, Type::VOID, Flags::NONE, &[slot.into()]);
        let copy = builder.intrinsic_call(
            Intrinsic::Memcpy,
            Type::VOID,
            Flags::NONE,
            &[slot.into(), *argument, size.into(), Value::FALSE],
        );
        f.set_argument_alignment(copy, 0, align);
        *argument = slot.into();
        slots.push(slot);
    }
    (arguments, slots)
}

pub(super) fn replace_by_jump(f: &mut Function<'_>, last: Inst, target: Block) {
    f.before(last).br(target);
    f.body.erase(last);
}

/// Puts the copy, which ends before `next`, in the place of the call.
fn join(f: &mut Function<'_>, call: Inst, copy: &Copy, next: Option<Block>) -> Block {
    let (head, ty) = (f.body.block_of(call), f.body.ty(call));
    let tail = cfg::split_before(f.body, f.body.next(call).expect("a call is no terminator"));
    f.body.place_block(tail, next);
    let entries: SmallVec<[(Value, Block); 2]> =
        copy.returns.iter().filter_map(|&ret| Some((*f.body.operands(ret).first()?, f.body.block_of(ret)))).collect();
    let result = match entries[..] {
        [] => None,
        [(only, _)] => Some(only),
        _ => Some(cfg::new_phi(f.body, tail, ty, entries).into()),
    };
    copy.returns.iter().for_each(|&ret| replace_by_jump(f, ret, tail));
    replace_call(f, call, result);
    cfg::set_successor(f.body, f.body.last(head).expect("the split left a jump"), 0, copy.blocks[0]);
    cfg::merge_blocks(f.body, head, copy.blocks[0]);
    tail
}
