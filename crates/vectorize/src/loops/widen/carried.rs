//! The phis of reductions and recurrences in a vector loop, and the results of reductions after it.

use hone_edit::Builder;
use hone_ir::{BinaryOp, Flags, Float, FloatPredicate, IntPredicate, Value};

use super::Widener;
use crate::loops::graph::{Carried, Id};
use crate::loops::reductions::{LaneContent, Reduction};
use crate::loops::skeleton::Progress;
use crate::operation::{insert, shuffle};

fn is_nan(b: &mut Builder, value: Value) -> Value {
    b.fcmp(FloatPredicate::Uno, Flags::NONE, value, value)
}

impl Widener<'_, '_> {
    pub(super) fn carried(&mut self, carried: Carried, start: &Progress) {
        let start = self.start_of(carried.phi, start);
        match carried.reduction {
            Some(reduction) => self.accumulators(carried, reduction, start),
            None => self.recurrence(carried, start),
        }
    }

    /// Each lane is the lane before it of the next value.
    fn recurrence(&mut self, carried: Carried, start: Value) {
        let lanes = self.lanes;
        let empty = self.f.ctx.poison(self.vector_type(self.graph[carried.node].ty));
        let first = insert(&mut self.before_loop(), empty.into(), start, lanes - 1);
        let phi = self.new_phi(first);
        let mut earlier = phi.into();
        for part in self.parts() {
            let later = self.vector(carried.next, part);
            let spliced = shuffle(&mut self.b(), earlier, Some(later), lanes, |lane| lanes - 1 + lane);
            self.vectors[carried.node.0].push(spliced);
            earlier = later;
        }
        self.steps.push((phi, earlier));
    }

    /// The start goes into one lane and the identity into the others, or else the start into all.
    fn accumulators(&mut self, carried: Carried, Reduction { reducer, lanes }: Reduction, start: Value) {
        let ctx = self.f.ctx;
        let lane = reducer.operation.ty;
        let ty = self.vector_type(lane);
        let mut b = self.before_loop();
        let start = match lanes {
            LaneContent::Parts | LaneContent::PartsOrStart => start,
            LaneContent::LowBits { .. } => b.resize(start, lane, false),
            LaneContent::Stamps(_) => ctx.zero(lane).into(),
            LaneContent::QuietParts => {
                let is_nan = is_nan(&mut b, start);
                b.select(is_nan, ctx.float(lane, Float::nan(lane.float_format().expect("it is a float"))), start)
            }
        };
        let (first, others) = match reducer.identity(ctx).map(|identity| ctx.splat(ty, identity).into()) {
            Some(identity) => (insert(&mut b, identity, start, 0), identity),
            None => {
                let everywhere = b.splat(start, ty);
                (everywhere, everywhere)
            }
        };
        for part in self.parts() {
            let phi = self.new_phi(if part == 0 { first } else { others });
            self.vectors[carried.node.0].push(phi.into());
        }
    }

    /// Ties the accumulators to their next values, once those are written.
    pub(super) fn close_reductions(&mut self) {
        for carried in self.graph.carried.iter().filter(|carried| carried.reduction.is_some()) {
            for part in self.parts() {
                let phi = self.vectors[carried.node.0][part].as_inst().expect("it is a phi");
                self.steps.push((phi, self.vectors[carried.next.0][part]));
            }
        }
    }

    /// The result of a reduction, after the loop.
    pub(super) fn reduce(&mut self, carried: Carried, start: &Progress) -> Option<Value> {
        let Reduction { reducer, lanes } = carried.reduction?;
        let parts = self.vectors[carried.next.0].clone();
        let start = self.start_of(carried.phi, start);
        let count = self.lanes;
        let mut b = self.b();
        let whole = parts.into_iter().reduce(|a, c| reducer.operation.emit(&mut b, count, &[a, c]))?;
        let reduced = reducer.reduce(&mut b, whole);
        Some(match lanes {
            LaneContent::Parts => reduced,
            LaneContent::LowBits { signed } => b.resize(reduced, b.ty(start), signed),
            LaneContent::PartsOrStart | LaneContent::QuietParts => {
                let [was_nan, is_nan] = [start, reduced].map(|value| is_nan(&mut b, value));
                let is_unchanged = b.binary(BinaryOp::And, Flags::NONE, was_nan, is_nan);
                b.select(is_unchanged, start, reduced)
            }
            LaneContent::Stamps(picked) => self.last_picked(picked, reduced, start),
        })
    }

    /// The value of `picked` in the iteration of the latest stamp, or `start` if there is none.
    fn last_picked(&mut self, picked: Id, stamp: Value, start: Value) -> Value {
        if let Some(value) = self.invariants.scalars[picked.0] {
            return self.b().select(stamp, value, start);
        }
        let ctx = self.f.ctx;
        let ty = self.f.body.ty(self.index);
        let mut b = self.b();
        let is_picked = b.icmp(IntPredicate::Ne, stamp, ctx.zero(b.ty(stamp)));
        // Without a pick this is the first iteration, in which the value can be worked out without harm.
        let stamp = b.select(is_picked, stamp, ctx.uint(b.ty(stamp), 1));
        let stamp = b.resize(stamp, ty, false);
        let iteration = b.binary(BinaryOp::Add, Flags::NONE, stamp, ctx.all_ones(ty));
        let value = self.closed_value(picked, iteration);
        self.b().select(is_picked, value, start)
    }
}
