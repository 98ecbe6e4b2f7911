//! What a proof is given, and what it finds.

use std::fmt;

use crate::Progress;

/// How hard a proof tries. Only the feature `proofs` can make one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProofOptions {
    /// How many times in all a run may go back to the start of a loop.
    pub iterations: u32,
    /// The solver's limit for each query; its steps do not depend on the machine.
    pub steps: u32,
    /// Is told how far [`Module::prove_refines`](crate::Module::prove_refines) is.
    pub progress: Option<Progress>,
}

#[cfg(feature = "proofs")]
impl Default for ProofOptions {
    fn default() -> ProofOptions {
        let limits = hone_prove::ProofLimits::default();
        ProofOptions { iterations: limits.iterations, steps: limits.steps, progress: None }
    }
}

#[cfg(feature = "proofs")]
impl ProofOptions {
    pub(crate) fn limits(&self) -> hone_prove::ProofLimits {
        // To z3, a limit of 0 is none.
        hone_prove::ProofLimits { iterations: self.iterations, steps: self.steps.max(1) }
    }
}

/// Whether one function refines another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validation {
    /// For all inputs.
    Proved,
    /// For all runs that go back to the start of a loop at most this many times.
    ProvedToIterations(u32),
    /// With the inputs and both results, in words.
    Wrong(String),
    /// With the reason.
    NotProved(String),
}

#[cfg(feature = "proofs")]
impl Validation {
    /// The prover's own type is free to change, and this one is not.
    pub(crate) fn of(verdict: hone_prove::Validation) -> Validation {
        match verdict {
            hone_prove::Validation::Proved => Validation::Proved,
            hone_prove::Validation::ProvedToIterations(count) => Validation::ProvedToIterations(count),
            hone_prove::Validation::Wrong(words) => Validation::Wrong(words),
            hone_prove::Validation::NotProved(reason) => Validation::NotProved(reason),
        }
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Validation::Proved => write!(f, "proved"),
            Validation::ProvedToIterations(count) => write!(f, "proved to {count} iterations"),
            Validation::Wrong(words) => write!(f, "wrong:\n  {}", words.replace('\n', "\n  ")),
            Validation::NotProved(reason) => write!(f, "not proved: {reason}"),
        }
    }
}
