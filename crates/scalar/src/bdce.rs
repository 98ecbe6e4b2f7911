//! `bdce`: removes work on bits that nothing reads.
//!
//! ```llvm
//! %wide = sext i8 %x to i32           %wide = zext i8 %x to i32
//! %set = or i32 %wide, 256      =>
//! %a = and i32 %set, 15               %a = and i32 %wide, 15
//! %b = trunc i32 %set to i8           %b = trunc i32 %wide to i8
//! ```
//!
//! Unlike `instcombine`, it follows all users of a value, and phis. What reads a changed bit, though it does not pass it
//! on, loses its flags.

use hone_edit::Function;
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Op, SideTable, Value};

const ALL: u64 = u64::MAX;

/// The bits that an integer of up to 64 bits has in each lane.
fn bits_of(f: &Function, value: impl Into<Value>) -> Option<u64> {
    f.ctx.int_width(f.body.ty(value)).filter(|&width| width <= 64).map(|width| ALL >> (64 - width))
}

/// Whether the instruction only computes, and may need few bits of its operands for few bits of its result.
fn is_followed(f: &Function, inst: Inst) -> bool {
    let is_plain = match f.body.op(inst) {
        Op::Binary(op) => !op.is_division(),
        Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => bits_of(f, f.body.operand(inst, 0)).is_some(),
        op => matches!(op, Op::Select | Op::Phi),
    };
    is_plain && bits_of(f, inst).is_some()
}

fn constant(f: &Function, value: Value) -> Option<u64> {
    f.ctx.as_int(value).map(|constant| constant.low_u64())
}

/// The bits of an operand that the `demanded` bits of the result depend on. It may name bits that the operand lacks.
fn demanded_of(f: &Function, inst: Inst, index: usize, demanded: u64) -> u64 {
    use BinaryOp::*;
    let (op, operands) = f.body.def(inst);
    let up_to_highest = ALL >> demanded.leading_zeros();
    let sign_bit = || bits_of(f, operands[0]).map_or(ALL, |bits| bits ^ bits >> 1);
    match op {
        Op::Binary(And) => demanded & constant(f, operands[1 - index]).unwrap_or(ALL),
        Op::Binary(Or) => demanded & !constant(f, operands[1 - index]).unwrap_or(0),
        Op::Binary(Add | Sub | Mul) => up_to_highest,
        Op::Binary(Shl | LShr | AShr) if index == 1 => ALL,
        Op::Binary(op @ (Shl | LShr | AShr)) => match constant(f, operands[1]).filter(|&amount| amount < 64) {
            Some(amount) if op == Shl => demanded >> amount,
            Some(amount) if op == AShr && demanded > sign_bit() >> amount => demanded << amount | sign_bit(),
            Some(amount) => demanded << amount,
            None if op == Shl => up_to_highest,
            None => ALL << demanded.trailing_zeros(),
        },
        Op::Cast(CastOp::SExt) if demanded > sign_bit() => demanded | sign_bit(),
        Op::Select if index == 0 => ALL,
        _ => demanded,
    }
}

/// The bits of each followed instruction that something reads.
fn demanded_bits(f: &Function, followed: &[Inst]) -> SideTable<Inst, u64> {
    let mut demanded = SideTable::with_len(f.body.row_count());
    let mut pending = Vec::new();
    for &inst in followed {
        if f.body.users(inst).any(|user| !is_followed(f, user)) {
            demanded[inst] = bits_of(f, inst).unwrap_or(ALL);
            pending.push(inst);
        }
    }
    // An instruction comes back only with a new bit.
    while let Some(user) = pending.pop() {
        for (index, &operand) in f.body.operands(user).iter().enumerate() {
            let Some(source) = operand.as_inst().filter(|&source| is_followed(f, source)) else { continue };
            let bits = demanded_of(f, user, index, demanded[user]) & bits_of(f, source).unwrap_or(ALL);
            if bits & !demanded[source] != 0 {
                demanded[source] |= bits;
                pending.push(source);
            }
        }
    }
    demanded
}

/// A simpler value that agrees with the instruction on the demanded bits.
fn simpler(f: &mut Function, inst: Inst, demanded: u64) -> Option<Value> {
    let ty = f.body.ty(inst);
    match f.body.def(inst) {
        _ if demanded == 0 => Some(f.ctx.zero(ty).into()),
        (Op::Binary(BinaryOp::And), &[a, mask]) => (demanded & !constant(f, mask)? == 0).then_some(a),
        (Op::Binary(BinaryOp::Or | BinaryOp::Xor), &[a, mask]) => (demanded & constant(f, mask)? == 0).then_some(a),
        (Op::Cast(CastOp::SExt), &[narrow]) if demanded <= bits_of(f, narrow)? => {
            Some(f.before(inst).cast(CastOp::ZExt, Flags::NONE, narrow, ty))
        }
        _ => None,
    }
}

pub fn bdce(f: &mut Function) {
    let followed: Vec<Inst> = f.body.all_insts().filter(|&inst| is_followed(f, inst)).collect();
    let demanded = demanded_bits(f, &followed);
    let mut is_weakened = SideTable::<Inst, bool>::default();
    for inst in followed {
        let Some(new) = simpler(f, inst, demanded[inst]).filter(|&new| new != inst) else { continue };
        let mut changed = vec![inst];
        while let Some(source) = changed.pop() {
            // With all its bits demanded it has not changed.
            let users = f.body.users(source).filter(|_| Some(demanded[source]) != bits_of(f, source));
            for user in users.collect::<Vec<_>>() {
                if !std::mem::replace(&mut is_weakened[user], true) {
                    f.drop_poison_promises(user);
                    changed.push(user);
                }
            }
        }
        // A debugger would show the bits that nothing else reads.
        f.salvage_records(inst);
        f.body.replace(inst, new);
        f.count("instructions replaced");
    }
}
