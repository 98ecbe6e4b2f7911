//! Replaces loads from many variables at once by the values that were stored, with phis where paths meet.
//!
//! Phis are first only planned. Those that no load needs never enter the function. A round of few accesses
//! looks only at these, so a long chain of slots that free each other takes linear time.

mod placement;

use std::ops::Range;

use hone_analysis::Dominators;
use hone_edit::{Function, Limit, cfg, debug};
use hone_ir::{
    Block, DebugRecord, Flags, Handle, Inst, Intrinsic, Op, Position, RecordKind, SideTable, Type, Use, Value, dwarf,
};
use smallvec::SmallVec;

/// A round is sparse if the function has this many times more instructions than the round has accesses.
const SPARSE_RATIO: usize = 16;
/// How many operands of a load's user are searched for slots that the load's value may free.
const MAX_FREED_OPERANDS: usize = 3;

struct Variable {
    alloca: Inst,
    ty: Type,
    access_count: usize,
    /// Its phis are over the budget, so it is left as it is.
    is_too_costly: bool,
    /// Others read the memory too, so the stores stay.
    stays_in_memory: bool,
    /// Whether some block reads it before writing it.
    crosses_blocks: bool,
    last_written_in: Option<Block>,
    /// The block that is first to access it, while that begins with a write and dominates every other access.
    scope: Option<Block>,
}

/// What a variable holds at some point.
#[derive(Clone, Copy)]
enum Content {
    Value(Value),
    Planned(u32),
}

struct PlannedPhi {
    block: Block,
    variable: u32,
    /// The latest entry in the list of all entries.
    last_entry: Option<u32>,
    inst: Option<Inst>,
}

struct Entry {
    content: Content,
    from: Block,
    previous: Option<u32>,
}

/// It serves for one round after another, as long as no block becomes unreachable.
#[derive(Default)]
pub(crate) struct Promotion {
    variables: Vec<Variable>,
    /// For each load, store and `lifetime.start`.
    variable_of: SideTable<Inst, Option<u32>>,
    /// After the survey, only the reachable ones, in the preorder of the dominator tree.
    accesses: Vec<Inst>,
    placement: placement::Placement,
    /// Sorted by the preorder of their blocks.
    phis: Vec<PlannedPhi>,
    phis_in: SideTable<Block, Range<u32>>,
    entries: Vec<Entry>,
    loaded: SideTable<Inst, Option<Content>>,
    /// If it is kept, what was stored in the promoted slots or used together with their values.
    pub freed: Option<Vec<Value>>,
}

/// Whether the use only feeds a fact to `llvm.assume`.
pub(crate) fn is_assumption(f: &Function, used: Use) -> bool {
    f.body.intrinsic(f.body.user(used)) == Some(Intrinsic::Assume)
}

/// Turns the operand bundle that holds the use into one that says nothing.
pub(crate) fn drop_assumption(f: &mut Function, used: Use) {
    let (assume, ignore) = (f.body.user(used), f.ctx.symbol("ignore"));
    let mut place = f.body.operand_index(used) as i64 - 1;
    f.body.replace_use(used, f.ctx.poison(f.body.ty(f.body.used_value(used))));
    f.body.update_call_site(assume, |site| {
        for bundle in &mut site.bundles {
            if (0..bundle.len.into()).contains(&place) {
                bundle.tag = ignore;
            }
            place -= i64::from(bundle.len);
        }
    });
}

/// Whether all writes of a slot lie in the entry block, so that its value needs no phi.
fn is_set_on_entry(f: &Function, alloca: Inst) -> bool {
    let body = &*f.body;
    let is_write =
        |&user: &Inst| matches!(body.op(user), Op::Store(_)) || body.intrinsic(user) == Some(Intrinsic::LifetimeStart);
    body.users(alloca).filter(is_write).all(|write| body.block_of(write) == body.entry())
}

impl Promotion {
    fn add_variable(&mut self, alloca: Inst, ty: Type, stays_in_memory: bool, accesses: impl Iterator<Item = Inst>) {
        let earlier = self.accesses.len();
        for access in accesses {
            self.variable_of[access] = Some(self.variables.len() as u32);
            self.accesses.push(access);
        }
        self.variables.push(Variable {
            alloca,
            ty,
            access_count: self.accesses.len() - earlier,
            is_too_costly: false,
            stays_in_memory,
            crosses_blocks: false,
            last_written_in: None,
            scope: None,
        });
    }

    /// Takes on a stack slot if all its loads and stores are of one type and nothing else needs its address.
    pub fn add_slot(&mut self, f: &Function, alloca: Inst) -> bool {
        let body = &*f.body;
        let mut common = None;
        for used in body.uses(alloca) {
            let user = body.user(used);
            let ty = match body.def(user) {
                (Op::Load(access), _) if !access.volatile => body.ty(user),
                (Op::Store(access), &[value, _]) if !access.volatile && value != alloca => body.ty(value),
                _ if body.is_lifetime_marker(user) => {
                    continue;
                }
                _ if is_assumption(f, used) => continue,
                _ => return false,
            };
            if *common.get_or_insert(ty) != ty {
                return false;
            }
        }
        if common.is_some_and(|ty| !f.legality().can_phi_type(ty)) && !is_set_on_entry(f, alloca) {
            return false;
        }
        let is_access = |&user: &Inst| body.intrinsic(user).is_none_or(|marker| marker == Intrinsic::LifetimeStart);
        self.add_variable(alloca, common.unwrap_or(Type::I8), false, body.users(alloca).filter(is_access));
        true
    }

    /// Takes on the loads and stores, all of one type, of a part of a slot that nothing else writes.
    pub fn add_part(&mut self, alloca: Inst, ty: Type, accesses: impl Iterator<Item = Inst>) {
        self.add_variable(alloca, ty, true, accesses);
    }

    /// Promotes what was taken on, and says whether there was any.
    pub fn run(&mut self, f: &mut Function) -> bool {
        if self.variables.is_empty() {
            return false;
        }
        if self.loaded.is_unused() {
            self.loaded = SideTable::with_len(f.body.row_count());
        }
        let (dominators, is_sparse) = (f.dominators(), self.accesses.len() * SPARSE_RATIO < f.body.inst_count());
        self.order_accesses(f, &dominators, is_sparse);
        let writes = self.survey(f, &dominators);
        let plan = |(block, variable)| PlannedPhi { block, variable, last_entry: None, inst: None };
        let places = self.placement.place_phis(f.body, &dominators, &mut self.variables, writes);
        self.phis = places.into_iter().map(plan).collect();
        let has_work = self.drop_costly_variables(f);
        if is_sparse {
            self.trace(f, &dominators, &self.involved_blocks(f, &dominators));
        } else {
            self.trace(f, &dominators, dominators.preorder());
        }
        let declarations = self.take_declarations(f);
        let phis = self.create_phis(f, &dominators);
        self.rewrite(f, &declarations);
        simplify_phis(f, &dominators, phis);
        self.phis.iter().for_each(|phi| self.phis_in[phi.block] = 0..0);
        self.variables.clear();
        self.accesses.clear();
        self.entries.clear();
        has_work
    }

    fn order_accesses(&mut self, f: &Function, dominators: &Dominators, is_sparse: bool) {
        let body = &*f.body;
        if is_sparse {
            self.accesses.retain(|&inst| dominators.is_reachable(body.block_of(inst)));
            let place = |inst: Inst| dominators.preorder_index(body.block_of(inst));
            self.accesses.sort_unstable_by(|&a, &b| {
                place(a).cmp(&place(b)).then_with(|| body.comes_before(b, a).cmp(&body.comes_before(a, b)))
            });
        } else {
            self.accesses.clear();
            for &block in dominators.preorder() {
                self.accesses.extend(body.insts(block).filter(|&inst| self.variable_of[inst].is_some()));
            }
        }
    }

    /// Returns each variable with each block that writes it.
    fn survey(&mut self, f: &Function, dominators: &Dominators) -> Vec<(u32, Block)> {
        let mut writes = Vec::new();
        for &inst in &self.accesses {
            let (index, block) = (self.variable_of[inst].expect("an access has a variable"), f.body.block_of(inst));
            let variable = &mut self.variables[index as usize];
            if variable.last_written_in == Some(block) {
                continue;
            }
            let is_first = variable.last_written_in.is_none() && !variable.crosses_blocks;
            variable.scope = variable.scope.filter(|&scope| dominators.dominates(scope, block));
            if matches!(f.body.op(inst), Op::Load(_)) {
                variable.crosses_blocks = true;
            } else {
                variable.last_written_in = Some(block);
                variable.scope = variable.scope.or(is_first.then_some(block));
                writes.push((index, block));
            }
        }
        writes
    }

    /// Leaves their accesses and their slots alone. Says whether there are other variables.
    fn drop_costly_variables(&mut self, f: &Function) -> bool {
        let mut count = 0;
        for variable in self.variables.iter_mut().filter(|variable| variable.is_too_costly) {
            f.reach(Limit::PhiEntries);
            variable.stays_in_memory = true;
            count += 1;
        }
        if count > 0 {
            self.accesses.retain(|&inst| {
                self.variable_of[inst].take_if(|index| self.variables[*index as usize].is_too_costly).is_none()
            });
        }
        count < self.variables.len()
    }

    /// The blocks that have an access, a planned phi or an edge to one, in preorder.
    fn involved_blocks(&self, f: &Function, dominators: &Dominators) -> Vec<Block> {
        let mut blocks: Vec<Block> = self.accesses.iter().map(|&inst| f.body.block_of(inst)).collect();
        for phis in self.phis.chunk_by(|a, b| a.block == b.block) {
            blocks.push(phis[0].block);
            blocks.extend(f.body.predecessors(phis[0].block).filter(|&from| dominators.is_reachable(from)));
        }
        blocks.sort_unstable_by_key(|&block| dominators.preorder_index(block));
        blocks.dedup();
        blocks
    }

    /// Walks down the dominator tree and finds what each load reads and what enters each planned phi.
    fn trace(&mut self, f: &Function, dominators: &Dominators, blocks: &[Block]) {
        let initial: Vec<Content> =
            self.variables.iter().map(|variable| Content::Value(f.ctx.undef(variable.ty).into())).collect();
        let mut current = initial.clone();
        for (index, phi) in (0..).zip(&self.phis) {
            let range = &mut self.phis_in[phi.block];
            *range = if range.end == 0 { index..index + 1 } else { range.start..index + 1 };
        }
        // Each overwritten content, with the block that overwrote it.
        let mut undo: Vec<(Block, u32, Content)> = Vec::new();
        let mut accesses = self.accesses.iter().copied().peekable();
        let phis_in = &self.phis_in;
        for &block in blocks {
            while let Some((_, variable, content)) = undo.pop_if(|entry| !dominators.dominates(entry.0, block)) {
                current[variable as usize] = content;
            }
            for phi in phis_in[block].clone() {
                let variable = self.phis[phi as usize].variable;
                undo.push((block, variable, std::mem::replace(&mut current[variable as usize], Content::Planned(phi))));
            }
            while let Some(inst) = accesses.next_if(|&inst| f.body.block_of(inst) == block) {
                let variable = self.variable_of[inst].expect("an access has a variable");
                let content = match f.body.def(inst) {
                    (Op::Load(_), _) => {
                        self.loaded[inst] = Some(current[variable as usize]);
                        continue;
                    }
                    (Op::Store(_), &[value, _]) => {
                        value.as_inst().and_then(|load| self.loaded[load]).unwrap_or(Content::Value(value))
                    }
                    _ => initial[variable as usize],
                };
                let old = std::mem::replace(&mut current[variable as usize], content);
                if self.variables[variable as usize].crosses_blocks {
                    undo.push((block, variable, old));
                }
            }
            if self.phis.is_empty() {
                continue;
            }
            for phi in f.body.successors(block).flat_map(|successor| phis_in[successor].clone()) {
                let phi = &mut self.phis[phi as usize];
                let previous = phi.last_entry.replace(self.entries.len() as u32);
                self.entries.push(Entry { content: current[phi.variable as usize], from: block, previous });
            }
        }
    }

    /// Erases the debug declarations of the slots, and returns for each variable the records that a write must leave.
    fn take_declarations(&self, f: &mut Function) -> Vec<SmallVec<[Declaration; 1]>> {
        if !f.body.has_records() {
            return Vec::new();
        }
        let mut take = |variable: &Variable| {
            let mut found = SmallVec::new();
            for id in f.body.debug_users(variable.alloca).into_iter().filter(|_| !variable.stays_in_memory) {
                match f.body.record(id).kind {
                    RecordKind::Declare => {
                        found.push(Declaration::new(f, f.body.record(id), variable.ty));
                        f.body.erase_record(id);
                    }
                    RecordKind::Assign => {
                        f.body.update_record(id, |record| (record.kind, record.assignment) = (RecordKind::Value, None))
                    }
                    _ => {}
                }
            }
            found
        };
        self.variables.iter().map(&mut take).collect()
    }

    fn value_of(&mut self, f: &mut Function, content: Content, unfilled: &mut Vec<u32>) -> Value {
        let index = match content {
            Content::Value(value) => return value,
            Content::Planned(index) => index,
        };
        let phi = &mut self.phis[index as usize];
        let variable = &self.variables[phi.variable as usize];
        let inst = phi.inst.get_or_insert_with(|| {
            let inst = cfg::new_phi(f.body, phi.block, variable.ty, []);
            f.body.derive_name(inst, variable.alloca, ".phi");
            unfilled.push(index);
            inst
        });
        (*inst).into()
    }

    /// Gives each load's uses their value, and makes the phis that this takes.
    fn create_phis(&mut self, f: &mut Function, dominators: &Dominators) -> Vec<Inst> {
        let (mut unfilled, mut created) = (Vec::new(), Vec::new());
        for index in 0..self.accesses.len() {
            let load = self.accesses[index];
            if let Some(content) = self.loaded[load].filter(|_| f.body.has_uses(load)) {
                let value = self.value_of(f, content, &mut unfilled);
                if let Some(freed) = &mut self.freed {
                    // The index of an address, the condition of a select or the length of a copy may become known.
                    freed.extend(
                        f.body.users(load).flat_map(|user| f.body.operands(user).iter().take(MAX_FREED_OPERANDS)),
                    );
                }
                f.body.replace_all_uses(load, value);
            }
        }
        let mut entries = SmallVec::<[(Value, Block); 8]>::new();
        while let Some(index) = unfilled.pop() {
            let PlannedPhi { block, mut last_entry, inst, .. } = self.phis[index as usize];
            let phi = inst.expect("the phi was made");
            let poison = f.ctx.poison(f.body.ty(phi)).into();
            entries.extend(
                f.body.predecessors(block).filter(|&from| !dominators.is_reachable(from)).map(|from| (poison, from)),
            );
            while let Some(&Entry { content, from, previous }) = last_entry.map(|entry| &self.entries[entry as usize]) {
                entries.push((self.value_of(f, content, &mut unfilled), from));
                last_entry = previous;
            }
            entries.drain(..).rev().for_each(|(value, from)| f.body.add_incoming(phi, value, from));
            created.push(phi);
        }
        created
    }

    /// Erases the accesses and the slots.
    fn rewrite(&mut self, f: &mut Function, declarations: &[SmallVec<[Declaration; 1]>]) {
        let describe = |f: &mut Function, variable: u32, position: Position, value: Value| {
            declarations
                .get(variable as usize)
                .into_iter()
                .flatten()
                .for_each(|declared| declared.describe(f, position, value));
        };
        for phi in &self.phis {
            phi.inst.inspect(|&inst| describe(f, phi.variable, Position::Start(phi.block), inst.into()));
        }
        for &inst in &self.accesses {
            let variable = self.variable_of[inst].expect("an access has a variable");
            match (f.body.op(inst), self.loaded[inst]) {
                (Op::Store(_), _) if self.variables[variable as usize].stays_in_memory => {
                    self.variable_of[inst] = None;
                    continue;
                }
                (Op::Store(_), _) => {
                    let stored = f.body.operand(inst, 0);
                    describe(f, variable, Position::Before(inst), stored);
                    self.freed.iter_mut().for_each(|freed| freed.push(stored));
                }
                (_, Some(Content::Value(value))) => f.body.replace_in_records(inst.into(), value),
                _ => {}
            }
            f.body.erase(inst);
        }
        for variable in self.variables.iter().filter(|variable| !variable.stays_in_memory) {
            while let Some(used) = { f.body.uses(variable.alloca).next() } {
                let user = f.body.user(used);
                if is_assumption(f, used) {
                    drop_assumption(f, used);
                } else {
                    cfg::abandon_uses(f.body, user);
                    f.body.erase(user);
                }
            }
            f.body.erase(variable.alloca);
            f.count("slots promoted");
        }
    }
}

/// A source variable that lived in a slot.
struct Declaration {
    record: DebugRecord,
    /// Whether a value of the slot's type is all of what the record describes.
    is_covered: bool,
}

impl Declaration {
    fn new(f: &Function, declared: &DebugRecord, ty: Type) -> Declaration {
        let fits = || {
            debug::described_bits(f.ctx, declared)
                .is_none_or(|bits| f.layout.alloc_size(ty).is_none_or(|size| bits.div_ceil(8) <= size))
        };
        let elements = f.ctx.expression_elements(declared.expression);
        let is_covered =
            elements[..] == [dwarf::OP_DEREF] || matches!(elements[..], [] | [dwarf::OP_FRAGMENT, _, _]) && fits();
        let location = debug::lineless(f.ctx, declared.location);
        Declaration { record: DebugRecord { kind: RecordKind::Value, location, ..declared.clone() }, is_covered }
    }

    fn describe(&self, f: &mut Function, position: Position, value: Value) {
        let mut record = self.record.clone();
        record.values[0] = if self.is_covered { value } else { f.ctx.poison(f.body.ty(value)).into() };
        if f.body.first_insertion(f.body.block_at(position)).is_some() {
            f.body.insert_record(position, record);
        }
    }
}

/// The one value that a phi can be taken to have.
fn only_value(f: &Function, dominators: &Dominators, phi: Inst) -> Option<Value> {
    let operands = || f.body.operands(phi).iter().copied().filter(|&value| value != phi);
    let mut defined = operands().filter(|&value| !f.ctx.is_undef_or_poison(value));
    let Some(first) = defined.next() else { return Some(f.ctx.undef(f.body.ty(phi)).into()) };
    (defined.all(|value| value == first)
        && dominators.available_in(f.body, first, f.body.block_of(phi))
        && (!operands().any(|value| f.ctx.is_undef(value)) || f.facts().is_not_poison(first)))
    .then_some(first)
}

fn simplify_phis(f: &mut Function, dominators: &Dominators, mut pending: Vec<Inst>) {
    let Some(oldest) = pending.iter().copied().min() else { return };
    // No other instruction is as new as these phis.
    let place = |phi: Inst| phi.index() - oldest.index();
    let mut is_pending = vec![true; f.body.row_count() - oldest.index()];
    let ignores_zero_signs =
        f.ctx.string_attr(f.ctx[f.header.attrs()].function, "no-signed-zeros-fp-math") == Some(b"true");
    while let Some(phi) = pending.pop() {
        is_pending[place(phi)] = false;
        if let Some(value) = only_value(f, dominators, phi) {
            let users = f.body.users(phi).filter(|&user| user != phi && user >= oldest);
            pending.extend(users.filter(|&user| !std::mem::replace(&mut is_pending[place(user)], true)));
            f.body.replace_all_uses(phi, value);
            f.body.erase(phi);
        } else if ignores_zero_signs && f.ctx.is_float_like(f.body.ty(phi)) {
            f.body.set_flags(phi, Flags::NSZ);
        }
    }
}
