//! Branches, switches, assumptions, and code that cannot be reached.

use hone_analysis::pattern::{as_icmp, as_logic, as_not};
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{
    Access, Align, ApInt, BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, MdKind, Op, Type,
    Value,
};
use hone_num::ConstantRange;

use super::{erased, following, preceding, with_operand};

/// How far before an assumption a repeat of it, or the load that it speaks of, may be.
const MAX_SCAN: usize = 8;

/// Exchanges the sides of a branch where that gives its condition the canonical form.
///
/// ```llvm
/// br (not %c), %a, %b          =>  br %c, %b, %a
/// br (icmp ne %x, %y), %a, %b  =>  br (icmp eq %x, %y), %b, %a
/// br %c, %a, %a                =>  br false, %a, %a
/// ```
pub(crate) fn conditional(f: &mut Function, branch: Inst) -> Option<Value> {
    let (condition, if_true, if_false) = f.body.as_cond_br(branch)?;
    require(!condition.is_const())?;
    if if_true == if_false {
        return with_operand(f, branch, 0, Value::FALSE, Keep::SAME_RUNS);
    }
    let is_own = f.body.has_one_use(condition);
    let inverse = match f.body.op(condition) {
        Op::ICmp(predicate) if predicate == IntPredicate::Ne || !predicate.is_equality() && !predicate.is_strict() => {
            Some(Op::ICmp(predicate.inverse()))
        }
        Op::FCmp(predicate @ (FloatPredicate::One | FloatPredicate::Ole | FloatPredicate::Oge)) => {
            Some(Op::FCmp(predicate.inverse()))
        }
        _ => None,
    };
    if let Some(negated) = as_not(f.body, condition) {
        f.change_operand(branch, 0, negated, Keep::SAME_RUNS);
    } else if let Some((inverse, comparison)) = inverse.zip(condition.as_inst()).filter(|_| is_own) {
        f.salvage_records(comparison);
        f.change_op(comparison, inverse, Keep::SAME_RUNS);
    } else {
        // `a && !b` is `!(!a || b)`, whose `not` can usually be folded into `a`.
        let logic = as_logic(f.body, condition).filter(|logic| is_own && logic.is_and && logic.is_select)?;
        let second = as_not(f.body, logic.second).filter(|_| f.body.has_one_use(logic.second))?;
        let mut b = f.before(branch);
        let first = b.not(logic.first);
        let either = b.select(first, Value::TRUE, second);
        f.change_operand(branch, 0, either, Keep::SAME_RUNS);
    }
    f.preserving_cfg(|f| f.swap_outcomes(branch));
    Some(branch.into())
}

/// Switches on another value, if `map` has a new number for each case.
fn switch_on(f: &mut Function, switch: Inst, value: Value, map: impl Fn(ApInt) -> Option<ApInt>) -> Option<Value> {
    let cases: Vec<ApInt> =
        f.body.switch_cases(switch).map(|(case, _)| map(f.ctx.as_int(case)?)).collect::<Option<_>>()?;
    for (index, case) in cases.iter().enumerate() {
        f.change_operand(switch, 2 + 2 * index, f.ctx.scalar_int(case), Keep::SAME_RUNS);
    }
    with_operand(f, switch, 0, value, Keep::SAME_RUNS)
}

/// Undoes on the cases what was done to the value.
///
/// ```llvm
/// switch (add %x, 3), [5: %a, 7: %b]  =>  switch %x, [2: %a, 4: %b]
/// ```
pub(crate) fn switch(f: &mut Function, switch: Inst) -> Option<Value> {
    let (ctx, value) = (f.ctx, f.body.operand(switch, 0));
    let flags = f.body.flags(value);
    let undone = match f.body.def(value) {
        (Op::Binary(BinaryOp::Add), &[x, c]) if let Some(c) = ctx.as_int(c) => {
            switch_on(f, switch, x, |case| Some(&case - &c))
        }
        (Op::Binary(BinaryOp::Xor), &[x, c]) if let Some(c) = ctx.as_int(c) => {
            switch_on(f, switch, x, |case| Some(&case ^ &c))
        }
        (Op::Binary(BinaryOp::Sub), &[c, x]) if let Some(c) = ctx.as_int(c) => {
            switch_on(f, switch, x, |case| Some(&c - &case))
        }
        (Op::Binary(BinaryOp::Shl), &[x, c]) if flags.intersects(Flags::NO_WRAP) => {
            let amount = ctx.as_int(c)?.shift_amount()?;
            let unshift = |case: &ApInt| if flags.contains(Flags::NUW) { case.lshr(amount) } else { case.ashr(amount) };
            switch_on(f, switch, x, |case| (case.trailing_zeros() >= amount).then(|| unshift(&case)))
        }
        (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[x]) => {
            let width = f.body.ty(x).int_width()?;
            switch_on(f, switch, x, |case| case.fits(width, cast == CastOp::SExt).then(|| case.trunc(width)))
        }
        (Op::Cast(CastOp::Trunc), &[x]) if flags.intersects(Flags::NO_WRAP) => {
            let width = f.body.ty(x).int_width().filter(|&width| f.layout.is_legal_int(width))?;
            require(!f.layout.is_legal_int(f.body.ty(value).int_width()?))?;
            switch_on(f, switch, x, |case| Some(case.resize(width, !flags.contains(Flags::NUW))))
        }
        _ => None,
    };
    undone.or_else(|| skip_select(f, switch))
}

/// `switch (x in range ? x : C)`, where `C` and all that is out of range go to the default, is `switch x`.
fn skip_select(f: &mut Function, switch: Inst) -> Option<Value> {
    let [condition, if_true, if_false] = f.body.matches(f.body.operand(switch, 0), Op::Select)?;
    let (predicate, x, bound) = as_icmp(f.body, condition)?;
    require(if_true == x || if_false == x)?;
    let other = if if_true == x { if_false } else { if_true };
    let passed = ConstantRange::exact_region(predicate.inverse_if(if_true != x), &f.ctx.as_int(bound)?);
    let other = f.ctx.as_int(other)?;
    let is_unaffected = |case: ApInt| passed.contains(&case) && case != other;
    require(f.body.switch_cases(switch).all(|(case, _)| f.ctx.as_int(case).is_some_and(is_unaffected)))?;
    with_operand(f, switch, 0, x, Keep::SAME_RUNS)
}

/// Erases what certainly leads to `unreachable`.
pub(crate) fn unreachable(f: &mut Function, end: Inst) -> Option<Value> {
    let version = f.body.version();
    while let Some(inst) = f.body.prev(end)
        && !f.body.op(inst).is_pad()
        && f.body.ty(inst) != Type::TOKEN
        && f.module.always_continues(f.body, inst)
    {
        cfg::abandon_uses(f.body, inst);
        f.body.erase(inst);
    }
    (f.body.version() != version).then_some(end.into())
}

/// Replaces an instruction that has undefined behaviour by a store to poison, which `simplifycfg` makes `unreachable`.
pub(crate) fn mark_undefined(f: &mut Function, inst: Inst) -> Option<Value> {
    require(!f.body.op(inst).is_terminator() && f.body.ty(inst) != Type::TOKEN)?;
    require(!f.body.is_must_tail(inst))?;
    let poison = f.ctx.poison(Type::PTR).into();
    f.before(inst).store(Value::TRUE, poison, Access::plain(Align::ONE));
    cfg::abandon_uses(f.body, inst);
    erased(f, inst)
}

/// Erases the code around a store that has undefined behaviour.
pub(crate) fn clear_around(f: &mut Function, store: Inst) -> Option<Value> {
    let version = f.body.version();
    let can_go = |&inst: &Inst| !f.body.op(inst).is_terminator() && f.body.ty(inst) != Type::TOKEN;
    for inst in following(f, store).filter(can_go).collect::<Vec<Inst>>() {
        cfg::abandon_uses(f.body, inst);
        f.body.erase(inst);
    }
    unreachable(f, store);
    let last = f.body.last(f.body.block_of(store))?;
    if let (Op::Ret | Op::CondBr | Op::Switch, &[value, ..]) = f.body.def(last)
        && !value.is_const()
        && f.body.ty(value) != Type::TOKEN
    {
        f.body.replace_operand(last, 0, f.ctx.poison(f.body.ty(value)));
    }
    (f.body.version() != version).then_some(store.into())
}

/// Splits an assumption into its parts, and drops one that is repeated or that metadata can state.
///
/// ```llvm
/// assume(and %a, %b)                     =>  assume(%a); assume(%b)
/// assume(icmp ne (%p = load ptr), null)  =>  %p = load ptr, !nonnull, !noundef
/// assume(false)                          =>  store true, ptr poison
/// ```
pub(crate) fn assume(f: &mut Function, call: Inst) -> Option<Value> {
    let [condition] = f.body.matches_intrinsic(call, Intrinsic::Assume)?;
    if condition == Value::FALSE || f.ctx.is_undef_or_poison(condition) {
        return mark_undefined(f, call);
    }
    require(!f.body.has_bundles(call))?;
    let is_repeat = |earlier: Inst| f.body.matches_intrinsic(earlier, Intrinsic::Assume) == Some([condition]);
    if preceding(f, call).take(MAX_SCAN).any(is_repeat) {
        return erased(f, call);
    }
    let negated = as_not(f.body, condition);
    if let Some(logic) =
        as_logic(f.body, negated.unwrap_or(condition)).filter(|logic| logic.is_and == negated.is_none())
    {
        let mut b = f.before(call);
        for part in [logic.first, logic.second] {
            let fact = if negated.is_some() { b.not(part) } else { part };
            b.intrinsic_call(Intrinsic::Assume, Type::VOID, Flags::NONE, &[fact]);
        }
        return erased(f, call);
    }
    let (predicate, pointer, null) = as_icmp(f.body, condition)?;
    require(predicate == IntPredicate::Ne && f.ctx.is_zero(null) && f.body.ty(pointer).is_pointer())?;
    let leads_here = |&inst: &Inst| f.module.always_continues(f.body, inst);
    let load = preceding(f, call).take(MAX_SCAN).take_while(leads_here).find(|&inst| pointer == inst)?;
    require(matches!(f.body.op(load), Op::Load(_)))?;
    for kind in [MdKind::NONNULL, MdKind::NOUNDEF] {
        f.body.set_metadata(load, kind, Some(f.ctx.tuple(&[])));
    }
    erased(f, call)
}
