//! Function passes that clean up what a front end writes: stack slots, dead code and control flow.

mod dce;
mod lower;
mod mem2reg;
mod rounds;
mod simplify_cfg;
mod sroa;
mod ssa;

use hone_edit::{Pass, Run};

use crate::dce::dce;
use crate::mem2reg::mem2reg;

pub const PASSES: &[Pass] = &[
    Pass::new("dce", || Run::function(dce)),
    Pass::new("instnamer", || Run::function(lower::name_values)),
    Pass::new("lower-switch", || Run::function(lower::lower_switch)),
    Pass::new("mem2reg", || Run::function(mem2reg)),
    Pass::new("mergereturn", || Run::function(lower::merge_returns)),
    Pass::new("reg2mem", || Run::function(lower::registers_to_memory)),
    Pass::with_parameters("simplifycfg", &simplify_cfg::PARAMETERS),
    Pass::with_parameters("sroa", &sroa::PARAMETERS),
];
