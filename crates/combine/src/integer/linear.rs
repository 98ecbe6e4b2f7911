//! Sums of multiples of values: trees of `add`, `sub`, `not` and products by constants, collected and rebuilt.

use hone_edit::Function;
use hone_ir::{ApInt, BinaryOp, Body, Flags, Inst, Op, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

const MAX_INNER: usize = 8;

struct Sum {
    terms: SmallVec<[(Value, ApInt); 4]>,
    constant: ApInt,
    inner: SmallVec<[Value; MAX_INNER]>,
    /// Whether to look into instructions that have other users.
    opens_shared: bool,
    met_shared: bool,
}

#[inline]
fn is_linear(body: &Body, op: Op, flags: Flags, operands: &[Value]) -> bool {
    let constant = || body.ctx().as_int_or_poison(operands[1]);
    match op {
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => true,
        Op::Binary(BinaryOp::Or) => flags.contains(Flags::DISJOINT),
        Op::Binary(BinaryOp::Xor) => constant().is_some_and(|int| int.is_all_ones()),
        Op::Binary(BinaryOp::Mul) => constant().is_some(),
        Op::Binary(BinaryOp::Shl) => constant().is_some_and(|int| int.shift_amount().is_some()),
        _ => false,
    }
}

fn is_linear_value(body: &Body, value: Value) -> bool {
    is_linear(body, body.op(value), body.flags(value), body.operands(value))
}

impl Sum {
    fn of(body: &Body, e: &Expr<'_>, opens_shared: bool) -> Option<Sum> {
        if !is_linear(body, e.op, e.flags, e.operands)
            || !e.operands.iter().any(|&operand| is_linear_value(body, operand))
        {
            return None;
        }
        let width = body.ctx().int_width(e.ty)?;
        let mut sum = Sum {
            terms: SmallVec::new(),
            constant: ApInt::zero(width),
            inner: SmallVec::new(),
            opens_shared,
            met_shared: false,
        };
        sum.add_operation(body, e.op, e.operands, ApInt::one(width))?;
        sum.terms.retain(|(_, factor)| !factor.is_zero());
        Some(sum)
    }

    fn add_operation(&mut self, body: &Body, op: Op, operands: &[Value], factor: ApInt) -> Option<()> {
        let (&[a, b], Op::Binary(op)) = (operands, op) else { return None };
        let constant = || body.ctx().as_int_or_poison(b);
        match op {
            BinaryOp::Mul => self.add(body, a, &factor * &constant()?),
            BinaryOp::Shl => self.add(body, a, factor.shl(constant()?.shift_amount()?)),
            BinaryOp::Xor => {
                self.constant = &self.constant - &factor;
                self.add(body, a, -factor)
            }
            _ => {
                self.add(body, a, factor.clone())?;
                self.add(body, b, if op == BinaryOp::Sub { -factor } else { factor })
            }
        }
    }

    fn add(&mut self, body: &Body, value: Value, factor: ApInt) -> Option<()> {
        if let Some(int) = body.ctx().as_int_or_poison(value) {
            self.constant = &self.constant + &(&int * &factor);
        } else if self.inner.len() < MAX_INNER
            && is_linear_value(body, value)
            && (self.opens_shared || body.has_one_use(value))
        {
            self.met_shared |= !body.has_one_use(value);
            self.inner.push(value);
            self.add_operation(body, body.op(value), body.operands(value), factor)?;
        } else if let Some((_, known)) = self.terms.iter_mut().find(|term| term.0 == value) {
            *known = &*known + &factor;
        } else {
            self.terms.push((value, factor));
        }
        Some(())
    }

    /// The price of what [`build`](Self::build) makes.
    fn price(&self) -> usize {
        let scaling =
            |factor: &ApInt| if factor.abs().is_one() { 0 } else { 2 - usize::from(factor.abs().is_power_of_two()) };
        let starts_with_constant =
            !self.constant.is_zero() || self.terms.iter().all(|(_, factor)| is_subtracted(factor));
        (self.terms.iter().map(|(_, factor)| 1 + scaling(factor)).sum::<usize>() + usize::from(starts_with_constant))
            .saturating_sub(1)
    }

    fn build(mut self, f: &mut Function<'_>, inst: Inst) -> Value {
        let (ctx, ty) = (f.ctx, f.body.ty(inst));
        let mut builder = f.before(inst);
        self.terms.sort_by_key(|(_, factor)| is_subtracted(factor));
        let (mut total, mut constant) = (None, Some(Value::from(ctx.int(ty, &self.constant))));
        for (value, factor) in &self.terms {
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
        match (total, constant.filter(|_| !self.constant.is_zero())) {
            (Some(total), Some(constant)) => builder.binary(BinaryOp::Add, Flags::NONE, total, constant),
            (total, constant) => total.or(constant).unwrap_or(ctx.zero(ty).into()),
        }
    }
}

fn is_subtracted(factor: &ApInt) -> bool {
    !factor.is_power_of_two() && factor.is_negated_power_of_two()
}

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let sum = Sum::of(s.body, e, true)?;
    match &sum.terms[..] {
        [] => Some(s.ctx.int(e.ty, &sum.constant).into()),
        [(value, factor)] if factor.is_one() && sum.constant.is_zero() => Some(*value),
        _ => None,
    }
}

/// The new sum has no flags, so it has to be cheaper.
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let pays = |sum: &Sum| {
        let price = |&value: &Value| 1 + usize::from(body.op(value) == Op::Binary(BinaryOp::Mul));
        sum.price() < super::dying_with(body, inst, &sum.inner).iter().map(price).sum()
    };
    let mut sum = Sum::of(body, &Expr::of(body, inst), true)?;
    if !pays(&sum) {
        sum = sum.met_shared.then(|| Sum::of(body, &Expr::of(body, inst), false))?.filter(pays)?;
    }
    Some(sum.build(f, inst))
}
