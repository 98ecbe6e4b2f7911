//! Changes to instructions and blocks that exist.

use hone_edit::cfg;
use hone_ir::{Access, Inst, Op, Position};

use super::Builder;
use crate::api::scope::{checked_alignment, checked_name};
use crate::error::require;
use crate::{Block, Error, Flags, Ordering, Result, Value};

/// Edits. Each `set_` function returns the value that it was given.
impl Builder<'_> {
    /// Names an instruction or parameter. A number is added to a name that is taken. A constant stays as it is, since
    /// any result may have been folded to one.
    pub fn set_name(&mut self, value: Value, name: &str) -> Result<Value> {
        let (raw, name) = (self.raw(value)?, checked_name(name)?);
        require!(self.body.ty(raw) != hone_ir::Type::VOID, "an instruction without a result has no name");
        if !raw.is_const() {
            self.body_mut().set_name(raw, name);
        }
        Ok(value)
    }

    /// Replaces the flags of an instruction. A constant stays as it is, since any result may have been folded to one.
    pub fn set_flags(&mut self, value: Value, flags: Flags) -> Result<Value> {
        if !self.raw(value)?.is_const() {
            let inst = self.raw_inst(value)?;
            let (op, is_float) = (self.body.op(inst), self.body.ctx().is_float_like(self.body.ty(inst)));
            let takes_flags = is_float || !matches!(op, Op::Phi | Op::Select | Op::Call(_));
            let fits = flags == Flags::NONE || (takes_flags && op.allowed_flags().contains(flags.0));
            require!(fits, "this {} cannot have these flags", op.name());
            self.body_mut().set_flags(inst, flags.0);
        }
        Ok(value)
    }

    fn update_access(&mut self, value: Value, update: impl FnOnce(&mut Access)) -> Result<Value> {
        let inst = self.raw_inst(value)?;
        let mut op = self.body.op(inst);
        match &mut op {
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                update(access)
            }
            _ => return Err(Error::misuse("the value is no access to memory")),
        }
        self.body_mut().set_op(inst, op);
        Ok(value)
    }

    /// Sets the alignment of an `alloca` or of an access to memory, in bytes.
    pub fn set_alignment(&mut self, instruction: Value, bytes: u64) -> Result<Value> {
        let (inst, align) = (self.raw_inst(instruction)?, checked_alignment(bytes)?);
        let Op::Alloca { ty, inalloca, swifterror, .. } = self.body.op(inst) else {
            return self.update_access(instruction, |access| access.align = align);
        };
        self.body_mut().set_op(inst, Op::Alloca { ty, align, inalloca, swifterror });
        Ok(instruction)
    }

    /// Says whether an access to memory is volatile.
    pub fn set_volatile(&mut self, access: Value, is_volatile: bool) -> Result<Value> {
        self.update_access(access, |access| access.volatile = is_volatile)
    }

    /// Sets the ordering of an access to memory, which makes a `load` or `store` atomic.
    pub fn set_ordering(&mut self, access: Value, ordering: Ordering) -> Result<Value> {
        self.update_access(access, |access| {
            access.ordering = ordering.raw();
            if !access.is_atomic() {
                access.scope = hone_ir::SyncScope::SYSTEM;
            }
        })
    }

    /// Orders a `fence` or an atomic access only within a scope, such as `singlethread` or a GPU's `workgroup`.
    pub fn set_sync_scope(&mut self, instruction: Value, name: &str) -> Result<Value> {
        require!(self.ordering(instruction)? != Ordering::NotAtomic, "only an atomic access has a scope");
        let (inst, scope) = (self.raw_inst(instruction)?, self.body.ctx().sync_scope(checked_name(name)?));
        let scope = scope.ok_or_else(|| Error::misuse("a context holds at most 256 scopes"))?;
        let Op::Fence(ordering, _) = self.body.op(inst) else {
            return self.update_access(instruction, |access| access.scope = scope);
        };
        self.body_mut().set_op(inst, Op::Fence(ordering, scope));
        Ok(instruction)
    }

    /// Says whether a `cmpxchg` may fail although the values are equal.
    pub fn set_weak(&mut self, exchange: Value, weak: bool) -> Result<Value> {
        let inst = self.raw_inst(exchange)?;
        let Op::CmpXchg { access, failure, .. } = self.body.op(inst) else {
            return Err(Error::misuse("the value is no cmpxchg"));
        };
        self.body_mut().set_op(inst, Op::CmpXchg { access, failure, weak });
        Ok(exchange)
    }

    /// Whether the instruction keeps its type, and is well typed, with other operands of the same types.
    fn require_operands_fit(&self, inst: Inst, operands: &[hone_ir::Value]) -> Result<()> {
        let ty = self.body.ty(inst);
        require!(self.result_type(self.body.op(inst), ty, operands)? == ty, "the instruction would change its type");
        Ok(())
    }

    fn require_same_type(&self, old: hone_ir::Value, new: hone_ir::Value) -> Result<()> {
        let types = [old, new].map(|value| self.body.ty(value));
        if types[0] == types[1] {
            return Ok(());
        }
        Err(self.scope.mistyped("replacement", "the two values differ in type", types.into_iter()))
    }

    /// Replaces one of the [`operands`](crate::Function::operands) by a value of the same type. The instruction keeps
    /// its flags, attributes and metadata, which must still be true.
    pub fn set_operand(&mut self, instruction: Value, index: usize, value: Value) -> Result<Value> {
        let inst = self.raw_inst(instruction)?;
        let mut operands = self.body.operands(inst).to_vec();
        let slot = (0..operands.len()).filter(|&slot| operands[slot].as_block().is_none()).nth(index);
        let slot = slot.ok_or_else(|| Error::misuse(format!("there is no operand {index}")))?;
        let new = self.operand_as(value, Some(self.body.ty(operands[slot])))?;
        self.require_same_type(std::mem::replace(&mut operands[slot], new), new)?;
        self.require_operands_fit(inst, &operands)?;
        self.body_mut().set_operand(inst, slot, new);
        if slot + 1 == operands.len() && self.body.intrinsic(inst).is_some() {
            self.body_mut().set_intrinsic(inst, None);
        }
        Ok(instruction)
    }

    /// Makes every use of the instruction or parameter `old` a use of `new`, except those in `new` itself.
    pub fn replace_uses(&mut self, old: Value, new: Value) -> Result<()> {
        let (old, new) = (self.operand(old)?, self.operand(new)?);
        require!(!old.is_const(), "a constant has no list of uses");
        self.require_same_type(old, new)?;
        self.body_mut().replace_uses_if(old, new, |body, used| new != body.user(used));
        if !self.body.has_uses(old) {
            self.body_mut().replace_in_records(old, new);
        }
        Ok(())
    }

    fn step_past(&mut self, inst: Inst) {
        if self.cursor.position == Position::Before(inst) {
            self.cursor.position =
                self.body.next(inst).map_or(Position::End(self.body.block_of(inst)), Position::Before);
        }
    }

    /// Erases an instruction that no other uses. A builder that stood before it keeps its place. After a terminator,
    /// [`remove_incoming`](Self::remove_incoming) brings the phis of its successors up to date.
    pub fn erase(&mut self, instruction: Value) -> Result<()> {
        let inst = self.raw_inst(instruction)?;
        require!(self.body.users(inst).all(|user| user == inst), "the instruction is still used");
        self.step_past(inst);
        hone_edit::Function::new(self.scope.ir, self.id, self.body_mut()).salvage_records(inst);
        self.body_mut().erase(inst);
        Ok(())
    }

    /// Moves an instruction that is no phi or terminator to where the builder stands.
    pub fn move_here(&mut self, instruction: Value) -> Result<()> {
        let inst = self.raw_inst(instruction)?;
        let op = self.body.op(inst);
        require!(op != Op::Phi && !op.is_terminator(), "{} cannot be moved", op.name());
        self.require_room(op)?;
        let position = self.cursor.position;
        self.body_mut().place(inst, position);
        Ok(())
    }

    /// Removes a phi's entries for the edges from `source`.
    pub fn remove_incoming(&mut self, phi: Value, source: Block) -> Result<()> {
        let (phi, source) = (self.raw_phi(phi)?, self.raw_block(source)?);
        self.body_mut().retain_incoming(phi, |_, block| block != source);
        Ok(())
    }

    /// Moves an instruction and all that follows it to a new block, to which the old block jumps. Phis follow.
    pub fn split_block(&mut self, first: Value) -> Result<Block> {
        let inst = self.raw_inst(first)?;
        let op = self.body.op(inst);
        require!(op != Op::Phi && !op.is_pad(), "a block cannot be split before {}", op.name());
        let was_at_end = self.cursor.position == Position::End(self.body.block_of(inst));
        let tail = cfg::split_before(self.body_mut(), inst);
        if was_at_end {
            self.cursor.position = Position::End(tail);
        }
        Ok(self.wrap_block(tail))
    }

    /// Erases the blocks that the entry cannot reach, finished or not, and their entries in phis. A builder that stood
    /// in one goes to the end of the entry block.
    pub fn erase_unreachable_blocks(&mut self) {
        let (reached, own) = (hone_ir::Set::from_iter(self.body.reverse_post_order()), self.current_block().raw);
        let dead: Vec<_> = self.body.blocks().filter(|block| !reached.contains(block)).collect();
        for &block in &dead {
            if self.body.terminator(block).is_none() {
                self.insert(Position::End(block), Op::Unreachable, hone_ir::Type::VOID, &[]);
            }
        }
        if !dead.is_empty() {
            cfg::erase_blocks(self.body_mut(), &dead);
        }
        if !reached.contains(&own) {
            self.go_to(Position::End(self.body.entry()));
        }
    }
}
