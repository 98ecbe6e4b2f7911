//! Metadata. Every kind of node has one generic form, which a schema describes to readers and writers.

mod attachments;
pub mod dwarf;
mod graph;
mod operands;
mod schema;

use std::sync::PoisonError;

pub(crate) use attachments::FIXED_KINDS;
pub use attachments::{Attachments, MdKind, MdRole};
pub use graph::{GraphNode, GraphOperand};
pub use operands::Operands;
pub use schema::{Field, FieldSpec, FieldType, NodeKind};

use crate::{Const, ConstKind, Context, Symbol};

const INT: u32 = 0;
const NODE: u32 = 1;
const STRING: u32 = 2;
const LEAF: u32 = 3;

/// An operand of a node: nothing, a node, a string, a constant, or a plain number in a field of a debug node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Md(u32);

#[derive(Clone, Copy, Debug)]
pub enum MdView<'a> {
    /// Also the number 0.
    Null,
    Number(u64),
    String(Symbol),
    Const(Const),
    Node(&'a Node),
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Leaf {
    Number(u64),
    Const(Const),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    /// One for each of the kind's fields. A tuple or expression has any number; a `GenericDINode` may have more.
    pub operands: Operands,
}

impl Node {
    /// [`Md::NULL`] if this kind of node has no such field.
    #[inline]
    pub fn get(&self, field: Field) -> Md {
        self.kind.position(field).map_or(Md::NULL, |index| self.operands[index])
    }

    /// The line, column, scope, inlined-at site, implicit-code flag, atom group and atom rank of a `DILocation`.
    #[inline]
    pub fn as_location(&self) -> Option<[Md; 7]> {
        if self.kind == NodeKind::Location { self.operands.first_chunk().copied() } else { None }
    }

    /// The operands that may be nodes, in the order in which the text format numbers them.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = Md> + '_ {
        let rest = if self.kind == NodeKind::Expression { &[] } else { &self.operands[self.kind.fields().len()..] };
        self.kind.numbering_order().iter().map(|&field| self.get(field)).chain(rest.iter().copied())
    }
}

impl Md {
    pub const NULL: Md = Md(0);

    const fn tagged(tag: u32, payload: u32) -> Md {
        Md(payload << 2 | tag)
    }

    /// A number below 2^30. [`Context::md_number`] takes any.
    pub const fn small(number: u32) -> Md {
        Md::tagged(INT, number)
    }

    pub fn string(symbol: Symbol) -> Md {
        Md::tagged(STRING, symbol.0)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Md::NULL
    }

    #[inline]
    pub fn is_node(self) -> bool {
        self.0 & 3 == NODE
    }

    /// A dense number for side tables, below [`Context::node_bound`].
    #[inline]
    pub fn node_index(self) -> Option<usize> {
        self.is_node().then_some((self.0 >> 2) as usize)
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        (self.0 & 3 == STRING).then_some(Symbol(self.0 >> 2))
    }
}

impl Context {
    #[inline]
    pub fn md_number(&self, number: u64) -> Md {
        if number < 1 << 30 {
            Md::small(number as u32)
        } else {
            Md::tagged(LEAF, self.0.leaves.intern(Leaf::Number(number)))
        }
    }

    pub fn md_string(&self, text: impl AsRef<[u8]>) -> Md {
        Md::string(self.symbol(text))
    }

    pub fn md_const(&self, constant: Const) -> Md {
        Md::tagged(LEAF, self.0.leaves.intern(Leaf::Const(constant)))
    }

    /// A uniqued node.
    pub fn node(&self, kind: NodeKind, operands: &[Md]) -> Md {
        let same = |known: &Node, _: &_| known.kind == kind && *known.operands == *operands;
        let make = |_| self.noting_constants(Node { kind, distinct: false, operands: operands.into() });
        Md::tagged(NODE, self.0.nodes.intern_with((kind, operands), same, make))
    }

    pub fn tuple(&self, operands: &[Md]) -> Md {
        self.node(NodeKind::Tuple, operands)
    }

    pub fn distinct_node(&self, kind: NodeKind, operands: &[Md]) -> Md {
        let node = Node { kind, distinct: true, operands: operands.into() };
        Md::tagged(NODE, self.0.nodes.table.push(self.noting_constants(node)))
    }

    /// A uniqued location that nobody has asked for or will, so that it need not be looked up or listed.
    pub fn unrepeatable_location(&self, operands: &[Md]) -> Md {
        let node = Node { kind: NodeKind::Location, distinct: false, operands: operands.into() };
        Md::tagged(NODE, self.0.nodes.table.push(node))
    }

    /// A handle for a node that is part of a cycle. It must be defined before anything reads it.
    pub fn reserve_node(&self) -> Md {
        Md::tagged(NODE, self.0.nodes.table.reserve())
    }

    /// A distinct tuple whose first operand is itself, as loops and alias scopes have.
    pub fn self_naming_tuple(&self, rest: impl IntoIterator<Item = Md>) -> Md {
        let node = self.reserve_node();
        let operands: smallvec::SmallVec<[Md; 8]> = std::iter::once(node).chain(rest).collect();
        self.define_node(node, Node { kind: NodeKind::Tuple, distinct: true, operands: operands[..].into() });
        node
    }

    pub fn define_node(&self, reserved: Md, node: Node) {
        self.0.nodes.table.define(reserved.0 >> 2, self.noting_constants(node));
    }

    /// A uniqued debug node with these fields, and the others null.
    pub fn debug_node(&self, kind: NodeKind, fields: &[(Field, Md)]) -> Md {
        let value =
            |spec: &FieldSpec| fields.iter().find(|given| given.0 == spec.field).map_or(Md::NULL, |given| given.1);
        self.node(kind, &kind.fields().iter().map(value).collect::<smallvec::SmallVec<[Md; 8]>>())
    }

    /// A `DIExpression`.
    pub fn expression(&self, elements: &[u64]) -> Md {
        let operands: smallvec::SmallVec<[Md; 8]> = elements.iter().map(|&element| self.md_number(element)).collect();
        self.node(NodeKind::Expression, &operands)
    }

    pub fn expression_elements(&self, expression: Md) -> smallvec::SmallVec<[u64; 8]> {
        self.md_operands(expression).iter().map(|&element| self.number_of(element)).collect()
    }

    #[inline]
    fn noting_constants(&self, node: Node) -> Node {
        if node.kind != NodeKind::Location {
            self.note_constants(&node.operands);
        }
        node
    }

    pub(crate) fn note_constants(&self, operands: &[Md]) {
        let constants = operands.iter().filter_map(|&operand| self.md_as_const(operand));
        for constant in constants.filter(|&constant| !matches!(self.const_kind(constant), ConstKind::Int(_))) {
            self.0.constants_in_metadata.lock().unwrap_or_else(PoisonError::into_inner).push(constant);
        }
    }

    /// The constants other than plain integers that any node or metadata argument holds, in no order.
    pub fn constants_in_metadata(&self) -> Vec<Const> {
        self.0.constants_in_metadata.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn node_bound(&self) -> usize {
        self.0.nodes.table.bound()
    }

    #[inline]
    pub fn md_view(&self, md: Md) -> MdView<'_> {
        let payload = md.0 >> 2;
        match md.0 & 3 {
            INT if payload == 0 => MdView::Null,
            INT => MdView::Number(payload.into()),
            NODE => MdView::Node(self.0.nodes.get(payload)),
            STRING => MdView::String(Symbol(payload)),
            _ => match *self.0.leaves.get(payload) {
                Leaf::Number(number) => MdView::Number(number),
                Leaf::Const(constant) => MdView::Const(constant),
            },
        }
    }

    /// `None` for anything else, and for a reserved node that is not defined yet.
    #[inline]
    pub fn as_node(&self, md: Md) -> Option<&Node> {
        self.0.nodes.table.try_get(md.node_index()? as u32)
    }

    #[inline]
    pub fn node_kind(&self, md: Md) -> Option<NodeKind> {
        self.as_node(md).map(|node| node.kind)
    }

    /// Empty for anything but a node.
    #[inline]
    pub fn md_operands(&self, md: Md) -> &[Md] {
        self.as_node(md).map_or(&[], |node| &node.operands)
    }

    /// A field of a debug node; null if `md` is no node or has no such field.
    #[inline]
    pub fn field(&self, md: Md, field: Field) -> Md {
        self.as_node(md).map_or(Md::NULL, |node| node.get(field))
    }

    /// The plain number that `md` is, or 0.
    #[inline]
    pub fn number_of(&self, md: Md) -> u64 {
        match md.0 & 3 {
            INT => (md.0 >> 2).into(),
            LEAF if let Leaf::Number(number) = self.0.leaves.get(md.0 >> 2) => *number,
            _ => 0,
        }
    }

    #[inline]
    pub fn md_as_const(&self, md: Md) -> Option<Const> {
        match md.0 & 3 {
            LEAF if let Leaf::Const(constant) = self.0.leaves.get(md.0 >> 2) => Some(*constant),
            _ => None,
        }
    }

    /// The value of a scalar integer constant.
    pub fn md_as_int(&self, md: Md) -> Option<crate::ApInt> {
        self.md_as_const(md).filter(|&constant| self.const_type(constant).is_int()).and_then(|int| self.as_int(int))
    }

    pub fn md_as_bytes(&self, md: Md) -> Option<&[u8]> {
        md.as_symbol().map(|symbol| &self[symbol])
    }
}
