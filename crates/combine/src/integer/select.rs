//! Selects whose condition says something of their arms.

use hone_analysis::pattern::{as_icmp, as_logic, with_constant};
use hone_edit::{Function, Keep, require};
use hone_ir::{AttrList, BinaryOp, Inst, IntPredicate, Op, Value};
use hone_simplify::Simplifier;
use hone_simplify::integer::select::covering_arm;
use hone_simplify::integer::substitute::{Equality, equalities, is_lane_wise};

/// How far below an arm a use of what the condition tells is looked for.
const MAX_DEPTH: u32 = 2;

/// A simpler value for the arm that is taken on `outcome`.
fn simpler_arm(s: &Simplifier<'_>, condition: Value, outcome: bool, arm: Value) -> Option<Value> {
    let decides = |other: Value| {
        require(s.body.ty(other) == s.body.ty(condition))?;
        s.facts.implies(condition, outcome, other)
    };
    if arm.is_const() {
        return None;
    }
    if let Some(implied) = decides(arm) {
        return Some(s.ctx.bool(s.body.ty(arm), implied).into());
    }
    if let Some(logic) = as_logic(s.body, arm) {
        let mut sides = [(logic.first, logic.second), (logic.second, logic.first)].into_iter();
        if let Some((_, rest)) = sides.find(|&(side, _)| decides(side) == Some(logic.is_and)) {
            return Some(rest);
        }
    }
    if let Some([inner, x, y]) = s.body.matches(arm, Op::Select)
        && let Some(implied) = decides(inner)
    {
        return Some(if implied { x } else { y });
    }
    let sign = sign_in(s, arm, condition, outcome);
    equalities(s, condition, outcome).into_iter().chain(sign).find_map(|equality @ Equality { to, .. }| {
        let new = equality.refined(s, arm, 0).filter(|&new| new != arm)?;
        // Each step must be toward a constant, or down the tree; and a variable gets one more use.
        let is_progress = new.is_const() || to.is_const() || s.body.operands(arm).contains(&new);
        let has_gaps = new.as_const().is_some_and(|constant| s.ctx.contains_undef(constant));
        (is_progress && !has_gaps && (new.is_const() || s.facts.is_not_undef(to))).then_some(new)
    })
}

/// An operand of the arm that repeats the sign which the condition tests.
fn sign_in(s: &Simplifier<'_>, arm: Value, condition: Value, outcome: bool) -> Option<Equality> {
    let (Op::Binary(_), operands) = s.body.def(arm) else { return None };
    operands.iter().find_map(|&from| {
        let (number, amount) = with_constant(s.body, from, BinaryOp::AShr)?;
        let (predicate, tested, bound) = as_icmp(s.body, condition)?;
        require(tested == number && amount.shift_amount() == Some(amount.width() - 1))?;
        let is_negative = match predicate {
            IntPredicate::Slt if s.ctx.is_zero(bound) => outcome,
            IntPredicate::Sgt if s.ctx.is_all_ones(bound) => !outcome,
            _ => return None,
        };
        Some(Equality { from, to: s.ctx.sint(s.body.ty(from), -i64::from(is_negative)).into() })
    })
}

/// A new value for one operand of an instruction.
struct Change {
    user: Inst,
    place: usize,
    new: Value,
}

/// An operand that `known` has another value for, of an instruction that only the arm uses.
fn private_use(
    s: &Simplifier<'_>,
    value: Value,
    known: &dyn Fn(Value) -> Option<Value>,
    is_vector: bool,
    depth: u32,
) -> Option<Change> {
    let user = value.as_inst()?;
    require(depth < MAX_DEPTH && s.body.has_one_use(user) && is_lane_wise(s, user, is_vector))?;
    // It also runs where the arm is not taken, and must not trap there.
    let is_division = matches!(s.body.op(user), Op::Binary(op) if op.is_division());
    require(!is_division && s.body.call_attrs(user) == AttrList::EMPTY)?;
    let operands = s.body.operands(user);
    let direct = (0..).zip(operands).find_map(|(place, &operand)| Some(Change { user, place, new: known(operand)? }));
    direct.or_else(|| operands.iter().find_map(|&operand| private_use(s, operand, known, is_vector, depth + 1)))
}

/// The integer constant that a value equals where the condition has this outcome.
fn tested_number(s: &Simplifier<'_>, condition: Value, outcome: bool) -> Option<Equality> {
    let (predicate, from, to) = as_icmp(s.body, condition)?;
    require(predicate.inverse_if(!outcome) == IntPredicate::Eq && !from.is_const())?;
    let number = to.as_const()?;
    require(s.folder.is_well_defined(number) && !s.ctx.contains_expr(number))?;
    require(s.ctx.int_width(s.body.ty(to)).is_some())?;
    Some(Equality { from, to })
}

/// A use under an arm of a value that the condition decides there.
fn decided_use(s: &Simplifier<'_>, condition: Value, outcome: bool, arm: Value) -> Option<Change> {
    let equality = tested_number(s, condition, outcome).or_else(|| sign_in(s, arm, condition, outcome));
    let known = |operand: Value| match s.body.matches(operand, Op::Select) {
        Some([same, x, y]) if same == condition => Some(if outcome { x } else { y }),
        _ => equality.filter(|equality| equality.from == operand).map(|equality| equality.to),
    };
    private_use(s, arm, &known, s.body.ty(condition).is_vector(), 0)
}

/// One side of a compound condition, if the arms are alike wherever the other side would overrule it.
///
/// ```llvm
/// select (and (icmp ne %a, %b), %c), %a, %b  =>  select %c, %a, %b
/// ```
fn needed_half(s: &Simplifier<'_>, select: Inst, [condition, a, b]: [Value; 3]) -> Option<Value> {
    let logic = as_logic(s.body, condition)?;
    let halves = [(logic.second, logic.first), (logic.first, logic.second)];
    // The first side of a logical `and` or `or` guards the second against poison.
    let mut halves = halves.into_iter().take(if logic.is_select { 1 } else { 2 });
    let usual_arm = if logic.is_and { a } else { b };
    let (_, needed) = halves.find(|&(idle, _)| s.with_operands(select, &[idle, a, b]) == Some(usual_arm))?;
    Some(needed)
}

/// Uses in each arm what the condition says there. An arm that stands for the whole select loses the flags that held
/// only where it was taken.
///
/// ```llvm
/// select (icmp eq %x, 0), (add %x, %y), %z        =>  select (icmp eq %x, 0), %y, %z
/// select %c, (select %c, %a, %b), %d              =>  select %c, %a, %d
/// select (icmp eq i8 %x, -1), 0, (add nuw %x, 1)  =>  add %x, 1
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let s = Simplifier::new(f, inst);
    let operands @ [condition, a, b] = f.body.matches(inst, Op::Select)?;
    if let Some((arm, stripped)) = covering_arm(&s, &operands, true) {
        stripped.into_iter().for_each(|inst| f.drop_poison_promises(inst));
        return Some(arm);
    }
    if let Some(needed) = needed_half(&s, inst, operands) {
        f.change_operand(inst, 0, needed, Keep::SAME_RESULT);
        return Some(inst.into());
    }
    for (place, outcome, arm) in [(1, true, a), (2, false, b)] {
        let s = Simplifier::new(f, inst);
        let simpler = simpler_arm(&s, condition, outcome, arm).map(|new| Change { user: inst, place, new });
        if let Some(Change { user, place, new }) = simpler.or_else(|| decided_use(&s, condition, outcome, arm)) {
            f.change_operand(user, place, new, Keep::SAME_RESULT);
            return Some(inst.into());
        }
    }
    None
}
