//! Address arithmetic, and what is known of the addresses of globals.

use hone_ir::{
    BinaryOp, CastOp, Const, ConstExpr, ConstKind, Flags, GlobalId, GlobalKind, Linkage, Op, Type, UnnamedAddr,
};
use hone_num::ApInt;

use crate::{Folder, MAX_DEPTH, require};

/// Indices below this are too small to wrap round and land in their global again.
const SMALL_INDEX: i64 = 1 << 15;

/// A constant pointer as a base and a number of bytes.
#[derive(Clone, Debug)]
pub struct Address {
    pub base: Const,
    /// As wide as the pointer's index type.
    pub offset: ApInt,
    /// Every step from the base is `inbounds`.
    pub inbounds: bool,
}

impl Folder<'_> {
    /// Takes the constant offsets off a scalar pointer.
    pub fn address(&self, pointer: Const) -> Address {
        let offset = ApInt::zero(self.layout.index_bits(self.ty(pointer)));
        let mut address = Address { base: pointer, offset, inbounds: true };
        for _ in 0..MAX_DEPTH {
            let Some((expr, step)) = self.constant_step(address.base) else { break };
            let inbounds = address.inbounds && expr.flags.contains(Flags::INBOUNDS);
            address = Address { base: expr.operands[0], offset: address.offset + step, inbounds };
        }
        address
    }

    /// A base and an offset that add up to the address of a pointer, which need not have the provenance of that base.
    pub(crate) fn address_through_integers(&self, pointer: Const) -> (Const, ApInt) {
        let ty = self.ty(pointer);
        let before_round_trip = |base: Const| {
            let integer = self.operand_of(Op::Cast(CastOp::IntToPtr), base)?;
            let is_whole = self.has_plain_addresses(ty) && self.ty(integer).int_width() == self.pointer_width(ty);
            let sum = self.as_expr(integer).filter(|expr| expr.op == Op::Binary(BinaryOp::Add));
            let (start, added) = match sum {
                Some(sum) => (sum.operands[0], sum.operands[1]),
                None => (integer, self.ctx.zero(self.ty(integer))),
            };
            let original = self.operand_of(Op::Cast(CastOp::PtrToInt), start)?;
            require(is_whole && self.ty(original) == ty)?;
            Some((self.address(original), self.ctx.as_int(added)?))
        };
        let Address { mut base, mut offset, .. } = self.address(pointer);
        for _ in 0..MAX_DEPTH {
            let Some((inner, added)) = before_round_trip(base) else { break };
            base = inner.base;
            offset = offset + inner.offset + added;
        }
        (base, offset)
    }

    /// A `getelementptr` expression with its offset, if that is a number.
    fn constant_step(&self, pointer: Const) -> Option<(&ConstExpr, ApInt)> {
        let expr = self.as_expr(pointer)?;
        require(self.ty(pointer).is_pointer())?;
        let Op::Gep(element) = expr.op else { return None };
        Some((expr, self.offset(element, &expr.operands)?))
    }

    /// The bytes that the indices of a `getelementptr` add to its pointer, which comes first.
    fn offset(&self, element: Type, operands: &[Const]) -> Option<ApInt> {
        let width = self.layout.index_bits(self.ty(operands[0]));
        let mut offset = ApInt::zero(width);
        let mut ty = element;
        for (position, &index) in operands[1..].iter().enumerate() {
            let index = self.ctx.as_int(index)?;
            if position > 0 && ty.is_struct() {
                require(!self.ctx.is_scalable(ty))?;
                let field = index.to_u64()?;
                offset += ApInt::from_u64(width, self.layout.struct_layout(ty).offsets[field as usize]);
                ty = self.ctx.member_type(ty, field)?;
                continue;
            }
            let is_lane = position > 0 && ty.is_vector();
            ty = if position == 0 { ty } else { self.ctx.member_type(ty, 0)? };
            if !index.is_zero() {
                // Lanes lie side by side, without the padding that array elements have.
                let stride = if is_lane {
                    self.layout.bit_size(ty).filter(|bits| bits % 8 == 0)? / 8
                } else {
                    self.layout.alloc_size(ty)?
                };
                offset += index.sext_or_trunc(width) * ApInt::from_u64(width, stride);
            }
        }
        Some(offset)
    }

    /// A `getelementptr` over `element` whose result has the type `ty`. The pointer is the first operand.
    pub fn gep(&self, element: Type, ty: Type, flags: Flags, operands: &[Const]) -> Option<Const> {
        self.gep_in_range(element, ty, flags, operands, None)
    }

    pub(crate) fn gep_in_range(
        &self,
        element: Type,
        ty: Type,
        flags: Flags,
        operands: &[Const],
        in_range: Option<&(ApInt, ApInt)>,
    ) -> Option<Const> {
        let ctx = self.ctx;
        let (&base, indices) = operands.split_first()?;
        if operands.iter().any(|&operand| ctx.is_poison(operand)) {
            return Some(ctx.poison(ty));
        }
        if ctx.is_undef(base) {
            return Some(ctx.undef(ty));
        }
        if in_range.is_none() && indices.iter().all(|&index| ctx.is_zero(index) || ctx.is_undef(index)) {
            return Some(if self.ty(base) == ty { base } else { ctx.splat(ty, base) });
        }
        if ty.is_vector() && ctx.is_zero(base) {
            // By lanes, these would turn into `inttoptr`s, which may point to any object.
            require(!ctx.is_scalable(element))?;
            return self.expr(Op::Gep(element), ty, flags, operands);
        }
        if ty.is_vector() {
            return self.by_lane(ty, operands, &|ty, lanes| self.gep(element, ty, flags, lanes));
        }
        if let Some(offset) = self.offset(element, operands) {
            return self.displaced(base, offset, flags, in_range.cloned());
        }
        require(in_range.is_none() && !ctx.is_scalable(element))?;
        self.expr(Op::Gep(element), ty, flags, operands)
    }

    /// The canonical form of `base` plus `offset` bytes: one step over `i8`.
    fn displaced(
        &self,
        mut base: Const,
        mut offset: ApInt,
        mut flags: Flags,
        mut in_range: Option<(ApInt, ApInt)>,
    ) -> Option<Const> {
        let ty = self.ty(base);
        for _ in 0..MAX_DEPTH {
            let Some((inner, step)) = self.constant_step(base) else { break };
            if let (None, Some(range)) = (&in_range, &inner.in_range) {
                let moved = |bound: &ApInt| bound.sext_or_trunc(offset.width()) - &offset;
                in_range = Some((moved(&range.0), moved(&range.1))).filter(|range| range.0.slt(&range.1));
            }
            flags &= inner.flags;
            if !flags.contains(Flags::INBOUNDS) || offset.overflowing_add(&step, true).1 {
                flags -= Flags::GEP_INBOUNDS;
            }
            base = inner.operands[0];
            offset += step;
        }
        if offset.is_zero() && in_range.is_none() {
            return Some(base);
        }
        if let Some(mut bits) = self.integer_of(base).and_then(|bits| self.ctx.as_int(bits))
            && !self.layout.is_non_integral(ty)
        {
            bits.insert(0, &(bits.zext_or_trunc(offset.width()) + offset));
            return self.cast(CastOp::IntToPtr, Flags::NONE, self.ctx.scalar_int(&bits), ty);
        }
        if self.is_within_global(base, &offset) {
            flags |= Flags::GEP_INBOUNDS;
        }
        if flags.contains(Flags::NUSW) && !offset.is_negative() {
            flags |= Flags::NUW;
        }
        let operands = [base, self.ctx.scalar_int(&offset)].into();
        let in_range = in_range.map(Box::new);
        let expr = ConstExpr { op: Op::Gep(Type::I8), flags, operands, in_range };
        (self.ctx.const_depth(base) < MAX_DEPTH).then(|| self.ctx.expr(ty, &expr))
    }

    /// Whether the offset is inside a global variable or just past its end.
    fn is_within_global(&self, base: Const, offset: &ApInt) -> bool {
        let Some(global) = self.ctx.as_global(base).map(|id| &self.module[id]) else { return false };
        if global.as_variable().is_none() || global.linkage == Linkage::ExternWeak || offset.is_negative() {
            return false;
        }
        let size = self.layout.store_size(global.value_type);
        size.zip(offset.to_u64()).is_some_and(|(size, offset)| offset <= size)
    }

    /// Whether a `getelementptr` breaks none of its flags because it stays in a global.
    pub(crate) fn stays_in_its_global(&self, expr: &ConstExpr) -> bool {
        let Op::Gep(element) = expr.op else { return false };
        let forward = |&index: &Const| self.ctx.as_i64(index).is_some_and(|index| (0..SMALL_INDEX).contains(&index));
        let is_plain = expr.operands[1..].iter().all(forward) || element == Type::I8;
        let is_within = |offset: ApInt| self.is_within_global(expr.operands[0], &offset);
        is_plain && self.offset(element, &expr.operands).is_some_and(is_within)
    }

    /// `a - b`, for integers made from two addresses with one base.
    pub(crate) fn distance(&self, a: Const, b: Const) -> Option<Const> {
        let pointer = |integer| {
            let casts = [CastOp::PtrToInt, CastOp::PtrToAddr].map(|cast| self.operand_of(Op::Cast(cast), integer));
            casts[0].or(casts[1]).map(|pointer| self.address(pointer))
        };
        let width = self.ty(a).int_width()?;
        let (a, b) = (pointer(a)?, pointer(b)?);
        let cannot_carry = width <= a.offset.width() || a.inbounds && b.inbounds;
        require(a.base == b.base && cannot_carry)?;
        Some(self.ctx.scalar_int(&(a.offset - b.offset).sext_or_trunc(width)))
    }

    /// How many low bits of a pointer are known from the alignment of its global, and a number that has those bits.
    pub fn low_address_bits(&self, pointer: Const) -> Option<(u32, ApInt)> {
        require(self.ty(pointer).is_pointer())?;
        let address = self.address(pointer);
        let id = self.ctx.as_global(address.base)?;
        let global = &self.module[id];
        let align = match (&global.kind, self.layout.function_pointer_align) {
            (GlobalKind::Function(_), Some((least, true))) => Some(least).max(global.align),
            (GlobalKind::Function(_), pointer_align) => pointer_align.map(|(align, _)| align),
            (GlobalKind::Variable(_), _) => {
                global.align.or(self.ctx.is_sized(global.value_type).then(|| self.layout.abi_align(global.value_type)))
            }
            _ => None,
        }?;
        Some((align.log2().min(address.offset.width()), address.offset))
    }

    /// The width of a scalar pointer type.
    pub(crate) fn pointer_width(&self, ty: Type) -> Option<u32> {
        ty.is_pointer().then(|| self.layout.pointer_bits(ty))
    }

    /// Whether the bits of such a pointer are its address and nothing else.
    pub(crate) fn has_plain_addresses(&self, ty: Type) -> bool {
        !self.layout.is_non_integral(ty) && self.layout.pointer_bits(ty) == self.layout.index_bits(ty)
    }

    pub(crate) fn is_never_null(&self, base: Const) -> bool {
        match self.ctx.const_kind(base) {
            ConstKind::Global(id) => {
                let global = &self.module[id];
                let is_absolute = self.ctx.attachment(global.attachments, hone_ir::MdKind::ABSOLUTE_SYMBOL).is_some();
                let is_object = matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_));
                is_object && global.address_space == 0 && global.linkage != Linkage::ExternWeak && !is_absolute
            }
            kind => matches!(kind, ConstKind::BlockAddress { .. }),
        }
    }

    /// How many bytes from a global's address on are sure to belong to no other global.
    pub(crate) fn exclusive_size(&self, id: GlobalId) -> Option<u64> {
        let global = &self.module[id];
        match global.kind {
            _ if global.linkage.is_interposable() || global.unnamed_addr == UnnamedAddr::Global => None,
            GlobalKind::Variable(_) => self.layout.store_size(global.value_type),
            GlobalKind::Function(_) => Some(1),
            _ => None,
        }
    }

    /// What an alias is sure to stand for.
    pub(crate) fn aliasee(&self, id: GlobalId) -> Option<Const> {
        match self.module[id].kind {
            GlobalKind::Alias(target) if !self.module.is_interposable(id) => Some(target),
            _ => None,
        }
    }
}
