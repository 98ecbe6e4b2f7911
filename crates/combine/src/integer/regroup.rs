//! The associative and distributive laws, used where they give fewer instructions or a canonical form.

use hone_edit::Function;
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};
use hone_simplify::integer::regroup::{Regrouped, either_side};
use hone_simplify::{Expr, Simplifier};

/// Regroups where one of the new parts simplifies.
///
/// ```llvm
/// xor (xor %x, 5), 3  =>  xor %x, 6
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let Regrouped::New(op, a, b) = either_side(&Simplifier::new(f, inst), &Expr::of(f.body, inst), |_| true)? else {
        return None;
    };
    let is_same = f.body.matches(inst, Op::Binary(op)).is_some_and(|old| old == [a, b] || old == [b, a]);
    (!is_same).then(|| f.before(inst).binary(op, Flags::NONE, a, b))
}

/// ```llvm
/// add (mul %x, %y), (mul %x, %z)  =>  mul (add %y, %z), %x
/// ```
///
/// The inner sum gets no flag: it may wrap where `%x` is zero.
pub(crate) fn factor(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[left, right]) = f.body.def(inst) else { return None };
    let [a, b] = f.body.matches(left, Op::Binary(BinaryOp::Mul))?;
    let [c, d] = f.body.matches(right, Op::Binary(BinaryOp::Mul))?;
    let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
    let (common, y, _, z) = orders.into_iter().find(|&(x, _, same, _)| x == same)?;
    let simplified = Simplifier::new(f, inst).binary(op, Flags::NONE, y, z);
    if simplified.is_none() && !f.body.has_one_use(left) && !f.body.has_one_use(right) {
        return None;
    }
    let flags = f.body.flags(inst) & f.body.flags(left) & f.body.flags(right) & Flags::NUW;
    let mut builder = f.before(inst);
    let sum = simplified.unwrap_or_else(|| builder.binary(op, Flags::NONE, y, z));
    Some(builder.binary(BinaryOp::Mul, if op == BinaryOp::Add { flags } else { Flags::NONE }, sum, common))
}

/// Constants are added last.
///
/// ```llvm
/// mul (add %x, 2), 3  =>  add (mul %x, 3), 6
/// ```
pub(crate) fn distribute_constant(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let [sum, factor] = f.body.matches(inst, Op::Binary(BinaryOp::Mul))?;
    let is_disjoint = f.body.flags(sum).contains(Flags::DISJOINT);
    let [x, addend] = f.body.matches(sum, Op::Binary(if is_disjoint { BinaryOp::Or } else { BinaryOp::Add }))?;
    let is_plain = |value: Value| {
        value.as_const().is_some_and(|constant| !f.ctx.contains_expr(constant) && !f.ctx.contains_undef(constant))
    };
    if !is_plain(factor) || !is_plain(addend) || !f.body.has_one_use(sum) {
        return None;
    }
    let flags = f.body.flags(inst) & if is_disjoint { Flags::NUW } else { f.body.flags(sum) & Flags::NUW };
    let mut builder = f.before(inst);
    let [scaled, offset] = [x, addend].map(|part| builder.binary(BinaryOp::Mul, flags, part, factor));
    Some(builder.binary(BinaryOp::Add, flags, scaled, offset))
}
