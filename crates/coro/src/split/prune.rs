//! Removes what a part cannot reach, given the constants that tell it from the others.
//!
//! A front end leaves scopes through shared blocks that end in a switch on a phi of constants. The search is
//! optimistic, or the destroy part would keep every loop that has a suspension.

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, Block, Body, Const, Flags, Handle, Inst, Map, Op, Set, Value};

use super::suspensions::is_arithmetic;
use crate::outcomes::decided_target;

/// The coroutine had the blocks below `old_blocks` before its frame was built.
pub fn prune(f: &mut Function<'_>, old_blocks: usize) {
    cfg::erase_unreachable_blocks(f.body);
    let constants = find_constants(f);
    for inst in f.body.all_insts().collect::<Vec<_>>() {
        if let Some(&Some(constant)) = constants.get(&inst) {
            f.body.replace(inst, constant);
        }
    }
    for block in f.body.blocks().collect::<Vec<_>>() {
        let last = f.body.terminator(block).expect("the block has a terminator");
        if f.body.op(last) != Op::Br
            && let Some(target) = decided_target(f.body, last, Value::as_const)
        {
            cfg::set_terminator(f.body, block, Op::Br, &[target.into()]);
        }
    }
    cfg::erase_unreachable_blocks(f.body);
    merge_chains(f.body, if f.attrs().has(AttrKind::OptNone) { old_blocks } else { 0 });
}

/// For each instruction that can run, the integer that it always is.
type Constants = Map<Inst, Option<Const>>;

fn known(constants: &Constants, value: Value) -> Option<Const> {
    value.as_const().or_else(|| *constants.get(&value.as_inst()?)?)
}

/// What an instruction is if only these edges are taken.
fn evaluate(f: &Function<'_>, inst: Inst, constants: &Constants, edges: &Set<(Block, Block)>) -> Option<Const> {
    let body = &*f.body;
    match body.def(inst) {
        (Op::Phi, _) => {
            let block = body.block_of(inst);
            let taken = body.incoming(inst).filter(|&(_, from)| edges.contains(&(from, block)));
            let mut values = taken.map(|(value, _)| known(constants, value));
            let first = values.next()??;
            values.all(|other| other == Some(first)).then_some(first)
        }
        (op, operands) if is_arithmetic(op) => {
            let operands: Vec<Const> = operands.iter().map(|&it| known(constants, it)).collect::<Option<_>>()?;
            f.folder().fold(op, body.ty(inst), Flags::NONE, &operands)
        }
        _ => None,
    }
}

fn find_constants(f: &Function<'_>) -> Constants {
    let body = &*f.body;
    let order = body.reverse_post_order();
    let mut constants = Constants::default();
    let mut edges = Set::default();
    let mut reached = Set::from_iter([body.entry()]);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order {
            if !reached.contains(&block) {
                continue;
            }
            for inst in body.insts(block).filter(|&inst| body.ty(inst).is_int()) {
                let old = constants.get(&inst).copied();
                let found = evaluate(f, inst, &constants, &edges).filter(|&it| f.ctx.as_int(it).is_some());
                // What has had two values is no constant.
                let new = if old.is_none_or(|old| old == found) { found } else { None };
                has_changed |= old != Some(new);
                constants.insert(inst, new);
            }
            let last = body.terminator(block);
            let only = last.and_then(|last| decided_target(body, last, |value| known(&constants, value)));
            for to in body.successors(block).filter(|&to| only.is_none_or(|only| only == to)) {
                has_changed |= edges.insert((block, to));
                reached.insert(to);
            }
        }
    }
    constants
}

/// Undoes the splitting of blocks. Jumps to those below `kept` stay, for a debugger to stop at.
fn merge_chains(body: &mut Body, kept: usize) {
    for block in body.reverse_post_order() {
        let Some(head) = body.single_predecessor(block) else { continue };
        cfg::fold_single_entry_phis(body, block);
        if block.index() >= kept && body.last(head).is_some_and(|last| body.op(last) == Op::Br) {
            cfg::merge_blocks(body, head, block);
        }
    }
}
