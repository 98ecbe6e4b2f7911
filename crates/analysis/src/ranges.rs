//! The range of an operation's result, given those of its operands. Facts and LVI share it.

use hone_ir::{ApInt, BinaryOp, Body, CastOp, Flags, IntPredicate, Intrinsic, Value};
use hone_num::{ConstantRange, NoWrap};

pub fn binary(op: BinaryOp, flags: Flags, a: &ConstantRange, b: &ConstantRange) -> ConstantRange {
    let no_wrap = NoWrap { unsigned: flags.contains(Flags::NUW), signed: flags.contains(Flags::NSW) };
    match op {
        BinaryOp::Add => a.add(b, no_wrap),
        BinaryOp::Sub => a.sub(b, no_wrap),
        BinaryOp::Mul => a.mul(b, no_wrap),
        BinaryOp::UDiv => a.udiv(b),
        BinaryOp::SDiv => a.sdiv(b),
        BinaryOp::URem => a.urem(b),
        BinaryOp::SRem => a.srem(b),
        BinaryOp::Shl => a.shl(b, no_wrap),
        BinaryOp::LShr => a.lshr(b),
        BinaryOp::AShr => a.ashr(b),
        BinaryOp::And => a.and(b),
        BinaryOp::Or if flags.contains(Flags::DISJOINT) => {
            a.or(b).intersect(&a.add(b, NoWrap { unsigned: true, signed: true }))
        }
        BinaryOp::Or => a.or(b),
        BinaryOp::Xor => a.xor(b),
        _ => ConstantRange::full(a.width()),
    }
}

pub fn resize(op: CastOp, flags: Flags, mut source: ConstantRange, width: u32) -> ConstantRange {
    if flags.contains(Flags::NNEG) {
        source = source.intersect(&ConstantRange::exact_region(IntPredicate::Sge, &ApInt::zero(source.width())));
    }
    for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
        if flags.contains(flag) {
            source = source.intersect(&ConstantRange::full(width).resize(source.width(), signed));
        }
    }
    source.resize(width, op == CastOp::SExt)
}

/// `of` gives the range of an argument, and is told whether the signed order is the one that matters.
pub fn intrinsic(body: &Body, call: Value, of: &mut dyn FnMut(Value, bool) -> ConstantRange) -> Option<ConstantRange> {
    use Intrinsic::*;
    let ctx = body.ctx();
    let intrinsic = body.intrinsic(call)?;
    let args = body.call_args(call);
    let signed = matches!(intrinsic, Smin | Smax | SaddSat | SsubSat | SshlSat | Scmp | Abs);
    let mut arg = |index: usize| of(args[index], signed);
    Some(match intrinsic {
        Abs => arg(0).abs(ctx.is_one(args[1])),
        Ctlz => arg(0).ctlz(ctx.is_one(args[1])),
        Cttz => arg(0).cttz(ctx.is_one(args[1])),
        Ctpop => arg(0).ctpop(),
        Smin | Umin => arg(0).minimum(&arg(1), signed),
        Smax | Umax => arg(0).maximum(&arg(1), signed),
        UaddSat | SaddSat => arg(0).saturating_add(&arg(1), signed),
        UsubSat | SsubSat => arg(0).saturating_sub(&arg(1), signed),
        UshlSat | SshlSat => arg(0).saturating_shl(&arg(1), signed),
        Scmp | Ucmp => {
            let (a, b) = (arg(0), arg(1));
            let width = ctx.int_width(body.ty(call))?;
            let orders = [(IntPredicate::Slt, -1), (IntPredicate::Eq, 0), (IntPredicate::Sgt, 1)];
            let is_possible = |order: &&(IntPredicate, i64)| {
                a.compare(if signed { order.0 } else { order.0.unsigned() }, &b) != Some(false)
            };
            let (least, most) = (orders.iter().find(is_possible)?, orders.iter().rfind(is_possible)?);
            ConstantRange::inclusive(ApInt::from_i64(width, least.1), ApInt::from_i64(width, most.1))
        }
        _ => return None,
    })
}
