//! `loop-deletion`: removes loops that end and do nothing, and the way back of loops that never take it.
//!
//! ```text
//! preheader: br %loop
//! loop:      for i in 0..n: %unused = load ..    =>    preheader: br %done
//! done:
//! ```
//!
//! Running for ever is an effect too, so each loop within must have a count or be bound to make progress.

use hone_analysis::scev::ScalarEvolution;
use hone_analysis::{Loop, LoopShape};
use hone_edit::loops::is_closed;
use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, MdKind, Op, Set, Value};
use smallvec::SmallVec;

use crate::rounds::{MAX_ROUNDS, end_of};

enum Plan {
    /// Go straight to the exit, whose phis get what they got from this block of the loop.
    Skip {
        exit: Block,
        like: Block,
    },
    RunOnce,
}

pub fn loop_deletion(f: &mut Function<'_>) {
    if !hone_edit::loops::prepare(f) {
        return;
    }
    let cache = f.scev_cache();
    let scev = f.scev(&cache);
    let loops = scev.loops;
    let mut plans = Vec::new();
    let mut skipped = None::<Loop>;
    for id in loops.loops().filter(|&id| f.within(Limit::LoopDepth, loops.height(id) < MAX_ROUNDS)) {
        let shape = LoopShape::of(f.body, loops, id).filter(|_| skipped.is_none_or(|outer| !loops.encloses(outer, id)));
        let Some(shape) = shape else { continue };
        if let Some(plan) = plan_skip(scev, shape) {
            skipped = Some(id);
            plans.push((shape, plan));
        } else if loops.loop_of(shape.latch) == Some(id) && runs_once(scev, shape) {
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

fn plan_skip(scev: ScalarEvolution<'_>, shape: LoopShape) -> Option<Plan> {
    let (f, loops) = (scev.f, scev.loops);
    // An assumption may be forgotten.
    let is_idle = |inst| !f.module.has_side_effects(f.body, inst) || f.body.intrinsic(inst) == Some(Intrinsic::Assume);
    require(loops.insts(f.body, shape.id).all(is_idle))?;
    let edges: SmallVec<[(Block, Block); 2]> = loops.exit_edges(f.body, shape.id).collect();
    let &(like, exit) = edges.first()?;
    require(f.body.pad(exit).is_none() && edges.iter().all(|&(_, to)| to == exit))?;
    let is_fixed = |phi: Inst| {
        let value = cfg::incoming(f.body, phi, like);
        let mut inside = f.body.incoming(phi).filter(|entry| loops.contains(shape.id, entry.1));
        loops.is_invariant(f.body, shape.id, value) && inside.all(|entry| entry.0 == value)
    };
    require(f.body.phis(exit).all(is_fixed) && loops.insts(f.body, shape.id).all(|inst| is_closed(f, inst)))?;
    let is_reducible = !loops.has_irreducible_cycle() || !has_irreducible_cycle(scev, shape.id);
    let ends = |id| scev.must_progress(id) || scev.is_bounded(id);
    let is_finite = loops.loops_within(shape.id).all(ends);
    (is_finite && is_reducible).then_some(Plan::Skip { exit, like })
}

/// Whether an edge within the loop goes back to a block that does not dominate its source.
fn has_irreducible_cycle(scev: ScalarEvolution<'_>, of: Loop) -> bool {
    let ScalarEvolution { f, loops, dominators, .. } = scev;
    let mut seen = Set::default();
    loops.blocks(of).iter().any(|&block| {
        seen.insert(block);
        f.body.successors(block).any(|next| seen.contains(&next) && !dominators.dominates(next, block))
    })
}

fn runs_once(scev: ScalarEvolution<'_>, shape: LoopShape) -> bool {
    matches!(scev.f.body.op(end_of(scev.f.body, shape.latch)), Op::Br | Op::CondBr)
        && scev.may_have_constant_count(shape)
        && scev.exit_counts(shape.id).iter().flat_map(|exit| &exit.limits).any(|&limit| scev.is_zero(limit))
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
