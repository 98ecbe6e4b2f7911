//! Finds the globals that the linked module has.

use hone_ir::{Const, GlobalId, Linkage, Md, Set};

use super::symbols::Symbols;
use super::{Inputs, Source, arrays};
use crate::assembly;

#[derive(Default)]
pub(super) struct Live {
    /// Each is its symbol's winner, or else gets a private copy.
    pub copied: Set<Source>,
    /// Those of `copied` that come with their contents. The others are declared.
    pub defined: Set<Source>,
    /// What the `defined` name, before symbols are resolved.
    pub named: Set<Source>,
    /// Those of `named` whose symbols seem to stand in assembly.
    pub in_assembly: Set<Source>,
}

struct Marker<'a> {
    inputs: &'a Inputs<'a>,
    symbols: &'a Symbols,
    live: Live,
    pending: Vec<Source>,
    /// The comdats that have been followed, by their first members.
    comdats: Set<Source>,
}

impl Live {
    pub fn find(inputs: &Inputs<'_>, symbols: &Symbols) -> Live {
        let mut marker =
            Marker { inputs, symbols, live: Live::default(), pending: Vec::new(), comdats: Set::default() };
        for source in inputs.globals() {
            if inputs[source].linkage == Linkage::Appending {
                marker.live.copied.insert(symbols.winner(source));
                arrays::kept_elements(inputs, symbols, source).for_each(|it| marker.name_all(source.input, it));
            } else if marker.is_retained(source) && symbols.is_demanded(inputs, source) {
                marker.define(source);
            }
        }
        for (input, module) in inputs.modules.iter().enumerate() {
            marker.read_assembly(input, &module.assembly);
            if inputs.is_library(input) {
                continue;
            }
            for &node in module.named_metadata.iter().flat_map(|named| &named.nodes) {
                marker.name_operands(input, node);
            }
        }
        while let Some(source) = marker.pending.pop() {
            marker.follow(source);
        }
        marker.live
    }
}

impl Marker<'_> {
    /// Keeps a global with its contents.
    fn define(&mut self, source: Source) {
        self.live.copied.insert(source);
        let global = &self.inputs[source];
        if !global.is_declaration() && global.linkage != Linkage::Appending && self.live.defined.insert(source) {
            self.pending.push(source);
        }
    }

    /// Keeps what a use of a global comes to name.
    fn name(&mut self, input: usize, id: GlobalId) {
        self.live.named.insert(Source { input, id });
        let winner = self.symbols.winner(Source { input, id });
        if self.symbols.name(winner).is_some() && self.symbols.comdats.is_discarded(self.inputs, winner) {
            self.live.copied.insert(winner);
        } else {
            self.define(winner);
        }
    }

    fn name_all(&mut self, input: usize, constant: Const) {
        self.inputs.modules[input].ctx().globals_in(constant, |id| self.name(input, id));
    }

    fn name_operands(&mut self, input: usize, node: Md) {
        let ctx = self.inputs.modules[input].ctx();
        ctx.md_operands(node).iter().filter_map(|&it| ctx.md_as_const(it)).for_each(|it| self.name_all(input, it));
    }

    fn read_assembly(&mut self, input: usize, text: &[u8]) {
        for id in assembly::globals_named(self.inputs.modules[input], text) {
            self.live.in_assembly.insert(Source { input, id });
            self.name(input, id);
        }
    }

    fn follow(&mut self, source: Source) {
        let inputs = self.inputs;
        let symbols = self.symbols;
        let input = source.input;
        let needs = &inputs.needs[input][source.id];
        needs.named.iter().for_each(|&id| self.name(input, id));
        let exact = needs.exact.iter().map(|&id| Source { input, id });
        exact.filter(|&it| !inputs[it].is_declaration()).for_each(|it| self.define(it));
        needs.assembly.iter().for_each(|&text| self.read_assembly(input, &inputs.modules[input].ctx()[text]));

        // A comdat is kept as a whole.
        let fellows = symbols.comdats.fellows(source);
        let is_new = fellows.first().is_some_and(|&id| self.comdats.insert(Source { input, id }));
        if is_new && !symbols.comdats.is_discarded(inputs, source) {
            for fellow in fellows.iter().map(|&id| Source { input, id }) {
                if self.is_retained(fellow) {
                    self.define(fellow);
                }
            }
        }
    }

    /// Whether a definition has won its symbol, or is a variable that something may find by its place in a section.
    fn is_retained(&self, source: Source) -> bool {
        let is_variable = self.inputs[source].as_variable().is_some();
        self.symbols.winner(source) == source
            || (is_variable && self.symbols.comdats.is_never_merged(self.inputs, source))
    }
}
