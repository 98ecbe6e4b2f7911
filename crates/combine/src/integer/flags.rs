//! Flags and results that follow from what is known of the operands.

use hone_edit::Function;
use hone_ir::{BinaryOp, Flags, Inst, Intrinsic, Op, Value};
use hone_num::{Overflow, WrappingOp};

use crate::{Expr, Simplifier};

pub(super) fn wrapping(op: BinaryOp) -> Option<WrappingOp> {
    match op {
        BinaryOp::Add => Some(WrappingOp::Add),
        BinaryOp::Sub => Some(WrappingOp::Sub),
        BinaryOp::Mul => Some(WrappingOp::Mul),
        _ => None,
    }
}

pub(crate) fn infer(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    let (facts, old) = (f.facts_at(inst), f.body.flags(inst));
    let is_unknown = |value: Value| facts.fact(value).is_some_and(|fact| fact.is_unknown());
    if old == Op::Binary(op).allowed_flags() || op == BinaryOp::Add && (is_unknown(a) || is_unknown(b)) {
        return None;
    }
    let mut flags = old;
    let mut add_if = |flag: Flags, holds: &dyn Fn() -> bool| {
        flags |= if !old.contains(flag) && holds() { flag } else { Flags::NONE }
    };
    if let Some(op) = wrapping(op) {
        add_if(Flags::NSW, &|| facts.overflow(op, a, b, true) == Overflow::Never);
        add_if(Flags::NUW, &|| {
            let is_signed_sum = op != WrappingOp::Sub && old.contains(Flags::NSW);
            facts.overflow(op, a, b, false) == Overflow::Never
                || is_signed_sum && facts.is_non_negative(b) && facts.is_non_negative(a)
        });
    } else {
        let bits = facts.known_bits(a);
        let most = facts.known_bits(b).max(false).limited(bits.width() - 1);
        if op == BinaryOp::Shl {
            add_if(Flags::NUW, &|| most <= bits.min_leading_zeros());
            add_if(Flags::NSW, &|| most < bits.min_sign_bits() || most < facts.sign_bits(a));
        } else {
            let undoes_shl = || {
                f.body.matches(a, Op::Binary(BinaryOp::Shl)).is_some_and(|[_, amount]| amount == b)
                    && facts.is_not_undef(b)
            };
            add_if(Flags::EXACT, &|| most <= bits.min_trailing_zeros() || undoes_shl());
        }
    }
    (flags != old).then(|| {
        f.body.set_flags(inst, flags);
        inst.into()
    })
}

/// A shift whose amount is too large or zero by its known bits, or that cannot keep its promise.
pub(crate) fn simplify_shift(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[a, b] = e.operands else { return None };
    let (amount, poison) = (s.facts.known_bits(b), || s.ctx.poison(e.ty).into());
    let (width, least) = (amount.width(), amount.min(false));
    let Some(least) = least.shift_amount() else { return Some(poison()) };
    if amount.min_trailing_zeros() >= width.next_power_of_two().ilog2() {
        return Some(a);
    }
    let breaks_promise = || {
        let bits = s.facts.known_bits(a);
        let changes_sign = bits
            .sign()
            .is_some_and(|negative| (if negative { &bits.zero } else { &bits.one }).leading_zeros() <= least);
        e.flags.contains(Flags::NSW) && changes_sign
            || e.flags.contains(Flags::EXACT) && bits.max_trailing_zeros() < least
    };
    (least > 0 && e.flags.intersects(Flags::NSW | Flags::EXACT) && breaks_promise()).then(poison)
}

/// A count or a quotient that can have only one value.
pub(crate) fn simplify_to_constant(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    use Intrinsic::*;
    if e.intrinsic.is_some_and(|call| {
        !matches!(call, Ctlz | Cttz | Ctpop | Abs | UaddSat | UsubSat | SaddSat | SsubSat | Fshl | Fshr)
    }) {
        return None;
    }
    let range = s.facts.range(e.inst?.into(), false);
    range.as_single().map(|only| s.ctx.int(e.ty, only).into())
}
