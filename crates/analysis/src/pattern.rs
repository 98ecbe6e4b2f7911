//! Small shapes that analyses and folds look for.

use hone_ir::{ApInt, BinaryOp, Body, IntPredicate, Intrinsic, Op, Value, require};

/// The `x` of `xor x, -1`.
#[inline]
pub fn as_not(body: &Body, value: Value) -> Option<Value> {
    let [a, b] = body.matches(value, Op::Binary(BinaryOp::Xor))?;
    let is_all_ones = |value| body.ctx().as_int_or_poison(value).is_some_and(|int| int.is_all_ones());
    if is_all_ones(b) { Some(a) } else { is_all_ones(a).then_some(b) }
}

/// The `x` of `sub 0, x`.
#[inline]
pub fn as_neg(body: &Body, value: Value) -> Option<Value> {
    let [zero, x] = body.matches(value, Op::Binary(BinaryOp::Sub))?;
    body.ctx().as_int_or_poison(zero)?.is_zero().then_some(x)
}

/// The operands of `op x, C`.
#[inline]
pub fn with_constant(body: &Body, value: Value, op: BinaryOp) -> Option<(Value, ApInt)> {
    let [x, constant] = body.matches(value, Op::Binary(op))?;
    Some((x, body.ctx().as_int_or_poison(constant)?))
}

/// The other operand of a binary `op`, if one of the two is `known`.
#[inline]
pub fn other_operand(body: &Body, value: Value, op: BinaryOp, known: Value) -> Option<Value> {
    match body.matches(value, Op::Binary(op))? {
        [a, b] if a == known => Some(b),
        [a, b] => (b == known && op.is_commutative()).then_some(a),
    }
}

#[inline]
pub fn as_icmp(body: &Body, value: Value) -> Option<(IntPredicate, Value, Value)> {
    if let (Op::ICmp(predicate), &[a, b]) = body.def(value) { Some((predicate, a, b)) } else { None }
}

/// A conjunction or disjunction of two conditions.
#[derive(Clone, Copy, Debug)]
pub struct Logic {
    pub is_and: bool,
    /// As a `select`, it ignores poison in `second` when `first` decides.
    pub is_select: bool,
    pub first: Value,
    pub second: Value,
}

#[inline]
pub fn as_logic(body: &Body, value: Value) -> Option<Logic> {
    let (ctx, ty) = (body.ctx(), body.ty(value));
    let (is_and, is_select, first, second) = match body.def(value) {
        (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) => (op == BinaryOp::And, false, a, b),
        (Op::Select, &[a, b, otherwise]) if body.ty(a) == ty && ctx.is_zero(otherwise) => (true, true, a, b),
        (Op::Select, &[a, then, b]) if body.ty(a) == ty && ctx.is_one(then) => (false, true, a, b),
        _ => return None,
    };
    (ctx.int_width(ty) == Some(1)).then_some(Logic { is_and, is_select, first, second })
}

/// An integer minimum or maximum, with the strict predicate by which it picks its first operand.
#[inline]
pub fn as_min_max(body: &Body, value: Value) -> Option<(IntPredicate, Value, Value)> {
    if let (Op::Select, &[condition, a, b]) = body.def(value) {
        let (predicate, x, y) = as_icmp(body, condition).filter(|compare| !compare.0.is_equality())?;
        require((x, y) == (a, b) || (x, y) == (b, a))?;
        let predicate = if x == a { predicate } else { predicate.swapped() };
        return Some((predicate.strict(), a, b));
    }
    let predicate = match body.intrinsic(value)? {
        Intrinsic::Smin => IntPredicate::Slt,
        Intrinsic::Smax => IntPredicate::Sgt,
        Intrinsic::Umin => IntPredicate::Ult,
        Intrinsic::Umax => IntPredicate::Ugt,
        _ => return None,
    };
    Some((predicate, body.operand(value, 0), body.operand(value, 1)))
}

/// The operation, signedness and operands of an `llvm.*.with.overflow`.
pub fn as_checked(body: &Body, value: Value) -> Option<(BinaryOp, bool, Value, Value)> {
    let (op, signed) = match body.intrinsic(value)? {
        Intrinsic::UaddWithOverflow => (BinaryOp::Add, false),
        Intrinsic::SaddWithOverflow => (BinaryOp::Add, true),
        Intrinsic::UsubWithOverflow => (BinaryOp::Sub, false),
        Intrinsic::SsubWithOverflow => (BinaryOp::Sub, true),
        Intrinsic::UmulWithOverflow => (BinaryOp::Mul, false),
        Intrinsic::SmulWithOverflow => (BinaryOp::Mul, true),
        _ => return None,
    };
    Some((op, signed, body.operand(value, 0), body.operand(value, 1)))
}

/// The aggregate of `extractvalue aggregate, index`.
pub fn as_field(body: &Body, value: Value, index: u32) -> Option<Value> {
    match body.def(value) {
        (Op::ExtractValue(path), &[aggregate]) if body.ctx()[path] == [index] => Some(aggregate),
        _ => None,
    }
}

/// A phi of `start` and of `update`, which is the phi `op` `step`.
#[derive(Clone, Copy, Debug)]
pub struct Recurrence {
    pub op: BinaryOp,
    pub start: Value,
    pub step: Value,
    pub update: Value,
}

pub fn as_recurrence(body: &Body, phi: Value) -> Option<Recurrence> {
    let [a, b] = body.matches(phi, Op::Phi)?;
    [(a, b), (b, a)].into_iter().find_map(|(start, update)| {
        let Op::Binary(op) = body.op(update) else { return None };
        Some(Recurrence { op, start, step: other_operand(body, update, op, phi)?, update })
    })
}
