//! Function passes that clean up what a front end writes: stack slots, dead code and control flow.

mod dce;
mod lower;
mod mem2reg;
mod simplify_cfg;
mod sroa;
mod ssa;

use hone_edit::{Pass, Run};

use crate::dce::dce;
use crate::mem2reg::mem2reg;
use crate::simplify_cfg::simplify_cfg;
use crate::sroa::sroa;

pub const PASSES: &[Pass] = &[
    Pass::new("dce", |_| Ok(Run::function(dce))),
    Pass::new("instnamer", |_| Ok(Run::function(lower::name_values))),
    Pass::new("lower-switch", |_| Ok(Run::function(lower::lower_switch))),
    Pass::new("mem2reg", |_| Ok(Run::function(mem2reg))),
    Pass::new("mergereturn", |_| Ok(Run::function(lower::merge_returns))),
    Pass::new("reg2mem", |_| Ok(Run::function(lower::registers_to_memory))),
    Pass::new("simplifycfg", |parameters| {
        simplify_cfg::Options::parse(parameters).map(|options| Run::function(move |f| simplify_cfg(f, &options)))
    })
    .with_parameters(
        "[no-]speculate-blocks;[no-]simplify-cond-branch;[no-]forward-switch-cond;[no-]switch-range-to-icmp;\
        [no-]switch-to-arithmetic;[no-]switch-to-lookup;[no-]keep-loops;[no-]hoist-common-insts;\
        [no-]hoist-loads-stores-with-cond-faulting;[no-]sink-common-insts;[no-]speculate-unpredictables;\
        bonus-inst-threshold=N",
    ),
    Pass::new("sroa", |parameters| {
        sroa::Options::parse(parameters).map(|options| Run::function(move |f| sroa(f, &options)))
    })
    .with_parameters("preserve-cfg;modify-cfg;keep-copies"),
];
