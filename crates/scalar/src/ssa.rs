//! Replaces loads from many variables at once by the values that were stored, with phis where paths meet.
//!
//! Phis are first only planned. Those that no load needs never enter the function.

mod placement;

use hone_analysis::Dominators;
use hone_edit::{Function, cfg, debug};
use hone_ir::{
    Block, DebugRecord, Flags, Inst, Intrinsic, Op, Position, RecordKind, SideTable, Type, Use, Value, dwarf,
};
use smallvec::SmallVec;

struct Variable {
    alloca: Inst,
    ty: Type,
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

#[derive(Default)]
pub(crate) struct Promotion {
    variables: Vec<Variable>,
    /// For each load, store and `lifetime.start`.
    variable_of: SideTable<Inst, Option<u32>>,
    /// The reachable accesses, in the preorder of the dominator tree.
    accesses: Vec<Inst>,
    /// Sorted by the preorder of their blocks.
    phis: Vec<PlannedPhi>,
    entries: Vec<Entry>,
    loaded: SideTable<Inst, Option<Content>>,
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
        accesses.for_each(|access| self.variable_of[access] = Some(self.variables.len() as u32));
        self.variables.push(Variable {
            alloca,
            ty,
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

    /// Says whether there was anything to do.
    pub fn run(mut self, f: &mut Function) -> bool {
        if self.variables.is_empty() {
            return false;
        }
        self.loaded = SideTable::with_len(f.body.row_count());
        let dominators = f.dominators();
        let writes = self.survey(f, &dominators);
        let plan = |(block, variable)| PlannedPhi { block, variable, last_entry: None, inst: None };
        self.phis = placement::place_phis(f.body, &dominators, &self.variables, writes).into_iter().map(plan).collect();
        self.trace(f, &dominators);
        let declarations = self.take_declarations(f);
        let phis = self.create_phis(f, &dominators);
        self.rewrite(f, &declarations);
        simplify_phis(f, &dominators, phis);
        true
    }

    /// Lists the accesses, and returns each variable with each block that writes it.
    fn survey(&mut self, f: &Function, dominators: &Dominators) -> Vec<(u32, Block)> {
        let mut writes = Vec::new();
        for &block in dominators.preorder() {
            for inst in f.body.insts(block) {
                let Some(index) = self.variable_of[inst] else { continue };
                self.accesses.push(inst);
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
        }
        writes
    }

    /// Walks down the dominator tree and finds what each load reads and what enters each planned phi.
    fn trace(&mut self, f: &Function, dominators: &Dominators) {
        let initial: Vec<Content> =
            self.variables.iter().map(|variable| Content::Value(f.ctx.undef(variable.ty).into())).collect();
        let mut current = initial.clone();
        let mut phis_in = SideTable::<Block, std::ops::Range<u32>>::default();
        for (index, phi) in (0..).zip(&self.phis) {
            let range = &mut phis_in[phi.block];
            *range = if range.end == 0 { index..index + 1 } else { range.start..index + 1 };
        }
        // Each overwritten content, with the depth of the block that overwrote it.
        let mut undo: Vec<(u32, u32, Content)> = Vec::new();
        let mut accesses = self.accesses.iter().copied().peekable();
        for &block in dominators.preorder() {
            let depth = dominators.depth(block);
            while let Some((_, variable, content)) = undo.pop_if(|entry| entry.0 >= depth) {
                current[variable as usize] = content;
            }
            for phi in phis_in[block].clone() {
                let variable = self.phis[phi as usize].variable;
                undo.push((depth, variable, std::mem::replace(&mut current[variable as usize], Content::Planned(phi))));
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
                    undo.push((depth, variable, old));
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
    fn rewrite(&self, f: &mut Function, declarations: &[SmallVec<[Declaration; 1]>]) {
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
                (Op::Store(_), _) if self.variables[variable as usize].stays_in_memory => continue,
                (Op::Store(_), _) => describe(f, variable, Position::Before(inst), f.body.operand(inst, 0)),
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
    let mut is_pending = SideTable::<Inst, bool>::default();
    pending.iter().for_each(|&phi| is_pending[phi] = true);
    let ignores_zero_signs =
        f.ctx.string_attr(f.ctx[f.header.attrs()].function, "no-signed-zeros-fp-math") == Some(b"true");
    while let Some(phi) = pending.pop() {
        is_pending[phi] = false;
        if let Some(value) = only_value(f, dominators, phi) {
            let users = f.body.users(phi).filter(|&user| user != phi && user >= oldest);
            pending.extend(users.filter(|&user| !std::mem::replace(&mut is_pending[user], true)));
            f.body.replace_all_uses(phi, value);
            f.body.erase(phi);
        } else if ignores_zero_signs && f.ctx.is_float_like(f.body.ty(phi)) {
            f.body.set_flags(phi, Flags::NSZ);
        }
    }
}
