//! One iteration of a loop without its branches: what is computed from what, for any number of lanes.

use std::ops::{Index, IndexMut};

use hone_analysis::scev::Term;
use hone_ir::{BinaryOp, Flags, Inst, Md, Op, Type, Value};
use smallvec::SmallVec;

use super::accesses::Access;
use super::groups::Group;
use super::reductions::{LaneContent, Reduction};
use super::{Refusal, ensure};
use crate::operation::{Opcode, Operation};

/// How many operations may lie between a closed value and the inductions that it is made of.
const MAX_CLOSED_DEPTH: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub usize);

#[derive(Clone, Copy)]
pub enum Node {
    /// A value from before the loop.
    Invariant(Value),
    /// One of [`Graph::inductions`], or its low bits.
    Induction(usize),
    /// One of [`Graph::carried`]. That of a recurrence has the next value as its operand.
    Carried(usize),
    Apply(Operation),
    /// A call that has no effects, and is repeated for each lane.
    Call(Inst),
    /// One of [`Graph::accesses`]. Its operands are the value to store and then the pointer, as far as it needs them.
    Access(usize),
    /// It does no harm as long as nothing needs it.
    Unsupported(Refusal),
}

/// How often the scalar loop does what a node does.
#[derive(Clone, Copy, PartialEq)]
pub enum Frequency {
    /// It stands for control flow.
    Never,
    Sometimes,
    Always,
}

/// How a value differs from lane to lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variation {
    Uniform,
    /// It follows from the iteration's number, in so many operations at most, which give the same each time.
    Closed(u8),
    Open,
}

/// A node, with what all kinds of node have.
#[derive(Clone)]
pub struct Row {
    pub node: Node,
    pub ty: Type,
    pub operands: SmallVec<[Id; 3]>,
    /// The lanes in which a call or an access may run, if not in all.
    pub mask: Option<Id>,
    /// The scalar value that each active lane equals.
    pub source: Option<Value>,
    pub location: Md,
    pub frequency: Frequency,
    /// Known once the graph is sorted.
    pub variation: Variation,
}

impl Row {
    pub fn new(node: Node, ty: Type, operands: &[Id]) -> Row {
        Row {
            node,
            ty,
            operands: operands.into(),
            mask: None,
            source: None,
            location: Md::NULL,
            frequency: Frequency::Never,
            variation: Variation::Open,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Id> {
        self.operands.iter().copied().chain(self.mask)
    }

    pub fn operation(&self) -> Option<Operation> {
        if let Node::Apply(operation) = self.node { Some(operation) } else { None }
    }
}

/// What an induction adds in each iteration.
#[derive(Clone, Copy)]
pub enum Step {
    /// Of an integer, or of a pointer in bytes.
    Term(Term),
    Float(BinaryOp, Flags, Value),
}

#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: Option<Inst>,
    pub start: Value,
    pub step: Step,
}

/// A phi of the header that is no induction: a reduction, or else a recurrence, which is `next` one iteration later.
#[derive(Clone, Copy)]
pub struct Carried {
    pub phi: Inst,
    pub node: Id,
    pub next: Id,
    pub reduction: Option<Reduction>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub rows: Vec<Row>,
    /// The nodes that are needed, each after its inputs.
    pub order: Vec<Id>,
    pub inductions: Vec<Induction>,
    pub carried: Vec<Carried>,
    /// In the order of the program.
    pub accesses: Vec<Access>,
    pub groups: Vec<Group>,
    /// The phis after the latch, with what they get from it.
    pub results: Vec<(Inst, Id)>,
    /// Whether the code after the loop must get its values from the scalar loop.
    pub needs_scalar_end: bool,
    /// The lanes that take an uncounted exit.
    pub leaves_early: Option<Id>,
    /// The conditional branches within the scalar loop.
    pub branches: u32,
}

impl Index<Id> for Graph {
    type Output = Row;

    fn index(&self, id: Id) -> &Row {
        &self.rows[id.0]
    }
}

impl IndexMut<Id> for Graph {
    fn index_mut(&mut self, id: Id) -> &mut Row {
        &mut self.rows[id.0]
    }
}

impl Graph {
    pub fn add(&mut self, row: Row) -> Id {
        self.rows.push(row);
        Id(self.rows.len() - 1)
    }

    pub fn constant(&mut self, value: impl Into<Value>, ty: Type) -> Id {
        let value = value.into();
        self.add(Row { source: Some(value), ..Row::new(Node::Invariant(value), ty, &[]) })
    }

    /// An operation that the scalar loop does not have.
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let location = self[operands[0]].location;
        self.add(Row { location, ..Row::new(Node::Apply(Operation::plain(op, ty)), ty, operands) })
    }

    pub fn is_uniform(&self, id: Id) -> bool {
        self[id].variation == Variation::Uniform
    }

    pub fn is_closed(&self, id: Id) -> bool {
        self[id].variation != Variation::Open
    }

    /// The reduction whose value at the end of an iteration this is.
    pub fn reduction_ending_in(&self, id: Id) -> Option<usize> {
        self.carried.iter().position(|carried| carried.next == id && carried.reduction.is_some())
    }

    /// What is needed beyond one iteration.
    pub fn outputs(&self) -> impl Iterator<Item = Id> {
        let carried = self.carried.iter().map(|carried| carried.next);
        let picked = self.carried.iter().filter_map(|carried| match carried.reduction?.lanes {
            LaneContent::Stamps(picked) => Some(picked),
            _ => None,
        });
        // The inductions come first among the rows. A float goes on from its vector.
        let is_phi = |id: &Id| matches!(self[*id].node, Node::Induction(_) | Node::Carried(_));
        let phis = (0..self.rows.len()).map(Id).take_while(is_phi);
        let floats = phis.filter(|&id| matches!(self[id].node, Node::Induction(_)) && self[id].ty.is_float());
        let results = self.results.iter().map(|&(_, value)| value);
        carried.chain(picked).chain(floats).chain(results).chain(self.leaves_early)
    }

    /// Lists the needed nodes. Accesses keep their order, but for loads whose values a recurrence needs earlier.
    pub fn sort(&mut self) -> Result<(), Refusal> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let roots: Vec<Id> = self.accesses.iter().map(|access| access.node).chain(self.outputs()).collect();
        let mut states = vec![State::New; self.rows.len()];
        let mut pending = Vec::from_iter(roots.into_iter().rev());
        self.order.clear();
        while let Some(&id) = pending.last() {
            match states[id.0] {
                State::New => {
                    states[id.0] = State::Open;
                    for input in self[id].operands.iter().rev().copied().chain(self[id].mask) {
                        ensure(states[input.0] != State::Open, "a value depends on itself in an earlier iteration")?;
                        pending.push(input);
                    }
                }
                State::Open => {
                    states[id.0] = State::Done;
                    self[id].variation = self.variation_of(id)?;
                    self.order.push(id);
                }
                State::Done => drop(pending.pop()),
            }
        }
        Ok(())
    }

    fn variation_of(&self, id: Id) -> Result<Variation, Refusal> {
        let row = &self[id];
        Ok(match row.node {
            Node::Invariant(_) => Variation::Uniform,
            Node::Induction(_) if !row.ty.is_float() => Variation::Closed(0),
            Node::Access(index)
                if self.accesses[index].is_invariant() && row.mask.is_none() && row.ty != Type::VOID =>
            {
                Variation::Uniform
            }
            Node::Apply(operation) => {
                let mut operands = row.operands.iter().enumerate();
                let is_fit =
                    operands.all(|(index, &operand)| !operation.needs_scalar(index) || self.is_uniform(operand));
                ensure(is_fit, "an intrinsic needs one argument for all lanes")?;
                let is_repeatable = !row.ty.is_float() && operation.opcode != Opcode::Plain(Op::Freeze);
                match row.operands.iter().map(|&operand| self[operand].variation).max() {
                    Some(Variation::Uniform) => Variation::Uniform,
                    Some(Variation::Closed(depth)) if depth < MAX_CLOSED_DEPTH && is_repeatable => {
                        Variation::Closed(depth + 1)
                    }
                    _ => Variation::Open,
                }
            }
            Node::Induction(_) | Node::Carried(_) | Node::Call(_) | Node::Access(_) => Variation::Open,
            Node::Unsupported(why) => return Err(why),
        })
    }
}
