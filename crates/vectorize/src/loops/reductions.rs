//! Tells reductions from recurrences. A reduction is a chain from a phi back to itself that only combines values.
//!
//! ```text
//! s = start; for i: s += x[i]   =>   v = <start, 0, 0, 0>; for i: v += x[i..i+4];  s = reduce.add(v)
//! ```
//!
//! The lanes hold other values than the scalar ever had, so nothing but the chain itself may look at them.

mod rewrite;

use hone_analysis::scev::ScalarEvolution;
use hone_ir::{BinaryOp, Context, Flags, FloatPredicate, IntPredicate, Intrinsic, Op, Value};
use rewrite::Rewriter;

use super::graph::{Carried, Graph, Id, Node, Row};
use super::hints::Hints;
use super::trips::Trips;
use super::{Refusal, ensure};
use crate::operation::{Opcode, Operation};
use crate::reduction::Reducer;

const NO_REDUCTION: Refusal = "a value that goes from one iteration to the next is no reduction";
const ORDERED: Refusal = "it combines floats in an order that must be kept";

#[derive(Clone, Copy)]
pub struct Reduction {
    pub reducer: Reducer,
    pub lanes: LaneContent,
}

/// What the lanes of a reduction hold.
#[derive(Clone, Copy, PartialEq)]
pub enum LaneContent {
    /// Parts of the result.
    Parts,
    /// Their low bits, which extend to the result.
    LowBits { signed: bool },
    /// Parts of a `minnum` or `maxnum`, which must not be signaling NaNs.
    QuietParts,
    /// Parts of a float that may only be passed on, so that a NaN at its start must keep its bits.
    PartsOrStart,
    /// When the chain last took this value, which it only ever takes or not: in one bit if the value is uniform, and
    /// else as the iteration's number plus one.
    Stamps(Id),
}

/// What a node does to the value that it is handed.
#[derive(Clone, Copy)]
enum Link {
    /// It passes on one of two values of the chain.
    Chooses,
    /// The comparison of a minimum or maximum that is written as a select, and that select.
    Compares,
    SelectsExtreme(Reducer),
    Combines(Reducer),
    /// As `maxnum(chain, x)`, in which only a quiet `x` may come in any order.
    SkipsNan(Reducer),
    /// As `select(chain, x, false)`, which needs a frozen `x` to be an `and`.
    ShortCircuits(BinaryOp, Id),
    /// It passes the chain on, or else the operand with this index.
    Picks(usize),
    /// It keeps so many low bits. That is an `and` like any other, or nothing at all if the result fits them.
    Masks(u32),
}

/// The nodes that are computed from one phi.
struct Chain<'g> {
    ctx: &'g Context,
    graph: &'g Graph,
    is_member: Vec<bool>,
    may_reorder: bool,
    ignores_sign_of_zero: bool,
}

/// Makes each carried value a reduction or a recurrence, or refuses the loop.
pub fn classify(scev: ScalarEvolution<'_>, trips: &Trips, hints: &Hints, graph: &mut Graph) -> Result<(), Refusal> {
    let ctx = scev.f.ctx;
    let mut recurrences = Vec::new();
    let function_attrs = ctx[scev.f.header.attrs()].function;
    for index in 0..graph.carried.len() {
        graph.sort()?;
        let carried = graph.carried[index];
        let is_member = dependents(graph, carried.node);
        if !is_member[carried.next.0] {
            recurrences.push(carried);
            continue;
        }
        let is_read_elsewhere = graph.carried.iter().any(|other| other.node != carried.node && is_member[other.next.0]);
        ensure(!is_read_elsewhere, NO_REDUCTION)?;
        graph.needs_scalar_end |= graph.results.iter().any(|&(_, value)| is_member[value.0] && value != carried.next);

        let ignores_sign_of_zero = ctx.string_attr(function_attrs, "no-signed-zeros-fp-math") == Some(b"true");
        let chain = Chain { ctx, graph, is_member, may_reorder: hints.is_asked, ignores_sign_of_zero };
        let links = chain.links(carried)?;
        let reduction = Rewriter { scev, trips, graph, carried, links }.rewrite().ok_or(NO_REDUCTION)?;
        graph.carried[index].reduction = Some(reduction);
    }
    for carried in recurrences {
        graph[carried.node].operands.push(carried.next);
    }
    if graph.needs_scalar_end {
        graph.results.clear();
    }
    Ok(())
}

/// For each node, whether it is computed from this one within an iteration.
fn dependents(graph: &Graph, source: Id) -> Vec<bool> {
    let mut depends = vec![false; graph.rows.len()];
    for &id in &graph.order {
        depends[id.0] = id == source || graph[id].inputs().any(|input| depends[input.0]);
    }
    depends
}

impl Chain<'_> {
    fn has(&self, id: Id) -> bool {
        self.is_member[id.0]
    }

    fn links(&self, carried: Carried) -> Result<Vec<(Id, Link)>, Refusal> {
        // If each iteration stores the result so far to one address, only the last store counts.
        let is_final_store = |row: &Row| {
            matches!(row.node, Node::Access(index) if self.graph.accesses[index].is_invariant())
                && row.mask.is_none()
                && row.operands[..] == [carried.next]
        };
        let is_link = |&&id: &&Id| self.has(id) && id != carried.node && !is_final_store(&self.graph[id]);
        self.graph.order.iter().filter(is_link).map(|&id| Ok((id, self.link(id)?))).collect()
    }

    fn link(&self, id: Id) -> Result<Link, Refusal> {
        use Intrinsic::{Fma, Fmuladd, Maximumnum, Maxnum, Minimumnum, Minnum};
        let row = &self.graph[id];
        let operation = row.operation().ok_or(NO_REDUCTION)?;
        // Which operands belong to the chain.
        let own: Vec<bool> = row.operands.iter().map(|&operand| self.has(operand)).collect();
        let is_compared = |operand: Id| self.has(operand) && self.is_comparison(operand);
        let reducer = |opcode: Opcode| Reducer::of(Operation { opcode, ..operation }).ok_or(NO_REDUCTION);
        let binary = |op: BinaryOp| Opcode::Plain(Op::Binary(op));
        let combination = match (operation.opcode, &own[..]) {
            (Opcode::Plain(Op::Select), _) if is_compared(row.operands[0]) => return self.extreme(row),
            _ if row.operands.iter().any(|&operand| is_compared(operand)) => return Err(NO_REDUCTION),
            _ if self.is_comparison(id) && self.graph.outputs().all(|output| output != id) => {
                return Ok(Link::Compares);
            }
            (Opcode::Plain(Op::Select), [false, true, true]) => return Ok(Link::Chooses),
            (Opcode::Plain(Op::Select), [false, true, false]) => return Ok(Link::Picks(2)),
            (Opcode::Plain(Op::Select), [false, false, true]) => return Ok(Link::Picks(1)),
            (Opcode::Plain(Op::Select), [true, false, false]) => return self.logic(row).ok_or(NO_REDUCTION),
            (Opcode::Plain(Op::Binary(BinaryOp::And)), [true, false])
                if let Some(bits) = self.mask(row.operands[1]) =>
            {
                return Ok(Link::Masks(bits));
            }
            (Opcode::Plain(Op::Binary(BinaryOp::Sub)), [true, false]) => binary(BinaryOp::Add),
            (Opcode::Plain(Op::Binary(BinaryOp::FSub)), [true, false]) => binary(BinaryOp::FAdd),
            (Opcode::Intrinsic(Fmuladd | Fma), [false, false, true]) => binary(BinaryOp::FAdd),
            // Back ends order the zeros of these, but not those of a reduction.
            (Opcode::Intrinsic(Minimumnum | Maximumnum), _) if !operation.flags.contains(Flags::NSZ) => {
                return Err(ORDERED);
            }
            (Opcode::Intrinsic(Minnum | Minimumnum), [true, false] | [false, true]) => {
                return reducer(Opcode::Intrinsic(Minnum)).map(Link::SkipsNan);
            }
            (Opcode::Intrinsic(Maxnum | Maximumnum), [true, false] | [false, true]) => {
                return reducer(Opcode::Intrinsic(Maxnum)).map(Link::SkipsNan);
            }
            (opcode, [true, false] | [false, true]) => opcode,
            _ => return Err(NO_REDUCTION),
        };
        let reducer = reducer(combination)?;
        ensure(reducer.is_exact() || self.may_reorder, ORDERED)?;
        Ok(Link::Combines(reducer))
    }

    fn is_comparison(&self, id: Id) -> bool {
        self.graph[id].operation().is_some_and(|it| matches!(it.opcode, Opcode::Plain(Op::ICmp(_) | Op::FCmp(_))))
    }

    /// How many low bits a constant mask keeps.
    fn mask(&self, id: Id) -> Option<u32> {
        let Node::Invariant(value) = self.graph[id].node else { return None };
        self.ctx.as_int(value).filter(|mask| mask.is_mask()).map(|mask| mask.trailing_ones())
    }

    fn logic(&self, select: &Row) -> Option<Link> {
        match [1, 2].map(|index| self.graph[select.operands[index]].node) {
            [_, Node::Invariant(Value::FALSE)] => Some(Link::ShortCircuits(BinaryOp::And, select.operands[1])),
            [Node::Invariant(Value::TRUE), _] => Some(Link::ShortCircuits(BinaryOp::Or, select.operands[2])),
            _ => None,
        }
    }

    /// `select(a < b, a, b)` and its like.
    fn extreme(&self, select: &Row) -> Result<Link, Refusal> {
        let test = &self.graph[select.operands[0]];
        let arms = [select.operands[1], select.operands[2]];
        let is_swapped = test.operands[..] == [arms[1], arms[0]];
        ensure((is_swapped || test.operands[..] == arms) && self.has(arms[0]) != self.has(arms[1]), NO_REDUCTION)?;
        let [comparison, selection] = [test, select].map(|row| row.operation().expect("both are operations"));
        let (intrinsic, flags) = match comparison.opcode {
            Opcode::Plain(Op::ICmp(predicate)) if select.ty.is_int() => {
                (integer_extreme(if is_swapped { predicate.swapped() } else { predicate }), Flags::NONE)
            }
            Opcode::Plain(Op::FCmp(predicate)) => {
                let flags = comparison.flags & Flags::NNAN | selection.flags & Flags::NSZ;
                // If a NaN never replaces the chain, then all lanes are NaN or none is.
                let skips_nan = predicate.is_true_when_nan() == self.has(arms[0]);
                let any_zero = flags.contains(Flags::NSZ) || self.ignores_sign_of_zero || self.may_reorder;
                ensure(any_zero && (flags.contains(Flags::NNAN) || skips_nan), ORDERED)?;
                (float_extreme(if is_swapped { predicate.swapped() } else { predicate }), flags)
            }
            _ => (None, Flags::NONE),
        };
        let operation = Operation { opcode: Opcode::Intrinsic(intrinsic.ok_or(NO_REDUCTION)?), ty: select.ty, flags };
        Reducer::of(operation).map(Link::SelectsExtreme).ok_or(NO_REDUCTION)
    }
}

fn integer_extreme(predicate: IntPredicate) -> Option<Intrinsic> {
    match predicate.strict() {
        IntPredicate::Slt => Some(Intrinsic::Smin),
        IntPredicate::Sgt => Some(Intrinsic::Smax),
        IntPredicate::Ult => Some(Intrinsic::Umin),
        IntPredicate::Ugt => Some(Intrinsic::Umax),
        _ => None,
    }
}

fn float_extreme(predicate: FloatPredicate) -> Option<Intrinsic> {
    match predicate.ordered() {
        FloatPredicate::Olt | FloatPredicate::Ole => Some(Intrinsic::Minnum),
        FloatPredicate::Ogt | FloatPredicate::Oge => Some(Intrinsic::Maxnum),
        _ => None,
    }
}
