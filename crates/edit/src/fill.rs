//! `memset`, and the values that it can write.

use hone_ir::{Align, Const, Flags, Inst, Intrinsic, Type, Value};

use crate::{Builder, Function};

/// The size of the largest constant whose bytes are compared.
const MAX_CONSTANT_BYTES: u64 = 4096;

impl Builder<'_, '_> {
    /// Makes a `memset` that is not volatile.
    pub fn fill(&mut self, target: Value, align: Align, byte: Value, length: Value) -> Inst {
        let fill =
            self.intrinsic_call(Intrinsic::Memset, Type::VOID, Flags::NONE, &[target, byte, length, Value::FALSE]);
        self.function.set_argument_alignment(fill, 0, align);
        fill
    }

    /// Does what a copy of uninitialized memory does. To do nothing would not: the target may hold poison, which is
    /// worse than undef. A back end makes no code of it.
    pub fn fill_with_undef(&mut self, target: Value, align: Align, length: Value) -> Inst {
        self.fill(target, align, self.function.ctx.undef(Type::I8).into(), length)
    }
}

/// The byte that a stored value repeats.
pub fn repeated_byte(f: &Function<'_>, value: Value) -> Option<Value> {
    let ty = f.body.ty(value);
    if ty == Type::I8 {
        return Some(value);
    }
    let constant: Const = value.as_const()?;
    let is_bytes = !ty.is_target()
        && f.layout.scaled_bit_size(ty).min.is_multiple_of(8)
        && !f.layout.is_non_integral(f.ctx.scalar(ty));
    if !is_bytes || f.ctx.is_undef_or_poison(constant) {
        return None;
    }
    if f.ctx.is_zero(constant) {
        return Some(f.ctx.zero(Type::I8).into());
    }
    let size = f.layout.store_size(ty).filter(|&size| size <= MAX_CONSTANT_BYTES)?;
    let mut bytes = smallvec::SmallVec::<[u8; 16]>::from_elem(0, size as usize);
    f.folder().copy_bytes(constant, 0, &mut bytes)?;
    let first = *bytes.first()?;
    bytes.iter().all(|&byte| byte == first).then(|| f.ctx.uint(Type::I8, first.into()).into())
}
