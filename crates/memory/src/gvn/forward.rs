//! What an earlier instruction says of the result of a load, and how to make that value.

use hone_analysis::{Allocation, Direction, Location, Overlap};
use hone_edit::{Builder, Function};
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Inst, Intrinsic, MdKind, ModRef, Op, Position, Type, Value};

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
    Constant(Const),
    /// The bytes from an offset on in the value that a store wrote or a load read.
    Access(Inst, u64),
    /// A byte, repeated.
    Fill(Value),
    /// A select of two addresses, and an access of the load's type at each.
    Select(Inst, [Inst; 2]),
}

pub enum Finding {
    Source(Source),
    Clobber,
    Nothing,
}

/// The value that a load or store moves.
pub fn moved_value(f: &Function<'_>, access: Inst) -> Value {
    if matches!(f.body.op(access), Op::Store(_)) { f.body.operand(access, 0) } else { access.into() }
}

/// Whether values of the type can be turned into integers and back.
fn is_bits(f: &Function<'_>, ty: Type) -> bool {
    let scalar = f.ctx.scalar(ty);
    scalar.is_int() || scalar.is_float() || scalar.is_pointer() && !f.layout.is_non_integral(scalar)
}

/// Whether a vector can be cut into lanes of `ty`, of which one lies at the offset.
fn is_lane(f: &Function<'_>, vector: Type, ty: Type, offset: u64) -> bool {
    let sizes = f.layout.bit_size(vector).zip(f.layout.bit_size(ty));
    let fits = |(whole, part): (u64, u64)| part % 8 == 0 && whole % part == 0 && (offset * 8).is_multiple_of(part);
    vector.is_vector() && sizes.is_some_and(fits)
}

impl Sweep<'_, '_> {
    /// How a load's result can be had from a load or store that starts `offset` bytes before it.
    pub(super) fn source_in(&self, access: Inst, offset: i64, query: &Query) -> Option<Source> {
        let (f, value, ty) = (&*self.f, moved_value(self.f, access), query.ty);
        let (own, offset) = (f.body.ty(value), u64::try_from(offset).ok()?);
        if query.is_atomic && !f.body.op(access).access()?.is_atomic() {
            return None;
        }
        if own == ty && offset == 0 {
            return Some(Source::Access(access, 0));
        }
        if !f.ctx.is_sized(own) || [own, ty].iter().any(|ty| ty.is_target()) {
            return None;
        }
        let (whole, part) = (f.layout.scaled_bit_size(own), f.layout.scaled_bit_size(ty));
        let covers = whole.min % 8 == 0 && offset.checked_add(part.min.div_ceil(8))? <= whole.min / 8;
        if !covers || part.scalable && (whole != part || offset != 0) || part.min == 0 || whole.min > 1 << 16 {
            return None;
        }
        if let Some(constant) = value.as_const().and_then(|known| f.folder().load_from(known, ty, offset as i64)) {
            return Some(Source::Constant(constant));
        }
        if !is_bits(f, own) || !is_bits(f, ty) || whole.scalable != part.scalable || self.options.is_early {
            return None;
        }
        // Poison in any byte of an integer, or of a lane, is poison in all of them.
        let is_store = value != access;
        let lane_bits = |ty: Type| f.layout.bit_size(f.ctx.scalar(ty)).unwrap_or(1);
        let spreads_poison = !is_store
            && (!lane_bits(ty).next_multiple_of(8).is_multiple_of(lane_bits(own))
                || (offset * 8) % lane_bits(own) != 0)
            || own.is_vector() && whole != part && !is_lane(f, own, ty, offset)
            || own.is_vector() && ty.is_vector() && whole != part;
        let is_defined =
            || f.body.metadata(value, MdKind::NOUNDEF).is_some() || f.facts_at(query.load).is_not_poison(value);
        let has_pointers = |ty: Type| f.ctx.scalar(ty).is_pointer();
        // An integer that was loaded has lost the provenance of the pointer that it was stored as.
        let loses_provenance = !is_store && has_pointers(ty) != has_pointers(own);
        let changes_space = has_pointers(own) && has_pointers(ty) && f.ctx.scalar(own) != f.ctx.scalar(ty);
        let is_odd = ty.is_vector() && part.min % 8 != 0;
        (!is_odd && !loses_provenance && !changes_space && (!spreads_poison || is_defined()))
            .then_some(Source::Access(access, offset))
    }

    fn source_in_bulk(&self, bulk: Bulk, query: &Query) -> Option<Source> {
        let (f, memory) = (&*self.f, self.ssa.memory(self.f.view()));
        let written = memory.argument_location(bulk.call, 0);
        let Overlap::At(offset @ 0..) = memory.overlap(&written, &query.location) else { return None };
        let size = query.location.extent.exact()?;
        if query.is_atomic || size == 0 || (offset as u64).checked_add(size)? > written.extent.exact()? {
            return None;
        }
        if !bulk.is_fill() {
            let (base, start) = memory.strip_offset(bulk.source);
            let contents = f.module.constant_initializer(f.ctx.as_global(base)?)?;
            return f.folder().load_from(contents, query.ty, start.checked_add(offset)?).map(Source::Constant);
        }
        match f.ctx.as_int(bulk.source) {
            _ if query.ty.is_target() || query.ty == Type::X86_AMX => None,
            _ if f.ctx.is_undef(bulk.source) => Some(Source::Constant(f.ctx.undef(query.ty))),
            Some(byte) if byte.is_zero() => Some(Source::Constant(f.ctx.zero(query.ty))),
            _ => (size <= 64 && is_bits(f, query.ty) && (!query.ty.is_vector() || memory.is_densely_packed(query.ty)))
                .then_some(Source::Fill(bulk.source)),
        }
    }

    /// What memory holds just after the instruction that makes the location's object.
    pub(super) fn initial_contents(&self, maker: Inst, query: &Query) -> Option<Source> {
        let (ctx, memory) = (self.f.ctx, self.f.memory());
        let object = match self.f.body.intrinsic(maker) {
            Some(Intrinsic::LifetimeStart) => self.f.body.operand(maker, 0),
            _ => maker.into(),
        };
        // Through a phi, the address could be of an object that an earlier round made.
        if object != query.location.object.value
            || object != memory.underlying_object(query.location.base)
            || query.location.is_constant
            || query.ty.is_target()
            || query.ty == Type::X86_AMX
        {
            return None;
        }
        let is_slot = matches!(self.f.body.op(object), Op::Alloca { .. });
        match if is_slot { Allocation::Uninitialized } else { memory.allocation(maker)? } {
            Allocation::Uninitialized => Some(Source::Constant(ctx.undef(query.ty))),
            Allocation::Zeroed => Some(Source::Constant(ctx.zero(query.ty))),
            Allocation::Other => None,
        }
    }

    /// What an instruction that has a node in the memory SSA form means for a later load.
    #[inline]
    pub(super) fn examine(&self, inst: Inst, may_write: bool, query: &Query) -> Finding {
        let (body, memory, wanted) = (&*self.f.body, self.ssa.memory(self.f.view()), &query.location);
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
                _ if access.is_unordered() && !wanted.is_constant => return Finding::Clobber,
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
        let location = self.f.body.location(query.load);
        match source {
            Source::Constant(constant) => constant.into(),
            Source::Access(access, offset) => {
                let value = self.reuse_access(access, query.load);
                extract(&mut self.f.at(position).with_location(location), value, offset, query.ty)
            }
            Source::Fill(byte) => repeat(&mut self.f.at(position).with_location(location), byte, query.ty),
            Source::Select(select, arms) => {
                let [a, b] = arms.map(|arm| self.reuse_access(arm, query.load));
                let condition = self.f.body.operand(select, 0);
                self.f.at(Position::Before(select)).with_location(location).select(condition, a, b)
            }
        }
    }

    fn reuse_access(&mut self, access: Inst, load: Inst) -> Value {
        let value = moved_value(self.f, access);
        if value == access {
            self.f.reuse_load(access, load);
        }
        value
    }
}

/// The type with integers for its pointers.
fn without_pointers(f: &Function<'_>, ty: Type) -> Type {
    let scalar = f.ctx.scalar(ty);
    if scalar.is_pointer() { f.ctx.with_scalar(ty, Type::int(f.layout.pointer_bits(scalar))) } else { ty }
}

/// The same bits as another type of their size.
fn retype(b: &mut Builder<'_, '_>, value: Value, ty: Type) -> Value {
    let (from, to) = (without_pointers(b.function, b.ty(value)), without_pointers(b.function, ty));
    if b.ty(value) == ty {
        return value;
    }
    let bits = b.cast(CastOp::PtrToInt, Flags::NONE, value, from);
    let bits = b.cast(CastOp::BitCast, Flags::NONE, bits, to);
    b.cast(CastOp::IntToPtr, Flags::NONE, bits, ty)
}

/// What a load of `ty` reads `offset` bytes into a stored value.
fn extract(b: &mut Builder<'_, '_>, value: Value, offset: u64, ty: Type) -> Value {
    let (ctx, layout, own) = (b.function.ctx, b.function.layout, b.ty(value));
    if own == ty || layout.scaled_bit_size(own) == layout.scaled_bit_size(ty) {
        return retype(b, value, ty);
    }
    let [whole, part] = [own, ty].map(|ty| layout.scaled_bit_size(ty).min);
    if is_lane(b.function, own, ty, offset) && !ty.is_vector() {
        let lanes = retype(b, value, ctx.vector_type(ty, hone_ir::Lanes::fixed((whole / part) as u32)));
        return b.extract_element(lanes, ctx.uint(Type::I64, offset * 8 / part));
    }
    let mut bits = retype(b, value, Type::int(whole as u32));
    let shift = if layout.big_endian { whole - part.next_multiple_of(8) - offset * 8 } else { offset * 8 };
    if shift != 0 {
        bits = b.binary(BinaryOp::LShr, Flags::NONE, bits, ctx.uint(Type::int(whole as u32), shift));
    }
    let bits = b.resize(bits, Type::int(part as u32), false);
    retype(b, bits, ty)
}

/// What a load of `ty` reads in memory that is filled with a byte.
fn repeat(b: &mut Builder<'_, '_>, byte: Value, ty: Type) -> Value {
    let width = b.function.layout.scaled_bit_size(ty).min as u32;
    let padded = width.next_multiple_of(8);
    let mut bits = b.resize(byte, Type::int(padded), false);
    if padded > 8 {
        let ones = ApInt::from_le_bytes(padded, &[1; 64][..padded as usize / 8]);
        bits = b.binary(BinaryOp::Mul, Flags::NUW, bits, b.function.ctx.scalar_int(&ones));
    }
    let bits = b.resize(bits, Type::int(width), false);
    retype(b, bits, ty)
}
