//! Comparisons in the forms that machines have.
//!
//! ```llvm
//! %s = add i64 %a, %b
//! %c = icmp ult i64 %s, %a              =>    {%s, %c} = call @llvm.uadd.with.overflow(%a, %b)
//! icmp ult (call @llvm.ctpop(%x)), 2    =>    icmp eq (and %x, (add %x, -1)), 0
//! ```

use hone_analysis::pattern::{as_icmp, as_not};
use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_target::Target;

/// How many users of a value are searched for arithmetic on it.
const MAX_USERS: usize = 32;
/// The `llvm.is.fpclass` bits of NaNs and infinities, and of all the rest.
const NOT_FINITE: u64 = 0x207;
const FINITE: u64 = 0x1f8;

/// A test for one bit, or for at most one, needs no count of the bits.
pub fn test_power_of_two(f: &mut Function, target: &Target, compare: Inst) -> Option<()> {
    use IntPredicate::*;
    let (predicate, count, bound) = as_icmp(f.body, compare.into())?;
    let [mut value] = f.body.matches_intrinsic(count, Intrinsic::Ctpop).filter(|_| f.body.has_one_use(count))?;
    let (ty, bound) = (f.body.ty(value), f.ctx.as_u64(bound)?);
    require(!target.counts_ones && ty.is_int() && matches!((predicate, bound), (Eq | Ne | Ugt, 1) | (Ult, 2)))?;
    let may_be_zero = predicate.is_equality() && !f.facts_at(compare).is_non_zero(count);
    if !f.facts_at(compare).is_not_undef(value) {
        value = f.before(compare).freeze(value);
    }
    let holds = matches!(predicate, Eq | Ult);
    let zero = f.ctx.zero(ty);
    let minus_one = f.ctx.all_ones(ty);
    let mut build = f.before(compare);
    let less = build.binary(BinaryOp::Add, Flags::NONE, value, minus_one);
    let test = if may_be_zero {
        let up_to_lowest = build.binary(BinaryOp::Xor, Flags::NONE, value, less);
        build.icmp(Ugt.inverse_if(!holds), up_to_lowest, less)
    } else {
        let without_lowest = build.binary(BinaryOp::And, Flags::NONE, value, less);
        build.icmp(Eq.inverse_if(!holds), without_lowest, zero)
    };
    f.body.replace(compare, test);
    f.erase_if_dead(count);
    f.count("bit counts avoided");
    Some(())
}

/// A subtraction of the same operands in the same order sets the flags as well.
pub fn match_subtraction(f: &mut Function, compare: Inst) -> Option<()> {
    let (_, a, b) = as_icmp(f.body, compare.into())?;
    require(!b.is_const() && !a.is_const() && f.body.ty(a).is_int())?;
    let subtracts = |x, y| {
        f.body.users(x).take(MAX_USERS).any(|user| f.body.matches(user, Op::Binary(BinaryOp::Sub)) == Some([x, y]))
    };
    require(subtracts(b, a) && !subtracts(a, b))?;
    f.commute(compare);
    Some(())
}

/// A test for finite numbers can look at the bits, with no `fabs`.
pub fn test_class(f: &mut Function, target: &Target, compare: Inst) -> Option<()> {
    let (Op::FCmp(predicate), &[magnitude, bound]) = f.body.def(compare) else { return None };
    let [value] = f.body.matches_intrinsic(magnitude, Intrinsic::Fabs).filter(|_| !target.has_cheap_fabs)?;
    f.ctx.as_float(bound).filter(|&bound| bound == hone_ir::Float::infinity(bound.format()))?;
    let classes = match predicate {
        FloatPredicate::Ueq => NOT_FINITE,
        FloatPredicate::One => FINITE,
        _ => return None,
    };
    let (ty, classes) = (f.body.ty(compare), f.ctx.uint(Type::I32, classes));
    let test = f.before(compare).intrinsic(Intrinsic::IsFpclass, ty, Flags::NONE, &[value, classes.into()]);
    f.body.replace(compare, test);
    f.erase_if_dead(magnitude);
    f.count("class tests");
    Some(())
}

/// Freezes the operand of a comparison in place of its result, which lets a branch use the flags.
pub fn freeze_operand(f: &mut Function, freeze: Inst) -> Option<()> {
    let compare = f.body.operand(freeze, 0).as_inst().filter(|&compare| f.body.has_one_use(compare))?;
    let (Op::ICmp(_) | Op::FCmp(_), &[value, bound]) = f.body.def(compare) else { return None };
    require(bound.is_const() && f.facts().is_well_defined(bound))?;
    let frozen = f.before(compare).freeze(value);
    f.change_operand(compare, 0, frozen, Keep::NOTHING);
    f.body.replace(freeze, compare);
    Some(())
}

/// An unsigned addition or subtraction whose carry a comparison asks for.
struct Carry {
    intrinsic: Intrinsic,
    operands: [Value; 2],
    /// The instruction that computes the result, if one does.
    arithmetic: Option<Inst>,
}

fn as_carry(f: &Function, target: &Target, compare: Inst) -> Option<Carry> {
    use {BinaryOp::*, IntPredicate::*};
    let (body, ctx) = (&*f.body, f.ctx);
    let (predicate, a, b) = as_icmp(body, compare.into())?;
    let (predicate, a, b) = if predicate == Ugt { (Ult, b, a) } else { (predicate, a, b) };
    let ty = body.ty(a);
    require(target.has_carry_flag && matches!(predicate, Ult | Eq | Ne) && target.is_legal_int(ty.int_width()?))?;
    let is_near = |inst: &Inst| body.block_of(*inst) == body.block_of(compare);
    let find = |op: BinaryOp, operands: [Value; 2]| {
        let variable = operands.into_iter().find(|operand| !operand.is_const())?;
        body.users(variable)
            .take(MAX_USERS)
            .filter(is_near)
            .find(|&user| body.matches(user, Op::Binary(op)) == Some(operands))
    };
    let carry = |operands, arithmetic| Some(Carry { intrinsic: Intrinsic::UaddWithOverflow, operands, arithmetic });
    let sum = |operands| carry(operands, Some(find(Add, operands)?));
    let borrow = |operands, arithmetic: Option<Inst>| {
        let arithmetic = Some(arithmetic.filter(|_| target.has_borrow_flag)?);
        Some(Carry { intrinsic: Intrinsic::UsubWithOverflow, operands, arithmetic })
    };
    let number = |number: i64| Value::from(ctx.sint(ty, number));
    let added = body.matches(a, Op::Binary(Add)).filter(|_| a.as_inst().as_ref().is_some_and(is_near));
    match (predicate, ctx.as_i64(b)) {
        (Ult, _) if let Some(terms) = added.filter(|terms| terms.contains(&b)) => carry(terms, a.as_inst()),
        (Ult, _) if let Some(term) = as_not(body, a).filter(|_| body.has_one_use(a)) => carry([term, b], None),
        (Ult, Some(bound)) => borrow([a, b], find(Add, [a, number(bound.wrapping_neg())])),
        (Ult, None) => borrow([a, b], find(Sub, [a, b])),
        (Eq, Some(0)) if let Some(terms) = added.filter(|terms| ctx.is_one(terms[1])) => carry(terms, a.as_inst()),
        (Eq, Some(0)) => borrow([a, number(1)], find(Add, [a, number(-1)])),
        (Eq, Some(-1)) => sum([a, number(1)]),
        (Ne, Some(0)) => sum([a, number(-1)]).or_else(|| borrow([b, a], find(Sub, [b, a]))),
        _ => None,
    }
}

/// Joins arithmetic and the test of its carry into one intrinsic.
pub fn form_overflow(f: &mut Function, target: &Target, compare: Inst) -> Option<()> {
    let Carry { intrinsic, operands, arithmetic } = as_carry(f, target, compare)?;
    let first = arithmetic.filter(|&arithmetic| f.body.comes_before(arithmetic, compare)).unwrap_or(compare);
    let pair = f.ctx.struct_type(&[f.body.ty(operands[0]), Type::I1], false);
    let mut build = f.before(first);
    let both = build.intrinsic(intrinsic, pair, Flags::NONE, &operands);
    let [result, carry] = [0, 1].map(|field| build.extract_value(both, &[field]));
    let compared = [0, 1].map(|index| f.body.operand(compare, index));
    f.body.replace(compare, carry);
    match arithmetic {
        Some(arithmetic) => f.body.replace(arithmetic, result),
        None => compared.into_iter().for_each(|operand| _ = f.erase_if_dead(operand)),
    }
    f.erase_if_dead(result);
    f.count("overflow intrinsics");
    Some(())
}
