//! What an instruction on the way to a load means for it: a source of its result, a clobber, or nothing.

use hone_analysis::{Available, Coercion, Direction, Forwarder, Location, Overlap};
use hone_edit::require;
use hone_ir::{Inst, Intrinsic, ModRef, Op, Position, Type, Value};

use super::Sweep;
use crate::bulk::Bulk;

/// A load, perhaps with its address translated to another block.
#[derive(Clone, Copy)]
pub struct Query {
    pub load: Inst,
    pub ty: Type,
    pub is_atomic: bool,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub enum Source {
    One(Available),
    /// A select of two addresses, and an access of the load's type at each.
    Select(Inst, [Inst; 2]),
}

pub enum Finding {
    Source(Source),
    Clobber,
    Nothing,
}

impl Sweep<'_, '_> {
    #[inline]
    fn forwarder(&self, query: &Query) -> Forwarder<'_> {
        self.f.view().forwarder(query.load, if self.options.is_early { Coercion::None } else { Coercion::Any })
    }

    /// How a load's result can be had from a load or store that starts `offset` bytes before it.
    pub(super) fn source_in(&self, access: Inst, offset: i64, query: &Query) -> Option<Source> {
        self.forwarder(query).after_access(access, offset).map(Source::One)
    }

    /// A store of what was just loaded from the wanted address, which it overwrites whole or not at all.
    ///
    /// ```llvm
    /// %v = load i32, ptr %a, align 4
    /// store i32 %v, ptr %b, align 4
    /// %w = load i32, ptr %a, align 4      ; is %v
    /// ```
    fn source_past_copy(&self, store: Inst, query: &Query) -> Option<Source> {
        let (body, wanted) = (&*self.f.body, &query.location);
        let load = body.operand(store, 0).as_inst().filter(|&load| matches!(body.op(load), Op::Load(_)))?;
        let size = wanted.extent.exact().filter(|&size| size.is_power_of_two() && body.ty(load) == query.ty)?;
        let is_aligned =
            |inst: Inst| body.op(inst).access().is_some_and(|it| it.is_simple() && it.align.bytes() >= size);
        let read = self.ssa.memory(self.f.view()).locate(body.operand(load, 0), wanted.extent);
        require(is_aligned(load) && is_aligned(store) && (read.base, read.offset) == (wanted.base, wanted.offset))?;
        require(body.block_of(load) == body.block_of(store) && self.ssa.node(load).is_some())?;
        require(self.ssa.state_before(load) == self.ssa.state_before(store))?;
        self.source_in(load, 0, query)
    }

    fn source_in_bulk(&self, bulk: Bulk, query: &Query) -> Option<Source> {
        let (f, memory) = (&*self.f, self.ssa.memory(self.f.view()));
        let written = memory.argument_location(bulk.call, 0);
        let Overlap::At(offset @ 0..) = memory.overlap(&written, &query.location) else { return None };
        let (size, length) = (query.location.extent.exact()?, written.extent.exact()?);
        if bulk.is_fill() {
            return self.forwarder(query).after_fill(bulk.source, length, offset).map(Source::One);
        }
        if query.is_atomic || size == 0 || (offset as u64).checked_add(size)? > length {
            return None;
        }
        let (base, start) = memory.strip_offset(bulk.source);
        let contents = f.module.constant_initializer(f.ctx.as_global(base)?)?;
        let constant = f.folder().load_from(contents, query.ty, start.checked_add(offset)?)?;
        Some(Source::One(Available::Constant(constant)))
    }

    /// What memory holds just after the instruction that makes the location's object.
    pub(super) fn initial_contents(&self, maker: Inst, query: &Query) -> Option<Source> {
        let object = match self.f.body.intrinsic(maker) {
            Some(Intrinsic::LifetimeStart) => self.f.body.operand(maker, 0),
            _ => maker.into(),
        };
        // Through a phi, the address could be of an object that an earlier round made.
        if object != query.location.object.value
            || object != self.f.memory().underlying_object(query.location.base)
            || query.location.is_constant
        {
            return None;
        }
        self.forwarder(query).after_making(object.as_inst()?).map(Source::One)
    }

    /// What an instruction that has a node in the memory SSA form means for a later load.
    #[inline]
    pub(super) fn examine(&self, inst: Inst, may_write: bool, query: &Query) -> Finding {
        let body = &*self.f.body;
        let memory = self.ssa.memory(self.f.view());
        let wanted = &query.location;
        let source = match body.def(inst) {
            (Op::Load(_), &[pointer]) => {
                let own = memory.locate(pointer, wanted.extent);
                (own.base == wanted.base)
                    .then(|| self.source_in(inst, wanted.offset.wrapping_sub(own.offset), query))
                    .flatten()
            }
            (Op::Store(access), _) => match memory.location(inst).map(|own| memory.overlap(&own, wanted)) {
                Some(Overlap::No) if access.is_unordered() => return Finding::Nothing,
                Some(Overlap::At(offset)) => self.source_in(inst, offset, query),
                _ if access.is_unordered() && !wanted.is_constant => {
                    return self.source_past_copy(inst, query).map_or(Finding::Clobber, Finding::Source);
                }
                _ => None,
            },
            _ if let Some(bulk) = Bulk::of(body, inst) => self.source_in_bulk(bulk, query),
            _ => self.initial_contents(inst, query),
        };
        match source {
            Some(source) => Finding::Source(source),
            None if may_write && memory.affects(inst, wanted, ModRef::WRITE, Direction::Earlier) => Finding::Clobber,
            None => Finding::Nothing,
        }
    }

    /// Makes the result of the load at a position that the source dominates.
    pub(super) fn materialize(&mut self, source: Source, query: &Query, position: Position) -> Value {
        match source {
            Source::One(available) => self.f.forward_to(query.load, available, position),
            Source::Select(select, arms) => {
                let [a, b] = arms.map(|arm| self.f.forward_to(query.load, Available::Access(arm, 0), position));
                let (condition, location) = (self.f.body.operand(select, 0), self.f.body.location(query.load));
                self.f.at(position).with_location(location).select(condition, a, b)
            }
        }
    }
}
