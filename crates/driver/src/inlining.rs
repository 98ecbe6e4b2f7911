//! When each function of a stage gets which of its steps. Without an inliner, each gets all of them once.
//!
//! - Functions run in waves, callees first.
//! - One that will vanish into its only caller is *put off*: it gets only the inliner, and the rest if it has stayed.
//! - One in which calls have become direct, or whose attributes inlining has changed, gets another *round*.
//! - A coroutine that has been split starts again at the inliner, after its new parts and before its callers.
//! - One that nothing names any more is left out.

use std::sync::Arc;

use hone_edit::{Function, Order};
use hone_ipo::{Schedule, UseCounts};
use hone_ir::{AttrKind, Body, GlobalId, Module, Reference, SideTable};

use crate::{Step, pending_attrs};

/// How often a function goes through the inliner and the passes after it again.
const MAX_ROUNDS: usize = 4;

/// The state of one stage.
pub struct Plan<'a> {
    order: Order,
    steps: &'a [Step],
    schedule: Schedule,
    rounds: SideTable<GlobalId, Round>,
    /// `None` once those that were put off and have stayed get their turn.
    put_off: Option<Vec<GlobalId>>,
    /// The functions of this wave that get another round, each after these callees.
    again: Vec<(GlobalId, Vec<GlobalId>)>,
    /// Only in a stage that puts functions off.
    use_counts: Option<UseCounts>,
}

/// How far a function is in a stage.
#[derive(Clone, Copy, Default)]
struct Round {
    number: usize,
    first_step: usize,
}

/// What a function has left to do after its turn.
#[derive(Default)]
pub enum Rest {
    #[default]
    Nothing,
    PutOff,
    /// The steps from this one on, after a barrier and after these callees.
    Again(usize, Vec<GlobalId>),
}

/// Where a body named globals before its turn, if uses are counted.
pub struct OldReferences(Option<Arc<[Reference]>>);

impl<'a> Plan<'a> {
    pub fn new(module: &Module, order: Order, steps: &'a [Step], max_callee: usize) -> Plan<'a> {
        Plan {
            order,
            steps,
            schedule: Schedule::new(module, order, max_callee),
            rounds: SideTable::default(),
            put_off: Some(Vec::new()),
            again: Vec::new(),
            use_counts: steps[0].puts_off_the_rest.then(|| UseCounts::new(module)),
        }
    }

    pub fn next_wave(&mut self) -> Option<Vec<GlobalId>> {
        let mut wave = self.schedule.next_wave().or_else(|| {
            let stayed = self.put_off.take()?;
            self.schedule.run_again(stayed.into_iter().map(|id| (id, Vec::new())).collect());
            self.schedule.next_wave()
        })?;
        if let Some(use_counts) = &self.use_counts {
            wave.retain(|&id| !use_counts.is_needless(id));
        }
        Some(wave)
    }

    pub fn references_of(&self, body: &Body) -> OldReferences {
        OldReferences(self.use_counts.as_ref().map(|_| body.references()))
    }

    /// Starts a function on the steps, and tells its passes what the schedule knows.
    pub fn start_turn<'p>(&'p self, f: &mut Function<'p>) -> Turn<'p> {
        f.is_called_once = Some(&self.schedule.is_called_once);
        f.cuts_chain = self.schedule.cuts_chain[f.id];
        f.is_due = Some(&self.schedule.is_due);
        Turn { plan: self, round: self.rounds[f.id], last_inliner: 0, rows_after_inliner: 0, pause: None }
    }

    /// Takes note of a function of the wave that is over.
    pub fn record(
        &mut self,
        id: GlobalId,
        body: &Body,
        old: OldReferences,
        rest: Rest,
        parts: &[(GlobalId, Box<Body>)],
    ) {
        if let (Some(use_counts), Some(old)) = (&mut self.use_counts, old.0) {
            parts.iter().for_each(|(part, body)| use_counts.add_part(*part, body));
            use_counts.replace(&old, &body.references());
        }
        match rest {
            Rest::Nothing => {}
            Rest::PutOff => self.put_off.get_or_insert_default().push(id),
            Rest::Again(first_step, mut callees) => {
                for &(part, _) in parts {
                    self.schedule.await_part(part);
                    self.rounds[part] = Round { number: 0, first_step };
                    self.again.push((part, callees.clone()));
                }
                callees.extend(parts.iter().map(|part| part.0));
                self.rounds[id] = Round { number: self.rounds[id].number + 1, first_step };
                self.again.push((id, callees));
            }
        }
    }

    /// With `frees_bodies`, empties the functions that nothing names any more.
    pub fn end_wave(&mut self, module: &mut Module, frees_bodies: bool) {
        self.schedule.run_again(std::mem::take(&mut self.again));
        let Some(use_counts) = &mut self.use_counts else { return };
        let needless = use_counts.sweep(module);
        if frees_bodies {
            needless.into_iter().for_each(|id| hone_ipo::hollow_out(module, id));
        }
    }

    /// Removes the functions that were inlined everywhere.
    pub fn end_stage(self, module: &mut Module, is_bisecting: bool) {
        let inlines_all = self.order >= Order::AfterAlwaysInlined && self.steps.iter().any(Step::inlines);
        // In a default pipeline `globaldce` follows, unless bisecting leaves it out.
        let is_left_to_globaldce = self.use_counts.is_some() && !is_bisecting;
        if inlines_all && !is_left_to_globaldce {
            hone_ipo::remove_inlined(module);
        }
    }
}

/// One function on its way through the steps.
pub struct Turn<'a> {
    plan: &'a Plan<'a>,
    round: Round,
    last_inliner: usize,
    rows_after_inliner: usize,
    pause: Option<Pause>,
}

/// Why a function gets no more steps in this turn.
enum Pause {
    PutOff,
    /// It goes on at this step once the module has its new header.
    ForHeader(usize),
}

impl Turn<'_> {
    pub fn includes(&self, index: usize) -> bool {
        index >= self.round.first_step && self.pause.is_none()
    }

    fn may_repeat(&self) -> bool {
        self.round.number < MAX_ROUNDS
    }

    pub fn after_step(&mut self, index: usize, f: &Function<'_>, has_new_attrs: bool) {
        let steps = self.plan.steps;
        let is_unsplit = |attrs| f.ctx.function_attrs(attrs).has(AttrKind::PresplitCoroutine);
        if has_new_attrs && is_unsplit(f.header.attrs()) && !is_unsplit(pending_attrs(f)) {
            self.pause = Some(Pause::ForHeader(steps[..index].iter().rposition(Step::inlines).unwrap_or(index + 1)));
        }
        if !steps[index].inlines() {
            return;
        }
        (self.last_inliner, self.rows_after_inliner) = (index, f.body.row_count());
        let may_put_off = steps[index].puts_off_the_rest && self.plan.put_off.is_some();
        if may_put_off && Schedule::will_vanish(f) {
            self.pause = Some(Pause::PutOff);
        } else if has_new_attrs && index + 1 < steps.len() {
            // Passes go by the header in the module, which must not promise more than the inlined code keeps.
            self.pause = Some(Pause::ForHeader(if self.may_repeat() { index } else { index + 1 }));
        }
    }

    pub fn finish(&self, f: &Function<'_>) -> Rest {
        let callees =
            if self.may_repeat() { self.plan.schedule.found_callees(f, self.rows_after_inliner) } else { Vec::new() };
        match self.pause {
            Some(Pause::ForHeader(index)) => Rest::Again(index, callees),
            _ if !callees.is_empty() => Rest::Again(self.last_inliner, callees),
            Some(Pause::PutOff) => Rest::PutOff,
            None => Rest::Nothing,
        }
    }
}

/// Does what must be done of a step that bisecting leaves out: without `alwaysinline`, the program may not link.
/// Says whether there was any such part.
pub fn run_required_part(step: &Step, f: &mut Function<'_>) -> bool {
    if step.inlines() {
        hone_ipo::inline(f, None);
    }
    step.inlines()
}
