//! Removes what a part cannot reach, given the constants that tell it from the others.
//!
//! A front end leaves scopes through shared blocks that end in a switch on a phi of constants. The search is optimistic,
//! or the destroy part would keep every loop that has a suspension.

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
        if let Some(target) = decided_target(f.body, last, Value::as_const).filter(|_| f.body.op(last) != Op::Br) {
            cfg::set_terminator(f.body, block, Op::Br, &[target.into()]);
        }
    }
    cfg::erase_unreachable_blocks(f.body);
    merge_chains(f.body, if f.attrs().has(AttrKind::OptNone) { old_blocks } else { 0 });
}

/// For each instruction that can run, the integer that it always is.
fn find_constants(f: &Function<'_>) -> Map<Inst, Option<Const>> {
    let (body, order) = (&*f.body, f.body.reverse_post_order());
    let (mut constants, mut edges) = (Map::<Inst, Option<Const>>::default(), Set::<(Block, Block)>::default());
    let mut reached = Set::from_iter([body.entry()]);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order {
            if !reached.contains(&block) {
                continue;
            }
            for inst in body.insts(block).filter(|&inst| body.ty(inst).is_int()) {
                let known = |value: Value| value.as_const().or_else(|| *constants.get(&value.as_inst()?)?);
                let new = match body.def(inst) {
                    (Op::Phi, _) => {
                        let mut taken = body.incoming(inst).filter(|it| edges.contains(&(it.1, block)));
                        taken
                            .next()
                            .and_then(|it| known(it.0))
                            .filter(|&first| taken.all(|it| known(it.0) == Some(first)))
                    }
                    (op, operands) if is_arithmetic(op) => {
                        let operands: Option<Vec<Const>> = operands.iter().map(|&operand| known(operand)).collect();
                        operands.and_then(|operands| f.folder().fold(op, body.ty(inst), Flags::NONE, &operands))
                    }
                    _ => None,
                };
                let (old, new) = (constants.get(&inst).copied(), new.filter(|&it| f.ctx.as_int(it).is_some()));
                let new = new.filter(|_| old.is_none_or(|old| old == new));
                has_changed |= old != Some(new);
                constants.insert(inst, new);
            }
            let known = |value: Value| value.as_const().or_else(|| *constants.get(&value.as_inst()?)?);
            let only = body.terminator(block).and_then(|last| decided_target(body, last, known));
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
