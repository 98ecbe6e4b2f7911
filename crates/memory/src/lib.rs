//! Passes that reason about memory, on one memory SSA form.

mod adce;
mod bulk;
mod dse;
mod gvn;
mod interference;
mod key;
mod licm;
mod memcpyopt;
mod speculate;
mod visibility;

use hone_edit::{Pass, Run};

use crate::adce::adce;
use crate::dse::dse;
use crate::memcpyopt::memcpyopt;

pub const PASSES: &[Pass] = &[
    Pass::new("adce", || Run::function(adce)),
    Pass::new("dse", || Run::function(dse)),
    Pass::with_parameters("early-cse", &gvn::EARLY_CSE_PARAMETERS),
    Pass::with_parameters("gvn", &gvn::PARAMETERS),
    Pass::with_parameters("licm", &licm::PARAMETERS).one_at_most().on_loops(),
    Pass::new("memcpyopt", || Run::function(memcpyopt)),
];
