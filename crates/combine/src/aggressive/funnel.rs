//! A rotate or funnel shift with a branch around it, which C needs for a shift by zero.
//!
//! ```llvm
//!   br (icmp eq %n, 0), %join, %shift
//! shift:
//!   %both = or (shl i32 %x, %n), (lshr %y, (sub 32, %n))
//! join:
//!   phi [ %x, %entry ], [ %both, %shift ]    =>    fshl %x, (freeze %y), %n
//! ```

use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, Block, Body, Flags, Inst, IntPredicate, Intrinsic, Op, Value};

/// The intrinsic that refines a value, with its arguments.
fn as_funnel_shift(body: &Body, value: Value) -> Option<(Intrinsic, [Value; 3])> {
    if let Some(intrinsic @ (Intrinsic::Fshl | Intrinsic::Fshr)) = body.intrinsic(value) {
        return Some((intrinsic, body.call_args(value).try_into().ok()?));
    }
    let [a, b] = body.matches(value, Op::Binary(BinaryOp::Or))?;
    let (left, right) = if body.op(a) == Op::Binary(BinaryOp::Shl) { (a, b) } else { (b, a) };
    let [high, up] = body.matches(left, Op::Binary(BinaryOp::Shl))?;
    let [low, down] = body.matches(right, Op::Binary(BinaryOp::LShr))?;
    let width = body.ty(value).int_width()?;
    let is_rest = |rest: Value, amount: Value| {
        let operands = body.matches(rest, Op::Binary(BinaryOp::Sub));
        operands.is_some_and(|[whole, part]| part == amount && body.ctx().as_u64(whole) == Some(width.into()))
    };
    if is_rest(down, up) {
        Some((Intrinsic::Fshl, [high, low, up]))
    } else {
        is_rest(up, down).then_some((Intrinsic::Fshr, [high, low, down]))
    }
}

/// Whether the edge is taken only if the value is zero.
fn is_zero_on_edge(body: &Body, value: Value, from: Block, to: Block) -> Option<bool> {
    let (condition, if_true, if_false) = body.as_cond_br(body.terminator(from)?)?;
    let (predicate, tested, zero) = as_icmp(body, condition)?;
    let is_equal = predicate.inverse_if(if_true != to) == IntPredicate::Eq;
    Some(is_equal && if_true != if_false && tested == value && body.ctx().is_zero(zero))
}

pub(super) fn combine(f: &mut Function, phi: Inst) -> Option<Value> {
    let (body, block, ty) = (&*f.body, f.body.block_of(phi), f.body.ty(phi));
    let inputs: [Value; 2] = body.matches(phi, Op::Phi).filter(|_| ty.is_int())?;
    let (intrinsic, mut args, kept) = (0..2).find_map(|skip: usize| {
        let (skipping, shifted) = (inputs[skip], inputs[1 - skip]);
        let (intrinsic, args) = as_funnel_shift(body, shifted)?;
        // The argument that a shift by zero gives.
        let kept = usize::from(intrinsic == Intrinsic::Fshr);
        require(body.has_one_use(shifted) && args[kept] == skipping)?;
        require(is_zero_on_edge(body, args[2], body.incoming_blocks(phi)[skip], block)?)?;
        Some((intrinsic, args, kept))
    })?;
    let dominators = f.dominators();
    require(args.iter().all(|&arg| dominators.available_in(f.body, arg, block)))?;
    // The branch kept poison in the other operand out of the result.
    let needs_freeze = args[0] != args[1] && !f.facts().is_not_poison(args[1 - kept]);
    let (position, location) = (f.body.first_insertion(block)?, f.body.location(phi));
    let mut builder = f.at(position).with_location(location);
    if needs_freeze {
        args[1 - kept] = builder.freeze(args[1 - kept]);
    }
    Some(builder.intrinsic(intrinsic, ty, Flags::NONE, &args))
}
