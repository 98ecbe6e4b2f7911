//! Rewrites that the ranges of an instruction's operands allow.
//!
//! ```llvm
//! sext i32 %x to i64    =>    zext nneg i32 %x to i64      ; %x is in [0, 100)
//! add i32 %x, 1         =>    add nuw nsw i32 %x, 1
//! and i32 %x, 127       =>    %x
//! ```

use hone_analysis::lvi::{Lattice, wrapping};
use hone_analysis::pattern::{as_checked, as_field, as_min_max};
use hone_edit::{Function, Keep};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_num::{ConstantRange, Overflow};

/// No machine divides fewer bits.
const MIN_DIVISION_WIDTH: u32 = 8;

/// The first two operands, or the only one twice, if their ranges may improve the instruction.
pub fn inputs(f: &Function, inst: Inst) -> Option<[Value; 2]> {
    use Intrinsic::*;
    let flags = f.body.flags(inst);
    let inputs = match f.body.def(inst) {
        (Op::Binary(BinaryOp::Xor | BinaryOp::Or | BinaryOp::LShr), _) => return None,
        (Op::ICmp(predicate), _)
            if predicate.is_equality() || flags.contains(Flags::SAMESIGN) && predicate.is_unsigned() =>
        {
            return None;
        }
        (Op::Cast(_), _) if flags.contains(Flags::NNEG) || flags.contains(Flags::NO_WRAP) => return None,
        (Op::Binary(_) | Op::ICmp(_), &[a, b]) if !flags.contains(Flags::NO_WRAP) => [a, b],
        (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::SiToFp | CastOp::UiToFp), &[a]) => [a, a],
        (Op::Call(_), &[a, b, _]) => match f.body.intrinsic(inst)? {
            Abs => [a, a],
            Smin | Smax | Umin | Umax | UaddSat | SaddSat | UsubSat | SsubSat => [a, b],
            _ => as_checked(f.body, inst.into()).map(|_| [a, b])?,
        },
        _ => return None,
    };
    f.ctx.int_width(f.body.ty(inputs[0])).map(|_| inputs)
}

/// The ranges of the [`inputs`], unless they can be of no use.
pub fn ranges(f: &Function, [a, _]: [Value; 2], known: [Lattice; 2]) -> Option<[ConstantRange; 2]> {
    let width = f.ctx.int_width(f.body.ty(a))?;
    let is_useless = known.iter().all(Lattice::is_anything) || known.iter().any(Lattice::is_nothing);
    (!is_useless).then(|| known.map(|known| known.range(f.ctx, width)))
}

/// Changes the instruction in place, or replaces it.
pub fn strengthen(f: &mut Function, inst: Inst, [a, b]: &[ConstantRange; 2]) {
    let flags = f.body.flags(inst);
    let (op, gained) = match f.body.op(inst) {
        Op::Call(_) => {
            if let Some(new) = intrinsic(f, inst, a, b) {
                replace(f, inst, new, "intrinsics lowered");
            }
            return;
        }
        Op::Binary(op) if let Some(same) = needless_mask(f, inst, op, a, b) => {
            return replace(f, inst, same, "masks removed");
        }
        Op::Binary(op) if wrapping(op).is_some() => (Op::Binary(op), no_wrap_flags(op, flags, a, b)),
        Op::Cast(CastOp::Trunc) => {
            let width = f.ctx.int_width(f.body.ty(inst)).expect("a trunc gives integers");
            let fits = |signed| a.min(signed).fits(width, signed) && a.max(signed).fits(width, signed);
            (Op::Cast(CastOp::Trunc), flag_if(fits(false), Flags::NUW) | flag_if(fits(true), Flags::NSW))
        }
        Op::ICmp(predicate) if a.is_non_negative() && b.is_non_negative() || a.is_negative() && b.is_negative() => {
            (Op::ICmp(predicate.unsigned()), Flags::SAMESIGN)
        }
        Op::ICmp(_) => return,
        _ if !a.is_non_negative() => return,
        Op::Cast(CastOp::SExt | CastOp::ZExt) => (Op::Cast(CastOp::ZExt), Flags::NNEG),
        Op::Cast(CastOp::SiToFp | CastOp::UiToFp) => (Op::Cast(CastOp::UiToFp), Flags::NNEG),
        Op::Binary(BinaryOp::AShr) => (Op::Binary(BinaryOp::LShr), Flags::NONE),
        Op::Binary(BinaryOp::SDiv) if b.is_non_negative() => (Op::Binary(BinaryOp::UDiv), Flags::NONE),
        Op::Binary(BinaryOp::SRem) if b.is_non_negative() => (Op::Binary(BinaryOp::URem), Flags::NONE),
        op => (op, Flags::NONE),
    };
    if op != f.body.op(inst) {
        f.change_op(inst, op, Keep::SAME_RESULT);
        f.count("made unsigned");
    }
    if !flags.contains(gained) {
        f.body.set_flags(inst, flags | gained);
        f.count("flags added");
    }
}

/// Replaces an instruction that has no effects.
pub fn replace(f: &mut Function, inst: Inst, new: Value, event: &str) {
    // An instruction that cannot be reached may come out as itself.
    if new != inst {
        f.body.replace(inst, new);
        f.count(event);
    }
}

fn flag_if(holds: bool, flag: Flags) -> Flags {
    if holds { flag } else { Flags::NONE }
}

fn no_wrap_flags(op: BinaryOp, present: Flags, a: &ConstantRange, b: &ConstantRange) -> Flags {
    let Some(op) = wrapping(op).filter(|_| !a.is_full() || b.as_single().is_none()) else { return present };
    let holds = |flag, signed| flag_if(present.contains(flag) || a.overflow(op, b, signed) == Overflow::Never, flag);
    holds(Flags::NUW, false) | holds(Flags::NSW, true)
}

/// The first operand, if the operation leaves it as it is.
fn needless_mask(f: &Function, inst: Inst, op: BinaryOp, a: &ConstantRange, b: &ConstantRange) -> Option<Value> {
    let is_same = match op {
        BinaryOp::And => a.max(false).active_bits() <= b.as_single()?.trailing_ones(),
        BinaryOp::AShr => a.min_sign_bits() == a.width(),
        BinaryOp::URem => a.compare(IntPredicate::Ult, b) == Some(true),
        BinaryOp::SRem => a.abs(false).compare(IntPredicate::Ult, &b.abs(false)) == Some(true),
        _ => false,
    };
    is_same.then(|| f.body.operand(inst, 0))
}

fn intrinsic(f: &mut Function, call: Inst, a: &ConstantRange, b: &ConstantRange) -> Option<Value> {
    use Intrinsic::*;
    let x = f.body.operand(call, 0);
    let y = f.body.operand(call, 1);
    let ty = f.body.ty(call);
    if let Some((predicate, ..)) = as_min_max(f.body, call.into()) {
        let wins = |a: &ConstantRange, b| a.compare(predicate.non_strict(), b) == Some(true);
        if wins(a, b) || wins(b, a) {
            return Some(if wins(a, b) { x } else { y });
        }
        let unsigned = if predicate.is_less() { Umin } else { Umax };
        let is_unsigned = predicate.is_signed() && a.is_non_negative() && b.is_non_negative();
        return is_unsigned.then(|| f.before(call).intrinsic(unsigned, ty, Flags::NONE, &[x, y]));
    }
    let (op, signed) = match f.body.intrinsic(call)? {
        Abs if a.max(false).ule(&ApInt::signed_min(a.width())) => return Some(x),
        Abs if !a.max(true).is_positive() => return Some(f.before(call).neg(flag_if(y == Value::TRUE, Flags::NSW), x)),
        Abs if !a.contains(&ApInt::signed_min(a.width())) => {
            f.change_operand(call, 1, Value::TRUE, Keep::SAME_RESULT);
            return None;
        }
        kind @ (UaddSat | SaddSat) => (BinaryOp::Add, kind == SaddSat),
        kind @ (UsubSat | SsubSat) => (BinaryOp::Sub, kind == SsubSat),
        _ => as_checked(f.body, call.into()).map(|checked| (checked.0, checked.1))?,
    };
    let flags = no_wrap_flags(op, Flags::NONE, a, b);
    flags.contains(if signed { Flags::NSW } else { Flags::NUW }).then(|| without_overflow(f, call, op, flags))
}

/// What can replace a saturating or checked operation that does not overflow.
pub fn without_overflow(f: &mut Function, call: Inst, op: BinaryOp, flags: Flags) -> Value {
    let x = f.body.operand(call, 0);
    let y = f.body.operand(call, 1);
    let ty = f.body.ty(call);
    let result = f.before(call).binary(op, flags, x, y);
    if !ty.is_struct() {
        return result;
    }
    let members = [f.ctx.poison(f.body.ty(x)), f.ctx.bool(f.ctx.with_scalar(f.body.ty(x), Type::I1), false)];
    for user in f.body.users(call).collect::<Vec<_>>() {
        let field = [result, members[1].into()]
            .into_iter()
            .zip(0..)
            .find(|&(_, index)| as_field(f.body, user.into(), index).is_some());
        field.inspect(|field| f.body.replace(user, field.0));
    }
    let pair = f.ctx.aggregate(ty, &members).into();
    if f.body.has_uses(call) { f.before(call).insert_value(pair, result, &[0]) } else { f.ctx.poison(ty).into() }
}

/// Turns a division whose quotient is at most one into a comparison, and does any other in fewer bits.
pub fn shrink_division(f: &mut Function, inst: Inst, [a, b]: &[ConstantRange; 2]) {
    let (Op::Binary(op), &[x, y]) = f.body.def(inst) else { return };
    let (ty, signed) = (f.body.ty(inst), matches!(op, BinaryOp::SDiv | BinaryOp::SRem));
    if !signed && a.udiv(b).max(false).limited(2) < 2 {
        let is_large = a.compare(IntPredicate::Uge, b) == Some(true);
        let new = if op == BinaryOp::UDiv {
            let holds = f.before(inst).icmp(IntPredicate::Uge, x, y);
            f.before(inst).cast(CastOp::ZExt, Flags::NONE, holds, ty)
        } else if is_large {
            f.before(inst).binary(BinaryOp::Sub, Flags::NUW, x, y)
        } else {
            let [x, y] =
                [x, y].map(|used| if f.facts().is_not_undef(used) { used } else { f.before(inst).freeze(used) });
            let mut build = f.before(inst);
            let (rest, is_less) = (build.binary(BinaryOp::Sub, Flags::NUW, x, y), build.icmp(IntPredicate::Ult, x, y));
            build.select(is_less, x, rest)
        };
        return replace(f, inst, new, "divisions expanded");
    }
    let bits = |range: &ConstantRange| match signed {
        true => range.width() - range.min_sign_bits() + 1,
        false => range.max(false).active_bits(),
    };
    let mut needed = bits(a).max(bits(b));
    // The least value divided by -1 would overflow.
    needed += u32::from(signed && bits(a) == needed && b.contains(&ApInt::all_ones(b.width())));
    let width = needed.next_power_of_two().max(MIN_DIVISION_WIDTH);
    if width < a.width() {
        let (narrow, flags) = (f.ctx.with_scalar(ty, Type::int(width)), f.body.flags(inst));
        let mut build = f.before(inst);
        let [x, y] = [x, y].map(|operand| build.resize(operand, narrow, signed));
        let result = build.binary(op, flags, x, y);
        let new = build.resize(result, ty, signed);
        replace(f, inst, new, "divisions narrowed");
    }
}
