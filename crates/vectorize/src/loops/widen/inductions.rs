//! The values of inductions, and of what follows from them alone, in any iteration.

use hone_edit::Builder;
use hone_ir::{BinaryOp, CastOp, Const, Flags, Type, Value};

use super::{Parts, Widener};
use crate::loops::graph::{Id, Node, Step};
use crate::loops::skeleton::Progress;
use crate::operation::{extract, insert};

/// The values of an integer or a pointer.
#[derive(Clone, Copy)]
struct Sequence {
    start: Value,
    step: Value,
}

impl Sequence {
    /// So many steps, as a scalar or a vector as `count` is.
    fn distance(self, b: &mut Builder, count: Value) -> Value {
        let ctx = b.function.ctx;
        let ty = ctx.with_scalar(b.ty(count), b.ty(self.step));
        let step = if ty.is_vector() { b.splat(self.step, ty) } else { self.step };
        let count = b.resize(count, ty, false);
        if ctx.is_one(step) { count } else { b.binary(BinaryOp::Mul, Flags::NONE, count, step) }
    }

    fn advance(self, b: &mut Builder, from: Value, distance: Value) -> Value {
        let ctx = b.function.ctx;
        match b.ty(self.start) {
            _ if ctx.is_zero(distance) && !b.ty(distance).is_vector() => from,
            ty if ty.is_pointer() => b.gep(Type::I8, Flags::NONE, from, &[distance]),
            _ if ctx.is_zero(from) => distance,
            _ => b.binary(BinaryOp::Add, Flags::NONE, from, distance),
        }
    }

    fn at(self, b: &mut Builder, iteration: Value) -> Value {
        if b.function.ctx.is_zero(iteration) {
            return self.start;
        }
        let distance = self.distance(b, iteration);
        self.advance(b, self.start, distance)
    }
}

impl Widener<'_, '_> {
    /// An induction, or its low bits.
    fn sequence(&mut self, index: usize, ty: Type) -> Sequence {
        let start = self.graph.inductions[index].start;
        let step = self.invariants.setup.steps[index];
        let mut b = self.before_loop();
        let [start, step] = [start, step].map(|value| if ty.is_int() { b.resize(value, ty, false) } else { value });
        Sequence { start, step }
    }

    /// The value with which an induction goes on once so many iterations are done.
    pub(super) fn induction_after(&mut self, index: usize, done: Value) -> Value {
        if let Some(&next) = self.next_floats.get(&index) {
            return extract(&mut self.b(), next, 0);
        }
        let ty = self.f.body.ty(self.graph.inductions[index].start);
        self.sequence(index, ty).at(&mut self.b(), done)
    }

    /// Works a closed value out again after the loop.
    pub(super) fn closed_value(&mut self, id: Id, iteration: Value) -> Value {
        let row = &self.graph[id];
        if let Some(known) = self.invariants.scalars[id.0].or(self.closed_values.get(&(id, iteration)).copied()) {
            return known;
        }
        let value = match row.node {
            Node::Induction(index) => self.sequence(index, row.ty).at(&mut self.b(), iteration),
            Node::Apply(operation) => {
                let operands: Parts = row.operands.iter().map(|&it| self.closed_value(it, iteration)).collect();
                operation.emit(&mut self.b(), 1, &operands)
            }
            _ => unreachable!("it is not closed"),
        };
        self.closed_values.insert((id, iteration), value);
        value
    }

    /// The numbers of a vector's lanes, from `first` on.
    pub(super) fn lane_numbers(&self, first: u32) -> Value {
        let number = |number: u32| self.f.ctx.uint(Type::I64, number.into());
        self.f.ctx.vector(&(first..first + self.lanes).map(number).collect::<Vec<Const>>()).into()
    }

    pub(super) fn induction(&mut self, id: Id, index: usize, start: &Progress) {
        if let Step::Float(op, flags, _) = self.graph.inductions[index].step {
            return self.float_induction(id, index, op, flags, start);
        }
        let ctx = self.f.ctx;
        let ty = self.graph[id].ty;
        let made = self.stage.lowering.made[id.0];
        let counter = self.index;
        let sequence = self.sequence(index, ty);
        let number = |number: u32| Value::from(ctx.uint(Type::I64, number.into()));
        if made.scalars {
            let first = sequence.at(&mut self.b(), counter);
            for iteration in 0..self.stage.step() {
                let distance = sequence.distance(&mut self.before_loop(), number(iteration));
                let value = sequence.advance(&mut self.b(), first, distance);
                self.scalars[id.0].push(value);
            }
        }
        if made.vector && ty.is_pointer() {
            let first = sequence.at(&mut self.b(), counter);
            for part in self.parts() {
                let numbers = self.lane_numbers(part as u32 * self.lanes);
                let distances = sequence.distance(&mut self.before_loop(), numbers);
                let pointers = sequence.advance(&mut self.b(), first, distances);
                self.vectors[id.0].push(pointers);
            }
        } else if made.vector {
            let numbers = self.lane_numbers(0);
            let ty = self.vector_type(ty);
            let lanes = self.lanes;
            let mut b = self.before_loop();
            let first = sequence.at(&mut b, start.done);
            let distances = sequence.distance(&mut b, numbers);
            let first = b.splat(first, ty);
            let first = sequence.advance(&mut b, first, distances);
            let stride = sequence.distance(&mut b, number(lanes));
            self.step_vector(id, first, stride, BinaryOp::Add, Flags::NONE);
        }
    }

    /// Floats round, so the one vector gives all their values: in the loop, after it, and to go on with.
    fn float_induction(&mut self, id: Id, index: usize, op: BinaryOp, flags: Flags, start: &Progress) {
        let ctx = self.f.ctx;
        let lane = self.graph[id].ty;
        let numbers = self.lane_numbers(0);
        let start = self.start_of(self.graph.inductions[index].phi.expect("the loop has it"), start);
        let ty = self.vector_type(lane);
        let step = self.invariants.setup.steps[index];
        let lanes = self.lanes;
        let mut b = self.before_loop();
        let numbers = b.cast(CastOp::UiToFp, Flags::NONE, numbers, ty);
        let steps = b.splat(step, ty);
        let starts = b.splat(start, ty);
        let distances = b.binary(BinaryOp::FMul, flags, numbers, steps);
        let first = b.binary(op, flags, starts, distances);
        // No step at all is not zero times an infinite one.
        let first = insert(&mut b, first, start, 0);
        let count = b.cast(CastOp::UiToFp, Flags::NONE, ctx.uint(Type::I32, lanes.into()).into(), lane);
        let stride = b.binary(BinaryOp::FMul, flags, count, step);
        let next = self.step_vector(id, first, stride, op, flags);
        self.next_floats.insert(index, next);
    }

    /// Gives a node a phi that moves on by a scalar for each part. Gives the vector of the next trip.
    fn step_vector(&mut self, id: Id, first: Value, stride: Value, op: BinaryOp, flags: Flags) -> Value {
        let ty = self.f.body.ty(first);
        let stride = self.before_loop().splat(stride, ty);
        let phi = self.new_phi(first);
        let mut current = phi.into();
        for _ in self.parts() {
            self.vectors[id.0].push(current);
            current = self.b().binary(op, flags, current, stride);
        }
        self.steps.push((phi, current));
        current
    }
}
