//! A row of the table of passes.

use std::fmt;

use hone_ir::Module;

use crate::parameters::AnyParameters;
use crate::{Function, Parameters};

pub type FunctionRun = Box<dyn Fn(&mut Function<'_>) -> Result<(), String> + Send + Sync>;
pub type ModuleRun = Box<dyn Fn(&mut Module) -> Result<(), String> + Send + Sync>;

/// A pass with its parameters filled in. One that fails leaves valid IR.
pub enum Run {
    Function(FunctionRun),
    /// Runs between two barriers, with every body in the module. It may use the worker threads.
    Module(ModuleRun),
}

impl Run {
    pub fn function(run: impl Fn(&mut Function<'_>) + Send + Sync + 'static) -> Run {
        Run::Function(Box::new(move |function| {
            run(function);
            Ok(())
        }))
    }

    pub fn module(run: impl Fn(&mut Module) + Send + Sync + 'static) -> Run {
        Run::Module(Box::new(move |module| {
            run(module);
            Ok(())
        }))
    }
}

/// Which functions must be done before a function pass gets one of their callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Any,
    /// None at first. A function in which calls become direct runs again after their callees.
    AfterDevirtualized,
    AfterAlwaysInlined,
    AfterCallees,
    /// Only those that may be inlined, so that more can run in parallel.
    AfterInlined,
}

#[derive(Clone, Copy)]
enum Build {
    Plain(fn() -> Run),
    Declared(&'static dyn AnyParameters),
}

pub struct Pass {
    pub name: &'static str,
    /// Whether it may stand in `loop(..)`. It still gets a whole function, and visits the loops itself.
    pub is_loop_pass: bool,
    pub runs_on_optnone: bool,
    /// Whether a program may need it to compile or link, so that bisecting must not leave it out.
    pub is_required: bool,
    /// Whether it may store an address that the program did not, which ends what is known of hidden variables.
    pub spills_addresses: bool,
    pub order: Order,
    max_parameters: usize,
    build: Build,
}

/// As `-print-passes` shows it.
impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.build {
            Build::Plain(_) => f.write_str(self.name),
            Build::Declared(parameters) => write!(f, "{}<{}>", self.name, parameters.syntax()),
        }
    }
}

impl Pass {
    pub const fn new(name: &'static str, build: fn() -> Run) -> Pass {
        Pass::of(name, Build::Plain(build))
    }

    pub const fn with_parameters<O>(name: &'static str, parameters: &'static Parameters<O>) -> Pass {
        Pass::of(name, Build::Declared(parameters))
    }

    const fn of(name: &'static str, build: Build) -> Pass {
        Pass {
            name,
            is_loop_pass: false,
            runs_on_optnone: false,
            is_required: false,
            spills_addresses: false,
            order: Order::Any,
            max_parameters: usize::MAX,
            build,
        }
    }

    /// `given` is what stands between `<` and `>`, cut at each `;`.
    pub fn build(&self, given: &[&str]) -> Result<Run, String> {
        let name = self.name;
        match self.build {
            Build::Plain(build) if given.is_empty() => Ok(build()),
            Build::Plain(_) => Err(format!("'{name}' takes no parameters")),
            Build::Declared(_) if given.len() > self.max_parameters => {
                Err(format!("'{name}' takes only one parameter"))
            }
            Build::Declared(declared) => {
                declared.build(given).map_err(|wrong| format!("'{wrong}' is not among the parameters of {self}"))
            }
        }
    }

    /// For parameters that exclude each other.
    pub const fn one_at_most(self) -> Pass {
        Pass { max_parameters: 1, ..self }
    }

    pub const fn in_order(self, order: Order) -> Pass {
        Pass { order, ..self }
    }

    pub const fn even_on_optnone(self) -> Pass {
        Pass { runs_on_optnone: true, ..self }
    }

    /// For a lowering, which `optnone` functions need too.
    pub const fn required(self) -> Pass {
        Pass { is_required: true, runs_on_optnone: true, ..self }
    }

    pub const fn spilling_addresses(self) -> Pass {
        Pass { spills_addresses: true, ..self }
    }

    pub const fn on_loops(self) -> Pass {
        Pass { is_loop_pass: true, ..self }
    }
}
