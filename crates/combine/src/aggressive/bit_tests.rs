//! Tests whether any or all of some bits of a number are set with one mask.
//!
//! ```llvm
//! and (or (lshr %x, 3), (lshr %x, 5)), 1   =>  zext (icmp ne (and %x, 40), 0)
//! and (and (lshr %x, 3), 1), (lshr %x, 5)  =>  zext (icmp eq (and %x, 40), 40)
//! ```

use hone_analysis::pattern::with_constant;
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

/// The most bits that one tree may test.
const MAX_LEAVES: usize = 32;

pub(super) fn combine(f: &mut Function, root: Inst) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(root));
    let [first, second] = body.matches(root, Op::Binary(BinaryOp::And))?;
    let is_any = ctx.is_one(second) && body.op(first) == Op::Binary(BinaryOp::Or);
    let joint = Op::Binary(if is_any { BinaryOp::Or } else { BinaryOp::And });
    let mut mask = ApInt::zero(ctx.int_width(ty)?);
    let mut pending = SmallVec::<[Value; 8]>::from_slice(&[first, second]);
    let mut source = None;
    let mut keeps_one_bit = false;
    for _ in 0..2 * MAX_LEAVES {
        let Some(value) = pending.pop() else { break };
        if ctx.is_one(value) && !keeps_one_bit {
            keeps_one_bit = true;
        } else if body.op(value) == joint && body.has_one_use(value) {
            pending.extend_from_slice(body.operands(value));
        } else {
            let shifted = with_constant(body, value, BinaryOp::LShr);
            let (number, bit) = shifted.and_then(|(x, bit)| Some((x, bit.shift_amount()?))).unwrap_or((value, 0));
            require(*source.get_or_insert(number) == number)?;
            mask.set_bit(bit, true);
        }
    }
    require(pending.is_empty() && keeps_one_bit && mask.count_ones() > 1)?;
    let mask = ctx.int(ty, &mask);
    let mut builder = f.before(root);
    let bits = builder.binary(BinaryOp::And, Flags::NONE, source?, mask);
    let (predicate, expected) = if is_any { (IntPredicate::Ne, ctx.zero(ty)) } else { (IntPredicate::Eq, mask) };
    let test = builder.icmp(predicate, bits, expected);
    Some(builder.resize(test, ty, false))
}
