//! `break-crit-edges`: gives a block to each edge that leads from one of several exits to one of several entrances.
//!
//! ```text
//! a: br %c, %join, %b                  a: br %c, %a.join_crit_edge, %b
//!                                =>    a.join_crit_edge: br %join
//! join: phi [1, %a], [2, %b]           join: phi [1, %a.join_crit_edge], [2, %b]
//! ```
//!
//! An edge to an exception pad, or from `indirectbr` or `callbr`, has no room for a block and stays.

use hone_edit::{Function, cfg};
use hone_ir::{Block, Body, Inst, MdKind};

pub fn break_critical_edges(f: &mut Function<'_>) {
    let loops = f.loops();
    for from in f.body.blocks().collect::<Vec<_>>() {
        if !cfg::can_redirect(f.body, from) || f.body.successors(from).nth(1).is_none() {
            continue;
        }
        let branch = f.body.terminator(from).expect("a block has a terminator");
        let (next, properties) = (f.body.next_block(from), f.body.metadata(branch, MdKind::LOOP));
        let header = loops.loop_of(from).map(|of| loops.header(of));
        for operand in 0..f.body.operands(branch).len() {
            let is_critical = |&to: &Block| f.body.pad(to).is_none() && f.body.predecessors(to).nth(1).is_some();
            let Some(to) = f.body.operand(branch, operand).as_block().filter(is_critical) else { continue };
            let jump = split_edge(f.body, branch, operand, next);
            // The properties of a loop stand on the branch that closes it.
            if properties.is_some() && header == Some(to) {
                f.body.set_metadata(jump, MdKind::LOOP, properties);
                f.body.set_metadata(branch, MdKind::LOOP, None);
            }
            f.count("edges");
        }
    }
}

/// Leads one edge through a new block before `next`, though others may join the same two blocks. Gives its jump.
fn split_edge(body: &mut Body, branch: Inst, operand: usize, next: Option<Block>) -> Inst {
    let (from, to) = (body.block_of(branch), body.operand(branch, operand).as_block().expect("it is an edge"));
    let middle = body.insert_block(next);
    let name = [body.name(from), b".", body.name(to), b"_crit_edge"].concat();
    body.set_name(middle, &name);
    cfg::set_successor(body, branch, operand, middle);
    let jump = cfg::append_jump(body, middle, to);
    body.set_location(jump, body.location(branch));
    for phi in cfg::phis_of(body, to) {
        let entry = body.incoming_index(phi, from, 0).expect("a phi has an entry for each edge");
        body.set_incoming_block(phi, entry, middle);
    }
    jump
}
