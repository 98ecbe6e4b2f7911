//! `adce`: takes every instruction for dead until it is shown to be needed, branches included.
//!
//! ```llvm
//!       br %c, %then, %join
//! then: %y = add i32 %x, 1; br %join      =>    br %join
//! join: %unused = phi [%y, %then], ..
//! ```
//!
//! What has an effect is needed, and so are its operands. A branch is not if all its edges lead to the same first block
//! with work, and no needed phi tells them apart. One that may repeat a loop stays, since the loop may never end.

use hone_analysis::BlockOrder;
use hone_edit::{Function, Limit, cfg};
use hone_ir::{Block, Body, Inst, Op, SideTable};

/// After this many sweeps every branch counts as needed.
const MAX_SWEEPS: usize = 4;

struct Marks {
    is_live: SideTable<Inst, bool>,
    has_work: SideTable<Block, bool>,
    has_live_phi: SideTable<Block, bool>,
    pending: Vec<Inst>,
    /// Whether a block that a sweep had passed by turned out to matter.
    is_stale: bool,
    /// For each block that a sweep has passed, the first block from it on that does anything.
    leads_to: SideTable<Block, Option<Block>>,
}

impl Marks {
    fn mark(&mut self, body: &Body, root: Inst) {
        self.pending.push(root);
        while let Some(inst) = self.pending.pop() {
            if std::mem::replace(&mut self.is_live[inst], true) {
                continue;
            }
            let block = body.block_of(inst);
            let mut is_news = !std::mem::replace(&mut self.has_work[block], true);
            if body.op(inst) == Op::Phi {
                is_news |= !std::mem::replace(&mut self.has_live_phi[block], true);
            }
            self.is_stale |= is_news && self.leads_to[block].is_some();
            let operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
            self.pending.extend(operands.filter(|&operand| !self.is_live[operand]));
        }
    }

    /// A branch is needed if it may repeat a loop, if a phi tells its edges apart, or if they lead to different work.
    fn mark_branches(&mut self, body: &Body, blocks: &[Block], order: &BlockOrder) {
        self.leads_to.clear();
        for &block in blocks.iter().rev() {
            let mut goals = body.successors(block).map(|next| {
                self.leads_to[next].filter(|_| order.rank(next) > order.rank(block) && !self.has_live_phi[next])
            });
            let goal = goals.next().flatten().filter(|&first| goals.all(|other| other == Some(first)));
            drop(goals);
            if let (None, Some(last)) = (goal, body.terminator(block)) {
                self.mark(body, last);
            }
            self.leads_to[block] = if self.has_work[block] { Some(block) } else { goal };
        }
    }
}

fn is_branch(op: Op) -> bool {
    matches!(op, Op::Br | Op::CondBr | Op::Switch)
}

pub fn adce(f: &mut Function<'_>) {
    if f.dominators().preorder().len() != f.body.block_count() {
        cfg::erase_unreachable_blocks(f.body);
    }
    let dominators = f.dominators();
    let blocks = dominators.reverse_post_order();
    let marks = find_live(f, blocks);
    let (mut dead, mut idle_branches) = (Vec::new(), Vec::new());
    for inst in
        blocks.iter().rev().flat_map(|&block| f.body.insts_backwards(block)).filter(|&inst| !marks.is_live[inst])
    {
        match f.body.op(inst) {
            Op::Br => {}
            Op::CondBr | Op::Switch => idle_branches.push(f.body.block_of(inst)),
            _ => dead.push(inst),
        }
    }
    for &inst in &dead {
        if f.body.has_debug_users(inst) {
            f.salvage_records(inst);
        }
        cfg::abandon_uses(f.body, inst);
        f.body.erase(inst);
        f.count("instructions removed");
    }
    for &block in &idle_branches {
        let target = f.body.successors(block).max_by_key(|&next| dominators.preorder_index(next));
        cfg::set_terminator(f.body, block, Op::Br, &[target.expect("a branch has a target").into()]);
        f.count("branches removed");
    }
    if !idle_branches.is_empty() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

fn find_live(f: &Function<'_>, blocks: &[Block]) -> Marks {
    let body = &*f.body;
    let mut marks = Marks {
        is_live: SideTable::with_len(body.row_count()),
        has_work: SideTable::with_len(body.block_bound()),
        has_live_phi: SideTable::with_len(body.block_bound()),
        pending: Vec::new(),
        is_stale: false,
        leads_to: SideTable::default(),
    };
    for inst in body.all_insts() {
        if !marks.is_live[inst] && !is_branch(body.op(inst)) && !f.is_removable(inst) {
            marks.mark(body, inst);
        }
    }
    let order = BlockOrder::new(body, blocks);
    for _ in 0..MAX_SWEEPS {
        marks.mark_branches(body, blocks, &order);
        if !std::mem::take(&mut marks.is_stale) {
            return marks;
        }
    }
    f.reach(Limit::Sweeps);
    blocks.iter().filter_map(|&block| body.terminator(block)).for_each(|last| marks.mark(body, last));
    marks
}
