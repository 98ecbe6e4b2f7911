//! A pipeline as a tree, and its syntax, which is that of `opt -passes=`.

use crate::Printer;
use crate::defaults::{OptLevel, Phase};
use crate::table::is_analysis;

const MAX_DEPTH: usize = 64;

/// What the passes of a list run on, from the outside in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Unit {
    Module,
    Cgscc,
    Function,
    Loop,
}

pub enum Element<'a> {
    Pass(PassName<'a>),
    /// Such as `function(..)`.
    List(Unit, Vec<Element<'a>>),
    /// Passes that a function gets only if an earlier pass of their stage with one of these names has acted on it.
    After(&'static [&'static str], Vec<Element<'a>>),
    /// `default<..>`, `lto<..>` and their like.
    Default(Phase, OptLevel),
    /// `coro-cond(..)`
    WithCoroutines(Vec<Element<'a>>),
    Verify,
    Print(Printer),
    /// What changes nothing in hone, such as `require<..>`.
    Nothing,
}

/// A pass with what stands between its `<` and `>`.
pub struct PassName<'a> {
    pub name: &'a str,
    pub parameters: Option<String>,
}

impl std::fmt::Display for PassName<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.parameters {
            Some(parameters) => write!(f, "{}<{parameters}>", self.name),
            None => f.write_str(self.name),
        }
    }
}

pub fn parse(text: &str) -> Result<Vec<Element<'_>>, String> {
    parse_list(text, Unit::Module, 0)
}

fn parse_list(list: &str, unit: Unit, depth: usize) -> Result<Vec<Element<'_>>, String> {
    if depth > MAX_DEPTH {
        return Err(format!("it nests more than {MAX_DEPTH} levels deep"));
    }
    if list.is_empty() {
        return Ok(Vec::new());
    }
    split_at_commas(list).map(|text| parse_element(text, unit, depth)).collect()
}

fn parse_element(text: &str, unit: Unit, depth: usize) -> Result<Element<'_>, String> {
    let (head, list) = bracketed(text, '(', ')')?;
    let (name, parameters) = bracketed(head, '<', '>')?;
    if let Some(list) = list {
        let inner = match head {
            "coro-cond" if unit == Unit::Module => {
                return Ok(Element::WithCoroutines(parse_list(list, unit, depth + 1)?));
            }
            "coro-cond" => return Err(format!("'{name}(..)' cannot be nested here")),
            "module" => Unit::Module,
            "cgscc" => Unit::Cgscc,
            "function" | "function<eager-inv>" => Unit::Function,
            "loop" | "loop-mssa" => Unit::Loop,
            _ => return Err(format!("'{head}' does not take a list of passes")),
        };
        if inner < unit {
            return Err(format!("'{name}(..)' cannot be nested here"));
        }
        return Ok(Element::List(inner, parse_list(list, inner, depth + 1)?));
    }
    Ok(match (name, parameters) {
        _ if let Some(printer) = Printer::from_name(head) => {
            let innermost = if printer == Printer::DotCallGraph { Unit::Module } else { Unit::Function };
            if unit > innermost {
                return Err(format!("'{head}' cannot be nested here"));
            }
            Element::Print(printer)
        }
        (_, Some(level))
            if unit == Unit::Module
                && let Some(phase) = Phase::from_name(name)
                && let Some(level) = OptLevel::from_name(level) =>
        {
            Element::Default(phase, level)
        }
        ("require", Some("globals-aa")) if unit == Unit::Module => {
            Element::Pass(PassName { name: "recompute-globalsaa", parameters: None })
        }
        ("require" | "invalidate", Some(analysis)) if is_analysis(analysis) => Element::Nothing,
        ("invalidate", Some("all")) => Element::Nothing,
        ("require" | "invalidate", Some(analysis)) => return Err(format!("unknown analysis '{analysis}'")),
        ("no-op-module" | "no-op-cgscc" | "no-op-function" | "no-op-loop", None) => Element::Nothing,
        ("verify", None) if unit < Unit::Loop => Element::Verify,
        _ => Element::Pass(PassName { name, parameters: parameters.map(String::from) }),
    })
}

/// Splits at the commas that are outside all brackets.
fn split_at_commas(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from("(<".contains(c)) - i32::from(")>".contains(c));
        c == ',' && depth == 0
    })
}

/// Splits `head` and brackets with something in them into the two parts.
fn bracketed(text: &str, open: char, close: char) -> Result<(&str, Option<&str>), String> {
    let Some((head, rest)) = text.split_once(open) else { return Ok((text, None)) };
    let inner = rest.strip_suffix(close).ok_or_else(|| format!("'{text}' must end in '{close}'"))?;
    Ok((head, Some(inner)))
}
