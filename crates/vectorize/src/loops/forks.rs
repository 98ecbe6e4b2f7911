//! Makes two accesses of one whose array a `select` chooses, so that each has an address that steps evenly.
//!
//! ```text
//! x = select(c[i], a, b)[i]   =>   x = select(c[i], a[i] where c[i], b[i] elsewhere)
//! ```

use hone_analysis::require;
use hone_ir::{Inst, Op, Type, Value};

use super::accesses::Target;
use super::graph::{Frequency, Id};
use super::masks::Mask;
use super::translate::Translator;

impl Translator<'_, '_> {
    /// The condition, and where the pointer points if it holds and if not.
    fn fork(&mut self, pointer: Value) -> Option<(Value, [Target; 2])> {
        let (scev, body, of) = (self.scev, self.scev.f.body, self.shape.id);
        let choice = scev.f.memory().underlying_object(pointer);
        let [condition, if_true, if_false] = body.matches(choice, Op::Select)?;
        require(!scev.loops.is_invariant(body, of, choice) && body.ty(choice) == body.ty(pointer))?;
        let offset = scev.sub(scev.term(pointer)?, scev.term(choice)?);
        let mut target = |arm: Value| {
            let walk = self.walk(arm, scev.add(scev.term(arm)?, offset), false)?;
            Some(Target { pointer: arm, walk: Some(walk) })
        };
        Some((condition, [target(if_true)?, target(if_false)?]))
    }

    /// `None` if the pointer is no such choice.
    pub(super) fn forked_access(&mut self, inst: Inst, stored: Option<Id>, mask: Mask) -> Option<()> {
        let (pointer, ty) = self.scev.f.memory().accessed(inst)?;
        // The condition is no poison where the access runs, or the address would be.
        let (condition, targets) = self.fork(pointer)?;
        require(self.trips.uncounted.is_empty())?;
        let condition = self.node(condition);
        let never = self.node(Value::FALSE);
        let mut results = Vec::new();
        for (outcome, target) in [condition, self.not(condition)].into_iter().zip(targets) {
            let own = mask.map_or(outcome, |mask| self.graph.apply(Op::Select, Type::I1, &[mask, outcome, never]));
            let result = self.access_to(inst, target, stored, Some(own), Frequency::Sometimes);
            self.graph[result].source = None;
            results.push(result);
        }
        if stored.is_none() {
            let chosen = self.graph.apply(Op::Select, ty, &[condition, results[0], results[1]]);
            self.nodes.insert(inst.into(), chosen);
        }
        Some(())
    }
}
