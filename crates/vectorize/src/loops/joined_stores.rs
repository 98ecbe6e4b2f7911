//! Makes one store of those that all ways into a block end with, so that it needs no mask.
//!
//! ```text
//! if c[i]: a[i] = x  else: a[i] = y   =>   a[i] = select(c[i], x, y)
//! ```

use hone_analysis::require;
use hone_ir::{Block, Inst, Op, Value};
use smallvec::SmallVec;

use super::accesses::MAX_STRIDE;
use super::graph::{Frequency, Node};
use super::masks::Mask;
use super::translate::Translator;

/// For each predecessor of a block, the store that is its last access.
pub type Stores = SmallVec<[Inst; 2]>;

impl Translator<'_, '_> {
    /// `None` unless they write one type to one address.
    pub(super) fn stores_before(&self, join: Block) -> Option<Stores> {
        let (scev, body) = (self.scev, self.scev.f.body);
        require(join != self.shape.header && body.predecessors(join).nth(1).is_some())?;
        let last_store = |from: Block| {
            require(self.position(from).is_some() && body.op(body.terminator(from)?) == Op::Br)?;
            let last = body.insts_backwards(from).find(|&inst| body.op(inst).access().is_some())?;
            matches!(body.op(last), Op::Store(_)).then_some(last)
        };
        let mut stores: Stores = body.predecessors(join).map(last_store).collect::<Option<_>>()?;
        stores.sort_by_key(|&store| self.position(body.block_of(store)));
        // The address then follows from its base and its term, whichever way a lane takes.
        let target = |&store: &Inst| {
            let [value, pointer] = [0, 1].map(|index| body.operand(store, index));
            let term = scev.term(pointer)?;
            let step = scev.as_constant(scev.as_affine(term, self.shape.id)?.1)?.to_i64()?;
            require(step.unsigned_abs() <= MAX_STRIDE && scev.width(term) <= u64::BITS)?;
            let base = scev.base_outside(pointer, self.shape.id)?;
            Some((body.ty(value), term, base))
        };
        let first = target(&stores[0])?;
        stores.iter().all(|store| target(store) == Some(first)).then_some(stores)
    }

    /// At the start of the block that they lead to.
    pub(super) fn joined_store(&mut self, stores: &Stores, join: Block, mask: Mask, frequency: Frequency) {
        let body = self.scev.f.body;
        let entries: SmallVec<[(Value, Block); 4]> =
            stores.iter().map(|&it| (body.operand(it, 0), body.block_of(it))).collect();
        let value = self.blend(&entries, join, body.location(stores[0]));
        self.access(stores[0], Some(value), mask, frequency);
        let joined = self.graph.accesses.last_mut().expect("it was added");
        joined.is_joined = true;
        if joined.walk.is_none() {
            self.graph.rows[joined.node.0].node = Node::Unsupported("its branches store through pointers of their own");
        }
        for &store in stores {
            joined.align = joined.align.min(body.op(store).access().expect("it is a store").align);
            joined.promises = self.scev.f.ctx.retain_attachments(joined.promises, |kind| {
                body.metadata(store, kind) == body.metadata(stores[0], kind)
            });
        }
    }
}
