//! What is known of a result, given what is known of the operands.

use hone_ir::{BinaryOp, CastOp, Const, Flags, Inst, Intrinsic, Op, Value};
use hone_num::{ConstantRange, Overflow, WrappingOp};
use smallvec::SmallVec;

use super::lattice::{Lattice, field_count};
use crate::pattern::as_checked;
use crate::ranges::{self, binary, resize};
use crate::{FunctionView, require};

/// For any instruction but a phi.
pub fn evaluate(f: FunctionView<'_>, inst: Inst, known: &mut dyn FnMut(Value) -> Lattice) -> Lattice {
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    match f.body.def(inst) {
        (Op::Select, &[condition, a, b]) => match known(condition) {
            Lattice::Nothing => Lattice::Nothing,
            choice if let Some(outcome) = choice.outcome(ctx) => known(if outcome { a } else { b }),
            _ => known(a).join(&known(b), f.module, ty),
        },
        (Op::Freeze, &[source]) if f.facts().is_well_defined(source) => known(source),
        (Op::Freeze, _) => Lattice::Anything,
        (Op::Alloca { .. }, _) => Lattice::declared(f, inst.into()),
        (Op::ExtractValue(path), &[whole]) if field_count(ctx, f.body.ty(whole)).is_some() && ctx[path].len() == 1 => {
            known(whole).field(ctx, ctx[path][0] as usize)
        }
        (Op::InsertValue(path), &[whole, member])
            if let (Some(count), &[changed]) = (field_count(ctx, ty), &ctx[path][..]) =>
        {
            let whole = known(whole);
            let field = |index: usize| if index == changed as usize { known(member) } else { whole.field(ctx, index) };
            Lattice::of_fields((0..count).map(field).collect())
        }
        (op @ (Op::Binary(_) | Op::ICmp(_)), &[a, b]) => {
            let left = known(a);
            if left.is_anything() && b.is_const() && needs_both(op, f.body.flags(inst)) && !ctx.is_poison(b) {
                return Lattice::Anything;
            }
            of_two(f, inst, [left, known(b)])
        }
        (Op::Cast(op), &[source]) => {
            let input = [known(source)];
            if let Some(folded) = fold(f, inst, &input) {
                return folded;
            }
            match (ctx.int_width(f.body.ty(source)), ctx.int_width(ty)) {
                (Some(from), Some(to)) if op != CastOp::BitCast => {
                    result(resize(op, f.body.flags(inst), input[0].range(ctx, from), to))
                }
                _ => Lattice::Anything,
            }
        }
        (Op::Gep(_), &[base, ..]) => {
            let flags = f.body.flags(inst);
            let base = known(base);
            let cannot_reach_null =
                || flags.contains(Flags::NUW) || flags.contains(Flags::INBOUNDS) && !f.memory().null_is_valid(ty);
            let folded = if base.is_constant() { fold_lazily(f, inst, known) } else { None };
            let is_non_null = ty.is_pointer() && base.is_non_null(f.module) && cannot_reach_null();
            folded.unwrap_or(if is_non_null { Lattice::NonNull } else { Lattice::Anything })
        }
        (Op::Call(_) | Op::Invoke(_), _) if f.body.intrinsic(inst).is_none() && !f.ctx.is_float_like(ty) => {
            Lattice::declared(f, inst.into())
        }
        (Op::Load(_), &[pointer]) => {
            fold(f, inst, &[known(pointer)]).unwrap_or_else(|| Lattice::declared(f, inst.into()))
        }
        (Op::Call(_) | Op::Invoke(_), _) => fold_lazily(f, inst, known).unwrap_or_else(|| {
            Lattice::declared(f, inst.into()).meet(intrinsic(f, inst, known).unwrap_or(Lattice::Anything))
        }),
        (Op::FNeg | Op::FCmp(_) | Op::ShuffleVector(_) | Op::ExtractElement | Op::InsertElement, _)
        | (Op::ExtractValue(_) | Op::InsertValue(_), _) => fold_lazily(f, inst, known).unwrap_or(Lattice::Anything),
        _ => Lattice::Anything,
    }
}

/// For a binary operation or an integer comparison.
fn of_two(f: FunctionView<'_>, inst: Inst, both: [Lattice; 2]) -> Lattice {
    let (ctx, op, flags) = (f.ctx, f.body.op(inst), f.body.flags(inst));
    match &both {
        [Lattice::Anything, Lattice::Anything] => Lattice::Anything,
        [Lattice::Nothing, _] | [_, Lattice::Nothing] => Lattice::Nothing,
        [Lattice::Anything, _] | [_, Lattice::Anything] if needs_both(op, flags) => Lattice::Anything,
        _ if let Some(folded) = fold(f, inst, &both) => folded,
        [left, right] => match op {
            Op::ICmp(predicate) => {
                Lattice::of_outcome(left.compare(predicate, right, f.module, f.body.ty(f.body.operand(inst, 0))))
            }
            Op::Binary(op) if let Some(width) = ctx.int_width(f.body.ty(inst)) => {
                result(binary(op, flags, &left.range(ctx, width), &right.range(ctx, width)))
            }
            _ => Lattice::Anything,
        },
    }
}

/// Whether one operand alone tells too little of the result to be worth the work.
fn needs_both(op: Op, flags: Flags) -> bool {
    match op {
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) => !flags.contains(Flags::NUW),
        Op::ICmp(predicate) => predicate.is_equality(),
        _ => false,
    }
}

/// Arithmetic that always overflows is left to wrap, as its author most likely expects.
fn result(range: ConstantRange) -> Lattice {
    if range.is_empty() { Lattice::Anything } else { Lattice::of_range(range) }
}

#[inline]
fn fold(f: FunctionView<'_>, inst: Inst, operands: &[Lattice]) -> Option<Lattice> {
    require(operands.iter().all(Lattice::is_constant))?;
    let mut rest = operands.iter().cloned();
    fold_lazily(f, inst, &mut |_| rest.next().unwrap_or(Lattice::Anything))
}

/// Asks about one operand after another, until one is no constant.
fn fold_lazily(f: FunctionView<'_>, inst: Inst, known: &mut dyn FnMut(Value) -> Lattice) -> Option<Lattice> {
    let constant = |&operand: &Value| {
        require(operand.as_block().is_none())?;
        known(operand).constant(f.ctx, f.body.ty(operand))
    };
    let constants: SmallVec<[Const; 4]> = f.body.operands(inst).iter().map(constant).collect::<Option<_>>()?;
    Some(Lattice::of_constant(f.ctx, f.folder().instruction_with(f.body, inst, &constants)?))
}

pub fn wrapping(op: BinaryOp) -> Option<WrappingOp> {
    Some(match op {
        BinaryOp::Add => WrappingOp::Add,
        BinaryOp::Sub => WrappingOp::Sub,
        BinaryOp::Mul => WrappingOp::Mul,
        BinaryOp::Shl => WrappingOp::Shl,
        _ => return None,
    })
}

fn intrinsic(f: FunctionView<'_>, call: Inst, known: &mut dyn FnMut(Value) -> Lattice) -> Option<Lattice> {
    let ctx = f.ctx;
    let intrinsic = f.body.intrinsic(call)?;
    let args = f.body.call_args(call);
    if intrinsic == Intrinsic::Vscale {
        return Some(Lattice::of_range(f.facts().range(call.into(), false)));
    }
    let width = ctx.int_width(f.body.ty(*args.first()?))?;
    let mut arg = |index: usize| known(args[index]).range(ctx, width);
    if let Some((op, signed, ..)) = as_checked(f.body, call.into()) {
        let (a, b) = (arg(0), arg(1));
        if a.is_empty() || b.is_empty() {
            return Some(Lattice::Nothing);
        }
        let overflow = a.overflow(wrapping(op)?, &b, signed);
        let flag = Lattice::of_outcome((overflow != Overflow::Maybe).then_some(overflow != Overflow::Never));
        return Some(Lattice::of_fields([result(binary(op, Flags::NONE, &a, &b)), flag].into()));
    }
    ranges::intrinsic(f.body, call.into(), &mut |operand, _| known(operand).range(ctx, width)).map(Lattice::of_range)
}
