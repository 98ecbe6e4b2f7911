//! How each node of a graph is done for one number of lanes, and what that costs.

use hone_ir::{BinaryOp, CastOp, Context, Op, Type};

use super::accesses::Access;
use super::graph::{Frequency, Graph, Id, Node, Row};
use crate::operation::{Opcode, Operation};
use crate::prices::{Amount, CALL, Prices, Shuffle};

/// A loop's counter and its branch.
const OVERHEAD: u32 = 2;
/// Taking a lane out of a mask, and a branch that is no easier to predict than the scalar loop's.
const GUARD: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// A load before the loop, or a store after it.
    Once,
    /// One access of adjacent lanes, perhaps masked or reversed.
    Wide,
    Group,
    Gather,
    /// One access for each lane, behind a branch if it has a mask.
    Scalars,
}

/// The forms of a node's value.
#[derive(Clone, Copy, Default)]
pub struct Forms {
    pub vector: bool,
    pub scalars: bool,
}

const VECTOR: Forms = Forms { vector: true, scalars: false };
const SCALARS: Forms = Forms { vector: false, scalars: true };

pub struct Lowering {
    pub lanes: u32,
    /// Which forms of each node are computed. A user that needs the other converts.
    pub made: Vec<Forms>,
    pub strategies: Vec<Strategy>,
    /// Of one trip without interleaving.
    pub cost: u32,
    pub has_guards: bool,
    /// Whether a group reads into the next iteration.
    pub overruns: bool,
}

struct Lowerer<'a> {
    ctx: &'a Context,
    graph: &'a Graph,
    prices: &'a Prices,
    wanted: Vec<Forms>,
    result: Lowering,
}

/// What the operation of a row costs for so many lanes.
fn price_of(ctx: &Context, graph: &Graph, prices: &Prices, row: &Row, operation: Operation, lanes: u32) -> u32 {
    let cast_of = |&id: &Id| graph[id].operation().and_then(Operation::as_cast);
    let is_half = |id: &Id| {
        let source_width = || graph[graph[*id].operands[0]].ty.int_width();
        matches!(cast_of(id), Some(CastOp::ZExt | CastOp::SExt))
            && source_width().map(|width| 2 * width) <= row.ty.int_width()
    };
    let amount = match row.operands.last().map(|&last| (graph[last].node, graph.is_uniform(last))) {
        _ if operation.as_binary() == Some(BinaryOp::Mul) && row.operands.iter().all(is_half) => {
            Amount::Halves { signed: row.operands.iter().any(|id| cast_of(id) == Some(CastOp::SExt)) }
        }
        Some((Node::Invariant(value), _)) => Amount::of_uniform(ctx, value),
        Some((_, true)) => Amount::Uniform,
        _ => Amount::Varying,
    };
    prices.operation(operation, graph[row.operands[0]].ty, amount, lanes)
}

/// What one iteration of the scalar loop costs, in halves: conditional code is taken to run every other time.
pub fn scalar_halves(ctx: &Context, graph: &Graph, prices: &Prices) -> u32 {
    let of_node = |&id: &Id| {
        let row = &graph[id];
        let cost = match row.node {
            Node::Apply(operation) => price_of(ctx, graph, prices, row, operation, 1),
            Node::Access(index) => prices.access(graph.accesses[index].is_store, graph.accesses[index].ty, 1),
            Node::Call(_) => CALL,
            Node::Induction(_) if row.ty.is_float() => 1,
            _ => 0,
        };
        match row.frequency {
            Frequency::Never => 0,
            Frequency::Sometimes => cost,
            Frequency::Always => 2 * cost,
        }
    };
    2 * (OVERHEAD + graph.branches) + graph.order.iter().map(of_node).sum::<u32>()
}

/// Goes from the outputs to the inputs, so that each node knows in which forms it is wanted.
pub fn lower(ctx: &Context, graph: &Graph, prices: &Prices, lanes: u32, may_overrun: bool) -> Lowering {
    let made = vec![Forms::default(); graph.rows.len()];
    let strategies = vec![Strategy::Scalars; graph.accesses.len()];
    let result = Lowering { lanes, made, strategies, cost: OVERHEAD, has_guards: false, overruns: false };
    let mut lowerer = Lowerer { ctx, graph, prices, wanted: vec![Forms::default(); graph.rows.len()], result };
    lowerer.groups(may_overrun);
    graph.outputs().for_each(|output| lowerer.want_last(output));
    for carried in graph.carried.iter().filter(|carried| carried.reduction.is_some()) {
        lowerer.want(carried.next, VECTOR);
    }
    if let Some(leaves) = graph.leaves_early {
        lowerer.want(leaves, VECTOR);
        lowerer.result.cost += GUARD;
    }
    for &id in graph.order.iter().rev().filter(|&&id| !graph.is_uniform(id)) {
        lowerer.node(id);
    }
    for (access, strategy) in graph.accesses.iter().zip(&mut lowerer.result.strategies) {
        if graph.is_uniform(access.node) {
            *strategy = Strategy::Once;
        }
    }
    lowerer.result
}

impl Lowerer<'_> {
    fn want(&mut self, id: Id, forms: Forms) {
        self.wanted[id.0].vector |= forms.vector;
        self.wanted[id.0].scalars |= forms.scalars;
    }

    /// A closed value is worked out again after the loop.
    fn want_last(&mut self, id: Id) {
        self.wanted[id.0].vector |= !self.graph.is_closed(id);
    }

    /// Picks the groups that are cheaper than their members one by one.
    fn groups(&mut self, may_overrun: bool) {
        let prices = self.prices;
        let lanes = self.result.lanes;
        for group in self.graph.groups.iter().filter(|group| may_overrun || !group.overruns()) {
            let Access { is_store, ty, .. } = self.graph.accesses[group.leader];
            let members = group.members().count() as u32;
            let factor = group.slots.len();
            let Some(whole) = prices.group(is_store, factor, ty, lanes) else { continue };
            // Only the members need their shuffles.
            let plain = prices.access(is_store, ty, lanes * factor as u32).min(whole);
            let shuffles = ((whole - plain) * members).div_ceil(factor as u32);
            // Long runs of shuffles leave the other units idle, which their count does not show.
            let mut cost = plain + shuffles * 7 / 4;
            if self.graph.accesses[group.leader].is_reversed() {
                cost += members * prices.shuffle(Shuffle::Reverse, ty, lanes);
            }
            let one_by_one = members * (lanes * prices.access(is_store, ty, 1) + self.transfer(is_store, ty));
            if cost <= one_by_one {
                group.members().for_each(|(_, member)| self.result.strategies[member] = Strategy::Group);
                self.result.cost += cost;
                self.result.overruns |= group.overruns();
            }
        }
    }

    /// What it adds to take scalars out of a vector for stores, or to put loaded ones in.
    fn transfer(&self, is_store: bool, ty: Type) -> u32 {
        let lanes = self.result.lanes;
        let moves = if is_store { self.prices.unpack(ty, lanes) } else { self.prices.build(ty, lanes) };
        // A move of a lane and its access are often one instruction.
        moves - moves.min(lanes) / 2
    }

    /// Its users have had their turn.
    fn node(&mut self, id: Id) {
        let row = &self.graph[id];
        let wanted = self.wanted[id.0];
        let lanes = self.result.lanes;
        if !wanted.vector && !wanted.scalars && row.ty != Type::VOID {
            return;
        }
        let made = match row.node {
            Node::Induction(_) => {
                let add = Operation::binary(if row.ty.is_float() { BinaryOp::FAdd } else { BinaryOp::Add }, row.ty);
                self.result.cost +=
                    u32::from(wanted.vector) * self.prices.operation(add, row.ty, Amount::Uniform, lanes);
                wanted
            }
            Node::Carried(_) => {
                for &next in &row.operands {
                    self.want(next, VECTOR);
                    self.result.cost += self.prices.shuffle(Shuffle::Splice, row.ty, lanes);
                }
                VECTOR
            }
            Node::Apply(operation) => self.operation(id, operation, wanted),
            Node::Call(_) => {
                self.result.cost += lanes * CALL;
                self.as_scalars(row)
            }
            Node::Access(index) => self.access(index, wanted),
            Node::Invariant(_) | Node::Unsupported(_) => unreachable!("it is not in the loop"),
        };
        self.result.made[id.0] = made;
        if wanted.vector && !made.vector {
            self.result.cost += self.transfer(false, row.ty);
        }
        if wanted.scalars && !made.scalars && row.ty != Type::I1 {
            self.result.cost += self.transfer(true, row.ty);
        }
    }

    fn operation(&mut self, id: Id, operation: Operation, wanted: Forms) -> Forms {
        let row = &self.graph[id];
        let lanes = self.result.lanes;
        // Addresses are at home in scalar registers.
        let is_address = matches!(operation.opcode, Opcode::Plain(Op::Gep(_)))
            || operation.as_cast().is_some() && row.ty == Type::I64;
        let scalars =
            wanted.scalars && row.ty != Type::I1 && (self.graph.is_closed(id) || is_address && !wanted.vector);
        let made = Forms { scalars, vector: wanted.vector || !scalars };
        let price = |lanes: u32| price_of(self.ctx, self.graph, self.prices, row, operation, lanes);
        let as_vector = if made.vector { price(lanes) } else { 0 };
        let as_scalars = if made.scalars { lanes * price(1) } else { 0 };
        self.result.cost += as_vector + as_scalars;
        row.operands.iter().for_each(|&operand| self.want(operand, made));
        made
    }

    fn as_scalars(&mut self, row: &Row) -> Forms {
        row.inputs().for_each(|input| self.want(input, SCALARS));
        if row.mask.is_some() {
            self.result.cost += self.result.lanes * GUARD;
            self.result.has_guards = true;
        }
        SCALARS
    }

    /// Whether all accesses that move go backwards. Then the combiner cancels the reversals.
    fn is_all_reversed(&self) -> bool {
        let goes_back = |access: &Access| access.is_consecutive() && access.is_reversed();
        self.graph.accesses.iter().all(|access| access.is_invariant() || goes_back(access))
    }

    fn access(&mut self, index: usize, wanted: Forms) -> Forms {
        let access = &self.graph.accesses[index];
        let prices = self.prices;
        let lanes = self.result.lanes;
        let row = &self.graph[access.node];
        let Access { is_store, ty, .. } = *access;
        let one_by_one = lanes * prices.access(is_store, ty, 1);
        let guards = if row.mask.is_some() { lanes * GUARD } else { 0 };
        let pays = |&cost: &u32| cost < one_by_one + self.transfer(is_store, ty) + guards;
        let is_load_of_scalars = !is_store && !wanted.vector;
        let wide = match row.mask {
            _ if !access.is_consecutive() => None,
            None if is_load_of_scalars => None,
            Some(_) => prices.masked_access(is_store, ty, lanes),
            None => Some(prices.access(is_store, ty, lanes)),
        };
        let (strategy, cost) = if self.result.strategies[index] == Strategy::Group {
            (Strategy::Group, 0)
        } else if access.is_invariant() && row.mask.is_none() {
            (Strategy::Once, 0)
        } else if let Some(cost) = wide {
            let reversals =
                if access.is_reversed() && !self.is_all_reversed() { 1 + u32::from(row.mask.is_some()) } else { 0 };
            (Strategy::Wide, cost + reversals * prices.shuffle(Shuffle::Reverse, ty, lanes))
        } else if let Some(cost) = prices.gather(is_store, ty, lanes).filter(|cost| access.is_dense && pays(cost)) {
            (Strategy::Gather, cost)
        } else {
            (Strategy::Scalars, one_by_one)
        };
        self.result.strategies[index] = strategy;
        self.result.cost += cost;
        match strategy {
            Strategy::Scalars => return self.as_scalars(row),
            Strategy::Once => self.want_last(row.operands[0]),
            _ => row.inputs().for_each(|input| self.want(input, VECTOR)),
        }
        VECTOR
    }
}

impl Lowering {
    /// How many vector registers one part needs at its fullest, and how many hold invariants for all parts.
    pub fn pressure(&self, graph: &Graph, prices: &Prices) -> (u32, u32) {
        let registers =
            |id: Id| if graph[id].ty == Type::I1 { 1 } else { prices.unit.registers_for(graph[id].ty, self.lanes) };
        let mut is_live = vec![false; graph.rows.len()];
        let mut live = 0;
        let mut most = 1;
        let mut shared = 0;
        for carried in graph.carried.iter().filter(|carried| !graph.is_uniform(carried.next)) {
            if !std::mem::replace(&mut is_live[carried.next.0], true) {
                live += registers(carried.next);
            }
        }
        for &id in graph.order.iter().rev().filter(|id| self.made[id.0].vector) {
            if is_live[id.0] {
                live -= registers(id);
            }
            for input in graph[id].inputs().filter(|input| graph.is_uniform(*input) || self.made[input.0].vector) {
                match std::mem::replace(&mut is_live[input.0], true) {
                    true => {}
                    false if graph.is_uniform(input) => shared += 1,
                    false => live += registers(input),
                }
            }
            most = most.max(live);
        }
        (most, shared)
    }
}
