//! Bitcasts between vectors, and between a vector and the integer that holds its lanes.

use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, Intrinsic, Lanes, Op, Type, Value};
use hone_simplify::vector::{MAX_LANES, Mask, as_insert, lane_count};

use super::{as_shuffle, index};

fn cast_source(f: &Function, value: Value) -> Option<Value> {
    f.body.matches(value, Op::Cast(CastOp::BitCast)).map(|[source]| source)
}

/// The place of a lane among the bits of a vector, counted in lanes from the low end; and the other way round.
fn significance(f: &Function, lane: u32, count: u32) -> u32 {
    if f.layout.big_endian { count - 1 - lane } else { lane }
}

pub(crate) fn combine(f: &mut Function, cast: Inst) -> Option<Value> {
    let (source, ty) = (f.body.operand(cast, 0).as_inst()?, f.body.ty(cast));
    require(f.body.has_one_use(source) && !f.ctx.scalar(ty).is_pointer() && ty != Type::X86_AMX)?;
    match f.body.def(source) {
        (Op::Binary(BinaryOp::Or | BinaryOp::Shl) | Op::Cast(CastOp::ZExt), _) if f.body.ty(source).is_int() => {
            assemble(f, cast, source.into())
        }
        (Op::Binary(op), &[a, b])
            if op.is_bitwise() && f.ctx.int_width(ty).is_some() && ty.is_vector() && f.body.ty(a).is_vector() =>
        {
            require([a, b].iter().any(|&side| is_cast_from(f, side, ty)))?;
            // Wider lanes would spread poison to their neighbours.
            require(f.ctx.scalar_bits(ty) <= f.ctx.scalar_bits(f.body.ty(a)))?;
            let mut builder = f.before(cast);
            let [a, b] = [a, b].map(|side| recast(&mut builder, side, ty));
            Some(builder.binary(op, Flags::NONE, a, b))
        }
        (Op::Select, &[condition, a, b])
            if ty.is_vector() == f.body.ty(a).is_vector() && [a, b].iter().any(|&arm| is_cast_from(f, arm, ty)) =>
        {
            require(f.ctx.lanes(f.body.ty(condition)).is_none_or(|lanes| Some(lanes) == f.ctx.lanes(ty)))?;
            let mut builder = f.before(cast);
            let [a, b] = [a, b].map(|arm| recast(&mut builder, arm, ty));
            Some(builder.select(condition, a, b))
        }
        (Op::ExtractElement, &[vector, _]) if lane_count(f, vector) == Some(1) => {
            Some(f.before(cast).cast(CastOp::BitCast, Flags::NONE, vector, ty))
        }
        (Op::ExtractElement, &[vector, at]) if ty.is_int() || ty.is_float() => {
            let (shape, mut b) = (f.ctx.with_scalar(f.body.ty(vector), ty), f.before(cast));
            let lanes = b.cast(CastOp::BitCast, Flags::NONE, vector, shape);
            Some(b.extract_element(lanes, at))
        }
        (Op::InsertElement, &[vector, element, _]) if lane_count(f, vector) == Some(1) => {
            Some(f.before(cast).cast(CastOp::BitCast, Flags::NONE, element, ty))
        }
        (Op::ShuffleVector(_), _) => of_shuffle(f, cast, source),
        _ => None,
    }
}

fn recast(b: &mut Builder, value: Value, ty: Type) -> Value {
    let original = cast_source(b.function, value).filter(|&source| b.ty(source) == ty);
    original.unwrap_or_else(|| b.cast(CastOp::BitCast, Flags::NONE, value, ty))
}

fn is_cast_from(f: &Function, value: Value, ty: Type) -> bool {
    f.body.has_one_use(value) && cast_source(f, value).is_some_and(|source| f.body.ty(source) == ty)
}

/// Finds the scalars that an integer was put together from, each at its place among `lanes`.
fn collect_lanes(
    f: &Function,
    value: Value,
    place: u32,
    bits: u32,
    lanes: &mut [Option<Value>],
    depth: u32,
) -> Option<()> {
    let width =
        f.ctx.scalar_bits(f.body.ty(value)).filter(|width| width % bits == 0 && !f.body.ty(value).is_vector())?;
    if let Some(constant) = f.ctx.as_int(value).filter(|_| width > bits) {
        let parts =
            (0..width / bits).map(|part| (part, constant.extract(part * bits, bits))).filter(|part| !part.1.is_zero());
        return { parts }.try_for_each(|(part, number)| {
            collect_lanes(f, f.ctx.scalar_int(&number).into(), place + part, bits, lanes, depth)
        });
    }
    if width == bits {
        return require(lanes.get_mut(place as usize)?.replace(value).is_none());
    }
    require(depth < 16 && f.body.has_one_use(value))?;
    let end = lanes.len().min((place + width / bits) as usize);
    let mut descend = |part: Value, place: u32| collect_lanes(f, part, place, bits, &mut lanes[..end], depth + 1);
    match f.body.def(value) {
        (Op::Cast(CastOp::ZExt), &[narrow]) => descend(narrow, place),
        (Op::Binary(BinaryOp::Or), &[a, b]) => descend(a, place).and_then(|()| descend(b, place)),
        (Op::Binary(BinaryOp::Shl), &[part, amount]) => {
            descend(part, place + f.ctx.as_int(amount)?.shift_amount().filter(|amount| amount % bits == 0)? / bits)
        }
        _ => None,
    }
}

/// An integer that is put together only to become a vector is a series of inserts.
fn assemble(f: &mut Function, cast: Inst, integer: Value) -> Option<Value> {
    let (ctx, ty, count) = (f.ctx, f.body.ty(cast), lane_count(f, cast).filter(|&count| count > 1)?);
    let mut scalars = vec![None; count as usize];
    collect_lanes(f, integer, 0, ctx.scalar_bits(ty)?, &mut scalars, 0)?;
    let mut vector = ctx.zero(ty).into();
    for (place, scalar) in (0..).zip(scalars) {
        let (lane, mut b) = (index(f, significance(f, place, count)), f.before(cast));
        if let Some(scalar) = scalar {
            let element = b.cast(CastOp::BitCast, Flags::NONE, scalar, ctx.scalar(ty));
            vector = b.insert_element(vector, element, lane);
        }
    }
    Some(vector)
}

fn of_shuffle(f: &mut Function, cast: Inst, shuffle: Inst) -> Option<Value> {
    let (ctx, ty, (a, b, mask)) = (f.ctx, f.body.ty(cast), as_shuffle(f, shuffle)?);
    let count = lane_count(f, a).filter(|&count| count as usize == mask.len())?;
    if ty.is_int() {
        // Reversing the bytes or the bits of an integer.
        require((0..count).rev().zip(&mask).all(|(wanted, &lane)| lane == Some(wanted)))?;
        let intrinsic = match ctx.scalar(f.body.ty(a)) {
            Type::I8 if count % 2 == 0 && f.layout.is_legal_int(count * 8) => Intrinsic::Bswap,
            lane => (lane == Type::I1).then_some(Intrinsic::Bitreverse)?,
        };
        let mut builder = f.before(cast);
        let integer = builder.cast(CastOp::BitCast, Flags::NONE, a, ty);
        return Some(builder.intrinsic(intrinsic, ty, Flags::NONE, &[integer]));
    }
    // A shuffle between two casts is done on the original lanes, if it moves those whole.
    let (own, is_cast) =
        (lane_count(f, cast)?, |side: Value| cast_source(f, side).is_some_and(|source| f.body.ty(source) == ty));
    require(count % own == 0 && (is_cast(a) || is_cast(b)) && (own == count || ctx.is_poison(b)))?;
    let ratio = count / own;
    let whole = |group: &[Option<u32>]| {
        let first = group[0].filter(|first| first % ratio == 0);
        group
            .iter()
            .zip(0..)
            .all(|(&lane, step)| lane == first.map(|first| first + step))
            .then_some(first.map(|first| first / ratio))
    };
    let mask = ctx.shuffle_mask(&mask.chunks(ratio as usize).map(whole).collect::<Option<Mask>>()?);
    let mut builder = f.before(cast);
    let [a, b] = [a, b].map(|side| recast(&mut builder, side, ty));
    Some(builder.shuffle(a, b, mask))
}

/// Truncating the bits of a vector, or of one of its lanes, takes a narrower lane.
pub(crate) fn truncation(f: &mut Function, trunc: Inst) -> Option<Value> {
    let (ctx, ty, wide) = (f.ctx, f.body.ty(trunc), f.body.operand(trunc, 0));
    let (bits, width) = (ty.int_width().filter(|&bits| bits > 1)?, f.body.ty(wide).int_width()?);
    let shifted = hone_analysis::pattern::with_constant(f.body, wide, BinaryOp::LShr);
    let (whole, amount) = shifted.map_or(Some((wide, 0)), |(whole, amount)| Some((whole, amount.shift_amount()?)))?;
    require(f.body.has_one_use(wide) && width % bits == 0 && amount % bits == 0)?;
    let (vector, first) = match f.body.def(whole) {
        (Op::Cast(CastOp::BitCast), &[vector]) => (vector, 0),
        (Op::ExtractElement, &[vector, at]) if f.body.has_one_use(whole) => {
            (vector, ctx.as_u64(at).filter(|&at| Some(at) < lane_count(f, vector).map(u64::from))? as u32)
        }
        _ => return None,
    };
    let (ratio, total) = (width / bits, lane_count(f, vector)? * ctx.scalar_bits(f.body.ty(vector))? / bits);
    let lane = index(f, first * ratio + significance(f, amount / bits, ratio));
    require(total <= MAX_LANES && as_insert(f, vector).is_none())?;
    let mut b = f.before(trunc);
    let lanes = b.cast(CastOp::BitCast, Flags::NONE, vector, ctx.vector_type(ty, Lanes::fixed(total)));
    Some(b.extract_element(lanes, lane))
}

/// The bits of a splat compare with a repeated pattern as one lane does with the pattern.
pub(crate) fn compare_splat(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (Op::ICmp(predicate), &[bits, bound]) = f.body.def(comparison) else { return None };
    let ((source, _, mask), bound) =
        (as_shuffle(f, cast_source(f, bits)?)?, f.ctx.as_int(bound).filter(|_| f.body.ty(bits).is_int())?);
    let lane =
        mask[0].filter(|&lane| Some(lane) < lane_count(f, source) && mask.iter().all(|&other| other == Some(lane)))?;
    let pattern = bound.zext_or_trunc(f.ctx.int_width(f.body.ty(source))?);
    require(ApInt::splat(bound.width(), &pattern) == bound)?;
    let (lane, pattern, mut b) = (index(f, lane), f.ctx.scalar_int(&pattern), f.before(comparison));
    let scalar = b.extract_element(source, lane);
    Some(b.icmp(predicate, scalar, pattern))
}
