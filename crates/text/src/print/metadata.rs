//! Prints metadata.

use hone_ir::dwarf::{self, Names};
use hone_ir::{Attachments, Field, FieldSpec, FieldType, Md, MdView, Node, NodeKind, Symbol};

use super::writer::Writer;

/// The `kind` of a fixed-point type whose factor is a fraction.
const RATIONAL: Md = Md::small(2);
/// The bits of `spFlags` that say whether a method is virtual.
const VIRTUALITY: u64 = 3;

impl Writer<'_> {
    /// `!name`
    pub fn metadata_name(&mut self, name: Symbol) -> &mut Self {
        let name = &self.ctx[name];
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        let (first, rest) = name.split_at(name.len().min(1));
        self.text("!").escaped(first, |byte| plain(byte) && !byte.is_ascii_digit()).escaped(rest, plain)
    }

    /// Each attachment after `separator`.
    #[inline]
    pub fn attachments(&mut self, attachments: Attachments, separator: &str) -> &mut Self {
        if !attachments.is_empty() {
            for (kind, node) in self.numbering.in_print_order(&self.ctx[attachments]) {
                self.text(separator).metadata_name(kind.0).text(" ").metadata(node);
            }
        }
        self
    }

    #[inline]
    pub fn metadata(&mut self, md: Md) -> &mut Self {
        match self.numbering.node_number(md) {
            Some(number) => self.short_number(Some(b'!'), number.into()),
            None => self.unnumbered_metadata(md),
        }
    }

    fn unnumbered_metadata(&mut self, md: Md) -> &mut Self {
        match self.ctx.md_view(md) {
            MdView::Null => self.text("null"),
            MdView::Number(number) => self.number(number),
            MdView::String(text) => self.text("!").quoted_symbol(text),
            MdView::Const(constant) => self.typed_constant(constant),
            MdView::Node(node) if node.kind == NodeKind::Expression => self.debug_expression(md),
            MdView::Node(_) => self.text("!<unnumbered>"),
        }
    }

    fn debug_expression(&mut self, expression: Md) -> &mut Self {
        if self.ctx.md_operands(expression).is_empty() {
            return self.text("!DIExpression()");
        }
        let elements = self.ctx.expression_elements(expression);
        self.text("!DIExpression(");
        if !dwarf::is_valid_expression(&elements) {
            return self.separated(elements, Self::number).text(")");
        }
        self.separated(dwarf::operations(&elements), |writer, (operation, operands)| {
            writer.named_number(Names::Operations, operation);
            for (index, &operand) in operands.iter().enumerate() {
                writer.text(", ");
                if (operation, index) == (dwarf::OP_CONVERT, 1) {
                    writer.named_number(Names::Encodings, operand)
                } else {
                    writer.number(operand)
                };
            }
            writer
        });
        self.text(")")
    }

    fn named_number(&mut self, names: Names, number: u64) -> &mut Self {
        match names.name(number) {
            Some(name) => self.text(name),
            None => self.number(number),
        }
    }

    pub fn node_definition(&mut self, md: Md) {
        let Some(node) = self.ctx.as_node(md).filter(|node| node.kind != NodeKind::Expression) else {
            self.metadata(md);
            return;
        };
        self.metadata(md).text(" = ").text_if(node.distinct, "distinct ").text("!");
        if let Some([line, column, scope, inlined_at, Md::NULL, Md::NULL, Md::NULL]) = node.as_location() {
            return self.plain_location([line, column].map(|md| self.ctx.number_of(md)), scope, inlined_at);
        }
        let extra = node.operands[node.kind.fields().len()..].iter().copied();
        if node.kind == NodeKind::Tuple {
            self.text("{").separated(extra, Self::metadata).text("}\n");
            return;
        }
        self.text(node.kind.name()).text("(");
        let ctx = self.ctx;
        let fields = node.kind.fields().iter().zip(node.operands.iter());
        let fields = fields.filter(|&(spec, &value)| is_shown(ctx, node, spec, value));
        self.separated(fields, |writer, (spec, &value)| {
            writer.text(spec.field.name()).text(": ").field_value(node, spec.ty, value)
        });
        if extra.len() > 0 {
            self.text(", operands: {").separated(extra, Self::metadata).text("}");
        }
        self.text(")\n");
    }

    /// What the schema gives too. Most nodes are such locations.
    fn plain_location(&mut self, [line, column]: [u64; 2], scope: Md, inlined_at: Md) {
        self.text("DILocation(line: ").short_number(None, line);
        if column != 0 {
            self.text(", column: ").short_number(None, column);
        }
        self.text(", scope: ").metadata(scope);
        if !inlined_at.is_null() {
            self.text(", inlinedAt: ").metadata(inlined_at);
        }
        self.text(")\n");
    }

    fn field_value(&mut self, node: &Node, ty: FieldType, value: Md) -> &mut Self {
        let ctx = self.ctx;
        let number = ctx.number_of(value);
        match ty {
            FieldType::Uint(_) => self.short_number(None, number),
            FieldType::OptUint => self.number(number.wrapping_sub(1)),
            FieldType::Sint => self.number(number as i64),
            FieldType::Bool => self.text(if number == 0 { "false" } else { "true" }),
            FieldType::Str | FieldType::OptStr => self.quoted_symbol(value.as_symbol().unwrap_or_default()),
            FieldType::Enum(names) => self.named_number(names, number),
            FieldType::OptEnum(names) => self.named_number(names, number.wrapping_sub(1)),
            FieldType::Bits(names) => self.named_bits(names, number),
            FieldType::BigInt if let Some(int) = ctx.md_as_int(value) => {
                const SIGNED_FIXED: Md = Md::small(0x0d);
                let signed = if node.kind == NodeKind::Enumerator {
                    node.get(Field::IsUnsigned).is_null()
                } else {
                    node.get(Field::Encoding) == SIGNED_FIXED
                };
                if signed { self.signed(&int) } else { self.text(&int.to_string_unsigned()) }
            }
            FieldType::BigInt => self.number(number),
            FieldType::Bound | FieldType::Size if let Some(int) = ctx.md_as_int(value) => self.signed(&int),
            FieldType::ExprBound
                if ctx.node_kind(value) == Some(NodeKind::Expression)
                    && let [dwarf::OP_CONSTS, bound] = ctx.expression_elements(value)[..] =>
            {
                self.number(bound as i64)
            }
            FieldType::Ref | FieldType::Size | FieldType::Bound | FieldType::Constant | FieldType::ExprBound => {
                self.metadata(value)
            }
        }
    }

    fn named_bits(&mut self, names: Names, mut bits: u64) -> &mut Self {
        // Two-bit numbers, and a flag that is a pair of others.
        const ACCESSIBILITY: u64 = 3;
        const INHERITANCE: u64 = 3 << 16;
        const INDIRECT_VIRTUAL_BASE: u64 = 0x24;
        let compound = if names == Names::DebugFlags {
            [bits & ACCESSIBILITY, bits & INHERITANCE, INDIRECT_VIRTUAL_BASE]
        } else {
            [0; 3]
        };
        let singles = names.entries().iter().map(|entry| u64::from(entry.0)).filter(|mask| mask.is_power_of_two());
        let mut first = true;
        for mask in compound.into_iter().chain(singles) {
            if bits == 0 {
                break;
            }
            if mask != 0 && bits & mask == mask {
                bits &= !mask;
                self.text_if(!std::mem::take(&mut first), " | ").named_number(names, mask);
            }
        }
        if bits != 0 || first { self.text_if(!first, " | ").number(bits) } else { self }
    }
}

#[inline]
fn is_shown(ctx: &hone_ir::Context, node: &Node, spec: &FieldSpec, value: Md) -> bool {
    use Field::*;
    let has_pointer_authentication =
        || node.operands[node.kind.position(PtrAuthKey).unwrap_or(0)..].iter().any(|field| !field.is_null());
    match (node.kind, spec.field) {
        (NodeKind::Subprogram, VirtualIndex) => !value.is_null() || ctx.number_of(node.get(SpFlags)) & VIRTUALITY != 0,
        (NodeKind::CompileUnit, Language) => node.get(SourceLanguageName).is_null(),
        (NodeKind::MacroFile, Type) => false,
        (NodeKind::FixedPointType, Factor) => !value.is_null() && node.get(Kind) != RATIONAL,
        (NodeKind::FixedPointType, Numerator | Denominator) => node.get(Kind) == RATIONAL,
        (_, PtrAuthIsAddressDiscriminated | PtrAuthIsaPointer | PtrAuthAuthenticatesNullValues) => {
            has_pointer_authentication()
        }
        _ => spec.always_shown || spec.required || value != Md::small(spec.default),
    }
}
