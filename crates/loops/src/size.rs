//! The size of code in loops.

use hone_edit::{CostKind, Function};
use hone_ir::{Block, Body, Inst, Op};

/// How many users of an address are looked at.
const MAX_USERS: usize = 4;

/// About how many machine instructions some blocks take.
pub fn of_blocks(f: &Function<'_>, blocks: &[Block]) -> u64 {
    blocks.iter().flat_map(|&block| f.body.insts(block)).map(|inst| of_inst(f, inst)).sum()
}

pub fn of_inst(f: &Function<'_>, inst: Inst) -> u64 {
    if is_addressing_mode(f.body, inst) { 0 } else { f.costs().of_inst(f.body, inst, CostKind::Size).into() }
}

/// Whether an address with one variable index serves only accesses, into which strength reduction will fold it.
fn is_addressing_mode(body: &Body, inst: Inst) -> bool {
    let (Op::Gep(_), [_, indices @ ..]) = body.def(inst) else { return false };
    let variables = indices.iter().filter(|index| !index.is_const()).count();
    variables == 1 && body.users(inst).take(MAX_USERS).all(|user| body.op(user).access().is_some())
}

/// Whether an instruction calls a function, which may yet be inlined, and not an intrinsic.
pub fn is_real_call(body: &Body, inst: Inst) -> bool {
    body.op(inst).call_site().is_some() && body.intrinsic(inst).is_none()
}
