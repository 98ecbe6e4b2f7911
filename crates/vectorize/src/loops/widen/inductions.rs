//! The values of inductions, and of what follows from them alone, in any iteration.

use hone_edit::Builder;
use hone_ir::{BinaryOp, CastOp, Const, Flags, Type, Value};

use super::{Feed, Parts, Widener};
use crate::loops::graph::{Id, Node, Step};

/// An induction with its values.
#[derive(Clone, Copy)]
struct Sequence {
    start: Value,
    step: Value,
    /// How a float moves on.
    op: BinaryOp,
    flags: Flags,
}

impl Sequence {
    /// So many steps, as a scalar or a vector as `count` is.
    fn distance(self, b: &mut Builder, count: Value) -> Value {
        let ctx = b.function.ctx;
        let ty = ctx.with_scalar(b.ty(count), b.ty(self.step));
        let step = if ty.is_vector() { b.splat(self.step, ty) } else { self.step };
        if self.op.is_float() {
            let count = b.cast(CastOp::UiToFp, Flags::NONE, count, ty);
            return b.binary(BinaryOp::FMul, self.flags, count, step);
        }
        let count = b.resize(count, ty, false);
        if ctx.is_one(step) { count } else { b.binary(BinaryOp::Mul, Flags::NONE, count, step) }
    }

    fn advance(self, b: &mut Builder, from: Value, distance: Value) -> Value {
        let ctx = b.function.ctx;
        match b.ty(self.start) {
            ty if ty.is_pointer() => b.gep(Type::I8, Flags::NONE, from, &[distance]),
            ty if ty.is_int() && ctx.is_zero(from) => distance,
            _ if ctx.is_zero(distance) => from,
            _ => b.binary(self.op, self.flags, from, distance),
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
        let (induction, step) = (self.graph.inductions[index], self.invariants.setup.steps[index]);
        let (op, flags) = match induction.step {
            Step::Term(_) => (BinaryOp::Add, Flags::NONE),
            Step::Float(op, flags, _) => (op, flags),
        };
        let mut b = self.before_loop();
        let [start, step] =
            [induction.start, step].map(|value| if ty.is_int() { b.resize(value, ty, false) } else { value });
        Sequence { start, step, op, flags }
    }

    pub(super) fn induction_after(&mut self, index: usize, done: Value) -> Value {
        let ty = self.f.body.ty(self.graph.inductions[index].start);
        self.sequence(index, ty).at(&mut self.b(), done)
    }

    pub(super) fn closed_value(&mut self, id: Id, iteration: Value) -> Value {
        let row = &self.graph[id];
        match (self.invariants.scalars[id.0], row.node) {
            (Some(value), _) => value,
            (_, Node::Induction(index)) => self.sequence(index, row.ty).at(&mut self.b(), iteration),
            (_, Node::Apply(operation)) => {
                let operands: Parts =
                    row.operands.iter().map(|&operand| self.closed_value(operand, iteration)).collect();
                operation.emit(&mut self.b(), 1, &operands)
            }
            _ => unreachable!("it is not closed"),
        }
    }

    /// The numbers of a vector's lanes, from `first` on.
    pub(super) fn lane_numbers(&self, first: u32) -> Value {
        let ctx = self.f.ctx;
        let numbers: Vec<Const> =
            (first..first + self.lanes).map(|number| ctx.uint(Type::I64, number.into())).collect();
        ctx.vector(&numbers).into()
    }

    /// `done` iterations have run before this loop.
    pub(super) fn induction(&mut self, id: Id, index: usize, done: Value) {
        let (ctx, ty, made, counter) = (self.f.ctx, self.graph[id].ty, self.stage.lowering.made[id.0], self.index);
        let sequence = self.sequence(index, ty);
        let number = |number: u32| Value::from(ctx.uint(Type::I64, number.into()));
        let first = (made.scalars || ty.is_pointer()).then(|| sequence.at(&mut self.b(), counter));
        for iteration in (0..self.stage.step()).filter(|_| made.scalars) {
            let distance = sequence.distance(&mut self.before_loop(), number(iteration));
            let value = sequence.advance(&mut self.b(), first.expect("it was made"), distance);
            self.scalars[id.0].push(value);
        }
        if !made.vector {
            return;
        }
        if let Some(first) = first.filter(|_| ty.is_pointer()) {
            for part in self.parts() {
                let numbers = self.lane_numbers(part as u32 * self.lanes);
                let distances = sequence.distance(&mut self.before_loop(), numbers);
                let pointers = sequence.advance(&mut self.b(), first, distances);
                self.vectors[id.0].push(pointers);
            }
            return;
        }

        let (numbers, vector_type, lanes) = (self.lane_numbers(0), self.vector_type(ty), self.lanes);
        let mut b = self.before_loop();
        let (start, distances) = (sequence.at(&mut b, done), sequence.distance(&mut b, numbers));
        let start = b.splat(start, vector_type);
        let (start, stride) = (sequence.advance(&mut b, start, distances), sequence.distance(&mut b, number(lanes)));
        let stride = b.splat(stride, vector_type);
        let mut current = self.new_phi(start, Feed::Value(start));
        for _ in self.parts() {
            self.vectors[id.0].push(current);
            current = self.b().binary(sequence.op, sequence.flags, current, stride);
        }
        self.steps.last_mut().expect("the phi is new").1 = Feed::Value(current);
    }
}
