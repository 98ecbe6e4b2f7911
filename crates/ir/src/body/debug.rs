//! Debug records. They sit between instructions and are not uses, so they cannot change the code.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::compact::trim;
use super::{Body, Position};
use crate::keyword::keywords;
use crate::{Block, Inst, Map, Md, Op, SideTable, Value};

keywords! {
    RecordKind {
        Value "dbg_value", Declare "dbg_declare", Assign "dbg_assign", DeclareValue "dbg_declare_value",
        Label "dbg_label",
    }
}

/// What `#dbg_assign` has beyond `#dbg_value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub id: Md,
    pub address: Value,
    pub address_expression: Md,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    pub kind: RecordKind,
    /// One value, any number in a `DIArgList`, or none for a label. A constant of type `metadata` stands for `!{}`.
    pub values: SmallVec<[Value; 2]>,
    pub is_list: bool,
    /// The `DILocalVariable` or `DILabel`.
    pub variable: Md,
    pub expression: Md,
    pub location: Md,
    pub assignment: Option<Box<Assignment>>,
}

impl DebugRecord {
    /// A record of one value.
    pub fn new(kind: RecordKind, value: Value, variable: Md, expression: Md, location: Md) -> DebugRecord {
        let values = SmallVec::from_slice(&[value]);
        DebugRecord { kind, values, is_list: false, variable, expression, location, assignment: None }
    }

    /// The values and the address of an assignment.
    pub fn all_values(&self) -> impl Iterator<Item = Value> + '_ {
        self.values.iter().copied().chain(self.assignment.as_ref().map(|assignment| assignment.address))
    }

    pub fn all_values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.assignment.as_mut().map(|assignment| &mut assignment.address))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(u32);

/// Its index plus one.
#[derive(Clone, Copy, PartialEq)]
struct RunId(NonZeroU32);

impl RunId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A run of records before an instruction, or at the end of a block that has no terminator yet. It is a list through
/// its slots. Passing a run on when its instruction is erased costs the length of the shorter run, so erasing a whole
/// block stays near linear.
#[derive(Clone, Copy)]
struct Run {
    owner: Value,
    first: RecordId,
    last: RecordId,
    len: u32,
}

#[derive(Clone)]
struct Slot {
    record: DebugRecord,
    /// `None` once the record is erased, though it stays in the list.
    run: Option<RunId>,
    prev: RecordId,
    next: RecordId,
}

/// The records of a run, erased ones too.
struct Members<'r> {
    slots: &'r [Slot],
    rest: Run,
}

impl Iterator for Members<'_> {
    type Item = RecordId;

    #[inline]
    fn next(&mut self) -> Option<RecordId> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let next = self.slots[self.rest.first.0 as usize].next;
        Some(std::mem::replace(&mut self.rest.first, next))
    }
}

impl DoubleEndedIterator for Members<'_> {
    fn next_back(&mut self) -> Option<RecordId> {
        self.rest.len = self.rest.len.checked_sub(1)?;
        let prev = self.slots[self.rest.last.0 as usize].prev;
        Some(std::mem::replace(&mut self.rest.last, prev))
    }
}

#[derive(Clone, Default)]
pub(super) struct Records {
    slots: Vec<Slot>,
    runs: Vec<Run>,
    before: SideTable<Inst, Option<RunId>>,
    trailing: SideTable<Block, Option<RunId>>,
    /// May list records that were erased or no longer name the value.
    users: Map<Value, SmallVec<[RecordId; 4]>>,
}

impl Records {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    #[inline]
    pub fn has_trailing(&self, block: Block) -> bool {
        self.trailing[block].is_some()
    }

    pub fn trim(&mut self) {
        trim(&mut self.slots);
        trim(&mut self.runs);
    }

    fn run_of(&self, owner: Value) -> Option<RunId> {
        owner.as_inst().map_or_else(|| self.trailing[owner.as_block()?], |inst| self.before[inst])
    }

    fn set_run(&mut self, owner: Value, run: Option<RunId>) {
        match owner.as_inst() {
            Some(inst) => self.before.set(inst, run),
            None => self.trailing.set(owner.as_block().expect("an instruction or block owns a run"), run),
        }
    }

    /// Links two lists, and gives the whole.
    fn join(&mut self, front: Run, back: Run) -> Run {
        self.slots[front.last.0 as usize].next = back.first;
        self.slots[back.first.0 as usize].prev = front.last;
        Run { first: front.first, len: front.len + back.len, ..back }
    }

    /// Gives the records of a run that are not erased to another, or erases them.
    fn relabel(&mut self, old: Run, new: Option<RunId>) {
        (0..old.len).fold(old.first, |id, _| {
            let slot = &mut self.slots[id.0 as usize];
            slot.run = slot.run.and(new);
            slot.next
        });
    }

    /// Moves the records of `from` in front of those of `to`.
    fn prepend(&mut self, from: Value, to: Value) {
        let Some(mut kept) = self.run_of(from) else { return };
        self.set_run(from, None);
        let mut whole = self.runs[kept.index()];
        if let Some(other) = self.run_of(to) {
            let (front, back) = (whole, self.runs[other.index()]);
            kept = if front.len > back.len { kept } else { other };
            self.relabel(if front.len > back.len { back } else { front }, Some(kept));
            whole = self.join(front, back);
        }
        self.runs[kept.index()] = Run { owner: to, ..whole };
        self.set_run(to, Some(kept));
    }

    fn register_users(&mut self, id: RecordId) {
        for value in self.slots[id.0 as usize].record.all_values().filter(|value| !value.is_const()) {
            self.users.entry(value).or_default().push(id);
        }
    }
}

impl Body {
    /// Whether the body ever had a debug record.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.debug.is_empty()
    }

    pub fn record(&self, id: RecordId) -> &DebugRecord {
        &self.debug.slots[id.0 as usize].record
    }

    /// The records just before an instruction, in order.
    #[inline]
    pub fn records_before(&self, inst: Inst) -> impl DoubleEndedIterator<Item = RecordId> + '_ {
        let (slots, none) = (&self.debug.slots[..], RecordId(0));
        let empty = Run { owner: inst.into(), first: none, last: none, len: 0 };
        let rest = self.debug.before[inst].map_or(empty, |run| self.debug.runs[run.index()]);
        Members { slots, rest }.filter(move |id| slots[id.0 as usize].run.is_some())
    }

    /// The instruction that a record precedes. `None` if it was erased or its block has no terminator yet.
    pub fn record_owner(&self, id: RecordId) -> Option<Inst> {
        self.debug.runs[self.debug.slots[id.0 as usize].run?.index()].owner.as_inst()
    }

    /// A quick test that may answer yes when [`debug_users`](Self::debug_users) is empty.
    #[inline]
    pub fn has_debug_users(&self, value: impl Into<Value>) -> bool {
        !self.debug.is_empty() && self.debug.users.contains_key(&value.into())
    }

    /// The records that name a value, each once.
    pub fn debug_users(&self, value: impl Into<Value>) -> SmallVec<[RecordId; 4]> {
        let value = value.into();
        let mut users = self.debug.users.get(&value).cloned().unwrap_or_default();
        users.retain(|id| {
            let Slot { record, run, .. } = &self.debug.slots[id.0 as usize];
            run.is_some() && record.all_values().any(|named| named == value)
        });
        users.sort_unstable();
        users.dedup();
        users
    }

    fn owner_at(&self, position: Position) -> Value {
        self.inst_at(position).map_or_else(|| self.block_at(position).into(), Value::from)
    }

    /// Adds a record. A position among the phis or before a pad means the first place after them.
    pub fn insert_record(&mut self, mut position: Position, record: DebugRecord) -> RecordId {
        if self.inst_at(position).is_some_and(|next| self.op(next) == Op::Phi || self.op(next).is_pad()) {
            position = self.first_insertion(self.block_at(position)).unwrap_or(position);
        }
        let owner = self.owner_at(position);
        let debug = &mut self.debug;
        let (id, old) = (RecordId(debug.slots.len() as u32), debug.run_of(owner));
        let run = old.unwrap_or(RunId(NonZeroU32::MIN.saturating_add(debug.runs.len() as u32)));
        debug.slots.push(Slot { record, run: Some(run), prev: id, next: id });
        let own = Run { owner, first: id, last: id, len: 1 };
        match (old.map(|_| debug.runs[run.index()]), position) {
            (Some(others), Position::Before(_) | Position::End(_)) => debug.runs[run.index()] = debug.join(others, own),
            (Some(others), _) => debug.runs[run.index()] = debug.join(own, others),
            (None, _) => {
                debug.runs.push(own);
                debug.set_run(owner, Some(run));
            }
        }
        debug.register_users(id);
        id
    }

    pub fn update_record(&mut self, id: RecordId, update: impl FnOnce(&mut DebugRecord)) {
        update(&mut self.debug.slots[id.0 as usize].record);
        self.debug.register_users(id);
    }

    pub fn erase_record(&mut self, id: RecordId) {
        self.debug.slots[id.0 as usize].run = None;
    }

    pub fn erase_all_records(&mut self) {
        self.debug = Records::default();
    }

    /// Makes the records that name `old` name `new`.
    pub fn replace_in_records(&mut self, old: Value, new: Value) {
        if self.debug.is_empty() {
            return;
        }
        let Some(mut users) = self.debug.users.remove(&old) else { return };
        for id in &users {
            self.debug.slots[id.0 as usize]
                .record
                .all_values_mut()
                .filter(|value| **value == old)
                .for_each(|value| *value = new);
        }
        if !new.is_const() {
            self.debug.users.entry(new).or_default().append(&mut users);
        }
    }

    /// Gives a newly placed instruction the records that its position follows.
    pub(super) fn adopt_records(&mut self, inst: Inst, position: Position) {
        let op = self.op(inst);
        let source = match position {
            _ if op == Op::Phi || (op.is_pad() && !op.is_terminator()) => return,
            Position::Before(next) => next.into(),
            _ if self.next(inst).is_none() && op.is_terminator() => self.block_of(inst).into(),
            Position::End(block) => block.into(),
            Position::After(_) | Position::Start(_) => return,
        };
        self.debug.prepend(source, inst.into());
    }

    /// Leaves the records of an instruction in place as it goes.
    pub(super) fn pass_records_on(&mut self, inst: Inst) {
        self.debug.prepend(inst.into(), self.owner_at(Position::After(inst)));
    }

    pub(super) fn erase_trailing_records(&mut self, block: Block) {
        if let Some(run) = self.debug.trailing[block] {
            self.debug.trailing[block] = None;
            self.debug.relabel(self.debug.runs[run.index()], None);
        }
    }
}
