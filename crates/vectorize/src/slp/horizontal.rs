//! Trees from horizontal reductions: many alike values that one operation combines.
//!
//! ```text
//! a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + x   =>   reduce.add(a[0..4] * b[0..4]) + x
//! ```
//!
//! The operation must allow any order, and loses the flags that held only in the old one. Where it is a `select` that
//! kept poison in a later value from the result, the values are frozen.

use hone_analysis::pattern::{as_logic, as_min_max};
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, Body, Flags, Inst, IntPredicate, Intrinsic, Map, Op, Value};

use super::address::{Address, Origin};
use super::bundles::{as_extract, kind};
use super::emit::sweep;
use super::tree::{Kind, Tree};
use super::{Bundle, Context, MAX_BUNDLE, try_windows};
use crate::operation::{Opcode, Operation, inputs};
use crate::reduction::Reducer;

/// How many values a reduction must have, and about how many are gathered for one.
const MIN_LEAVES: usize = 4;
const MAX_LEAVES: usize = 256;
/// How far above a leaf the load or the lane is sought by which leaves are put in order.
const MAX_ANCHOR_DEPTH: u32 = 4;

/// One step of a reduction.
struct Link {
    reducer: Reducer,
    operands: [Value; 2],
    /// The comparison of a minimum or maximum that is written as a select.
    test: Option<Inst>,
    /// Whether the first operand keeps poison in the second from the result.
    is_lazy: bool,
}

fn as_link(body: &Body, inst: Inst) -> Option<Link> {
    let ty = body.ty(inst);
    if body.op(inst) != Op::Select {
        let reducer = Reducer::of(Operation::of(body, inst)?).filter(|reducer| reducer.is_exact())?;
        return Some(Link { reducer, operands: inputs(body, inst).try_into().ok()?, test: None, is_lazy: false });
    }
    require(ty.is_int())?;
    if let Some(logic) = as_logic(body, inst.into()) {
        let reducer = Reducer::of(Operation::binary(if logic.is_and { BinaryOp::And } else { BinaryOp::Or }, ty))?;
        return Some(Link { reducer, operands: [logic.first, logic.second], test: None, is_lazy: true });
    }
    let (predicate, a, b) = as_min_max(body, inst.into())?;
    let intrinsic = match predicate {
        IntPredicate::Slt => Intrinsic::Smin,
        IntPredicate::Sgt => Intrinsic::Smax,
        IntPredicate::Ult => Intrinsic::Umin,
        _ => Intrinsic::Umax,
    };
    let reducer = Reducer::of(Operation { opcode: Opcode::Intrinsic(intrinsic), ty, flags: Flags::NONE })?;
    let test = body.operand(inst, 0).as_inst().filter(|&test| body.has_one_use(test))?;
    Some(Link { reducer, operands: [a, b], test: Some(test), is_lazy: false })
}

/// The operand as a further step of the same reduction, if nothing else needs it.
fn inner_link(body: &Body, user: Inst, outer: &Link, operand: Value) -> Option<(Inst, Link)> {
    let inst = operand.as_inst().filter(|&inst| body.block_of(inst) == body.block_of(user))?;
    require(outer.operands[0] != outer.operands[1] && body.users(inst).all(|it| it == user || Some(it) == outer.test))?;
    as_link(body, inst).filter(|link| link.reducer.with(outer.reducer).is_some()).map(|link| (inst, link))
}

/// Whether the instruction is the last of several steps.
pub fn is_root(body: &Body, inst: Inst) -> bool {
    let may_chain =
        |&operand: &Value| std::mem::discriminant(&body.op(operand)) == std::mem::discriminant(&body.op(inst));
    let is_boolean = body.ty(inst) == hone_ir::Type::I1;
    if !is_boolean && !body.operands(inst).iter().any(may_chain) {
        return false;
    }
    let Some(link) = as_link(body, inst) else { return false };
    let is_inner =
        |user: Inst| as_link(body, user).is_some_and(|outer| inner_link(body, user, &outer, inst.into()).is_some());
    link.operands.iter().any(|&operand| inner_link(body, inst, &link, operand).is_some())
        && !body.users(inst).take(2).any(is_inner)
}

/// A reduction taken apart.
struct Chain {
    reducer: Reducer,
    leaves: Vec<Value>,
    insts: Vec<Inst>,
    is_lazy: bool,
}

fn chain_of(body: &Body, root: Inst) -> Option<Chain> {
    let link = as_link(body, root)?;
    let mut chain = Chain { reducer: link.reducer, leaves: Vec::new(), insts: Vec::new(), is_lazy: false };
    let mut pending = vec![(root, link)];
    while let Some((inst, link)) = pending.pop() {
        chain.insts.extend(link.test.into_iter().chain([inst]));
        chain.reducer = chain.reducer.with(link.reducer)?;
        chain.is_lazy |= link.is_lazy;
        for operand in link.operands {
            let has_room = chain.insts.len() + pending.len() < MAX_LEAVES;
            match inner_link(body, inst, &link, operand) {
                Some(inner) if has_room => pending.push(inner),
                _ => chain.leaves.push(operand),
            }
        }
    }
    Some(chain)
}

/// What holds the first load or lane that a leaf is made of.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Memory(Origin),
    Vector(Value),
}

/// The source of a value, and its position there.
fn anchor(f: &Function<'_>, value: Value, depth: u32) -> Option<(Source, i64)> {
    match f.body.op(value) {
        Op::Load(_) => Address::of(f, value).map(|address| (Source::Memory(address.origin), address.offset)),
        Op::ExtractElement => as_extract(f.body, value).map(|(vector, lane)| (Source::Vector(vector), lane.into())),
        op if op == Op::Phi || depth == 0 => None,
        _ => f.body.operands(value).iter().take(2).find_map(|&operand| anchor(f, operand, depth - 1)),
    }
}

/// The leaves of each kind, in the order in which they lie in memory, or else in the program.
fn sorted_leaves(f: &Function<'_>, leaves: &[Value]) -> Vec<Vec<Value>> {
    let mut kinds = Map::default();
    let mut runs = Vec::<Vec<Value>>::new();
    for &leaf in leaves.iter().rev() {
        let Some((own_kind, inst)) = kind(f.body, leaf).zip(leaf.as_inst()) else { continue };
        let run = *kinds.entry((own_kind, f.body.block_of(inst))).or_insert(runs.len());
        runs.resize(runs.len().max(run + 1), Vec::new());
        runs[run].push(leaf);
    }
    runs.retain(|run| run.len() > 1);
    for run in &mut runs {
        let mut sources = Map::default();
        run.sort_by_cached_key(|&leaf| {
            let (source, position) = anchor(f, leaf, MAX_ANCHOR_DEPTH).unzip();
            let next = sources.len();
            (*sources.entry(source).or_insert(next), position)
        });
    }
    runs
}

pub fn vectorize(f: &mut Function<'_>, context: &Context, root: Inst) -> Option<()> {
    let Chain { reducer, mut leaves, insts, is_lazy } =
        chain_of(f.body, root).filter(|chain| chain.leaves.len() >= MIN_LEAVES)?;
    let prices = &context.prices;
    let mut garbage = Vec::new();
    let mut vectors = Vec::<(u32, Value)>::new();
    for run in sorted_leaves(f, &leaves) {
        try_windows(run.len(), MAX_BUNDLE, |window| {
            let lanes = window.len() as u32;
            let scalars = Bundle::from_slice(&run[window]);
            // A vector like an earlier one shares its reduction.
            let twin = vectors.iter().position(|vector| vector.0 == lanes);
            let own = if twin.is_some() {
                reducer.price_of_step(prices, lanes)
            } else {
                reducer.price_of_reduce(prices, lanes)
            };
            let spared = (lanes - u32::from(twin.is_none())) * reducer.price_of_step(prices, 1);
            // Two lanes seldom win back their reduction, and a long chain has many pairs to try.
            if lanes == 2 && run.len() > MIN_LEAVES && twin.is_none() {
                return false;
            }
            let mut tree = Tree::new(f, context, &insts, f.body.block_of(root));
            let node = tree.grow(&scalars, root, 0);
            if matches!(tree.nodes[node].kind, Kind::Gather) {
                return false;
            }
            let Some(plan) = tree.into_plan(node, spared as i32 - own as i32) else { return false };

            let vector = plan.emit(f, context, &mut garbage);
            let mut b = f.before(root);
            let vector = if is_lazy { b.freeze(vector) } else { vector };
            match twin {
                Some(twin) => vectors[twin].1 = reducer.operation.emit(&mut b, lanes, &[vectors[twin].1, vector]),
                None => vectors.push((lanes, vector)),
            }
            for scalar in scalars {
                leaves.remove(leaves.iter().position(|&leaf| leaf == scalar).expect("it is a leaf"));
            }
            true
        });
    }

    // A phi comes last, so that only one step lies on the way round its loop.
    leaves.sort_by_key(|&leaf| f.body.op(leaf) == Op::Phi);
    let mut b = f.before(root);
    let mut values: Vec<Value> = vectors.iter().map(|vector| reducer.reduce(&mut b, vector.1)).collect();
    require(!values.is_empty())?;
    values.extend(leaves.into_iter().map(|leaf| if is_lazy { b.freeze(leaf) } else { leaf }));
    let result = values.into_iter().reduce(|a, c| reducer.operation.emit(&mut b, 1, &[a, c]))?;
    f.body.replace_all_uses(root, result);
    garbage.push(root.into());
    sweep(f, garbage);
    Some(())
}
