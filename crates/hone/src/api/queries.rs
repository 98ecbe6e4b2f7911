//! Alias queries, ranges and trip counts: the analyses of the passes, which need well-formed code.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use hone_analysis::lvi::LazyValueInfo;
use hone_analysis::{AliasCache, Counters, Direction, Extent, FactCache, FunctionView, Location, Memory, Overlap};
use hone_ir::{ApInt, Body, ModRef};
use hone_num::Prefer;

use super::{Block, Function, Value};
use crate::error::require;
use crate::{Error, Result};

/// Some memory, for an alias query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// What a load, store or atomic update accesses, with what its metadata promises.
    Access(Value),
    /// So many bytes from a pointer on.
    Bytes(Value, u64),
    /// Any part of the object that a pointer points into.
    Object(Value),
}

/// How two [`Region`]s lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Alias {
    /// They share no byte.
    No,
    /// They may.
    May,
    /// They start at the same address.
    Must,
}

/// How often a loop's header runs each time that the loop is entered. A call that does not return may end it sooner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TripCount {
    /// The count, if it is known to be a constant.
    pub exact: Option<u64>,
    /// A bound on the count, if one is known.
    pub max: Option<u64>,
}

/// No object is as large, and offsets within one must not overflow.
const MAX_SIZE: u64 = 1 << 62;

/// The analyses of the passes. A builder's code must be complete for them. A later release may know more.
impl Function<'_> {
    /// Runs a query on verified code, with the stack that it and these values need.
    fn ask<T: Send>(&self, values: &[Value], query: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if matches!(self.body, Cow::Owned(_)) && self.caches.verified.get().is_none() {
            self.scope.verify_body(self.id, &self.body)?;
            _ = self.caches.verified.set(());
        }
        let mut nesting = self.nesting();
        for &value in values {
            nesting = nesting.max(self.nesting_of(self.raw(value)?));
        }
        self.context().with_stack_for(nesting, query)
    }

    fn with_memory<T: Send>(
        &self,
        regions: &[Region],
        query: impl FnOnce(Memory<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let value = |&(Region::Access(value) | Region::Bytes(value, _) | Region::Object(value)): &Region| value;
        self.ask(&regions.iter().map(value).collect::<Vec<_>>(), || {
            let cache = AliasCache::new(&self.body, self.dominators().reverse_post_order());
            query(Memory::new(self.scope.ir, &self.scope.ir[self.id], &self.body).with_cache(&cache))
        })
    }

    fn locate(&self, memory: Memory<'_>, region: Region) -> Result<Location> {
        let (pointer, extent) = match region {
            Region::Access(access) => {
                let location = memory.location(self.raw_inst(access)?);
                return location.ok_or_else(|| Error::misuse("the value is no access to memory"));
            }
            Region::Bytes(pointer, size) if size < MAX_SIZE => (pointer, Extent::Exactly(size)),
            Region::Bytes(pointer, _) => (pointer, Extent::Onwards),
            Region::Object(pointer) => (pointer, Extent::Anywhere),
        };
        require!(self.type_of(pointer)?.raw.is_pointer(), "a region starts at a pointer");
        Ok(memory.locate(pointer.raw, extent))
    }

    /// Compares two regions at one moment. It says nothing of one of them in another round of a loop.
    pub fn alias(&self, first: Region, second: Region) -> Result<Alias> {
        self.with_memory(&[first, second], |memory| {
            Ok(match memory.overlap(&self.locate(memory, first)?, &self.locate(memory, second)?) {
                Overlap::No => Alias::No,
                Overlap::At(0) => Alias::Must,
                _ => Alias::May,
            })
        })
    }

    fn affects(&self, instruction: Value, region: Region, how: ModRef) -> Result<bool> {
        let inst = self.raw_inst(instruction)?;
        self.with_memory(&[region], |memory| {
            let location = self.locate(memory, region)?;
            Ok([Direction::Earlier, Direction::Later].into_iter().any(|way| memory.affects(inst, &location, how, way)))
        })
    }

    /// Whether an instruction may write or free a region, or let another thread do so.
    pub fn may_write_to(&self, instruction: Value, region: Region) -> Result<bool> {
        self.affects(instruction, region, ModRef::WRITE)
    }

    /// Whether an instruction may read a region, or let another thread do so.
    pub fn may_read_from(&self, instruction: Value, region: Region) -> Result<bool> {
        self.affects(instruction, region, ModRef::READ)
    }

    fn ends(&self, value: Value, at: Value, signed: bool) -> Result<[u128; 2]> {
        let (ctx, raw, inst) = (self.scope.ir.ctx(), self.raw(value)?, self.raw_inst(at)?);
        let width = self.body.ty(raw).int_width().filter(|&width| width <= 128);
        let width = width.ok_or_else(|| Error::misuse("only an integer of up to 128 bits has a range"))?;
        self.ask(&[value], || {
            let (dominators, module) = (self.dominators(), self.scope.ir);
            let is_reached = dominators.is_reachable(self.body.block_of(inst));
            require!(is_reached && self.is_available(value, at)?, "the value is not available at the instruction");
            let view = FunctionView {
                ctx,
                module,
                layout: module.layout(),
                header: &module[self.id],
                body: &self.body,
                env: self.env,
                dominators: Some(&dominators),
                fact_cache: &FactCache::default(),
                counters: &Counters::default(),
            };
            let by_paths = LazyValueInfo::new(&self.body, dominators.clone()).at(view, raw, inst).range(ctx, width);
            let range = view.facts_at(inst).range(raw, signed).intersect_preferring(&by_paths, Prefer::order(signed));
            let wide = |end: ApInt| end.resize(128, signed).to_u128().expect("it has 128 bits");
            Ok([range.min(signed), range.max(signed)].map(wide))
        })
    }

    /// Bounds on an integer that is not poison, read as signed, just before the instruction `at`.
    pub fn signed_range(&self, value: Value, at: Value) -> Result<RangeInclusive<i128>> {
        self.ends(value, at, true).map(|[least, greatest]| least as i128..=greatest as i128)
    }

    /// The same, read as unsigned.
    pub fn unsigned_range(&self, value: Value, at: Value) -> Result<RangeInclusive<u128>> {
        self.ends(value, at, false).map(|[least, greatest]| least..=greatest)
    }

    /// How often the [loop](Self::loops) with this header goes round.
    pub fn trip_count(&self, header: Block) -> Result<TripCount> {
        let header = self.raw_block(header)?;
        self.ask(&[], || {
            // Scalar evolution wants loops in their canonical form.
            let mut body = Body::clone(&self.body);
            let mut f = hone_edit::Function::new(self.scope.ir, self.id, &mut body);
            let loops = f.loops();
            let own = loops.loop_of(header).filter(|&own| loops.header(own) == header);
            let own = own.ok_or_else(|| Error::misuse("the block is not the header of a loop"))?;
            // With several latches, that form may be a nest of two loops.
            if loops.latch(f.body, own).is_none() {
                return Ok(TripCount::default());
            }
            hone_edit::loops::prepare(&mut f);
            let cache = f.scev_cache();
            let scev = f.scev(&cache);
            let own = scev.loops.loop_of(header).expect("it is still a header");
            let taken = scev.backedge_taken_count(own).and_then(|count| scev.as_constant(count)?.to_u64());
            let trips = |taken: Option<u64>| taken?.checked_add(1);
            Ok(TripCount { exact: trips(taken), max: trips(taken.or_else(|| scev.max_backedge_taken_count(own))) })
        })
    }
}
