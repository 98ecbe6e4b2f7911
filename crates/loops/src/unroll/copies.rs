//! Chains copies of a loop's body.
//!
//! ```text
//! loop: %i = phi [0, ..], [%i1, ..]           loop: %i = phi [0, ..], [%i2, ..]
//!       work %i; %i1 = add %i, 1        =>          work %i;  %i1 = add %i, 1
//!       br (%i1 != 100), %loop, %done               work %i1; %i2 = add %i1, 1
//!                                                   br (%i2 != 100), %loop, %done
//! ```
//!
//! A chain with all its tests runs just what the loop did. A test then goes only where a count decides it.

use hone_analysis::{LoopInfo, LoopShape, profile};
use hone_edit::loops::replace_properties;
use hone_edit::mapper::Mapper;
use hone_edit::{Function, Keep, Share, cfg};
use hone_ir::{BinaryOp, Block, Flags, Inst, IntPredicate, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use super::Exit;
use crate::deletion::remove_way_back;
use crate::duplicate::Original;
use crate::rounds::end_of;
use crate::truth;

/// The properties that keep a loop from being unrolled or peeled again.
pub const UNROLLED: &str = "llvm.loop.unroll.disable";
pub const PEELED: &str = "llvm.loop.peeled.count";

pub struct Unroller<'u, 'a> {
    f: &'u mut Function<'a>,
    shape: LoopShape,
    original: Original<'u>,
    /// The blocks that are worth tidying, in an order in which definitions come first.
    written: &'u mut Vec<Block>,
}

impl<'u, 'a> Unroller<'u, 'a> {
    pub fn new(f: &'u mut Function<'a>, loops: &'u LoopInfo, shape: LoopShape, written: &'u mut Vec<Block>) -> Self {
        let original = Original::new(f, loops, shape.id);
        written.extend(original.blocks);
        Unroller { f, shape, original, written }
    }

    fn copy(&mut self, next: Option<Block>) -> Mapper {
        let mapper = self.original.copy(self.f, next);
        self.written.extend(self.original.blocks.iter().map(|&block| mapper.block(block)));
        mapper
    }

    fn is_measured(&self) -> bool {
        profile::entry_count(self.f.ctx, self.f.header).is_some()
    }

    /// The iterations of one trip round the new loop, of which the first is the original.
    fn chain(&mut self, count: u64) -> Vec<Mapper> {
        let LoopShape { header, latch, .. } = self.shape;
        let (next, phis) = (self.f.body.next_block(latch), cfg::phis_of(self.f.body, header));
        if self.is_measured() {
            Share::new(1, count).scale_blocks(self.f.body, self.original.blocks.iter().copied());
        }
        let mut copies = vec![Mapper::default()];
        copies.extend((1..count).map(|_| self.copy(next)));
        let body = &mut *self.f.body;
        let steps: SmallVec<[Value; 8]> = phis.iter().map(|&phi| cfg::incoming(body, phi, latch)).collect();
        for (index, earlier) in copies.iter().enumerate().filter(|_| count > 1) {
            let later = copies.get(index + 1).unwrap_or(&copies[0]);
            let (from, back) = (earlier.block(latch), end_of(body, earlier.block(latch)));
            body.replace_uses_if(earlier.get(header), later.get(header), |body, used| body.user(used) == back);
            for (&phi, &step) in phis.iter().zip(&steps) {
                let is_first = later.block(header) == header;
                body.retain_incoming(later.inst(phi), |_, source| is_first && source != latch);
                body.add_incoming(later.inst(phi), earlier.get(step), from);
            }
            if index + 1 < copies.len() {
                body.set_metadata(back, MdKind::LOOP, None);
            }
        }
        copies
    }

    fn decide(&mut self, copy: &Mapper, exit: Exit, stays: bool) {
        self.f.body.replace_operand(copy.inst(exit.branch), 0, truth(stays == exit.stays));
    }

    pub fn fully(&mut self, count: u64, exits: &[(Exit, u64)]) {
        let copies = self.chain(count);
        for (iteration, copy) in (0..).zip(&copies) {
            exits
                .iter()
                .filter(|exit| iteration <= exit.1)
                .for_each(|&(exit, last)| self.decide(copy, exit, iteration < last));
        }
        remove_way_back(self.f, copies[copies.len() - 1].block(self.shape.latch), self.shape.header);
        self.f.count("fully");
    }

    /// Returns the iteration of a trip that has the index `leaver`, which alone keeps the exit.
    fn repeat(&mut self, factor: u64, exit: Exit, leaver: u64) -> Mapper {
        let mut copies = self.chain(factor);
        let back = copies[copies.len() - 1].inst(exit.branch);
        replace_properties(self.f.body, back, "llvm.loop.unroll.", UNROLLED, None);
        let last = copies.remove(leaver as usize);
        copies.iter().for_each(|copy| self.decide(copy, exit, true));
        if self.is_measured() {
            self.shorten_weights(last.inst(exit.branch), exit.stays, factor);
        }
        last
    }

    /// The test now runs only once in so many iterations, but is left as often as before.
    fn shorten_weights(&mut self, branch: Inst, stays: bool, factor: u64) {
        let Some(mut weights) = self.f.weights(branch) else { return };
        let (staying, leaving) = if stays { (0, 1) } else { (1, 0) };
        let tests = (weights[staying] + weights[leaving]) / factor;
        weights[staying] = tests.saturating_sub(weights[leaving]);
        self.f.set_weights(branch, &weights);
    }

    pub fn partly(&mut self, factor: u64, exit: Exit, leaver: u64) {
        self.repeat(factor, exit, leaver);
        self.f.count("partly");
    }

    /// For a factor that is a power of two and a loop that only its latch leaves.
    pub fn with_remainder(&mut self, factor: u64, exit: Exit, backedge_taken_count: Value) {
        let LoopShape { preheader, header, latch, .. } = self.shape;
        let (entry, leaving) = (self.shape.entry(self.f.body), if exit.stays { 2 } else { 1 });
        let done = self.f.body.operand(exit.branch, leaving).as_block().expect("a target");
        let remainder = self.copy(self.f.body.next_block(latch));
        replace_properties(self.f.body, remainder.inst(exit.branch), "llvm.loop.unroll.", UNROLLED, None);
        let phis = cfg::phis_of(self.f.body, header);
        let steps: SmallVec<[Value; 8]> = phis.iter().map(|&phi| cfg::incoming(self.f.body, phi, latch)).collect();
        let last = self.repeat(factor, exit, factor - 1);
        let f = &mut *self.f;
        let back = last.inst(exit.branch);
        let latch = last.block(latch);
        let ctx = f.ctx;
        let ty = f.body.ty(backedge_taken_count);
        let location = f.body.location(back);

        // If the number of iterations wraps to zero it is still right modulo the factor.
        let mut b = f.before(entry);
        let trips = b.binary(BinaryOp::Add, Flags::NONE, backedge_taken_count, ctx.uint(ty, 1));
        let rest = b.binary(BinaryOp::And, Flags::NONE, trips, ctx.uint(ty, factor - 1));
        // A remainder that counts down from zero does all of those iterations, so it needs only the one number.
        let is_short = match factor {
            2 => b.icmp(IntPredicate::Eq, backedge_taken_count, ctx.zero(ty)),
            _ => b.icmp(IntPredicate::Ult, trips, ctx.uint(ty, factor)),
        };
        let main = cfg::split_edges(f.body, &[preheader], header);
        let whole =
            f.before(end_of(f.body, main)).binary(BinaryOp::And, Flags::NONE, trips, ctx.sint(ty, -(factor as i64)));
        let count = cfg::new_phi(f.body, header, ty, [(ctx.zero(ty).into(), main)]);
        let mut b = f.before(back);
        let next = b.binary(BinaryOp::Add, Flags::NONE, count, ctx.uint(ty, factor));
        let test = b.icmp(IntPredicate::Eq.inverse_if(exit.stays), next, whole);
        f.body.add_incoming(count, next, latch);
        f.change_operand(back, 0, test, Keep::SAME_RUNS);

        let [after, before_rest] = [(); 2].map(|()| f.body.insert_block(Some(remainder.block(header))));
        cfg::set_successor(f.body, back, leaving, after);
        f.body.replace_phi_predecessor(done, latch, after);
        let mut b = f.at(Position::End(after)).with_location(location);
        let is_done = b.icmp(IntPredicate::Eq, rest, ctx.zero(ty));
        b.cond_br(is_done, done, before_rest);
        cfg::append_jump(f.body, before_rest, remainder.block(header));
        f.body.replace_phi_predecessor(remainder.block(header), preheader, before_rest);
        for (phi, step) in phis.into_iter().zip(steps) {
            let entries = [(cfg::incoming(f.body, phi, main), preheader), (last.get(step), after)];
            let start = cfg::new_phi(f.body, before_rest, f.body.ty(phi), entries);
            cfg::set_incoming(f.body, remainder.inst(phi), before_rest, start.into());
        }
        cfg::set_terminator(f.body, preheader, Op::CondBr, &[is_short, before_rest.into(), main.into()]);
        self.written.extend([main, after, before_rest]);
        f.count("with a remainder");
        if factor == 2 {
            self.decide(&remainder, exit, false);
        } else {
            self.count_down(&remainder, exit, before_rest, rest);
        }
    }

    /// Ends a copy of the loop after `trips` iterations. Its old test would keep the main loop's counter alive.
    fn count_down(&mut self, copy: &Mapper, exit: Exit, preheader: Block, trips: Value) {
        let (f, back) = (&mut *self.f, copy.inst(exit.branch));
        let (ctx, ty) = (f.ctx, f.body.ty(trips));
        let left = cfg::new_phi(f.body, copy.block(self.shape.header), ty, [(trips, preheader)]);
        let mut b = f.before(back);
        let next = b.binary(BinaryOp::Add, Flags::NONE, left, ctx.all_ones(ty));
        let test = b.icmp(IntPredicate::Eq.inverse_if(exit.stays), next, ctx.zero(ty));
        f.body.add_incoming(left, next, copy.block(self.shape.latch));
        f.change_operand(back, 0, test, Keep::SAME_RUNS);
    }

    /// Runs the first iteration before the loop. In the others, some comparisons have these outcomes.
    pub fn peel(&mut self, settled: &[(Inst, bool)]) {
        let LoopShape { preheader, header, latch, .. } = self.shape;
        let first = self.copy(Some(header));
        let (body, first_latch) = (&mut *self.f.body, first.block(latch));
        let first_back = end_of(body, first_latch);
        body.replace_uses_if(first.get(header), header.into(), |body, used| body.user(used) == first_back);
        body.set_metadata(first_back, MdKind::LOOP, None);
        cfg::set_successor(body, self.shape.entry(body), 0, first.block(header));
        body.replace_phi_predecessor(header, preheader, first_latch);
        for phi in cfg::phis_of(body, header) {
            cfg::set_incoming(body, phi, first_latch, first.get(cfg::incoming(body, phi, latch)));
        }
        cfg::set_edge_count(body, first_latch, first.block(header), 0);
        for &(test, outcome) in settled {
            body.replace_all_uses(test, body.ctx().bool(body.ty(test), outcome));
        }
        replace_properties(body, end_of(body, latch), PEELED, PEELED, Some(1));
        self.f.count("peeled");
    }
}
