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
        self.fact(value).map_or_else(|| self.wide_range(value, signed), |fact| fact.range(signed))
    }

    fn wide_range(&self, value: Value, signed: bool) -> ConstantRange {
        let range = self.range_within(value, signed, FIRST_DEPTH);
        if value.is_const() {
            return range;
        }
        match self.known_bits(value) {
            known if known.is_unknown() => range,
            known if range.is_full() => known.range(signed),
            known => range.intersect_preferring(&known.range(signed), Prefer::order(signed)),
        }
    }

    pub(super) fn range_within(&self, value: Value, signed: bool, depth: u32) -> ConstantRange {
        if let Some(fact) = self.fact_within(value, depth) {
            return fact.range(signed);
        }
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
        let is_opaque = depth >= MAX_DEPTH || matches!(self.body.op(value), Op::Leaf | Op::Load(_));
        let defined = if !is_opaque { self.defined_range(value, signed, width, depth) } else { None };
        let mut range = defined.unwrap_or_else(|| ConstantRange::full(width));
        if let Some(declared) = self.declared_range(value) {
            range = range.intersect_preferring(&declared, prefer);
        }
        self.each_condition(value, |test, outcome| {
            if let Some(learnt) = self.range_from_test(value, test, outcome) {
                range = range.intersect_preferring(&learnt, prefer);
            }
        });
        if range.is_empty() { ConstantRange::full(width) } else { range }
    }

    pub(super) fn defined_range(&self, value: Value, signed: bool, width: u32, depth: u32) -> Option<ConstantRange> {
        use BinaryOp::*;
        let of = |operand, signed| self.range_within(operand, signed, depth + 1);
        let no_wrap = self.no_wrap(value);
        self.note_operands(value);
        if let Some((predicate, a, b)) = as_min_max(self.body, value)
            .filter(|&(_, a, b)| self.body.op(value) != Op::Select || self.same(a, a) && self.same(b, b))
        {
            let signed = predicate.is_signed();
            let (a, b) = (of(a, signed), of(b, signed));
            return Some(if predicate.is_less() { a.minimum(&b, signed) } else { a.maximum(&b, signed) });
        }
        Some(match self.body.def(value) {
            (Op::Binary(op), &[a, b]) => match op {
                Add | Sub | Mul => {
                    let is_useful = |range: &ConstantRange| !range.is_full() || no_wrap != hone_num::NoWrap::NONE;
                    let (b, a) = (Some(of(b, signed)).filter(is_useful)?, Some(of(a, signed)).filter(is_useful)?);
                    match op {
                        _ if a.is_full() && b.is_full() => return None,
                        Add => a.add(&b, no_wrap),
                        Sub => a.sub(&b, no_wrap),
                        _ => a.mul(&b, no_wrap),
                    }
                }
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
                And => ConstantRange::inclusive(ApInt::zero(width), self.int(b)?),
                Or if self.has(value, Flags::DISJOINT)
                    && let Some(offset) = self.int(b) =>
                {
                    of(a, signed).offset(&offset).intersect(&ConstantRange::inclusive(offset, ApInt::all_ones(width)))
                }
                Or => ConstantRange::inclusive(self.int(b)?, ApInt::all_ones(width)),
                Xor if self.ctx.is_all_ones(b) => of(a, signed).not(),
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
            // A phi seldom has a range that its bits do not tell.
            (Op::Phi, inputs) if depth > FIRST_DEPTH || !inputs.iter().any(|input| input.is_const()) => return None,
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

    fn shift_range(&self, op: BinaryOp, shift: Value, shifted: &ConstantRange, amount: ConstantRange) -> ConstantRange {
        // The flags bound how far a constant can move, and its results then run in one direction.
        if let Some(constant) = shifted.as_single().filter(|constant| !constant.is_zero()) {
            let limits = [
                (Flags::NUW, constant.leading_zeros()),
                (Flags::NSW, constant.sign_bits() - 1),
                (Flags::EXACT, constant.trailing_zeros()),
            ];
            if let Some(limit) = limits.into_iter().filter(|limit| self.has(shift, limit.0)).map(|limit| limit.1).min()
            {
                let [near, far] = [amount.min(false), amount.max(false)].map(|bits| match (op, bits.limited(limit)) {
                    (BinaryOp::Shl, bits) => constant.shl(bits),
                    (BinaryOp::LShr, bits) => constant.lshr(bits),
                    (_, bits) => constant.ashr(bits),
                });
                return ConstantRange::inclusive(near.umin(&far), near.umax(&far));
            }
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
        let facts = self.fact(b).and_then(|right| Some((self.fact(a)?, right)));
        let by_range = match &facts {
            Some((left, right)) => left.overflow(op, right, signed),
            None => self.range(a, signed).overflow(op, &self.range(b, signed), signed),
        };
        // The signed bounds of a fact hold all that its sign bits tell.
        let sign_bits = |value: Value| if facts.is_some() { 1 } else { self.sign_bits(value) };
        let is_safe = by_range == Overflow::Maybe
            && match (op, signed) {
                (WrappingOp::Sub, false) => !b.is_const() && self.ordered(IntPredicate::Uge, a, b) == Some(true),
                (WrappingOp::Add | WrappingOp::Sub, true) => {
                    let is_remainder =
                        || self.body.matches(b, Op::Binary(BinaryOp::SRem)).is_some_and(|[x, _]| self.same(x, a));
                    sign_bits(b) > 1 && sign_bits(a) > 1 || op == WrappingOp::Sub && is_remainder()
                }
                (WrappingOp::Mul, true) => sign_bits(a) + sign_bits(b) > self.width(a) + 1,
                (WrappingOp::Shl, true) => self.range(b, false).max(false).limited(u32::MAX) < sign_bits(a),
                _ => false,
            };
        if is_safe { Overflow::Never } else { by_range }
    }
}
