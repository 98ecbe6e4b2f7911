//! `simple-loop-unswitch`: decides before a loop what does not change in it.

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, BinaryOp, Block, Flags, Inst, MdKind, Op, Value};
use smallvec::SmallVec;

use crate::Nest;
use crate::duplicate::Original;
use crate::evolution::conjuncts;
use crate::properties::Properties;
use crate::rounds::{self, Shape, end_of};

/// How much code may be copied to unswitch one branch, beyond what either loop then does without.
const MAX_DUPLICATED: u64 = 50;
/// How many times in all the loops of a function are gone through for branches to unswitch by copying.
const MAX_SWEEPS: u64 = 3;

#[derive(Clone, Copy)]
pub struct Options {
    trivial: bool,
    nontrivial: bool,
}

impl Options {
    pub fn parse(parameters: &[&str]) -> Result<Options, String> {
        let mut options = Options { trivial: true, nontrivial: false };
        for &parameter in parameters {
            match parameter.strip_prefix("no-").map_or((parameter, true), |name| (name, false)) {
                ("trivial", is_on) => options.trivial = is_on,
                ("nontrivial", is_on) => options.nontrivial = is_on,
                _ => return Err(format!("unknown parameter `{parameter}`")),
            }
        }
        Ok(options)
    }
}

pub fn loop_unswitch(f: &mut Function<'_>, options: &Options) {
    if options.trivial {
        rounds::inside_out(f, |f, shapes| {
            let nest = Nest::of(f);
            shapes.iter().for_each(|&shape| hoist_exits(f, &nest, shape));
        });
    }
    let is_small = f.attrs().has(AttrKind::OptSize) || f.attrs().has(AttrKind::MinSize);
    for sweep in (0..MAX_SWEEPS).filter(|_| options.nontrivial && !is_small) {
        if !rounds::prepare(f) || !split_loops(f, MAX_DUPLICATED >> sweep) {
            return;
        }
    }
}

/// Moves out of the loop each invariant exit that the first iteration reaches before any side effect.
fn hoist_exits(f: &mut Function<'_>, nest: &Nest, mut shape: Shape) {
    let mut block = shape.header;
    for _ in nest.blocks(shape.id) {
        let last = end_of(f.body, block);
        let is_quiet =
            |inst| !f.module.has_side_effects(f.body, inst) && !f.module.call_has(f.body, inst, AttrKind::Convergent);
        if !f.body.insts(block).all(|inst| is_quiet(inst) && rounds::is_closed(f.body, inst)) {
            return;
        }
        let hoisted = match f.body.op(last) {
            Op::CondBr => hoist_branch(f, nest, shape, last),
            Op::Switch => hoist_cases(f, nest, shape, last),
            _ => None,
        };
        if let Some(preheader) = hoisted {
            shape.preheader = preheader;
            f.count("exits");
        }
        let next =
            f.body.single_successor(block).filter(|&next| next != shape.header && nest.loop_of(next) == Some(shape.id));
        let Some(next) = next else { return };
        block = next;
    }
}

/// What the phis of an exit get from a block in the first iteration, if that is known before the loop.
fn first_exit_values(
    f: &Function<'_>,
    nest: &Nest,
    shape: Shape,
    from: Block,
    exit: Block,
) -> Option<SmallVec<[(Inst, Value); 4]>> {
    let first = |value: Value| match value.as_inst().filter(|_| !nest.is_invariant(f.body, shape.id, value)) {
        Some(phi) if f.body.op(phi) == Op::Phi && f.body.block_of(phi) == shape.header => {
            f.body.incoming_value(phi, shape.preheader)
        }
        Some(_) => None,
        None => Some(value),
    };
    f.body.phis(exit).map(|phi| Some((phi, first(cfg::incoming(f.body, phi, from))?))).collect()
}

/// The invariant parts of a condition that has `outcome` only if they all have theirs, and whether that is all of it.
fn invariant_parts(
    f: &Function<'_>,
    nest: &Nest,
    shape: Shape,
    condition: Value,
    outcome: bool,
) -> (SmallVec<[(Value, bool); 4]>, bool) {
    let is_invariant = |value: Value| !value.is_const() && nest.is_invariant(f.body, shape.id, value);
    if is_invariant(condition) {
        return (SmallVec::from_slice(&[(condition, outcome)]), true);
    }
    let mut parts = conjuncts(f.body, condition, outcome);
    parts.retain(|part| is_invariant(part.0));
    (parts, false)
}

/// Whether all the parts have their outcomes, computed before `at`. With `freezes` it is never poison.
fn all_hold(f: &mut Function<'_>, at: Inst, parts: &[(Value, bool)], freezes: bool) -> Value {
    let tests = parts.iter().map(|&(part, outcome)| {
        let part = if freezes && !f.facts_at(at).is_well_defined(part) { f.before(at).freeze(part) } else { part };
        if outcome { part } else { f.before(at).not(part) }
    });
    let tests: SmallVec<[Value; 4]> = tests.collect();
    tests.into_iter().reduce(|a, b| f.before(at).binary(BinaryOp::And, Flags::NONE, a, b)).unwrap_or(Value::TRUE)
}

/// Replaces conditions by their outcomes in some blocks. Their use lists may be much longer than the blocks.
fn assume_in(f: &mut Function<'_>, blocks: impl Iterator<Item = Block>, parts: &[(Value, bool)]) {
    for inst in blocks.flat_map(|block| f.body.insts(block)).collect::<Vec<_>>() {
        for index in 0..f.body.operands(inst).len() {
            if let Some(part) = parts.iter().find(|part| part.0 == f.body.operand(inst, index)) {
                f.body.set_operand(inst, index, if part.1 { Value::TRUE } else { Value::FALSE });
            }
        }
    }
}

/// Returns the new preheader.
fn hoist_branch(f: &mut Function<'_>, nest: &Nest, shape: Shape, branch: Inst) -> Option<Block> {
    let (block, (condition, if_true, if_false)) = (f.body.block_of(branch), f.body.as_cond_br(branch)?);
    let stays = nest.contains(shape.id, if_true);
    let (inside, exit) = if stays { (if_true, if_false) } else { (if_false, if_true) };
    (nest.contains(shape.id, inside) && !nest.contains(shape.id, exit)).then_some(())?;
    let (parts, is_whole) = invariant_parts(f, nest, shape, condition, stays);
    let values = first_exit_values(f, nest, shape, block, exit).filter(|_| !parts.is_empty())?;
    let test = if is_whole { condition } else { all_hold(f, shape.entry(f.body), &parts, true) };
    let preheader = cfg::split_edges(f.body, &[shape.preheader], shape.header);
    values.into_iter().for_each(|(phi, value)| f.body.add_incoming(phi, value, shape.preheader));
    let [first, second] = if is_whole && !stays { [exit, preheader] } else { [preheader, exit] };
    let hoisted = cfg::set_terminator(f.body, shape.preheader, Op::CondBr, &[test, first.into(), second.into()]);
    f.body.set_location(hoisted, f.body.location(branch));
    if is_whole {
        f.body.set_metadata(hoisted, MdKind::PROF, f.body.metadata(branch, MdKind::PROF));
        cfg::set_terminator(f.body, block, Op::Br, &[inside.into()]);
    }
    assume_in(f, nest.blocks(shape.id).iter().copied(), &parts);
    Some(preheader)
}

/// Returns the new preheader.
fn hoist_cases(f: &mut Function<'_>, nest: &Nest, shape: Shape, switch: Inst) -> Option<Block> {
    let (block, value) = (f.body.block_of(switch), f.body.operand(switch, 0));
    (!value.is_const() && nest.is_invariant(f.body, shape.id, value)).then_some(())?;
    let (targets, leaves) = (cfg::distinct(f.body.successors(block)), |&to: &Block| !nest.contains(shape.id, to));
    let exits = targets.iter().filter(|to| leaves(to) && !cfg::is_dead_end(f.body, **to));
    let exits: Vec<_> =
        exits.filter_map(|&exit| Some((exit, first_exit_values(f, nest, shape, block, exit)?))).collect();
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
        outer.extend(
            (outer_target != outer_default).then_some([case.into(), Value::from(outer_target)]).into_iter().flatten(),
        );
        inner.extend(
            (!is_hoisted(to) && to != inner_default).then_some([case.into(), Value::from(to)]).into_iter().flatten(),
        );
    }
    cfg::set_terminator(f.body, shape.preheader, Op::Switch, &outer);
    let (op, operands) = if inner.len() == 2 { (Op::Br, &inner[1..]) } else { (Op::Switch, &inner[..]) };
    cfg::set_terminator(f.body, block, op, operands);
    Some(preheader)
}

/// Gives loops with an invariant branch a copy for each outcome, the outermost that is cheap enough. Says whether any was.
fn split_loops(f: &mut Function<'_>, limit: u64) -> bool {
    let (nest, dominators) = (Nest::of(f), f.dominators());
    let (mut plans, mut written) = (Vec::<(Shape, Value)>::new(), Vec::new());
    for id in nest.loops().filter(|&id| nest.height(id) < rounds::MAX_ROUNDS) {
        let (blocks, properties) = (nest.blocks(id), Properties::of(f.body, &nest, id));
        let is_refused = properties.has("llvm.loop.unswitch.nontrivial.disable") || properties.forbids_unforced();
        let is_taken = plans.last().is_some_and(|outer| nest.encloses(outer.0.id, id));
        let Some(shape) = Shape::of(f.body, &nest, id).filter(|_| !is_refused && !is_taken) else { continue };
        let size = rounds::size(f, blocks);
        if size > 16 * limit || !rounds::can_copy(f, blocks) {
            continue;
        }
        // What only one edge leads to is needed in only one of the loops.
        let size_behind = |to: Block| {
            let behind = blocks
                .iter()
                .filter(|&&block| f.body.single_predecessor(to).is_some() && dominators.dominates(to, block));
            behind.map(|&block| rounds::size(f, &[block])).sum::<u64>()
        };
        let branches = blocks.iter().filter_map(|&block| f.body.as_cond_br(end_of(f.body, block)));
        let candidates = branches.flat_map(|(condition, if_true, if_false)| {
            [(true, if_true, if_false), (false, if_false, if_true)].map(|(outcome, needs_all, other)| {
                let (parts, is_whole) = invariant_parts(f, &nest, shape, condition, outcome);
                let saved = if parts.is_empty() || if_true == if_false {
                    0
                } else {
                    size_behind(needs_all) + if is_whole { size_behind(other) } else { 0 }
                };
                (size - saved, parts)
            })
        });
        let best = candidates
            .filter(|candidate| !candidate.1.is_empty() && candidate.0 < limit)
            .min_by_key(|candidate| candidate.0);
        plans.extend(best.map(|best| (shape, best.1[0].0)));
    }
    for &(shape, condition) in &plans {
        // The branch need not run at all, so a poison condition must not be branched on.

        let test = all_hold(f, shape.entry(f.body), &[(condition, true)], true);
        let original = Original::new(f, &nest, shape.id);
        let copier = original.copy(f, f.body.next_block(shape.latch));

        cfg::set_terminator(
            f.body,
            shape.preheader,
            Op::CondBr,
            &[test, shape.header.into(), copier.get(shape.header)],
        );
        assume_in(f, original.blocks.iter().copied(), &[(condition, true)]);
        assume_in(f, original.blocks.iter().map(|&block| copier.block(block)), &[(condition, false)]);
        written.extend(original.blocks.iter().copied().chain(original.blocks.iter().map(|&block| copier.block(block))));
        f.count("loops copied");
    }
    crate::duplicate::tidy(f, &written);
    !plans.is_empty()
}
