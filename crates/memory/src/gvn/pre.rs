//! Partial redundancy elimination (PRE) of scalars: operations of a join block that all of its predecessors, or all
//! but one, have done already.
//!
//! ```llvm
//! a: %s = add i32 %x, %y; br %join          a: %s = add i32 %x, %y; br %join
//! b: br %join                         =>    b: %t.pre = add i32 %x, %y; br %join
//! join: %t = add i32 %x, %y                 join: %t = phi [%s, %a], [%t.pre, %b]
//! ```
//!
//! The predecessor that gets the copy leads only to the join. The copy cannot trap, or the original was sure to run
//! next.

use hone_edit::{Limit, cfg, require};
use hone_ir::{Block, Inst, Op, Value};
use hone_simplify::Simplifier;
use smallvec::SmallVec;

use super::Sweep;
use crate::key::Key;

const MAX_PREDECESSORS: usize = 16;

impl Sweep<'_, '_> {
    /// Replaces the instruction by a phi. `is_known` says whether the same operation was seen anywhere before.
    pub(super) fn scalar_pre(&mut self, inst: Inst, is_known: bool) -> Option<Inst> {
        let (body, join) = (&*self.f.body, self.block);
        // A phi of conditions or addresses would keep them from being folded into branches and accesses.
        if matches!(body.op(inst), Op::Phi | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_))
            || !body.attachments(inst).is_empty()
            || !self.f.legality().can_phi(inst)
        {
            return None;
        }
        // An operation on a pointer may let its object escape.
        if body.operands(inst).iter().any(|&operand| self.f.ctx.scalar(body.ty(operand)).is_pointer())
            && body.op(inst) != Op::Select
        {
            return None;
        }
        let local = |operand: &Value| operand.as_inst().filter(|&operand| body.block_of(operand) == join);
        let locals = || body.operands(inst).iter().filter_map(local);
        if !is_known && locals().next().is_none() || locals().any(|operand| body.op(operand) != Op::Phi) {
            return None;
        }
        let edges: cfg::Blocks = body.predecessors(join).take(MAX_PREDECESSORS + 1).collect();
        let rank = |block: Block| self.ssa.order().rank(block);
        let has_few_edges = self.f.within(Limit::Edges, edges.len() <= MAX_PREDECESSORS);
        if edges.len() < 2 || !has_few_edges || edges.iter().any(|&source| rank(source) >= rank(join)) {
            return None;
        }
        let (mut entries, mut lacking) = (SmallVec::<[(Value, Block); 4]>::new(), None);
        for &source in &edges {
            let translate = |operand: &Value| local(operand).map_or(*operand, |phi| cfg::incoming(body, phi, source));
            let operands: SmallVec<[Value; 4]> = body.operands(inst).iter().map(translate).collect();
            match self.leader(self.table.find(&Key::with_operands(body, inst, &operands)), inst, source) {
                Some(leader) => entries.push((leader.into(), source)),
                None if lacking.is_none() => lacking = Some((operands, source)),
                None => return None,
            }
        }
        if let Some((operands, source)) = lacking {
            let is_safe = !self.may_have_stopped || self.f.legality().is_total(body.op(inst), &operands);
            require(is_safe && body.op(body.terminator(source)?) == Op::Br)?;
            entries.push((self.computed_in(source, inst, &operands), source));
        }
        entries.iter().filter_map(|entry| entry.0.as_inst()).for_each(|leader| self.f.reuse(leader, inst));
        let ty = self.f.body.ty(inst);
        let phi = cfg::new_phi(self.f.body, join, ty, entries);
        self.f.body.set_location(phi, self.f.body.location(inst));
        self.f.body.take_name(phi, inst);
        self.replace(inst, phi.into(), "operations merged from predecessors");
        Some(phi)
    }

    /// The operation of `inst` on other operands, at the end of a block.
    fn computed_in(&mut self, block: Block, inst: Inst, operands: &[Value]) -> Value {
        let is_known = operands.iter().all(|operand| operand.is_const());
        let folded = is_known.then(|| Simplifier::new(self.f, inst).with_operands(inst, operands)).flatten();
        folded.filter(|value| value.is_const()).unwrap_or_else(|| {
            let copy = self.copy_to(inst, operands, block);
            self.table.insert(Key::of(self.f.body, copy), copy, self.f.body.flags(copy));
            copy.into()
        })
    }
}
