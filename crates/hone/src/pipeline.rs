//! Pipelines in the syntax of `opt -passes=`.

use std::fmt;
use std::str::FromStr;

use hone_edit::{FunctionRun, Order, Pass, Run};

use crate::passes::{ANALYSES, default_pipeline, passes};
use crate::{Builder, Error, Result};

const MAX_DEPTH: usize = 64;

/// A list of passes, parsed from text such as `function(sroa,instcombine<max-iterations=2>)` or `default<O2>`.
#[derive(Default)]
pub struct Pipeline {
    pub(crate) stages: Vec<Stage>,
    pub(crate) has_default: bool,
    elements: Vec<String>,
}

/// The single passes, in order, with commas between them.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.elements.join(","))
    }
}

/// The work between two barriers.
pub(crate) enum Stage {
    /// Each body goes through all of these before its worker takes the next.
    Functions(Order, Vec<Step>),
    Module(ModuleStep),
    Verify,
}

pub(crate) struct Step {
    pub name: &'static str,
    /// Its place among the single passes.
    pub position: usize,
    pub action: Action,
    pub order: Order,
    pub runs_on_optnone: bool,
    /// In a default pipeline, the number of the pass with these parameters. It is left out on a function that has not
    /// changed since it last ran.
    pub repeat: Option<usize>,
    /// It is the inliner of a default pipeline, and first in its stage.
    pub puts_off_the_rest: bool,
}

impl Step {
    /// Whether a program may need the step to link, so that bisecting must not leave it out.
    pub fn is_required(&self) -> bool {
        self.order == Order::AfterAlwaysInlined
    }

    pub fn inlines(&self) -> bool {
        matches!(self.order, Order::AfterDevirtualized | Order::AfterAlwaysInlined | Order::AfterInlined)
    }
}

pub(crate) type UsersPass = Box<dyn Fn(&mut Builder<'_>) -> Result<()> + Send + Sync>;

pub(crate) enum Action {
    BuiltIn(FunctionRun),
    Users(UsersPass),
}

pub(crate) struct ModuleStep {
    pub name: &'static str,
    pub position: usize,
    action: Box<dyn Fn(&mut hone_ir::Module) + Send + Sync>,
}

impl ModuleStep {
    pub fn run(&self, module: &mut hone_ir::Module) {
        (self.action)(module);
        module.apply_requests();
    }
}

/// What the passes of a list run on, from the outside in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Module,
    Cgscc,
    Function,
    Loop,
}

impl FromStr for Pipeline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pipeline> {
        Pipeline::default().then(text)
    }
}

impl Pipeline {
    /// Adds the passes that `text` lists, which start when every function is through those before.
    pub fn then(mut self, text: &str) -> Result<Pipeline> {
        if !text.is_empty() {
            let mut parser = Parser { pipeline: &mut self, is_at_barrier: true, is_default: false };
            let parsed = parser.add_list(text, Level::Module, 0);
            parsed.map_err(|why| Error::new(format!("in the pipeline '{text}': {why}")))?;
        }
        Ok(self)
    }

    /// Adds a pass of one's own. It gets each function that has code, `optnone` ones too, on all workers at once.
    ///
    /// What it leaves is verified. If that fails, or the pass returns an error or panics, that function stays as it
    /// was and the run ends with an error. The output is the same on any number of threads if the pass keeps no state.
    ///
    /// ```
    /// use hone::{Context, Opcode, Pipeline, Settings};
    ///
    /// let source = b"define i8 @f(i8 %x) {\n  %y = freeze i8 %x\n  ret i8 %y\n}";
    /// let mut module = Context::new(Settings::default())?.read(source, "example", &Default::default())?;
    /// let pipeline = Pipeline::default().then("sroa")?.then_pass("thaw", |b| {
    ///     for instruction in b.instructions() {
    ///         if b.opcode(instruction)? == Some(Opcode::Freeze) {
    ///             b.replace_uses(instruction, b.operands(instruction)?[0])?;
    ///             b.erase(instruction)?;
    ///         }
    ///     }
    ///     Ok(())
    /// });
    /// module.optimize(&pipeline, &Default::default())?;
    /// assert!(module.to_string().contains("ret i8 %x"));
    /// # Ok::<(), hone::Error>(())
    /// ```
    pub fn then_pass(
        mut self,
        name: &'static str,
        pass: impl Fn(&mut Builder<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Pipeline {
        let (position, action, order) = (self.len(), Action::Users(Box::new(pass)), Order::Any);
        let step =
            Step { name, position, action, order, runs_on_optnone: true, repeat: None, puts_off_the_rest: false };
        self.elements.push(name.to_owned());
        self.stages.push(Stage::Functions(order, vec![step]));
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.elements.len()
    }
}

/// Splits at the commas that are outside all brackets.
fn elements(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from("(<".contains(c)) - i32::from(")>".contains(c));
        c == ',' && depth == 0
    })
}

/// Splits `head` and brackets with something in them into the two parts.
fn bracketed(text: &str, open: char, close: char) -> Result<(&str, Option<&str>), String> {
    let Some((head, rest)) = text.split_once(open) else { return Ok((text, None)) };
    Ok((head, Some(rest.strip_suffix(close).ok_or_else(|| format!("'{text}' must end in '{close}'"))?)))
}

struct Parser<'a> {
    pipeline: &'a mut Pipeline,
    /// Whether the next function pass starts a stage.
    is_at_barrier: bool,
    /// Whether the passes are part of `default<..>`.
    is_default: bool,
}

impl Parser<'_> {
    fn add_list(&mut self, list: &str, level: Level, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} levels deep"));
        }
        elements(list).try_for_each(|element| self.add(element, level, depth))
    }

    fn add(&mut self, element: &str, level: Level, depth: usize) -> Result<(), String> {
        let (head, inner) = bracketed(element, '(', ')')?;
        let (name, parameters) = bracketed(head, '<', '>')?;
        let is_analysis = |name: &str| ANALYSES.split(' ').any(|known| known == name);
        match (name, parameters, inner) {
            (_, None, Some(inner)) | ("function", Some("eager-inv"), Some(inner)) => {
                let inner_level = match name {
                    "module" => Level::Module,
                    "cgscc" => Level::Cgscc,
                    "function" => Level::Function,
                    "loop" | "loop-mssa" => Level::Loop,
                    _ => return Err(format!("'{name}' does not take a list of passes")),
                };
                if inner_level < level {
                    return Err(format!("'{name}(..)' cannot be nested here"));
                }
                let is_bottom_up = level == Level::Module && inner_level == Level::Cgscc;
                self.is_at_barrier |= is_bottom_up;
                if !inner.is_empty() {
                    self.add_list(inner, inner_level, depth + 1)?;
                }
                self.is_at_barrier |= is_bottom_up;
            }
            (_, _, Some(_)) => return Err(format!("'{head}' does not take a list of passes")),
            ("default", Some(name), _)
                if level == Level::Module
                    && let Some(list) = default_pipeline(name) =>
            {
                (self.is_default, self.pipeline.has_default) = (true, true);
                self.add_list(&list, level, depth)?;
                self.is_default = false;
            }
            ("require" | "invalidate", Some(analysis), _) if is_analysis(analysis) => {}
            ("invalidate", Some("all"), _)
            | ("no-op-module" | "no-op-cgscc" | "no-op-function" | "no-op-loop", None, _) => {}
            ("require" | "invalidate", Some(analysis), _) => return Err(format!("unknown analysis '{analysis}'")),
            ("verify", None, _) if level < Level::Loop => self.pipeline.stages.push(Stage::Verify),
            _ => self.add_pass(head, name, parameters.unwrap_or_default(), level)?,
        }
        Ok(())
    }

    fn add_pass(&mut self, head: &str, name: &str, parameters: &str, level: Level) -> Result<(), String> {
        let kind = if level == Level::Loop { "loop pass" } else { "pass" };
        let pass = passes()
            .find(|pass| pass.name == name && (pass.is_loop_pass || level < Level::Loop))
            .ok_or_else(|| format!("unknown {kind} '{head}'"))?;
        let parameters: Vec<&str> = parameters.split_terminator(';').collect();
        if pass.parameters.is_empty() && !parameters.is_empty() {
            return Err(format!("'{name}' takes no parameters"));
        }
        let (position, Pipeline { stages, elements, .. }) = (self.pipeline.len(), &mut *self.pipeline);
        let &Pass { name, order, runs_on_optnone, .. } = pass;
        elements.push(head.to_owned());
        let repeat = elements.iter().position(|known| known == head).filter(|_| self.is_default && order == Order::Any);
        // Outside `cgscc(..)`, a pass that goes bottom-up is a stage by itself.
        let stands_alone = order != Order::Any && level == Level::Module;
        let starts_stage = std::mem::replace(&mut self.is_at_barrier, stands_alone) || stands_alone;
        match (pass.build)(&parameters)? {
            Run::Function(run) if order == Order::Any || level < Level::Function => {
                let (action, puts_off_the_rest) =
                    (Action::BuiltIn(run), self.is_default && order == Order::AfterInlined);
                let step = Step { name, position, action, order, runs_on_optnone, repeat, puts_off_the_rest };
                match stages.last_mut() {
                    Some(Stage::Functions(stage_order, steps)) if !starts_stage => {
                        *stage_order = order.max(*stage_order);
                        steps.push(step);
                    }
                    _ => stages.push(Stage::Functions(order, vec![step])),
                }
            }
            Run::Module(action) if level < Level::Function => {
                stages.push(Stage::Module(ModuleStep { name, position, action }))
            }
            _ => return Err(format!("'{name}' is no function pass")),
        }
        Ok(())
    }
}
