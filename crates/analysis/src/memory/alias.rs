//! Whether two accesses overlap.

use hone_ir::{Inst, Md, MdKind, ModRef, Op, Value};

use super::{Direction, Extent, Location, Memory, Object, Origin};

/// `size` bytes from a pointer on. Without a size, any part of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub pointer: Value,
    pub size: Option<u64>,
    /// The `!tbaa` tag of the access.
    pub tag: Option<Md>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    No,
    May,
    /// Both start at the same address.
    Must,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    No,
    May,
    /// The second starts this many bytes after the first, and they are not known to be apart.
    At(i64),
}

impl Memory<'_> {
    /// What a load, store or atomic update accesses.
    pub fn place(&self, inst: Inst) -> Option<Place> {
        let (pointer, ty) = self.accessed(inst)?;
        Some(Place { pointer, size: self.layout.store_size(ty), tag: self.body.metadata(inst, MdKind::TBAA) })
    }

    fn locate_place(&self, place: Place) -> Location {
        Location { tag: place.tag, ..self.locate(place.pointer, place.size.map_or(Extent::Anywhere, Extent::Exactly)) }
    }

    /// Compares two places whose pointers are evaluated at one moment.
    pub fn alias(&self, a: Place, b: Place) -> Alias {
        match self.overlap(&self.locate_place(a), &self.locate_place(b)) {
            Overlap::No => Alias::No,
            Overlap::At(0) => Alias::Must,
            _ => Alias::May,
        }
    }

    /// Whether the instruction keeps a read of the place from moving above it.
    pub fn may_clobber(&self, inst: Inst, place: Place) -> bool {
        if !self.module.may_write(self.body, inst) {
            return false;
        }
        let op = self.body.op(inst);
        let is_ordered = op.access().is_some_and(|access| !access.is_unordered()) || matches!(op, Op::Fence(..));
        is_ordered || self.affects(inst, &self.locate_place(place), ModRef::WRITE, Direction::Earlier)
    }

    /// Whether two values are the same address computation, written twice.
    #[inline]
    pub fn is_same_computation(&self, a: Value, b: Value) -> bool {
        matches!(self.body.op(a), Op::Gep(_) | Op::Cast(_))
            && self.body.def(a) == self.body.def(b)
            && self.body.ty(a) == self.body.ty(b)
    }

    #[inline]
    pub fn may_overlap(&self, a: &Location, b: &Location) -> bool {
        self.overlap(a, b) != Overlap::No
    }

    /// Compares two locations. A value that both depend on must be the same run of its instruction.
    pub fn overlap(&self, a: &Location, b: &Location) -> Overlap {
        if a.base == b.base {
            return self.overlap_at(b.offset.wrapping_sub(a.offset), a, b);
        }
        let shares_object = a.object.value == b.object.value;
        if shares_object {
            let by_address = self.overlap_by_terms(a, b);
            if by_address != Overlap::May {
                return by_address;
            }
        }
        // Two pointers that may each be null, as those of empty vectors are, may have nothing else in common.
        let may_differ = !shares_object || a.object.origin == Origin::Null && a.other.is_some() && b.other.is_some();
        if may_differ && a.objects().all(|own| b.objects().all(|other| self.are_distinct(own, other))) {
            return Overlap::No;
        }
        if !shares_object && self.is_same_computation(a.base, b.base) {
            return self.overlap_at(b.offset.wrapping_sub(a.offset), a, b);
        }
        let is_apart = a.tag.zip(b.tag).is_some_and(|(a, b)| !self.types_may_alias(a, b))
            || self.scopes_differ(a, b.scopes)
            || self.is_too_small(a, b.extent)
            || self.is_too_small(b, a.extent)
            || ends_before(a, b)
            || ends_before(b, a)
            || a.extent == Extent::Exactly(0)
            || b.extent == Extent::Exactly(0);
        if is_apart { Overlap::No } else { Overlap::May }
    }

    #[inline]
    pub(super) fn scopes_differ(&self, location: &Location, other: hone_ir::Attachments) -> bool {
        !location.scopes.is_empty()
            && !other.is_empty()
            && (self.scopes_exclude(location.scopes, other) || self.scopes_exclude(other, location.scopes))
    }

    /// Compares two locations of which the second starts `distance` bytes after the first.
    #[inline]
    pub(super) fn overlap_at(&self, distance: i64, a: &Location, b: &Location) -> Overlap {
        let distance = distance << a.spare_bits >> a.spare_bits;
        let (lower, upper) = if distance >= 0 { (a.extent, b.extent) } else { (b.extent, a.extent) };
        // An access of half the address space or more could wrap around to the other.
        let wraps = upper.bound().is_some_and(|size| size > i64::MAX as u64 >> a.spare_bits);
        match lower.bound() {
            Some(size) if size <= distance.unsigned_abs() && upper != Extent::Anywhere && !wraps => Overlap::No,
            _ => Overlap::At(distance),
        }
    }

    fn are_distinct(&self, a: Object, b: Object) -> bool {
        // A pointer from elsewhere cannot lead to an object whose address had not got out when it was made.
        let is_hidden = |own: Object, other: Object| match other.origin {
            _ if own.origin == Origin::Global => self.is_hidden_from(own, other),
            _ if !own.origin.is_local() => false,
            Origin::Outside => true,
            Origin::Loaded => other.value.as_inst().is_some_and(|source| !self.has_escaped(own, source)),
            _ => false,
        };
        let are_identified = a.origin.is_identified() && b.origin.is_identified();
        a.origin == Origin::Null
            || b.origin == Origin::Null
            || a.value != b.value && (are_identified || is_hidden(a, b) || is_hidden(b, a))
    }

    /// Whether the location's object cannot hold an access of this extent.
    #[inline]
    fn is_too_small(&self, location: &Location, access: Extent) -> bool {
        let Extent::Exactly(size @ 2..) = access else { return false };
        let value = location.object.value;
        // A load may run past the end of an object as far as the object is aligned.
        let is_smaller = |own: u64| own < size && self.alignment(value).round_up(own) < size;
        matches!(location.object.origin, Origin::Stack | Origin::Global)
            && location.other.is_none()
            && self.object_size(value).is_some_and(is_smaller)
    }
}

/// Whether `head` ends fewer bytes into its variable than `field` starts into any object.
///
/// ```llvm
/// store i32 0, ptr @counter                               ; bytes 0 to 3 of its object
/// load i32, ptr (getelementptr inbounds i8, ptr %p, 8)    ; at least 8 bytes into its own
/// ```
#[inline]
fn ends_before(head: &Location, field: &Location) -> bool {
    let starts_variable =
        head.base == head.object.value && matches!(head.object.origin, Origin::Stack | Origin::Global);
    let end = || head.offset.checked_add_unsigned(head.extent.bound()?);
    field.has_base_in_bounds
        && field.extent != Extent::Anywhere
        && starts_variable
        && end().is_some_and(|end| end <= field.offset)
}
