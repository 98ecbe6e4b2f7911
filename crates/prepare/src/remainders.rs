//! Replaces the remainder of a loop's counter by a second counter that starts again at the divisor.
//!
//! ```text
//! %i = phi [0, ..], [add nuw %i, 1, ..]          %r = phi [0, ..], [%again, ..]
//! %r = urem %i, %n                         =>    %up = add %r, 1
//!                                                %again = select (icmp eq %up, %n), 0, %up
//! ```

use hone_edit::{Function, cfg, require};
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Op};

pub fn count_round(f: &mut Function, remainder: Inst) -> Option<()> {
    let (ctx, body) = (f.ctx, &*f.body);
    // A back end divides by a constant cheaply.
    let [counter, divisor] = body.matches(remainder, Op::Binary(BinaryOp::URem)).filter(|it| !it[1].is_const())?;
    let phi = counter.as_inst().filter(|_| body.matches::<2>(counter, Op::Phi).is_some())?;
    let (zero, entry) = body.incoming(phi).find(|&(input, _)| ctx.is_zero(input))?;
    let (next, latch) = body.incoming(phi).find(|&(_, from)| from != entry)?;
    let [base, one] = body.matches(next, Op::Binary(BinaryOp::Add))?;
    require(base == counter && ctx.is_one(one) && body.flags(next).contains(Flags::NUW))?;
    let header = body.block_of(phi);
    let ty = body.ty(phi);
    let step = next.as_inst()?;
    let before_loop = body.terminator(entry).filter(|&end| matches!(body.op(end), Op::Br | Op::CondBr))?;
    require(f.dominators().available_in(f.body, divisor, header))?;

    // With another divisor each time, the counter could pass them all.
    let divisor = if f.facts().is_not_undef(divisor) { divisor } else { f.before(before_loop).freeze(divisor) };
    let round = cfg::new_phi(f.body, header, ty, [(zero, entry)]);
    let mut build = f.before(step);
    let up = build.binary(BinaryOp::Add, Flags::NONE, round, one);
    let is_full = build.icmp(IntPredicate::Eq, up, divisor);
    let again = build.select(is_full, zero, up);
    f.body.add_incoming(round, again, latch);
    f.body.take_name(round, remainder);
    f.body.replace(remainder, round);
    f.count("remainders counted");
    Some(())
}
