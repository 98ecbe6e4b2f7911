//! Comparisons and differences of pointers whose results are constants.

use hone_analysis::pattern::as_not;
use hone_edit::require;
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, IntPredicate, Intrinsic, Op, Value};

use super::address::{as_address, returned_argument};
use super::path::{Path, offset_predicate, subtracted_pointers};
use crate::{Expr, Simplifier};

/// A slot with more users is taken to have lifetime markers.
const MAX_USERS: usize = 64;

/// Pointers at constant offsets from one base, or inside two objects.
///
/// ```llvm
/// icmp ult (getelementptr nuw i8, %p, 4), (getelementptr nuw i8, %p, 8)  =>  true
/// icmp eq (alloca i32), @global                                          =>  false
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = (e.op, e.operands) else { return None };
    let ty = s.body.ty(a);
    require(ty.is_pointer() && !s.ctx.is_zero(b))?;
    let width = s.f.layout.index_bits(ty);
    if let Some(paths) = Path::pair(s.f, a, b) {
        let [left, right] = paths.each_ref().map(|path| path.constant().map(|offset| ApInt::from_i64(width, offset)));
        let (left, right) = (left?, right?);
        let predicate = if left == right { predicate } else { offset_predicate(predicate, &paths)? };
        return Some(Const::bool(predicate.evaluate(&left, &right)).into());
    }
    require(predicate.is_equality())?;
    let (a, b) = (Place::of(s, a)?, Place::of(s, b)?);
    // Equal addresses would have one object start inside the other. One may end where the other begins.
    require((1 - b.size..a.size).contains(&(a.offset - b.offset)))?;
    require(a.object != b.object && !(a.object.is_const() && b.object.is_const()))?;
    // Slots with lifetimes may share their place.
    require(!(may_have_lifetime(s, a.object) && may_have_lifetime(s, b.object)))?;
    Some(Const::bool(predicate == IntPredicate::Ne).into())
}

/// A constant offset from an object that lasts as long as the function runs.
struct Place {
    object: Value,
    offset: i128,
    /// The least that the object can have.
    size: i128,
}

impl Place {
    fn of(s: &Simplifier, pointer: Value) -> Option<Place> {
        let memory = s.f.memory();
        let (object, offset) = memory.strip_offset(returned_argument(s.f, pointer).unwrap_or(pointer));
        let is_static = |inst| matches!(s.body.op(inst), Op::Alloca { .. }) && s.body.block_of(inst) == s.body.entry();
        require(object.as_inst().is_none_or(is_static))?;
        // Whichever definition of a variable the linker takes, it does not start on the stack.
        let least = || s.ctx.as_global(object).and_then(|id| s.f.module[id].as_variable()?.initializer).map(|_| 1);
        let size = memory.object_size(object).or_else(least)?;
        (size > 0).then_some(Place { object, offset: offset.into(), size: size.into() })
    }
}

fn may_have_lifetime(s: &Simplifier, object: Value) -> bool {
    let mut users = s.body.users(object);
    let is_start = |user| s.body.intrinsic(user) == Some(Intrinsic::LifetimeStart);
    users.by_ref().take(MAX_USERS).any(is_start) || users.next().is_some()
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
    let base = as_address(s.f, subtracted)?;
    let terms = s.f.memory().gep_terms(pointer)?;
    require(terms.scaled[..] == [(index, 1)] && s.body.ty(index) == e.ty && s.body.ty(base) == s.body.ty(pointer))?;
    let [ours, theirs] = Path::pair(s.f, terms.base, base)?;
    let offset = ours.constant()?.wrapping_sub(theirs.constant()?).wrapping_add(terms.offset);
    s.deeper()?.binary(BinaryOp::Add, Flags::NONE, start, s.ctx.sint(e.ty, offset).into())
}
