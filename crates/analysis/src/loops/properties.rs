//! What `!llvm.loop` says of a loop.

use hone_ir::{Body, Context, Inst, Md, MdKind, NodeKind};

use crate::{Loop, LoopInfo};

pub struct LoopProperties<'a> {
    ctx: &'a Context,
    entries: &'a [Md],
}

impl<'a> LoopProperties<'a> {
    pub fn of(body: &'a Body, loops: &LoopInfo, of: Loop) -> LoopProperties<'a> {
        // The metadata of a branch in an inner loop is that loop's.
        let latch = loops.latch(body, of).filter(|&latch| loops.loop_of(latch) == Some(of));
        LoopProperties::on(body, latch.and_then(|latch| body.terminator(latch)))
    }

    /// Of the loop that a branch closes.
    pub fn on(body: &'a Body, branch: Option<Inst>) -> LoopProperties<'a> {
        let (ctx, node) = (body.ctx(), branch.and_then(|branch| body.metadata(branch, MdKind::LOOP)));
        LoopProperties { ctx, entries: node.and_then(|node| ctx.md_operands(node).get(1..)).unwrap_or_default() }
    }

    fn name(&self, entry: Md) -> &'a [u8] {
        let operands =
            if self.ctx.node_kind(entry) == Some(NodeKind::Tuple) { self.ctx.md_operands(entry) } else { &[] };
        operands.first().and_then(|&name| self.ctx.md_as_bytes(name)).unwrap_or_default()
    }

    /// The entries whose names do not start with `prefix`.
    pub fn without(&self, prefix: &str) -> impl Iterator<Item = Md> {
        self.entries.iter().copied().filter(move |&entry| !self.name(entry).starts_with(prefix.as_bytes()))
    }

    /// The number that goes with a property; 1 if it has none.
    pub fn number(&self, name: &str) -> Option<u64> {
        let entry = *self.entries.iter().find(|&&entry| self.name(entry) == name.as_bytes())?;
        self.ctx.md_operands(entry).get(1).map_or(Some(1), |&number| self.ctx.md_as_int(number)?.to_u64())
    }

    /// What follows the name of a property; nothing if the loop lacks it.
    pub fn arguments(&self, name: &str) -> &'a [Md] {
        let entry = self.entries.iter().find(|&&entry| self.name(entry) == name.as_bytes());
        entry.map_or(&[], |&entry| &self.ctx.md_operands(entry)[1..])
    }

    /// Where the loop begins in the source.
    pub fn location(&self) -> Option<Md> {
        self.entries.iter().copied().find(|&entry| self.ctx.node_kind(entry) == Some(NodeKind::Location))
    }

    pub fn has(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0)
    }

    /// Whether only the transformations that are asked for may be made.
    pub fn forbids_unforced(&self) -> bool {
        self.has("llvm.loop.disable_nonforced")
    }
}
