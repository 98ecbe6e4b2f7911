//! Runs a little conditional code unconditionally, so that a branch becomes selects.
//!
//! ```llvm
//! store %old, ptr %p
//! if %c { store %new, ptr %p }    =>    store %old, ptr %p; store (select %c, %new, %old), ptr %p
//! ```
//!
//! The code must not trap, and loses the promises that held only under the branch. A select passes on no poison from
//! the arm that it does not pick. A store may be repeated only where one just before shows that no other thread uses
//! the place.

use hone_edit::{CostKind, Function, Keep, cfg, require};
use hone_ir::{Access, BinaryOp, Block, Flags, Inst, MdKind, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::branch::negated_condition;
use super::unreachable::{cut_fatal_edge, is_suspect};
use super::{Changed, Options, Site, branch_on, contents, jump, jump_target, site_of};

/// What may be spent to remove a branch.
struct Budget {
    cost: usize,
    selects: usize,
}

/// If all blocks of an `if` become one.
const WHOLE_BUDGET: Budget = Budget { cost: 4, selects: 3 };
/// If other paths still meet after the `if`.
const PARTIAL_BUDGET: Budget = Budget { cost: 1, selects: 2 };
const UNPREDICTABLE_BONUS: usize = 8;

/// How many instructions are read in a block that might be speculated, or in search of an earlier store.
const MAX_SCAN: usize = 12;

/// What an instruction costs before a branch that may skip it, in simple instructions. `None` if it cannot run there.
pub(super) fn speculation_cost(f: &Function, inst: Inst, branch: Inst) -> Option<usize> {
    require(f.legality().can_speculate(inst, branch))?;
    let (op, operands) = f.body.def(inst);
    // What a neighbour promises of a pointer goes when the neighbour is speculated too.
    let base = op.access().and_then(|_| f.memory().strip_offset(operands[0]).0.as_inst());
    require(base.is_none_or(|base| f.body.block_of(base) != f.body.block_of(inst)))?;
    Some(f.costs().of_inst(f.body, inst, CostKind::Throughput) as usize)
}

/// Moves an instruction up before a branch that decided whether it ran.
pub(super) fn hoist(f: &mut Function, inst: Inst, branch: Inst) {
    f.hoist(inst, Position::Before(branch), Keep::SAME_RESULT);
    f.drop_location(inst);
}

/// An `if` with one or two sides that meet again.
pub(super) struct Diamond {
    condition: Value,
    /// The block that enters `join` on each outcome, which is the head itself for a side that is missing.
    ends: [Block; 2],
    head: Site,
    join: Block,
}

impl Diamond {
    pub fn at(f: &Function, head: Site) -> Option<Diamond> {
        let (condition, if_true, if_false) = f.body.as_cond_br(head.last)?;
        let beyond = |side: Block| {
            let is_private = f.body.has_one_use(side) && !f.body.is_address_taken(side) && !cfg::has_phis(f.body, side);
            jump_target(f, side).filter(|_| is_private)
        };
        let (ends, join) = match (beyond(if_true), beyond(if_false)) {
            (Some(join), _) if join == if_false => ([if_true, head.block], join),
            (_, Some(join)) if join == if_true => ([head.block, if_false], join),
            (Some(join), Some(other)) if join == other => ([if_true, if_false], join),
            _ => return None,
        };
        Some(Diamond { condition, ends, head, join })
    }

    fn sides(&self) -> impl Iterator<Item = Block> {
        self.ends.into_iter().filter(|&end| end != self.head.block)
    }

    fn is_only_way_in(&self, f: &Function) -> bool {
        f.body.predecessors(self.join).nth(2).is_none()
    }

    fn select(&self, f: &mut Function, [if_true, if_false]: [Value; 2], flags: Flags) -> Value {
        let (ty, branch) = (f.body.ty(if_true), self.head.last);
        let chosen = f.before(branch).value(Op::Select, ty, flags, &[self.condition, if_true, if_false]);
        for kind in [MdKind::PROF, MdKind::UNPREDICTABLE] {
            chosen.as_inst().inspect(|&select| f.body.set_metadata(select, kind, f.body.metadata(branch, kind)));
        }
        chosen
    }
}

/// What the place of a conditional store holds anyway, if a store just before the branch shows it to be writable.
fn overwritten_value(f: &Function, head: Site, store: Inst) -> Option<Value> {
    let (Op::Store(access), &[value, pointer]) = f.body.def(store) else { return None };
    let earlier = f.body.insts_backwards(head.block).take(MAX_SCAN).find(|&inst| f.module.may_write(f.body, inst))?;
    let (Op::Store(known), &[old, place]) = f.body.def(earlier) else { return None };
    let is_alike = place == pointer && f.body.ty(old) == f.body.ty(value) && known.align >= access.align;
    (is_alike && access.is_simple() && known.is_simple() && f.legality().can_phi(value)).then_some(old)
}

pub(super) fn flatten(f: &mut Function, options: &Options, diamond: &Diamond) -> Changed {
    let head = diamond.head;
    let (mut moved, mut cost, mut store) = (SmallVec::<[Inst; 8]>::new(), 0, None);
    for inst in diamond.sides().flat_map(|side| contents(f, side)) {
        require(moved.len() < MAX_SCAN && store.is_none())?;
        moved.push(inst);
        match speculation_cost(f, inst, head.last) {
            Some(more) => cost += more,
            None if moved.len() == 1 => {
                let (old, new) = (overwritten_value(f, head, inst)?, f.body.operand(inst, 0));
                store = Some((inst, diamond.ends.map(|end| if end == f.body.block_of(inst) { new } else { old })));
            }
            None => return None,
        }
    }
    let choices: SmallVec<[(Inst, [Value; 2]); 4]> =
        f.body.phis(diamond.join).map(|phi| (phi, diamond.ends.map(|end| cfg::incoming(f.body, phi, end)))).collect();
    if choices.iter().flat_map(|choice| choice.1).any(|value| is_suspect(f, value))
        && !cfg::is_crowded(f.body, diamond.join)
        && cut_fatal_edge(f, diamond.join).is_some()
    {
        return Some(());
    }
    let selects = choices.iter().filter(|(_, [a, b])| a != b).count();
    // A tree of conditions is better left as branches, which stop early.
    let is_logic =
        |&value: &Value| f.body.ty(value) == Type::I1 && hone_analysis::pattern::as_logic(f.body, value).is_some();
    let grows_tree = choices
        .iter()
        .any(|(phi, values)| f.body.ty(*phi) == Type::I1 && values.iter().chain([&diamond.condition]).any(is_logic));
    let mut budget = if diamond.is_only_way_in(f) && !grows_tree { WHOLE_BUDGET } else { PARTIAL_BUDGET };
    if options.speculate_unpredictables && f.body.metadata(head.last, MdKind::UNPREDICTABLE).is_some() {
        budget.cost += UNPREDICTABLE_BONUS;
    }
    let is_wasted =
        f.predictable_outcome(head.last).is_some_and(|outcome| diamond.ends[usize::from(outcome)] != head.block);
    let is_needless = selects == 0 && store.is_none();
    require(is_needless || cost <= budget.cost && selects <= budget.selects && !is_wasted)?;
    require(choices.iter().all(|(_, values)| values.iter().all(|&value| f.legality().can_phi(value))))?;

    moved.iter().for_each(|&inst| hoist(f, inst, head.last));
    if let Some((store, values)) = store {
        let value = diamond.select(f, values, Flags::NONE);
        f.change_operand(store, 0, value, Keep::NOTHING);
        f.hoist(store, Position::Before(head.last), Keep::NOTHING);
    }
    for (phi, values) in choices {
        let value = if values[0] == values[1] { values[0] } else { diamond.select(f, values, f.body.flags(phi)) };
        if diamond.ends.contains(&head.block) {
            cfg::set_incoming(f.body, phi, head.block, value);
        } else {
            f.body.add_incoming(phi, value, head.block);
        }
    }
    jump(f, head.block, diamond.join);
    cfg::erase_blocks(f.body, &diamond.sides().collect::<cfg::Blocks>());
    moved.into_iter().for_each(|inst| _ = f.erase_if_dead(inst));
    Some(())
}

/// The side of an `if` without `else` that only stores, with that store.
fn lone_store(f: &Function, diamond: &Diamond) -> Option<(Block, Inst, Access)> {
    let side = diamond.sides().next().filter(|_| diamond.ends.contains(&diamond.head.block))?;
    let store = f.body.first(side).filter(|&first| f.body.next(first) == f.body.last(side))?;
    let Op::Store(access) = f.body.op(store) else { return None };
    access.is_simple().then_some((side, store, access))
}

/// `if (a) *p = x; if (b) *p = y;` becomes `if (a | b) *p = b ? y : x;`.
pub(super) fn merge_stores(f: &mut Function, first: &Diamond) -> Changed {
    let (first_side, early, early_access) = lone_store(f, first)?;
    let (head, middle) = (first.head, site_of(f, first.join));
    let second = Diamond::at(f, middle).filter(|_| first.is_only_way_in(f) && middle.block != head.block)?;
    let (side, late, access) = lone_store(f, &second)?;
    let (&[x, pointer], &[y, same]) = (f.body.operands(early), f.body.operands(late)) else { return None };
    require(
        pointer == same
            && f.body.ty(x) == f.body.ty(y)
            && f.legality().can_vary_operand(late, 0)
            && !cfg::has_phis(f.body, middle.block)
            && !cfg::has_phis(f.body, second.join),
    )?;
    let is_pure = |inst: Inst| f.legality().is_total(f.body.op(inst), f.body.operands(inst));
    require(contents(f, middle.block).enumerate().all(|(count, inst)| count < MAX_SCAN && is_pure(inst)))?;

    let mut taken = |site: Site, side: Block| {
        if f.body.operand(site.last, 1) == Value::from(side) {
            f.body.operand(site.last, 0)
        } else {
            negated_condition(f, site.last)
        }
    };
    let (a, b) = (taken(head, first_side), taken(middle, side));
    let value = f.before(late).select(b, y, x);
    let either = f.before(middle.last).binary(BinaryOp::Or, Flags::NONE, a, b);
    f.change_operand(late, 0, value, Keep::SAME_RUNS);
    f.set_alignment(late, access.align.min(early_access.align));
    f.intersect_metadata(late, early);
    branch_on(f, middle.block, either, side, second.join);
    jump(f, head.block, middle.block)
}
