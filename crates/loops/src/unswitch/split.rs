//! Gives a loop with an invariant branch a copy for each outcome.
//!
//! ```text
//! loop { a; if %c { b } }    =>    if freeze %c { loop { a; b } } else { loop { a } }
//! ```
//!
//! Where `%c` is undef or poison, each copy refines its uses to the outcome that the freeze chose.

use hone_analysis::{Dominators, LoopInfo, LoopProperties, LoopShape};
use hone_edit::{Function, Limit, Share, cfg, require};
use hone_ir::{Block, Inst, Op, Value};

use super::{all_hold, assume_in, invariant_parts};
use crate::duplicate::{Original, can_copy, tidy};
use crate::heat::Heat;
use crate::rounds::{MAX_ROUNDS, end_of};
use crate::size;

/// A loop that is so many times larger than the limit is not searched.
const MAX_SIZE_FACTOR: u64 = 16;

/// An invariant part of the condition of a branch, or the condition of a select.
#[derive(Clone, Copy)]
struct Choice {
    condition: Value,
    /// How often it is true and false, if that is known.
    weights: Option<[u64; 2]>,
    /// The targets of the branch that only one of the loops keeps.
    one_sided: [Option<Block>; 2],
    /// The first iteration branches on it, so it is neither undef nor poison.
    is_defined: bool,
}

impl Choice {
    fn is_in_both_loops(&self, dominators: &Dominators, block: Block) -> bool {
        !self.one_sided.iter().flatten().any(|&target| dominators.dominates(target, block))
    }
}

/// Splits the outermost loops of which less than `limit` ends up in both copies. Says whether there were any.
pub fn split_loops(f: &mut Function<'_>, limit: u64) -> bool {
    let (loops, dominators) = (f.loops(), f.dominators());
    let (mut plans, mut written) = (Vec::<(LoopShape, Choice)>::new(), Vec::new());
    let heat = Heat::new(&dominators, &loops);
    for id in loops.loops().filter(|&id| f.within(Limit::LoopDepth, loops.height(id) < MAX_ROUNDS)) {
        let is_taken = plans.last().is_some_and(|outer| loops.encloses(outer.0.id, id));
        let Some(shape) = LoopShape::of(f.body, &loops, id).filter(|_| !is_taken) else { continue };
        let choice = best_choice(f, &loops, &dominators, shape, limit).filter(|_| !heat.is_cold(f, shape));
        plans.extend(choice.map(|choice| (shape, choice)));
    }
    for &(shape, choice) in &plans {
        let Choice { condition, weights, is_defined, .. } = choice;
        // A freeze hides from the loops within what the condition says of their bounds.
        let test = if is_defined { condition } else { all_hold(f, shape.entry(f.body), &[(condition, true)]) };
        let original = Original::new(f, &loops, shape.id);
        let mapper = original.copy(f, f.body.next_block(shape.latch));
        let operands = [test, shape.header.into(), mapper.get(shape.header)];
        let branch = cfg::set_terminator(f.body, shape.preheader, Op::CondBr, &operands);
        weights.inspect(|weights| f.set_weights(branch, weights));
        let blocks = || original.blocks.iter().copied();
        let copies = || blocks().map(|block| mapper.block(block));
        assume_in(f, blocks(), &[(condition, true)]);
        assume_in(f, copies(), &[(condition, false)]);
        let [if_true, if_false] = weights.unwrap_or([1, 1]);
        let shared = || blocks().filter(|&block| choice.is_in_both_loops(&dominators, block));
        Share::new(if_true, if_true + if_false).scale_blocks(f.body, shared());
        Share::new(if_false, if_true + if_false).scale_blocks(f.body, shared().map(|block| mapper.block(block)));
        written.extend(blocks().chain(copies()));
        f.count("loops copied");
    }
    tidy(f, &written);
    !plans.is_empty()
}

/// The one that leaves the least code in both copies.
fn best_choice(
    f: &Function<'_>,
    loops: &LoopInfo,
    dominators: &Dominators,
    shape: LoopShape,
    limit: u64,
) -> Option<Choice> {
    let (blocks, properties) = (loops.blocks(shape.id), LoopProperties::of(f.body, loops, shape.id));
    require(!properties.has("llvm.loop.unswitch.nontrivial.disable") && !properties.forbids_unforced())?;
    let whole = size::of_blocks(f, blocks);
    require(whole <= MAX_SIZE_FACTOR * limit && can_copy(f, blocks))?;
    let ends = blocks.iter().map(|&block| end_of(f.body, block));
    let branches = ends.filter_map(|branch| Some((branch, f.body.as_cond_br(branch)?)));
    let candidates = branches.flat_map(|(branch, (condition, if_true, if_false))| {
        [(true, if_true, if_false), (false, if_false, if_true)].map(|(outcome, needs_all, other)| {
            let (parts, is_whole) = invariant_parts(f, loops, shape, condition, outcome);
            let &(part, _) = parts.first()?;
            let targets = [Some(needs_all), is_whole.then_some(other)];
            let one_sided = targets.map(|target| target.filter(|&it| f.body.single_predecessor(it).is_some()));
            let weights = f.weights(branch).filter(|_| is_whole).map(|weights| [weights[0], weights[1]]);
            let is_defined = is_whole && runs_on_entry(f, shape, branch);
            let choice = Choice { condition: part, weights, one_sided, is_defined };
            let shared = blocks.iter().filter(|&&block| choice.is_in_both_loops(dominators, block));
            Some((shared.map(|&block| size::of_blocks(f, &[block])).sum::<u64>(), choice))
        })
    });
    let best = candidates.flatten().filter(|&(shared, _)| shared < limit).min_by_key(|&(shared, _)| shared);
    best.map(|(_, choice)| choice).or_else(|| {
        require(whole < limit && loops.height(shape.id) == 0)?;
        let condition = loops.insts(f.body, shape.id).find_map(|inst| choice_of_index(f, loops, shape, inst))?;
        Some(Choice { condition, weights: None, one_sided: [None; 2], is_defined: false })
    })
}

fn runs_on_entry(f: &Function<'_>, shape: LoopShape, branch: Inst) -> bool {
    let leads_on = |inst: Inst| inst == branch || f.module.always_continues(f.body, inst);
    f.body.block_of(branch) == shape.header && f.body.insts(shape.header).all(leads_on)
}

/// The invariant condition of a select between indices, as in a broadcast. Either copy may then have a plain stride.
fn choice_of_index(f: &Function<'_>, loops: &LoopInfo, shape: LoopShape, inst: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(inst, Op::Select).filter(|_| f.body.ty(inst).is_int())?;
    let is_invariant = |value: Value| loops.is_invariant(f.body, shape.id, value);
    let is_index = || f.body.users(inst).any(|user| matches!(f.body.op(user), Op::Gep(_)));
    require(!condition.is_const() && is_invariant(condition) && !(is_invariant(a) && is_invariant(b)) && is_index())?;
    Some(condition)
}
