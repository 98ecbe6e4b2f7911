//! Erasing instructions that nothing needs.

use hone_ir::{Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

use crate::{Function, require};

/// An object may have a lifetime marker on each of very many paths.
const MAX_MARKERS: usize = 16;
/// How many instructions may keep only each other alive.
const MAX_GROUP: usize = 8;

impl Function<'_> {
    /// Whether the instruction has no uses and does nothing that can be seen.
    #[inline(always)]
    pub fn is_dead(&self, inst: Inst) -> bool {
        !self.body.has_uses(inst) && self.is_removable(inst)
    }

    /// Whether the instruction could go if it had no uses.
    #[inline]
    pub fn is_removable(&self, inst: Inst) -> bool {
        match self.body.def(inst) {
            (Op::Call(_), &[object, ..]) if self.body.is_lifetime_marker(inst) => self.is_only_marked(object),
            (Op::Call(_), _) => self.is_removable_call(inst),
            (Op::Load(access), &[pointer]) => {
                access.is_unordered() || !access.volatile && self.memory().is_constant(pointer)
            }
            (Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::Fence(..) | Op::VaArg, _) => false,
            (op, _) => !op.is_terminator() && !op.is_pad(),
        }
    }

    /// Whether nothing but lifetime markers uses an object.
    fn is_only_marked(&self, object: Value) -> bool {
        if object.is_const() {
            return self.ctx.is_undef_or_poison(object);
        }
        let mut users = self.body.users(object).enumerate();
        users.all(|(count, user)| count < MAX_MARKERS && self.body.is_lifetime_marker(user))
    }

    fn is_removable_call(&self, call: Inst) -> bool {
        use Intrinsic::*;
        let (body, memory) = (&*self.body, self.memory());
        match (body.intrinsic(call), body.call_args(call)) {
            (Some(Stacksave | LaunderInvariantGroup | AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition), _) => {
                true
            }
            (Some(Assume), &[condition]) => {
                condition == Value::TRUE && body.bundles(call).all(|(tag, _)| &self.ctx[tag] == b"ignore")
            }
            (Some(Guard), &[condition, ..]) => condition == Value::TRUE,
            _ if body.is_must_tail(call) => false,
            _ if !self.module.has_side_effects(body, call) => true,
            (Some(_), _) => false,
            (None, args) => {
                let is_nothing = |pointer: Value| self.ctx.is_zero(pointer) || self.ctx.is_undef_or_poison(pointer);
                memory.allocation(call).is_some()
                    || args.iter().any(|&arg| is_nothing(arg)) && memory.freed_pointer(call).is_some_and(is_nothing)
            }
        }
    }

    /// Erases an instruction that has no uses, restating its debug records in terms of its operands.
    #[inline]
    pub fn erase(&mut self, inst: Inst) {
        if self.body.has_debug_users(inst) {
            self.salvage_records(inst);
        }
        self.body.erase(inst);
    }

    /// Erases a value if it is a dead instruction, then the operands that this leaves dead, and so on.
    pub fn erase_if_dead(&mut self, value: impl Into<Value>) -> bool {
        let mut pending: SmallVec<[Inst; 8]> = value.into().as_inst().into_iter().collect();
        let mut erased = false;
        while let Some(inst) = pending.pop() {
            if self.body.is_placed(inst) && self.is_dead(inst) {
                pending.extend(self.body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                self.erase(inst);
                erased = true;
            }
        }
        erased
    }

    /// An instruction and then all that depends on it, if these are few and each `can_go`. A counter that only counts
    /// is such a group.
    pub fn closed_group(&self, inst: Inst, can_go: impl Fn(Inst) -> bool) -> Option<SmallVec<[Inst; MAX_GROUP]>> {
        let mut group = SmallVec::<[Inst; MAX_GROUP]>::from_slice(&[inst]);
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            next += 1;
            require(self.body.is_placed(member) && can_go(member))?;
            for user in self.body.users(member) {
                if !group.contains(&user) {
                    require(group.len() < MAX_GROUP)?;
                    group.push(user);
                }
            }
        }
        Some(group)
    }
}
