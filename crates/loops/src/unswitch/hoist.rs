//! Moves invariant exits before their loop, which copies nothing.
//!
//! ```text
//! loop { if %c { break }; work }    =>    if !%c { loop { work } }
//! ```
//!
//! The first iteration gets to the branch without any effect, and takes the exit then or never.

use hone_analysis::{LoopInfo, LoopShape};
use hone_edit::loops::is_closed;
use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Inst, MdKind, Op, Value};
use smallvec::SmallVec;

use super::{all_hold, assume_in, invariant_parts};
use crate::rounds::end_of;

/// Moves out of the loop each invariant exit that the first iteration reaches before any side effect.
pub fn hoist_exits(f: &mut Function<'_>, loops: &LoopInfo, mut shape: LoopShape) {
    let mut block = shape.header;
    for _ in loops.blocks(shape.id) {
        let last = end_of(f.body, block);
        let is_quiet = |inst| !f.module.has_side_effects(f.body, inst) && !f.legality().is_convergent(inst);
        if !f.body.insts(block).all(|inst| is_quiet(inst) && is_closed(f.view(), inst)) {
            return;
        }
        let hoisted = match f.body.op(last) {
            Op::CondBr => hoist_branch(f, loops, shape, last),
            Op::Switch => hoist_cases(f, loops, shape, last),
            _ => None,
        };
        if let Some(preheader) = hoisted {
            shape.preheader = preheader;
            f.count("exits");
        }
        let Some(next) = f.body.single_successor(block) else { return };
        if next == shape.header || loops.loop_of(next) != Some(shape.id) {
            return;
        }
        block = next;
    }
}

/// What the phis of an exit get from a block in the first iteration, if that is known before the loop.
fn first_exit_values(
    f: &Function<'_>,
    loops: &LoopInfo,
    shape: LoopShape,
    from: Block,
    exit: Block,
) -> Option<SmallVec<[(Inst, Value); 4]>> {
    let first = |value: Value| match value.as_inst().filter(|_| !loops.is_invariant(f.body, shape.id, value)) {
        Some(phi) if f.body.op(phi) == Op::Phi && f.body.block_of(phi) == shape.header => {
            f.body.incoming_value(phi, shape.preheader)
        }
        Some(_) => None,
        None => Some(value),
    };
    f.body.phis(exit).map(|phi| Some((phi, first(cfg::incoming(f.body, phi, from))?))).collect()
}

/// Returns the new preheader.
fn hoist_branch(f: &mut Function<'_>, loops: &LoopInfo, shape: LoopShape, branch: Inst) -> Option<Block> {
    let (block, (condition, if_true, if_false)) = (f.body.block_of(branch), f.body.as_cond_br(branch)?);
    let stays = loops.contains(shape.id, if_true);
    let (inside, exit) = if stays { (if_true, if_false) } else { (if_false, if_true) };
    require(loops.contains(shape.id, inside) && !loops.contains(shape.id, exit))?;
    let (parts, is_whole) = invariant_parts(f, loops, shape, condition, stays);
    let values = first_exit_values(f, loops, shape, block, exit).filter(|_| !parts.is_empty())?;
    let test = if is_whole { condition } else { all_hold(f, shape.entry(f.body), &parts) };
    let preheader = cfg::split_edges(f.body, &[shape.preheader], shape.header);
    values.into_iter().for_each(|(phi, value)| f.body.add_incoming(phi, value, shape.preheader));
    let [first, second] = if is_whole && !stays { [exit, preheader] } else { [preheader, exit] };
    let hoisted = cfg::set_terminator(f.body, shape.preheader, Op::CondBr, &[test, first.into(), second.into()]);
    f.body.set_location(hoisted, f.body.location(branch));
    if is_whole {
        f.body.set_metadata(hoisted, MdKind::PROF, f.body.metadata(branch, MdKind::PROF));
        cfg::set_terminator(f.body, block, Op::Br, &[inside.into()]);
    }
    assume_in(f, loops.blocks(shape.id).iter().copied(), &parts);
    Some(preheader)
}

/// Returns the new preheader.
fn hoist_cases(f: &mut Function<'_>, loops: &LoopInfo, shape: LoopShape, switch: Inst) -> Option<Block> {
    let (block, value) = (f.body.block_of(switch), f.body.operand(switch, 0));
    require(!value.is_const() && loops.is_invariant(f.body, shape.id, value))?;
    let (targets, leaves) = (cfg::distinct(f.body.successors(block)), |&to: &Block| !loops.contains(shape.id, to));
    let exits = targets.iter().filter(|to| leaves(to) && !cfg::is_dead_end(f.body, **to));
    let exits: Vec<_> =
        exits.filter_map(|&exit| Some((exit, first_exit_values(f, loops, shape, block, exit)?))).collect();
    let is_hoisted = |to: Block| exits.binary_search_by_key(&to, |exit| exit.0).is_ok();
    let inside = targets.iter().copied().find(|to| !leaves(to)).filter(|_| !exits.is_empty())?;
    let preheader = cfg::split_edges(f.body, &[shape.preheader], shape.header);
    exits.iter().flat_map(|exit| &exit.1).for_each(|&(phi, value)| f.body.add_incoming(phi, value, shape.preheader));
    let default = f.body.switch_default(switch);
    let outer_default = if is_hoisted(default) { default } else { preheader };
    let inner_default = if is_hoisted(default) { inside } else { default };
    let (mut outer, mut inner) = (vec![value, outer_default.into()], vec![value, inner_default.into()]);
    for (case, to) in f.body.switch_cases(switch) {
        let outer_target = if is_hoisted(to) { to } else { preheader };
        if outer_target != outer_default {
            outer.extend([case.into(), Value::from(outer_target)]);
        }
        if !is_hoisted(to) && to != inner_default {
            inner.extend([case.into(), Value::from(to)]);
        }
    }
    cfg::set_terminator(f.body, shape.preheader, Op::Switch, &outer);
    let (op, operands) = if inner.len() == 2 { (Op::Br, &inner[1..]) } else { (Op::Switch, &inner[..]) };
    cfg::set_terminator(f.body, block, op, operands);
    Some(preheader)
}
