//! Which bytes of a write may be read, found by following the paths from it until they are overwritten.

use std::ops::Range;

use hone_analysis::memory_ssa::{Allowance, Budget, MemorySsa, Row};
use hone_analysis::{Direction, Extent, Location, Memory, Overlap};
use hone_edit::{Function, require};
use hone_ir::{Attr, AttrKind, Block, Inst, Intrinsic, MemoryLocation, ModRef, Op, SideTable, Value};

use super::{Write, certain_write};
use crate::bulk::Bulk;
use crate::visibility::{is_dead_on_leaving, is_dead_on_return};

/// How many instructions and edges are looked at for one write, at most and on average.
const MAX_STEPS: u32 = 300;
const USUAL_STEPS: u32 = 40;

/// One bit for each of the equal parts into which the written bytes are cut.
type Parts = u128;

/// How much a path still knows of the written address. It knows less once it runs the address's computation again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Knowledge {
    #[default]
    Everything,
    /// Alias scopes may have been declared anew.
    Address,
    Object,
    Nothing,
}

/// What a search has followed into a block.
#[derive(Clone, Copy, Default)]
struct Seen {
    search: u32,
    parts: Parts,
    knowledge: Knowledge,
}

/// What an instruction does to the parts that are live.
enum Effect {
    Reads,
    Overwrites(Parts),
}

/// Tables that all the searches in a function share.
pub struct Search {
    allowance: Allowance,
    number: u32,
    seen: SideTable<Block, Seen>,
    pending: Vec<(Block, Option<Inst>, Parts, Knowledge)>,
}

struct Tracker<'t> {
    f: &'t Function<'t>,
    ssa: &'t MemorySsa,
    memory: Memory<'t>,
    write: &'t Write,
    /// The pointer that the address is computed from, not looking through phis.
    root: Value,
    /// The logarithm of the size of a part.
    shift: u32,
    all: Parts,
}

fn span(parts: Range<u64>) -> Parts {
    let below =
        |end: u64| Parts::MAX.checked_shl(end.min(Parts::BITS.into()) as u32).map_or(Parts::MAX, |above| !above);
    below(parts.end) & !below(parts.start)
}

fn is_atomic(f: &Function<'_>, write: Inst) -> bool {
    use Intrinsic::{MemcpyElementUnorderedAtomic, MemmoveElementUnorderedAtomic, MemsetElementUnorderedAtomic};
    f.body.op(write).access().is_some_and(|access| access.is_atomic())
        || matches!(
            f.body.intrinsic(write),
            Some(MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic)
        )
}

impl Search {
    pub fn new() -> Search {
        Search {
            allowance: Allowance::new(USUAL_STEPS, MAX_STEPS),
            number: 0,
            seen: SideTable::default(),
            pending: Vec::new(),
        }
    }

    /// The range of the written bytes outside which none is read, if that leaves any out.
    pub fn needed_bytes(&mut self, f: &Function<'_>, ssa: &MemorySsa, write: &Write) -> Option<Range<u64>> {
        let mut budget = self.allowance.withdraw();
        let needed = self.follow(f, ssa, write, &mut budget);
        if needed.is_none() {
            budget.report(f.view());
        }
        self.allowance.give_back(budget);
        needed
    }

    fn follow(&mut self, f: &Function<'_>, ssa: &MemorySsa, write: &Write, budget: &mut Budget) -> Option<Range<u64>> {
        let (body, tracker) = (&*f.body, Tracker::new(f, ssa, write));
        let can_shrink = Bulk::of(body, write.inst).is_some();
        let (mut needed, mut was_overwritten): (Parts, _) = (0, false);
        self.number += 1;
        self.pending.clear();
        self.pending.push((body.block_of(write.inst), Some(write.inst), tracker.all, Knowledge::Everything));
        while let Some((block, from, mut live, knowledge)) = self.pending.pop() {
            let location = tracker.location(knowledge);
            for (inst, row) in ssa.forwards(block, from) {
                require(budget.spend(1))?;
                if body.is_placed(inst) {
                    match tracker.effect(inst, row, &location, live, knowledge) {
                        Effect::Reads => needed |= std::mem::take(&mut live),
                        Effect::Overwrites(parts) => {
                            was_overwritten |= parts != 0;
                            live &= !parts;
                        }
                    }
                    if live == 0 {
                        break;
                    }
                }
            }
            if live != 0 && tracker.is_seen_after(body.terminator(block)?) {
                needed |= live;
            }
            let needs_both_ends = needed & 1 != 0 && needed > tracker.all >> 1;
            if needed != 0 && (!can_shrink || needs_both_ends) {
                return None;
            }
            live &= !needed;
            for next in body.successors(block).take_while(|_| live != 0) {
                require(budget.spend(1))?;
                self.enter(next, live, knowledge.max(tracker.knowledge_after(block, next)));
            }
        }
        // What is written just before a trap or an endless loop stays, for whoever looks at the process.
        (was_overwritten || is_dead_on_return(f, tracker.memory, &write.location)).then(|| tracker.bytes(needed))
    }

    fn enter(&mut self, block: Block, live: Parts, knowledge: Knowledge) {
        let seen = &mut self.seen[block];
        if seen.search != self.number || seen.knowledge < knowledge {
            *seen = Seen { search: self.number, parts: 0, knowledge };
        }
        if live & !seen.parts != 0 {
            self.pending.push((block, None, live & !seen.parts, seen.knowledge));
            seen.parts |= live;
        }
    }
}

impl<'t> Tracker<'t> {
    fn new(f: &'t Function<'_>, ssa: &'t MemorySsa, write: &'t Write) -> Tracker<'t> {
        let (memory, size) = (ssa.memory(f.view()), write.location.extent.bound().unwrap_or(1).max(1));
        let shift = (64 - (size - 1).leading_zeros()).saturating_sub(Parts::BITS.ilog2());
        let (root, all) = (memory.underlying_object(write.location.base), span(0..size.div_ceil(1 << shift)));
        Tracker { f, ssa, memory, write, root, shift, all }
    }

    /// The bytes from the first of the parts to the last.
    fn bytes(&self, parts: Parts) -> Range<u64> {
        if parts == 0 {
            return 0..0;
        }
        let end = u64::from(Parts::BITS - parts.leading_zeros()).saturating_mul(1 << self.shift);
        u64::from(parts.trailing_zeros()) << self.shift
            ..end.min(self.write.location.extent.bound().unwrap_or(u64::MAX).max(1))
    }

    fn location(&self, knowledge: Knowledge) -> Location {
        match knowledge {
            Knowledge::Everything => self.write.location,
            Knowledge::Address => self.write.location.without_scopes(),
            _ => self.write.location.without_scopes().widened(),
        }
    }

    fn knowledge_after(&self, from: Block, to: Block) -> Knowledge {
        let (body, order) = (&*self.f.body, self.ssa.order());
        let stays = |value: Value| {
            let is_outside = |home: Block| !order.may_repeat(home) || self.ssa.dominators.strictly_dominates(home, to);
            value.as_inst().is_none_or(|inst| is_outside(body.block_of(inst)))
        };
        if order.rank(to) > order.rank(from) {
            Knowledge::Everything
        } else if !stays(self.root) {
            Knowledge::Nothing
        } else if !stays(self.write.location.base) || !self.write.length.is_none_or(stays) {
            Knowledge::Object
        } else if self.ssa.renews_scopes {
            Knowledge::Address
        } else {
            Knowledge::Everything
        }
    }

    /// Whether a block's terminator leaves the function to someone who can see the write.
    fn is_seen_after(&self, last: Inst) -> bool {
        let (f, location) = (self.f, &self.write.location);
        match f.body.op(last) {
            Op::Ret => !is_dead_on_return(f, self.memory, location),
            Op::Resume | Op::CleanupRet | Op::CatchSwitch { .. } => !is_dead_on_leaving(f, self.memory, location, last),
            _ => false,
        }
    }

    #[inline]
    fn effect(&self, inst: Inst, row: &Row, location: &Location, live: Parts, knowledge: Knowledge) -> Effect {
        let (f, body) = (self.f, &*self.f.body);
        let is_call = body.op(inst).call_site().is_some();
        let mut overwritten = 0;
        if is_call {
            // What frees an object is known not to jump.
            let ended = self.ended_object(inst);
            let may_leave =
                || if ended.is_some() { f.module.may_throw(body, inst) } else { f.module.may_leave(body, inst) };
            if row.may_stop && may_leave() && !is_dead_on_leaving(f, self.memory, location, inst) {
                return Effect::Reads;
            }
            if let Some(ended) = ended {
                if ended == self.root && knowledge < Knowledge::Nothing {
                    return Effect::Overwrites(self.all);
                } else if body.intrinsic(inst).is_some() {
                    return Effect::Overwrites(0);
                }
            }
            if knowledge < Knowledge::Object && body.intrinsic(inst).is_none() {
                overwritten = self.initialized_parts(inst, location);
            }
        }
        if self.reads(inst, location, live & !overwritten) {
            return Effect::Reads;
        }
        let later = row.defines.then(|| certain_write(f, self.ssa, inst)).flatten();
        Effect::Overwrites(overwritten | later.map_or(0, |later| self.overwritten_parts(&later, location, knowledge)))
    }

    #[inline]
    fn reads(&self, inst: Inst, location: &Location, mut live: Parts) -> bool {
        // A thread that gets the object only later would race with the write that replaces this one.
        let may_read = |location: &Location| self.memory.affects(inst, location, ModRef::READ, Direction::Earlier);
        if live == 0 || !may_read(location) {
            return false;
        }
        while live != 0 && live != self.all && location.extent.bound().is_some() {
            let first = live.trailing_zeros();
            let run = span(first.into()..(first + (live >> first).trailing_ones()).into());
            let bytes = self.bytes(run);
            if may_read(&location.part(bytes.start as i64, Extent::AtMost(bytes.end - bytes.start))) {
                return true;
            }
            live &= !run;
        }
        live != 0
    }

    /// The object whose contents a call makes undefined.
    fn ended_object(&self, call: Inst) -> Option<Value> {
        let body = &*self.f.body;
        match body.intrinsic(call) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => Some(body.operand(call, 0)),
            Some(_) => None,
            None => {
                let &first = body.call_args(call).first()?;
                require(self.memory.underlying_object(first) == self.root)?;
                let freed = self.memory.freed_pointer(call)?;
                Some(self.memory.underlying_object(freed))
            }
        }
    }

    fn overwritten_parts(&self, later: &Write, location: &Location, knowledge: Knowledge) -> Parts {
        // An atomic write races with nothing, so such a thread may count on the earlier one.
        let is_published_later =
            |object| !self.memory.has_escaped(object, self.write.inst) && !self.memory.never_escapes(object);
        if is_atomic(self.f, later.inst) && location.objects().any(is_published_later) {
            return 0;
        }
        let size = later.location.extent.exact();
        let is_whole_object =
            || later.location.offset == 0 && size.is_some() && size == self.memory.object_size(self.root);
        if later.location.base == self.root && knowledge < Knowledge::Nothing && is_whole_object() {
            return self.all;
        }
        if later.location.object != location.object || knowledge >= Knowledge::Object {
            return 0;
        }
        let Overlap::At(start) = self.memory.overlap(location, &later.location) else { return 0 };
        let stored_type =
            |write: &Write| self.memory.accessed(write.inst).map(|(_, ty)| self.f.layout.scaled_store_size(ty));
        match size {
            Some(size) => self.parts_within(start, size),
            None if start != 0 => 0,
            None if later.length.is_some() && later.length == self.write.length => self.all,
            None if stored_type(later).is_some() && stored_type(later) == stored_type(self.write) => self.all,
            None => 0,
        }
    }

    /// The parts that lie wholly in `size` bytes from `start` on.
    fn parts_within(&self, start: i64, size: u64) -> Parts {
        let Some(own) = self.write.location.extent.bound() else { return 0 };
        let end = (i128::from(start) + i128::from(size)).clamp(0, own.into()) as u64;
        let last = if end == own { Parts::BITS.into() } else { end >> self.shift };
        span((start.max(0) as u64).div_ceil(1 << self.shift)..last) & self.all
    }

    /// The parts that a call promises, by `initializes`, to write before it reads them.
    fn initialized_parts(&self, call: Inst, location: &Location) -> Parts {
        let (f, body) = (self.f, &*self.f.body);
        let args = body.call_args(call);
        let mut aliases = (0..args.len()).filter(|&index| f.ctx.scalar(body.ty(args[index])).is_pointer());
        let at = |index: usize| self.memory.overlap(location, &self.memory.locate(args[index], Extent::Anywhere));
        let promised = |index: usize| {
            let attrs = f.module.call_param_attrs(body, call, index);
            let promise = attrs.into_iter().find_map(|attrs| attrs.get(AttrKind::Initializes));
            promise.filter(|_| !attrs.iter().any(|attrs| attrs.has(AttrKind::ByVal))).zip(Some(index))
        };
        let Some((Attr::Initializes(ranges), index)) =
            aliases.clone().filter_map(promised).find(|found| at(found.1) != Overlap::No)
        else {
            return 0;
        };
        let Overlap::At(start) = at(index) else { return 0 };
        let keeps_to_arguments = !f.module.call_effects(body, call).at(MemoryLocation::Other).contains(ModRef::READ);
        let is_private = |before: Inst| location.objects().all(|object| !self.memory.has_escaped(object, before));
        // The promise is void if the call unwinds, and says nothing of other ways to the same memory.
        if matches!(body.op(call), Op::Invoke(_)) && f.module.may_throw(body, call)
            || self.memory.may_synchronize(call) && !body.prev(call).is_some_and(is_private)
            || aliases.any(|other| other != index && at(other) != Overlap::No)
            || !keeps_to_arguments && !body.prev(call).is_some_and(is_private)
        {
            return 0;
        }
        ranges
            .iter()
            .fold(0, |parts, &(from, to)| parts | self.parts_within(start.saturating_add(from), to.abs_diff(from)))
    }
}
