//! Where a module holds metadata: on instructions and globals, under names, and as flags.

use hone_ir::{Attachments, MdKind, NamedMetadata};

use super::{Metadata, Operand};
use crate::api::scope::checked_name;
use crate::api::{Builder, Function, Header, HeaderMut, Scope, Value};
use crate::error::require;
use crate::{Error, Module, Result};

const FLAGS: &str = "llvm.module.flags";

/// What linking does when two modules have a flag with one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlagBehavior {
    /// It fails if the values differ.
    Error = 1,
    /// It warns if the values differ, and keeps the first.
    Warning = 2,
    /// This value wins.
    Override = 4,
    /// It joins the values, which are tuples.
    Append = 5,
    /// The same, without repeats.
    AppendUnique = 6,
    /// It keeps the greater integer.
    Max = 7,
    /// It keeps the lesser integer.
    Min = 8,
}

impl Scope<'_> {
    fn attachment_kind(self, name: &str) -> Result<MdKind> {
        require!(!name.is_empty(), "metadata needs a name");
        Ok(MdKind(self.ir.ctx().symbol(checked_name(name)?)))
    }

    fn wrap_attachments(self, list: Attachments) -> impl Iterator<Item = (String, Metadata)> {
        let ctx = self.ir.ctx();
        ctx[list].iter().map(move |&(kind, md)| (String::from_utf8_lossy(&ctx[kind.0]).into(), self.wrap_node(md)))
    }
}

/// Metadata.
impl Function<'_> {
    /// All that is attached to an instruction, each after its kind. The debug location is `dbg`.
    pub fn attachments(&self, instruction: Value) -> Result<Vec<(String, Metadata)>> {
        let inst = self.raw_inst(instruction)?;
        let location = Some(self.body.location(inst)).filter(|location| location.is_node());
        let location = location.map(|location| ("dbg".to_owned(), self.scope.wrap_node(location)));
        Ok(location.into_iter().chain(self.scope.wrap_attachments(self.body.attachments(inst))).collect())
    }

    /// The attachment of one kind, such as `tbaa`.
    pub fn attachment(&self, instruction: Value, kind: &str) -> Result<Option<Metadata>> {
        Ok(self.attachments(instruction)?.into_iter().find(|entry| entry.0 == kind).map(|entry| entry.1))
    }
}

/// Metadata.
impl Builder<'_> {
    /// Attaches a node as a kind such as `tbaa` or `llvm.loop`, or with `None` removes that kind, and returns the
    /// value. A constant stays as it is, since any result may have been folded to one.
    pub fn set_attachment(&mut self, value: Value, kind: &str, node: impl Into<Option<Metadata>>) -> Result<Value> {
        let kind = self.scope.attachment_kind(kind)?;
        require!(kind != MdKind::DBG, "an instruction gets its location from the builder: use set_debug_location");
        let node = node.into().map(|node| self.scope.sound_node(node)).transpose()?;
        if self.raw(value)?.is_const() {
            return Ok(value);
        }
        let inst = self.raw_inst(value)?;
        if let Some(node) = node {
            require!(kind != MdKind::TBAA || self.metadata().is_access_tag(node), "the node is no access tag");
            let names_itself = self.body.ctx().md_operands(node).first() == Some(&node);
            require!(kind != MdKind::LOOP || names_itself, "the node of a loop starts with itself: use loop_hints");
            // Analyses of unfinished code rely on it.
            hone_verify::verify_attachment(self.scope.ir, &self.body, inst, kind, node)
                .map_err(|failure| Error::misuse(failure.rule))?;
        }
        self.body_mut().set_metadata(inst, kind, node);
        Ok(value)
    }
}

impl Header<'_> {
    /// All the metadata that is attached to the global, each after its kind. A kind may come more than once.
    pub fn attachments(&self) -> Vec<(String, Metadata)> {
        self.scope.wrap_attachments(self.scope.ir[self.id].attachments).collect()
    }
}

/// Metadata.
impl HeaderMut<'_> {
    /// Attaches a node to a function or variable, beside any of the same kind. `dbg` takes a `DISubprogram` or a
    /// `DIGlobalVariableExpression`, for which [`describe_function`](Self::describe_function) and
    /// [`describe_variable`](Self::describe_variable) are the short way.
    pub fn add_attachment(&mut self, kind: &str, node: Metadata) -> Result<&mut Self> {
        self.require_storage()?;
        let (ctx, scope) = (self.module.ir.ctx().clone(), self.module.scope());
        let (kind, node) = (scope.attachment_kind(kind)?, scope.sound_node(node)?);
        if kind == MdKind::DBG {
            self.prepare_description(node)?;
        }
        let attachments = &mut self.module.ir[self.id].attachments;
        *attachments = ctx.attachments(&[&ctx[*attachments], &[(kind, node)]].concat());
        Ok(self)
    }

    /// Removes every attachment of a kind other than `dbg`, which the pass `strip-debug` removes.
    pub fn remove_attachments(&mut self, kind: &str) -> Result<&mut Self> {
        let (ctx, kind) = (self.module.ir.ctx().clone(), self.module.scope().attachment_kind(kind)?);
        require!(kind != MdKind::DBG, "debug info is removed as a whole, by the pass strip-debug");
        let attachments = &mut self.module.ir[self.id].attachments;
        *attachments = ctx.with_attachment(*attachments, kind, None);
        Ok(self)
    }
}

/// Named metadata and flags.
impl Module {
    /// Each list of nodes that the module has under a name, such as `llvm.ident`.
    pub fn named_metadata(&self) -> Vec<(String, Vec<Metadata>)> {
        let wrap = |named: &NamedMetadata| {
            let nodes = named.nodes.iter().map(|&md| self.scope().wrap_node(md));
            (String::from_utf8_lossy(&self.ir.ctx()[named.name]).into(), nodes.collect())
        };
        self.ir.named_metadata.iter().map(wrap).collect()
    }

    /// Adds a node to the list of this name, which has no `!`.
    pub fn add_named_metadata(&mut self, name: &str, node: Metadata) -> Result<()> {
        let node = self.scope().attachment_kind(name).and(self.scope().sound_node(node))?;
        self.named_nodes_mut(name).push(node);
        Ok(())
    }

    pub(in crate::api) fn named_nodes_mut(&mut self, name: &str) -> &mut Vec<hone_ir::Md> {
        self.begin_change();
        let (name, lists) = (self.ir.ctx().symbol(name), &mut self.ir.named_metadata);
        let position = lists.iter().position(|named| named.name == name).unwrap_or_else(|| {
            lists.push(NamedMetadata { name, nodes: Vec::new() });
            lists.len() - 1
        });
        &mut lists[position].nodes
    }

    /// The value of a module flag.
    pub fn flag(&self, key: &str) -> Option<Operand<'_>> {
        self.ir.flag(key).map(|value| self.scope().wrap_operand(value))
    }

    /// Sets a module flag such as `PIC Level` or `Dwarf Version`, in place of one with the same key.
    pub fn set_flag<'t>(&mut self, behavior: FlagBehavior, key: &str, value: impl Into<Operand<'t>>) -> Result<()> {
        let (ctx, value) = (self.ir.ctx().clone(), value.into());
        require!(value != Operand::Null, "a module flag needs a value");
        let flag = self.metadata().tuple(&[(behavior as u32).into(), key.into(), value])?;
        let (flag, key) = (self.scope().sound_node(flag)?, ctx.md_string(key));
        let flags = self.named_nodes_mut(FLAGS);
        match flags.iter_mut().find(|old| ctx.md_operands(**old).get(1) == Some(&key)) {
            Some(old) => *old = flag,
            None => flags.push(flag),
        }
        Ok(())
    }
}
