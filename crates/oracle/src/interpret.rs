//! The reference interpreter.
//!
//! Where the semantics leaves a choice (undef, `freeze`, the bits of a NaN, the address of a stack slot), a run takes
//! one at random and grades what follows from it. A run of the source that acts on such a value is doubtful, and is
//! not judged. So a verdict of "wrong" rests on no guess.

mod addresses;
mod aliasing;
mod calls;
mod constants;
mod control;
mod datum;
mod floats;
mod inputs;
mod integers;
mod intrinsics;
mod jumps;
mod kernels;
mod memory;
mod operations;
mod progress;
mod promises;
mod threads;
mod vectors;
mod world;

use std::fmt;

use datum::{Datum, Grade, Scalar};
use hone_ir::{ApInt, Attachments, AttrList, Context, DataLayout, GlobalId, Map, Module, Set, Symbol};
pub(crate) use inputs::Setup;
use jumps::Landing;
pub(crate) use kernels::{Buffer, Call, Effect};
use memory::{Memory, ObjectId};
use threads::Threads;
pub(crate) use world::Trace;
use world::World;

use crate::convergence::{Calls, Instance};

/// Why execution does not go on with the next instruction.
#[derive(Debug)]
pub(crate) enum Stop {
    Undefined(&'static str),
    Unsupported(String),
    OutOfFuel,
    /// An exception is looking for a landing pad.
    Unwinding,
    /// A call of an unknown function never returned.
    Halted,
    /// A loop provably never ends.
    Endless,
    /// A `longjmp` is on its way to this landing, or else out of the function that is judged.
    Jumping(Option<usize>),
    /// The run departs from the trace that it must follow.
    Differs(String),
}

type Step<T> = Result<T, Stop>;

fn unsupported<T>(what: impl fmt::Display) -> Step<T> {
    Err(Stop::Unsupported(what.to_string()))
}

fn require(holds: bool, otherwise: &'static str) -> Step<()> {
    if holds { Ok(()) } else { Err(Stop::Undefined(otherwise)) }
}

fn random_bits(rng: &mut fastrand::Rng, width: u32) -> ApInt {
    ApInt::from_words(width, &(0..width.div_ceil(64)).map(|_| rng.u64(..)).collect::<Vec<_>>())
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Undefined(what) => write!(f, "undefined behaviour: {what}"),
            Stop::Unsupported(what) => write!(f, "not modelled: {what}"),
            Stop::OutOfFuel | Stop::Endless => write!(f, "it does not end"),
            Stop::Unwinding => write!(f, "it unwinds"),
            Stop::Jumping(_) => write!(f, "it leaves by longjmp"),
            Stop::Halted => write!(f, "a call never returns"),
            Stop::Differs(how) => write!(f, "{how}"),
        }
    }
}

/// One run of one function.
pub(crate) struct Machine<'a> {
    module: &'a Module,
    ctx: &'a Context,
    layout: &'a DataLayout,
    setup: &'a Setup,
    seed: u64,
    pub memory: Memory,
    world: World<'a>,
    threads: Threads<'a>,
    landings: Vec<Landing>,
    /// Of the innermost call, if it and all around it are convergent.
    instance: Option<Instance>,
    pub convergent_calls: Calls,
    /// The magnitudes of the results of float operations that may be regrouped.
    regroupable: Set<u128>,
    /// Makes the open choices.
    choices: fastrand::Rng,
    globals: Map<GlobalId, ObjectId>,
    labels: Map<(GlobalId, Symbol), ObjectId>,
    /// The functions that are running, the innermost last.
    stack: Vec<GlobalId>,
    pub fuel: u64,
    pub described_arguments: String,
    pub has_returned: bool,
    /// Whether a call has been taken for one of several in the trace that it may stand for.
    pub has_guessed: bool,
}

impl<'a> Machine<'a> {
    /// With a `trace`, the run must show its surroundings what the traced run did.
    pub fn new(module: &'a Module, setup: &'a Setup, seed: u64, fuel: u64, trace: Option<&'a Trace>) -> Machine<'a> {
        Machine {
            module,
            ctx: module.ctx(),
            layout: module.layout(),
            setup,
            seed,
            memory: Memory::default(),
            world: World::new(trace),
            threads: Threads::default(),
            landings: Vec::new(),
            instance: Some(Instance::default()),
            convergent_calls: Calls::new(),
            regroupable: Set::default(),
            choices: fastrand::Rng::with_seed(!seed ^ u64::from(trace.is_some())),
            globals: Map::default(),
            labels: Map::default(),
            stack: Vec::new(),
            fuel,
            described_arguments: String::new(),
            has_returned: false,
            has_guessed: false,
        }
    }

    pub fn run(&mut self, id: GlobalId) -> Step<Datum> {
        let (arguments, observed) = self.make_inputs(id)?;
        self.described_arguments = arguments.iter().map(Datum::to_string).collect::<Vec<_>>().join(", ");
        self.take_over()?;
        let (ending, result) = match self.call_defined(id, arguments, AttrList::EMPTY, Attachments::EMPTY) {
            Err(Stop::Unwinding) => ("unwind", Datum::NOTHING),
            Err(Stop::Jumping(_)) => ("longjmp", Datum::NOTHING),
            result => ("return", result?),
        };
        self.has_returned = ending == "return";
        self.finish(ending, result.clone(), observed)?;
        Ok(result)
    }

    /// The result of a function of integers, unless it is poison or open to choice.
    pub fn apply(&mut self, id: GlobalId, arguments: [ApInt; 2]) -> Step<Option<u64>> {
        let arguments = arguments.map(|bits| Scalar::exact(bits).into()).to_vec();
        let result = self.call_defined(id, arguments, AttrList::EMPTY, Attachments::EMPTY)?;
        Ok(result.scalar().bits.to_u64().filter(|_| result.worst_grade() == Grade::Exact))
    }

    pub fn into_trace(mut self) -> Trace {
        self.close_meetings();
        self.world.own
    }
}
