//! Moves an instruction into the one block that needs it.

use hone_edit::{Function, Keep, require};
use hone_ir::{Inst, Value};
use smallvec::SmallVec;

use super::following;

const MAX_USES: usize = 32;

/// How many instructions a load may be moved past.
const MAX_SCAN: usize = 32;

pub(crate) fn sink(f: &mut Function, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let (block, mut uses) = (body.block_of(inst), body.uses(inst));
    let target = Some(body.use_block(uses.next()?)).filter(|&target| target != block)?;
    require(uses.by_ref().take(MAX_USES).all(|used| body.use_block(used) == target) && uses.next().is_none())?;
    drop(uses);
    let op = body.op(inst);
    // Either way the instruction runs no more often than before.
    let is_next = body.unique_predecessor(target) == Some(block);
    require(is_next || body.successors(target).next().is_none() && f.cached_dominators()?.is_reachable(target))?;
    require(f.legality().can_sink(inst, target))?;
    if f.module.may_read(body, inst) {
        let stays_the_same =
            following(f, inst).enumerate().all(|(count, later)| count < MAX_SCAN && !f.module.may_write(body, later));
        require(is_next && stays_the_same)?;
    }
    let can_follow = |pad: Inst| op.call_site().is_none() && !body.operands(pad).contains(&inst.into());
    let position = body.first_insertion(target).filter(|_| body.pad(target).is_none_or(can_follow))?;
    if body.has_debug_users(inst) {
        let is_in_target = |id: &_| body.record_owner(*id).is_some_and(|owner| body.block_of(owner) == target);
        let still_true: SmallVec<[_; 2]> =
            body.debug_users(inst).into_iter().filter(is_in_target).map(|id| (id, body.record(id).clone())).collect();
        f.salvage_records(inst);
        still_true.into_iter().for_each(|(id, original)| f.body.update_record(id, |record| *record = original));
    }
    f.sink(inst, position, Keep::SAME_RUNS);
    for index in 0..f.body.operands(inst).len() {
        f.body.touch(f.body.operand(inst, index));
    }
    Some(inst.into())
}
