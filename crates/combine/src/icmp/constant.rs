//! Comparisons with a constant.

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_num::ConstantRange;
use hone_simplify::icmp::test::{Form, Set, Test, amount_step, range_step};

use super::as_point;
use super::selecting::picks_min_or_max;
use crate::cast::is_desirable;
use crate::demanded_bits;

/// How many operations a comparison is moved through at once.
const MAX_STEPS: usize = 3;

/// How many users of a test of the sign are searched for a branch.
const MAX_USERS: usize = 4;

/// Makes the predicate strict, then tries the folds below, then drops what makes only bits that cannot matter.
///
/// ```llvm
/// icmp ule %x, 7  =>  icmp ult %x, 8
/// ```
pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let (predicate, subject, bound) = as_icmp(f.body, inst.into())?;
    let bound = f.ctx.as_int_or_poison(bound).filter(|bound| bound.width() > 1)?;
    let is_computed = matches!(f.body.op(subject), Op::Binary(_) | Op::Cast(_) | Op::Call(_) | Op::ExtractValue(_));
    if !is_computed && predicate.is_equality() && !bound.is_power_of_two() {
        return None;
    }
    let region = ConstantRange::exact_region(predicate, &bound);
    let test = Test { value: subject, set: Set::Range(region.clone()) };
    let plain = test.set.form();
    if plain != Form::Compare(None, predicate, bound.clone()) {
        let samesign = f.body.flags(inst);
        let result = plain.build(&mut f.before(inst), subject);
        // `samesign` still holds if the bound has kept its sign.
        if let (Some(new), Form::Compare(_, stricter, moved)) = (result.as_inst(), plain)
            && stricter == predicate.strict()
            && moved.is_negative() == bound.is_negative()
        {
            f.body.set_flags(new, samesign);
        }
        return Some(result);
    }
    if picks_min_or_max(f, inst) {
        return None;
    }
    if is_computed
        && let Some((value, form)) =
            through_flagged(f, predicate, subject, &region).or_else(|| through_chain(f, predicate, &bound, test))
    {
        return Some(form.build(&mut f.before(inst), value));
    }
    by_known_range(f, inst, predicate, subject, &region).or_else(|| ignore_low_bits(f, inst, predicate, &bound))
}

/// The bits below those of the bound do not decide an order.
///
/// ```llvm
/// icmp ult (xor %x, 3), 8  =>  icmp ult %x, 8
/// ```
fn ignore_low_bits(f: &mut Function, inst: Inst, predicate: IntPredicate, bound: &ApInt) -> Option<Value> {
    let ignored = match predicate.unsigned() {
        IntPredicate::Ult => bound.trailing_zeros(),
        IntPredicate::Ugt => bound.trailing_ones(),
        _ => return None,
    };
    let demanded = !ApInt::low_bits(bound.width(), ignored.min(bound.width() - 1));
    demanded_bits::simplify_operand(f, inst, 0, &demanded).then_some(inst.into())
}

/// One comparison of the subject's operand, which may differ where the subject is poison.
///
/// ```llvm
/// icmp slt (add nsw %x, 5), 8    =>  icmp slt %x, 3
/// icmp eq (lshr exact %x, 2), 3  =>  icmp eq %x, 12
/// ```
fn through_flagged(
    f: &Function,
    predicate: IntPredicate,
    subject: Value,
    region: &ConstantRange,
) -> Option<(Value, Form)> {
    let (op, flags) = (f.body.op(subject), f.body.flags(subject));
    let is_shared = !f.body.has_one_use(subject);
    let source = *f.body.operands(subject).first()?;
    let keeps_operation = match op {
        // The sum is often a loop's counter, which the exit test should go on using.
        Op::Binary(BinaryOp::Add) => is_shared && predicate.is_equality(),
        // Tests of a scaled value mostly clamp it, which shows only while they name it.
        Op::Binary(BinaryOp::AShr) => is_shared && !predicate.is_equality() && !flags.contains(Flags::EXACT),
        Op::ExtractValue(_) => is_shared,
        Op::Cast(CastOp::Trunc) => {
            !is_desirable(f, f.body.ty(subject), f.body.ty(source)) && f.body.intrinsic(source).is_none()
        }
        _ => false,
    };
    if keeps_operation {
        return None;
    }
    if flags.contains(Flags::EXACT)
        && let Some(quotient) = as_point(region)
        && let Op::Binary(op) = op
        && let Some((x, divisor)) = with_constant(f.body, subject, op)
    {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::AShr);
        let product = if op.is_shift() {
            quotient.checked_shl(divisor.shift_amount()?, signed)
        } else {
            quotient.checked_mul(&divisor, signed)
        };
        let form = match product {
            Some(product) => Form::Compare(None, predicate, product),
            None => Form::Constant(predicate == IntPredicate::Ne),
        };
        return Some((x, form));
    }
    let order = if predicate.is_signed() { [Flags::NSW, Flags::NUW] } else { [Flags::NUW, Flags::NSW] };
    let choices = order.into_iter().filter(|&flag| flags.contains(flag)).chain([flags & Flags::EXACT]);
    choices.into_iter().find_map(|flag| {
        let (value, set, domain) = range_step(f, subject, region, flag)?;
        let stretched = set.stretched_beyond(&domain, flag == Flags::NSW);
        let is_point = match op {
            Op::Binary(op) if op.is_shift() && source.is_const() => {
                (op == BinaryOp::Shl || predicate.is_equality()) && prefers_point(&set, region)
            }
            _ => as_point(&set).is_some() && predicate.is_equality(),
        };
        let is_settled = stretched.is_full() || stretched.is_empty();
        let sets = if is_point && !is_settled { [set, stretched] } else { [stretched, set] };
        let mut form = sets.into_iter().map(|set| Set::Range(set).form()).find(|form| form.cost() <= 1)?;
        // What an exact shift takes is a multiple, and so may the bound be.
        if let (Form::Compare(_, IntPredicate::Ugt | IntPredicate::Sgt, bound), Op::Binary(op)) = (&mut form, op)
            && op.is_shift()
            && flag == Flags::EXACT
            && let Some((_, amount)) = with_constant(f.body, subject, op)
            && !bound.is_all_ones()
        {
            *bound &= ApInt::all_ones(bound.width()).shl(amount.shift_amount()?);
        }
        Some((value, form))
    })
}

/// Whether an operand that lies in `set` just if the result lies in `region` is best tested by an equality. A constant
/// that is shifted until it is zero stays zero, which a bound says better.
fn prefers_point(set: &ConstantRange, region: &ConstantRange) -> bool {
    as_point(set).is_some_and(|only| only.is_zero() || !as_point(region).is_some_and(ApInt::is_zero))
}

/// The test moved as far through the operations that make the subject as pays.
///
/// ```llvm
/// icmp eq (and (lshr %x, 4), 3), 1  =>  icmp eq (and %x, 48), 16
/// ```
fn through_chain(f: &Function, predicate: IntPredicate, bound: &ApInt, mut test: Test) -> Option<(Value, Form)> {
    let subject = test.value;
    let mut freed = 1;
    let mut dies = true;
    let mut best = None;
    for step in 0..MAX_STEPS {
        let (passed, op) = (test.value, f.body.op(test.value));
        dies &= f.body.has_one_use(passed);
        if let Set::Bits(bits) = &test.set
            && let Some((amount, set, domain)) =
                amount_step(f, passed, &|result| bits.holds_for(result), f.body.flags(passed))
        {
            let sets = match as_point(&set) {
                Some(_) => vec![set],
                None => vec![set.stretched_beyond(&domain, false), set],
            };
            let mut forms = sets.into_iter().map(|set| Set::Range(set).form());
            return forms.find(|form| form.cost() <= freed).map(|form| (amount, form)).or(best);
        }
        let Some(next) = test.step(f) else { break };
        test = next;
        if dies {
            let is_costly = matches!(op, Op::Binary(op) if op.is_division() || op == BinaryOp::Mul);
            freed += if is_costly { 2 } else { 1 };
        }
        let form = test.set.form();
        // This breaks a tie, so that no two forms turn into each other.
        let is_canonical = match (&form, op) {
            (Form::Compare(Some((BinaryOp::And, mask)), same, same_bound), Op::Binary(BinaryOp::And)) if step == 0 => {
                let has_mask = with_constant(f.body, passed, BinaryOp::And).is_some_and(|(_, old)| old == *mask);
                if has_mask && (*same, same_bound) != (predicate, bound) {
                    return Some((subject, Form::Compare(None, *same, same_bound.clone())));
                }
                !has_mask
            }
            (Form::Compare(Some((BinaryOp::Add, _)), ..), Op::Binary(BinaryOp::Add)) if step == 0 => {
                predicate == IntPredicate::Ugt
            }
            (Form::Compare(Some((BinaryOp::Add, _)), ..), Op::Binary(BinaryOp::And | BinaryOp::Sub)) => false,
            (_, Op::Binary(BinaryOp::Add)) => dies,
            (_, Op::Binary(BinaryOp::AShr)) => dies || predicate.is_equality(),
            (_, Op::Cast(CastOp::Trunc)) => {
                let is_widening_wanted = predicate.is_unsigned()
                    || predicate.is_equality() && is_desirable(f, f.body.ty(passed), f.body.ty(test.value));
                dies && (step > 0 || is_widening_wanted)
            }
            (_, Op::Call(_)) => {
                dies || form.cost() < 2 && !matches!(f.body.intrinsic(passed), Some(Intrinsic::Smin | Intrinsic::Smax))
            }
            (_, Op::ExtractValue(_)) => false,
            _ => true,
        };
        if form.cost() < freed || form.cost() == freed && is_canonical {
            best = Some((test.value, form));
        }
        if !dies && step > 0 {
            break;
        }
    }
    best
}

/// An equality where the subject's range leaves one value on a side, and the unsigned order where signs are known.
///
/// ```llvm
/// icmp ult %x, 4  =>  icmp eq %x, 3  ; %x is at least 3
/// ```
fn by_known_range(
    f: &mut Function,
    inst: Inst,
    predicate: IntPredicate,
    subject: Value,
    region: &ConstantRange,
) -> Option<Value> {
    let (predicate, bound) = plainer_test(f, inst, predicate, subject, region)?;
    Some(Form::Compare(None, predicate, bound).build(&mut f.before(inst), subject))
}

/// A predicate and a bound that agree with `region` on all values that the subject can have.
fn plainer_test(
    f: &Function,
    inst: Inst,
    predicate: IntPredicate,
    subject: Value,
    region: &ConstantRange,
) -> Option<(IntPredicate, ApInt)> {
    let width = region.width();
    if predicate.is_equality() {
        // A value that has at most one possible bit is tested against zero.
        let bit = as_point(region).filter(|bit| bit.is_power_of_two())?;
        require(f.facts_at(inst).known_bits(subject).max(false) == *bit)?;
        return Some((predicate.inverse(), ApInt::zero(width)));
    }
    let facts = f.facts_at(inst);
    require(!facts.fact(subject).is_some_and(|fact| fact.is_unknown()))?;
    let range = facts.range(subject, predicate.is_signed());
    let is_sign_test = region.lower().is_signed_min() && region.upper().is_zero()
        || region.lower().is_zero() && region.upper().is_signed_min();
    if predicate.is_signed() && !is_sign_test {
        // The bound may lie in a gap around zero.
        let known = facts.known_bits(subject);
        let greatest_negative = !&known.zero | ApInt::signed_min(width);
        let least_other = known.one & ApInt::signed_max(width);
        if region.contains(&greatest_negative) != region.contains(&least_other) {
            return Some((IntPredicate::Slt.inverse_if(region.contains(&least_other)), ApInt::zero(width)));
        }
    }
    if predicate.is_unsigned() && f.body.op(subject) == Op::Binary(BinaryOp::SRem) {
        let zero = ApInt::zero(width);
        let range = facts.range(subject, true);
        let agrees = |&sign: &IntPredicate| {
            let half = ConstantRange::exact_region(sign, &zero);
            range.is_disjoint_from(&region.difference(&half)) && range.is_disjoint_from(&half.difference(region))
        };
        if let Some(sign) = [IntPredicate::Slt, IntPredicate::Sge].into_iter().find(agrees) {
            return Some((sign, zero));
        }
    }
    // A branch on the sign bit is cheaper than one on an equality.
    if is_sign_test && f.body.users(inst).take(MAX_USERS).any(|user| f.body.op(user) == Op::CondBr) {
        return None;
    }
    let sides = [(IntPredicate::Eq, region.clone()), (IntPredicate::Ne, region.inverse())];
    sides
        .into_iter()
        .find_map(|(predicate, side)| Some((predicate, side.exact_intersect(&range)?.as_single()?.clone())))
}
