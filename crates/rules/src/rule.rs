//! A compiled rule.

use crate::{Class, Op, Predicate};
use serde::{Deserialize, Serialize};

/// The most nodes that a rule may have, so that a set of them is a `u32`.
pub const MAX_NODES: usize = 32;

/// No rule applies to wider integers, since none is tried on them.
pub const MAX_WIDTH: u32 = 1024;

/// A rule that [counts lanes](Rule::counts_lanes) applies to no longer vectors, for the same reason.
pub const MAX_LANES: u32 = 64;

/// An index into [`Rule::nodes`].
pub type NodeId = u8;
/// An index into [`Rule::exprs`].
pub type ExprId = u16;
/// An index into [`Rule::types`].
pub type TypeId = u8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    /// The source, then the result. Node 0 is the root, and source nodes are numbered as a breadth-first walk
    /// meets them. A result node comes after its operands.
    pub nodes: Vec<Node>,
    pub source_len: NodeId,
    /// The node that replaces the root.
    pub result: NodeId,
    pub types: Vec<TypeVar>,
    pub exprs: Vec<Expr>,
    /// Cheap ones first.
    pub conditions: Vec<Condition>,
    pub optional_flags: Vec<OptionalFlag>,
    /// The source nodes whose values the result or an analysis reads, with all that they are computed from.
    pub reused: u32,
    /// In a rule that looks across lanes, the nodes that are vectors, all of one length. Otherwise 0.
    pub vectors: u32,
    /// `when always`: it applies even if other users keep the source alive.
    pub always: bool,
    /// No proof vouches for the flags that its result inherits.
    pub is_trusted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub ty: TypeId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// In the source, any value.
    Input,
    /// In the source, any integer or float constant.
    AnyConstant,
    /// In the source, this integer in every lane.
    Literal(i64),
    /// In the result, a constant.
    Computed(ExprId),
    Poison,
    Null,
    Instruction(Operation),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub op: Op,
    /// The first `op.arity()` count.
    pub operands: [NodeId; 3],
    /// Required in the source, given in the result.
    pub flags: u16,
    /// In the result, the source nodes whose common flags it takes too.
    pub inherits: u32,
    /// Of a comparison. In the source it is an [`Expr::Relation`], or `None` for any.
    pub predicate: Option<ExprId>,
}

impl Operation {
    #[inline]
    pub fn operands(&self) -> &[NodeId] {
        &self.operands[..self.op.arity()]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeVar {
    pub class: Class,
    /// Set when the rule names one integer width. Otherwise `node` is set.
    pub width: Option<u32>,
    /// The first source node of this type.
    pub node: Option<NodeId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub expr: ExprId,
    /// From `if`, not from `when`: the proof may rest on it.
    pub assumed: bool,
}

/// A flag that a result node gets when a condition holds in every lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct OptionalFlag {
    pub node: NodeId,
    pub flag: u16,
    pub condition: ExprId,
}

/// A truth, a whole number, a predicate, or one lane of a constant. Where an expression has no value, as on a
/// division by zero, the rule does not apply. Unused arguments are 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    Truth(bool),
    Number(i64),
    /// The bits of an `f64`; it has a value only in types that hold it exactly.
    Real(u64, TypeId),
    Relation(Predicate),
    WidthOf(TypeId),
    /// The length of the rule's vectors.
    LaneCount,
    /// The bits in a float type's significand, the hidden one included.
    PrecisionOf(TypeId),
    /// The current lane of a constant in the source.
    Lane(NodeId),
    /// A source node, as the argument of a [`Fact`].
    ValueOf(NodeId),
    PredicateOf(NodeId),
    HasFlag(NodeId, u16),
    /// An operation on constants, without flags. Oversized shifts give 0 or the sign; integer casts only resize.
    Apply(Op, TypeId, [ExprId; 3]),
    Call(Function, [ExprId; 3]),
    /// A number as an integer that holds it, signed or unsigned.
    Fit(ExprId, TypeId),
    Ask(Fact, [ExprId; 3]),
}

/// The primitives of expressions. The other functions of the language are defined by these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    /// `a ? b : c`, which evaluates only one of `b` and `c`.
    Choose,
    Not,
    /// Of any two things of one sort; floats by their bits.
    Equal,
    Less,
    Plus,
    Minus,
    Times,
    /// Rounded toward zero.
    Quotient,
    Unsigned,
    Signed,
    /// Whether a predicate holds of two constants.
    Compare,
    IsNormal,
    Swapped,
    Inverse,
    ToSigned,
    ToUnsigned,
    Strict,
    NonStrict,
}

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Self::Choose | Self::Compare => 3,
            Self::Equal | Self::Less | Self::Plus | Self::Minus | Self::Times | Self::Quotient => 2,
            _ => 1,
        }
    }

    /// What a function from predicates to predicates gives; `None` for other functions.
    pub fn map_predicate(self, predicate: Predicate) -> Option<Predicate> {
        Some(match self {
            Self::Swapped => predicate.swapped(),
            Self::Inverse => predicate.inverse(),
            Self::ToSigned => predicate.with(Predicate::SIGNED_OR_UNORDERED, true),
            Self::ToUnsigned => predicate.with(Predicate::SIGNED_OR_UNORDERED, false),
            Self::Strict => predicate.with(Predicate::EQUAL, false),
            Self::NonStrict => predicate.with(Predicate::EQUAL, true),
            _ => return None,
        })
    }
}

/// A question for an analysis. "Yes" promises that the claim holds, for any choice of undef, unless an argument
/// is poison. "No" promises nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    /// The bits of the second argument are clear in the first.
    NoCommonBits,
    /// The bits of the second argument, a constant, are set in the first.
    KnownOnes,
    /// A predicate holds of two values.
    Known,
    PowerOfTwo,
    PowerOfTwoOrZero,
    /// A number: at least so many leading bits equal the sign bit.
    SignBits,
    AddNuw,
    AddNsw,
    SubNuw,
    SubNsw,
    MulNuw,
    MulNsw,
    /// If the first is true, so is the second.
    Implies,
    /// If the first is true, the second is false.
    Excludes,
    /// If the first is false, the second is true.
    Covers,
    /// If the first is false, so is the second.
    ImpliedBy,
    /// If the first is poison, so is the second. This holds of poison too.
    ImpliesPoison,
    NotUndef,
    /// This holds of poison too.
    NotPoison,
    NeverNan,
    NeverInf,
    NeverNegZero,
    NeverPosZero,
    /// Not less than zero: it may be -0.0 or any NaN.
    NeverNegative,
    /// The sign bit is clear, even in a NaN.
    SignClear,
    NeverNull,
    /// No object that the pointer may point into starts at address zero.
    NullIsInvalid,
    /// The rest promise nothing and serve `when`.
    OneUse,
    IsConstant,
    IsVector,
    /// Whether the target likes a computation to go from the first width to the second.
    Desirable,
}

impl Fact {
    pub fn arity(self) -> usize {
        use Fact::*;
        match self {
            Known => 3,
            NoCommonBits | KnownOnes | AddNuw | AddNsw | SubNuw | SubNsw | MulNuw | MulNsw => 2,
            Implies | Excludes | Covers | ImpliedBy | ImpliesPoison | Desirable => 2,
            _ => 1,
        }
    }

    /// Whether the answer says anything that a proof could use.
    pub fn promises(self) -> bool {
        !matches!(self, Self::OneUse | Self::IsConstant | Self::IsVector | Self::Desirable)
    }
}

impl Rule {
    #[inline]
    pub fn root(&self) -> &Operation {
        self.operation(0).expect("the root is an instruction")
    }

    #[inline]
    pub fn source(&self) -> &[Node] {
        &self.nodes[..usize::from(self.source_len)]
    }

    /// The nodes that the rule creates, with their ids.
    pub fn created(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (self.source_len..).zip(&self.nodes[usize::from(self.source_len)..])
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[usize::from(id)]
    }

    #[inline]
    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[usize::from(id)]
    }

    #[inline]
    pub fn operation(&self, id: NodeId) -> Option<&Operation> {
        match &self.node(id).kind {
            Kind::Instruction(operation) => Some(operation),
            _ => None,
        }
    }

    #[inline]
    pub fn is_reused(&self, id: NodeId) -> bool {
        self.reused >> id & 1 != 0
    }

    #[inline]
    pub fn is_vector(&self, id: NodeId) -> bool {
        self.vectors >> id & 1 != 0
    }

    /// Whether it speaks of the number of a lane, or depends on how many there are.
    pub fn counts_lanes(&self) -> bool {
        let counts = |op| matches!(op, Op::Extract | Op::Insert | Op::ReduceAdd | Op::ReduceMul | Op::ReduceXor);
        self.ops().any(counts) || self.exprs.contains(&Expr::LaneCount)
    }

    /// Whether it creates no instruction, and so belongs to `instsimplify` too.
    pub fn simplifies(&self) -> bool {
        self.created().all(|(id, _)| self.operation(id).is_none())
    }

    /// The nodes that `top` is computed from, itself included, along the operands that `follow` gives.
    pub(crate) fn reached(&self, top: NodeId, follow: impl Fn(&Operation) -> &[NodeId]) -> u32 {
        let mut reached = 0u32;
        let mut pending = 1u32 << top;
        while pending != 0 {
            let id = pending.trailing_zeros() as NodeId;
            reached |= 1 << id;
            let operands = self.operation(id).map_or(&[][..], &follow);
            pending = operands.iter().fold(pending, |set, operand| set | 1 << operand) & !reached;
        }
        reached
    }

    /// The comparison that a select in the source tests, if nothing else in the rule uses its value.
    #[inline]
    pub fn invertible_condition(&self, select: &Operation) -> Option<NodeId> {
        let condition = select.operands[0];
        let operands = || (0..self.source_len).filter_map(|id| self.operation(id)).flat_map(Operation::operands);
        let is_private =
            || !self.is_reused(condition) && operands().filter(|operand| **operand == condition).count() == 1;
        (select.op == Op::Select && self.operation(condition)?.op.has_predicate() && is_private()).then_some(condition)
    }

    /// The nodes that the result is computed from.
    pub fn kept(&self) -> u32 {
        self.reached(self.result, Operation::operands)
    }

    /// The source nodes that make the root poison when they are.
    pub fn poisoning_root(&self) -> u32 {
        self.reached(0, |operation| match operation.op {
            Op::Select => &operation.operands[..1],
            Op::Freeze => &[],
            _ => operation.operands(),
        })
    }

    /// Every operation of the source and of the result.
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        (0..self.nodes.len() as NodeId).filter_map(|id| Some(self.operation(id)?.op))
    }

    /// The predicate that a source comparison must have, if it is fixed.
    #[inline]
    pub fn fixed_predicate(&self, operation: &Operation) -> Option<Predicate> {
        match self.expr(operation.predicate?) {
            Expr::Relation(predicate) => Some(predicate),
            _ => None,
        }
    }

    /// Whether every operation exists when each type has the width that `width_of` gives.
    pub fn well_typed(&self, width_of: impl Fn(TypeId) -> u32) -> bool {
        (0..).zip(self.nodes.iter()).all(|(id, node)| {
            let Kind::Instruction(operation) = node.kind else { return true };
            let (from, to) = (width_of(self.node(operation.operands[0]).ty), width_of(node.ty));
            operation.op.accepts(from, to) || (id >= self.source_len && operation.op.resizes() && from == to)
        })
    }
}
