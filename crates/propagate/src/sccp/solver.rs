//! Finds the blocks of one function that can run, and what is known of each value. It can go on when more comes in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hone_analysis::lvi::{Guards, Inquiry, Lattice, evaluate};
use hone_edit::{Function, Limit};
use hone_ir::{Block, Inst, Op, Set, SideTable, Type, Value};

use super::cell::Cell;
use crate::exits::{Exits, chooser, exits};

const MAX_PHI_INPUTS: usize = 64;
/// How often the range of a value that comes from other functions may grow.
pub const PATIENCE: u32 = 10;
/// Any other value grows only when an operand does, so this merely bounds the work.
const OPERATION_PATIENCE: u32 = 24;

/// Hears of each call, return, load and store that can run. It may answer with what is known of the result.
pub type Outside<'o> = dyn FnMut(&Solver, &Function, Inst) -> Option<Lattice> + 'o;

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Unseen,
    Settled,
    Pending,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// Its place in reverse post order.
    rank: u32,
    is_reached: bool,
    takes_all_exits: bool,
}

pub struct Solver {
    guards: Guards,
    /// The row of each value that bounds another in a test, with that other. Sorted.
    bounded: Vec<(usize, Value)>,
    cells: Vec<Cell>,
    status: SideTable<Inst, Status>,
    blocks: SideTable<Block, BlockState>,
    /// The edges that are taken out of blocks that do not take all.
    edges: Set<(Block, Block)>,
    pending: Vec<Inst>,
    pending_blocks: BinaryHeap<Reverse<u32>>,
}

impl Solver {
    pub fn new(f: &mut Function) -> Solver {
        let mut compared = Vec::new();
        let dominators = f.dominators();
        let guards = Guards::new(f.body, dominators, |test, subject, bound| compared.push((test, subject, bound)));
        compared.retain(|&(test, subject, _)| guards.tests(subject).any(|heeded| heeded == test));
        let mut bounded: Vec<_> =
            compared.iter().filter_map(|&(_, subject, bound)| Some((bound.row()?, subject))).collect();
        bounded.sort_unstable_by_key(|&(row, subject)| (row, subject.row()));
        bounded.dedup();
        let mut blocks = SideTable::<Block, BlockState>::with_len(f.body.block_bound());
        guards.dominators.reverse_post_order().iter().zip(0..).for_each(|(&block, rank)| blocks[block].rank = rank);
        Solver {
            guards,
            bounded,
            cells: vec![Cell::EMPTY; f.body.row_count()],
            status: SideTable::with_len(f.body.row_count()),
            blocks,
            edges: Set::default(),
            pending: Vec::new(),
            pending_blocks: BinaryHeap::new(),
        }
    }

    /// In reverse post order.
    pub fn blocks(&self) -> &[Block] {
        self.guards.dominators.reverse_post_order()
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.blocks[block].is_reached
    }

    /// What holds of an argument or a result everywhere.
    #[inline]
    pub fn known(&self, value: Value) -> &Lattice {
        value.row().and_then(|row| self.cells.get(row)).map_or(&Lattice::Anything, |cell| &cell.known)
    }

    #[inline]
    fn everywhere(&self, f: &Function, value: Value) -> Lattice {
        value.as_const().map_or_else(|| self.known(value).clone(), |constant| Lattice::of_constant(f.ctx, constant))
    }

    /// What holds when `at` runs.
    #[inline]
    pub fn at(&self, f: &Function, value: Value, at: Inst) -> Lattice {
        let known = self.everywhere(f, value);
        if !self.guards.is_tested(value) {
            return known;
        }
        let mut inquiry = Inquiry { f: f.view(), value, bounds: &mut |bound| self.everywhere(f, bound) };
        self.guards.governing(f.body, value, at).fold(known, |known, guard| known.meet(inquiry.under(guard)))
    }

    pub fn enter(&mut self, f: &Function) {
        self.reach(f.body.entry());
    }

    pub fn enter_from_anywhere(&mut self, f: &Function) {
        self.enter(f);
        f.body.args().for_each(|arg| self.pass(f, arg, Lattice::Anything));
    }

    /// Admits one more value of an argument.
    pub fn pass(&mut self, f: &Function, arg: Value, known: Lattice) {
        if !self.known(arg).is_anything() {
            self.admit(f, arg, known.meet(Lattice::declared(f.view(), arg)), PATIENCE);
        }
    }

    #[inline]
    pub fn revisit(&mut self, inst: Inst) {
        if self.status[inst] == Status::Settled {
            self.status[inst] = Status::Pending;
            self.pending.push(inst);
        }
    }

    fn reach(&mut self, block: Block) {
        if !std::mem::replace(&mut self.blocks[block].is_reached, true) {
            self.pending_blocks.push(Reverse(self.blocks[block].rank));
        }
    }

    #[inline]
    fn admit(&mut self, f: &Function, value: Value, known: Lattice, patience: u32) {
        let row = value.row().expect("only arguments and results have cells");
        // Before the value itself, only a phi can have been visited, and that is again once its edge is taken.
        let is_first = value.as_inst().is_some_and(|inst| self.status[inst] == Status::Unseen);
        if self.cells[row].admit(known, patience, f.module, f.body.ty(value)) && !is_first {
            f.body.users(value).for_each(|user| self.revisit(user));
            let mut index = self.bounded.partition_point(|entry| entry.0 < row);
            while let Some(&(_, subject)) = self.bounded.get(index).filter(|entry| entry.0 == row) {
                f.body.users(subject).for_each(|user| self.revisit(user));
                index += 1;
            }
        }
    }

    pub fn solve(&mut self, f: &Function, outside: &mut Outside) {
        loop {
            while let Some(inst) = self.pending.pop() {
                self.visit(f, inst, outside);
            }
            let Some(Reverse(rank)) = self.pending_blocks.pop() else { return };
            f.body.insts(self.blocks()[rank as usize]).for_each(|inst| self.visit(f, inst, outside));
        }
    }

    fn visit(&mut self, f: &Function, inst: Inst, outside: &mut Outside) {
        if self.status[inst] == Status::Pending {
            self.status[inst] = Status::Settled;
        }
        self.evaluate(f, inst, outside);
        if self.status[inst] == Status::Unseen {
            self.status[inst] = Status::Settled;
        }
    }

    fn evaluate(&mut self, f: &Function, inst: Inst, outside: &mut Outside) {
        let (op, ty) = (f.body.op(inst), f.body.ty(inst));
        let is_linked = matches!(op, Op::Call(_) | Op::Invoke(_) | Op::Ret | Op::Load(_) | Op::Store(_));
        let answer = if is_linked { outside(self, f, inst) } else { None };
        if op.is_terminator() {
            self.leave(f, inst);
        }
        if ty == Type::VOID || self.known(inst.into()).is_anything() {
            return;
        }
        let (known, patience) = match (op, answer) {
            _ if ty == Type::TOKEN || ty.is_target() || ty == Type::X86_AMX => (Lattice::Anything, 0),
            (_, Some(answer)) => (answer.meet(Lattice::declared(f.view(), inst.into())), OPERATION_PATIENCE),
            (Op::Phi, _) => (self.merge(f, inst), f.body.operands(inst).len() as u32),
            (Op::Freeze, _) => (self.frozen(f, inst), OPERATION_PATIENCE),
            _ => (evaluate(f.view(), inst, &mut |operand| self.at(f, operand, inst)), OPERATION_PATIENCE),
        };
        self.admit(f, inst.into(), known, patience);
    }

    /// A constant operand will be replaced, and is then no longer poison.
    fn frozen(&self, f: &Function, freeze: Inst) -> Lattice {
        let constant = self.everywhere(f, f.body.operand(freeze, 0)).constant(f.ctx, f.body.ty(freeze));
        let defined = constant.filter(|&constant| f.folder().is_well_defined(constant));
        defined.map_or(Lattice::Anything, |constant| Lattice::of_constant(f.ctx, constant))
    }

    fn merge(&self, f: &Function, phi: Inst) -> Lattice {
        let block = f.body.block_of(phi);
        let is_small = f.within(Limit::Edges, f.body.operands(phi).len() <= MAX_PHI_INPUTS);
        let mut all = if is_small { Lattice::Nothing } else { Lattice::Anything };
        for (value, from) in f.body.incoming(phi) {
            if all.is_anything() {
                break;
            }
            if self.blocks[from].takes_all_exits || self.edges.contains(&(from, block)) {
                let last = f.body.terminator(from).expect("a block has a terminator");
                let mut known = self.at(f, value, last);
                if self.guards.is_tested(value) {
                    let bounds = &mut |bound| self.everywhere(f, bound);
                    known = known.meet(Inquiry { f: f.view(), value, bounds }.on_edge(last, block));
                }
                all = all.join(&known, f.module, f.body.ty(phi));
            }
        }
        all
    }

    fn leave(&mut self, f: &Function, last: Inst) {
        let from = f.body.block_of(last);
        if self.blocks[from].takes_all_exits {
            return;
        }
        let open = chooser(f, last).map_or(Exits::All, |tested| exits(f, last, &self.at(f, tested, last)));
        self.blocks[from].takes_all_exits = matches!(open, Exits::All);
        for (index, to) in f.body.successors(from).enumerate() {
            let is_new = match &open {
                Exits::All => true,
                Exits::One(only) => *only == to && self.edges.insert((from, to)),
                Exits::Some(open) => open[index] && self.edges.insert((from, to)),
                Exits::None => false,
            };
            if is_new && self.is_reached(to) {
                f.body.phis(to).for_each(|phi| self.revisit(phi));
            } else if is_new {
                self.reach(to);
            }
        }
    }
}
