//! Joins the copy of a callee to the place of its call: arguments, stack slots, returns and unwinding.

use hone_edit::{Function, cfg};
use hone_ir::{Align, Attr, AttrKind, Block, ConstKind, Flags, Inst, Intrinsic, Op, Position, TailKind, Type, Value};
use smallvec::SmallVec;

use super::cost::Plan;
use super::transplant::{Copy, transplant};
use super::{Callee, compatible};

/// Gives the new calls that are worth a look, and the block of the code after the call.
pub(super) fn splice<'a>(f: &mut Function<'a>, call: Inst, callee: &Callee<'a>, plan: &Plan) -> (Vec<Inst>, Block) {
    let (head, location) = (f.body.block_of(call), f.body.location(call));
    let (arguments, mut slots) = pass_arguments(f, call, callee);
    let stack_type = Type::pointer(f.layout.alloca_address_space);
    let stack = plan
        .has_dynamic_allocas
        .then(|| f.before(call).intrinsic_call(Intrinsic::Stacksave, stack_type, Flags::NONE, &[]));
    let next = f.body.next_block(head);
    let copy = transplant(f, call, callee, plan, &arguments, next);
    let is_unmarked =
        |&slot: &Inst| !f.body.users(slot).any(|user| f.body.intrinsic(user) == Some(Intrinsic::LifetimeStart));
    let can_be_marked = |&slot: &Inst| !f.memory().is_swift_error(slot.into());
    let unmarked: SmallVec<[Inst; 4]> = copy.slots.iter().copied().filter(is_unmarked).filter(can_be_marked).collect();
    let entry = f.body.entry();
    copy.slots.iter().rev().for_each(|&slot| f.body.place(slot, Position::Start(entry)));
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
    if let Some(pad) = f.body.unwind_target(call) {
        forward_unwinding(f, call, pad, &copy);
        cfg::invoke_to_call(f.body, call);
    }
    compatible::merge_headers(f, callee.id, callee.body);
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

/// What cannot be invoked does not unwind, whatever its attributes say.
fn can_be_invoked(f: &Function<'_>, call: Inst) -> bool {
    let callee = f.body.callee(call).and_then(Value::as_const).map(|callee| f.ctx.const_kind(callee));
    match (f.body.intrinsic(call), callee) {
        (Some(intrinsic), _) => intrinsic.can_be_invoked(),
        (_, Some(ConstKind::InlineAsm(asm))) => asm.can_unwind,
        (_, Some(ConstKind::Global(id))) => {
            f.module.name(id).strip_prefix(b"llvm.").is_none_or(|name| matches!(name, b"wasm.throw" | b"wasm.rethrow"))
        }
        _ => true,
    }
}

/// Leads every exception that leaves the copy to `pad`, where `invoke` unwinds.
fn forward_unwinding(f: &mut Function<'_>, invoke: Inst, pad: Block, copy: &Copy) {
    let landing = f.body.pad(pad).expect("an invoke unwinds to a pad");
    let is_resume = |&inst: &Inst| f.body.op(inst) == Op::Resume;
    let (resumes, others): (Vec<Inst>, Vec<Inst>) = copy.unwinders.iter().copied().partition(is_resume);
    for inst in others.into_iter().rev() {
        if let Op::LandingPad { cleanup } = f.body.op(inst) {
            for clause in f.body.operands(landing).to_vec() {
                if !f.body.operands(inst).contains(&clause) {
                    f.body.push_operand(inst, clause);
                }
            }
            f.body.set_op(
                inst,
                Op::LandingPad { cleanup: cleanup || f.body.op(landing) == Op::LandingPad { cleanup: true } },
            );
        } else if can_be_invoked(f, inst) {
            let (block, after) = (f.body.block_of(inst), f.body.next(inst).expect("a call is no terminator"));
            let normal = cfg::split_before(f.body, after);
            f.body.erase(f.body.last(block).expect("the split left a jump"));
            let mut operands = f.body.operands(inst).to_vec();
            operands.splice(operands.len() - 1..operands.len() - 1, [normal.into(), pad.into()]);
            f.body.update_call_site(inst, |site| (site.dests, site.tail) = (2, TailKind::None));
            f.body.set_flags(inst, Flags::NONE);
            f.body.set_op(inst, Op::Invoke(f.body.op(inst).call_site().expect("it is a call")));
            f.body.set_operands(inst, &operands);
            f.body.retain_metadata(inst, |kind| kind != hone_ir::MdKind::PROF);
            cfg::copy_incoming(f.body, pad, f.body.block_of(invoke), block);
        }
    }
    if resumes.is_empty() {
        return;
    }
    // A `resume` joins the pad's code after the `landingpad`.
    let rest = cfg::split_before(f.body, f.body.next(landing).expect("a pad is no terminator"));
    for own in cfg::phis_of(f.body, pad).into_iter().chain([landing]) {
        let merged = cfg::new_phi(f.body, rest, f.body.ty(own), []);
        f.body.replace_all_uses(own, merged);
        f.body.add_incoming(merged, own, pad);
        for &resume in &resumes {
            let value = if own == landing {
                f.body.operand(resume, 0)
            } else {
                cfg::incoming(f.body, own, f.body.block_of(invoke))
            };
            f.body.add_incoming(merged, value, f.body.block_of(resume));
        }
    }
    resumes.into_iter().for_each(|resume| replace_by_jump(f, resume, rest));
}

fn replace_by_jump(f: &mut Function<'_>, last: Inst, target: Block) {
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
    f.body.set_operand(f.body.last(head).expect("the split left a jump"), 0, copy.blocks[0]);
    cfg::merge_blocks(f.body, head, copy.blocks[0]);
    tail
}
