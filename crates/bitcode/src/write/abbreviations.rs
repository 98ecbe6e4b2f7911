//! The abbreviations that hone writes. They only save space: a record that fits none is written in full.

use hone_ir::{FieldType, NodeKind};

use super::stream::{Abbreviations, Stream};
use crate::codes::Encoding::{self, *};
use crate::codes::{block, constant, function, metadata, module, other, types};
use crate::node_layouts;

pub struct Formats {
    pub module: Abbreviations,
    pub types: Abbreviations,
    pub constants: Abbreviations,
    pub metadata: Abbreviations,
    pub function: Abbreviations,
    pub names: Abbreviations,
    pub attachments: Abbreviations,
}

fn table(rows: &[(u32, &[Encoding])]) -> Abbreviations {
    Abbreviations::new(rows.iter().map(|(code, encodings)| (*code, encodings.to_vec())))
}

/// Enough bits for any number up to `count`.
fn index(count: usize) -> Encoding {
    Fixed(count.max(1).ilog2() + 1)
}

impl Formats {
    pub fn new(type_count: usize, metadata_count: usize) -> Formats {
        let (ty, md, value, zero) = (index(type_count), index(metadata_count), Vbr(6), Literal(0));
        use function::*;
        Formats {
            module: table(&[
                (module::GLOBALVAR, &[Vbr(16), Vbr(6), ty, Array, Vbr(4)]),
                (module::FUNCTION, &[Vbr(16), Vbr(6), ty, Array, Vbr(4)]),
            ]),
            types: table(&[
                (types::STRUCT_NAME, &[Array, Char6]),
                (types::STRUCT_NAME, &[Array, Fixed(8)]),
                (types::STRUCT_NAMED, &[Fixed(1), Array, ty]),
                (types::FUNCTION, &[Fixed(1), Array, ty]),
            ]),
            constants: table(&[
                (constant::SETTYPE, &[ty]),
                (constant::INTEGER, &[Vbr(8)]),
                (constant::NULL, &[]),
                (constant::STRING, &[Array, Fixed(8)]),
                (constant::CSTRING, &[Array, Char6]),
                (constant::CSTRING, &[Array, Fixed(7)]),
                (constant::CSTRING, &[Array, Fixed(8)]),
                (constant::AGGREGATE, &[Array, Vbr(8)]),
            ]),
            metadata: Abbreviations::new(
                node_formats(md).chain([(metadata::NODE, vec![Array, md]), (metadata::VALUE, vec![ty, Vbr(8)])]),
            ),
            function: table(&[
                (LOAD, &[value, ty, Fixed(3), zero]),
                (STORE, &[value, value, Fixed(3), zero]),
                (GEP, &[Fixed(3), ty, value, value]),
                (GEP, &[Fixed(3), ty, Array, value]),
                (BINOP, &[value, value, Fixed(4)]),
                (BINOP, &[value, value, Fixed(4), Vbr(3)]),
                (CAST, &[value, ty, Fixed(4)]),
                (CMP2, &[value, value, Fixed(6)]),
                (BR, &[value]),
                (BR, &[value, value, value]),
                (RET, &[]),
                (RET, &[value]),
                (UNREACHABLE, &[]),
                (ALLOCA, &[ty, ty, Vbr(16), Fixed(8)]),
                (CALL, &[value, Literal(crate::encodings::CALL_EXPLICIT_TYPE), ty, Vbr(8), Array, value]),
                (DEBUG_LOC, &[Vbr(8), value, md, zero, zero]),
                (DEBUG_LOC, &[Vbr(8), value, md, md, zero]),
                (DEBUG_LOC_AGAIN, &[]),
                (DEBUG_RECORD_VALUE, &[md, md, md, md]),
                (DEBUG_RECORD_VALUE_SIMPLE, &[md, md, md, value]),
                (DEBUG_RECORD_DECLARE, &[md, md, md, Vbr(11)]),
            ]),
            names: table(&[
                (other::VALUE_NAME, &[Vbr(8), Array, Char6]),
                (other::VALUE_NAME, &[Vbr(8), Array, Fixed(8)]),
                (other::BLOCK_NAME, &[Vbr(8), Array, Char6]),
                (other::BLOCK_NAME, &[Vbr(8), Array, Fixed(8)]),
            ]),
            attachments: table(&[(metadata::ATTACHMENT, &[Vbr(8), Vbr(4), Vbr(8)])]),
        }
    }

    /// The block that gives each kind of block inside functions its abbreviations.
    pub fn block_info(&self) -> Stream {
        let mut stream = Stream::new(2);
        let shared = [
            (block::CONSTANTS, &self.constants),
            (block::METADATA, &self.metadata),
            (block::FUNCTION, &self.function),
            (block::NAMES, &self.names),
            (block::ATTACHMENTS, &self.attachments),
        ];
        for (id, abbreviations) in shared {
            stream.record(other::SELECT_BLOCK, &[id.into()]);
            abbreviations.define(&mut stream);
        }
        stream
    }
}

/// The common nodes: a field that is seldom null takes a full number, and one that often is takes few bits if so.
fn node_formats(md: Encoding) -> impl Iterator<Item = (u32, Vec<Encoding>)> {
    use hone_ir::Field::*;
    let kinds = [
        NodeKind::Location,
        NodeKind::LocalVariable,
        NodeKind::LexicalBlock,
        NodeKind::Subprogram,
        NodeKind::DerivedType,
    ];
    kinds.into_iter().filter_map(node_layouts::of_kind).map(move |layout| {
        let encoding = |field: &Option<hone_ir::Field>| match field
            .and_then(|field| layout.kind.position(field))
            .map(|index| layout.kind.fields()[index])
        {
            Some(spec) if matches!(spec.field, Scope | File | Type | BaseType | InlinedAt) => md,
            Some(spec) if spec.ty == FieldType::Bool => Fixed(1),
            Some(spec) if matches!(spec.field, AtomGroup | AtomRank | Annotations | Align) => Vbr(2),
            _ => Vbr(6),
        };
        let extra = (layout.kind == NodeKind::DerivedType).then_some(Vbr(2));
        (layout.code, std::iter::once(Fixed(3)).chain(layout.fields.iter().map(encoding)).chain(extra).collect())
    })
}
