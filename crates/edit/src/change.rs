//! Moves, copies and changes of single instructions.
//!
//! Each edit drops the promises that its [`Keep`] does not cover, and with debug assertions checks that
//! [`Legality`](hone_analysis::Legality) allows it. To put an equal value in place of another needs neither: that is
//! [`Body::replace_operand`](hone_ir::Body::replace_operand) and its like.

use hone_ir::{Access, Align, Attr, Block, Inst, Op, Position, Value};
use smallvec::SmallVec;

use crate::{Function, Keep};

impl Function<'_> {
    /// Moves an instruction up. If it may then run more often, the caller has asked `can_speculate`.
    pub fn hoist(&mut self, inst: Inst, position: Position, keep: Keep) {
        let stays_in_block = self.body.block_at(position) == self.body.block_of(inst);
        debug_assert!(stays_in_block || self.legality().can_hoist(inst), "hoisting {:?}", self.body.op(inst));
        self.body.place(inst, position);
        self.weaken(inst, keep);
    }

    /// Moves an instruction down.
    pub fn sink(&mut self, inst: Inst, position: Position, keep: Keep) {
        let target = self.body.block_at(position);
        debug_assert!(self.legality().can_sink(inst, target), "sinking {:?}", self.body.op(inst));
        self.body.place(inst, position);
        self.weaken(inst, keep);
    }

    /// Moves an instruction down to the start of a block, where it does what it did. `None` if it cannot stand there.
    pub fn sink_into(&mut self, inst: Inst, target: Block) -> Option<()> {
        let body = &*self.body;
        let can_follow = |pad: Inst| body.op(inst).call_site().is_none() && !body.operands(pad).contains(&inst.into());
        let position = body.first_insertion(target).filter(|_| body.pad(target).is_none_or(can_follow))?;
        if body.has_debug_users(inst) {
            let is_in_target = |id: &_| body.record_owner(*id).is_some_and(|owner| body.block_of(owner) == target);
            let records = body.debug_users(inst).into_iter().filter(is_in_target);
            let still_true: SmallVec<[_; 2]> = records.map(|id| (id, body.record(id).clone())).collect();
            self.salvage_records(inst);
            still_true.into_iter().for_each(|(id, original)| self.body.update_record(id, |record| *record = original));
        }
        self.sink(inst, position, Keep::SAME_RUNS);
        Some(())
    }

    /// Moves a slot of constant size to a place in the entry block.
    pub fn move_slot(&mut self, slot: Inst, position: Position) {
        debug_assert!(matches!(self.body.def(slot), (Op::Alloca { .. }, [count]) if count.is_const()));
        debug_assert_eq!(self.body.block_at(position), self.body.entry());
        self.body.place(slot, position);
    }

    /// A copy of an instruction with these operands.
    pub fn clone_with(&mut self, inst: Inst, operands: &[Value], position: Position, keep: Keep) -> Inst {
        debug_assert!(self.legality().can_duplicate(inst), "duplicating {:?}", self.body.op(inst));
        let copy = self.body.duplicate(inst);
        self.body.set_operands(copy, operands);
        self.body.place(copy, position);
        self.weaken(copy, keep);
        copy
    }

    /// A copy of an instruction whose operands are what `map` makes of their indices and values.
    pub fn clone_mapped(
        &mut self,
        inst: Inst,
        position: Position,
        keep: Keep,
        mut map: impl FnMut(usize, Value) -> Value,
    ) -> Inst {
        let operands: SmallVec<[Value; 6]> =
            self.body.operands(inst).iter().enumerate().map(|(index, &operand)| map(index, operand)).collect();
        self.clone_with(inst, &operands, position, keep)
    }

    /// A copy of an instruction with the same operands.
    pub fn clone_at(&mut self, inst: Inst, position: Position, keep: Keep) -> Inst {
        self.clone_mapped(inst, position, keep, |_, operand| operand)
    }

    /// Gives an instruction an operand that may differ from the one that it has.
    #[inline]
    pub fn change_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>, keep: Keep) {
        self.body.set_operand(inst, index, value);
        self.weaken_for(inst, keep, Some(index));
    }

    /// Gives an instruction that is no phi a whole new list of operands.
    pub fn change_operands(&mut self, inst: Inst, operands: &[Value], keep: Keep) {
        self.body.set_operands(inst, operands);
        self.weaken(inst, keep);
    }

    /// Turns an instruction into another operation of its type on the same operands.
    pub fn change_op(&mut self, inst: Inst, op: Op, keep: Keep) {
        self.body.set_op(inst, op);
        self.body.set_flags(inst, self.body.flags(inst) & op.allowed_flags());
        self.weaken(inst, keep);
    }

    /// Exchanges the first two operands of a comparison or of an operation that commutes.
    pub fn commute(&mut self, inst: Inst) {
        match self.body.op(inst) {
            Op::ICmp(predicate) => self.body.set_op(inst, Op::ICmp(predicate.swapped())),
            Op::FCmp(predicate) => self.body.set_op(inst, Op::FCmp(predicate.swapped())),
            Op::Binary(op) => debug_assert!(op.is_commutative()),
            _ => {
                debug_assert!(self.body.intrinsic(inst).is_some_and(|intrinsic| intrinsic.is_commutative()));
                let swapped = self.ctx.update_attrs(self.body.call_attrs(inst), |attrs| {
                    (*attrs.param_mut(0), *attrs.param_mut(1)) = (attrs.param(1), attrs.param(0));
                });
                self.body.set_call_attrs(inst, swapped);
            }
        }
        self.body.swap_operands(inst, 0, 1);
    }

    /// Sets the alignment of a slot, a load or a store.
    pub fn set_alignment(&mut self, inst: Inst, align: Align) {
        let op = match self.body.op(inst) {
            Op::Alloca { ty, inalloca, swifterror, .. } => Op::Alloca { ty, align, inalloca, swifterror },
            Op::Load(access) => Op::Load(Access { align, ..access }),
            Op::Store(access) => Op::Store(Access { align, ..access }),
            op => unreachable!("{op:?} has no alignment"),
        };
        self.body.set_op(inst, op);
    }

    /// Makes its alignment all that a call says of a pointer argument.
    pub fn set_argument_alignment(&mut self, call: Inst, index: usize, align: Align) {
        let set = self.ctx.attr_set([Attr::align(align)]);
        let attrs = self.ctx.update_attrs(self.body.call_attrs(call), |attrs| *attrs.param_mut(index) = set);
        self.body.set_call_attrs(call, attrs);
    }
}
