//! Comparisons and differences of pointers that are constants.

use hone_analysis::pattern::as_not;
use hone_edit::require;
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, IntPredicate, Intrinsic, Op, Value};

use super::address::{as_address, returned_argument};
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
    require(predicate.is_equality())?;
    let placed = |pointer: Value| {
        let (object, offset) = memory.strip_offset(returned_argument(s.f, pointer).unwrap_or(pointer));
        let is_lasting = object
            .as_inst()
            .is_none_or(|inst| matches!(s.body.op(inst), Op::Alloca { .. }) && s.body.block_of(inst) == s.body.entry());
        // Whichever definition of a variable the linker takes, it does not start on the stack.
        let least = || s.ctx.as_global(object).and_then(|id| s.f.module[id].as_variable()?.initializer).map(|_| 1);
        let size = is_lasting.then(|| memory.object_size(object).or_else(least))?.filter(|&size| size > 0)?;
        Some((object, i128::from(offset), i128::from(size)))
    };
    let ((a, from_a, size_a), (b, from_b, size_b)) = (placed(a)?, placed(b)?);
    // Equal addresses would have one object start inside the other. One may end where the other begins.
    require((1 - size_b..size_a).contains(&(from_a - from_b)))?;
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

/// A step that takes away the address of its base leaves a number.
///
/// ```llvm
/// ptrtoint (getelementptr i8, %p, (sub %x, (ptrtoint %p)))  =>  %x
/// ```
pub(crate) fn simplify_address(s: &Simplifier, e: &Expr) -> Option<Value> {
    let pointer = e.operands[0];
    require(matches!(e.op, Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr)))?;
    let index = *s.body.operands(pointer).last()?;
    let (start, subtracted) = match s.body.def(index) {
        (Op::Binary(BinaryOp::Sub), &[start, subtracted]) => (start, subtracted),
        _ => as_not(s.body, index).map(|subtracted| (s.ctx.all_ones(s.body.ty(index)).into(), subtracted))?,
    };
    let (base, terms) = (as_address(s.f, subtracted)?, s.f.memory().gep_terms(pointer)?);
    require(terms.scaled[..] == [(index, 1)] && s.body.ty(index) == e.ty && s.body.ty(base) == s.body.ty(pointer))?;
    let [ours, theirs] = Path::pair(s.f, terms.base, base)?;
    let offset = ours.constant()?.wrapping_sub(theirs.constant()?).wrapping_add(terms.offset);
    s.deeper()?.binary(BinaryOp::Add, Flags::NONE, start, s.ctx.sint(e.ty, offset).into())
}
