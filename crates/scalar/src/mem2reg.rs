//! `mem2reg`: turns the stack slots that are only loaded and stored whole into SSA values.

use hone_edit::Function;

use crate::rounds::{Next, Rounds, entry_allocas};

pub fn mem2reg(f: &mut Function) {
    let (mut rounds, mut allocas) = (Rounds::default(), entry_allocas(f));
    loop {
        allocas.retain(|&alloca| !rounds.promotion.add_slot(f, alloca));
        match rounds.finish(f) {
            Next::None => return,
            Next::All => {}
            Next::Only(freed) => allocas = freed,
        }
    }
}
