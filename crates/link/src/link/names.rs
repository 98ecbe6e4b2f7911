//! Gives each global of the linked module its place and its name.

use hone_ir::{Context, GlobalId, Map, Module, Symbol};

use super::live::Live;
use super::symbols::Symbols;
use super::{Inputs, Source};
use crate::globals::{placeholder, used};

/// Counts on from the last number of each name, so that many clashes take linear time.
#[derive(Default)]
pub(super) struct Numbering(Map<Symbol, usize>);

impl Numbering {
    pub fn free_name(&mut self, ctx: &Context, wanted: Symbol, mut is_free: impl FnMut(Symbol) -> bool) -> Symbol {
        let mut name = wanted;
        while !is_free(name) {
            let count = self.0.entry(wanted).or_default();
            *count += 1;
            name = ctx.symbol([&ctx[wanted], format!(".{count}").as_bytes()].concat());
        }
        name
    }
}

/// Adds a placeholder for each global that is copied. Local ones get a number if their names are taken.
pub(super) fn reserve(
    inputs: &Inputs<'_>,
    symbols: &Symbols,
    live: &Live,
    linked: &mut Module,
) -> Result<Map<Source, GlobalId>, String> {
    let ctx = inputs.modules[0].ctx();
    let mut ids = Map::default();
    let mut owners = Map::default();
    let mut locals = Vec::new();
    for source in inputs.globals().filter(|source| live.copied.contains(source)) {
        let name = symbols.name(source).filter(|_| symbols.winner(source) == source);
        let id = linked.add_global(placeholder(name.unwrap_or_default()));
        ids.insert(source, id);
        owners.insert(id, source.input);
        if inputs[source].linkage.is_local() {
            locals.push((source, id));
        }
    }

    // Assembly cannot follow a change of name. A word in it may be a mnemonic, unless the global is also marked as
    // used.
    let used: Vec<_> = inputs.modules.iter().map(|module| used(module)).collect();
    let is_fixed = |source: Source| live.in_assembly.contains(&source) && used[source.input].contains(&source.id);
    locals.sort_by_key(|&(source, _)| (!is_fixed(source), !live.in_assembly.contains(&source)));
    let mut numbering = Numbering::default();
    for (source, id) in locals {
        let wanted = inputs[source].name();
        if is_fixed(source)
            && let Some(other) = linked.lookup(wanted)
        {
            let problem = "cannot be renamed, since assembly names it, but is in both";
            return Err(inputs.conflict("local symbol", wanted, problem, [owners[&other], source.input]));
        }
        linked.rename(id, numbering.free_name(ctx, wanted, |name| linked.lookup(name).is_none()));
    }
    Ok(ids)
}
