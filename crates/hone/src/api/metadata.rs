//! Making metadata nodes and taking them apart.

mod attachments;
mod fields;
mod hints;
mod ledger;

use std::borrow::Cow;

pub use attachments::FlagBehavior;
pub use hints::LoopHint;
use hone_ir::{ConstKind, Md, MdView, Node, NodeKind, dwarf};
pub(crate) use ledger::Ledger;

use super::{Function, Scope, Stamp, Type, Value};
use crate::error::require;
use crate::{Error, Module, Result};

/// A metadata node. It is good in its [`Module`], and never changes. Equal nodes have equal handles, unless they are
/// distinct or came from a [placeholder](MetadataBuilder::placeholder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata {
    pub(super) raw: Md,
    pub(super) owner: Stamp,
}

/// What a node holds. Numbers, strings, constants, nodes and `Option`s of these convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// `null`
    Null,
    /// A number in a field of a debug node. Anywhere else it stands for an `i32`, and reads back as a constant.
    Int(i128),
    /// A string. Bytes that are not UTF-8 read back with replacement characters.
    Text(Cow<'a, str>),
    /// A constant, such as the address of a global.
    Constant(Value),
    /// Another node.
    Node(Metadata),
}

macro_rules! operands_from {
    ($($source:ty => $variant:ident,)*) => {$(
        impl<'a> From<$source> for Operand<'a> {
            fn from(source: $source) -> Operand<'a> {
                Operand::$variant(source.into())
            }
        }
    )*};
}

operands_from! {
    bool => Int,
    i32 => Int,
    u32 => Int,
    i64 => Int,
    u64 => Int,
    i128 => Int,
    &'a str => Text,
    String => Text,
    Value => Constant,
    Metadata => Node,
    super::DebugScope => Node,
    super::DebugType => Node,
    super::DebugMember => Node,
    super::DebugVariable => Node,
}

impl<'a, T: Into<Operand<'a>>> From<Option<T>> for Operand<'a> {
    fn from(source: Option<T>) -> Operand<'a> {
        source.map_or(Operand::Null, Into::into)
    }
}

/// What a [`Metadata`] node is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetadataKind<'a> {
    /// `!{..}`
    Tuple(Vec<Operand<'a>>),
    /// `!DIExpression(..)`, as DWARF's numbers.
    Expression(Vec<u64>),
    /// Another debug node, as [`MetadataBuilder::debug_node`] takes it, without the fields that text may leave out.
    Debug(&'static str, Vec<(&'static str, Operand<'a>)>),
    /// A placeholder that is not resolved yet.
    Placeholder,
}

/// Makes and reads the metadata of one module. It comes from [`Module::metadata`] or [`Function::metadata`].
///
/// A node is checked when it is made. One that leads to a placeholder is checked when it is first attached or used,
/// and by then the placeholder must be resolved.
#[derive(Clone, Copy)]
pub struct MetadataBuilder<'a>(pub(super) Scope<'a>);

impl Module {
    /// Makes and reads metadata nodes.
    pub fn metadata(&self) -> MetadataBuilder<'_> {
        MetadataBuilder(self.scope())
    }
}

impl<'a> Function<'a> {
    /// Makes and reads metadata nodes.
    pub fn metadata(&self) -> MetadataBuilder<'a> {
        MetadataBuilder(self.scope)
    }
}

impl<'a> Scope<'a> {
    pub(super) fn node(self, node: impl Into<Metadata>) -> Result<Md> {
        let node = node.into();
        require!(Handle: node.owner == self.stamp, "the metadata belongs to another module");
        Ok(node.raw)
    }

    pub(super) fn wrap_node(self, raw: Md) -> Metadata {
        Metadata { raw, owner: self.stamp }
    }

    fn raw_operand(self, operand: &Operand<'_>) -> Result<Md> {
        let ctx = self.ir.ctx();
        Ok(match *operand {
            Operand::Null => Md::NULL,
            Operand::Int(number) => ctx.md_const(self.constant(self.context.int(Type::I32, number)?)?),
            Operand::Text(ref text) => ctx.md_string(text.as_bytes()),
            Operand::Constant(value) => {
                let constant = self.constant(value)?;
                let is_data = !matches!(ctx.const_kind(constant), ConstKind::Metadata(_) | ConstKind::InlineAsm(_));
                require!(is_data, "only a call can take this value");
                ctx.md_const(constant)
            }
            Operand::Node(node) => self.node(node)?,
        })
    }

    fn wrap_operand(self, md: Md) -> Operand<'a> {
        let ctx = self.ir.ctx();
        if md.is_node() {
            return Operand::Node(self.wrap_node(self.ledger.snapshot(ctx, md)));
        }
        match ctx.md_view(md) {
            MdView::Number(number) => number.into(),
            MdView::String(text) => Operand::Text(String::from_utf8_lossy(&ctx[text])),
            MdView::Const(constant) => self.wrap_constant(constant).into(),
            MdView::Null | MdView::Node(_) => Operand::Null,
        }
    }
}

impl<'a> MetadataBuilder<'a> {
    fn raw_operands(self, operands: &[Operand<'_>]) -> Result<Vec<Md>> {
        operands.iter().map(|operand| self.0.raw_operand(operand)).collect()
    }

    /// `!{operands}`
    pub fn tuple(self, operands: &[Operand<'_>]) -> Result<Metadata> {
        self.0.new_node(self.0.ir.ctx().tuple(&self.raw_operands(operands)?))
    }

    /// `distinct !{operands}`, which differs from every other node.
    pub fn distinct_tuple(self, operands: &[Operand<'_>]) -> Result<Metadata> {
        self.0.new_node(self.0.ir.ctx().distinct_node(NodeKind::Tuple, &self.raw_operands(operands)?))
    }

    /// A `DIExpression` from DWARF's numbers, such as `[0x23, 8, 0x06]` for `DW_OP_plus_uconst, 8, DW_OP_deref`.
    pub fn expression(self, elements: &[u64]) -> Result<Metadata> {
        require!(dwarf::is_valid_expression(elements), "{elements:?} is no valid debug expression");
        self.0.new_node(self.0.ir.ctx().expression(elements))
    }

    /// A forward reference: other nodes can hold it now, and [`resolve`](Self::resolve) says later what it is.
    pub fn placeholder(self) -> Metadata {
        self.0.wrap_node(self.0.ir.ctx().reserve_node())
    }

    /// Gives a placeholder the contents of a node, and returns the placeholder, which is the one to use from then on.
    /// A node that holds itself becomes distinct.
    pub fn resolve(self, placeholder: Metadata, contents: Metadata) -> Result<Metadata> {
        let (ctx, reserved) = (self.0.ir.ctx(), self.0.node(placeholder)?);
        let node = ctx.as_node(self.0.node(contents)?);
        let node = node.ok_or_else(|| Error::misuse("a placeholder cannot be resolved to one that is still open"))?;
        // Passes follow locations and local scopes to their end, and the others are told apart by their handles.
        let is_fixed = node.kind.is_local_scope() && (node.distinct || node.kind != NodeKind::Subprogram)
            || matches!(node.kind, NodeKind::Location | NodeKind::CompileUnit | NodeKind::Expression);
        require!(!is_fixed, "a placeholder cannot stand for a {}", node.kind.name());
        let distinct = node.distinct || node.operands.contains(&reserved);
        self.0.ledger.resolve(ctx, reserved, Node { distinct, ..node.clone() })?;
        Ok(placeholder)
    }

    /// Takes a node apart.
    pub fn kind(self, node: Metadata) -> Result<MetadataKind<'a>> {
        let (ctx, md) = (self.0.ir.ctx(), self.0.node(node)?);
        let Some(node) = ctx.as_node(md) else { return Ok(MetadataKind::Placeholder) };
        Ok(match node.kind {
            NodeKind::Tuple => MetadataKind::Tuple(node.operands.iter().map(|&md| self.0.wrap_operand(md)).collect()),
            NodeKind::Expression => MetadataKind::Expression(ctx.expression_elements(md).to_vec()),
            kind => MetadataKind::Debug(kind.name(), self.given_fields(node)),
        })
    }

    /// Whether a node differs from every other, even from one with the same contents.
    pub fn is_distinct(self, node: Metadata) -> Result<bool> {
        Ok(self.0.ir.ctx().as_node(self.0.node(node)?).is_some_and(|node| node.distinct))
    }

    /// An argument of the type [`Type::METADATA`], for an intrinsic that takes one.
    pub fn argument<'t>(self, operand: impl Into<Operand<'t>>) -> Result<Value> {
        let md = self.0.raw_operand(&operand.into())?;
        require!(!md.is_null(), "an argument cannot be null");
        self.0.require_sound(md)?;
        Ok(self.0.wrap_constant(self.0.ir.ctx().metadata_value(md)))
    }

    /// What an [`argument`](Self::argument) holds; `None` for any other value.
    pub fn as_argument(self, value: Value) -> Result<Option<Operand<'a>>> {
        if !value.is_constant() {
            return Ok(None);
        }
        Ok(self.0.ir.ctx().as_metadata(self.0.own_constant(value)?).map(|md| self.0.wrap_operand(md)))
    }
}
