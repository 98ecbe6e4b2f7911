//! The types of the source language.

use hone_ir::{Field, Md, NodeKind};

use super::{DebugBuilder, DebugLocation, DebugMember, DebugType, Fields};
use crate::api::{MetadataBuilder, Operand};
use crate::{Error, Result};

/// How a debugger reads the bits of a basic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// `true` or `false`.
    Boolean = 0x02,
    /// A binary floating-point number.
    Float = 0x04,
    /// An integer in two's complement.
    Signed = 0x05,
    /// A signed byte that shows as a character.
    SignedChar = 0x06,
    /// An integer without a sign.
    Unsigned = 0x07,
    /// An unsigned byte that shows as a character.
    UnsignedChar = 0x08,
    /// A unit of Unicode text.
    Utf = 0x10,
}

fn bits(bytes: u64) -> Operand<'static> {
    Operand::Int(i128::from(bytes) * 8)
}

/// Types. Sizes and offsets are in bytes, as [`Layout`](crate::Layout) gives them.
impl DebugBuilder<'_> {
    fn list<T: Copy + Into<Operand<'static>>>(self, items: &[T]) -> Result<Operand<'static>> {
        let items: Vec<Operand<'_>> = items.iter().map(|&item| item.into()).collect();
        MetadataBuilder(self.0).tuple(&items).map(Operand::Node)
    }

    /// The type below typedefs and qualifiers, which have no size of their own.
    fn underlying(self, ty: DebugType) -> Result<Md> {
        let ctx = self.0.ir.ctx();
        let is_alias = |ty| ctx.node_kind(ty) == Some(NodeKind::DerivedType) && ctx.field(ty, Field::Size).is_null();
        let below = |&ty: &Md| is_alias(ty).then(|| ctx.field(ty, Field::BaseType));
        let last = std::iter::successors(Some(self.0.node(ty)?), below).take(ctx.node_bound()).last();
        let sized = last.filter(|&ty| !is_alias(ty) && ctx.node_kind(ty).is_some_and(NodeKind::is_type));
        sized.ok_or_else(|| Error::misuse("the size of the type is not known, or not yet"))
    }

    fn bit_size(self, ty: DebugType) -> Result<u64> {
        let ctx = self.0.ir.ctx();
        Ok(ctx.number_of(ctx.field(self.underlying(ty)?, Field::Size)))
    }

    fn named<'t>(self, tag: &'static str, name: &'t str, at: DebugLocation) -> Result<Fields<'t>> {
        let mut fields = self.declared_at(at)?;
        // Without a scope, a type at the top level is the same node in every unit.
        if matches!(self.0.ir.ctx().node_kind(self.0.node(at.scope)?), Some(NodeKind::CompileUnit | NodeKind::File)) {
            fields.retain(|field| field.0 != "scope");
        }
        fields.extend([("tag", tag.into()), ("name", name.into())]);
        Ok(fields)
    }

    /// An integer, float, character or truth value.
    pub fn basic_type(self, name: &str, size: u64, encoding: Encoding) -> Result<DebugType> {
        let fields = [("name", name.into()), ("size", bits(size)), ("encoding", (encoding as u32).into())];
        self.node(NodeKind::BasicType, &fields)
    }

    /// A pointer to a type, or to anything.
    pub fn pointer_type(self, target: Option<DebugType>) -> Result<DebugType> {
        let size = self.0.ir.layout().pointer_bits(hone_ir::Type::PTR);
        let fields = [("tag", "DW_TAG_pointer_type".into()), ("baseType", target.into()), ("size", size.into())];
        self.node(NodeKind::DerivedType, &fields)
    }

    /// Another name for a type.
    pub fn typedef(self, name: &str, at: DebugLocation, ty: DebugType) -> Result<DebugType> {
        let mut fields = self.named("DW_TAG_typedef", name, at)?;
        fields.push(("baseType", ty.into()));
        self.node(NodeKind::DerivedType, &fields)
    }

    /// An array of `len` elements.
    pub fn array_type(self, element: DebugType, len: u64) -> Result<DebugType> {
        let range: DebugType = self.node(NodeKind::Subrange, &[("count", len.into())])?;
        let size = i128::from(self.bit_size(element)?) * i128::from(len);
        let fields = [
            ("tag", "DW_TAG_array_type".into()),
            ("baseType", element.into()),
            ("size", size.into()),
            ("elements", self.list(&[range])?),
        ];
        self.node(NodeKind::CompositeType, &fields)
    }

    /// Names for some values of an integer type.
    pub fn enum_type(self, name: &str, at: DebugLocation, ty: DebugType, cases: &[(&str, i128)]) -> Result<DebugType> {
        let ctx = self.0.ir.ctx();
        let encoding = ctx.number_of(ctx.field(self.underlying(ty)?, Field::Encoding));
        let is_unsigned = ![Encoding::Signed as u64, Encoding::SignedChar as u64].contains(&encoding);
        let enumerator = |&(name, value): &(&str, i128)| {
            let fields = [("name", name.into()), ("value", value.into()), ("isUnsigned", is_unsigned.into())];
            self.node(NodeKind::Enumerator, &fields)
        };
        let cases: Vec<DebugMember> = cases.iter().map(enumerator).collect::<Result<_>>()?;
        let mut fields = self.named("DW_TAG_enumeration_type", name, at)?;
        fields.extend([("baseType", ty.into()), ("size", self.bit_size(ty)?.into()), ("elements", self.list(&cases)?)]);
        self.node(NodeKind::CompositeType, &fields)
    }

    /// A member that starts `offset` bytes into its struct.
    pub fn member(self, name: &str, ty: DebugType, offset: u64) -> Result<DebugMember> {
        let fields = [
            ("tag", "DW_TAG_member".into()),
            ("name", name.into()),
            ("baseType", ty.into()),
            ("size", self.bit_size(ty)?.into()),
            ("offset", bits(offset)),
        ];
        self.node(NodeKind::DerivedType, &fields)
    }

    /// A struct. The name may be empty.
    pub fn struct_type(self, name: &str, at: DebugLocation, size: u64, members: &[DebugMember]) -> Result<DebugType> {
        self.record(self.named("DW_TAG_structure_type", name, at)?, size, members)
    }

    /// A union. The name may be empty.
    pub fn union_type(self, name: &str, at: DebugLocation, size: u64, members: &[DebugMember]) -> Result<DebugType> {
        self.record(self.named("DW_TAG_union_type", name, at)?, size, members)
    }

    fn record(self, mut fields: Fields<'_>, size: u64, members: &[DebugMember]) -> Result<DebugType> {
        fields.extend([("size", bits(size)), ("elements", self.list(members)?)]);
        self.node(NodeKind::CompositeType, &fields)
    }

    /// The type of a function that returns `result`, or nothing.
    pub fn function_type(self, result: Option<DebugType>, params: &[DebugType]) -> Result<DebugType> {
        let types: Vec<_> = std::iter::once(result).chain(params.iter().copied().map(Some)).collect();
        self.node(NodeKind::SubroutineType, &[("types", self.list(&types)?)])
    }

    /// A type that is not known yet, to which a pointer can point. It must be [defined](Self::define_type) before a
    /// variable or function has a type that leads to it.
    pub fn forward_type(self) -> DebugType {
        MetadataBuilder(self.0).placeholder().into()
    }

    /// Says what a [forward type](Self::forward_type) is, and returns it. That is the one to use from then on.
    pub fn define_type(self, forward: DebugType, definition: DebugType) -> Result<DebugType> {
        MetadataBuilder(self.0).resolve(forward.into(), definition.into()).map(DebugType::from)
    }
}
