//! Joins the copy of a callee to the place of its call: arguments, stack slots and returns.

use hone_edit::{Function, cfg};
use hone_ir::{Align, Attr, AttrKind, Block, Flags, Inst, Intrinsic, Position, Type, Value};
use smallvec::SmallVec;

use super::cost::Plan;
use super::transplant::{Copy, Exposed, transplant};
use super::{Callee, bundles, tail_calls, unwind};

/// Gives the new calls that are worth a look, and the block of the code after the call.
pub(super) fn splice<'a>(f: &mut Function<'a>, call: Inst, callee: &Callee<'a>, plan: &Plan) -> (Vec<Exposed>, Block) {
    let (head, location) = (f.body.block_of(call), f.body.location(call));
    let (arguments, mut slots) = pass_arguments(f, call, callee);
    let stack_type = Type::pointer(f.layout.alloca_address_space);
    let stack = plan
        .has_dynamic_allocas
        .then(|| f.before(call).intrinsic_call(Intrinsic::Stacksave, stack_type, Flags::NONE, &[]));
    let next = f.body.next_block(head);
    let mut copy = transplant(f, call, callee, plan, &arguments, next);
    copy.returns.retain(|&ret| !tail_calls::leaves_caller(f, call, callee, ret, copy.keeps_tails));
    if f.body.has_bundles(call) {
        let copies: Vec<Inst> = copy.blocks.iter().flat_map(|&block| f.body.insts(block)).collect();
        bundles::hand_down(f, call, &copies);
    }
    copy.unwinders.retain(|&inst| f.body.is_placed(inst));
    let is_unmarked =
        |&slot: &Inst| !f.body.users(slot).any(|user| f.body.intrinsic(user) == Some(Intrinsic::LifetimeStart));
    let can_be_marked = |&slot: &Inst| !f.memory().is_swift_error(slot.into());
    let unmarked: SmallVec<[Inst; 4]> = copy.slots.iter().copied().filter(is_unmarked).filter(can_be_marked).collect();
    let entry = f.body.entry();
    copy.slots.iter().rev().for_each(|&slot| f.move_slot(slot, Position::Start(entry)));
    for &slot in &unmarked {
        f.before(call).intrinsic_call(Intrinsic::LifetimeStart, Type::VOID, Flags::NONE, &[slot.into()]);
    }
    slots.extend(unmarked);
    for &ret in &copy.returns {
        let mut builder = f.at(Position::Before(ret)).with_location(location);
        let ends = slots
            .iter()
            .map(|&slot| (Intrinsic::LifetimeEnd, slot))
            .chain(stack.map(|it| (Intrinsic::Stackrestore, it)));
        ends.for_each(|(marker, pointer)| {
            _ = builder.intrinsic_call(marker, Type::VOID, Flags::NONE, &[pointer.into()])
        });
    }
    unwind::forward(f, call, &mut copy, stack);
    if f.body.unwind_target(call).is_some() {
        cfg::invoke_to_call(f.body, call);
    }
    bundles::detach_call(f, call);
    let tail = join(f, call, &copy, next);
    (copy.exposed, tail)
}

/// The values of the parameters, and the stack slots that hold copies for `byval` ones.
fn pass_arguments(
    f: &mut Function<'_>,
    call: Inst,
    callee: &Callee<'_>,
) -> (SmallVec<[Value; 8]>, SmallVec<[Inst; 4]>) {
    let mut arguments = SmallVec::<[Value; 8]>::from_slice(&f.body.call_args(call)[..callee.body.args().len()]);
    let (ctx, mut slots) = (f.ctx, SmallVec::new());
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attrs = ctx.param_attrs(f.module[callee.id].attrs(), index);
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
        f.body.set_call_attrs(
            copy,
            ctx.update_attrs(hone_ir::AttrList::EMPTY, |attrs| {
                *attrs.param_mut(0) = ctx.attr_set([Attr::align(align)])
            }),
        );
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
    if ty != Type::VOID {
        let result = match entries[..] {
            [] => f.ctx.poison(ty).into(),
            [(only, _)] => only,
            _ => cfg::new_phi(f.body, tail, ty, entries).into(),
        };
        f.body.replace_all_uses(call, result);
    }
    copy.returns.iter().for_each(|&ret| replace_by_jump(f, ret, tail));
    f.body.erase(call);
    cfg::set_successor(f.body, f.body.last(head).expect("the split left a jump"), 0, copy.blocks[0]);
    cfg::merge_blocks(f.body, head, copy.blocks[0]);
    tail
}
