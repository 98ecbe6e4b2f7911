//! `loop-load-elim`: hands what one iteration stores to the load of the next.
//!
//! ```text
//!                                           %first = load %a[0]
//! for i in 0..n:                            for i in 0..n:
//!   %old = load %a[i]               =>        %old = phi [%first, ..], [%new, ..]
//!   store %new, %a[i + 1]                     store %new, %a[i + 1]
//! ```
//!
//! The store runs in every iteration that goes on, and nothing writes those bytes between it and the next load. The
//! first load is sure to run, and nothing writes its bytes before it either.

use hone_analysis::scev::{ScalarEvolution, Term};
use hone_analysis::{Alias, LoopShape, Place};
use hone_edit::{Function, cfg, require};
use hone_ir::{Access, Flags, Inst, MdKind, Op, Value};
use smallvec::SmallVec;

use hone_edit::loops::{Based, Expander};

/// A loop with more stores is left alone.
const MAX_STORES: usize = 8;
/// How many instructions of a header are searched for loads.
const MAX_SCAN: usize = 64;
/// What the address of the first load may cost.
const BUDGET: u32 = 4;

/// The bytes that a load or a store accesses in each iteration.
#[derive(Clone, Copy)]
struct Walk {
    inst: Inst,
    /// The pointer from outside the loop that the address is derived from.
    base: Value,
    address: Term,
    size: i64,
}

struct Plan {
    load: Inst,
    access: Access,
    store: Inst,
    first_address: Based,
}

pub fn loop_load_elim(f: &mut Function<'_>) {
    let loops = f.loops();
    let has_chance = |of| loops.height(of) == 0 && stores_of(f, loops.insts(f.body, of)).is_some();
    if !loops.loops().any(has_chance) || !hone_edit::loops::prepare(f) {
        return;
    }
    let cache = f.scev_cache();
    let mut replaced = Vec::new();
    for of in cache.loops.loops().filter(|&of| cache.loops.height(of) == 0) {
        let Some(shape) = LoopShape::of(f.body, &cache.loops, of) else { continue };
        for Plan { load, access, store, first_address } in plan(f, f.scev(&cache), shape).unwrap_or_default() {
            let (entry, ty) = (shape.entry(f.body), f.body.ty(load));
            let expander = Expander::before(entry).trusting(f.scev(&cache), f.body.operand(load, 0));
            if !expander.can_afford(f.scev(&cache), first_address.offset, BUDGET) {
                continue;
            }
            let address = expander.expand_based(f, &cache, first_address);
            let first = f.before(entry).value(Op::Load(access), ty, Flags::NONE, &[address]);
            if let Some(first) = first.as_inst() {
                f.body.set_metadata(first, MdKind::TBAA, f.body.metadata(load, MdKind::TBAA));
            }
            let entries = [(first, shape.preheader), (f.body.operand(store, 0), shape.latch)];
            replaced.push((load, cfg::new_phi(f.body, shape.header, ty, entries)));
        }
    }
    // Terms name the loads until here.
    for &(load, phi) in &replaced {
        f.body.take_name(phi, load);
        f.body.replace_all_uses(load, phi);
        f.count("loads");
    }
    replaced.into_iter().for_each(|(load, _)| _ = f.erase_if_dead(load));
}

/// The stores among some instructions, if there are a few and nothing else writes or orders memory.
fn stores_of(f: &Function<'_>, insts: impl Iterator<Item = Inst>) -> Option<SmallVec<[Inst; MAX_STORES]>> {
    let mut stores = SmallVec::new();
    for inst in insts.filter(|&inst| f.module.has_side_effects(f.body, inst)) {
        require(matches!(f.body.op(inst), Op::Store(access) if access.is_simple()) && stores.len() < MAX_STORES)?;
        stores.push(inst);
    }
    (!stores.is_empty()).then_some(stores)
}

fn as_walk(scev: ScalarEvolution<'_>, shape: LoopShape, inst: Inst) -> Option<Walk> {
    let place = scev.f.memory().place(inst)?;
    let (base, address) = (scev.base_outside(place.pointer, shape.id)?, scev.term(place.pointer)?);
    Some(Walk { inst, base, address, size: place.size?.try_into().ok()? })
}

fn plan(f: &Function<'_>, scev: ScalarEvolution<'_>, shape: LoopShape) -> Option<Vec<Plan>> {
    require(!scev.loops.has_irreducible_cycle())?;
    let stores = stores_of(f, scev.loops.insts(f.body, shape.id))?;
    let stores: SmallVec<[Walk; MAX_STORES]> =
        stores.into_iter().map(|store| as_walk(scev, shape, store)).collect::<Option<_>>()?;
    // Nothing in the loop can stop it, so all of the header runs.
    let candidates = f.body.insts(shape.header).take(MAX_SCAN);
    Some(candidates.filter_map(|load| plan_for(f, scev, shape, load, &stores)).collect())
}

fn plan_for(
    f: &Function<'_>,
    scev: ScalarEvolution<'_>,
    shape: LoopShape,
    load: Inst,
    stores: &[Walk],
) -> Option<Plan> {
    let (body, memory) = (&*f.body, f.memory());
    let Op::Load(access) = body.op(load) else { return None };
    require(access.is_simple() && f.legality().can_phi(load) && f.legality().can_hoist(load))?;
    let read = as_walk(scev, shape, load)?;
    let (first, stride) = scev.as_affine(read.address, shape.id)?;
    let stride = i64::from(i32::try_from(scev.as_constant(stride)?.to_i64()?).ok()?);
    require(stride.abs() >= read.size)?;

    // How far a store is ahead of the load of its iteration.
    let lead = |store: &Walk| {
        // Null is zero in every address space.
        require(body.ty(store.base) == body.ty(read.base))?;
        let lead = scev.as_constant(scev.sub(store.address, read.address))?;
        i32::try_from(lead.to_i64()?).ok().map(i64::from)
    };
    let source = stores.iter().find(|store| {
        lead(store) == Some(stride)
            && body.ty(body.operand(store.inst, 0)) == body.ty(load)
            && scev.dominators.dominates(body.block_of(store.inst), shape.latch)
    })?;
    let whole =
        |walk: &Walk| Place { pointer: walk.base, size: None, tag: memory.place(walk.inst).and_then(|it| it.tag) };
    let is_harmless = |store: &Walk| {
        let Some(lead) = lead(store) else { return memory.alias(whole(store), whole(&read)) == Alias::No };
        let overlaps = |offset: i64| offset < read.size && -offset < store.size;
        let follows_load = scev.dominators.available_at(body, load.into(), store.inst);
        let precedes_source =
            body.block_of(store.inst) == body.block_of(source.inst) && body.comes_before(store.inst, source.inst);
        (follows_load || !overlaps(lead)) && (precedes_source || !overlaps(lead - stride))
    };
    require(stores.iter().all(|store| store.inst == source.inst || is_harmless(store)))?;
    let offset = scev.sub(first, scev.term(read.base)?);
    Some(Plan { load, access, store: source.inst, first_address: Based { base: Some(read.base), offset } })
}
