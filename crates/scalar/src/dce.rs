//! `dce`: erases instructions that have no uses and no effects.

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
