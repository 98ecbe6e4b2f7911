//! Debug info with typed handles: scopes and variables here, types and compile units beside it.

mod types;
mod units;

use hone_ir::{Context, Field, Md, MdKind, NodeKind};
pub use types::Encoding;
pub use units::CompileUnit;

use super::{Function, Metadata, MetadataBuilder, Operand, Scope};
use crate::error::require;
use crate::{Error, Module, Result};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// It converts to and from [`Metadata`]. A node of the wrong kind is an error where it is used.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Metadata);

        impl From<$name> for Metadata {
            fn from(handle: $name) -> Metadata {
                handle.0
            }
        }

        impl From<Metadata> for $name {
            fn from(node: Metadata) -> $name {
                $name(node)
            }
        }
    )*};
}

handles! {
    /// A compile unit, file, namespace, function or lexical block.
    DebugScope,
    /// A type of the source language.
    DebugType,
    /// A member of a struct or union.
    DebugMember,
    /// A parameter or local variable.
    DebugVariable,
}

/// A place in the source, from [`DebugScope::at`]. Its file is that of the scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugLocation {
    pub(super) scope: DebugScope,
    pub(super) line: u32,
    pub(super) column: u16,
}

impl DebugScope {
    /// A place in this scope. Lines and columns count from 1, and 0 is none.
    pub fn at(self, line: u32, column: u16) -> DebugLocation {
        DebugLocation { scope: self, line, column }
    }
}

/// Describes the source program to debuggers. It comes from [`Module::debug`] or [`Function::debug`].
///
/// Debug info starts with [`Module::add_compile_unit`]. [`HeaderMut`](crate::HeaderMut) describes functions and
/// globals, and a [`Builder`](crate::Builder) ties code to its locations and variables. What is missing here,
/// [`MetadataBuilder::debug_node`] makes.
#[derive(Clone, Copy)]
pub struct DebugBuilder<'a>(Scope<'a>);

impl Module {
    /// Makes debug info.
    pub fn debug(&self) -> DebugBuilder<'_> {
        DebugBuilder(self.scope())
    }
}

impl<'a> Function<'a> {
    /// Makes debug info.
    pub fn debug(&self) -> DebugBuilder<'a> {
        DebugBuilder(self.scope)
    }

    /// The outermost scope of the function's code, if it has debug info.
    pub fn debug_scope(&self) -> Option<DebugScope> {
        subprogram(self.scope.ir.ctx(), &self.scope.ir[self.id]).map(|node| self.scope.wrap_node(node).into())
    }
}

/// The scope of a function's locations. The node on a mere declaration is none.
pub(super) fn subprogram(ctx: &Context, function: &hone_ir::Global) -> Option<Md> {
    ctx.attachment(function.attachments, MdKind::DBG)
        .filter(|&node| ctx.as_node(node).is_some_and(|node| node.distinct))
}

/// A node and the scopes around it, which may form a cycle.
fn with_scopes(ctx: &Context, node: Md) -> impl Iterator<Item = Md> {
    let outer = |&inner: &Md| Some(ctx.field(inner, Field::Scope)).filter(|outer| outer.is_node());
    std::iter::successors(Some(node), outer).take(ctx.node_bound())
}

/// The subprogram that a local scope is or lies in.
pub(super) fn enclosing_subprogram(ctx: &Context, scope: Md) -> Option<Md> {
    let mut local = with_scopes(ctx, scope).take_while(|&md| ctx.node_kind(md).is_some_and(NodeKind::is_local_scope));
    local.find(|&md| ctx.node_kind(md) == Some(NodeKind::Subprogram))
}

type Fields<'t> = Vec<(&'static str, Operand<'t>)>;

/// Scopes and variables.
impl DebugBuilder<'_> {
    fn node<T: From<Metadata>>(self, kind: NodeKind, fields: &[(&str, Operand<'_>)]) -> Result<T> {
        MetadataBuilder(self.0).debug_node(kind.name(), fields).map(T::from)
    }

    /// The fields that say where something is declared.
    fn declared_at<'t>(self, at: DebugLocation) -> Result<Fields<'t>> {
        let ctx = self.0.ir.ctx();
        let file_of = |scope| match ctx.node_kind(scope)? {
            NodeKind::File => Some(scope),
            _ => Some(ctx.field(scope, Field::File)).filter(|file| file.is_node()),
        };
        let file = with_scopes(ctx, self.0.node(at.scope)?).find_map(file_of);
        let file = self.0.wrap_node(file.ok_or_else(|| Error::misuse("the scope is in no file"))?);
        Ok(vec![("scope", at.scope.into()), ("file", file.into()), ("line", at.line.into())])
    }

    /// A source file other than the compile unit's own, as the scope of what is declared at its top level.
    pub fn file(self, name: &str, directory: &str) -> Result<DebugScope> {
        require!(!name.is_empty(), "a source file needs a name");
        self.node(NodeKind::File, &[("filename", name.into()), ("directory", directory.into())])
    }

    /// A namespace, or a module of the source language.
    pub fn namespace(self, name: &str, within: DebugScope) -> Result<DebugScope> {
        self.node(NodeKind::Namespace, &[("name", name.into()), ("scope", within.into())])
    }

    /// A new scope within a function or another block.
    pub fn lexical_block(self, at: DebugLocation) -> Result<DebugScope> {
        let mut fields = self.declared_at(at)?;
        fields.push(("column", u32::from(at.column).into()));
        self.node(NodeKind::LexicalBlock, &fields)
    }

    /// A parameter, counted from 0, of the function whose scope `at` is in.
    pub fn parameter(self, name: &str, index: usize, at: DebugLocation, ty: DebugType) -> Result<DebugVariable> {
        require!(index < usize::from(u16::MAX), "debug info cannot describe a parameter {index}");
        self.variable(name, index as u16 + 1, at, ty)
    }

    /// A local variable. One that passes remove is still known to the debugger, as optimized out.
    pub fn local(self, name: &str, at: DebugLocation, ty: DebugType) -> Result<DebugVariable> {
        self.variable(name, 0, at, ty)
    }

    fn variable(self, name: &str, number: u16, at: DebugLocation, ty: DebugType) -> Result<DebugVariable> {
        let (ctx, ledger) = (self.0.ir.ctx(), self.0.ledger);
        let function = enclosing_subprogram(ctx, self.0.node(at.scope)?);
        let function = function.ok_or_else(|| Error::misuse("a variable needs a scope in a function"))?;
        let mut fields = self.declared_at(at)?;
        fields.extend([("name", name.into()), ("arg", u32::from(number).into()), ("type", ty.into())]);
        let variable: DebugVariable = self.node(NodeKind::LocalVariable, &fields)?;
        let md = self.0.sound_node(variable)?;
        require!(ctx.node_kind(ctx.field(md, Field::Type)) != Some(NodeKind::SubroutineType), "{HOLDS_NO_FUNCTION}");
        let is_free = number == 0 || ledger.claim_parameter(function, number, md);
        require!(is_free, "the function has a parameter {} already", number - 1);
        ledger.push(ctx.field(function, Field::RetainedNodes), md);
        Ok(variable)
    }
}

const HOLDS_NO_FUNCTION: &str = "a variable cannot have a function type, only a pointer to one";
