//! An index of the branches and assumptions that test each value.

use std::sync::Arc;

use hone_ir::{Block, Body, Inst, Intrinsic, Op, SideTable, Value};

use super::conditions::{Inquiry, each_subject};
use super::lattice::Lattice;
use crate::conditions::inputs;
use crate::{Dominators, require};

/// How many tests of one value are looked at.
const MAX_TESTS: usize = 32;
/// How deep below a switch its cases count.
const MAX_SWITCH_DISTANCE: u32 = 16;

/// A test that has been passed on the way to some place.
#[derive(Clone, Copy)]
pub enum Guard {
    Condition(Value, bool),
    Case(Inst, Block),
}

/// What the dominator tree says of a block. A block that is not in the tree has the default.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Its number in preorder.
    number: Option<u32>,
    /// How many blocks it dominates, which are numbered from it on. Zero once it is disturbed.
    dominated: u32,
    /// Its immediate dominator, if it is always first entered from there.
    entrance: Option<Block>,
}

/// It stays true when edges are removed. Whoever leads edges around a block says so with [`Guards::disturb`].
pub struct Guards {
    pub dominators: Arc<Dominators>,
    /// For each row, one more than the index of its latest entry.
    heads: Vec<u32>,
    /// A terminator or an assumption, and the link to the entry before.
    entries: Vec<(Inst, u32)>,
    places: SideTable<Block, Place>,
}

impl Guards {
    /// `compared` hears of each test, with a value that it bounds and the bound.
    pub fn new(body: &Body, dominators: Arc<Dominators>, mut compared: impl FnMut(Inst, Value, Value)) -> Guards {
        let mut heads = vec![0; body.row_count()];
        let mut entries = Vec::<(Inst, u32)>::with_capacity(body.block_count());
        let mut places = SideTable::with_len(body.block_bound());
        let has_assumptions = body.may_call(Intrinsic::Assume) || body.may_call(Intrinsic::Guard);
        for (&block, number) in dominators.preorder().iter().zip(0..) {
            let is_entrance = |&above: &Block| {
                body.has_one_use(block)
                    || body.predecessors(block).all(|from| from == above || dominators.dominates(block, from))
            };
            let dominated = dominators.subtree(block).len() as u32;
            let entrance = dominators.immediate(block).filter(is_entrance);
            places[block] = Place { number: Some(number), dominated, entrance };
            let first = if has_assumptions { body.first(block) } else { body.last(block) };
            for inst in std::iter::successors(first, |&inst| body.next(inst)) {
                let mut add = |subject: Value, bound: Option<Value>| {
                    let Some(head) = subject.row().map(|row| &mut heads[row]) else { return };
                    if let Some(bound) = bound.filter(|bound| !bound.is_const()) {
                        compared(inst, subject, bound);
                    }
                    if *head == 0 || entries[*head as usize - 1].0 != inst {
                        entries.push((inst, *head));
                        *head = entries.len() as u32;
                    }
                };
                match body.op(inst) {
                    Op::CondBr => each_subject(body, body.operand(inst, 0), 0, &mut add),
                    Op::Call(_) if matches!(body.intrinsic(inst), Some(Intrinsic::Assume | Intrinsic::Guard)) => {
                        each_subject(body, body.operand(inst, 0), 0, &mut add);
                    }
                    Op::Switch => {
                        let tested = body.operand(inst, 0);
                        inputs(body, tested).iter().chain([&tested]).for_each(|&subject| add(subject, None));
                    }
                    _ => {}
                }
            }
        }
        Guards { dominators, heads, entries, places }
    }

    #[inline]
    pub fn tests(&self, value: Value) -> impl Iterator<Item = Inst> + '_ {
        let entry = |link: u32| link.checked_sub(1).map(|index| self.entries[index as usize]);
        let head = value.row().and_then(|row| entry(*self.heads.get(row)?));
        std::iter::successors(head, move |earlier| entry(earlier.1)).map(|entry| entry.0).take(MAX_TESTS)
    }

    #[inline]
    pub fn is_tested(&self, value: Value) -> bool {
        value.row().and_then(|row| self.heads.get(row)).is_some_and(|&head| head != 0)
    }

    /// Whether something other than `last` tests the value.
    pub fn is_tested_besides(&self, value: Value, last: Option<Inst>) -> bool {
        self.tests(value).any(|test| Some(test) != last)
    }

    /// Notes that a block has gained an edge, or may no longer be passed on the way to those that it dominated.
    pub fn disturb(&mut self, block: Block) {
        self.places[block].dominated = 0;
    }

    /// Whether the dominator tree may not tell the whole truth about a block.
    pub fn is_stale(&self, block: Block) -> bool {
        self.places[block].dominated == 0
    }

    /// The tests of a value that are passed before `at` runs.
    pub fn governing<'g>(&'g self, body: &'g Body, value: Value, at: Inst) -> impl Iterator<Item = Guard> + 'g {
        let block = body.block_of(at);
        let here = self.places[block].number;
        let leads_here = move |above: Block| {
            let Place { number, dominated, .. } = self.places[above];
            here.zip(number).is_some_and(|(here, number)| here.wrapping_sub(number) < dominated)
        };
        self.tests(value).filter(move |&test| here.is_some() && body.is_placed(test)).filter_map(move |test| {
            let from = body.block_of(test);
            let is_taken = |to: Block| leads_here(to) && self.places[to].entrance == Some(from);
            match body.def(test) {
                (Op::Call(_), &[condition, ..]) => {
                    let has_run = if from == block { body.comes_before(test, at) } else { leads_here(from) };
                    has_run.then_some(Guard::Condition(condition, true))
                }
                _ if from == block || !leads_here(from) => None,
                (Op::Switch, _) => {
                    let distance = self.dominators.depth(block) - self.dominators.depth(from);
                    let mut above = std::iter::successors(Some(block), |&below| self.dominators.immediate(below));
                    require(distance <= MAX_SWITCH_DISTANCE)?;
                    let to = above.nth(distance as usize - 1)?;
                    // If the switch has been merged into the block above, the tree still has its old block between.
                    require(is_taken(to) && body.predecessors(to).any(|source| source == from))?;
                    Some(Guard::Case(test, to))
                }
                _ => {
                    let (condition, if_true, if_false) = body.as_cond_br(test).filter(|(_, a, b)| a != b)?;
                    let outcome = is_taken(if_true);
                    (outcome || is_taken(if_false)).then_some(Guard::Condition(condition, outcome))
                }
            }
        })
    }
}

impl Inquiry<'_> {
    pub fn under(&mut self, guard: Guard) -> Lattice {
        match guard {
            Guard::Condition(test, outcome) => self.given(test, outcome),
            Guard::Case(switch, to) => self.on_edge(switch, to),
        }
    }
}
