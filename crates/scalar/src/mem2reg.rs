//! `mem2reg`: turns the stack slots that are only loaded and stored whole into SSA values.
//!
//! ```llvm
//! %slot = alloca i32
//! a: store i32 1, ptr %slot; br %join
//! b: store i32 2, ptr %slot; br %join    =>    join: %x = phi [1, %a], [2, %b]
//! join: %x = load i32, ptr %slot
//! ```
//!
//! The address goes nowhere else, so a load reads what the last store on its path wrote, or undef if there was none.
//! [`crate::ssa`] finds those stores and places the phis.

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
