//! The loop passes.

mod deletion;
mod duplicate;
mod expander;
mod idiom;
mod indvars;
mod rotate;
mod rounds;
mod size;
mod unroll;
mod unswitch;

use hone_edit::loops::{lcssa, loop_simplify};
use hone_edit::{Pass, Run};
use hone_ir::{Const, Value};

pub const PASSES: &[Pass] = &[
    Pass::new("indvars", |_| Ok(Run::function(indvars::indvars))).on_loops(),
    Pass::new("lcssa", |_| Ok(Run::function(lcssa))),
    Pass::new("loop-deletion", |_| Ok(Run::function(deletion::loop_deletion))).on_loops(),
    Pass::new("loop-idiom", |_| Ok(Run::function(idiom::loop_idiom))).on_loops(),
    Pass::new("loop-rotate", |parameters| {
        rotate::Options::parse(parameters).map(|options| Run::function(move |f| rotate::loop_rotate(f, &options)))
    })
    .with_parameters("[no-]header-duplication;[no-]prepare-for-lto")
    .on_loops(),
    Pass::new("loop-simplify", |_| Ok(Run::function(loop_simplify))),
    Pass::new("loop-unroll", |parameters| {
        unroll::Options::parse(parameters).map(|options| Run::function(move |f| unroll::loop_unroll(f, &options)))
    })
    .with_parameters(
        "O0;O1;O2;O3;full-unroll-max=N;[no-]partial;[no-]peeling;no-profile-peeling;[no-]runtime;[no-]upperbound",
    ),
    Pass::new("loop-unroll-full", |_| Ok(Run::function(|f| unroll::loop_unroll(f, &unroll::Options::FULL)))).on_loops(),
    Pass::new("simple-loop-unswitch", |parameters| {
        unswitch::Options::parse(parameters).map(|options| Run::function(move |f| unswitch::loop_unswitch(f, &options)))
    })
    .with_parameters("[no-]trivial;[no-]nontrivial")
    .on_loops(),
];

/// The name in a pass's parameter, and whether it comes without `no-`.
fn as_switch(parameter: &str) -> (&str, bool) {
    parameter.strip_prefix("no-").map_or((parameter, true), |name| (name, false))
}

fn truth(outcome: bool) -> Value {
    Const::bool(outcome).into()
}
