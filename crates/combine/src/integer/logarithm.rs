//! Products and quotients by a tree of powers of two become shifts by the tree of their logarithms.

use hone_edit::{Builder, Function};
use hone_ir::{BinaryOp, Body, CastOp, Const, Flags, Inst, Intrinsic, Op, Value};

/// How deep a tree of powers of two may be.
const MAX_DEPTH: u32 = 5;

fn constant_logarithm(body: &Body, constant: Const) -> Option<Const> {
    let (ctx, ty) = (body.ctx(), body.ty(constant));
    let of = |constant: Const, ty| Some(ctx.uint(ty, ctx.as_int(constant)?.exact_log2()?.into()));
    of(constant, ty).or_else(|| {
        let lanes = (0..ctx.fixed_lanes(ty)?).map(|lane| of(ctx.member(constant, lane.into())?, ctx.scalar(ty)));
        Some(ctx.vector(&lanes.collect::<Option<Vec<_>>>()?))
    })
}

/// Whether a value is a power of two whose logarithm [`build`] can make. With `non_zero` it may be assumed not to be 0.
fn has_logarithm(body: &Body, value: Value, non_zero: bool, depth: u32) -> bool {
    let part =
        |place, non_zero| depth < MAX_DEPTH && has_logarithm(body, body.operand(value, place), non_zero, depth + 1);
    let keeps_bit = |flags| non_zero || body.flags(value).intersects(flags);
    match body.op(value) {
        Op::Leaf => value.as_const().is_some_and(|constant| constant_logarithm(body, constant).is_some()),
        Op::Cast(CastOp::ZExt) => part(0, non_zero),
        Op::Cast(CastOp::Trunc) => keeps_bit(Flags::NUW) && part(0, non_zero),
        Op::Binary(BinaryOp::Shl) => keeps_bit(Flags::NO_WRAP) && part(0, non_zero),
        Op::Binary(BinaryOp::LShr) => keeps_bit(Flags::EXACT) && part(0, non_zero),
        Op::Binary(BinaryOp::And) => non_zero && (part(0, true) || part(1, true)),
        Op::Select => part(1, non_zero) && part(2, non_zero),
        Op::Call(_) if matches!(body.intrinsic(value), Some(Intrinsic::Umin | Intrinsic::Umax)) => {
            body.has_one_use(value) && part(0, false) && part(1, false)
        }
        _ => false,
    }
}

fn build(builder: &mut Builder<'_, '_>, value: Value, depth: u32) -> Value {
    let body = &*builder.function.body;
    if let Some(logarithm) = value.as_const().and_then(|constant| constant_logarithm(body, constant)) {
        return logarithm.into();
    }
    let (op, ty, intrinsic) = (body.op(value), body.ty(value), body.intrinsic(value));
    let [a, b, c] = [0, 1, 2].map(|place| *body.operands(value).get(place).unwrap_or(&value));
    let starts_with_second =
        op == Op::Select || op == Op::Binary(BinaryOp::And) && !has_logarithm(body, a, true, depth + 1);
    let first = build(builder, if starts_with_second { b } else { a }, depth + 1);
    match (op, intrinsic) {
        (Op::Binary(BinaryOp::Shl), _) => builder.binary(BinaryOp::Add, Flags::NONE, b, first),
        (Op::Binary(BinaryOp::LShr), _) => builder.binary(BinaryOp::Sub, Flags::NONE, first, b),
        (Op::Select, _) => {
            let second = build(builder, c, depth + 1);
            builder.select(a, first, second)
        }
        (_, Some(extreme)) => {
            let second = build(builder, b, depth + 1);
            builder.intrinsic(extreme, ty, Flags::NONE, &[first, second])
        }
        _ => builder.resize(first, ty, false),
    }
}

/// A divisor may be taken not to be zero, and so may the argument of a count that is poison for zero.
///
/// ```llvm
/// udiv %x, (shl 4, %n)       =>  lshr %x, (add %n, 2)
/// mul %x, (select %c, 2, 8)  =>  shl %x, (select %c, 1, 3)
/// cttz((shl 1, %n), true)    =>  %n
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, &[a, b, ..]) = f.body.def(inst) else { return None };
    let flags = f.body.flags(inst);
    let (shift, x, power) = match op {
        Op::Binary(BinaryOp::UDiv) if has_logarithm(f.body, b, true, 0) => (BinaryOp::LShr, a, b),
        Op::Binary(BinaryOp::Mul) if has_logarithm(f.body, b, false, 0) => (BinaryOp::Shl, a, b),
        Op::Binary(BinaryOp::Mul) if has_logarithm(f.body, a, false, 0) => (BinaryOp::Shl, b, a),
        _ if f.body.intrinsic(inst) == Some(Intrinsic::Cttz) && has_logarithm(f.body, a, b == Value::TRUE, 0) => {
            return Some(build(&mut f.before(inst), a, 0));
        }
        _ if f.body.intrinsic(inst) == Some(Intrinsic::Ctlz) && has_logarithm(f.body, a, b == Value::TRUE, 0) => {
            let ty = f.body.ty(a);
            let top = f.ctx.uint(ty, (f.ctx.int_width(ty)? - 1).into());
            let mut builder = f.before(inst);
            let logarithm = build(&mut builder, a, 0);
            return Some(builder.binary(BinaryOp::Sub, Flags::NUW, top, logarithm));
        }
        Op::Binary(BinaryOp::UDiv) if !b.is_const() && f.facts_at(inst).is_power_of_two(b, true) => {
            let (ty, mut builder) = (f.body.ty(b), f.before(inst));
            let amount = builder.intrinsic(Intrinsic::Cttz, ty, Flags::NONE, &[b, Value::TRUE]);
            return Some(builder.binary(BinaryOp::LShr, flags, a, amount));
        }
        _ => return None,
    };
    let mut builder = f.before(inst);
    let amount = build(&mut builder, power, 0);
    Some(builder.binary(shift, flags - Flags::NSW, x, amount))
}
