//! The ranges on which comparisons hold and operations do not wrap.

use super::ConstantRange;
use crate::{ApInt, IntPredicate};

/// An operation that may carry `nuw` and `nsw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrappingOp {
    Add,
    Sub,
    Mul,
    Shl,
}

/// Whether an operation's true result leaves its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Never,
    Maybe,
    AlwaysLow,
    AlwaysHigh,
}

impl ConstantRange {
    /// Exactly the `x` for which `x predicate bound` holds.
    pub fn exact_region(predicate: IntPredicate, bound: &ApInt) -> ConstantRange {
        let edge = ApInt::min_value(bound.width(), predicate.is_signed());
        match predicate.unsigned() {
            IntPredicate::Eq => ConstantRange::single(bound),
            IntPredicate::Ne => ConstantRange::single(bound).inverse(),
            IntPredicate::Ult => ConstantRange::non_full(edge, bound.clone()),
            IntPredicate::Ule => ConstantRange::non_empty(edge, bound.plus_one()),
            IntPredicate::Ugt => ConstantRange::non_full(bound.plus_one(), edge),
            _ => ConstantRange::non_empty(bound.clone(), edge),
        }
    }

    /// Exactly the `x` for which `x predicate y` holds for some `y` in `other`.
    pub fn allowed_region(predicate: IntPredicate, other: &ConstantRange) -> ConstantRange {
        match predicate {
            _ if other.is_empty() => other.clone(),
            IntPredicate::Eq => other.clone(),
            IntPredicate::Ne if other.as_single().is_some() => other.inverse(),
            IntPredicate::Ne => ConstantRange::full(other.width()),
            _ if predicate.is_less() => ConstantRange::exact_region(predicate, &other.max(predicate.is_signed())),
            _ => ConstantRange::exact_region(predicate, &other.min(predicate.is_signed())),
        }
    }

    /// The result of the comparison, if it is the same for all members.
    pub fn compare(&self, predicate: IntPredicate, other: &ConstantRange) -> Option<bool> {
        if self.is_empty() || other.is_empty() {
            return Some(true);
        }
        if predicate.is_equality() {
            let are_equal = self.as_single().is_some() && self == other;
            return (are_equal || self.is_disjoint_from(other)).then_some(are_equal == (predicate == IntPredicate::Eq));
        }
        let (left, right) = (self.ends(predicate.is_signed()), other.ends(predicate.is_signed()));
        let at_one_end = predicate.evaluate(&left.0, &right.1);
        (at_one_end == predicate.evaluate(&left.1, &right.0)).then_some(at_one_end)
    }

    /// A predicate and a bound whose region is this range. It is strict or an equality, unless the range is full.
    pub fn as_comparison(&self) -> Option<(IntPredicate, ApInt)> {
        let zero = ApInt::zero(self.width());
        Some(if self.lower == self.upper {
            (IntPredicate::Ult.inverse_if(self.is_full()), zero)
        } else if let Some(only) = self.as_single() {
            (IntPredicate::Eq, only.clone())
        } else if let Some(missing) = self.as_single_missing() {
            (IntPredicate::Ne, missing.clone())
        } else if self.lower.is_signed_min() {
            (IntPredicate::Slt, self.upper.clone())
        } else if self.upper.is_signed_min() {
            (IntPredicate::Sgt, self.lower.minus_one())
        } else if self.lower.is_zero() {
            (IntPredicate::Ult, self.upper.clone())
        } else if self.upper.is_zero() {
            (IntPredicate::Ugt, self.lower.minus_one())
        } else {
            return None;
        })
    }

    /// `(predicate, bound, offset)` such that `x` is a member exactly if `x + offset predicate bound`.
    pub fn as_offset_comparison(&self) -> (IntPredicate, ApInt, ApInt) {
        match self.as_comparison() {
            Some((predicate, bound)) => (predicate, bound, ApInt::zero(self.width())),
            None => (IntPredicate::Ult, &self.upper - &self.lower, -&self.lower),
        }
    }

    /// Exactly the `x` for which `x op operand` does not wrap in the given order.
    pub fn exact_no_wrap_region(op: WrappingOp, operand: &ApInt, signed: bool) -> ConstantRange {
        let width = operand.width();
        let (min, max) = (ApInt::min_value(width, signed), ApInt::max_value(width, signed));
        let negative = signed && operand.is_negative();
        let (first, last) = match op {
            WrappingOp::Add if negative => (min - operand, max),
            WrappingOp::Add => (min, max - operand),
            WrappingOp::Sub if negative => (min, max + operand),
            WrappingOp::Sub => (min + operand, max),
            WrappingOp::Mul if operand.is_zero() => (min, max),
            WrappingOp::Mul if !signed => (min, max.udiv(operand)),
            WrappingOp::Mul if operand.is_all_ones() => (min.plus_one(), max),
            WrappingOp::Mul if negative => (max.sdiv(operand), min.sdiv(operand)),
            WrappingOp::Mul => (min.sdiv(operand), max.sdiv(operand)),
            WrappingOp::Shl => match operand.shift_amount() {
                Some(amount) => (min.ashr(amount), max.lshr(amount)),
                None => return ConstantRange::empty(width),
            },
        };
        ConstantRange::inclusive(first, last)
    }

    /// Some of the `x` for which `x op y` wraps for no `y` in `other`. Oversized shift amounts are left out of `other`.
    fn no_wrap_region(op: WrappingOp, other: &ConstantRange, signed: bool) -> ConstantRange {
        let width = other.width();
        let region = |operand: ApInt| ConstantRange::exact_no_wrap_region(op, &operand, signed);
        if other.is_empty() {
            ConstantRange::full(width)
        } else if op == WrappingOp::Shl {
            region(ApInt::from_u64(width, other.max(false).limited(width - 1).into()))
        } else {
            let both = region(other.min(signed)).exact_intersect(&region(other.max(signed)));
            both.unwrap_or_else(|| ConstantRange::empty(width))
        }
    }

    /// Whether `self op other` wraps in the given order.
    pub fn overflow(&self, op: WrappingOp, other: &ConstantRange, signed: bool) -> Overflow {
        if matches!(op, WrappingOp::Add | WrappingOp::Sub) && !self.is_empty() && !other.is_empty() {
            // The least and the greatest result tell it all.
            let (left, right) = (self.ends(signed), other.ends(signed));
            let right = if op == WrappingOp::Add { right } else { (right.1, right.0) };
            let (least, greatest) = (verdict(op, &left.0, &right.0, signed), verdict(op, &left.1, &right.1, signed));
            return if least == greatest { least } else { Overflow::Maybe };
        }
        if ConstantRange::no_wrap_region(op, other, signed).contains_range(self) {
            return Overflow::Never;
        }
        if op == WrappingOp::Shl {
            return Overflow::Maybe;
        }
        let verdicts = self.corners(other, signed).map(|(left, right)| verdict(op, &left, &right, signed));
        if verdicts[0] != Overflow::Never && verdicts.iter().all(|&verdict| verdict == verdicts[0]) {
            verdicts[0]
        } else {
            Overflow::Maybe
        }
    }
}

#[inline]
fn verdict(op: WrappingOp, left: &ApInt, right: &ApInt, signed: bool) -> Overflow {
    let (overflow, low) = match op {
        WrappingOp::Add => (left.overflowing_add(right, signed).1, signed && left.is_negative()),
        WrappingOp::Sub => (left.overflowing_sub(right, signed).1, !signed || left.is_negative()),
        _ => (left.overflowing_mul(right, signed).1, signed && left.is_negative() != right.is_negative()),
    };
    match (overflow, low) {
        (false, _) => Overflow::Never,
        (true, true) => Overflow::AlwaysLow,
        (true, false) => Overflow::AlwaysHigh,
    }
}
