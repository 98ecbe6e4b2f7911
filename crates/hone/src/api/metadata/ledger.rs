//! Keeps unfinished and unchecked nodes out of the module.
//!
//! Nodes never change, so what is not known yet is a reserved handle. A user's placeholder must be resolved before
//! anything in the module leads to it. The only reserved handles that a module holds are its open lists: the globals
//! of a compile unit and the variables of a function. They are closed before the module is verified or printed.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hone_ir::{Context, Map, Md, Node, NodeKind, Set};

use crate::api::{Metadata, Scope};
use crate::error::require;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// Nodes that are valid, as is all that they lead to.
    sound: Set<Md>,
    open_lists: Map<Md, Vec<Md>>,
    /// The variable of each subprogram and parameter number.
    parameters: Map<(Md, u16), Md>,
}

impl Entries {
    fn operands<'a>(&'a self, ctx: &'a Context, md: Md) -> &'a [Md] {
        self.open_lists.get(&md).map_or_else(|| ctx.md_operands(md), Vec::as_slice)
    }
}

impl Ledger {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn resolve(&self, ctx: &Context, placeholder: Md, node: Node) -> Result<()> {
        // Two threads must not both find it open.
        let _entries = self.entries();
        require!(ctx.as_node(placeholder).is_none(), "the node is no placeholder, or is resolved already");
        ctx.define_node(placeholder, node);
        Ok(())
    }

    pub(in crate::api) fn open_list(&self, ctx: &Context) -> Md {
        let list = ctx.reserve_node();
        self.entries().open_lists.insert(list, Vec::new());
        list
    }

    /// Adds a sound node to a list, and says whether that was still open.
    pub(in crate::api) fn push(&self, list: Md, item: Md) -> bool {
        self.entries().open_lists.get_mut(&list).map(|items| items.push(item)).is_some()
    }

    /// Users never get the handle of an open list, but a tuple of what it holds so far.
    pub(super) fn snapshot(&self, ctx: &Context, md: Md) -> Md {
        self.entries().open_lists.get(&md).map_or(md, |items| ctx.tuple(items))
    }

    pub(crate) fn close_lists(&self, ctx: &Context) {
        for (list, items) in self.entries().open_lists.drain() {
            let mut seen = Set::default();
            let items: Vec<Md> = items.into_iter().filter(|&item| seen.insert(item)).collect();
            ctx.define_node(list, Node { kind: NodeKind::Tuple, distinct: false, operands: items[..].into() });
        }
    }

    /// Says whether no other variable is that parameter.
    pub(in crate::api) fn claim_parameter(&self, subprogram: Md, number: u16, variable: Md) -> bool {
        *self.entries().parameters.entry((subprogram, number)).or_insert(variable) == variable
    }

    /// For when a global goes that some node may name.
    pub(in crate::api) fn forget_checks(&self) {
        self.entries().sound.clear();
    }

    /// The constants that these operands are or lead to.
    pub(in crate::api) fn constants_below(&self, ctx: &Context, mut pending: Vec<Md>) -> Vec<hone_ir::Const> {
        let (entries, mut seen, mut constants) = (self.entries(), Set::default(), Vec::new());
        while let Some(md) = pending.pop() {
            if seen.insert(md) {
                constants.extend(ctx.md_as_const(md));
                pending.extend(entries.operands(ctx, md));
            }
        }
        constants
    }
}

fn check(ctx: &Context, md: Md) -> Result<()> {
    let name = ctx.node_kind(md).map_or("", NodeKind::name);
    hone_verify::verify_node(ctx, md).map_err(|failure| Error::misuse(format!("{name}: {}", failure.rule)))
}

impl Scope<'_> {
    /// Gives out a node that was just made. It is checked now, unless something in it has not been.
    pub(in crate::api) fn new_node(self, md: Md) -> Result<Metadata> {
        let (ctx, mut entries) = (self.ir.ctx(), self.ledger.entries());
        if ctx.md_operands(md).iter().all(|operand| !operand.is_node() || entries.sound.contains(operand)) {
            check(ctx, md)?;
            entries.sound.insert(md);
        }
        Ok(self.wrap_node(md))
    }

    /// A node that the module may hold.
    pub(in crate::api) fn sound_node(self, node: impl Into<Metadata>) -> Result<Md> {
        let md = self.node(node)?;
        self.require_sound(md).map(|()| md)
    }

    pub(in crate::api) fn require_sound(self, root: Md) -> Result<()> {
        let (ctx, mut entries) = (self.ir.ctx(), self.ledger.entries());
        let (mut pending, mut seen, mut nodes) = (vec![root], Set::default(), Vec::new());
        while let Some(md) = pending.pop() {
            if let Some(constant) = ctx.md_as_const(md) {
                self.require_globals(constant)?;
            } else if md.is_node() && !entries.sound.contains(&md) && seen.insert(md) {
                let is_known = ctx.as_node(md).is_some() || entries.open_lists.contains_key(&md);
                require!(is_known, "the metadata leads to a placeholder that is not resolved");
                nodes.push(md);
                pending.extend(entries.operands(ctx, md));
            }
        }
        // Whoever gives a node an open list checks its other fields.
        let has_open_list = |md| ctx.md_operands(md).iter().any(|operand| entries.open_lists.contains_key(operand));
        nodes.iter().filter(|&&md| !has_open_list(md)).try_for_each(|&md| check(ctx, md))?;
        entries.sound.extend(nodes);
        Ok(())
    }
}
