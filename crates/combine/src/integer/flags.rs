//! Flags that follow from what is known of the operands.

use hone_edit::{Function, require};
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};
use hone_num::{Overflow, WrappingOp};
use hone_simplify::integer::wrapping;

/// ```llvm
/// add (zext i8 %x to i32), 1  =>  add nuw nsw (zext i8 %x to i32), 1
/// lshr (and %x, -4), 2        =>  lshr exact (and %x, -4), 2
/// ```
pub(crate) fn infer(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    let (facts, old) = (f.facts_at(inst), f.body.flags(inst));
    let is_unknown = |value: Value| facts.fact(value).is_some_and(|fact| fact.is_unknown());
    if old == Op::Binary(op).allowed_flags() || op == BinaryOp::Add && (is_unknown(a) || is_unknown(b)) {
        return None;
    }
    let mut flags = old;
    let mut add_if = |flag: Flags, holds: &dyn Fn() -> bool| {
        if !old.contains(flag) && holds() {
            flags |= flag;
        }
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
    require(flags != old)?;
    f.body.set_flags(inst, flags);
    Some(inst.into())
}
