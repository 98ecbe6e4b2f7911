//! Puts the vector loops before the scalar one.
//!
//! ```text
//! preheader:  too few iterations?        -> scalar
//! checks:     does one fail?             -> scalar
//! each stage: nothing for it to do?      -> the next stage, or scalar
//!             the vector loop
//!             all done?                  -> exit, or else the next stage, or scalar
//! scalar:     the old loop, from where the last stage stopped
//! ```

use hone_analysis::LoopProperties;
use hone_edit::loops::replace_properties;
use hone_edit::{Function, cfg};
use hone_ir::{BinaryOp, Block, Body, Flags, Inst, IntPredicate, MdKind, Op, Position, RecordKind, Type, Value};

use super::Plan;
use super::choice::Stage;
use super::hints::VECTORIZED;
use super::setup::Setup;
use super::widen::{Invariants, Widener};

const NO_RUNTIME_UNROLLING: &str = "llvm.loop.unroll.runtime.disable";
/// With a profile, how much more often a guard lets a loop through than not.
const LIKELY: u64 = 127;

/// How far the loop has got.
#[derive(Clone)]
pub struct Progress {
    /// The number of iterations.
    pub done: Value,
    /// The value of each phi of the header, in their order.
    pub phis: Vec<Value>,
}

struct Skeleton<'s, 'a> {
    f: &'s mut Function<'a>,
    plan: &'s Plan,
    setup: &'s Setup,
    /// The new preheader of the scalar loop, before which all new blocks go.
    scalar: Block,
    /// The branch that closes the scalar loop.
    back: Inst,
}

pub fn emit(f: &mut Function<'_>, plan: &Plan, setup: Setup, blocks: &[Block]) {
    let preheader = plan.shape.preheader;
    let header = plan.shape.header;
    let entry = plan.shape.entry(f.body);
    let back = f.body.terminator(plan.shape.latch).expect("a latch ends in a branch");
    let phis = cfg::phis_of(f.body, header);
    let starts = phis.iter().map(|&phi| cfg::incoming(f.body, phi, preheader)).collect();
    let start = Progress { done: f.ctx.zero(f.body.ty(setup.count)).into(), phis: starts };

    let scalar = cfg::split_before(f.body, entry);
    let mut skeleton = Skeleton { f, plan, setup: &setup, scalar, back };
    let (first, mut arrivals) = skeleton.guards(&start);
    skeleton.forget_variables(first, blocks);
    skeleton.stages(first, start, &mut arrivals);
    let resumed = skeleton.merge(scalar, &arrivals);
    for (&phi, value) in phis.iter().zip(resumed.phis) {
        cfg::set_incoming(f.body, phi, scalar, value);
    }
    name(f.body, scalar, "scalar.ph");
    // If a guess is wrong, the scalar loop does all the work.
    mark_vectorized(f.body, back, plan.choice.is_speculative);
}

/// Gives the loop that a branch closes properties of its own.
fn mark_vectorized(body: &mut Body, back: Inst, may_unroll: bool) {
    replace_properties(body, back, "llvm.loop.vectorize.", VECTORIZED, Some(1));
    if !may_unroll && !LoopProperties::on(body, Some(back)).has(NO_RUNTIME_UNROLLING) {
        replace_properties(body, back, NO_RUNTIME_UNROLLING, NO_RUNTIME_UNROLLING, None);
    }
}

fn name(body: &mut Body, block: Block, name: &str) {
    if body.has_names() {
        body.set_name(block, name.as_bytes());
    }
}

impl Skeleton<'_, '_> {
    fn new_block(&mut self, label: &str) -> Block {
        let block = self.f.body.insert_block(Some(self.scalar));
        name(self.f.body, block, label);
        block
    }

    /// Cuts the preheader where the setup's stretches end. Gives the last of them, without a terminator, and the ways
    /// to the scalar loop.
    fn guards(&mut self, start: &Progress) -> (Block, Vec<(Block, Progress)>) {
        let preheader = self.plan.shape.preheader;
        let mut guards = vec![(self.setup.ends[0], self.setup.is_short, "vector.checks")];
        if self.setup.is_unsafe != Value::FALSE {
            guards.push((self.setup.ends[1], self.setup.is_unsafe, ""));
        }
        let mut block = preheader;
        let mut arrivals = Vec::new();
        for (end, fails, label) in guards {
            let body = &mut *self.f.body;
            let last = end.filter(|&end| body.block_of(end) == block && body.op(end) != Op::Phi);
            let first_of_rest = last.and_then(|last| body.next(last)).or(body.first_non_phi(block));
            let rest = cfg::split_before(body, first_of_rest.expect("the block has a terminator"));
            name(body, rest, label);
            let branch = cfg::set_terminator(body, block, Op::CondBr, &[fails, self.scalar.into(), rest.into()]);
            self.weigh(branch, [1, LIKELY]);
            arrivals.push((block, start.clone()));
            block = rest;
        }
        name(self.f.body, block, "vector.setup");
        self.f.body.erase(self.f.body.terminator(block).expect("it jumps to the scalar loop"));
        (block, arrivals)
    }

    fn weigh(&mut self, branch: Inst, weights: [u64; 2]) {
        if self.plan.trips.measured.is_some() {
            self.f.set_weights(branch, &weights);
        }
    }

    /// The variables that the loop changes have no one value while vectors run.
    fn forget_variables(&mut self, block: Block, blocks: &[Block]) {
        let body = &mut *self.f.body;
        if !body.has_records() {
            return;
        }
        let insts = blocks.iter().flat_map(|&block| body.insts(block));
        let mut records: Vec<_> =
            insts.flat_map(|inst| body.records_before(inst)).map(|id| body.record(id).clone()).collect();
        records.retain(|record| matches!(record.kind, RecordKind::Value | RecordKind::Assign));
        for mut record in records {
            record.kind = RecordKind::Value;
            record.assignment = None;
            for value in record.values.iter_mut().filter(|value| body.ty(**value) != Type::METADATA) {
                *value = body.ctx().poison(body.ty(*value)).into();
            }
            body.insert_record(Position::End(block), record);
        }
    }

    /// Joins in phis how far each way into the block has got.
    fn merge(&mut self, block: Block, arrivals: &[(Block, Progress)]) -> Progress {
        let mut phi = |pick: &dyn Fn(&Progress) -> Value| {
            let ty = self.f.body.ty(pick(&arrivals[0].1));
            cfg::new_phi(self.f.body, block, ty, arrivals.iter().map(|(from, progress)| (pick(progress), *from))).into()
        };
        let phis = (0..arrivals[0].1.phis.len()).map(|index| phi(&|progress| progress.phis[index])).collect();
        // The scalar loop has no use for the count.
        let done = if block == self.scalar { arrivals[0].1.done } else { phi(&|progress| progress.done) };
        Progress { done, phis }
    }

    /// Writes the vector loops from `block` on, and adds their ways to the scalar loop.
    fn stages(&mut self, mut block: Block, mut progress: Progress, to_scalar: &mut Vec<(Block, Progress)>) {
        let plan = self.plan;
        let count = self.setup.count;
        let invariants = Invariants::emit(self.f, &plan.graph, self.setup, block);
        let location = self.f.body.location(self.back);
        for (index, stage) in plan.choice.stages.iter().enumerate() {
            let is_last = index + 1 == plan.choice.stages.len();
            let [preheader, body, middle] =
                ["vector.ph", "vector.body", "vector.end"].map(|label| self.new_block(label));
            let next = if is_last { self.scalar } else { self.new_block("vector.rest") };
            let mut arrivals = Vec::new();

            let mut b = self.f.at(Position::End(block)).with_location(location);
            let whole_steps = b.function.ctx.sint(b.ty(count), -i64::from(stage.step()));
            let end = b.binary(BinaryOp::And, Flags::NONE, count, whole_steps);
            if index == 0 && plan.choice.least_count >= stage.step().into() {
                b.br(preheader);
            } else {
                let is_idle = b.icmp(IntPredicate::Eq, end, progress.done);
                b.cond_br(is_idle, next, preheader);
                arrivals.push((block, progress.clone()));
            }

            let mut widener = Widener::new(self.f, plan, stage, &invariants, [preheader, body], location);
            let (back, after, results) = widener.run(&progress, end, middle);
            self.mark(back, stage, index);
            self.leave(middle, end, next, &results, stage);
            arrivals.push((middle, after));
            if is_last {
                to_scalar.extend(arrivals);
            } else {
                progress = self.merge(next, &arrivals);
                block = next;
            }
        }
        self.reweigh_scalar_loop();
    }

    /// Gives a vector loop its properties and weights.
    fn mark(&mut self, back: Inst, stage: &Stage, index: usize) {
        let body = &mut *self.f.body;
        body.set_metadata(back, MdKind::LOOP, body.metadata(self.back, MdKind::LOOP));
        mark_vectorized(body, back, false);
        let measured = self.plan.trips.measured.unwrap_or(0);
        let trips = if index == 0 { measured } else { measured % u64::from(self.plan.choice.stages[0].step()) };
        self.weigh(back, [1, (trips / u64::from(stage.step())).saturating_sub(1)]);
    }

    /// Ends the block after a vector loop.
    fn leave(&mut self, middle: Block, end: Value, next: Block, results: &[Value], stage: &Stage) {
        let shape = self.plan.shape;
        let location = self.f.body.location(self.back);
        let may_finish = self.plan.choice.may_finish;
        let exit = self.f.body.successors(shape.latch).find(|&to| may_finish && to != shape.header);
        let mut b = self.f.at(Position::End(middle)).with_location(location);
        let Some(exit) = exit else {
            b.br(next);
            return;
        };
        let is_done = b.icmp(IntPredicate::Eq, end, self.setup.count);
        let branch = b.cond_br(is_done, exit, next);
        self.weigh(branch, [1, u64::from(stage.step()) - 1]);
        for (&(phi, _), &value) in self.plan.graph.results.iter().zip(results) {
            self.f.body.add_incoming(phi, value, middle);
        }
    }

    fn reweigh_scalar_loop(&mut self) {
        let Some(measured) = self.plan.trips.measured else { return };
        let step = self.plan.choice.stages.last().map_or(1, Stage::step);
        let repeats = (measured % u64::from(step)).saturating_sub(1);
        let goes_back_if_true = self.f.body.operand(self.back, 1) == Value::from(self.plan.shape.header);
        self.weigh(self.back, if goes_back_if_true { [repeats, 1] } else { [1, repeats] });
    }
}
