//! Branches whose outcome is known, and pairs of branches that can be one.

use hone_analysis::pattern;
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{BinaryOp, Block, ConstKind, Flags, Inst, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use super::speculate::{hoist, speculation_cost};
use super::{Changed, Options, Site, branch_on, contents, is_bare, jump, set_terminator, site_of, switch};

/// How many branches back an implying condition is looked for.
const IMPLICATION_DEPTH: usize = 3;

/// A block with more predecessors is not copied into them.
const MAX_COPIES: usize = 8;
/// To join two branches, so many instructions may be speculated, free ones included, and so many phis become selects.
const MAX_SPECULATED: usize = 16;
const MAX_SELECTS: usize = 2;

pub(super) fn fold_terminator(f: &mut Function, site: Site) -> Changed {
    let target = match f.body.def(site.last) {
        (Op::CondBr, &[Value::TRUE, target, _] | &[Value::FALSE, _, target]) => target,
        (Op::CondBr, &[_, target, other]) if target == other => target,
        (Op::CondBr | Op::Switch | Op::IndirectBr, &[condition, ..]) if f.ctx.is_undef_or_poison(condition) => {
            cfg::make_unreachable(f.body, site.last);
            return Some(());
        }
        (Op::Switch, _) => return switch::fold(f, site),
        _ => return None,
    };
    jump(f, site.block, target.as_block()?)
}

pub(super) fn fold_implied(f: &mut Function, options: &Options, site: Site) -> Changed {
    require(options.simplify_cond_branch)?;
    let (condition, if_true, if_false) = f.body.as_cond_br(site.last)?;
    let mut block = site.block;
    for _ in 0..IMPLICATION_DEPTH {
        let above = f.body.single_predecessor(block).filter(|&above| above != site.block)?;
        if let Some((known, taken, _)) = f.body.as_cond_br(site_of(f, above).last)
            && may_be_related(f, known, condition)
            && let Some(outcome) = f.facts().implies(known, taken == block, condition)
        {
            return jump(f, site.block, if outcome { if_true } else { if_false });
        }
        block = above;
    }
    None
}

/// The negation of the condition of a branch that is about to be replaced.
pub(super) fn negated_condition(f: &mut Function, branch: Inst) -> Value {
    let condition = f.body.operand(branch, 0);
    let inverse = match f.body.op(condition) {
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.inverse())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.inverse())),
        _ => None,
    };
    match inverse.zip(condition.as_inst()).filter(|_| f.body.has_one_use(condition)) {
        Some((inverse, comparison)) => {
            f.salvage_records(comparison);
            f.change_op(comparison, inverse, Keep::SAME_RUNS);
            condition
        }
        None => pattern::as_not(f.body, condition).unwrap_or_else(|| f.before(branch).not(condition)),
    }
}

/// `if (a) { if (b) goto x; } goto y` becomes `if (a && b) goto x; goto y`, and likewise for `||`.
pub(super) fn join_with_predecessor(f: &mut Function, options: &Options, site: Site) -> Changed {
    let (condition, if_true, if_false) = f.body.as_cond_br(site.last)?;
    let (body, block) = (&*f.body, site.block);
    require(options.simplify_cond_branch && if_true != block && if_false != block && !cfg::has_phis(body, block))?;
    require(body.predecessors(block).nth(MAX_COPIES).is_none())?;
    let shares_target = |above: Block| {
        let branch = site_of(f, above).last;
        let (_, a, b) = body.as_cond_br(branch)?;
        let common = Some(if a == block { b } else { a }).filter(|&other| other == if_true || other == if_false)?;
        let differing =
            body.phis(common).filter(|&phi| body.incoming_value(phi, above) != body.incoming_value(phi, block)).count();
        let is_rarely_needed = f.predictable_outcome(branch) == Some(a == common);
        let has_few_selects = differing == 0 || differing <= MAX_SELECTS && is_bare(f, block);
        (has_few_selects && !is_rarely_needed).then_some((site_of(f, above), common))
    };
    let joinable: SmallVec<[(Site, Block); 2]> = body.predecessors(block).filter_map(shares_target).collect();
    let &(above, common) = joinable.first()?;
    require(options.speculate_blocks || is_bare(f, block))?;
    let mut bonus = 0;
    for (count, inst) in contents(f, block).enumerate() {
        let cost = speculation_cost(f, inst, above.last)?;
        require(count < MAX_SPECULATED && f.legality().can_duplicate(inst))?;
        bonus += if condition == inst && cost <= 1 { 0 } else { cost * joinable.len() };
        require(bonus <= options.bonus_inst_threshold)?;
    }
    require(body.has_one_use(block) || is_self_contained(f, block))?;
    join(f, above, site, common);
    Some(())
}

/// Whether the values of a block are used only in it and on the edges that leave it.
pub(super) fn is_self_contained(f: &Function, block: Block) -> bool {
    f.body.insts(block).all(|inst| f.body.uses(inst).all(|used| f.body.use_block(used) == block))
}

/// The values that stand for those of a block in a copy of it.
#[derive(Default)]
pub(super) struct Copies(pub SmallVec<[(Inst, Value); 8]>);

impl Copies {
    pub fn get(&self, value: Value) -> Value {
        self.0.iter().find(|entry| value == entry.0).map_or(value, |entry| entry.1)
    }

    pub fn copy(&mut self, f: &mut Function, inst: Inst, position: Position) -> Inst {
        let copy = f.clone_mapped(inst, position, Keep::SAME_RUNS, |_, operand| self.get(operand));
        self.0.push((inst, copy.into()));
        copy
    }

    /// Gives the phis of `to` an entry for `copy` that stands for the one for `original`.
    pub fn add_edge(&self, f: &mut Function, original: Block, copy: Block, to: Block) {
        for phi in cfg::phis_of(f.body, to) {
            f.body.add_incoming(phi, self.get(cfg::incoming(f.body, phi, original)), copy);
        }
    }
}

fn join(f: &mut Function, above: Site, below: Site, common: Block) {
    let (first, first_true, _) = f.body.as_cond_br(above.last).expect("a conditional branch");
    let (second, if_true, if_false) = f.body.as_cond_br(below.last).expect("a conditional branch");
    let (is_or, leaves_if_true) = (common == if_true, first_true == common);
    let mut copies = Copies::default();
    for inst in contents(f, below.block).collect::<SmallVec<[Inst; 4]>>() {
        let moved =
            if f.body.has_one_use(below.block) { inst } else { copies.copy(f, inst, Position::Before(above.last)) };
        hoist(f, moved, above.last);
    }
    for phi in cfg::phis_of(f.body, common) {
        let [early, late] = [above.block, below.block].map(|from| cfg::incoming(f.body, phi, from));
        if early != late {
            let chosen = if leaves_if_true {
                f.before(above.last).select(first, early, late)
            } else {
                f.before(above.last).select(first, late, early)
            };
            cfg::set_incoming(f.body, phi, above.block, chosen);
        }
    }
    copies.add_edge(f, below.block, above.block, if is_or { if_false } else { if_true });
    let weights = [above.last, below.last].map(|branch| f.weights(branch));
    let second = copies.get(second);
    let first = match leaves_if_true == is_or {
        true => first,
        false if second == first => f.before(above.last).not(first),
        false => negated_condition(f, above.last),
    };
    let is_plain = f.facts().implies_poison(second, first);
    let mut b = f.before(above.last);
    let both = match (is_plain, is_or) {
        (true, _) => b.binary(if is_or { BinaryOp::Or } else { BinaryOp::And }, Flags::NONE, first, second),
        (false, true) => b.select(first, Value::TRUE, second),
        (false, false) => b.select(first, second, Value::FALSE),
    };
    let loop_metadata = super::loop_properties(f.body, below.last);
    let branch = branch_on(f, above.block, both, if_true, if_false);
    if loop_metadata.is_some() {
        f.body.set_metadata(branch, MdKind::LOOP, loop_metadata);
    }
    if weights.iter().any(Option::is_some) {
        let [outer, inner] =
            weights.map(|weights| weights.map_or([1, 1], |weights| [weights[0], weights[1]].map(u128::from)));
        let (leaves, stays) = (outer[usize::from(!leaves_if_true)], outer[usize::from(leaves_if_true)]);
        let mut joined = inner.map(|weight| weight * stays);
        joined[usize::from(!is_or)] += leaves * (inner[0] + inner[1]);
        // Each is a sum of three products of 32-bit weights at most.
        let shift = if joined.iter().any(|weight| weight >> 64 != 0) { 4 } else { 0 };
        f.set_weights(branch, &joined.map(|weight| (weight >> shift) as u64));
    }
}

/// `a ? (b ? x : y) : (b ? y : x)` becomes `a ^ b ? y : x`.
pub(super) fn merge_crossed(f: &mut Function, options: &Options, site: Site) -> Changed {
    let (outer, left, right) = f.body.as_cond_br(site.last).filter(|_| options.simplify_cond_branch)?;
    require(is_bare(f, left) && is_bare(f, right))?;
    let (inner, x, y) = f.body.as_cond_br(site_of(f, left).last)?;
    require(f.body.as_cond_br(site_of(f, right).last)? == (inner, y, x))?;
    require([x, y].iter().all(|&to| ![site.block, left, right].contains(&to) && !cfg::has_phis(f.body, to)))?;
    let differ = f.before(site.last).binary(BinaryOp::Xor, Flags::NONE, outer, inner);
    branch_on(f, site.block, differ, y, x);
    Some(())
}

/// Ends a block in a choice between two targets. `None` stands for one that would be undefined behaviour.
pub(super) fn choose(f: &mut Function, site: Site, select: Value, targets: [Option<Block>; 2]) -> Changed {
    match targets {
        [Some(if_true), Some(if_false)] if if_true != if_false => {
            let condition = f.body.operand(select, 0);
            let weights = select.as_inst().and_then(|select| f.weights(select));
            let branch = branch_on(f, site.block, condition, if_true, if_false);
            weights.inspect(|weights| f.set_weights(branch, weights));
        }
        [Some(target), _] | [_, Some(target)] => jump(f, site.block, target)?,
        [None, None] => _ = set_terminator(f, site.block, Op::Unreachable, &[]),
    }
    Some(())
}

pub(super) fn narrow_indirect(f: &mut Function, site: Site) -> Changed {
    let address = f.body.operand(site.last, 0);
    let mut seen = hone_ir::Set::default();
    let targets: Vec<Block> =
        f.body.successors(site.block).filter(|&to| f.body.is_address_taken(to) && seen.insert(to)).collect();
    let target_of = |address: Value| match f.ctx.const_kind(address.as_const()?) {
        ConstKind::BlockAddress { function, label } if function == f.id => {
            Some(targets.iter().copied().find(|&to| f.body.address_label(to) == label))
        }
        _ => None,
    };
    let known = match f.body.def(address) {
        _ if targets.len() < 2 => Some([targets.first().copied(); 2]),
        (Op::Select, &[_, a, b]) => target_of(a).zip(target_of(b)).map(<[_; 2]>::from),
        _ => target_of(address).map(|target| [target; 2]),
    };
    if let Some(known) = known {
        return choose(f, site, address, known);
    }
    require(targets.len() + 1 < f.body.operands(site.last).len())?;
    let operands: Vec<Value> = std::iter::once(address).chain(targets.into_iter().map(Value::from)).collect();
    set_terminator(f, site.block, Op::IndirectBr, &operands);
    Some(())
}

/// A quick test that two comparisons have a value in common, among their operands or the operands of those.
fn may_be_related(f: &Function, a: Value, b: Value) -> bool {
    let subjects = |comparison: Value| {
        let inner = |value: &Value| {
            if matches!(f.body.op(*value), Op::Load(_) | Op::Call(_) | Op::Phi) { &[] } else { f.body.operands(*value) }
        };
        f.body
            .operands(comparison)
            .iter()
            .flat_map(move |value| std::iter::once(value).chain(inner(value)))
            .filter(|value| !value.is_const())
    };
    a == b
        || [a, b].iter().any(|&condition| !matches!(f.body.op(condition), Op::ICmp(_)))
        || subjects(a).any(|value| subjects(b).any(|other| other == value))
}
