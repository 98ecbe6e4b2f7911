//! Passes that carry what is known of values along the control flow.

mod constraints;
mod correlated;
mod evidence;
mod exits;
mod lower;
mod reassociate;
mod sccp;
mod strengthen;
mod tail_calls;
mod threading;

use hone_edit::{Function, Parameter, Parameters, Pass, Run};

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

const SCCP_PARAMETERS: Parameters<bool> = Parameters {
    defaults: || false,
    list: &[Parameter::Switch("on-evidence", |needs_evidence| needs_evidence)],
    build: |needs_evidence| gated(sccp, needs_evidence.then_some(evidence::has_nonlinear_recurrence)),
};

const CONSTRAINT_PARAMETERS: Parameters<bool> = Parameters {
    defaults: || false,
    list: &[Parameter::Switch("on-evidence", |needs_evidence| needs_evidence)],
    build: |needs_evidence| gated(constraint_elimination, needs_evidence.then_some(evidence::has_checks)),
};

fn gated(pass: fn(&mut Function), evidence: Option<fn(&Function) -> bool>) -> Run {
    Run::function(move |f| {
        if evidence.is_none_or(|is_found| is_found(f)) {
            pass(f);
        }
    })
}

pub const PASSES: &[Pass] = &[
    Pass::with_parameters("constraint-elimination", &CONSTRAINT_PARAMETERS),
    Pass::new("correlated-propagation", || Run::function(correlated_propagation)),
    Pass::with_parameters("ipsccp", &IPSCCP_PARAMETERS),
    Pass::new("jump-threading", || Run::function(jump_threading)),
    Pass::new("lower-constant-intrinsics", || Run::function(lower_constant_intrinsics)),
    Pass::new("lower-expect", || Run::function(lower_expect)),
    Pass::new("lower-known-sizes", || Run::function(lower_known_sizes)),
    Pass::new("reassociate", || Run::function(reassociate)),
    Pass::with_parameters("sccp", &SCCP_PARAMETERS),
    Pass::new("tailcallelim", || Run::function(tail_call_elimination)),
];
