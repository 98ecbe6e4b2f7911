//! Does to values what storing them as one type and loading them, or some of their bytes, as another would do.

use hone_edit::{Builder, Function};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Intrinsic, Lanes, Type, Value};

use super::slices::known_vscale;

/// The type itself, or the fixed vector that a scalable one is in this function.
pub(super) fn fixed_form(f: &Function, ty: Type) -> Option<Type> {
    match f.ctx.as_vector(ty) {
        Some((lane, Lanes { min, scalable: true })) => {
            let count = u32::try_from(known_vscale(f)? * u64::from(min)).ok()?;
            Some(f.ctx.vector_type(lane, Lanes::fixed(count)))
        }
        _ => Some(ty),
    }
}

pub(super) fn can_reinterpret(f: &Function, from: Type, to: Type) -> bool {
    let bits = |ty: Type| {
        let (ty, lane) = (fixed_form(f, ty)?, f.ctx.scalar(ty));
        let is_plain = lane.is_int() || lane.is_float() || lane.is_pointer() && !f.layout.is_non_integral(lane);
        f.layout.bit_size(ty).filter(|bits| is_plain && bits % 8 == 0)
    };
    from == to || bits(from).is_some_and(|from| Some(from) == bits(to))
}

pub(super) fn reinterpret(b: &mut Builder, mut value: Value, to: Type) -> Value {
    let ctx = b.function.ctx;
    let layout = b.function.layout;
    let from = b.ty(value);
    if from == to {
        return value;
    }
    let [fixed_from, fixed_to] = [from, to].map(|ty| fixed_form(b.function, ty).expect("the size is known"));
    let start = ctx.zero(Type::I64).into();
    if fixed_from != from {
        value = b.intrinsic(Intrinsic::VectorExtract, fixed_from, Flags::NONE, &[value, start]);
    }
    if fixed_from != fixed_to {
        let as_integers = |ty: Type| if ctx.scalar(ty).is_pointer() { layout.int_ptr_type(ty) } else { ty };
        value = b.cast(CastOp::PtrToInt, Flags::NONE, value, as_integers(fixed_from));
        value = b.cast(CastOp::BitCast, Flags::NONE, value, as_integers(fixed_to));
        value = b.cast(CastOp::IntToPtr, Flags::NONE, value, fixed_to);
    }
    if fixed_to != to {
        value = b.intrinsic(Intrinsic::VectorInsert, to, Flags::NONE, &[ctx.poison(to).into(), value, start]);
    }
    value
}

fn size_of(b: &Builder, ty: Type) -> u64 {
    b.function.layout.store_size(ty).expect("a part has a fixed size")
}

/// The natural type for `size` bytes of a value of type `whole`: some of its lanes, or an integer.
pub(super) fn piece_type(b: &Builder, whole: Type, size: u64) -> Type {
    match b.function.ctx.as_vector(whole) {
        _ if size == size_of(b, whole) => whole,
        Some((lane, _)) if size == size_of(b, lane) => lane,
        Some((lane, _)) => b.function.ctx.vector_type(lane, Lanes::fixed((size / size_of(b, lane)) as u32)),
        None => Type::int(size as u32 * 8),
    }
}

/// How many bits lie below the bytes from `offset` to `offset + size` of an integer.
fn low_bits(b: &Builder, whole: Type, offset: u64, size: u64) -> u64 {
    8 * if b.function.layout.big_endian { size_of(b, whole) - offset - size } else { offset }
}

fn shift(b: &mut Builder, op: BinaryOp, value: Value, amount: u64) -> Value {
    if amount == 0 { value } else { b.binary(op, Flags::NONE, value, b.function.ctx.uint(b.ty(value), amount)) }
}

/// Some bytes of an integer, or some lanes of a vector, as their [`piece_type`].
pub(super) fn extract(b: &mut Builder, whole: Value, offset: u64, size: u64) -> Value {
    let (ctx, ty) = (b.function.ctx, b.ty(whole));
    let piece = piece_type(b, ty, size);
    if piece == ty {
        return whole;
    }
    if ty.is_int() {
        let lowered = shift(b, BinaryOp::LShr, whole, low_bits(b, ty, offset, size));
        return b.resize(lowered, piece, false);
    }
    let first = (offset / size_of(b, ctx.scalar(ty))) as u32;
    match ctx.fixed_lanes(piece) {
        None => b.extract_element(whole, ctx.uint(Type::I64, first.into())),
        Some(count) => b.shuffle(
            whole,
            ctx.poison(ty).into(),
            ctx.shuffle_mask(&(first..first + count).map(Some).collect::<Vec<_>>()),
        ),
    }
}

/// An integer piece moved to its place in a wider integer that is otherwise zero.
pub(super) fn widen(b: &mut Builder, piece: Value, whole: Type, offset: u64) -> Value {
    let (amount, wide) = (low_bits(b, whole, offset, size_of(b, b.ty(piece))), b.resize(piece, whole, false));
    shift(b, BinaryOp::Shl, wide, amount)
}

/// The inverse of [`extract`], for a piece that is not the whole.
pub(super) fn insert(b: &mut Builder, whole: Value, piece: Value, offset: u64) -> Value {
    let ctx = b.function.ctx;
    let ty = b.ty(whole);
    let size = size_of(b, b.ty(piece));
    if let Some(width) = ty.int_width() {
        let hole = ApInt::low_bits(width, size as u32 * 8).shl(low_bits(b, ty, offset, size) as u32);
        let placed = widen(b, piece, ty, offset);
        let rest = b.binary(BinaryOp::And, Flags::NONE, whole, ctx.int(ty, &!hole));
        return b.binary(BinaryOp::Or, Flags::NONE, rest, placed);
    }
    let first = (offset / size_of(b, ctx.scalar(ty))) as u32;
    let Some((count, total)) = ctx.fixed_lanes(b.ty(piece)).zip(ctx.fixed_lanes(ty)) else {
        return b.insert_element(whole, piece, ctx.uint(Type::I64, first.into()));
    };
    let source = |lane: u32| lane.checked_sub(first).filter(|&lane| lane < count);
    let spread = ctx.shuffle_mask(&(0..total).map(source).collect::<Vec<_>>());
    let blend: Vec<_> = (0..total).map(|lane| Some(if source(lane).is_some() { total + lane } else { lane })).collect();
    let wide = b.shuffle(piece, ctx.poison(b.ty(piece)).into(), spread);
    b.shuffle(whole, wide, ctx.shuffle_mask(&blend))
}

/// A value of type `ty` whose every byte is `byte`.
pub(super) fn repeat_byte(b: &mut Builder, byte: Value, ty: Type) -> Value {
    let (ctx, width) = (b.function.ctx, size_of(b, ty) as u32 * 8);
    if ctx.is_zero(byte) {
        return ctx.zero(ty).into();
    }
    if ctx.is_undef(byte) {
        return ctx.undef(ty).into();
    }
    let mut bits = b.resize(byte, Type::int(width), false);
    if width > 8 {
        bits = b.binary(BinaryOp::Mul, Flags::NONE, bits, ctx.scalar_int(&ApInt::splat(width, &ApInt::one(8))));
    }
    reinterpret(b, bits, ty)
}
