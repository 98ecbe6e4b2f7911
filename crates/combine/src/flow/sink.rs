//! Moves an instruction into the one block that needs it.
//!
//! ```llvm
//!   %sum = add %x, %y
//!   br %c, %then, %else        br %c, %then, %else
//! then:                  =>  then:
//!   ret %sum                   ret (add %x, %y)
//! ```

use hone_edit::{Function, require};
use hone_ir::{Inst, Value};

use super::following;

/// An instruction with more uses stays where it is.
const MAX_USES: usize = 32;

/// How many instructions a load may be moved past.
const MAX_SCAN: usize = 32;

pub(crate) fn sink(f: &mut Function, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let block = body.block_of(inst);
    let mut uses = body.uses(inst);
    let target = body.use_block(uses.next()?);
    require(target != block)?;
    require(uses.by_ref().take(MAX_USES).all(|used| body.use_block(used) == target) && uses.next().is_none())?;
    drop(uses);
    // Either way the instruction runs no more often than before.
    let is_next = body.unique_predecessor(target) == Some(block);
    // Blocks that will be merged are one place already, and moving values apart from their operands costs registers.
    require(!is_next || body.successors(block).nth(1).is_some())?;
    require(is_next || body.successors(target).next().is_none() && f.cached_dominators()?.is_reachable(target))?;
    require(f.legality().can_sink(inst, target))?;
    if f.module.may_read(body, inst) {
        let stays_the_same =
            following(f, inst).enumerate().all(|(count, later)| count < MAX_SCAN && !f.module.may_write(body, later));
        require(is_next && stays_the_same)?;
    }
    f.sink_into(inst, target)?;
    for index in 0..f.body.operands(inst).len() {
        f.body.touch(f.body.operand(inst, index));
    }
    Some(inst.into())
}
