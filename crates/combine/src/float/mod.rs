//! Floating point.

pub(crate) mod classes;
pub(crate) mod compare;
pub(crate) mod intrinsics;
pub(crate) mod linear;
pub(crate) mod logic;
pub(crate) mod magnitude;
pub(crate) mod narrow;
pub(crate) mod negate;
pub(crate) mod select;

use hone_edit::Function;
use hone_ir::{Flags, Intrinsic, Op, Value};

/// The flags of operations that are made by regrouping others, from the flags that all those have. A new intermediate
/// result may overflow where no old one did, and what is computed from it may then be a NaN.
pub(crate) fn regrouped(common: Flags) -> Flags {
    common - Flags::NNAN - Flags::NINF
}

/// The value that has the same magnitude, before a change of sign.
fn magnitude_source(f: &Function, value: Value) -> Value {
    let changes_sign =
        f.body.op(value) == Op::FNeg || matches!(f.body.intrinsic(value), Some(Intrinsic::Fabs | Intrinsic::Copysign));
    if changes_sign { f.body.operand(value, 0) } else { value }
}
