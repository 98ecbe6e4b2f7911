//! Negations that take no instruction: `x - y` becomes `x + (-y)` when the tree of `y` can absorb the sign.
//!
//! ```llvm
//! sub %x, (sub %a, %b)  =>  add (sub %b, %a), %x
//! sub %x, (zext i1 %c)  =>  add (sext i1 %c), %x
//! mul (sub %a, %b), -4  =>  shl (sub %b, %a), 2
//! ```

use hone_analysis::pattern::{as_neg, as_not};
use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, Block, Body, CastOp, Flags, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

/// How deep a negation may sink into a tree.
const MAX_DEPTH: u32 = 4;
/// A phi with more inputs is not negated.
const MAX_PHI_INPUTS: usize = 4;

/// A set of operands, with one bit for each.
type Places = u8;
const NEITHER: Places = 0;
const FIRST: Places = 0b001;
const SECOND: Places = 0b010;
const THIRD: Places = 0b100;

/// How to make the negation of one instruction.
enum Step {
    Constant,
    Existing(Value),
    /// The operation, on operands of which those at the places are negated first.
    New(Op, SmallVec<[Value; 3]>, Places),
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
    let is_negation = |negation: Value, x: Value| {
        as_neg(body, negation) == Some(x) && body.flags(negation).is_empty() && ctx.is_zero(body.operand(negation, 0))
    };
    match (op, operands) {
        (Op::Binary(Add), &[a, one]) if ctx.as_int_or_poison(one).is_some_and(|int| int.is_one()) => {
            binary(Xor, a, ctx.all_ones(ty).into(), NEITHER)
        }
        (Op::Binary(Xor), _) => binary(Add, as_not(body, value)?, ctx.uint(ty, 1).into(), NEITHER),
        (Op::Binary(op @ (LShr | AShr)), &[a, b]) if is_last_bit(b) => {
            binary(if op == LShr { AShr } else { LShr }, a, b, NEITHER)
        }
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[a]) if ctx.int_width(body.ty(a)) == Some(1) => {
            new(Op::Cast(if op == CastOp::ZExt { CastOp::SExt } else { CastOp::ZExt }), &[a], NEITHER)
        }
        (Op::Binary(Sub), &[a, b]) if is_free || a.is_const() => binary(Sub, b, a, NEITHER),
        _ if !is_free => None,
        (Op::Binary(Add | Or), &[a, b]) if op == Op::Binary(Add) || body.flags(value).contains(Flags::DISJOINT) => {
            match (can(a), can(b)) {
                (true, true) => binary(Add, a, b, FIRST | SECOND),
                (true, false) if absorbs => binary(Sub, a, b, FIRST),
                (false, true) if absorbs => binary(Sub, b, a, FIRST),
                _ => None,
            }
        }
        (Op::Binary(Mul), &[_, b]) if can(b) => new(op, operands, SECOND),
        (Op::Binary(Mul | Shl) | Op::Cast(CastOp::Trunc), &[a, ..]) if can(a) => new(op, operands, FIRST),
        (Op::Binary(Shl), &[a, b]) if absorbs && depth == 0 => {
            let amount = ctx.as_int(b)?.shift_amount()?;
            let factor = ApInt::all_ones(ctx.int_width(ty)?).shl(amount);
            binary(Mul, a, ctx.int(ty, &factor).into(), NEITHER)
        }
        // The least number is its own negation, and a division by -1 may trap.
        (Op::Binary(SDiv), &[_, b]) if ctx.as_int(b).is_some_and(|int| !int.is_signed_min() && !int.is_one()) => {
            new(op, operands, SECOND)
        }
        (Op::Select, &[_, a, b]) if can(a) && can(b) => new(op, operands, SECOND | THIRD),
        (Op::Select, &[c, a, b]) if is_negation(a, b) || is_negation(b, a) => new(op, &[c, b, a], NEITHER),
        (Op::ShuffleVector(_) | Op::InsertElement, &[a, b, ..]) if can(a) && can(b) => {
            new(op, operands, FIRST | SECOND)
        }
        (Op::ExtractElement | Op::Freeze, &[a, ..]) if can(a) => new(op, operands, FIRST),
        (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS && inputs.iter().all(|&input| can(input)) => {
            value.as_inst().map(Step::Phi)
        }
        (Op::Call(_), &[a, b, _])
            if let Some(compare @ (Intrinsic::Scmp | Intrinsic::Ucmp)) = body.intrinsic(value) =>
        {
            Some(Step::Call(compare, [b, a]))
        }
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
                entries[place].0 = match inputs[..place].iter().position(|&(earlier, _)| earlier == input) {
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
        require(!a.is_const() && step(f.body, a, true, 1).is_some())?;
        let mut builder = f.before(inst);
        let negated = build(&mut builder, a, true, 1);
        return Some(builder.binary(BinaryOp::Shl, Flags::NONE, negated, ctx.uint(ty, log.into())));
    }
    let absorbs = as_neg(f.body, inst.into()).is_some();
    require(step(f.body, b, absorbs, 0).is_some())?;
    let mut builder = f.before(inst);
    let negated = build(&mut builder, b, absorbs, 0);
    Some(if absorbs { negated } else { builder.binary(BinaryOp::Add, Flags::NONE, negated, a) })
}
