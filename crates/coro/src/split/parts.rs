//! Makes the ramp and the parts out of the body in which the frame was built.

use hone_edit::{Function, Keep, cfg};
use hone_ir::{
    Attr, AttrKind, AttrListData, Block, Body, ComdatId, Flags, FunctionHeader, Global, GlobalId, GlobalKind, Inst,
    IntPredicate, Intrinsic, Linkage, Md, MdKind, Op, Position, TailKind, Type, UnnamedAddr, Value,
};

use super::flow::is_end;
use super::prune::prune;
use super::suspensions::Suspension;
use super::{Coroutine, debug};
use crate::abi::{self, Part};
use crate::cleanup::commit_to_allocation;
use crate::early::without_false_promises;
use crate::intrinsics::{ID_FUNCTION, ID_PARTS, ID_PROMISE, calls_of, erase_calls, replace_calls};
use crate::{elide, outcomes};

pub fn split_off(f: &mut Function<'_>, coroutine: &Coroutine) {
    let Coroutine { shape, suspensions, frame, .. } = coroutine;
    for operand in [ID_PROMISE, ID_FUNCTION] {
        f.change_operand(shape.id, operand, f.ctx.zero(Type::PTR), Keep::NOTHING);
    }
    if let Some(promise) = shape.promise {
        f.erase_if_dead(promise);
    }
    let anchor = debug::describe_frame(f, coroutine);

    // A coroutine that never suspends needs no parts, and its frame ends with the ramp.
    let is_optimized = !f.attrs().has(AttrKind::OptNone);
    let can_use_stack = shape.can_skip_allocation && elide::fits_on_stack(f, frame.size);
    if suspensions.is_empty() && is_optimized && can_use_stack {
        finish_ramp(f, coroutine);
        elide::move_to_stack(f, shape.id, shape.begin, frame.size, frame.align);
        return prune(f, coroutine.old_blocks);
    }

    let may_be_inlined = may_be_inlined(f);
    // In the comdat, the linker drops the parts with their ramp, but no other function may name them.
    let comdat = f.header.comdat.filter(|_| !may_be_inlined);
    let mut add = |part: Part, destroy: Option<GlobalId>| {
        let body = body_of_part(f, coroutine, part, destroy, anchor);
        add_part(f, coroutine, part, body, comdat)
    };
    let destroy = add(Part::Destroy, None);
    let cleanup = (may_be_inlined && shape.can_skip_allocation).then(|| add(Part::Cleanup, None));
    let resume = add(Part::Resume, cleanup.and(Some(destroy)));

    let addresses: Vec<_> = [resume, destroy].into_iter().chain(cleanup).map(|id| f.module.address(id)).collect();
    fill_header(f, coroutine, &addresses.iter().map(|&it| it.into()).collect::<Vec<_>>());
    finish_ramp(f, coroutine);
    if may_be_inlined {
        let table = f.ctx.aggregate(f.ctx.array_type(Type::PTR, addresses.len() as u64), &addresses);
        let name = [f.module.name(f.id), b".parts"].concat();
        let table = f.module.add_private_constant(f.id, &name, table, f.layout.abi_align(Type::PTR));
        f.change_operand(shape.id, ID_PARTS, f.module.address(table), Keep::NOTHING);
        f.change_operand(shape.id, ID_FUNCTION, f.module.address(f.id), Keep::NOTHING);
    } else {
        commit_to_allocation(f, shape.id);
    }
    prune(f, coroutine.old_blocks);
}

fn may_be_inlined(f: &Function<'_>) -> bool {
    !f.attrs().has(AttrKind::NoInline) && f.layout.global_address_space == 0 && !names_private_part(f)
}

/// Whether the body names a local symbol of a comdat, which only that comdat may do.
fn names_private_part(f: &Function<'_>) -> bool {
    f.body.references().iter().any(|it| !f.module.can_name_anywhere(f.module.address(it.global)))
}

/// `parts` are in the order of [`Part`].
fn fill_header(f: &mut Function<'_>, coroutine: &Coroutine, parts: &[Value]) {
    let shape = &coroutine.shape;
    let location = f.body.location(shape.begin);
    let mut builder = f.at(Position::After(shape.begin)).with_location(location);
    abi::store_part(&mut builder, shape.frame(), Part::Resume, parts[Part::Resume as usize]);
    let mut destroy = parts[Part::Destroy as usize];
    if let Some(&cleanup) = parts.get(Part::Cleanup as usize) {
        let allocates = builder.intrinsic_call(Intrinsic::CoroAlloc, Type::I1, Flags::NONE, &[shape.id.into()]);
        destroy = builder.select(allocates.into(), destroy, cleanup);
    }
    abi::store_part(&mut builder, shape.frame(), Part::Destroy, destroy);
}

fn finish_ramp(f: &mut Function<'_>, coroutine: &Coroutine) {
    always_suspend(f, &coroutine.suspensions);
    replace_calls(f.body, Intrinsic::CoroIsInRamp, |_, _| Value::TRUE);
    erase_calls(f, Intrinsic::CoroEnd);
    // Callers test a handle before they destroy it. The ramp may be inlined, so it loses `noduplicate`.
    let result = f.ctx.attr_set([Attr::Flag(AttrKind::NonNull)]);
    f.body.set_call_attrs(coroutine.shape.begin, f.ctx.attr_list(AttrListData { result, ..AttrListData::default() }));
}

fn always_suspend(f: &mut Function<'_>, suspensions: &[Suspension]) {
    for suspension in suspensions {
        cfg::set_terminator(f.body, suspension.fork, Op::Br, &[suspension.suspended.into()]);
    }
}

/// With `destroy`, the part frees only a frame that has this for its destroy part.
fn body_of_part(
    f: &mut Function<'_>,
    coroutine: &Coroutine,
    part: Part,
    destroy: Option<GlobalId>,
    anchor: Option<Inst>,
) -> Box<Body> {
    let mut body = Box::new(f.body.clone());
    let mut copy = Function::new(f.module, f.id, &mut body);
    enter_at_landings(&mut copy, coroutine, part, anchor);
    lower_for_part(&mut copy, coroutine, part, destroy);
    prune(&mut copy, coroutine.old_blocks);
    let prelude: Vec<Inst> = copy.body.insts_backwards(copy.body.entry()).collect();
    for inst in prelude {
        copy.erase_if_dead(inst);
    }
    drop(copy);

    // The frame is a part's only parameter.
    let mut is_kept = vec![false; body.args().len()];
    for arg in body.args() {
        body.replace_all_uses(arg, f.ctx.poison(body.ty(arg)));
    }
    is_kept.push(true);
    let parameter = body.push_arg(Type::PTR);
    replace_calls(&mut body, Intrinsic::CoroFrame, |_, _| parameter);
    body.retain_args(&is_kept);
    if body.has_names() {
        body.set_name(Value::arg(0), b"frame");
    }
    body
}

fn add_part(
    f: &mut Function<'_>,
    coroutine: &Coroutine,
    part: Part,
    mut body: Box<Body>,
    comdat: Option<ComdatId>,
) -> GlobalId {
    let name = [f.module.name(f.id), part.suffix().as_bytes()].concat();
    let mut global = header_of_part(f, coroutine, &name);
    global.comdat = comdat;
    let subprogram = debug::subprogram_of_part(f, &name, &mut body);
    global.attachments = f.ctx.with_attachment(global.attachments, MdKind::DBG, subprogram);
    let id = f.module.add_local(f.id, global);
    f.parts.push((id, body));
    id
}

/// Makes the entry block go on at the landing that the frame names. An `llvm.coro.frame` stands in for the parameter.
fn enter_at_landings(f: &mut Function<'_>, coroutine: &Coroutine, part: Part, anchor: Option<Inst>) {
    let Coroutine { shape, suspensions, frame, fields, .. } = coroutine;
    let (ctx, layout) = (f.ctx, f.layout);
    let entry = f.body.entry();
    let jump = f.body.terminator(entry).expect("the block has a terminator");
    f.body.set_location(jump, debug::entry_location(f));
    let stand_in = f.before(jump).intrinsic_call(Intrinsic::CoroFrame, Type::PTR, Flags::NONE, &[]);
    f.body.replace_all_uses(shape.begin, stand_in);
    for &(old, offset) in fields {
        let new = abi::field(&mut f.at(Position::Before(jump)), stand_in.into(), offset);
        f.body.take_name(new, old);
        f.body.replace_all_uses(old, new);
    }
    if let Some(anchor) = anchor {
        f.at(Position::Before(jump)).store(stand_in.into(), anchor.into(), abi::pointer_access(layout));
    }
    debug::declare_at(f, jump, &coroutine.flow);

    let is_complete = f.attrs().has(AttrKind::CoroDestroyOnlyWhenComplete);
    let can_enter = |suspension: &Suspension| match part {
        Part::Resume => !suspension.is_final,
        Part::Destroy | Part::Cleanup => suspension.is_final || !is_complete,
    };
    let entered = suspensions.iter().enumerate().filter(|it| can_enter(it.1));
    let landings: Vec<(usize, Block)> = entered.map(|(number, it)| (number, it.landing)).collect();
    match (&landings[..], frame.index) {
        ([], _) => cfg::set_terminator(f.body, entry, Op::Unreachable, &[]),
        ([(_, first), others @ ..], Some((offset, ty))) if !others.is_empty() => {
            let mut builder = f.before(jump);
            let field = abi::field(&mut builder, stand_in.into(), offset);
            let access = frame.index_access(layout, offset, ty);
            let mut operands: Vec<Value> = vec![builder.load(ty, field, access).into(), (*first).into()];
            for &(number, landing) in others {
                operands.extend([Value::from(ctx.uint(ty, number as u64)), landing.into()]);
            }
            cfg::set_terminator(f.body, entry, Op::Switch, &operands)
        }
        ([(_, only), ..], _) => cfg::set_terminator(f.body, entry, Op::Br, &[(*only).into()]),
    };
}

/// Puts in what the part knows, and makes it return where the coroutine ends or hands over.
fn lower_for_part(f: &mut Function<'_>, coroutine: &Coroutine, part: Part, destroy: Option<GlobalId>) {
    let ctx = f.ctx;
    let null = ctx.zero(Type::PTR);
    always_suspend(f, &coroutine.suspensions);
    let how = ctx.uint(Type::I8, if part == Part::Resume { outcomes::RESUMED } else { outcomes::DESTROYED });
    replace_calls(f.body, Intrinsic::CoroSuspend, |_, _| how.into());
    replace_calls(f.body, Intrinsic::CoroIsInRamp, |_, _| Value::FALSE);
    replace_calls(f.body, Intrinsic::CoroAlloc, |_, _| ctx.bool(Type::I1, part != Part::Cleanup).into());

    let frame = calls_of(f.body, Intrinsic::CoroFrame).pop().expect("the entry block has the stand-in");
    for free in calls_of(f.body, Intrinsic::CoroFree) {
        let mut allocation = if part == Part::Cleanup { null.into() } else { f.body.operand(free, 1) };
        // A coroutine that runs off its end frees itself, and has one resume part for both kinds of frame.
        if let Some(destroy) = destroy.map(|id| f.module.address(id)) {
            let mut builder = f.before(free);
            let own = abi::load_part(&mut builder, frame.into(), Part::Destroy);
            let is_allocated = builder.icmp(IntPredicate::Eq, own, destroy);
            allocation = builder.select(is_allocated, allocation, null);
        }
        f.body.replace(free, allocation);
    }

    for transfer in coroutine.suspensions.iter().filter_map(|it| it.transfer) {
        let tail = if abi::has_tail_calls(f) { TailKind::MustTail } else { TailKind::Tail };
        f.body.update_call_site(transfer, |site| site.tail = tail);
        return_at(f, f.body.next(transfer).expect("a call is no terminator"), f.body.location(transfer));
    }
    for block in f.body.blocks().filter(|&block| is_end(f.body, block)).collect::<Vec<_>>() {
        let end = f.body.first_non_phi(block).expect("it has the call");
        return_at(f, end, f.body.location(end));
        for phi in cfg::phis_of(f.body, block) {
            f.body.replace(phi, ctx.poison(f.body.ty(phi)));
        }
    }
    // Only a coroutine that lacks an `llvm.coro.end` gets to its own returns.
    for ret in f.body.returns().filter(|&ret| !f.body.operands(ret).is_empty()).collect::<Vec<_>>() {
        return_at(f, ret, f.body.location(ret));
    }
}

/// Replaces an instruction and the rest of its block by a return.
fn return_at(f: &mut Function<'_>, first: Inst, location: Md) {
    let block = f.body.block_of(first);
    cfg::make_unreachable(f.body, first);
    let ret = cfg::set_terminator(f.body, block, Op::Ret, &[]);
    f.body.set_location(ret, location);
}

fn header_of_part(f: &Function<'_>, coroutine: &Coroutine, name: &[u8]) -> Global {
    use AttrKind::*;
    let ctx = f.ctx;
    let own = f.new_header.as_ref().or(f.header.as_function()).expect("it is a function");
    // The coroutine that it hands over to may throw.
    let hands_over = coroutine.suspensions.iter().any(|it| it.transfer.is_some());
    let is_kept = |attr: &Attr| match attr.kind() {
        Some(PresplitCoroutine | CoroDestroyOnlyWhenComplete | AlwaysInline | AllocSize | AllocKind) => false,
        Some(NoUnwind) => !hands_over,
        _ => true,
    };
    let function = ctx.retain_attrs(ctx[without_false_promises(ctx, own.attrs)].function, is_kept);
    let mut attrs = AttrListData { function, ..AttrListData::default() };
    let (size, align) = (coroutine.frame.size, coroutine.frame.align);
    let frame = [Attr::Flag(NoUndef), Attr::Flag(NonNull), Attr::align(align), Attr::Int(Dereferenceable, size)];
    *attrs.param_mut(0) = ctx.attr_set(frame);
    let header = FunctionHeader {
        attrs: ctx.attr_list(attrs),
        conv: abi::CONVENTION,
        gc: own.gc,
        personality: own.personality,
        ..FunctionHeader::default()
    };
    let mut global = Global::new(ctx.symbol(name), abi::part_type(ctx), GlobalKind::Function(header));
    global.linkage = Linkage::Internal;
    global.dso_local = true;
    global.unnamed_addr = UnnamedAddr::Global;
    global.align = f.header.align;
    global.section = f.header.section;
    global.partition = f.header.partition;
    global
}
