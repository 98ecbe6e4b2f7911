//! Passes that reason about memory, on one memory SSA form.

mod bulk;
pub mod gvn;
mod speculate;
mod ssa;

pub use gvn::gvn;
use hone_edit::{Pass, Run};

pub const PASSES: &[Pass] = &[
    Pass::new("early-cse", |parameters| {
        gvn::Options::parse_early(parameters).map(|options| Run::function(move |f| gvn(f, &options)))
    })
    .with_parameters("memssa"),
    Pass::new("gvn", |parameters| {
        gvn::Options::parse(parameters).map(|options| Run::function(move |f| gvn(f, &options)))
    })
    .with_parameters("[no-]pre;[no-]load-pre;[no-]split-backedge-load-pre;[no-]memdep;[no-]memoryssa"),
];
