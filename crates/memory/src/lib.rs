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
use crate::gvn::gvn;
use crate::licm::licm;
use crate::memcpyopt::memcpyopt;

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
    Pass::new("licm", |parameters| {
        let may_speculate = match parameters {
            [] | ["allowspeculation"] => true,
            ["no-allowspeculation"] => false,
            _ => return Err(format!("unknown parameters '{}'", parameters.join(";"))),
        };
        Ok(Run::function(move |f| licm(f, may_speculate)))
    })
    .with_parameters("[no-]allowspeculation")
    .on_loops(),
    Pass::new("memcpyopt", |_| Ok(Run::function(memcpyopt))),
];
