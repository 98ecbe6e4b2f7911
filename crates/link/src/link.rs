//! Links modules into one.
//!
//! All inputs are looked at together, so what one needs may stand in any other, and the time is linear in their size.
//! Types, symbols and names are settled first. Then each input is copied by itself, in parallel.

mod arrays;
mod comdats;
mod copy;
mod flags;
mod live;
mod names;
mod odr;
mod structs;
mod symbols;
mod target;

use hone_ir::{Global, GlobalId, Module, SideTable, Symbol, parallel};

use self::live::Live;
use self::symbols::Symbols;
use crate::needs::Needs;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The inputs after the first give only the definitions that are needed and missing.
    pub only_needed: bool,
    /// What the inputs after the first define becomes local.
    pub internalize: bool,
    /// The definitions of this many inputs at the end replace any earlier ones.
    pub overrides: usize,
}

pub struct Linked {
    pub module: Module,
    pub warnings: Vec<String>,
}

/// Links at least one verified module of one context. The error describes a conflict.
pub fn link(modules: &[&Module], options: Options) -> Result<Linked, String> {
    let inputs = Inputs { modules, options, needs: parallel::map(modules, |module| needs_of(module)) };
    let mut warnings = Vec::new();
    let mut module = target::common_target(&inputs, &mut warnings)?;
    let mut types = structs::unify(modules);
    let symbols = Symbols::resolve(&inputs, &mut types)?;
    let live = Live::find(&inputs, &symbols);
    let ids = names::reserve(&inputs, &symbols, &live, &mut module)?;
    let plan = copy::Plan { inputs: &inputs, symbols: &symbols, live: &live, ids: &ids };
    plan.carry_out(&types, &mut module, &mut warnings)?;
    Ok(Linked { module, warnings })
}

fn needs_of(module: &Module) -> SideTable<GlobalId, Needs> {
    let mut needs = SideTable::with_len(module.global_bound());
    module.globals().iter().for_each(|&id| needs[id] = Needs::of(module, id));
    needs
}

/// A global of one input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Source {
    input: usize,
    id: GlobalId,
}

struct Inputs<'a> {
    modules: &'a [&'a Module],
    options: Options,
    needs: Vec<SideTable<GlobalId, Needs>>,
}

impl Inputs<'_> {
    /// In the order of the inputs.
    fn globals(&self) -> impl Iterator<Item = Source> {
        (0..self.modules.len()).flat_map(|input| self.globals_of(input))
    }

    fn globals_of(&self, input: usize) -> impl Iterator<Item = Source> {
        self.modules[input].globals().iter().map(move |&id| Source { input, id })
    }

    fn overrides(&self, input: usize) -> bool {
        input + self.options.overrides >= self.modules.len()
    }

    /// Whether an input gives only what is needed.
    fn is_library(&self, input: usize) -> bool {
        self.options.only_needed && input > 0
    }

    fn file(&self, input: usize) -> String {
        String::from_utf8_lossy(&self.modules[input].identifier).into_owned()
    }

    /// A message such as `the symbol 'x' is defined in both a.ll and b.ll`.
    fn conflict(&self, kind: &str, name: Symbol, problem: &str, [first, second]: [usize; 2]) -> String {
        let name = String::from_utf8_lossy(&self.modules[0].ctx()[name]);
        format!("the {kind} '{}' {problem} {} and {}", name.escape_debug(), self.file(first), self.file(second))
    }
}

impl std::ops::Index<Source> for Inputs<'_> {
    type Output = Global;

    fn index(&self, source: Source) -> &Global {
        &self.modules[source.input][source.id]
    }
}
