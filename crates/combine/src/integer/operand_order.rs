//! The canonical order of operands that commute.

use hone_edit::{Function, require};
use hone_ir::{Inst, Intrinsic, Value};
use hone_simplify::commuted;

/// ```llvm
/// add 1, %x       =>  add %x, 1
/// icmp ult 1, %x  =>  icmp ugt %x, 1
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, &[a, b, ..]) = f.body.def(inst) else { return None };
    if !a.is_const() || b.is_const() {
        return None;
    }
    require(f.body.intrinsic(inst).is_some_and(Intrinsic::is_commutative) || commuted(op).is_some())?;
    f.commute(inst);
    Some(inst.into())
}
