//! `lower-atomic`: for a program with one thread, in which nothing interrupts an update.
//!
//! ```text
//! %old = atomicrmw add ptr %p, i32 %x seq_cst   =>   %old = load i32, ptr %p; store i32 (add %old, %x), ptr %p
//! load atomic .. acquire                        =>   load ..
//! fence seq_cst                                 =>
//! ```
//!
//! An access keeps its alignment, and a volatile one stays volatile.

use hone_edit::{Builder, Function, Keep, strict};
use hone_ir::{Access, BinaryOp, Flags, Inst, IntPredicate, Intrinsic, MdKind, Op, RmwOp, Value};

pub fn lower_atomics(f: &mut Function<'_>) {
    let mut computes_floats = false;
    for inst in f.body.all_insts().collect::<Vec<_>>() {
        match f.body.op(inst) {
            Op::Fence(..) => f.erase(inst),
            Op::Load(access) if access.is_atomic() => f.change_op(inst, Op::Load(plain(access)), Keep::SAME_RUNS),
            Op::Store(access) if access.is_atomic() => f.change_op(inst, Op::Store(plain(access)), Keep::SAME_RUNS),
            Op::AtomicRmw(op, access) => {
                computes_floats |= op.is_float();
                lower_update(f, inst, op, plain(access));
            }
            Op::CmpXchg { access, .. } => lower_exchange(f, inst, plain(access)),
            _ => continue,
        }
        f.count("operations");
    }
    if computes_floats && f.env.strict {
        strict::constrain(f);
    }
}

fn plain(access: Access) -> Access {
    Access { volatile: access.volatile, ..Access::plain(access.align) }
}

fn lower_update(f: &mut Function<'_>, update: Inst, op: RmwOp, access: Access) {
    let [pointer, operand] = [0, 1].map(|index| f.body.operand(update, index));
    let mut b = f.before(update);
    let load = b.load(b.ty(operand), pointer, access);
    let new = updated(&mut b, op, load.into(), operand);
    let store = b.store(new, pointer, access);
    replace(f, update, [load, store], load.into());
}

/// A failure writes the old value back, which one thread cannot tell from no write.
fn lower_exchange(f: &mut Function<'_>, exchange: Inst, access: Access) {
    let [pointer, expected, wanted] = [0, 1, 2].map(|index| f.body.operand(exchange, index));
    let nothing = f.ctx.poison(f.body.ty(exchange));
    let mut b = f.before(exchange);
    let load = b.load(b.ty(expected), pointer, access);
    let is_equal = b.icmp(IntPredicate::Eq, load, expected);
    // The result must tell what was done, even if a bit of either value is undef.
    let succeeds = b.freeze(is_equal);
    let new = b.select(succeeds, wanted, load);
    let store = b.store(new, pointer, access);
    let with_old = b.insert_value(nothing.into(), load.into(), &[0]);
    let result = b.insert_value(with_old, succeeds, &[1]);
    replace(f, exchange, [load, store], result);
}

fn replace(f: &mut Function<'_>, atomic: Inst, accesses: [Inst; 2], result: Value) {
    for access in accesses {
        f.copy_place_metadata(access, atomic);
        f.body.set_metadata(access, MdKind::TBAA, f.body.metadata(atomic, MdKind::TBAA));
    }
    f.body.replace(atomic, result);
}

/// What `atomicrmw` leaves in memory.
fn updated(b: &mut Builder<'_, '_>, op: RmwOp, old: Value, operand: Value) -> Value {
    let (ctx, ty) = (b.function.ctx, b.ty(old));
    let binary = |b: &mut Builder<'_, '_>, op| b.binary(op, Flags::NONE, old, operand);
    let call = |b: &mut Builder<'_, '_>, intrinsic| b.intrinsic(intrinsic, ty, Flags::NONE, &[old, operand]);
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => binary(b, BinaryOp::Add),
        RmwOp::Sub => binary(b, BinaryOp::Sub),
        RmwOp::And => binary(b, BinaryOp::And),
        RmwOp::Or => binary(b, BinaryOp::Or),
        RmwOp::Xor => binary(b, BinaryOp::Xor),
        RmwOp::FAdd => binary(b, BinaryOp::FAdd),
        RmwOp::FSub => binary(b, BinaryOp::FSub),
        RmwOp::Max => call(b, Intrinsic::Smax),
        RmwOp::Min => call(b, Intrinsic::Smin),
        RmwOp::UMax => call(b, Intrinsic::Umax),
        RmwOp::UMin => call(b, Intrinsic::Umin),
        RmwOp::FMax => call(b, Intrinsic::Maxnum),
        RmwOp::FMin => call(b, Intrinsic::Minnum),
        RmwOp::FMaximum => call(b, Intrinsic::Maximum),
        RmwOp::FMinimum => call(b, Intrinsic::Minimum),
        RmwOp::USubSat => call(b, Intrinsic::UsubSat),
        RmwOp::Nand => {
            let both = binary(b, BinaryOp::And);
            b.not(both)
        }
        RmwOp::UIncWrap => {
            let next = b.binary(BinaryOp::Add, Flags::NONE, old, ctx.uint(ty, 1));
            let wraps = b.icmp(IntPredicate::Uge, old, operand);
            b.select(wraps, ctx.zero(ty), next)
        }
        RmwOp::UDecWrap => {
            // Below zero lies the greatest number, so both cases that wrap give the operand.
            let previous = b.binary(BinaryOp::Sub, Flags::NONE, old, ctx.uint(ty, 1));
            b.intrinsic(Intrinsic::Umin, ty, Flags::NONE, &[previous, operand])
        }
        RmwOp::USubCond => {
            let difference = binary(b, BinaryOp::Sub);
            let fits = b.icmp(IntPredicate::Uge, old, operand);
            b.select(fits, difference, old)
        }
    }
}
