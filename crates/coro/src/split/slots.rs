//! Which stack slots and `byval` arguments must be in the frame, and which of them can share a field.
//!
//! ```text
//! %x = alloca i32                     %x = getelementptr i8, ptr %frame, i64 24
//! store i32 1, ptr %x                 store i32 1, ptr %x
//! <suspension>                  =>    <suspension>
//! %v = load i32, ptr %x               %v = load i32, ptr %x
//! ```

use hone_analysis::Dominators;
use hone_edit::{Function, Keep, cfg};
use hone_ir::{
    Align, Attr, AttrKind, Block, Body, CastOp, Flags, Inst, Intrinsic, MdKind, Op, Ordering, Position, Set, SyncScope,
    Type, Value,
};

use super::debug;
use super::flow::Flow;
use super::frame::Frame;
use super::lifetimes::{Event, Lifetime};
use super::shape::Shape;
use super::suspensions::is_arithmetic;
use crate::abi;
use crate::intrinsics::calls_of;

/// Sharing a field hinders later passes, which a few small slots are not worth.
const FEW_SLOTS: usize = 6;
const SMALL_SLOT_BYTES: u64 = 16;
/// Each new member of a group is compared with all the others.
const MAX_SHARING: usize = 64;

struct Slot {
    value: Value,
    size: u64,
    align: Align,
    lifetime: Lifetime,
    /// The blocks that it enters alive, if it has lifetime markers.
    alive: Option<Set<Block>>,
    is_in_frame: bool,
}

/// Slots that take turns in one field.
pub struct Group {
    members: Vec<usize>,
    pub size: u64,
    pub align: Align,
    pub is_promise: bool,
}

pub struct Slots {
    slots: Vec<Slot>,
    promise: Option<Value>,
    /// Those that stay on the stack though they are alive at a suspension, which parts their markers.
    parted: Vec<usize>,
}

/// Leaves the entry block with the static slots alone, so that each part can start with it.
pub fn gather_in_entry(f: &mut Function<'_>) {
    let loops = f.loops();
    let entry = f.body.entry();
    let runs_once = |slot: Inst| loops.loop_of(f.body.block_of(slot)).is_none() && !loops.has_irreducible_cycle();
    let is_static = |&inst: &Inst| {
        matches!(f.body.def(inst), (Op::Alloca { .. }, [count]) if f.ctx.as_u64(*count).is_some())
            && (f.body.block_of(inst) == entry || runs_once(inst))
    };
    let slots: Vec<Inst> = f.body.all_insts().filter(is_static).collect();
    slots.iter().rev().for_each(|&slot| f.move_slot(slot, Position::Start(entry)));
    let rest = f.body.insts(entry).nth(slots.len()).expect("the block has a terminator");
    cfg::split_before(f.body, rest);
}

impl Slots {
    pub fn find(f: &mut Function<'_>, shape: &Shape, flow: &Flow, spilled: &[Value]) -> Result<Slots, String> {
        let dominators = f.dominators();
        let spilled_into = slots_behind(f, spilled);
        let mut found = Slots { slots: Vec::new(), promise: shape.promise.map(Value::from), parted: Vec::new() };
        for value in f.body.args().chain(f.body.all_insts().map(Value::from)) {
            let Some((size, align)) = extent(f, value) else { continue };
            let mut lifetime = Lifetime::of(f, value, size);
            let dynamic = value.as_inst().filter(|&slot| !f.memory().is_static_slot(slot));
            if let Some(slot) = dynamic {
                mark_dynamic(f.body, &dominators, slot, &mut lifetime);
            }
            let alive = lifetime.has(Event::Start).then(|| lifetime.blocks_after(f.body, &[Event::Start]));
            let mut slot = Slot { value, size: size.unwrap_or(0).max(1), align, lifetime, alive, is_in_frame: false };
            // A debugger looks for `this` and the other parameters in their slots.
            let precedes = |&user: &Inst| dominators.available_at(f.body, user.into(), shape.begin);
            let is_parameter = slot.lifetime.has(Event::Overwrite) && slot.lifetime.users.iter().all(precedes);
            let is_shown = is_parameter && dynamic.is_none() && f.attrs().has(AttrKind::OptNone);
            let is_promise = Some(value) == found.promise;
            let is_needed = || is_shown || spilled_into.contains(&value) || slot.is_needed_later(f, flow);
            slot.is_in_frame = is_promise || !slot.must_stay(f) && is_needed();
            if slot.is_in_frame && (size.is_none() || dynamic.is_some()) {
                return Err("a dynamic stack slot cannot live across the suspension of a coroutine".into());
            }
            found.slots.push(slot);
        }
        found.add_remembered(f);
        let is_parted = |slot: &Slot| !slot.is_in_frame && slot.is_alive_at_suspension(flow);
        found.parted = (0..found.slots.len()).filter(|&index| is_parted(&found.slots[index])).collect();
        Ok(found)
    }

    /// A pass may keep an address in a private slot from one lifetime to the next, so it must not change meanwhile.
    fn add_remembered(&mut self, f: &Function<'_>) {
        loop {
            let is_private = |slot: &&Slot| slot.is_in_frame && !slot.lifetime.has(Event::Escape);
            let private: Set<Value> = self.slots.iter().filter(is_private).map(|slot| slot.value).collect();
            let is_static = |slot: &Slot| slot.value.as_inst().is_none_or(|inst| f.memory().is_static_slot(inst));
            let is_remembered = |slot: &Slot| slot.lifetime.holders.iter().any(|holder| private.contains(holder));
            let mut left = self.slots.iter_mut().filter(|slot| !slot.is_in_frame && !slot.must_stay(f));
            let Some(slot) = left.find(|slot| is_static(slot) && is_remembered(slot)) else { return };
            slot.is_in_frame = true;
        }
    }

    /// The largest slots choose first.
    pub fn groups(&self, f: &Function<'_>, shares_fields: bool) -> Vec<Group> {
        let mut order: Vec<usize> = (0..self.slots.len()).filter(|&index| self.slots[index].is_in_frame).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(self.slots[index].size));
        let is_crowded = order.len() > FEW_SLOTS;
        let mut groups = Vec::<Group>::new();
        for index in order {
            let slot = &self.slots[index];
            let is_promise = Some(slot.value) == self.promise;
            let shares = shares_fields && !is_promise && (is_crowded || slot.size > SMALL_SLOT_BYTES);
            let has_room = |group: &&mut Group| {
                !group.is_promise
                    && group.members.len() < MAX_SHARING
                    && group.members.iter().all(|&other| slot.takes_turns(f.body, &self.slots[other]))
            };
            let shared = if shares { groups.iter_mut().find(has_room) } else { None };
            match shared {
                Some(group) => {
                    group.members.push(index);
                    group.align = group.align.max(slot.align);
                }
                None => groups.push(Group { members: vec![index], size: slot.size, align: slot.align, is_promise }),
            }
        }
        groups
    }

    /// Gives the new addresses with their offsets.
    pub fn move_to_frame(
        &self,
        f: &mut Function<'_>,
        shape: &Shape,
        flow: &Flow,
        groups: &[Group],
        frame: &Frame,
    ) -> Result<Vec<(Value, u64)>, String> {
        self.parted.iter().for_each(|&index| self.slots[index].erase_markers(f));
        let mut fields = Vec::new();
        for (group, &offset) in groups.iter().zip(&frame.group_offsets) {
            for slot in group.members.iter().map(|&index| &self.slots[index]) {
                if group.members.len() > 1 {
                    slot.keep_apart(f);
                }
                slot.erase_markers(f);
                fields.push((slot.move_to(f, shape, flow, offset)?, offset));
                f.count("slots in frames");
            }
        }
        Ok(fields)
    }
}

impl Slot {
    fn must_stay(&self, f: &Function<'_>) -> bool {
        f.body.metadata(self.value, MdKind::CORO_OUTSIDE_FRAME).is_some()
    }

    fn is_alive_at_suspension(&self, flow: &Flow) -> bool {
        self.alive.as_ref().is_some_and(|blocks| blocks.iter().any(|&block| flow.is_landing[block]))
    }

    /// Whether a resumed coroutine may see what the slot held before it suspended.
    fn is_needed_later(&self, f: &Function<'_>, flow: &Flow) -> bool {
        let body = &*f.body;
        let lifetime = &self.lifetime;
        // The parts have no such argument.
        if self.value.as_arg().is_some() && lifetime.users.iter().any(|&user| flow.is_resumed[body.block_of(user)]) {
            return true;
        }
        // Without optimization, a debugger should find each variable that is in scope.
        if self.alive.is_some() && (lifetime.has(Event::Escape) || f.attrs().has(AttrKind::OptNone)) {
            return self.is_alive_at_suspension(flow);
        }
        if lifetime.blocks_after(body, &[Event::Escape]).iter().any(|&block| flow.is_landing[block]) {
            return true;
        }
        let landings = lifetime.landings_before_reads(body, flow);
        // A call that reads may write too.
        let written = || lifetime.blocks_after(body, &[Event::Read, Event::Write, Event::Overwrite]);
        !landings.is_empty() && !written().is_disjoint(&landings.into_iter().collect())
    }

    /// Whether neither slot begins its life within that of the other.
    fn takes_turns(&self, body: &Body, other: &Slot) -> bool {
        let starts_apart = |slot: &Slot, other: &Slot| {
            let Some(alive) = &other.alive else { return false };
            slot.lifetime.events(Event::Start).all(|start| !other.lifetime.is_alive_at(body, alive, start))
        };
        starts_apart(self, other) && starts_apart(other, self)
    }

    /// Type-based alias analysis would let the accesses of two slots in one field pass each other.
    fn keep_apart(&self, f: &mut Function<'_>) {
        for &user in self.lifetime.users.iter().filter(|&&user| f.body.is_placed(user)).collect::<Vec<_>>() {
            f.body.retain_metadata(user, |kind| ![MdKind::TBAA, MdKind::TBAA_STRUCT].contains(&kind));
        }
        let is_passed = |&user: &Inst| f.body.call_site(user).is_some() && f.body.intrinsic(user).is_none();
        if !self.lifetime.has(Event::Escape) && !self.lifetime.users.iter().any(is_passed) {
            return;
        }
        // Not all of its accesses are known. The fence is no instruction to a processor.
        let fence = Op::Fence(Ordering::AcqRel, SyncScope::SINGLE_THREAD);
        for &marker in self.lifetime.users.iter().filter(|&&user| f.body.is_lifetime_marker(user)).collect::<Vec<_>>() {
            f.before(marker).inst(fence, Type::VOID, Flags::NONE, &[]);
        }
    }

    fn erase_markers(&self, f: &mut Function<'_>) {
        for &user in &self.lifetime.users {
            if f.body.is_placed(user) && f.body.is_lifetime_marker(user) {
                f.erase(user);
            }
        }
    }

    /// What uses the slot before there is a frame keeps it, and its contents are copied.
    fn move_to(&self, f: &mut Function<'_>, shape: &Shape, flow: &Flow, offset: u64) -> Result<Value, String> {
        let dominators = f.dominators();
        let location = f.body.location(shape.begin);
        let field = abi::field(&mut f.at(Position::After(shape.begin)), shape.frame(), offset);
        let mut last = field.as_inst().expect("no slot starts the frame");
        let mut pending = vec![(self.value, field)];
        while let Some((old, new)) = pending.pop() {
            f.body.replace_uses_if(old, new, |body, used| dominators.available_for(body, shape.frame(), used));
            let mut early: Vec<Inst> = f.body.users(old).filter(|&user| user != shape.id).collect();
            early.dedup();
            for user in early {
                let precedes = dominators.available_at(f.body, user.into(), shape.begin);
                match f.body.op(user) {
                    Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) if precedes => {
                        let operand = |index: usize, value: Value| if index == 0 { new } else { value };
                        last = f.clone_mapped(user, Position::After(last), Keep::SAME_RUNS, operand);
                        pending.push((user.into(), last.into()));
                    }
                    op if matches!(op, Op::Phi | Op::Select) || follows(f.body, shape.begin, user) => {
                        return Err("a slot of the frame is used on paths both with and without llvm.coro.begin".into());
                    }
                    _ => {}
                }
            }
        }
        if f.body.has_uses(field) || self.value.as_inst() == shape.promise {
            f.body.replace_in_records(self.value, field);
        } else {
            debug::declare_copy(f, flow, self.value, field);
        }
        f.body.derive_name(field, self.value, ".field");
        if self.value.as_arg().is_some() || f.body.users(self.value).any(|user| user != shape.id) {
            let size = f.ctx.uint(f.layout.index_type(Type::PTR), self.size).into();
            let mut builder = f.at(Position::After(last)).with_location(location);
            let args = [field, self.value, size, Value::FALSE];
            let copy = builder.intrinsic_call(Intrinsic::Memcpy, Type::VOID, Flags::NONE, &args);
            let aligned = f.ctx.attr_set([Attr::align(self.align)]);
            f.body.set_call_attrs(copy, f.ctx.update_attrs(Default::default(), |it| *it.param_mut(0) = aligned));
        } else if let Some(slot) = self.value.as_inst().filter(|&slot| !f.body.has_uses(slot)) {
            f.erase(slot);
        }
        Ok(field)
    }
}

/// Whether an instruction that `begin` does not dominate can run after it.
fn follows(body: &Body, begin: Inst, inst: Inst) -> bool {
    let mut pending = vec![body.block_of(inst)];
    let mut seen = Set::default();
    while let Some(block) = pending.pop() {
        pending.extend(body.predecessors(block).filter(|&from| seen.insert(from)));
    }
    seen.contains(&body.block_of(begin))
}

/// The size, if it is fixed, and the alignment of a slot or a `byval` argument.
fn extent(f: &Function<'_>, value: Value) -> Option<(Option<u64>, Align)> {
    if let (Some(slot), Op::Alloca { align, .. }) = (value.as_inst(), f.body.op(value)) {
        return Some((f.memory().alloca_size(slot), align));
    }
    let attrs = f.ctx.param_attrs(f.header.attrs(), value.as_arg()?);
    let ty = attrs.ty(AttrKind::ByVal)?;
    Some((f.layout.alloc_size(ty), attrs.align().unwrap_or(f.layout.abi_align(ty))))
}

/// A dynamic slot lives from its `alloca` until the stack is restored to an earlier height.
fn mark_dynamic(body: &Body, dominators: &Dominators, slot: Inst, lifetime: &mut Lifetime) {
    lifetime.add(body, slot, Event::Start);
    for restore in calls_of(body, Intrinsic::Stackrestore) {
        if dominators.available_at(body, body.operand(restore, 0), slot) {
            lifetime.add(body, restore, Event::End);
        }
    }
}

/// What some values are computed from without going through memory. A slot among those must keep its address.
fn slots_behind(f: &Function<'_>, values: &[Value]) -> Set<Value> {
    let mut pending = values.to_vec();
    let mut seen = Set::default();
    while let Some(value) = pending.pop() {
        let Some(inst) = value.as_inst() else { continue };
        let is_pure = match f.body.op(inst) {
            Op::Phi => true,
            Op::Call(_) => !f.module.may_read(f.body, inst) && !f.module.may_write(f.body, inst),
            op => is_arithmetic(op),
        };
        if is_pure {
            pending.extend(f.body.operands(inst).iter().copied().filter(|&operand| seen.insert(operand)));
        }
    }
    seen
}
