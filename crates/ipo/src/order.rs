//! The order in which functions are optimized when passes look at callees.

use hone_edit::{Function, Order};
use hone_ir::{AttrKind, GlobalId, Inst, Linkage, Map, Module, Reference, SideTable, Value};

use crate::inline::settings;
use crate::references;

/// So many instructions nearly always cost less than the bonus for a last call.
const MAX_VANISHING: usize = 1000;
/// Each link of a chain of last calls copies all the links below it, so a longer chain is cut.
const MAX_CHAIN: u32 = 32;

/// Functions in waves. Those of one wave run in parallel, and read only the bodies and headers of other waves, so
/// nothing depends on which thread is first.
#[derive(Default)]
pub struct Schedule {
    /// The next one is last. A function that is no longer due has run ahead of its wave.
    waves: Vec<Vec<GlobalId>>,
    /// The functions that each one waits for.
    callees: SideTable<GlobalId, Vec<GlobalId>>,
    /// Those that callers wait for.
    is_awaited: SideTable<GlobalId, bool>,
    /// Those that are in a wave to come.
    pub is_due: SideTable<GlobalId, bool>,
    /// The functions that one call is the only reference to and that then go, except those at which a chain is cut.
    pub is_called_once: SideTable<GlobalId, bool>,
    pub cuts_chain: SideTable<GlobalId, bool>,
}

impl Schedule {
    /// No function of more than `max_callee` instructions is inlined at several calls.
    pub fn new(module: &Module, order: Order, max_callee: usize) -> Schedule {
        let mut schedule = Schedule::default();
        module.definitions().for_each(|id| schedule.is_due[id] = true);
        if order >= Order::AfterAlwaysInlined {
            schedule.order_by_calls(module, order, max_callee);
            return schedule;
        }
        schedule.waves.push(module.definitions().collect());
        if order == Order::AfterDevirtualized {
            module.definitions().for_each(|id| schedule.is_awaited[id] = may_be_inlined(module, id, max_callee));
        }
        schedule
    }

    fn order_by_calls(&mut self, module: &Module, order: Order, max_callee: usize) {
        let Schedule { callees, is_awaited, is_called_once, is_due, .. } = self;
        let (ctx, references) = (module.ctx(), references::in_bodies(module));
        let (mut counts, is_named) = (SideTable::<GlobalId, u32>::default(), references::outside_bodies(module));
        let mut last_caller = SideTable::<GlobalId, Option<GlobalId>>::default();
        for (caller, references) in &references {
            for reference in references.iter() {
                counts[reference.global] += if reference.is_call(module) { 1 } else { 2 };
                last_caller[reference.global] = Some(*caller);
            }
        }
        // A call in such a function will stand wherever that is called.
        let is_copied_around = |id: GlobalId| {
            let is_forced = |&id: &GlobalId| ctx.function_attrs(module[id].attrs()).has(AttrKind::AlwaysInline);
            let callers = std::iter::successors(Some(id), |&id| last_caller[id]).take(MAX_CHAIN as usize);
            callers.take_while(is_forced).any(|id| counts[id] > 1)
        };
        for id in module.definitions() {
            let has = |kind| ctx.function_attrs(module[id].attrs()).has(kind);
            let suits = |caller: GlobalId| settings::agree(ctx, module[caller].attrs(), module[id].attrs());
            let takes_it = |caller| has(AttrKind::AlwaysInline) || suits(caller) && !is_copied_around(caller);
            is_called_once[id] = counts[id] == 1
                && !is_named[id]
                && (module[id].linkage.is_local()
                    || module[id].linkage == Linkage::LinkOnceOdr && may_be_inlined(module, id, max_callee))
                && order == Order::AfterInlined
                && last_caller[id].is_some_and(takes_it);
            is_awaited[id] = has(AttrKind::AlwaysInline)
                || order == Order::AfterCallees
                || order == Order::AfterInlined
                    && (may_be_inlined(module, id, max_callee) || is_called_once[id] && !has(AttrKind::NoInline));
        }
        let mut is_forced_by_call = SideTable::<GlobalId, bool>::default();
        for (caller, references) in references {
            let body = module.body(caller).expect("it is a definition");
            // A function whose address is passed on may be called directly once its user is inlined.
            for &Reference { global, inst, .. } in references.iter().filter(|it| is_due[it.global]) {
                let is_forced = ctx.function_attrs(body.call_attrs(inst)).has(AttrKind::AlwaysInline);
                is_forced_by_call[global] |= is_forced;
                callees[caller].extend((is_awaited[global] || is_forced).then_some(global));
            }
        }
        let mut waves = waves(module.definitions(), callees, is_due);
        if order == Order::AfterInlined {
            let is_too_large = |id| !is_awaited[id] && !is_forced_by_call[id] && is_large(module, id, max_callee);
            move_to_last_wave(&mut waves, |id| counts[id] == 0 || is_too_large(id));
        }
        let mut chain = SideTable::<GlobalId, u32>::default();
        for &id in waves.iter().flatten() {
            let is_link = |&&callee: &&GlobalId| is_called_once[callee] && module[callee].linkage.is_local();
            chain[id] = callees[id].iter().filter(is_link).map(|&callee| chain[callee] + 1).max().unwrap_or(0);
            self.cuts_chain.set(id, is_called_once[id] && chain[id] >= MAX_CHAIN);
            is_called_once[id] &= chain[id] < MAX_CHAIN;
        }
        self.waves.extend(waves.into_iter().rev());
    }

    pub fn next_wave(&mut self) -> Option<Vec<GlobalId>> {
        let mut wave = self.waves.pop()?;
        wave.retain(|&id| std::mem::take(&mut self.is_due[id]));
        Some(wave)
    }

    /// Has functions run again before the next wave, each after the callees that it has newly found. Those of them
    /// that are due run ahead, after their own callees.
    pub fn run_again(&mut self, functions: Vec<(GlobalId, Vec<GlobalId>)>) {
        let roots: Vec<GlobalId> = functions.iter().map(|function| function.0).collect();
        for (id, found) in functions {
            (self.is_due[id], self.callees[id]) = (true, found);
        }
        self.waves.extend(waves(roots.into_iter(), &self.callees, &self.is_due).into_iter().rev());
    }

    /// Lets a function that was split off a coroutine be inlined once calls of it are found.
    pub fn await_part(&mut self, id: GlobalId) {
        self.is_awaited[id] = true;
    }

    /// The callees of the calls that the inliner left open, where those are now known and may be inlined.
    /// Unrolling may have copied such a call since the function had `old_rows` rows.
    pub fn found_callees(&self, f: &Function<'_>, old_rows: usize) -> Vec<GlobalId> {
        let callee = |call| {
            let id = f.module.callee(f.body, call).filter(|&id| id != f.id && !f.module[id].is_declaration())?;
            (self.is_awaited[id] || f.module.call_has(f.body, call, AttrKind::AlwaysInline)).then_some(id)
        };
        let mut found =
            Vec::from_iter(f.open_calls.iter().copied().filter(|&it| f.body.is_placed(it)).filter_map(callee));
        if !found.is_empty() {
            let is_new_call =
                |&inst: &Inst| Value::from(inst).row() >= Some(old_rows) && f.body.call_site(inst).is_some();
            found.extend(f.body.all_insts().filter(is_new_call).filter_map(callee));
        }
        found
    }

    /// Whether a function is all but sure to be inlined into its one caller, and then to go.
    pub fn will_vanish(f: &Function<'_>) -> bool {
        let is_called_once = f.header.linkage.is_local() && f.is_called_once.is_some_and(|table| table[f.id]);
        let stays = f.attrs().has(AttrKind::NoInline) || f.attrs().has(AttrKind::PresplitCoroutine);
        is_called_once && f.body.inst_count() <= MAX_VANISHING && !stays
    }
}

pub(crate) fn is_unsplit(module: &Module, id: GlobalId) -> bool {
    module.ctx().function_attrs(module[id].attrs()).has(AttrKind::PresplitCoroutine)
}

/// Of a coroutine, only the ramp will be inlined.
fn is_large(module: &Module, id: GlobalId, max_callee: usize) -> bool {
    module.body(id).is_some_and(|body| body.inst_count() > max_callee) && !is_unsplit(module, id)
}

/// Into any number of callers.
fn may_be_inlined(module: &Module, id: GlobalId, max_callee: usize) -> bool {
    !is_large(module, id, max_callee) && !module.ctx().function_attrs(module[id].attrs()).has(AttrKind::NoInline)
}

/// The roots, and the due functions that they wait for. A function comes after its callees, except where a depth-first
/// walk closes a cycle.
fn waves(
    roots: impl Iterator<Item = GlobalId>,
    callees: &SideTable<GlobalId, Vec<GlobalId>>,
    is_due: &SideTable<GlobalId, bool>,
) -> Vec<Vec<GlobalId>> {
    // `None` while a function is on the stack.
    let mut wave_of = Map::<GlobalId, Option<usize>>::default();
    let (mut waves, mut stack) = (Vec::<Vec<GlobalId>>::new(), Vec::new());
    for root in roots {
        if wave_of.contains_key(&root) {
            continue;
        }
        wave_of.insert(root, None);
        stack.push((root, callees[root].iter()));
        while let Some((caller, rest)) = stack.last_mut() {
            if let Some(&callee) = rest.find(|&&callee| is_due[callee] && !wave_of.contains_key(&callee)) {
                wave_of.insert(callee, None);
                stack.push((callee, callees[callee].iter()));
                continue;
            }
            let last = callees[*caller].iter().filter_map(|callee| *wave_of.get(callee)?).max();
            let wave = last.map_or(0, |last| last + 1);
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(*caller);
            wave_of.insert(*caller, Some(wave));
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
