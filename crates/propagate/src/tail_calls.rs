//! `tailcallelim`: marks the calls that need nothing of their caller's frame, and turns tail recursion into a loop.
//!
//! ```text
//! f(n): if n == 0 { ret 1 }          f(n): total = 1
//!       ret n * f(n - 1)       =>          while n != 0 { total *= n; n -= 1 }
//!                                          ret total * 1
//! ```
//!
//! A call is marked `tail` if it is given no address in the frame and none has escaped before it. The frame is then of
//! no more use to a recursive one, which can take it over. What follows the call must be able to run before it, but for
//! one associative and commutative operation on its result.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{
    AttrKind, BinaryOp, Block, CastOp, Flags, Inst, Intrinsic, Op, Position, Set, SideTable, TailKind, Value,
};
use smallvec::SmallVec;

use crate::reassociate::identity;

/// How many instructions may follow a recursive call.
const MAX_DISTANCE: usize = 16;

pub fn tail_call_elimination(f: &mut Function) {
    let is_disabled = f.ctx.string_attr(f.ctx[f.header.attrs()].function, "disable-tail-calls") == Some(b"true");
    if is_disabled || f.ctx.signature(f.header.value_type).variadic || f.attrs().has(AttrKind::PresplitCoroutine) {
        return;
    }
    let (mut calls, mut slots) = (Vec::new(), Vec::new());
    for inst in f.body.all_insts() {
        match f.body.op(inst) {
            Op::Call(_) if f.body.is_lifetime_marker(inst) => {}
            Op::Call(_) | Op::Invoke(_) if f.module.returns_twice(f.body, inst) => return,
            Op::Call(_) => calls.push(inst),
            Op::Alloca { .. } => slots.push(inst),
            _ => {}
        }
    }
    if !calls.is_empty() {
        mark(f, &calls, &slots);
        loop_instead(f, &calls, &slots);
    }
}

/// Whether a parameter points into the function's own frame.
fn is_in_frame(f: &Function, index: usize) -> bool {
    let attrs = f.ctx.param_attrs(f.header.attrs(), index);
    [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError]
        .iter()
        .any(|&kind| attrs.has(kind))
}

/// The calls that are given an address in the frame, and the instructions that let one escape.
fn frame_users(f: &Function, slots: &[Inst]) -> (Set<Inst>, Vec<Inst>) {
    let args = f.body.args().enumerate().filter(|&(index, _)| is_in_frame(f, index)).map(|arg| arg.1);
    let mut pending: Vec<Value> = args.chain(slots.iter().map(|&slot| slot.into())).collect();
    let (mut seen, mut escapes) = (Set::default(), Vec::new());
    while let Some(pointer) = pending.pop() {
        for used in f.body.uses(pointer) {
            let (user, index) = (f.body.user(used), f.body.operand_index(used));
            match f.body.op(user) {
                Op::Load(_) | Op::ICmp(_) => {}
                Op::Store(_) if index == 1 => {}
                Op::Call(_) if f.body.is_lifetime_marker(user) => {}
                Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                    pending.extend(seen.insert(user).then_some(Value::from(user)));
                }
                Op::Call(_) | Op::Invoke(_) if f.memory().argument_captures(user, index).is_empty() => {
                    _ = seen.insert(user)
                }
                _ => escapes.push(user),
            }
        }
    }
    (seen, escapes)
}

fn mark(f: &mut Function, calls: &[Inst], slots: &[Inst]) {
    let can_be_marked = |&call: &Inst| {
        f.body.intrinsic(call).is_none_or(|it| matches!(it, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
            && f.body.call_site(call).is_some_and(|site| site.tail == TailKind::None && site.bundles.is_empty())
    };
    let calls: Vec<Inst> = calls.iter().copied().filter(can_be_marked).collect();
    if calls.is_empty() {
        return;
    }
    let (given_frame, mut pending) = frame_users(f, slots);
    // For each block, the first instruction that may run after an escape.
    let mut tainted_from = SideTable::<Block, Option<Inst>>::default();
    while let Some(inst) = pending.pop() {
        let block = f.body.block_of(inst);
        let earlier = tainted_from[block];
        if earlier.is_none() {
            pending.extend(f.body.successors(block).filter_map(|next| f.body.first(next)));
        }
        tainted_from[block] = earlier.filter(|&earlier| f.body.comes_before(earlier, inst)).or(Some(inst));
    }
    for call in calls {
        if tainted_from[f.body.block_of(call)].is_none_or(|first| f.body.comes_before(call, first))
            && !given_frame.contains(&call)
        {
            f.body.update_call_site(call, |site| site.tail = TailKind::Tail);
            f.count("calls marked");
        }
    }
}

/// A recursive call after which the function only returns.
struct Recursion {
    call: Inst,
    /// The operation that combines the call's result with a value into what is returned.
    accumulation: Option<(BinaryOp, Inst)>,
}

/// What the function returns, if a block returns or jumps to one that does nothing else.
fn returned_from(f: &Function, block: Block) -> Option<Option<Value>> {
    let last = f.body.terminator(block)?;
    if f.body.op(last) == Op::Ret {
        return Some(f.body.operands(last).first().copied());
    }
    let exit = f.body.matches(last, Op::Br).and_then(|[exit]| exit.as_block())?;
    let mut rest = f.body.insts(exit).skip_while(|&inst| f.body.op(inst) == Op::Phi).take(MAX_DISTANCE);
    let ret = rest.find(|&inst| f.body.intrinsic(inst) != Some(Intrinsic::LifetimeEnd))?;
    (f.body.op(ret) == Op::Ret).then(|| {
        f.body.operands(ret).first().map(|&value| match value.as_inst() {
            Some(phi) if f.body.block_of(phi) == exit => cfg::incoming(f.body, phi, block),
            _ => value,
        })
    })
}

fn as_recursion(f: &Function, call: Inst) -> Option<Recursion> {
    use BinaryOp::*;
    let body = &*f.body;
    require(f.module.callee(body, call) == Some(f.id) && !body.has_bundles(call))?;
    require(matches!(body.call_site(call)?.tail, TailKind::Tail | TailKind::MustTail))?;
    let block = body.block_of(call);
    let (returned, mut accumulation) = (returned_from(f, block)?, None);
    let after = std::iter::successors(body.next(call), |&inst| body.next(inst));
    for (distance, inst) in after.take_while(|&inst| !body.op(inst).is_terminator()).enumerate() {
        let uses = body.operands(inst).iter().filter(|&&operand| operand == call).count();
        match body.op(inst) {
            _ if distance == MAX_DISTANCE => return None,
            Op::Binary(op @ (Add | Mul | And | Or | Xor)) if uses == 1 && returned == Some(inst.into()) => {
                accumulation = Some((op, inst));
            }
            _ if body.intrinsic(inst) == Some(Intrinsic::LifetimeEnd) => {}
            // These will run before the call.
            _ if uses == 0 && !f.module.may_read(body, inst) && f.legality().can_speculate(inst, call) => {}
            _ => return None,
        }
    }
    let is_returned = |inst: Inst| returned == Some(inst.into()) && body.has_one_use(inst);
    let always_returns = |value: Value| {
        value.is_const()
            && body
                .blocks()
                .filter_map(|block| body.matches(body.terminator(block)?, Op::Ret))
                .all(|[other]| other == value)
    };
    let is_last = match accumulation {
        Some((_, inst)) => is_returned(inst) && body.has_one_use(call),
        None => is_returned(call) || !body.has_uses(call) && returned.is_none_or(always_returns),
    };
    is_last.then_some(Recursion { call, accumulation })
}

fn loop_instead(f: &mut Function, calls: &[Inst], slots: &[Inst]) {
    let mut recursions: Vec<Recursion> = calls.iter().filter_map(|&call| as_recursion(f, call)).collect();
    let header = f.body.entry();
    if recursions.is_empty()
        || f.module.is_interposable(f.id)
        || !slots.iter().all(|&slot| f.memory().is_static_slot(slot))
        || !f.body.args().all(|arg| f.legality().can_phi(arg))
        || (0..f.body.args().len()).any(|index| is_in_frame(f, index))
        || calls.iter().any(|&call| must_stay_in_place(f, call))
    {
        return;
    }
    // Nothing may come between these calls and their returns, and a constant result is not the call's.
    let is_bound = |&call: &Inst| f.body.must_precede_return(call);
    let can_accumulate =
        !calls.iter().any(is_bound) && recursions.iter().all(|recursion| f.body.has_uses(recursion.call));
    let op =
        recursions.iter().find_map(|recursion| recursion.accumulation).map(|first| first.0).filter(|_| can_accumulate);
    recursions.retain(|recursion| recursion.accumulation.is_none_or(|own| Some(own.0) == op));
    if recursions.is_empty() {
        return;
    }

    let entry = f.body.insert_block(Some(header));
    f.body.take_name(entry, header);
    f.body.derive_name(header, entry, ".again");
    let jump = cfg::append_jump(f.body, entry, header);
    slots.iter().for_each(|&slot| f.move_slot(slot, Position::Before(jump)));
    let mut parameters = SmallVec::<[Inst; 8]>::new();
    for arg in f.body.args() {
        let phi = cfg::new_phi(f.body, header, f.body.ty(arg), []);
        f.body.replace_all_uses(arg, phi);
        f.body.add_incoming(phi, arg, entry);
        parameters.push(phi);
    }
    let ty = f.ctx.signature(f.header.value_type).result;
    let total = op.map(|op| (op, cfg::new_phi(f.body, header, ty, [(identity(f, op, ty).into(), entry)])));
    for Recursion { call, accumulation } in recursions {
        let block = f.body.block_of(call);
        for inst in std::iter::successors(f.body.next(call), |&inst| f.body.next(inst)).collect::<Vec<_>>() {
            f.weaken(inst, Keep::SAME_RESULT);
        }
        parameters
            .iter()
            .enumerate()
            .for_each(|(index, &phi)| f.body.add_incoming(phi, f.body.operand(call, index), block));
        if let Some((_, phi)) = total {
            f.body.replace_all_uses(call, phi);
            accumulation.inspect(|own| f.body.set_flags(own.1, Flags::NONE));
            f.body.add_incoming(phi, accumulation.map_or(phi, |own| own.1), block);
        }
        let back = cfg::set_terminator(f.body, block, Op::Br, &[header.into()]);
        f.body.set_location(back, f.body.location(call));
        cfg::abandon_uses(f.body, call);
        f.erase(call);
        f.count("recursions");
    }
    cfg::erase_unreachable_blocks(f.body);
    if let Some((op, phi)) = total {
        let returns =
            f.body.blocks().filter_map(|block| f.body.terminator(block)).filter(|&last| f.body.op(last) == Op::Ret);
        for ret in returns.collect::<Vec<_>>() {
            let value = f.body.operand(ret, 0);
            let result = f.before(ret).binary(op, Flags::NONE, phi, value);
            f.change_operand(ret, 0, result, Keep::SAME_RUNS);
        }
    }
    for (phi, arg) in parameters.into_iter().zip(f.body.args()) {
        if f.body.operands(phi).iter().all(|&input| input == arg || input == phi) {
            f.body.replace(phi, arg);
        }
    }
}

/// Whether a call must be in the entry block, or tells one frame from another.
fn must_stay_in_place(f: &Function, call: Inst) -> bool {
    use Intrinsic::*;
    matches!(
        f.body.intrinsic(call),
        Some(Localescape | Gcroot | ConvergenceEntry | Frameaddress | Returnaddress | Addressofreturnaddress)
    )
}
