//! Keeps a place in memory in a register while a loop runs.
//!
//! ```text
//!                                        %first = load %p
//! loop { store (load %p) + 1, %p }  =>   loop { %next = (phi %first, %next) + 1 }
//!                                        store %next, %p
//! ```
//!
//! The loads go if nothing else in the loop writes the place. The stores wait for the exits if nothing else reads it
//! either, not even by unwinding, and if one of them was sure to run or no other thread can see the object.

use hone_analysis::{Direction, Location, Origin};
use hone_edit::ssa::Variable;
use hone_edit::{Limit, require};
use hone_ir::{Access, Align, Block, Inst, Intrinsic, Map, MdKind, ModRef, Op, Position, Set, Type, Value};
use smallvec::SmallVec;

use super::Mover;
use crate::speculate::can_load_at;
use crate::visibility::{is_alive_after, is_dead_on_leaving, is_writable};

/// The most stores that one place may get after a loop.
const MAX_EXITS: usize = 32;
/// How many blocks the places that are promoted in one loop may span in all, beyond a few times the loop's own.
const BASE_BLOCKS: usize = 4096;
const FREE_PLACES: usize = 8;

/// The loads and stores of a loop through one pointer.
struct Group {
    pointer: Value,
    accesses: SmallVec<[Inst; 4]>,
}

struct Plan {
    ty: Type,
    location: Location,
    /// How the place is read before the loop, if its first value is needed.
    initial: Option<Access>,
    /// How it is written after the loop, if the stores can wait until then.
    last: Option<Access>,
    /// Whether the loop is sure to write it.
    is_written: bool,
}

impl Mover<'_, '_> {
    /// Says whether anything was promoted.
    pub(super) fn promote(&mut self, certain: &Set<Inst>, has_own_exits: bool) -> bool {
        let groups = self.groups();
        if groups.is_empty() {
            return false;
        }
        let mut exits = self.loops.exits(self.f.body, self.of);
        // The frame of a suspended coroutine may be gone by the time that the exit runs.
        let suspends = |&write: &Inst| self.f.body.intrinsic(write) == Some(Intrinsic::CoroSuspend);
        if !has_own_exits
            || self.effects.writes.iter().any(suspends)
            || !self.f.within(Limit::LoopExits, exits.len() <= MAX_EXITS)
            || exits.iter().any(|&exit| self.f.body.first_insertion(exit).is_none())
        {
            exits.clear();
        }
        let (mut promoted, limit) = (0, FREE_PLACES + BASE_BLOCKS / self.blocks.len());
        for mut group in groups {
            if !self.f.within(Limit::PromotedPlaces, promoted < limit) {
                break;
            }
            if let Some(plan) = self.plan(&group, certain, &exits) {
                self.rewrite(&mut group, &plan, &exits);
                promoted += 1;
            }
        }
        promoted != 0
    }

    /// The groups that have an invariant pointer and a store.
    fn groups(&self) -> Vec<Group> {
        let (mut groups, mut numbers) = (Vec::<Group>::new(), Map::<Value, usize>::default());
        let invariant_access = |&inst: &Inst| {
            let (Op::Load(_) | Op::Store(_), &[.., pointer]) = self.f.body.def(inst) else { return None };
            (self.holds(inst) && self.is_invariant(pointer)).then_some((inst, pointer))
        };
        for (write, pointer) in self.effects.writes.iter().filter_map(invariant_access) {
            let number = *numbers.entry(pointer).or_insert(groups.len());
            if number == groups.len() {
                groups.push(Group { pointer, accesses: SmallVec::new() });
            }
            groups[number].accesses.push(write);
        }
        for (read, pointer) in
            self.effects.reads.iter().take_while(|_| !numbers.is_empty()).filter_map(invariant_access)
        {
            numbers.get(&pointer).into_iter().for_each(|&number| groups[number].accesses.push(read));
        }
        groups
    }

    fn plan(&self, group: &Group, certain: &Set<Inst>, exits: &[Block]) -> Option<Plan> {
        let body = &*self.f.body;
        let memory = self.memory();
        let first = group.accesses[0];
        let ty = memory.accessed(first)?.1;
        let mut location = self.location(first)?;
        let model = body.op(first).access()?;
        for &inst in &group.accesses {
            let (own, access) = (self.location(inst)?, body.op(inst).access()?);
            require(memory.accessed(inst)?.1 == ty && access.is_unordered())?;
            require(access == Access { align: access.align, ..model })?;
            location.tag = location.tag.filter(|_| own.tag == location.tag);
            if own.scopes != location.scopes {
                location = location.without_scopes();
            }
        }
        let is_member = |inst: Inst| match body.def(inst) {
            (Op::Load(_) | Op::Store(_), &[.., pointer]) => pointer == group.pointer,
            _ => false,
        };
        // The loads move up, where writes matter to them, and the stores move down, where reads do.
        let others_may = |insts: &[Inst], location: &Location, access: ModRef| {
            let direction = if access == ModRef::WRITE { Direction::Earlier } else { Direction::Later };
            self.any_of(insts, |inst| !is_member(inst) && memory.affects(inst, location, access, direction))
        };
        if memory.is_swift_error(group.pointer)
            || !self.f.legality().can_phi_type(ty)
            || others_may(&self.effects.writes, &location, ModRef::WRITE)
        {
            return None;
        }

        let is_store = |inst: &&Inst| matches!(body.op(**inst), Op::Store(_));
        let align_of = |&inst: &Inst| body.op(inst).access().map(|access| access.align);
        let precedes_exits = |store: &&Inst| {
            certain.contains(*store)
                || exits.iter().all(|&exit| self.dominators.dominates(body.block_of(**store), exit))
        };
        let written_align = group.accesses.iter().filter(is_store).filter(precedes_exits).filter_map(align_of).max();
        let certain_align = group.accesses.iter().filter(|inst| certain.contains(*inst)).filter_map(align_of).max();
        let readable_align = certain_align.or_else(|| {
            let align = group.accesses.iter().filter_map(align_of).min()?;
            (self.may_speculate && can_load_at(self.f, self.entry, group.pointer, ty, align)).then_some(align)
        });
        // A store that the program might not make must be one that no other thread can notice. Nor do the types and
        // scopes of accesses that never run keep other writes away from the place.
        let is_private = || {
            let Some(object) = location.only_object().filter(|&object| is_writable(self.f, object)) else {
                return false;
            };
            let untyped = location.untyped();
            let is_promised = || {
                location.extent.exact().is_some_and(|size| memory.is_dereferenceable(group.pointer, size, self.entry))
            };
            !memory.has_escaped(object, first)
                && (object.origin != Origin::Exclusive || is_promised())
                && is_alive_after(self.f, object, body.block_of(self.entry))
                && (location == untyped || !others_may(&self.effects.writes, &untyped, ModRef::WRITE))
        };
        let can_wait = !exits.is_empty()
            && !others_may(&self.effects.reads, &location, ModRef::READ)
            && !others_may(&self.effects.writes, &location, ModRef::READ)
            && !self.any_of(&self.effects.leavers, |call| !is_dead_on_leaving(self.f, memory, &location, call));
        let last_align = can_wait.then(|| written_align.or_else(|| readable_align.filter(|_| is_private()))).flatten();
        let has_loads = !group.accesses.iter().all(|inst| is_store(&inst));
        let is_written = written_align.is_some() && !exits.is_empty();
        let initial_align = if has_loads || !is_written { Some(readable_align?) } else { None };
        let with = |align: Align| Access { align, ..model };
        (has_loads || last_align.is_some()).then_some(Plan {
            ty,
            location,
            initial: initial_align.map(with),
            last: last_align.map(with),
            is_written,
        })
    }

    fn rewrite(&mut self, group: &mut Group, plan: &Plan, exits: &[Block]) {
        let (body, order) = (&*self.f.body, &self.aliases.order);
        group.accesses.sort_by(|&a, &b| {
            let by_block = order.rank(body.block_of(a)).cmp(&order.rank(body.block_of(b)));
            by_block.then_with(|| body.comes_before(b, a).cmp(&body.comes_before(a, b)))
        });
        let tag = plan.location.tag.filter(|_| plan.is_written);
        let mut variable = Variable::new(plan.ty);
        let initial =
            plan.initial.map(|access| self.f.at(Position::Before(self.entry)).load(plan.ty, group.pointer, access));
        if let Some(load) = initial {
            self.f.body.set_metadata(load, MdKind::TBAA, tag);
            self.f.body.derive_name(load, group.pointer, ".promoted");
        }
        variable
            .define(self.f.body.block_of(self.entry), initial.map_or(self.f.ctx.poison(plan.ty).into(), Value::from));
        let (stores, loads): (SmallVec<[Inst; 4]>, SmallVec<[Inst; 4]>) =
            group.accesses.iter().copied().partition(|&inst| matches!(self.f.body.op(inst), Op::Store(_)));
        stores.iter().for_each(|&store| variable.define(self.f.body.block_of(store), self.f.body.operand(store, 0)));

        // The variable may name a load, so the loads stay until it has been asked everything.
        let (mut current, mut results) = (None::<(Block, Value)>, Map::<Value, Value>::default());
        for &inst in &group.accesses {
            let block = self.f.body.block_of(inst);
            if matches!(self.f.body.op(inst), Op::Store(_)) {
                current = Some((block, self.f.body.operand(inst, 0)));
            } else {
                let known = current.filter(|known| known.0 == block).map(|known| known.1);
                let value = known.unwrap_or_else(|| variable.at_start(self.f.body, block));
                // A load that supplies another dominates it, and so has its own result by now.
                results.insert(inst.into(), results.get(&value).copied().unwrap_or(value));
            }
        }
        if let Some(access) = plan.last {
            for &exit in exits {
                let (value, position) = (variable.at_start(self.f.body, exit), self.f.body.first_insertion(exit));
                let location = self.f.body.location(stores[0]);
                let store = self.f.at(position.expect("the exit has room")).with_location(location).store(
                    value,
                    group.pointer,
                    access,
                );
                self.f.body.set_metadata(store, MdKind::TBAA, tag);
                stores[1..].iter().take(MAX_EXITS).for_each(|&other| self.f.merge_locations(store, other));
            }
            stores.iter().for_each(|&store| self.f.erase(store));
        }
        loads.iter().for_each(|&load| self.f.body.replace(load, results[&load.into()]));
        variable.phis.iter().copied().chain(initial).for_each(|inst| _ = self.f.erase_if_dead(inst));
        self.f.count(if plan.last.is_some() { "places promoted" } else { "places whose loads were promoted" });
    }
}
