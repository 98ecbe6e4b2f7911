//! Switches that only pick constants for phis become selects, arithmetic or lookups.
//!
//! ```llvm
//! switch %x, %rest [0, %a; 1, %b; 2, %c]                 br (icmp ule %x, 2), %lookup, %rest
//! join: phi [10, %a], [13, %b], [16, %c], ..    =>       lookup: add (mul %x, 3), 10
//! ```
//!
//! The arms are empty, so the phis are all that shows which was taken. A gap between cases gets the default's constant.

use hone_edit::{Builder, Function, Limit, cfg, require};
use hone_ir::{Access, ApInt, BinaryOp, Block, Const, ConstKind, Flags, Inst, IntPredicate, Position, Type, Value};

use super::switch::{case_value, is_dense};
use super::{Changed, Options, Site, branch_on, is_bare, jump, jump_target};

/// The most entries in a table.
const MAX_TABLE: u64 = 1 << 12;
/// Fewer cases are cheaper as comparisons.
const MIN_LOOKUP_CASES: usize = 3;
/// The most cases that one select may stand for.
const MAX_SELECT_CASES: usize = 16;

/// A switch whose cases all lead straight to one block.
struct Choice {
    value: Value,
    join: Block,
    /// Each case with the block through which it enters `join`.
    cases: Vec<(Const, Block)>,
    /// Likewise, if the default leads there too.
    default: Option<Block>,
    has_dead_default: bool,
}

impl Choice {
    fn of(f: &Function, Site { block, last }: Site) -> Option<Choice> {
        // Where an arm leads, past itself if it is empty, and the block that it gets there from.
        let follow =
            |arm: Block| jump_target(f, arm).filter(|_| is_bare(f, arm)).map_or((arm, block), |join| (join, arm));
        let (_, first_arm) = f.body.switch_cases(last).next()?;
        let (join, _) = follow(first_arm);
        require(cfg::has_phis(f.body, join))?;
        let entrance = |arm: Block| {
            let (to, from) = follow(arm);
            (to == join).then_some(from)
        };
        let cases = f.body.switch_cases(last).map(|(case, arm)| Some((case, entrance(arm)?))).collect::<Option<_>>()?;
        let default = f.body.switch_default(last);
        let has_dead_default = cfg::is_dead_end(f.body, default);
        Some(Choice { value: f.body.operand(last, 0), join, cases, default: entrance(default), has_dead_default })
    }

    /// What a phi gets for each case and, if that is a constant too, by default.
    fn results(&self, f: &Function, phi: Inst) -> Option<(Vec<Const>, Option<Const>)> {
        let result =
            |from: Block| cfg::incoming(f.body, phi, from).as_const().filter(|&it| is_link_time_constant(f, it));
        Some((self.cases.iter().map(|case| result(case.1)).collect::<Option<_>>()?, self.default.and_then(result)))
    }
}

fn is_link_time_constant(f: &Function, constant: Const) -> bool {
    match f.ctx.const_kind(constant) {
        ConstKind::Global(id) => {
            f.module[id].thread_local == hone_ir::ThreadLocal::No
                && f.module[id].dll_storage == hone_ir::DllStorage::Default
        }
        kind => matches!(
            kind,
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Null | ConstKind::Undef | ConstKind::Poison
        ),
    }
}

/// Makes `value` the one entry of a phi for a block.
fn set_entry(f: &mut Function, phi: Inst, value: Value, block: Block) {
    cfg::take_entries(f.body, phi, &[block]);
    f.body.add_incoming(phi, value, block);
}

/// A test for a few cases: one or two comparisons, or one under a mask if they are all that a set of bits can spell.
fn test_cases(f: &mut Function, place: Inst, value: Value, cases: &[ApInt]) -> Option<Value> {
    let least = cases.iter().min_by(|a, b| a.scmp(b))?;
    let spread = cases.iter().fold(ApInt::zero(least.width()), |bits, case| &bits | &(case - least));
    let (ctx, mut b) = (f.ctx, f.before(place));
    let mut equals = |case: &ApInt| b.icmp(IntPredicate::Eq, value, ctx.scalar_int(case));
    match cases {
        [only] => Some(equals(only)),
        _ if 1usize.checked_shl(spread.count_ones()) == Some(cases.len()) => {
            let offset = if least.is_zero() {
                value
            } else {
                b.binary(BinaryOp::Sub, Flags::NONE, value, ctx.scalar_int(least))
            };
            let rest = b.binary(BinaryOp::And, Flags::NONE, offset, ctx.scalar_int(&!spread));
            Some(b.icmp(IntPredicate::Eq, rest, ctx.zero(b.ty(value))))
        }
        [first, second] => {
            let (first, second) = (equals(first), equals(second));
            Some(b.binary(BinaryOp::Or, Flags::NONE, first, second))
        }
        _ => None,
    }
}

pub(super) fn to_select(f: &mut Function, site: Site) -> Changed {
    require(f.body.switch_cases(site.last).len() <= MAX_SELECT_CASES)?;
    let choice = Choice::of(f, site)?;
    let [phi] = cfg::phis_of(f.body, choice.join)[..] else { return None };
    let (results, default) = choice.results(f, phi)?;
    require(default.is_some() || choice.has_dead_default)?;
    let cases: Vec<ApInt> = choice.cases.iter().map(|case| case_value(f, case.0)).collect();
    if let [first, second] = results[..]
        && first != second
    {
        let mut chosen = second.into();
        if let Some(default) = default {
            let is_second = test_cases(f, site.last, choice.value, &cases[1..])?;
            chosen = f.before(site.last).select(is_second, second, default);
        }
        let is_first = test_cases(f, site.last, choice.value, &cases[..1])?;
        let chosen = f.before(site.last).select(is_first, first, chosen);
        set_entry(f, phi, chosen, site.block);
    } else {
        let rest = default.filter(|_| results.iter().all(|&result| result == results[0]))?;
        let is_case = test_cases(f, site.last, choice.value, &cases)?;
        let chosen = f.before(site.last).select(is_case, results[0], rest);
        set_entry(f, phi, chosen, site.block);
    }
    jump(f, site.block, choice.join)
}

/// Where phis get the very constant of the case that led to them, they can take the switch's operand.
pub(super) fn forward_condition(f: &mut Function, options: &Options, Site { block, last }: Site) -> Changed {
    require(options.forward_switch_cond)?;
    let (body, value) = (&*f.body, f.body.operand(last, 0));
    let mut edges = Vec::new();
    for (case, arm) in body.switch_cases(last).filter(|case| body.has_one_use(case.1)) {
        let (from, join) = jump_target(f, arm).filter(|_| is_bare(f, arm)).map_or((block, arm), |join| (arm, join));
        edges.push((join, from, case));
    }
    edges.sort_by_key(|edge| edge.0);
    let mut slots = Vec::new();
    for edges in edges.chunk_by(|a, b| a.0 == b.0) {
        for phi in body.phis(edges[0].0) {
            let repeats_case = |&(_, from, case): &(Block, Block, Const)| {
                body.incoming_index(phi, from, 0).filter(|&index| body.operand(phi, index) == case)
            };
            let mut found: Vec<_> = edges.iter().filter_map(repeats_case).map(|index| (phi, index)).collect();
            found.sort_unstable();
            // One entry alone would lose a constant and merge no arms.
            if found.len() > 1 || body.operands(phi).iter().take(cfg::CROWD).any(|&entry| entry == value) {
                slots.extend(found);
            }
        }
    }
    require(!slots.is_empty() && !value.is_const())?;
    slots.into_iter().for_each(|(phi, index)| f.body.replace_operand(phi, index, value));
    Some(())
}

/// How the entries of a table are had from their index.
enum Lookup {
    Linear { first: ApInt, step: ApInt },
    Same(Const),
    BitField { bits: ApInt, entry: u32 },
    Array(Vec<Const>),
}

impl Lookup {
    fn of(f: &Function, entries: Vec<Const>, allows_tables: bool) -> Option<Lookup> {
        let defined = || entries.iter().copied().filter(|&entry| !f.ctx.is_poison(entry));
        let first = defined().next().unwrap_or(entries[0]);
        if defined().all(|entry| entry == first) {
            return Some(Lookup::Same(first));
        }
        let ty = f.ctx.const_type(first);
        if let Some(width) = ty.int_width() {
            let numbers: Vec<ApInt> =
                entries.iter().map(|&entry| f.ctx.as_int(entry).unwrap_or(ApInt::zero(width))).collect();
            let step = &numbers[1] - &numbers[0];
            if numbers.array_windows().all(|[a, b]| b - a == step) {
                return Some(Lookup::Linear { first: numbers[0].clone(), step });
            }
            let total = u64::from(width) * entries.len() as u64;
            if allows_tables && f.layout.legal_ints.iter().any(|&legal| u64::from(legal) >= total) {
                let mut bits = ApInt::zero(total as u32);
                (0..).zip(&numbers).for_each(|(index, number)| bits.insert(index * width, number));
                return Some(Lookup::BitField { bits, entry: width });
            }
        }
        let may_make_tables = f.ctx.string_attr(f.ctx[f.header.attrs()].function, "no-jump-tables") != Some(b"true");
        let holds_addresses = entries.iter().any(|&entry| f.ctx.as_global(entry).is_some());
        require(!holds_addresses || hone_target::allows_address_tables(f.module))?;
        let mut hidden = 0;
        entries.iter().for_each(|&entry| f.ctx.globals_in(entry, |id| hidden |= f.module.hidden.set_of(id)));
        require(hidden == 0)?;
        (allows_tables && may_make_tables && f.memory().is_densely_packed(ty)).then_some(Lookup::Array(entries))
    }

    fn build(&self, b: &mut Builder, index: Value) -> Value {
        let ctx = b.function.ctx;
        let module = b.function.module;
        let layout = b.function.layout;
        match self {
            Lookup::Same(constant) => (*constant).into(),
            Lookup::Linear { first, step } => {
                let index = b.resize(index, Type::int(step.width()), false);
                let scaled = if step.is_one() {
                    index
                } else {
                    b.binary(BinaryOp::Mul, Flags::NONE, index, ctx.scalar_int(step))
                };
                if first.is_zero() {
                    scaled
                } else {
                    b.binary(BinaryOp::Add, Flags::NONE, scaled, ctx.scalar_int(first))
                }
            }
            Lookup::BitField { bits, entry } => {
                let ty = Type::int(bits.width());
                let index = b.resize(index, ty, false);
                let amount = b.binary(BinaryOp::Mul, Flags::NUW, index, ctx.uint(ty, (*entry).into()));
                let lowered = b.binary(BinaryOp::LShr, Flags::NONE, ctx.scalar_int(bits), amount);
                b.resize(lowered, Type::int(*entry), false)
            }
            Lookup::Array(entries) => {
                let ty = ctx.const_type(entries[0]);
                let contents = ctx.aggregate(ctx.array_type(ty, entries.len() as u64), entries);
                let table = module.address(module.add_private_constant(
                    b.function.id,
                    b"switch.table",
                    contents,
                    layout.abi_align(ty),
                ));
                let index = b.resize(index, layout.index_type(ctx.const_type(table)), false);
                let address = b.gep(ty, Flags::GEP_INBOUNDS | Flags::NUW, table.into(), &[index]);
                b.load(ty, address, Access::plain(layout.abi_align(ty))).into()
            }
        }
    }
}

pub(super) fn to_lookup(f: &mut Function, options: &Options, site: Site) -> Changed {
    let (ctx, allows_tables) = (f.ctx, options.switch_to_lookup);
    require(
        (allows_tables || options.switch_to_arithmetic) && f.body.switch_cases(site.last).len() >= MIN_LOOKUP_CASES,
    )?;
    let choice = Choice::of(f, site)?;
    let (ty, count) = (f.body.ty(choice.value), choice.cases.len());
    let numbers: Vec<i64> = choice.cases.iter().map(|case| ctx.as_i64(case.0)).collect::<Option<_>>()?;
    let least = *numbers.iter().min()?;
    let span = numbers.iter().max()?.abs_diff(least);
    require(is_dense(count, span) && f.within(Limit::Edges, span < MAX_TABLE))?;
    let mut lookups = Vec::new();
    for phi in f.body.phis(choice.join) {
        let (results, default) = choice.results(f, phi)?;
        let needs_no_filler = choice.has_dead_default || count as u64 > span;
        let filler = default.or(needs_no_filler.then(|| ctx.poison(f.body.ty(phi))))?;
        let mut entries = vec![filler; span as usize + 1];
        numbers.iter().zip(results).for_each(|(number, result)| entries[number.abs_diff(least) as usize] = result);
        lookups.push((phi, Lookup::of(f, entries, allows_tables)?));
    }

    let index = if least == 0 {
        choice.value
    } else {
        f.before(site.last).binary(BinaryOp::Sub, Flags::NONE, choice.value, ctx.sint(ty, least))
    };
    let (lookup_block, location) = (f.body.insert_block(Some(choice.join)), f.body.location(site.last));
    let mut b = f.at(Position::End(lookup_block)).with_location(location);
    for (phi, lookup) in lookups {
        let value = lookup.build(&mut b, index);
        b.function.body.add_incoming(phi, value, lookup_block);
    }
    b.br(choice.join);
    if choice.has_dead_default {
        return jump(f, site.block, lookup_block);
    }
    let is_inside = f.before(site.last).icmp(IntPredicate::Ule, index, ctx.uint(ty, span));
    branch_on(f, site.block, is_inside, lookup_block, f.body.switch_default(site.last));
    Some(())
}
