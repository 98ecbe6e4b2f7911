//! What an earlier write or read tells of the result of a load. `instcombine`, `gvn` and `jump-threading` each search
//! for that instruction in their own way, and ask here what it leaves.
//!
//! ```llvm
//! store i64 %x, ptr %p
//! %v = load i32, ptr %p      ; the four bytes of %x from offset 0 on
//! ```

use hone_ir::{ApInt, Const, Inst, MdKind, Op, Type, Value};

use crate::{Allocation, FunctionView, require};

/// No wider value is taken apart.
const MAX_BITS: u64 = 1 << 16;
/// The most bytes that are read from a fill with a constant, and from one with a variable.
const MAX_CONSTANT_FILL: u64 = 256;
const MAX_VARIABLE_FILL: u64 = 64;

/// Where the result of a load can be had.
#[doc(alias = "AvailableValue")]
#[derive(Clone, Copy)]
pub enum Available {
    Constant(Const),
    /// The bytes from an offset on in the value that a store wrote or a load read.
    Access(Inst, u64),
    /// A byte, repeated.
    Fill(Value),
}

/// What a pass will spend to make the load's type of another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coercion {
    None,
    OneCast,
    /// Also shifts, truncations and products.
    Any,
}

/// Answers for one load.
#[derive(Clone, Copy)]
pub struct Forwarder<'a> {
    f: FunctionView<'a>,
    load: Inst,
    ty: Type,
    is_atomic: bool,
    coercion: Coercion,
}

impl<'a> FunctionView<'a> {
    #[inline]
    pub fn forwarder(&self, load: Inst, coercion: Coercion) -> Forwarder<'a> {
        let is_atomic = self.body.op(load).access().is_some_and(|access| access.is_atomic());
        Forwarder { f: *self, load, ty: self.body.ty(load), is_atomic, coercion }
    }

    /// The value that a load or store moves.
    #[inline]
    pub fn moved_value(&self, access: Inst) -> Value {
        if matches!(self.body.op(access), Op::Store(_)) { self.body.operand(access, 0) } else { access.into() }
    }

    /// Whether a vector can be cut into lanes of `ty`, of which one lies at the offset.
    pub fn is_lane(&self, vector: Type, ty: Type, offset: u64) -> bool {
        let sizes = self.layout.bit_size(vector).zip(self.layout.bit_size(ty));
        let fits = |(whole, part): (u64, u64)| part % 8 == 0 && whole % part == 0 && (offset * 8).is_multiple_of(part);
        vector.is_vector() && sizes.is_some_and(fits)
    }
}

impl Forwarder<'_> {
    /// From a load or store that starts `offset` bytes before the load.
    #[inline]
    pub fn after_access(&self, access: Inst, offset: i64) -> Option<Available> {
        let offset = u64::try_from(offset).ok()?;
        require(!self.is_atomic || self.f.body.op(access).access()?.is_atomic())?;
        if offset == 0 && self.f.body.ty(self.f.moved_value(access)) == self.ty {
            return Some(Available::Access(access, 0));
        }
        self.after_other_type(access, offset)
    }

    fn after_other_type(&self, access: Inst, offset: u64) -> Option<Available> {
        let (f, ty) = (&self.f, self.ty);
        let value = f.moved_value(access);
        let own = f.body.ty(value);
        require(f.ctx.is_sized(own) && !own.is_target() && !ty.is_target())?;
        let (whole, part) = (f.layout.scaled_bit_size(own), f.layout.scaled_bit_size(ty));
        let is_same_size = whole == part && offset == 0;
        let covers = whole.min % 8 == 0 && offset.checked_add(part.min.div_ceil(8))? <= whole.min / 8;
        require((is_same_size || covers && !part.scalable) && part.min != 0 && whole.min <= MAX_BITS)?;
        if let Some(constant) = value.as_const().and_then(|known| f.folder().load_from(known, ty, offset as i64)) {
            return Some(Available::Constant(constant));
        }

        require(self.coercion >= if is_same_size { Coercion::OneCast } else { Coercion::Any })?;
        require(self.is_bits(own) && self.is_bits(ty) && whole.scalable == part.scalable)?;
        require(is_same_size || !ty.is_vector() || part.min % 8 == 0)?;
        let is_store = value != access;
        let has_pointers = |ty: Type| f.ctx.scalar(ty).is_pointer();
        // An integer that was loaded has lost the provenance of the pointer that it was stored as.
        require(is_store || has_pointers(own) || !has_pointers(ty))?;
        let is_one_cast = has_pointers(own) == has_pointers(ty)
            || is_same_size && (own.is_int() && ty.is_pointer() || ty.is_int() && own.is_pointer());
        require(is_one_cast || is_store && self.coercion == Coercion::Any)?;
        require(!has_pointers(own) || !has_pointers(ty) || f.ctx.scalar(own) == f.ctx.scalar(ty))?;
        let is_defined =
            || f.body.metadata(value, MdKind::NOUNDEF).is_some() || f.facts_at(self.load).is_not_poison(value);
        (!self.spreads_poison(own, offset, is_store) || is_defined()).then_some(Available::Access(access, offset))
    }

    /// Poison in any byte of an integer, or of a lane, is poison in all of them.
    fn spreads_poison(&self, own: Type, offset: u64, is_store: bool) -> bool {
        let (f, ty) = (&self.f, self.ty);
        let lane_bits = |ty: Type| f.layout.bit_size(f.ctx.scalar(ty)).unwrap_or(1).max(1);
        let is_part = f.layout.scaled_bit_size(own) != f.layout.scaled_bit_size(ty);
        let wanted = if is_part { lane_bits(ty).next_multiple_of(8) } else { lane_bits(ty) };
        let reads_whole_lanes = wanted.is_multiple_of(lane_bits(own)) && (offset * 8).is_multiple_of(lane_bits(own));
        let cuts_vector = own.is_vector() && is_part && (ty.is_vector() || !f.is_lane(own, ty, offset));
        !is_store && !reads_whole_lanes || cuts_vector
    }

    /// From `length` copies of a byte that start `offset` bytes before the load.
    pub fn after_fill(&self, byte: Value, length: u64, offset: i64) -> Option<Available> {
        let (f, ty) = (&self.f, self.ty);
        let size = f.layout.store_size(ty).filter(|&size| size != 0)?;
        require(!self.is_atomic && self.has_constants() && u64::try_from(offset).ok()?.checked_add(size)? <= length)?;
        let repeated = |byte: ApInt| f.ctx.scalar_int(&ApInt::splat(size as u32 * 8, &byte));
        match f.ctx.as_int(byte) {
            _ if f.ctx.is_undef(byte) => Some(Available::Constant(f.ctx.undef(ty))),
            Some(byte) if byte.is_zero() => Some(Available::Constant(f.ctx.zero(ty))),
            Some(byte)
                if size <= MAX_CONSTANT_FILL
                    && let Some(constant) = f.folder().load_from(repeated(byte.clone()), ty, 0) =>
            {
                Some(Available::Constant(constant))
            }
            _ => {
                let is_plain = self.is_bits(ty) && (!ty.is_vector() || f.memory().is_densely_packed(ty));
                let is_wanted = self.coercion == Coercion::Any && size <= MAX_VARIABLE_FILL;
                (is_plain && is_wanted).then_some(Available::Fill(byte))
            }
        }
    }

    /// From a stack slot that has just begun its life, or from the call that has just allocated the object.
    pub fn after_making(&self, object: Inst) -> Option<Available> {
        require(self.has_constants())?;
        let is_slot = matches!(self.f.body.op(object), Op::Alloca { .. });
        match if is_slot { Allocation::Uninitialized } else { self.f.memory().allocation(object)? } {
            Allocation::Uninitialized => Some(Available::Constant(self.f.ctx.undef(self.ty))),
            Allocation::Zeroed => Some(Available::Constant(self.f.ctx.zero(self.ty))),
            Allocation::Other => None,
        }
    }

    fn has_constants(&self) -> bool {
        !self.ty.is_target() && self.ty != Type::X86_AMX
    }

    /// Whether values of the type can be turned into integers and back.
    fn is_bits(&self, ty: Type) -> bool {
        let scalar = self.f.ctx.scalar(ty);
        scalar.is_int() || scalar.is_float() || scalar.is_pointer() && !self.f.layout.is_non_integral(scalar)
    }
}
