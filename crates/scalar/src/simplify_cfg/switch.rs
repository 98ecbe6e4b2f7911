//! Switches with cases that can go, and those that are simpler as branches.

use hone_edit::{Function, cfg, require};
use hone_ir::{ApInt, BinaryOp, Block, Const, Flags, Inst, IntPredicate, Intrinsic, Map, Op, Value};
use hone_num::ConstantRange;

use super::unreachable::new_dead_end;
use super::{Changed, Options, Site, branch, branch_on, is_bare, jump, jump_target, set_terminator};

/// A back end makes a jump table only of so many cases, and only if that is so full.
const MIN_TABLE_CASES: usize = 4;
const MIN_DENSITY_PERCENT: u128 = 40;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub target: Block,
    pub weight: u64,
}

/// A terminator that compares one integer with constants.
pub(super) struct Cases {
    pub value: Value,
    pub default: Edge,
    pub list: Vec<(Const, Edge)>,
    pub has_weights: bool,
}

/// The integer that a `switch`, or a branch on an equality that serves nothing else, compares with constants.
pub(super) fn compared_value(f: &Function, terminator: Inst) -> Option<Value> {
    match f.body.def(terminator) {
        (Op::Switch, &[value, ..]) => Some(value),
        (Op::CondBr, &[condition, ..]) if f.body.has_one_use(condition) => match f.body.def(condition) {
            (Op::ICmp(predicate), &[value, constant]) if predicate.is_equality() => {
                f.ctx.as_int(constant).map(|_| value)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Such a switch is not read or rewritten for the sake of one neighbour.
pub(super) fn is_large_switch(f: &Function, last: Inst) -> bool {
    f.body.op(last) == Op::Switch && f.body.switch_cases(last).len() > cfg::CROWD
}

impl Cases {
    pub fn of(f: &Function, terminator: Inst) -> Option<Cases> {
        let (value, weights) = (compared_value(f, terminator)?, f.weights(terminator));
        let edge =
            |index: usize, target: Block| Edge { target, weight: weights.as_ref().map_or(1, |weights| weights[index]) };
        let (default, list) = match f.body.as_cond_br(terminator) {
            Some((condition, if_true, if_false)) => {
                let mut edges = [edge(0, if_true), edge(1, if_false)];
                if f.body.op(condition) == Op::ICmp(IntPredicate::Ne) {
                    edges.reverse();
                }
                (edges[1], vec![(f.body.operand(condition, 1).as_const()?, edges[0])])
            }
            None => {
                let cases = f.body.switch_cases(terminator).enumerate();
                (
                    edge(0, f.body.switch_default(terminator)),
                    cases.map(|(index, (case, to))| (case, edge(index + 1, to))).collect(),
                )
            }
        };
        Some(Cases { value, default, list, has_weights: weights.is_some() })
    }

    pub fn edge_for(&self, constant: Const) -> Edge {
        self.list.iter().find(|case| case.0 == constant).map_or(self.default, |case| case.1)
    }

    pub fn total_weight(&self) -> u64 {
        self.list.iter().fold(self.default.weight, |total, case| total.saturating_add(case.1.weight))
    }

    /// Makes these the terminator of a block.
    pub fn install(&self, f: &mut Function, block: Block) {
        let cases = self.list.iter().flat_map(|&(constant, edge)| [constant.into(), edge.target.into()]);
        let operands: Vec<Value> = [self.value, self.default.target.into()].into_iter().chain(cases).collect();
        let switch = set_terminator(f, block, Op::Switch, &operands);
        if self.has_weights {
            let weights = std::iter::once(self.default.weight).chain(self.list.iter().map(|case| case.1.weight));
            f.set_weights(switch, &weights.collect::<Vec<u64>>());
        }
    }

    /// Ends a block in a branch on a condition that holds exactly for the cases that lead to `target`.
    fn install_test(&self, f: &mut Function, block: Block, condition: Value, target: Block, other: Block) -> Changed {
        let branch = branch_on(f, block, condition, target, other);
        let edges = self.list.iter().map(|case| case.1).chain([self.default]);
        let taken: u64 = edges.filter(|edge| edge.target == target).map(|edge| edge.weight).sum();
        if self.has_weights {
            f.set_weights(branch, &[taken, self.total_weight() - taken]);
        }
        Some(())
    }
}

pub(super) fn case_value(f: &Function, constant: Const) -> ApInt {
    f.ctx.as_int(constant).expect("a case is an integer")
}

/// The range that holds just these distinct numbers, if there is one.
pub(super) fn as_range(mut values: Vec<ApInt>) -> Option<ConstantRange> {
    values.sort_unstable_by(ApInt::ucmp);
    let following = values.iter().cycle().skip(1);
    let mut gaps = values.iter().zip(following).filter(|(value, next)| value.plus_one() != **next);
    let (last, first) = gaps.next()?;
    gaps.next().is_none().then(|| ConstantRange::inclusive(first.clone(), last.clone()))
}

pub(super) fn test_range(f: &mut Function, place: Inst, value: Value, range: &ConstantRange) -> Value {
    let (ctx, (predicate, bound, offset)) = (f.ctx, range.as_offset_comparison());
    let mut b = f.before(place);
    let shifted =
        if offset.is_zero() { value } else { b.binary(BinaryOp::Add, Flags::NONE, value, ctx.scalar_int(&offset)) };
    b.icmp(predicate, shifted, ctx.scalar_int(&bound))
}

/// Drops the cases that do what the default does, and makes a branch of a switch with at most one left.
pub(super) fn fold(f: &mut Function, Site { block, last }: Site) -> Changed {
    let (value, default) = (f.body.operand(last, 0), f.body.switch_default(last));
    let targets = || f.body.switch_cases(last).map(|case| case.1);
    let only = targets().next().filter(|&first| cfg::is_dead_end(f.body, default) && targets().all(|to| to == first));
    if let Some(only) = only {
        return jump(f, block, only);
    }
    require(value.is_const() || targets().len() < 2 || targets().any(|to| to == default))?;
    let mut cases = Cases::of(f, last)?;
    if let Some(constant) = value.as_const().filter(|&constant| f.ctx.as_int(constant).is_some()) {
        return jump(f, block, cases.edge_for(constant).target);
    }
    let (count, total) = (cases.list.len(), cases.total_weight());
    cases.list.retain(|case| case.1.target != default);
    cases.default.weight += total - cases.total_weight();
    match cases.list[..] {
        [] => jump(f, block, default),
        [(constant, edge)] => {
            let is_case = f.before(last).icmp(IntPredicate::Eq, value, constant);
            cases.install_test(f, block, is_case, edge.target, default)
        }
        _ => (cases.list.len() < count).then(|| cases.install(f, block)),
    }
}

pub(super) fn fold_on_select(f: &mut Function, site: Site) -> Changed {
    let select = f.body.operand(site.last, 0);
    let [_, a, b] = f.body.matches(select, Op::Select)?;
    let cases = Cases::of(f, site.last)?;
    let target =
        |value: Value| Some(cases.edge_for(value.as_const().filter(|_| f.ctx.as_int(value).is_some())?).target);
    let targets = [Some(target(a)?), Some(target(b)?)];
    branch::choose(f, site, select, targets)
}

/// Drops the cases that the value cannot take, and the default if the cases are all that it can take.
pub(super) fn remove_dead_cases(f: &mut Function, Site { block, last }: Site) -> Changed {
    let (facts, value) = (f.facts_at(last), f.body.operand(last, 0));
    let (bits, range) = (facts.known_bits(value), facts.range(value, true));
    let (count, default) = (f.body.switch_cases(last).len() as u64, f.body.switch_default(last));
    let by_bits = 1u64.checked_shl(bits.width() - bits.known().count_ones());
    let by_range = (!range.is_empty()).then(|| (&range.last() - range.lower()).to_u64()?.checked_add(1)).flatten();
    let is_possible =
        |constant: Const| bits.allows(&case_value(f, constant)) && range.contains(&case_value(f, constant));
    let has_dead_case = !f.body.switch_cases(last).all(|case| is_possible(case.0));
    let is_covered = [by_bits, by_range].contains(&Some(count)) && !cfg::is_dead_end(f.body, default);
    require(has_dead_case || is_covered)?;
    let mut cases = Cases::of(f, last)?;
    if has_dead_case {
        cases.list.retain(|case| is_possible(case.0));
    } else {
        cases.default = Edge { target: new_dead_end(f, default), weight: 0 };
    }
    cases.install(f, block);
    Some(())
}

pub(super) fn to_range_test(f: &mut Function, options: &Options, Site { block, last }: Site) -> Changed {
    require(options.switch_range_to_icmp)?;
    let cases = Cases::of(f, last)?;
    let default = Some(cases.default.target).filter(|&default| !cfg::is_dead_end(f.body, default));
    let [a, b] = cfg::distinct(cases.list.iter().map(|case| case.1.target).chain(default))[..] else { return None };
    let values =
        |to: Block| cases.list.iter().filter(|case| case.1.target == to).map(|case| case_value(f, case.0)).collect();
    let (range, inside, outside) = [(a, b), (b, a)]
        .into_iter()
        .find_map(|(inside, outside)| Some((as_range(values(inside))?, inside, outside)))?;
    let condition = test_range(f, last, cases.value, &range);
    cases.install_test(f, block, condition, inside, outside)
}

/// A switch on `llvm.scmp` or `llvm.ucmp` with two targets is one comparison.
pub(super) fn fold_three_way(f: &mut Function, Site { block, last }: Site) -> Changed {
    let order = Some(f.body.operand(last, 0)).filter(|&order| f.body.has_one_use(order))?;
    let is_signed = match f.body.intrinsic(order)? {
        Intrinsic::Scmp => true,
        Intrinsic::Ucmp => false,
        _ => return None,
    };
    let cases = Cases::of(f, last)?;
    let [less, equal, greater] = [-1, 0, 1].map(|result| cases.edge_for(f.ctx.sint(f.body.ty(order), result)).target);
    let (predicate, target, other) = match (less == equal, equal == greater, less == greater) {
        (true, false, _) => (IntPredicate::Ugt, greater, less),
        (false, true, _) => (IntPredicate::Ult, less, greater),
        (false, false, true) => (IntPredicate::Eq, equal, less),
        _ => return None,
    };
    let (a, b) = (f.body.operand(order, 0), f.body.operand(order, 1));
    let condition = f.before(last).icmp(if is_signed { predicate.signed() } else { predicate }, a, b);
    cases.install_test(f, block, condition, target, other)
}

/// Whether a jump table for `count` cases that span `span` values would be full enough.
pub(super) fn is_dense(count: usize, span: u64) -> bool {
    count as u128 * 100 >= (u128::from(span) + 1) * MIN_DENSITY_PERCENT
}

/// Cases that lie a power of two apart become dense once the value is rotated, and the back end can use a table.
pub(super) fn compact(f: &mut Function, Site { block, last }: Site) -> Changed {
    let ty = f.body.ty(f.body.operand(last, 0));
    let fits_register = f.layout.legal_ints.iter().any(|&width| Some(width) >= ty.int_width());
    require(f.body.switch_cases(last).len() >= MIN_TABLE_CASES && fits_register && ty.int_width()? <= 64)?;
    let values = || f.body.switch_cases(last).filter_map(|case| f.ctx.as_i64(case.0));
    let (least, count) = (values().min()?, values().count());
    let span = values().max()?.abs_diff(least);
    let shift = values().map(|value| value.abs_diff(least).trailing_zeros()).min()?;
    require(!is_dense(count, span) && is_dense(count, span >> shift))?;
    let (ctx, mut cases) = (f.ctx, Cases::of(f, last)?);
    let mut b = f.before(last);
    let offset = b.binary(BinaryOp::Sub, Flags::NONE, cases.value, ctx.sint(ty, least));
    cases.value = b.intrinsic(
        Intrinsic::Fshl,
        ty,
        Flags::NONE,
        &[offset, offset, ctx.uint(ty, (ty.int_width()? - shift).into()).into()],
    );
    for case in &mut cases.list {
        case.0 = ctx.uint(ty, ctx.as_i64(case.0)?.abs_diff(least) >> shift);
    }
    cases.install(f, block);
    Some(())
}

/// Empty arms that bring the same values to the same block become one.
pub(super) fn merge_equal_arms(f: &mut Function, Site { block, last }: Site) -> Changed {
    let is_arm = |&arm: &Block| {
        is_bare(f, arm) && jump_target(f, arm).is_some() && f.body.unique_predecessor(arm) == Some(block)
    };
    let arms = cfg::Blocks::from_iter(cfg::distinct(f.body.successors(block)).into_iter().filter(is_arm));
    require(arms.len() > 1)?;
    let brings = |arm: Block| {
        let values = jump_target(f, arm).into_iter().flat_map(|join| f.body.phis(join));
        let values = values.map(|phi| cfg::incoming(f.body, phi, arm));
        f.body.operands(super::site_of(f, arm).last).iter().copied().chain(values).collect()
    };
    let brought: Map<Block, Vec<Value>> = arms.iter().map(|&arm| (arm, brings(arm))).collect();
    let (mut first_with, mut repeats) = (Map::<&[Value], Block>::default(), Vec::new());
    for &arm in &arms {
        let first = *first_with.entry(&brought[&arm]).or_insert(arm);
        if first != arm {
            f.body.replace_uses_if(arm.into(), first.into(), |body, used| body.user(used) == last);
            repeats.push(arm);
        }
    }
    require(!repeats.is_empty()).map(|()| cfg::erase_blocks(f.body, &repeats))
}
