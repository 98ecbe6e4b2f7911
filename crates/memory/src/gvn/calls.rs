//! Calls whose result, or whose work, an earlier call has.

use hone_analysis::Direction;
use hone_ir::{Inst, Intrinsic, MemoryEffects, MemoryLocation, ModRef, Value};

use super::Sweep;
use crate::bulk::Bulk;
use crate::interference::disturbs_call;
use crate::key::Key;

impl Sweep<'_, '_> {
    pub(super) fn visit_call(&mut self, call: Inst, is_fresh: bool) {
        match self.f.body.intrinsic(call) {
            Some(Intrinsic::Assume | Intrinsic::Guard) => return self.learn(self.f.body.operand(call, 0), Value::TRUE),
            Some(Intrinsic::InvariantStart) => return self.note_invariant(call),
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => return,
            _ => {}
        }
        if let Some(bulk) = Bulk::of(self.f.body, call) {
            self.note_bulk_write(bulk.target);
            if !bulk.is_fill() {
                return;
            }
        }
        let may_fold = || {
            self.f.body.intrinsic(call).is_some()
                || self.f.body.has_uses(call) && self.f.body.operands(call).iter().all(|operand| operand.is_const())
                || self.f.body.ty(call).is_float()
        };
        if is_fresh && may_fold() && self.simplify(call) {
            return;
        }
        let Some(effects) = self.repeatable_effects(call) else { return };
        let key = Key::of(self.f.body, call);
        let is_current = |&leader: &Inst| effects == MemoryEffects::NONE || self.sees_same_memory(leader, call);
        match self.leader(self.table.find(&key), call, self.block).filter(is_current) {
            Some(leader) => {
                self.f.reuse(leader, call);
                self.replace(call, leader.into(), "calls merged");
            }
            None => self.table.insert(key, call, self.f.body.flags(call)),
        }
    }

    /// What a call does to memory, if to make it twice is the same as to make it once.
    fn repeatable_effects(&self, call: Inst) -> Option<MemoryEffects> {
        let (module, body) = (self.f.module, &*self.f.body);
        let effects = module.call_effects(body, call);
        let only_fills = || effects == MemoryEffects::only(MemoryLocation::Arguments, ModRef::WRITE);
        if self.f.env.strict && body.intrinsic(call).is_some_and(|intrinsic| intrinsic.name().contains(".constrained."))
        {
            let mut modes = body.call_args(call).iter().filter_map(|&arg| self.f.ctx.as_metadata(arg));
            let needs_state =
                |mode| matches!(self.f.ctx.md_as_bytes(mode), Some(b"round.dynamic" | b"fpexcept.strict"));
            return (!modes.any(needs_state)).then_some(MemoryEffects::NONE);
        }
        if effects.may_write() && !only_fills() {
            return None;
        }
        match self.ssa.node(call) {
            _ if !self.f.legality().can_repeat_result(call) => None,
            Some(_) => Some(effects),
            None => (effects == MemoryEffects::NONE).then_some(effects),
        }
    }

    pub(super) fn are_calls_alike(&self, kept: Inst, later: Inst) -> bool {
        let (module, body) = (self.f.module, &*self.f.body);
        let shape = |call: Inst| body.call_site(call).map(|site| (site.ty, site.conv));
        // Attributes are matched by position, so they must not tell commuted arguments apart.
        let param = |index| self.f.ctx[body.call_attrs(later)].param(index);
        shape(kept) == shape(later)
            && (body.operands(kept) == body.operands(later) || param(0) == param(1))
            && module.call_effects(body, kept) == module.call_effects(body, later)
            && self.f.can_reuse(kept, later)
            && (body.block_of(kept) == body.block_of(later) || !self.f.legality().is_convergent(kept))
    }

    fn sees_same_memory(&self, earlier: Inst, call: Inst) -> bool {
        let (body, memory) = (&*self.f.body, self.ssa.memory(self.f.view()));
        let interferes = |write, is_other_round: bool| {
            disturbs_call(self.f, memory, (write, call), Direction::Earlier, !is_other_round)
        };
        let states = (self.ssa.state_after(earlier), self.ssa.state_before(call));
        self.ssa.is_clear(body, states, &mut self.budget(), interferes)
    }
}
