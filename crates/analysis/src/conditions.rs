//! Decodes conditions: into the tests that they are made of, and from a range of a result to one of its operand.
//! Facts, LVI and scalar evolution each find the conditions that govern a place in their own way, and take them apart
//! here.

use hone_ir::{ApInt, BinaryOp, Body, CastOp, Flags, IntPredicate, Intrinsic, Op, Value};
use hone_num::ConstantRange;
use smallvec::SmallVec;

use crate::pattern::{as_logic, as_not};

/// How deeply `and`, `or` and `not` are opened.
pub const MAX_LOGIC_DEPTH: u32 = 4;

/// A condition with the outcome that it has.
pub type Outcome = (Value, bool);

/// Visits a condition and each part of it whose outcome follows, in the order of evaluation. The flag says whether the
/// part is taken apart no further.
#[inline]
pub fn each_part(body: &Body, whole: Outcome, visit: &mut dyn FnMut(Outcome, bool)) {
    each_part_within(body, whole, 0, visit);
}

fn each_part_within(
    body: &Body,
    whole @ (condition, outcome): Outcome,
    depth: u32,
    visit: &mut dyn FnMut(Outcome, bool),
) {
    if depth == MAX_LOGIC_DEPTH || matches!(body.op(condition), Op::ICmp(_)) {
        visit(whole, true);
    } else if let Some(inner) = as_not(body, condition) {
        visit(whole, false);
        each_part_within(body, (inner, !outcome), depth + 1, visit);
    } else if let Some(logic) = as_logic(body, condition).filter(|logic| logic.is_and == outcome) {
        visit(whole, false);
        each_part_within(body, (logic.first, outcome), depth + 1, visit);
        each_part_within(body, (logic.second, outcome), depth + 1, visit);
    } else {
        visit(whole, true);
    }
}

/// Conditions with outcomes that they all have exactly when `condition` has `outcome`, in the order of evaluation.
pub fn conjuncts(body: &Body, condition: Value, outcome: bool) -> SmallVec<[Outcome; 4]> {
    let mut found = SmallVec::new();
    each_part(body, (condition, outcome), &mut |part, is_leaf| {
        if is_leaf {
            found.push(part);
        }
    });
    found
}

/// Gathers what the tests in a condition tell.
pub struct Learner<'l, T> {
    pub body: &'l Body,
    /// A part that counts as one test, whatever it is made of.
    pub subject: Option<Value>,
    pub of_test: &'l mut dyn FnMut(Value, bool) -> Option<T>,
    /// Joins what two parts tell, given whether both hold or only at least one.
    pub combine: &'l dyn Fn(T, T, bool) -> T,
}

impl<T> Learner<'_, T> {
    #[inline]
    pub fn learn(&mut self, whole: Outcome) -> Option<T> {
        self.learn_within(whole, 0)
    }

    fn learn_within(&mut self, (condition, outcome): Outcome, depth: u32) -> Option<T> {
        let may_open = matches!(self.body.op(condition), Op::Binary(_) | Op::Select) && self.subject != Some(condition);
        if !may_open || depth == MAX_LOGIC_DEPTH {
            return (self.of_test)(condition, outcome);
        }
        if let Some(inner) = as_not(self.body, condition) {
            return self.learn_within((inner, !outcome), depth + 1);
        }
        let Some(logic) = as_logic(self.body, condition) else { return (self.of_test)(condition, outcome) };
        let both_hold = logic.is_and == outcome;
        let first = self.learn_within((logic.first, outcome), depth + 1);
        if first.is_none() && !both_hold {
            return None;
        }
        match (first, self.learn_within((logic.second, outcome), depth + 1)) {
            (Some(first), Some(second)) => Some((self.combine)(first, second, both_hold)),
            (first, second) => first.or(second).filter(|_| both_hold),
        }
    }
}

/// The operands that a range of the result may bound.
pub fn inputs(body: &Body, value: Value) -> &[Value] {
    use BinaryOp::*;
    match body.def(value) {
        (Op::Binary(And | Or), operands) => operands,
        (Op::Binary(Add), operands) if body.flags(value).contains(Flags::NUW) => operands,
        (
            Op::Binary(Add | Sub | URem | LShr | AShr) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt),
            [first, ..],
        ) => std::slice::from_ref(first),
        (Op::Call(_), [first, _]) if body.intrinsic(value) == Some(Intrinsic::Ctpop) => std::slice::from_ref(first),
        _ => &[],
    }
}

/// A range of the value, given one of `side`, which is the value or has it among its [`inputs`].
pub fn preimage(body: &Body, value: Value, side: Value, region: ConstantRange) -> Option<ConstantRange> {
    use BinaryOp::*;
    let ctx = body.ctx();
    let width = ctx.int_width(body.ty(value))?;
    if side == value || region.is_empty() {
        return Some(region.resize(width, false));
    }
    let constant = body.operands(side).get(1).and_then(|&second| ctx.as_int(second));
    let flags = body.flags(side);
    let at_least = |region: &ConstantRange| ConstantRange::allowed_region(IntPredicate::Uge, region);
    Some(match (body.op(side), constant) {
        (Op::Binary(Add), Some(offset)) => region.offset(&-offset),
        (Op::Binary(Or), Some(offset)) if flags.contains(Flags::DISJOINT) => region.offset(&-offset),
        (Op::Binary(Sub), Some(offset)) => region.offset(&offset),
        // The bits under the mask are known, and the others may be anything.
        (Op::Binary(And), Some(mask)) if let Some(bits) = region.as_single() => {
            ConstantRange::inclusive(bits.clone(), bits | !&mask)
        }
        (Op::Binary(And), Some(mask)) if !region.contains_zero() && !mask.is_zero() => {
            // Some bit of the mask is set.
            let lowest_bit = ApInt::one_bit(width, mask.trailing_zeros());
            at_least(&ConstantRange::single(&region.min(false).umax(&lowest_bit)))
        }
        (Op::Binary(op @ (LShr | AShr)), Some(amount)) => {
            let amount = amount.shift_amount().filter(|&amount| amount > 0)?;
            let possible = ConstantRange::full(width - amount).resize(width, op == AShr);
            let part = possible.exact_intersect(&region).filter(|part| !part.is_empty())?;
            ConstantRange::inclusive(part.lower().shl(amount), part.last().shl(amount) | ApInt::low_bits(width, amount))
        }
        (Op::Binary(Add | Sub), None) if !flags.contains(Flags::NUW) => return None,
        // These can only lower their operand, and the next two only raise it.
        (Op::Binary(And | URem | LShr | Sub), _) => at_least(&region),
        (Op::Binary(Or | Add), _) => ConstantRange::allowed_region(IntPredicate::Ule, &region),
        (Op::Cast(CastOp::Trunc), _) if flags.contains(Flags::NUW) => region.zext(width),
        (Op::Cast(CastOp::Trunc), _) if flags.contains(Flags::NSW) => region.sext(width),
        (Op::Cast(CastOp::Trunc), _) => at_least(&region.zext(width)),
        (Op::Cast(op), _) => {
            region.intersect(&ConstantRange::full(width).resize(region.width(), op == CastOp::SExt)).trunc(width)
        }
        // `ctpop`: the least value has its ones at the bottom, and the greatest at the top.
        (Op::Call(_), _) => {
            let [fewest, most] = [region.min(false), region.max(false)].map(|ones| ones.limited(width));
            ConstantRange::inclusive(ApInt::low_bits(width, fewest), ApInt::high_bits(width, most))
        }
        _ => return None,
    })
}
