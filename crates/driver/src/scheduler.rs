//! Runs a pipeline on all workers. Whatever a function reports is kept with it and merged in module order.

use std::any::Any;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hone_edit::{Function, Order, Remark, Vectorization};
use hone_ir::parallel::Part;
use hone_ir::{
    AttrKind, AttrList, Body, FunctionHeader, GlobalId, GlobalKind, HiddenGlobals, Module, Origins, SideTable, parallel,
};
use hone_verify::{CheckedNodes, Failure};

use crate::inlining::{self, OldReferences, Plan, Rest, Turn};
use crate::{Action, ExternalPasses, Observer, Pipeline, Stage, Step, Watch};

/// A batch of small functions ends at so many rows, which leaves room for a pass in a second-level cache.
const BATCH_ROWS: usize = 2500;
const MAX_GROWN_BATCH_ROWS: usize = 4 * BATCH_ROWS;
/// A small wave is cut into smaller batches, so that the workers end at about the same time.
const BATCHES_PER_WORKER: usize = 2;

pub struct Options<'a> {
    /// The simplifier's `RuleSet`, if it is not the built-in one.
    pub rule_set: Option<&'a (dyn Any + Sync)>,
    pub external_passes: &'a dyn ExternalPasses,
    pub vectorization: Vectorization,
    /// Gets an estimate from 0 to 1 of how far the run is.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
}

#[derive(Debug)]
pub enum Error {
    /// A pass or the observer has failed.
    Failed(String),
    /// `verify` has found broken IR.
    Invalid(Box<Failure>),
}

/// Runs the stages up to the first that fails. The module must be valid.
pub fn run<O: Observer>(
    module: &mut Module,
    pipeline: &Pipeline,
    options: &Options<'_>,
    observer: Option<&mut O>,
    warnings: &mut Vec<(GlobalId, Remark)>,
) -> Result<(), Error> {
    let mut scheduler = Scheduler { pipeline, options, observer, warnings, versions: SideTable::default() };
    let outcome = pipeline.stages.iter().try_for_each(|stage| scheduler.stage(module, stage));
    // Only the built-in passes keep these facts true.
    module.hidden = HiddenGlobals::default();
    outcome
}

/// With what passes have changed, which the module does not have before the barrier.
pub fn pending_attrs(f: &Function<'_>) -> AttrList {
    f.new_header.as_ref().map_or(f.header.attrs(), |header| header.attrs)
}

/// For each [repeated](Step::repeat) pass, the version of a body when the pass last left it.
#[derive(Clone, Default)]
struct Versions(Vec<Option<u64>>);

impl Versions {
    fn is_done(&self, step: &Step, body: &Body) -> bool {
        step.repeat.is_some_and(|pass| self.0.get(pass) == Some(&Some(body.version())))
    }

    fn record(&mut self, step: &Step, body: &Body) {
        if let Some(pass) = step.repeat {
            self.0.resize(self.0.len().max(pass + 1), None);
            self.0[pass] = Some(body.version());
        }
    }
}

/// One function in one wave. Its body is on loan from the module.
struct Job<Findings> {
    id: GlobalId,
    body: Box<Body>,
    old_references: OldReferences,
    /// How many numbered runs of passes come before this job's.
    runs_before: u64,
    state: JobState,
    findings: Option<Box<Findings>>,
}

/// What the steps leave, beside the body.
struct JobState {
    versions: Versions,
    new_header: Option<FunctionHeader>,
    parts: Vec<(GlobalId, Box<Body>)>,
    /// For the observer, if the body was compacted.
    origins: Option<Box<Origins>>,
    warnings: Vec<Remark>,
    outcome: Result<Rest, String>,
}

/// A job on its way through the steps.
struct Run<'a, W> {
    f: Function<'a>,
    turn: Turn<'a>,
    is_optnone: bool,
    watch: Option<&'a W>,
    /// The steps that are causes of others and have acted on it.
    acted: Vec<usize>,
    state: &'a mut JobState,
}

/// Cuts a queue into the batches that a worker takes at once. A pass has more code than a small function has data, so
/// it is the pass that should stay in the processor's caches.
fn into_batches<'q, 'j, F>(queue: &'q mut [&'j mut Job<F>]) -> Vec<&'q mut [&'j mut Job<F>]> {
    let all_rows: usize = queue.iter().map(|job| job.body.row_count()).sum();
    let enough = match parallel::thread_count() {
        1 => BATCH_ROWS,
        workers => BATCH_ROWS.min(all_rows / (workers * BATCHES_PER_WORKER)),
    };
    let mut rows = 0;
    let ends_batch = |job: &&mut Job<F>| {
        rows = if rows >= enough { 0 } else { rows } + job.body.row_count();
        rows >= enough
    };
    queue.split_inclusive_mut(ends_batch).collect()
}

/// The function passes between two barriers.
struct Work<'a> {
    steps: &'a [Step],
    plan: Plan<'a>,
    /// The sizes of all bodies, and of those that are done, if progress is told.
    rows: usize,
    rows_done: AtomicUsize,
}

struct Scheduler<'a, O> {
    pipeline: &'a Pipeline,
    options: &'a Options<'a>,
    observer: Option<&'a mut O>,
    warnings: &'a mut Vec<(GlobalId, Remark)>,
    versions: SideTable<GlobalId, Versions>,
}

impl<O: Observer> Scheduler<'_, O> {
    fn stage(&mut self, module: &mut Module, stage: &Stage) -> Result<(), Error> {
        match (stage, &mut self.observer) {
            (Stage::Functions(order, steps), _) => self.functions(module, *order, steps).map_err(Error::Failed),
            (Stage::Module(step), Some(observer)) => observer.run_module_pass(step, module).map_err(Error::Failed),
            (Stage::Module(step), None) => step.run(module).map_err(Error::Failed),
            (Stage::WithCoroutines(stages), _) if hone_coro::has_coroutines(module) => {
                stages.iter().try_for_each(|stage| self.stage(module, stage))
            }
            (Stage::WithCoroutines(_), _) => Ok(()),
            (Stage::Print(printer), observer) => {
                observer.iter_mut().for_each(|observer| observer.print(*printer, module));
                Ok(())
            }
            (Stage::Verify, _) => {
                hone_verify::verify(module).map_err(Error::Invalid)?;
                hone_verify::verify_debug_info(module, &mut CheckedNodes::default()).map_err(Error::Invalid)
            }
        }
    }

    fn functions(&mut self, module: &mut Module, order: Order, steps: &[Step]) -> Result<(), String> {
        if steps.iter().any(|step| step.spills_addresses) {
            module.hidden = HiddenGlobals::default();
        }
        let size = |id: GlobalId| module.body(id).map_or(0, Body::row_count);
        let rows = self.options.progress.map_or(0, |_| module.definitions().map(size).sum());
        let plan = Plan::new(module, order, steps, self.pipeline.max_callee);
        let mut work = Work { steps, plan, rows, rows_done: AtomicUsize::new(0) };
        while let Some(wave) = work.plan.next_wave() {
            let mut jobs: Vec<_> = wave.into_iter().filter_map(|id| self.lend(module, &work, id)).collect();
            self.run_in_parallel(module, &work, &mut jobs);
            self.barrier(module, &mut work.plan, jobs)?;
        }
        let observer = self.observer.as_deref();
        work.plan.end_stage(module, observer.is_some_and(O::is_bisecting));
        observer.map_or(Ok(()), |observer| observer.after_steps(steps, module))
    }

    fn lend(&mut self, module: &mut Module, work: &Work<'_>, id: GlobalId) -> Option<Job<O::Findings>> {
        let body = module.take_body(id)?;
        let numbered_steps = || work.steps.iter().filter(|step| !step.is_required()).count() as u64;
        let versions = std::mem::take(&mut self.versions[id]);
        Some(Job {
            id,
            old_references: work.plan.references_of(&body),
            runs_before: self.observer.as_mut().map_or(0, |observer| observer.number_runs(numbered_steps())),
            body,
            state: JobState {
                versions,
                new_header: None,
                parts: Vec::new(),
                origins: None,
                warnings: Vec::new(),
                outcome: Ok(Rest::Nothing),
            },
            findings: None,
        })
    }

    fn run_in_parallel(&self, module: &Module, work: &Work<'_>, jobs: &mut [Job<O::Findings>]) {
        // The largest go first, so that no worker is left alone with one at the end.
        let mut queue: Vec<_> = jobs.iter_mut().collect();
        queue.sort_by_key(|job| Reverse(job.body.row_count()));
        let mut batches = into_batches(&mut queue);
        Part::run(|part| match &mut batches[..] {
            [only] => self.run_batch(module, work, only, part),
            _ => parallel::queue(batches, |batch| self.run_batch(module, work, batch, part)),
        });
    }

    /// Gives every body back to the module, even if a job has failed.
    fn barrier(&mut self, module: &mut Module, plan: &mut Plan<'_>, jobs: Vec<Job<O::Findings>>) -> Result<(), String> {
        module.apply_requests();
        let mut first_failure = None;
        for Job { id, body, old_references, state, findings, .. } in jobs {
            let JobState { versions, new_header, parts, origins, warnings, outcome } = state;
            self.warnings.extend(warnings.into_iter().map(|warning| (id, warning)));
            let rest = outcome.unwrap_or_else(|why| {
                first_failure.get_or_insert_with(|| format!("in @{}: {why}", module.name(id).escape_ascii()));
                Rest::Nothing
            });
            plan.record(id, &body, old_references, rest, &parts);
            parts.into_iter().for_each(|(part, body)| module.set_body(part, body));
            if let Some(header) = new_header {
                module[id].kind = GlobalKind::Function(header);
            }
            module.set_body(id, body);
            self.versions[id] = versions;
            if let (Some(observer), Some(findings)) = (&mut self.observer, findings) {
                observer.absorb(id, *findings, origins.as_deref());
            }
        }
        // An observer would show an emptied body, though no pass has changed it.
        plan.end_wave(module, self.observer.is_none());
        first_failure.map_or(Ok(()), Err)
    }

    /// Each step runs on all functions of the batch before the next begins.
    fn run_batch(&self, module: &Module, work: &Work<'_>, batch: &mut [&mut Job<O::Findings>], part: &Part) {
        let rows = batch.iter().map(|job| job.body.row_count()).sum();
        let observer = self.observer.as_deref();
        let watch = |job: &&mut Job<_>| observer.map(|observer| observer.watch(module, job.id, job.runs_before));
        let watches: Vec<_> = batch.iter().map(watch).collect();

        let jobs = batch.iter_mut().zip(&watches);
        let runs = jobs.map(|(job, watch)| part.job(|| self.start(module, work, job, watch.as_ref())));
        let mut runs: Vec<_> = runs.map(|run| (run, Duration::ZERO)).collect();
        for index in 0..work.steps.len() {
            let mut batch_rows = 0;
            runs.retain_mut(|(run, time)| {
                part.piece(time, || self.take_steps(work, index..index + 1, run));
                // Inlining may make much of little. What no longer fits goes on alone, and is compacted at once.
                let fits = batch_rows + run.f.body.row_count() <= MAX_GROWN_BATCH_ROWS;
                if fits {
                    batch_rows += run.f.body.row_count();
                } else {
                    part.piece(time, || self.take_steps(work, index + 1..work.steps.len(), run));
                    part.piece(time, || self.finish(run));
                }
                fits
            });
        }
        for (mut run, mut time) in runs {
            part.piece(&mut time, move || self.finish(&mut run));
        }

        for (job, watch) in batch.iter_mut().zip(watches) {
            job.findings = watch.map(|watch| Box::new(watch.finish()));
        }
        self.tell_progress(work, rows);
    }

    fn start<'r, W: Watch>(
        &'r self,
        module: &'r Module,
        work: &'r Work<'_>,
        job: &'r mut Job<O::Findings>,
        watch: Option<&'r W>,
    ) -> Run<'r, W> {
        job.body.prefetch();
        let mut f = Function::new(module, job.id, &mut job.body);
        f.rule_set = self.options.rule_set;
        f.vectorization = self.options.vectorization;
        f.watcher = watch.and_then(Watch::watcher);
        let turn = work.plan.start_turn(&mut f);
        let is_optnone = f.attrs().has(AttrKind::OptNone);
        Run { f, turn, is_optnone, watch, acted: Vec::new(), state: &mut job.state }
    }

    /// Stops at the first step that fails.
    fn take_steps(&self, work: &Work<'_>, indices: Range<usize>, run: &mut Run<'_, impl Watch>) {
        for index in indices {
            if run.state.outcome.is_ok()
                && let Err(why) = self.offer_step(index, &work.steps[index], run)
            {
                run.state.outcome = Err(why);
            }
        }
    }

    fn finish(&self, Run { f, turn, state, .. }: &mut Run<'_, impl Watch>) {
        state.warnings.append(&mut f.warnings);
        if state.outcome.is_ok() {
            state.outcome = Ok(turn.finish(f));
            state.new_header = f.new_header.take();
            state.parts = std::mem::take(&mut f.parts);
            let origins = f.body.is_sparse().then(|| f.body.compact());
            f.body.trim();
            state.origins = origins.filter(|_| self.observer.is_some()).map(Box::new);
        }
        if self.pipeline.has_default() {
            // The passes across functions will ask, by when the body would have left the processor's cache.
            f.body.references();
        }
    }

    fn tell_progress(&self, work: &Work<'_>, rows: usize) {
        let Some(tell) = self.options.progress else { return };
        let rows_done = work.rows_done.fetch_add(rows, Ordering::Relaxed) + rows;
        // A function may get several turns.
        let share = (rows_done as f64 / work.rows as f64).min(1.0);
        let passes_done = work.steps[0].position as f64 + share * work.steps.len() as f64;
        tell(passes_done / self.pipeline.pass_count() as f64);
    }

    /// Runs a step, unless the function does not need it or may not have it.
    fn offer_step(&self, index: usize, step: &Step, run: &mut Run<'_, impl Watch>) -> Result<(), String> {
        let f = &mut run.f;
        let is_admitted = run.watch.is_none_or(|watch| watch.admits(step));
        let has_cause = step.causes.is_empty() || step.causes.iter().any(|cause| run.acted.contains(cause));
        let applies = has_cause && (!run.is_optnone || step.runs_on_optnone);
        if !applies || !run.turn.includes(index) || run.state.versions.is_done(step, f.body) {
            return Ok(());
        }
        let old_attrs = pending_attrs(f);
        if is_admitted {
            self.run_step(step, f, run.watch)?;
        } else if !inlining::run_required_part(step, f) {
            return Ok(());
        }
        f.fact_cache().0.release();
        if f.has_acted.take() && step.is_cause {
            run.acted.push(index);
        }
        run.state.versions.record(step, f.body);
        run.turn.after_step(index, f, pending_attrs(f) != old_attrs);
        Ok(())
    }

    fn run_step(&self, step: &Step, f: &mut Function<'_>, watch: Option<&impl Watch>) -> Result<(), String> {
        let run = |f: &mut Function<'_>| match step.action {
            Action::BuiltIn(ref run) => run(f),
            Action::External(number) => {
                let outcome = self.options.external_passes.run(number, f);
                outcome.map_err(|why| format!("the pass {} failed: {why}", step.name))
            }
        };
        match watch {
            Some(watch) => watch.around(step, f, run),
            None => run(f),
        }
    }
}
