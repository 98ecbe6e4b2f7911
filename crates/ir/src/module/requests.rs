//! Changes that function passes ask of a frozen module. A barrier applies them in an order that no race affects.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{FunctionHeader, Global, GlobalId, GlobalKind, Linkage, Module, UnnamedAddr, Variable};
use crate::table::OnceTable;
use crate::{Align, AttrList, Const, Intrinsic, Map, SideTable, Symbol, Type};

#[derive(Default)]
struct Ledger {
    declarations: Map<Symbol, GlobalId>,
    /// Each new local global after the function that asked for it.
    locals: Vec<(GlobalId, GlobalId)>,
    alignments: Vec<(GlobalId, Align)>,
}

#[derive(Default)]
pub(super) struct Requests {
    /// They take the ids after the module's own, and can be read through it at once.
    globals: OnceTable<Global>,
    ledger: Mutex<Ledger>,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.globals.bound() == 0
    }

    #[cold]
    pub fn global(&self, index: usize) -> &Global {
        self.globals.get(index as u32)
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Module {
    fn request(&self, global: Global) -> GlobalId {
        GlobalId(self.globals.len() as u32 + self.requests.globals.push(global))
    }

    fn declare(&self, name: Symbol, ty: Type, header: impl FnOnce() -> FunctionHeader) -> Option<GlobalId> {
        let id = self.lookup(name).unwrap_or_else(|| {
            *self.requests.ledger().declarations.entry(name).or_insert_with(|| {
                let global = Global::new(name, ty, GlobalKind::Function(header()));
                self.request(Global { address_space: self.layout.program_address_space, ..global })
            })
        });
        (self[id].value_type == ty && self[id].as_function().is_some()).then_some(id)
    }

    /// The function of this name, declared if need be; `None` if the name belongs to something of another type. Every
    /// request for one name must give the same type and attributes.
    pub fn declare_function(&self, name: &[u8], ty: Type, attrs: AttrList) -> Option<GlobalId> {
        self.declare(self.ctx.symbol(name), ty, || FunctionHeader { attrs, ..FunctionHeader::default() })
    }

    /// The declaration of an intrinsic with the function type `ty`; `None` if the intrinsic has no such form.
    pub fn declare_intrinsic(&self, intrinsic: Intrinsic, ty: Type) -> Option<GlobalId> {
        let name = self.ctx.symbol(intrinsic.mangled_name(&self.ctx, ty).ok()?);
        let attrs = || intrinsic.attributes(&self.ctx, ty);
        self.declare(name, ty, || FunctionHeader { attrs: attrs(), intrinsic: Some(intrinsic), ..Default::default() })
    }

    /// A new private `unnamed_addr` constant for the function `owner`, named after `stem`.
    pub fn add_private_constant(&self, owner: GlobalId, stem: &[u8], initializer: Const, align: Align) -> GlobalId {
        let variable = Variable { initializer: Some(initializer), constant: true, ..Variable::default() };
        let constant = Global {
            address_space: self.layout.global_address_space,
            linkage: Linkage::Private,
            unnamed_addr: UnnamedAddr::Global,
            dso_local: true,
            align: Some(align),
            ..Global::new(self.ctx.symbol(stem), self.ctx.const_type(initializer), GlobalKind::Variable(variable))
        };
        self.add_local(owner, constant)
    }

    /// A new local global for the function `owner`. If its name is taken, the barrier appends a number.
    pub fn add_local(&self, owner: GlobalId, global: Global) -> GlobalId {
        let id = self.request(global);
        self.requests.ledger().locals.push((owner, id));
        id
    }

    /// Gives a global at least this alignment from the next barrier on.
    pub fn raise_alignment(&self, id: GlobalId, align: Align) {
        self.requests.ledger().alignments.push((id, align));
    }

    /// The barrier: makes every requested global part of the module.
    pub fn apply_requests(&mut self) {
        let Ledger { declarations, mut locals, alignments } =
            std::mem::take(self.requests.ledger.get_mut().unwrap_or_else(PoisonError::into_inner));
        if !self.requests.is_empty() {
            std::mem::take(&mut self.requests.globals).into_values().for_each(|global| _ = self.store(global));
        }
        let mut declarations: Vec<GlobalId> = declarations.into_values().collect();
        declarations.sort_unstable_by_key(|&id| self.name(id));
        // Listed first, since a function that a builder declared may own constants too.
        declarations.into_iter().for_each(|id| self.list(id));
        if !locals.is_empty() {
            let mut rank = SideTable::<GlobalId, usize>::default();
            self.order.iter().enumerate().for_each(|(position, &id)| rank[id] = position);
            locals.sort_by_key(|&(owner, _)| rank[owner]);
        }
        locals.into_iter().for_each(|(_, id)| self.list(id));
        for (id, align) in alignments {
            self[id].align = self[id].align.max(Some(align));
        }
    }
}
