//! `sccp` and `ipsccp`: assume that nothing runs and that every value is constant, until shown otherwise.
//!
//! ```llvm
//! loop: %x = phi [1, %entry], [%y, %latch]
//!       br (icmp ne %x, 1), %reset, %latch       =>    %x and %y are 1, and %reset goes
//! latch: %y = phi [%x, %loop], [2, %reset]
//! ```
//!
//! What the [`solver`] knows of a value only ever widens: from nothing to a constant, a range, and anything. Once no
//! instruction that can run widens any more, each follows from its operands, so the first to break it cannot exist.
//! `ipsccp` also follows arguments, results and variables [`across`] functions.

mod across;
mod cell;
mod solver;
mod specialize;
mod survey;

pub use across::ipsccp;
use hone_analysis::lvi::Lattice;
use hone_edit::{Function, cfg};
use hone_ir::{Inst, Op, Type};
use solver::Solver;
pub use specialize::specialize;

use crate::exits::{Exits, chooser, exits, restrict};
use crate::strengthen;

pub fn sccp(f: &mut Function) {
    let mut solver = Solver::new(f);
    solver.enter_from_anywhere(f);
    solver.solve(f, &mut |_, _, _| None);
    rewrite(f, &solver);
}

/// Puts what the solver found into the code.
fn rewrite(f: &mut Function, solver: &Solver) {
    let entry = f.body.entry();
    let mut terminators: Vec<(Inst, Exits)> = Vec::new();
    // Users come first, while the operands and tests that tell of them are still there.
    for &block in solver.blocks().iter().rev().filter(|&&block| solver.is_reached(block)) {
        let mut next = f.body.last(block);
        while let Some(inst) = next {
            next = f.body.prev(inst);
            if let Some(tested) = chooser(f, inst) {
                terminators.push((inst, exits(f, inst, &solver.at(f, tested, inst))));
            } else if f.body.ty(inst) != Type::VOID {
                rewrite_result(f, solver, inst);
            }
        }
    }
    for arg in f.body.args().filter(|_| solver.is_reached(entry)) {
        if let Some(constant) = solver.known(arg).constant(f.ctx, f.body.ty(arg)) {
            f.body.replace_all_uses(arg, constant);
        }
    }
    let version = f.body.cfg_version();
    for (last, exits) in &terminators {
        restrict(f, *last, exits);
    }
    if !solver.is_reached(entry) {
        cfg::make_unreachable(f.body, f.body.first(entry).expect("a block has a terminator"));
    }
    if version != f.body.cfg_version() || solver.blocks().len() < f.body.block_count() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

fn rewrite_result(f: &mut Function, solver: &Solver, inst: Inst) {
    let known = solver.known(inst.into());
    if known.is_constant() {
        let is_bound = f.body.is_must_tail(inst);
        if let Some(constant) = known.constant(f.ctx, f.body.ty(inst)).filter(|_| !is_bound) {
            f.body.replace_all_uses(inst, constant);
            f.count("constants");
        }
        if f.is_dead(inst) || f.body.op(inst) == Op::Phi {
            f.erase(inst);
        }
    } else if let Some(inputs) = strengthen::inputs(f, inst) {
        let known: [Lattice; 2] = inputs.map(|input| solver.at(f, input, inst));
        strengthen::ranges(f, inputs, known).inspect(|ranges| strengthen::strengthen(f, inst, ranges));
    }
}
