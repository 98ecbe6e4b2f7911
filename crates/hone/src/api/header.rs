//! All there is to a global but its code.

use std::borrow::Cow;

use hone_ir::{FunctionHeader, GlobalId, UnnamedAddr, Variable};

use super::attributes::{Attributed, convention};
use super::scope::{checked_alignment, checked_name};
use super::{Attribute, DllStorage, Linkage, Place, Scope, ThreadLocal, Type, Value, Visibility};
use crate::error::require;
use crate::{Error, Module, Result};

/// What a [`Global`](crate::Global) is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GlobalKind {
    /// A function, with or without code.
    Function,
    /// A variable, constant or not.
    Variable,
    /// Another name for an address.
    Alias,
    /// A function that is chosen when the program is loaded.
    IFunc,
}

/// The properties of a global.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) id: GlobalId,
}

impl<'a> Header<'a> {
    fn raw(&self) -> &'a hone_ir::Global {
        &self.scope.ir[self.id]
    }

    fn attributed(&self) -> Result<Attributed<'a>> {
        require!(self.kind() == GlobalKind::Function, "@{} is no function", self.name());
        let (list, signature) = (self.raw().attrs(), self.scope.ir.ctx().signature(self.raw().value_type));
        Ok(Attributed { scope: self.scope, list, result: signature.result, params: signature.params.to_vec() })
    }

    /// The name without `@`; empty for a global that prints as a number. Bytes that are not UTF-8 are replaced.
    pub fn name(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.scope.ir.name(self.id))
    }

    /// Which kind of global this is.
    pub fn kind(&self) -> GlobalKind {
        match self.raw().kind {
            hone_ir::GlobalKind::Function(_) => GlobalKind::Function,
            hone_ir::GlobalKind::Variable(_) => GlobalKind::Variable,
            hone_ir::GlobalKind::Alias(_) => GlobalKind::Alias,
            hone_ir::GlobalKind::IFunc(_) => GlobalKind::IFunc,
        }
    }

    /// The type of a function, or of what a variable holds.
    pub fn value_type(&self) -> Type {
        self.scope.context.wrap_type(self.raw().value_type)
    }

    /// Whether this is a function without code or a variable without an initializer.
    pub fn is_declaration(&self) -> bool {
        self.raw().is_declaration()
    }

    /// Whether this is a variable that never changes.
    pub fn is_constant(&self) -> bool {
        self.raw().as_variable().is_some_and(|variable| variable.constant)
    }

    /// How the linker treats it.
    pub fn linkage(&self) -> Linkage {
        Linkage::of(self.raw().linkage)
    }

    /// Who sees it outside its shared library or program.
    pub fn visibility(&self) -> Visibility {
        Visibility::of(self.raw().visibility)
    }

    /// Whether it crosses the border of a Windows DLL.
    pub fn dll_storage(&self) -> DllStorage {
        DllStorage::of(self.raw().dll_storage)
    }

    /// Whether each thread has its own copy, and how code finds that.
    pub fn thread_local(&self) -> ThreadLocal {
        ThreadLocal::of(self.raw().thread_local)
    }

    /// The alignment in bytes, if it has one of its own.
    pub fn alignment(&self) -> Option<u64> {
        self.raw().align.map(hone_ir::Align::bytes)
    }

    /// The section of the object file; empty for the usual one.
    pub fn section(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.scope.ir.ctx()[self.raw().section])
    }

    /// The name of a function's garbage collector.
    pub fn gc(&self) -> Option<Cow<'a, str>> {
        Some(String::from_utf8_lossy(&self.scope.ir.ctx()[self.raw().as_function()?.gc?]))
    }

    /// The routine that unwinds a function.
    pub fn personality(&self) -> Option<Value> {
        Some(self.scope.wrap_constant(self.raw().as_function()?.personality?))
    }

    /// What a variable starts with, an alias stands for, or an ifunc calls.
    pub fn initializer(&self) -> Option<Value> {
        let constant = self.raw().constants().next().filter(|_| self.kind() != GlobalKind::Function)?;
        Some(self.scope.wrap_constant(constant))
    }

    /// The attributes of a function, each as the text format spells it.
    pub fn attributes(&self, place: Place) -> Result<Vec<String>> {
        self.attributed()?.texts(place)
    }
}

/// Changes the properties of a global. What only makes sense together, such as `internal` linkage and a body, is
/// checked by [`Module::verify`].
pub struct HeaderMut<'a> {
    pub(super) module: &'a mut Module,
    pub(super) id: GlobalId,
}

impl HeaderMut<'_> {
    pub(super) fn view(&self) -> Header<'_> {
        Header { scope: self.module.scope(), id: self.id }
    }

    fn update(&mut self, update: impl FnOnce(&mut hone_ir::Global)) -> &mut Self {
        let global = &mut self.module.ir[self.id];
        update(global);
        self
    }

    fn update_function(&mut self, update: impl FnOnce(&mut FunctionHeader)) -> Result<&mut Self> {
        let header = self.module.ir[self.id].as_function_mut();
        update(header.ok_or_else(|| Error::misuse("the global is no function"))?);
        Ok(self)
    }

    fn update_variable(&mut self, update: impl FnOnce(&mut Variable)) -> Result<&mut Self> {
        match &mut self.module.ir[self.id].kind {
            hone_ir::GlobalKind::Variable(variable) => update(variable),
            _ => return Err(Error::misuse("the global is no variable")),
        }
        Ok(self)
    }

    /// Sets the linkage. `Internal` and `Private` also reset the visibility, as they allow no other.
    pub fn set_linkage(&mut self, linkage: Linkage) -> &mut Self {
        self.update(|global| {
            global.linkage = linkage.raw();
            if global.linkage.is_local() {
                (global.visibility, global.dll_storage) = (hone_ir::Visibility::Default, hone_ir::DllStorage::Default);
            }
            global.dso_local |= global.is_implicitly_dso_local();
        })
    }

    /// Sets the visibility of a global that is not `Internal` or `Private`.
    pub fn set_visibility(&mut self, visibility: Visibility) -> Result<&mut Self> {
        let is_local = self.view().raw().linkage.is_local();
        require!(!is_local || visibility == Visibility::Default, "a local global has no visibility");
        Ok(self.update(|global| {
            global.visibility = visibility.raw();
            global.dso_local |= global.is_implicitly_dso_local();
        }))
    }

    /// Imports or exports a global that is not `Internal` or `Private`. One that is imported is not `dso_local`.
    pub fn set_dll_storage(&mut self, storage: DllStorage) -> Result<&mut Self> {
        let is_local = self.view().raw().linkage.is_local();
        require!(!is_local || storage == DllStorage::Default, "a local global is neither imported nor exported");
        Ok(self.update(|global| {
            global.dll_storage = storage.raw();
            global.dso_local &= storage != DllStorage::Import || global.is_implicitly_dso_local();
        }))
    }

    /// Says whether the global is sure to be in the same program or shared library as this module. A linkage or
    /// visibility that implies this wins.
    pub fn set_dso_local(&mut self, is_local: bool) -> &mut Self {
        self.update(|global| global.dso_local = is_local || global.is_implicitly_dso_local())
    }

    /// Says whether only the contents matter and not the address, so that equal globals may be merged.
    pub fn set_unnamed_address(&mut self, is_unnamed: bool) -> &mut Self {
        self.update(|global| global.unnamed_addr = if is_unnamed { UnnamedAddr::Global } else { UnnamedAddr::None })
    }

    pub(super) fn require_storage(&self) -> Result<()> {
        let has_storage = matches!(self.view().kind(), GlobalKind::Function | GlobalKind::Variable);
        require!(has_storage, "the global is neither a function nor a variable");
        Ok(())
    }

    /// Sets the alignment of a function or variable, in bytes.
    pub fn set_alignment(&mut self, bytes: u64) -> Result<&mut Self> {
        let align = self.require_storage().and(checked_alignment(bytes))?;
        Ok(self.update(|global| global.align = Some(align)))
    }

    /// Puts a function or variable in a section of the object file.
    pub fn set_section(&mut self, name: &str) -> Result<&mut Self> {
        let section = self.module.ir.ctx().symbol(self.require_storage().and(checked_name(name))?);
        Ok(self.update(|global| global.section = section))
    }

    /// Defines a variable by the constant that it starts with.
    pub fn set_initializer(&mut self, value: Value) -> Result<&mut Self> {
        let (scope, ty) = (self.module.scope(), self.view().raw().value_type);
        let constant = scope.constant(value)?;
        let types = [ty, scope.ir.ctx().const_type(constant)];
        if types[1] != ty {
            return Err(scope.mistyped("initializer", "it must have the variable's type", types.into_iter()));
        }
        self.update_variable(|variable| variable.initializer = Some(constant))
    }

    /// Says whether a variable never changes.
    pub fn set_constant(&mut self, is_constant: bool) -> Result<&mut Self> {
        self.update_variable(|variable| variable.constant = is_constant)
    }

    /// Says whether each thread has its own copy of a variable. Code gets its address from `llvm.threadlocal.address`.
    pub fn set_thread_local(&mut self, is_local: bool) -> Result<&mut Self> {
        self.set_thread_local_model(if is_local { ThreadLocal::GeneralDynamic } else { ThreadLocal::No })
    }

    /// The same, with a choice of how that address is found. An alias of such a variable needs it too.
    pub fn set_thread_local_model(&mut self, model: ThreadLocal) -> Result<&mut Self> {
        require!(matches!(self.view().kind(), GlobalKind::Variable | GlobalKind::Alias), "the global is no variable");
        Ok(self.update(|global| global.thread_local = model.raw()))
    }

    /// Says whether something outside the program may change a variable before the program starts.
    pub fn set_externally_initialized(&mut self, is_external: bool) -> Result<&mut Self> {
        self.update_variable(|variable| variable.externally_initialized = is_external)
    }

    /// Names the garbage collector of a function, such as `statepoint-example` or `shadow-stack`.
    pub fn set_gc(&mut self, name: &str) -> Result<&mut Self> {
        require!(!name.is_empty(), "a garbage collector needs a name");
        let name = self.module.ir.ctx().symbol(checked_name(name)?);
        self.update_function(|header| header.gc = Some(name))
    }

    /// Sets a function's calling convention by its keyword, such as `fastcc`. Calls that are built later take it over.
    pub fn set_convention(&mut self, keyword: &str) -> Result<&mut Self> {
        let conv = convention(self.module.scope(), keyword)?;
        self.update_function(|header| header.conv = conv)
    }

    /// Names the routine that unwinds a function. Code with `invoke` needs one before it is finished.
    pub fn set_personality(&mut self, routine: crate::Global) -> Result<&mut Self> {
        let routine = self.module.scope().constant(routine.address())?;
        self.update_function(|header| header.personality = Some(routine))
    }

    /// Adds attributes to a function. Each replaces one of the same name.
    pub fn add_attribute<'t>(&mut self, place: Place, attribute: impl Into<Attribute<'t>>) -> Result<&mut Self> {
        let attrs = self.view().attributed()?.with(place, attribute.into())?;
        self.update_function(|header| header.attrs = attrs)
    }

    /// Removes a function's attribute with this keyword or key, if it has one.
    pub fn remove_attribute(&mut self, place: Place, name: &str) -> Result<&mut Self> {
        let attrs = self.view().attributed()?.without(place, name)?;
        self.update_function(|header| header.attrs = attrs)
    }
}
