//! The predicates of `icmp` and `fcmp`.

use std::cmp::Ordering;
use std::fmt;

use crate::{ApInt, Float};

macro_rules! predicates {
    ($(#[$doc:meta])* $type:ident[$count:literal] { $($variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $type {
            $($variant,)*
        }

        impl $type {
            /// In the order of the discriminants.
            pub const ALL: [$type; $count] = [$($type::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<$type> {
                match name {
                    $($name => Some($type::$variant),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

predicates! {
    /// How `icmp` compares.
    IntPredicate[10] {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

predicates! {
    /// How `fcmp` compares. The discriminant is the set of outcomes that make it true.
    FloatPredicate[16] {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Uno "uno", Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
}

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNEQUAL: u8 = GREATER | LESS;
const UNORDERED: u8 = 8;

fn outcome(ordering: Ordering) -> u8 {
    match ordering {
        Ordering::Less => LESS,
        Ordering::Equal => EQUAL,
        Ordering::Greater => GREATER,
    }
}

fn swap_outcomes(outcomes: u8) -> u8 {
    outcomes & (EQUAL | UNORDERED) | (outcomes & GREATER) << 1 | (outcomes & LESS) >> 1
}

impl IntPredicate {
    /// The set of outcomes that make it true: 1 for equal, 2 for greater and 4 for less.
    #[inline]
    pub fn outcomes(self) -> u8 {
        [1, 6, 2, 3, 4, 5, 2, 3, 4, 5][self as usize]
    }

    /// The predicate that is true for `outcomes`. The empty and the full set have none.
    #[inline]
    pub fn from_outcomes(outcomes: u8, signed: bool) -> Option<IntPredicate> {
        match outcomes {
            EQUAL => Some(IntPredicate::Eq),
            UNEQUAL => Some(IntPredicate::Ne),
            // The unsigned relations stand at their outcomes, and the signed ones follow.
            2..=5 => Some(IntPredicate::ALL[usize::from(outcomes) + if signed { 4 } else { 0 }]),
            _ => None,
        }
    }

    #[inline]
    fn with_outcomes(self, outcomes: u8) -> IntPredicate {
        IntPredicate::from_outcomes(outcomes, self.is_signed()).unwrap_or(self)
    }

    /// The predicate that gives the same answer with the operands exchanged.
    #[inline]
    pub fn swapped(self) -> IntPredicate {
        self.with_outcomes(swap_outcomes(self.outcomes()))
    }

    /// The predicate that gives the opposite answer.
    #[inline]
    pub fn inverse(self) -> IntPredicate {
        self.with_outcomes(self.outcomes() ^ (EQUAL | UNEQUAL))
    }

    #[inline]
    pub fn inverse_if(self, invert: bool) -> IntPredicate {
        if invert { self.inverse() } else { self }
    }

    #[inline]
    pub fn is_equality(self) -> bool {
        self <= IntPredicate::Ne
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Sgt
    }

    /// False for `eq` and `ne`, like `is_signed`.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        !self.is_equality() && !self.is_signed()
    }

    /// Whether it is `<` or `>`.
    #[inline]
    pub fn is_strict(self) -> bool {
        matches!(self.outcomes(), LESS | GREATER)
    }

    /// Whether it is `<` or `<=`.
    #[inline]
    pub fn is_less(self) -> bool {
        self.outcomes() & !EQUAL == LESS
    }

    /// Whether it is `>` or `>=`.
    #[inline]
    pub fn is_greater(self) -> bool {
        self.outcomes() & !EQUAL == GREATER
    }

    #[inline]
    pub fn is_true_when_equal(self) -> bool {
        self.outcomes() & EQUAL != 0
    }

    /// `<=` becomes `<` and `>=` becomes `>`; the others stay.
    #[inline]
    pub fn strict(self) -> IntPredicate {
        self.with_outcomes(self.outcomes() & !EQUAL)
    }

    /// `<` becomes `<=` and `>` becomes `>=`; the others stay.
    #[inline]
    pub fn non_strict(self) -> IntPredicate {
        self.with_outcomes(self.outcomes() | EQUAL)
    }

    /// The same relation in the given order. `eq` and `ne` stay.
    #[inline]
    pub fn with_signedness(self, signed: bool) -> IntPredicate {
        IntPredicate::from_outcomes(self.outcomes(), signed).unwrap_or(self)
    }

    #[inline]
    pub fn signed(self) -> IntPredicate {
        self.with_signedness(true)
    }

    #[inline]
    pub fn unsigned(self) -> IntPredicate {
        self.with_signedness(false)
    }

    #[inline]
    pub fn flipped_signedness(self) -> IntPredicate {
        self.with_signedness(!self.is_signed())
    }

    #[inline]
    pub fn holds_for(self, ordering: Ordering) -> bool {
        self.outcomes() & outcome(ordering) != 0
    }

    #[inline]
    pub fn evaluate(self, left: &ApInt, right: &ApInt) -> bool {
        self.holds_for(left.compare(right, self.is_signed()))
    }

    /// What `other` gives on operands for which `self` holds, if that is always the same.
    pub fn implies(self, other: IntPredicate) -> Option<bool> {
        if !self.is_equality() && !other.is_equality() && self.is_signed() != other.is_signed() {
            return None;
        }
        decide(self.outcomes(), other.outcomes())
    }
}

/// Whether all or none of the `possible` outcomes are `accepted`.
fn decide(possible: u8, accepted: u8) -> Option<bool> {
    if possible & !accepted == 0 { Some(true) } else { (possible & accepted == 0).then_some(false) }
}

impl FloatPredicate {
    /// The set of outcomes that make it true: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
    #[inline]
    pub fn outcomes(self) -> u8 {
        self as u8
    }

    #[inline]
    pub fn from_outcomes(outcomes: u8) -> FloatPredicate {
        FloatPredicate::ALL[usize::from(outcomes & 15)]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> FloatPredicate {
        FloatPredicate::from_outcomes(swap_outcomes(self.outcomes()))
    }

    /// The predicate that gives the opposite answer.
    pub fn inverse(self) -> FloatPredicate {
        FloatPredicate::from_outcomes(!self.outcomes())
    }

    pub fn inverse_if(self, invert: bool) -> FloatPredicate {
        if invert { self.inverse() } else { self }
    }

    /// The same relation, but false for a NaN.
    pub fn ordered(self) -> FloatPredicate {
        FloatPredicate::from_outcomes(self.outcomes() & !UNORDERED)
    }

    /// The same relation, but true for a NaN.
    pub fn unordered(self) -> FloatPredicate {
        FloatPredicate::from_outcomes(self.outcomes() | UNORDERED)
    }

    pub fn is_true_when_nan(self) -> bool {
        self.holds_for(None)
    }

    pub fn is_true_when_equal(self) -> bool {
        self.holds_for(Some(Ordering::Equal))
    }

    /// Whether it is `oeq`, `ueq`, `one` or `une`.
    pub fn is_equality(self) -> bool {
        matches!(self.ordered(), FloatPredicate::Oeq | FloatPredicate::One)
    }

    /// `None` stands for unordered.
    pub fn holds_for(self, ordering: Option<Ordering>) -> bool {
        self.outcomes() & ordering.map_or(UNORDERED, outcome) != 0
    }

    pub fn evaluate(self, left: Float, right: Float) -> bool {
        self.holds_for(left.compare(right))
    }

    /// What `other` gives on operands for which `self` holds, if that is always the same.
    pub fn implies(self, other: FloatPredicate) -> Option<bool> {
        decide(self.outcomes(), other.outcomes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_int_predicates_agree_with_evaluation() {
        let values = || (0..8).map(|value| ApInt::from_u64(3, value));
        for p in IntPredicate::ALL {
            assert_eq!(IntPredicate::from_name(p.name()), Some(p));
            for (a, b) in values().flat_map(|a| values().map(move |b| (a.clone(), b))) {
                let holds = p.evaluate(&a, &b);
                assert_eq!(p.swapped().evaluate(&b, &a), holds);
                assert_eq!(p.inverse().evaluate(&a, &b), !holds);
                for q in IntPredicate::ALL {
                    assert!(!holds || p.implies(q) != Some(!q.evaluate(&a, &b)));
                }
            }
        }
        assert!(IntPredicate::Slt.evaluate(&ApInt::all_ones(8), &ApInt::zero(8)));
        assert_eq!(IntPredicate::Sle.strict().unsigned(), IntPredicate::Ult);
    }

    #[test]
    fn derived_float_predicates() {
        assert_eq!(FloatPredicate::Olt.inverse(), FloatPredicate::Uge);
        assert_eq!(FloatPredicate::Ule.swapped(), FloatPredicate::Uge);
        assert_eq!(FloatPredicate::Ogt.implies(FloatPredicate::Ueq), Some(false));
    }
}
