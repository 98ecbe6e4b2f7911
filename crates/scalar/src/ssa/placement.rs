//! Where variables need phis: the iterated dominance frontiers of their writes, by Sreedhar and Gao's method.

use std::collections::BinaryHeap;

use hone_analysis::Dominators;
use hone_ir::{Block, Body, SideTable};
use smallvec::SmallVec;

use super::Variable;

/// Whole frontiers can be quadratic in size, so only this many blocks of each are kept.
const MAX_KEPT: usize = 6;

/// The blocks of a dominance frontier that are nearest to the root, with their depths.
#[derive(Clone, Default)]
struct Frontier {
    kept: SmallVec<[(u32, Block); 2]>,
    /// The least depth of the blocks that are left out, if there are any.
    lost_from: Option<u32>,
}

fn frontiers(body: &Body, dominators: &Dominators) -> SideTable<Block, Frontier> {
    let mut frontiers = SideTable::<Block, Frontier>::with_len(body.block_bound());
    for &block in dominators.preorder().iter().rev() {
        let below = || dominators.children(block).map(|child| &frontiers[child]);
        let own = body.successors(block).map(|next| (dominators.depth(next), next));
        let depth = dominators.depth(block);
        let mut kept: SmallVec<[_; 2]> =
            below().flat_map(|child| child.kept.iter().copied()).chain(own).filter(|entry| entry.0 <= depth).collect();
        kept.sort_unstable();
        kept.dedup();
        let lost = below().filter_map(|child| child.lost_from).chain(kept.get(MAX_KEPT).map(|entry| entry.0));
        let lost_from = lost.min().filter(|&lost| lost <= depth);
        kept.truncate(MAX_KEPT);
        frontiers[block] = Frontier { kept, lost_from };
    }
    frontiers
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
    let frontiers = frontiers(body, dominators);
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
                let frontier = &frontiers[block];
                let is_new = searched_for[block].replace(index) != Some(index);
                // A subtree need not be searched if its frontier is known as deep as it matters.
                let is_searched = is_new && frontier.lost_from.is_some_and(|lost| lost <= depth);
                rest = &rest[if is_searched { 1 } else { dominators.subtree(block).len() }..];
                let own = is_searched.then(|| body.successors(block)).into_iter().flatten();
                for next in own.chain(frontier.kept.iter().map(|entry| entry.1)) {
                    let is_in_scope = scope.is_none_or(|scope| dominators.strictly_dominates(scope, next));
                    if dominators.depth(next) <= depth && is_in_scope && placed_for[next].replace(index) != Some(index)
                    {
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
