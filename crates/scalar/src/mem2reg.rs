//! `mem2reg`: turns the stack slots that are only loaded and stored whole into SSA values.

use hone_edit::Function;
use hone_ir::{Inst, Op};

use crate::ssa::Promotion;

/// Promoting a slot that holds the address of another frees that one for the next round.
pub(crate) const MAX_ROUNDS: usize = 16;

pub(crate) fn entry_allocas(f: &Function) -> Vec<Inst> {
    f.body.insts(f.body.entry()).filter(|&inst| matches!(f.body.op(inst), Op::Alloca { .. })).collect()
}

pub fn mem2reg(f: &mut Function) {
    let mut allocas = entry_allocas(f);
    for _ in 0..MAX_ROUNDS {
        let mut promotion = Promotion::default();
        allocas.retain(|&alloca| !promotion.add_slot(f, alloca));
        if !promotion.run(f) {
            break;
        }
    }
}
