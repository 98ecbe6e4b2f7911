//! Applies an operation to each value that a select or a phi can give, where most of those then fold away.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Block, CastOp, Flags, Inst, IntPredicate, Intrinsic, MdKind, Op, Position, Type, Value};
use hone_simplify::{Simplifier, commuted};
use smallvec::SmallVec;

use super::preceding;

const MAX_ENTRIES: usize = 64;

/// How far from the top of its block an operation that can trap may be, to be moved to a predecessor.
const MAX_SCAN: usize = 8;

type Operands = SmallVec<[Value; 4]>;

/// Whether the instruction only computes its result from its operands.
fn is_computation(f: &Function, inst: Inst) -> bool {
    match f.body.op(inst) {
        _ if !f.legality().can_phi(inst) => false,
        Op::Call(_) => f.body.intrinsic(inst).is_some() && f.legality().can_speculate(inst, inst),
        Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
            let (from, to) = (f.body.ty(f.body.operand(inst, 0)), f.body.ty(inst));
            f.body.op(f.body.operand(inst, 0)) != Op::Phi || super::is_desirable_retyping(f, from, to)
        }
        _ => true,
    }
}

fn commutes(f: &Function, inst: Inst) -> bool {
    commuted(f.body.op(inst)) == Some(f.body.op(inst)) || f.body.intrinsic(inst).is_some_and(Intrinsic::is_commutative)
}

/// Whether two lists of operands give the same result because the operation commutes.
fn is_mirrored(f: &Function, inst: Inst, a: &[Value], b: &[Value]) -> bool {
    a.len() >= 2 && (a[0], a[1], &a[2..]) == (b[1], b[0], &b[2..]) && commutes(f, inst)
}

/// What a call promises of one argument need not hold of the other.
fn kept_when_mirrored(f: &Function, inst: Inst) -> Keep {
    if f.ctx[f.body.call_attrs(inst)].params.is_empty() { Keep::SAME_RUNS } else { Keep::NOTHING }
}

/// What a value is when a condition has the given outcome.
fn given(f: &Function, value: Value, condition: Value, outcome: bool) -> Value {
    let is_negation = |other: Value| hone_analysis::pattern::as_not(f.body, other) == Some(condition);
    match f.body.def(value) {
        (Op::Select, &[tested, if_true, if_false]) if tested == condition => {
            if outcome {
                if_true
            } else {
                if_false
            }
        }
        (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[bit]) if bit == condition || is_negation(bit) => {
            let one = if cast == CastOp::ZExt { 1 } else { -1 };
            f.ctx.sint(f.body.ty(value), if outcome == (bit == condition) { one } else { 0 }).into()
        }
        _ => match hone_analysis::pattern::as_icmp(f.body, condition) {
            Some((predicate, tested, constant)) if tested == value && f.ctx.as_int(constant).is_some() => {
                if predicate.inverse_if(!outcome) == IntPredicate::Eq { constant } else { value }
            }
            _ => value,
        },
    }
}

pub(crate) fn over_select(f: &mut Function, inst: Inst) -> Option<Value> {
    for index in 0..f.body.operands(inst).len() {
        if let Some(select) = f.body.operand(inst, index).as_inst().filter(|&operand| f.body.op(operand) == Op::Select)
            && let Some(value) = over_this_select(f, inst, select)
        {
            return Some(value);
        }
    }
    None
}

fn over_this_select(f: &mut Function, inst: Inst, select: Inst) -> Option<Value> {
    let (body, op, ty) = (&*f.body, f.body.op(inst), f.body.ty(inst));
    let condition = body.operand(select, 0);
    if body.ty(condition).is_vector() {
        require(f.ctx.lanes(ty) == f.ctx.lanes(body.ty(condition)) && crate::vector::is_lanewise(f, inst))?;
    }
    require(is_computation(f, inst))?;
    let sides = [true, false].map(|outcome| {
        body.operands(inst).iter().map(|&operand| given(f, operand, condition, outcome)).collect::<Operands>()
    });
    if is_mirrored(f, inst, &sides[0], &sides[1]) {
        f.change_operands(inst, &sides[0], kept_when_mirrored(f, inst));
        return Some(inst.into());
    }
    let is_changed = |&(index, _): &(usize, &Value)| sides[0][index] != body.operand(inst, index);
    let freed = body
        .operands(inst)
        .iter()
        .enumerate()
        .filter(is_changed)
        .filter(|(_, operand)| body.only_user(**operand) == Some(inst))
        .count();
    let is_comparison = matches!(op, Op::ICmp(_) | Op::FCmp(_));
    require(freed > 0 || is_comparison || matches!(op, Op::Binary(_)))?;
    // Selects of booleans are logic, and the operands of a float comparison make a minimum or maximum.
    let is_logic =
        f.ctx.scalar(body.ty(select)) == Type::I1 && body.operands(select)[1..].iter().any(|arm| arm.is_const());
    let is_extreme = matches!(body.def(condition), (Op::FCmp(_), compared) if compared.iter().all(|value| body.operands(select).contains(value)));
    require(!is_logic)?;
    let simplifier = Simplifier::new(f, inst).deeper()?;
    let folded = [(true, &sides[0]), (false, &sides[1])].map(|(outcome, operands)| {
        let implied = || {
            let Op::ICmp(predicate) = op else { return None };
            let holds = simplifier.facts.implies_icmp(condition, outcome, (predicate, operands[0], operands[1]))?;
            Some(f.ctx.bool(ty, holds).into())
        };
        simplifier.with_operands(inst, operands).filter(|&value| !is_expression(f, value)).or_else(implied)
    });
    if let Some(missing) = folded.iter().position(Option::is_none) {
        let other = folded[1 - missing]?;
        let is_rest_constant =
            body.operands(inst).iter().enumerate().all(|entry| is_changed(&entry) || entry.1.is_const());
        let is_narrow_select = matches!(op, Op::Cast(cast) if cast != CastOp::Trunc)
            && matches!(body.def(condition), (Op::ICmp(_) | Op::FCmp(_), &[compared, _]) if body.ty(compared) == body.ty(select));
        let pays = freed > 1
            || freed == 1
                && (other.is_const() && (is_rest_constant || is_comparison) || matches!(op, Op::ExtractValue(_)));
        require(pays && !is_extreme && !is_narrow_select && !matches!(op, Op::Gep(_)))?;
        require(matches!(op, Op::Call(_)) || f.legality().is_total(op, &sides[missing]))?;
    }
    let [if_true, if_false] = [0, 1].map(|side| {
        folded[side]
            .unwrap_or_else(|| f.clone_with(inst, &sides[side], Position::Before(inst), Keep::SAME_RESULT).into())
    });
    let flags = if matches!(op, Op::Binary(_)) { f.body.flags(inst) & Flags::FAST_MATH } else { Flags::NONE };
    let chosen = f.before(inst).inst(Op::Select, ty, flags, &[condition, if_true, if_false]);
    for kind in [MdKind::PROF, MdKind::UNPREDICTABLE] {
        f.body.set_metadata(chosen, kind, f.body.metadata(select, kind));
    }
    Some(chosen.into())
}

/// Whether the value is arithmetic that only looks like a constant.
fn is_expression(f: &Function, value: Value) -> bool {
    value.as_const().is_some_and(|constant| {
        !constant.is_inline() && !f.body.ty(value).is_pointer() && f.ctx.contains_expr(constant)
    })
}

pub(crate) fn over_phi(f: &mut Function, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let phi = body.operands(inst).iter().find(|&&operand| body.op(operand) == Op::Phi)?.as_inst()?;
    let (block, dominators) = (body.block_of(phi), f.cached_dominators()?);
    let local = |value: Value| value.as_inst().filter(|&inst| body.op(inst) == Op::Phi && body.block_of(inst) == block);
    let is_foldable = |value: &Value| value.is_const();
    let phis = || body.operands(inst).iter().filter_map(|&operand| local(operand));
    require(
        body.operands(phi).len() <= MAX_ENTRIES
            && (phis().nth(1).is_some()
                || body.operands(phi).iter().any(is_foldable)
                || matches!(body.op(inst), Op::ExtractValue(_) | Op::ICmp(_))),
    )?;
    // With one phi, the operation must be its only user or fold on each edge.
    let may_be_only_user = body.users(phi).take(2).all(|user| body.op(user) == body.op(inst));
    require(may_be_only_user || phis().nth(1).is_some() || body.operands(phi).iter().all(is_foldable))?;
    require(
        body.operands(inst)
            .iter()
            .all(|&operand| local(operand).is_some() || dominators.available_in(body, operand, block))
            && is_computation(f, inst),
    )?;
    let on_edge = |from: Block| -> Operands {
        body.operands(inst)
            .iter()
            .map(|&operand| local(operand).map_or(operand, |phi| cfg::incoming(body, phi, from)))
            .collect()
    };
    let first = on_edge(body.incoming_blocks(phi)[0]);
    if phis().nth(1).is_some()
        && first.iter().all(|&operand| dominators.available_in(body, operand, block))
        && body
            .incoming_blocks(phi)
            .iter()
            .map(|&from| on_edge(from))
            .all(|other| other == first || is_mirrored(f, inst, &first, &other))
    {
        f.change_operands(inst, &first, kept_when_mirrored(f, inst));
        return Some(inst.into());
    }
    // Users that repeat the instruction go with it.
    let is_repeat = |user: Inst| {
        body.def(user) == body.def(inst)
            && body.ty(user) == body.ty(inst)
            && body.flags(user) == body.flags(inst)
            && body.attachments(user) == body.attachments(inst)
    };
    let is_only_user = phis().all(|phi| body.users(phi).all(is_repeat));
    let repeats: Operands = body.users(phi).take_while(|_| is_only_user).map(Value::from).collect();
    require(is_only_user || body.operands(phi).iter().all(is_foldable) && matches!(body.op(inst), Op::ICmp(_)))?;
    let (mut entries, mut left) = (SmallVec::<[(Value, Block); 4]>::new(), None);
    for &from in body.incoming_blocks(phi) {
        let (operands, end) = (on_edge(from), body.terminator(from)?);
        let folded =
            dominators.is_reachable(from).then(|| Simplifier::new(f, end).deeper()?.with_operands(inst, &operands));
        let folded = folded
            .unwrap_or_else(|| Some(f.ctx.poison(body.ty(inst)).into()))
            .or_else(|| decided_on_edge(f, inst, &operands, end, block));
        match folded.filter(|&value| !is_expression(f, value) && value != phi) {
            Some(value) => entries.push((value, from)),
            None => {
                // Moving it around a loop would never end, and onto a branch would run it on other paths too.
                require(
                    is_only_user && left.is_none() && body.op(end) == Op::Br && !dominators.dominates(block, from),
                )?;
                left = Some((entries.len(), operands, end));
                entries.push((phi.into(), from));
            }
        }
    }
    if let Some((index, operands, end)) = left {
        let is_certain = || {
            let mut earlier = preceding(f, inst).take_while(|&inst| body.op(inst) != Op::Phi).enumerate();
            earlier.all(|(count, inst)| count < MAX_SCAN && f.module.always_continues(body, inst))
        };
        let is_rest_constant =
            body.operands(inst).iter().all(|&operand| operand.is_const() || local(operand).is_some());
        let op = body.op(inst);
        require(entries.len() > 1 && (is_rest_constant || op == Op::Select) && !matches!(op, Op::Gep(_)))?;
        require(
            matches!(op, Op::Call(_))
                || f.legality().is_total(op, &operands)
                || body.block_of(inst) == block && is_certain(),
        )?;
        entries[index].0 = f.clone_with(inst, &operands, Position::Before(end), Keep::SAME_RESULT).into();
    }
    let merged = cfg::new_phi(f.body, block, f.body.ty(inst), entries);
    f.body.set_location(merged, f.body.location(phi));
    repeats.into_iter().for_each(|repeat| f.body.replace_all_uses(repeat, merged));
    Some(merged.into())
}

/// The result of a comparison, if the branch that takes the edge decides it.
fn decided_on_edge(f: &Function, inst: Inst, operands: &[Value], end: Inst, block: Block) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = (f.body.op(inst), operands) else { return None };
    let (condition, if_true, _) =
        f.body.as_cond_br(end).filter(|parts| parts.1 != parts.2 && f.body.ty(inst) == Type::I1)?;
    f.facts()
        .implies_icmp(condition, if_true == block, (predicate, a, b))
        .map(|outcome| hone_ir::Const::bool(outcome).into())
}
