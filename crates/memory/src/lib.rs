//! Passes that reason about memory, on one memory SSA form.

mod adce;
mod bulk;
mod dse;
pub mod gvn;
mod memcpyopt;
mod speculate;
mod ssa;
mod visibility;

pub use adce::adce;
pub use dse::dse;
pub use gvn::gvn;
use hone_edit::{Pass, Run};
pub use memcpyopt::memcpyopt;

pub const PASSES: &[Pass] = &[
    Pass::new("adce", |_| Ok(Run::function(adce))),
    Pass::new("dse", |_| Ok(Run::function(dse))),
    Pass::new("early-cse", |parameters| {
        gvn::Options::parse_early(parameters).map(|options| Run::function(move |f| gvn(f, &options)))
    })
    .with_parameters("memssa"),
    Pass::new("gvn", |parameters| {
        gvn::Options::parse(parameters).map(|options| Run::function(move |f| gvn(f, &options)))
    })
    .with_parameters("[no-]pre;[no-]load-pre;[no-]split-backedge-load-pre;[no-]memdep;[no-]memoryssa"),
    Pass::new("memcpyopt", |_| Ok(Run::function(memcpyopt))),
];
