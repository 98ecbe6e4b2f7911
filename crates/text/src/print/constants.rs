//! Prints constants.

use hone_ir::{ApInt, Const, ConstExpr, ConstKind, Flags, Op, Type};

use super::writer::Writer;
use crate::floats;
use crate::words::FLAG_WORDS;

impl Writer<'_> {
    /// Each flag after a space.
    #[inline]
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        if flags.is_empty() { self } else { self.some_flags(flags) }
    }

    fn some_flags(&mut self, mut flags: Flags) -> &mut Self {
        if flags.contains(Flags::FAST_MATH) {
            return self.text(" fast");
        }
        if flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
        for &(flag, word) in FLAG_WORDS {
            if flags.is_empty() {
                break;
            } else if flags.contains(flag) {
                flags -= flag;
                self.text(" ").text(word);
            }
        }
        self
    }

    pub fn signed(&mut self, value: &ApInt) -> &mut Self {
        match value.to_i64() {
            Some(small) => self.number(small),
            None => self.text(&value.to_string_signed()),
        }
    }

    pub fn typed_constant(&mut self, constant: Const) -> &mut Self {
        self.ty(self.ctx.const_type(constant)).text(" ").constant(constant)
    }

    #[inline]
    pub fn constant(&mut self, constant: Const) -> &mut Self {
        match constant.as_small_int() {
            Some((1, value)) => self.text(if value == 0 { "false" } else { "true" }),
            Some((_, value @ 0..)) => self.short_number(None, value as u64),
            Some((_, value)) => self.short_number(Some(b'-'), value.unsigned_abs()),
            None if let Some(id) = self.ctx.as_global(constant) => self.global_name(id),
            None => self.other_constant(constant),
        }
    }

    fn other_constant(&mut self, constant: Const) -> &mut Self {
        let ctx = self.ctx;
        let ty = ctx.const_type(constant);
        match ctx.const_kind(constant) {
            ConstKind::Global(id) => self.global_name(id),
            ConstKind::Int(value) => self.signed(&value),
            ConstKind::Float(value) => self.text(&floats::spelling(value)),
            ConstKind::Null => self.text("null"),
            ConstKind::Zero => self.text("zeroinitializer"),
            ConstKind::NoneToken => self.text("none"),
            ConstKind::Undef => self.text("undef"),
            ConstKind::Poison => self.text("poison"),
            ConstKind::Bytes(bytes) => self.text("c").quoted(bytes),
            ConstKind::Aggregate(members) => {
                let (open, close) = match ctx.as_struct(ty) {
                    Some(data) if data.packed => ("<{ ", " }>"),
                    Some(_) => ("{ ", " }"),
                    None if ty.is_array() => ("[", "]"),
                    None => ("<", ">"),
                };
                self.text(open).separated(members.iter().copied(), Self::typed_constant).text(close)
            }
            ConstKind::Splat(lane) => self.splat(ty, lane),
            ConstKind::Expr(expr) => self.expression(ty, expr),
            ConstKind::BlockAddress { function, label } => match self.numbering.labels.get(&(function, label)) {
                Some(&(block, number)) => {
                    let name = self.module.body(function).map_or(&[][..], |body| body.name(block));
                    self.text("blockaddress(").global_name(function).text(", %");
                    if name.is_empty() { self.number(number) } else { self.name(name) }.text(")")
                }
                None if self.numbering.is_absent => self.text("blockaddress(").global_name(function).text(", ..)"),
                // The block is gone, and its address only has to differ from null.
                None => self.text("inttoptr (i32 1 to ").ty(ty).text(")"),
            },
            ConstKind::DsoLocalEquivalent(id) => self.text("dso_local_equivalent ").global_name(id),
            ConstKind::NoCfi(id) => self.text("no_cfi ").global_name(id),
            ConstKind::PtrAuth(operands) => {
                let shown =
                    operands.iter().rposition(|&operand| !ctx.is_zero(operand)).map_or(0, |last| last + 1).max(2);
                self.text("ptrauth (").separated(operands[..shown].iter().copied(), Self::typed_constant).text(")")
            }
            ConstKind::InlineAsm(asm) => {
                self.text("asm ").text_if(asm.side_effects, "sideeffect ").text_if(asm.align_stack, "alignstack ");
                self.text_if(asm.intel_dialect, "inteldialect ").text_if(asm.can_unwind, "unwind ");
                self.quoted_symbol(asm.text).text(", ").quoted_symbol(asm.constraints)
            }
            ConstKind::Metadata(md) => self.metadata(md),
        }
    }

    fn splat(&mut self, ty: Type, lane: Const) -> &mut Self {
        /// A longer vector keeps the short form, which LLVM reads but does not print for such lanes.
        const MAX_SPELLED_OUT: u32 = 1 << 12;
        let is_number = matches!(self.ctx.const_kind(lane), ConstKind::Int(_) | ConstKind::Float(_));
        match self.ctx.fixed_lanes(ty) {
            Some(count) if !is_number && count <= MAX_SPELLED_OUT => {
                self.text("<").separated(std::iter::repeat_n(lane, count as usize), Self::typed_constant).text(">")
            }
            None if !is_number => {
                let mask = self.ctx.with_scalar(ty, Type::I32);
                self.text("shufflevector (").ty(ty).text(" insertelement (").ty(ty).text(" poison, ");
                self.typed_constant(lane).text(", i64 0), ");
                self.ty(ty).text(" poison, ").ty(mask).text(" zeroinitializer)")
            }
            _ => self.text("splat (").typed_constant(lane).text(")"),
        }
    }

    fn expression(&mut self, ty: Type, expr: &ConstExpr) -> &mut Self {
        self.text(expr.op.name()).flags(expr.flags);
        if let Some(range) = &expr.in_range {
            self.text(" inrange(").signed(&range.0).text(", ").signed(&range.1).text(")");
        }
        self.text(" (");
        if let Op::Gep(element) = expr.op {
            self.ty(element).text(", ");
        }
        self.separated(expr.operands.iter().copied(), Self::typed_constant);
        match expr.op {
            Op::Cast(_) => self.text(" to ").ty(ty),
            Op::ShuffleVector(mask) => self.shuffle_mask(mask),
            _ => self,
        }
        .text(")")
    }

    pub fn shuffle_mask(&mut self, mask: Const) -> &mut Self {
        let ctx = self.ctx;
        self.text(", ").ty(ctx.const_type(mask));
        if self.ctx.is_zero(mask) {
            return self.text(" zeroinitializer");
        }
        if self.ctx.is_undef_or_poison(mask) {
            return self.text(" poison");
        }
        self.text(" <").separated(ctx.mask_lanes(mask), |writer, lane| match lane {
            Some(lane) => writer.text("i32 ").number(lane),
            None => writer.text("i32 poison"),
        });
        self.text(">")
    }
}
