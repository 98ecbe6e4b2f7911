//! Chooses the instructions of a cut: those that changed, and as much of their context as is asked for.

use hone_analysis::{Alias, Memory, Place};
use hone_ir::{Block, Body, Inst, Intrinsic, Op, Set, Type, Value};

use super::Cutting;
use super::change::{Change, holds};

/// How far below a changed instruction its link to what the new code uses is searched.
const MAX_LINK: u32 = 6;
/// Context is added only while a cut is smaller.
const MAX_INSTRUCTIONS: usize = 48;
const MAX_USERS: usize = 32;
const MAX_GUARDS: usize = 6;
/// How many operations may lie between a value and a branch that tests it.
const MAX_TEST_DEPTH: u32 = 4;
/// How many instructions before an access are searched for others.
const MAX_HISTORY: usize = 16;
const MAX_ENTRIES: usize = 8;

/// How much context a cut has.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// Levels of operands. From 1 on, inputs also keep their attributes and metadata.
    pub depth: u32,
    /// The branches and assumptions that test its values, and the accesses shortly before its own.
    pub surroundings: bool,
    /// The users of what changed.
    pub users: bool,
    /// The phis among those operands that join branches, with the branches.
    pub joins: bool,
    /// What the analyses say of its inputs, and of which accesses are apart.
    pub facts: bool,
}

impl Context {
    pub const BARE: Context = Context { depth: 0, surroundings: false, users: false, joins: false, facts: false };
}

/// A condition, and the outcome that it has wherever the root runs.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    /// A branch or an assumption.
    pub inst: Inst,
    pub condition: Value,
    pub outcome: bool,
}

pub(super) struct Selection<'a> {
    change: &'a Change<'a>,
    pub context: Context,
    pub insts: Vec<Inst>,
    members: Set<Inst>,
    /// Those that keep their place. The others only compute, and may stand at the start of the cut.
    pub pinned: Vec<Inst>,
    pub guards: Vec<Guard>,
    /// What the changed instructions access, and whether they write it. Empty if alias analysis may not be asked.
    changed_places: Vec<(Place, bool)>,
}

impl<'a> Selection<'a> {
    pub fn new(change: &'a Change<'a>, context: Context) -> Cutting<Selection<'a>> {
        let (insts, members, pinned, guards, changed_places) = Default::default();
        let mut selection = Selection { change, context, insts, members, pinned, guards, changed_places };
        if context.facts {
            selection.changed_places = selection.find_changed_places().unwrap_or_default();
        }
        for (inst, body) in change.versions(change.changed.iter().copied()) {
            let op = body.op(inst);
            if op.is_pad() || op.is_terminator() && !matches!(op, Op::CondBr | Op::Switch | Op::Unreachable) {
                return Err("it changes an `invoke`, a pad or a `ret`");
            }
            selection.pin(inst);
        }
        selection.add_links();
        if context.users {
            selection.add_users();
        }
        if context.surroundings {
            selection.add_accesses();
        }
        selection.add_operands(0, context.depth);
        if context.surroundings {
            selection.add_guards();
        }
        selection.add_marked_slots();
        Ok(selection)
    }

    pub fn has(&self, inst: Inst) -> bool {
        self.members.contains(&inst)
    }

    fn add(&mut self, inst: Inst) {
        if self.members.insert(inst) {
            self.insts.push(inst);
        }
    }

    fn pin(&mut self, inst: Inst) {
        self.add(inst);
        if !self.pinned.contains(&inst) {
            self.pinned.push(inst);
        }
    }

    /// Adds a branch that lies within the cut, with its condition.
    pub fn add_branch(&mut self, branch: Inst) {
        let condition = self.change.before.operand(branch, 0).as_inst();
        self.add(branch);
        if let Some(condition) = condition.filter(|&condition| !self.has(condition) && self.only_computes(condition)) {
            self.add(condition);
        }
    }

    fn memory(&self) -> Memory<'a> {
        let rewrite = self.change.rewrite;
        Memory::new(rewrite.module, &rewrite.module[rewrite.id], rewrite.before)
    }

    /// Whether an instruction of the first body gives the same wherever it stands.
    fn only_computes(&self, inst: Inst) -> bool {
        let (module, body) = (self.change.rewrite.module, self.change.before);
        match body.op(inst) {
            Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze | Op::Gep(_) => true,
            Op::Cast(_) | Op::ShuffleVector(_) | Op::ExtractElement | Op::InsertElement => true,
            Op::ExtractValue(_) | Op::InsertValue(_) => true,
            Op::Alloca { .. } => self.memory().is_static_slot(inst),
            Op::Call(_) => {
                body.intrinsic(inst).is_some() && !module.may_read(body, inst) && !module.has_side_effects(body, inst)
            }
            _ => false,
        }
    }

    /// The operands of some instructions in both bodies, with the value that replaces the root.
    fn operands_of(&self, insts: &[Inst]) -> Vec<Value> {
        let operands = self.change.versions(insts.iter().copied()).flat_map(|(inst, body)| body.operands(inst));
        let result = insts.contains(&self.change.rewrite.root).then_some(self.change.rewrite.value);
        operands.copied().chain(result).filter(|value| value.row().is_some()).collect()
    }

    /// Adds what lies between the changed instructions and the values that the second body uses instead.
    fn add_links(&mut self) {
        let change = self.change;
        let mut ends: Set<Value> = change.changed.iter().map(|&inst| change.successor(inst.into())).collect();
        for &inst in change.changed.iter().filter(|&&inst| holds(change.after, inst)) {
            let old = if holds(change.before, inst) { change.before.operands(inst) } else { &[] };
            ends.extend(change.after.operands(inst).iter().filter(|operand| !old.contains(operand)));
        }
        ends.retain(|value| value.row().is_some());
        for &inst in change.changed.iter().filter(|&&inst| holds(change.before, inst)) {
            for &operand in change.before.operands(inst) {
                self.add_link(operand, &ends, MAX_LINK);
            }
        }
    }

    fn add_link(&mut self, value: Value, ends: &Set<Value>, depth: u32) -> bool {
        if ends.contains(&value) {
            return true;
        }
        let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return false };
        if !self.only_computes(inst) {
            let is_repeated = !self.has(inst) && self.is_repeated(inst);
            if is_repeated {
                self.pin(inst);
                for &operand in self.change.before.operands(inst) {
                    self.add_link(operand, ends, depth - 1);
                }
            }
            return self.has(inst);
        }
        let operands = self.change.before.operands(inst);
        let links = operands.iter().filter(|&&operand| self.add_link(operand, ends, depth - 1)).count();
        if links > 0 {
            self.add(inst);
        }
        links > 0
    }

    /// Whether it is a load or a phi for which a new one may stand.
    fn is_repeated(&self, inst: Inst) -> bool {
        let Change { before, after, changed, .. } = self.change;
        let mut created = changed.iter().copied().filter(|&other| !holds(before, other));
        match before.op(inst) {
            Op::Load(_) => before.only_user(inst).is_some() && created.any(|new| matches!(after.op(new), Op::Load(_))),
            Op::Phi => created.any(|new| after.op(new) == Op::Phi && after.block_of(new) == before.block_of(inst)),
            _ => false,
        }
    }

    /// Adds levels of operands below the instructions from number `first` on.
    fn add_operands(&mut self, mut first: usize, depth: u32) {
        for _ in 0..depth {
            let operands = self.operands_of(&self.insts[first..]);
            first = self.insts.len();
            for inst in operands.into_iter().filter_map(Value::as_inst) {
                if self.has(inst) || self.insts.len() >= MAX_INSTRUCTIONS {
                    continue;
                }
                if self.only_computes(inst) {
                    self.add(inst);
                } else if self.context.joins && self.is_join(inst) {
                    self.pin(inst);
                }
            }
        }
    }

    /// Whether it is a small phi that carries nothing round a loop.
    fn is_join(&self, inst: Inst) -> bool {
        let (body, dominators) = (self.change.before, self.change.dominators);
        let is_forward = |&from: &Block| !dominators.dominates(body.block_of(inst), from);
        body.op(inst) == Op::Phi
            && body.operands(inst).len() <= MAX_ENTRIES
            && body.incoming_blocks(inst).iter().all(is_forward)
    }

    /// A fold may count on what the users of a value do not look at. A phi may also be part of a web that nothing uses,
    /// or have a twin.
    fn add_users(&mut self) {
        let Change { before: body, dominators, rewrite, .. } = *self.change;
        let is_phi = body.op(rewrite.root) == Op::Phi;
        let mut pending: Vec<Inst> = self.change.changed.iter().copied().filter(|&inst| holds(body, inst)).collect();
        while let Some(inst) = pending.pop() {
            for user in body.users(inst).take(MAX_USERS) {
                let is_plain = self.only_computes(user) || matches!(body.op(user), Op::Phi | Op::Store(_));
                if is_plain && dominators.is_reachable(body.block_of(user)) && self.insts.len() < MAX_INSTRUCTIONS {
                    let is_unused = is_phi && body.ctx().is_poison(rewrite.value);
                    pending.extend((is_unused && !self.pinned.contains(&user)).then_some(user));
                    self.pin(user);
                }
            }
        }
        let is_twin = |&other: &Inst| is_phi && holds(body, other) && body.op(other) == Op::Phi;
        rewrite.value.as_inst().into_iter().filter(is_twin).for_each(|twin| self.pin(twin));
    }

    /// Adds the accesses from the nearest ones of the root's object up to the root.
    fn add_accesses(&mut self) {
        let (body, root, memory) = (self.change.before, self.change.rewrite.root, self.memory());
        let pointer = |inst: Inst| match body.def(inst) {
            (Op::Load(access) | Op::Store(access), &[.., pointer]) if access.is_simple() => Some(pointer),
            (_, &[pointer, ..]) if body.intrinsic(inst) == Some(Intrinsic::Memset) => Some(pointer),
            _ => None,
        };
        let Some(base) = pointer(root).map(|pointer| memory.strip_offset(pointer).0) else { return };
        let is_same = |other: Value| other == base || memory.is_same_computation(other, base);
        let is_near = |inst: Inst| pointer(inst).is_some_and(|pointer| is_same(memory.strip_offset(pointer).0));
        let history: Vec<Inst> = body.history(root).take(MAX_HISTORY).take_while(|&inst| inst != root).collect();
        let is_source = |&inst: &Inst| {
            let overlaps = |(a, b)| memory.alias(a, b) != Alias::No;
            is_near(inst) && memory.place(inst).zip(memory.place(root)).is_none_or(overlaps)
        };
        let Some(last) = history.iter().position(is_source) else { return };
        for &inst in &history[..=last] {
            if pointer(inst).is_some() && (inst == history[last] || !self.is_apart(inst)) {
                self.pin(inst);
            }
        }
    }

    /// Whether alias analysis may be asked, and says that an instruction is no matter to the accesses that changed.
    pub fn is_apart(&self, inst: Inst) -> bool {
        let memory = self.memory();
        let is_apart_from = |&(place, writes): &(Place, bool)| {
            if writes {
                memory.place(inst).is_some_and(|other| memory.alias(place, other) == Alias::No)
            } else {
                !memory.may_clobber(inst, place)
            }
        };
        !self.changed_places.is_empty() && self.changed_places.iter().all(is_apart_from)
    }

    /// `None` if one has no place, or the second body accesses another. Alias analysis knows only the first body.
    fn find_changed_places(&self) -> Option<Vec<(Place, bool)>> {
        let Change { rewrite, before, after, changed, .. } = self.change;
        let module = rewrite.module;
        let accesses = |body: &Body| -> Option<Vec<(Place, bool)>> {
            let memory = Memory::new(module, &module[rewrite.id], body);
            let is_access =
                |&inst: &Inst| holds(body, inst) && (module.may_read(body, inst) || module.may_write(body, inst));
            let insts = changed.iter().copied().filter(is_access);
            insts.map(|inst| Some((memory.place(inst)?, module.may_write(body, inst)))).collect()
        };
        let (old, new) = (accesses(before)?, accesses(after)?);
        let is_old = |&(place, writes): &(Place, bool)| {
            old.iter().any(|&(was, wrote)| was.pointer == place.pointer && was.size == place.size && wrote == writes)
        };
        new.iter().all(is_old).then_some(old)
    }

    fn add_guards(&mut self) {
        let body = self.change.before;
        let mut values = self.operands_of(&self.insts);
        let mut seen = Set::default();
        values.retain(|&value| value.as_inst().is_none_or(|inst| holds(body, inst)) && seen.insert(value));
        let first = self.insts.len();
        for value in values {
            self.add_guards_above(value, MAX_TEST_DEPTH);
        }
        self.add_operands(first, 1);
    }

    /// Searches the users of a value for guards, and adds the way to them. Says whether there is one.
    fn add_guards_above(&mut self, value: Value, depth: u32) -> bool {
        let (body, mut is_tested) = (self.change.before, false);
        for user in body.users(value).take(MAX_USERS) {
            if self.change.changed.contains(&user) {
                continue;
            }
            if let Some(guard) = self.as_guard(user, value) {
                let is_known = self.guards.iter().any(|known| known.inst == user);
                let has_room = self.guards.len() < MAX_GUARDS;
                self.guards.extend((!is_known && has_room).then_some(guard));
                is_tested |= is_known || has_room;
            } else if depth > 0 && self.only_computes(user) && self.add_guards_above(user.into(), depth - 1) {
                self.add(user);
                is_tested = true;
            }
        }
        is_tested
    }

    fn as_guard(&self, inst: Inst, condition: Value) -> Option<Guard> {
        let (body, dominators, root) = (self.change.before, self.change.dominators, self.change.rewrite.root);
        let (from, here) = (body.block_of(inst), body.block_of(root));
        if body.ty(condition) != Type::I1 || !dominators.is_reachable(from) {
            return None;
        }
        if body.intrinsic(inst) == Some(Intrinsic::Assume) && body.operand(inst, 0) == condition {
            let has_run = if from == here { body.comes_before(inst, root) } else { dominators.dominates(from, here) };
            return has_run.then_some(Guard { inst, condition, outcome: true });
        }
        let (_, if_true, if_false) = body.as_cond_br(inst)?;
        let taken = [if_true, if_false].into_iter().find(|&to| dominators.edge_dominates(body, from, to, here))?;
        Some(Guard { inst, condition, outcome: taken == if_true })
    }

    /// A lifetime marker takes only a stack slot.
    fn add_marked_slots(&mut self) {
        let versions = self.change.versions(self.insts.iter().copied());
        let markers = versions.filter(|&(inst, body)| body.is_lifetime_marker(inst));
        let slots: Vec<Inst> = markers.filter_map(|(inst, body)| body.operand(inst, 0).as_inst()).collect();
        slots.into_iter().for_each(|slot| self.add(slot));
    }
}
