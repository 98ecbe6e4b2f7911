//! Where a loop's loads and stores go, and which loads may run in lanes that did not ask for them.

use hone_analysis::require;
use hone_analysis::scev::Term;
use hone_ir::{Align, ApInt, Attachments, Inst, Intrinsic, Md, MdKind, Type, Value};
use smallvec::SmallVec;

use super::graph::{Frequency, Id, Node};
use super::masks::Mask;
use super::translate::Translator;
use super::{Refusal, ensure};

/// With at most 1,024 iterations at once, no distance then wraps.
pub const MAX_STRIDE: u64 = 1 << 20;
/// How many `getelementptr`s are stripped from the base of a walk.
const MAX_ADDRESS_STEPS: usize = 8;

/// The address `origin + offset + stride × iteration`.
#[derive(Clone, Copy)]
pub struct Walk {
    /// The pointer from before the loop whose provenance it has.
    pub base: Value,
    /// It has no constant part.
    pub origin: Term,
    pub offset: i64,
    pub stride: i64,
}

impl Walk {
    /// Whether the two are a constant distance apart.
    pub fn is_beside(&self, other: &Walk) -> bool {
        (self.origin, self.stride) == (other.origin, other.stride)
    }
}

/// Where an access goes.
pub struct Target {
    /// It points into the same object.
    pub pointer: Value,
    pub walk: Option<Walk>,
}

/// A load or a store of the loop.
#[derive(Clone)]
pub struct Access {
    pub inst: Inst,
    pub node: Id,
    pub is_store: bool,
    pub pointer: Value,
    pub ty: Type,
    pub size: u64,
    /// Whether a vector of the type lies in memory as an array does.
    pub is_dense: bool,
    pub align: Align,
    pub walk: Option<Walk>,
    /// Whether each iteration that is done in vectors makes the access, whose address is then no poison.
    pub is_sure: bool,
    /// Whether it stands for the stores of several blocks, of which `inst` is only one.
    pub is_joined: bool,
    /// What its metadata says across iterations.
    pub promises: Attachments,
    /// When it runs among the accesses of the vector loop.
    pub position: usize,
    /// Its place in [`Graph::groups`](super::graph::Graph::groups).
    pub group: Option<usize>,
}

impl Access {
    pub fn is_invariant(&self) -> bool {
        self.walk.is_some_and(|walk| walk.stride == 0)
    }

    /// Whether its lanes are adjacent, in either order.
    pub fn is_consecutive(&self) -> bool {
        self.is_dense && self.walk.is_some_and(|walk| walk.stride.unsigned_abs() == self.size)
    }

    pub fn is_reversed(&self) -> bool {
        self.walk.is_some_and(|walk| walk.stride < 0)
    }
}

impl Translator<'_, '_> {
    /// A load, or a store of a node.
    pub(super) fn access(&mut self, inst: Inst, stored: Option<Id>, mask: Mask, frequency: Frequency) {
        let (pointer, _) = self.scev.f.memory().accessed(inst).expect("it is an access");
        let walk = self.attempt(|it| it.walk(pointer, it.scev.term(pointer)?, it.is_sure(mask)));
        if walk.is_none() && self.attempt(|it| it.forked_access(inst, stored, mask)).is_some() {
            return;
        }
        self.access_to(inst, Target { pointer, walk }, stored, mask, frequency);
    }

    /// An attempt that fails must leave no check behind.
    fn attempt<T>(&mut self, find: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mark = self.assumptions.mark();
        let found = find(self);
        if found.is_none() {
            self.assumptions.take_back(mark);
        }
        found
    }

    fn is_sure(&self, mask: Mask) -> bool {
        mask.is_none() && self.trips.uncounted.is_empty()
    }

    pub(super) fn access_to(
        &mut self,
        inst: Inst,
        target: Target,
        stored: Option<Id>,
        mask: Mask,
        frequency: Frequency,
    ) -> Id {
        let Target { pointer, walk } = target;
        let f = self.scev.f;
        let memory = f.memory();
        let (_, ty) = memory.accessed(inst).expect("it is an access");
        let is_store = stored.is_some();
        let is_sure = self.is_sure(mask);
        let mut operands = SmallVec::<[Id; 2]>::from_iter(stored);
        if walk.is_none() {
            operands.push(self.node(pointer));
        }
        let node = self.define(inst, Node::Access(self.graph.accesses.len()), &operands, frequency);
        self.graph[node].mask = mask;
        self.graph.accesses.push(Access {
            inst,
            node,
            is_store,
            pointer,
            ty,
            size: f.layout.store_size(ty).expect("a lane has a size"),
            is_dense: memory.is_densely_packed(ty),
            align: f.body.op(inst).access().expect("it is an access").align,
            walk,
            is_sure,
            is_joined: false,
            promises: f.body.attachments(inst),
            position: 0,
            group: None,
        });
        node
    }

    /// Of an address with the provenance of the pointer.
    pub(super) fn walk(&mut self, pointer: Value, address: Term, is_sure: bool) -> Option<Walk> {
        let (scev, body) = (self.scev, self.scev.f.body);
        let mut base = scev.base_outside(pointer, self.shape.id)?;
        // An address that may never be used may be poison, though a vector that starts there is needed.
        if !is_sure {
            for _ in 0..MAX_ADDRESS_STEPS {
                let Some(terms) = scev.f.memory().gep_terms(base) else { break };
                base = terms.base;
            }
        }
        require(body.ty(base) == body.ty(pointer))?;
        let progression = self.assumptions.progression(address)?;
        let stride = progression.step.to_i64().filter(|stride| stride.unsigned_abs() <= MAX_STRIDE)?;
        let (offset, parts) = scev.summands(progression.first);
        let origin = scev.sum(ApInt::zero(offset.width()), parts);
        Some(Walk { base, origin, offset: offset.to_i64()?, stride })
    }

    /// Takes the mask from each load that can do no harm in the other lanes, and settles what all accesses promise.
    pub(super) fn speculate_loads(&mut self) -> Result<(), Refusal> {
        let domains = self.domains_declared_within();
        for index in 0..self.graph.accesses.len() {
            let access = &self.graph.accesses[index];
            let may_speculate = !access.is_store && !access.is_sure && !self.scev.f.memory().watches_loads();
            let safe =
                if may_speculate { self.accessed_anyway(access).or_else(|| self.lies_in_object(access)) } else { None };
            let promises = self.lasting_promises(access.promises, &domains);
            let is_counted = self.trips.uncounted.is_empty();
            ensure(safe.is_some() || is_counted, "it may read too far after an exit that depends on data")?;
            let access = &mut self.graph.accesses[index];
            access.promises = promises;
            if let Some(align) = safe {
                access.align = access.align.min(align);
                self.graph.rows[access.node.0].mask = None;
            }
        }
        Ok(())
    }

    /// The alignment of an access that every iteration makes to the same bytes.
    fn accessed_anyway(&self, load: &Access) -> Option<Align> {
        let own = load.walk?;
        let is_same = |walk: Walk| walk.is_beside(&own) && (walk.base, walk.offset) == (own.base, own.offset);
        let covers = |other: &&Access| other.is_sure && other.size >= load.size && other.walk.is_some_and(is_same);
        self.graph.accesses.iter().find(covers).map(|other| other.align)
    }

    /// The alignment of the addresses, if those of all iterations lie in an object that can be read.
    fn lies_in_object(&self, load: &Access) -> Option<Align> {
        let scev = self.scev;
        let walk = load.walk?;
        let entry = self.shape.entry(self.scev.f.body);
        let bytes = scev.f.memory().readable_at(walk.base, entry)?;
        let first = scev.offset(scev.sub(walk.origin, scev.term(walk.base)?), walk.offset);
        require(scev.frozen(first) == first)?;
        let way = i128::from(walk.stride) * i128::from(self.trips.max_last);
        // The offsets at which the first load leaves room for the whole way, up or down.
        let least = -way.min(0);
        let most = i128::from(bytes) - i128::from(load.size) - way.max(0);
        require(least <= most && scev.prover(entry).is_within(first, true, least, most))?;
        let align = scev.f.memory().alignment(walk.base).min(Align::from_log2(scev.trailing_zeros(first)));
        Some(align.at_offset(walk.stride as u64))
    }

    /// The domains of the alias scopes that begin anew in each iteration.
    fn domains_declared_within(&self) -> SmallVec<[Md; 4]> {
        let f = self.scev.f;
        let insts = self.scev.loops.insts(f.body, self.shape.id);
        let declarations = insts.filter(|&inst| f.body.intrinsic(inst) == Some(Intrinsic::NoaliasScopeDecl));
        let lists = declarations.filter_map(|call| f.ctx.as_metadata(f.body.operand(call, 0)));
        lists.flat_map(|list| f.ctx.md_operands(list)).filter_map(|&scope| self.domain(scope)).collect()
    }

    fn domain(&self, scope: Md) -> Option<Md> {
        self.scev.f.ctx.md_operands(scope).get(1).copied()
    }

    /// The type and the alias scopes of an access, but for the scopes of those domains.
    fn lasting_promises(&self, all: Attachments, domains: &[Md]) -> Attachments {
        let ctx = self.scev.f.ctx;
        let mut kept =
            ctx.retain_attachments(all, |kind| [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS].contains(&kind));
        if domains.is_empty() {
            return kept;
        }
        for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            let scopes = ctx.attachment(kept, kind).map_or(&[][..], |list| ctx.md_operands(list));
            let lasts = |&scope: &Md| self.domain(scope).is_some_and(|domain| !domains.contains(&domain));
            let scopes: Vec<Md> = scopes.iter().copied().filter(lasts).collect();
            kept = ctx.with_attachment(kept, kind, (!scopes.is_empty()).then(|| ctx.tuple(&scopes)));
        }
        kept
    }
}
