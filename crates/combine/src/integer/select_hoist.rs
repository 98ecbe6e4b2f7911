//! Selects between two like operations, or between an operation and its operand: the operation moves after the select.

use hone_edit::Function;
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Float, Inst, Intrinsic, Op, Type, Value};
use hone_simplify::commuted;
use smallvec::SmallVec;

/// A select like `old`, with its weights, between other arms.
fn select_like(f: &mut Function<'_>, old: Inst, condition: Value, a: Value, b: Value) -> Value {
    let new = f.before(old).select(condition, a, b);
    if let (Some(new), Some(weights)) = (new.as_inst(), f.weights(old)) {
        f.set_weights(new, &weights);
    }
    new
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(inst, Op::Select)?;
    like_operations(f, inst, condition, a, b).or_else(|| operation_and_operand(f, inst, condition, [a, b]))
}

fn like_operations(f: &mut Function<'_>, select: Inst, condition: Value, a: Value, b: Value) -> Option<Value> {
    use Intrinsic::*;
    let (body, ctx) = (&*f.body, f.ctx);
    let (first, second) = (a.as_inst()?, b.as_inst()?);
    // With `samesign` a comparison may as well be signed, like the other.
    let is_signed = |inst| matches!(body.op(inst), Op::ICmp(predicate) if predicate.is_signed());
    let op_of = |inst: Inst| match body.op(inst) {
        Op::ICmp(predicate)
            if body.flags(inst).contains(Flags::SAMESIGN) && (is_signed(first) || is_signed(second)) =>
        {
            Op::ICmp(predicate.with_signedness(true))
        }
        op => op,
    };
    let (op, intrinsic) = (op_of(first), body.intrinsic(first));
    let is_extreme = matches!(intrinsic, Some(Smin | Smax | Umin | Umax));
    let (x, mut y) = (body.operands(first), SmallVec::<[Value; 4]>::from_slice(body.operands(second)));
    let one_use = [a, b].map(|arm| body.has_one_use(arm));
    let pays = match op {
        Op::ICmp(_) | Op::FNeg => one_use[0] || one_use[1],
        Op::Call(_) if is_extreme => one_use[0] || one_use[1],
        Op::Binary(_) | Op::Cast(_) => one_use == [true; 2],
        Op::Gep(_) => one_use == [true; 2] && x.len() == 2,
        _ => false,
    };
    if !pays || x.len() != y.len() || body.intrinsic(second) != intrinsic {
        return None;
    }
    let differences =
        |y: &[Value]| (0..x.len()).filter(|&place| x[place] != y[place]).collect::<SmallVec<[usize; 3]>>();
    if !(is_extreme || op_of(second) == op) || differences(&y).len() != 1 {
        (is_extreme || commuted(op_of(second)) == Some(op)).then(|| y.swap(0, 1))?;
    }
    let [place] = differences(&y)[..] else { return None };
    let (ty, part_type) = (body.ty(select), body.ty(x[place]));
    let fits_condition = !body.ty(condition).is_vector() || ctx.lanes(part_type) == ctx.lanes(ty);
    // A poison condition would make a divisor poison, which is undefined behaviour.
    let may_trap = matches!(op, Op::Binary(op) if op.is_division() && (place == 1 || matches!(op, BinaryOp::SDiv | BinaryOp::SRem)));
    let widens_vector = op == Op::Cast(CastOp::Trunc) && ty.is_vector();
    if part_type != body.ty(y[place]) || !fits_condition || widens_vector {
        return None;
    }
    let (flags, mut operands) = (body.flags(first) & body.flags(second), SmallVec::<[Value; 4]>::from_slice(x));
    let needs_freeze = may_trap && !f.facts_at(select).is_not_poison(condition);
    let condition = if needs_freeze { f.before(select).freeze(condition) } else { condition };
    operands[place] = select_like(f, select, condition, operands[place], y[place]);
    Some(match intrinsic {
        None if let (Op::ICmp(predicate), 0) = (op, place)
            && !operands[1].is_const() =>
        {
            f.before(select).value(Op::ICmp(predicate.swapped()), ty, flags, &[operands[1], operands[0]])
        }
        Some(intrinsic) => f.before(select).intrinsic(intrinsic, ty, flags, &operands[..2]),
        None => f.before(select).value(op, ty, flags, &operands),
    })
}

/// The right operand with which `op` gives its left one.
fn identity(f: &Function<'_>, op: BinaryOp, ty: Type) -> Option<Const> {
    use BinaryOp::*;
    let float = |make: fn(hone_ir::FloatFormat) -> Float| Some(f.ctx.float(ty, make(f.ctx.float_format(ty)?)));
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr | FSub => Some(f.ctx.zero(ty)),
        Mul => Some(f.ctx.uint(ty, 1)),
        And => Some(f.ctx.all_ones(ty)),
        FAdd => float(|format| -Float::zero(format)),
        FMul | FDiv => float(Float::one),
        _ => None,
    }
}

/// `select c, (x op y), x` becomes `x op (select c, y, identity)`.
fn operation_and_operand(f: &mut Function<'_>, select: Inst, condition: Value, arms: [Value; 2]) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(select));
    let (side, op, y) = (0..2).find_map(|side| {
        let (op, &[a, b]) = body.def(arms[side]) else { return None };
        let (x, commutes) = (arms[1 - side], commuted(op) == Some(op));
        let y = if a == x { b } else { (commutes && b == x).then_some(a)? };
        (body.has_one_use(arms[side]) && !x.is_const() && matches!(op, Op::Binary(_) | Op::Gep(_)))
            .then_some((side, op, y))
    })?;
    let (x, mut flags) = (arms[1 - side], body.flags(arms[side]));
    let neutral = match op {
        Op::Binary(op) => identity(f, op, ty)?,
        _ if body.ty(condition).is_vector() && !body.ty(y).is_vector() => return None,
        _ => ctx.zero(body.ty(y)),
    };
    if let Some(format) = ctx.float_format(ty) {
        // Arithmetic may change a NaN's bits, and flush a subnormal.
        let never_nan = body.flags(select).contains(Flags::NNAN)
            || f.facts_at(select).float_classes(x).never(hone_num::FpClass::NAN);
        if !never_nan || !f.env.denormals(format).is_ieee() || f.env.strict || y.is_const() {
            return None;
        }
        flags &= body.flags(select);
    } else if y.is_const() && matches!(op, Op::Binary(_)) {
        // A select of two constants is worth making only if it is an extension of the condition.
        let is_small = |int: ApInt| int.is_zero() || int.is_one() || int.is_all_ones();
        let pair = [y, neutral.into()].map(|constant| ctx.as_int(constant));
        (pair.iter().flatten().any(ApInt::is_zero) && pair.into_iter().all(|int| int.is_some_and(is_small)))
            .then_some(())?;
    }
    // Of booleans, such a select would be written with a `not`, which the truth table takes out again.
    let costs_a_not = (side == 0) != ctx.is_zero(neutral) && body.ty(condition) == ty;
    if ctx.int_width(ty) == Some(1) && (op == Op::Binary(BinaryOp::Mul) || costs_a_not) {
        return None;
    }
    let (a, b) = if side == 0 { (y, neutral.into()) } else { (neutral.into(), y) };
    let chosen = select_like(f, select, condition, a, b);
    Some(f.before(select).value(op, ty, flags, &[x, chosen]))
}
