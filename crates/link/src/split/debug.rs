//! Deals out the lists of each compile unit, so that one part describes each variable, enum and import.

use hone_ir::{Context, Field, GlobalId, Map, Md, MdKind, Module, NodeKind};

use crate::remap::{with_fields, with_scopes};

const LISTS: [Field; 4] = [Field::Enums, Field::RetainedTypes, Field::Globals, Field::Imports];
/// `using namespace`, without which a debugger would not find the names that the source has.
const TAG_IMPORTED_MODULE: u64 = 0x3a;

/// The variable or function that a node is about.
fn subject(ctx: &Context, node: Md) -> Md {
    match ctx.node_kind(node) {
        Some(NodeKind::GlobalVariableExpression) => ctx.field(node, Field::Var),
        Some(NodeKind::ImportedEntity) => ctx.field(node, Field::Entity),
        _ => node,
    }
}

/// What must be described in the object that defines a global: its function, or its variables and the functions that
/// they are local to.
pub(super) fn entities(module: &Module, id: GlobalId) -> impl Iterator<Item = Md> {
    let ctx = module.ctx();
    let attached = ctx[module[id].attachments].iter().filter(|entry| entry.0 == MdKind::DBG);
    let is_entity = |&node: &Md| matches!(ctx.node_kind(node), Some(NodeKind::GlobalVariable | NodeKind::Subprogram));
    attached.flat_map(|entry| with_scopes(ctx, subject(ctx, entry.1))).filter(is_entity)
}

#[derive(Default)]
pub(super) struct Units {
    /// For each part, the units of which it has entries, and their stand-ins.
    own: Vec<Vec<(Md, Md)>>,
    /// The stand-ins for any other part.
    bare: Map<Md, Md>,
}

impl Units {
    pub fn new(module: &Module, parts: &[Vec<GlobalId>]) -> Units {
        let ctx = module.ctx();
        // Of variables and functions, and for a unit the first part that has one of its functions.
        let mut homes = Map::<Md, usize>::default();
        for (part, members) in parts.iter().enumerate() {
            for entity in members.iter().flat_map(|&id| entities(module, id)) {
                homes.insert(entity, part);
                homes.entry(ctx.field(entity, Field::Unit)).or_insert(part);
            }
        }
        homes.remove(&Md::NULL);
        let mut units = Units { own: vec![Vec::new(); parts.len()], bare: Map::default() };
        for &unit in module.named_nodes("llvm.dbg.cu") {
            let mut everywhere = Entries::default();
            let mut dealt = vec![Entries::default(); parts.len()];
            for (list, field) in LISTS.into_iter().enumerate() {
                for &entry in ctx.md_operands(ctx.field(unit, field)) {
                    if field == Field::Imports && ctx.number_of(ctx.field(entry, Field::Tag)) == TAG_IMPORTED_MODULE {
                        everywhere[list].push(entry);
                        continue;
                    }
                    let mut owners = with_scopes(ctx, subject(ctx, entry)).chain([unit]);
                    let home = owners.find_map(|owner| homes.get(&owner).copied()).unwrap_or(0);
                    dealt[home][list].push(entry);
                }
            }
            units.bare.insert(unit, stand_in(ctx, unit, &everywhere, &Entries::default()));
            for (own, entries) in units.own.iter_mut().zip(dealt) {
                if entries.iter().any(|list| !list.is_empty()) {
                    own.push((unit, stand_in(ctx, unit, &everywhere, &entries)));
                }
            }
        }
        units
    }

    /// The units that a part must list even if its code does not lead to them.
    pub fn with_entries(&self, part: usize) -> impl Iterator<Item = Md> {
        self.own[part].iter().map(|own| own.0)
    }

    pub fn stand_ins(&self, part: usize) -> impl Fn(Md) -> Md {
        let own: Map<Md, Md> = self.own[part].iter().copied().collect();
        move |unit| own.get(&unit).or_else(|| self.bare.get(&unit)).copied().unwrap_or(unit)
    }
}

/// For each of the [`LISTS`].
type Entries = [Vec<Md>; LISTS.len()];

fn stand_in(ctx: &Context, unit: Md, everywhere: &Entries, own: &Entries) -> Md {
    let lists = everywhere.iter().zip(own).map(|(everywhere, own)| match &[&everywhere[..], own].concat()[..] {
        [] => Md::NULL,
        entries => ctx.tuple(entries),
    });
    with_fields(ctx, unit, LISTS.into_iter().zip(lists))
}
