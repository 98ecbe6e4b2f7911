//! `dce`: erases instructions that have no uses and no effects.
//!
//! ```llvm
//! %x = load i32, ptr %p
//! %y = add i32 %x, 1      =>    (nothing)
//! ```
//!
//! To erase one may leave its operands unused, and they go too. Phis that only use each other are for `adce`.

use hone_edit::Function;
use hone_ir::Inst;

pub fn dce(f: &mut Function) {
    let dead: Vec<Inst> = f.body.all_insts().filter(|&inst| f.is_dead(inst)).collect();
    for inst in dead {
        if f.erase_if_dead(inst) {
            f.count("dead trees erased");
        }
    }
}
