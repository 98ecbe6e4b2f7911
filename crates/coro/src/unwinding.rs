//! Shows in the control flow that a coroutine which an exception has left is done, and will be destroyed.
//!
//! ```text
//! call void @llvm.coro.end(.., i1 true, ..)         call void @llvm.coro.end(.., i1 true, ..)
//! resume ..                                   =>    %how = call i8 @llvm.coro.suspend(..) "coro-unwinding"
//!                                                   switch i8 %how, label %unwind [ i8 1, label %destroy ]
//! ```
//!
//! `%destroy` is where the final suspension goes to be destroyed. Without the edge, passes would shape that code for
//! the paths through the final suspension alone, and remove it if none is left.

use hone_edit::ssa::Variable;
use hone_edit::{Function, cfg, require};
use hone_ir::{Attr, AttrListData, Block, Body, Flags, Inst, Intrinsic, Map, Op, Set, Symbol, Type, Value};

use crate::intrinsics::{calls_of, is_unwinding_end};
use crate::outcomes::{DESTROYED, UNWINDING, decided_target, is_final, is_unwinding, target_after};

/// How many blocks may belong to the final awaiter.
const MAX_SKIPPED_BLOCKS: usize = 32;

/// A block, with the values of its phis on one edge.
type Edge = (Block, Vec<(Inst, Value)>);

pub fn suspend_on_unwinding(f: &mut Function<'_>, begin: Inst) -> Option<()> {
    require(f.body.all_insts().all(|inst| !matches!(f.body.op(inst), Op::CleanupPad | Op::CatchSwitch { .. })))?;
    let suspends = calls_of(f.body, Intrinsic::CoroSuspend);
    require(!suspends.iter().any(|&suspend| is_unwinding(f.body, suspend)))?;
    let last = suspends.into_iter().find(|&suspend| is_final(f.body, suspend))?;
    let dominators = f.dominators();
    let mut ends = calls_of(f.body, Intrinsic::CoroEnd);
    ends.retain(|&end| is_unwinding_end(f.body, end) && dominators.available_at(f.body, begin.into(), end));
    require(!ends.is_empty())?;
    let edges: Vec<Edge> = ends.iter().map(|&end| way_to_destroy(f, last, end)).collect::<Option<_>>()?;
    for (end, edge) in ends.into_iter().zip(edges) {
        suspend_after(f, end, edge);
    }
    restore_dominance(f);
    Some(())
}

/// Follows the destruction at the final suspension past the objects that the exception has not seen made.
fn way_to_destroy(f: &Function<'_>, suspend: Inst, end: Inst) -> Option<Edge> {
    let body = &*f.body;
    let before_end = blocks_leading_to(body, body.block_of(end));
    let is_unborn = |slot: Value| {
        let is_start = |&user: &Inst| body.intrinsic(user) == Some(Intrinsic::LifetimeStart);
        let mut starts = body.users(slot).filter(is_start).peekable();
        starts.peek().is_some() && starts.all(|start| !before_end.contains(&body.block_of(start)))
    };
    let ends_unborn =
        |inst: Inst| body.matches_intrinsic(inst, Intrinsic::LifetimeEnd).is_some_and(|[slot]| is_unborn(slot));

    let mut from = body.block_of(suspend);
    let mut block = target_after(f, from, suspend, DESTROYED)?;
    let mut edge = None;
    let mut known = Map::<Value, Value>::default();
    known.insert(suspend.into(), f.ctx.uint(Type::I8, DESTROYED).into());
    for _ in 0..MAX_SKIPPED_BLOCKS {
        let value_of = |phi: Inst| {
            let value = cfg::incoming(body, phi, from);
            known.get(&value).copied().unwrap_or(value)
        };
        let phis: Vec<_> = body.phis(block).map(|phi| (phi, value_of(phi))).collect();
        known.extend(phis.iter().map(|&(phi, value)| (Value::from(phi), value)));
        if edge.is_none() || body.insts(from).any(ends_unborn) {
            edge = Some((block, phis));
        }
        let last = body.terminator(block)?;
        let next = decided_target(body, last, |condition| known.get(&condition)?.as_const());
        let Some(next) = next.or(body.normal_target(last)) else { break };
        (from, block) = (block, next);
    }
    edge
}

fn blocks_leading_to(body: &Body, block: Block) -> Set<Block> {
    let mut pending = vec![block];
    let mut seen = Set::from_iter([block]);
    while let Some(block) = pending.pop() {
        pending.extend(body.predecessors(block).filter(|&from| seen.insert(from)));
    }
    seen
}

fn suspend_after(f: &mut Function<'_>, end: Inst, (destroy, phis): Edge) {
    let ctx = f.ctx;
    let block = f.body.block_of(end);
    let unwind = cfg::split_before(f.body, f.body.next(end).expect("a call is no terminator"));
    let jump = f.body.terminator(block).expect("the split left a jump");
    // LLVM takes only one suspension that is marked as final.
    let args = [ctx.zero(Type::TOKEN).into(), Value::FALSE];
    let suspend = f.before(jump).intrinsic_call(Intrinsic::CoroSuspend, Type::I8, Flags::NONE, &args);
    let function = ctx.attr_set([Attr::String(ctx.symbol(UNWINDING), Symbol::EMPTY)]);
    f.body.set_call_attrs(suspend, ctx.attr_list(AttrListData { function, ..AttrListData::default() }));
    for (phi, value) in phis {
        f.body.add_incoming(phi, value, block);
    }
    let operands = [suspend.into(), unwind.into(), ctx.uint(Type::I8, DESTROYED).into(), destroy.into()];
    cfg::set_terminator(f.body, block, Op::Switch, &operands);
}

/// A value is poison on a new path that does not pass its definition.
fn restore_dominance(f: &mut Function<'_>) {
    let dominators = f.dominators();
    for inst in f.body.all_insts().collect::<Vec<_>>() {
        let strays = f.body.uses(inst).filter(|&used| !dominators.available_for(f.body, inst.into(), used));
        let strays: Vec<_> = strays.map(|used| (f.body.user(used), f.body.operand_index(used))).collect();
        let mut variable = Variable::new(f.body.ty(inst));
        variable.define(f.body.block_of(inst), inst.into());
        for (user, index) in strays {
            variable.rewrite(f.body, f.body.operand_use(user, index));
        }
    }
}
