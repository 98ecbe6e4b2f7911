//! Tells reductions from recurrences, and makes each lane of a reduction work on its own.
//!
//! ```text
//! s = start; for i: s += x[i]      =>  v = <start, 0, 0, 0>; for i: v += x[i..i+4];  s = reduce.add(v)
//! s = start; for i: if c[i]: s = i  =>  v = 0; for i: v = c[i..] ? i + 1 : v;  n = reduce.umax(v); s = n ? n - 1 : start
//! ```
//!
//! The lanes hold other values than the scalar ever had, so nothing but the chain itself may look at them.

use hone_analysis::require;
use hone_analysis::scev::ScalarEvolution;
use hone_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate, Intrinsic, Op, Type, Value};

use super::graph::{Graph, Id, Induction, Node, Row, Step};
use super::hints::Hints;
use super::trips::Trips;
use super::{Refusal, ensure};
use crate::operation::{Opcode, Operation};
use crate::reduction::Reducer;

const NO_REDUCTION: Refusal = "a value that goes from one iteration to the next is no reduction";

#[derive(Clone, Copy)]
pub struct Reduction {
    pub reducer: Reducer,
    /// The value that the chain only ever takes or not. Its lanes then say when they last took it: in one bit if the
    /// value is uniform, and else as the iteration's number plus one.
    pub picked: Option<Id>,
}

/// What a node does to the value that it is handed.
enum Link {
    /// It passes on one of two values of the chain, or is the comparison of a minimum or maximum.
    Passes,
    Combines(Reducer),
    /// As `select(chain, x, false)`, which needs a frozen `x` to be an `and`.
    ShortCircuits(BinaryOp, Id),
    /// It passes the chain on, or else the operand with this index.
    Picks(usize),
}

struct Chain<'g> {
    graph: &'g Graph,
    is_member: Vec<bool>,
    may_reorder: bool,
    ignores_sign_of_zero: bool,
}

pub fn classify(scev: ScalarEvolution<'_>, trips: &Trips, hints: &Hints, graph: &mut Graph) -> Result<(), Refusal> {
    if graph.carried.is_empty() {
        return Ok(());
    }
    graph.sort()?;
    let function_attrs = scev.f.ctx[scev.f.header.attrs()].function;
    let ignores_sign_of_zero = scev.f.ctx.string_attr(function_attrs, "no-signed-zeros-fp-math") == Some(b"true");
    let (order, mut recurrences) = (graph.order.clone(), Vec::new());
    for index in 0..graph.carried.len() {
        let carried = graph.carried[index];
        let mut is_member = vec![false; graph.rows.len()];
        is_member[carried.node.0] = true;
        order
            .iter()
            .for_each(|&id| is_member[id.0] |= graph[id].inputs().any(|input| depends(graph, &is_member, input)));
        if !is_member[carried.next.0] {
            recurrences.push(carried);
            continue;
        }
        let is_read_elsewhere = graph.carried.iter().any(|other| other.node != carried.node && is_member[other.next.0]);
        ensure(!is_read_elsewhere, NO_REDUCTION)?;
        graph.needs_scalar_end |= graph.results.iter().any(|&(_, value)| is_member[value.0] && value != carried.next);

        let members = order.iter().copied().filter(|&id| is_member[id.0] && id != carried.node);
        let members: Vec<Id> = members.filter(|&id| !is_final_store(graph, id, carried.next)).collect();
        let chain = Chain { graph, is_member, may_reorder: hints.is_asked, ignores_sign_of_zero };
        let links: Vec<(Id, Link)> = members.iter().map(|&id| Ok((id, chain.link(id)?))).collect::<Result<_, _>>()?;
        graph.carried[index].reduction = Some(rewrite(scev, trips, graph, carried.node, &links)?);
    }
    recurrences.into_iter().for_each(|carried| graph[carried.node].operands.push(carried.next));
    if graph.needs_scalar_end {
        graph.results.clear();
    }
    Ok(())
}

/// Looks through the `freeze` that an earlier chain has put before an operand.
fn depends(graph: &Graph, is_member: &[bool], id: Id) -> bool {
    let is_freeze = graph[id].operation().is_some_and(|operation| operation.opcode == Opcode::Plain(Op::Freeze));
    is_member[id.0] || is_freeze && is_member[graph[id].operands[0].0]
}

/// Whether each iteration stores the result so far to one address, so that only the last store counts.
fn is_final_store(graph: &Graph, id: Id, next: Id) -> bool {
    let row = &graph[id];
    matches!(row.node, Node::Access(index) if graph.accesses[index].is_invariant())
        && row.mask.is_none()
        && row.operands[..] == [next]
}

impl Chain<'_> {
    fn has(&self, id: Id) -> bool {
        self.is_member[id.0]
    }

    fn link(&self, id: Id) -> Result<Link, Refusal> {
        let (row, operation) = (&self.graph[id], self.graph[id].operation().ok_or(NO_REDUCTION)?);
        let own: Vec<bool> = row.operands.iter().map(|&operand| self.has(operand)).collect();
        let is_compared = |operand: Id| self.has(operand) && self.is_comparison(operand);
        let as_binary = |op: BinaryOp| Operation { opcode: Opcode::Plain(Op::Binary(op)), ..operation };
        let combination = match (operation.opcode, &own[..]) {
            (Opcode::Plain(Op::Select), _) if is_compared(row.operands[0]) => return self.extreme(row),
            _ if row.operands.iter().any(|&operand| is_compared(operand)) => return Err(NO_REDUCTION),
            (Opcode::Plain(Op::ICmp(_) | Op::FCmp(_)), _) if self.graph.outputs().all(|output| output != id) => {
                return Ok(Link::Passes);
            }
            (Opcode::Plain(Op::Select), [false, true, true]) => return Ok(Link::Passes),
            (Opcode::Plain(Op::Select), [false, true, false]) => return Ok(Link::Picks(2)),
            (Opcode::Plain(Op::Select), [false, false, true]) => return Ok(Link::Picks(1)),
            (Opcode::Plain(Op::Select), [true, false, false]) => return self.logic(row).ok_or(NO_REDUCTION),
            (Opcode::Plain(Op::Binary(BinaryOp::Sub)), [true, false]) => as_binary(BinaryOp::Add),
            (Opcode::Plain(Op::Binary(BinaryOp::FSub)), [true, false]) => as_binary(BinaryOp::FAdd),
            (Opcode::Intrinsic(Intrinsic::Fmuladd | Intrinsic::Fma), [false, false, true]) => as_binary(BinaryOp::FAdd),
            (_, [true, false] | [false, true]) => operation,
            _ => return Err(NO_REDUCTION),
        };
        let reducer = Reducer::of(combination).ok_or(NO_REDUCTION)?;
        ensure(reducer.is_exact() || self.may_reorder, "it combines floats in an order that must be kept")?;
        Ok(Link::Combines(reducer))
    }

    fn is_comparison(&self, id: Id) -> bool {
        self.graph[id].operation().is_some_and(|it| matches!(it.opcode, Opcode::Plain(Op::ICmp(_) | Op::FCmp(_))))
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
        let (test, arms) = (&self.graph[select.operands[0]], [select.operands[1], select.operands[2]]);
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
                let is_orderless = any_zero && (flags.contains(Flags::NNAN) || skips_nan);
                ensure(is_orderless, "it combines floats in an order that must be kept")?;
                (float_extreme(if is_swapped { predicate.swapped() } else { predicate }), flags)
            }
            _ => (None, Flags::NONE),
        };
        let operation = Operation { opcode: Opcode::Intrinsic(intrinsic.ok_or(NO_REDUCTION)?), ty: select.ty, flags };
        Reducer::of(operation).map(Link::Combines).ok_or(NO_REDUCTION)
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

/// Takes from the chain what held only in the scalar order.
fn rewrite(
    scev: ScalarEvolution<'_>,
    trips: &Trips,
    graph: &mut Graph,
    phi: Id,
    links: &[(Id, Link)],
) -> Result<Reduction, Refusal> {
    graph[phi].source = None;
    for &(id, _) in links {
        graph[id].source = None;
        if let Node::Apply(operation) = &mut graph[id].node {
            operation.flags &= Flags::FAST_MATH;
        }
    }
    let is_pick = |link: &(Id, Link)| matches!(link.1, Link::Picks(_));
    if links.iter().any(is_pick) {
        return rewrite_picks(scev, trips, graph, phi, links).ok_or(NO_REDUCTION);
    }
    let mut common: Option<Reducer> = None;
    for &(id, ref link) in links {
        let reducer = match *link {
            Link::Combines(reducer) => reducer,
            Link::ShortCircuits(op, other) => {
                let operation = Operation::binary(op, Type::I1);
                let operands = [graph[id].operands[0], graph.apply(Op::Freeze, Type::I1, &[other])];
                (graph[id].node, graph[id].operands) = (Node::Apply(operation), operands[..].into());
                Reducer::of(operation).expect("logic has no order")
            }
            _ => continue,
        };
        common = Some(common.unwrap_or(reducer).with(reducer).ok_or(NO_REDUCTION)?);
    }
    Ok(Reduction { reducer: common.ok_or(NO_REDUCTION)?, picked: None })
}

fn rewrite_picks(
    scev: ScalarEvolution<'_>,
    trips: &Trips,
    graph: &mut Graph,
    phi: Id,
    links: &[(Id, Link)],
) -> Option<Reduction> {
    let mut picks =
        links.iter().filter_map(|(id, link)| if let Link::Picks(arm) = link { Some((*id, *arm)) } else { None });
    let picked = picks.clone().next().map(|(id, arm)| graph[id].operands[arm])?;
    require(graph.is_closed(picked) && picks.all(|(id, arm)| graph[id].operands[arm] == picked))?;
    let is_select = |id: Id| graph[id].operation().is_some_and(|it| it.opcode == Opcode::Plain(Op::Select));
    require(links.iter().all(|(id, link)| is_select(*id) && matches!(link, Link::Passes | Link::Picks(_))))?;

    let (stamp, reducer) = if graph.is_uniform(picked) {
        (graph.constant(Value::TRUE, Type::I1), Operation::binary(BinaryOp::Or, Type::I1))
    } else {
        let width = if trips.max_last < u32::MAX.into() { 32 } else { scev.width(trips.whole) };
        let (ty, step) = (Type::int(width), Step::Term(scev.number(width, 1)));
        graph.inductions.push(Induction { phi: None, start: scev.f.ctx.uint(ty, 1).into(), step });
        let stamp = graph.add(Row::new(Node::Induction(graph.inductions.len() - 1), ty, &[]));
        (stamp, Operation { opcode: Opcode::Intrinsic(Intrinsic::Umax), ty, flags: Flags::NONE })
    };
    graph[phi].ty = reducer.ty;
    for &(id, ref link) in links {
        // The scalar recovers from a poison condition at its next pick, which may be in another lane.
        let condition = graph.apply(Op::Freeze, Type::I1, &[graph[id].operands[0]]);
        let row = &mut graph[id];
        (row.node, row.ty, row.operands[0]) =
            (Node::Apply(Operation::plain(Op::Select, reducer.ty)), reducer.ty, condition);
        if let Link::Picks(arm) = *link {
            row.operands[arm] = stamp;
        }
    }
    Some(Reduction { reducer: Reducer::of(reducer)?, picked: Some(picked) })
}
