//! The sets of definitions that only work within one object file.

use std::hash::Hash;

use hone_ir::{GlobalId, Handle, Linkage, Map, Module};

use super::debug;
use super::survey::{Survey, has_home};

pub(super) struct Groups {
    /// For each global, the index of its group in `members`. The last entry stands for the module itself.
    leaders: Vec<usize>,
    /// In module order.
    members: Vec<Vec<GlobalId>>,
}

impl Groups {
    pub fn new(module: &Module, survey: &Survey) -> Groups {
        let root = module.global_bound();
        let mut sets = DisjointSets((0..=root).collect());
        let definitions = || module.globals().iter().copied().filter(|&id| has_home(module, id));
        for id in definitions() {
            let needs = &survey.needs[id];
            let tied = needs.tied.iter().filter(|&&other| has_home(module, other));
            let pinned = needs.named.iter().filter(|other| survey.pinned.contains(other));
            tied.chain(pinned).for_each(|other| sets.join(id.index(), other.index()));
            if belongs_to_root(module, id) || (survey.assembly_has_state && !needs.assembly.is_empty()) {
                sets.join(id.index(), root);
            }
        }
        survey.named_by_module_assembly.iter().for_each(|id| sets.join(id.index(), root));
        sets.join_by_key(definitions().filter_map(|id| Some((module[id].comdat?, id))));
        sets.join_by_key(definitions().flat_map(|id| debug::entities(module, id).map(move |entity| (entity, id))));

        let leaders: Vec<usize> = (0..=root).map(|index| sets.leader(index)).collect();
        let mut members = vec![Vec::new(); leaders.len()];
        definitions().for_each(|id| members[leaders[id.index()]].push(id));
        Groups { leaders, members }
    }

    pub fn of(&self, id: GlobalId) -> &[GlobalId] {
        &self.members[self.leaders[id.index()]]
    }

    /// The group of the module itself, which may be empty, and then those with functions, in module order.
    pub fn with_code(&self, module: &Module) -> Vec<&[GlobalId]> {
        let functions = module.definitions().filter(|&id| has_home(module, id)).map(Handle::index);
        let mut is_listed = vec![false; self.leaders.len()];
        let leaders = std::iter::once(module.global_bound()).chain(functions).map(|index| self.leaders[index]);
        let firsts = leaders.filter(|&leader| !std::mem::replace(&mut is_listed[leader], true));
        firsts.map(|leader| &self.members[leader][..]).collect()
    }
}

/// Whether the order of a definition among others may matter. All these go with the module's assembly.
fn belongs_to_root(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    let section = &module.ctx()[global.section];
    let is_ordinary = section.is_empty() || (global.as_function().is_some() && section.starts_with(b".text."));
    let is_numbered = global.name().is_empty() && !global.linkage.is_local();
    !is_ordinary || is_numbered || global.linkage == Linkage::Appending
}

/// The parent of each index.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn leader(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.leader(first), self.leader(second));
        self.0[first] = second;
    }

    fn join_by_key<K: Eq + Hash>(&mut self, keyed: impl Iterator<Item = (K, GlobalId)>) {
        let mut firsts = Map::default();
        for (key, id) in keyed {
            self.join(id.index(), *firsts.entry(key).or_insert(id.index()));
        }
    }
}
