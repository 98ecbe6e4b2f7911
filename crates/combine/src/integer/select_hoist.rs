//! Selects between two like operations, or between an operation and its operand: the operation moves after the select.

use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Float, FloatFormat, Inst, Intrinsic, Op, Type, Value};
use hone_num::FpClass;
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

/// The two must differ in one operand, and the new operation has the flags that both have.
///
/// ```llvm
/// select %c, (add %x, %y), (add %x, %z)  =>  add %x, (select %c, %y, %z)
/// ```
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
    let x = body.operands(first);
    let mut y = SmallVec::<[Value; 4]>::from_slice(body.operands(second));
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
        require(is_extreme || commuted(op_of(second)) == Some(op))?;
        y.swap(0, 1);
    }
    let [place] = differences(&y)[..] else { return None };
    let (ty, part_type) = (body.ty(select), body.ty(x[place]));
    let fits_condition = !body.ty(condition).is_vector() || ctx.lanes(part_type) == ctx.lanes(ty);
    // A poison condition would make a divisor poison, which is undefined behaviour.
    let may_trap = match op {
        Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => place == 1,
        Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) => true,
        _ => false,
    };
    let widens_vector = op == Op::Cast(CastOp::Trunc) && ty.is_vector();
    if part_type != body.ty(y[place]) || !fits_condition || widens_vector {
        return None;
    }
    let flags = body.flags(first) & body.flags(second);
    let mut operands = SmallVec::<[Value; 4]>::from_slice(x);
    let needs_freeze = may_trap && !f.facts_at(select).is_not_poison(condition);
    let condition = if needs_freeze { f.before(select).freeze(condition) } else { condition };
    operands[place] = select_like(f, select, condition, operands[place], y[place]);
    let mut builder = f.before(select);
    Some(match (op, intrinsic) {
        (_, Some(intrinsic)) => builder.intrinsic(intrinsic, ty, flags, &operands[..2]),
        (Op::ICmp(predicate), _) if place == 0 && !operands[1].is_const() => {
            builder.value(Op::ICmp(predicate.swapped()), ty, flags, &[operands[1], operands[0]])
        }
        _ => builder.value(op, ty, flags, &operands),
    })
}

/// The right operand with which `op` gives its left one. Integer divisions are left out, since they may trap.
pub(crate) fn identity(f: &Function<'_>, op: BinaryOp, ty: Type) -> Option<Const> {
    use BinaryOp::*;
    let float = |make: fn(FloatFormat) -> Float| Some(f.ctx.float(ty, make(f.ctx.float_format(ty)?)));
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr | FSub => Some(f.ctx.zero(ty)),
        Mul => Some(f.ctx.uint(ty, 1)),
        And => Some(f.ctx.all_ones(ty)),
        FAdd => float(|format| -Float::zero(format)),
        FMul | FDiv => float(Float::one),
        _ => None,
    }
}

/// ```llvm
/// select %c, (add %x, %y), %x  =>  add %x, (select %c, %y, 0)
/// ```
fn operation_and_operand(f: &mut Function<'_>, select: Inst, condition: Value, arms: [Value; 2]) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(select));
    let (side, op, y) = (0..2).find_map(|side| {
        let (op, &[a, b]) = body.def(arms[side]) else { return None };
        let x = arms[1 - side];
        require(a == x || b == x && commuted(op) == Some(op))?;
        require(body.has_one_use(arms[side]) && !x.is_const() && matches!(op, Op::Binary(_) | Op::Gep(_)))?;
        Some((side, op, if a == x { b } else { a }))
    })?;
    let x = arms[1 - side];
    let mut flags = body.flags(arms[side]);
    let neutral = match op {
        Op::Binary(op) => identity(f, op, ty)?,
        _ if body.ty(condition).is_vector() && !body.ty(y).is_vector() => return None,
        _ => ctx.zero(body.ty(y)),
    };
    if let Some(format) = ctx.float_format(ty) {
        // Arithmetic may change a NaN's bits, and flush a subnormal.
        let never_nan =
            body.flags(select).contains(Flags::NNAN) || f.facts_at(select).float_classes(x).never(FpClass::NAN);
        if !never_nan || !f.env.denormals(format).is_ieee() || f.env.strict || y.is_const() {
            return None;
        }
        flags &= body.flags(select);
    } else if y.is_const() && matches!(op, Op::Binary(_)) {
        // A select of two constants is worth making only if it is an extension of the condition.
        let is_small = |int: ApInt| int.is_zero() || int.is_one() || int.is_all_ones();
        let pair = [y, neutral.into()].map(|constant| ctx.as_int(constant));
        require(pair.iter().flatten().any(ApInt::is_zero))?;
        require(pair.into_iter().all(|int| int.is_some_and(is_small)))?;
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
