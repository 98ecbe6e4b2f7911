//! The loop passes.

mod deletion;
mod duplicate;
mod heat;
mod idiom;
mod indvars;
mod load_elimination;
mod rotate;
mod rounds;
mod size;
mod unroll;
mod unswitch;

use hone_edit::loops::{lcssa, loop_simplify};
use hone_edit::{Pass, Run};
use hone_ir::{Const, Value};

pub const PASSES: &[Pass] = &[
    Pass::new("indvars", || Run::function(indvars::indvars)).on_loops(),
    Pass::new("lcssa", || Run::function(lcssa)),
    Pass::new("loop-deletion", || Run::function(deletion::loop_deletion)).on_loops(),
    Pass::new("loop-idiom", || Run::function(idiom::loop_idiom)).on_loops(),
    Pass::new("loop-load-elim", || Run::function(load_elimination::loop_load_elim)),
    Pass::with_parameters("loop-rotate", &rotate::PARAMETERS).on_loops(),
    Pass::new("loop-simplify", || Run::function(loop_simplify)),
    Pass::with_parameters("loop-unroll", &unroll::PARAMETERS),
    Pass::with_parameters("loop-unroll-full", &unroll::FULL_PARAMETERS).on_loops(),
    Pass::new("loop-unroll-tiny", || Run::function(unroll::loop_unroll_tiny)).on_loops(),
    Pass::with_parameters("simple-loop-unswitch", &unswitch::PARAMETERS).on_loops(),
];

fn truth(outcome: bool) -> Value {
    Const::bool(outcome).into()
}
