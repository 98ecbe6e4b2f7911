//! Trees of `and`, `or`, `xor`, `not` and boolean selects over at most four values, as truth tables.
//!
//! A table has one bit for each way to give every leaf one of three states. In one pair of tables the third state is
//! poison, and in the other it is undef, which each use may see as either value.

use hone_analysis::pattern::as_icmp;
use hone_edit::require;
use hone_ir::{BinaryOp, Body, Flags, Op, Value};
use smallvec::SmallVec;

use crate::{Expr, Simplifier};

pub const MAX_LEAVES: usize = 4;

/// The most instructions below the root.
pub const MAX_INNER: usize = 12;

/// A tree with fewer leaves than this is opened further, even if they are too many for a table: some may merge.
const MAX_OPEN_LEAVES: usize = 7;

/// What a value that is met again adds to the interest of a tree. A negation adds 1.
const REPEAT: usize = 2 * MAX_INNER;

/// Three states for each of the leaves.
const POINTS: u32 = 3u32.pow(MAX_LEAVES as u32);

const ALL: u128 = (1 << POINTS) - 1;

/// For each leaf, the points at which it is 0, is 1, and is in the third state.
const STATES: [[u128; 3]; MAX_LEAVES] = {
    let (mut states, mut point) = ([[0; 3]; MAX_LEAVES], 0);
    while point < POINTS * MAX_LEAVES as u32 {
        let (leaf, at) = (point / POINTS, point % POINTS);
        states[leaf as usize][(at / 3u32.pow(leaf) % 3) as usize] |= 1 << at;
        point += 1;
    }
    states
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Table {
    /// Clear where it is poison.
    value: u128,
    poison: u128,
    /// With undef as the third state.
    may_be_zero: u128,
    may_be_one: u128,
}

impl Table {
    pub const FALSE: Table = Table { value: 0, poison: 0, may_be_zero: ALL, may_be_one: 0 };
    pub const TRUE: Table = Table::FALSE.not();

    fn leaf(index: usize) -> Table {
        let [zero, one, third] = STATES[index];
        Table { value: one, poison: third, may_be_zero: zero | third, may_be_one: one | third }
    }

    const fn not(self) -> Table {
        Table {
            value: ALL & !self.value & !self.poison,
            may_be_zero: self.may_be_one,
            may_be_one: self.may_be_zero,
            ..self
        }
    }

    #[inline]
    fn select(self, a: Table, b: Table) -> Table {
        let poison = self.poison | self.value & a.poison | !self.value & b.poison;
        let may_be = |a, b| self.may_be_one & a | self.may_be_zero & b;
        Table {
            value: (self.value & a.value | !self.value & b.value) & !poison,
            poison,
            may_be_zero: may_be(a.may_be_zero, b.may_be_zero),
            may_be_one: may_be(a.may_be_one, b.may_be_one),
        }
    }

    fn poisoned(self, poison: u128) -> Table {
        Table { value: self.value & !poison, poison: self.poison | poison, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    Not,
    Binary(BinaryOp),
    LogicalAnd,
    LogicalOr,
    Select,
}

impl Gate {
    #[inline]
    pub fn table(self, [a, b, c]: [Table; 3]) -> Table {
        match self {
            Gate::Not => a.not(),
            Gate::Binary(BinaryOp::And) => a.select(b, Table::FALSE).poisoned(b.poison),
            Gate::Binary(BinaryOp::Or) => a.select(Table::TRUE, b).poisoned(b.poison),
            Gate::Binary(_) => a.select(b.not(), b),
            Gate::LogicalAnd => a.select(b, Table::FALSE),
            Gate::LogicalOr => a.select(Table::TRUE, b),
            Gate::Select => a.select(b, c),
        }
    }
}

#[inline]
fn is_gate(body: &Body, op: Op, operands: &[Value]) -> bool {
    match op {
        Op::Binary(op) => op.is_bitwise(),
        Op::Select => body.ty(operands[0]) == body.ty(operands[1]),
        _ => false,
    }
}

/// Whether two leaves are each other's complement, with the same poison.
#[inline]
fn are_complements(s: &Simplifier<'_>, a: Value, b: Value) -> bool {
    let may_be = if b.is_const() { a.is_const() } else { matches!(s.body.op(b), Op::ICmp(_)) };
    may_be && are_opposite(s, a, b)
}

fn are_opposite(s: &Simplifier<'_>, a: Value, b: Value) -> bool {
    match (as_icmp(s.body, a), as_icmp(s.body, b)) {
        (Some((p, x, y)), Some(other)) => {
            (other == (p.inverse(), x, y) || other == (p.inverse().swapped(), y, x))
                && s.body.flags(a) == s.body.flags(b)
        }
        _ => s.ctx.as_int(a).zip(s.ctx.as_int(b)).is_some_and(|(a, b)| a == !b),
    }
}

pub struct Tree {
    root: Table,
    /// The leaves, their complements and the inner instructions.
    pub values: SmallVec<[(Value, Table); 16]>,
    pub inner: SmallVec<[Value; MAX_INNER]>,
    pub leaves: usize,
    pub has_select: bool,
    /// A constant has poison lanes, which the tables do not show.
    has_poison_lanes: bool,
    /// The points that can occur in the tables of poison, and in those of undef.
    poison_points: u128,
    undef_points: u128,
}

type Leaves = SmallVec<[Value; 8]>;

/// The leaves and the inner instructions of the largest tree under an operation that is worth a table.
#[inline]
fn open(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<(Leaves, SmallVec<[Value; MAX_INNER]>)> {
    let body = s.body;
    let is_inner = |value: Value| is_gate(body, body.op(value), body.operands(value));
    require(is_gate(body, e.op, e.operands) && e.operands.iter().any(|&operand| is_inner(operand)))?;
    let is_uniform = |value: Value| s.int(value).is_some_and(|int| int.is_zero() || int.is_all_ones());
    let add_operands = |leaves: &mut Leaves, inner: &[Value], op: Op, operands: &[Value]| {
        let mut interest = 0;
        for &operand in operands {
            let repeats = |&leaf: &Value| leaf == operand || are_complements(s, leaf, operand);
            if is_uniform(operand) {
                interest += usize::from(op != Op::Select);
            } else if inner.contains(&operand) || leaves.iter().any(repeats) {
                interest += REPEAT;
            } else {
                leaves.push(operand);
            }
        }
        interest
    };
    let mut leaves = Leaves::new();
    let mut inner = SmallVec::<[Value; MAX_INNER]>::new();
    let mut interest = add_operands(&mut leaves, &inner, e.op, e.operands);
    // Opening one more instruction may add leaves that a later one takes away, so the best state so far is kept.
    let mut best = None;
    while inner.len() < MAX_INNER
        && leaves.len() < MAX_OPEN_LEAVES
        && let Some(at) = leaves.iter().position(|&leaf| is_inner(leaf))
    {
        let opened = leaves.remove(at);
        inner.push(opened);
        interest += add_operands(&mut leaves, &inner, body.op(opened), body.operands(opened));
        // Without a repeat only negations can merge, and a small tree shows that at less cost.
        if leaves.len() <= MAX_LEAVES - usize::from(interest < REPEAT) && interest >= 2 {
            best = Some((leaves.clone(), inner.len()));
        }
    }
    let (leaves, opened) = best?;
    inner.truncate(opened);
    Some((leaves, inner))
}

impl Tree {
    /// The tree under an operation, unless it is plainly minimal: it uses no value twice and negates at most once.
    pub fn of(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Tree> {
        let (leaves, inner) = open(s, e)?;
        let values = leaves.iter().enumerate().map(|(index, &leaf)| (leaf, Table::leaf(index))).collect();
        let mut tree = Tree {
            root: Table::FALSE,
            values,
            inner,
            leaves: leaves.len(),
            has_select: false,
            has_poison_lanes: false,
            poison_points: ALL,
            undef_points: ALL,
        };
        tree.root = tree.operation(s, e.op, e.flags, e.operands);
        for (index, &leaf) in leaves.iter().enumerate() {
            let [_, _, third] = STATES[index];
            if tree.has_select && s.facts.is_not_poison(leaf) {
                tree.poison_points &= !third;
            }
            if s.facts.is_not_undef(leaf) {
                tree.undef_points &= !third;
            }
        }
        Some(tree)
    }

    fn operation(&mut self, s: &Simplifier<'_>, op: Op, flags: Flags, operands: &[Value]) -> Table {
        let tables = [0, 1, operands.len() - 1].map(|place| self.table(s, operands[place]));
        let Op::Binary(op) = op else {
            self.has_select = true;
            return Gate::Select.table(tables);
        };
        let overlap = if flags.contains(Flags::DISJOINT) { tables[0].value & tables[1].value } else { 0 };
        Gate::Binary(op).table(tables).poisoned(overlap)
    }

    fn table(&mut self, s: &Simplifier<'_>, value: Value) -> Table {
        if let Some(&(_, table)) = self.values.iter().find(|&&(known, _)| known == value) {
            return table;
        }
        let table = if self.inner.contains(&value) {
            self.operation(s, s.body.op(value), s.body.flags(value), s.body.operands(value))
        } else if let Some((_, leaf)) = self.values.iter().find(|&&(known, _)| are_complements(s, known, value)) {
            leaf.not()
        } else {
            self.has_poison_lanes |= s.ctx.as_int(value).is_none();
            return if s.int(value).is_some_and(|int| int.is_zero()) { Table::FALSE } else { Table::TRUE };
        };
        self.values.push((value, table));
        table
    }

    #[inline]
    pub fn is_refined_by(&self, new: &Table) -> bool {
        let old = &self.root;
        let differs = (new.poison | new.value ^ old.value) & !old.poison;
        let less_defined = || new.may_be_zero & !old.may_be_zero | new.may_be_one & !old.may_be_one;
        differs & self.poison_points == 0 && less_defined() & self.undef_points == 0
    }

    /// A quick test that every `select` passes which [refines](Self::is_refined_by) the tree with `arm` on this side.
    #[inline]
    pub fn may_choose(&self, condition: &Table, side: bool, arm: &Table) -> bool {
        let chosen = if side { condition.value } else { !condition.value };
        let wrong = condition.poison | chosen & (arm.poison | arm.value ^ self.root.value);
        wrong & !self.root.poison & self.poison_points == 0
    }

    /// A select may hide the poison lanes of an inner instruction, which reusing it would let out.
    pub fn reusable(&self) -> impl Iterator<Item = &(Value, Table)> {
        self.values
            .iter()
            .filter(|(value, _)| !(self.has_poison_lanes && self.has_select && self.inner.contains(value)))
    }
}

/// A tree that a constant, a leaf or an inner instruction refines at each point of its table.
///
/// ```llvm
/// or (and %x, %y), (and %x, (not %y))  =>  %x
/// ```
pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    let tree = Tree::of(s, e)?;
    let constants = [(s.ctx.zero(e.ty).into(), Table::FALSE), (s.ctx.all_ones(e.ty).into(), Table::TRUE)];
    constants.iter().chain(tree.reusable()).find(|(_, table)| tree.is_refined_by(table)).map(|(value, _)| *value)
}
