//! The order in which blocks are visited, and what the visits may cost.
//!
//! A visit reads the edges and phis of its block. A heavy block, which has very many, would be read again for each
//! neighbour that changes, so it waits until the others are done.

use std::cell::Cell;
use std::collections::VecDeque;

use hone_edit::{Function, Limit, cfg};
use hone_ir::{Block, Body, SideTable};

use super::{Options, Setting, blocks, jump_target, site_of, visit};

/// How many neighbours of a changed block are visited again at once. The next sweep finds the others.
const MAX_NEIGHBOURS: usize = 32;

/// Bounds on the work, far above what real code needs.
const BASE_VISITS: usize = 1024;
const VISITS_PER_BLOCK: usize = 64;
const VISITS_PER_INSTRUCTION: usize = 2;
const MAX_HEAVY_VISITS: u8 = 64;
const BASE_COPIED_CASES: usize = 256;

/// What is left for the rest of a run.
pub(super) struct Fuel {
    visits: usize,
    /// How often each block was visited while it was heavy.
    heavy_visits: SideTable<Block, u8>,
    copied_cases: Cell<usize>,
}

impl Fuel {
    pub fn new(body: &Body) -> Fuel {
        Fuel {
            visits: BASE_VISITS + VISITS_PER_BLOCK * body.block_bound() + VISITS_PER_INSTRUCTION * body.inst_count(),
            heavy_visits: SideTable::default(),
            copied_cases: Cell::new(BASE_COPIED_CASES + body.block_count()),
        }
    }

    fn is_heavy(&self, block: Block) -> bool {
        self.heavy_visits[block] > 0
    }

    /// Pays for a visit, and says whether there was enough.
    fn pay(&mut self, block: Block, weight: usize) -> bool {
        if weight > cfg::CROWD {
            if self.heavy_visits[block] == MAX_HEAVY_VISITS {
                return false;
            }
            self.heavy_visits[block] += 1;
        }
        self.visits.checked_sub(1).inspect(|&left| self.visits = left).is_some()
    }
}

/// The edges into a block, the operands of its terminator, and its phis with their entries.
fn weight(f: &Function, block: Block) -> usize {
    let edges = f.body.users(block).count();
    edges * (1 + f.body.phis(block).count()) + f.body.operands(site_of(f, block).last).len()
}

/// Visits the blocks, given in reverse post order, and again those near a change. Says whether none had to be left out.
pub(super) fn sweep(f: &mut Function, options: &Options, order: &[Block], fuel: &mut Fuel) -> bool {
    let (mut queue, mut heavy_queue) = (VecDeque::from(order.to_vec()), VecDeque::new());
    let cases_left = fuel.copied_cases.clone();
    let mut setting = Setting { options, is_loop_header: SideTable::default(), cases_left: &cases_left };
    let mut is_queued = SideTable::<Block, bool>::with_len(f.body.block_bound());
    for &block in order {
        is_queued[block] = true;
        f.body
            .successors(block)
            .filter(|&next| is_queued[next])
            .for_each(|header| setting.is_loop_header[header] = true);
    }
    let (mut nearby, mut is_thorough) = (Vec::with_capacity(2 * MAX_NEIGHBOURS), true);
    while let Some(queued) = queue.pop_front().or_else(|| heavy_queue.pop_front()) {
        // A chain is merged from its top, so that no code moves twice.
        let block = blocks::top_of_chain(f, queued);
        let mut has_changed = false;
        let mut is_crowded = false;
        let bound = f.body.block_bound();
        nearby.clear();
        while f.body.is_block_placed(block) {
            if has_changed && fuel.is_heavy(block) {
                nearby.push(block);
                break;
            }
            if !f.within(Limit::Rewrites, fuel.pay(block, weight(f, block))) {
                break;
            }
            let known = nearby.len();
            f.body.predecessors(block).take(MAX_NEIGHBOURS).for_each(|from| nearby.push(from));
            let room = MAX_NEIGHBOURS - (nearby.len() - known);
            f.body.successors(block).take(room).for_each(|to| nearby.push(to));
            is_crowded |= nearby.len() - known == MAX_NEIGHBOURS;
            if visit(f, &setting, block).is_none() {
                break;
            }
            has_changed = true;
        }
        is_queued[queued] = false;
        if has_changed {
            is_thorough &= !is_crowded;
            nearby.extend(f.body.blocks_since(bound));
            // The head of an `if` is two steps from where its sides meet.
            let placed = nearby.iter().copied().filter(|&near| f.body.is_block_placed(near));
            let affected =
                placed.flat_map(|near| [Some(near), f.body.single_predecessor(near), jump_target(f, near)]).flatten();
            for near in affected.filter(|&near| !std::mem::replace(&mut is_queued[near], true)) {
                if fuel.is_heavy(near) { &mut heavy_queue } else { &mut queue }.push_back(near);
            }
        }
    }
    fuel.copied_cases = cases_left;
    is_thorough
}
