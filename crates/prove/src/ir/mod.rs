//! Translation validation: whether one function refines another.
//!
//! Both are executed symbolically, on the semantics that rules are proved with. What the model leaves out is either
//! refused at once, or recorded as a condition under which the run is not modelled, which a proof must rule out.

mod calls;
mod counterexample;
mod execute;
mod intrinsics;
mod library;
mod memory;
mod operations;
mod refine;
mod shared;
mod undef;

use std::{fmt, io};

use hone_ir::{Body, GlobalId, Module};

pub(crate) use self::counterexample::has_undef_argument;
pub(crate) use self::memory::PROMISES;
pub(crate) use self::refine::{OUT_OF_STEPS, can_run};
use crate::Solver;
use crate::semantics::Value;
use crate::smt::Term;

/// A function, whose body may be on loan from its module. Both sides of a proof share a context.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub body: &'a Body,
}

#[derive(Clone, Copy, Debug)]
pub struct ProofLimits {
    /// How many times in all a run may go back to the start of a loop.
    pub iterations: u32,
    /// The solver's limit for each query; its steps do not depend on the machine.
    pub steps: u32,
}

impl Default for ProofLimits {
    fn default() -> ProofLimits {
        ProofLimits { iterations: 4, steps: 5_000_000 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Validation {
    Proved,
    ProvedToIterations(u32),
    /// With the inputs and both results, in words.
    Wrong(String),
    NotProved(String),
}

/// What the model has no place for.
struct Unmodelled(String);

type Model<T> = Result<T, Unmodelled>;

fn unmodelled<T>(what: impl fmt::Display) -> Model<T> {
    Err(Unmodelled(format!("{what} is not modelled")))
}

/// A value of any type, as its scalars in order.
#[derive(Clone, Default)]
struct Symbolic {
    lanes: Vec<Value>,
    /// The variables in it that stand for undef, and are new at each use.
    undefs: Vec<Term>,
}

pub fn validate(
    solver: &mut Solver,
    source: Side<'_>,
    target: Side<'_>,
    limits: ProofLimits,
) -> io::Result<Validation> {
    // Without undef inputs the question is easier, and a counterexample easier to read.
    let plain = refine::decide(solver, [source, target], limits, &[])?;
    if !matches!(plain, Validation::Proved | Validation::ProvedToIterations(_)) {
        return Ok(plain);
    }
    match undef::arguments_that_matter([source, target], limits.iterations) {
        Err(Unmodelled(reason)) => Ok(Validation::NotProved(reason)),
        Ok(arguments) if arguments.is_empty() => Ok(plain),
        Ok(arguments) => refine::decide(solver, [source, target], limits, &arguments),
    }
}
