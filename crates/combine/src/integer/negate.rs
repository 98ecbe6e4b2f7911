//! Negations that take no instruction: `x - y` becomes `x + (-y)` when the tree of `y` can absorb the sign.

use hone_analysis::pattern::{as_neg, as_not};
use hone_edit::{Builder, Function};
use hone_ir::{BinaryOp, Block, Body, CastOp, Flags, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 4;
const MAX_PHI_INPUTS: usize = 4;

/// How to make the negation of one instruction.
enum Step {
    Constant,
    Existing(Value),
    /// The operation, on operands of which those at the places in the set are negated first.
    New(Op, SmallVec<[Value; 3]>, u8),
    Call(Intrinsic, [Value; 2]),
    /// A phi of the negated inputs.
    Phi(Inst),
}

/// `absorbs` says that the subtraction itself goes, which pays for one more instruction.
fn step(body: &Body, value: Value, absorbs: bool, depth: u32) -> Option<Step> {
    use BinaryOp::*;
    let (ctx, ty) = (body.ctx(), body.ty(value));
    if let Some(constant) = value.as_const() {
        return (!ctx.contains_expr(constant)).then_some(Step::Constant);
    }
    if let Some(source) = as_neg(body, value) {
        return Some(Step::Existing(source));
    }
    let is_free = body.has_one_use(value) || body.only_user(value).is_some_and(|user| body.op(user) == Op::Phi);
    if depth == MAX_DEPTH || !(is_free || absorbs && depth == 0) {
        return None;
    }
    let (op, operands) = body.def(value);
    let new = |op, operands: &[Value], places| Some(Step::New(op, SmallVec::from_slice(operands), places));
    let binary = |op, a, b, places| new(Op::Binary(op), &[a, b], places);
    let can = |operand| is_free && step(body, operand, absorbs, depth + 1).is_some();
    let is_last_bit =
        |amount| ctx.as_int_or_poison(amount).is_some_and(|int| int.to_u64() == Some(u64::from(int.width() - 1)));
    match (op, operands) {
        (Op::Binary(Add), &[a, one]) if ctx.as_int_or_poison(one).is_some_and(|int| int.is_one()) => {
            binary(Xor, a, ctx.all_ones(ty).into(), 0)
        }
        (Op::Binary(Xor), _) => binary(Add, as_not(body, value)?, ctx.uint(ty, 1).into(), 0),
        (Op::Binary(op @ (LShr | AShr)), &[a, b]) if is_last_bit(b) => {
            binary(if op == LShr { AShr } else { LShr }, a, b, 0)
        }
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[a]) if ctx.int_width(body.ty(a)) == Some(1) => {
            new(Op::Cast(if op == CastOp::ZExt { CastOp::SExt } else { CastOp::ZExt }), &[a], 0)
        }
        (Op::Binary(Sub), &[a, b]) if is_free || a.is_const() => binary(Sub, b, a, 0),
        _ if !is_free => None,
        (Op::Binary(Add | Or), &[a, b]) if op == Op::Binary(Add) || body.flags(value).contains(Flags::DISJOINT) => {
            match (can(a), can(b)) {
                (true, true) => binary(Add, a, b, 3),
                (true, false) if absorbs => binary(Sub, a, b, 1),
                (false, true) if absorbs => binary(Sub, b, a, 1),
                _ => None,
            }
        }
        (Op::Binary(Mul), &[_, b]) if can(b) => new(op, operands, 2),
        (Op::Binary(Mul | Shl) | Op::Cast(CastOp::Trunc), &[a, ..]) if can(a) => new(op, operands, 1),
        (Op::Binary(Shl), &[a, b]) if absorbs && depth == 0 => {
            let amount = ctx.as_int(b)?.shift_amount()?;
            binary(Mul, a, ctx.int(ty, &hone_ir::ApInt::all_ones(ctx.int_width(ty)?).shl(amount)).into(), 0)
        }
        (Op::Binary(SDiv), &[_, b]) if ctx.as_int(b).is_some_and(|int| !int.is_signed_min() && !int.is_one()) => {
            new(op, operands, 2)
        }
        (Op::Select, &[_, a, b]) if can(a) && can(b) => new(op, operands, 6),
        (Op::Select, &[c, a, b])
            if [(a, b), (b, a)].iter().any(|&(n, x)| {
                as_neg(body, n) == Some(x) && body.flags(n).is_empty() && ctx.is_zero(body.operand(n, 0))
            }) =>
        {
            new(op, &[c, b, a], 0)
        }
        (Op::ShuffleVector(_) | Op::InsertElement, &[a, b, ..]) if can(a) && can(b) => new(op, operands, 3),
        (Op::ExtractElement | Op::Freeze, &[a, ..]) if can(a) => new(op, operands, 1),
        (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS && inputs.iter().all(|&input| can(input)) => {
            value.as_inst().map(Step::Phi)
        }
        (Op::Call(_), &[a, b, _]) => body
            .intrinsic(value)
            .filter(|call| matches!(call, Intrinsic::Scmp | Intrinsic::Ucmp))
            .map(|call| Step::Call(call, [b, a])),
        _ => None,
    }
}

fn build(builder: &mut Builder<'_, '_>, value: Value, absorbs: bool, depth: u32) -> Value {
    let (ty, flags) = (builder.ty(value), builder.function.body.flags(value));
    match step(builder.function.body, value, absorbs, depth) {
        None | Some(Step::Constant) => builder.neg(Flags::NONE, value),
        Some(Step::Existing(source)) => source,
        Some(Step::Call(intrinsic, operands)) => builder.intrinsic(intrinsic, ty, Flags::NONE, &operands),
        Some(Step::Phi(phi)) => {
            let mut entries: SmallVec<[(Value, Block); 4]> = builder.function.body.incoming(phi).collect();
            let inputs = entries.clone();
            for (place, &(input, _)) in inputs.iter().enumerate() {
                // Each is made once, beside the old one.
                entries[place].0 = match inputs[..place].iter().position(|earlier| earlier.0 == input) {
                    Some(earlier) => entries[earlier].0,
                    None => {
                        build(&mut builder.function.before(input.as_inst().unwrap_or(phi)), input, absorbs, depth + 1)
                    }
                };
            }
            builder.function.before(phi).phi(ty, entries).into()
        }
        Some(Step::New(op, mut operands, places)) => {
            for (_, operand) in operands.iter_mut().enumerate().filter(|(place, _)| places >> place & 1 != 0) {
                *operand = build(builder, *operand, absorbs, depth + 1);
            }
            builder.value(op, ty, flags & Flags::EXACT, &operands)
        }
    }
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    if op == BinaryOp::Mul {
        let log = (-ctx.as_int(b)?).exact_log2()?;
        // A shift would only turn back into this product.
        step(f.body, a, true, 1).filter(|_| !a.is_const())?;
        let mut builder = f.before(inst);
        let negated = build(&mut builder, a, true, 1);
        return Some(builder.binary(BinaryOp::Shl, Flags::NONE, negated, ctx.uint(ty, log.into())));
    }
    let absorbs = as_neg(f.body, inst.into()).is_some();
    step(f.body, b, absorbs, 0)?;
    let mut builder = f.before(inst);
    let negated = build(&mut builder, b, absorbs, 0);
    Some(if absorbs { negated } else { builder.binary(BinaryOp::Add, Flags::NONE, negated, a) })
}
