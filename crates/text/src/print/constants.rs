//! Prints constants.

use hone_ir::{ApInt, Const, ConstExpr, ConstKind, Flags, Float, FloatFormat, Op, Type};

use super::writer::Writer;

/// In the order in which they print.
pub const FLAG_WORDS: &[(Flags, &str)] = &[
    (Flags::INBOUNDS, "inbounds"),
    (Flags::NUSW, "nusw"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
    (Flags::ARCP, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::AFN, "afn"),
];

impl Writer<'_> {
    /// Each flag after a space.
    #[inline]
    pub fn flags(&mut self, mut flags: Flags) -> &mut Self {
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
            Some((_, value)) => self.number(value),
            None => self.other_constant(constant),
        }
    }

    fn other_constant(&mut self, constant: Const) -> &mut Self {
        let (ctx, ty) = (self.ctx, self.ctx.const_type(constant));
        match ctx.const_kind(constant) {
            ConstKind::Global(id) => self.global_name(id),
            ConstKind::Int(value) => self.signed(&value),
            ConstKind::Float(value) => self.text(&float_text(value)),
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
                self.text("shufflevector (")
                    .ty(ty)
                    .text(" insertelement (")
                    .ty(ty)
                    .text(" poison, ")
                    .typed_constant(lane);
                self.text(", i64 0), ").ty(ty).text(" poison, ").ty(mask).text(" zeroinitializer)")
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

fn float_text(value: Float) -> String {
    let bits = value.bits();
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let double = match value.format() {
        FloatFormat::Half => return format!("0xH{bits:04X}"),
        FloatFormat::BFloat => return format!("0xR{bits:04X}"),
        FloatFormat::X86Fp80 => return format!("0xK{bits:020X}"),
        FloatFormat::Fp128 => return format!("0xL{low:016X}{high:016X}"),
        FloatFormat::PpcFp128 => return format!("0xM{low:016X}{high:016X}"),
        FloatFormat::Double => f64::from_bits(low),
        // Widening by hand keeps a NaN signalling.
        FloatFormat::Single if f32::from_bits(low as u32).is_nan() => {
            f64::from_bits(low >> 31 << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29)
        }
        FloatFormat::Single => f32::from_bits(low as u32).into(),
    };
    short_decimal(double).unwrap_or_else(|| format!("0x{:X}", double.to_bits()))
}

/// The value in six digits, if LLVM prints it so: they must read back exactly.
fn short_decimal(value: f64) -> Option<String> {
    let exact = format!("{:.30e}", value.abs());
    let (digits, exponent) = exact.split_once('e')?;
    let is_cut_off = value != 0.0 && digits_before_rounding(value.abs(), exponent.parse().ok()?) <= 6;
    let text = if is_cut_off { format!("{}e{exponent}", &digits[..7]) } else { format!("{:.5e}", value.abs()) };
    let (digits, exponent) = text.split_once('e').filter(|_| text.parse() == Ok(value.abs()))?;
    let sign = if value.is_sign_negative() { "-" } else { "" };
    Some(format!("{sign}{digits}0e{:+03}", exponent.parse::<i32>().ok()?))
}

/// LLVM drops decimal digits by an estimate from the bit length before it rounds. Where that leaves only six, the value
/// is cut off and not rounded.
fn digits_before_rounding(value: f64, decimal_exponent: i32) -> i32 {
    let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let significand = fraction | u64::from(biased != 0) << 52;
    let fives = (1075 - biased.max(1) - significand.trailing_zeros() as i32).max(0);
    let bit_length = (libm::log2(value) + f64::from(fives) * std::f64::consts::LOG2_10).floor() as i32 + 1;
    decimal_exponent + 1 + fives - (bit_length - 20).max(0) * 59 / 196
}
