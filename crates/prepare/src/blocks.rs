//! Removes the blocks that would only cost a jump, and adds those that an indirect branch needs.

use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{Block, Body, Op, SideTable, Value};
use smallvec::SmallVec;

/// Past this many edges into a block, bypassing its predecessors one by one would take quadratic time.
const MAX_EDGES: usize = 256;

pub fn tidy(f: &mut Function) {
    let blocks: Vec<Block> = f.body.blocks().collect();
    blocks.iter().for_each(|&block| _ = fold_branch(f, block));
    cfg::erase_unreachable_blocks(f.body);
    let (dominators, mut is_preheader) = (f.dominators(), SideTable::<Block, bool>::default());
    for &block in dominators.preorder() {
        let is_latch = |from: &Block| dominators.dominates(block, *from);
        let mut entrances = f.body.predecessors(block).filter(|from| !is_latch(from));
        if let (Some(only), None) = (entrances.next(), entrances.next()) {
            is_preheader[only] |= f.body.predecessors(block).any(|from| is_latch(&from));
        }
    }
    for &block in &blocks {
        // What is hoisted or spilled before a loop needs a block that leads nowhere else.
        if f.body.is_block_placed(block) && !is_preheader[block] && bypass(f, block).is_some() {
            f.count("empty blocks removed");
        }
    }
    for &block in &blocks {
        while f.body.is_block_placed(block) && absorb_successor(f.body, block).is_some() {
            f.count("blocks merged");
        }
    }
}

fn fold_branch(f: &mut Function, block: Block) -> Option<()> {
    let last = f.body.terminator(block)?;
    let target = match f.body.def(last) {
        (Op::CondBr, &[condition, if_true, if_false]) if condition == Value::TRUE || if_true == if_false => if_true,
        (Op::CondBr, &[Value::FALSE, _, if_false]) => if_false,
        (Op::Switch, &[tested, default, ..]) if f.ctx.as_int(tested).is_some() => {
            f.body.switch_cases(last).find(|case| tested == case.0).map_or(default, |case| case.1.into())
        }
        _ => return None,
    };
    let tested = f.body.operand(last, 0);
    cfg::set_terminator(f.body, block, Op::Br, &[target]);
    f.erase_if_dead(tested);
    Some(())
}

fn jump_target(body: &Body, block: Block) -> Option<Block> {
    body.matches(body.terminator(block)?, Op::Br).and_then(|[to]| to.as_block()).filter(|&to| to != block)
}

fn absorb_successor(body: &mut Body, block: Block) -> Option<()> {
    let next = jump_target(body, block).filter(|&next| body.has_one_use(next) && !body.is_address_taken(next))?;
    cfg::merge_blocks(body, block, next);
    Some(())
}

/// Leads the edges into a block that holds only phis and a jump straight to its successor.
fn bypass(f: &mut Function, block: Block) -> Option<()> {
    let body = &mut *f.body;
    let to = jump_target(body, block).filter(|_| body.first_non_phi(block) == body.terminator(block))?;
    require(block != body.entry() && !body.is_address_taken(block) && !body.has_one_use(to))?;
    require(body.predecessors(block).all(|from| cfg::can_redirect(body, from)))?;
    let phis = cfg::phis_of(body, to);
    let only_passes_on =
        |phi| body.uses(phi).all(|used| phis.contains(&body.user(used)) && body.use_block(used) == block);
    require(body.phis(block).all(only_passes_on))?;
    if !phis.is_empty() {
        let mut edges = body.predecessors(to).chain(body.predecessors(block));
        require(f.counters.within(Limit::Edges, edges.nth(MAX_EDGES).is_none()))?;
        require(!keeps_copies_off_a_switch(body, block, to))?;
    }
    let sources: cfg::Blocks = body.predecessors(block).collect();
    let mut entries = SmallVec::<[_; 8]>::new();
    for &phi in &phis {
        let value = cfg::incoming(body, phi, block);
        let local = value.as_inst().filter(|&inner| body.block_of(inner) == block);
        for &from in &sources {
            let value = local.map_or(value, |inner| cfg::incoming(body, inner, from));
            require(body.incoming_value(phi, from).is_none_or(|direct| direct == value))?;
            entries.push((phi, value, from));
        }
    }
    entries.into_iter().for_each(|(phi, value, from)| body.add_incoming(phi, value, from));
    cfg::set_edge_count(body, block, to, 0);
    body.replace_all_uses(block, to);
    body.erase_block(block);
    Some(())
}

/// The copies for a phi would run before a switch, whichever case is taken. That pays only if most cases need them.
fn keeps_copies_off_a_switch(body: &Body, block: Block, to: Block) -> bool {
    let is_switch = |&from: &Block| body.terminator(from).is_some_and(|last| body.op(last) == Op::Switch);
    body.unique_predecessor(block).filter(is_switch).is_some_and(|from| {
        let is_alike = |&case: &Block| {
            case == to || body.single_successor(case) == Some(to) && cfg::phis_agree(body, to, block, case)
        };
        let cases = || body.successors(from).take(MAX_EDGES);
        cases().all(|case| case != to) && 2 * cases().filter(is_alike).count() < cases().count()
    })
}

/// A back end cannot put the copies for a phi on an indirect edge, so the target becomes a block of its own for them.
pub fn split_indirect_edges(f: &mut Function) {
    let body = &mut *f.body;
    for block in body.blocks().filter(|&block| body.is_address_taken(block)).collect::<Vec<_>>() {
        let is_indirect = |from: &Block| body.terminator(*from).is_some_and(|last| body.op(last) == Op::IndirectBr);
        let (indirect, direct): (cfg::Blocks, cfg::Blocks) = body.predecessors(block).partition(is_indirect);
        let is_critical = indirect.len() == 1 && !direct.is_empty() && cfg::has_phis(body, block);
        if !is_critical || !direct.iter().all(|&from| cfg::can_redirect(body, from)) {
            continue;
        }
        let rest = cfg::split_before(body, body.first_non_phi(block).expect("a block has a terminator"));
        let source = if indirect[0] == block { rest } else { indirect[0] };
        body.replace_uses_if(block.into(), rest.into(), |body, used| body.op(body.user(used)) != Op::IndirectBr);
        cfg::move_phis(body, block, rest);
        body.replace_phi_predecessor(rest, source, block);
    }
}
