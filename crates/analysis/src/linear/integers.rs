//! What comparisons and operations of machine integers say of the numbers that they stand for.

use hone_ir::{ApInt, BinaryOp, IntPredicate};

use super::{Linear, System};

/// The widest integer that is read as a number.
pub const MAX_WIDTH: u32 = 64;
/// More iterations than any loop can run, and than any type that is reasoned about can count.
pub const ENDLESS: i128 = 1 << 90;

/// The least and the greatest number of a type.
pub fn limits(width: u32, signed: bool) -> (i128, i128) {
    if signed { (-(1 << (width - 1)), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
}

/// Of at most [`MAX_WIDTH`] bits.
pub fn number(value: &ApInt, signed: bool) -> i128 {
    if signed { (value.sext_or_trunc(64).low_u64() as i64).into() } else { value.low_u64().into() }
}

impl Linear {
    /// The result of an operation that does not wrap. An `or` must be disjoint.
    pub fn exact(op: BinaryOp, first: &Linear, second: &Linear) -> Option<Linear> {
        let zero = Linear::constant(0);
        match (op, first.as_constant(), second.as_constant()) {
            (BinaryOp::Add | BinaryOp::Or, ..) => first.combine(1, second, 1),
            (BinaryOp::Sub, ..) => first.minus(second),
            (BinaryOp::Mul, _, Some(factor)) => zero.combine(1, first, factor),
            (BinaryOp::Mul, Some(factor), _) => zero.combine(1, second, factor),
            (BinaryOp::Shl, _, Some(amount @ 0..64)) => zero.combine(1, first, 1 << amount),
            _ => None,
        }
    }

    /// What is not negative exactly when two numbers that differ by `self` are in this order.
    pub fn slack(self, order: IntPredicate) -> Linear {
        if order.is_less() { self.negated() } else { self }.plus(-i128::from(order.is_strict()))
    }

    /// What is not negative exactly when the form lies between two numbers.
    pub fn margins(self, (low, high): (i128, i128)) -> [Linear; 2] {
        [self.plus(-low), self.negated().plus(high)]
    }
}

impl System {
    /// Learns a comparison of two numbers that differ by `gap`.
    pub fn assume_comparison(&mut self, predicate: IntPredicate, gap: Linear) {
        match predicate {
            IntPredicate::Eq => self.equate(gap),
            IntPredicate::Ne => {
                [gap, gap.negated()].into_iter().for_each(|side| self.add_rule([side], side.plus(-1), false));
            }
            _ => self.assume(gap.slack(predicate)),
        }
    }

    pub fn proves_comparison(&mut self, predicate: IntPredicate, gap: Linear) -> bool {
        match predicate {
            IntPredicate::Eq => self.proves(gap) && self.proves(gap.negated()),
            IntPredicate::Ne => self.proves(gap.plus(-1)) || self.proves(gap.negated().plus(-1)),
            _ => self.proves(gap.slack(predicate)),
        }
    }

    pub fn assume_within(&mut self, form: Linear, bounds: (i128, i128)) {
        form.margins(bounds).into_iter().for_each(|margin| self.assume(margin));
    }

    pub fn proves_within(&mut self, form: Linear, bounds: (i128, i128)) -> bool {
        form.margins(bounds).into_iter().rev().all(|margin| self.proves(margin))
    }

    /// Whether the bounds of its unknowns alone keep a form between two numbers.
    pub fn is_plainly_within(&self, form: &Linear, (low, high): (i128, i128)) -> bool {
        self.interval(form).is_some_and(|ends| low <= ends.0 && ends.1 <= high)
    }

    /// Learns that two numbers have the same bits.
    pub fn relate_orders(&mut self, as_signed: Linear, as_unsigned: Linear, width: u32) -> Option<()> {
        let (gap, half) = (as_unsigned.minus(&as_signed)?, 1 << (width - 1));
        self.add_rule([as_signed], gap, true);
        self.add_rule([as_unsigned.negated().plus(half - 1)], gap, true);
        self.add_rule([as_signed.negated().plus(-1)], gap.plus(-2 * half), true);
        self.add_rule([as_unsigned.plus(-half)], gap.plus(-2 * half), true);
        Some(())
    }

    /// Learns of a quotient that is rounded down. If the divisor is not known, the dividend is not negative.
    pub fn relate_quotient(&mut self, quotient: &Linear, dividend: &Linear, divisor: Option<i128>) -> Option<()> {
        let remainder = dividend.combine(1, quotient, -divisor.unwrap_or(1))?;
        self.assume(remainder);
        self.assume(remainder.negated().plus(divisor? - 1));
        Some(())
    }

    /// Learns that a number is the lesser or the greater of two.
    pub fn relate_extreme(&mut self, extreme: &Linear, is_least: bool, [a, b]: [Linear; 2]) -> Option<()> {
        let beyond = |x: &Linear, y: &Linear| if is_least { y.minus(x) } else { x.minus(y) };
        for (own, other) in [(&a, &b), (&b, &a)] {
            self.assume(beyond(extreme, own)?);
            self.add_rule([beyond(own, other)?], extreme.minus(own)?, true);
        }
        self.set_cases(extreme, [a, b]);
        Some(())
    }
}
