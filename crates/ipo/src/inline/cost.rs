//! What inlined code costs, and how much a call may be worth.

use hone_edit::{CostKind, Function};
use hone_ir::{AttrKind, Body, Inst, Op};

use super::heat::Heat;
use super::{Callee, Threshold, coroutines};

pub(super) const INSTRUCTION: i64 = 5;
/// What a call costs beyond its instructions: saved registers, and what it hides from other passes.
const CALL_PENALTY: i64 = 25;
const LAST_CALL_BONUS: i64 = 15_000;
const COLD_THRESHOLD: i64 = 45;
const HOT_FACTOR: i64 = 13;

/// The price of an instruction that stays in the caller, or of the call that leaves it.
#[inline(always)]
pub(super) fn price(f: &Function<'_>, body: &Body, inst: Inst) -> i64 {
    let (costs, op) = (f.costs(), body.op(inst));
    // These mostly vanish when blocks are merged.
    if matches!(op, Op::Br | Op::Ret | Op::Unreachable) {
        return 0;
    }
    let size = i64::from(costs.of_inst(body, inst, CostKind::Size));
    match op {
        Op::Switch => INSTRUCTION * size,
        _ if size > 0 && costs.is_lowered_to_call(body, inst) => CALL_PENALTY + INSTRUCTION * size,
        // What is dear gains the most from being optimized in its caller.
        _ => INSTRUCTION * size.min(1),
    }
}

/// The price below which a callee is inlined at this call, if the call has this heat. It is least for a cold one.
pub(super) fn threshold(
    f: &Function<'_>,
    call: Inst,
    callee: &Callee<'_>,
    Threshold { base, is_for_all }: Threshold,
    is_only_call: bool,
    heat: Heat,
) -> i64 {
    let base = i64::from(base);
    let next = f.body.normal_target(call).unwrap_or(f.body.block_of(call));
    let is_dead_end = f.body.last(next).is_some_and(|last| f.body.op(last) == Op::Unreachable);
    let (attrs, [own, of_callee]) = (f.attrs(), f.module.call_function_attrs(f.body, call));
    let has = |kind: AttrKind| own.has(kind) || of_callee.has(kind);
    let cold = base.min(COLD_THRESHOLD);
    let limit = if attrs.has(AttrKind::MinSize) && !is_for_all {
        base.min(INSTRUCTION)
    } else if is_dead_end {
        base.min(0)
    } else if attrs.has(AttrKind::OptSize) && !is_for_all || has(AttrKind::Cold) {
        cold
    } else {
        let is_hinted = has(AttrKind::InlineHint) || has(AttrKind::Hot) || attrs.has(AttrKind::Hot);
        let hinted = if is_hinted { base * 13 / 9 } else { base };
        let usual = if callee.blocks.len() == 1 { hinted * 3 / 2 } else { hinted };
        match heat {
            Heat::Hot => base * HOT_FACTOR,
            Heat::Frequent => (base * 7 / 3).max(usual),
            _ if heat == Heat::Cold || attrs.has(AttrKind::Cold) || f.is_unlikely(f.body.block_of(call)) => cold,
            Heat::Repeated => (base * 3 / 2).max(usual),
            Heat::Seldom => (usual / 2).max(cold),
            _ => usual,
        }
    };
    let limit = if coroutines::may_help_eliding(f, call, callee) { limit.max(base) } else { limit };
    let bonus = match is_only_call {
        true if f.module[callee.id].linkage.is_local() => LAST_CALL_BONUS,
        // Other modules may have calls too, and then the program keeps a copy.
        true if limit > cold => base,
        _ => 0,
    };
    limit + bonus
}
