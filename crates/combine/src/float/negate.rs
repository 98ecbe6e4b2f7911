//! Moves negations into the operations that take them for free, and out of those where they then cancel.

use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Position, Value};
use hone_num::FpClass;

/// How many operations may lie between two negations that cancel.
const MAX_DEPTH: u32 = 3;

/// The operand that an operation with one user hands a negation on to, if the negation meets another there.
fn cancelling_operand(f: &Function, value: Value, depth: u32) -> Option<usize> {
    let candidates = match (f.body.op(value), f.body.intrinsic(value)) {
        (Op::Binary(BinaryOp::FMul | BinaryOp::FDiv), _) => 0..2,
        (Op::Cast(CastOp::FpExt | CastOp::FpTrunc), _) | (_, Some(Intrinsic::Ldexp)) => 0..1,
        _ => return None,
    };
    let cancels = |&index: &usize| {
        let operand = f.body.operand(value, index);
        f.body.op(operand) == Op::FNeg || cancelling_operand(f, operand, depth + 1).is_some()
    };
    require(depth < MAX_DEPTH && f.body.has_one_use(value))?;
    candidates.into_iter().find(cancels)
}

/// `-value`, built just before `at`.
fn negated(f: &mut Function, at: Inst, value: Value, flags: Flags) -> Value {
    match (f.body.matches(value, Op::FNeg), cancelling_operand(f, value, 0).zip(value.as_inst())) {
        (Some([x]), _) => x,
        (_, Some((index, inst))) => with_negated_operand(f, at, inst, index),
        _ => f.before(at).fneg(flags, value),
    }
}

fn with_negated_operand(f: &mut Function, at: Inst, inst: Inst, index: usize) -> Value {
    let operand = negated(f, at, f.body.operand(inst, index), f.body.flags(inst));
    let with_operand = |place: usize, old: Value| if place == index { operand } else { old };
    let copy = f.clone_mapped(inst, Position::Before(at), Keep::NOTHING, with_operand);
    // Fast-math flags hold for either sign.
    f.body.set_flags(copy, f.body.flags(inst));
    copy.into()
}

/// ```llvm
/// fadd %x, (fmul (fneg %y), %z)  =>  fsub %x, (fmul %y, %z)
/// fsub nsz %x, (fsub %y, %z)     =>  fadd nsz %x, (fsub %z, %y)
/// ```
pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    use BinaryOp::*;
    let (ty, flags) = (f.body.ty(inst), f.body.flags(inst));
    // Flushing to a positive zero does not commute with negation.
    require(!f.env.strict && f.env.denormals(f.ctx.float_format(ty)?).is_ieee())?;
    let cancels = |value| f.body.op(value) == Op::FNeg || cancelling_operand(f, value, 0).is_some();
    let only_here = |value: Value| value.as_inst().filter(|&inner| f.body.has_one_use(inner));
    let (op, a, b) = match f.body.def(inst) {
        (Op::FNeg, &[value]) => return into_operation(f, inst, only_here(value)?),
        (Op::Binary(FAdd), &[a, b] | &[b, a]) if cancels(b) => (FSub, a, negated(f, inst, b, flags)),
        (Op::Binary(FSub), &[a, b]) if cancels(b) => (FAdd, a, negated(f, inst, b, flags)),
        (Op::Binary(FSub), &[a, b]) if let Some([x, y]) = f.body.matches(only_here(b)?, Op::Binary(FSub)) => {
            // `x - y` and `y - x` are the same zero.
            require(flags.contains(Flags::NSZ) || f.facts_at(inst).float_classes(a).never(FpClass::NEG_ZERO))?;
            let inner_flags = flags & f.body.flags(b);
            (FAdd, a, f.before(inst).binary(FSub, inner_flags, y, x))
        }
        _ => return None,
    };
    Some(f.before(inst).binary(op, flags, a, b))
}

/// ```llvm
/// fneg (fmul %x, %y)       =>  fmul %x, (fneg %y)
/// fneg nsz (fadd %x, 2.0)  =>  fsub nsz -2.0, %x
/// ```
fn into_operation(f: &mut Function, fneg: Inst, inner: Inst) -> Option<Value> {
    use BinaryOp::*;
    let flags = f.body.flags(inner) | f.body.flags(fneg) & Flags::NNAN;
    let ignores_zero_sign = (f.body.flags(fneg) | flags).contains(Flags::NSZ);
    let index = match (f.body.def(inner), f.body.intrinsic(inner)) {
        _ if let Some(index) = cancelling_operand(f, inner.into(), 0) => index,
        ((Op::Binary(op @ (FMul | FDiv)), &[_, b]), _) => usize::from(op == FMul || b.is_const()),
        (_, Some(Intrinsic::Ldexp)) => 0,
        // The negation of an expression would stay an instruction, which moves outward again.
        ((Op::Binary(FAdd), &[x, constant]), _)
            if ignores_zero_sign && constant.as_const().is_some_and(|constant| !f.ctx.contains_expr(constant)) =>
        {
            let mut builder = f.before(fneg);
            let minuend = builder.fneg(Flags::NONE, constant);
            return Some(builder.binary(FSub, flags | Flags::NSZ, minuend, x));
        }
        _ => return None,
    };
    Some(with_negated_operand(f, fneg, inner, index))
}
