//! The globals of a module: finding them, adding them and getting at their code.

use std::borrow::Cow;

use hone_fold::Folder;
use hone_ir::{AttrList, Body, ConstExpr, DataLayout, Flags, GlobalId, Handle, Intrinsic, MdKind, Op, Variable};

use super::debug::subprogram;
use super::scope::checked_name;
use super::{BinaryOp, Builder, CastOp, Definition, Function, Global, Header, HeaderMut, Layout, Scope, Type, Value};
use crate::error::require;
use crate::{Error, Module, Result};

impl Scope<'_> {
    /// Requests the function unless it exists. An intrinsic gets the suffixes and attributes that go with its type.
    pub(super) fn declare_function(self, name: &str, ty: Type) -> Result<GlobalId> {
        let (ty, bytes) = (self.context.raw_type(ty)?, checked_name(name)?);
        require!(ty.is_function() && !name.is_empty(), "a function needs a name and a function type");
        let (declared, problem) = match Intrinsic::of_function(bytes) {
            Some(intrinsic) => (self.ir.declare_intrinsic(intrinsic, ty), "the intrinsic has no such form"),
            None => {
                let is_known = !name.starts_with("llvm.") || hone_upgrade::is_vendor_intrinsic(bytes);
                require!(is_known, "there is no intrinsic @{name}");
                (self.ir.declare_function(bytes, ty, AttrList::EMPTY), "the name belongs to something of another type")
            }
        };
        declared.ok_or_else(|| self.mistyped(&format!("@{name}"), problem, [ty].into_iter()))
    }
}

/// Globals and their code.
impl Module {
    /// The sizes of types on the module's target.
    pub fn layout(&self) -> Layout<'_> {
        Layout(self.scope())
    }

    /// Every global. Those of one kind come in the order in which they are written.
    pub fn globals(&self) -> Vec<Global> {
        self.ir.globals().iter().map(|&id| self.scope().wrap_global(id)).collect()
    }

    /// The functions that have code.
    pub fn defined_functions(&self) -> Vec<Global> {
        self.ir.definitions().map(|id| self.scope().wrap_global(id)).collect()
    }

    /// The global of this name, which has no `@`.
    pub fn lookup(&self, name: &str) -> Option<Global> {
        self.scope().lookup(name)
    }

    /// The properties of a global.
    pub fn header(&self, global: Global) -> Result<Header<'_>> {
        self.scope().header(global)
    }

    /// The properties of a global, to change them.
    pub fn header_mut(&mut self, global: Global) -> Result<HeaderMut<'_>> {
        let id = self.scope().id(global)?;
        self.begin_change();
        Ok(HeaderMut { module: self, id })
    }

    /// The function of this name and type, which is added as an external declaration if it is new. An intrinsic needs
    /// no type suffix, and gets its attributes.
    pub fn declare_function(&mut self, name: &str, ty: Type) -> Result<Global> {
        let id = self.scope().declare_function(name, ty)?;
        self.begin_change();
        Ok(self.scope().wrap_global(id))
    }

    /// The variable of this name and type, which is added as an external declaration if it is new.
    /// [`HeaderMut::set_initializer`] defines it.
    pub fn declare_variable(&mut self, name: &str, ty: Type) -> Result<Global> {
        let known = self.lookup(name).map(|global| self.ir[global.id].address_space);
        self.declare_variable_in(name, ty, known.unwrap_or(self.ir.layout().global_address_space))
    }

    /// The same in another address space than the target's default.
    pub fn declare_variable_in(&mut self, name: &str, ty: Type, address_space: u32) -> Result<Global> {
        Type::pointer(address_space)?;
        let (ty, symbol) = (self.context.raw_type(ty)?, self.ir.ctx().symbol(checked_name(name)?));
        let has_size = self.scope().measure(ty, DataLayout::alloc_size).is_some();
        require!(has_size && !name.is_empty(), "a variable needs a name and a type of fixed size");
        self.begin_change();
        let id = self.ir.lookup(symbol).unwrap_or_else(|| {
            let mut global = hone_ir::Global::new(symbol, ty, hone_ir::GlobalKind::Variable(Variable::default()));
            global.address_space = address_space;
            self.ir.add_global(global)
        });
        let is_alike = self.ir[id].as_variable().is_some() && self.ir[id].value_type == ty;
        require!(
            is_alike && self.ir[id].address_space == address_space,
            "the name @{name} belongs to something of another type"
        );
        Ok(self.scope().wrap_global(id))
    }

    /// A constant pointer moved by some bytes, for an initializer.
    pub fn constant_offset(&self, pointer: Value, bytes: i64) -> Result<Value> {
        let index = self.ir.ctx().sint(hone_ir::Type::I64, bytes);
        self.expression(Op::Gep(hone_ir::Type::I8), hone_ir::Type::VOID, &[self.scope().constant(pointer)?, index])
    }

    /// A constant converted to another type, for an initializer. Not every cast of an address is a constant.
    pub fn constant_cast(&self, op: CastOp, value: Value, ty: Type) -> Result<Value> {
        self.expression(Op::Cast(op.raw()), self.context.raw_type(ty)?, &[self.scope().constant(value)?])
    }

    /// The sum, difference or `xor` of two constants, such as the distance between two addresses, for an initializer.
    pub fn constant_binary(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let operands = [self.scope().constant(left)?, self.scope().constant(right)?];
        self.expression(Op::Binary(op.raw()), hone_ir::Type::VOID, &operands)
    }

    fn expression(&self, op: Op, stated: hone_ir::Type, operands: &[hone_ir::Const]) -> Result<Value> {
        let (ctx, expr) =
            (self.ir.ctx(), ConstExpr { op, flags: Flags::NONE, operands: operands.into(), in_range: None });
        let types = operands.iter().map(|&operand| ctx.const_type(operand));
        let written = ctx.checked_expr(stated, &expr).map_err(|rule| self.scope().mistyped(op.name(), rule, types))?;
        let folded =
            self.scope().fold(Folder::new(&self.ir, Default::default()), op, ctx.const_type(written), operands);
        require!(folded.is_some() || !hone_upgrade::is_obsolete_expression(op), "this {} is no constant", op.name());
        Ok(self.scope().wrap_constant(folded.unwrap_or(written)))
    }

    /// Readers leave the verifier's checks for later, and analyses rely on them.
    fn sound_body(&self, id: GlobalId) -> Result<Option<&Body>> {
        let body = self.ir.body(id);
        body.filter(|_| self.is_as_read()).map_or(Ok(()), |body| self.scope().verify_body(id, body))?;
        Ok(body)
    }

    /// The code of a function, to walk and analyze.
    pub fn function(&self, function: Global) -> Result<Function<'_>> {
        let id = self.scope().function_id(function)?;
        let body = self.sound_body(id)?;
        let body = body.ok_or_else(|| Error::misuse(format!("@{} has no code", self.ir.name(id).escape_ascii())))?;
        Ok(Function::new(self.scope(), id, Cow::Borrowed(body), self.code_stamps.nth(id.index())))
    }

    /// Starts to build a function, or to edit a copy of the code that it has. The builder stands at the start of the
    /// entry block. Any number of builders may be at work at once, on any threads.
    pub fn builder(&self, function: Global) -> Result<Builder<'_>> {
        let id = self.scope().function_id(function)?;
        require!(!self.ir.name(id).starts_with(b"llvm."), "an intrinsic cannot be defined");
        let body = self.sound_body(id)?.map(Cow::Borrowed).unwrap_or_else(|| {
            let mut body = Body::new(self.ir.ctx(), &self.ir.ctx().signature(self.ir[id].value_type).params);
            body.insert_block(None);
            Cow::Owned(body)
        });
        Ok(Builder::new(self.scope(), id, body, self.generation))
    }

    /// Gives a function the code that a builder finished, in place of any that it had. Since the builder was made, no
    /// pass may have run, and no global been replaced or removed.
    pub fn define(&mut self, definition: Definition) -> Result<()> {
        let is_current = definition.generation == self.generation;
        require!(Handle: is_current, "the code was built for another module, or before a pass changed this one");
        let (ctx, id) = (self.ir.ctx().clone(), definition.id);
        self.begin_change();
        let scope = subprogram(&ctx, &self.ir[id]);
        require!(scope == definition.subprogram, "the function got its source file after the builder was made");
        self.ir[id].attachments = ctx.with_attachment(self.ir[id].attachments, MdKind::DBG, scope);
        self.ir.set_body(id, definition.body);
        self.expire_locals();
        Ok(())
    }

    /// Makes a [`builder`](Self::builder), hands it to `build`, and [`define`](Self::define)s the result. On an error
    /// the function stays as it was.
    pub fn build<T>(&mut self, function: Global, build: impl FnOnce(&mut Builder<'_>) -> Result<T>) -> Result<T> {
        let mut builder = self.builder(function)?;
        let result = build(&mut builder)?;
        self.define(builder.finish()?)?;
        Ok(result)
    }
}
