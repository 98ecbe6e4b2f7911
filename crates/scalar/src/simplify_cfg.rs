//! `simplifycfg`: removes blocks and branches by local rewrites, until none applies.

mod blocks;
mod branch;
mod common_code;
mod comparisons;
mod options;
mod speculate;
mod switch;
mod switch_values;
mod thread;
mod unreachable;
mod unwind;

use std::collections::VecDeque;

use hone_edit::Function;
use hone_edit::cfg;
use hone_ir::{AttrKind, Block, Body, Inst, Md, MdKind, NodeKind, Op, SideTable, Value};
pub use options::Options;

/// How many neighbours of a changed block are visited again at once. The next sweep finds the others.
const MAX_NEIGHBOURS: usize = 32;

/// Bounds on the work, far above what real code needs: rewrites may undo each other in loops that do nothing.
const MAX_SWEEPS: usize = 32;
const VISITS_PER_BLOCK: usize = 64;

/// `Some` if the code changed.
type Changed = Option<()>;

/// A block and its terminator.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    last: Inst,
}

/// What rewrites know besides the function.
struct Setting<'a> {
    options: &'a Options,
    is_loop_header: SideTable<Block, bool>,
}

type Rewrite = (&'static str, fn(&mut Function, &Setting, Site) -> Changed);

const FOR_ANY: &[Rewrite] = &[
    ("blocks without predecessors erased", blocks::erase_orphan),
    ("terminators folded", branch::fold_terminator),
    ("blocks merged", blocks::merge_neighbours),
    ("phis removed", blocks::remove_needless_phis),
    ("edges into undefined behaviour cut", unreachable::cut_fatal_edge),
    ("common tails sunk", common_code::sink),
];

const FOR_JUMP: &[Rewrite] = &[
    ("empty blocks bypassed", blocks::bypass_empty),
    ("comparisons taken into switches", comparisons::absorb_comparison_of_default),
    ("landing pads merged", unwind::merge_landing_pads),
];

const FOR_BRANCH: &[Rewrite] = &[
    ("comparisons decided by predecessors", comparisons::narrow_by_predecessor),
    ("branches implied", branch::fold_implied),
    ("comparisons merged", comparisons::absorb_successors),
    ("chains of comparisons made switches", comparisons::chain_to_switch),
    ("branches joined", branch::join_with_predecessor),
    ("common heads hoisted", common_code::hoist),
    ("branches made selects", speculate::flatten),
    ("edges threaded", thread::thread_known_outcome),
    ("crossed branches merged", branch::merge_crossed),
    ("conditional stores merged", speculate::merge_stores),
];

const FOR_SWITCH: &[Rewrite] = &[
    ("comparisons decided by predecessors", comparisons::narrow_by_predecessor),
    ("switches on selects folded", switch::fold_on_select),
    ("comparisons merged", comparisons::absorb_successors),
    ("dead cases removed", switch::remove_dead_cases),
    ("switches made range tests", switch::to_range_test),
    ("three-way switches made branches", switch::fold_three_way),
    ("switches made selects", switch_values::to_select),
    ("switch conditions forwarded", switch_values::forward_condition),
    ("switches made lookups", switch_values::to_lookup),
    ("sparse switches compacted", switch::compact),
    ("common heads hoisted", common_code::hoist),
    ("equal cases merged", switch::merge_equal_arms),
];

fn rewrites_for(op: Op) -> &'static [Rewrite] {
    match op {
        Op::Br => FOR_JUMP,
        Op::CondBr => FOR_BRANCH,
        Op::Switch => FOR_SWITCH,
        Op::IndirectBr => &[("indirect branches narrowed", branch::narrow_indirect)],
        Op::Unreachable => &[("paths to unreachable removed", unreachable::retreat)],
        Op::Resume => &[("empty landing pads removed", unwind::remove_empty_landing_pad)],
        Op::CleanupRet => &[("empty cleanups removed", unwind::remove_empty_cleanup)],
        _ => &[],
    }
}

pub fn simplify_cfg(f: &mut Function, options: &Options) {
    let mut options = *options;
    if f.attrs().has(AttrKind::OptForFuzzing) {
        (options.simplify_cond_branch, options.speculate_blocks) = (false, false);
    }
    unreachable::mark_dead_ends(f);
    cfg::erase_unreachable_blocks(f.body);
    blocks::merge_exits(f, Op::Ret);
    blocks::merge_exits(f, Op::Resume);
    let mut fuel = VISITS_PER_BLOCK * (f.body.block_bound() + 16);
    for _ in 0..MAX_SWEEPS {
        let version = f.body.cfg_version();
        let is_thorough = sweep(f, &options, &mut fuel);
        let had_dead_loops = f.body.cfg_version() != version && cfg::erase_unreachable_blocks(f.body);
        if is_thorough && !had_dead_loops {
            break;
        }
    }
}

/// Visits every block, and again those near a change. Says whether none of those had to be left out.
fn sweep(f: &mut Function, options: &Options, fuel: &mut usize) -> bool {
    let mut queue = VecDeque::from(f.body.reverse_post_order());
    let mut setting = Setting { options, is_loop_header: SideTable::default() };
    let mut is_queued = SideTable::<Block, bool>::with_len(f.body.block_bound());
    for &block in &queue {
        is_queued[block] = true;
        f.body
            .successors(block)
            .filter(|&next| is_queued[next])
            .for_each(|header| setting.is_loop_header[header] = true);
    }
    let (mut nearby, mut is_thorough) = (Vec::new(), true);
    while let Some(queued) = queue.pop_front() {
        // A chain is merged from its top, so that no code moves twice.
        let block = blocks::top_of_chain(f, queued);
        let (mut has_changed, mut is_crowded, bound) = (false, false, f.body.block_bound());
        nearby.clear();
        while f.body.is_block_placed(block) && *fuel > 0 {
            *fuel -= 1;
            let known = nearby.len();
            nearby.extend(f.body.predecessors(block).chain(f.body.successors(block)).take(MAX_NEIGHBOURS));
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
            queue.extend(affected.filter(|&near| !std::mem::replace(&mut is_queued[near], true)));
        }
    }
    is_thorough
}

fn visit(f: &mut Function, setting: &Setting, block: Block) -> Changed {
    let site = site_of(f, block);
    let mut rewrites = FOR_ANY.iter().chain(rewrites_for(f.body.op(site.last)));
    let (name, _) = rewrites.find(|(_, rewrite)| rewrite(f, setting, site).is_some())?;
    f.count(name);
    Some(())
}

fn site_of(f: &Function, block: Block) -> Site {
    Site { block, last: f.body.last(block).expect("a block has a terminator") }
}

/// For `?`: goes on only if the condition holds.
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// [`cfg::set_terminator`], which also erases the old condition if that is now dead.
fn set_terminator(f: &mut Function, block: Block, op: Op, operands: &[Value]) -> Inst {
    let condition = f.body.operands(site_of(f, block).last).first().copied();
    let new = cfg::set_terminator(f.body, block, op, operands);
    condition.inspect(|&condition| _ = f.erase_if_dead(condition));
    new
}

fn jump(f: &mut Function, block: Block, target: Block) -> Changed {
    set_terminator(f, block, Op::Br, &[target.into()]);
    Some(())
}

fn branch_on(f: &mut Function, block: Block, condition: Value, if_true: Block, if_false: Block) -> Inst {
    set_terminator(f, block, Op::CondBr, &[condition, if_true.into(), if_false.into()])
}

/// The target of a block that ends in an unconditional branch.
fn jump_target(f: &Function, block: Block) -> Option<Block> {
    f.body.matches(f.body.last(block)?, Op::Br).and_then(|[target]| target.as_block())
}

/// The instructions of a block but its phis and its terminator.
fn contents<'a>(f: &'a Function, block: Block) -> impl Iterator<Item = Inst> + 'a {
    f.body.insts(block).filter(|&inst| f.body.op(inst) != Op::Phi && !f.body.op(inst).is_terminator())
}

/// The `!llvm.loop` of a branch, unless it holds only source locations: debug info must not change the code.
fn loop_properties(body: &Body, branch: Inst) -> Option<Md> {
    let is_property = |&entry: &Md| body.ctx().node_kind(entry) != Some(NodeKind::Location);
    body.metadata(branch, MdKind::LOOP).filter(|&node| body.ctx().md_operands(node).iter().skip(1).any(is_property))
}

/// Whether a block holds its terminator and nothing else.
fn is_bare(f: &Function, block: Block) -> bool {
    f.body.first(block) == f.body.last(block)
}
