//! Blocks of metadata, in a module or a function.

use hone_ir::{
    Context, Field, FieldSpec, FieldType, GraphNode, GraphOperand, Md, MdKind, NamedMetadata, NodeKind, Symbol, Type,
    Value,
};
use hone_upgrade::DebugOperand;
use smallvec::SmallVec;

use super::Tables;
use super::stream::{Block, Fields, OrMalformed, Read, malformed, packed_numbers};
use crate::codes::metadata::*;
use crate::encodings::decode_wide;
use crate::node_layouts::{self, Layout, POINTER_AUTHENTICATION, VERSIONED_LANGUAGE};

/// What one block holds.
#[derive(Default)]
pub struct Contents {
    /// By number, after those that were known before. Null where `locals` has the entry.
    pub items: Vec<Md>,
    /// Values of the function and lists of them, by ascending number.
    pub locals: Vec<(u64, DebugOperand)>,
    pub named: Vec<NamedMetadata>,
    /// The fields of the records that attach nodes to globals.
    pub attachments: Vec<Vec<u64>>,
}

struct Reader<'a> {
    ctx: &'a Context,
    earlier: &'a [Md],
    /// Null for a node, until the block ends.
    items: Vec<Md>,
    /// Until the block ends, an operand that is a node holds its number in the file.
    graph: Vec<GraphNode>,
}

/// `value` gives the value of a number and type.
pub fn read(
    ctx: &Context,
    tables: &Tables,
    block: Block<'_>,
    value: &mut dyn FnMut(u64, Type) -> Read<Value>,
) -> Read<Contents> {
    let mut reader = Reader { ctx, earlier: &tables.metadata, items: Vec::new(), graph: Vec::new() };
    let mut contents = Contents::default();
    // A name has a record of its own, before that of its nodes.
    let mut name = Symbol::EMPTY;
    let mut named = Vec::new();
    // For each item that is a node, its place in the graph.
    let mut positions = Vec::new();
    block.for_each(|code, mut fields| {
        let number = (reader.earlier.len() + reader.items.len()) as u64;
        match code {
            STRINGS => reader.strings(fields)?,
            NAME => name = ctx.symbol(fields.bytes()),
            NAMED_NODE => named.push((name, fields.rest.to_vec())),
            GLOBAL_DECL_ATTACHMENT => contents.attachments.push(fields.rest.to_vec()),
            INDEX | INDEX_OFFSET => {}
            VALUE => {
                let value = fields.choice(&tables.types, "type").and_then(|ty| value(fields.next()?, ty))?;
                reader.items.push(value.as_const().map_or(Md::NULL, |constant| ctx.md_const(constant)));
                contents.locals.extend((!value.is_const()).then_some((number, DebugOperand::Value(value))));
            }
            ARG_LIST => {
                let member = |&id: &u64| match reader.known(id) {
                    Some(md) => ctx.md_as_const(md).map(Value::from),
                    None => find_local(&contents.locals, id).and_then(DebugOperand::as_value),
                };
                let values =
                    fields.rest.iter().map(member).collect::<Option<_>>().or_malformed("a DIArgList holds values")?;
                reader.items.push(Md::NULL);
                contents.locals.push((number, DebugOperand::List(values)));
            }
            _ => {
                let node = reader.node(code, fields)?;
                positions.resize(reader.items.len(), None);
                positions.push(Some(reader.graph.len() as u32));
                reader.graph.push(node);
                reader.items.push(Md::NULL);
            }
        }
        Ok(())
    })?;
    reader.build(&positions)?;
    for (name, ids) in named {
        let nodes = ids.iter().map(|&id| reader.known(id).filter(|md| md.is_node())).collect::<Option<_>>();
        contents.named.push(NamedMetadata {
            name,
            nodes: nodes.filter(|_| !name.is_empty()).or_malformed("named metadata holds nodes")?,
        });
    }
    Ok(Contents { items: reader.items, ..contents })
}

pub fn find_local(locals: &[(u64, DebugOperand)], id: u64) -> Option<&DebugOperand> {
    locals.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| &locals[index].1)
}

/// Pairs of a kind and a node.
pub fn attachments(
    tables: &Tables,
    fields: &[u64],
    node: impl Fn(u64) -> Read<Md>,
) -> Read<SmallVec<[(MdKind, Md); 4]>> {
    let mut list = SmallVec::new();
    for &[kind, id] in fields.as_chunks().0 {
        list.push((*tables.kinds.get(&kind).or_malformed("unknown kind of metadata")?, node(id)?));
    }
    Ok(list)
}

impl Reader<'_> {
    #[inline]
    fn known(&self, id: u64) -> Option<Md> {
        let md = self.earlier.get(id as usize).or_else(|| self.items.get(id as usize - self.earlier.len()));
        md.copied().filter(|md| !md.is_null())
    }

    /// The operand for a number that counts from one, with zero for null.
    #[inline]
    fn reference(&self, field: u64) -> GraphOperand {
        match field.checked_sub(1) {
            None => GraphOperand::Ready(Md::NULL),
            Some(id) => {
                self.known(id).map_or(GraphOperand::Node(u32::try_from(id).unwrap_or(u32::MAX)), GraphOperand::Ready)
            }
        }
    }

    fn build(&mut self, positions: &[Option<u32>]) -> Read<()> {
        let mut graph = std::mem::take(&mut self.graph);
        for operand in graph.iter_mut().flat_map(|node| &mut node.operands) {
            if let GraphOperand::Node(id) = *operand {
                let position = positions.get((id as usize).wrapping_sub(self.earlier.len())).copied().flatten();
                let resolved =
                    position.map(GraphOperand::Node).or_else(|| self.known(id.into()).map(GraphOperand::Ready));
                *operand = resolved.or_malformed("a node names unknown metadata")?;
            }
        }
        hone_upgrade::move_local_imports(&mut graph);
        let built = self.ctx.build_nodes(&graph);
        for (item, position) in self.items.iter_mut().zip(positions) {
            *item = position.map_or(*item, |position| built[position as usize]);
        }
        Ok(())
    }

    fn strings(&mut self, mut fields: Fields<'_>) -> Read<()> {
        let count = fields.next()?;
        let (lengths, mut text) =
            fields.blob.split_at_checked(fields.next()? as usize).or_malformed("the strings are cut off")?;
        let mut lengths = packed_numbers(lengths);
        for _ in 0..count {
            let string = lengths.next().and_then(|len| text.split_off(..len as usize));
            self.items.push(self.ctx.md_string(string.or_malformed("the strings are cut off")?));
        }
        Ok(())
    }

    fn node(&self, code: u32, mut fields: Fields<'_>) -> Read<GraphNode> {
        if let NODE | DISTINCT_NODE = code {
            let operands = fields.rest.iter().map(|&field| self.reference(field)).collect();
            return Ok(GraphNode { kind: NodeKind::Tuple, distinct: code == DISTINCT_NODE, operands });
        }
        let Some(layout) = node_layouts::of_code(code) else {
            return malformed(format!("unknown metadata record {code}"));
        };
        let kind = layout.kind;
        let header = fields.next()?;
        let whole = fields;
        if header & layout.version != layout.version {
            return malformed(format!("this {} is from before LLVM 14", kind.name()));
        }
        let mut node = GraphNode::with_defaults(kind, header & 1 != 0);
        let (specs, slots) = (kind.fields(), &mut node.operands[..]);
        let given = fields.take(layout.fields.len().min(fields.rest.len()) as u64)?;
        for (&field, &raw) in layout.fields.iter().zip(given) {
            if let Some(position) = field.and_then(|field| kind.position(field)) {
                slots[position] = self.field(layout, header, &specs[position], raw);
            }
        }
        let mut set = |field: Field, md: Md| {
            node.operands[kind.position(field).expect("the schema has it")] = GraphOperand::Ready(md)
        };
        if let Some(field) = node_layouts::flag_field(kind) {
            set(field, Md::small(header as u32 >> 1 & 1));
        }
        let big = |width, words| {
            decode_wide(width, words)
                .map(|int| self.ctx.md_const(self.ctx.scalar_int(&int)))
                .or_malformed("a wrong width")
        };
        match kind {
            NodeKind::Expression => {
                node.operands.extend(fields.rest.iter().map(|&raw| GraphOperand::Ready(self.ctx.md_number(raw))))
            }
            NodeKind::Generic => node.operands.extend(fields.rest.iter().map(|&raw| self.reference(raw))),
            NodeKind::Enumerator => set(Field::Value, big(whole.clone().next()?, fields.rest)?),
            NodeKind::FixedPointType => {
                for field in [Field::Numerator, Field::Denominator] {
                    let shape = fields.next()?;
                    set(field, big(shape & 0xffff_ffff, fields.take(shape >> 32)?)?);
                }
            }
            NodeKind::DerivedType => {
                let packed = fields.or_zero() as u32;
                for &(field, shift, bits) in POINTER_AUTHENTICATION.iter() {
                    set(field, Md::small(packed >> shift & ((1 << bits) - 1)));
                }
            }
            NodeKind::CompileUnit if let Some(&language @ VERSIONED_LANGUAGE..) = whole.rest.first() => {
                set(Field::Language, Md::NULL);
                set(Field::SourceLanguageName, Md::small((language as u16).into()));
            }
            _ => {}
        }
        Ok(node)
    }

    #[inline]
    fn field(&self, layout: &Layout, header: u64, spec: &FieldSpec, raw: u64) -> GraphOperand {
        let ctx = self.ctx;
        let low = |bits: u32| raw & (u64::MAX >> (64 - bits));
        GraphOperand::Ready(ctx.md_number(match spec.ty {
            // This field cannot be null, so it counts from zero.
            FieldType::Ref if layout.kind == NodeKind::Location && spec.field == Field::Scope => {
                return self.reference(raw.saturating_add(1));
            }
            FieldType::Size if header & layout.sizes_are_metadata == 0 => raw,
            FieldType::Size if let Some(size) = self.known(raw.wrapping_sub(1)).and_then(|md| ctx.md_as_int(md)) => {
                size.low_u64()
            }
            FieldType::Ref
            | FieldType::Str
            | FieldType::OptStr
            | FieldType::Bound
            | FieldType::Constant
            | FieldType::ExprBound
            | FieldType::Size
            | FieldType::BigInt => {
                return self.reference(raw);
            }
            FieldType::Bool => (raw != 0).into(),
            FieldType::Uint(bits) => low(bits.into()),
            FieldType::Enum(names) | FieldType::Bits(names) => low(names.bits()),
            FieldType::Sint => raw as i32 as u64,
            FieldType::OptUint if spec.field == Field::DwarfAddressSpace => raw.min(1 << 32),
            FieldType::OptUint | FieldType::OptEnum(_) => (raw as u32).wrapping_add(1).into(),
        }))
    }
}
