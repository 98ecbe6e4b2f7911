//! `simplifycfg`: removes blocks and branches by local rewrites, until none applies.
//!
//! ```llvm
//!       br %c, %then, %join
//! then: %y = add i32 %x, 1; br %join       =>    %y = add i32 %x, 1
//! join: %r = phi [%y, %then], [%x, ..]           %r = select %c, %y, %x
//! ```
//!
//! Each path keeps its effects and their order, unless it has undefined behaviour. It gains only instructions that
//! cannot trap and whose results it does not use, or a store of what the place holds already.
//!
//! The rewrites are listed below, by terminator, in the order in which they are tried. [`sweep`] orders the blocks.

mod blocks;
mod branch;
mod common_code;
mod comparisons;
mod options;
mod speculate;
mod sweep;
mod switch;
mod switch_values;
mod thread;
mod unreachable;
mod unwind;

use std::cell::Cell;

use hone_edit::{Function, Limit, cfg};
use hone_ir::{AttrKind, Block, Body, Inst, Md, MdKind, NodeKind, Op, SideTable, Value};
pub use options::{Options, PARAMETERS};

/// A bound on the work, far above what real code needs: rewrites may undo each other in loops that do nothing.
const MAX_SWEEPS: usize = 32;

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
    /// How many more cases may be copied out of comparisons that stay.
    cases_left: &'a Cell<usize>,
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
        "comparisons merged" => comparisons::absorb_successors(f, setting, site, compared?),
        "chains of comparisons made switches" => comparisons::chain_to_switch(f, site),
        "branches joined" => branch::join_with_predecessor(f, options, site),
        "common heads hoisted" => common_code::hoist(f, options, site),
        "branches made selects" => speculate::flatten(f, options, diamond.as_ref()?),
        "edges threaded" => thread::thread_known_outcome(f, setting, site),
        "crossed branches merged" => branch::merge_crossed(f, options, site),
        "conditional stores merged" => speculate::merge_stores(f, diamond.as_ref()?),
    }
}

fn rewrite_switch(f: &mut Function, setting: &Setting, site: Site) -> Option<&'static str> {
    let (options, compared) = (setting.options, f.body.operand(site.last, 0));
    first_of! {
        "comparisons decided by predecessors" => comparisons::narrow_by_predecessor(f, site, compared),
        "switches on selects folded" => switch::fold_on_select(f, site),
        "comparisons merged" => comparisons::absorb_successors(f, setting, site, compared),
        "paths to unreachable removed" => unreachable::drop_fatal_cases(f, site),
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
        Op::Switch => rewrite_switch(f, setting, site),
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
    let mut fuel = sweep::Fuel::new(f.body);
    for _ in 0..MAX_SWEEPS {
        if version != f.body.cfg_version() {
            (order, version) = (f.body.reverse_post_order(), f.body.cfg_version());
        }
        let is_thorough = sweep::sweep(f, &options, &order, &mut fuel);
        let had_dead_loops = f.body.cfg_version() != version && cfg::erase_unreachable_blocks(f.body);
        if is_thorough && !had_dead_loops {
            return;
        }
    }
    f.reach(Limit::Sweeps);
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
