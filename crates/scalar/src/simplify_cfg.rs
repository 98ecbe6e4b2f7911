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

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, Block, Body, Inst, Md, MdKind, NodeKind, Op, SideTable, Value};
pub use options::{Options, PARAMETERS};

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

/// What a sweep knows besides the function.
struct Setting<'a> {
    options: &'a Options,
    is_loop_header: SideTable<Block, bool>,
}

/// Tries rewrites in order, and gives the name of the first that changes anything.
macro_rules! first_of {
    ($($name:literal => $rewrite:expr,)+) => {
        None$(.or_else(|| $rewrite.map(|()| $name)))+
    };
}

fn rewrite_any(f: &mut Function, options: &Options, site: Site) -> Option<&'static str> {
    let (block, has_phis) = (site.block, cfg::has_phis(f.body, site.block));
    first_of! {
        "blocks without predecessors erased" => blocks::erase_orphan(f, block),
        "terminators folded" => branch::fold_terminator(f, site),
        "blocks merged" => blocks::merge_neighbours(f, block),
        "phis removed" => has_phis.then(|| blocks::remove_needless_phis(f, block))?,
        "edges into undefined behaviour cut" => has_phis.then(|| unreachable::cut_fatal_edge(f, block))?,
        "common tails sunk" => options.sink_common_insts.then(|| common_code::sink(f, block))?,
    }
}

fn rewrite_branch(f: &mut Function, setting: &Setting, site: Site) -> Option<&'static str> {
    let (options, compared) = (setting.options, switch::compared_value(f, site.last));
    let may_speculate = options.speculate_blocks && options.simplify_cond_branch;
    let diamond = may_speculate.then(|| speculate::Diamond::at(f, site)).flatten();
    first_of! {
        "comparisons decided by predecessors" => comparisons::narrow_by_predecessor(f, site, compared?),
        "branches implied" => branch::fold_implied(f, options, site),
        "comparisons merged" => comparisons::absorb_successors(f, site, compared?),
        "chains of comparisons made switches" => comparisons::chain_to_switch(f, site),
        "branches joined" => branch::join_with_predecessor(f, options, site),
        "common heads hoisted" => common_code::hoist(f, options, site),
        "branches made selects" => speculate::flatten(f, options, diamond.as_ref()?),
        "edges threaded" => thread::thread_known_outcome(f, setting, site),
        "crossed branches merged" => branch::merge_crossed(f, options, site),
        "conditional stores merged" => speculate::merge_stores(f, diamond.as_ref()?),
    }
}

fn rewrite_switch(f: &mut Function, options: &Options, site: Site) -> Option<&'static str> {
    let compared = f.body.operand(site.last, 0);
    first_of! {
        "comparisons decided by predecessors" => comparisons::narrow_by_predecessor(f, site, compared),
        "switches on selects folded" => switch::fold_on_select(f, site),
        "comparisons merged" => comparisons::absorb_successors(f, site, compared),
        "dead cases removed" => switch::remove_dead_cases(f, site),
        "switches made range tests" => switch::to_range_test(f, options, site),
        "three-way switches made branches" => switch::fold_three_way(f, site),
        "switches made selects" => switch_values::to_select(f, site),
        "switch conditions forwarded" => switch_values::forward_condition(f, options, site),
        "switches made lookups" => switch_values::to_lookup(f, options, site),
        "sparse switches compacted" => switch::compact(f, site),
        "common heads hoisted" => common_code::hoist(f, options, site),
        "equal cases merged" => switch::merge_equal_arms(f, site),
    }
}

fn visit(f: &mut Function, setting: &Setting, block: Block) -> Changed {
    let site = site_of(f, block);
    let name = rewrite_any(f, setting.options, site).or_else(|| match f.body.op(site.last) {
        Op::Br => first_of! {
            "empty blocks bypassed" => blocks::bypass_empty(f, setting, site),
            "comparisons taken into switches" => comparisons::absorb_comparison_of_default(f, site),
            "landing pads merged" => unwind::merge_landing_pads(f, site),
        },
        Op::CondBr => rewrite_branch(f, setting, site),
        Op::Switch => rewrite_switch(f, setting.options, site),
        Op::IndirectBr => branch::narrow_indirect(f, site).map(|()| "indirect branches narrowed"),
        Op::Unreachable => unreachable::retreat(f, site).map(|()| "paths to unreachable removed"),
        Op::Resume => unwind::remove_empty_landing_pad(f, site).map(|()| "empty landing pads removed"),
        Op::CleanupRet => unwind::remove_empty_cleanup(f, site).map(|()| "empty cleanups removed"),
        _ => None,
    })?;
    f.count(name);
    Some(())
}

pub fn simplify_cfg(f: &mut Function, options: &Options) {
    let mut options = *options;
    if f.attrs().has(AttrKind::OptForFuzzing) {
        (options.simplify_cond_branch, options.speculate_blocks) = (false, false);
    }
    unreachable::mark_dead_ends(f);
    let entry = site_of(f, f.body.entry());
    if f.body.block_count() == 1 && f.body.op(entry.last) == Op::Ret {
        return;
    }
    let (mut order, mut version) = (f.body.reverse_post_order(), f.body.cfg_version());
    if order.len() < f.body.block_count() {
        cfg::erase_unreachable_blocks(f.body);
    }
    blocks::merge_exits(f);
    let mut fuel = VISITS_PER_BLOCK * (f.body.block_bound() + 16);
    for _ in 0..MAX_SWEEPS {
        if version != f.body.cfg_version() {
            (order, version) = (f.body.reverse_post_order(), f.body.cfg_version());
        }
        let is_thorough = sweep(f, &options, &order, &mut fuel);
        let had_dead_loops = f.body.cfg_version() != version && cfg::erase_unreachable_blocks(f.body);
        if is_thorough && !had_dead_loops {
            break;
        }
    }
}

/// Visits the blocks, given in reverse post order, and again those near a change. Says whether none had to be left out.
fn sweep(f: &mut Function, options: &Options, order: &[Block], fuel: &mut usize) -> bool {
    let mut queue = VecDeque::from(order.to_vec());
    let mut setting = Setting { options, is_loop_header: SideTable::default() };
    let mut is_queued = SideTable::<Block, bool>::with_len(f.body.block_bound());
    for &block in order {
        is_queued[block] = true;
        f.body
            .successors(block)
            .filter(|&next| is_queued[next])
            .for_each(|header| setting.is_loop_header[header] = true);
    }
    let (mut nearby, mut is_thorough) = (Vec::with_capacity(2 * MAX_NEIGHBOURS), true);
    while let Some(queued) = queue.pop_front() {
        // A chain is merged from its top, so that no code moves twice.
        let block = blocks::top_of_chain(f, queued);
        let (mut has_changed, mut is_crowded, bound) = (false, false, f.body.block_bound());
        nearby.clear();
        while f.body.is_block_placed(block) && *fuel > 0 {
            *fuel -= 1;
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
            queue.extend(affected.filter(|&near| !std::mem::replace(&mut is_queued[near], true)));
        }
    }
    is_thorough
}

fn site_of(f: &Function, block: Block) -> Site {
    Site { block, last: f.body.last(block).expect("a block has a terminator") }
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
