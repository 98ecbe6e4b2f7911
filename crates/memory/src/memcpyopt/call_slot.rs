//! Lets a call write its result straight to where a copy would take it.
//!
//! ```llvm
//! %tmp = alloca [32 x i8]
//! call @make(ptr %tmp)          =>    call @make(ptr %target)
//! memcpy(%target, %tmp, 32)
//! ```
//!
//! Only the call and the copy use the slot. The target can be written at the call already, and nothing can see that it
//! was, even if the copy is never reached.

use hone_analysis::{Direction, Extent, Location};
use hone_edit::{Keep, require};
use hone_ir::{Attr, AttrKind, AttrSetData, Captures, Inst, Intrinsic, ModRef, Op, Position, Value};
use smallvec::SmallVec;

use super::{Copies, MAX_STEPS, Transfer};
use crate::bulk::{Bulk, argument_has};
use crate::visibility::{is_dead_on_leaving, is_writable};

impl Copies<'_, '_> {
    /// `call` is the last write to the source of the transfer.
    pub(super) fn write_in_place(&mut self, call: Inst, transfer: Transfer) -> Option<()> {
        let (body, memory) = (&*self.f.body, self.ssa.memory(self.f.view()));
        let (slot, target) = (transfer.source.0, transfer.target.0);
        let Op::Alloca { align, inalloca: false, swifterror: false, .. } = body.op(slot) else { return None };
        let is_marker = |user: Inst| body.is_lifetime_marker(user);
        let mut users = body.users(slot);
        let is_private = users
            .by_ref()
            .take(MAX_STEPS as usize)
            .all(|user| user == call || user == transfer.read || is_marker(user))
            && users.next().is_none();
        drop(users);
        let fits = is_private
            && matches!(body.op(call), Op::Call(_))
            && !is_marker(call)
            && !self.f.legality().is_anchored(call)
            && !body.is_volatile(call)
            && !body.has_bundles(call)
            && body.block_of(call) == body.block_of(transfer.write)
            && body.ty(slot) == body.ty(target)
            && memory.alloca_size(slot.as_inst()?)? == transfer.size;
        require(fits)?;
        let indices: SmallVec<[usize; 2]> =
            (0..body.call_args(call).len()).filter(|&index| body.operand(call, index) == slot).collect();
        let (source, written) = (self.locate(slot, transfer.size), self.locate(target, transfer.size));
        // In a loop, the slot could still hold what the last round left in it.
        let is_fresh = !self.ssa.order().may_repeat(body.block_of(call)) || self.is_uninitialized_before(call, &source);
        let can_write = written.only_object().is_some_and(|object| is_writable(self.f, object))
            && memory.is_dereferenceable(target, transfer.size, call);
        let is_copied = indices.iter().any(|&index| argument_has(self.f, call, index, AttrKind::ByVal));
        require(is_fresh && can_write && !indices.is_empty() && !is_copied)?;
        require(!self.touches(call, &written))?;
        require(indices.iter().all(|&index| self.accepts_any_object(call, index)))?;
        let captures =
            indices.iter().fold(Captures::empty(), |all, &index| all | memory.argument_captures(call, index));
        require(self.hides_capture(call, captures, &transfer, &written))?;
        let start = self.clear_way(call, transfer.write, &written)?;
        let address = target.as_inst().filter(|_| !self.ssa.dominators.available_at(body, target, call));
        let is_ready = |operand: &Value| self.ssa.dominators.available_at(body, *operand, call);
        let can_hoist =
            |address: Inst| matches!(body.op(address), Op::Gep(_)) && body.operands(address).iter().all(is_ready);
        require(address.is_none_or(can_hoist))?;
        // Bytes that the call leaves alone were undef after the copy.
        let needs_wipe = !self.is_uninitialized_before(transfer.write, &written)
            && !matches!(indices[..], [only] if self.writes_all(call, only, transfer.size));
        self.ensure_alignment(transfer.target, align)?;

        if let Some(address) = address {
            self.f.hoist(address, Position::Before(call), Keep::SAME_RESULT);
        }
        if let Some(start) = start {
            self.f.hoist(start, Position::Before(call), Keep::SAME_RUNS);
            self.ssa.move_before(start, call);
        }
        if needs_wipe {
            let length = self.length(transfer.size);
            self.f.before(call).fill_with_undef(target, align, length);
        }
        indices.iter().for_each(|&index| self.f.change_operand(call, index, target, Keep::OTHER_PLACE));
        if !captures.is_empty() {
            self.ssa.aliases.forget_escape(written.object.value);
        }
        self.erase(transfer.write, "results written in place");
        Some(())
    }

    /// Whether a call is sure to write the first `size` bytes behind an argument.
    fn writes_all(&self, call: Inst, index: usize, size: u64) -> bool {
        if let Some(bulk) = Bulk::of(self.f.body, call) {
            return index == 0 && self.f.ctx.as_u64(bulk.length) == Some(size);
        }
        let covers = |attrs: &AttrSetData| match attrs.get(AttrKind::Initializes) {
            Some(Attr::Initializes(ranges)) => ranges.iter().any(|&(from, to)| from <= 0 && to >= size as i64),
            _ => false,
        };
        self.f.module.call_param_attrs(self.f.body, call, index).into_iter().any(covers)
    }

    /// Whether an instruction keeps a write of the location from moving above it.
    fn touches(&self, inst: Inst, location: &Location) -> bool {
        self.ssa.memory(self.f.view()).affects(inst, location, ModRef::all(), Direction::Earlier)
    }

    /// Whether nothing can use what the call keeps of the slot's address to tell it from the target.
    fn hides_capture(&self, call: Inst, captures: Captures, transfer: &Transfer, target: &Location) -> bool {
        let (body, memory) = (&*self.f.body, self.ssa.memory(self.f.view()));
        if captures.is_empty() {
            return true;
        }
        let may_be_target = |&argument: &Value| {
            self.f.ctx.scalar(body.ty(argument)).is_pointer()
                && memory.may_overlap(&target.widened(), &memory.locate(argument, Extent::Anywhere))
        };
        // Both objects are there at the copy, so their addresses differ whenever either is looked at. A caller knows
        // the address that it passed.
        let is_address_seen =
            || target.object.value.as_arg().is_some() || memory.is_captured(target.object.value, |_| false);
        if memory.has_escaped(target.object, call)
            || body.call_args(call).iter().any(may_be_target)
            || captures.contains(Captures::ADDRESS) && is_address_seen()
        {
            return false;
        }
        if !captures.intersects(Captures::PROVENANCE) {
            return true;
        }
        let source = self.locate(transfer.source.0, transfer.size);
        let ends = |inst: Inst| body.matches_intrinsic(inst, Intrinsic::LifetimeEnd) == Some([transfer.source.0]);
        let block = body.block_of(call);
        let later = self.ssa.forwards(block, Some(call)).map(|(inst, _)| inst).enumerate();
        let is_other = |inst: Inst| body.is_placed(inst) && inst != transfer.read && inst != transfer.write;
        let mut relevant =
            later.filter(|&(step, inst)| step >= MAX_STEPS as usize || is_other(inst) && self.touches(inst, &source));
        match relevant.next() {
            Some((_, inst)) => ends(inst),
            None => body.terminator(block).is_some_and(|last| body.op(last) == Op::Ret),
        }
    }

    /// Succeeds if nothing from the call to the copy can see that the target is written early. Gives the start of the
    /// target's lifetime if that lies between them.
    fn clear_way(&self, call: Inst, copy: Inst, target: &Location) -> Option<Option<Inst>> {
        let (f, memory) = (&*self.f, self.ssa.memory(self.f.view()));
        let (mut start, whole) = (None, target.widened());
        for (inst, row) in self.ssa.before(copy).take(MAX_STEPS as usize).filter(|&(inst, _)| f.body.is_placed(inst)) {
            // If the copy is never reached, no caller and no other thread may find the target written.
            let is_unseen = || {
                !memory.has_escaped(target.object, inst)
                    && (!f.module.may_leave(f.body, inst) || is_dead_on_leaving(f, memory, target, inst))
            };
            if row.may_stop && !is_unseen() {
                return None;
            }
            // The start wipes all of the object, so it cannot move past an access of any part.
            if start.is_some() && self.touches(inst, &whole) {
                return None;
            }
            if inst == call {
                return Some(start);
            }
            if self.touches(inst, target) {
                let [object] = f.body.matches_intrinsic(inst, Intrinsic::LifetimeStart)?;
                require(self.ssa.dominators.available_at(f.body, object, call))?;
                start = Some(inst);
            }
        }
        None
    }
}
