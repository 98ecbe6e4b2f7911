//! Applies an operation to each value that a select or a phi can give, where most of those then fold away.

use hone_analysis::pattern::{as_icmp, as_not};
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Block, Body, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, MdKind, Op, Position, Type, Value};
use hone_simplify::{Simplifier, commuted};
use smallvec::SmallVec;

use super::preceding;

/// A phi with more entries is left alone.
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
            let source = f.body.operand(inst, 0);
            f.body.op(source) != Op::Phi || super::is_desirable_retyping(f, f.body.ty(source), f.body.ty(inst))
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
    let is_negation = |other: Value| as_not(f.body, other) == Some(condition);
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
        _ => match as_icmp(f.body, condition) {
            Some((predicate, tested, constant)) if tested == value && f.ctx.as_int(constant).is_some() => {
                if predicate.inverse_if(!outcome) == IntPredicate::Eq { constant } else { value }
            }
            _ => value,
        },
    }
}

/// ```llvm
/// add (select %c, 1, 2), 4                      =>  select %c, 5, 6
/// mul (select %c, %x, 1), 3                     =>  select %c, (mul %x, 3), 3
/// add (select %c, %x, %y), (select %c, %y, %x)  =>  add %x, %y
/// ```
///
/// An arm that does not fold is computed whatever the condition says, so it must not be able to trap.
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
    let changed = body.operands(inst).iter().enumerate().filter(is_changed);
    let freed = changed.filter(|&(_, &operand)| body.only_user(operand) == Some(inst)).count();
    let is_comparison = matches!(op, Op::ICmp(_) | Op::FCmp(_));
    require(freed > 0 || is_comparison || matches!(op, Op::Binary(_)))?;
    let arms = &body.operands(select)[1..];
    let is_logic = f.ctx.scalar(body.ty(select)) == Type::I1 && arms.iter().any(|arm| arm.is_const());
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
        let leaves_constant = other.is_const() && (is_rest_constant || is_comparison);
        let pays = freed > 1 || freed == 1 && (leaves_constant || matches!(op, Op::ExtractValue(_)));
        require(pays && !matches!(op, Op::Gep(_)) && !keeps_its_form(f, select, op))?;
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

/// Whether a select is better left before a user with this operation: it is a minimum or maximum of floats, or a cast
/// would give it another type than its comparison has.
fn keeps_its_form(f: &Function, select: Inst, user: Op) -> bool {
    let operands = f.body.operands(select);
    let (test @ (Op::ICmp(_) | Op::FCmp(_)), &[x, y]) = f.body.def(operands[0]) else { return false };
    let is_extreme = matches!(test, Op::FCmp(_)) && operands.contains(&x) && operands.contains(&y);
    let is_retyped = matches!(user, Op::Cast(cast) if cast != CastOp::Trunc);
    is_extreme || is_retyped && f.body.ty(x) == f.body.ty(select)
}

/// Whether the value is arithmetic that only looks like a constant.
fn is_expression(f: &Function, value: Value) -> bool {
    value.as_const().is_some_and(|constant| {
        !constant.is_inline() && !f.body.ty(value).is_pointer() && f.ctx.contains_expr(constant)
    })
}

/// ```llvm
/// add (phi [1, %a], [2, %b]), 4                           =>  phi [5, %a], [6, %b]
/// add (phi [1, %a], [%x, %b]), 4                          =>  phi [5, %a], [(add %x, 4), %b]
/// add (phi [%x, %a], [%y, %b]), (phi [%y, %a], [%x, %b])  =>  add %x, %y
/// ```
///
/// It must fold on all edges but one, at whose end it is then computed.
pub(crate) fn over_phi(f: &mut Function, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let (op, operands) = body.def(inst);
    let phi = operands.iter().find(|&&operand| body.op(operand) == Op::Phi)?.as_inst()?;
    let block = body.block_of(phi);
    let dominators = f.cached_dominators()?;
    let local = |value: Value| value.as_inst().filter(|&inst| body.op(inst) == Op::Phi && body.block_of(inst) == block);
    let phis = || operands.iter().filter_map(|&operand| local(operand));
    let is_available = |operand: Value| dominators.available_in(body, operand, block);
    let inputs = body.operands(phi);
    let has_only_constants = || inputs.iter().all(|input| input.is_const());

    require(inputs.len() <= MAX_ENTRIES)?;
    let has_several_phis = phis().nth(1).is_some();
    let folds_often = matches!(op, Op::ExtractValue(_) | Op::ICmp(_));
    require(has_several_phis || inputs.iter().any(|input| input.is_const()) || folds_often)?;
    // With one phi, the operation must be its only user or fold on each edge.
    let may_be_only_user = body.users(phi).take(2).all(|user| body.op(user) == op);
    require(may_be_only_user || has_several_phis || has_only_constants())?;
    require(operands.iter().all(|&operand| local(operand).is_some() || is_available(operand)))?;
    require(is_computation(f, inst))?;

    let on_edge = |from: Block| -> Operands {
        operands.iter().map(|&operand| local(operand).map_or(operand, |phi| cfg::incoming(body, phi, from))).collect()
    };
    let first = on_edge(body.incoming_blocks(phi)[0]);
    let is_like_first = |&from: &Block| {
        let other = on_edge(from);
        other == first || is_mirrored(f, inst, &first, &other)
    };
    if has_several_phis
        && first.iter().all(|&operand| is_available(operand))
        && body.incoming_blocks(phi).iter().all(is_like_first)
    {
        f.change_operands(inst, &first, kept_when_mirrored(f, inst));
        return Some(inst.into());
    }

    // Users that repeat the instruction go with it.
    let is_only_user = phis().all(|phi| body.users(phi).all(|user| is_repeat(body, user, inst)));
    let repeats: Operands = body.users(phi).take_while(|_| is_only_user).map(Value::from).collect();
    require(is_only_user || has_only_constants() && matches!(op, Op::ICmp(_)))?;
    let mut entries = SmallVec::<[(Value, Block); 4]>::new();
    let mut unfolded = None;
    for &from in body.incoming_blocks(phi) {
        let there = on_edge(from);
        let end = body.terminator(from)?;
        let folded = match dominators.is_reachable(from) {
            true => folded_on_edge(f, inst, &there, end, block),
            false => Some(f.ctx.poison(body.ty(inst)).into()),
        };
        if let Some(value) = folded.filter(|&value| !is_expression(f, value) && value != phi) {
            entries.push((value, from));
            continue;
        }
        require(is_only_user && unfolded.is_none())?;
        // Moving it onto a branch would run it on other paths too, and around a loop would never end.
        require(body.op(end) == Op::Br && !dominators.dominates(block, from))?;
        unfolded = Some((entries.len(), there, end));
        entries.push((phi.into(), from));
    }
    if let Some((index, there, end)) = unfolded {
        let is_rest_constant = operands.iter().all(|&operand| operand.is_const() || local(operand).is_some());
        require(entries.len() > 1 && (is_rest_constant || op == Op::Select) && !matches!(op, Op::Gep(_)))?;
        let cannot_trap = matches!(op, Op::Call(_)) || f.legality().is_total(op, &there);
        require(cannot_trap || runs_on_entry(f, inst, block))?;
        entries[index].0 = f.clone_with(inst, &there, Position::Before(end), Keep::SAME_RESULT).into();
    }

    let merged = cfg::new_phi(f.body, block, f.body.ty(inst), entries);
    f.body.set_location(merged, f.body.location(phi));
    repeats.into_iter().for_each(|repeat| f.body.replace_all_uses(repeat, merged));
    Some(merged.into())
}

fn is_repeat(body: &Body, a: Inst, b: Inst) -> bool {
    body.def(a) == body.def(b)
        && body.ty(a) == body.ty(b)
        && body.flags(a) == body.flags(b)
        && body.attachments(a) == body.attachments(b)
}

/// Whether the instruction runs whenever the block is entered.
fn runs_on_entry(f: &Function, inst: Inst, block: Block) -> bool {
    let mut earlier = preceding(f, inst).take_while(|&inst| f.body.op(inst) != Op::Phi).enumerate();
    f.body.block_of(inst) == block
        && earlier.all(|(count, inst)| count < MAX_SCAN && f.module.always_continues(f.body, inst))
}

/// What the instruction gives for these operands on the edge from the terminator `end` to `block`.
fn folded_on_edge(f: &Function, inst: Inst, operands: &[Value], end: Inst, block: Block) -> Option<Value> {
    let simplified = Simplifier::new(f, end).deeper().and_then(|simplifier| simplifier.with_operands(inst, operands));
    simplified.or_else(|| decided_on_edge(f, inst, operands, end, block))
}

/// The result of a comparison, if the branch that takes the edge decides it.
fn decided_on_edge(f: &Function, inst: Inst, operands: &[Value], end: Inst, block: Block) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = (f.body.op(inst), operands) else { return None };
    let (condition, if_true, if_false) = f.body.as_cond_br(end)?;
    require(if_true != if_false && f.body.ty(inst) == Type::I1)?;
    let outcome = f.facts().implies_icmp(condition, if_true == block, (predicate, a, b))?;
    Some(Const::bool(outcome).into())
}
