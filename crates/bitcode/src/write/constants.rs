//! Blocks of constants.

use hone_ir::{CastOp, Const, ConstExpr, ConstKind, Context, Flags, Op, Type};

use super::index::{Index, Listing};
use super::stream::Stream;
use super::{Writer, push_range};
use crate::codes::constant::*;
use crate::encodings::{encode_binary, encode_flags, encode_signed, encode_wide};

/// A longer splat of something other than a number is written as a shuffle.
const MAX_SPELLED_OUT: u32 = 1 << 12;

impl Index {
    /// An equal constant that has a record.
    pub fn writable(&self, ctx: &Context, constant: Const) -> Const {
        if constant.is_inline() {
            return constant;
        }
        let ty = ctx.const_type(constant);
        let expr = |op, operands: &[Const]| {
            ctx.expr(ty, &ConstExpr { op, flags: Flags::NONE, operands: operands.into(), in_range: None })
        };
        match ctx.const_kind(constant) {
            // The block is gone, and its address only has to differ from null.
            ConstKind::BlockAddress { function, label } if !self.blocks.contains_key(&(function, label)) => {
                expr(Op::Cast(CastOp::IntToPtr), &[ctx.uint(Type::I32, 1)])
            }
            ConstKind::Splat(lane)
                if number_bits(ctx, lane).is_none()
                    && ctx.fixed_lanes(ty).is_none_or(|lanes| lanes > MAX_SPELLED_OUT) =>
            {
                let first = expr(Op::InsertElement, &[ctx.poison(ty), lane, ctx.zero(Type::I64)]);
                expr(Op::ShuffleVector(ctx.zero(ctx.with_scalar(ty, Type::I32))), &[first, ctx.poison(ty)])
            }
            _ => constant,
        }
    }
}

/// The low word of an integer or float.
fn number_bits(ctx: &Context, constant: Const) -> Option<u64> {
    match ctx.const_kind(constant) {
        ConstKind::Int(value) => Some(value.low_u64()),
        ConstKind::Float(value) => Some(value.bits() as u64),
        _ => None,
    }
}

/// Appends the last fields of a record, and returns its code.
#[inline]
fn record(code: u32, fields: &mut Vec<u64>, last: impl IntoIterator<Item = u64>) -> u32 {
    fields.extend(last);
    code
}

fn characters(text: &[u8]) -> impl Iterator<Item = u64> {
    text.iter().map(|&byte| u64::from(byte))
}

/// Whether an array or vector can be written as the bits of its members.
fn is_data(ctx: &Context, ty: Type, members: &[Const]) -> bool {
    !ty.is_struct()
        && matches!(ctx.scalar_bits(ctx.const_type(members[0])), Some(8 | 16 | 32 | 64))
        && members.iter().all(|&member| number_bits(ctx, member).is_some())
}

/// Lists constants and their parts, except those that the module lists.
pub struct Pool<'a> {
    pub ctx: &'a Context,
    pub index: &'a Index,
    pub listed: &'a mut Listing<Const>,
}

impl Pool<'_> {
    #[inline(always)]
    pub fn add(&mut self, constant: Const) {
        if constant.as_small_int().is_some() {
            // Near the instructions, a small integer takes fewer bits to name than the module's copy would.
            self.listed.add(constant);
        } else if !constant.is_inline() {
            self.add_stored(constant);
        }
    }

    fn add_stored(&mut self, constant: Const) {
        let ctx = self.ctx;
        let is_elsewhere = matches!(ctx.const_kind(constant), ConstKind::Global(_) | ConstKind::Metadata(_));
        if is_elsewhere || self.index.constants.find(constant).is_some() || !self.listed.add(constant) {
            return;
        }
        match ctx.const_kind(self.index.writable(ctx, constant)) {
            ConstKind::Aggregate(members) if is_data(ctx, ctx.const_type(constant), members) => {}
            ConstKind::Splat(lane) if number_bits(ctx, lane).is_some() => {}
            kind => {
                kind.operands().iter().for_each(|&operand| self.add(operand));
                if let ConstKind::Expr(ConstExpr { op: Op::ShuffleVector(mask), .. }) = kind {
                    self.add(*mask);
                }
            }
        }
    }

    /// Puts parts before wholes, and constants of one type together.
    pub fn sort(&mut self) {
        self.listed.sort_by_key(|&constant| {
            (self.ctx.const_depth(constant), self.index.types.id(self.ctx.const_type(constant)))
        });
    }
}

impl Writer<'_> {
    /// The number of a global or of a constant that the module lists.
    #[inline]
    pub fn module_value(&self, constant: Const) -> u64 {
        match self.ctx.as_global(constant) {
            Some(id) => self.index.global_ids[id].into(),
            None => self.index.globals.len() as u64 + self.index.constants.id(constant),
        }
    }

    /// `id` gives the number of any constant.
    pub fn constants(&self, constants: &[Const], id: &dyn Fn(Const) -> u64) -> Stream {
        let format = &self.formats.constants;
        let mut fields = Vec::new();
        let mut current = Type::I32;
        let mut stream = format.stream();
        for &constant in constants {
            let ty = self.ctx.const_type(constant);
            if std::mem::replace(&mut current, ty) != ty {
                format.write(&mut stream, SETTYPE, &[self.ty(ty)]);
            }
            fields.clear();
            let code = self.constant(ty, self.index.writable(self.ctx, constant), id, &mut fields);
            format.write(&mut stream, code, &fields);
        }
        stream
    }

    /// Pushes the fields of a constant and returns its code.
    fn constant(&self, ty: Type, constant: Const, id: &dyn Fn(Const) -> u64, fields: &mut Vec<u64>) -> u32 {
        let ctx = self.ctx;
        let global = |global| [self.ty(ty), self.index.global_ids[global].into()];
        match ctx.const_kind(constant) {
            _ if ctx.is_zero(constant) => NULL,
            ConstKind::Undef => UNDEF,
            ConstKind::Poison => POISON,
            ConstKind::Int(value) if value.width() <= 64 => record(INTEGER, fields, value.to_i64().map(encode_signed)),
            ConstKind::Int(value) => record(WIDE_INTEGER, fields, encode_wide(&value)),
            ConstKind::Float(value) => match (value.format().bit_width(), value.bits()) {
                (80, bits) => record(FLOAT, fields, [(bits >> 16) as u64, bits as u64 & 0xffff]),
                (128, bits) => record(FLOAT, fields, [bits as u64, (bits >> 64) as u64]),
                (_, bits) => record(FLOAT, fields, [bits as u64]),
            },
            ConstKind::Bytes([text @ .., 0]) if !text.contains(&0) => record(CSTRING, fields, characters(text)),
            ConstKind::Bytes(bytes) => record(STRING, fields, characters(bytes)),
            ConstKind::Aggregate(members) if is_data(ctx, ty, members) => {
                record(DATA, fields, members.iter().filter_map(|&member| number_bits(ctx, member)))
            }
            ConstKind::Aggregate(members) => record(AGGREGATE, fields, members.iter().map(|&member| id(member))),
            // A number's record under a vector type is a splat.
            ConstKind::Splat(lane) if number_bits(ctx, lane).is_some() => self.constant(ty, lane, id, fields),
            ConstKind::Splat(lane) => {
                fields.resize(ctx.fixed_lanes(ty).unwrap_or(0) as usize, id(lane));
                AGGREGATE
            }
            ConstKind::Expr(expr) => self.expression(ty, expr, id, fields),
            ConstKind::BlockAddress { function, label } => {
                fields.extend(global(function));
                record(BLOCKADDRESS, fields, [self.index.blocks[&(function, label)]])
            }
            ConstKind::DsoLocalEquivalent(target) => record(DSO_LOCAL_EQUIVALENT, fields, global(target)),
            ConstKind::NoCfi(target) => record(NO_CFI_VALUE, fields, global(target)),
            ConstKind::PtrAuth(operands) => record(PTRAUTH2, fields, operands.iter().map(|&operand| id(operand))),
            ConstKind::InlineAsm(asm) => {
                let flags = [asm.can_unwind, asm.intel_dialect, asm.align_stack, asm.side_effects];
                fields.extend([self.ty(asm.ty), flags.into_iter().fold(0, |bits, flag| bits << 1 | u64::from(flag))]);
                for text in [&ctx[asm.text], &ctx[asm.constraints]] {
                    fields.push(text.len() as u64);
                    fields.extend(characters(text));
                }
                INLINEASM
            }
            other => unreachable!("{other:?} has no record"),
        }
    }

    fn expression(&self, ty: Type, expr: &ConstExpr, id: &dyn Fn(Const) -> u64, fields: &mut Vec<u64>) -> u32 {
        let type_of = |constant| self.ty(self.ctx.const_type(constant));
        let flags = encode_flags(expr.op, expr.flags);
        let (code, last) = match (expr.op, &expr.operands[..]) {
            (Op::Gep(element), operands) => {
                fields.extend([self.ty(element), flags]);
                expr.in_range.iter().for_each(|range| push_range(fields, range));
                let code = if expr.in_range.is_some() { GEP_WITH_INRANGE } else { GEP };
                (code, operands.iter().flat_map(|&operand| [type_of(operand), id(operand)]).collect())
            }
            (Op::Binary(op), &[a, b]) => (BINOP, vec![encode_binary(op), id(a), id(b), flags]),
            (Op::Cast(op), &[value]) => (CAST, vec![op as u64, type_of(value), id(value)]),
            (Op::ExtractElement, &[vector, index]) => {
                (EXTRACTELT, vec![type_of(vector), id(vector), type_of(index), id(index)])
            }
            (Op::InsertElement, &[vector, lane, index]) => {
                (INSERTELT, vec![id(vector), id(lane), type_of(index), id(index)])
            }
            (Op::ShuffleVector(mask), &[a, b]) if self.ctx.const_type(a) == ty => {
                (SHUFFLEVEC, vec![id(a), id(b), id(mask)])
            }
            (Op::ShuffleVector(mask), &[a, b]) => (SHUFVEC_EX, vec![type_of(a), id(a), id(b), id(mask)]),
            (op, _) => unreachable!("the verifier refuses the constant expression {op:?}"),
        };
        record(code, fields, last)
    }
}
