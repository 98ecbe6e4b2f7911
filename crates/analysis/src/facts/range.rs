//! Ranges, and whether arithmetic overflows.

use hone_ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op, Value};
use hone_num::{ConstantRange, Overflow, Prefer, WrappingOp};

use super::{Facts, MAX_DEPTH};
use crate::pattern::{as_icmp, as_min_max, as_neg};

/// Ranges cost more than bits and seldom come from afar.
const FIRST_DEPTH: u32 = MAX_DEPTH - 3;

impl Facts<'_> {
    /// Of an integer or a vector of them. Where two ranges would do, it is the one that suits the given order.
    pub fn range(&self, value: Value, signed: bool) -> ConstantRange {
        let range = self.range_within(value, signed, FIRST_DEPTH);
        if value.is_const() {
            return range;
        }
        range.intersect_preferring(&self.known_bits(value).range(signed), Prefer::order(signed))
    }

    pub(super) fn range_within(&self, value: Value, signed: bool, depth: u32) -> ConstantRange {
        if let Some(int) = self.int(value) {
            return ConstantRange::single(&int);
        }
        let (width, prefer) = (self.width(value), Prefer::order(signed));
        if let Some(lanes) = self.constant_lanes(value) {
            let of =
                |&lane: &Value| self.number(lane).map_or(ConstantRange::full(width), |int| ConstantRange::single(&int));
            return lanes
                .iter()
                .map(of)
                .reduce(|a, b| a.union_preferring(&b, prefer))
                .unwrap_or(ConstantRange::full(width));
        }
        let defined = if depth < MAX_DEPTH { self.defined_range(value, signed, width, depth) } else { None };
        let mut range = defined.unwrap_or_else(|| ConstantRange::full(width));
        if let Some(declared) = self.declared_range(value) {
            range = range.intersect_preferring(&declared, prefer);
        }
        self.each_condition(value, &mut |test, outcome| {
            if let Some(learnt) = self.range_from_test(value, test, outcome) {
                range = range.intersect_preferring(&learnt, prefer);
            }
        });
        if range.is_empty() { ConstantRange::full(width) } else { range }
    }

    fn defined_range(&self, value: Value, signed: bool, width: u32, depth: u32) -> Option<ConstantRange> {
        use BinaryOp::*;
        let of = |operand, signed| self.range_within(operand, signed, depth + 1);
        let no_wrap = self.no_wrap(value);
        if let Some((predicate, a, b)) = as_min_max(self.body, value)
            .filter(|&(_, a, b)| self.body.op(value) != Op::Select || self.same(a, a) && self.same(b, b))
        {
            let signed = predicate.is_signed();
            let (a, b) = (of(a, signed), of(b, signed));
            return Some(if predicate.is_less() { a.minimum(&b, signed) } else { a.maximum(&b, signed) });
        }
        Some(match self.body.def(value) {
            (Op::Leaf | Op::Load(_), _) => return None,
            (Op::Binary(op), &[a, b]) => match op {
                Add => of(a, signed).add(&of(b, signed), no_wrap),
                Sub => of(a, signed).sub(&of(b, signed), no_wrap),
                Mul => of(a, signed).mul(&of(b, signed), no_wrap),
                UDiv => of(a, false).udiv(&of(b, false)),
                SDiv => of(a, true).sdiv(&of(b, true)),
                URem => of(a, false).urem(&of(b, false)),
                SRem => of(a, true).srem(&of(b, true)),
                Shl | LShr | AShr => self.shift_range(op, value, &of(a, op == AShr), of(b, false)),
                And if as_neg(self.body, a) == Some(b) && self.same(b, b)
                    || as_neg(self.body, b) == Some(a) && self.same(a, a) =>
                {
                    ConstantRange::inclusive(ApInt::zero(width), ApInt::signed_min(width))
                }
                And => of(a, false).and(&of(b, false)),
                Or if self.has(value, Flags::DISJOINT) => {
                    let (a, b) = (of(a, signed), of(b, signed));
                    a.or(&b).intersect(&a.add(&b, hone_num::NoWrap { unsigned: true, signed: true }))
                }
                Or => of(a, false).or(&of(b, false)),
                Xor => of(a, signed).xor(&of(b, signed)),
                _ => return None,
            },
            (Op::Cast(CastOp::ZExt), &[source]) if self.has(value, Flags::NNEG) => {
                let non_negative = ConstantRange::exact_region(IntPredicate::Sge, &ApInt::zero(self.width(source)));
                of(source, false).intersect(&non_negative).zext(width)
            }
            (Op::Cast(CastOp::ZExt), &[source]) => of(source, false).zext(width),
            (Op::Cast(CastOp::SExt), &[source]) => of(source, true).sext(width),
            (Op::Cast(CastOp::Trunc), &[source]) => of(source, signed).trunc(width),
            (Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)), &[source]) => {
                let largest = hone_ir::Float::largest(self.ctx.float_format(self.body.ty(source))?);
                let (limit, _) = largest.to_int(width, op == CastOp::FpToSi, hone_num::Round::TowardZero)?;
                ConstantRange::inclusive(if op == CastOp::FpToSi { -&limit } else { ApInt::zero(width) }, limit)
            }
            (Op::Call(_), operands) if let Some(range) = self.intrinsic_range(value, operands, width, depth) => range,
            (Op::Select, &[condition, a, b]) if let Some(range) = self.magnitude_range(condition, a, b) => range,
            _ => {
                let mut all = ConstantRange::empty(width);
                for choice in self.choices(value, depth)? {
                    let mut range = choice.facts.range_within(choice.value, signed, choice.depth);
                    if let Some(learnt) = choice.guard.and_then(|guard| self.range_given(choice.value, guard))
                        && choice.trusts_guard(value)
                    {
                        range = range.intersect_preferring(&learnt, Prefer::order(signed));
                    }
                    all = Some(all.union_preferring(&range, Prefer::order(signed))).filter(|all| !all.is_full())?;
                }
                all
            }
        })
    }

    /// A shift by an unknown amount has few results, which are gathered when the shifted value is a constant.
    fn shift_range(&self, op: BinaryOp, shift: Value, shifted: &ConstantRange, amount: ConstantRange) -> ConstantRange {
        let width = shifted.width();
        if let Some(constant) = shifted.as_single().filter(|_| width <= 64) {
            let amounts =
                (0..width.into()).map(|bits| ApInt::from_u64(width, bits)).filter(|bits| amount.contains(bits));
            let results = amounts.filter_map(|bits| hone_fold::evaluate(op, self.body.flags(shift), constant, &bits));
            let signed = op == BinaryOp::AShr || self.has(shift, Flags::NSW);
            let bounds = results.fold(None, |bounds: Option<(ApInt, ApInt)>, result| {
                let (low, high) = bounds.unwrap_or((result.clone(), result.clone()));
                Some(if signed {
                    (low.smin(&result), high.smax(&result))
                } else {
                    (low.umin(&result), high.umax(&result))
                })
            });
            return bounds.map_or(ConstantRange::full(width), |(low, high)| ConstantRange::inclusive(low, high));
        }
        match op {
            BinaryOp::Shl => shifted.shl(&amount, self.no_wrap(shift)),
            BinaryOp::LShr => shifted.lshr(&amount),
            _ => shifted.ashr(&amount),
        }
    }

    /// A select between `x` and `-x` on the sign of `x`.
    fn magnitude_range(&self, condition: Value, a: Value, b: Value) -> Option<ConstantRange> {
        let (x, negation, negated_if) = if as_neg(self.body, a) == Some(b) { (b, a, true) } else { (a, b, false) };
        as_icmp(self.body, condition).filter(|_| as_neg(self.body, negation) == Some(x) && self.same(x, x))?;
        let zero = ConstantRange::single(&ApInt::zero(self.width(x)));
        let negated = zero.sub(&self.range_given(x, (condition, negated_if))?, self.no_wrap(negation));
        Some(negated.union(&self.range_given(x, (condition, !negated_if))?))
    }

    fn intrinsic_range(&self, call: Value, operands: &[Value], width: u32, depth: u32) -> Option<ConstantRange> {
        use Intrinsic::*;
        let intrinsic = self.body.intrinsic(call)?;
        let signed = matches!(intrinsic, Abs | SaddSat | SsubSat | SshlSat);
        let arg = |index: usize| self.range_within(operands[index], signed, depth + 1);
        Some(match intrinsic {
            Abs => arg(0).abs(self.ctx.is_one(operands[1])),
            Ctlz => arg(0).ctlz(self.ctx.is_one(operands[1])),
            Cttz => arg(0).cttz(self.ctx.is_one(operands[1])),
            Ctpop => arg(0).ctpop(),
            UaddSat | SaddSat => arg(0).saturating_add(&arg(1), signed),
            UsubSat | SsubSat => arg(0).saturating_sub(&arg(1), signed),
            UshlSat | SshlSat => arg(0).saturating_shl(&arg(1), signed),
            Scmp | Ucmp => ConstantRange::inclusive(ApInt::all_ones(width), ApInt::one(width)),
            Vscale => self.vscale_range(width),
            _ => return None,
        })
    }

    pub(super) fn vscale_range(&self, width: u32) -> ConstantRange {
        let (least, most) = self.vscale_bounds().unwrap_or((1, None));
        let fitted =
            |count: u32| Some(ApInt::from_u64(width, count.into())).filter(|int| int.low_u64() == count.into());
        match fitted(least) {
            Some(least) => ConstantRange::inclusive(least, most.and_then(fitted).unwrap_or(ApInt::all_ones(width))),
            None => ConstantRange::full(width),
        }
    }

    /// Whether `op` on `a` and `b` leaves the signed or unsigned range of their type.
    pub fn overflow(&self, op: WrappingOp, a: Value, b: Value, signed: bool) -> Overflow {
        let right = self.range(b, signed);
        let by_range = self.range(a, signed).overflow(op, &right, signed);
        let is_safe = by_range == Overflow::Maybe
            && match (op, signed) {
                (WrappingOp::Sub, false) => !b.is_const() && self.ordered(IntPredicate::Uge, a, b) == Some(true),
                (WrappingOp::Add | WrappingOp::Sub, true) => {
                    let is_remainder =
                        || self.body.matches(b, Op::Binary(BinaryOp::SRem)).is_some_and(|[x, _]| self.same(x, a));
                    self.sign_bits(b) > 1 && self.sign_bits(a) > 1 || op == WrappingOp::Sub && is_remainder()
                }
                (WrappingOp::Mul, true) => self.sign_bits(a) + self.sign_bits(b) > self.width(a) + 1,
                (WrappingOp::Shl, true) => right.max(false).limited(u32::MAX) < self.sign_bits(a),
                _ => false,
            };
        if is_safe { Overflow::Never } else { by_range }
    }
}
