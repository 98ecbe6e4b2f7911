//! A module: its target, its globals and their bodies.

mod global;
mod hidden;
mod requests;

use std::ops::{Index, IndexMut};

pub use global::*;
pub use hidden::{Footprint, HiddenGlobals, VariableSet};

use crate::{Body, Const, Context, DataLayout, Handle, Inst, Intrinsic, Map, Md, Symbol, Type, Value};

#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: Symbol,
    pub nodes: Vec<Md>,
}

pub struct Module {
    ctx: Context,
    /// What the `; ModuleID` comment shows.
    pub identifier: Vec<u8>,
    pub source_filename: Vec<u8>,
    pub triple: Symbol,
    layout: DataLayout,
    /// Module-level assembly; each line ends in a newline.
    pub assembly: Vec<u8>,
    pub named_metadata: Vec<NamedMetadata>,
    /// Empty outside a pipeline.
    pub hidden: HiddenGlobals,
    globals: Vec<Global>,
    /// The globals that are not removed, in print order.
    order: Vec<GlobalId>,
    by_name: Map<Symbol, GlobalId>,
    bodies: Vec<Option<Box<Body>>>,
    comdats: Vec<Comdat>,
    requests: requests::Requests,
}

impl Module {
    pub fn new(ctx: &Context) -> Module {
        Module {
            ctx: ctx.clone(),
            identifier: Vec::new(),
            source_filename: Vec::new(),
            triple: Symbol::EMPTY,
            layout: DataLayout::empty(ctx),
            assembly: Vec::new(),
            named_metadata: Vec::new(),
            hidden: HiddenGlobals::default(),
            globals: Vec::new(),
            order: Vec::new(),
            by_name: Map::default(),
            bodies: Vec::new(),
            comdats: Vec::new(),
            requests: requests::Requests::default(),
        }
    }

    #[inline]
    pub fn ctx(&self) -> &Context {
        &self.ctx
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Every global, in the order in which those of one kind print.
    pub fn globals(&self) -> &[GlobalId] {
        &self.order
    }

    pub fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
    }

    pub fn append_assembly(&mut self, text: &[u8]) {
        self.assembly.extend_from_slice(text);
        if self.assembly.last().is_some_and(|&last| last != b'\n') {
            self.assembly.push(b'\n');
        }
    }

    /// A bound on the index of every global, removed ones too.
    pub fn global_bound(&self) -> usize {
        self.globals.len()
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.order.iter().copied().filter(|&id| self[id].as_function().is_some_and(|header| header.has_body))
    }

    /// Does not see globals that were requested since the last barrier.
    pub fn lookup(&self, name: Symbol) -> Option<GlobalId> {
        self.by_name.get(&name).copied()
    }

    pub fn name(&self, id: GlobalId) -> &[u8] {
        &self.ctx[self[id].name]
    }

    /// The global as a constant pointer.
    #[inline]
    pub fn address(&self, id: GlobalId) -> Const {
        self.ctx.global(id, self[id].address_space)
    }

    /// Adds a global at the end. If its name is taken, a number is appended.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        debug_assert!(self.requests.is_empty(), "requested globals hold the next ids");
        let id = self.store(global);
        self.list(id);
        id
    }

    fn store(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        self.bodies.push(None);
        GlobalId(self.globals.len() as u32 - 1)
    }

    fn list(&mut self, id: GlobalId) {
        self.order.push(id);
        let name = std::mem::take(&mut self[id].name);
        self.rename(id, name);
    }

    /// If the name is taken, a number is appended.
    pub fn rename(&mut self, id: GlobalId, wanted: Symbol) {
        self.by_name.remove(&self.globals[id.index()].name);
        let mut name = wanted;
        // Counting from the size of the module finds a free name at once, however many share the stem.
        let mut suffixes = self.order.len()..;
        while self.by_name.contains_key(&name) {
            let suffix = suffixes.next().unwrap_or_default();
            name = self.ctx.symbol([&self.ctx[wanted], format!(".{suffix}").as_bytes()].concat());
        }
        if !name.is_empty() {
            self.by_name.insert(name, id);
        }
        self[id].name = name;
    }

    /// Gives a global a new header and keeps its name and place.
    pub fn redefine(&mut self, id: GlobalId, global: Global) {
        self[id] = Global { name: self[id].name, ..global };
    }

    /// Removes the globals that `keep` refuses. Nothing may refer to them any more.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(GlobalId) -> bool) {
        self.order.retain(|&id| {
            let kept = keep(id);
            if !kept {
                self.by_name.remove(&self.globals[id.index()].name);
                self.bodies[id.index()] = None;
            }
            kept
        });
    }

    /// `None` for a declaration, and for every function while function passes run.
    pub fn body(&self, id: GlobalId) -> Option<&Body> {
        self.bodies.get(id.index())?.as_deref()
    }

    pub fn body_mut(&mut self, id: GlobalId) -> Option<&mut Body> {
        self.bodies[id.index()].as_deref_mut()
    }

    /// Lends a body out. The function stays a definition.
    pub fn take_body(&mut self, id: GlobalId) -> Option<Box<Body>> {
        self.bodies[id.index()].take()
    }

    pub fn set_body(&mut self, id: GlobalId, body: Box<Body>) {
        self[id].as_function_mut().expect("only a function has a body").has_body = true;
        self.bodies[id.index()] = Some(body);
    }

    pub fn add_comdat(&mut self, comdat: Comdat) -> ComdatId {
        self.comdats.push(comdat);
        ComdatId(self.comdats.len() as u32 - 1)
    }

    pub fn comdat(&self, id: ComdatId) -> &Comdat {
        &self.comdats[id.index()]
    }

    /// Marks the declarations that are target-independent intrinsics and gives them their attributes.
    pub fn recognize_intrinsics(&mut self) {
        for global in &mut self.globals {
            let (intrinsic, ty) = (Intrinsic::of_function(&self.ctx[global.name]), global.value_type);
            if let (Some(intrinsic), Some(header)) = (intrinsic, global.as_function_mut())
                && intrinsic.overloads(&self.ctx, ty).is_ok()
            {
                (header.intrinsic, header.attrs) = (Some(intrinsic), intrinsic.attributes(&self.ctx, ty));
            }
        }
    }

    /// The intrinsic that a call of `callee` with the function type `ty` calls.
    #[inline]
    pub fn intrinsic_called(&self, callee: Value, ty: Type) -> Option<Intrinsic> {
        let global = &self[self.ctx.as_global(callee)?];
        global.as_function()?.intrinsic.filter(|_| global.value_type == ty)
    }

    /// The function that a call calls directly and with its own type.
    #[inline]
    pub fn callee(&self, body: &Body, call: Inst) -> Option<GlobalId> {
        let (id, site) = (body.called_global(call)?, body.call_site(call)?);
        (self[id].value_type == site.ty && self[id].as_function().is_some()).then_some(id)
    }

    /// The nodes of `!name`.
    pub fn named_nodes(&self, name: &str) -> &[Md] {
        self.named_metadata
            .iter()
            .find(|named| self.ctx[named.name] == *name.as_bytes())
            .map_or(&[], |named| &named.nodes)
    }

    /// The value of a module flag.
    pub fn flag(&self, name: &str) -> Option<Md> {
        self.named_nodes("llvm.module.flags").iter().find_map(|&flag| match *self.ctx.md_operands(flag) {
            [_, key, value] if self.ctx.md_as_bytes(key) == Some(name.as_bytes()) => Some(value),
            _ => None,
        })
    }

    /// Whether a definition with another meaning may take this one's place at link or load time.
    pub fn is_interposable(&self, id: GlobalId) -> bool {
        let by_loader =
            || self.flag("SemanticInterposition").and_then(|on| self.ctx.md_as_int(on)).is_some_and(|on| !on.is_zero());
        self[id].linkage.is_interposable() || (!self[id].dso_local && by_loader())
    }

    /// Whether only its own comdat may name a global, since the linker may discard that for another file's.
    fn is_private_to_comdat(&self, id: GlobalId) -> bool {
        self[id].comdat.is_some() && self[id].linkage.is_local()
    }

    /// Whether a constant may be carried into any function.
    pub fn can_name_anywhere(&self, constant: Const) -> bool {
        let mut is_free = true;
        self.ctx.globals_in(constant, |id| is_free &= !self.is_private_to_comdat(id));
        is_free
    }

    /// Whether the code of a function may also stand in one of this comdat. Blocks with addresses cannot be copied.
    pub fn can_copy_code(&self, id: GlobalId, comdat: Option<ComdatId>) -> bool {
        let Some(body) = self.body(id) else { return false };
        let own = self[id].comdat;
        let names_private_part = || body.references().iter().any(|it| self.is_private_to_comdat(it.global));
        body.blocks().all(|block| !body.is_address_taken(block))
            && (own.is_none() || own == comdat || !names_private_part())
    }

    /// The initializer of a variable that is certain to start with it.
    pub fn definitive_initializer(&self, id: GlobalId) -> Option<Const> {
        let variable = self[id].as_variable().filter(|variable| !variable.externally_initialized)?;
        variable.initializer.filter(|_| self[id].linkage != Linkage::Appending && !self.is_interposable(id))
    }

    /// What a constant variable holds for the whole run.
    pub fn constant_initializer(&self, id: GlobalId) -> Option<Const> {
        self[id].as_variable().filter(|variable| variable.constant).and_then(|_| self.definitive_initializer(id))
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        self.globals.get(id.index()).unwrap_or_else(|| self.requests.global(id.index() - self.globals.len()))
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}
