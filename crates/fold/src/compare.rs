//! Comparisons of numbers and of addresses.

use hone_ir::{CastOp, Const, ConstKind, Flags, FloatPredicate, IntPredicate, Op, Type};

use crate::lane::Lane;
use crate::{Address, Folder, require};

impl Folder<'_> {
    pub fn icmp(&self, predicate: IntPredicate, flags: Flags, a: Const, b: Const) -> Option<Const> {
        let ctx = self.ctx;
        self.by_lane(ctx.with_scalar(self.ty(a), Type::I1), &[a, b], &|ty, lanes| {
            let (a, b) = (lanes[0], lanes[1]);
            Some(match (self.lane(a), self.lane(b)) {
                (Some(Lane::Int(a)), Some(Lane::Int(b))) => {
                    let mixed = self.enforced(flags).contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative();
                    if mixed { ctx.poison(ty) } else { Const::bool(predicate.evaluate(&a, &b)) }
                }
                (Some(Lane::Poison), _) | (_, Some(Lane::Poison)) => ctx.poison(ty),
                (Some(Lane::Undef), _) | (_, Some(Lane::Undef)) if predicate.is_equality() || a == b => ctx.undef(ty),
                (Some(Lane::Undef), _) | (_, Some(Lane::Undef)) => Const::bool(predicate.is_true_when_equal()),
                _ => Const::bool(self.compare_symbolic(predicate, a, b)?),
            })
        })
    }

    pub fn fcmp(&self, predicate: FloatPredicate, flags: Flags, a: Const, b: Const) -> Option<Const> {
        let ctx = self.ctx;
        let ty = ctx.with_scalar(self.ty(a), Type::I1);
        if matches!(predicate, FloatPredicate::True | FloatPredicate::False) {
            return Some(ctx.bool(ty, predicate == FloatPredicate::True));
        }
        self.by_lane(ty, &[a, b], &|ty, lanes| {
            let is_poison = |lane: &Lane| *lane == Lane::Poison || self.violates(flags, lane);
            Some(match [lanes[0], lanes[1]].map(|lane| self.lane(lane)) {
                sides if sides.iter().flatten().any(is_poison) => ctx.poison(ty),
                [Some(Lane::Undef), _] | [_, Some(Lane::Undef)] => Const::bool(predicate.is_true_when_nan()),
                [Some(Lane::Float(a)), Some(Lane::Float(b))] => {
                    let inputs = self.env.denormals(a.format()).inputs;
                    Const::bool(predicate.evaluate(inputs.flush(a)?, inputs.flush(b)?))
                }
                _ if lanes[0] == lanes[1] && predicate.is_true_when_equal() == predicate.is_true_when_nan() => {
                    Const::bool(predicate.is_true_when_equal())
                }
                _ => return None,
            })
        })
    }

    /// Of scalars of which at least one is an address or an expression.
    fn compare_symbolic(&self, predicate: IntPredicate, a: Const, b: Const) -> Option<bool> {
        if a == b {
            return Some(predicate.is_true_when_equal());
        }
        if self.ctx.is_zero(a) {
            return self.compare_symbolic(predicate.swapped(), b, a);
        }
        if self.ctx.is_zero(b) && matches!(predicate, IntPredicate::Uge | IntPredicate::Ult) {
            return Some(predicate == IntPredicate::Uge);
        }
        if !self.ty(a).is_pointer() {
            let whole_pointer = |integer: Const| {
                let pointer = self.operand_of(Op::Cast(CastOp::PtrToInt), integer)?;
                (self.pointer_width(self.ty(pointer)) == self.ty(integer).int_width()).then_some(pointer)
            };
            let a = whole_pointer(a)?;
            let b = if self.ctx.is_zero(b) { self.ctx.zero(self.ty(a)) } else { whole_pointer(b)? };
            require(self.ty(a) == self.ty(b))?;
            return self.compare_symbolic(predicate, a, b);
        }
        if predicate.is_equality() {
            let [left, right] = [a, b].map(|pointer| self.address_through_integers(pointer));
            if left.0 == right.0 {
                return Some(predicate.evaluate(&left.1, &right.1));
            }
        }
        let (left, right) = (self.address(a), self.address(b));
        if left.base == right.base && predicate.is_unsigned() && left.inbounds && right.inbounds {
            return Some(predicate.signed().evaluate(&left.offset, &right.offset));
        }
        if self.has_plain_addresses(self.ty(a))
            && let (Some(a), Some(b)) = (self.integer_of(a), self.integer_of(b))
        {
            return Some(self.ctx.as_int(self.icmp(predicate, Flags::NONE, a, b)?)?.is_one());
        }
        let fact = if self.ctx.is_zero(b) {
            (left.inbounds && self.is_never_null(left.base)).then_some(IntPredicate::Ugt)
        } else {
            self.are_distinct(&left, &right).then_some(IntPredicate::Ne)
        };
        fact?.implies(predicate)
    }

    /// Whether two addresses lie inside objects that cannot overlap.
    fn are_distinct(&self, a: &Address, b: &Address) -> bool {
        let is_inside = |address: &Address| {
            let size = self.ctx.as_global(address.base).and_then(|global| self.exclusive_size(global));
            size.zip(address.offset.to_u64()).is_some_and(|(size, offset)| offset < size)
        };
        let label_in = |address: &Address| match self.ctx.const_kind(address.base) {
            ConstKind::BlockAddress { function, .. } if address.offset.is_zero() => Some(function),
            _ => None,
        };
        match (label_in(a), label_in(b)) {
            (Some(first), Some(second)) => first != second,
            (Some(_), None) => is_inside(b),
            (None, Some(_)) => is_inside(a),
            (None, None) => a.base != b.base && is_inside(a) && is_inside(b),
        }
    }
}
