//! Watches one function go through the passes between two barriers.

use std::cell::{Cell, RefCell};

use hone_driver::{Step, pending_attrs};
use hone_edit::{Findings, Function, Watcher};
use hone_ir::{Body, GlobalId, Inst, Module, Value};

use super::firings::Firings;
use super::idle_rules::Lookout;
use super::lines::{self, Line};
use super::{Change, Followed, Observer, remarks};
use crate::report::PassRecord;
use crate::{ProofOptions, Report, Validation};

pub struct Watch<'a> {
    observer: &'a Observer<'a>,
    name: String,
    followed: Option<&'a Followed>,
    firings: Option<Firings<'a>>,
    lookout: Option<Lookout<'a>>,
    #[cfg(feature = "proofs")]
    taker: Option<super::census::Taker<'a>>,
    /// The number of the latest run, for `bisect_limit`.
    run: Cell<u64>,
    report: RefCell<Report>,
}

impl<'a> Watch<'a> {
    pub fn new(observer: &'a Observer<'a>, module: &Module, id: GlobalId, runs_before: u64) -> Watch<'a> {
        let followed = observer.followed.get(&id);
        let firings = followed.filter(|followed| followed.is_explained).map(|followed| Firings::new(&followed.listing));
        let (name, run) = (hone_text::global_name(module, id), Cell::new(runs_before));
        let lookout = observer.idle_rules.as_ref().map(|rules| Lookout::new(rules, name.clone()));
        Watch {
            #[cfg(feature = "proofs")]
            taker: observer.options.census.as_ref().map(|census| super::census::Taker::new(census, name.clone())),
            observer,
            name,
            followed,
            firings,
            lookout,
            run,
            report: RefCell::default(),
        }
    }

    /// Those that follow the peephole passes.
    fn watchers(&self) -> impl Iterator<Item = &dyn Watcher> {
        let firings = self.firings.iter().map(|firings| firings as &dyn Watcher);
        #[cfg(feature = "proofs")]
        let taker = self.taker.as_ref().map(|taker| taker as &dyn Watcher);
        #[cfg(not(feature = "proofs"))]
        let taker = None;
        firings.chain(taker)
    }

    fn lines(&self, f: &Function<'_>) -> Vec<Line> {
        self.followed.map_or_else(Vec::new, |followed| {
            lines::of_function(&followed.listing, f.module, f.id, pending_attrs(f), f.body)
        })
    }

    #[cfg(not(feature = "proofs"))]
    fn validate(&self, _: &Step, _: &Function<'_>, _: &Body, _: &ProofOptions) -> Result<Validation, String> {
        Err("hone was built without the feature `proofs`".into())
    }

    #[cfg(feature = "proofs")]
    fn validate(
        &self,
        step: &Step,
        f: &Function<'_>,
        source: &Body,
        options: &ProofOptions,
    ) -> Result<Validation, String> {
        // The prover takes a call to be an event, which a pass that knows the callee may rightly remove.
        if step.order != hone_edit::Order::Any {
            return Ok(Validation::NotProved(super::NEEDS_MODULE.to_owned()));
        }
        let [source, target] = [source, &*f.body].map(|body| hone_prove::Side { module: f.module, id: f.id, body });
        match crate::proofs::judge(&self.observer.solvers, source, target, options)? {
            wrong @ Validation::Wrong(_) => Err(format!("the change by {} is {wrong}", step.name)),
            verdict => Ok(verdict),
        }
    }
}

impl Watcher for Watch<'_> {
    fn visiting(&self, f: &Function<'_>, inst: Inst) {
        self.watchers().for_each(|watcher| watcher.visiting(f, inst));
    }

    fn simplified_by(&self, rule: &str) {
        self.observer.idle_rules.iter().for_each(|rules| rules.note_firing(rule));
    }

    fn rewrote(&self, f: &Function<'_>, name: &str, inst: Inst, value: Value) {
        self.watchers().for_each(|watcher| watcher.rewrote(f, name, inst, value));
        self.lookout.iter().for_each(|lookout| lookout.rewrote(f, name, inst, value));
    }
}

impl hone_driver::Watch for Watch<'_> {
    type Findings = Report;

    fn watcher(&self) -> Option<&dyn Watcher> {
        (self.watchers().next().is_some() || self.lookout.is_some()).then_some(self)
    }

    fn finish(self) -> Report {
        self.report.into_inner()
    }

    /// Numbers a step, and says whether `bisect_limit` lets it run.
    fn admits(&self, step: &Step) -> bool {
        step.is_required() || {
            self.run.update(|run| run + 1);
            self.observer.admits(self.run.get(), step.name, &self.name, &mut self.report.borrow_mut())
        }
    }

    fn around(
        &self,
        step: &Step,
        f: &mut Function<'_>,
        run: impl FnOnce(&mut Function<'_>) -> Result<(), String>,
    ) -> Result<(), String> {
        let (options, report) = (self.observer.options, &mut *self.report.borrow_mut());
        let (lines, size, version) = (self.lines(f), self.observer.size(f.body), f.body.version());
        let (old_attrs, source) = (pending_attrs(f), options.validate.as_ref().map(|_| f.body.clone()));
        let counts = options.statistics || options.html.is_some();
        let old_text = self.observer.dumper.before_function_pass(step.name, f, &mut report.log);
        self.lookout.iter().for_each(|lookout| lookout.before_pass(f));
        if counts || options.remarks || self.firings.is_some() {
            f.counters.start();
        }

        let (outcome, time) = super::timed(|| run(f));
        let has_changed = f.body.version() != version;

        if self.observer.is_timing() {
            let instructions_added = if has_changed { self.observer.size(f.body) - size } else { 0 };
            let functions_changed = usize::from(has_changed || pending_attrs(f) != old_attrs);
            report.add_to_pass(
                step.position,
                PassRecord { name: step.name, time, functions_changed, instructions_added },
            );
        }
        let Findings { counts: events, remarks } = f.counters.finish();
        let events = Vec::from_iter(events);
        for (event, count) in events.iter().filter(|_| counts) {
            *report.statistics.entry((step.name, event.clone())).or_default() += count;
        }
        if options.remarks {
            report.remarks.extend(remarks::of_pass(f, step.name, &remarks, &events));
        }
        if let Some(followed) = self.followed {
            let firings = self.firings.as_ref().map(Firings::take).unwrap_or_default();
            let change =
                Change { function: &self.name, pass: step.name, position: step.position, events, remarks, firings };
            followed.record(f.ctx, change, &lines, &self.lines(f), report);
        }
        self.observer.dumper.after_function_pass(step.name, f, old_text, &mut report.log);
        outcome?;
        #[cfg(feature = "proofs")]
        self.taker.iter().try_for_each(|taker| taker.end_pass())?;
        if self.observer.verifies() && (has_changed || pending_attrs(f) != old_attrs) {
            hone_verify::verify_function(f.module, f.id, f.new_header.as_ref(), f.body).map_err(|failure| {
                format!("{} left broken IR: {}", step.name, crate::module::describe_in_body(f.module, f.body, &failure))
            })?;
        }
        self.lookout.iter().for_each(|lookout| lookout.after_pass(f, step.name));
        if let Some((options, source)) = options.validate.as_ref().zip(source).filter(|_| has_changed) {
            report.verdicts.push((step.name, self.name.clone(), self.validate(step, f, &source, options)?));
        }
        Ok(())
    }
}
