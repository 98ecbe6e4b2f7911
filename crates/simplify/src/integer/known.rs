//! Results that follow from what is known of the operands.

use hone_edit::require;
use hone_ir::{Flags, Intrinsic, Value};

use crate::{Expr, Simplifier};

/// A shift whose amount is too large or zero by its known bits, or that cannot keep its promise.
///
/// ```llvm
/// shl i8 %x, (or %y, 8)     =>  poison
/// shl i8 %x, (and %y, -8)   =>  %x      ; any amount but 0 gives poison
/// lshr exact (or %x, 1), 2  =>  poison
/// ```
pub(crate) fn simplify_shift(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let &[a, b] = e.operands else { return None };
    let poison = || s.ctx.poison(e.ty).into();
    let amount = s.facts.known_bits(b);
    let width = amount.width();
    let Some(least) = amount.min(false).shift_amount() else { return Some(poison()) };
    if amount.min_trailing_zeros() >= width.next_power_of_two().ilog2() {
        return Some(a);
    }
    let breaks_promise = || {
        let bits = s.facts.known_bits(a);
        let changes_sign = bits.sign().is_some_and(|negative| {
            let unlike_sign = if negative { &bits.zero } else { &bits.one };
            unlike_sign.leading_zeros() <= least
        });
        e.flags.contains(Flags::NSW) && changes_sign
            || e.flags.contains(Flags::EXACT) && bits.max_trailing_zeros() < least
    };
    (least > 0 && e.flags.intersects(Flags::NSW | Flags::EXACT) && breaks_promise()).then(poison)
}

/// A count or a quotient that can have only one value.
///
/// ```llvm
/// cttz(or %x, 1)  =>  0
/// ```
pub(crate) fn simplify_to_constant(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    use Intrinsic::*;
    let has_narrow_range =
        |call| matches!(call, Ctlz | Cttz | Ctpop | Abs | UaddSat | UsubSat | SaddSat | SsubSat | Fshl | Fshr | Vscale);
    require(e.intrinsic.is_none_or(has_narrow_range))?;
    let range = s.facts.range(e.inst?.into(), false);
    range.as_single().map(|only| s.ctx.int(e.ty, only).into())
}
