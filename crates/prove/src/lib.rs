//! Proofs that one computation refines another, by z3 in a child process.
//!
//! `semantics` says what each operation means and knows nothing of rules. `rules` builds and decides their queries,
//! and `ir` those of whole functions. `rewrites` cuts single rewrites out of functions, for `ir`.

mod concrete;
mod integers;
mod ir;
mod ledger;
mod rewrites;
mod rules;
mod semantics;
mod smt;
mod solver;

pub use ir::{ProofLimits, Side, Validation, validate};
pub use ledger::{Entry, Ledger};
pub use rewrites::{Judgement, Outcome, Rewrite, Shape, Shapes};
pub use rules::{Effort, Verdict, fingerprint, prove, try_samples};
pub use solver::{Solver, Solvers};
