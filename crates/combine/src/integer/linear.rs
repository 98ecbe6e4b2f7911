//! Rebuilds a sum of multiples of values from its collected terms.

use hone_analysis::pattern::with_constant;
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Body, Flags, Inst, Op, Value};
use hone_simplify::Expr;
use hone_simplify::integer::linear::Sum;

/// Prices, in simple instructions.
const PRODUCT: usize = 2;
const QUOTIENT: usize = 8;

/// The price of what [`build`] makes.
fn price(sum: &Sum) -> usize {
    let scaling = |factor: &ApInt| match factor.abs().exact_log2() {
        Some(0) => 0,
        Some(_) => 1,
        None => PRODUCT,
    };
    let starts_with_constant = !sum.constant.is_zero() || sum.terms.iter().all(|(_, factor)| is_subtracted(factor));
    let terms: usize = sum.terms.iter().map(|(_, factor)| 1 + scaling(factor)).sum();
    (terms + usize::from(starts_with_constant)).saturating_sub(1)
}

/// What is added comes first, and the constant last, unless there is nothing else to subtract from.
fn build(mut sum: Sum, f: &mut Function<'_>, inst: Inst) -> Value {
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let mut builder = f.before(inst);
    sum.terms.sort_by_key(|(_, factor)| is_subtracted(factor));
    let mut total = None;
    let mut constant = Some(Value::from(ctx.int(ty, &sum.constant)));
    for (value, factor) in &sum.terms {
        let (op, scale) =
            if is_subtracted(factor) { (BinaryOp::Sub, -factor) } else { (BinaryOp::Add, factor.clone()) };
        let term = match scale.exact_log2() {
            Some(0) => *value,
            Some(log) => builder.binary(BinaryOp::Shl, Flags::NONE, *value, ctx.uint(ty, log.into())),
            None => builder.binary(BinaryOp::Mul, Flags::NONE, *value, ctx.int(ty, &scale)),
        };
        let so_far = total.or_else(|| constant.take_if(|_| op == BinaryOp::Sub));
        total = Some(so_far.map_or(term, |so_far| builder.binary(op, Flags::NONE, so_far, term)));
    }
    match (total, constant.filter(|_| !sum.constant.is_zero())) {
        (Some(total), Some(constant)) => builder.binary(BinaryOp::Add, Flags::NONE, total, constant),
        (total, constant) => total.or(constant).unwrap_or(ctx.zero(ty).into()),
    }
}

fn is_subtracted(factor: &ApInt) -> bool {
    !factor.is_power_of_two() && factor.is_negated_power_of_two()
}

/// The new sum has no flags, so it has to be cheaper.
///
/// ```llvm
/// sub (add (mul %x, 5), %y), %x  =>  add (shl %x, 2), %y
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let pays = |sum: &Sum| price(sum) < saving(body, inst, sum);
    let sum = Sum::of(body, &Expr::of(body, inst), true)?;
    if pays(&sum) {
        return Some(build(sum, f, inst));
    }
    // It may pay to leave whole what other users keep alive.
    if sum.met_shared
        && let Some(private) = Sum::of(body, &Expr::of(body, inst), false).filter(pays)
    {
        return Some(build(private, f, inst));
    }
    join_parts(sum, f, inst)
}

/// The price of the instructions that go with the root.
fn saving(body: &Body, root: Inst, sum: &Sum) -> usize {
    let price = |&value: &Value| match body.op(value) {
        Op::Binary(op) if op.is_division() => QUOTIENT,
        Op::Binary(BinaryOp::Mul) => PRODUCT,
        _ => 1,
    };
    super::dying_with(body, root, &sum.inner).iter().map(price).sum()
}

/// The divisor, if the two are the quotient and the remainder of one division.
fn common_divisor(body: &Body, quotient: Value, remainder: Value) -> Option<ApInt> {
    use BinaryOp::*;
    let (Op::Binary(first), Op::Binary(second)) = (body.op(quotient), body.op(remainder)) else { return None };
    let (_, a) = with_constant(body, quotient, first)?;
    let (_, b) = with_constant(body, remainder, second)?;
    match (first, second) {
        (UDiv, URem) | (SDiv, SRem) => (a == b).then_some(a),
        (LShr, And) => (b == ApInt::low_bits(a.width(), a.shift_amount()?)).then(|| b.plus_one()),
        _ => None,
    }
}

/// Two terms that are parts of one value.
///
/// ```llvm
/// add (mul (and %x, 3), 72), (mul (and %x, 12), 72)  =>  mul (and %x, 15), 72
/// add (mul (udiv %x, 7), 21), (mul (urem %x, 7), 3)  =>  mul %x, 3
/// ```
fn join_parts(mut sum: Sum, f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (body, count) = (&*f.body, sum.terms.len());
    let whole = |place: usize| match body.def(sum.terms[place].0) {
        (Op::Binary(_), &[x, constant]) if constant.is_const() => Some(x),
        _ => None,
    };
    let mut pairs = (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|(a, b)| a != b);
    let mask = |place: usize| Some(with_constant(body, sum.terms[place].0, BinaryOp::And)?.1);
    let (first, mut second, x, divisor) = pairs.find_map(|(a, b)| {
        let x = whole(a).filter(|&x| whole(b) == Some(x))?;
        let divisor = common_divisor(body, sum.terms[a].0, sum.terms[b].0);
        let are_fields =
            || sum.terms[a].1 == sum.terms[b].1 && mask(a).zip(mask(b)).is_some_and(|(a, b)| !a.intersects(&b));
        (divisor.is_some() || are_fields()).then_some((a, b, x, divisor))
    })?;
    let joined_mask = mask(first).zip(mask(second)).map(|(a, b)| a | b);
    // The second term becomes a multiple of the whole value, and the first keeps what that leaves over.
    sum.inner.push(sum.terms[second].0);
    sum.terms[second].0 = x;
    sum.terms[first].1 = match &divisor {
        Some(divisor) => &sum.terms[first].1 - &(divisor * &sum.terms[second].1),
        None => ApInt::zero(sum.constant.width()),
    };
    if sum.terms[first].1.is_zero() {
        sum.inner.push(sum.terms.remove(first).0);
        second -= usize::from(first < second);
    } else {
        // What is left of the quotient must be of the same value as the new term.
        require(f.facts_at(inst).is_not_undef(x))?;
    }
    require(price(&sum) + usize::from(joined_mask.is_some()) < saving(body, inst, &sum))?;
    if let Some(mask) = joined_mask {
        let mask = f.ctx.int(body.ty(x), &mask);
        sum.terms[second].0 = f.before(inst).binary(BinaryOp::And, Flags::NONE, x, mask);
    }
    Some(build(sum, f, inst))
}
