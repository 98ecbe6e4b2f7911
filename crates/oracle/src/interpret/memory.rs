//! Objects, their bytes, and values as bytes.

use std::fmt;
use std::ops::Range;

use hone_ir::{Align, ApInt, Attachments, GlobalId, ModRef, Symbol, Type, TypeKind};

use super::datum::{Datum, Grade, Origin, Scalar};
use super::promises::{Lease, Promises};
use super::{Machine, Step, Stop, require, unsupported};

pub(crate) type ObjectId = usize;

const MAX_OBJECT: u64 = 1 << 20;
const MAX_TOTAL: u64 = 1 << 24;
/// Objects whose address may differ between runs lie from here on, and no address is used twice.
const MOVABLE_START: u64 = 0x4000_0000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Byte {
    pub bits: u8,
    pub grade: Grade,
    /// The provenance of the pointer that this is part of, and which part.
    pub pointer: Option<(Origin, u8)>,
}

impl Byte {
    pub const UNDEF: Byte = Byte { bits: 0, grade: Grade::Undef, pointer: None };
    pub const POISON: Byte = Byte { bits: 0, grade: Grade::Poison, pointer: None };

    pub const fn exact(bits: u8) -> Byte {
        Byte { bits, grade: Grade::Exact, pointer: None }
    }

    pub fn is_movable(self) -> bool {
        self.pointer.is_some_and(|(origin, _)| origin.is_movable)
    }

    pub fn refines(self, source: Byte) -> bool {
        self.grade.refines(source.grade, source.is_movable() || self.bits == source.bits)
    }
}

impl fmt::Display for Byte {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Datum::from(Scalar::graded(ApInt::from_u64(8, self.bits.into()), self.grade)).fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Stack,
    Heap,
    /// Made by the caller.
    Input,
    Variable,
    Constant,
    Function(GlobalId),
    Label(Symbol),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Life {
    Live,
    /// Outside its lifetime markers.
    Dormant,
    Gone,
}

pub(crate) struct Object {
    pub address: u64,
    pub bytes: Vec<Byte>,
    pub kind: Kind,
    pub life: Life,
    pub is_movable: bool,
    /// Whether other modules can reach it from the start.
    pub is_public: bool,
    /// The clock at its last change that was not volatile.
    pub changed_at: u64,
}

impl Object {
    /// Whether the address is in the object or just past its end.
    pub fn spans(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) <= self.bytes.len() as u64
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    pub objects: Vec<Object>,
    pub promises: Promises,
    /// The stack slots of functions that are in a `tail` call.
    pub withheld: Vec<ObjectId>,
    used: u64,
    /// Advances with each change of memory and each effect.
    pub clock: u64,
    /// Whether other choices might have led to another path or to undefined behaviour.
    pub is_doubtful: bool,
}

impl Memory {
    /// A new object, at a fixed `address` or else wherever there is room.
    pub fn allocate(&mut self, kind: Kind, size: u64, align: Align, address: Option<u64>) -> Step<ObjectId> {
        if size > MAX_OBJECT || align.bytes() > MAX_OBJECT || self.used > MAX_TOTAL {
            return unsupported("so much memory");
        }
        // An odd multiple of the alignment, so that a claim of more is caught.
        let free = Align::from_log2(align.log2() + 1).round_up(self.used + 64) + align.bytes();
        self.used = free + size;
        let (bytes, is_movable) = (vec![Byte::UNDEF; size as usize], address.is_none());
        let address = address.unwrap_or(MOVABLE_START + free);
        self.clock += 1;
        let (life, is_public, changed_at) = (Life::Live, false, self.clock);
        self.objects.push(Object { address, bytes, kind, life, is_movable, is_public, changed_at });
        Ok(self.objects.len() - 1)
    }

    pub fn pointer_to(&self, object: ObjectId, width: u32) -> Scalar {
        let Object { address, is_movable, .. } = self.objects[object];
        let origin = Some(Origin { object, lease: Lease::NONE, is_movable });
        Scalar { bits: ApInt::from_u64(width, address), grade: Grade::Exact, origin }
    }

    /// The provenance of a pointer that is made from an integer.
    pub fn origin_at(&self, address: u64) -> Option<Origin> {
        let object = self.objects.iter().rposition(|object| object.spans(address))?;
        Some(Origin { object, lease: Lease::UNKNOWN, is_movable: self.objects[object].is_movable })
    }

    /// The bytes that a pointer may reach, whatever has been promised of them.
    pub fn locate(&self, pointer: &Scalar, size: u64) -> Step<(Origin, Range<usize>)> {
        require(!matches!(pointer.grade, Grade::Poison | Grade::Undef), "an access through poison or undef")?;
        let origin = pointer.origin.ok_or(Stop::Undefined("an access through a pointer to nothing"))?;
        let object = &self.objects[origin.object];
        let start = pointer.bits.low_u64().wrapping_sub(object.address);
        let end = start.checked_add(size).filter(|&end| end <= object.bytes.len() as u64);
        require(object.life != Life::Gone, "an access to an object that is gone")?;
        Ok((origin, start as usize..end.ok_or(Stop::Undefined("an access out of bounds"))? as usize))
    }
}

/// What an access states besides its pointer.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub align: Align,
    pub metadata: Attachments,
    pub is_volatile: bool,
    /// Whether threads meet at it.
    pub is_atomic: bool,
    /// Whether it is held to what attributes and metadata promise.
    pub is_bound: bool,
}

impl Manner {
    pub const PLAIN: Manner = Manner {
        align: Align::ONE,
        metadata: Attachments::EMPTY,
        is_volatile: false,
        is_atomic: false,
        is_bound: true,
    };
}

impl Machine<'_> {
    fn access(&mut self, pointer: &Scalar, size: u64, how: ModRef, manner: Manner) -> Step<(ObjectId, Range<usize>)> {
        let (origin, range) = self.memory.locate(pointer, size)?;
        require(pointer.bits.trailing_zeros() >= manner.align.log2(), "a misaligned access")?;
        let object = &self.memory.objects[origin.object];
        let is_withheld = object.kind == Kind::Stack && self.memory.withheld.contains(&origin.object);
        require(!is_withheld, "a `tail` call that accesses its caller's stack")?;
        let is_writable = object.life == Life::Live && object.kind != Kind::Constant;
        require(how == ModRef::READ || is_writable, "a write to constant or dead memory")?;
        let is_constant = object.kind == Kind::Constant;
        self.memory.is_doubtful |= pointer.grade != Grade::Exact;
        if !is_constant && manner.is_bound {
            self.memory.is_doubtful |= !self.memory.promises.admit(self.ctx, origin, &range, how, manner)?;
        }
        if how == ModRef::WRITE {
            self.memory.clock += 1;
            if !manner.is_volatile {
                self.memory.objects[origin.object].changed_at = self.memory.clock;
            }
        }
        if !manner.is_atomic {
            self.note_access(origin.object, range.clone(), how)?;
        }
        Ok((origin.object, range))
    }

    pub(super) fn read(&mut self, pointer: &Scalar, size: u64, manner: Manner) -> Step<Vec<Byte>> {
        let (object, range) = self.access(pointer, size, ModRef::READ, manner)?;
        if self.memory.objects[object].life != Life::Live {
            return Ok(vec![Byte::POISON; range.len()]);
        }
        let mut bytes = self.memory.objects[object].bytes[range.clone()].to_vec();
        if !manner.is_atomic {
            self.spoil_racing_bytes(object, &range, &mut bytes);
        }
        Ok(bytes)
    }

    /// Does all that a write does but change the bytes.
    pub(super) fn claim_write(&mut self, pointer: &Scalar, size: u64, manner: Manner) -> Step<()> {
        self.access(pointer, size, ModRef::WRITE, manner).map(drop)
    }

    pub(super) fn write(&mut self, pointer: &Scalar, bytes: &[Byte], manner: Manner) -> Step<()> {
        let (object, range) = self.access(pointer, bytes.len() as u64, ModRef::WRITE, manner)?;
        self.memory.objects[object].bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    /// Starts or ends the lifetime of an object.
    pub(super) fn set_life(&mut self, id: ObjectId, life: Life) {
        self.memory.clock += 1;
        self.memory.promises.forget_accesses(id);
        let object = &mut self.memory.objects[id];
        (object.life, object.changed_at) = (life, self.memory.clock);
        object.bytes.fill(Byte::UNDEF);
        let whole = 0..object.bytes.len();
        self.note_lifetime(id, whole);
    }

    pub(super) fn deallocate(&mut self, id: ObjectId) -> Step<()> {
        require(self.memory.promises.allow_freeing(id), "`nofree` is broken")?;
        self.set_life(id, Life::Gone);
        Ok(())
    }

    /// The bits of an integer, a float or a pointer.
    pub(super) fn width(&self, ty: Type) -> Step<u32> {
        match self.ctx.type_kind(ty) {
            TypeKind::Int(width) => Ok(width),
            TypeKind::Float(format) if format.is_ieee() => Ok(format.bit_width()),
            TypeKind::Pointer(_) => match (self.layout.pointer_bits(ty), self.layout.index_bits(ty)) {
                (bits @ (32 | 64), index) if bits == index => Ok(bits),
                _ => unsupported("pointers of this size"),
            },
            _ => unsupported("a type"),
        }
    }

    pub(super) fn size(&self, ty: Type) -> Step<u64> {
        self.layout.store_size(ty).filter(|&size| size <= MAX_OBJECT).map_or_else(|| unsupported("a type's size"), Ok)
    }

    /// The type and the offset of each member of an aggregate, or of a vector whose lanes are whole bytes.
    fn parts(&self, ty: Type) -> Option<Vec<(Type, usize)>> {
        let spaced = |ty: Type, count: u64, stride: u64| (0..count).map(|at| (ty, (at * stride) as usize)).collect();
        match self.ctx.type_kind(ty) {
            TypeKind::Struct(data) => {
                let offsets = self.layout.struct_layout(ty).offsets.iter();
                Some(data.fields.iter().copied().zip(offsets.map(|&offset| offset as usize)).collect())
            }
            TypeKind::Array(element, count) => Some(spaced(element, count, self.layout.alloc_size(element)?)),
            TypeKind::Vector(lane, lanes) => {
                let bits = self.layout.bit_size(lane).filter(|bits| bits.is_multiple_of(8))?;
                Some(spaced(lane, lanes.min.into(), bits / 8))
            }
            _ => None,
        }
    }

    /// Padding is undef.
    pub(super) fn encode(&self, ty: Type, datum: &Datum) -> Step<Vec<Byte>> {
        let mut bytes = vec![Byte::UNDEF; self.size(ty)? as usize];
        if let Some(parts) = self.parts(ty) {
            for ((ty, offset), member) in parts.into_iter().zip(datum.members()) {
                let part = self.encode(ty, member)?;
                bytes[offset..][..part.len()].copy_from_slice(&part);
            }
            return Ok(bytes);
        }
        let Scalar { bits, grade, origin } = self.packed(datum, 0, self.layout.bit_size(ty).unwrap_or(0) as u32);
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = Byte { bits: bits.byte(index), grade, pointer: origin.map(|origin| (origin, index as u8)) };
        }
        if self.layout.big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    pub(super) fn decode(&mut self, ty: Type, bytes: &[Byte]) -> Step<Datum> {
        if let Some(parts) = self.parts(ty) {
            let members = parts.into_iter().map(|(ty, offset)| self.decode(ty, &bytes[offset..]));
            return members.collect::<Step<_>>().map(Datum::Many);
        }
        let mut bytes = bytes[..self.size(ty)? as usize].to_vec();
        if self.layout.big_endian {
            bytes.reverse();
        }
        let width = if ty.is_vector() { self.layout.bit_size(ty).unwrap_or(0) as u32 } else { self.width(ty)? };
        let chosen = |byte: &Byte| if byte.grade == Grade::Undef { self.choices.u8(..) } else { byte.bits };
        let bits: Vec<u8> = bytes.iter().map(chosen).collect();
        let grade = Grade::of_parts(bytes.iter().map(|byte| byte.grade));
        let mut scalar = Scalar::graded(ApInt::from_le_bytes(width, &bits), grade);
        let origin = bytes[0].pointer.map(|(origin, _)| origin);
        let is_whole = (0..).zip(&bytes).all(|(index, byte)| byte.pointer == origin.map(|origin| (origin, index)));
        if ty.is_pointer() && is_whole && origin.is_some() {
            scalar.origin = origin;
            return Ok(scalar.into());
        }
        let has_spare_bits = !ApInt::from_le_bytes(8 * bits.len() as u32, &bits).fits(width, false);
        if has_spare_bits {
            scalar.grade = scalar.grade.max(Grade::Wild);
        } else if bytes.iter().any(|byte| byte.is_movable()) {
            scalar.grade = scalar.grade.max(Grade::Chosen);
        }
        if ty.is_pointer() {
            scalar.origin = self.memory.origin_at(scalar.bits.low_u64());
        }
        self.bitcast(&scalar.into(), ty)
    }

    /// `width` bits of a scalar or a vector from bit `start` on, counted as in an integer of the same size.
    fn packed(&self, datum: &Datum, start: u32, width: u32) -> Scalar {
        let lanes = datum.members();
        let lane_width = lanes[0].scalar().bits.width();
        if lanes.len() == 1 && width == lane_width {
            return lanes[0].scalar().clone();
        }
        let (first, last) = ((start / lane_width) as usize, ((start + width - 1) / lane_width) as usize);
        let lane = |index: usize| lanes[if self.layout.big_endian { lanes.len() - 1 - index } else { index }].scalar();
        let mut bits = ApInt::zero((last - first + 1) as u32 * lane_width);
        (first..=last).for_each(|index| bits.insert((index - first) as u32 * lane_width, &lane(index).bits));
        let grade = Grade::of_parts((first..=last).map(|index| lane(index).grade));
        Scalar::graded(bits.extract(start % lane_width, width), grade)
    }

    pub(super) fn bitcast(&self, datum: &Datum, ty: Type) -> Step<Datum> {
        let width = self.width(self.ctx.scalar(ty))?;
        let Some(count) = self.ctx.fixed_lanes(ty) else { return Ok(self.packed(datum, 0, width).into()) };
        if datum.members().len() == count as usize {
            return Ok(Datum::Many(datum.members().to_vec()));
        }
        let start = |lane: u32| width * if self.layout.big_endian { count - 1 - lane } else { lane };
        Ok(Datum::Many((0..count).map(|lane| self.packed(datum, start(lane), width).into()).collect()))
    }
}

impl Grade {
    /// The grade of a value that is put together from parts.
    fn of_parts(parts: impl Iterator<Item = Grade> + Clone) -> Grade {
        let worst = parts.clone().max().unwrap_or(Grade::Exact);
        let is_uniform = parts.min() == Some(worst);
        if is_uniform { worst } else { worst.computed(false) }
    }
}
