//! The parameters of `gvn` and `early-cse`.

use hone_edit::{Parameter, Parameters, Run};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// One sweep that keeps the CFG and makes no phis.
    pub is_early: bool,
    /// Whether a load or call may be matched with one beyond a write that cannot affect it.
    pub looks_past_writes: bool,
    /// Whether an operation may be copied to the one predecessor that lacks it.
    pub pre: bool,
    /// The same for a load.
    pub load_pre: bool,
    pub splits_back_edges: bool,
}

impl Options {
    pub const GVN: Options =
        Options { is_early: false, looks_past_writes: true, pre: true, load_pre: true, splits_back_edges: false };
    pub const EARLY: Options =
        Options { is_early: true, looks_past_writes: false, pre: false, load_pre: false, splits_back_edges: false };
}

/// LLVM has two analyses that look past writes. hone has one, which either switch turns on.
pub struct Request {
    options: Options,
    memdep: bool,
    memory_ssa: bool,
}

pub const PARAMETERS: Parameters<Request> = Parameters {
    defaults: || Request { options: Options::GVN, memdep: true, memory_ssa: false },
    list: &[
        Parameter::Switch("pre", |request| &mut request.options.pre),
        Parameter::Switch("load-pre", |request| &mut request.options.load_pre),
        Parameter::Switch("split-backedge-load-pre", |request| &mut request.options.splits_back_edges),
        Parameter::Switch("memdep", |request| &mut request.memdep),
        Parameter::Switch("memoryssa", |request| &mut request.memory_ssa),
    ],
    build: |request| run(Options { looks_past_writes: request.memdep || request.memory_ssa, ..request.options }),
};

pub const EARLY_CSE_PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options::EARLY,
    list: &[Parameter::Word("memssa", |options| options.looks_past_writes = true)],
    build: run,
};

fn run(options: Options) -> Run {
    Run::function(move |f| super::gvn(f, &options))
}
