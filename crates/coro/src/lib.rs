//! The switched-resume lowering of coroutines, which C++ uses. `docs/coroutines.md` describes it.

mod abi;
mod cleanup;
mod early;
mod elide;
mod handles;
mod intrinsics;
mod outcomes;
mod split;
mod unwinding;

use hone_edit::{Parameter, Parameters, Pass, Run};

pub use crate::intrinsics::has_coroutines;

/// Whether slots with disjoint lifetimes share a field.
const SPLIT_PARAMETERS: Parameters<bool> = Parameters {
    defaults: || false,
    list: &[Parameter::Word("reuse-storage", |shares| *shares = true)],
    build: |shares| Run::Function(Box::new(move |f| split::split(f, shares))),
};

pub const PASSES: &[Pass] = &[
    Pass::new("coro-annotation-elide", || Run::function(elide::elide_annotated)),
    Pass::new("coro-cleanup", || Run::Module(Box::new(cleanup::lower))).required(),
    Pass::new("coro-early", || Run::Module(Box::new(early::lower))).required(),
    Pass::new("coro-elide", || Run::function(elide::elide)),
    Pass::with_parameters("coro-split", &SPLIT_PARAMETERS).required().spilling_addresses(),
];
