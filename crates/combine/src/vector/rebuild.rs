//! Builds a vector anew from where its lanes come from.

use hone_edit::{Function, require};
use hone_ir::{Inst, Op, Type, Value};
use hone_simplify::vector::origin::{MAX_STEPS, Origin, Origins, Plan};
use hone_simplify::vector::{Mask, as_insert, lane_count};
use smallvec::SmallVec;

use super::{as_shuffle, index};

fn build(mut plan: Plan, f: &mut Function, place: Inst) -> Value {
    let (ctx, ty) = (f.ctx, f.body.ty(place));
    if plan.needs_widening(f) {
        for source in &mut plan.sources {
            *source = super::widened(&mut f.before(place), *source, ty);
        }
    }
    let mut vector = plan.sources.first().copied().unwrap_or_else(|| ctx.poison(ty).into());
    if plan.is_splat {
        for &(_, lane) in &plan.inserts {
            plan.mask[lane as usize] = Some(0);
        }
        let (scalar, _) = plan.inserts[0];
        // The first insert of the chain may have other users, and can then serve again.
        let chain = std::iter::successors(Some(place.into()), |&insert| Some(as_insert(f, insert)?.0));
        let is_start = |&insert: &Value| {
            as_insert(f, insert).is_some_and(|(base, lane, at)| base.is_const() && (lane, at) == (scalar, 0))
        };
        let start = chain.take(MAX_STEPS).skip(1).find(is_start).filter(|&start| !f.body.has_one_use(start));
        vector = start.unwrap_or_else(|| f.before(place).insert_element(vector, scalar, ctx.zero(Type::I64)));
        plan.inserts.clear();
    }
    if plan.is_splat || plan.needs_shuffle(f, ty) {
        let second = plan.sources.get(1).copied().unwrap_or_else(|| ctx.poison(f.body.ty(vector)).into());
        vector = f.before(place).shuffle(vector, second, ctx.shuffle_mask(&plan.mask));
    }
    for (scalar, lane) in plan.inserts {
        let lane = index(f, lane);
        vector = f.before(place).insert_element(vector, scalar, lane);
    }
    vector
}

/// The mask of a shuffle that interleaves three or more vectors for a store. Back ends do that well only in this form.
fn stored_interleaving(f: &Function, root: Inst) -> Option<Mask> {
    require(matches!(f.body.op(f.body.only_user(root)?), Op::Store(_)))?;
    let (_, _, mask) = as_shuffle(f, root)?;
    let lanes = (*mask.get(1)?)?;
    require(lanes > 1 && (mask.len() as u32).is_multiple_of(lanes))?;
    let factor = mask.len() as u32 / lanes;
    let interleaves = |(at, &source): (u32, &Option<u32>)| source == Some(at % factor * lanes + at / factor);
    require(factor > 2 && (0..).zip(&mask).all(interleaves))?;
    Some(mask)
}

/// Whether a plan is the better form at equal cost: a splat or a shuffle for a chain of inserts, or one insert for a
/// shuffle.
fn is_neater(f: &Function, plan: &Plan, cost: usize, root: Inst) -> bool {
    if f.body.op(root) == Op::InsertElement {
        plan.is_splat || plan.needs_widening(f) && plan.inserts.is_empty()
    } else {
        as_shuffle(f, root).is_some() && cost == 1 && plan.inserts.len() == 1
    }
}

/// Replaces a tree of shuffles, inserts and extracts by fewer instructions.
///
/// ```llvm
/// %low = insertelement poison, (extractelement %v, 1), 0
/// insertelement %low, (extractelement %w, 0), 1  =>  shufflevector %v, %w, <1, 2>
/// ```
pub(crate) fn rebuild(f: &mut Function, root: Inst) -> Option<Value> {
    let ty = f.body.ty(root);
    let count = lane_count(f, root)?;
    // The last insert of a chain speaks for all.
    require(!f.body.has_one_use(root) || f.body.users(root).all(|user| as_insert(f, user).is_none()))?;
    let mut origins: Origins = (0..count).map(|lane| Origin::Lane(root.into(), lane)).collect();
    let woven = stored_interleaving(f, root);
    let mut dying = SmallVec::<[Inst; 16]>::new();
    let mut best = None;
    let mut best_gain = 0;
    let mut next = Some(root);
    // Each step looks through one more instruction, and prices the vector as built from what is then in sight.
    for step in 0..MAX_STEPS {
        let Some(inst) = next else { break };
        let dies = |inst: Inst, dying: &[Inst]| {
            inst == root || f.body.users(inst).take(MAX_STEPS).all(|user| dying.contains(&user))
        };
        if dies(inst, &dying) {
            dying.push(inst);
        }
        for origin in origins.iter_mut().filter(|origin| origin.value() == inst) {
            *origin = origin.step(f)?;
        }
        let open =
            || origins.iter().filter(|origin| origin.step(f).is_some()).filter_map(|origin| origin.value().as_inst());
        // An extract frees an instruction and brings in just one vector.
        let is_extract = |inst: Inst| f.body.op(inst) == Op::ExtractElement;
        let doomed = || open().filter(|&inst| dies(inst, &dying));
        next = doomed().find(|&inst| is_extract(inst)).or_else(|| doomed().next()).or_else(|| open().next());
        let is_welcome =
            |plan: &Plan| woven.as_ref().is_none_or(|mask| plan.mask == *mask || !plan.needs_shuffle(f, ty));
        if let Some(plan) = Plan::of(f, &origins, ty).filter(is_welcome) {
            let cost = plan.cost(f, ty);
            let wins_tie = cost == dying.len() && step > 0 && is_neater(f, &plan, cost, root);
            let gain = (2 * dying.len() + usize::from(wins_tie)).saturating_sub(2 * cost);
            if gain > best_gain {
                (best, best_gain) = (Some(plan), gain);
            }
        }
    }
    Some(build(best?, f, root))
}
