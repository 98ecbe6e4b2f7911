//! Comparisons and differences of pointers, in terms of their offsets from one base.

use hone_edit::{Builder, Function, Keep, cfg, require};
use hone_ir::{BinaryOp, CastOp, Const, ConstKind, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_simplify::memory::address::as_address;
use hone_simplify::memory::path::{Path, Step, offset_predicate, subtracted_pointers};
use smallvec::SmallVec;

use super::address::{no_wrap_of, scale};
use crate::flow::with_operand;

/// How many users of an object are searched for a phi or a select, before the costlier question of capture.
const MAX_USERS: usize = 32;

/// The strides of the variable indices that would be scaled a second time, since their step has other users.
fn shared_strides<'a>(path: &'a Path, f: &'a Function) -> impl Iterator<Item = u64> + 'a {
    let shared = path.steps.iter().skip_while(|step| f.body.has_one_use(step.end));
    shared.flat_map(|step| &step.terms.scaled).map(|&(_, stride)| stride)
}

/// Builds the number of bytes that a path covers.
pub(super) fn build_offset(path: &Path, b: &mut Builder, ty: Type) -> Value {
    let ctx = b.function.ctx;
    let mut sum = None;
    for Step { terms, .. } in path.steps.iter().rev() {
        // `nusw` speaks of the sums in the order of the indices, which the terms do not keep.
        let is_ordered = terms.scaled.len() + usize::from(terms.offset != 0) <= 1;
        let flags = no_wrap_of(if is_ordered { path.flags() } else { path.flags() & Flags::NUW });
        let mut add = |b: &mut Builder, part: Value| {
            sum = Some(sum.map_or(part, |sum| b.binary(BinaryOp::Add, flags, sum, part)))
        };
        for &(index, stride) in &terms.scaled {
            let index = b.resize(index, ctx.with_scalar(b.ty(index), ctx.scalar(ty)), true);
            let bytes = scale(b, index, stride, terms.flags);
            let bytes = if b.ty(bytes) == ty { bytes } else { b.splat(bytes, ty) };
            add(b, bytes);
        }
        if terms.offset != 0 {
            add(b, ctx.sint(ty, terms.offset).into());
        }
    }
    sum.unwrap_or_else(|| ctx.zero(ty).into())
}

/// Whether working with the offsets of two paths repeats little of the work that stays.
fn is_cheap(f: &Function, [a, b]: &[Path; 2]) -> bool {
    let (mut left, mut right) = (shared_strides(a, f), shared_strides(b, f));
    let strides = left.next().zip(right.next());
    left.next().is_none() && right.next().is_none() && strides.is_none_or(|(a, b)| a == b)
}

/// Compares what two addresses differ in. An order carries over only if the steps cannot wrap.
///
/// ```llvm
/// icmp ult (getelementptr inbounds i8, %p, %i), (getelementptr inbounds i8, %p, %j)  =>  icmp slt %i, %j
/// icmp eq strip.invariant.group(%p), null                                            =>  icmp eq %p, null
/// ```
pub(crate) fn combine(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = f.body.def(comparison) else { return None };
    if !f.ctx.scalar(f.body.ty(a)).is_pointer() {
        return super::table::compare_entry(f, comparison);
    }
    for (index, side) in [(0, a), (1, b)] {
        if let Some(original) = before_round_trip(f, side) {
            return with_operand(f, comparison, index, original, Keep::SAME_RESULT);
        }
    }
    if predicate.is_equality() && f.ctx.is_zero(b) && !f.memory().null_is_valid(f.body.ty(a)) {
        let keeps_null =
            matches!(f.body.intrinsic(a), Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup));
        let base = keeps_null.then(|| f.body.operand(a, 0)).filter(|&base| f.body.ty(base) == f.body.ty(a));
        if let Some(base) = base {
            return with_operand(f, comparison, 0, base, Keep::NOTHING);
        }
    }
    if let Some(paths) = Path::pair(f, a, b) {
        let predicate = offset_predicate(predicate, &paths).filter(|_| is_cheap(f, &paths))?;
        let ty = f.layout.index_type(f.body.ty(a));
        let builder = &mut f.before(comparison);
        let [left, right] = paths.map(|path| build_offset(&path, builder, ty));
        return Some(builder.icmp(predicate, left, right));
    }
    require(predicate.is_equality())?;
    compare_hidden_object(f, comparison, a).or_else(|| compare_hidden_object(f, comparison, b))
}

/// The operand of a constant expression that is this cast.
fn constant_cast_source(f: &Function, constant: Const, cast: CastOp) -> Option<Value> {
    require(!constant.is_inline())?;
    match f.ctx.const_kind(constant) {
        ConstKind::Expr(expr) if expr.op == Op::Cast(cast) => Some(expr.operands[0].into()),
        _ => None,
    }
}

/// The pointer that has the same address as one that went through an integer.
fn before_round_trip(f: &Function, pointer: Value) -> Option<Value> {
    let [address] = match pointer.as_const() {
        Some(constant) => [constant_cast_source(f, constant, CastOp::IntToPtr)?],
        None => f.body.matches(pointer, Op::Cast(CastOp::IntToPtr))?,
    };
    let (ty, lane) = (f.body.ty(pointer), f.ctx.scalar(f.body.ty(pointer)));
    require(!f.layout.is_non_integral(lane) && f.layout.pointer_bits(lane) == f.layout.index_bits(lane))?;
    as_address(f, address).filter(|&original| f.body.ty(original) == ty)
}

/// Where only its address is taken, a phi needs no round trip through an integer.
///
/// ```llvm
/// ptrtoint (phi [(inttoptr (ptrtoint %p)), %left], [%q, %right])  =>  ptrtoint (phi [%p, %left], [%q, %right])
/// ```
pub(crate) fn address_of_phi(f: &mut Function, cast: Inst) -> Option<Value> {
    let phi =
        as_address(f, cast.into())?.as_inst().filter(|&phi| f.body.op(phi) == Op::Phi && f.body.has_one_use(phi))?;
    let (original, from) = f.body.incoming(phi).find_map(|(value, from)| Some((before_round_trip(f, value)?, from)))?;
    cfg::set_incoming(f.body, phi, from, original);
    Some(cast.into())
}

/// Whether a pointer that is derived from an object lies in it or at its end, or is poison.
fn is_within(f: &Function, pointer: Value, object: Value) -> bool {
    let memory = f.memory();
    let path = Path::to(f, pointer);
    let starts_there = path.base().unwrap_or(pointer) == object;
    let fits = || Some(u64::try_from(path.constant()?).ok()? <= memory.object_size(object)?);
    starts_there && (path.flags().contains(Flags::INBOUNDS) || fits() == Some(true))
}

/// Whether a comparison sees one value of `other` for each object. In a loop it could try every address there is.
fn is_one_address(f: &Function, other: Value, comparison: Inst, object: Value) -> bool {
    let is_set_once = |inst: Inst| {
        let block = f.body.block_of(inst);
        block == f.body.entry() || object.as_inst().is_some_and(|object| f.body.block_of(object) == block)
    };
    let is_last = f.body.successors(f.body.block_of(comparison)).next().is_none();
    is_last || is_set_once(comparison) || f.memory().strip_offset(other).0.as_inst().is_none_or(is_set_once)
}

/// Where nothing but comparisons can learn the address of an object, it can be taken to lie apart from a few others.
///
/// ```llvm
/// icmp eq (alloca i32), %argument  =>  false
/// ```
///
/// All its comparisons are answered at once, so that they agree.
fn compare_hidden_object(f: &mut Function, comparison: Inst, pointer: Value) -> Option<Value> {
    let memory = f.memory();
    let object = memory.underlying_object(pointer);
    let is_stack = matches!(f.body.op(object), Op::Alloca { .. });
    require(is_stack || pointer == object && memory.allocation(object.as_inst()?).is_some())?;
    require(f.body.users(object).take(MAX_USERS).all(|user| !matches!(f.body.op(user), Op::Phi | Op::Select)))?;
    // An allocation that then goes away is taken to succeed.
    let goes_away = || {
        let family = || object.as_inst().and_then(|call| memory.allocator_family(call));
        let frees =
            |user: Inst| memory.freed_pointer(user) == Some(object) && memory.allocator_family(user) == family();
        let is_idle = |user: Inst| matches!(f.body.op(user), Op::ICmp(_)) || frees(user);
        memory.library_call(object).is_some_and(|name| name != "aligned_alloc") && f.body.users(object).all(is_idle)
    };
    let mut comparisons = SmallVec::<[Inst; 4]>::new();
    let is_foldable = |user: Inst| {
        let (Op::ICmp(predicate), &[a, b]) = f.body.def(user) else { return false };
        let [own, other] = if memory.underlying_object(a) == object { [a, b] } else { [b, a] };
        // What cannot be traced might come from the object itself.
        let origin = memory.underlying_object(other);
        let is_foreign = origin != object && !matches!(f.body.op(origin), Op::Phi | Op::Select | Op::Gep(_));
        comparisons.push(user);
        let is_plain_test = predicate.is_equality() && f.body.ty(user) == Type::I1;
        let is_inside = || memory.underlying_object(own) == object && is_within(f, own, object);
        // An allocation that fails gives null.
        let are_not_both_null = || is_stack || own == object && (f.facts().is_non_zero(other) || goes_away());
        is_plain_test && is_foreign && is_inside() && is_one_address(f, other, user, object) && are_not_both_null()
    };
    require(!memory.is_captured(object, is_foldable) && comparisons.contains(&comparison))?;
    for inst in comparisons {
        f.body.replace_all_uses(inst, Const::bool(f.body.op(inst) == Op::ICmp(IntPredicate::Ne)));
    }
    Some(comparison.into())
}

/// The difference of two addresses with one base is that of their offsets.
///
/// ```llvm
/// sub (ptrtoint (getelementptr i8, %p, %i)), (ptrtoint (getelementptr i8, %p, %j))  =>  sub %i, %j
/// ```
pub(crate) fn difference(f: &mut Function, sub: Inst) -> Option<Value> {
    let Some(paths) = subtracted_pointers(f, f.body.operands(sub)) else { return extended_difference(f, sub) };
    require(is_cheap(f, &paths))?;
    let pointer = paths.iter().find_map(|path| path.steps.first())?.end;
    let (ty, result) = (f.layout.index_type(f.body.ty(pointer)), f.body.ty(sub));
    let shared = paths[0].flags() & paths[1].flags();
    let mut flags = if ty == result { shared & f.body.flags(sub) & Flags::NUW } else { Flags::NONE };
    flags.set(Flags::NSW, shared.contains(Flags::INBOUNDS));
    let b = &mut f.before(sub);
    let [left, right] = paths.map(|path| build_offset(&path, b, ty));
    let distance = b.binary(BinaryOp::Sub, flags, left, right);
    Some(b.resize(distance, result, true))
}

/// The same in a wider type, where no step wraps around the end of memory.
///
/// ```llvm
/// sub (zext (ptrtoint (getelementptr nuw i8, %p, %i))), (zext (ptrtoint %p))  =>  zext %i
/// ```
fn extended_difference(f: &mut Function, sub: Inst) -> Option<Value> {
    let result = f.body.ty(sub);
    let pointer = |value: Value| {
        let pointer = match value.as_const() {
            Some(constant) => constant_cast_source(f, constant, CastOp::PtrToInt)?,
            None => as_address(f, f.body.matches::<1>(value, Op::Cast(CastOp::ZExt))?[0])?,
        };
        let ty = f.body.ty(pointer);
        require(ty.is_pointer() && f.layout.pointer_bits(ty) == f.layout.index_bits(ty))?;
        (f.layout.index_bits(ty) < result.int_width()?).then_some(pointer)
    };
    let (end, start) = (pointer(f.body.operand(sub, 0))?, pointer(f.body.operand(sub, 1))?);
    let paths = Path::pair(f, end, start).filter(|paths| is_cheap(f, paths))?;
    let shared = paths[0].flags() & paths[1].flags();
    let ty = f.layout.index_type(f.body.ty(end));
    require(shared.intersects(Flags::NUW | Flags::NUSW))?;
    let b = &mut f.before(sub);
    let [left, right] = paths.map(|path| {
        let offset = build_offset(&path, b, ty);
        b.resize(offset, result, !shared.contains(Flags::NUW))
    });
    Some(b.binary(BinaryOp::Sub, Flags::NSW, left, right))
}

/// The address of a step from null, or from an integer, is integer arithmetic.
///
/// ```llvm
/// ptrtoint (getelementptr i8, (inttoptr %x), %i)  =>  add %x, %i
/// ```
pub(crate) fn address_as_integer(f: &mut Function, cast: Inst) -> Option<Value> {
    let ty = f.body.ty(cast);
    let pointer = as_address(f, cast.into())?;
    require(f.body.has_one_use(pointer) && f.body.ty(pointer).is_pointer())?;
    let path = Path::to(f, pointer);
    let base = path.base()?;
    require(shared_strides(&path, f).next().is_none())?;
    let start = match f.body.matches(base, Op::Cast(CastOp::IntToPtr)) {
        Some([start]) if f.body.ty(start) == ty && f.body.has_one_use(base) => start,
        Some(_) => return None,
        None => {
            let number = f.folder().cast(CastOp::PtrToInt, Flags::NONE, base.as_const()?, ty)?;
            require(f.ctx.as_int(number).is_some())?;
            number.into()
        }
    };
    let b = &mut f.before(cast);
    let offset = build_offset(&path, b, ty);
    Some(b.binary(BinaryOp::Add, path.flags() & Flags::NUW, start, offset))
}
