//! Folds of integer arithmetic, logic and selects that take more than a rule.

pub(crate) mod checked;
pub(crate) mod flags;
pub(crate) mod invert;
pub(crate) mod linear;
pub(crate) mod logarithm;
pub(crate) mod negate;
pub(crate) mod operand_order;
pub(crate) mod permute;
pub(crate) mod regroup;
pub(crate) mod select;
pub(crate) mod select_bit;
pub(crate) mod select_hoist;
pub(crate) mod shift;
pub(crate) mod three_way;
pub(crate) mod truth_table;

use hone_ir::{Body, Inst, Value};
use smallvec::SmallVec;

/// `root`, and those of the instructions under it that have no other users.
pub(crate) fn dying_with(body: &Body, root: Inst, inner: &[Value]) -> SmallVec<[Value; 8]> {
    let mut dying: SmallVec<[Value; 8]> = smallvec::smallvec![root.into()];
    loop {
        let before = dying.len();
        for &value in inner {
            if !dying.contains(&value) && body.users(value).all(|user| dying.contains(&user.into())) {
                dying.push(value);
            }
        }
        if dying.len() == before {
            return dying;
        }
    }
}
