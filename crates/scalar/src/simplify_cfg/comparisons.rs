//! Gathers comparisons of one value with constants into a single switch.
//!
//! ```llvm
//!       br (icmp eq %x, 1), %one, %next
//! next: br (icmp eq %x, 5), %five, %rest    =>    switch %x, %rest [1, %one; 5, %five]
//! ```
//!
//! A block that is passed over does nothing but compare. The first test of a constant wins.

use hone_analysis::pattern;
use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{ApInt, BinaryOp, Block, Const, Inst, IntPredicate, Map, Op, Position, Set, Value};
use hone_num::ConstantRange;

use super::switch::{Cases, Edge, as_range, case_value, compared_value, is_large_switch, test_range};
use super::{Changed, Setting, Site, branch_on, jump, jump_target, site_of};

/// A comparison that other blocks need too is copied only if it has at most this many cases.
const MAX_COPIED_CASES: usize = 16;

/// The widest range test that becomes cases, and the most conditions in a chain.
const MAX_RANGE: u64 = 8;
const MAX_CHAIN: usize = 128;

/// Weights are multiplied by this before they are shared out.
const WEIGHT_SCALE: u64 = 1 << 12;

/// Drops the cases for `value` that a comparison of it in the only predecessor has ruled out.
pub(super) fn narrow_by_predecessor(f: &mut Function, site: Site, value: Value) -> Changed {
    let above = site_of(f, f.body.unique_predecessor(site.block).filter(|&above| above != site.block)?).last;
    require(compared_value(f, above)? == value)?;
    let mut cases = Cases::of(f, site.last)?;
    let count = cases.list.len();
    if f.body.op(above) == Op::Switch && f.body.switch_default(above) != site.block {
        // Read through the uses, since a large switch may have many such successors.
        let constants =
            f.body.uses(site.block).filter_map(|used| f.body.operand(above, f.body.operand_index(used) - 1).as_const());
        let possible: Set<Const> = constants.collect();
        cases.list.retain(|case| possible.contains(&case.0));
        if cases.list.len() == possible.len() && cases.list.iter().all(|case| case.1.target == cases.list[0].1.target) {
            return jump(f, site.block, cases.list[0].1.target);
        }
    } else {
        let earlier = Cases::of(f, above)?;
        if earlier.default.target != site.block {
            return jump(f, site.block, cases.edge_for(earlier.list[0].0).target);
        }
        let excluded: Set<Const> =
            earlier.list.iter().filter(|case| case.1.target != site.block).map(|case| case.0).collect();
        cases.list.retain(|case| !excluded.contains(&case.0));
    }
    require(cases.list.len() < count).map(|()| cases.install(f, site.block))
}

/// The terminator of a block that does nothing but compare `value` with constants.
fn only_compares(f: &Function, block: Block, value: Value) -> Option<Inst> {
    let last = site_of(f, block).last;
    let first = f.body.first(block)?;
    let is_empty = first == last
        || f.body.op(last) == Op::CondBr && f.body.operand(last, 0) == first && f.body.next(first) == Some(last);
    require(is_empty && compared_value(f, last)? == value)?;
    // Each of many predecessors would read all of many cases.
    let is_hub = is_large_switch(f, last) && cfg::is_crowded(f.body, block);
    f.within(Limit::CopiedCases, !is_hub).then_some(last)
}

/// For each target of a growing switch, the block whose phi entries its edges take.
struct Sources(Map<Block, Block>);

impl Sources {
    fn allows(&self, f: &Function, target: Block, via: Block) -> bool {
        self.0.get(&target).is_none_or(|&source| cfg::phis_agree(f.body, target, source, via))
    }
}

/// Takes over the comparisons of the successors that only compare `value` again, a whole chain at a time.
pub(super) fn absorb_successors(
    f: &mut Function,
    setting: &Setting,
    Site { block, last }: Site,
    value: Value,
) -> Changed {
    require(f.body.successors(block).any(|next| next != block && only_compares(f, next, value).is_some()))?;
    let mut cases = Cases::of(f, last)?;
    cases.default.weight *= WEIGHT_SCALE;
    for (_, edge) in &mut cases.list {
        edge.weight *= WEIGHT_SCALE;
    }
    let mut sources = Sources(f.body.successors(block).map(|next| (next, block)).collect());
    let mut known: Set<Const> = cases.list.iter().map(|case| case.0).collect();
    let mut passed = Set::from_iter([block]);
    let mut has_changed = false;
    let mut stays = false;
    while let via = cases.default.target
        && let Some(next) = only_compares(f, via, value).filter(|_| passed.insert(via))
        && let Some(mut inner) = Cases::of(f, next)
        && (inner.list.len() <= MAX_COPIED_CASES || f.body.has_one_use(via))
        && f.body.successors(via).all(|target| target != via && sources.allows(f, target, via))
    {
        // All that follows a comparison which stays does so too.
        stays |= f.body.unique_predecessor(via).is_none();
        if stays {
            let Some(left) = setting.cases_left.get().checked_sub(inner.list.len()) else {
                f.reach(Limit::CopiedCases);
                break;
            };
            setting.cases_left.set(left);
        }
        f.body.successors(via).for_each(|target| _ = sources.0.entry(target).or_insert(via));
        inner.list.retain(|case| known.insert(case.0));
        let (whole, total) = (u128::from(cases.default.weight), u128::from(inner.total_weight().max(1)));
        let share = |edge: Edge| Edge { weight: (whole * u128::from(edge.weight) / total) as u64, ..edge };
        cases.list.extend(inner.list.iter().map(|&(constant, edge)| (constant, share(edge))));
        cases.default = share(inner.default);
        cases.has_weights |= inner.has_weights;
        has_changed = true;
    }
    let mut inner_edges = Map::<Block, Option<(Map<Const, Block>, Block)>>::default();
    for (constant, edge) in &mut cases.list {
        let via = edge.target;
        let read = || {
            let inner = Cases::of(f, only_compares(f, via, value).filter(|_| via != block)?)?;
            Some((inner.list.iter().map(|case| (case.0, case.1.target)).collect(), inner.default.target))
        };
        if let Some((targets, default)) = inner_edges.entry(via).or_insert_with(read)
            && let target = targets.get(constant).copied().unwrap_or(*default)
            && target != via
            && sources.allows(f, target, via)
        {
            sources.0.entry(target).or_insert(via);
            (edge.target, has_changed) = (target, true);
        }
    }
    require(has_changed)?;
    for target in cfg::distinct(cases.list.iter().map(|case| case.1.target).chain([cases.default.target])) {
        if sources.0[&target] != block {
            cfg::copy_incoming(f.body, target, sources.0[&target], block);
        }
    }
    cases.install(f, block);
    Some(())
}

/// The value that a condition compares, and the few constants for which the condition has the given outcome.
fn accepted_values(f: &Function, condition: Value, outcome: bool) -> Option<(Value, Vec<ApInt>)> {
    let (predicate, mut value, bound) = pattern::as_icmp(f.body, condition)?;
    let (predicate, bound) = (predicate.inverse_if(!outcome), f.ctx.as_int(bound)?);
    if let Some((masked, mask)) = pattern::with_constant(f.body, value, BinaryOp::And)
        && predicate == IntPredicate::Eq
        && (!&mask).is_power_of_two()
        && bound.is_subset_of(&mask)
    {
        return Some((masked, vec![&bound | &!mask, bound]));
    }
    let mut range = ConstantRange::exact_region(predicate, &bound);
    if let Some((base, offset)) = pattern::with_constant(f.body, value, BinaryOp::Add) {
        (value, range) = (base, range.offset(&-offset));
    }
    require(!range.is_empty() && !range.is_full())?;
    let count = (range.upper() - range.lower()).to_u64().filter(|&count| count <= MAX_RANGE)?;
    let upwards = std::iter::successors(Some(range.lower().clone()), |number| Some(number.plus_one()));
    Some((value, upwards.take(count as usize).collect()))
}

/// `if (x == 1 || x == 5 || other)` becomes a test of `other` and a switch on `x`, and likewise for `!=` and `&&`.
pub(super) fn chain_to_switch(f: &mut Function, Site { mut block, last }: Site) -> Changed {
    let (condition, if_true, if_false) = f.body.as_cond_br(last)?;
    let is_and = pattern::as_logic(f.body, condition)?.is_and;
    let (mut pending, mut value, mut other) = (vec![condition], None, None);
    let (mut constants, mut comparisons, mut steps) = (Vec::new(), 0, 0);
    while let Some(next) = pending.pop() {
        steps += 1;
        require(f.within(Limit::CopiedCases, steps <= 2 * MAX_CHAIN))?;
        if let Some(logic) = pattern::as_logic(f.body, next).filter(|logic| logic.is_and == is_and) {
            pending.extend([logic.first, logic.second]);
        } else if let Some((_, accepted)) =
            accepted_values(f, next, !is_and).filter(|found| *value.get_or_insert(found.0) == found.0)
        {
            constants.extend(accepted);
            comparisons += 1;
        } else {
            require(other.replace(next).is_none())?;
        }
    }
    let value = value.filter(|_| comparisons > 1)?;
    require(other.is_none() || !f.attrs().has(hone_ir::AttrKind::SanitizeMemory))?;
    constants.sort_unstable_by(ApInt::ucmp);
    constants.dedup();
    let (matched, unmatched) = if is_and { (if_false, if_true) } else { (if_true, if_false) };
    let weights = f.weights(last).filter(|_| other.is_none());
    if let Some(mut other) = other {
        if !f.facts_at(last).is_well_defined(other) {
            other = f.before(last).freeze(other);
        }
        let (head, rest) = (block, cfg::split_before(f.body, last));
        cfg::copy_incoming(f.body, matched, rest, head);
        let [if_true, if_false] = if is_and { [rest, matched] } else { [matched, rest] };
        branch_on(f, head, other, if_true, if_false);
        block = rest;
    }
    let [hits, misses] =
        weights.as_ref().map_or([1, 1], |weights| [is_and, !is_and].map(|index| weights[usize::from(index)]));
    if let Some(range) = as_range(constants.clone()) {
        let is_inside = test_range(f, last, value, &range);
        let branch = branch_on(f, block, is_inside, matched, unmatched);
        weights.inspect(|_| f.set_weights(branch, &[hits, misses]));
        return Some(());
    }
    let default = Edge { target: unmatched, weight: misses * constants.len() as u64 };
    let list =
        constants.iter().map(|constant| (f.ctx.scalar_int(constant), Edge { target: matched, weight: hits })).collect();
    Cases { value, default, list, has_weights: weights.is_some() }.install(f, block);
    Some(())
}

/// The default of a switch that only compares the value once more, for a phi, becomes one more case.
pub(super) fn absorb_comparison_of_default(f: &mut Function, Site { block, last }: Site) -> Changed {
    let comparison = f.body.prev(last).filter(|&inst| f.body.prev(inst).is_none() && f.body.has_one_use(inst))?;
    let (predicate, value, constant) = pattern::as_icmp(f.body, comparison.into())?;
    let above = site_of(f, f.body.single_predecessor(block)?);
    require(predicate.is_equality() && f.body.op(above.last) == Op::Switch && f.body.operand(above.last, 0) == value)?;
    let number = f.ctx.as_int(constant)?;
    let join = jump_target(f, block)?;
    let phi = f.body.only_user(comparison)?;
    require(f.body.switch_default(above.last) == block && f.body.op(phi) == Op::Phi && f.body.block_of(phi) == join)?;
    // If `join` heads a loop, the phi may instead take the comparison on a later trip.
    require(cfg::incoming(f.body, phi, block) == comparison)?;
    let mut cases = Cases::of(f, above.last)?;
    let if_equal = predicate == IntPredicate::Eq;
    f.body.replace(comparison, Const::bool(!if_equal));
    if cases.list.iter().all(|case| case_value(f, case.0) != number) {
        let arm = f.body.insert_block(Some(block));
        f.at(Position::End(arm)).br(join);
        cfg::copy_incoming(f.body, join, block, arm);
        cfg::set_incoming(f.body, phi, arm, Const::bool(if_equal).into());
        cases.default.weight = cases.default.weight.div_ceil(2);
        cases.list.push((constant.as_const()?, Edge { target: arm, weight: cases.default.weight }));
        cases.install(f, above.block);
    }
    Some(())
}
