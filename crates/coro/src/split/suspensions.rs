//! Turns each suspension into a branch to its two outcomes.
//!
//! ```text
//! %save = call token @llvm.coro.save(..)          gap:
//! call void @llvm.coro.await.suspend.handle(..)     %save = call token @llvm.coro.save(..)
//! %how = call i8 @llvm.coro.suspend(%save, ..)      %next = call ptr @wrapper(..)
//! switch i8 %how, label %return [ .. ]              br i1 poison, label %suspended, label %landing
//!                                           =>    suspended:
//!                                                   call fastcc void <resume part of %next>(ptr %next)
//!                                                   br label %return
//!                                                 landing:
//!                                                   %how = call i8 @llvm.coro.suspend(none, ..)    ; 0 or 1
//!                                                   switch i8 %how, label %return [ .. ]
//! ```
//!
//! In the gap from the save on, another thread may resume or destroy the coroutine.

use hone_edit::ssa::Variable;
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Block, Body, CallSiteData, Flags, Inst, Intrinsic, Map, Op, Position, Set, Type, Value};

use super::shape::Shape;
use crate::abi::{self, Part};
use crate::intrinsics::calls_of;
use crate::outcomes::{DESTROYED, RESUMED, decided_target, is_final, target_after};

/// How many blocks after a suspension are copied for the path that returns.
const MAX_THREADED_BLOCKS: usize = 8;

pub struct Suspension {
    pub is_final: bool,
    /// The `llvm.coro.save`, which opens its block.
    pub save: Inst,
    /// The blocks from there to the branch.
    pub gap: Vec<Block>,
    /// The block that ends in the branch.
    pub fork: Block,
    pub suspended: Block,
    pub landing: Block,
    /// The call by which it resumes another coroutine.
    pub transfer: Option<Inst>,
}

/// In layout order.
pub fn make_explicit(f: &mut Function<'_>, shape: &Shape) -> Result<Vec<Suspension>, String> {
    let suspends = calls_of(f.body, Intrinsic::CoroSuspend);
    let saves: Vec<Inst> = suspends.iter().map(|&suspend| own_save(f, shape, suspend)).collect::<Result<_, _>>()?;
    for save in calls_of(f.body, Intrinsic::CoroSave) {
        if f.body.has_uses(save) { open_block(f.body, save) } else { f.erase(save) }
    }
    // From either on, the frame may be gone.
    for intrinsic in [Intrinsic::CoroFree, Intrinsic::CoroEnd] {
        calls_of(f.body, intrinsic).into_iter().for_each(|call| open_block(f.body, call));
    }
    for &suspend in &suspends {
        cfg::split_before(f.body, f.body.next(suspend).expect("a call is no terminator"));
    }
    let hands_over: Set<Inst> = calls_of(f.body, Intrinsic::CoroAwaitSuspendHandle).into_iter().collect();
    call_wrappers(f);

    let mut suspensions = Vec::new();
    for (&suspend, save) in suspends.iter().zip(saves) {
        suspensions.push(fork(f, suspend, save));
    }
    let dominators = f.dominators();
    for suspension in &mut suspensions {
        let mut wrappers = suspension.gap.iter().flat_map(|&it| f.body.insts(it)).filter(|it| hands_over.contains(it));
        let Some(next) = wrappers.next() else { continue };
        if wrappers.next().is_some() || !dominators.available_in(f.body, next.into(), suspension.suspended) {
            return Err("llvm.coro.await.suspend.handle must be on every path to its suspension, and alone".into());
        }
        drop(wrappers);
        suspension.transfer = Some(resume_other(f, suspension.suspended, next));
    }
    suspensions.iter().for_each(|suspension| empty_gap(f, suspension));
    for suspension in &suspensions {
        let mut block = suspension.suspended;
        for _ in 0..MAX_THREADED_BLOCKS {
            let Some(copy) = thread(f, block) else { break };
            block = copy;
        }
        narrow(f, suspension);
    }
    cfg::erase_unreachable_blocks(f.body);
    suspensions.retain(|suspension| f.body.is_block_placed(suspension.fork));
    Ok(suspensions)
}

fn own_save(f: &mut Function<'_>, shape: &Shape, suspend: Inst) -> Result<Inst, String> {
    let token = f.body.operand(suspend, 0);
    if token.is_const() {
        let save = f.before(suspend).intrinsic_call(Intrinsic::CoroSave, Type::TOKEN, Flags::NONE, &[shape.frame()]);
        f.change_operand(suspend, 0, save, Keep::SAME_RUNS);
        return Ok(save);
    }
    let is_own = |&save: &Inst| f.body.intrinsic(save) == Some(Intrinsic::CoroSave) && f.body.has_one_use(save);
    Ok(token.as_inst().filter(is_own).ok_or("llvm.coro.suspend must take an llvm.coro.save of its own, or none")?)
}

fn open_block(body: &mut Body, inst: Inst) {
    if body.first_non_phi(body.block_of(inst)) != Some(inst) {
        cfg::split_before(body, inst);
    }
}

/// Makes each `llvm.coro.await.suspend.*` a call of its wrapper. Inlined any earlier, the wrapper's slots could have
/// gone into the frame.
fn call_wrappers(f: &mut Function<'_>) {
    use Intrinsic::{CoroAwaitSuspendBool, CoroAwaitSuspendHandle, CoroAwaitSuspendVoid};
    let kinds =
        [(CoroAwaitSuspendVoid, Type::VOID), (CoroAwaitSuspendBool, Type::I1), (CoroAwaitSuspendHandle, Type::PTR)];
    for (intrinsic, result) in kinds {
        for call in calls_of(f.body, intrinsic) {
            let ctx = f.ctx;
            let wrapper = f.body.operand(call, 2);
            let mut operands = f.body.operands(call).to_vec();
            operands.remove(2);
            *operands.last_mut().expect("a call has a callee") = wrapper;
            f.change_operands(call, &operands, Keep::SAME_RUNS);
            f.body.set_intrinsic(call, None);
            #[expect(clippy::disallowed_methods, reason = "a call that gains a result has no uses yet")]
            f.body.set_type(call, result);
            let header = ctx.as_global(wrapper).and_then(|id| f.module[id].as_function());
            f.body.update_call_site(call, |site| {
                site.ty = ctx.function_type(result, &[Type::PTR; 2], false);
                site.conv = header.map_or(site.conv, |header| header.conv);
                site.attrs = ctx.update_attrs(site.attrs, |attrs| attrs.params.truncate(2));
            });
        }
    }
}

/// The suspension is last in its block, before a jump.
fn fork(f: &mut Function<'_>, suspend: Inst, save: Inst) -> Suspension {
    let ctx = f.ctx;
    let fork = f.body.block_of(suspend);
    let location = f.body.location(suspend);
    let is_final = is_final(f.body, suspend);
    let tail = f.body.single_successor(fork).expect("the block was split");
    let [suspended, landing] = [(); 2].map(|()| f.body.insert_block(Some(tail)));
    for block in [suspended, landing] {
        f.at(Position::End(block)).with_location(location).br(tail);
    }
    cfg::set_terminator(f.body, fork, Op::CondBr, &[ctx.poison(Type::I1).into(), suspended.into(), landing.into()]);
    let mut builder = f.at(Position::Start(landing));
    let args = [ctx.zero(Type::TOKEN).into(), Value::FALSE];
    let how = builder.intrinsic_call(Intrinsic::CoroSuspend, Type::I8, Flags::NONE, &args);
    let result =
        cfg::new_phi(f.body, tail, Type::I8, [(ctx.all_ones(Type::I8).into(), suspended), (how.into(), landing)]);
    f.body.replace(suspend, result);

    let mut gap = vec![fork];
    let mut seen = Set::from_iter([fork]);
    let mut next = 0;
    while let Some(&block) = gap.get(next) {
        next += 1;
        if block != f.body.block_of(save) {
            gap.extend(f.body.predecessors(block).filter(|&from| seen.insert(from)));
        }
    }
    gap.reverse();
    Suspension { is_final, save, gap, fork, suspended, landing, transfer: None }
}

fn resume_other(f: &mut Function<'_>, block: Block, handle: Inst) -> Inst {
    let ty = abi::part_type(f.ctx);
    let site = f.ctx.call_site(CallSiteData { conv: abi::CONVENTION, ..CallSiteData::plain(ty) });
    let location = f.body.location(handle);
    let mut builder = f.at(Position::Start(block)).with_location(location);
    let callee = abi::ask_for_part(&mut builder, handle.into(), Part::Resume);
    builder.inst(Op::Call(site), Type::VOID, Flags::NONE, &[handle.into(), callee])
}

/// Moves what a pass has speculated in the gap above the save, where the frame is still there.
fn empty_gap(f: &mut Function<'_>, suspension: &Suspension) {
    let save = suspension.save;
    let dominators = f.dominators();
    let insts: Vec<Inst> = suspension.gap.iter().flat_map(|&block| f.body.insts(block)).collect();
    for &inst in &insts {
        let is_ready = f.body.operands(inst).iter().all(|&operand| dominators.available_at(f.body, operand, save));
        let is_steady = || is_arithmetic(f.body.op(inst)) || loads_untouched_slot(f, inst, &insts);
        if is_ready && is_steady() && f.legality().can_speculate(inst, save) {
            f.hoist(inst, Position::Before(save), Keep::NOTHING);
        }
    }
}

/// Whether an instruction loads from a slot that none of `others` can write.
fn loads_untouched_slot(f: &Function<'_>, inst: Inst, others: &[Inst]) -> bool {
    let (Op::Load(_), &[pointer]) = f.body.def(inst) else { return false };
    let memory = f.memory();
    let slot = memory.underlying_object(pointer);
    let is_elsewhere = |&operand: &Value| {
        let object = memory.underlying_object(operand);
        object != slot && !matches!(f.body.op(object), Op::Phi | Op::Select | Op::Gep(_))
    };
    let spares_it =
        |&other: &Inst| !f.module.may_write(f.body, other) || f.body.operands(other).iter().all(is_elsewhere);
    matches!(f.body.op(slot), Op::Alloca { .. }) && !memory.is_captured(slot, |_| false) && others.iter().all(spares_it)
}

pub fn is_arithmetic(op: Op) -> bool {
    matches!(op, Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_))
        || matches!(op, Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_))
        || matches!(op, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_))
}

/// Takes from the code after a landing the edges that only suspending, or resuming a finished coroutine, would take.
fn narrow(f: &mut Function<'_>, suspension: &Suspension) -> Option<()> {
    let how = f.body.first(suspension.landing)?;
    let block = f.body.single_successor(suspension.landing)?;
    f.body.single_predecessor(block)?;
    cfg::fold_single_entry_phis(f.body, block);
    let (resumed, destroyed) = (target_after(f, block, how, RESUMED)?, target_after(f, block, how, DESTROYED)?);
    if suspension.is_final || resumed == destroyed {
        cfg::set_terminator(f.body, block, Op::Br, &[destroyed.into()]);
    } else {
        let case = f.ctx.uint(Type::I8, DESTROYED).into();
        cfg::set_terminator(f.body, block, Op::Switch, &[how.into(), resumed.into(), case, destroyed.into()]);
    }
    Some(())
}

/// Gives a block that ends in a jump its own copy of the target, if that then has only one way to go. Returns the copy.
fn thread(f: &mut Function<'_>, from: Block) -> Option<Block> {
    let block = f.body.single_successor(from)?;
    let last = f.body.terminator(block)?;
    let insts: Vec<Inst> = f.body.insts(block).take_while(|&inst| inst != last).collect();
    let is_plain = |inst: Inst| match f.body.op(inst) {
        Op::Phi | Op::Load(_) | Op::Store(_) => true,
        op => is_arithmetic(op) || f.body.is_lifetime_marker(inst),
    };
    require(insts.iter().all(|&inst| is_plain(inst)) && f.body.single_predecessor(block).is_none())?;

    let mut copies = Map::<Value, Value>::default();
    let copy_of = |copies: &Map<Value, Value>, value: Value| copies.get(&value).copied().unwrap_or(value);
    for &inst in &insts {
        let known = if f.body.op(inst) == Op::Phi {
            let value = cfg::incoming(f.body, inst, from);
            require(value.as_inst().is_none_or(|source| f.body.block_of(source) != block))?;
            Some(value)
        } else {
            let operands = f.body.operands(inst).iter().map(|&operand| copy_of(&copies, operand).as_const());
            let fold = |operands: Vec<_>| f.folder().fold(f.body.op(inst), f.body.ty(inst), Flags::NONE, &operands);
            operands.collect::<Option<_>>().and_then(fold).map(Value::from)
        };
        copies.extend(known.map(|value| (inst.into(), value)));
    }
    let target = decided_target(f.body, last, |condition| copy_of(&copies, condition).as_const())?;
    require(target != block)?;

    let copy = f.body.insert_block(Some(block));
    let location = f.body.location(last);
    let jump = f.at(Position::End(copy)).with_location(location).br(target);
    for &inst in &insts {
        if !copies.contains_key(&inst.into()) {
            let new = f.clone_mapped(inst, Position::Before(jump), Keep::SAME_RUNS, |_, it| copy_of(&copies, it));
            copies.insert(inst.into(), new.into());
        }
    }
    for phi in cfg::phis_of(f.body, target) {
        f.body.add_incoming(phi, copy_of(&copies, cfg::incoming(f.body, phi, block)), copy);
    }
    cfg::set_terminator(f.body, from, Op::Br, &[copy.into()]);
    for inst in insts {
        join_copies(f.body, inst, (copy, copies[&inst.into()]));
    }
    // A load that was speculated for the other outcomes must not read the frame here.
    for inst in f.body.insts_backwards(copy).collect::<Vec<_>>() {
        if f.is_dead(inst) {
            f.erase(inst);
        }
    }
    Some(copy)
}

/// Gives the uses of an instruction beyond its block whichever of it and its copy reaches them.
fn join_copies(body: &mut Body, inst: Inst, (copy_block, copy): (Block, Value)) {
    let block = body.block_of(inst);
    let mut variable = Variable::new(body.ty(inst));
    variable.define(block, inst.into());
    variable.define(copy_block, copy);
    let outside = body.uses(inst).filter(|&used| ![block, copy_block].contains(&body.use_block(used)));
    for (user, index) in outside.map(|used| (body.user(used), body.operand_index(used))).collect::<Vec<_>>() {
        variable.rewrite(body, body.operand_use(user, index));
    }
}
