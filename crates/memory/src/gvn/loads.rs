//! Loads whose result a dominating access has, and stores that change nothing.

use hone_analysis::memory_ssa::Budget;
use hone_analysis::{Direction, Extent, Location, Origin, Overlap};
use hone_ir::{Access, Inst, Map, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use super::Sweep;
use super::forward::{Query, Source};

/// How many writes may stand between two accesses that are matched.
const MAX_WRITES: u32 = 160;
/// How many erased accesses are passed in search of the one just before a store.
const MAX_ERASED: usize = 8;
/// A larger access counts as touching every offset.
const MAX_SUMMARIZED_BYTES: u64 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Access,
    /// An access with `!invariant.group`.
    InGroup,
    /// An `llvm.invariant.start` that never ends.
    Invariant,
}

/// The accesses that a sweep has passed.
pub struct Accesses {
    /// For each address, the newest entry.
    newest: Map<(Value, i64, Role), u32>,
    /// An instruction, and the entry for its address before it.
    entries: Vec<(Inst, Option<u32>)>,
    /// For each base address, a summary of the offsets that were accessed.
    touched: Map<Value, u64>,
    has_invariants: bool,
}

impl Accesses {
    pub fn with_capacity(capacity: usize, notes_touches: bool) -> Accesses {
        Accesses {
            newest: Map::with_capacity_and_hasher(capacity, <_>::default()),
            entries: Vec::with_capacity(capacity),
            touched: Map::with_capacity_and_hasher(if notes_touches { capacity / 2 } else { 0 }, <_>::default()),
            has_invariants: false,
        }
    }

    fn add(&mut self, inst: Inst, location: &Location, role: Role) {
        let older = self.newest.insert((location.base, location.offset, role), self.entries.len() as u32);
        self.entries.push((inst, older));
    }
}

/// One bit for every four bytes, modulo 256 bytes.
fn summary(location: &Location) -> u64 {
    match location.extent.bound() {
        Some(size @ 1..=MAX_SUMMARIZED_BYTES) => {
            let words = (size + location.offset as u64 % 4).div_ceil(4);
            ((1u64 << words) - 1).rotate_left((location.offset >> 2) as u32 % 64)
        }
        _ => u64::MAX,
    }
}

impl Sweep<'_, '_> {
    pub(super) fn budget(&self) -> Budget {
        Budget(if self.options.looks_past_writes { MAX_WRITES } else { 0 })
    }

    /// The nearest dominating instruction with a role at an address.
    fn nearest(&mut self, location: &Location, role: Role) -> Option<Inst> {
        let (body, accesses) = (&*self.f.body, &mut self.accesses);
        let newest = accesses.newest.get_mut(&(location.base, location.offset, role))?;
        // What does not dominate this block dominates no later one.
        loop {
            let (inst, older) = accesses.entries[*newest as usize];
            if body.is_placed(inst) && self.dominators.dominates(body.block_of(inst), self.block) {
                return Some(inst);
            }
            *newest = older?;
        }
    }

    fn note_access(&mut self, inst: Inst, location: &Location) {
        self.accesses.add(inst, location, Role::Access);
        if self.f.body.metadata(inst, MdKind::INVARIANT_GROUP).is_some() {
            self.accesses.add(inst, location, Role::InGroup);
        }
        self.note_touch(location);
    }

    pub(super) fn note_touch(&mut self, location: &Location) {
        if !self.options.is_early {
            *self.accesses.touched.entry(location.base).or_default() |= summary(location);
        }
    }

    pub(super) fn note_bulk_write(&mut self, target: Value) {
        if !self.options.is_early {
            self.accesses.touched.insert(self.ssa.memory(self.f.view()).locate(target, Extent::Onwards).base, u64::MAX);
        }
    }

    pub(super) fn note_invariant(&mut self, call: Inst) {
        if !self.f.body.has_uses(call) {
            let location = self.ssa.memory(self.f.view()).locate(self.f.body.operand(call, 1), Extent::Onwards);
            self.accesses.add(call, &location, Role::Invariant);
            self.accesses.has_invariants = true;
        }
    }

    /// Whether the location holds at `later` what it held after `earlier`, which dominates it.
    fn is_kept(&mut self, earlier: Inst, later: Inst, location: &Location) -> bool {
        if self.f.body.metadata(earlier, MdKind::INVARIANT_LOAD).is_some() {
            return true;
        }
        let invariant = self.accesses.has_invariants.then(|| self.nearest(location, Role::Invariant)).flatten();
        let covers = |&start: &Inst| {
            let sizes = self.f.ctx.as_i64(self.f.body.operand(start, 0)).zip(location.extent.bound());
            sizes.is_some_and(|(frozen, size)| frozen >= 0 && size <= frozen as u64)
        };
        let end = match invariant.filter(covers) {
            Some(start) if self.dominators.available_at(self.f.body, start.into(), earlier) => return true,
            Some(start) => start,
            None => later,
        };
        let states = (self.ssa.state_after(earlier), self.ssa.state_before(end));
        self.ssa.is_unchanged(self.f.view(), states, location, Direction::Earlier, &mut self.budget())
    }

    pub(super) fn visit_load(&mut self, load: Inst, is_fresh: bool) {
        let (Op::Load(access), &[pointer]) = self.f.body.def(load) else { return };
        let Some(location) = self.ssa.memory(self.f.view()).location(load) else { return };
        if is_fresh && access.is_unordered() {
            if (location.is_constant || pointer.is_const()) && self.simplify(load) {
                return;
            }
            let query = Query { load, ty: self.f.body.ty(load), is_atomic: access.is_atomic(), location };
            let previous = self.f.body.prev(load);
            let value = match self.dominating_source(&query) {
                Some(source) => Some(self.materialize(source, &query, Position::Before(load))),
                None if self.is_worth_a_search(&location) => self.search(&query),
                None => None,
            };
            if let Some(value) = value {
                let casts = std::iter::successors(self.f.body.prev(load), |&inst| self.f.body.prev(inst));
                let is_new = |&inst: &Inst| {
                    Some(inst) != previous && matches!(self.f.body.op(inst), Op::Cast(_) | Op::Binary(_))
                };
                let casts: SmallVec<[Inst; 4]> = casts.take_while(is_new).collect();
                self.replace(load, value, "loads removed");
                return casts.into_iter().rev().for_each(|cast| self.visit(cast));
            }
        }
        self.note_access(load, &location);
    }

    fn dominating_source(&mut self, query: &Query) -> Option<Source> {
        if self.f.body.metadata(query.load, MdKind::INVARIANT_GROUP).is_some()
            && let Some(earlier) = self.nearest(&query.location, Role::InGroup)
            && let Some(source) = self.source_in(earlier, 0, query)
        {
            return Some(source);
        }
        let earlier = self.nearest(&query.location, Role::Access)?;
        let source = self.source_in(earlier, 0, query)?;
        self.is_kept(earlier, query.load, &query.location).then_some(source)
    }

    /// Whether anything may be found on the paths to a load. Most loads are the first of their address.
    fn is_worth_a_search(&self, location: &Location) -> bool {
        !self.options.is_early
            && self.options.looks_past_writes
            && (self.ssa.order().may_repeat(self.block)
                || matches!(location.object.origin, Origin::Stack | Origin::Heap)
                || matches!(
                    self.f.body.op(location.base),
                    Op::Phi | Op::Select | Op::Gep(_) | Op::Cast(_) | Op::Call(_)
                )
                || self.accesses.touched.get(&location.base).is_some_and(|touched| touched & summary(location) != 0))
    }

    pub(super) fn visit_store(&mut self, store: Inst, is_fresh: bool) {
        let (Op::Store(access), &[value, _]) = self.f.body.def(store) else { return };
        let Some(location) = self.ssa.memory(self.f.view()).location(store) else { return };
        if is_fresh && access.is_unordered() {
            let earlier = self.nearest(&location, Role::Access);
            let is_as_strong = |other: Access| other.is_unordered() && (other.is_atomic() || !access.is_atomic());
            if let Some(earlier) = earlier
                && self.f.view().moved_value(earlier) == value
                && !self.f.memory().has_padding(self.f.body.ty(value))
                // A store may be what gives memory its type.
                && self.f.body.metadata(earlier, MdKind::TBAA) == location.tag
                && self.f.body.op(earlier).access().is_some_and(is_as_strong)
                && self.is_kept(earlier, store, &location)
            {
                self.f.count("stores removed");
                return self.erase(store);
            }
            self.erase_overwritten(store, &location);
        }
        self.note_access(store, &location);
    }

    /// Erases a store to the same bytes that comes just before this one.
    fn erase_overwritten(&mut self, store: Inst, location: &Location) {
        let (body, memory) = (&*self.f.body, self.ssa.memory(self.f.view()));
        let Some((last, _)) = self.ssa.before(store).take(MAX_ERASED).find(|&(inst, _)| body.is_placed(inst)) else {
            return;
        };
        if let (Op::Store(access), &[value, _]) = body.def(last)
            && access.is_unordered()
            && body.ty(value) == body.ty(body.operand(store, 0))
            && memory.location(last).is_some_and(|own| memory.overlap(&own, location) == Overlap::At(0))
        {
            self.f.count("stores removed");
            self.erase(last);
        }
    }
}
