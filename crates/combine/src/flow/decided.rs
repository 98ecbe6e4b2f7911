//! What a branch says of its condition on each of its sides.

use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Const, Inst, Op, Use, Value};
use smallvec::SmallVec;

/// The most uses of a condition, and the most edges into a block, that are looked at.
const MAX_PLACES: usize = 16;

/// The outcome that a conditional branch had, if it is the same on every path to `block`.
fn outcome_in(f: &Function, branch: Inst, block: Block) -> Option<bool> {
    let (_, if_true, if_false) = f.body.as_cond_br(branch)?;
    let (dominators, from) = (f.cached_dominators()?, f.body.block_of(branch));
    let mut edges = [(true, if_true), (false, if_false)].into_iter();
    edges.find(|&(_, to)| dominators.edge_dominates(f.body, from, to, block)).map(|(outcome, _)| outcome)
}

/// ```llvm
/// br %c, %then, %else
/// then:
///   ret %c  =>  ret true
/// ```
pub(crate) fn uses_below_branch(f: &mut Function, branch: Inst) -> Option<Value> {
    let condition = f.body.operand(branch, 0);
    require(!condition.is_const() && !f.body.has_one_use(condition))?;
    let home = f.body.block_of(branch);
    let decide = |used: Use| {
        let block = f.body.use_block(used);
        require(block != home)?;
        Some((used, outcome_in(f, branch, block)?))
    };
    let decided: SmallVec<[(Use, bool); 4]> = f.body.uses(condition).take(MAX_PLACES).filter_map(decide).collect();
    for &(used, outcome) in &decided {
        f.body.replace_operand(f.body.user(used), f.body.operand_index(used), Const::bool(outcome));
    }
    (!decided.is_empty()).then_some(branch.into())
}

/// A select on a condition that the two sides of a join have told apart.
///
/// ```llvm
/// br %c, %then, %else
/// ...
/// select %c, %a, %b  =>  phi [%a, %then], [%b, %else]
/// ```
pub(crate) fn select_at_join(f: &mut Function, select: Inst) -> Option<Value> {
    let operands @ [condition, a, b] = f.body.matches(select, Op::Select)?;
    require(!condition.is_const() && !f.body.has_one_use(condition))?;
    let phis = [a, b].into_iter().filter(|&arm| f.body.op(arm) == Op::Phi).filter_map(Value::as_inst);
    let mut joins = [select].into_iter().chain(phis).map(|inst| f.body.block_of(inst));
    let (join, entries) = joins.find_map(|join| Some((join, choices_on_edges(f, join, operands)?)))?;
    let phi = cfg::new_phi(f.body, join, f.body.ty(select), entries);
    f.body.set_location(phi, f.body.location(select));
    Some(phi.into())
}

/// What a select gives for each edge into a block.
fn choices_on_edges(f: &Function, join: Block, [condition, a, b]: [Value; 3]) -> Option<SmallVec<[(Value, Block); 4]>> {
    let (body, dominators) = (&*f.body, f.cached_dominators()?);
    let above = dominators.immediate(join)?;
    let branch = body.terminator(above)?;
    let (tested, if_true, if_false) = body.as_cond_br(branch)?;
    require(tested == condition && if_true != if_false && body.predecessors(join).nth(MAX_PLACES).is_none())?;
    let choice = |from: Block| {
        let outcome = if from == above { if_true == join } else { outcome_in(f, branch, from)? };
        let arm = if outcome { a } else { b };
        match arm.as_inst().filter(|&inst| body.op(inst) == Op::Phi && body.block_of(inst) == join) {
            Some(phi) => Some((cfg::incoming(body, phi, from), from)),
            None => dominators.available_in(body, arm, join).then_some((arm, from)),
        }
    };
    match body.phis(join).next() {
        Some(phi) => body.incoming_blocks(phi).iter().copied().map(choice).collect(),
        None => body.predecessors(join).map(choice).collect(),
    }
}
