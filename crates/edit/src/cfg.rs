//! Edits of the control-flow graph that keep phis in step: a phi has one entry for each edge into its block.

use hone_ir::{Block, Body, Flags, Inst, MdKind, Op, Position, SideTable, TailKind, Type, Value};
use smallvec::SmallVec;

pub type Blocks = SmallVec<[Block; 8]>;
type Entries = SmallVec<[(Value, Block); 8]>;

/// A block with more edges than this is crowded: an edit of a few of them must not look at all.
pub const CROWD: usize = 256;

pub fn is_crowded(body: &Body, block: Block) -> bool {
    body.users(block).nth(CROWD).is_some()
}

#[inline]
pub fn has_phis(body: &Body, block: Block) -> bool {
    body.phis(block).next().is_some()
}

/// A copy of the list of phis, to walk while editing.
pub fn phis_of(body: &Body, block: Block) -> SmallVec<[Inst; 8]> {
    body.phis(block).collect()
}

/// Each block once, in the order of their handles.
pub fn distinct(blocks: impl Iterator<Item = Block>) -> Blocks {
    let mut all = Blocks::new();
    blocks.for_each(|block| all.push(block));
    if all.len() > 1 {
        all.sort_unstable();
        all.dedup();
    }
    all
}

/// What a phi yields on the edge from a block that is known to be a predecessor.
pub fn incoming(body: &Body, phi: Inst, from: Block) -> Value {
    body.incoming_value(phi, from).expect("a phi has an entry for each predecessor")
}

/// Whether the phis of `block` cannot tell two of its predecessors apart.
pub fn phis_agree(body: &Body, block: Block, first: Block, second: Block) -> bool {
    body.phis(block).all(|phi| body.incoming_value(phi, first) == body.incoming_value(phi, second))
}

/// Gives each phi of `to` an entry for `from` with the value that it has for `like`.
pub fn copy_incoming(body: &mut Body, to: Block, like: Block, from: Block) {
    for phi in phis_of(body, to) {
        body.add_incoming(phi, incoming(body, phi, like), from);
    }
}

fn entries_for(body: &Body, phi: Inst, from: Block) -> SmallVec<[usize; 4]> {
    let next = |&index: &usize| body.incoming_index(phi, from, index + 1);
    std::iter::successors(body.incoming_index(phi, from, 0), next).collect()
}

/// Changes what a phi yields on every edge from a block.
pub fn set_incoming(body: &mut Body, phi: Inst, from: Block, value: Value) {
    entries_for(body, phi, from).into_iter().for_each(|index| body.set_operand(phi, index, value));
}

/// Drops or repeats the entries for `from` in the phis of `to` until each has `edges` of them.
pub fn set_edge_count(body: &mut Body, from: Block, to: Block, edges: usize) {
    for phi in phis_of(body, to) {
        let entries = entries_for(body, phi, from);
        for _ in entries.len()..edges {
            body.add_incoming(phi, body.operand(phi, entries[0]), from);
        }
        for &index in entries.iter().skip(edges).rev() {
            body.remove_incoming(phi, index);
        }
    }
}

/// Removes the entries of a phi for `sources` (sorted, each once) and gives them back, in time linear in the fewer of
/// the two.
pub fn take_entries(body: &mut Body, phi: Inst, sources: &[Block]) -> Entries {
    let mut taken = Entries::new();
    if body.operands(phi).len() > CROWD.max(4 * sources.len()) {
        for &from in sources {
            let indices = entries_for(body, phi, from).into_iter().rev();
            taken.extend(indices.map(|index| (body.remove_incoming(phi, index), from)));
        }
    } else {
        body.retain_incoming(phi, |value, from| {
            let stays = sources.binary_search(&from).is_err();
            taken.extend((!stays).then_some((value, from)));
            stays
        });
    }
    taken
}

/// Makes a phi at the start of a block. The caller has asked `can_phi`.
pub fn new_phi(body: &mut Body, block: Block, ty: Type, entries: impl IntoIterator<Item = (Value, Block)>) -> Inst {
    debug_assert!(!body.ctx().is_token_like(ty), "a phi of {ty:?}");
    let phi = body.insert(Position::Start(block), Op::Phi, ty, Flags::NONE, &[]);
    for (value, from) in entries {
        body.add_incoming(phi, value, from);
    }
    phi
}

/// Ends a block that has no terminator yet. Phis are left to the caller.
pub fn append_jump(body: &mut Body, block: Block, target: Block) -> Inst {
    body.insert(Position::End(block), Op::Br, Type::VOID, Flags::NONE, &[target.into()])
}

/// Ends a block that has no terminator yet in `unreachable`.
pub fn append_dead_end(body: &mut Body, block: Block) -> Inst {
    body.insert(Position::End(block), Op::Unreachable, Type::VOID, Flags::NONE, &[])
}

/// Gives the edge that an operand of a terminator names another target. Phis are left to the caller.
pub fn set_successor(body: &mut Body, terminator: Inst, operand: usize, target: Block) {
    body.replace_operand(terminator, operand, target);
}

/// Moves the phis of a block to the start of one that takes over its edges.
pub fn move_phis(body: &mut Body, from: Block, to: Block) {
    phis_of(body, from).into_iter().rev().for_each(|phi| body.place(phi, Position::Start(to)));
}

/// Repeats a `landingpad` at the end of each of the blocks that now lead to its own, and replaces it by their phi.
pub fn split_landing_pad(body: &mut Body, pad: Inst, sources: &[Block]) {
    let merged = new_phi(body, body.block_of(pad), body.ty(pad), []);
    for &source in sources {
        let copy = body.duplicate(pad);
        body.place(copy, Position::Before(body.terminator(source).expect("it ends in a jump")));
        body.add_incoming(merged, copy, source);
    }
    body.replace(pad, merged);
}

/// Replaces a terminator whose result is unused. The phis of a successor that is new need an entry for the block
/// beforehand; all other entries are dropped or repeated to match the new edges. Branch weights are lost.
pub fn set_terminator(body: &mut Body, block: Block, op: Op, operands: &[Value]) -> Inst {
    let old = body.terminator(block).expect("the block has a terminator");
    let new = body.insert(Position::Before(old), op, Type::VOID, Flags::NONE, operands);
    let targets = |inst: Inst| body.operands(inst).iter().filter_map(|operand| operand.as_block());
    let mut edges: SmallVec<[(Block, bool); 8]> =
        targets(old).map(|to| (to, false)).chain(targets(new).map(|to| (to, true))).collect();
    let had_one_target = targets(old).all(|to| to == edges[0].0);
    edges.retain(|edge| has_phis(body, edge.0));
    edges.sort_unstable();
    for group in edges.chunk_by(|a, b| a.0 == b.0) {
        let wanted = group.iter().filter(|edge| edge.1).count();
        if wanted * 2 != group.len() {
            set_edge_count(body, block, group[0].0, wanted);
        }
    }
    body.set_location(new, body.location(old));
    if op != Op::Unreachable {
        body.set_attachments(new, body.attachments(old));
        let chooses = op != Op::Br;
        body.retain_metadata(new, |kind| match kind {
            // The edge that is left may leave the loop, and later close an outer one that promises less.
            MdKind::LOOP => chooses || had_one_target,
            MdKind::ANNOTATION => true,
            MdKind::UNPREDICTABLE | MdKind::MAKE_IMPLICIT => chooses,
            _ => false,
        });
    }
    body.erase(old);
    new
}

/// Replaces the uses of an instruction that can never run, or whose result can never be seen.
pub fn abandon_uses(body: &mut Body, inst: Inst) {
    if body.has_uses(inst) {
        let (ctx, ty) = (body.ctx(), body.ty(inst));
        let nothing = if ty == Type::TOKEN { ctx.zero(ty) } else { ctx.poison(ty) };
        body.replace_all_uses(inst, nothing);
    }
}

/// Replaces an instruction and all that follows it in its block by `unreachable`.
pub fn make_unreachable(body: &mut Body, first: Inst) {
    let (block, location) = (body.block_of(first), body.location(first));
    let last = body.terminator(block).expect("the block has a terminator");
    abandon_uses(body, last);
    let end = set_terminator(body, block, Op::Unreachable, &[]);
    body.set_location(end, location);
    while body.is_placed(first) {
        let inst = body.prev(end).expect("`first` comes before the end");
        abandon_uses(body, inst);
        body.erase(inst);
    }
}

/// Turns an `invoke` into a call and a jump. The instruction keeps its handle.
pub fn invoke_to_call(body: &mut Body, invoke: Inst) {
    let block = body.block_of(invoke);
    let mut operands = SmallVec::<[Value; 8]>::from_slice(body.operands(invoke));
    let callee = operands.pop().expect("an invoke has a callee");
    let [unwind, normal] =
        [(); 2].map(|()| operands.pop().and_then(Value::as_block).expect("an invoke has two targets"));
    operands.push(callee);
    set_edge_count(body, block, unwind, 0);
    body.update_call_site(invoke, |site| site.dests = 0);
    let site = body.op(invoke).call_site().expect("an invoke is a call");
    body.set_operands(invoke, &operands);
    body.set_op(invoke, Op::Call(site));
    body.retain_metadata(invoke, |kind| kind != MdKind::PROF && kind != MdKind::LOOP);
    let jump = append_jump(body, block, normal);
    body.set_location(jump, body.location(invoke));
}

/// Turns a call into an `invoke` that unwinds to `pad`, whose phis are left to the caller. It keeps its handle.
pub fn call_to_invoke(body: &mut Body, call: Inst, pad: Block) {
    let (block, after) = (body.block_of(call), body.next(call).expect("a call is no terminator"));
    let normal = split_before(body, after);
    body.erase(body.last(block).expect("the split left a jump"));
    let mut operands = body.operands(call).to_vec();
    operands.splice(operands.len() - 1..operands.len() - 1, [normal.into(), pad.into()]);
    body.update_call_site(call, |site| (site.dests, site.tail) = (2, TailKind::None));
    body.set_flags(call, Flags::NONE);
    body.set_op(call, Op::Invoke(body.op(call).call_site().expect("it is a call")));
    body.set_operands(call, &operands);
    body.retain_metadata(call, |kind| kind != MdKind::PROF);
}

/// Makes a `cleanupret` or `catchswitch` that unwinds to the caller unwind to `pad`. Phis are left to the caller.
pub fn add_unwind_edge(body: &mut Body, terminator: Inst, pad: Block) {
    let mut operands = body.operands(terminator).to_vec();
    operands.insert(1, pad.into());
    if body.op(terminator) != Op::CleanupRet {
        body.set_op(terminator, Op::CatchSwitch { has_unwind: true });
    }
    body.set_operands(terminator, &operands);
}

/// Makes the terminator of a block unwind to the caller instead of to a pad.
pub fn remove_unwind_edge(body: &mut Body, block: Block) {
    let Some(last) = body.terminator(block) else { return };
    let Some(pad) = body.unwind_target(last) else { return };
    if matches!(body.op(last), Op::Invoke(_)) {
        return invoke_to_call(body, last);
    }
    set_edge_count(body, block, pad, 0);
    let mut operands = SmallVec::<[Value; 8]>::from_slice(body.operands(last));
    operands.remove(1);
    body.set_operands(last, &operands);
    if body.op(last) != Op::CleanupRet {
        body.set_op(last, Op::CatchSwitch { has_unwind: false });
    }
}

fn rename_predecessor(body: &mut Body, old: Block, new: Block) {
    for successor in distinct(body.successors(new).filter(|&successor| has_phis(body, successor))) {
        body.replace_phi_predecessor(successor, old, new);
    }
}

/// Moves an instruction and what follows it to a new block, to which the old block jumps.
pub fn split_before(body: &mut Body, first: Inst) -> Block {
    let head = body.block_of(first);
    let tail = body.insert_block(body.next_block(head));
    body.move_tail(first, tail);
    rename_predecessor(body, head, tail);
    let jump = append_jump(body, head, tail);
    body.set_location(jump, body.location(first));
    tail
}

/// Whether the edges that leave a block can be given another target.
pub fn can_redirect(body: &Body, from: Block) -> bool {
    body.terminator(from).is_some_and(|last| matches!(body.op(last), Op::Br | Op::CondBr | Op::Switch | Op::Invoke(_)))
}

/// Gives the edges from `sources` (sorted, each once) to `old` another target. They are sought at the end that has fewer.
fn redirect_edges(body: &mut Body, sources: &[Block], old: Block, new: Block) {
    let operand_count = |&from: &Block| body.last(from).map_or(0, |last| body.operands(last).len());
    if body.users(old).nth(CROWD.max(sources.iter().map(operand_count).sum())).is_none() {
        let moves = |from: Block| sources.binary_search(&from).is_ok();
        body.replace_uses_if(old.into(), new.into(), |body, used| moves(body.block_of(body.user(used))));
        return;
    }
    for &from in sources {
        let last = body.terminator(from).expect("a predecessor has a terminator");
        for index in 0..body.operands(last).len() {
            if body.operand(last, index) == Value::from(old) {
                set_successor(body, last, index, new);
            }
        }
    }
}

/// Leads the edges from `sources` (sorted, each once) to `block` through a new block. `block` must not be a pad.
pub fn split_edges(body: &mut Body, sources: &[Block], block: Block) -> Block {
    let middle = body.insert_block(Some(block));
    redirect_edges(body, sources, block, middle);
    let jump = append_jump(body, middle, block);
    body.set_location(jump, body.first_non_phi(block).map(|first| body.location(first)).unwrap_or_default());
    for phi in phis_of(body, block) {
        let entries = take_entries(body, phi, sources);
        let mut value = entries[0].0;
        if entries.iter().any(|entry| entry.0 != value) {
            value = new_phi(body, middle, body.ty(phi), entries).into();
        }
        body.add_incoming(phi, value, middle);
    }
    middle
}

/// Replaces the phis of a block that has one predecessor by their values.
pub fn fold_single_entry_phis(body: &mut Body, block: Block) {
    for phi in phis_of(body, block) {
        let value = body.operands(phi).first().copied().filter(|&value| value != phi);
        body.replace_all_uses(phi, value.unwrap_or_else(|| body.ctx().poison(body.ty(phi)).into()));
        body.erase(phi);
    }
}

/// Appends a block to `head`, which ends in a jump to it and is its only predecessor.
pub fn merge_blocks(body: &mut Body, head: Block, tail: Block) {
    fold_single_entry_phis(body, tail);
    body.erase(body.terminator(head).expect("the head ends in a jump"));
    body.move_tail(body.first(tail).expect("the tail has a terminator"), head);
    rename_predecessor(body, tail, head);
    if body.name(head).is_empty() {
        body.take_name(head, tail);
    }
    body.erase_block(tail);
}

/// Erases blocks that only each other can reach. One whose address is taken stays, emptied.
pub fn erase_blocks(body: &mut Body, dead: &[Block]) {
    let sorted = distinct(dead.iter().copied());
    for successor in distinct(dead.iter().flat_map(|&block| body.successors(block)).filter(|&to| has_phis(body, to))) {
        if dead.len() <= 2 {
            dead.iter().for_each(|&block| set_edge_count(body, block, successor, 0));
        } else {
            phis_of(body, successor).into_iter().for_each(|phi| _ = take_entries(body, phi, &sorted));
        }
    }
    for &block in dead {
        let last = body.terminator(block).expect("the block has a terminator");
        abandon_uses(body, last);
        body.erase(last);
    }
    for &block in dead {
        let next = body.next_block(block);
        body.erase_block(block);
        if body.is_address_taken(block) {
            body.place_block(block, next);
            append_dead_end(body, block);
        }
    }
}

/// Whether a block holds nothing but `unreachable`.
pub fn is_dead_end(body: &Body, block: Block) -> bool {
    body.first(block).is_some_and(|first| body.op(first) == Op::Unreachable)
}

/// Erases what the entry cannot reach, and says whether there was any.
pub fn erase_unreachable_blocks(body: &mut Body) -> bool {
    let mut reached = SideTable::<Block, bool>::with_len(body.block_bound());
    let (mut found, mut next) = (Vec::with_capacity(body.block_count()), 0);
    found.push(body.entry());
    reached[body.entry()] = true;
    while let Some(&block) = found.get(next) {
        next += 1;
        body.successors(block).filter(|&to| !std::mem::replace(&mut reached[to], true)).for_each(|to| found.push(to));
    }
    if found.len() == body.block_count() {
        return false;
    }
    let is_emptied = |block: Block| body.is_address_taken(block) && is_dead_end(body, block);
    let dead: Blocks = body.blocks().filter(|&block| !reached[block] && !is_emptied(block)).collect();
    erase_blocks(body, &dead);
    !dead.is_empty()
}
