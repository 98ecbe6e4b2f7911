//! Calls, and the globals that code may ask for while it is built.

use hone_ir::{
    Align, AttrKind, AttrList, Bundle, CallSite, CallSiteData, Flags, InlineAsm, Intrinsic, MemoryEffects, Op,
};

use super::{Builder, constants};
use crate::api::attributes::convention;
use crate::api::scope::checked_name;
use crate::error::require;
use crate::{Attribute, Block, Global, InlineAssembly, Place, Result, TailCall, Type, Value};

/// What a call calls. A [`Global`] converts to [`Callee::Function`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Callee<'a> {
    /// A function, with its own type and calling convention, and the attributes of its parameters and result.
    Function(Global),
    /// A pointer to a function of this type.
    Pointer(Type, Value),
    /// Inline assembly with side effects: its function type, its text and its constraints.
    Assembly(Type, &'a str, &'a str),
    /// Inline assembly with any properties.
    InlineAssembly(&'a InlineAssembly<'a>),
}

impl<'a> From<&'a InlineAssembly<'a>> for Callee<'a> {
    fn from(assembly: &'a InlineAssembly<'a>) -> Self {
        Callee::InlineAssembly(assembly)
    }
}

impl From<Global> for Callee<'_> {
    fn from(function: Global) -> Self {
        Callee::Function(function)
    }
}

/// Calls.
impl Builder<'_> {
    fn site_and_pointer(&self, callee: Callee<'_>) -> Result<(CallSiteData, hone_ir::Value)> {
        let (module, ctx) = (self.scope.ir, self.scope.ir.ctx());
        let plain = |ty: Type| {
            require!(ty.raw.is_function(), "a call needs a function type");
            Ok(CallSiteData::plain(self.context().raw_type(ty)?))
        };
        Ok(match callee {
            Callee::Function(function) => {
                let id = self.scope.function_id(function)?;
                let mut site = CallSiteData::plain(module[id].value_type);
                if let Some(header) = module[id].as_function().filter(|header| header.intrinsic.is_none()) {
                    // A call that differs from its callee in `byval`, `zeroext` and the like breaks the ABI.
                    site.attrs = ctx.update_attrs(header.attrs, |attrs| attrs.function = Default::default());
                    site.conv = header.conv;
                }
                (site, function.address.raw)
            }
            Callee::Pointer(ty, pointer) => (plain(ty)?, self.operand(pointer)?),
            Callee::Assembly(ty, text, constraints) => {
                self.site_and_pointer(Callee::InlineAssembly(&InlineAssembly::new(ty, text, constraints)))?
            }
            Callee::InlineAssembly(assembly) => {
                let site = plain(assembly.ty)?;
                let assembly = InlineAsm {
                    ty: site.ty,
                    text: ctx.symbol(assembly.text.as_bytes()),
                    constraints: ctx.symbol(assembly.constraints.as_bytes()),
                    side_effects: assembly.has_side_effects,
                    align_stack: assembly.aligns_stack,
                    intel_dialect: assembly.is_intel,
                    can_unwind: assembly.can_unwind,
                };
                (site, ctx.constant(hone_ir::Type::PTR, hone_ir::ConstKind::InlineAsm(&assembly)).into())
            }
        })
    }

    fn arguments_for(&self, ty: hone_ir::Type, args: &[Value]) -> Result<Vec<hone_ir::Value>> {
        let params = &self.body.ctx().signature(ty).params;
        args.iter().enumerate().map(|(index, &arg)| self.operand_as(arg, params.get(index).copied())).collect()
    }

    fn add_call(&mut self, op: fn(CallSite) -> Op, callee: Callee<'_>, args: &[Value], to: &[Block]) -> Result<Value> {
        let (site, pointer) = self.site_and_pointer(callee)?;
        let mut operands = self.arguments_for(site.ty, args)?;
        operands.extend(self.labels(to)?);
        operands.push(pointer);
        let intrinsic = self.scope.ir.intrinsic_called(pointer, site.ty);
        let op = op(self.body.ctx().call_site(CallSiteData { dests: to.len() as u32, ..site }));
        let call = self.add(op, hone_ir::Type::VOID, &operands)?;
        let inst = self.raw_inst(call)?;
        self.body_mut().set_intrinsic(inst, intrinsic);
        Ok(call)
    }

    /// `call`
    pub fn call<'c>(&mut self, callee: impl Into<Callee<'c>>, args: &[Value]) -> Result<Value> {
        self.add_call(Op::Call, callee.into(), args, &[])
    }

    /// `invoke`: a call that ends its block, and goes on in `normal` or unwinds to `unwind`.
    pub fn invoke<'c>(
        &mut self,
        callee: impl Into<Callee<'c>>,
        args: &[Value],
        normal: Block,
        unwind: Block,
    ) -> Result<Value> {
        self.add_call(Op::Invoke, callee.into(), args, &[normal, unwind])
    }

    /// `callbr`: inline assembly that ends its block, and goes on in `next` or jumps to one of the `targets`.
    pub fn call_br<'c>(
        &mut self,
        callee: impl Into<Callee<'c>>,
        args: &[Value],
        next: Block,
        targets: &[Block],
    ) -> Result<Value> {
        self.add_call(Op::CallBr, callee.into(), args, &[&[next], targets].concat())
    }

    /// Calls an intrinsic such as `llvm.umax` or `llvm.memcpy`, in the form that has these types. A variadic one needs
    /// [`declare_function`](Self::declare_function) and [`call`](Self::call).
    pub fn intrinsic(&mut self, name: &str, result: Type, args: &[Value]) -> Result<Value> {
        require!(name.starts_with("llvm."), "the name of an intrinsic starts with 'llvm.'");
        let params: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect::<Result<_>>()?;
        let (ty, ctx) = (self.context().function_type(result, &params)?, self.scope.ir.ctx());
        let is_pure = |intrinsic: &Intrinsic| {
            let attrs = intrinsic.overloads(ctx, ty.raw).map_or(AttrList::EMPTY, |_| intrinsic.attributes(ctx, ty.raw));
            let attrs = ctx.function_attrs(attrs);
            attrs.has(AttrKind::Speculatable) && attrs.memory() == MemoryEffects::NONE
        };
        if let Some(constants) = constants(&self.arguments_for(ty.raw, args)?)
            && let Some(intrinsic) = Intrinsic::of_function(name.as_bytes()).filter(is_pure)
            && let Some(folded) = self.folder().intrinsic(intrinsic, result.raw, Flags::NONE, &constants)
        {
            return Ok(self.wrap(folded));
        }
        self.require_room(Op::Call(ctx.call_site(CallSiteData::plain(ty.raw))))?;
        self.call(self.declare_function(name, ty)?, args)
    }

    /// Like [`Module::declare_function`](crate::Module::declare_function), for a function that the code turns out to
    /// need. The module lists it when it next changes, in an order that does not depend on threads.
    pub fn declare_function(&self, name: &str, ty: Type) -> Result<Global> {
        Ok(self.scope.wrap_global(self.scope.declare_function(name, ty)?))
    }

    /// The address of a new private constant variable, such as a table. The module lists it when it next changes.
    pub fn constant_data(&self, contents: Value) -> Result<Value> {
        let (constant, ty) = (self.scope.constant(contents)?, self.type_of(contents)?);
        let align = Align::from_log2(self.layout().align_of(ty)?.ilog2());
        Ok(self.scope.wrap_global(self.scope.ir.add_private_constant(self.id, b".data", constant, align)).address)
    }

    /// [`constant_data`](Self::constant_data) for a C string: these bytes and a zero.
    pub fn c_string(&self, text: &str) -> Result<Value> {
        self.constant_data(self.context().bytes(&[text.as_bytes(), &[0]].concat()))
    }

    fn update_call(&mut self, call: Value, update: impl FnOnce(&mut CallSiteData)) -> Result<Value> {
        let inst = self.raw_call(call)?.0;
        self.body_mut().update_call_site(inst, update);
        Ok(call)
    }

    /// Adds an operand bundle such as `deopt` or `funclet` after those that a call has, and returns the call.
    pub fn add_bundle(&mut self, call: Value, tag: &str, inputs: &[Value]) -> Result<Value> {
        let (inst, inputs) = (self.raw_call(call)?.0, self.operand_list(inputs)?);
        let bundle = Bundle { tag: self.body.ctx().symbol(checked_name(tag)?), len: inputs.len() as u32 };
        let end = self.body.call_args(inst).len() + self.body.bundles(inst).map(|it| it.1.len()).sum::<usize>();
        let mut operands = self.body.operands(inst).to_vec();
        operands.splice(end..end, inputs);
        self.body_mut().set_operands(inst, &operands);
        self.update_call(call, |site| site.bundles.push(bundle))
    }

    /// Adds attributes to a call, and returns it. Each replaces one of the same name.
    pub fn add_attribute<'t>(
        &mut self,
        call: Value,
        place: Place,
        attribute: impl Into<Attribute<'t>>,
    ) -> Result<Value> {
        let attrs = self.attributed(call)?.with(place, attribute.into())?;
        self.update_call(call, |site| site.attrs = attrs)
    }

    /// Removes the attribute with this keyword or key from a call, if it has one, and returns the call.
    pub fn remove_attribute(&mut self, call: Value, place: Place, name: &str) -> Result<Value> {
        let attrs = self.attributed(call)?.without(place, name)?;
        self.update_call(call, |site| site.attrs = attrs)
    }

    /// Sets the calling convention of a call by its keyword, such as `fastcc`, and returns the call.
    pub fn set_convention(&mut self, call: Value, keyword: &str) -> Result<Value> {
        let conv = convention(self.scope, keyword)?;
        self.update_call(call, |site| site.conv = conv)
    }

    /// Says whether a `call` may reuse this function's frame, and returns it.
    pub fn set_tail_call(&mut self, call: Value, tail: TailCall) -> Result<Value> {
        require!(matches!(self.body.op(self.raw(call)?), Op::Call(_)), "only a plain call can be a tail call");
        self.update_call(call, |site| site.tail = tail.raw())
    }
}
