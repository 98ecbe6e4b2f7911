//! Gives a loop with an invariant branch a copy for each outcome.
//!
//! ```text
//! loop { a; if %c { b } }    =>    if freeze %c { loop { a; b } } else { loop { a } }
//! ```
//!
//! Where `%c` is undef or poison, each copy refines its uses to the outcome that the freeze chose.

use hone_analysis::{Dominators, LoopInfo, LoopProperties, LoopShape};
use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{Block, Op, Value};

use super::{all_hold, assume_in, invariant_parts};
use crate::duplicate::{Original, can_copy, tidy};
use crate::rounds::{MAX_ROUNDS, end_of};
use crate::size;

/// A loop that is so many times larger than the limit is not searched.
const MAX_SIZE_FACTOR: u64 = 16;

/// Splits the outermost loops of which less than `limit` ends up in both copies. Says whether there were any.
pub fn split_loops(f: &mut Function<'_>, limit: u64) -> bool {
    let (loops, dominators) = (f.loops(), f.dominators());
    let (mut plans, mut written) = (Vec::<(LoopShape, Value)>::new(), Vec::new());
    for id in loops.loops().filter(|&id| f.within(Limit::LoopDepth, loops.height(id) < MAX_ROUNDS)) {
        let is_taken = plans.last().is_some_and(|outer| loops.encloses(outer.0.id, id));
        let Some(shape) = LoopShape::of(f.body, &loops, id).filter(|_| !is_taken) else { continue };
        plans.extend(best_condition(f, &loops, &dominators, shape, limit).map(|condition| (shape, condition)));
    }
    for &(shape, condition) in &plans {
        // The branch need not run at all, so a poison condition must not be branched on.
        let test = all_hold(f, shape.entry(f.body), &[(condition, true)]);
        let original = Original::new(f, &loops, shape.id);
        let mapper = original.copy(f, f.body.next_block(shape.latch));
        let operands = [test, shape.header.into(), mapper.get(shape.header)];
        cfg::set_terminator(f.body, shape.preheader, Op::CondBr, &operands);
        let blocks = || original.blocks.iter().copied();
        let copies = || blocks().map(|block| mapper.block(block));
        assume_in(f, blocks(), &[(condition, true)]);
        assume_in(f, copies(), &[(condition, false)]);
        written.extend(blocks().chain(copies()));
        f.count("loops copied");
    }
    tidy(f, &written);
    !plans.is_empty()
}

/// The invariant condition that leaves the least code in both copies.
fn best_condition(
    f: &Function<'_>,
    loops: &LoopInfo,
    dominators: &Dominators,
    shape: LoopShape,
    limit: u64,
) -> Option<Value> {
    let (blocks, properties) = (loops.blocks(shape.id), LoopProperties::of(f.body, loops, shape.id));
    require(!properties.has("llvm.loop.unswitch.nontrivial.disable") && !properties.forbids_unforced())?;
    let whole = size::of_blocks(f, blocks);
    require(whole <= MAX_SIZE_FACTOR * limit && can_copy(f, blocks))?;
    // What only one edge leads to is needed in only one of the loops.
    let size_behind = |to: Block| {
        let is_behind = |&&block: &&Block| f.body.single_predecessor(to).is_some() && dominators.dominates(to, block);
        blocks.iter().filter(is_behind).map(|&block| size::of_blocks(f, &[block])).sum::<u64>()
    };
    let branches = blocks.iter().filter_map(|&block| f.body.as_cond_br(end_of(f.body, block)));
    let candidates = branches.flat_map(|(condition, if_true, if_false)| {
        [(true, if_true, if_false), (false, if_false, if_true)].map(|(outcome, needs_all, other)| {
            let (parts, is_whole) = invariant_parts(f, loops, shape, condition, outcome);
            let &(part, _) = parts.first()?;
            let saved = size_behind(needs_all) + if is_whole { size_behind(other) } else { 0 };
            Some((whole - saved, part))
        })
    });
    let best = candidates.flatten().filter(|&(shared, _)| shared < limit).min_by_key(|&(shared, _)| shared);
    best.map(|(_, condition)| condition)
}
