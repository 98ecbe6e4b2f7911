//! Blocks of constants. One may name a later one, so those with operands are built at the end of their block.

use hone_ir::{
    ApInt, CastOp, Const, ConstExpr, ConstKind, Context, Flags, Float, GlobalId, InlineAsm, MAX_NESTING, Op, Symbol,
    Type, TypeKind, Value,
};

use super::Tables;
use super::stream::{Block, Fields, OrMalformed, Read, malformed};
use crate::codes::constant::*;
use crate::encodings::{decode_binary, decode_flags, decode_predicate, decode_signed, decode_wide};

/// What reading constants has found that needs work once the whole module is there.
#[derive(Default)]
pub struct Findings {
    /// A function and the position of a block whose address is taken.
    pub addressed_blocks: Vec<(GlobalId, u64, Symbol)>,
    pub has_obsolete_expressions: bool,
}

#[derive(Clone, Copy)]
enum Slot {
    Ready(Const),
    /// The code and type, and where the fields are.
    Waiting(u32, Type, usize, usize),
}

struct Resolver<'a> {
    ctx: &'a Context,
    tables: &'a Tables,
    /// The values of the function so far.
    locals: &'a [Value],
    slots: Vec<Slot>,
    fields: &'a [u64],
    findings: &'a mut Findings,
    depth: u32,
}

pub fn read(
    ctx: &Context,
    tables: &Tables,
    locals: &[Value],
    block: Block<'_>,
    findings: &mut Findings,
) -> Read<Vec<Const>> {
    let mut slots = Vec::new();
    // The fields of the constants that have operands.
    let mut waiting = Vec::new();
    let mut ty = Type::I32;
    block.for_each(|code, mut fields| {
        if code == SETTYPE {
            ty = fields.choice(&tables.types, "type")?;
            let holds_data = ty.is_first_class() && ty != Type::LABEL && ty != Type::METADATA;
            return if holds_data { Ok(()) } else { malformed("no constant has this type") };
        }
        slots.push(match leaf(ctx, tables, code, ty, fields)? {
            Some(constant) if ctx.const_type(constant) == ty => Slot::Ready(constant),
            Some(_) => return malformed("a constant has the wrong type"),
            None => {
                waiting.extend_from_slice(fields.rest);
                Slot::Waiting(code, ty, waiting.len() - fields.rest.len(), waiting.len())
            }
        });
        Ok(())
    })?;
    let (first, count) = ((tables.values.len() + locals.len()) as u64, slots.len() as u64);
    let mut resolver = Resolver { ctx, tables, locals, slots, fields: &waiting, findings, depth: 0 };
    (first..first + count).map(|id| resolver.get(id)).collect()
}

fn number(ctx: &Context, ty: Type, bits: u128) -> Read<Const> {
    match ctx.type_kind(ty) {
        TypeKind::Int(width) => Ok(ctx.scalar_int(&ApInt::from_u128(width, bits))),
        TypeKind::Float(format) => {
            Ok(ctx.float(ty, Float::from_bits(format, bits & (u128::MAX >> (128 - format.bit_width())))))
        }
        _ => malformed("a number has the wrong type"),
    }
}

/// `None` for a constant that has operands.
fn leaf(ctx: &Context, tables: &Tables, code: u32, ty: Type, mut fields: Fields<'_>) -> Read<Option<Const>> {
    let width = || ctx.int_width(ty).or_malformed("an integer has the wrong type");
    Ok(Some(match code {
        NULL if ctx.has_zero(ty) => ctx.zero(ty),
        UNDEF => ctx.undef(ty),
        POISON => ctx.poison(ty),
        INTEGER => ctx.int(ty, &ApInt::from_i64(width()?, decode_signed(fields.next()?))),
        WIDE_INTEGER => ctx.int(ty, &decode_wide(width()?.into(), fields.rest).or_malformed("a wrong width")?),
        FLOAT => {
            let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
            let bits =
                if ctx.scalar_bits(ty) == Some(80) { first << 16 | second & 0xffff } else { second << 64 | first };
            ctx.splat(ty, number(ctx, ctx.scalar(ty), bits)?)
        }
        STRING => ctx.bytes(&fields.bytes()),
        CSTRING => ctx.bytes(&[fields.bytes(), vec![0]].concat()),
        DATA => {
            let fits = !ty.is_struct() && ctx.member_count(ty) == Some(fields.rest.len() as u64);
            let element = ctx.member_type(ty, 0).filter(|_| fits).or_malformed("data does not fit its type")?;
            let members: Vec<Const> =
                fields.rest.iter().map(|&bits| number(ctx, element, bits.into())).collect::<Read<_>>()?;
            ctx.aggregate(ty, &members)
        }
        INLINEASM => inline_asm(ctx, tables, fields)?,
        _ => return Ok(None),
    }))
}

fn inline_asm(ctx: &Context, tables: &Tables, mut fields: Fields<'_>) -> Read<Const> {
    let ty = fields.choice(&tables.types, "type")?;
    let flags = fields.next()?;
    let [side_effects, align_stack, intel_dialect, can_unwind] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
    let mut string = || -> Read<Symbol> {
        let len = fields.next()?;
        Ok(ctx.symbol(Fields { rest: fields.take(len)?, blob: &[] }.bytes()))
    };
    let text = string()?;
    let constraints = string()?;
    if !ty.is_function() {
        return malformed("assembly needs a function type");
    }
    let asm = InlineAsm { ty, text, constraints, side_effects, align_stack, intel_dialect, can_unwind };
    Ok(ctx.constant(Type::PTR, ConstKind::InlineAsm(&asm)))
}

impl Resolver<'_> {
    fn get(&mut self, id: u64) -> Read<Const> {
        let Some(local) = (id as usize).checked_sub(self.tables.values.len()) else {
            return Ok(self.tables.values[id as usize]);
        };
        let Some(index) = local.checked_sub(self.locals.len()) else {
            return self.locals[local].as_const().or_malformed("a constant names a local value");
        };
        match *self.slots.get(index).or_malformed("unknown constant")? {
            Slot::Ready(constant) => Ok(constant),
            Slot::Waiting(code, ty, start, end) => {
                self.depth += 1;
                let built = if self.depth > MAX_NESTING {
                    None
                } else {
                    Some(self.build(code, ty, Fields { rest: &self.fields[start..end], blob: &[] })?)
                };
                self.depth -= 1;
                let Some(constant) = built.filter(|&constant| self.ctx.const_depth(constant) <= MAX_NESTING) else {
                    return malformed(format!("a constant is recursive, or nests more than {MAX_NESTING} levels deep"));
                };
                self.slots[index] = Slot::Ready(constant);
                (self.ctx.const_type(constant) == ty).then_some(constant).or_malformed("a constant has the wrong type")
            }
        }
    }

    /// A constant that is part of another.
    fn part(&mut self, id: u64) -> Read<Const> {
        let constant = self.get(id)?;
        match self.ctx.const_kind(constant) {
            ConstKind::InlineAsm(_) => malformed("assembly is no constant"),
            _ => Ok(constant),
        }
    }

    fn parts(&mut self, ids: &[u64]) -> Read<Vec<Const>> {
        ids.iter().map(|&id| self.part(id)).collect()
    }

    fn build(&mut self, code: u32, ty: Type, fields: Fields<'_>) -> Read<Const> {
        let ctx = self.ctx;
        let mut global = |id: u64| {
            let address = self.get(id)?;
            ctx.as_global(address)
                .filter(|_| ctx.const_type(address) == ty)
                .or_malformed("expected a global of this type")
        };
        match (code, fields.rest) {
            (AGGREGATE, ids) => {
                let members = self.parts(ids)?;
                let typed = (0..)
                    .zip(&members)
                    .all(|(index, &member)| ctx.member_type(ty, index) == Some(ctx.const_type(member)));
                let fits = typed && ctx.member_count(ty) == Some(members.len() as u64);
                fits.then(|| ctx.aggregate(ty, &members)).or_malformed("an aggregate does not fit its type")
            }
            (DSO_LOCAL_EQUIVALENT, &[_, id]) => Ok(ctx.constant(ty, ConstKind::DsoLocalEquivalent(global(id)?))),
            (NO_CFI_VALUE, &[_, id]) => Ok(ctx.constant(ty, ConstKind::NoCfi(global(id)?))),
            (BLOCKADDRESS, &[_, id, position]) => {
                let (function, label) = (global(id)?, ctx.symbol(position.to_string()));
                self.findings.addressed_blocks.push((function, position, label));
                Ok(ctx.constant(ty, ConstKind::BlockAddress { function, label }))
            }
            (PTRAUTH | PTRAUTH2, ids) => {
                let mut operands = self.parts(ids)?;
                operands.extend((code == PTRAUTH).then(|| ctx.zero(Type::PTR)));
                ctx.pointer_authentication(&operands).or_else(malformed)
            }
            _ => {
                let expr = self.expression(code, ty, fields)?;
                self.findings.has_obsolete_expressions |= hone_upgrade::needs_rewriting(ctx, &expr);
                ctx.checked_expr(ty, &expr).or_else(malformed)
            }
        }
    }

    fn expression(&mut self, code: u32, ty: Type, mut fields: Fields<'_>) -> Read<ConstExpr> {
        let (op, ids, flags) = match (code, fields.rest) {
            (BINOP, &[op, a, b, ref flags @ ..]) => (
                decode_binary(op, self.ctx.scalar(ty).is_float()).map(Op::Binary),
                vec![a, b],
                flags.first().copied().unwrap_or(0),
            ),
            (CAST, &[op, _, value]) => (CastOp::ALL.get(op as usize).copied().map(Op::Cast), vec![value], 0),
            (UNOP, &[_, value]) => (Some(Op::FNeg), vec![value], 0),
            (SELECT, ids) => (Some(Op::Select), ids.to_vec(), 0),
            (CMP, &[_, a, b, predicate]) => (decode_predicate(predicate), vec![a, b], 0),
            (EXTRACTELT, &[_, vector, _, index]) => (Some(Op::ExtractElement), vec![vector, index], 0),
            (INSERTELT, &[vector, element, _, index]) => (Some(Op::InsertElement), vec![vector, element, index], 0),
            (SHUFFLEVEC, &[a, b, mask]) | (SHUFVEC_EX, &[_, a, b, mask]) => {
                (Some(Op::ShuffleVector(self.part(mask)?)), vec![a, b], 0)
            }
            (GEP | GEP_WITH_INRANGE | GEP_OLD | INBOUNDS_GEP | GEP_WITH_INRANGE_INDEX_OLD, _) => {
                let op = Op::Gep(fields.choice(&self.tables.types, "type")?);
                let flags = match code {
                    GEP_OLD | INBOUNDS_GEP => u64::from(code == INBOUNDS_GEP),
                    GEP_WITH_INRANGE_INDEX_OLD => fields.next()? & 1,
                    _ => fields.next()?,
                };
                let mut in_range = None;
                if code == GEP_WITH_INRANGE {
                    let width = fields.next()?;
                    in_range = Some(Box::new(super::attributes::range(&mut fields, width)?));
                }
                // Each operand follows its type.
                let operands = fields.rest.iter().skip(1).step_by(2).map(|&id| self.part(id)).collect::<Read<_>>()?;
                return Ok(ConstExpr { op, flags: decode_flags(op, flags), operands, in_range });
            }
            _ => return malformed(format!("unknown or malformed constant record {code}")),
        };
        let op = op.or_malformed("unknown operation in a constant")?;
        Ok(ConstExpr {
            op,
            flags: decode_flags(op, flags) - Flags::FAST_MATH,
            operands: self.parts(&ids)?.into(),
            in_range: None,
        })
    }
}
