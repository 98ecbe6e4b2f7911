//! `div-rem-pairs`: lets a quotient and a remainder of the same operands share one division.
//!
//! Where one instruction gives both, the later moves up to the earlier, so that the back end sees them in one block.
//! Elsewhere the remainder is computed from the quotient:
//!
//! ```llvm
//! %q = sdiv %x, %y          %q = sdiv %x, %y
//! ..                  =>    ..
//! %r = srem %x, %y          %r = sub %x, (mul %q, %y)
//! ```
//!
//! Both trap on the same operands, so either may run where the other does.

use hone_edit::{Function, Keep};
use hone_ir::{BinaryOp, Flags, Inst, Map, Op, Position, Value};
use smallvec::SmallVec;

/// How many equal divisions a remainder is compared with.
const MAX_QUOTIENTS: usize = 8;

pub fn div_rem_pairs(f: &mut Function) {
    let mut quotients: Map<(bool, [Value; 2]), SmallVec<[Inst; 1]>> = Map::default();
    let mut remainders = Vec::new();
    for inst in f.body.all_insts() {
        let (Op::Binary(op), &[x, y]) = f.body.def(inst) else { continue };
        let key = (matches!(op, BinaryOp::SDiv | BinaryOp::SRem), [x, y]);
        match op {
            BinaryOp::UDiv | BinaryOp::SDiv => quotients.entry(key).or_default().push(inst),
            BinaryOp::URem | BinaryOp::SRem => remainders.push((inst, key)),
            _ => {}
        }
    }
    for (remainder, key) in remainders {
        let Some(candidates) = quotients.get(&key) else { continue };
        let dominators = f.dominators();
        let is_above = |first: Inst, second: Inst| dominators.available_at(f.body, first.into(), second);
        let is_reachable = |inst: Inst| dominators.is_reachable(f.body.block_of(inst));
        // One that has had its operands frozen stays below them.
        let can_rise = |quotient: Inst| is_above(remainder, quotient) && f.body.operands(quotient) == key.1;
        let paired = candidates.iter().take(MAX_QUOTIENTS).find(|&&quotient| {
            is_reachable(quotient) && is_reachable(remainder) && (is_above(quotient, remainder) || can_rise(quotient))
        });
        if let Some(&quotient) = paired {
            let is_quotient_first = is_above(quotient, remainder);
            share(f, quotient, remainder, is_quotient_first);
        }
    }
}

fn share(f: &mut Function, quotient: Inst, remainder: Inst, is_quotient_first: bool) {
    // The back end does as well within a block.
    if f.body.block_of(quotient) == f.body.block_of(remainder) {
        return;
    }
    let target = f.costs().target();
    let fits_register = f.body.ty(quotient).int_width().and_then(|width| target.register_width(width)).is_some();
    let gives_both = target.divides_with_remainder && fits_register;
    if gives_both || !is_quotient_first {
        let (first, second) = if is_quotient_first { (quotient, remainder) } else { (remainder, quotient) };
        f.hoist(second, Position::After(first), Keep::SAME_RESULT);
        f.drop_location(second);
        return f.count("divisions hoisted");
    }
    // Each operand gains a use, and the quotient must be right even if it is not exact.
    let [x, y] = [0, 1].map(|index| {
        let operand = f.body.operand(quotient, index);
        let is_steady = f.facts_at(quotient).is_not_undef(operand);
        let steady = if is_steady { operand } else { f.before(quotient).freeze(operand) };
        f.change_operand(quotient, index, steady, Keep::SAME_ACCESS);
        steady
    });
    let mut builder = f.before(remainder);
    let product = builder.binary(BinaryOp::Mul, Flags::NONE, quotient, y);
    let difference = builder.binary(BinaryOp::Sub, Flags::NONE, x, product);
    f.body.replace(remainder, difference);
    f.count("remainders from quotients");
}
