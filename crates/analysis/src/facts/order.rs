//! Deciding integer comparisons.
//!
//! The cheap means come first: the facts of each side, then the tests that govern the place. Last comes a search for a
//! chain of inequalities, such as `(x & m) <= x <= (x | n)`, through the operands of both sides.

use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op, Value, require};
use hone_num::{ConstantRange, Fact};

use super::{Facts, THREE_STEPS_LEFT};
use crate::pattern::{as_min_max, other_operand};

/// How many steps a chain of inequalities may have.
const MAX_STEPS: u32 = 3;

/// The claim `a <= b`, or `a < b`.
#[derive(Clone, Copy)]
struct Order {
    signed: bool,
    strict: bool,
    /// How many more steps its proof may take.
    steps: u32,
}

impl Order {
    /// The flag with which arithmetic keeps this order.
    fn no_wrap(self) -> Flags {
        if self.signed { Flags::NSW } else { Flags::NUW }
    }
}

impl Facts<'_> {
    /// The outcome that `icmp` has on these operands in every lane.
    pub fn compare(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if a.is_const() && !b.is_const() {
            return self.compare(predicate.swapped(), b, a);
        }
        if self.same(a, b) {
            return Some(predicate.is_true_when_equal());
        }
        if self.is_pointer(a) {
            if let Some(bound) = self.number(b) {
                return self.compare_address(a, &ConstantRange::exact_region(predicate, &bound));
            }
        } else if let Some(outcome) = self.compare_values(predicate, a, b) {
            return Some(outcome);
        } else if let Some(bound) = self.int(b) {
            return self.compare_with_region(a, predicate, &bound);
        }
        if let Some(outcome) = self.related_by_conditions(predicate, a, b) {
            return Some(outcome);
        }
        if predicate.is_equality() {
            let is_below = |a, b| self.below(a, b, Order { signed: false, strict: true, steps: 1 });
            return (self.differ(a, b, 0) || is_below(a, b) || is_below(b, a)).then_some(predicate == IntPredicate::Ne);
        }
        self.ordered(predicate, a, b)
    }

    /// Decides a comparison of integers from what is known of each by itself.
    #[inline]
    fn compare_values(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if let Some(right) = self.fact(b) {
            return self.fact(a)?.compare(predicate, &right);
        }
        let signed = predicate.is_signed();
        let by_range = self.range(a, signed).compare(predicate, &self.range(b, signed));
        if by_range.is_some() || !predicate.is_equality() {
            return by_range;
        }
        self.known_bits(a).compare(predicate, &self.known_bits(b))
    }

    /// Whether an address lies in a region.
    fn compare_address(&self, pointer: Value, region: &ConstantRange) -> Option<bool> {
        if region.is_full() || region.is_empty() {
            return Some(region.is_full());
        }
        let is_null_test = region.as_single().or(region.as_single_missing()).is_some_and(|only| only.is_zero());
        (is_null_test && self.is_non_zero(pointer)).then(|| !region.contains_zero())
    }

    /// Decides a comparison with a constant by the values that are left out between the least and the greatest.
    fn compare_with_region(&self, value: Value, predicate: IntPredicate, bound: &ApInt) -> Option<bool> {
        let within = |range: ConstantRange| range.compare(predicate, &ConstantRange::single(bound));
        let mut outcome = None;
        if bound.width() <= Fact::MAX_WIDTH {
            self.each_constraint(value, |constraint| {
                outcome = outcome.or_else(|| within(constraint.range(bound.width())))
            });
        }
        let op = self.body.op(value);
        if outcome.is_some() || matches!(op, Op::Leaf | Op::Load(_)) && bound.width() <= Fact::MAX_WIDTH {
            return outcome;
        }
        if predicate.is_equality() {
            let differs = match op {
                _ if bound.is_zero() => self.is_non_zero(value),
                Op::Select => self.differ(value, self.ctx.int(self.body.ty(value), bound).into(), 0),
                _ => false,
            };
            return differs.then_some(predicate == IntPredicate::Ne);
        }
        // Zero may be all that keeps the range from lying on one side.
        let region = ConstantRange::exact_region(predicate, bound);
        let is_beside_zero = |end: &ApInt| end.limited(2) < 2;
        require(is_beside_zero(region.lower()) || is_beside_zero(region.upper()))?;
        let zero = ConstantRange::single(&ApInt::zero(bound.width()));
        let rest = self.range(value, predicate.is_signed()).difference(&zero);
        within(rest).filter(|_| self.is_non_zero(value))
    }

    /// Like [`compare`](Self::compare), for replacing the comparison itself: an undef may then be taken as one value.
    pub fn fold_icmp(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        Facts { picks_undef: true, ..*self }.compare(predicate, a, b)
    }

    /// What the governing comparisons of its operands say of a comparison.
    pub fn related_by_conditions(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        let plain = Facts { at: None, ..*self };
        let mut answer = None;
        for side in [a, b] {
            self.each_condition(side, |test, outcome| {
                answer = answer.or_else(|| plain.implies_comparison(test, outcome, (predicate, a, b)));
            });
        }
        answer
    }

    /// Decides a relation from how the two values are computed from one another.
    pub(super) fn ordered(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if self.holds(predicate, a, b) { Some(true) } else { self.holds(predicate.inverse(), a, b).then_some(false) }
    }

    /// Whether a chain of inequalities proves the relation.
    pub(super) fn holds(&self, predicate: IntPredicate, a: Value, b: Value) -> bool {
        let order = Order { signed: predicate.is_signed(), strict: predicate.is_strict(), steps: MAX_STEPS };
        if predicate.is_less() { self.below(a, b, order) } else { predicate.is_greater() && self.below(b, a, order) }
    }

    /// Whether `a` has an upper bound that is below `b`, or `b` a lower bound that is above `a`, or both come from
    /// values in that order.
    fn below(&self, a: Value, b: Value, order: Order) -> bool {
        if a == b {
            return !order.strict && self.same(a, b);
        }
        if let (Some(a), Some(b)) = (self.int(a), self.int(b)) {
            return a.compare(&b, order.signed).is_lt() || a == b && !order.strict;
        }
        let is_computed = |value| matches!(self.body.op(value), Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Call(_));
        let Some(steps) = order.steps.checked_sub(1).filter(|_| is_computed(a) || is_computed(b)) else { return false };
        let order = Order { steps, ..order };
        self.bounded(a, true, order, &|bound, order| self.below(bound, b, order))
            || self.bounded(b, false, order, &|bound, order| self.below(a, bound, order))
            || self.below_in_step(a, b, order)
    }

    /// Whether `reaches` holds for an operand that bounds `value`, from above or from below.
    fn bounded(&self, value: Value, from_above: bool, order: Order, reaches: &dyn Fn(Value, Order) -> bool) -> bool {
        use BinaryOp::*;
        if let Some((predicate, x, y)) = as_min_max(self.body, value) {
            // A minimum is at most either operand. A select is a minimum only if it yields the values that it compared.
            let picks_any = predicate.is_signed() == order.signed && predicate.is_less() == from_above;
            let is_sound = || self.body.op(value) != Op::Select || self.same(x, x) && self.same(y, y);
            return if picks_any {
                (reaches(x, order) || reaches(y, order)) && is_sound()
            } else {
                reaches(x, order) && reaches(y, order)
            };
        }
        // `moves` tells whether the value is sure to differ from the bound.
        let via = |bound, moves: &dyn Fn() -> bool| {
            reaches(bound, order) || order.strict && reaches(bound, Order { strict: false, ..order }) && moves()
        };
        let non_zero = |operand| self.non_zero(operand, THREE_STEPS_LEFT);
        let sign = |operand| self.bits(operand, THREE_STEPS_LEFT).sign();
        let is_negative = |operand| sign(operand) == Some(true);
        let is_non_negative = |operand| sign(operand) == Some(false);
        let (op, flags, x, y) = match (self.body.def(value), self.body.intrinsic(value)) {
            ((Op::Binary(op), &[x, y]), _) => (op, self.body.flags(value), x, y),
            ((Op::Select, &[_, x, y]), _) => return reaches(x, order) && reaches(y, order),
            ((_, &[x, y, _]), Some(Intrinsic::UaddSat)) => {
                return !order.signed && !from_above && (reaches(x, order) || reaches(y, order));
            }
            // `x <=s abs(x)`, and `abs(x) <=u x`.
            ((_, &[x, _, _]), Some(Intrinsic::Abs)) => return order.signed != from_above && reaches(x, order),
            ((_, &[x, _, _]), Some(Intrinsic::UsubSat)) => return !order.signed && from_above && reaches(x, order),
            _ => return false,
        };
        let either = |test: &dyn Fn(Value, Value) -> bool| test(x, y) || op.is_commutative() && test(y, x);
        let adds = flags.contains(Flags::DISJOINT) || op == Add && flags.contains(order.no_wrap());
        match (op, order.signed, from_above) {
            // Without wrapping, `x + y` lies on the side of `x` that the sign of `y` gives, and `x - y` on the other.
            (_, false, false) if adds => either(&|x, y| via(x, &|| non_zero(y))),
            (_, true, _) if adds => either(&|x, y| via(x, &|| non_zero(y)) && sign(y) == Some(from_above)),
            (Sub, false, true) => flags.contains(Flags::NUW) && via(x, &|| non_zero(y)),
            (Sub, true, _) => flags.contains(Flags::NSW) && via(x, &|| non_zero(y)) && sign(y) == Some(!from_above),
            (And, false, true) | (Or, false, false) => either(&|x, _| reaches(x, order)),
            // Clearing or setting bits lowers or raises a value unless its sign changes.
            (And, true, true) => either(&|x, y| reaches(x, order) && (is_negative(y) || is_non_negative(x))),
            (Or, true, false) => either(&|x, y| reaches(x, order) && (is_non_negative(y) || is_negative(x))),
            // If the sign is sure to change, the value moves the other way.
            (And, true, false) => either(&|x, y| via(x, &|| true) && is_negative(x) && is_non_negative(y)),
            (Or, true, true) => either(&|x, y| via(x, &|| true) && is_non_negative(x) && is_negative(y)),
            // These are at most their dividend, and a remainder is less than its divisor.
            (LShr | UDiv | URem, _, true) => {
                let divides_by_more_than_one = || match op {
                    LShr => non_zero(y),
                    UDiv => self.int(y).is_some_and(|y| !y.is_one()),
                    _ => false,
                };
                let shrinks = || non_zero(x) && divides_by_more_than_one();
                let is_unsigned = |operand| !order.signed || is_non_negative(operand);
                via(x, &shrinks) && is_unsigned(x)
                    || op == URem && via(y, &|| true) && is_unsigned(y)
                    || self.undone_product(op, x, y).is_some_and(|factor| !order.signed && reaches(factor, order))
            }
            (Shl, false, false) => flags.contains(Flags::NUW) && via(x, &|| non_zero(x) && non_zero(y)),
            (Mul, false, false) => flags.contains(Flags::NUW) && either(&|x, y| reaches(x, order) && non_zero(y)),
            // It moves toward 0 or -1, which is the same way in both orders.
            (AShr, ..) => reaches(x, order) && sign(x) == Some(!from_above),
            _ => false,
        }
    }

    /// The `x` of `(x * C1) / C2` with `C1 <= C2`, which is at most `x` even if the product wraps.
    fn undone_product(&self, op: BinaryOp, product: Value, divisor: Value) -> Option<Value> {
        let factor = |op, constant: Value| match op {
            BinaryOp::Mul | BinaryOp::UDiv => self.int(constant),
            BinaryOp::Shl | BinaryOp::LShr => {
                Some(ApInt::one_bit(self.width(constant), self.int(constant)?.shift_amount()?))
            }
            _ => None,
        };
        let (Op::Binary(scaling @ (BinaryOp::Mul | BinaryOp::Shl)), &[x, by]) = self.body.def(product) else {
            return None;
        };
        factor(scaling, by)?.ule(&factor(op, divisor)?).then_some(x)
    }

    /// Compares the results of one monotone operation by their inputs.
    fn below_in_step(&self, a: Value, b: Value, order: Order) -> bool {
        use BinaryOp::*;
        let is_exact = |value| self.body.flags(value).intersects(order.no_wrap() | Flags::DISJOINT);
        match (self.body.def(a), self.body.def(b)) {
            (
                (Op::Cast(first @ (CastOp::ZExt | CastOp::SExt)), &[x]),
                (Op::Cast(second @ (CastOp::ZExt | CastOp::SExt)), &[y]),
            ) if self.body.ty(x) == self.body.ty(y) => {
                if first == second {
                    return self.below(x, y, Order { signed: order.signed && first == CastOp::SExt, ..order });
                }
                // `sext x <=s zext x`, and `zext x <=u sext x`.
                !order.strict && (first == CastOp::SExt) == order.signed && self.same(x, y)
            }
            ((Op::Binary(op @ (Add | Or)), &[x, y]), (Op::Binary(other @ (Add | Or)), _)) if is_exact(b) => {
                [(x, y), (y, x)].iter().any(|&(shared, rest)| {
                    let Some(greater) = other_operand(self.body, b, other, shared) else { return false };
                    // A sum that lies between `shared` and a sum that does not wrap does not wrap either.
                    let is_between =
                        || op == Add && (!order.signed || self.int(rest).is_some_and(|rest| !rest.is_negative()));
                    self.below(rest, greater, order) && (is_exact(a) || is_between()) && self.same(shared, shared)
                })
            }
            ((Op::Binary(op), &[x, y]), (Op::Binary(other), &[p, q])) if op == other => match op {
                Shl | Sub if y == q => is_exact(a) && is_exact(b) && self.below(x, p, order) && self.same(y, q),
                LShr | UDiv | AShr if y == q && order.signed == (op == AShr) => {
                    // Rounding may make two values equal.
                    let is_injective = self.has(a, Flags::EXACT) && self.has(b, Flags::EXACT);
                    (!order.strict || is_injective) && self.below(x, p, order) && self.same(y, q)
                }
                Shl if x == p && !order.signed => {
                    is_exact(b)
                        && self.below(y, q, order)
                        && (!order.strict || self.non_zero(x, THREE_STEPS_LEFT))
                        && self.same(x, p)
                }
                // With fewer bits in the constant, the result has fewer too.
                And | Or if x == p && !order.strict => {
                    let is_lower = |(y, q): (ApInt, ApInt)| {
                        y.is_subset_of(&q) && (!order.signed || y.is_negative() == q.is_negative())
                    };
                    self.int(y).zip(self.int(q)).is_some_and(is_lower) && self.same(x, p)
                }
                _ => false,
            },
            // `x + y <=u uadd.sat(x, y)`, and `usub.sat(x, y) <=u x - y`.
            ((Op::Binary(op), &[x, y]), (Op::Call(_), _)) | ((Op::Call(_), _), (Op::Binary(op), &[x, y]))
                if !order.signed && !order.strict =>
            {
                let saturated = |call, intrinsic| {
                    self.body.matches_intrinsic(call, intrinsic).is_some_and(|[p, q]| {
                        self.same(x, p) && self.same(y, q) || op == Add && self.same(x, q) && self.same(y, p)
                    })
                };
                op == Add && saturated(b, Intrinsic::UaddSat) || op == Sub && saturated(a, Intrinsic::UsubSat)
            }
            _ => false,
        }
    }
}
