//! Checked and fixed-point arithmetic with a zero or a one.

use hone_ir::{Intrinsic, Value};

use crate::{Expr, Simplifier};

/// `x - x` and `x * 0` are zero and do not overflow.
///
/// ```llvm
/// usub.with.overflow(%x, %x)  =>  {0, false}
/// ```
pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let is_zero = |value| s.int(value).is_some_and(|int| int.is_zero());
    let vanishes = match (e.intrinsic?, e.operands) {
        (Intrinsic::UsubWithOverflow | Intrinsic::SsubWithOverflow, &[a, b, _]) => a == b,
        (Intrinsic::UmulWithOverflow | Intrinsic::SmulWithOverflow, &[a, b, _]) => is_zero(a) || is_zero(b),
        _ => false,
    };
    vanishes.then(|| s.ctx.zero(e.ty).into())
}

/// A fixed-point product by zero or one.
///
/// ```llvm
/// smul.fix(%x, 4, 2)  =>  %x  ; 4 is 1.0 at a scale of 2
/// ```
pub(crate) fn simplify_fixed_point(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let (Intrinsic::SmulFix | Intrinsic::SmulFixSat, &[a, b, scale, _]) = (e.intrinsic?, e.operands) else {
        return None;
    };
    let (x, factor) = s.int(b).map(|factor| (a, factor)).or_else(|| Some((b, s.int(a)?)))?;
    let is_one = factor.is_positive() && factor.exact_log2().map(u64::from) == s.ctx.as_u64(scale);
    if factor.is_zero() { Some(s.ctx.zero(e.ty).into()) } else { is_one.then_some(x) }
}
