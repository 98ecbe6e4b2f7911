//! Carries the globals of one module into another.
//!
//! Constants and metadata belong to the context, but they name globals by their ids in one module. So all that names a
//! global, a named struct or a compile unit is made anew.

mod body;
mod metadata;
mod types;

use hone_ir::{
    CastOp, Const, ConstExpr, ConstKind, Context, DataLayout, Flags, Global, GlobalId, GlobalKind, InlineAsm, Linkage,
    Map, Module, Op, Type,
};

use self::metadata::Nodes;
pub(crate) use self::metadata::with_fields;
pub(crate) use self::types::TypeMap;

pub(crate) struct Remapper<'a> {
    ctx: &'a Context,
    pub types: TypeMap<'a>,
    /// The new address of each global. Metadata that names another loses that operand.
    addresses: Map<GlobalId, Const>,
    constants: Map<Const, Option<Const>>,
    pub nodes: Nodes<'a>,
}

impl<'a> Remapper<'a> {
    pub fn new(types: TypeMap<'a>, addresses: Map<GlobalId, Const>) -> Remapper<'a> {
        Remapper { ctx: types.ctx, types, addresses, constants: Map::default(), nodes: Nodes::default() }
    }

    /// The copy of a header. Its name and comdat are still those of the old module.
    pub fn header(&mut self, old: &Global) -> Global {
        let mut new = old.clone();
        new.value_type = self.types.get(old.value_type);
        new.attachments = self.attachments(old.attachments);
        match &mut new.kind {
            GlobalKind::Variable(variable) => variable.initializer = variable.initializer.map(|it| self.constant(it)),
            GlobalKind::Function(header) => {
                header.attrs = self.types.attrs(header.attrs);
                for constant in [&mut header.personality, &mut header.prefix, &mut header.prologue] {
                    *constant = constant.map(|it| self.constant(it));
                }
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = self.constant(*target),
        }
        new
    }

    pub fn constant(&mut self, old: Const) -> Const {
        self.try_constant(old).expect("what a copied global names is copied too")
    }

    /// `None` if it names a global that the new module lacks.
    pub fn try_constant(&mut self, old: Const) -> Option<Const> {
        if old.as_small_int().is_some() {
            return Some(old);
        }
        if let Some(&new) = self.constants.get(&old) {
            return new;
        }
        let new = self.copy_constant(old);
        self.constants.insert(old, new);
        new
    }

    fn copy_constant(&mut self, old: Const) -> Option<Const> {
        let ctx = self.ctx;
        let (ty, kind) = (self.types.get(ctx.const_type(old)), ctx.const_kind(old));
        let operands = kind.operands().iter().map(|&it| self.try_constant(it)).collect::<Option<Vec<Const>>>()?;
        let global = |id: GlobalId| ctx.as_global(*self.addresses.get(&id)?);
        Some(match kind {
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Bytes(_) => old,
            ConstKind::Global(id) => in_address_space(ctx, *self.addresses.get(&id)?, ty),
            ConstKind::DsoLocalEquivalent(id) => ctx.constant(ty, ConstKind::DsoLocalEquivalent(global(id)?)),
            ConstKind::NoCfi(id) => ctx.constant(ty, ConstKind::NoCfi(global(id)?)),
            ConstKind::BlockAddress { function, label } => {
                ctx.constant(ty, ConstKind::BlockAddress { function: global(function)?, label })
            }
            ConstKind::Aggregate(_) => ctx.aggregate(ty, &operands),
            ConstKind::Splat(_) | ConstKind::PtrAuth(_) => ctx.with_operands(old, &operands),
            ConstKind::Expr(expr) => {
                ctx.expr(ty, &ConstExpr { op: self.types.op(expr.op), operands: operands.into(), ..expr.clone() })
            }
            ConstKind::InlineAsm(asm) => {
                ctx.constant(ty, ConstKind::InlineAsm(&InlineAsm { ty: self.types.get(asm.ty), ..*asm }))
            }
            ConstKind::Metadata(md) => {
                let new = self.metadata(md);
                ctx.metadata_value(if new.is_null() { ctx.tuple(&[]) } else { new })
            }
            ConstKind::Null | ConstKind::Zero | ConstKind::NoneToken | ConstKind::Undef | ConstKind::Poison => {
                ctx.constant(ty, kind)
            }
        })
    }
}

/// A declaration may be in another address space than the definition that takes its place.
fn in_address_space(ctx: &Context, address: Const, ty: Type) -> Const {
    if ctx.const_type(address) == ty {
        return address;
    }
    let op = Op::Cast(CastOp::AddrSpaceCast);
    ctx.expr(ty, &ConstExpr { op, flags: Flags::NONE, operands: [address].into(), in_range: None })
}

/// An empty module with the names and the target of another.
pub(crate) fn module_like(old: &Module) -> Module {
    let mut new = Module::new(old.ctx());
    new.identifier = old.identifier.clone();
    new.source_filename = old.source_filename.clone();
    new.triple = old.triple;
    new.set_layout(DataLayout::parse(old.ctx(), old.layout().text()).expect("it was parsed before"));
    new
}

/// What another module declares in order to use a definition.
pub(crate) fn declaration_of(ctx: &Context, old: &Global) -> Global {
    let mut new = old.clone();
    new.linkage = Linkage::External;
    new.comdat = None;
    new.attachments = ctx.retain_attachments(old.attachments, |kind| kind == hone_ir::MdKind::ABSOLUTE_SYMBOL);
    match &mut new.kind {
        GlobalKind::Variable(variable) => variable.initializer = None,
        GlobalKind::Function(header) => {
            header.has_body = false;
            (header.personality, header.prefix, header.prologue) = (None, None, None);
        }
        kind if old.value_type.is_function() => *kind = GlobalKind::Function(Default::default()),
        kind => *kind = GlobalKind::Variable(Default::default()),
    }
    new
}

/// Whether a global puts anything into an object file.
pub(crate) fn is_emitted(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

/// The members of an appending array.
pub(crate) fn elements(ctx: &Context, global: &Global) -> Vec<Const> {
    let Some(array) = global.as_variable().and_then(|variable| variable.initializer) else { return Vec::new() };
    (0..).map_while(|index| ctx.member(array, index)).collect()
}

/// An appending array like `old` with other members.
pub(crate) fn with_elements(ctx: &Context, old: &Global, element_type: Type, members: &[Const]) -> Global {
    let mut new = old.clone();
    new.value_type = ctx.array_type(element_type, members.len() as u64);
    if let GlobalKind::Variable(variable) = &mut new.kind {
        variable.initializer = Some(ctx.aggregate(new.value_type, members));
    }
    new
}

/// A name without the numbers that have made it unique, as `foo` is to `foo.456`.
pub(crate) fn stem(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.')
        && dot > 0
        && dot + 1 < name.len()
        && name[dot + 1..].iter().all(u8::is_ascii_digit)
    {
        name = &name[..dot];
    }
    name
}
