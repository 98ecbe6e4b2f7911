//! Exception pads that do nothing, or the same as another.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, Op};
use smallvec::SmallVec;

use super::common_code::can_vary;
use super::{Changed, Site, contents, jump_target, set_terminator};

/// How many pads or invokes are compared with one.
const MAX_CANDIDATES: usize = 16;

/// Whether the function's personality also catches hardware faults, which `nounwind` does not rule out.
pub(super) fn catches_faults(f: &Function) -> bool {
    let personality = f.header.as_function().and_then(|header| f.ctx.as_global(header.personality?));
    let is_structured = |name: &[u8]| name.starts_with(b"_except_handler") || name == b"__C_specific_handler";
    personality.is_some_and(|id| is_structured(f.module.name(id))) || f.module.flag("eh-asynch").is_some()
}

/// Whether the block does nothing that matters to a frame that is being left.
fn is_idle(f: &Function, block: Block) -> bool {
    contents(f, block).all(|inst| f.body.op(inst).is_pad() || f.body.intrinsic(inst) == Some(Intrinsic::LifetimeEnd))
}

/// A landing pad that only resumes is the same as none.
pub(super) fn remove_empty_landing_pad(f: &mut Function, Site { block, last }: Site) -> Changed {
    require(is_idle(f, block))?;
    let exception = f.body.operand(last, 0).as_inst().filter(|&inst| f.body.block_of(inst) == block)?;
    let is_own_pad = |value: hone_ir::Value, from: Block| {
        matches!(f.body.op(value), Op::LandingPad { .. }) && f.body.pad(from) == value.as_inst()
    };
    let pads = match f.body.op(exception) {
        Op::Phi => {
            let is_empty = |&(value, from): &(_, Block)| {
                is_own_pad(value, from) && jump_target(f, from).is_some() && is_idle(f, from)
            };
            cfg::distinct(f.body.incoming(exception).filter(is_empty).map(|entry| entry.1))
        }
        _ => cfg::distinct(is_own_pad(exception.into(), block).then_some(block).into_iter()),
    };
    require(!pads.is_empty() && pads.iter().all(|&pad| f.body.has_uses(pad)))?;
    for from in cfg::distinct(pads.iter().flat_map(|&pad| f.body.predecessors(pad))) {
        cfg::remove_unwind_edge(f.body, from);
    }
    cfg::erase_blocks(f.body, &pads);
    Some(())
}

pub(super) fn remove_empty_cleanup(f: &mut Function, Site { block, last }: Site) -> Changed {
    let pad = f.body.first(block).filter(|&pad| f.body.operand(last, 0) == pad && f.body.has_one_use(pad))?;
    require(f.body.op(pad) == Op::CleanupPad && is_idle(f, block) && f.body.has_uses(block))?;
    let sources = cfg::distinct(f.body.predecessors(block));
    match f.body.unwind_target(last) {
        None => sources.into_iter().for_each(|from| cfg::remove_unwind_edge(f.body, from)),
        Some(next) => {
            sources.into_iter().for_each(|from| cfg::copy_incoming(f.body, next, block, from));
            f.body.replace_all_uses(block, next);
        }
    }
    cfg::erase_blocks(f.body, &[block]);
    Some(())
}

/// Of two equal landing pads that go straight to one block, one is enough.
pub(super) fn merge_landing_pads(f: &mut Function, Site { block, last }: Site) -> Changed {
    let bare_pad = |block: Block| {
        let pad = f.body.first(block).filter(|&pad| matches!(f.body.op(pad), Op::LandingPad { .. }))?;
        (f.body.next(pad) == f.body.last(block) && jump_target(f, block).is_some()).then_some(pad)
    };
    let (pad, next) = (bare_pad(block)?, f.body.operand(last, 0).as_block()?);
    require(!cfg::has_phis(f.body, next) && f.body.has_uses(block) && !f.body.has_uses(pad))?;
    let is_twin = |twin: Inst| twin != pad && f.body.def(twin) == f.body.def(pad) && f.body.ty(twin) == f.body.ty(pad);
    let twin = f.body.predecessors(next).take(MAX_CANDIDATES).find(|&other| bare_pad(other).is_some_and(is_twin))?;
    // Many edges do not move to join fewer.
    let fewer = f.body.users(block).zip(f.body.users(twin)).count();
    let is_swapped =
        f.body.users(block).nth(fewer.max(MAX_CANDIDATES)).is_some() && !f.body.has_uses(f.body.first(twin)?);
    let (kept, gone) = if is_swapped { (block, twin) } else { (twin, block) };
    f.body.replace_all_uses(gone, kept);
    cfg::erase_blocks(f.body, &[gone]);
    Some(())
}

/// Merges invokes of one function that have a dead end as their normal target, as those of a panic do.
///
/// ```text
/// a: invoke @fail(1) to %dead unwind %pad    =>    a: br %both        b: br %both
/// b: invoke @fail(2) to %dead unwind %pad          both: invoke @fail(phi [1, %a], [2, %b]) to %dead unwind %pad
/// ```
pub(super) fn merge_failing_invokes(f: &mut Function, dead_end: Block) -> Changed {
    let body = &*f.body;
    let invoke = body.users(dead_end).next().filter(|_| cfg::is_dead_end(body, dead_end))?;
    let (block, pad) = (body.block_of(invoke), body.unwind_target(invoke)?);
    let differing = |other: Inst| {
        let pairs = body.call_args(invoke).iter().zip(body.call_args(other));
        pairs.enumerate().filter(|(_, (own, other))| own != other).map(|(index, (_, &other))| (index, other))
    };
    let can_vary = |other: Inst, index: usize| [invoke, other].iter().all(|&call| can_vary(f, call, index));
    let is_twin = |&other: &Inst| {
        other != invoke
            && f.common_op(invoke, other).is_some()
            && body.callee(other) == body.callee(invoke)
            && differing(other).all(|(index, _)| can_vary(other, index))
            && body.normal_target(other).is_some_and(|normal| cfg::is_dead_end(body, normal))
            && cfg::phis_agree(body, pad, block, body.block_of(other))
    };
    require(matches!(body.op(invoke), Op::Invoke(_)) && !body.has_bundles(invoke) && f.legality().can_phi(invoke))?;
    let twin = body.users(pad).take(MAX_CANDIDATES).find(is_twin)?;
    let (others, from) = (SmallVec::<[_; 4]>::from_iter(differing(twin)), body.block_of(twin));
    f.absorb(invoke, twin);
    let is_alone = f.body.prev(invoke).is_none() && block != f.body.entry() && others.is_empty();
    let shared = if is_alone { block } else { cfg::split_before(f.body, invoke) };
    for (index, other) in others {
        let entries = [(f.body.operand(invoke, index), block), (other, from)];
        let phi = cfg::new_phi(f.body, shared, f.body.ty(other), entries);
        f.change_operand(invoke, index, phi, Keep::SAME_RUNS);
    }
    cfg::abandon_uses(f.body, twin);
    set_terminator(f, from, Op::Br, &[shared.into()]);
    Some(())
}
