//! Metadata: tuples, and debug nodes by their schema.

use hone_ir::dwarf::{self, Names};
use hone_ir::{Field, FieldSpec, FieldType, GraphNode, GraphOperand, Md, MdKind, NodeKind, Type};
use smallvec::SmallVec;

use super::cursor::{Parsed, fail_at};
use super::parser::Parser;

type Operands = SmallVec<[GraphOperand; 8]>;

const NULL: GraphOperand = GraphOperand::Ready(Md::NULL);

// Bits of `spFlags`.
const LOCAL_FLAG: u64 = 4;
const DEFINITION_FLAG: u64 = 8;
const OPTIMIZED_FLAG: u64 = 16;

impl Parser<'_, '_> {
    /// Any metadata, once the numbered nodes are built.
    #[inline]
    pub fn metadata(&mut self) -> Parsed<Md> {
        if let Some(node) = self.numbered_node() {
            return Ok(node);
        }
        match self.operand()? {
            GraphOperand::Ready(md) => Ok(md),
            GraphOperand::Node(_) => self.fail("metadata cannot stand here"),
        }
    }

    /// Takes `!N` in the common case, that the node is built and `N` is its position.
    #[inline(always)]
    fn numbered_node(&mut self) -> Option<Md> {
        let scope = self.scope;
        if self.peek() != b'!' || !scope.node_positions.is_empty() {
            return None;
        }
        let (number, len) = self.short_number(1).filter(|found| found.0 < scope.node_count)?;
        let node = *scope.nodes.get(number as usize)?;
        self.advance(1 + len);
        Some(node)
    }

    #[inline(always)]
    pub fn node(&mut self) -> Parsed<Md> {
        self.numbered_node().map_or_else(|| self.any_node(), Ok)
    }

    fn any_node(&mut self) -> Parsed<Md> {
        let start = self.at;
        if self.peek() == b'!' {
            let md = self.metadata()?;
            if md.is_node() {
                return Ok(md);
            }
        }
        fail_at(start, "expected a metadata node")
    }

    /// `!kind !node`
    #[inline(always)]
    pub fn attachment(&mut self) -> Parsed<(MdKind, Md)> {
        let kind = if self.eat_exactly("!dbg ") {
            MdKind::DBG
        } else if self.eat_exactly("!tbaa ") {
            MdKind::TBAA
        } else {
            MdKind(self.ctx.symbol(self.metadata_name()?))
        };
        self.advance(0);
        Ok((kind, self.node()?))
    }

    #[inline]
    fn sees_node_number(&self) -> bool {
        matches!(self.rest(), [b'!', b'0'..=b'9', ..])
    }

    #[inline]
    fn operand(&mut self) -> Parsed<GraphOperand> {
        if !self.sees_node_number() {
            return self.nested(Self::inline_operand);
        }
        let start = self.at;
        let scope = self.scope;
        self.at += 1;
        let number = self.unsigned(32)? as u32;
        let position =
            if scope.node_positions.is_empty() { Some(number) } else { scope.node_positions.get(&number).copied() };
        match position.filter(|&position| position < scope.node_count) {
            Some(position) if let Some(&md) = scope.nodes.get(position as usize) => Ok(GraphOperand::Ready(md)),
            Some(position) => Ok(GraphOperand::Node(position)),
            None => fail_at(start, format!("use of undefined metadata '!{number}'")),
        }
    }

    #[inline(never)]
    fn inline_operand(&mut self) -> Parsed<GraphOperand> {
        let ctx = self.ctx;
        let start = self.at;
        if self.peek() != b'!' {
            let ty = self.ty()?;
            if ty == Type::METADATA {
                return fail_at(start, "metadata takes no type here");
            }
            return Ok(GraphOperand::Ready(ctx.md_const(self.constant(ty)?)));
        }
        let mut ahead = **self;
        ahead.advance(1);
        if ahead.peek() == b'"' {
            **self = ahead;
            return Ok(GraphOperand::Ready(Md::string(self.symbol()?)));
        }
        let node = self.node_body(false)?;
        let ready = |operand: &GraphOperand| if let GraphOperand::Ready(md) = *operand { Some(md) } else { None };
        if let Some(operands) = node.operands.iter().map(ready).collect::<Option<SmallVec<[Md; 8]>>>() {
            return Ok(GraphOperand::Ready(ctx.node(node.kind, &operands)));
        }
        self.loose.inline_nodes.push(node);
        Ok(GraphOperand::Node(self.scope.node_count + self.loose.inline_nodes.len() as u32 - 1))
    }

    fn nullable_operand(&mut self) -> Parsed<GraphOperand> {
        if self.eat_word("null") { Ok(NULL) } else { self.operand() }
    }

    /// `!N = ..`
    pub fn node_definition(&mut self) -> Parsed<GraphNode> {
        if self.start_of_node().is_none() {
            self.name()?;
            self.expect(b'=')?;
        }
        let distinct = self.eat_word("distinct");
        let start = self.at;
        if let Some(operands) = self.plain_location() {
            return Ok(GraphNode { kind: NodeKind::Location, distinct, operands });
        }
        self.at = start;
        self.node_body(distinct)
    }

    /// Most nodes are locations, spelled as LLVM prints them. `None` for anything else.
    fn plain_location(&mut self) -> Option<Operands> {
        let number =
            |parser: &mut Self, bits| Some(GraphOperand::Ready(parser.ctx.md_number(parser.unsigned(bits).ok()?)));
        let node = |parser: &mut Self| if parser.sees_node_number() { parser.operand().ok() } else { None };
        let line = if self.eat_exactly("!DILocation(line: ") { number(self, 32)? } else { return None };
        let column = if self.eat_exactly(", column: ") { number(self, 16)? } else { NULL };
        let scope = if self.eat_exactly(", scope: ") { node(self)? } else { return None };
        let inlined_at = if self.eat_exactly(", inlinedAt: ") { node(self)? } else { NULL };
        self.eat(b')').then(|| Operands::from_buf_and_len([line, column, scope, inlined_at, NULL, NULL, NULL, NULL], 7))
    }

    fn braced_operands(&mut self, operands: &mut Operands) -> Parsed<()> {
        self.expect(b'{')?;
        let mut first = true;
        while self.more(&mut first, b'}')? {
            operands.push(self.nullable_operand()?);
        }
        Ok(())
    }

    fn node_body(&mut self, distinct: bool) -> Parsed<GraphNode> {
        let start = self.at;
        let named = self.sees_metadata_name();
        self.expect(b'!')?;
        let mut node = GraphNode { kind: NodeKind::Tuple, distinct, operands: Operands::new() };
        if !named {
            return self.braced_operands(&mut node.operands).map(|()| node);
        }
        node.kind = self.expect_keyword("a kind of metadata node", NodeKind::from_name)?;
        self.expect(b'(')?;
        if node.kind == NodeKind::Expression {
            node.operands = self.list(b')', Self::expression_element)?.into();
            return Ok(node);
        }
        self.fields(&mut node, start)?;
        let is_definition = || self.number_in(&node, Field::SpFlags) & DEFINITION_FLAG != 0;
        let needs_identity = matches!(node.kind, NodeKind::CompileUnit | NodeKind::AssignId);
        if !distinct && (needs_identity || (node.kind == NodeKind::Subprogram && is_definition())) {
            return fail_at(start, format!("this !{} must be 'distinct'", node.kind.name()));
        }
        Ok(node)
    }

    fn expression_element(&mut self) -> Parsed<GraphOperand> {
        let names = if self.rest().starts_with(b"DW_ATE") { Names::Encodings } else { Names::Operations };
        Ok(GraphOperand::Ready(self.ctx.md_number(self.named_number(names, 64)?)))
    }

    fn number_in(&self, node: &GraphNode, field: Field) -> u64 {
        match node.kind.position(field).map(|position| node.operands[position]) {
            Some(GraphOperand::Ready(md)) => self.ctx.number_of(md),
            _ => 0,
        }
    }

    fn fields(&mut self, node: &mut GraphNode, start: usize) -> Parsed<()> {
        let kind = node.kind;
        let specs = kind.fields();
        *node = GraphNode::with_defaults(kind, node.distinct);
        let mut given = 0u32;
        let mut first = true;
        let mut next = 0;
        // `isLocal`, `isDefinition`, `isOptimized` and `virtuality` came before `spFlags`.
        let mut separate_flags = DEFINITION_FLAG;
        while self.more(&mut first, b')')? {
            let field_start = self.at;
            let word = self.word();
            self.expect(b':')?;
            // Fields mostly come in order.
            let is_named = |spec: &FieldSpec| spec.field.name().as_bytes() == word;
            let later = specs[next..].iter().position(is_named).map(|offset| next + offset);
            let position = later.or_else(|| specs[..next].iter().position(is_named));
            match (position, kind, word) {
                (Some(position), ..) if given & 1 << position == 0 => {
                    given |= 1 << position;
                    next = position + 1;
                    node.operands[position] = self.field_value(specs[position].ty)?;
                }
                (Some(_), ..) => return fail_at(field_start, "this field is given twice"),
                (_, NodeKind::Generic, b"operands") => self.braced_operands(&mut node.operands)?,
                (_, NodeKind::Subprogram, b"virtuality") => {
                    separate_flags |= self.named_number(Names::Virtualities, 2)?
                }
                (_, NodeKind::Subprogram, b"isLocal") => separate_flags |= self.boolean()? * LOCAL_FLAG,
                (_, NodeKind::Subprogram, b"isDefinition") => {
                    separate_flags &= !DEFINITION_FLAG | (self.boolean()? * DEFINITION_FLAG)
                }
                (_, NodeKind::Subprogram, b"isOptimized") => separate_flags |= self.boolean()? * OPTIMIZED_FLAG,
                _ => return fail_at(field_start, format!("!{} has no such field", kind.name())),
            }
        }
        let is_missing = |(position, spec): &(usize, &FieldSpec)| spec.required && given & 1 << position == 0;
        if let Some((_, missing)) = specs.iter().enumerate().find(is_missing) {
            return fail_at(start, format!("the field '{}' is missing", missing.field.name()));
        }
        let has = |field| kind.position(field).is_some_and(|position| given & 1 << position != 0);
        if let Some(problem) = misfit_fields(node, has) {
            return fail_at(start, problem);
        }
        if !has(Field::SpFlags)
            && let Some(position) = kind.position(Field::SpFlags)
        {
            node.operands[position] = GraphOperand::Ready(self.ctx.md_number(separate_flags));
        }
        if kind == NodeKind::Enumerator { self.finish_enumerator(node, start) } else { Ok(()) }
    }

    /// Gives the value at least 64 bits, and no sign bit if it is unsigned.
    fn finish_enumerator(&self, node: &mut GraphNode, start: usize) -> Parsed<()> {
        let unsigned = self.number_in(node, Field::IsUnsigned) != 0;
        if let Some(GraphOperand::Ready(md)) =
            node.kind.position(Field::Value).map(|position| &mut node.operands[position])
            && let Some(value) = self.ctx.md_as_int(*md)
        {
            if unsigned && value.is_negative() {
                return fail_at(start, "an unsigned enumerator cannot be negative");
            }
            let width = (value.width() - u32::from(unsigned)).max(64);
            *md = self.ctx.md_const(self.ctx.scalar_int(&value.sext_or_trunc(width)));
        }
        Ok(())
    }

    fn boolean(&mut self) -> Parsed<u64> {
        self.expect_keyword("'true' or 'false'", |word| word.parse::<bool>().ok()).map(u64::from)
    }

    fn named_number(&mut self, names: Names, bits: u32) -> Parsed<u64> {
        if self.peek().is_ascii_digit() {
            return self.unsigned(bits);
        }
        let word = self.peek_word();
        let Some(number) = names.number(word) else {
            return self.fail(format!("expected a number or a name like {}", names.entries()[0].1));
        };
        self.advance(word.len());
        Ok(number)
    }

    fn field_value(&mut self, ty: FieldType) -> Parsed<GraphOperand> {
        let ctx = self.ctx;
        let start = self.at;
        let numeric = self.peek().is_ascii_digit() || self.peek() == b'-';
        let number = match ty {
            FieldType::Uint(bits) => self.unsigned(bits.into())?,
            FieldType::Size if numeric => self.unsigned(64)?,
            FieldType::Bound | FieldType::Constant if numeric => {
                return Ok(GraphOperand::Ready(ctx.md_const(ctx.sint(Type::I64, self.signed()?))));
            }
            FieldType::ExprBound if numeric => {
                return Ok(GraphOperand::Ready(ctx.expression(&[dwarf::OP_CONSTS, self.signed()? as u64])));
            }
            FieldType::Ref | FieldType::Size | FieldType::Bound | FieldType::Constant | FieldType::ExprBound => {
                return self.nullable_operand();
            }
            FieldType::Str | FieldType::OptStr => {
                let text = self.symbol()?;
                let is_absent = text.is_empty() && ty == FieldType::Str;
                return Ok(if is_absent { NULL } else { GraphOperand::Ready(Md::string(text)) });
            }
            FieldType::BigInt => return Ok(GraphOperand::Ready(ctx.md_const(ctx.scalar_int(&self.long_integer()?)))),
            FieldType::Bool => self.boolean()?,
            FieldType::OptUint => self.unsigned(32)? + 1,
            FieldType::Sint => {
                i32::try_from(self.signed()?).or_else(|_| fail_at(start, "the number must fit in 32 bits"))? as u64
            }
            FieldType::Enum(names) => self.named_number(names, names.bits())?,
            FieldType::OptEnum(names) => self.named_number(names, 32)? + 1,
            FieldType::Bits(names) => {
                let mut bits = self.named_number(names, 32)?;
                while self.eat(b'|') {
                    bits |= self.named_number(names, 32)?;
                }
                bits
            }
        };
        Ok(GraphOperand::Ready(ctx.md_number(number)))
    }
}

/// What is wrong with a node's fields, of which `has` tells those that were written.
fn misfit_fields(node: &GraphNode, has: impl Fn(Field) -> bool) -> Option<&'static str> {
    let is_null = |field| node.kind.position(field).is_some_and(|position| node.operands[position] == NULL);
    Some(match node.kind {
        NodeKind::Location
        | NodeKind::LexicalBlock
        | NodeKind::LexicalBlockFile
        | NodeKind::LocalVariable
        | NodeKind::Label
            if is_null(Field::Scope) =>
        {
            "'scope' cannot be null"
        }
        NodeKind::CompileUnit if is_null(Field::File) => "'file' cannot be null",
        NodeKind::CompileUnit if has(Field::Language) == has(Field::SourceLanguageName) => {
            "exactly one of 'language' and 'sourceLanguageName' is needed"
        }
        NodeKind::CompileUnit if has(Field::SourceLanguageVersion) && has(Field::Language) => {
            "'sourceLanguageVersion' needs 'sourceLanguageName'"
        }
        NodeKind::File if has(Field::Checksum) != has(Field::ChecksumKind) => {
            "'checksum' and 'checksumkind' go together"
        }
        NodeKind::GlobalVariable if has(Field::Name) && is_null(Field::Name) => "'name' cannot be empty",
        _ => return None,
    })
}
