//! Pipelines in the syntax of `opt -passes=`.

use std::fmt;
use std::str::FromStr;

use hone_edit::{FunctionRun, Order, Run};

use crate::Error;
use crate::passes::{ANALYSES, default_pipeline, passes};

const MAX_DEPTH: usize = 64;

/// A list of passes, parsed from text such as `function(sroa,instcombine<max-iterations=2>)` or `default<O2>`.
#[derive(Default)]
pub struct Pipeline {
    pub(crate) stages: Vec<Stage>,
    pub(crate) has_default: bool,
    elements: Vec<String>,
    /// While parsing: whether the next function pass starts a stage, and whether it is part of `default<..>`.
    is_at_barrier: bool,
    is_default: bool,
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
    Module(&'static str, Box<dyn Fn(&mut hone_ir::Module) + Send + Sync>),
    Verify,
}

pub(crate) struct Step {
    pub name: &'static str,
    pub run: FunctionRun,
    /// In a default pipeline, the number of the pass with these parameters. It is left out on a function that has not
    /// changed since it last ran.
    pub repeat: Option<usize>,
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

    fn from_str(text: &str) -> Result<Pipeline, Error> {
        let mut pipeline = Pipeline::default();
        if !text.is_empty() {
            pipeline
                .add_list(text, Level::Module, 0)
                .map_err(|why| Error::new(format!("in the pipeline '{text}': {why}")))?;
        }
        Ok(pipeline)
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

impl Pipeline {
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
                (self.is_default, self.has_default) = (true, true);
                self.add_list(&list, level, depth)?;
                self.is_default = false;
            }
            ("require" | "invalidate", Some(analysis), _) if is_analysis(analysis) => {}
            ("invalidate", Some("all"), _)
            | ("no-op-module" | "no-op-cgscc" | "no-op-function" | "no-op-loop", None, _) => {}
            ("require" | "invalidate", Some(analysis), _) => return Err(format!("unknown analysis '{analysis}'")),
            ("verify", None, _) if level < Level::Loop => self.stages.push(Stage::Verify),
            _ => {
                let kind = if level == Level::Loop { "loop pass" } else { "pass" };
                let pass = passes()
                    .find(|pass| pass.name == name && (pass.is_loop_pass || level < Level::Loop))
                    .ok_or_else(|| format!("unknown {kind} '{head}'"))?;
                let parameters: Vec<&str> = parameters.unwrap_or_default().split_terminator(';').collect();
                if pass.parameters.is_empty() && !parameters.is_empty() {
                    return Err(format!("'{name}' takes no parameters"));
                }
                self.elements.push(head.to_owned());
                let repeat = self
                    .elements
                    .iter()
                    .position(|known| known == head)
                    .filter(|_| self.is_default && pass.order == Order::Any);
                // Outside `cgscc(..)`, a pass that goes bottom-up is a stage by itself.
                let stands_alone = pass.order != Order::Any && level == Level::Module;
                let starts_stage = std::mem::replace(&mut self.is_at_barrier, stands_alone) || stands_alone;
                match ((pass.build)(&parameters)?, self.stages.last_mut()) {
                    (Run::Function(_), _) if pass.order != Order::Any && level >= Level::Function => {
                        return Err(format!("'{name}' is no function pass"));
                    }
                    (Run::Function(run), Some(Stage::Functions(order, steps))) if !starts_stage => {
                        *order = pass.order.max(*order);
                        steps.push(Step { name: pass.name, run, repeat });
                    }
                    (Run::Function(run), _) => {
                        self.stages.push(Stage::Functions(pass.order, vec![Step { name: pass.name, run, repeat }]))
                    }
                    (Run::Module(run), _) if level < Level::Function => self.stages.push(Stage::Module(pass.name, run)),
                    (Run::Module(_), _) => return Err(format!("'{name}' is no function pass")),
                }
            }
        }
        Ok(())
    }
}
