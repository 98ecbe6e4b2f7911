//! The order in which functions are optimized when passes look at callees.

use hone_edit::{Function, Order};
use hone_ir::{AttrKind, GlobalId, Module, SideTable};

use crate::inline::MAX_CALLEE;
use crate::references;

/// So many instructions nearly always cost less than the bonus for a last call.
const MAX_VANISHING: usize = 1000;
/// Each link of a chain of last calls copies all the links below it, so a longer chain is cut.
const MAX_CHAIN: u32 = 12;

/// Functions in waves. Those of one wave run in parallel, and read only the bodies and headers of other waves, so
/// nothing depends on which thread is first.
pub struct Schedule {
    pub waves: Vec<Vec<GlobalId>>,
    /// The local functions that one call is the only reference to, except those at which a chain is cut.
    pub is_called_once: SideTable<GlobalId, bool>,
}

impl Schedule {
    pub fn new(module: &Module, order: Order) -> Schedule {
        if order == Order::Any {
            return Schedule { waves: vec![module.definitions().collect()], is_called_once: SideTable::default() };
        }
        let references = references::in_bodies(module);
        let (mut counts, is_named) = (SideTable::<GlobalId, u32>::default(), references::outside_bodies(module));
        for reference in references.iter().flat_map(|it| it.1.iter()) {
            counts[reference.global] += if reference.is_call(module) { 1 } else { 2 };
        }
        let (mut is_called_once, mut is_awaited) = (SideTable::default(), SideTable::<GlobalId, bool>::default());
        for id in module.definitions() {
            let has = |kind| module.ctx().function_attrs(module[id].attrs()).has(kind);
            let is_small = || module.body(id).is_some_and(|body| body.inst_count() <= MAX_CALLEE);
            is_called_once[id] = counts[id] == 1 && !is_named[id] && module[id].linkage.is_local();
            is_awaited[id] = has(AttrKind::AlwaysInline)
                || order == Order::AfterCallees
                || order == Order::AfterInlined && !has(AttrKind::NoInline) && (is_called_once[id] || is_small());
        }
        let mut callees = SideTable::<GlobalId, Vec<GlobalId>>::default();
        for (caller, references) in references {
            // A function whose address is passed on may be called directly once its user is inlined.
            callees[caller] = references.iter().map(|it| it.global).filter(|&callee| is_awaited[callee]).collect();
        }
        let mut waves = waves(module, &callees);
        if order == Order::AfterInlined {
            let is_large = |id: GlobalId| module.body(id).is_some_and(|body| body.inst_count() > MAX_CALLEE);
            move_to_last_wave(&mut waves, |id| counts[id] == 0 || !is_awaited[id] && is_large(id));
        }
        let mut chain = SideTable::<GlobalId, u32>::default();
        for &id in waves.iter().flatten() {
            let below = callees[id].iter().filter(|&&callee| is_called_once[callee]).map(|&callee| chain[callee] + 1);
            chain[id] = below.max().unwrap_or(0);
            is_called_once[id] &= chain[id] < MAX_CHAIN;
        }
        Schedule { waves, is_called_once }
    }

    /// Whether a function is all but sure to be inlined into its one caller, and then to go.
    pub fn will_vanish(f: &Function<'_>) -> bool {
        let is_called_once = f.is_called_once.is_some_and(|table| table[f.id]);
        is_called_once && f.body.inst_count() <= MAX_VANISHING && !f.attrs().has(AttrKind::NoInline)
    }
}

/// A function comes after its callees, except where a depth-first walk in module order closes a cycle.
fn waves(module: &Module, callees: &SideTable<GlobalId, Vec<GlobalId>>) -> Vec<Vec<GlobalId>> {
    let (mut is_seen, mut wave_of) =
        (SideTable::<GlobalId, bool>::default(), SideTable::<GlobalId, Option<usize>>::default());
    let mut waves: Vec<Vec<GlobalId>> = Vec::new();
    for root in module.definitions() {
        let mut stack = Vec::new();
        stack.extend((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, callees[root].iter())));
        while let Some((caller, rest)) = stack.last_mut() {
            if let Some(&callee) = rest.find(|&&callee| !std::mem::replace(&mut is_seen[callee], true)) {
                stack.push((callee, callees[callee].iter()));
                continue;
            }
            let wave = callees[*caller].iter().filter_map(|&callee| wave_of[callee]).max().map_or(0, |last| last + 1);
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(*caller);
            wave_of[*caller] = Some(wave);
            stack.pop();
        }
    }
    waves
}

/// A long job holds up a whole wave, so those that nothing waits for run together.
fn move_to_last_wave(waves: &mut [Vec<GlobalId>], can_wait: impl Fn(GlobalId) -> bool) {
    if let Some((last, others)) = waves.split_last_mut() {
        others.iter_mut().for_each(|wave| last.extend(wave.extract_if(.., |id| can_wait(*id))));
    }
}
