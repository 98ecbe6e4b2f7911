//! Makes the result of a load from what is [`Available`].

use hone_analysis::Available;
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, Position, Type, Value};

use crate::{Builder, Function};

impl Function<'_> {
    /// Builds at a position that the source dominates. An earlier load then promises only what `load` does too.
    pub fn forward_to(&mut self, load: Inst, available: Available, position: Position) -> Value {
        let (ty, location) = (self.body.ty(load), self.body.location(load));
        match available {
            Available::Constant(constant) => constant.into(),
            Available::Access(access, offset) => {
                let value = self.view().moved_value(access);
                if value == access {
                    self.reuse_load(access, load);
                }
                extract(&mut self.at(position).with_location(location), value, offset, ty)
            }
            Available::Fill(byte) => repeat(&mut self.at(position).with_location(location), byte, ty),
        }
    }
}

/// The type with integers for its pointers.
fn without_pointers(f: &Function<'_>, ty: Type) -> Type {
    let scalar = f.ctx.scalar(ty);
    if scalar.is_pointer() { f.ctx.with_scalar(ty, Type::int(f.layout.pointer_bits(scalar))) } else { ty }
}

/// The same bits as another type of their size.
fn retype(b: &mut Builder<'_, '_>, value: Value, ty: Type) -> Value {
    let (from, to) = (without_pointers(b.function, b.ty(value)), without_pointers(b.function, ty));
    if b.ty(value) == ty {
        return value;
    }
    let bits = b.cast(CastOp::PtrToInt, Flags::NONE, value, from);
    let bits = b.cast(CastOp::BitCast, Flags::NONE, bits, to);
    b.cast(CastOp::IntToPtr, Flags::NONE, bits, ty)
}

/// What a load of `ty` reads `offset` bytes into a stored value.
fn extract(b: &mut Builder<'_, '_>, value: Value, offset: u64, ty: Type) -> Value {
    let (ctx, layout, own) = (b.function.ctx, b.function.layout, b.ty(value));
    if own == ty || layout.scaled_bit_size(own) == layout.scaled_bit_size(ty) {
        return retype(b, value, ty);
    }
    let [whole, part] = [own, ty].map(|ty| layout.scaled_bit_size(ty).min);
    if b.function.view().is_lane(own, ty, offset) && !ty.is_vector() {
        let lanes = retype(b, value, ctx.vector_type(ty, hone_ir::Lanes::fixed((whole / part) as u32)));
        return b.extract_element(lanes, ctx.uint(Type::I64, offset * 8 / part));
    }
    let mut bits = retype(b, value, Type::int(whole as u32));
    let shift = if layout.big_endian { whole - part.next_multiple_of(8) - offset * 8 } else { offset * 8 };
    if shift != 0 {
        bits = b.binary(BinaryOp::LShr, Flags::NONE, bits, ctx.uint(Type::int(whole as u32), shift));
    }
    let bits = b.resize(bits, Type::int(part as u32), false);
    retype(b, bits, ty)
}

/// What a load of `ty` reads in memory that is filled with a byte.
fn repeat(b: &mut Builder<'_, '_>, byte: Value, ty: Type) -> Value {
    let width = b.function.layout.scaled_bit_size(ty).min as u32;
    let padded = width.next_multiple_of(8);
    let mut bits = b.resize(byte, Type::int(padded), false);
    if padded > 8 {
        let ones = ApInt::from_le_bytes(padded, &[1; 64][..padded as usize / 8]);
        bits = b.binary(BinaryOp::Mul, Flags::NUW, bits, b.function.ctx.scalar_int(&ones));
    }
    let bits = b.resize(bits, Type::int(width), false);
    retype(b, bits, ty)
}
