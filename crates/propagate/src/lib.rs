//! Passes that carry what is known of values along the control flow.

mod correlated;
mod exits;
mod lower;
mod reassociate;
mod sccp;
mod strengthen;
mod tail_calls;
mod threading;

use hone_edit::{Pass, Run};

use crate::correlated::correlated_propagation;
use crate::lower::{lower_constant_intrinsics, lower_expect, lower_known_sizes};
use crate::reassociate::reassociate;
use crate::sccp::{ipsccp, sccp};
use crate::tail_calls::tail_call_elimination;
use crate::threading::jump_threading;

pub const PASSES: &[Pass] = &[
    Pass::new("correlated-propagation", |_| Ok(Run::function(correlated_propagation))),
    Pass::new("ipsccp", |parameters| match parameters.iter().find(|&&parameter| parameter != "no-func-spec") {
        Some(other) => Err(format!("'{other}' is not supported: ipsccp specializes no function")),
        None => Ok(Run::module(ipsccp)),
    })
    .with_parameters("no-func-spec"),
    Pass::new("jump-threading", |_| Ok(Run::function(jump_threading))),
    Pass::new("lower-constant-intrinsics", |_| Ok(Run::function(lower_constant_intrinsics))),
    Pass::new("lower-expect", |_| Ok(Run::function(lower_expect))),
    Pass::new("lower-known-sizes", |_| Ok(Run::function(lower_known_sizes))),
    Pass::new("reassociate", |_| Ok(Run::function(reassociate))),
    Pass::new("sccp", |_| Ok(Run::function(sccp))),
    Pass::new("tailcallelim", |_| Ok(Run::function(tail_call_elimination))),
];
