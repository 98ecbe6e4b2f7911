//! Debug nodes of any kind, by the schema that the readers and writers follow.

use hone_ir::dwarf::{self, Names};
use hone_ir::{ApInt, Field, FieldSpec, FieldType, Md, Node, NodeKind, Type};

use super::{Metadata, MetadataBuilder, Operand};
use crate::error::require;
use crate::{Error, Result};

/// The bit of `spFlags` that tells a definition.
const IS_DEFINITION: u64 = 8;

fn position(kind: NodeKind, field: &str) -> Result<usize> {
    let position = Field::from_name(field).and_then(|field| kind.position(field));
    position.ok_or_else(|| Error::misuse(format!("the node has no field '{field}'")))
}

fn unsigned(operand: &Operand<'_>, bits: u32) -> Option<u64> {
    let Operand::Int(number) = *operand else { return None };
    (0..1 << bits).contains(&number).then_some(number as u64)
}

fn named(operand: &Operand<'_>, names: Names) -> Option<u64> {
    let Operand::Text(name) = operand else { return unsigned(operand, names.bits()) };
    names.number(name.as_bytes())
}

fn named_bits(operand: &Operand<'_>, names: Names) -> Option<u64> {
    let Operand::Text(text) = operand else { return unsigned(operand, 32) };
    text.split('|').try_fold(0, |bits, name| Some(bits | names.number(name.trim().as_bytes())?))
}

/// Debug nodes of any kind. [`DebugBuilder`](crate::DebugBuilder) makes the common ones with less effort.
impl<'a> MetadataBuilder<'a> {
    /// A debug node as the text format spells it. A number that has a name, such as `DW_TAG_member` or
    /// `DIFlagPublic | DIFlagArtificial`, may be given as that text. The node is distinct if its kind needs that.
    pub fn debug_node(self, kind: &str, fields: &[(&str, Operand<'_>)]) -> Result<Metadata> {
        let has_own_call = |kind| matches!(kind, NodeKind::Tuple | NodeKind::Expression | NodeKind::CompileUnit);
        let known = NodeKind::from_name(kind).filter(|&kind| !has_own_call(kind));
        let kind = known.ok_or_else(|| Error::misuse(format!("'{kind}' is no debug node that this call makes")))?;
        let operands = self.field_values(kind, fields)?;
        self.0.new_node(self.intern(kind, &operands))
    }

    /// A field of a debug node, by its name in the text format.
    pub fn field(self, node: impl Into<Metadata>, name: &str) -> Result<Operand<'a>> {
        let node = self.0.ir.ctx().as_node(self.0.node(node)?);
        let node = node.ok_or_else(|| Error::misuse("the placeholder is not resolved"))?;
        let position = position(node.kind, name)?;
        Ok(self.wrap_field(node, &node.kind.fields()[position], node.operands[position]))
    }

    pub(in crate::api) fn intern(self, kind: NodeKind, operands: &[Md]) -> Md {
        let ctx = self.0.ir.ctx();
        let is_distinct = match kind.position(Field::SpFlags) {
            Some(flags) => ctx.number_of(operands[flags]) & IS_DEFINITION != 0,
            None => {
                use NodeKind::{AssignId, CompileUnit, GlobalVariable, LexicalBlock};
                matches!(kind, AssignId | CompileUnit | GlobalVariable | LexicalBlock)
            }
        };
        if is_distinct { ctx.distinct_node(kind, operands) } else { ctx.node(kind, operands) }
    }

    pub(in crate::api) fn field_values(self, kind: NodeKind, fields: &[(&str, Operand<'_>)]) -> Result<Vec<Md>> {
        let mut given = vec![None; kind.fields().len()];
        for (name, operand) in fields {
            require!(given[position(kind, name)?].replace(operand).is_none(), "the field '{name}' is given twice");
        }
        let is_unsigned = fields.iter().any(|(name, operand)| *name == "isUnsigned" && *operand == Operand::Int(1));
        let value = |(spec, operand): (&FieldSpec, Option<&Operand<'_>>)| {
            let (kind, field) = (kind.name(), spec.field.name());
            let Some(operand) = operand else {
                require!(!spec.required, "{kind}: the field '{field}' is missing");
                return Ok(Md::small(spec.default));
            };
            let value = self.raw_field(spec, operand, is_unsigned)?;
            value.ok_or_else(|| Error::misuse(format!("{kind}: the field '{field}' cannot hold {operand:?}")))
        };
        kind.fields().iter().zip(given).map(value).collect()
    }

    /// `None` if the operand does not suit the field.
    fn raw_field(self, spec: &FieldSpec, operand: &Operand<'_>, is_unsigned: bool) -> Result<Option<Md>> {
        use FieldType::*;
        let ctx = self.0.ir.ctx();
        let number = |number: Option<u64>| number.map(|number| ctx.md_number(number));
        let plus_one = |given: Option<u64>| number(given.map(|number| number + 1));
        Ok(match (spec.ty, operand) {
            (Ref, _)
            | (Size | Bound | Constant | ExprBound, Operand::Null | Operand::Node(_))
            | (Constant, Operand::Constant(_)) => Some(self.0.raw_operand(operand)?),
            (Str | OptStr | OptUint | OptEnum(_), Operand::Null) => Some(Md::NULL),
            // Only a file's source can be there and empty.
            (Str | OptStr, Operand::Text(text)) if text.is_empty() && spec.field != Field::Source => Some(Md::NULL),
            (Str | OptStr, Operand::Text(text)) => Some(ctx.md_string(text.as_bytes())),
            (Bool, _) => number(unsigned(operand, 1)),
            (Uint(bits), _) => number(unsigned(operand, bits.into())),
            (Size, _) => number(unsigned(operand, 64)),
            (OptUint, _) => plus_one(unsigned(operand, 32)),
            (Enum(names), _) => number(named(operand, names)),
            (OptEnum(names), _) => plus_one(named(operand, names)),
            (Bits(names), _) => number(named_bits(operand, names)),
            (Sint, &Operand::Int(int)) => number(i32::try_from(int).ok().map(|int| int as u64)),
            (Bound | Constant, &Operand::Int(int)) => {
                i64::try_from(int).ok().map(|int| ctx.md_const(ctx.sint(Type::I64, int)))
            }
            (ExprBound, &Operand::Int(int)) => {
                i64::try_from(int).ok().map(|int| ctx.expression(&[dwarf::OP_CONSTS, int as u64]))
            }
            (BigInt, &Operand::Int(int)) if int >= 0 || !is_unsigned => {
                let is_narrow = i64::try_from(int).is_ok() || (is_unsigned && u64::try_from(int).is_ok());
                let int = ApInt::from_u128(128, int as u128).resize(if is_narrow { 64 } else { 128 }, true);
                Some(ctx.md_const(ctx.scalar_int(&int)))
            }
            (BigInt, Operand::Constant(_)) => {
                Some(self.0.raw_operand(operand)?).filter(|&md| ctx.md_as_int(md).is_some())
            }
            _ => None,
        })
    }

    pub(super) fn given_fields(self, node: &Node) -> Vec<(&'static str, Operand<'a>)> {
        let fields = node.kind.fields().iter().zip(node.operands.iter().copied());
        let given = fields.filter(|&(spec, value)| spec.required || value != Md::small(spec.default));
        given.map(|(spec, value)| (spec.field.name(), self.wrap_field(node, spec, value))).collect()
    }

    fn wrap_field(self, node: &Node, spec: &FieldSpec, value: Md) -> Operand<'a> {
        use FieldType::*;
        let ctx = self.0.ir.ctx();
        let number = ctx.number_of(value);
        let name = |names: Names, number: u64| names.name(number).map_or(number.into(), Operand::from);
        let is_signed = node.get(Field::IsUnsigned).is_null();
        let int =
            ctx.md_as_int(value).filter(|int| int.width() < 128 || int.fits(127 + u32::from(is_signed), is_signed));
        match spec.ty {
            Bool | Uint(_) | Bits(_) => number.into(),
            Size | BigInt if value.is_null() => 0.into(),
            Sint => (number as i64).into(),
            OptUint => number.checked_sub(1).into(),
            Enum(names) => name(names, number),
            OptEnum(names) => number.checked_sub(1).map(|number| name(names, number)).into(),
            BigInt | Bound | Size if let Some(int) = int => {
                Operand::Int(int.resize(128, is_signed).to_u128().unwrap_or_default() as i128)
            }
            _ => self.0.wrap_operand(value),
        }
    }
}
