//! A row of the table of passes.

use hone_ir::Module;

use crate::Function;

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

pub struct Pass {
    pub name: &'static str,
    /// As `-print-passes` shows them. A pass that lists none is never given any.
    pub parameters: &'static str,
    /// Whether it may stand in `loop(..)`. It still gets a whole function, and visits the loops itself.
    pub is_loop_pass: bool,
    pub runs_on_optnone: bool,
    pub order: Order,
    build: fn(&[&str]) -> Result<Run, String>,
}

impl Pass {
    pub const fn new(name: &'static str, build: fn(&[&str]) -> Result<Run, String>) -> Pass {
        Pass { name, parameters: "", is_loop_pass: false, runs_on_optnone: false, order: Order::Any, build }
    }

    /// `parameters` is what stands between `<` and `>`.
    pub fn build(&self, parameters: &str) -> Result<Run, String> {
        if self.parameters.is_empty() && !parameters.is_empty() {
            return Err(format!("'{}' takes no parameters", self.name));
        }
        (self.build)(&Vec::from_iter(parameters.split_terminator(';')))
    }

    pub const fn with_parameters(self, parameters: &'static str) -> Pass {
        Pass { parameters, ..self }
    }

    pub const fn in_order(self, order: Order) -> Pass {
        Pass { order, ..self }
    }

    pub const fn even_on_optnone(self) -> Pass {
        Pass { runs_on_optnone: true, ..self }
    }

    pub const fn on_loops(self) -> Pass {
        Pass { is_loop_pass: true, ..self }
    }
}
