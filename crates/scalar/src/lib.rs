//! Function passes that clean up what a front end writes: stack slots, dead code and control flow.

mod assumptions;
mod atomics;
mod bdce;
mod critical_edges;
mod dce;
mod div_rem_pairs;
mod infer_address_spaces;
mod infer_alignment;
mod lower;
mod mem2reg;
mod rounds;
mod scalarizer;
mod simplify_cfg;
mod sink;
mod sroa;
mod ssa;
mod type_tests;

use hone_edit::{Pass, Run};

use crate::dce::dce;
use crate::mem2reg::mem2reg;

pub const PASSES: &[Pass] = &[
    Pass::new("bdce", || Run::function(bdce::bdce)),
    Pass::new("break-crit-edges", || Run::function(critical_edges::break_critical_edges)),
    Pass::new("dce", || Run::function(dce)),
    Pass::new("drop-type-tests", || Run::Function(Box::new(type_tests::drop_type_tests))).required(),
    Pass::new("drop-unnecessary-assumes", || Run::function(assumptions::drop_unnecessary_assumes)),
    Pass::new("div-rem-pairs", || Run::function(div_rem_pairs::div_rem_pairs)),
    Pass::new("infer-address-spaces", || Run::function(infer_address_spaces::infer_address_spaces)),
    Pass::new("infer-alignment", || Run::function(infer_alignment::infer_alignment)),
    Pass::new("instnamer", || Run::function(lower::name_values)),
    Pass::new("lower-atomic", || Run::function(atomics::lower_atomics)).required(),
    Pass::new("lower-invoke", || Run::function(lower::lower_invokes)).required(),
    Pass::new("lower-switch", || Run::function(lower::lower_switch)),
    Pass::new("mem2reg", || Run::function(mem2reg)),
    Pass::new("mergereturn", || Run::function(lower::merge_returns)),
    Pass::new("reg2mem", || Run::function(lower::registers_to_memory)).spilling_addresses(),
    Pass::with_parameters("scalarizer", &scalarizer::PARAMETERS),
    Pass::with_parameters("simplifycfg", &simplify_cfg::PARAMETERS),
    Pass::new("sink", || Run::function(sink::sink)),
    Pass::with_parameters("sroa", &sroa::PARAMETERS),
];
