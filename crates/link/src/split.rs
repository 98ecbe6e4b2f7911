//! Cuts a module into parts that a back end compiles apart, and that one ELF link puts together again.
//!
//! ```llvm
//! define internal void @helper() { ... }      ; Part 0:  define hidden void @helper.llvm.81723() { ... }
//! define void @main() { call void @helper() } ; Part 1:  declare hidden void @helper.llvm.81723()
//!                                             ;          define void @main() { call void @helper.llvm.81723() }
//! ```
//!
//! Globals that only work within one object form a group. The groups with code are cut into runs, and a group of data
//! goes to the first part that names it.

mod cut;
mod debug;
mod groups;
mod names;
mod part;
mod survey;

use hone_ir::{GlobalId, Map, Module, Set, SideTable, Symbol};

use self::debug::Units;
use self::groups::Groups;
use self::survey::Survey;
use crate::assembly;
use crate::globals::is_elf;

/// The most instructions that a part should have. A smaller one would spend much of its time on starting the back end.
pub const PART_INSTRUCTIONS: usize = 16_000;
/// Parts grow so that a module has about this many at most, since each repeats declarations and debug types.
const MAX_PARTS: usize = 128;

/// Which global goes where. The parts can then be built in any order, or at once.
pub struct Split<'a> {
    module: &'a Module,
    survey: Survey,
    /// The definitions of each part.
    members: Vec<Vec<GlobalId>>,
    homes: SideTable<GlobalId, Option<usize>>,
    /// The new names of the local symbols that other parts need.
    promoted: Map<GlobalId, Symbol>,
    /// Each part defines one of these symbols, and names that of the next part.
    anchors: Vec<Symbol>,
    units: Units,
}

impl<'a> Split<'a> {
    /// `None` if a verified module is best left whole. No other module of the same link may have the same `tag`.
    pub fn new(module: &'a Module, tag: &str, part_instructions: usize) -> Option<Split<'a>> {
        let total: usize = module.definitions().map(|id| cut::weight(module, id)).sum();
        if total <= part_instructions || !is_elf(module) || assembly::governs_all_code(module) {
            return None;
        }
        let survey = Survey::new(module);
        let groups = Groups::new(module, &survey);
        // A power of two, so that most edits leave it as it is.
        let scale = total.div_ceil(part_instructions.max(1) * MAX_PARTS / 2).next_power_of_two();
        let runs = cut::runs(module, &groups.with_code(module), part_instructions * scale);
        if runs.len() < 2 {
            return None;
        }
        let mut split = Split {
            module,
            survey,
            members: runs,
            homes: SideTable::default(),
            promoted: Map::default(),
            anchors: Vec::new(),
            units: Units::default(),
        };
        split.place_data(&groups);
        (split.promoted, split.anchors) = names::choose(module, tag, &split.shared_locals(), &split.members);
        split.units = Units::new(module, &split.members);
        Some(split)
    }

    pub fn part_count(&self) -> usize {
        self.members.len()
    }

    fn place_data(&mut self, groups: &Groups) {
        for (part, members) in self.members.iter().enumerate() {
            members.iter().for_each(|&id| self.homes[id] = Some(part));
        }
        for part in 0..self.part_count() {
            self.claim_what_is_named(groups, part, 0);
        }
        // What no code leads to.
        for &id in self.module.globals() {
            let start = self.members[0].len();
            self.claim(groups, 0, id);
            self.claim_what_is_named(groups, 0, start);
        }
    }

    /// Gives a part the homeless data that its members from `next` on lead to.
    fn claim_what_is_named(&mut self, groups: &Groups, part: usize, mut next: usize) {
        while let Some(&member) = self.members[part].get(next) {
            for named in self.survey.needs[member].named.clone() {
                self.claim(groups, part, named);
            }
            next += 1;
        }
    }

    fn claim(&mut self, groups: &Groups, part: usize, id: GlobalId) {
        if self.homes[id].is_none() && survey::has_home(self.module, id) {
            for &member in groups.of(id) {
                self.homes[member] = Some(part);
                self.members[part].push(member);
            }
        }
    }

    /// The local symbols that a part other than their own names, in module order.
    fn shared_locals(&self) -> Vec<GlobalId> {
        let mut shared = Set::default();
        for &user in self.members.iter().flatten() {
            let named = self.survey.needs[user].named.iter().copied();
            shared.extend(named.filter(|&id| self.homes[id] != self.homes[user]));
        }
        let is_shared = |id: &GlobalId| self.module[*id].linkage.is_local() && shared.contains(id);
        self.module.globals().iter().copied().filter(is_shared).collect()
    }
}
