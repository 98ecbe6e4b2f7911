//! `loop-deletion`: removes loops that end and do nothing, and the way back of loops that never take it.

use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, MdKind, Op, Set, Value};
use smallvec::SmallVec;

use crate::Loop;
use crate::evolution::Evolution;
use crate::lcssa::is_closed;
use crate::rounds::{self, MAX_ROUNDS, Shape, end_of};

enum Plan {
    /// Go straight to the exit, whose phis get what they got from this block of the loop.
    Skip {
        exit: Block,
        like: Block,
    },
    RunOnce,
}

pub fn loop_deletion(f: &mut Function<'_>) {
    if !rounds::prepare(f) {
        return;
    }
    let mut evolution = Evolution::new(f);
    let (nest, mut plans, mut skipped) = (evolution.nest.clone(), Vec::new(), None::<Loop>);
    for id in nest.loops().filter(|&id| nest.height(id) < MAX_ROUNDS) {
        let shape =
            Shape::of(evolution.f.body, &nest, id).filter(|_| skipped.is_none_or(|outer| !nest.encloses(outer, id)));
        let Some(shape) = shape else { continue };
        if let Some(plan) = plan_skip(&mut evolution, shape) {
            skipped = Some(id);
            plans.push((shape, plan));
        } else if nest.loop_of(shape.latch) == Some(id) && runs_once(&mut evolution, shape) {
            plans.push((shape, Plan::RunOnce));
        }
    }
    for &(shape, ref plan) in &plans {
        match *plan {
            Plan::Skip { exit, like } => {
                cfg::copy_incoming(f.body, exit, like, shape.preheader);
                cfg::set_terminator(f.body, shape.preheader, Op::Br, &[exit.into()]);
                f.count("loops");
            }
            Plan::RunOnce => {
                remove_way_back(f, shape.latch, shape.header);
                f.count("back edges");
            }
        }
    }
    if !plans.is_empty() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

fn plan_skip(evolution: &mut Evolution<'_, '_>, shape: Shape) -> Option<Plan> {
    let (f, nest) = (&*evolution.f, evolution.nest.clone());
    // An assumption may be forgotten.
    let is_idle = |inst| !f.module.has_side_effects(f.body, inst) || f.body.intrinsic(inst) == Some(Intrinsic::Assume);
    require(nest.insts(f.body, shape.id).all(is_idle))?;
    let edges: SmallVec<[(Block, Block); 2]> = nest.exit_edges(f.body, shape.id).collect();
    let &(like, exit) =
        edges.first().filter(|first| f.body.pad(first.1).is_none() && edges.iter().all(|edge| edge.1 == first.1))?;
    let is_fixed = |phi: Inst| {
        let value = cfg::incoming(f.body, phi, like);
        let mut inside = f.body.incoming(phi).filter(|entry| nest.contains(shape.id, entry.1));
        nest.is_invariant(f.body, shape.id, value) && inside.all(|entry| entry.0 == value)
    };
    require(f.body.phis(exit).all(is_fixed) && nest.insts(f.body, shape.id).all(|inst| is_closed(f.body, inst)))?;
    let is_reducible = !nest.has_irreducible_cycle() || !has_irreducible_cycle(evolution, shape.id);
    let ends = |id| evolution.must_progress(id) || evolution.is_bounded(id);
    let is_finite = nest.loops_within(shape.id).all(ends);
    (is_finite && is_reducible).then_some(Plan::Skip { exit, like })
}

/// Whether an edge within the loop goes back to a block that does not dominate its source.
fn has_irreducible_cycle(evolution: &Evolution<'_, '_>, of: Loop) -> bool {
    let Evolution { f, nest, dominators, .. } = evolution;
    let mut seen = Set::default();
    nest.blocks(of).iter().any(|&block| {
        seen.insert(block);
        f.body.successors(block).any(|next| seen.contains(&next) && !dominators.dominates(next, block))
    })
}

fn runs_once(evolution: &mut Evolution<'_, '_>, shape: Shape) -> bool {
    matches!(evolution.f.body.op(end_of(evolution.f.body, shape.latch)), Op::Br | Op::CondBr)
        && evolution.may_have_constant_count(shape)
        && evolution.exit_counts(shape.id).iter().flat_map(|exit| &exit.limits).any(|&limit| evolution.is_zero(limit))
}

/// For a latch that ends in a branch, and is known not to go back.
pub(crate) fn remove_way_back(f: &mut Function<'_>, latch: Block, header: Block) {
    let other = f.body.successors(latch).find(|&next| next != header);
    let end = match other {
        Some(other) => cfg::set_terminator(f.body, latch, Op::Br, &[Value::from(other)]),
        None => cfg::set_terminator(f.body, latch, Op::Unreachable, &[]),
    };
    f.body.set_metadata(end, MdKind::LOOP, None);
}
