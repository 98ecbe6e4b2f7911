//! Regroups operations so that their invariant operands meet before the loop.

use hone_analysis::pattern::{as_icmp, as_logic};
use hone_edit::{Builder, require};
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Intrinsic, Op, Position, Value};
use hone_num::{Float, Overflow, WrappingOp};
use smallvec::SmallVec;

use super::Mover;

/// How many users of a sum are searched for an address.
const MAX_USERS: usize = 4;

impl<'a> Mover<'_, 'a> {
    /// Succeeds if the instruction was replaced.
    #[inline]
    pub(super) fn reassociate(&mut self, inst: Inst) -> Option<()> {
        let value = match self.f.body.op(inst) {
            Op::Binary(BinaryOp::FDiv) => self.multiply_by_reciprocal(inst),
            Op::Binary(op) => self.merge_bounds(inst).or_else(|| self.regroup_operands(inst, op)),
            Op::Select => self.merge_bounds(inst),
            Op::ICmp(_) => self.move_term_across_comparison(inst),
            Op::Gep(_) => self.swap_offsets(inst),
            _ => None,
        }?;
        let operands = SmallVec::<[Value; 4]>::from_slice(self.f.body.operands(inst));
        self.f.body.replace(inst, value);
        operands.into_iter().for_each(|operand| _ = self.f.erase_if_dead(operand));
        Some(())
    }

    fn before_loop(&mut self) -> Builder<'_, 'a> {
        self.f.at(Position::Before(self.entry))
    }

    /// The operand that varies, the one that does not, and whether they stand the other way round.
    #[inline]
    fn split(&self, a: Value, b: Value) -> Option<(Value, Value, bool)> {
        match (self.is_invariant(a), self.is_invariant(b)) {
            (false, true) => Some((a, b, false)),
            (true, false) => Some((b, a, true)),
            _ => None,
        }
    }

    /// An ordering comparison of a varying integer with an invariant one.
    fn as_bound(&self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        let (predicate, a, b) = as_icmp(self.f.body, value).filter(|compare| !compare.0.is_equality())?;
        let (varying, bound, is_swapped) = self.split(a, b).filter(|_| self.f.body.ty(a).is_int())?;
        Some((if is_swapped { predicate.swapped() } else { predicate }, varying, bound))
    }

    /// `x < a && x < b` is `x < min(a, b)`.
    fn merge_bounds(&mut self, inst: Inst) -> Option<Value> {
        let logic = as_logic(self.f.body, inst.into())?;
        let bound = |value: Value| self.f.body.has_one_use(value).then(|| self.as_bound(value)).flatten();
        let ((predicate, varying, first), (other, same, mut second)) = (bound(logic.first)?, bound(logic.second)?);
        require((predicate, varying) == (other, same))?;
        let intrinsic = match (predicate.is_signed(), predicate.is_less() == logic.is_and) {
            (true, true) => Intrinsic::Smin,
            (true, false) => Intrinsic::Smax,
            (false, true) => Intrinsic::Umin,
            (false, false) => Intrinsic::Umax,
        };
        let mut builder = self.before_loop();
        if logic.is_select {
            second = builder.freeze(second);
        }
        let merged = builder.intrinsic(intrinsic, builder.ty(first), Flags::NONE, &[first, second]);
        Some(self.f.before(inst).icmp(predicate, varying, merged))
    }

    /// `(x + a) + b` is `x + (a + b)`.
    fn regroup_operands(&mut self, inst: Inst, op: BinaryOp) -> Option<Value> {
        let body = &*self.f.body;
        let [a, b] = body.matches(inst, Op::Binary(op)).filter(|_| op.is_commutative())?;
        let (inner, second, _) = self.split(a, b)?;
        let [a, b] = body.matches(inner, Op::Binary(op)).filter(|_| body.has_one_use(inner))?;
        let (varying, first, _) = self.split(a, b)?;
        let common = body.flags(inst) & body.flags(inner);
        let flags = match op {
            BinaryOp::FAdd | BinaryOp::FMul => {
                common.contains(Flags::REASSOC | Flags::NSZ).then_some(common - Flags::POISON_GENERATING)?
            }
            BinaryOp::Add => common & Flags::NUW,
            _ => common & Flags::DISJOINT,
        };
        // A constant costs nothing where it is, and may yet fold into an address.
        require(op != BinaryOp::Add || first.is_const() || !second.is_const() || !self.feeds_address(inst))?;
        let merged = self.before_loop().binary(op, flags, first, second);
        Some(self.f.before(inst).binary(op, flags, varying, merged))
    }

    /// `x / a` is `x * (1 / a)`, if the division allows that.
    fn multiply_by_reciprocal(&mut self, inst: Inst) -> Option<Value> {
        let (body, ty) = (&*self.f.body, self.f.body.ty(inst));
        let [varying, divisor] = body.matches(inst, Op::Binary(BinaryOp::FDiv))?;
        let pays = !self.is_invariant(varying) && self.is_invariant(divisor) && !divisor.is_const();
        require(pays && body.flags(inst).contains(Flags::ARCP) && !self.f.env.strict)?;
        // The reciprocal may overflow where the quotient did not, and the product may then be a NaN.
        let flags = body.flags(inst) - Flags::POISON_GENERATING;
        let one = self.f.ctx.float(ty, Float::one(self.f.ctx.float_format(ty)?));
        // With `reassoc`, the combiner would put the division back.
        let reciprocal = self.before_loop().binary(BinaryOp::FDiv, flags - Flags::REASSOC, one, divisor);
        Some(self.f.before(inst).binary(BinaryOp::FMul, flags, varying, reciprocal))
    }

    fn feeds_address(&self, inst: Inst) -> bool {
        self.f.body.users(inst).take(MAX_USERS).any(|user| matches!(self.f.body.op(user), Op::Gep(_) | Op::Cast(_)))
    }

    /// `x + a < b` is `x < b - a`, if nothing wraps.
    fn move_term_across_comparison(&mut self, inst: Inst) -> Option<Value> {
        let body = &*self.f.body;
        let (predicate, sum, bound) = self.as_bound(inst.into())?;
        let (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) = body.def(sum) else { return None };
        let no_wrap = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
        let (varying, term, is_first) =
            self.split(a, b).filter(|_| body.has_one_use(sum) && body.flags(sum).contains(no_wrap))?;
        let (predicate, undoing, a, b) = match (op, is_first) {
            (BinaryOp::Add, _) => (predicate, BinaryOp::Sub, bound, term),
            (_, false) => (predicate, BinaryOp::Add, bound, term),
            (_, true) => (predicate.swapped(), BinaryOp::Sub, term, bound),
        };
        let checked = if undoing == BinaryOp::Add { WrappingOp::Add } else { WrappingOp::Sub };
        require(self.f.facts_at(self.entry).overflow(checked, a, b, predicate.is_signed()) == Overflow::Never)?;
        let moved = self.before_loop().binary(undoing, no_wrap, a, b);
        Some(self.f.before(inst).icmp(predicate, varying, moved))
    }

    /// `(p + x) + a` is `(p + a) + x`.
    fn swap_offsets(&mut self, inst: Inst) -> Option<Value> {
        let body = &*self.f.body;
        let (Op::Gep(outer_type), [inner, fixed @ ..]) = body.def(inst) else { return None };
        let (Op::Gep(inner_type), [base, varying @ ..]) = body.def(*inner) else { return None };
        let pays = body.has_one_use(*inner)
            && body.ty(inst).is_pointer()
            && !fixed.iter().all(|index| index.is_const())
            && !self.is_invariant(*inner)
            && self.is_invariant(*base)
            && fixed.iter().all(|&index| self.is_invariant(index));
        require(pays)?;
        let common = body.flags(inst) & body.flags(*inner);
        let is_forward = common.contains(Flags::NUW)
            || fixed.iter().chain(varying).all(|&index| self.f.facts_at(inst).is_non_negative(index));
        let flags = if is_forward { common } else { Flags::NONE };
        let (base, [fixed, varying]) = (*base, [fixed, varying].map(SmallVec::<[Value; 4]>::from_slice));
        let start = self.before_loop().gep(outer_type, flags, base, &fixed);
        Some(self.f.before(inst).gep(inner_type, flags, start, &varying))
    }
}
