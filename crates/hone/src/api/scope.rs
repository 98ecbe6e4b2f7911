//! Turns the handles of one module into internal ones and back.

use hone_fold::Folder;
use hone_ir::{Body, Const, ConstKind, DataLayout, Flags, GlobalId, Handle, Op};

use super::{Global, Header, Ledger, Stamp, Value};
use crate::error::require;
use crate::{Context, Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub context: &'a Context,
    pub ir: &'a hone_ir::Module,
    pub stamp: Stamp,
    pub ledger: &'a Ledger,
}

impl<'a> Scope<'a> {
    /// A global that is only requested so far counts too.
    fn holds(self, id: GlobalId) -> bool {
        let name = self.ir[id].name();
        id.index() >= self.ir.global_bound()
            || if name.is_empty() { self.ir.globals().contains(&id) } else { self.ir.lookup(name) == Some(id) }
    }

    pub(super) fn id(self, global: Global) -> Result<GlobalId> {
        self.own_constant(global.address).map(|_| global.id)
    }

    pub(crate) fn function_id(self, global: Global) -> Result<GlobalId> {
        let id = self.id(global)?;
        require!(self.ir[id].as_function().is_some(), "@{} is no function", self.ir.name(id).escape_ascii());
        Ok(id)
    }

    /// A constant that code or an initializer may hold.
    pub(super) fn constant(self, value: Value) -> Result<Const> {
        let constant = self.own_constant(value)?;
        let is_intrinsic = |id| self.ir[id].as_function().is_some() && self.ir.name(id).starts_with(b"llvm.");
        let names_intrinsic = |kind: &ConstKind<'_>| kind.global().is_some_and(is_intrinsic);
        let is_usable = value.owner == Stamp::NONE || !self.ir.ctx().any_part(constant, names_intrinsic);
        require!(is_usable, "an intrinsic can only be called");
        self.ir.ctx().as_metadata(constant).map_or(Ok(()), |md| self.require_sound(md))?;
        Ok(constant)
    }

    pub(super) fn own_constant(self, value: Value) -> Result<Const> {
        let constant = self.context.raw_constant(value)?;
        if value.owner != Stamp::NONE {
            require!(Handle: value.owner == self.stamp, "the global belongs to another module");
            self.require_globals(constant)?;
        }
        Ok(constant)
    }

    pub(super) fn require_globals(self, constant: Const) -> Result<()> {
        let is_gone = |kind: &ConstKind<'_>| kind.global().is_some_and(|id| !self.holds(id));
        require!(Handle: !self.ir.ctx().any_part(constant, is_gone), "the global was removed");
        Ok(())
    }

    pub(super) fn wrap_constant(self, constant: Const) -> Value {
        self.context.wrap_constant(constant, self.stamp)
    }

    pub(super) fn wrap_global(self, id: GlobalId) -> Global {
        Global { id, address: self.wrap_constant(self.ir.address(id)) }
    }

    pub(super) fn lookup(self, name: &str) -> Option<Global> {
        Some(self.wrap_global(self.ir.lookup(self.ir.ctx().symbol(name))?))
    }

    pub(super) fn header(self, global: Global) -> Result<Header<'a>> {
        Ok(Header { scope: self, id: self.id(global)? })
    }

    pub(super) fn measure<T: Send>(self, ty: hone_ir::Type, query: fn(&DataLayout, hone_ir::Type) -> T) -> T {
        self.context.with_stack_for(self.ir.ctx().type_depth(ty), || query(self.ir.layout(), ty))
    }

    pub(super) fn fold(self, folder: Folder<'_>, op: Op, ty: hone_ir::Type, operands: &[Const]) -> Option<Const> {
        let (ctx, indexed) = (self.ir.ctx(), if let Op::Gep(element) = op { element } else { ty });
        let depth =
            operands.iter().map(|&operand| ctx.const_depth(operand).max(ctx.type_depth(ctx.const_type(operand))));
        self.context.with_stack_for(depth.fold(ctx.type_depth(indexed), u32::max), || {
            folder.fold(op, ty, Flags::NONE, operands)
        })
    }

    pub(super) fn type_text(self, ty: hone_ir::Type) -> String {
        self.context.with_stack_for(self.ir.ctx().type_depth(ty), || hone_text::type_name(self.ir, ty))
    }

    pub(super) fn verify_body(self, id: GlobalId, body: &Body) -> Result<()> {
        self.context.with_stack(|| crate::module::verify_body(self.ir, id, body))
    }

    pub(super) fn mistyped(self, what: &str, rule: &str, types: impl Iterator<Item = hone_ir::Type>) -> Error {
        let names: Vec<String> = types.map(|ty| self.type_text(ty)).collect();
        Error::misuse(format!("{what} ({}): {rule}", names.join(", ")))
    }
}

/// Neither format can hold a name with a zero byte.
pub(super) fn checked_name(name: &str) -> Result<&[u8]> {
    require!(!name.contains('\0'), "the name {name:?} holds a zero byte");
    Ok(name.as_bytes())
}

pub(super) fn checked_alignment(bytes: u64) -> Result<hone_ir::Align> {
    hone_ir::Align::from_bytes(bytes)
        .ok_or_else(|| Error::misuse(format!("an alignment is a power of two up to 2^32, not {bytes}")))
}
