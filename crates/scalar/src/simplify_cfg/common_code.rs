//! Code that every side of a branch begins or ends with is kept once.

use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, Map, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::{Changed, Options, Site, jump, jump_target};

/// One instruction from each side.
type Row = SmallVec<[Inst; 2]>;

/// The most sides that are compared.
const MAX_SIDES: usize = 64;

fn can_move(f: &Function, inst: Inst) -> bool {
    let is_pinned = f.body.is_must_tail(inst) || f.body.intrinsic(inst) == Some(Intrinsic::Deoptimize);
    let op = f.body.op(inst);
    !is_pinned && !op.is_pad() && !matches!(op, Op::Phi | Op::Alloca { .. }) && !f.body.is_token_like(inst)
}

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

fn merge_row(f: &mut Function, row: &[Inst]) {
    for &other in &row[1..] {
        f.absorb(row[0], other);
        f.body.replace_all_uses(other, row[0]);
        f.body.erase(other);
    }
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
    require(others.all(looks_alike) && live().nth(MAX_SIDES).is_none())?;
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
        if !row.iter().all(|&inst| can_move(f, inst))
            || !row[1..].iter().all(|&other| is_alike(f, row[0], other, &stands_for))
        {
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
        f.body.place(row[0], Position::Before(head.last));
        merge_row(f, &row);
    }
    if is_whole {
        row[1..].iter().for_each(|&other| f.absorb(row[0], other));
        jump(f, head.block, sides[0]);
    }
    Some(())
}

/// Whether an operand may be replaced by a phi without making the instruction invalid or much slower.
fn can_vary(f: &Function, inst: Inst, index: usize) -> bool {
    let (op, operands) = f.body.def(inst);
    let value = operands[index];
    let is_plain =
        f.body.ty(value) != Type::METADATA && !f.body.is_token_like(value) && !f.memory().is_swift_error(value);
    let is_stack = matches!(f.body.op(f.memory().underlying_object(value)), Op::Alloca { .. });
    is_plain
        && !is_stack
        && match op {
            Op::Call(_) => {
                index < f.body.call_args(inst).len()
                    && f.body.intrinsic(inst).is_none()
                    && f.body.called_global(inst).is_some_and(|id| !f.module.name(id).starts_with(b"llvm."))
            }
            Op::Gep(_) => index == 0 || !value.is_const(),
            Op::Binary(op) if op.is_division() => index == 0 || !value.is_const(),
            _ => true,
        }
}

/// Moves the last instruction of every predecessor into the block, if that takes at most one new phi.
pub(super) fn sink(f: &mut Function, block: Block) -> Changed {
    require(!f.body.has_one_use(block) && f.body.predecessors(block).nth(MAX_SIDES).is_none())?;
    let body = &*f.body;
    let tail = |from: Block| {
        body.prev(body.last(from)?).filter(|&inst| from != block && jump_target(f, from).is_some() && can_move(f, inst))
    };
    let row: Row = body.predecessors(block).map(tail).collect::<Option<_>>()?;
    let (&model, others) = row.split_first().filter(|_| row.len() > 1)?;
    require(others.iter().all(|&other| f.common_op(model, other).is_some()))?;
    let result = body.users(model).next();
    let is_result = |phi: Inst| body.op(phi) == Op::Phi && body.block_of(phi) == block;
    require(result.is_none_or(is_result) && row.iter().all(|&inst| body.users(inst).eq(result)))?;
    let mut varying = (0..body.operands(model).len())
        .filter(|&index| others.iter().any(|&other| body.operand(other, index) != body.operand(model, index)));
    let index = varying.next();
    require(varying.next().is_none() && index.is_none_or(|index| row.iter().all(|&inst| can_vary(f, inst, index))))?;

    let position = body.first_insertion(block)?;
    if let Some(index) = index {
        let entries: Vec<_> = row.iter().map(|&inst| (body.operand(inst, index), body.block_of(inst))).collect();
        let phi = cfg::new_phi(f.body, block, f.body.ty(entries[0].0), entries);
        f.body.set_operand(model, index, phi);
    }
    f.body.place(model, f.body.first_insertion(block).unwrap_or(position));
    merge_row(f, &row);
    if let Some(phi) = result {
        f.body.replace_all_uses(phi, model);
        f.body.erase(phi);
    }
    Some(())
}
