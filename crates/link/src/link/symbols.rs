//! Chooses, for each name that is not local, the global that it stands for.

use hone_ir::{Global, GlobalKind, Linkage, Map, Symbol, ThreadLocal, UnnamedAddr, Visibility};

use super::comdats::Comdats;
use super::{Inputs, Source};
use crate::globals::undiscardable;
use crate::remap::TypeMap;

/// A stronger global takes the place of a weaker one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// A member of a discarded comdat, which only declares its symbol.
    Discarded,
    Declaration,
    AvailableExternally,
    LinkOnce,
    Weak,
    Common,
    Strong,
    /// All of these are kept, as one.
    Appending,
}

struct Entry {
    name: Symbol,
    winner: Source,
    /// All globals of this name, in order.
    sources: Vec<Source>,
}

pub(super) struct Symbols {
    pub comdats: Comdats,
    entries: Vec<Entry>,
    entry_of: Map<Source, usize>,
}

impl Symbols {
    pub fn resolve(inputs: &Inputs<'_>, types: &mut [TypeMap<'_>]) -> Result<Symbols, String> {
        let comdats = Comdats::choose(inputs, types)?;
        let mut symbols = Symbols { comdats, entries: Vec::new(), entry_of: Map::default() };
        let mut by_name = Map::<Symbol, usize>::default();
        for source in inputs.globals().filter(|&it| !inputs[it].linkage.is_local() && !inputs[it].name().is_empty()) {
            let name = types[source.input].name_of(&inputs[source]);
            let index = *by_name.entry(name).or_insert(symbols.entries.len());
            if index == symbols.entries.len() {
                symbols.entries.push(Entry { name, winner: source, sources: Vec::new() });
            } else if symbols.replaces(inputs, symbols.entries[index].winner, source)? {
                symbols.entries[index].winner = source;
            }
            symbols.entries[index].sources.push(source);
            symbols.entry_of.insert(source, index);
        }
        Ok(symbols)
    }

    fn strength(&self, inputs: &Inputs<'_>, source: Source) -> Strength {
        match inputs[source].linkage {
            _ if inputs[source].is_declaration() => Strength::Declaration,
            _ if self.comdats.is_discarded(inputs, source) => Strength::Discarded,
            Linkage::AvailableExternally => Strength::AvailableExternally,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Strength::Weak,
            Linkage::Common => Strength::Common,
            Linkage::Appending => Strength::Appending,
            _ => Strength::Strong,
        }
    }

    fn replaces(&self, inputs: &Inputs<'_>, old: Source, new: Source) -> Result<bool, String> {
        use Strength::{Appending, Common, LinkOnce, Strong};
        let conflict = |problem: &str| inputs.conflict("symbol", inputs[new].name(), problem, [old.input, new.input]);
        let is_thread_local = |source: Source| inputs[source].thread_local != ThreadLocal::No;
        let size = |source: Source| inputs.modules[source.input].layout().alloc_size(inputs[source].value_type);
        if is_thread_local(old) != is_thread_local(new) {
            return Err(conflict("is thread-local in only one of"));
        }
        match (self.strength(inputs, old), self.strength(inputs, new)) {
            (Appending, Appending) => Ok(false),
            (Appending, other) | (other, Appending) if other >= LinkOnce => {
                Err(conflict("is appending in only one of"))
            }
            (_, strength) if strength >= LinkOnce && inputs.overrides(new.input) => Ok(true),
            (strength, _) if strength >= LinkOnce && inputs.is_library(new.input) => Ok(false),
            (Strong, Strong) => Err(conflict("is defined in both")),
            (Common, Common) => Ok(size(new) > size(old)),
            (old, new) => Ok(new > old),
        }
    }

    fn entry(&self, source: Source) -> Option<&Entry> {
        self.entry_of.get(&source).map(|&index| &self.entries[index])
    }

    /// What a use of a global comes to name.
    pub fn winner(&self, source: Source) -> Source {
        self.entry(source).map_or(source, |entry| entry.winner)
    }

    /// `None` for a global that no other input can name.
    pub fn name(&self, source: Source) -> Option<Symbol> {
        self.entry(source).map(|entry| entry.name)
    }

    /// All globals with the name of this one.
    pub fn namesakes(&self, source: Source) -> &[Source] {
        self.entry(source).map_or(&[], |entry| &entry.sources)
    }

    /// Whether some input asks for a symbol to be defined even if nothing uses it.
    pub fn is_demanded(&self, inputs: &Inputs<'_>, winner: Source) -> bool {
        use Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
        let demands = |&source: &Source| {
            let linkage = inputs[source].linkage;
            let is_lazy = matches!(linkage, LinkOnce | LinkOnceOdr | AvailableExternally | Internal | Private);
            !is_lazy && !inputs[source].is_declaration() && !inputs.is_library(source.input)
        };
        self.strength(inputs, winner) >= Strength::LinkOnce
            && self.namesakes(winner).iter().chain([&winner]).any(demands)
    }

    /// Makes a symbol keep all that its users rely on. Declarations count only if `is_used` holds.
    pub fn merge_into(
        &self,
        inputs: &Inputs<'_>,
        winner: Source,
        header: &mut Global,
        is_used: impl Fn(Source) -> bool,
    ) {
        if self.is_demanded(inputs, winner) {
            header.linkage = undiscardable(header.linkage);
        }
        let counts = |source: &&Source| is_used(**source) || !inputs[**source].is_declaration();
        let others = || self.namesakes(winner).iter().filter(counts).map(|&source| &inputs[source]);
        for other in others() {
            header.visibility = std::cmp::min_by_key(header.visibility, other.visibility, |it| match it {
                Visibility::Hidden => 0,
                Visibility::Protected => 1,
                Visibility::Default => 2,
            });
            header.unnamed_addr = std::cmp::min_by_key(header.unnamed_addr, other.unnamed_addr, |it| match it {
                UnnamedAddr::None => 0,
                UnnamedAddr::Local => 1,
                UnnamedAddr::Global => 2,
            });
            let is_defined_variable = header.as_variable().is_some() && !header.is_declaration();
            if other.linkage == Linkage::Common && is_defined_variable && other.align > header.align {
                let usual = inputs.modules[winner.input].layout().preferred_align(header.value_type);
                header.align = other.align.max(header.align.or(Some(usual)));
            }
        }
        if header.is_declaration() && others().next().is_some() {
            let is_weak = others().all(|other| other.linkage == Linkage::ExternWeak);
            header.linkage = if is_weak { Linkage::ExternWeak } else { Linkage::External };
            header.dso_local &= others().all(|other| other.dso_local);
            if let GlobalKind::Variable(variable) = &mut header.kind {
                variable.constant &= others().all(|other| other.as_variable().is_some_and(|it| it.constant));
            }
        }
        header.dso_local |= header.is_implicitly_dso_local();
    }
}
