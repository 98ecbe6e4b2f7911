//! Code that every side of a branch begins or ends with is kept once.
//!
//! ```llvm
//! a: store i32 1, ptr %p; br %join
//! b: store i32 2, ptr %p; br %join    =>    join: store i32 (phi [1, %a], [2, %b]), ptr %p
//! ```
//!
//! Whichever side is taken, the instruction runs once and passes no other. It keeps the promises that all its copies
//! made.

use hone_edit::{Function, Keep, Limit, cfg, require};
use hone_ir::{Block, Inst, Map, Op, Position, Value};
use smallvec::SmallVec;

use super::{Changed, Options, Site, jump, jump_target};

/// One instruction from each side.
type Row = SmallVec<[Inst; 2]>;

/// The most sides that are compared.
const MAX_SIDES: usize = 64;

/// Whether `other` does what `model` does, given which earlier instructions stand for which.
fn is_alike(f: &Function, model: Inst, other: Inst, stands_for: &impl Fn(Value) -> Value) -> bool {
    let (ours, theirs) = (f.body.operands(model), f.body.operands(other));
    let is_swapped = || match (f.body.op(model), ours, theirs) {
        (Op::Binary(op), &[a, b], &[c, d]) => op.is_commutative() && (a, b) == (stands_for(d), stands_for(c)),
        _ => false,
    };
    (ours.iter().copied().eq(theirs.iter().map(|&operand| stands_for(operand))) || is_swapped())
        && f.common_op(model, other).is_some()
}

/// The successors that can run, if there are several, they have no other way in, and they look alike at a glance.
fn similar_sides(f: &Function, options: &Options, head: Block) -> Option<cfg::Blocks> {
    let body = &*f.body;
    let live = || body.successors(head).filter(|&side| !cfg::is_dead_end(body, side));
    let opcode = |side: Block| body.first(side).map(|first| std::mem::discriminant(&body.op(first)));
    let ending = |side: Block| {
        body.last(side).map(|last| (std::mem::discriminant(&body.op(last)), body.successors(side).next_back()))
    };
    let mut others = live();
    let first = others.next()?;
    let looks_alike =
        |side: Block| opcode(side) == opcode(first) && (options.hoist_common_insts || ending(side) == ending(first));
    require(others.all(looks_alike) && f.within(Limit::Edges, live().nth(MAX_SIDES).is_none()))?;
    let sides = cfg::distinct(live());
    let is_private = |&side: &Block| body.unique_predecessor(side) == Some(head) && !body.is_address_taken(side);
    (sides.len() > 1 && sides.iter().all(is_private)).then_some(sides)
}

/// Without `hoist-common-insts`, only sides that are alike from start to end are merged.
pub(super) fn hoist(f: &mut Function, options: &Options, head: Site) -> Changed {
    let (body, sides) = (&*f.body, similar_sides(f, options, head.block)?);
    let (mut rows, mut models) = (Vec::<Row>::new(), Map::<Value, Value>::default());
    let mut row: Row = sides.iter().filter_map(|&side| body.first(side)).collect();
    let ends_alike = loop {
        let stands_for = |value: Value| models.get(&value).copied().unwrap_or(value);
        if !row[1..].iter().all(|&other| is_alike(f, row[0], other, &stands_for)) {
            break false;
        }
        if body.op(row[0]).is_terminator() {
            break true;
        }
        models.extend(row[1..].iter().map(|&other| (Value::from(other), Value::from(row[0]))));
        let next = row.iter().filter_map(|&inst| body.next(inst)).collect();
        rows.push(std::mem::replace(&mut row, next));
    };
    require(ends_alike || options.hoist_common_insts)?;
    models.extend(row[1..].iter().filter(|_| ends_alike).map(|&other| (Value::from(other), Value::from(row[0]))));
    let agrees = |phi: Inst| {
        let entry = |side: Block| {
            Some(cfg::incoming(body, phi, side)).map(|value| models.get(&value).copied().unwrap_or(value))
        };
        sides.iter().all(|&side| entry(side) == entry(sides[0]))
    };
    let is_whole =
        ends_alike && cfg::distinct(body.successors(sides[0])).into_iter().all(|next| body.phis(next).all(agrees));
    require(is_whole || !rows.is_empty())?;
    for row in rows {
        f.merge(&row, Position::Before(head.last));
    }
    if is_whole {
        row[1..].iter().for_each(|&other| f.absorb(row[0], other));
        jump(f, head.block, sides[0]);
    }
    Some(())
}

/// Whether an operand can be replaced by a phi without making the instruction much slower.
pub(super) fn can_vary(f: &Function, inst: Inst, index: usize) -> bool {
    let (op, value) = (f.body.op(inst), f.body.operand(inst, index));
    let is_stack = matches!(f.body.op(f.memory().underlying_object(value)), Op::Alloca { .. });
    let likes_constants = matches!(op, Op::Gep(_)) || matches!(op, Op::Binary(op) if op.is_division());
    let loses_constant = likes_constants && index > 0 && value.is_const();
    !is_stack && !loses_constant && f.legality().can_vary_operand(inst, index)
}

/// Whether an operand is computed alike just before each instruction of the row and for it alone, as the address of a
/// field is. That will sink next, and take the operand's phi with it.
fn sinks_next(f: &Function, row: &Row, index: usize) -> bool {
    let body = &*f.body;
    let feeder = |inst: Inst| body.prev(inst).filter(|&it| body.operand(inst, index) == it && body.has_one_use(it));
    let is_same = |model: Inst, other: Inst| is_alike(f, model, other, &|value| value);
    let Some(model) = feeder(row[0]) else { return false };
    row[1..].iter().all(|&inst| feeder(inst).is_some_and(|other| is_same(model, other)))
}

/// Moves the last instruction of every predecessor into the block, if at most one new phi stays.
pub(super) fn sink(f: &mut Function, block: Block) -> Changed {
    require(!f.body.has_one_use(block) && f.within(Limit::Edges, f.body.predecessors(block).nth(MAX_SIDES).is_none()))?;
    let body = &*f.body;
    let tail = |from: Block| body.prev(body.last(from)?).filter(|_| from != block && jump_target(f, from).is_some());
    let row: Row = body.predecessors(block).map(tail).collect::<Option<_>>()?;
    let (&model, others) = row.split_first().filter(|_| row.len() > 1)?;
    require(others.iter().all(|&other| f.common_op(model, other).is_some()))?;
    let result = body.users(model).next();
    let is_result = |phi: Inst| body.op(phi) == Op::Phi && body.block_of(phi) == block;
    require(result.is_none_or(is_result) && row.iter().all(|&inst| body.users(inst).eq(result)))?;
    let varies = |&index: &usize| others.iter().any(|&other| body.operand(other, index) != body.operand(model, index));
    let varying = SmallVec::<[usize; 4]>::from_iter((0..body.operands(model).len()).filter(varies));
    require(varying.len() <= 1 || varying.len() == 2 && varying.iter().any(|&index| sinks_next(f, &row, index)))?;
    require(varying.iter().all(|&index| row.iter().all(|&inst| can_vary(f, inst, index))))?;

    let position = body.first_insertion(block)?;
    for index in varying {
        let entries: Vec<_> = row.iter().map(|&inst| (f.body.operand(inst, index), f.body.block_of(inst))).collect();
        let phi = cfg::new_phi(f.body, block, f.body.ty(entries[0].0), entries);
        f.change_operand(model, index, phi, Keep::SAME_RUNS);
    }
    f.merge(&row, f.body.first_insertion(block).unwrap_or(position));
    if let Some(phi) = result {
        f.body.replace_all_uses(phi, model);
        f.body.erase(phi);
    }
    Some(())
}
