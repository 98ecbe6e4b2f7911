//! Where variables need phis: the iterated dominance frontiers of their writes, by Sreedhar and Gao's method.
//!
//! Many variables that meet at many edges need quadratically many entries in phis, so there is a budget for those.

use std::collections::BinaryHeap;

use hone_analysis::Dominators;
use hone_ir::{Block, Body, SideTable};
use smallvec::SmallVec;

use super::Variable;

/// Whole frontiers can be quadratic in size, so only this many blocks of each are kept.
const MAX_KEPT: usize = 6;

/// A variable may have this many entries in phis for each of its accesses.
const ENTRIES_PER_ACCESS: usize = 32;
/// What all variables share beyond that, less the entries that the function has already.
const BASE_ENTRIES: usize = 8192;
const ENTRIES_PER_INSTRUCTION: usize = 4;
/// A phi itself counts as so many entries.
const ENTRIES_PER_PHI: usize = 4;
/// An entry costs later passes far more than a step costs this search.
const STEPS_PER_ENTRY: usize = 16;

/// The blocks of a dominance frontier that are nearest to the root, with their depths.
#[derive(Clone, Default)]
struct Frontier {
    kept: SmallVec<[(u32, Block); 2]>,
    /// The least depth of the blocks that are left out, if there are any.
    lost_from: Option<u32>,
    /// How many edges enter the block itself.
    edges: u32,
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
        frontiers[block] = Frontier { kept, lost_from, edges: body.users(block).count() as u32 };
    }
    frontiers
}

/// What is kept from one round of promotion to the next, so that a small round costs little.
#[derive(Default)]
pub(super) struct Placement {
    frontiers: SideTable<Block, Frontier>,
    /// Of the CFG that the frontiers describe.
    cfg_version: Option<u64>,
    /// The number of the latest search, which marks the blocks that it has seen and that it has given a phi.
    search: u32,
    searched_by: SideTable<Block, u32>,
    placed_by: SideTable<Block, u32>,
    roots: BinaryHeap<(u32, Block)>,
    /// The steps that are left of those that variables share, once one has needed any.
    shared_steps: Option<usize>,
}

fn shared_steps(body: &Body) -> usize {
    let (mut instructions, mut entries) = (body.inst_count(), 0);
    for phi in body.blocks().flat_map(|block| body.phis(block)) {
        instructions -= 1;
        entries += ENTRIES_PER_PHI + body.operands(phi).len();
    }
    STEPS_PER_ENTRY * (BASE_ENTRIES + ENTRIES_PER_INSTRUCTION * instructions).saturating_sub(entries)
}

impl Placement {
    /// Each block with each variable that needs a phi there, in the preorder of the blocks. It marks the variables that
    /// are too costly.
    pub fn place_phis(
        &mut self,
        body: &Body,
        dominators: &Dominators,
        variables: &mut [Variable],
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
        if self.cfg_version.replace(body.cfg_version()) != Some(body.cfg_version()) {
            self.frontiers = frontiers(body, dominators);
            [self.searched_by, self.placed_by] = [(); 2].map(|()| SideTable::with_len(body.block_bound()));
        }
        let mut phis = Vec::new();
        for writes in writes.chunk_by(|a, b| a.0 == b.0) {
            let (index, first) = (writes[0].0, phis.len());
            let variable = &mut variables[index as usize];
            self.roots.clear();
            self.roots.extend(writes.iter().map(|&(_, block)| (dominators.depth(block), block)));
            if self.search(body, dominators, variable, |block| phis.push((block, index))).is_none() {
                variable.is_too_costly = true;
                phis.truncate(first);
            }
        }
        phis.sort_unstable_by_key(|&(block, index)| (dominators.preorder_index(block), index));
        phis
    }

    /// Finds the iterated frontier of the roots. `None` if the steps have run out.
    fn search(
        &mut self,
        body: &Body,
        dominators: &Dominators,
        variable: &Variable,
        mut place: impl FnMut(Block),
    ) -> Option<()> {
        self.search += 1;
        let Placement { ref frontiers, search, ref mut searched_by, ref mut placed_by, ref mut roots, .. } = *self;
        let mut own_steps = STEPS_PER_ENTRY * ENTRIES_PER_ACCESS * variable.access_count;
        let mut spend = |steps: usize| {
            let lacking = steps.saturating_sub(own_steps);
            own_steps = own_steps.saturating_sub(steps);
            if lacking > 0 {
                let shared = self.shared_steps.get_or_insert_with(|| shared_steps(body));
                *shared = shared.checked_sub(lacking)?;
            }
            Some(())
        };
        while let Some((depth, root)) = roots.pop() {
            let mut rest = dominators.subtree(root);
            while let Some(&block) = rest.first() {
                let frontier = &frontiers[block];
                let is_new = std::mem::replace(&mut searched_by[block], search) != search;
                // A subtree need not be searched if its frontier is known as deep as it matters.
                let is_searched = is_new && frontier.lost_from.is_some_and(|lost| lost <= depth);
                rest = &rest[if is_searched { 1 } else { dominators.subtree(block).len() }..];
                let own = is_searched.then(|| body.successors(block)).into_iter().flatten();
                for next in own.chain(frontier.kept.iter().map(|entry| entry.1)) {
                    let is_in_scope = variable.scope.is_none_or(|scope| dominators.strictly_dominates(scope, next));
                    let needs_phi = dominators.depth(next) <= depth
                        && is_in_scope
                        && std::mem::replace(&mut placed_by[next], search) != search;
                    let entries = || ENTRIES_PER_PHI + frontiers[next].edges as usize;
                    spend(if needs_phi { STEPS_PER_ENTRY * entries() } else { 1 })?;
                    if needs_phi {
                        place(next);
                        roots.push((dominators.depth(next), next));
                    }
                }
            }
        }
        Some(())
    }
}
