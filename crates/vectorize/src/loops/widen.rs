//! Writes one vector loop: each node of the graph for all lanes and parts, before the next.

mod carried;
mod inductions;
mod memory;

use hone_edit::{Builder, Function, Keep, cfg};
use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, Intrinsic, Map, Md, Position, Type, Value};
use smallvec::SmallVec;

use super::Plan;
use super::choice::Stage;
use super::graph::{Graph, Id, Node};
use super::setup::Setup;
use super::skeleton::Progress;
use crate::operation::{Operation, build, extract, vector_of};

type Parts = SmallVec<[Value; 4]>;

/// What all vector loops of one plan share.
pub struct Invariants<'s> {
    setup: &'s Setup,
    /// The value of each uniform node.
    scalars: Vec<Option<Value>>,
}

impl<'s> Invariants<'s> {
    /// At least one iteration follows, so whatever is uniform would run anyway.
    pub fn emit(f: &mut Function<'_>, graph: &Graph, setup: &'s Setup, block: Block) -> Invariants<'s> {
        let mut scalars = vec![None; graph.rows.len()];
        for &id in graph.order.iter().filter(|&&id| graph.is_uniform(id)) {
            let mut b = f.at(Position::End(block)).with_location(graph[id].location);
            scalars[id.0] = Some(match graph[id].node {
                Node::Invariant(value) => value,
                Node::Apply(operation) => {
                    let operands: Parts = graph[id].operands.iter().filter_map(|operand| scalars[operand.0]).collect();
                    operation.emit(&mut b, 1, &operands)
                }
                Node::Access(index) => memory::access_once(&mut b, graph, setup, index, None).into(),
                _ => unreachable!("it varies"),
            });
        }
        Invariants { setup, scalars }
    }
}

pub struct Widener<'w, 'a> {
    f: &'w mut Function<'a>,
    plan: &'w Plan,
    graph: &'w Graph,
    stage: &'w Stage,
    invariants: &'w Invariants<'w>,
    lanes: u32,
    preheader: Block,
    header: Block,
    /// Where code goes, with which location.
    block: Block,
    location: Md,
    /// The number of the first iteration of a trip.
    index: Value,
    /// Of each node, a vector for each part and a scalar for each iteration, as far as they are made.
    vectors: Vec<Parts>,
    scalars: Vec<Vec<Value>>,
    /// The address of an origin with a stride, in the first iteration of a trip.
    addresses: Map<(Value, i64), Value>,
    /// The phis of the header, with what they will get from the latch.
    steps: Vec<(Inst, Value)>,
    /// That of each float induction.
    next_floats: Map<usize, Value>,
    /// What has been worked out after the loop, by node and iteration.
    closed_values: Map<(Id, Value), Value>,
}

impl<'w, 'a> Widener<'w, 'a> {
    pub fn new(
        f: &'w mut Function<'a>,
        plan: &'w Plan,
        stage: &'w Stage,
        invariants: &'w Invariants<'w>,
        [preheader, header]: [Block; 2],
        location: Md,
    ) -> Self {
        f.at(Position::End(preheader)).with_location(location).br(header);
        let index = cfg::new_phi(f.body, header, f.body.ty(invariants.setup.count), []).into();
        let rows = plan.graph.rows.len();
        Widener {
            f,
            plan,
            graph: &plan.graph,
            stage,
            invariants,
            lanes: stage.lowering.lanes,
            preheader,
            header,
            block: header,
            location,
            index,
            vectors: vec![Parts::new(); rows],
            scalars: vec![Vec::new(); rows],
            addresses: Map::default(),
            steps: Vec::new(),
            next_floats: Map::default(),
            closed_values: Map::default(),
        }
    }

    fn b(&mut self) -> Builder<'_, 'a> {
        self.f.at(Position::End(self.block)).with_location(self.location)
    }

    fn before_loop(&mut self) -> Builder<'_, 'a> {
        self.f.before(self.f.body.terminator(self.preheader).expect("it jumps to the loop"))
    }

    fn parts(&self) -> std::ops::Range<usize> {
        0..self.stage.parts as usize
    }

    fn vector_type(&self, lane: Type) -> Type {
        vector_of(self.f.ctx, lane, self.lanes)
    }

    fn new_phi(&mut self, start: Value) -> Inst {
        cfg::new_phi(self.f.body, self.header, self.f.body.ty(start), [(start, self.preheader)])
    }

    /// One part of a node. If it has no vectors yet, they are made of its scalars.
    fn vector(&mut self, id: Id, part: usize) -> Value {
        if self.vectors[id.0].is_empty() {
            let ty = self.vector_type(self.graph[id].ty);
            self.vectors[id.0] = match self.invariants.scalars[id.0] {
                Some(scalar) => SmallVec::from_elem(self.before_loop().splat(scalar, ty), self.parts().len()),
                None => {
                    let scalars = self.scalars[id.0].clone();
                    let parts = scalars.chunks(self.lanes as usize);
                    let mut b = self.b();
                    parts.map(|part| build(&mut b, ty, part)).collect()
                }
            };
        }
        self.vectors[id.0][part]
    }

    /// The value in one iteration of the trip.
    fn scalar(&mut self, id: Id, iteration: u32) -> Value {
        let known = self.invariants.scalars[id.0].or_else(|| self.scalars[id.0].get(iteration as usize).copied());
        known.unwrap_or_else(|| {
            let vector = self.vectors[id.0][(iteration / self.lanes) as usize];
            let lane = iteration % self.lanes;
            extract(&mut self.b(), vector, lane)
        })
    }

    /// Writes the loop, and begins `middle`. Gives the branch back, the progress after it, and the graph's results.
    pub fn run(&mut self, start: &Progress, end: Value, middle: Block) -> (Inst, Progress, Vec<Value>) {
        let graph = self.graph;
        let location = self.location;
        for &id in graph.order.iter().filter(|&&id| !graph.is_uniform(id)) {
            self.location = graph[id].location;
            self.node(id, start);
        }
        self.location = location;

        let ctx = self.f.ctx;
        let index = self.index;
        let step = self.stage.step();
        let mut b = self.b();
        let next = b.binary(BinaryOp::Add, Flags::NUW, index, ctx.uint(b.ty(index), step.into()));
        let mut is_over = b.icmp(IntPredicate::Eq, next, end);
        let leaves = graph.leaves_early.map(|leaves| self.any(leaves));
        if let Some(leaves) = leaves {
            is_over = self.b().binary(BinaryOp::Or, Flags::NONE, leaves, is_over);
        }
        self.close_reductions();
        for (phi, next) in std::mem::take(&mut self.steps) {
            self.f.body.add_incoming(phi, next, self.block);
        }
        let counter = index.as_inst().expect("it is a phi");
        self.f.body.add_incoming(counter, start.done, self.preheader);
        self.f.body.add_incoming(counter, next, self.block);
        let header = self.header;
        let back = self.b().cond_br(is_over, middle, header);

        self.block = middle;
        let done = leaves.map_or(end, |leaves| self.b().select(leaves, index, end));
        let (progress, results) = self.finish(start, done);
        (back, progress, results)
    }

    /// Whether a mask has a lane that is true.
    fn any(&mut self, mask: Id) -> Value {
        let parts: Parts = self.parts().map(|part| self.vector(mask, part)).collect();
        let mut b = self.b();
        let all = parts.into_iter().reduce(|a, c| b.binary(BinaryOp::Or, Flags::NONE, a, c)).expect("there is a part");
        b.intrinsic(Intrinsic::VectorReduceOr, Type::I1, Flags::NONE, &[all])
    }

    fn node(&mut self, id: Id, start: &Progress) {
        let row = &self.graph[id];
        let made = self.stage.lowering.made[id.0];
        match row.node {
            Node::Access(index) => self.access(index),
            _ if !made.vector && !made.scalars => {}
            Node::Induction(index) => self.induction(id, index, start),
            Node::Carried(index) => self.carried(self.graph.carried[index], start),
            Node::Apply(operation) => self.operation(id, operation),
            Node::Call(call) => {
                for iteration in 0..self.stage.step() {
                    let operands: Parts = row.operands.iter().map(|&operand| self.scalar(operand, iteration)).collect();
                    let copy =
                        |b: &mut Builder| b.function.clone_with(call, &operands, b.position(), Keep::OTHER_SCOPES);
                    let result = self.guarded(row.mask, iteration, copy);
                    self.scalars[id.0].push(result);
                }
            }
            Node::Invariant(_) | Node::Unsupported(_) => unreachable!("it is not in the loop"),
        }
    }

    fn operation(&mut self, id: Id, operation: Operation) {
        let operands = &self.graph[id].operands;
        let made = self.stage.lowering.made[id.0];
        let lanes = self.lanes;
        if made.vector {
            for part in self.parts() {
                let operand = |(index, &operand): (usize, &Id)| match self.invariants.scalars[operand.0] {
                    Some(scalar) if operation.allows_scalar(index) => scalar,
                    _ => self.vector(operand, part),
                };
                let operands: Parts = operands.iter().enumerate().map(operand).collect();
                let result = operation.emit(&mut self.b(), lanes, &operands);
                self.vectors[id.0].push(result);
            }
        }
        if made.scalars {
            for iteration in 0..self.stage.step() {
                let operands: Parts = operands.iter().map(|&operand| self.scalar(operand, iteration)).collect();
                let result = operation.emit(&mut self.b(), 1, &operands);
                self.scalars[id.0].push(result);
            }
        }
    }

    /// Makes an instruction that runs only if a lane of the mask is true. Its result is poison otherwise.
    fn guarded(&mut self, mask: Option<Id>, iteration: u32, make: impl FnOnce(&mut Builder) -> Inst) -> Value {
        let Some(mask) = mask else { return make(&mut self.b()).into() };
        let condition = self.scalar(mask, iteration);
        let before = self.block;
        let next = self.f.body.next_block(before);
        let inside = self.f.body.insert_block(next);
        let after = self.f.body.insert_block(next);
        self.b().cond_br(condition, inside, after);
        self.block = inside;
        let inst = make(&mut self.b());
        self.b().br(after);
        self.block = after;
        let ty = self.f.body.ty(inst);
        if ty == Type::VOID {
            return inst.into();
        }
        let entries = [(self.f.ctx.poison(ty).into(), before), (inst.into(), inside)];
        cfg::new_phi(self.f.body, after, ty, entries).into()
    }

    /// The value that a phi of the scalar loop has at the start of this one.
    fn start_of(&self, phi: Inst, start: &Progress) -> Value {
        let position = self.f.body.phis(self.plan.shape.header).position(|own| own == phi);
        start.phis[position.expect("it is in the header")]
    }

    /// What the code after the loop needs, once so many iterations are done.
    fn finish(&mut self, start: &Progress, done: Value) -> (Progress, Vec<Value>) {
        let graph = self.graph;
        let reduced: Vec<Option<Value>> = graph.carried.iter().map(|&carried| self.reduce(carried, start)).collect();
        let mut b = self.b();
        let last = b.binary(BinaryOp::Add, Flags::NONE, done, b.function.ctx.all_ones(b.ty(done)));
        let last_value = |this: &mut Self, id: Id| match graph.reduction_ending_in(id) {
            Some(index) => reduced[index].expect("it is a reduction"),
            None if graph.is_closed(id) => this.closed_value(id, last),
            None => this.scalar(id, this.stage.step() - 1),
        };
        for (index, store) in graph.accesses.iter().enumerate() {
            if store.is_store && store.is_invariant() && graph[store.node].mask.is_none() {
                let value = last_value(self, graph[store.node].operands[0]);
                let setup = self.invariants.setup;
                let mut b = self.b().with_location(graph[store.node].location);
                memory::access_once(&mut b, graph, setup, index, Some(value));
            }
        }
        let results = if self.plan.choice.may_finish { &graph.results[..] } else { &[] };
        let results = results.iter().map(|&(_, id)| last_value(self, id)).collect();
        let phis = cfg::phis_of(self.f.body, self.plan.shape.header);
        let resumed = |phi: Inst| match graph.carried.iter().find(|carried| carried.phi == phi) {
            Some(carried) => last_value(self, carried.next),
            None => {
                let index = graph.inductions.iter().position(|induction| induction.phi == Some(phi));
                self.induction_after(index.expect("it is an induction"), done)
            }
        };
        (Progress { done, phis: phis.into_iter().map(resumed).collect() }, results)
    }
}
