//! Rebuilds a sum of multiples of values from its collected terms.

use hone_edit::Function;
use hone_ir::{ApInt, BinaryOp, Flags, Inst, Op, Value};
use hone_simplify::Expr;
use hone_simplify::integer::linear::Sum;

/// The price of what [`build`] makes.
fn price(sum: &Sum) -> usize {
    let scaling =
        |factor: &ApInt| if factor.abs().is_one() { 0 } else { 2 - usize::from(factor.abs().is_power_of_two()) };
    let starts_with_constant = !sum.constant.is_zero() || sum.terms.iter().all(|(_, factor)| is_subtracted(factor));
    let terms: usize = sum.terms.iter().map(|(_, factor)| 1 + scaling(factor)).sum();
    (terms + usize::from(starts_with_constant)).saturating_sub(1)
}

fn build(mut sum: Sum, f: &mut Function<'_>, inst: Inst) -> Value {
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let mut builder = f.before(inst);
    sum.terms.sort_by_key(|(_, factor)| is_subtracted(factor));
    let (mut total, mut constant) = (None, Some(Value::from(ctx.int(ty, &sum.constant))));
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
    let pays = |sum: &Sum| {
        let old_price = |&value: &Value| 1 + usize::from(body.op(value) == Op::Binary(BinaryOp::Mul));
        price(sum) < super::dying_with(body, inst, &sum.inner).iter().map(old_price).sum()
    };
    let mut sum = Sum::of(body, &Expr::of(body, inst), true)?;
    if !pays(&sum) {
        sum = sum.met_shared.then(|| Sum::of(body, &Expr::of(body, inst), false))?.filter(pays)?;
    }
    Some(build(sum, f, inst))
}
