//! Calls of `llvm.dbg.*`, which readers turn into debug records on the spot.

use hone_ir::{Assignment, Context, DebugRecord, Md, RecordKind, Value, dwarf};
use smallvec::SmallVec;

/// A metadata operand inside a function.
#[derive(Clone, Debug)]
pub enum DebugOperand {
    /// A local value or a constant.
    Value(Value),
    /// A `DIArgList`.
    List(SmallVec<[Value; 2]>),
    Other(Md),
}

impl DebugOperand {
    /// The operand as the argument of a call. A `DIArgList` cannot be one.
    pub fn into_argument(self, ctx: &Context) -> Option<Value> {
        match self {
            DebugOperand::Value(local) if !local.is_const() => Some(local),
            DebugOperand::List(_) => None,
            other => Some(ctx.metadata_value(other.md(ctx)?).into()),
        }
    }

    pub fn as_value(&self) -> Option<Value> {
        if let DebugOperand::Value(value) = *self { Some(value) } else { None }
    }

    fn md(&self, ctx: &Context) -> Option<Md> {
        match self {
            DebugOperand::Value(value) => Some(ctx.md_const(value.as_const()?)),
            DebugOperand::List(_) => None,
            DebugOperand::Other(md) => Some(*md),
        }
    }

    fn value(&self, ctx: &Context) -> Option<Value> {
        match *self {
            DebugOperand::Value(value) => Some(value),
            DebugOperand::List(_) => None,
            DebugOperand::Other(md) => Some(ctx.md_as_const(md).unwrap_or_else(|| ctx.metadata_value(md)).into()),
        }
    }
}

/// A record from its operands, without the location; `None` if they do not fit the kind.
pub fn debug_record(ctx: &Context, kind: RecordKind, operands: &[DebugOperand], location: Md) -> Option<DebugRecord> {
    let node = |operand: &DebugOperand| operand.md(ctx).filter(|md| md.is_node());
    let (values, variable, expression, rest) = match (kind, operands) {
        (RecordKind::Label, [label]) => (None, node(label)?, Md::NULL, &[][..]),
        (RecordKind::Label, _) => return None,
        (_, [values, variable, expression, rest @ ..]) => (Some(values), node(variable)?, node(expression)?, rest),
        _ => return None,
    };
    let assignment = match (kind, rest) {
        (RecordKind::Assign, [id, address, expression]) => Some(Box::new(Assignment {
            id: node(id)?,
            address: address.value(ctx)?,
            address_expression: node(expression)?,
        })),
        (RecordKind::Assign, _) | (_, [_, ..]) => return None,
        _ => None,
    };
    let (values, is_list) = match values {
        Some(DebugOperand::List(values)) => (values.clone(), true),
        Some(single) => (SmallVec::from_slice(&[single.value(ctx)?]), false),
        None => (SmallVec::new(), false),
    };
    Some(DebugRecord { kind, values, is_list, variable, expression, location, assignment })
}

/// One of the intrinsics that stood for debug records.
#[derive(Clone, Copy, Debug)]
pub struct DebugIntrinsic {
    kind: RecordKind,
    /// `llvm.dbg.addr` gives the variable's address.
    indirect: bool,
}

impl DebugIntrinsic {
    #[inline]
    pub fn of_function(name: &[u8]) -> Option<DebugIntrinsic> {
        let suffix = name.strip_prefix(b"llvm.dbg.")?;
        let kind = match suffix {
            b"value" | b"addr" => RecordKind::Value,
            b"declare" => RecordKind::Declare,
            b"assign" => RecordKind::Assign,
            b"label" => RecordKind::Label,
            _ => return None,
        };
        Some(DebugIntrinsic { kind, indirect: suffix == b"addr" })
    }

    /// The record for a call with these metadata arguments.
    pub fn record(self, ctx: &Context, operands: &[DebugOperand], location: Md) -> Option<DebugRecord> {
        let mut record = debug_record(ctx, self.kind, operands, location)?;
        if self.indirect {
            let mut elements = ctx.expression_elements(record.expression);
            let fragment_len = if dwarf::fragment(&elements).is_some() { 3 } else { 0 };
            elements.insert(elements.len() - fragment_len, dwarf::OP_DEREF);
            record.expression = ctx.expression(&elements);
        }
        Some(record)
    }
}
