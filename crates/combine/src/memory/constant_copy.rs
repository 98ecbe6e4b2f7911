//! Slots that only hold a copy of a constant.

use hone_edit::{Function, Keep, Limit, cfg, require};
use hone_ir::{CastOp, Flags, Inst, Intrinsic, Op, Value};
use smallvec::SmallVec;

use super::allocation::MAX_USES;

/// What is done with a slot that one copy fills, and that is otherwise only read.
struct Uses {
    copy: Inst,
    /// The addresses that may lie in the slot, each after one of its operands.
    derived: SmallVec<[Inst; 8]>,
    /// The loads and calls that take them.
    readers: SmallVec<[Inst; 8]>,
}

impl Uses {
    fn of(f: &Function, alloca: Inst) -> Option<Uses> {
        use Intrinsic::*;
        let (body, memory) = (&*f.body, f.memory());
        let mut copy = None;
        let mut derived = SmallVec::<[Inst; 8]>::new();
        let mut readers = SmallVec::<[Inst; 8]>::new();
        let mut next = Some(alloca);
        let mut done = 0;
        while let Some(pointer) = next {
            for used in body.uses(pointer) {
                let (user, index) = (body.user(used), body.operand_index(used));
                match (body.op(user), body.intrinsic(user)) {
                    (Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast) | Op::Phi | Op::Select, _)
                    | (_, Some(LaunderInvariantGroup | StripInvariantGroup)) => {
                        if !derived.contains(&user) {
                            derived.push(user);
                        }
                        require(f.within(Limit::Uses, derived.len() + readers.len() < MAX_USES))?;
                        continue;
                    }
                    (Op::Load(access), _) => require(access.is_simple())?,
                    (_, Some(Memcpy | Memmove)) if body.operand(user, 3) == Value::FALSE && index == 0 => {
                        require(pointer == alloca && memory.is_constant(body.operand(user, 1)))?;
                        require(copy.replace(user).is_none())?;
                        continue;
                    }
                    (_, Some(Memcpy | Memmove)) => require(body.operand(user, 3) == Value::FALSE)?,
                    (Op::Call(_), _) if body.is_lifetime_marker(user) => require(pointer == alloca)?,
                    (Op::Call(_) | Op::Invoke(_), _) => {
                        require(memory.only_reads_argument(user, index))?;
                        require(memory.argument_captures(user, index).is_empty())?;
                    }
                    _ => return None,
                }
                require(f.within(Limit::Uses, derived.len() + readers.len() < MAX_USES))?;
                readers.push(user);
            }
            next = derived.get(done).copied();
            done += 1;
        }
        Some(Uses { copy: copy?, derived, readers })
    }

    /// Whether the addresses can all move to another address space.
    fn can_move(&self, f: &Function, alloca: Inst) -> bool {
        let is_own =
            |&value: &Value| value == alloca || value.as_inst().is_some_and(|inst| self.derived.contains(&inst));
        let can_rebuild = |&inst: &Inst| match f.body.def(inst) {
            (Op::Gep(_), _) => f.body.ty(inst).is_pointer(),
            (Op::Phi, pointers) | (Op::Select, [_, pointers @ ..]) => pointers.iter().all(is_own),
            _ => false,
        };
        let is_load = |&inst: &Inst| matches!(f.body.op(inst), Op::Load(_)) || f.body.is_lifetime_marker(inst);
        self.derived.iter().all(can_rebuild) && self.readers.iter().all(is_load)
    }

    /// Has the loads read `source`, which lies in another address space, through new addresses.
    fn move_to(&self, f: &mut Function, alloca: Inst, source: Value) {
        let ty = f.body.ty(source);
        let mut moved = SmallVec::<[(Value, Value); 8]>::from_slice(&[(alloca.into(), source)]);
        // Each is first made of poison, since phis let them refer to one another in a circle.
        let poison = Value::from(f.ctx.poison(ty));
        for &old in &self.derived {
            let (op, flags) = (f.body.op(old), f.body.flags(old));
            let stand_in = |&operand: &Value| if f.body.ty(operand).is_pointer() { poison } else { operand };
            let operands: Vec<Value> = f.body.operands(old).iter().map(stand_in).collect();
            let new = match op {
                Op::Phi => {
                    let entries: Vec<_> = f.body.incoming_blocks(old).iter().map(|&from| (poison, from)).collect();
                    cfg::new_phi(f.body, f.body.block_of(old), ty, entries)
                }
                _ => {
                    // Indices are cut to the width of the other space, whose addresses may wrap elsewhere.
                    let flags = if flags.contains(Flags::INBOUNDS) { flags } else { Flags::NONE };
                    f.before(old).inst(op, ty, flags, &operands)
                }
            };
            moved.push((old.into(), new.into()));
        }
        let new = |old: Value| moved.iter().find(|&&(from, _)| from == old).map(|&(_, to)| to);
        for &old in self.derived.iter().chain(&self.readers) {
            let user = new(old.into()).and_then(Value::as_inst).unwrap_or(old);
            for index in 0..f.body.operands(old).len() {
                if let Some(pointer) = new(f.body.operand(old, index)) {
                    f.change_operand(user, index, pointer, Keep::SAME_RUNS);
                }
            }
        }
    }
}

/// A slot that is filled from constant memory and then only read can be that memory.
///
/// ```llvm
/// memcpy(%slot, @table, 16); load (getelementptr i8, %slot, %i)  =>  load (getelementptr i8, @table, %i)
/// ```
pub(super) fn replace_slot(f: &mut Function, alloca: Inst) -> Option<Value> {
    let Op::Alloca { align, inalloca: false, .. } = f.body.op(alloca) else { return None };
    let is_copy = |user: Inst| matches!(f.body.intrinsic(user), Some(Intrinsic::Memcpy | Intrinsic::Memmove));
    require(f.body.users(alloca).take(MAX_USES).any(|user| is_copy(user) && f.body.operand(user, 1).is_const()))?;
    let mut uses = Uses::of(f, alloca)?;
    let memory = f.memory();
    let source = f.body.operand(uses.copy, 1);
    require(source.is_const())?;
    let stays = f.body.ty(source) == f.body.ty(alloca);
    require(stays || uses.can_move(f, alloca))?;
    require(memory.is_dereferenceable(source, memory.alloca_size(alloca)?, uses.copy))?;
    if memory.alignment(source) < align {
        // The linker must take this very definition, and must not copy it to a place of its own.
        let id = f.ctx.as_global(source)?;
        let is_hosted = !f.module.triple.is_empty();
        let global = &f.module[id];
        require(!global.is_declaration() && !global.linkage.is_replaceable() && global.section.is_empty())?;
        require(global.linkage.is_local() || global.dso_local || !is_hosted)?;
        f.module.raise_alignment(id, align);
    }
    f.body.erase(uses.copy);
    uses.readers.retain(|&mut user| {
        let is_marker = f.body.is_lifetime_marker(user);
        if is_marker {
            f.body.erase(user);
        }
        !is_marker
    });
    if stays {
        return Some(source);
    }
    uses.move_to(f, alloca, source);
    Some(f.ctx.poison(f.body.ty(alloca)).into())
}
