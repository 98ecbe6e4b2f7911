//! A pipeline as the stages that the scheduler runs.

use std::fmt;

use hone_edit::{FunctionRun, ModuleRun, Order, Pass, Run};
use hone_ir::Module;

use crate::element::{self, Element, PassName, Unit};
use crate::table::passes;
use crate::{Printer, Tuning};

#[derive(Default)]
pub struct Pipeline {
    pub stages: Vec<Stage>,
    has_default: bool,
    has_printer: bool,
    /// For the passes that are added from now on.
    pub tuning: Tuning,
    /// The most instructions of a function that some inliner here may take at several calls.
    pub(crate) max_callee: usize,
    /// Each single pass with its parameters.
    spellings: Vec<String>,
}

/// The single passes, in order, with commas between them.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spellings.join(","))
    }
}

/// The work between two barriers.
pub enum Stage {
    /// Each body goes through all of these before its worker takes the next.
    Functions(Order, Vec<Step>),
    Module(ModuleStep),
    /// These run only on a module that declares some `llvm.coro.*`.
    WithCoroutines(Vec<Stage>),
    Verify,
    Print(Printer),
}

/// A function pass in a pipeline.
pub struct Step {
    pub name: &'static str,
    /// Its place among the single passes.
    pub position: usize,
    pub action: Action,
    pub order: Order,
    is_required: bool,
    pub(crate) runs_on_optnone: bool,
    pub(crate) spills_addresses: bool,
    /// In a default pipeline, the position of the first pass with this name and these parameters. The step is left out
    /// on a function that has not changed since one of those last ran.
    pub(crate) repeat: Option<usize>,
    /// It is the inliner of a default pipeline, and first in its stage.
    pub(crate) puts_off_the_rest: bool,
    /// Earlier steps of its stage. If there are any, it is left out on a function on which none of them has acted.
    pub(crate) causes: Vec<usize>,
    pub(crate) is_cause: bool,
}

impl Step {
    /// Whether a program may need the step to compile or link, so that bisecting must not leave it out.
    pub fn is_required(&self) -> bool {
        self.is_required
    }

    pub(crate) fn inlines(&self) -> bool {
        matches!(self.order, Order::AfterDevirtualized | Order::AfterAlwaysInlined | Order::AfterInlined)
    }
}

pub enum Action {
    BuiltIn(FunctionRun),
    /// A number for [`ExternalPasses`](crate::ExternalPasses).
    External(usize),
}

/// A module pass in a pipeline.
pub struct ModuleStep {
    pub name: &'static str,
    pub position: usize,
    pub action: ModuleRun,
    /// See [`Step::is_required`].
    pub is_required: bool,
}

impl ModuleStep {
    pub fn run(&self, module: &mut Module) -> Result<(), String> {
        let outcome = (self.action)(module);
        module.apply_requests();
        outcome.map_err(|why| format!("the pass {} failed: {why}", self.name))
    }
}

impl Pipeline {
    /// Adds the passes that `text` lists, which start when every function is through those before.
    pub fn add_text(&mut self, text: &str) -> Result<(), String> {
        let mut builder =
            Builder { pipeline: self, is_at_barrier: true, is_default: false, causes: Vec::new(), inference: None };
        builder.add_all(&element::parse(text)?, Unit::Module)
    }

    /// Adds a stage of one of the caller's own passes, which gets `optnone` functions too.
    pub fn add_external(&mut self, name: &'static str, number: usize) {
        let step = Step {
            name,
            position: self.pass_count(),
            action: Action::External(number),
            order: Order::Any,
            is_required: false,
            runs_on_optnone: true,
            spills_addresses: true,
            repeat: None,
            puts_off_the_rest: false,
            causes: Vec::new(),
            is_cause: false,
        };
        self.spellings.push(name.to_owned());
        self.stages.push(Stage::Functions(Order::Any, vec![step]));
    }

    /// Whether it holds a `default<..>`, or its like for link-time optimization.
    pub(crate) fn has_default(&self) -> bool {
        self.has_default
    }

    /// Whether it shows something, for which it needs an [`Observer`](crate::Observer).
    pub fn has_printer(&self) -> bool {
        self.has_printer
    }

    pub fn has_pass(&self, name: &str) -> bool {
        self.spellings.iter().any(|spelling| spelling.split('<').next() == Some(name))
    }

    pub(crate) fn pass_count(&self) -> usize {
        self.spellings.len()
    }
}

/// Cuts a tree of elements into stages.
struct Builder<'a> {
    pipeline: &'a mut Pipeline,
    /// Whether the next function pass starts a stage.
    is_at_barrier: bool,
    /// Whether the passes are part of `default<..>`.
    is_default: bool,
    /// The [causes](Step::causes) of the next function pass.
    causes: Vec<usize>,
    /// The name and position of a `function-attrs` whose part for cycles of calls is yet to be added.
    inference: Option<(&'static str, usize)>,
}

impl Builder<'_> {
    fn add_all(&mut self, elements: &[Element<'_>], unit: Unit) -> Result<(), String> {
        elements.iter().try_for_each(|element| self.add(element, unit))
    }

    fn add(&mut self, element: &Element<'_>, unit: Unit) -> Result<(), String> {
        match element {
            Element::Pass(named) => self.add_pass(named, unit)?,
            Element::List(inner, elements) => {
                let is_bottom_up = unit == Unit::Module && *inner == Unit::Cgscc;
                self.is_at_barrier |= is_bottom_up;
                self.add_all(elements, *inner)?;
                self.is_at_barrier |= is_bottom_up;
            }
            Element::After(names, elements) => {
                let Some(Stage::Functions(_, steps)) = self.pipeline.stages.last_mut() else {
                    unreachable!("a function pass comes first");
                };
                self.causes = (0..steps.len()).filter(|&index| names.contains(&steps[index].name)).collect();
                self.causes.iter().for_each(|&cause| steps[cause].is_cause = true);
                if !self.causes.is_empty() {
                    self.add_all(elements, unit)?;
                }
                self.causes.clear();
            }
            Element::Default(phase, level) => {
                self.pipeline.has_default = true;
                self.is_default = true;
                self.add_all(&level.pipeline(*phase), unit)?;
                self.is_default = false;
            }
            Element::WithCoroutines(elements) => {
                let outer = std::mem::take(&mut self.pipeline.stages);
                self.add_all(elements, unit)?;
                let inner = std::mem::replace(&mut self.pipeline.stages, outer);
                self.pipeline.stages.push(Stage::WithCoroutines(inner));
            }
            Element::Verify => self.pipeline.stages.push(Stage::Verify),
            Element::Print(printer) => {
                self.pipeline.has_printer = true;
                self.pipeline.spellings.push(printer.name().to_owned());
                self.pipeline.stages.push(Stage::Print(*printer));
            }
            Element::Nothing => {}
        }
        // That part needs every body, so it waits for the end of a `cgscc(..)`.
        if let Some((name, position)) = self.inference.take_if(|_| unit == Unit::Module) {
            let action: ModuleRun = Box::new(|module| {
                hone_ipo::infer_in_cycles(module);
                Ok(())
            });
            self.pipeline.stages.push(Stage::Module(ModuleStep { name, position, action, is_required: false }));
        }
        Ok(())
    }

    fn add_pass(&mut self, named: &PassName<'_>, unit: Unit) -> Result<(), String> {
        let fits = |pass: &&Pass| pass.name == named.name && (pass.is_loop_pass || unit < Unit::Loop);
        let Some(pass) = passes().find(fits) else {
            let kind = if unit == Unit::Loop { "loop pass" } else { "pass" };
            return Err(format!("unknown {kind} '{named}'"));
        };
        let own = named.parameters.as_deref().unwrap_or_default();
        let Some(parameters) = self.pipeline.tuning.parameters(pass.name, own, self.is_default) else { return Ok(()) };
        let parameters = Vec::from_iter(parameters.iter().map(String::as_str));
        let run = pass.build(&parameters)?;
        let needs_module = matches!(run, Run::Module(_)) || pass.order != Order::Any;
        if needs_module && unit >= Unit::Function {
            return Err(format!("'{}' is no function pass", pass.name));
        }
        let position = self.pipeline.pass_count();
        let spelling = PassName { name: pass.name, parameters: (!parameters.is_empty()).then(|| parameters.join(";")) };
        self.pipeline.spellings.push(spelling.to_string());
        self.pipeline.max_callee = self.pipeline.max_callee.max(hone_ipo::max_callee(&parameters));
        if pass.order == Order::AfterCallees {
            self.inference = Some((pass.name, position));
        }

        // Outside `cgscc(..)`, a pass that goes bottom-up is a stage by itself.
        let stands_alone = pass.order != Order::Any && unit == Unit::Module;
        let starts_stage = self.is_at_barrier || stands_alone;
        self.is_at_barrier = stands_alone;
        match run {
            Run::Function(run) => self.add_step(self.step(pass, position, run), starts_stage),
            Run::Module(action) => {
                let step = ModuleStep { name: pass.name, position, action, is_required: pass.is_required };
                self.pipeline.stages.push(Stage::Module(step));
            }
        }
        Ok(())
    }

    fn step(&self, pass: &Pass, position: usize, run: FunctionRun) -> Step {
        let spellings = &self.pipeline.spellings;
        let first_alike = spellings.iter().position(|spelling| *spelling == spellings[position]);
        Step {
            name: pass.name,
            position,
            action: Action::BuiltIn(run),
            order: pass.order,
            is_required: pass.is_required,
            runs_on_optnone: pass.runs_on_optnone,
            spills_addresses: pass.spills_addresses,
            repeat: first_alike.filter(|_| self.is_default && pass.order == Order::Any),
            puts_off_the_rest: self.is_default && pass.order == Order::AfterInlined,
            causes: self.causes.clone(),
            is_cause: false,
        }
    }

    fn add_step(&mut self, step: Step, starts_stage: bool) {
        match self.pipeline.stages.last_mut() {
            Some(Stage::Functions(order, steps)) if !starts_stage => {
                *order = step.order.max(*order);
                steps.push(step);
            }
            _ => self.pipeline.stages.push(Stage::Functions(step.order, vec![step])),
        }
    }
}
