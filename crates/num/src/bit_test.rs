//! Tests of chosen bits of an integer, and how two of them combine.

use crate::{ApInt, ConstantRange};

/// `x & mask == value`, or its opposite. The value has no bit outside the mask; an empty mask gives a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitTest {
    pub mask: ApInt,
    pub value: ApInt,
    pub equal: bool,
}

impl BitTest {
    pub fn new(mask: ApInt, value: ApInt, equal: bool) -> BitTest {
        if value.is_subset_of(&mask) { BitTest { mask, value, equal } } else { BitTest::constant(mask.width(), !equal) }
    }

    pub fn constant(width: u32, outcome: bool) -> BitTest {
        BitTest { mask: ApInt::zero(width), value: ApInt::zero(width), equal: outcome }
    }

    pub fn as_constant(&self) -> Option<bool> {
        self.mask.is_zero().then_some(self.equal)
    }

    pub fn holds_for(&self, x: &ApInt) -> bool {
        (x & &self.mask == self.value) == self.equal
    }

    /// The test for membership of an aligned block whose size is a power of two, or of all outside one.
    pub fn from_range(range: &ConstantRange) -> Option<BitTest> {
        if range.is_full() || range.is_empty() {
            return Some(BitTest::constant(range.width(), range.is_full()));
        }
        let block = |first: &ApInt, end: &ApInt, equal| {
            let mask = first - end;
            (mask.is_negated_power_of_two() && first.is_subset_of(&mask)).then(|| BitTest {
                mask,
                value: first.clone(),
                equal,
            })
        };
        block(range.lower(), range.upper(), true).or_else(|| block(range.upper(), range.lower(), false))
    }

    pub fn as_range(&self) -> Option<ConstantRange> {
        (self.mask.is_zero() || self.mask.is_negated_power_of_two()).then(|| {
            let block = ConstantRange::non_empty(self.value.clone(), &self.value - &self.mask);
            if self.equal { block } else { block.inverse() }
        })
    }

    pub fn inverse_if(mut self, invert: bool) -> BitTest {
        self.equal ^= invert;
        self
    }

    /// The same test, stated with the given sense if it reads one bit.
    pub fn preferring(mut self, equal: bool) -> BitTest {
        if self.equal != equal && self.mask.is_power_of_two() {
            self.value ^= &self.mask;
            self.equal = equal;
        }
        self
    }

    /// The one test that holds exactly where both do.
    pub fn and(&self, other: &BitTest) -> Option<BitTest> {
        let (a, b) = (self.clone().preferring(true), other.clone().preferring(true));
        let (a, b) = if a.equal { (a, b) } else { (b, a) };
        let never = || Some(BitTest::constant(a.mask.width(), false));
        let differing = (&a.value ^ &b.value) & &a.mask & &b.mask;
        let agree = differing.is_zero();
        match (a.equal, b.equal) {
            (true, true) if agree => Some(BitTest { mask: &a.mask | &b.mask, value: &a.value | &b.value, equal: true }),
            (true, true) => never(),
            (true, false) if !agree => Some(a),
            (true, false) => {
                let open = &b.mask & !&a.mask;
                if open.is_zero() {
                    return never();
                }
                let value = &a.value | (&open & !&b.value);
                open.is_power_of_two().then(|| BitTest { mask: &a.mask | &open, value, equal: true })
            }
            _ if agree && a.mask.is_subset_of(&b.mask) => Some(a),
            _ if agree && b.mask.is_subset_of(&a.mask) => Some(b),
            _ => (a.mask == b.mask && differing.is_power_of_two()).then(|| BitTest {
                mask: &a.mask ^ &differing,
                value: &a.value & &b.value,
                equal: false,
            }),
        }
    }

    /// The outcome of `other` wherever this test holds.
    pub fn implies(&self, other: &BitTest) -> Option<bool> {
        let excludes = |test: &BitTest| self.and(test).is_some_and(|both| both.as_constant() == Some(false));
        if excludes(other) { Some(false) } else { excludes(&other.clone().inverse_if(true)).then_some(true) }
    }
}
