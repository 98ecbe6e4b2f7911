//! Merges addresses that count the same offset in different types.
//!
//! ```llvm
//! %a = getelementptr i64, ptr %p, i64 %i
//! %b = getelementptr { i32, i32 }, ptr %p, i64 %i     ; is %a
//! ```

use hone_edit::require;
use hone_ir::{Flags, Inst, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Sweep;
use crate::key::Key;

impl Sweep<'_, '_> {
    /// Says whether the instruction is gone.
    pub(super) fn merge_by_offset(&mut self, inst: Inst) -> bool {
        let Some(key) = self.offset_key(inst) else { return false };
        let number = self.table.number(key);
        let Some(leader) = self.leader(self.table.newest(number), inst, self.block) else {
            self.table.push(number, inst, Flags::NONE);
            return false;
        };
        // Flags speak of each step, and two addresses share no steps unless each takes only one.
        let is_one_step = |gep: Inst| self.f.body.operands(gep).len() == 2;
        let take_same_step = is_one_step(leader) && is_one_step(inst) && !self.f.body.operand(inst, 1).is_const();
        if !take_same_step && !self.f.body.flags(leader).is_empty() {
            return false;
        }
        self.f.reuse(leader, inst);
        self.replace(inst, leader.into(), "instructions merged");
        true
    }

    /// The base, the constant offset, and each index with its stride.
    fn offset_key(&self, inst: Inst) -> Option<Key> {
        let (ctx, ty) = (self.f.ctx, self.f.body.ty(inst));
        require(matches!(self.f.body.op(inst), Op::Gep(_)) && ty.is_pointer())?;
        let terms = self.f.memory().gep_terms(inst.into())?;
        let number = |number: u64| Value::from(ctx.uint(Type::I64, number));
        let mut operands: SmallVec<[Value; 4]> = smallvec![terms.base, number(terms.offset as u64)];
        operands.extend(terms.scaled.iter().flat_map(|&(index, stride)| [index, number(stride)]));
        Some(Key::new(Op::Gep(Type::VOID), ty, &operands))
    }
}
