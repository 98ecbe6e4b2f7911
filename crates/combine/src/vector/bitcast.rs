//! Bitcasts between vectors, and between a vector and the integer that holds its lanes.

use hone_analysis::pattern::with_constant;
use hone_edit::{Builder, Function, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Lanes, Op, Type, Value};
use hone_simplify::vector::element::known_lane;
use hone_simplify::vector::{MAX_LANES, Mask, as_insert, lane_count, lane_in_range};

use super::{as_shuffle, index};

/// How deep a tree that puts an integer together is searched for its lanes.
const MAX_DEPTH: u32 = 16;

pub(super) fn cast_source(f: &Function, value: Value) -> Option<Value> {
    f.body.matches(value, Op::Cast(CastOp::BitCast)).map(|[source]| source)
}

/// The place of a lane among the bits of a vector, counted in lanes from the low end; and the other way round.
fn significance(f: &Function, lane: u32, count: u32) -> u32 {
    if f.layout.big_endian { count - 1 - lane } else { lane }
}

/// Moves a bitcast towards the source of its operand, where it may meet another.
///
/// ```llvm
/// bitcast (and (bitcast <4 x i32> %v), %w) to <4 x i32>  =>  and %v, (bitcast %w)
/// bitcast (select %c, (bitcast float %x), %y) to float   =>  select %c, %x, (bitcast %y)
/// bitcast (extractelement <2 x i32> %v, %i) to float     =>  extractelement (bitcast %v to <2 x float>), %i
/// ```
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
        (Op::Binary(op), &[a, b]) if op.is_bitwise() && f.body.ty(a).is_vector() => {
            // It is done on the lanes of one operand, unless those straddle the old ones and would spread poison.
            let sources = [a, b].map(|side| cast_source(f, side).filter(|_| f.body.has_one_use(side)));
            let [x, y] = [sources[0]?, sources[1]?];
            let suits = |&shape: &Type| {
                let widths = f.ctx.int_width(shape).zip(f.ctx.int_width(f.body.ty(a)));
                shape.is_vector() && widths.is_some_and(|(part, whole)| part < whole && whole.is_multiple_of(part))
            };
            let shape = [x, y].map(|side| f.body.ty(side)).into_iter().find(suits)?;
            let mut builder = f.before(cast);
            let [x, y] = [x, y].map(|side| builder.cast(CastOp::BitCast, Flags::NONE, side, shape));
            let result = builder.binary(op, Flags::NONE, x, y);
            Some(builder.cast(CastOp::BitCast, Flags::NONE, result, ty))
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
            let shape = f.ctx.with_scalar(f.body.ty(vector), ty);
            let mut b = f.before(cast);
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

/// The value in another type, which it may have had before a bitcast.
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
    let width = f.ctx.scalar_bits(f.body.ty(value))?;
    require(width % bits == 0 && !f.body.ty(value).is_vector())?;
    if let Some(constant) = f.ctx.as_int(value).filter(|_| width > bits) {
        for part in 0..width / bits {
            let number = constant.extract(part * bits, bits);
            if !number.is_zero() {
                collect_lanes(f, f.ctx.scalar_int(&number).into(), place + part, bits, lanes, depth)?;
            }
        }
        return Some(());
    }
    if width == bits {
        return require(lanes.get_mut(place as usize)?.replace(value).is_none());
    }
    require(depth < MAX_DEPTH && f.body.has_one_use(value))?;
    let end = lanes.len().min((place + width / bits) as usize);
    let mut descend = |part: Value, place: u32| collect_lanes(f, part, place, bits, &mut lanes[..end], depth + 1);
    match f.body.def(value) {
        (Op::Cast(CastOp::ZExt), &[narrow]) => descend(narrow, place),
        (Op::Binary(BinaryOp::Or), &[a, b]) => descend(a, place).and_then(|()| descend(b, place)),
        (Op::Binary(BinaryOp::Shl), &[part, amount]) => {
            let amount = f.ctx.as_int(amount)?.shift_amount()?;
            require(amount % bits == 0)?;
            descend(part, place + amount / bits)
        }
        _ => None,
    }
}

/// An integer that is put together only to become a vector is a series of inserts.
///
/// ```llvm
/// bitcast (or (zext i32 %x), (shl (zext i32 %y), 32)) to <2 x i32>  =>  <%x, %y>  ; little-endian
/// ```
fn assemble(f: &mut Function, cast: Inst, integer: Value) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(cast));
    let count = lane_count(f, cast).filter(|&count| count > 1)?;
    let mut scalars = vec![None; count as usize];
    collect_lanes(f, integer, 0, ctx.scalar_bits(ty)?, &mut scalars, 0)?;
    let mut vector = ctx.zero(ty).into();
    for (place, scalar) in (0..).zip(scalars) {
        if let Some(scalar) = scalar {
            let lane = index(f, significance(f, place, count));
            let mut b = f.before(cast);
            let element = b.cast(CastOp::BitCast, Flags::NONE, scalar, ctx.scalar(ty));
            vector = b.insert_element(vector, element, lane);
        }
    }
    Some(vector)
}

/// The mask that does the same to lanes that are `ratio` times as wide, if it moves those whole.
fn coarser(mask: &[Option<u32>], ratio: u32) -> Option<Mask> {
    let whole = |group: &[Option<u32>]| {
        let first = group[0].filter(|first| first % ratio == 0);
        let is_run = group.iter().zip(0..).all(|(&lane, step)| lane == first.map(|first| first + step));
        (is_run && group.len() == ratio as usize).then_some(first.map(|first| first / ratio))
    };
    mask.chunks(ratio as usize).map(whole).collect()
}

/// A shuffle of a bitcast is done before the bitcast, if it then meets another shuffle or picks one known scalar.
///
/// ```llvm
/// shufflevector (bitcast (shufflevector <2 x i32> %v, poison, <1, 0>) to <4 x i16>), poison, <2, 3, 0, 1>  =>  bitcast %v
/// ```
pub(crate) fn shuffle(f: &mut Function, shuffle: Inst) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(shuffle));
    let (cast, _, mask) = as_shuffle(f, shuffle)?;
    let source = cast_source(f, cast)?;
    let (own, theirs) = (lane_count(f, cast)?, lane_count(f, source)?);
    require(mask.iter().flatten().all(|&lane| lane < own) && !ctx.scalar(ty).is_pointer())?;
    let mask = if own > theirs {
        require(own % theirs == 0)?;
        coarser(&mask, own / theirs)?
    } else {
        require(theirs % own == 0)?;
        let ratio = theirs / own;
        mask.iter().flat_map(|lane| (0..ratio).map(move |part| lane.map(|lane| lane * ratio + part))).collect()
    };
    let moved = match (&mask[..], as_shuffle(f, source)) {
        (&[Some(lane)], _) if let Some(scalar) = known_lane(f, source, index(f, lane).into()) => scalar,
        (_, Some((a, b, inner))) if mask.len() <= MAX_LANES as usize => {
            let both: Mask = mask.iter().map(|lane| inner[(*lane)? as usize]).collect();
            if both == inner {
                return Some(cast);
            }
            require(f.body.has_one_use(cast) && f.body.has_one_use(source))?;
            f.before(shuffle).shuffle(a, b, ctx.shuffle_mask(&both))
        }
        _ => return None,
    };
    Some(f.before(shuffle).cast(CastOp::BitCast, Flags::NONE, moved, ty))
}

/// ```llvm
/// xor (bitcast %a), (bitcast %b)  =>  bitcast (xor %a, %b)
/// ```
pub(crate) fn logic(f: &mut Function, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = f.body.def(inst) else { return None };
    let (x, y) = (cast_source(f, a)?, cast_source(f, b)?);
    let ty = f.body.ty(inst);
    require(f.body.ty(x) == f.body.ty(y) && f.ctx.int_width(f.body.ty(x)).is_some())?;
    require(x == y || f.body.has_one_use(a) && f.body.has_one_use(b) && f.body.ty(x).is_vector() == ty.is_vector())?;
    let mut builder = f.before(inst);
    let result = builder.binary(op, Flags::NONE, x, y);
    Some(builder.cast(CastOp::BitCast, Flags::NONE, result, ty))
}

/// A shuffle between two casts is done on the original lanes, if it moves those whole.
///
/// ```llvm
/// %halves = bitcast <2 x i32> %v to <4 x i16>
/// bitcast (shufflevector %halves, poison, <2, 3, 0, 1>) to <2 x i32>  =>  shufflevector %v, poison, <1, 0>
/// ```
fn of_shuffle(f: &mut Function, cast: Inst, shuffle: Inst) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(cast));
    let (a, b, mask) = as_shuffle(f, shuffle)?;
    let count = lane_count(f, a)?;
    if !ty.is_vector() && mask.len() > 1 && mask.len() < count as usize {
        return of_run(f, cast, a, &mask);
    }
    require(count as usize == mask.len())?;
    if ty.is_int() {
        return of_reversal(f, cast, a, &mask);
    }
    let own = lane_count(f, cast)?;
    let is_cast = |side: Value| cast_source(f, side).is_some_and(|source| f.body.ty(source) == ty);
    require(count % own == 0 && (is_cast(a) || is_cast(b)) && (own == count || ctx.is_poison(b)))?;
    let mask = ctx.shuffle_mask(&coarser(&mask, count / own)?);
    let mut builder = f.before(cast);
    let [a, b] = [a, b].map(|side| recast(&mut builder, side, ty));
    Some(builder.shuffle(a, b, mask))
}

/// A run of lanes that becomes a scalar is one lane of a coarser vector.
///
/// ```llvm
/// bitcast (shufflevector <4 x i16> %v, poison, <2, 3>) to i32  =>  extractelement (bitcast %v to <2 x i32>), 1
/// ```
fn of_run(f: &mut Function, cast: Inst, vector: Value, mask: &Mask) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(cast));
    let (count, ratio) = (lane_count(f, vector)?, mask.len() as u32);
    let first = mask[0]?;
    require(first < count && count % ratio == 0 && first % ratio == 0)?;
    require((first..).zip(mask).all(|(wanted, &lane)| lane == Some(wanted)))?;
    require(ctx.scalar_bits(f.body.ty(vector))?.is_multiple_of(8) && matches!(ctx.scalar_bits(ty)?, 16 | 32 | 64))?;
    let lane = index(f, first / ratio);
    let mut builder = f.before(cast);
    let coarse = builder.cast(CastOp::BitCast, Flags::NONE, vector, ctx.vector_type(ty, Lanes::fixed(count / ratio)));
    Some(builder.extract_element(coarse, lane))
}

/// ```llvm
/// bitcast (shufflevector <4 x i8> %v, poison, <3, 2, 1, 0>) to i32  =>  bswap(bitcast %v to i32)
/// ```
fn of_reversal(f: &mut Function, cast: Inst, vector: Value, mask: &Mask) -> Option<Value> {
    let count = mask.len() as u32;
    require((0..count).rev().zip(mask).all(|(wanted, &lane)| lane.is_none_or(|lane| lane == wanted)))?;
    let intrinsic = match f.ctx.scalar(f.body.ty(vector)) {
        Type::I8 if count.is_multiple_of(2) && f.layout.is_legal_int(count * 8) => Intrinsic::Bswap,
        Type::I1 => Intrinsic::Bitreverse,
        _ => return None,
    };
    let ty = f.body.ty(cast);
    let mut builder = f.before(cast);
    let integer = builder.cast(CastOp::BitCast, Flags::NONE, vector, ty);
    Some(builder.intrinsic(intrinsic, ty, Flags::NONE, &[integer]))
}

/// Truncating the bits of a vector, or of one of its lanes, takes a narrower lane.
///
/// ```llvm
/// trunc (lshr (bitcast <4 x i8> %v to i32), 16) to i8  =>  extractelement %v, 2  ; little-endian
/// ```
pub(crate) fn truncation(f: &mut Function, trunc: Inst) -> Option<Value> {
    let (ctx, ty) = (f.ctx, f.body.ty(trunc));
    let wide = f.body.operand(trunc, 0);
    let bits = ty.int_width().filter(|&bits| bits > 1)?;
    let width = f.body.ty(wide).int_width()?;
    let (whole, amount) = match with_constant(f.body, wide, BinaryOp::LShr) {
        Some((whole, amount)) => (whole, amount.shift_amount()?),
        None => (wide, 0),
    };
    require(f.body.has_one_use(wide) && width % bits == 0 && amount % bits == 0)?;
    let (vector, first) = match f.body.def(whole) {
        (Op::Cast(CastOp::BitCast), &[vector]) => (vector, 0),
        (Op::ExtractElement, &[vector, at]) if f.body.has_one_use(whole) => (vector, lane_in_range(f, vector, at)?),
        _ => return None,
    };
    let lanes = ctx.lanes(f.body.ty(vector)).filter(|lanes| lanes.min <= MAX_LANES)?;
    let ratio = width / bits;
    let total = lanes.min * ctx.scalar_bits(f.body.ty(vector))? / bits;
    let lane = index(f, first * ratio + significance(f, amount / bits, ratio));
    require(total <= MAX_LANES && as_insert(f, vector).is_none())?;
    let mut b = f.before(trunc);
    let lanes = b.cast(CastOp::BitCast, Flags::NONE, vector, ctx.vector_type(ty, Lanes { min: total, ..lanes }));
    Some(b.extract_element(lanes, lane))
}
