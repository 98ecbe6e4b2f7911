//! The module's block of metadata. It holds every node; function blocks hold only their local values.

use hone_ir::{Attachments, Context, Field, FieldSpec, FieldType, Md, Node, NodeKind, Type};

use super::Writer;
use super::stream::Stream;
use crate::codes::metadata::*;
use crate::encodings::encode_wide;
use crate::node_layouts::{self, POINTER_AUTHENTICATION, VERSIONED_LANGUAGE};

/// Sizes and offsets are plain numbers in a record unless one of them is metadata.
fn has_metadata_size(ctx: &Context, node: &Node) -> bool {
    [Field::Size, Field::Offset]
        .into_iter()
        .map(|field| node.get(field))
        .any(|md| !md.is_null() && ctx.number_of(md) == 0)
}

/// The field's value as the metadata that its record names, if it names any.
#[inline(always)]
fn as_reference(ctx: &Context, node: &Node, spec: &FieldSpec, value: Md) -> Option<Md> {
    match spec.ty {
        FieldType::Ref
        | FieldType::Str
        | FieldType::OptStr
        | FieldType::Bound
        | FieldType::Constant
        | FieldType::ExprBound => Some(value),
        FieldType::Size if has_metadata_size(ctx, node) => Some(match ctx.number_of(value) {
            0 => value,
            number => ctx.md_const(ctx.uint(Type::I64, number)),
        }),
        _ => None,
    }
}

/// Visits all that a node's record names.
#[inline]
pub fn for_each_reference(ctx: &Context, node: &Node, mut visit: impl FnMut(Md)) {
    let specs = node.kind.fields();
    let (fields, extra) = node.operands.split_at(specs.len());
    for (spec, &value) in specs.iter().zip(fields) {
        if !value.is_null()
            && let Some(md) = as_reference(ctx, node, spec, value)
        {
            visit(md);
        }
    }
    if node.kind != NodeKind::Expression {
        extra.iter().copied().filter(|md| !md.is_null()).for_each(visit);
    }
}

impl Writer<'_> {
    #[inline(always)]
    pub fn reference(&self, md: Md) -> u64 {
        self.index.reference(self.ctx, md)
    }

    /// Appends pairs of a kind and a node.
    #[inline]
    pub fn push_attachments(&self, fields: &mut Vec<u64>, attachments: Attachments) {
        for &(kind, node) in &self.ctx[attachments] {
            fields.extend([self.index.kinds.id(kind), self.reference(node) - 1]);
        }
    }

    pub fn metadata(&self) -> Stream {
        let (ctx, index, format, mut fields) = (self.ctx, self.index, &self.formats.metadata, Vec::new());
        let mut stream = format.stream();
        if !index.strings.is_empty() {
            let mut lengths = Stream::new(2);
            index.strings.iter().for_each(|&text| lengths.vbr(ctx[text].len() as u64, 6));
            let mut blob = lengths.into_pieces().concat();
            let header = [index.strings.len() as u64, blob.len() as u64];
            index.strings.iter().for_each(|&text| blob.extend_from_slice(&ctx[text]));
            stream.blob_record(format.len(), STRINGS, &header, &blob);
        }
        for &constant in &index.metadata_constants.items {
            format.write(&mut stream, VALUE, &[self.ty(ctx.const_type(constant)), self.module_value(constant)]);
        }
        for node in index.nodes.iter().filter_map(|&md| ctx.as_node(md)) {
            fields.clear();
            let code = self.node(node, &mut fields);
            format.write(&mut stream, code, &fields);
        }
        for named in &self.module.named_metadata {
            stream.text_record(NAME, &[], &ctx[named.name]);
            stream.record(NAMED_NODE, &named.nodes.iter().map(|&node| self.reference(node) - 1).collect::<Vec<_>>());
        }
        for &id in index
            .globals
            .iter()
            .filter(|&&id| self.module.body(id).is_none() && !self.module[id].attachments.is_empty())
        {
            fields.clear();
            fields.push(index.global_ids[id].into());
            self.push_attachments(&mut fields, self.module[id].attachments);
            stream.record(GLOBAL_DECL_ATTACHMENT, &fields);
        }
        stream
    }

    fn node(&self, node: &Node, fields: &mut Vec<u64>) -> u32 {
        let (ctx, kind, extra) = (self.ctx, node.kind, &node.operands[node.kind.fields().len()..]);
        let Some(layout) = node_layouts::of_kind(kind) else {
            fields.extend(extra.iter().map(|&operand| self.reference(operand)));
            return if node.distinct { DISTINCT_NODE } else { NODE };
        };
        let number = |field: Field| ctx.number_of(node.get(field));
        let sizes =
            if layout.sizes_are_metadata != 0 && has_metadata_size(ctx, node) { layout.sizes_are_metadata } else { 0 };
        fields.push(
            u64::from(node.distinct) | layout.version | sizes | node_layouts::flag_field(kind).map_or(0, number) << 1,
        );
        let (specs, operands) = (kind.fields(), &node.operands[..]);
        fields.resize(1 + layout.fields.len(), 0);
        for (slot, field) in fields[1..].iter_mut().zip(layout.fields) {
            if let Some(position) = field.and_then(|field| kind.position(field)) {
                *slot = self.field(node, &specs[position], operands[position]);
            }
        }
        let big = |field: Field| ctx.md_as_int(node.get(field)).unwrap_or_else(|| hone_ir::ApInt::zero(1));
        match kind {
            NodeKind::Expression => fields.extend(extra.iter().map(|&element| ctx.number_of(element))),
            NodeKind::Generic => fields.extend(extra.iter().map(|&operand| self.reference(operand))),
            NodeKind::Enumerator => {
                fields[1] = big(Field::Value).width().into();
                fields.extend(encode_wide(&big(Field::Value)));
            }
            NodeKind::FixedPointType => {
                for value in [Field::Numerator, Field::Denominator].map(big) {
                    fields.push((encode_wide(&value).len() as u64) << 32 | u64::from(value.width()));
                    fields.extend(encode_wide(&value));
                }
            }
            NodeKind::DerivedType => {
                fields.push(POINTER_AUTHENTICATION.iter().map(|&(field, shift, _)| number(field) << shift).sum())
            }
            NodeKind::CompileUnit if number(Field::SourceLanguageName) != 0 => {
                fields[1] = VERSIONED_LANGUAGE | number(Field::SourceLanguageName)
            }
            NodeKind::File if node.get(Field::Source).is_null() => drop(fields.pop()),
            _ => {}
        }
        layout.code
    }

    #[inline(always)]
    fn field(&self, node: &Node, spec: &FieldSpec, value: Md) -> u64 {
        if value.is_null() && !matches!(spec.field, Field::EnumKind | Field::CoroSuspendIdx) {
            return 0;
        }
        match (as_reference(self.ctx, node, spec, value), self.ctx.number_of(value)) {
            (Some(scope), _) if node.kind == NodeKind::Location && spec.field == Field::Scope => {
                self.reference(scope).saturating_sub(1)
            }
            (Some(md), _) => self.reference(md),
            (_, number) if spec.field == Field::EnumKind => (number as u32).wrapping_sub(1).into(),
            (_, number) if spec.field == Field::CoroSuspendIdx => number.wrapping_sub(1),
            (_, number) => number,
        }
    }
}
