//! Erasing, merging and bypassing whole blocks.
//!
//! ```llvm
//! a:     br %c, %empty, %b
//! empty: br %join                          =>    a:    br %c, %join, %b
//! join:  phi [1, %empty], [2, %b]                join: phi [1, %a], [2, %b]
//! ```
//!
//! A phi has one value for each predecessor, so an edge stays if the block was what told it from another.

use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{Block, Flags, Inst, Map, MdKind, Op, Position, Set, Type, Value};
use smallvec::SmallVec;

use super::{Changed, Setting, Site, jump_target, loop_properties, site_of};
use crate::lower::can_merge_exit;

/// Bypassing a block may add this many entries to phis.
const MAX_NEW_ENTRIES: usize = 1000;

/// More edges than this are not passed down a chain of empty blocks link by link.
const MAX_PASSED_EDGES: usize = 32;

type Sites = SmallVec<[Site; 4]>;

pub(super) fn erase_orphan(f: &mut Function, block: Block) -> Changed {
    require(f.body.predecessors(block).all(|from| from == block) && block != f.body.entry())?;
    require(!(f.body.is_address_taken(block) && cfg::is_dead_end(f.body, block)))?;
    cfg::erase_blocks(f.body, &[block]);
    Some(())
}

/// The block that this one alone jumps to.
fn follower(f: &Function, block: Block) -> Option<Block> {
    jump_target(f, block).filter(|&next| next != block && f.body.has_one_use(next) && !f.body.is_address_taken(next))
}

/// The first of the blocks that this one can be merged with.
pub(super) fn top_of_chain(f: &Function, block: Block) -> Block {
    let leader =
        |&next: &Block| f.body.single_predecessor(next).filter(|&above| above != block && follower(f, above).is_some());
    std::iter::successors(Some(block), leader).last().unwrap_or(block)
}

pub(super) fn merge_neighbours(f: &mut Function, block: Block) -> Changed {
    follower(f, block)?;
    while let Some(next) = follower(f, block) {
        cfg::merge_blocks(f.body, block, next);
    }
    Some(())
}

/// Removes the phis that are unused, have one value, or repeat another.
pub(super) fn remove_needless_phis(f: &mut Function, block: Block) -> Changed {
    let (version, phis) = (f.body.version(), cfg::phis_of(f.body, block));
    let mut by_ends = Map::<(Value, Value), Inst>::default();
    for &phi in &phis {
        if !f.body.is_placed(phi) || f.erase_if_dead(phi) {
            continue;
        }
        let mut values = f.body.operands(phi).iter().copied().filter(|&value| value != phi);
        let is_outside = |value: &Value| value.as_inst().is_none_or(|inst| f.body.block_of(inst) != block);
        let mut same = values.next().filter(|&first| values.all(|value| value == first)).filter(is_outside);
        if let (None, 2.., &[first, .., last]) = (same, phis.len(), f.body.operands(phi)) {
            let twin = *by_ends.entry((first, last)).or_insert(phi);
            if twin != phi && f.body.is_placed(twin) && f.body.incoming(twin).eq(f.body.incoming(phi)) {
                f.body.set_flags(twin, f.body.flags(twin) & f.body.flags(phi));
                same = Some(twin.into());
            }
        }
        if let Some(value) = same {
            f.body.replace_all_uses(phi, value);
            f.body.erase(phi);
        }
    }
    require(f.body.version() != version)
}

/// Where a block jumps to, if it holds nothing else but phis.
fn target_of_empty(f: &Function, Site { block, last }: Site) -> Option<Block> {
    require(f.body.prev(last).is_none_or(|inst| f.body.op(inst) == Op::Phi))?;
    jump_target(f, block).filter(|&target| target != block)
}

/// Sends the predecessors of a block of phis straight to where it jumps.
pub(super) fn bypass_empty(f: &mut Function, setting: &Setting, site: Site) -> Changed {
    let target = target_of_empty(f, site)?;
    if f.body.users(site.block).nth(MAX_PASSED_EDGES).is_none() {
        return bypass(f, setting, site);
    }
    // A chain goes from its far end, so that each edge moves once.
    let mut seen = Set::from_iter([site.block]);
    let links = std::iter::successors(Some(target), |&link| target_of_empty(f, site_of(f, link)));
    let chain: Vec<Block> = [site.block].into_iter().chain(links.take_while(|&link| seen.insert(link))).collect();
    let bypassed = chain.into_iter().rev().filter(|&link| bypass(f, setting, site_of(f, link)).is_some());
    require(bypassed.count() > 0)
}

fn bypass(f: &mut Function, setting: &Setting, site: Site) -> Changed {
    let (Site { block, last }, target) = (site, target_of_empty(f, site)?);
    require(f.body.has_uses(block) && !f.body.is_address_taken(block))?;
    let shapes_loop = setting.is_loop_header[block] || setting.is_loop_header[target];
    require(!(setting.options.keep_loops && shapes_loop) || f.body.has_one_use(block))?;
    let body = &*f.body;
    let feeds_target = |used| {
        body.op(body.user(used)) == Op::Phi && body.block_of(body.user(used)) == target && body.use_block(used) == block
    };
    require(body.phis(block).all(|phi| body.uses(phi).all(feeds_target)))?;
    let loop_metadata = loop_properties(body, last);
    require(loop_metadata.is_none() || body.users(block).all(|user| loop_properties(body, user).is_none()))?;

    // What each phi of the target gets by way of this block.
    let passed: SmallVec<[(Inst, Value); 4]> =
        body.phis(target).map(|phi| (phi, cfg::incoming(body, phi, block))).collect();
    let own_phi = |value: Value| value.as_inst().filter(|&inst| body.block_of(inst) == block);
    let edges = body.users(block).count();
    let new_entries = (edges - 1) * passed.iter().filter(|entry| own_phi(entry.1).is_none()).count();
    require(f.within(Limit::PhiEntries, new_entries <= MAX_NEW_ENTRIES))?;
    let value_from = |value: Value, from: Block| own_phi(value).map_or(value, |phi| cfg::incoming(body, phi, from));
    let clashes = |&from: &Block| {
        passed
            .iter()
            .any(|&(phi, value)| body.incoming_value(phi, from).is_some_and(|direct| direct != value_from(value, from)))
    };
    let clashing = cfg::distinct(body.predecessors(block).filter(clashes));
    let moved: SmallVec<[Block; 8]> =
        body.predecessors(block).filter(|from| clashing.binary_search(from).is_err()).collect();
    require(clashing.is_empty() || clashing.len() == 1 && !moved.is_empty() && cfg::has_phis(body, block))?;
    require(moved.iter().all(|&from| body.op(site_of(f, from).last) != Op::IndirectBr))?;
    let entries: SmallVec<[(Inst, Value, Block); 8]> = passed
        .iter()
        .flat_map(|&(phi, value)| moved.iter().map(move |&from| (phi, value_from(value, from), from)))
        .collect();

    entries.into_iter().for_each(|(phi, value, from)| f.body.add_incoming(phi, value, from));
    f.body
        .replace_uses_if(block.into(), target.into(), |body, used| !clashing.contains(&body.block_of(body.user(used))));
    if loop_metadata.is_some() {
        moved.iter().for_each(|&from| f.body.set_metadata(site_of(f, from).last, MdKind::LOOP, loop_metadata));
    }
    if clashing.is_empty() {
        cfg::set_edge_count(f.body, block, target, 0);
        f.body.erase_block(block);
    } else {
        cfg::phis_of(f.body, block)
            .into_iter()
            .for_each(|phi| f.body.retain_incoming(phi, |_, from| clashing.contains(&from)));
    }
    Some(())
}

/// Gives a function one `ret` and one `resume`.
pub(super) fn merge_exits(f: &mut Function) {
    let (mut returns, mut resumes) = (Sites::new(), Sites::new());
    for site in f.body.blocks().map(|block| site_of(f, block)) {
        match f.body.op(site.last) {
            Op::Ret => returns.push(site),
            Op::Resume => resumes.push(site),
            _ => {}
        }
    }
    for (op, exits) in [(Op::Ret, returns), (Op::Resume, resumes)] {
        if exits.len() > 1 {
            merge_like_exits(f, op, exits);
        }
    }
}

fn merge_like_exits(f: &mut Function, op: Op, mut exits: Sites) {
    let body = &*f.body;
    exits.retain(|site| can_merge_exit(f, site.last));
    let result_type = |site: &Site| body.operands(site.last).first().map(|&value| body.ty(value));
    let ty = exits.first().and_then(result_type);
    exits.retain(|site| result_type(site) == ty);
    let [first, .., latest] = exits[..] else { return };
    let common = f.body.insert_block(f.body.next_block(latest.block));
    let entries: Vec<_> =
        exits.iter().filter_map(|site| Some((*f.body.operands(site.last).first()?, site.block))).collect();
    let result = ty.map(|ty| Value::from(cfg::new_phi(f.body, common, ty, entries)));
    let exit = f.at(Position::End(common)).inst(op, Type::VOID, Flags::NONE, result.as_slice());
    f.body.set_location(exit, f.body.location(first.last));
    for site in exits {
        f.merge_locations(exit, site.last);
        cfg::set_terminator(f.body, site.block, Op::Br, &[common.into()]);
    }
}
