//! The vendors' vector intrinsics as ordinary instructions, where their counts or selectors allow it.

use hone_edit::{Function, require};
use hone_fold::vendor::{Count, Meaning, Pick, Selector, Vendor};
use hone_ir::{AttrKind, BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Op, Type, Value};
use hone_simplify::vector::{Mask, lane_count};
use smallvec::SmallVec;

/// The known intrinsic that an instruction calls, unless its float exceptions may be watched.
pub(super) fn called<'a>(f: &Function<'a>, call: Inst) -> Option<Vendor<'a>> {
    let is_strict = || f.env.strict || f.module.call_has(f.body, call, AttrKind::StrictFp);
    Vendor::called(f.module, f.body, call)
        .filter(|vendor| !matches!(vendor.meaning, Meaning::Float(..)) || !is_strict())
}

pub(crate) fn combine(f: &mut Function, call: Inst) -> Option<Value> {
    let vendor = called(f, call).filter(|_| f.body.has_uses(call) && !f.body.is_must_tail(call))?;
    let control = vendor.control().and_then(|control| f.body.operand(call, control).as_const());
    let generic = match (vendor.meaning, control) {
        (Meaning::Permute(_), Some(selector)) => as_shuffle(f, call, &vendor, selector),
        (_, Some(count)) => as_constant_shift(f, call, &vendor, count),
        (Meaning::Shift(op, Count::Lanewise), None) => as_shift_in_range(f, call, op),
        (Meaning::Permute(Selector::BySign), None) => as_select(f, call),
        (Meaning::SignMask, _) => as_comparison(f, call),
        _ => None,
    };
    generic.or_else(|| super::demanded::narrow_from(f, call))
}

/// ```llvm
/// x86.ssse3.pshuf.b.128(%v, <1, 0, -128, ...>)  =>  shufflevector %v, zeroinitializer, <1, 0, 18, ...>
/// ```
fn as_shuffle(f: &mut Function, call: Inst, vendor: &Vendor, selector: Const) -> Option<Value> {
    let picks: Vec<Pick> = (0..vendor.lanes()).map(|lane| vendor.pick(lane, selector)).collect::<Option<_>>()?;
    let read = picks.iter().find_map(|pick| if let Pick::Lane((operand, _)) = *pick { Some(operand) } else { None });
    let first = f.body.operand(call, read.unwrap_or(0));
    let (shape, count) = (f.body.ty(first), lane_count(f, first)?);
    let mut sources = SmallVec::<[Value; 2]>::from_slice(&[first]);
    let mut mask = Mask::new();
    for (position, pick) in (0..).zip(picks) {
        let (source, lane) = match pick {
            Pick::Lane((operand, lane)) => (f.body.operand(call, operand), lane),
            Pick::Zero => (f.ctx.zero(shape).into(), position % count),
            Pick::Poison => {
                mask.push(None);
                continue;
            }
        };
        if !sources.contains(&source) {
            require(sources.len() < 2 && f.body.ty(source) == shape)?;
            sources.push(source);
        }
        mask.push(Some(if source == first { lane } else { count + lane }));
    }
    let second = sources.get(1).copied().unwrap_or(f.ctx.poison(shape).into());
    let mask = f.ctx.shuffle_mask(&mask);
    Some(f.before(call).shuffle(first, second, mask))
}

/// ```llvm
/// x86.sse2.psrai.w(%v, 99)                  =>  ashr %v, splat 15
/// x86.sse2.psrli.w(%v, 99)                  =>  zeroinitializer
/// aarch64.neon.ushl(%v, <-1, -2, -3, -4>)   =>  lshr %v, <1, 2, 3, 4>
/// ```
fn as_constant_shift(f: &mut Function, call: Inst, vendor: &Vendor, count: Const) -> Option<Value> {
    let (ctx, ty, x) = (f.ctx, f.body.ty(call), f.body.operand(call, 0));
    let counts: Vec<i32> = (0..vendor.lanes()).map(|lane| vendor.shift_count(lane, count)).collect::<Option<_>>()?;
    let op = match vendor.meaning {
        Meaning::Shift(op, _) => op,
        _ if counts.iter().all(|&count| count >= 0) => BinaryOp::Shl,
        _ if counts.iter().any(|&count| count > 0) => return None,
        Meaning::ShiftEitherWay { signed: true } => BinaryOp::AShr,
        Meaning::ShiftEitherWay { signed: false } => BinaryOp::LShr,
        _ => return None,
    };
    let width = ctx.int_width(ty).filter(|_| ty.is_vector())?;
    let lost = counts.iter().filter(|count| op != BinaryOp::AShr && count.unsigned_abs() >= width).count();
    if lost > 0 {
        return (lost == counts.len()).then(|| ctx.zero(ty).into());
    }
    let amount = |count: &i32| ctx.uint(ctx.scalar(ty), count.unsigned_abs().min(width - 1).into());
    let amounts: Vec<Const> = counts.iter().map(amount).collect();
    Some(f.before(call).binary(op, Flags::NONE, x, ctx.vector(&amounts)))
}

/// ```llvm
/// x86.avx2.psllv.d(%v, (%n = and %w, splat 31))  =>  shl %v, %n
/// ```
fn as_shift_in_range(f: &mut Function, call: Inst, op: BinaryOp) -> Option<Value> {
    let &[x, mut count] = f.body.call_args(call) else { return None };
    let ty = f.body.ty(call);
    let (width, lane) = (f.ctx.int_width(ty)?, f.ctx.scalar(ty));
    require(f.facts_at(call).known_bits(count).max(false).limited(width) < width)?;
    let mut b = f.before(call);
    if b.ty(count) != ty {
        let scalar = b.resize(count, lane, false);
        count = b.splat(scalar, ty);
    }
    Some(b.binary(op, Flags::NONE, x, count))
}

/// ```llvm
/// x86.sse41.blendvps(%a, %b, (bitcast (sext <4 x i1> %c)))  =>  select %c, %b, %a
/// ```
fn as_select(f: &mut Function, call: Inst) -> Option<Value> {
    let &[clear, set, mut mask] = f.body.call_args(call) else { return None };
    if clear == set {
        return Some(clear);
    }
    if let Some([bits]) = f.body.matches(mask, Op::Cast(CastOp::BitCast)) {
        mask = bits;
    }
    let [condition] = f.body.matches(mask, Op::Cast(CastOp::SExt))?;
    let (lanes, own) = (lane_count(f, condition)?, lane_count(f, call)?);
    require(f.ctx.scalar(f.body.ty(condition)) == Type::I1 && own.is_multiple_of(lanes))?;
    if lanes == own {
        return Some(f.before(call).select(condition, set, clear));
    }
    // A wider lane would be poison if any part of it is, so the arms must have had such lanes already.
    let (ty, shape) = (f.body.ty(call), f.body.ty(mask));
    let had_wide_lanes = |arm: Value| match f.body.matches(arm, Op::Cast(CastOp::BitCast)) {
        Some([source]) if lane_count(f, source).is_some_and(|count| lanes.is_multiple_of(count)) => true,
        _ => f.facts().is_not_poison(arm),
    };
    require(had_wide_lanes(set) && had_wide_lanes(clear))?;
    let mut b = f.before(call);
    let [set, clear] = [set, clear].map(|arm| b.cast(CastOp::BitCast, Flags::NONE, arm, shape));
    let chosen = b.select(condition, set, clear);
    Some(b.cast(CastOp::BitCast, Flags::NONE, chosen, ty))
}

/// ```llvm
/// x86.sse2.pmovmskb.128(%v)  =>  zext (bitcast (icmp slt %v, zeroinitializer) to i16)
/// ```
fn as_comparison(f: &mut Function, call: Inst) -> Option<Value> {
    let (ctx, vector, ty) = (f.ctx, f.body.operand(call, 0), f.body.ty(call));
    let shape = ctx.with_scalar(f.body.ty(vector), Type::int(ctx.scalar_bits(f.body.ty(vector))?));
    let packed = Type::int(lane_count(f, vector)?);
    let mut b = f.before(call);
    let bits = b.cast(CastOp::BitCast, Flags::NONE, vector, shape);
    let signs = b.icmp(IntPredicate::Slt, bits, ctx.zero(shape));
    let mask = b.cast(CastOp::BitCast, Flags::NONE, signs, packed);
    Some(b.resize(mask, ty, false))
}
