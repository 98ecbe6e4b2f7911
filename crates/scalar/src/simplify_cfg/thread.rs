//! Leads an edge past a branch whose outcome is known on it, through a copy of the code before the branch.
//!
//! ```llvm
//! m: %c = phi [true, %a], [%y, %b]          a: work; br %t
//!    work; br %c, %t, %f              =>    m: work; br %y, %t, %f
//! ```
//!
//! Unlike `jump-threading`, it takes only blocks whose values stay within them, so the copy needs no new phi.

use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, Op, Position, Value};

use super::branch::{Copies, is_self_contained};
use super::{Changed, Setting, Site, contents, jump, site_of};

/// The longest block that is copied.
const MAX_COPIED: usize = 10;

fn can_copy(f: &Function, inst: Inst) -> bool {
    f.legality().can_duplicate(inst)
        && !f.body.op(inst).is_pad()
        && f.body.intrinsic(inst) != Some(Intrinsic::NoaliasScopeDecl)
}

/// The predecessors on whose edges the branch has one known outcome, and that outcome.
fn known_edges(f: &Function, site: Site, condition: Value) -> Option<(cfg::Blocks, bool)> {
    let body = &*f.body;
    let on_branch = |from: Block| {
        let (tested, if_true, if_false) = body.as_cond_br(site_of(f, from).last)?;
        (tested == condition && if_true != if_false).then_some((from, if_true == site.block))
    };
    let on_entry = |(value, from): (Value, Block)| {
        matches!(value, Value::TRUE | Value::FALSE).then_some((from, value == Value::TRUE))
    };
    let mut known: smallvec::SmallVec<[(Block, bool); 8]> =
        match condition.as_inst().filter(|&inst| body.block_of(inst) == site.block) {
            Some(phi) => (body.op(phi) == Op::Phi).then(|| body.incoming(phi).filter_map(on_entry).collect())?,
            None if body.has_one_use(condition) => return None,
            None => body.predecessors(site.block).filter_map(on_branch).collect(),
        };
    let leads_back = |outcome: bool| body.operand(site.last, if outcome { 1 } else { 2 }) == Value::from(site.block);
    known.retain(|&mut (from, outcome)| from != site.block && cfg::can_redirect(body, from) && !leads_back(outcome));
    let &(_, outcome) = known.first()?;
    let sources = known.iter().filter(|&&(_, own)| own == outcome).map(|&(from, _)| from);
    Some((cfg::distinct(sources), outcome))
}

pub(super) fn thread_known_outcome(f: &mut Function, setting: &Setting, site: Site) -> Changed {
    let (condition, if_true, if_false) =
        f.body.as_cond_br(site.last).filter(|_| setting.options.simplify_cond_branch)?;
    let (sources, outcome) = known_edges(f, site, condition)?;
    let copied: smallvec::SmallVec<[Inst; 8]> = contents(f, site.block).take(MAX_COPIED + 1).collect();
    require(copied.len() <= MAX_COPIED && copied.iter().all(|&inst| can_copy(f, inst)))?;
    // An edge past a loop's header would be a second way into the loop.
    require(!setting.is_loop_header[site.block] && is_self_contained(f, site.block))?;

    let (edge, target) = (cfg::split_edges(f.body, &sources, site.block), if outcome { if_true } else { if_false });
    let mut copies = Copies(f.body.phis(site.block).map(|phi| (phi, cfg::incoming(f.body, phi, edge))).collect());
    let end = Position::Before(site_of(f, edge).last);
    let made: smallvec::SmallVec<[Inst; 8]> = copied.into_iter().map(|inst| copies.copy(f, inst, end)).collect();
    copies.add_edge(f, site.block, edge, target);
    jump(f, edge, target);
    for copy in made {
        if let Some(constant) = f.body.is_placed(copy).then(|| f.folder().instruction(f.body, copy)).flatten() {
            f.body.replace_all_uses(copy, constant);
        }
        f.erase_if_dead(copy);
    }
    Some(())
}
