//! Comparisons and differences of pointers that are constants.

use hone_edit::require;
use hone_ir::{ApInt, Const, IntPredicate, Intrinsic, Op, Value};

use super::path::{Path, offset_predicate, subtracted_pointers};
use crate::{Expr, Simplifier};

const MAX_USERS: usize = 64;

/// Pointers at constant offsets from one base, or inside two objects.
///
/// ```llvm
/// icmp ult (getelementptr nuw i8, %p, 4), (getelementptr nuw i8, %p, 8)  =>  true
/// icmp eq (alloca i32), @global                                          =>  false
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = (e.op, e.operands) else { return None };
    let ty = Some(s.body.ty(a)).filter(|ty| ty.is_pointer())?;
    require(!s.ctx.is_zero(b))?;
    let (memory, width) = (s.f.memory(), s.f.layout.index_bits(ty));
    if let Some(paths) = Path::pair(s.f, a, b) {
        let [left, right] = paths.each_ref().map(|path| path.constant().map(|offset| ApInt::from_i64(width, offset)));
        let (left, right) = (left?, right?);
        let predicate = if left == right { predicate } else { offset_predicate(predicate, &paths)? };
        return Some(Const::bool(predicate.evaluate(&left, &right)).into());
    }
    // Two objects that are both there do not overlap, but one may end where the other begins.
    let inside = |pointer: Value| {
        let (object, offset) = memory.strip_offset(pointer);
        let is_lasting = object
            .as_inst()
            .is_none_or(|inst| matches!(s.body.op(inst), Op::Alloca { .. }) && s.body.block_of(inst) == s.body.entry());
        (is_lasting && u64::try_from(offset).ok()? < memory.object_size(object)?).then_some(object)
    };
    require(predicate.is_equality())?;
    let (a, b) = (inside(a)?, inside(b)?);
    // Slots with lifetimes may share their place.
    let may_have_lifetime = |object: Value| {
        let mut users = s.body.users(object);
        users.by_ref().take(MAX_USERS).any(|user| s.body.intrinsic(user) == Some(Intrinsic::LifetimeStart))
            || users.next().is_some()
    };
    require(a != b && !(a.is_const() && b.is_const()) && !(may_have_lifetime(a) && may_have_lifetime(b)))?;
    Some(Const::bool(predicate == IntPredicate::Ne).into())
}

/// ```llvm
/// sub (ptrtoint (getelementptr i8, %p, 12)), (ptrtoint %p)  =>  12
/// ```
pub(crate) fn simplify_difference(s: &Simplifier, e: &Expr) -> Option<Value> {
    let [a, b] = subtracted_pointers(s.f, e.operands)?;
    Some(s.ctx.sint(e.ty, a.constant()?.wrapping_sub(b.constant()?)).into())
}
