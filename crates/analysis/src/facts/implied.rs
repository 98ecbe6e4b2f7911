//! What one condition says of another.

use hone_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Value, require};
use hone_num::{BitTest, ConstantRange, FpClass};

use super::{Facts, MAX_DEPTH, TWO_STEPS_LEFT};
use crate::conditions::MAX_LOGIC_DEPTH;
use crate::pattern::{as_icmp, as_logic, as_not, with_constant};

type Comparison = (IntPredicate, Value, Value);

impl Facts<'_> {
    /// The outcome of `other` in the lanes where `condition` has `outcome`.
    pub fn implies(&self, condition: Value, outcome: bool, other: Value) -> Option<bool> {
        let plain = Facts { at: None, picks_undef: true, ..*self };
        require(self.body.ty(condition) == self.body.ty(other))?;
        plain.implied(condition, outcome, other, 0)
    }

    /// The outcome that a comparison would have in the lanes where `condition` has `outcome`.
    pub fn implies_icmp(&self, condition: Value, outcome: bool, comparison: Comparison) -> Option<bool> {
        let plain = Facts { at: None, picks_undef: true, ..*self };
        let mut test = |test, outcome| plain.implies_comparison(test, outcome, comparison).map(Some);
        require(self.ctx.lanes(self.body.ty(condition)) == self.ctx.lanes(self.body.ty(comparison.1)))?;
        plain.learn((condition, outcome), &mut test, &agree).flatten()
    }

    /// Takes `other` apart, and then `condition` for each of its tests.
    fn implied(&self, condition: Value, outcome: bool, other: Value, depth: u32) -> Option<bool> {
        if condition == other {
            return Some(outcome);
        }
        if depth == MAX_LOGIC_DEPTH {
            return None;
        }
        let mut test = |test, outcome| self.implies_test(test, outcome, other).map(Some);
        if let Some(inner) = as_not(self.body, other) {
            return Some(!self.implied(condition, outcome, inner, depth + 1)?);
        }
        let Some(logic) = as_logic(self.body, other) else {
            return self.learn((condition, outcome), &mut test, &agree)?;
        };
        let parts = [logic.first, logic.second].map(|part| self.implied(condition, outcome, part, depth + 1));
        // One false part decides an `and`, and one true part an `or`.
        if parts.contains(&Some(!logic.is_and)) {
            return Some(!logic.is_and);
        }
        parts[0].and(parts[1]).or_else(|| {
            let whole = as_logic(self.body, condition).filter(|whole| whole.is_and == outcome)?;
            [whole.first, whole.second].contains(&other).then_some(outcome)
        })
    }

    fn implies_test(&self, test: Value, outcome: bool, other: Value) -> Option<bool> {
        if test == other {
            return Some(outcome);
        }
        if let Some(comparison) = self.as_comparison(other) {
            return self.implies_comparison(test, outcome, comparison);
        }
        if let ((Op::FCmp(known), &[a, b]), (Op::FCmp(asked), &[x, y])) = (self.body.def(test), self.body.def(other)) {
            let known = known.inverse_if(!outcome);
            if (a, b) == (x, y) || (a, b) == (y, x) {
                let known = if a == x { known } else { known.swapped() };
                return known.implies(asked);
            }
            if a == x
                && let (Some(first), Some(second)) = (self.ctx.as_float(b), self.ctx.as_float(y))
            {
                return self.implied_by_bound(known, first, asked, second);
            }
        }
        let (x, split) = self.class_test(other)?;
        let classes: FpClass = self.classes_from_test(x, test, outcome)?;
        if classes.never(split.if_false) { Some(true) } else { classes.never(split.if_true).then_some(false) }
    }

    /// An `icmp`, or a `trunc nuw` to `i1`, which compares with zero.
    fn as_comparison(&self, test: Value) -> Option<Comparison> {
        as_icmp(self.body, test).or_else(|| {
            let [source] = self.body.matches(test, Op::Cast(CastOp::Trunc)).filter(|_| self.has(test, Flags::NUW))?;
            Some((IntPredicate::Ne, source, self.ctx.zero(self.body.ty(source)).into()))
        })
    }

    /// The same question about the terms of a difference or a sum.
    fn plainest(&self, (predicate, a, b): Comparison) -> Comparison {
        use IntPredicate::*;
        let simpler = |predicate: IntPredicate, a: Value, b: Value| match self.body.def(a) {
            // `x - y == 0` is `x == y`. Without wrapping, the same goes for the signed order.
            (Op::Binary(BinaryOp::Sub), &[x, y]) if self.ctx.is_zero(b) && !x.is_const() => {
                require(predicate.is_equality() || predicate.is_signed() && self.has(a, Flags::NSW))?;
                Some((predicate, x, y))
            }
            // `x - y >u x` says that the difference wraps, as `y >u x` does.
            (Op::Binary(BinaryOp::Sub), &[x, y]) if x == b => match predicate {
                Ugt | Ule => Some((predicate, y, x)),
                Uge | Ult if self.non_zero(y, TWO_STEPS_LEFT) => Some((Ugt.inverse_if(predicate == Ult), y, x)),
                _ => None,
            },
            // `x + y <u y` says that the sum wraps, as `x + y <u x` does.
            (Op::Binary(BinaryOp::Add), &[x, y]) if y == b && !y.is_const() => {
                matches!(predicate, Ult | Uge).then_some((predicate, a, x))
            }
            _ => None,
        };
        simpler(predicate, a, b).or_else(|| simpler(predicate.swapped(), b, a)).unwrap_or((predicate, a, b))
    }

    /// The outcome of `asked`, given that of a single test.
    pub(super) fn implies_comparison(&self, test: Value, outcome: bool, asked: Comparison) -> Option<bool> {
        let (known, a, b) = self.plainest(self.as_comparison(test)?);
        let (known, a, b) = constant_last((known.inverse_if(!outcome), a, b));
        let (asked, x, y) = constant_last(self.plainest(asked));
        if self.body.ty(a) != self.body.ty(x) {
            return None;
        }
        // With `samesign` the known comparison holds in either order.
        let known = if self.has(test, Flags::SAMESIGN) && !asked.is_equality() && self.body.operands(test) == [a, b] {
            known.with_signedness(asked.is_signed())
        } else {
            known
        };
        if (a, b) == (x, y) || (a, b) == (y, x) {
            let answer = if a == x { known } else { known.swapped() }.implies(asked);
            // The value of a constant may also relate the signed order to the unsigned one.
            if answer.is_some() || !y.is_const() {
                return answer;
            }
        }
        if let Some(bound) = self.number(y)
            && let Some(answer) =
                self.implied_against_constant(test, outcome, x, &ConstantRange::exact_region(asked, &bound))
        {
            return Some(answer);
        }
        if known.is_equality() || b.is_const() && y.is_const() && a == x {
            return None;
        }
        // From `lower <= low < high <= upper` follows `lower < upper`.
        let (low, high) = if known.is_less() { (a, b) } else { (b, a) };
        let less = IntPredicate::Ult.with_signedness(known.is_signed());
        let at_most = IntPredicate::Ule.with_signedness(known.is_signed());
        let chain = if known.is_strict() { less } else { at_most };
        [(chain, x, y), (chain.swapped(), y, x)].into_iter().find_map(|(derived, lower, upper)| {
            let answer = derived.implies(asked)?;
            (self.holds(at_most, lower, low) && self.holds(at_most, high, upper)).then_some(answer)
        })
    }

    /// Whether `x` lies in `region`, from the range or the bits that a test gives it.
    fn implied_against_constant(&self, test: Value, outcome: bool, x: Value, region: &ConstantRange) -> Option<bool> {
        let within = |range: ConstantRange| {
            if region.contains_range(&range) { Some(true) } else { region.is_disjoint_from(&range).then_some(false) }
        };
        if let Some(answer) = self.range_from_test(x, test, outcome).and_then(within) {
            return Some(answer);
        }
        if let Some((base, offset)) = with_constant(self.body, x, BinaryOp::Add) {
            let of_base = self.range_from_test(base, test, outcome)?;
            return within(of_base.add(&ConstantRange::single(&offset), self.no_wrap(x)));
        }
        if let Some([condition, if_true, if_false]) = self.body.matches(x, Op::Select) {
            let chosen = self.implied(test, outcome, condition, MAX_LOGIC_DEPTH - 1)?;
            require(self.body.ty(condition) == self.body.ty(test))?;
            return within(self.range_within(if chosen { if_true } else { if_false }, false, MAX_DEPTH));
        }
        let (base, mask) = with_constant(self.body, x, BinaryOp::And)?;
        let asked = BitTest::from_range(region)?;
        let known = self.bits_from_test(base, test, outcome)?;
        BitTest::new(known.known(), known.one, true).implies(&BitTest::new(asked.mask & mask, asked.value, asked.equal))
    }
}

fn constant_last((predicate, a, b): Comparison) -> Comparison {
    if a.is_const() { (predicate.swapped(), b, a) } else { (predicate, a, b) }
}

/// Joins the answers from two conditions of which both hold, or at least one.
fn agree(first: Option<bool>, second: Option<bool>, both_hold: bool) -> Option<bool> {
    if both_hold { first.or(second) } else { first.filter(|_| first == second) }
}
