//! Loads from constant globals.

use hone_ir::{CastOp, Const, ConstKind, Flags, FloatFormat, Op, Type, TypeKind};
use hone_num::ApInt;

use crate::{Folder, MAX_DEPTH, require};

/// The most bytes that are reinterpreted as another type.
const MAX_BYTES: u64 = 128;

impl Folder<'_> {
    /// What a load that is not volatile reads at `pointer`.
    pub fn load(&self, ty: Type, pointer: Const) -> Option<Const> {
        let mut object = pointer;
        // Contents that are the same everywhere need no offset.
        let mut offset = Some(0i64);
        for _ in 0..MAX_DEPTH {
            let address = self.address(object);
            offset = offset.and_then(|offset| offset.checked_add(address.offset.to_i64()?));
            object = match self.as_expr(address.base) {
                Some(expr) if expr.op == Op::Cast(CastOp::AddrSpaceCast) => expr.operands[0],
                Some(expr) if matches!(expr.op, Op::Gep(_)) => {
                    offset = None;
                    expr.operands[0]
                }
                _ => {
                    let global = self.ctx.as_global(address.base)?;
                    if let Some(contents) = self.module.constant_initializer(global) {
                        return self.load_anywhere(contents, ty).or_else(|| self.load_from(contents, ty, offset?));
                    }
                    self.aliasee(global)?
                }
            };
        }
        None
    }

    /// What a load gives at any offset into memory that holds `contents`.
    pub fn load_anywhere(&self, contents: Const, ty: Type) -> Option<Const> {
        let ctx = self.ctx;
        let stored = self.ty(contents);
        if ctx.is_undef_or_poison(contents) {
            return Some(self.scalar(ty, self.lane(contents)?));
        }
        if ty == Type::X86_AMX || ty.is_target() || !self.fills_its_bytes(stored) {
            return None;
        }
        if ctx.is_zero(contents) {
            return Some(ctx.zero(ty));
        }
        let bits = ctx.scalar_bits(ty)?;
        require(ctx.is_all_ones(contents))?;
        self.cast(CastOp::BitCast, Flags::NONE, ctx.all_ones(ctx.with_scalar(ty, Type::int(bits))), ty)
    }

    /// What a load gives `offset` bytes into an object that holds `contents` and nothing else.
    pub fn load_from(&self, contents: Const, ty: Type, offset: i64) -> Option<Const> {
        self.bytes_at(contents, ty, offset).filter(|&loaded| self.module.can_name_anywhere(loaded))
    }

    fn bytes_at(&self, contents: Const, ty: Type, offset: i64) -> Option<Const> {
        if self.ty(contents) == ty && offset == 0 {
            return Some(contents);
        }
        let (size, whole) = (self.layout.store_size(ty)?, self.layout.alloc_size(self.ty(contents))?);
        match u64::try_from(offset) {
            Ok(offset) if offset.checked_add(size).is_some_and(|end| end <= whole) => self.read(contents, ty, offset),
            _ => (size != 0).then(|| self.ctx.poison(ty)),
        }
    }

    /// A load that lies within `contents`, from the innermost member that holds all of it.
    fn read(&self, contents: Const, ty: Type, offset: u64) -> Option<Const> {
        let ctx = self.ctx;
        let size = self.layout.store_size(ty)?;
        let mut part = contents;
        let mut start = offset;
        loop {
            if start == 0 && self.ty(part) == ty {
                return Some(part);
            }
            if let Some(uniform) = self.load_anywhere(part, ty) {
                return Some(uniform);
            }
            if start == 0
                && let Some(same_bits) = self.reinterpret(part, ty)
            {
                return Some(same_bits);
            }
            let Some((member, at)) = self.member_at(part, start) else { break };
            if start - at + size > self.layout.store_size(self.ty(member))? {
                break;
            }
            part = member;
            start -= at;
        }
        if ty.is_aggregate() || ty.is_vector() {
            return self.tabulate(ty, |index| {
                self.read(part, ctx.member_type(ty, index)?, start + self.member_offset(ty, index)?)
            });
        }
        let width = if ty.is_pointer() { self.pointer_width(ty)? } else { ctx.scalar_bits(ty)? };
        if size > MAX_BYTES || !self.fills_its_bytes(ty) {
            return None;
        }
        let mut bytes = vec![0; size as usize];
        self.copy_bytes(part, start, &mut bytes)?;
        if self.layout.big_endian {
            bytes.reverse();
        }
        let bits = ctx.scalar_int(&ApInt::from_le_bytes(width, &bytes));
        self.load_anywhere(bits, ty).or_else(|| self.reinterpret(bits, ty))
    }

    /// A scalar or vector as another of the same size.
    fn reinterpret(&self, value: Const, ty: Type) -> Option<Const> {
        let ctx = self.ctx;
        let from = self.ty(value);
        let is_whole = |ty: Type| !ty.is_aggregate() && self.fills_its_bytes(ty);
        if !is_whole(from) || !is_whole(ty) || self.layout.store_size(from)? != self.layout.store_size(ty)? {
            return None;
        }
        let op = if ctx.scalar_bits(from).is_some() && ctx.scalar_bits(ty).is_some() {
            CastOp::BitCast
        } else if from.is_int() && ty.is_pointer() && self.has_plain_addresses(ty) {
            CastOp::IntToPtr
        } else if from.is_pointer() && ty.is_int() && self.has_plain_addresses(from) {
            CastOp::PtrToInt
        } else {
            return None;
        };
        self.cast(op, Flags::NONE, value, ty)
    }

    /// The last member that starts at or before `offset`, and where it starts.
    fn member_at(&self, constant: Const, offset: u64) -> Option<(Const, u64)> {
        let ty = self.ty(constant);
        let index = self.member_index(ty, offset)?;
        Some((self.ctx.member(constant, index)?, self.member_offset(ty, index)?))
    }

    fn member_index(&self, ty: Type, offset: u64) -> Option<u64> {
        match self.ctx.type_kind(ty) {
            TypeKind::Struct(_) => self.layout.struct_layout(ty).field_at(offset).map(|field| field as u64),
            _ => offset.checked_div(self.member_offset(ty, 1)?),
        }
    }

    /// Fills zeroed `bytes` from `offset` on. Padding and undefined bytes stay zero.
    pub fn copy_bytes(&self, constant: Const, offset: u64, bytes: &mut [u8]) -> Option<()> {
        let ty = self.ty(constant);
        let bits = match self.ctx.const_kind(constant) {
            ConstKind::Undef | ConstKind::Poison | ConstKind::Zero | ConstKind::Null => return Some(()),
            ConstKind::Bytes(source) => {
                bytes.iter_mut().zip(source.iter().skip(offset as usize)).for_each(|(to, from)| *to = *from);
                return Some(());
            }
            ConstKind::Int(value) if self.fills_its_bytes(ty) => value,
            ConstKind::Float(value) if value.format() != FloatFormat::PpcFp128 => value.to_int_bits(),
            ConstKind::Expr(_) if ty.is_pointer() && self.has_plain_addresses(ty) => {
                self.ctx.as_int(self.integer_of(constant)?)?
            }
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                for index in self.member_index(ty, offset)?..self.ctx.member_count(ty)? {
                    let start = self.member_offset(ty, index)?;
                    let Some(rest) = bytes.get_mut(start.saturating_sub(offset) as usize..) else { break };
                    if rest.is_empty() {
                        break;
                    }
                    self.copy_bytes(self.ctx.member(constant, index)?, offset.saturating_sub(start), rest)?;
                }
                return Some(());
            }
            _ => return None,
        };
        let size = u64::from(bits.width() / 8);
        for (byte, at) in bytes.iter_mut().zip(offset..size) {
            *byte = bits.byte(if self.layout.big_endian { size - 1 - at } else { at } as usize);
        }
        Some(())
    }

    /// False for numbers, and vectors of numbers, that leave bits of a byte unspecified.
    fn fills_its_bytes(&self, ty: Type) -> bool {
        self.ctx.scalar_bits(ty).is_none_or(|bits| bits.is_multiple_of(8))
    }

    /// Where a member starts, unless the lanes of a vector share bytes.
    fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self.ctx.type_kind(ty) {
            TypeKind::Struct(_) => self.layout.struct_layout(ty).offsets.get(index as usize).copied(),
            TypeKind::Array(element, _) => self.layout.alloc_size(element)?.checked_mul(index),
            TypeKind::Vector(lane, _) if self.fills_its_bytes(lane) => self.layout.store_size(lane)?.checked_mul(index),
            _ => None,
        }
    }
}
