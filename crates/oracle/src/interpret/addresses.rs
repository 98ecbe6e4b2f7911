//! What a program can learn of the addresses of objects that the two runs may place differently.

use hone_ir::{ApInt, Flags, IntPredicate};

use super::datum::{Grade, Scalar};
use super::memory::{Kind, Life, Object, ObjectId};
use super::{Machine, Step, unsupported};

/// So many addresses must have been tried before a search finds its pointer.
const MIN_MISSES: usize = 2;
/// Where a stack slot may be placed.
const STACK_ADDRESSES: std::ops::Range<u64> = 4096..1 << 46;

/// Comparisons of a pointer with addresses that are counted from a stack slot and lie outside it.
///
/// An optimizer may place the slot so that any few of them fail, but not all that a loop can make. So the source's run
/// soon lets one succeed, which fixes the slot's address for such comparisons in both runs.
#[derive(Default)]
pub(crate) struct Search {
    slot: Option<ObjectId>,
    misses: Vec<u64>,
    start: Option<u64>,
}

impl Search {
    pub fn has_begun(&self) -> bool {
        self.slot.is_some()
    }
}

impl Machine<'_> {
    fn object_of(&self, pointer: &Scalar) -> Option<&Object> {
        pointer.origin.map(|origin| &self.memory.objects[origin.object])
    }

    fn is_in_bounds(&self, pointer: &Scalar) -> bool {
        self.object_of(pointer).is_some_and(|object| object.spans(pointer.bits.low_u64()))
    }

    /// Whether no other object can have the pointer's address.
    fn owns_address(&self, pointer: &Scalar) -> bool {
        let is_its_own = |object: &Object| {
            let is_shareable = object.life != Life::Live || object.kind == Kind::Constant && object.is_movable;
            !is_shareable && object.spans(pointer.bits.low_u64().wrapping_add(1))
        };
        self.is_in_bounds(pointer) && self.object_of(pointer).is_some_and(is_its_own)
    }

    /// Whether comparing two pointers gives the same wherever the movable objects lie.
    pub(super) fn is_layout_irrelevant(&self, predicate: IntPredicate, a: &Scalar, b: &Scalar) -> bool {
        if !a.is_movable() && !b.is_movable() {
            true
        } else if a.origin.map(|origin| origin.object) == b.origin.map(|origin| origin.object) {
            predicate.is_equality() || !predicate.is_signed() && self.is_in_bounds(a) && self.is_in_bounds(b)
        } else if a.bits.is_zero() || b.bits.is_zero() {
            !predicate.is_signed() && (self.is_in_bounds(a) || self.is_in_bounds(b))
        } else {
            predicate.is_equality() && self.owns_address(a) && self.owns_address(b)
        }
    }

    /// `ptrtoint` and `ptrtoaddr`.
    pub(super) fn address_as_int(&self, pointer: &Scalar, width: u32) -> Step<Scalar> {
        let movable = pointer.origin.filter(|origin| origin.is_movable);
        if movable.is_some() && self.world.expected.is_some_and(|trace| trace.search.start.is_some()) {
            return unsupported("the address of a stack slot that a search has placed");
        }
        let grade = match movable {
            None => pointer.grade.computed(false),
            Some(origin) if pointer.grade == Grade::Exact && width == pointer.bits.width() => {
                Grade::Address(origin.object as u32)
            }
            Some(_) => pointer.grade.max(Grade::Chosen).computed(false),
        };
        Ok(Scalar::graded(pointer.bits.zext_or_trunc(width), grade))
    }

    /// `icmp` on integers or pointers.
    pub(super) fn compare(&mut self, predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
        if !predicate.is_equality() || !flags.is_empty() {
            return self.icmp(predicate, flags, a, b);
        }
        if let Some((a, b)) = self.as_pointer(a).zip(self.as_pointer(b)) {
            return self.icmp(predicate, flags, &a, &b);
        }
        match self.search(a, b).or_else(|| self.search(b, a)) {
            Some(is_equal) => Scalar::exact(ApInt::from_bool(is_equal == (predicate == IntPredicate::Eq))),
            None => self.icmp(predicate, flags, a, b),
        }
    }

    fn as_pointer(&self, int: &Scalar) -> Option<Scalar> {
        let Grade::Address(object) = int.grade else { return None };
        let pointer = Scalar { bits: int.bits.clone(), ..self.memory.pointer_to(object as usize, int.bits.width()) };
        self.is_in_bounds(&pointer).then_some(pointer)
    }

    /// Whether the pointers are equal, if this is a step of a [`Search`].
    fn search(&mut self, stray: &Scalar, wanted: &Scalar) -> Option<bool> {
        let id = stray.origin?.object;
        let slot = &self.memory.objects[id];
        let is_stray = slot.kind == Kind::Stack && slot.life == Life::Live && !self.owns_address(stray);
        // Passes may take the end of a slot for a part of it.
        let is_at_end = self.is_in_bounds(stray);
        let are_exact = stray.grade.max(wanted.grade) == Grade::Exact;
        // Only in the result's run do other threads free what the source leaves alone, which changes no address.
        let is_placed =
            if self.world.expected.is_some() { self.is_in_bounds(wanted) } else { self.owns_address(wanted) };
        (is_stray && are_exact && !wanted.is_movable() && is_placed).then_some(())?;
        let start = (&wanted.bits - &stray.bits).low_u64().wrapping_add(slot.address);
        if let Some(trace) = self.world.expected {
            return Some(trace.search.start == Some(start));
        }
        let search = &mut self.world.own.search;
        (*search.slot.get_or_insert(id) == id).then_some(())?;
        if search.start.is_none() && !search.misses.contains(&start) {
            let is_in_the_way =
                |other: &Object| other.spans(start) || other.address.wrapping_sub(start) < slot.bytes.len() as u64;
            let fits = STACK_ADDRESSES.contains(&start)
                && start.trailing_zeros() >= slot.address.trailing_zeros()
                && !self.memory.objects.iter().any(is_in_the_way);
            if fits && !is_at_end && search.misses.len() >= MIN_MISSES {
                search.start = Some(start);
            } else {
                search.misses.push(start);
            }
        }
        Some(search.start == Some(start)).filter(|&is_equal| !(is_equal && is_at_end))
    }
}
