//! What `!llvm.loop` says of a loop.

use hone_ir::{Body, Context, Inst, Md, MdKind, NodeKind};

use crate::{Loop, Nest};

pub struct Properties<'a> {
    ctx: &'a Context,
    entries: &'a [Md],
}

impl<'a> Properties<'a> {
    pub fn of(body: &'a Body, nest: &Nest, of: Loop) -> Properties<'a> {
        // The metadata of a branch in an inner loop is that loop's.
        let latch = nest.latch(body, of).filter(|&latch| nest.loop_of(latch) == Some(of));
        Properties::on(body, latch.and_then(|latch| body.terminator(latch)))
    }

    fn on(body: &'a Body, branch: Option<Inst>) -> Properties<'a> {
        let (ctx, node) = (body.ctx(), branch.and_then(|branch| body.metadata(branch, MdKind::LOOP)));
        Properties { ctx, entries: node.and_then(|node| ctx.md_operands(node).get(1..)).unwrap_or_default() }
    }

    fn name(&self, entry: Md) -> &'a [u8] {
        let operands =
            if self.ctx.node_kind(entry) == Some(NodeKind::Tuple) { self.ctx.md_operands(entry) } else { &[] };
        operands.first().and_then(|&name| self.ctx.md_as_bytes(name)).unwrap_or_default()
    }

    /// The number that goes with a property; 1 if it has none.
    pub fn number(&self, name: &str) -> Option<u64> {
        let entry = *self.entries.iter().find(|&&entry| self.name(entry) == name.as_bytes())?;
        self.ctx.md_operands(entry).get(1).map_or(Some(1), |&number| self.ctx.md_as_int(number)?.to_u64())
    }

    pub fn has(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0)
    }

    /// Whether only the transformations that are asked for may be made.
    pub fn forbids_unforced(&self) -> bool {
        self.has("llvm.loop.disable_nonforced")
    }
}

/// Gives the loop that a branch closes properties of its own, in which `name` replaces all that start with `prefix`.
pub fn replace(body: &mut Body, branch: Inst, prefix: &str, name: &str, number: Option<u64>) {
    let old = Properties::on(body, Some(branch));
    let ctx = old.ctx;
    let kept = old.entries.iter().copied().filter(|&entry| !old.name(entry).starts_with(prefix.as_bytes()));
    let number = number.map(|number| ctx.md_const(ctx.uint(hone_ir::Type::I32, number)));
    let new = ctx.tuple(&std::iter::once(ctx.md_string(name)).chain(number).collect::<Vec<_>>());
    let node = ctx.self_naming_tuple(kept.chain([new]));
    body.set_metadata(branch, MdKind::LOOP, Some(node));
}
