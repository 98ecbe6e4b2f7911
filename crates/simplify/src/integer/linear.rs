//! Sums of multiples of values: trees of `add`, `sub`, `not` and products by constants, collected into terms.

use hone_edit::require;
use hone_ir::{ApInt, BinaryOp, Body, Flags, Op, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

/// The most instructions below its root that a sum takes apart.
const MAX_INNER: usize = 8;

pub struct Sum {
    /// Each value with its factor.
    pub terms: SmallVec<[(Value, ApInt); 4]>,
    pub constant: ApInt,
    /// The instructions below the root that were taken apart.
    pub inner: SmallVec<[Value; MAX_INNER]>,
    /// Whether to look into instructions that have other users.
    opens_shared: bool,
    /// Whether it did.
    pub met_shared: bool,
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
    pub fn of(body: &Body, e: &Expr<'_>, opens_shared: bool) -> Option<Sum> {
        require(is_linear(body, e.op, e.flags, e.operands))?;
        require(e.operands.iter().any(|&operand| is_linear_value(body, operand)))?;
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
        } else if let Some((_, known)) = self.terms.iter_mut().find(|(term, _)| *term == value) {
            *known = &*known + &factor;
        } else {
            self.terms.push((value, factor));
        }
        Some(())
    }
}

/// A sum in which all cancels but a constant or one value. Wrapping arithmetic is a ring, so no flag is needed.
///
/// ```llvm
/// sub (add %x, %y), %y  =>  %x
/// add (not %x), %x      =>  -1
/// ```
pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let sum = Sum::of(s.body, e, true)?;
    match &sum.terms[..] {
        [] => Some(s.ctx.int(e.ty, &sum.constant).into()),
        [(value, factor)] if factor.is_one() && sum.constant.is_zero() => Some(*value),
        _ => None,
    }
}
