//! Merges two stack slots of which one takes over from the other by a copy.
//!
//! ```llvm
//! call @init(ptr %a)
//! memcpy(%b, %a, 32)    =>    call @init(ptr %a)
//! call @use(ptr %b)           call @use(ptr %a)
//! ```
//!
//! Neither escapes, and the target is not used before the copy. After it, neither is written if the other is still
//! read.

use hone_edit::{Keep, Limit, require};
use hone_ir::{Block, Captures, CastOp, Inst, Intrinsic, Map, ModRef, Op, Position, Value};
use smallvec::{SmallVec, smallvec};

use super::{Copies, Transfer};

const MAX_USES: usize = 128;
const MAX_BLOCKS: usize = 256;

/// Everything that is done with a slot.
#[derive(Default)]
struct Uses {
    accesses: SmallVec<[(Inst, ModRef); 8]>,
    markers: SmallVec<[Inst; 4]>,
    is_address_seen: bool,
}

/// The places that can be reached from some instructions: for each block, where they begin, or `None` for all of it.
struct Reach(Map<Block, Option<Inst>>);

impl Copies<'_, '_> {
    pub(super) fn merge_slots(&mut self, transfer: Transfer) -> Option<()> {
        let body = &*self.f.body;
        let whole_slot = |pointer: Value| {
            let (Op::Alloca { align, inalloca: false, swifterror: false, .. }, Some(slot)) =
                (body.op(pointer), pointer.as_inst())
            else {
                return None;
            };
            (self.f.memory().is_static_slot(slot) && self.f.memory().alloca_size(slot) == Some(transfer.size))
                .then_some((slot, align))
        };
        let ((source, _), (target, align)) = (whole_slot(transfer.source.0)?, whole_slot(transfer.target.0)?);
        require(source != target && body.ty(source) == body.ty(target))?;
        require(!self.ssa.memory(self.f.view()).calls_returns_twice())?;
        let (new, old) = (self.uses(target, transfer.write)?, self.uses(source, transfer.read)?);
        require(!new.is_address_seen || !old.is_address_seen)?;

        let places = || new.accesses.iter().map(|access| access.0);
        let is_overwritten = self.reach(places(), [transfer.write].into_iter())?.holds(body, transfer.write);
        let after = self.reach(places().chain([transfer.read]), old.accesses.iter().map(|access| access.0))?;
        let new_use = new.accesses.iter().fold(ModRef::empty(), |all, access| all | access.1);
        let conflicts = |&(inst, old_use): &(Inst, ModRef)| {
            let clash =
                |writer: ModRef, reader: ModRef| writer.contains(ModRef::WRITE) && reader.contains(ModRef::READ);
            // One call may be promised that its arguments are apart.
            let is_shared = places().any(|other| other == inst) && (old_use | new_use).contains(ModRef::WRITE);
            is_shared || (clash(old_use, new_use) || clash(new_use, old_use)) && after.holds(body, inst)
        };
        require(!is_overwritten && !old.accesses.iter().any(conflicts))?;

        self.ensure_alignment(crate::bulk::Aligned(source.into(), hone_ir::Align::ONE), align)?;
        if self.f.body.comes_before(target, source) {
            self.f.move_slot(source, Position::Before(target));
        }
        new.markers.iter().chain(&old.markers).for_each(|&marker| self.f.erase(marker));
        new.accesses.iter().chain(&old.accesses).for_each(|access| self.f.weaken(access.0, Keep::OTHER_PLACE));
        self.f.body.replace(target, source);
        self.erase(transfer.write, "slots merged");
        Some(())
    }

    /// `None` if the slot escapes, or has too many uses to look at.
    fn uses(&self, slot: Inst, ignored: Inst) -> Option<Uses> {
        let (body, memory) = (&*self.f.body, self.f.memory());
        let (mut uses, mut pointers, mut count): (_, SmallVec<[Inst; 8]>, _) = (Uses::default(), smallvec![slot], 0);
        let mut next = 0;
        while let Some(&pointer) = pointers.get(next) {
            next += 1;
            for used in body.uses(pointer) {
                let (user, index) = (body.user(used), body.operand_index(used));
                count += 1;
                require(self.f.within(Limit::Uses, count <= MAX_USES))?;
                match body.op(user) {
                    _ if user == ignored => {}
                    Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                        if !pointers.contains(&user) {
                            pointers.push(user);
                        }
                    }
                    Op::ICmp(_) => uses.is_address_seen = true,
                    Op::Load(access) if !access.volatile => uses.accesses.push((user, ModRef::READ)),
                    Op::Store(access) if !access.volatile && index == 1 => uses.accesses.push((user, ModRef::WRITE)),
                    _ if body.is_lifetime_marker(user) => uses.markers.push(user),
                    _ if body.intrinsic(user) == Some(Intrinsic::InvariantStart) => return None,
                    Op::Call(_) | Op::Invoke(_) => {
                        let captures = memory.argument_captures(user, index);
                        require(!captures.intersects(Captures::PROVENANCE))?;
                        uses.is_address_seen |= captures.contains(Captures::ADDRESS);
                        let allowed = self.f.module.call_effects(body, user).at(hone_ir::MemoryLocation::Arguments);
                        uses.accesses.push((user, memory.argument_access(user, index, allowed)));
                    }
                    _ => return None,
                }
            }
        }
        Some(uses)
    }

    /// What can run after any of `starts`, at least as far as the `goals` go.
    fn reach(&self, starts: impl Iterator<Item = Inst>, goals: impl Iterator<Item = Inst>) -> Option<Reach> {
        let (body, order) = (&*self.f.body, self.ssa.order());
        let last = goals.map(|goal| order.rank(body.block_of(goal))).max().unwrap_or(0);
        let (mut reach, mut pending) = (Map::<Block, Option<Inst>>::default(), SmallVec::<[Block; 16]>::new());
        for start in starts {
            let block = body.block_of(start);
            let first = reach.entry(block).or_insert_with(|| {
                pending.push(block);
                Some(start)
            });
            *first = first.map(|first| if body.comes_before(start, first) { start } else { first });
        }
        while let Some(block) = pending.pop() {
            for next in body.successors(block).filter(|&next| order.least_reachable(next) <= last) {
                pending.extend(reach.insert(next, None).is_none().then_some(next));
                require(self.f.within(Limit::MemorySteps, reach.len() <= MAX_BLOCKS))?;
            }
        }
        Some(Reach(reach))
    }
}

impl Reach {
    fn holds(&self, body: &hone_ir::Body, inst: Inst) -> bool {
        self.0.get(&body.block_of(inst)).is_some_and(|first| first.is_none_or(|first| !body.comes_before(inst, first)))
    }
}
