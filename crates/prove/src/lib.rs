//! Proofs that one computation refines another, by z3 in a child process.
//!
//! `semantics` says what each operation means and knows nothing of rules. `rules` builds and decides their queries,
//! and `ir` those of whole functions.

mod concrete;
mod ir;
mod ledger;
mod rules;
mod semantics;
mod smt;
mod solver;

pub use ir::{ProofLimits, Side, Validation, validate};
pub use ledger::{Entry, Ledger};
pub use rules::{Effort, Verdict, fingerprint, prove, try_samples};
pub use solver::{Solver, Solvers};
