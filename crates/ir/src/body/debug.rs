//! Debug records. They sit between instructions and are not uses, so they cannot change the code.

use std::collections::VecDeque;

use smallvec::SmallVec;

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

/// A run of records before an instruction, or at the end of a block that has no terminator yet. Passing a run on when
/// its instruction is erased costs the length of the shorter run, so erasing a whole block stays near linear.
#[derive(Clone)]
struct Run {
    owner: Value,
    records: VecDeque<RecordId>,
}

#[derive(Clone, Default)]
pub(super) struct Records {
    /// Each record with its run, until it is erased.
    slots: Vec<(DebugRecord, Option<u32>)>,
    runs: Vec<Run>,
    before: SideTable<Inst, Option<u32>>,
    trailing: SideTable<Block, Option<u32>>,
    /// May list records that were erased or no longer name the value.
    users: Map<Value, SmallVec<[RecordId; 4]>>,
}

impl Records {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    fn run_of(&mut self, owner: Value) -> &mut Option<u32> {
        match owner.as_inst() {
            Some(inst) => &mut self.before[inst],
            None => &mut self.trailing[owner.as_block().expect("an instruction or block owns a run")],
        }
    }

    /// Moves the records of `from` in front of those of `to`.
    fn prepend(&mut self, from: Value, to: Value) {
        let Some(front) = self.run_of(from).take() else { return };
        let mut kept = front;
        if let Some(back) = *self.run_of(to) {
            let front_is_longer = self.runs[front as usize].records.len() > self.runs[back as usize].records.len();
            let emptied;
            (kept, emptied) = if front_is_longer { (front, back) } else { (back, front) };
            let moved = std::mem::take(&mut self.runs[emptied as usize].records);
            for id in &moved {
                let run = &mut self.slots[id.0 as usize].1;
                *run = run.and(Some(kept));
            }
            let records = &mut self.runs[kept as usize].records;
            if front_is_longer {
                records.extend(moved);
            } else {
                moved.into_iter().rev().for_each(|id| records.push_front(id));
            }
        }
        self.runs[kept as usize].owner = to;
        *self.run_of(to) = Some(kept);
    }

    fn register_users(&mut self, id: RecordId) {
        for value in self.slots[id.0 as usize].0.all_values().filter(|value| !value.is_const()) {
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
        &self.debug.slots[id.0 as usize].0
    }

    /// The records just before an instruction, in order.
    #[inline]
    pub fn records_before(&self, inst: Inst) -> impl DoubleEndedIterator<Item = RecordId> + '_ {
        let run = self.debug.before[inst].into_iter().flat_map(|run| &self.debug.runs[run as usize].records);
        run.copied().filter(|id| self.debug.slots[id.0 as usize].1.is_some())
    }

    /// The instruction that a record precedes. `None` if it was erased or its block has no terminator yet.
    pub fn record_owner(&self, id: RecordId) -> Option<Inst> {
        self.debug.runs[self.debug.slots[id.0 as usize].1? as usize].owner.as_inst()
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
            let (record, run) = &self.debug.slots[id.0 as usize];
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
        let (id, new_run) = (RecordId(debug.slots.len() as u32), debug.runs.len() as u32);
        let run = *debug.run_of(owner).get_or_insert(new_run);
        if run == new_run {
            debug.runs.push(Run { owner, records: VecDeque::new() });
        }
        match position {
            Position::Before(_) | Position::End(_) => debug.runs[run as usize].records.push_back(id),
            Position::After(_) | Position::Start(_) => debug.runs[run as usize].records.push_front(id),
        }
        debug.slots.push((record, Some(run)));
        debug.register_users(id);
        id
    }

    pub fn update_record(&mut self, id: RecordId, update: impl FnOnce(&mut DebugRecord)) {
        update(&mut self.debug.slots[id.0 as usize].0);
        self.debug.register_users(id);
    }

    pub fn erase_record(&mut self, id: RecordId) {
        self.debug.slots[id.0 as usize].1 = None;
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
                .0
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
            for id in std::mem::take(&mut self.debug.runs[run as usize].records) {
                self.erase_record(id);
            }
        }
    }
}
