//! Comparisons and differences of pointers, in terms of their offsets from one base.

use hone_edit::{Builder, Function, Keep, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_simplify::memory::address::as_address;
use hone_simplify::memory::path::{Path, offset_predicate, subtracted_pointers};
use smallvec::SmallVec;

use super::address::{no_wrap_of, scale};
use crate::flow::with_operand;

/// The longest constant table whose entries are each compared.
const MAX_TABLE: u64 = 1024;

/// The strides of the variable indices that would be scaled a second time, since their step has other users.
fn shared_strides<'a>(path: &'a Path, f: &'a Function) -> impl Iterator<Item = u64> + 'a {
    let shared = path.0.iter().skip_while(|step| f.body.has_one_use(step.0));
    shared.flat_map(|step| &step.1.scaled).map(|term| term.1)
}

/// Builds the number of bytes that a path covers.
fn build_offset(path: &Path, b: &mut Builder, ty: Type) -> Value {
    let (ctx, mut sum) = (b.function.ctx, None);
    for (_, terms) in path.0.iter().rev() {
        let is_ordered = terms.scaled.len() + usize::from(terms.offset != 0) <= 1;
        let flags = no_wrap_of(if is_ordered { path.flags() } else { path.flags() & Flags::NUW });
        let mut add = |b: &mut Builder, part: Value| {
            sum = Some(sum.map_or(part, |sum| b.binary(BinaryOp::Add, flags, sum, part)))
        };
        for &(index, stride) in &terms.scaled {
            let index = b.resize(index, ty, true);
            let bytes = scale(b, index, stride, terms.flags);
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
/// icmp eq (getelementptr i8, %p, %i), (getelementptr i8, %q, %i)                     =>  icmp eq %p, %q
/// icmp eq (getelementptr inbounds i8, %p, %i), null                                  =>  icmp eq %p, null
/// ```
pub(crate) fn combine(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[a, b]) = f.body.def(comparison) else { return None };
    if !f.ctx.scalar(f.body.ty(a)).is_pointer() {
        return compare_table_entry(f, comparison);
    }
    if predicate.is_equality() && f.ctx.is_zero(b) && !f.memory().null_is_valid(f.body.ty(a)) {
        let keeps_null = f.body.flags(a).contains(Flags::INBOUNDS)
            || matches!(f.body.intrinsic(a), Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup));
        let base = keeps_null.then(|| f.body.operand(a, 0)).filter(|&base| f.body.ty(base) == f.body.ty(a));
        if let Some(base) = base {
            return with_operand(f, comparison, 0, base, Keep::NOTHING);
        }
    }
    if let Some(paths) = Path::pair(f, a, b) {
        let predicate = offset_predicate(predicate, &paths).filter(|_| is_cheap(f, &paths))?;
        let (ty, builder) = (f.layout.index_type(f.body.ty(a)), &mut f.before(comparison));
        let [left, right] = paths.map(|path| build_offset(&path, builder, ty));
        return Some(builder.icmp(predicate, left, right));
    }
    if let ((op @ Op::Gep(_), &[x, ref indices @ ..]), (other, &[y, ref same @ ..])) = (f.body.def(a), f.body.def(b))
        && (op, indices, f.body.ty(x), f.body.ty(y)) == (other, same, f.body.ty(a), f.body.ty(a))
        && (predicate.is_equality()
            || predicate.is_unsigned() && (f.body.flags(a) & f.body.flags(b)).intersects(Flags::NUSW | Flags::NUW))
    {
        return Some(f.before(comparison).icmp(predicate, x, y));
    }
    require(predicate.is_equality())?;
    compare_hidden_object(f, comparison, a).or_else(|| compare_hidden_object(f, comparison, b))
}

/// Whether a pointer that is derived from an object lies in it or at its end, or is poison.
fn is_within(f: &Function, pointer: Value, object: Value) -> bool {
    let (memory, path) = (f.memory(), Path::to(f, pointer));
    let starts_there = path.0.last().map_or(pointer, |step| step.1.base) == object;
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
    require(f.body.users(object).take(32).all(|user| !matches!(f.body.op(user), Op::Phi | Op::Select)))?;
    let mut comparisons = SmallVec::<[Inst; 4]>::new();
    let is_foldable = |user: Inst| {
        let (Op::ICmp(predicate), &[a, b]) = f.body.def(user) else { return false };
        let [own, other] = if memory.underlying_object(a) == object { [a, b] } else { [b, a] };
        // What cannot be traced might come from the object itself.
        let origin = memory.underlying_object(other);
        let is_foreign = origin != object && !matches!(f.body.op(origin), Op::Phi | Op::Select | Op::Gep(_));
        comparisons.push(user);
        predicate.is_equality()
            && f.body.ty(user) == Type::I1
            && memory.underlying_object(own) == object
            && is_foreign
            && is_within(f, own, object)
            && is_one_address(f, other, user, object)
            && (is_stack || own == object && f.facts().is_non_zero(other))
    };
    require(!memory.is_captured(object, is_foldable) && comparisons.contains(&comparison))?;
    for inst in comparisons {
        f.body.replace_all_uses(inst, Const::bool(f.body.op(inst) == Op::ICmp(IntPredicate::Ne)));
    }
    Some(comparison.into())
}

/// A comparison of an entry of a constant table becomes a test of the index.
///
/// ```llvm
/// @table = constant [4 x i8] [0, 7, 7, 0]
/// icmp eq (load (getelementptr inbounds i8, @table, %i)), 7  =>  icmp ult (sub %i, 1), 2
/// ```
///
/// An index outside the table could not have been loaded from.
fn compare_table_entry(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[entry, bound]) = f.body.def(comparison) else { return None };
    require(matches!(f.body.op(entry), Op::Load(_) | Op::Binary(BinaryOp::And)))?;
    let (bound, masked) = (bound.as_const()?, hone_analysis::pattern::with_constant(f.body, entry, BinaryOp::And));
    let load = masked.as_ref().map_or(entry, |masked| masked.0);
    let (Op::Load(access), &[pointer]) = f.body.def(load) else { return None };
    require(matches!(f.body.op(pointer), Op::Gep(_)) && f.memory().is_constant(pointer))?;
    let path = Path::to(f, Some(pointer).filter(|_| access.is_simple() && f.body.ty(load).is_int())?);
    let table = f.module.constant_initializer(f.ctx.as_global(path.0.last()?.1.base)?)?;
    let mut variable =
        path.0.iter().flat_map(|(_, terms)| terms.scaled.iter().map(|term| (term.0, term.1, terms.flags)));
    let (mut index, stride, flags) = variable.next().filter(|_| variable.next().is_none())?;
    let offset = path.0.iter().fold(0i64, |sum, step| sum.wrapping_add(step.1.offset));
    let start = u64::try_from(offset).ok().filter(|&start| start < stride)?;
    let room =
        f.layout.alloc_size(f.ctx.const_type(table))?.checked_sub(start + f.layout.store_size(f.body.ty(load))?)?;
    let (ctx, ty, count) = (f.ctx, f.body.ty(index), Some(room / stride + 1).filter(|&count| count <= MAX_TABLE)?);
    require(ty == f.layout.index_type(f.body.ty(pointer)))?;
    let outcome = |position: u64| {
        let entry = ctx.as_int(f.folder().load_from(table, f.body.ty(load), (start + position * stride) as i64)?)?;
        let tested = masked.as_ref().map_or(entry.clone(), |masked| &entry & &masked.1);
        Some(predicate.evaluate(&tested, &ctx.as_int(bound)?))
    };
    let width = ty.int_width()?;
    let fits_mask = count <= width.into() && f.body.has_one_use(load);
    let (mut outcomes, mut changes) = (Vec::<bool>::new(), 0);
    for position in 0..count {
        let next = outcome(position)?;
        changes += u32::from(outcomes.last().is_some_and(|&last| last != next));
        // With more changes, neither the hits nor the misses are one run.
        require(changes <= 2 || fits_mask)?;
        outcomes.push(next);
    }
    let positions =
        |wanted: bool| (0..count).filter(|&position| outcomes[position as usize] == wanted).collect::<Vec<u64>>();
    let is_run = |positions: &[u64]| positions.array_windows().all(|[a, b]| a + 1 == *b);
    let (hits, misses) = (positions(true), positions(false));
    if hits.is_empty() || misses.is_empty() {
        return Some(Const::bool(misses.is_empty()).into());
    }
    let is_inverted = !is_run(&hits) && is_run(&misses) || misses.len() == 1 && hits.len() > 1;
    let chosen = if is_inverted { &misses } else { &hits };
    require(is_run(chosen) || fits_mask)?;
    let mut b = f.before(comparison);
    if !flags.intersects(Flags::NUSW | Flags::NUW) && stride % 2 == 0 {
        // The bits that scaling shifts out do not choose the entry.
        let choosing = ApInt::low_bits(width, width.saturating_sub(stride.trailing_zeros()));
        index = b.binary(BinaryOp::And, Flags::NONE, index, ctx.int(ty, &choosing));
    }
    if !is_run(chosen) {
        let bits =
            chosen.iter().fold(ApInt::zero(width), |bits, &position| &bits | &ApInt::one_bit(width, position as u32));
        let lowered = b.binary(BinaryOp::LShr, Flags::NONE, ctx.int(ty, &bits), index);
        return Some(b.resize(lowered, Type::I1, false));
    }
    let (first, length) = (chosen[0], chosen.len() as u64);
    Some(match length {
        1 => b.icmp(IntPredicate::Eq.inverse_if(is_inverted), index, ctx.uint(ty, first)),
        _ if first + length == count => b.icmp(IntPredicate::Uge.inverse_if(is_inverted), index, ctx.uint(ty, first)),
        _ => {
            let distance = b.binary(BinaryOp::Sub, Flags::NONE, index, ctx.uint(ty, first));
            b.icmp(IntPredicate::Ult.inverse_if(is_inverted), distance, ctx.uint(ty, length))
        }
    })
}

/// The difference of two addresses with one base is that of their offsets.
///
/// ```llvm
/// sub (ptrtoint (getelementptr i8, %p, %i)), (ptrtoint (getelementptr i8, %p, %j))  =>  sub %i, %j
/// ```
pub(crate) fn difference(f: &mut Function, sub: Inst) -> Option<Value> {
    let paths = subtracted_pointers(f, f.body.operands(sub)).filter(|paths| is_cheap(f, paths))?;
    let pointer = paths.iter().find_map(|path| path.0.first())?.0;
    let (ty, result, shared) =
        (f.layout.index_type(f.body.ty(pointer)), f.body.ty(sub), paths[0].flags() & paths[1].flags());
    let mut flags = if ty == result { shared & f.body.flags(sub) & Flags::NUW } else { Flags::NONE };
    flags.set(Flags::NSW, shared.contains(Flags::INBOUNDS));
    let b = &mut f.before(sub);
    let [left, right] = paths.map(|path| build_offset(&path, b, ty));
    let distance = b.binary(BinaryOp::Sub, flags, left, right);
    Some(b.resize(distance, result, true))
}

/// The address of a step from null, or from an integer, is integer arithmetic.
///
/// ```llvm
/// ptrtoint (getelementptr i8, (inttoptr %x), %i)  =>  add %x, %i
/// ```
pub(crate) fn address_as_integer(f: &mut Function, cast: Inst) -> Option<Value> {
    let ty = f.body.ty(cast);
    let pointer =
        as_address(f, cast.into()).filter(|&pointer| f.body.has_one_use(pointer) && f.body.ty(pointer).is_pointer())?;
    let path = Path::to(f, pointer);
    let base = path.0.last().filter(|_| shared_strides(&path, f).next().is_none())?.1.base;
    let start = match f.body.matches(base, Op::Cast(CastOp::IntToPtr)) {
        Some([start]) => Some(start).filter(|&start| f.body.ty(start) == ty && f.body.has_one_use(base))?,
        None => f.ctx.is_zero(base).then(|| f.ctx.zero(ty).into())?,
    };
    let b = &mut f.before(cast);
    let offset = build_offset(&path, b, ty);
    Some(b.binary(BinaryOp::Add, path.flags() & Flags::NUW, start, offset))
}
