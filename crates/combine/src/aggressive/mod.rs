//! `aggressive-instcombine`: idioms that take too long a search to try after every change, and that seldom appear late.

mod adjacent;
mod bit_counts;
mod bit_tests;
mod funnel;

use hone_edit::Function;
use hone_ir::{BinaryOp, CastOp, Inst, Op, Value};

use crate::cast::retype;

type Fold = fn(&mut Function, Inst) -> Option<Value>;

fn folds_of(op: Op) -> &'static [(&'static str, Fold)] {
    match op {
        Op::Binary(BinaryOp::Or) => &[("wide loads", adjacent::merge_loads)],
        Op::Binary(BinaryOp::And) => &[("population counts", bit_counts::ones), ("bit tests", bit_tests::combine)],
        Op::Binary(BinaryOp::LShr | BinaryOp::Add) => &[("population counts", bit_counts::ones)],
        Op::Cast(CastOp::Trunc) => &[("narrowed expressions", retype::narrow_shared)],
        Op::Load(_) => &[("counts of trailing zeros", bit_counts::trailing_zeros)],
        Op::Phi => &[("funnel shifts", funnel::combine)],
        _ => &[],
    }
}

pub(crate) fn aggressive_instcombine(f: &mut Function) {
    let mut insts = Vec::new();
    // Unreachable code may hold cycles of operands. Users come first, so an idiom is met at its root.
    for block in f.body.reverse_post_order().into_iter().rev() {
        adjacent::merge_stores(f, block);
        insts.extend(f.body.insts_backwards(block).filter(|&inst| !folds_of(f.body.op(inst)).is_empty()));
        for inst in insts.drain(..) {
            if f.body.is_placed(inst)
                && let Some((name, new)) =
                    folds_of(f.body.op(inst)).iter().find_map(|&(name, fold)| Some((name, fold(f, inst)?)))
            {
                f.body.replace_all_uses(inst, new);
                f.erase_if_dead(inst);
                f.count(name);
            }
        }
    }
}
