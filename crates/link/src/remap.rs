//! Carries the globals of one module into another.
//!
//! Constants and metadata belong to the context, but they name globals by their ids in one module. So all that names a
//! global, a named struct or a compile unit is made anew.

mod body;
mod metadata;
mod types;

use hone_ir::{
    CastOp, Const, ConstExpr, ConstKind, Context, Flags, Global, GlobalId, GlobalKind, InlineAsm, Map, Op, Type,
};

use self::metadata::Nodes;
pub(crate) use self::metadata::{SharedNode, with_fields, with_scopes};
pub(crate) use self::types::TypeMap;

pub(crate) struct Remapper<'a> {
    ctx: &'a Context,
    pub types: TypeMap<'a>,
    /// The new address of each global. Metadata that names another loses that operand.
    addresses: Map<GlobalId, Const>,
    /// Private copies of definitions whose symbols resolve to others, for aliases, ifuncs and block addresses.
    pub displaced: Map<GlobalId, Const>,
    is_in_alias: bool,
    constants: Map<Const, Option<Const>>,
    pub nodes: Nodes<'a>,
}

impl<'a> Remapper<'a> {
    pub fn new(types: TypeMap<'a>, addresses: Map<GlobalId, Const>) -> Remapper<'a> {
        Remapper {
            ctx: types.ctx,
            types,
            addresses,
            displaced: Map::default(),
            is_in_alias: false,
            constants: Map::default(),
            nodes: Nodes::default(),
        }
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
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = self.alias_target(*target),
        }
        new
    }

    /// An alias names the very definition, so its constants have other copies than the same ones elsewhere.
    fn alias_target(&mut self, old: Const) -> Const {
        let ordinary = std::mem::take(&mut self.constants);
        self.is_in_alias = true;
        let new = self.constant(old);
        self.is_in_alias = false;
        self.constants = ordinary;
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
        let ty = self.types.get(ctx.const_type(old));
        let kind = ctx.const_kind(old);
        let operands = kind.operands().iter().map(|&it| self.try_constant(it)).collect::<Option<Vec<Const>>>()?;
        let is_exact = self.is_in_alias || matches!(kind, ConstKind::BlockAddress { .. });
        let address = |id: GlobalId| match self.displaced.get(&id) {
            Some(&private) if is_exact => Some(private),
            _ => self.addresses.get(&id).copied(),
        };
        let global = |id: GlobalId| ctx.as_global(address(id)?);
        Some(match kind {
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Bytes(_) => old,
            ConstKind::Global(id) => in_address_space(ctx, address(id)?, ty),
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
