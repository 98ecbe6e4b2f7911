//! What a module tells the linker and the loader: aliases, ifuncs, comdats, constructors and used globals.

use std::borrow::Cow;

use hone_ir::{Comdat, ComdatId, Const, ConstKind, Linkage, Map, Symbol, Variable};

use super::scope::checked_name;
use super::{ComdatKind, Global, Header, HeaderMut, Stamp, Type, Value};
use crate::error::require;
use crate::{Error, Module, Result};

/// A module's comdats by name, with the generation that this holds for.
#[derive(Default)]
pub(crate) struct ComdatIndex(Option<(Stamp, Map<Symbol, ComdatId>)>);

/// Symbols.
impl Module {
    /// A name that a global can be given.
    pub(super) fn free_name(&mut self, name: &str) -> Result<Symbol> {
        self.begin_change();
        require!(!name.is_empty() && !name.starts_with("llvm."), "a global cannot be given the name '{name}'");
        require!(self.lookup(name).is_none(), "the name @{name} is taken");
        Ok(self.ir.ctx().symbol(checked_name(name)?))
    }

    fn add_indirect(&mut self, name: &str, ty: Type, target: Const, kind: hone_ir::GlobalKind) -> Result<Global> {
        let (ty, name) = (self.context.raw_type(ty)?, self.free_name(name)?);
        let mut global = hone_ir::Global::new(name, ty, kind);
        let address_space = self.ir.ctx().const_type(target).address_space();
        global.address_space = address_space.ok_or_else(|| Error::misuse("the target must be a pointer"))?;
        let id = self.ir.add_global(global);
        Ok(self.scope().wrap_global(id))
    }

    /// Adds another name for a constant address in a definition, at which lies something of the type `ty`.
    pub fn add_alias(&mut self, name: &str, ty: Type, target: Value) -> Result<Global> {
        let (ctx, target) = (self.ir.ctx(), self.scope().constant(target)?);
        let is_address = ctx.const_type(target).is_pointer()
            && matches!(ctx.const_kind(target), ConstKind::Global(_) | ConstKind::Expr(_));
        require!(is_address, "an alias needs the address of a global, or one within it");
        require!(ty.raw.is_function() || ctx.is_sized(self.context.raw_type(ty)?), "an alias cannot have this type");
        self.add_indirect(name, ty, target, hone_ir::GlobalKind::Alias(target))
    }

    /// Adds a function of the type `ty`, whose address the `resolver` returns when the program is loaded.
    pub fn add_ifunc(&mut self, name: &str, ty: Type, resolver: Global) -> Result<Global> {
        require!(ty.raw.is_function(), "an ifunc needs a function type");
        let resolver = self.scope().function_id(resolver).and(self.scope().constant(resolver.address))?;
        self.add_indirect(name, ty, resolver, hone_ir::GlobalKind::IFunc(resolver))
    }

    /// Has a `void ()` function called before `main`. Lower priorities go first, and 65535 is the usual one.
    pub fn add_constructor(&mut self, function: Global, priority: u16) -> Result<()> {
        self.add_hook("llvm.global_ctors", function, priority)
    }

    /// Has a `void ()` function called when the program exits. Lower priorities go last.
    pub fn add_destructor(&mut self, function: Global, priority: u16) -> Result<()> {
        self.add_hook("llvm.global_dtors", function, priority)
    }

    fn add_hook(&mut self, list: &str, function: Global, priority: u16) -> Result<()> {
        use hone_ir::Type;
        let (ctx, id) = (self.ir.ctx(), self.scope().function_id(function)?);
        let is_plain = self.ir[id].value_type == ctx.function_type(Type::VOID, &[], false);
        require!(is_plain, "a constructor or destructor takes and returns nothing");
        let address = self.scope().constant(function.address)?;
        let fields = [ctx.uint(Type::I32, priority.into()), address, ctx.zero(Type::PTR)];
        let entry = ctx.aggregate(ctx.struct_type(&fields.map(|field| ctx.const_type(field)), false), &fields);
        self.append_to_array(list, "", vec![entry])
    }

    /// Keeps globals that nothing in the IR may seem to use, from passes and from the linker: `llvm.used`.
    pub fn mark_used(&mut self, globals: &[Global]) -> Result<()> {
        let address = |global: &Global| {
            let address = match global.address {
                address if self.context.constant_type(address)? == Type::PTR => address,
                address => self.constant_cast(super::CastOp::AddrSpaceCast, address, Type::PTR)?,
            };
            self.scope().constant(address)
        };
        let addresses = globals.iter().map(address).collect::<Result<_>>()?;
        self.append_to_array("llvm.used", "llvm.metadata", addresses)
    }

    fn append_to_array(&mut self, name: &str, section: &str, added: Vec<Const>) -> Result<()> {
        self.begin_change();
        let ctx = self.ir.ctx().clone();
        let Some(element) = added.first().map(|&first| ctx.const_type(first)) else { return Ok(()) };
        let (name, mut members) = (ctx.symbol(name), Vec::new());
        let old = self.ir.lookup(name);
        if let Some(old) = old.map(|id| &self.ir[id]) {
            let fits = old.value_type.is_array() && ctx.member_type(old.value_type, 0) == Some(element);
            require!(fits, "@{} has elements of another type", ctx[name].escape_ascii());
            for array in old.constants() {
                members.extend((0..).map_while(|index| ctx.member(array, index)));
            }
        }
        members.extend(added);
        let ty = ctx.array_type(element, members.len() as u64);
        let variable = Variable { initializer: Some(ctx.aggregate(ty, &members)), ..Variable::default() };
        let mut array = hone_ir::Global::new(name, ty, hone_ir::GlobalKind::Variable(variable));
        (array.linkage, array.section) = (Linkage::Appending, ctx.symbol(section));
        array.address_space = old.map_or(self.ir.layout().global_address_space, |id| self.ir[id].address_space);
        match old {
            Some(id) => self.ir.redefine(id, array),
            None => _ = self.ir.add_global(array),
        }
        Ok(())
    }

    /// The assembly that the object holds beside its functions.
    pub fn assembly(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.ir.assembly)
    }

    /// Adds lines to the [`assembly`](Self::assembly).
    pub fn append_assembly(&mut self, text: &str) {
        self.ir.append_assembly(text.as_bytes());
    }

    fn comdat_named(&mut self, name: Symbol, kind: hone_ir::ComdatKind) -> ComdatId {
        let (ir, index) = (&mut self.ir, &mut self.comdats.0);
        index.take_if(|index| index.0 != self.generation);
        let (_, by_name) = index.get_or_insert_with(|| {
            let comdats = ir.globals().iter().filter_map(|&id| ir[id].comdat);
            (self.generation, comdats.map(|id| (ir.comdat(id).name, id)).collect())
        });
        *by_name.entry(name).or_insert_with(|| ir.add_comdat(Comdat { name, kind }))
    }
}

impl<'a> Header<'a> {
    /// The name and kind of the global's comdat.
    pub fn comdat(&self) -> Option<(Cow<'a, str>, ComdatKind)> {
        let comdat = self.scope.ir.comdat(self.scope.ir[self.id].comdat?);
        Some((String::from_utf8_lossy(&self.scope.ir.ctx()[comdat.name]), ComdatKind::of(comdat.kind)))
    }
}

impl HeaderMut<'_> {
    /// Puts a function or variable in the comdat of this name: a group that the linker keeps or drops as a whole.
    pub fn set_comdat(&mut self, name: &str, kind: ComdatKind) -> Result<&mut Self> {
        require!(!name.is_empty(), "a comdat needs a name");
        let symbol = self.module.ir.ctx().symbol(self.require_storage().and(checked_name(name))?);
        let comdat = self.module.comdat_named(symbol, kind.raw());
        require!(self.module.ir.comdat(comdat).kind == kind.raw(), "the comdat ${name} is of another kind");
        self.module.ir[self.id].comdat = Some(comdat);
        Ok(self)
    }
}
