//! Passes that carry what is known of values along the control flow.

mod constraints;
mod correlated;
mod exits;
mod lower;
mod reassociate;
mod sccp;
mod strengthen;
mod tail_calls;
mod threading;

use hone_edit::{Parameter, Parameters, Pass, Run};

use crate::constraints::constraint_elimination;
use crate::correlated::correlated_propagation;
use crate::lower::{lower_constant_intrinsics, lower_expect, lower_known_sizes};
use crate::reassociate::reassociate;
use crate::sccp::{ipsccp, sccp, specialize};
use crate::tail_calls::tail_call_elimination;
use crate::threading::jump_threading;

/// Whether it specializes functions.
const IPSCCP_PARAMETERS: Parameters<bool> = Parameters {
    defaults: || false,
    list: &[Parameter::Switch("func-spec", |specializes| specializes)],
    build: |specializes| {
        Run::module(move |module| {
            ipsccp(module);
            if specializes {
                specialize(module);
            }
        })
    },
};

pub const PASSES: &[Pass] = &[
    Pass::new("constraint-elimination", || Run::function(constraint_elimination)),
    Pass::new("correlated-propagation", || Run::function(correlated_propagation)),
    Pass::with_parameters("ipsccp", &IPSCCP_PARAMETERS),
    Pass::new("jump-threading", || Run::function(jump_threading)),
    Pass::new("lower-constant-intrinsics", || Run::function(lower_constant_intrinsics)),
    Pass::new("lower-expect", || Run::function(lower_expect)),
    Pass::new("lower-known-sizes", || Run::function(lower_known_sizes)),
    Pass::new("reassociate", || Run::function(reassociate)),
    Pass::new("sccp", || Run::function(sccp)),
    Pass::new("tailcallelim", || Run::function(tail_call_elimination)),
];
