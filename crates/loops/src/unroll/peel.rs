//! Whether the first iteration of a loop differs from all later ones in a way that is worth a copy.
//!
//! ```text
//!                                           work 0; first
//! for i in 0..n:                      =>    for i in 1..n:
//!   work i; if i == 0 { first }               work i
//! ```

use hone_analysis::LoopShape;
use hone_analysis::pattern::as_icmp;
use hone_analysis::scev::{InductionVariable, ScalarEvolution};
use hone_edit::require;
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Op, Value};
use smallvec::SmallVec;

/// How many users of a phi are looked at.
const MAX_USERS: usize = 16;

/// Comparisons, each with its outcome from the second iteration on.
pub type Settled = SmallVec<[(Inst, bool); 2]>;

/// `Some` if peeling an iteration decides a branch or a select in the others, or makes it invariant.
pub fn gain(scev: ScalarEvolution<'_>, shape: LoopShape) -> Option<Settled> {
    let body = scev.f.body;
    let decides = |user| matches!(body.op(user), Op::CondBr | Op::Select | Op::ICmp(_) | Op::Switch);
    let (mut settled, mut has_settling_phi) = (Settled::new(), false);
    for iv in scev.induction_variables(shape.id) {
        if scev.loops.is_invariant(body, shape.id, iv.next) {
            has_settling_phi |= iv.next != iv.start && body.users(iv.phi).any(decides);
            continue;
        }
        let tests =
            body.users(iv.phi).take(MAX_USERS).filter(|&user| scev.loops.contains(shape.id, body.block_of(user)));
        settled.extend(tests.filter_map(|test| Some((test, later_outcome(scev, shape, iv, test)?))));
    }
    (has_settling_phi || !settled.is_empty()).then_some(settled)
}

/// For a test of an induction variable against its start, to which it never comes back.
fn later_outcome(scev: ScalarEvolution<'_>, shape: LoopShape, iv: InductionVariable, test: Inst) -> Option<bool> {
    let body = scev.f.body;
    let (predicate, a, b) = as_icmp(body, test.into())?;
    require(predicate.is_equality() && [a, b] == [iv.phi.into(), iv.start])?;
    let [from, step] = body.matches(iv.next, Op::Binary(BinaryOp::Add))?;
    let moves = from == Value::from(iv.phi) && scev.f.ctx.as_int(step).is_some_and(|step| !step.is_zero());
    require(moves && body.flags(iv.next).intersects(Flags::NO_WRAP))?;
    // An exit that is taken only at first is left to `indvars`.
    let stays = |user: Inst| body.successors(body.block_of(user)).all(|next| scev.loops.contains(shape.id, next));
    require(body.users(test).all(|user| body.op(user) != Op::CondBr || stays(user)))?;
    Some(predicate == IntPredicate::Ne)
}
