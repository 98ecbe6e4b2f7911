//! Phis that one operation updates on each trip round a loop.

use hone_analysis::pattern::{as_recurrence, with_constant};
use hone_edit::{Function, cfg, require};
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};

/// An update that changes nothing after the first trip is computed before the loop.
///
/// ```llvm
/// %a = phi [%x, %entry], [%next, %loop]
/// %next = or %a, %y  =>  or %x, %y
/// ```
pub(super) fn settle(f: &mut Function, phi: Inst) -> Option<Value> {
    let recurrence =
        as_recurrence(f.body, phi.into()).filter(|found| matches!(found.op, BinaryOp::And | BinaryOp::Or))?;
    let (dominators, header) = (f.cached_dominators()?, f.body.block_of(phi));
    let end = f.body.terminator(dominators.immediate(header)?).filter(|&end| !f.body.op(end).is_pad())?;
    let is_fixed = |value: Value| value != end && dominators.available_in(f.body, value, header);
    require(is_fixed(recurrence.start) && is_fixed(recurrence.step))?;
    let settled = f.before(end).binary(recurrence.op, Flags::NONE, recurrence.start, recurrence.step);
    let update = recurrence.update.as_inst()?;
    f.body.replace_all_uses(update, settled);
    f.body.touch(update);
    Some(phi.into())
}

/// Two recurrences that only meet in their own operation are one.
///
/// ```llvm
/// %a = phi [1, %entry], [(%p = add %a, 2), %loop]
/// %b = phi [4, %entry], [(%q = add %b, 8), %loop]  =>  %c = phi [5, %entry], [(%s = add %c, 10), %loop]
/// add %p, %q                                       =>  %s
/// ```
pub(crate) fn merge(f: &mut Function, inst: Inst) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(inst));
    let (Op::Binary(op), &[left, right]) = body.def(inst) else { return None };
    let parts = |update: Value| {
        let [phi, _] = body.matches(update, Op::Binary(op))?;
        require(body.op(phi) == Op::Phi && body.has_one_use(phi) && body.users(update).nth(2).is_none())?;
        let start = as_recurrence(body, phi).filter(|found| found.update == update)?.start;
        let (_, step) = with_constant(body, update, op)?;
        Some((phi.as_inst()?, ctx.as_int(start)?, step))
    };
    let (phi, start, step) = parts(left)?;
    let (other, other_start, other_step) = parts(right)?;
    let header = body.block_of(phi);
    let update = left.as_inst()?;
    let (_, latch) = body.incoming(phi).find(|&(value, _)| value == left)?;
    require(body.block_of(other) == header && body.incoming_value(other, latch) == Some(right))?;
    let start = ctx.int(ty, &hone_fold::evaluate(op, Flags::NONE, &start, &other_start)?);
    let step = ctx.int(ty, &hone_fold::evaluate(op, Flags::NONE, &step, &other_step)?);

    let entries: Vec<_> = body.incoming_blocks(phi).iter().map(|&from| (start.into(), from)).collect();
    let merged = cfg::new_phi(f.body, header, ty, entries);
    let next = f.before(update).binary(op, Flags::NONE, merged, step);
    cfg::set_incoming(f.body, merged, latch, next);
    // Nothing else would lead the sweep back to the old cycles, which are now idle.
    f.body.touch(phi);
    f.body.touch(other);
    Some(next)
}
