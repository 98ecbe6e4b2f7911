//! Builds one part. What it holds, and in which order, follows from its own definitions alone.

use hone_ir::{
    Comdat, ComdatId, ComdatKind, Const, Global, GlobalId, GlobalKind, Linkage, Map, Md, Module, NamedMetadata, Set,
    Symbol, ThreadLocal, Type, UnnamedAddr, Variable, Visibility,
};

use super::Split;
use crate::globals::{
    USED_LISTS, declaration_of, elements, is_emitted, module_like, placeholder, stem, undiscardable, with_elements,
};
use crate::remap::{Remapper, TypeMap};

/// A constant of up to this many bytes is repeated in each part that names it, where the back end can see its value.
const MAX_REPEATED_BYTES: u64 = 256;

impl Split<'_> {
    pub fn part(&self, index: usize) -> Module {
        let (old, ctx) = (self.module, self.module.ctx());
        let mut new = module_like(old);
        if index == 0 {
            new.assembly = old.assembly.clone();
        }
        let listed = self.listed(index);
        let mut types = TypeMap::new(ctx);
        let ids = self.reserve_names(&listed, &mut types, &mut new);
        let addresses = listed.iter().zip(&ids).map(|(&from, &to)| (from, ctx.global(to, old[from].address_space)));
        let stand_ins = self.units.stand_ins(index);
        let mut remapper = Remapper::new(types, addresses.collect());
        remapper.nodes.unit_stand_ins = Some(&stand_ins);

        let is_executable = old.flag("PIE Level").and_then(|it| ctx.md_as_int(it)).is_some_and(|it| !it.is_zero());
        let mut comdats = Map::<ComdatId, ComdatId>::default();
        for (&from, &to) in listed.iter().zip(&ids) {
            let mut header = remapper.header(&self.header(index, from, is_executable));
            header.comdat =
                header.comdat.map(|id| *comdats.entry(id).or_insert_with(|| new.add_comdat(old.comdat(id).clone())));
            if self.is_repeated(from) {
                header.comdat = Some(new.add_comdat(Comdat { name: new[to].name(), kind: ComdatKind::Any }));
            }
            new.redefine(to, header);
            if self.homes[from] == Some(index)
                && let Some(body) = old.body(from)
            {
                new.set_body(to, remapper.body(body, false));
            }
        }
        self.add_used_lists(index, &mut remapper, &mut new);
        self.add_anchor(index, &mut new);
        self.add_named_metadata(index, &mut remapper, &mut new);
        new
    }

    /// The definitions of a part, and then what they name. The first part also has what the module itself names.
    fn listed(&self, index: usize) -> Vec<GlobalId> {
        let members = self.members[index].iter();
        let named = members.clone().flat_map(|&id| &self.survey.needs[id].named);
        let mut seen = Set::default();
        let mut listed: Vec<GlobalId> = members.chain(named).copied().filter(|&id| seen.insert(id)).collect();
        if index == 0 {
            let is_homeless = |id: &&GlobalId| self.survey.used.contains(id) && self.homes[**id].is_none();
            let homeless = self.module.globals().iter().filter(is_homeless);
            let by_module = self.survey.named_by_module_assembly.iter().chain(homeless);
            listed.extend(by_module.copied().filter(|&id| seen.insert(id)));
        }
        listed
    }

    /// Adds a placeholder for each global.
    fn reserve_names(&self, listed: &[GlobalId], types: &mut TypeMap<'_>, new: &mut Module) -> Vec<GlobalId> {
        let (old, ctx) = (self.module, self.module.ctx());
        let mut ids = Vec::new();
        let mut numbered = Vec::new();
        for &id in listed {
            let mut name = self.promoted.get(&id).copied().unwrap_or_else(|| types.name_of(&old[id]));
            let is_private = old[id].linkage == Linkage::Private;
            let is_renamed = self.may_rename(id) && (is_private || stem(old.name(id)) != old.name(id));
            if is_renamed {
                name = Symbol::EMPTY;
            }
            // Two intrinsics become one if their structs differed only by name.
            let copy = new.lookup(name).unwrap_or_else(|| new.add_global(placeholder(name)));
            if is_renamed && !is_private {
                numbered.push((copy, stem(old.name(id))));
            }
            ids.push(copy);
        }
        // A bare stem could capture the calls that the back end makes of a library function.
        let mut counts = Map::<&[u8], usize>::default();
        for (id, stem) in numbered {
            let count = counts.entry(stem).or_default();
            *count += 1;
            new.rename(id, ctx.symbol([stem, format!(".{count}").as_bytes()].concat()));
        }
        ids
    }

    fn may_rename(&self, id: GlobalId) -> bool {
        let is_fixed = self.promoted.contains_key(&id) || self.survey.pinned.contains(&id);
        self.module[id].linkage.is_local() && !is_fixed && !self.module.name(id).starts_with(b"llvm.")
    }

    /// Whether each part that names a constant gets a copy. The copies are a comdat, since code may compare a pointer
    /// into the constant with one from another part.
    fn is_repeated(&self, id: GlobalId) -> bool {
        if !self.promoted.contains_key(&id) {
            return false;
        }
        let (global, survey) = (&self.module[id], &self.survey);
        let is_constant = global.as_variable().is_some_and(|variable| variable.constant);
        let may_lie_anywhere = global.unnamed_addr == UnnamedAddr::Global
            && global.section.is_empty()
            && global.thread_local == ThreadLocal::No;
        let stands_alone =
            || survey.needs[id].named.is_empty() && !survey.used.contains(&id) && !survey.tied.contains(&id);
        let size = || self.module.layout().alloc_size(global.value_type);
        is_constant && may_lie_anywhere && stands_alone() && size().is_some_and(|size| size <= MAX_REPEATED_BYTES)
    }

    /// How a part declares or defines a global, still in the terms of the whole module.
    fn header(&self, index: usize, id: GlobalId, is_executable: bool) -> Global {
        let ctx = self.module.ctx();
        let mut global = self.module[id].clone();
        let is_home = self.homes[id] == Some(index);
        if self.promoted.contains_key(&id) {
            global.linkage = Linkage::External;
            global.visibility = Visibility::Hidden;
            global.dso_local = true;
        }
        if self.is_repeated(id) {
            global.linkage = Linkage::WeakOdr;
            global.attachments = ctx.retain_attachments(global.attachments, |_| is_home);
        } else if is_home {
            // Its only uses may be in other parts.
            global.linkage = undiscardable(global.linkage);
        } else if !global.is_declaration() {
            // In a shared library, only a local alias beside the definition makes an exported symbol `dso_local`.
            global.dso_local &= !is_emitted(&global) || is_executable || global.visibility != Visibility::Default;
            global = declaration_of(ctx, &global);
        }
        global
    }

    fn add_used_lists(&self, index: usize, remapper: &mut Remapper<'_>, new: &mut Module) {
        let (old, ctx) = (self.module, self.module.ctx());
        for list in USED_LISTS.into_iter().filter_map(|name| old.lookup(ctx.symbol(name))) {
            let is_own = |&member: &Const| self.first_home(member).unwrap_or(0) == index;
            let own = elements(ctx, &old[list]).into_iter().filter(is_own);
            let members: Vec<Const> = own.filter_map(|member| remapper.try_constant(member)).collect();
            if let Some(&first) = members.first() {
                new.add_global(with_elements(ctx, &old[list], ctx.const_type(first), &members));
            }
        }
    }

    fn first_home(&self, constant: Const) -> Option<usize> {
        let mut home = None;
        self.module.ctx().globals_in(constant, |id| home = home.or(self.homes[id]));
        home
    }

    /// The parts name each other in a ring, so that a linker takes all of them from an archive or none, as it would
    /// have taken the whole module with its constructors.
    fn add_anchor(&self, index: usize, new: &mut Module) {
        let mut add = |index: usize, initializer: Option<Const>| {
            let variable = Variable { initializer, constant: true, ..Variable::default() };
            let mut anchor = Global::new(self.anchors[index], Type::PTR, GlobalKind::Variable(variable));
            anchor.visibility = Visibility::Hidden;
            anchor.dso_local = true;
            new.add_global(anchor)
        };
        let next = add((index + 1) % self.part_count(), None);
        add(index, Some(self.module.ctx().global(next, 0)));
    }

    fn add_named_metadata(&self, index: usize, remapper: &mut Remapper<'_>, new: &mut Module) {
        let ctx = self.module.ctx();
        let units_name = ctx.symbol("llvm.dbg.cu");
        for named in self.module.named_metadata.iter().filter(|named| named.name != units_name) {
            let mut seen = Set::default();
            let own = named.nodes.iter().filter(|&&node| seen.insert(node) && self.is_about_part(index, node));
            let nodes = own.map(|&node| remapper.metadata(self.with_own_calls(index, node))).collect();
            new.named_metadata.push(NamedMetadata { name: named.name, nodes });
        }
        for unit in self.units.with_entries(index) {
            remapper.metadata(unit);
        }
        if !remapper.nodes.units.is_empty() {
            new.named_metadata.push(NamedMetadata { name: units_name, nodes: remapper.nodes.units.clone() });
        }
    }

    /// A node whose first operand is a definition goes with that, and any other into every part.
    fn is_about_part(&self, index: usize, node: Md) -> bool {
        let ctx = self.module.ctx();
        let subject = ctx.md_operands(node).first().and_then(|&first| ctx.md_as_const(first));
        subject.and_then(|constant| self.first_home(constant)).is_none_or(|home| home == index)
    }

    /// Prunes the module flag that counts the calls between functions.
    fn with_own_calls(&self, index: usize, node: Md) -> Md {
        let ctx = self.module.ctx();
        match *ctx.md_operands(node) {
            [behaviour, key, calls] if ctx.md_as_bytes(key) == Some(b"CG Profile") => {
                let own = ctx.md_operands(calls).iter().copied().filter(|&call| self.is_about_part(index, call));
                ctx.tuple(&[behaviour, key, ctx.tuple(&own.collect::<Vec<_>>())])
            }
            _ => node,
        }
    }
}
