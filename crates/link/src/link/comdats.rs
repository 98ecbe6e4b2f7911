//! Chooses, for each comdat, the input whose members are kept.

use hone_ir::{Comdat, ComdatId, ComdatKind, Const, GlobalId, GlobalKind, Map, Module, Set, Symbol};

use super::{Inputs, Source};
use crate::globals::placeholder;
use crate::remap::{Remapper, TypeMap};

#[derive(Clone, Copy)]
struct Choice {
    input: usize,
    kind: ComdatKind,
}

#[derive(Default)]
pub(super) struct Comdats {
    choices: Map<Symbol, Choice>,
    /// Of each input's comdat, with the aliases of its members.
    members: Map<(usize, ComdatId), Vec<GlobalId>>,
    memberships: Map<Source, ComdatId>,
}

impl Comdats {
    pub fn choose(inputs: &Inputs<'_>, types: &[TypeMap<'_>]) -> Result<Comdats, String> {
        let mut comdats = Comdats::default();
        for source in inputs.globals() {
            let module = inputs.modules[source.input];
            let Some(id) = module[object_of(module, source.id)].comdat else { continue };
            comdats.memberships.insert(source, id);
            let members = comdats.members.entry((source.input, id)).or_default();
            members.push(source.id);
            if members.len() == 1 {
                let Comdat { name, kind } = *module.comdat(id);
                let new = Choice { input: source.input, kind };
                let old = comdats.choices.get(&name);
                let choice = old.map_or(Ok(new), |&old| select(inputs, types, name, old, new))?;
                comdats.choices.insert(name, choice);
            }
        }
        Ok(comdats)
    }

    pub fn kind(&self, name: Symbol) -> ComdatKind {
        self.choices[&name].kind
    }

    fn choice(&self, inputs: &Inputs<'_>, member: Source) -> Option<Choice> {
        let id = *self.memberships.get(&member)?;
        Some(self.choices[&inputs.modules[member.input].comdat(id).name])
    }

    /// Whether a global is in a comdat that another input's takes the place of.
    pub fn is_discarded(&self, inputs: &Inputs<'_>, source: Source) -> bool {
        self.choice(inputs, source).is_some_and(|it| it.input != source.input && it.kind != ComdatKind::NoDeduplicate)
    }

    /// Whether a global is in a comdat that keeps its contents even where another input's symbols win.
    pub fn is_never_merged(&self, inputs: &Inputs<'_>, source: Source) -> bool {
        self.choice(inputs, source).is_some_and(|it| it.kind == ComdatKind::NoDeduplicate)
    }

    /// All in the comdat of a global.
    pub fn fellows(&self, source: Source) -> &[GlobalId] {
        self.memberships.get(&source).map_or(&[], |&id| &self.members[&(source.input, id)])
    }
}

/// What a chain of aliases leads to.
fn object_of(module: &Module, mut id: GlobalId) -> GlobalId {
    let mut seen = Set::default();
    while let GlobalKind::Alias(target) = module[id].kind
        && seen.insert(id)
    {
        module.ctx().globals_in(target, |named| id = named);
    }
    id
}

/// Chooses between two comdats of one name, by their selection kinds.
fn select(
    inputs: &Inputs<'_>,
    types: &[TypeMap<'_>],
    name: Symbol,
    old: Choice,
    new: Choice,
) -> Result<Choice, String> {
    use ComdatKind::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
    let conflict = |problem: &str| inputs.conflict("comdat", name, problem, [old.input, new.input]);
    let kind = match (old.kind, new.kind) {
        _ if inputs.overrides(new.input) => return Ok(new),
        (Any, Largest) | (Largest, Any) => Largest,
        (first, second) if first == second => first,
        _ => return Err(conflict("has different selection kinds in")),
    };
    if matches!(kind, Any | NoDeduplicate) {
        return Ok(old);
    }
    let keys = key(inputs.modules[old.input], name).zip(key(inputs.modules[new.input], name));
    let ((old_size, old_value), (new_size, new_value)) =
        keys.ok_or_else(|| conflict("needs a variable of its name to choose between"))?;
    match kind {
        SameSize if old_size != new_size => Err(conflict("has different sizes in")),
        ExactMatch if !is_same(inputs, types, (old.input, old_value), (new.input, new_value)) => {
            Err(conflict("has different contents in"))
        }
        _ => Ok(Choice { input: if new_size > old_size { new.input } else { old.input }, kind }),
    }
}

/// The size and the contents of the variable that a comdat is named after.
fn key(module: &Module, name: Symbol) -> Option<(u64, Const)> {
    let global = &module[object_of(module, module.lookup(name)?)];
    let initializer = global.as_variable()?.initializer?;
    Some((module.layout().alloc_size(global.value_type)?, initializer))
}

/// Compares constants of two inputs, by copying both into a module that has a global for each name.
fn is_same(inputs: &Inputs<'_>, types: &[TypeMap<'_>], first: (usize, Const), second: (usize, Const)) -> bool {
    let ctx = inputs.modules[0].ctx();
    let mut names = Module::new(ctx);
    let [first, second] = [first, second].map(|(input, constant)| {
        let mut addresses = Map::default();
        ctx.globals_in(constant, |id| {
            let name = inputs.modules[input][id].name();
            let copy = names.lookup(name).unwrap_or_else(|| names.add_global(placeholder(name)));
            addresses.insert(id, names.address(copy));
        });
        Remapper::new(types[input].clone(), addresses).constant(constant)
    });
    first == second
}
