//! What the outcome of a condition, or the edge that a terminator takes, tells of a value.

use hone_ir::{ApInt, BinaryOp, Block, Body, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_num::ConstantRange;

use super::lattice::Lattice;
use super::transfer::wrapping;
use crate::FunctionView;
use crate::pattern::{as_checked, as_field, as_logic, as_not};

const MAX_LOGIC_DEPTH: u32 = 4;
const MAX_CASES: usize = 256;

/// Visits each value of which a condition may tell, with the value that it is compared to.
pub fn each_subject(body: &Body, test: Value, depth: u32, visit: &mut impl FnMut(Value, Option<Value>)) {
    if !body.has_one_use(test) {
        visit(test, None);
    }
    if let (Op::ICmp(_), &[a, b]) = body.def(test) {
        for (side, bound) in [(a, b), (b, a)] {
            visit(side, Some(bound));
            inputs(body, side).iter().for_each(|&input| visit(input, Some(bound)));
        }
    } else if let Some(checked) = as_field(body, test, 1).and_then(|call| as_checked(body, call)) {
        visit(checked.2, None);
    } else if let Some([source]) = body.matches(test, Op::Cast(CastOp::Trunc)) {
        visit(source, None);
    } else if depth < MAX_LOGIC_DEPTH {
        let parts = as_logic(body, test).into_iter().flat_map(|logic| [logic.first, logic.second]);
        parts.chain(as_not(body, test)).for_each(|part| each_subject(body, part, depth + 1, visit));
    }
}

/// The operands that a range of the result may bound.
pub fn inputs(body: &Body, value: Value) -> &[Value] {
    use BinaryOp::*;
    match body.def(value) {
        (Op::Binary(And | Or), operands) => operands,
        (
            Op::Binary(Add | Sub | URem | LShr | AShr) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt),
            [first, ..],
        ) => std::slice::from_ref(first),
        (Op::Call(_), [first, _]) if body.intrinsic(value) == Some(Intrinsic::Ctpop) => std::slice::from_ref(first),
        _ => &[],
    }
}

/// Asks what conditions tell of one value.
pub struct Inquiry<'q> {
    pub f: FunctionView<'q>,
    pub value: Value,
    /// What is known of the values that it is compared to.
    pub bounds: &'q mut dyn FnMut(Value) -> Lattice,
}

impl Inquiry<'_> {
    /// Given that a terminator goes to `to`.
    pub fn on_edge(&mut self, last: Inst, to: Block) -> Lattice {
        match self.f.body.def(last) {
            (Op::CondBr, &[test, if_true, if_false]) if if_true != if_false => {
                self.given(test, if_true == Value::from(to))
            }
            (Op::Switch, &[tested, ..]) => self.on_case(last, tested, to).unwrap_or(Lattice::Anything),
            _ => Lattice::Anything,
        }
    }

    fn on_case(&self, switch: Inst, tested: Value, to: Block) -> Option<Lattice> {
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        if !self.is_bounded_by(tested) || body.switch_cases(switch).len() > MAX_CASES {
            return None;
        }
        // The default gets all that does not go elsewhere.
        let is_default = body.switch_default(switch) == to;
        let width = body.ty(tested).int_width()?;
        let mut region = if is_default { ConstantRange::full(width) } else { ConstantRange::empty(width) };
        for (case, _) in body.switch_cases(switch).filter(|case| (case.1 == to) != is_default) {
            let case = ConstantRange::single(&ctx.as_int(case)?);
            region = if is_default { region.difference(&case) } else { region.union(&case) };
        }
        self.preimage(tested, region).map(Lattice::of_range)
    }

    pub fn given(&mut self, test: Value, outcome: bool) -> Lattice {
        self.given_within(test, outcome, 0).unwrap_or(Lattice::Anything)
    }

    fn given_within(&mut self, test: Value, outcome: bool, depth: u32) -> Option<Lattice> {
        let (f, value) = (self.f, self.value);
        if test == value {
            return Some(Lattice::of_outcome(Some(outcome)));
        }
        if let (Op::ICmp(predicate), &[a, b]) = f.body.def(test) {
            let predicate = predicate.inverse_if(!outcome);
            return self.compared(predicate, a, b).or_else(|| self.compared(predicate.swapped(), b, a));
        }
        if let Some((op, signed, a, b)) = as_field(f.body, test, 1).and_then(|call| as_checked(f.body, call)) {
            let safe = ConstantRange::exact_no_wrap_region(wrapping(op)?, &f.ctx.as_int(b)?, signed);
            return (a == value).then(|| Lattice::of_range(if outcome { safe.inverse() } else { safe }));
        }
        if f.body.matches(test, Op::Cast(CastOp::Trunc)) == Some([value]) {
            let width = f.ctx.int_width(f.body.ty(value))?;
            let excluded = ConstantRange::single(&if outcome { ApInt::zero(width) } else { ApInt::all_ones(width) });
            let exact = ConstantRange::single(&ApInt::from_u64(width, outcome.into()));
            return Some(Lattice::of_range(if f.body.flags(test).contains(Flags::NUW) {
                exact
            } else {
                excluded.inverse()
            }));
        }
        let depth = Some(depth + 1).filter(|&depth| depth <= MAX_LOGIC_DEPTH)?;
        if let Some(inner) = as_not(f.body, test) {
            return self.given_within(inner, !outcome, depth);
        }
        let logic = as_logic(f.body, test)?;
        let first = self.given_within(logic.first, outcome, depth);
        if logic.is_and != outcome {
            return Some(first?.join(&self.given_within(logic.second, outcome, depth)?, f.module, f.body.ty(value)));
        }
        first.into_iter().chain(self.given_within(logic.second, outcome, depth)).reduce(Lattice::meet)
    }

    fn is_bounded_by(&self, side: Value) -> bool {
        side == self.value || inputs(self.f.body, side).contains(&self.value)
    }

    fn compared(&mut self, predicate: IntPredicate, side: Value, bound: Value) -> Option<Lattice> {
        let ctx = self.f.ctx;
        let ty = self.is_bounded_by(side).then(|| self.f.body.ty(side))?;
        let Some(width) = ctx.int_width(ty) else {
            // Other equal pointers may differ in what they may access.
            let null = bound.as_const().filter(|&bound| ctx.is_zero(bound) && ty.is_pointer())?;
            return match predicate {
                IntPredicate::Eq if !self.f.memory().null_is_valid(ty) => Some(Lattice::Constant(null)),
                IntPredicate::Ne | IntPredicate::Ugt => Some(Lattice::NonNull),
                _ => None,
            };
        };
        let region = match ctx.as_int(bound) {
            Some(bound) => ConstantRange::exact_region(predicate, &bound),
            // A poison lane of a bound makes only that lane of the condition poison.
            None => ConstantRange::allowed_region(predicate, &(self.bounds)(bound).range(ctx, width)),
        };
        self.preimage(side, region).map(Lattice::of_range)
    }

    /// A range of the value, given one of `side`, which is the value or has it among its [`inputs`].
    fn preimage(&self, side: Value, region: ConstantRange) -> Option<ConstantRange> {
        use BinaryOp::*;
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        let width = ctx.int_width(body.ty(self.value))?;
        if side == self.value || region.is_empty() {
            return Some(region.resize(width, false));
        }
        let constant = body.operands(side).get(1).and_then(|&second| ctx.as_int(second));
        let flags = body.flags(side);
        let at_least = |region: &ConstantRange| ConstantRange::allowed_region(IntPredicate::Uge, region);
        Some(match (body.op(side), constant) {
            (Op::Binary(Add), Some(offset)) => region.offset(&-offset),
            (Op::Binary(Or), Some(offset)) if flags.contains(Flags::DISJOINT) => region.offset(&-offset),
            (Op::Binary(Sub), Some(offset)) => region.offset(&offset),
            (Op::Binary(And), Some(mask)) if let Some(bits) = region.as_single() => {
                ConstantRange::inclusive(bits.clone(), bits | !&mask)
            }
            (Op::Binary(And), Some(mask)) if !region.contains_zero() && !mask.is_zero() => {
                at_least(&ConstantRange::single(&region.min(false).umax(&ApInt::one_bit(width, mask.trailing_zeros()))))
            }
            (Op::Binary(op @ (LShr | AShr)), Some(amount)) => {
                let (amount, signed) = (amount.shift_amount().filter(|&amount| amount > 0)?, op == AShr);
                let possible = ConstantRange::full(width - amount).resize(width, signed);
                let part = possible.exact_intersect(&region).filter(|part| !part.is_empty())?;
                ConstantRange::inclusive(
                    part.lower().shl(amount),
                    part.last().shl(amount) | ApInt::low_bits(width, amount),
                )
            }
            (Op::Binary(And | URem | LShr), _) => at_least(&region),
            (Op::Binary(Or), _) => ConstantRange::allowed_region(IntPredicate::Ule, &region),
            (Op::Cast(CastOp::Trunc), _) if flags.contains(Flags::NUW) => region.zext(width),
            (Op::Cast(CastOp::Trunc), _) if flags.contains(Flags::NSW) => region.sext(width),
            (Op::Cast(CastOp::Trunc), _) => at_least(&region.zext(width)),
            (Op::Cast(op), _) => {
                region.intersect(&ConstantRange::full(width).resize(region.width(), op == CastOp::SExt)).trunc(width)
            }
            (Op::Call(_), _) => {
                let [fewest, most] = [region.min(false), region.max(false)].map(|ones| ones.limited(width));
                ConstantRange::inclusive(ApInt::low_bits(width, fewest), ApInt::high_bits(width, most))
            }
            _ => return None,
        })
    }
}
