//! Exceptions that leave inlined code go where those of the call went.
//!
//! ```text
//! invoke @f() to %next unwind %pad        invoke @g() to %more unwind %pad
//!                                    =>   more:
//! @f: call @g(); ret                        br %next
//! ```

use hone_edit::{Function, Keep, cfg};
use hone_ir::{AttrKind, Block, Body, ConstKind, Flags, Inst, Intrinsic, Op, Position, Set, Type, Value};

use super::splice::replace_by_jump;
use super::transplant::Copy;
use super::{Callee, bundles};

/// All landing pads and `resume`s of a function must agree on this.
#[inline]
pub(super) fn exception_type(body: &Body, inst: Inst) -> Option<Type> {
    match body.op(inst) {
        Op::LandingPad { .. } => Some(body.ty(inst)),
        Op::Resume => Some(body.ty(body.operand(inst, 0))),
        _ => None,
    }
}

/// Whether a pad or `resume` of the callee can stand at `call`.
pub(super) fn can_nest(f: &Function<'_>, call: Inst, callee: &Callee<'_>, op: Op) -> bool {
    let is_of_funclets = |op: Op| !matches!(op, Op::LandingPad { .. } | Op::Resume);
    let target = f.body.unwind_target(call).and_then(|block| f.body.pad(block));
    if target.is_some_and(|pad| is_of_funclets(f.body.op(pad)) != is_of_funclets(op)) {
        return false;
    }
    // The exception would have to go through a phi.
    if op == Op::Resume && target.is_some_and(|pad| f.body.is_token_like(pad)) {
        return false;
    }
    // With a handler, the caller might no longer fit into the cleanups that call it.
    if matches!(op, Op::CatchSwitch { .. }) && !callee.is_forced && f.attrs().has(AttrKind::AlwaysInline) {
        return false;
    }
    let Some(parent) = bundles::funclet(f.body, call) else { return true };
    let personality = f.module[callee.id].as_function().and_then(|header| f.ctx.as_global(header.personality?));
    // These runtimes' tables cannot describe every nesting.
    let is_describable = match personality.map_or(&[][..], |id| f.module.name(id)) {
        b"__C_specific_handler" | b"_except_handler3" | b"_except_handler4" => false,
        b"__CxxFrameHandler3" => op == Op::CleanupPad || f.body.op(parent) != Op::CleanupPad,
        _ => true,
    };
    is_of_funclets(op) && is_describable
}

/// Leads every exception that leaves the copy to where `call` unwinds. `stack` is the stack pointer to restore first.
pub(super) fn forward(f: &mut Function<'_>, call: Inst, copy: &mut Copy, stack: Option<Inst>, closed: &mut ClosedPads) {
    match f.body.unwind_target(call).and_then(|block| f.body.pad(block)) {
        Some(pad) if matches!(f.body.op(pad), Op::LandingPad { .. }) => {
            if let Some(stack) = stack.filter(|_| !f.body.is_token_like(pad)) {
                restore_stack(f, call, pad, copy, stack);
            }
            to_landing_pad(f, call, pad, copy);
        }
        Some(pad) => to_funclet(f, call, f.body.block_of(pad), copy),
        None => to_caller(f, call, copy, closed),
    }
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

/// Frees the copy's variable arrays when it unwinds, or a loop that catches would overflow the stack.
fn restore_stack(f: &mut Function<'_>, invoke: Inst, landing: Inst, copy: &mut Copy, stack: Inst) {
    let is_call = |inst: &mut Inst| matches!(f.body.op(*inst), Op::Call(_)) && can_be_invoked(f, *inst);
    let calls: Vec<Inst> = copy.unwinders.extract_if(.., is_call).collect();
    if !calls.is_empty() {
        let (ty, location) = (f.body.ty(landing), f.body.location(invoke));
        let cleanup = f.body.insert_block(Some(f.body.block_of(landing)));
        let mut builder = f.at(Position::End(cleanup)).with_location(location);
        let exception = builder.inst(Op::LandingPad { cleanup: true }, ty, Flags::NONE, &[]);
        let resume = builder.inst(Op::Resume, Type::VOID, Flags::NONE, &[exception.into()]);
        calls.into_iter().rev().for_each(|call| cfg::call_to_invoke(f.body, call, cleanup));
        copy.unwinders.extend([exception, resume]);
    }
    for &inst in &copy.unwinders {
        if f.body.op(inst) == Op::Resume {
            f.before(inst).intrinsic_call(Intrinsic::Stackrestore, Type::VOID, Flags::NONE, &[stack.into()]);
        }
    }
}

fn to_landing_pad(f: &mut Function<'_>, invoke: Inst, landing: Inst, copy: &Copy) {
    let pad = f.body.block_of(landing);
    let is_resume = |&inst: &Inst| f.body.op(inst) == Op::Resume;
    let (resumes, others): (Vec<Inst>, Vec<Inst>) = copy.unwinders.iter().copied().partition(is_resume);
    for inst in others.into_iter().rev() {
        if let Op::LandingPad { cleanup } = f.body.op(inst) {
            // The unwinder stops at an inner pad only for what its clauses name.
            let mut clauses = f.body.operands(inst).to_vec();
            for &clause in f.body.operands(landing) {
                clauses.extend((!clauses.contains(&clause)).then_some(clause));
            }
            f.change_operands(inst, &clauses, Keep::SAME_RUNS);
            let cleanup = cleanup || f.body.op(landing) == Op::LandingPad { cleanup: true };
            f.change_op(inst, Op::LandingPad { cleanup }, Keep::SAME_RUNS);
        } else if can_be_invoked(f, inst) {
            cfg::call_to_invoke(f.body, inst, pad);
            cfg::copy_incoming(f.body, pad, f.body.block_of(invoke), f.body.block_of(inst));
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

/// The innermost pad that `inst` leaves if it unwinds.
fn pad_left_by(body: &Body, inst: Inst) -> Option<Value> {
    match body.op(inst) {
        Op::CleanupRet => Some(body.operand(inst, 0)),
        Op::CatchSwitch { .. } => Some(inst.into()),
        _ => bundles::funclet(body, inst),
    }
}

/// A pad and those around it.
fn outwards(body: &Body, pad: Option<Value>) -> impl Iterator<Item = Value> {
    let parent = |&pad: &Value| Some(body.operand(pad, 0)).filter(|parent| !parent.is_const());
    // Pads in unreachable code may be within each other.
    std::iter::successors(pad, parent).take(body.block_count())
}

/// The pads that an edge from one of `blocks` leaves for another pad. All that leaves a pad must go to one place, so
/// what claims to unwind from these to the caller never unwinds.
fn pads_with_targets(body: &Body, blocks: impl Iterator<Item = Block>) -> Set<Value> {
    let mut pads = Set::default();
    for last in blocks.filter_map(|block| body.last(block)) {
        if let Some(target) = body.unwind_target(last).and_then(|block| body.pad(block)) {
            let stays_in = body.operands(target).first().copied();
            pads.extend(outwards(body, pad_left_by(body, last)).take_while(|&pad| Some(pad) != stays_in));
        }
    }
    pads
}

/// The [`pads_with_targets`] of the whole caller, which are sought in each block only once. A pad stays among them if
/// its edge is inlined away, since the calls beside that edge were known not to unwind.
#[derive(Default)]
pub(super) struct ClosedPads {
    pads: Set<Value>,
    block_bound: usize,
}

impl ClosedPads {
    fn update(&mut self, body: &Body) -> &Set<Value> {
        let new = body.blocks_since(std::mem::replace(&mut self.block_bound, body.block_bound()));
        self.pads.extend(pads_with_targets(body, new));
        &self.pads
    }
}

fn to_funclet(f: &mut Function<'_>, invoke: Inst, pad: Block, copy: &Copy) {
    let closed = pads_with_targets(f.body, copy.blocks.iter().copied());
    for &inst in copy.unwinders.iter().rev() {
        let is_closed = outwards(f.body, pad_left_by(f.body, inst)).any(|pad| closed.contains(&pad));
        match f.body.op(inst) {
            Op::Call(_) if !is_closed && can_be_invoked(f, inst) => cfg::call_to_invoke(f.body, inst, pad),
            Op::CleanupRet => cfg::add_unwind_edge(f.body, inst, pad),
            Op::CatchSwitch { .. } if !is_closed => cfg::add_unwind_edge(f.body, inst, pad),
            _ => continue,
        }
        cfg::copy_incoming(f.body, pad, f.body.block_of(invoke), f.body.block_of(inst));
    }
}

/// A call may stand in a pad that unwinds elsewhere, since it need not unwind. A `cleanupret` may not.
fn to_caller(f: &mut Function<'_>, call: Inst, copy: &Copy, closed: &mut ClosedPads) {
    let Some(parent) = bundles::funclet(f.body, call) else { return };
    let exits: Vec<Inst> = copy.unwinders.iter().copied().filter(|&inst| f.body.op(inst) == Op::CleanupRet).collect();
    if exits.is_empty() {
        return;
    }
    let closed = closed.update(f.body);
    if outwards(f.body, Some(parent)).any(|pad| closed.contains(&pad)) {
        exits.into_iter().for_each(|exit| cfg::make_unreachable(f.body, exit));
    }
}
