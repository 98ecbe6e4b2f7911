//! Where variables need phis: the iterated dominance frontiers of their writes, by Sreedhar and Gao's method.

use std::collections::BinaryHeap;

use hone_analysis::Dominators;
use hone_ir::{Block, Body, SideTable};

use super::Variable;

/// For each block, the least depth in the dominator tree that an edge from its subtree leads to. A subtree whose
/// edges all stay deep holds no part of a frontier and is skipped.
fn shallowest_targets(body: &Body, dominators: &Dominators) -> SideTable<Block, u32> {
    let mut shallowest = SideTable::filled_with(u32::MAX);
    for &block in dominators.preorder().iter().rev() {
        let least = body.successors(block).map(|next| dominators.depth(next)).fold(shallowest[block], u32::min);
        shallowest[block] = least;
        if let Some(parent) = dominators.immediate(block) {
            shallowest[parent] = least.min(shallowest[parent]);
        }
    }
    shallowest
}

/// Each block with each variable that needs a phi there, in the preorder of the blocks.
pub(super) fn place_phis(
    body: &Body,
    dominators: &Dominators,
    variables: &[Variable],
    mut writes: Vec<(u32, Block)>,
) -> Vec<(Block, u32)> {
    // A value that leaves its scope is written again before it is read.
    writes.retain(|&(index, block)| {
        variables[index as usize].crosses_blocks && variables[index as usize].scope != Some(block)
    });
    if writes.is_empty() {
        return Vec::new();
    }
    writes.sort_unstable();
    let shallowest = shallowest_targets(body, dominators);
    let [mut searched_for, mut placed_for] =
        [(); 2].map(|()| SideTable::<Block, Option<u32>>::with_len(body.block_bound()));
    let (mut phis, mut roots) = (Vec::new(), BinaryHeap::new());
    for writes in writes.chunk_by(|a, b| a.0 == b.0) {
        let index = writes[0].0;
        let scope = variables[index as usize].scope;
        roots.extend(writes.iter().map(|&(_, block)| (dominators.depth(block), block)));
        while let Some((depth, root)) = roots.pop() {
            let mut rest = dominators.subtree(root);
            while let Some(&block) = rest.first() {
                if shallowest[block] > depth || searched_for[block].replace(index) == Some(index) {
                    rest = &rest[dominators.subtree(block).len()..];
                    continue;
                }
                rest = &rest[1..];
                for next in body.successors(block).filter(|&next| dominators.depth(next) <= depth) {
                    let is_in_scope = scope.is_none_or(|scope| dominators.strictly_dominates(scope, next));
                    if is_in_scope && placed_for[next].replace(index) != Some(index) {
                        phis.push((next, index));
                        roots.push((dominators.depth(next), next));
                    }
                }
            }
        }
    }
    phis.sort_unstable_by_key(|&(block, index)| (dominators.preorder_index(block), index));
    phis
}
