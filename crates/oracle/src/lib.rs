//! The judges of passes that are written as code: an interpreter that compares a module before and after, and
//! generators of modules to give it.
//!
//! The interpreter shares with hone its integers, its floats and its knowledge of which calls are of library functions,
//! but neither the constant folder nor any other analysis.

mod compare;
mod convergence;
mod generate;
mod interpret;
mod kernels;
mod pipelines;
mod tool;

pub use compare::{Comparison, Verdict, compare, run_main, tabulate};
pub use generate::generate;
pub use kernels::{Runner, Share, Tally, Target, Trial};
pub use pipelines::{checkable_passes, random_pipeline, vectorizing_pipeline};
pub use tool::{Tool, limited, pipe};
