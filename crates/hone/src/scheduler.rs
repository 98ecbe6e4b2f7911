//! Runs a pipeline on all workers. Whatever a function reports is kept with it and merged in module order.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use hone_edit::{Function, Order};
use hone_ipo::{Schedule, UseCounts};
use hone_ir::{AttrKind, AttrList, Body, FunctionHeader, GlobalId, GlobalKind, Module, Origins, SideTable, parallel};
use rayon::prelude::*;

use crate::api::{Scope, Stamp};
use crate::observer::{Observer, Watch};
use crate::pipeline::{Action, Pipeline, Stage, Step};
use crate::{Builder, Context, Error, Report, Result, RunOptions};

/// How often a function goes through the inliner and the passes after it again, since calls have become direct.
const MAX_ROUNDS: usize = 4;

/// By the number of a repeated pass, the version of a body when the pass last left it.
type Versions = Vec<Option<u64>>;

struct Job {
    id: GlobalId,
    body: Box<Body>,
    versions: Versions,
    header: Option<FunctionHeader>,
    /// How many numbered runs of passes come before this job's.
    runs_before: u64,
    report: Option<Box<Report>>,
    /// If the body was compacted, and someone watches.
    origins: Option<Box<Origins>>,
    outcome: Result<Rest, String>,
}

/// What a job has left to do.
enum Rest {
    Nothing,
    /// It was left as it was after inlining, since its code will be optimized in its caller.
    PutOff,
    /// The steps from this one on, after a barrier and after these callees.
    Again(usize, Vec<GlobalId>),
}

/// How far a function is in a stage.
#[derive(Clone, Copy, Default)]
struct Round {
    number: usize,
    first_step: usize,
}

pub(crate) fn run(module: &mut crate::Module, pipeline: &Pipeline, options: &RunOptions) -> Result<Report> {
    let observer = Observer::new(module, options)?;
    let (context, stamp, module) = (&module.context, module.stamp, &mut module.ir);
    let (versions, use_counts) = Default::default();
    let (passes, is_default) = (pipeline.len(), pipeline.has_default);
    let mut run = Run { context, stamp, options, observer, versions, use_counts, passes, is_default };
    let outcome = pipeline.stages.iter().try_for_each(|stage| run.stage(module, stage));
    let report = run.observer.map(|observer| observer.finish(module)).unwrap_or_default();
    let mut bodies: Vec<_> = module
        .definitions()
        .collect::<Vec<_>>()
        .into_iter()
        .filter_map(|id| Some((id, module.take_body(id)?)))
        .collect();
    parallel::map(&mut bodies, |(_, body)| body.make_names_unique());
    bodies.into_iter().for_each(|(id, body)| module.set_body(id, body));
    match outcome {
        Ok(()) => Ok(report),
        Err(error) => Err(error.with_report(report)),
    }
}

struct Run<'a> {
    context: &'a Context,
    /// Of the module, for the handles that a user's pass gets.
    stamp: Stamp,
    options: &'a RunOptions,
    observer: Option<Observer<'a>>,
    versions: SideTable<GlobalId, Versions>,
    /// While a stage runs that puts functions off.
    use_counts: Option<UseCounts>,
    passes: usize,
    is_default: bool,
}

/// The function passes between two barriers.
struct Work<'a> {
    steps: &'a [Step],
    schedule: Schedule,
    rounds: SideTable<GlobalId, Round>,
    /// `None` once those that were put off and have stayed get their turn.
    put_off: Option<Vec<GlobalId>>,
    /// The sizes of all bodies, and of those that are done, if progress is told.
    rows: usize,
    rows_done: AtomicUsize,
}

impl Run<'_> {
    fn stage(&mut self, module: &mut Module, stage: &Stage) -> Result<()> {
        match (stage, &mut self.observer) {
            (Stage::Functions(order, steps), _) => self.functions(module, *order, steps),
            (Stage::Module(step), Some(observer)) => observer.run_module_pass(step, module),
            (Stage::Module(step), None) => {
                step.run(module);
                Ok(())
            }
            (Stage::Verify, _) => crate::module::verify(module, &mut Default::default()),
        }
    }

    fn functions(&mut self, module: &mut Module, order: Order, steps: &[Step]) -> Result<()> {
        let size = |id: GlobalId| module.body(id).map_or(0, Body::row_count);
        let rows = self.options.progress.as_ref().map_or(0, |_| module.definitions().map(size).sum());
        let (schedule, rounds, rows_done) = (Schedule::new(module, order), SideTable::default(), AtomicUsize::new(0));
        let mut work = Work { steps, schedule, rounds, put_off: Some(Vec::new()), rows, rows_done };
        self.use_counts = steps[0].puts_off_the_rest.then(|| UseCounts::new(module));
        self.waves(module, &mut work)?;
        let put_off = work.put_off.take().into_iter().flatten();
        work.schedule.run_again(put_off.map(|id| (id, Vec::new())).collect());
        self.waves(module, &mut work)?;
        let inlines_all = order >= Order::AfterAlwaysInlined && steps.iter().any(Step::inlines);
        // In a default pipeline `globaldce` follows, unless bisecting leaves it out.
        if inlines_all && (self.use_counts.is_none() || self.options.bisect_limit.is_some()) {
            hone_ipo::remove_inlined(module);
        }
        let names = Vec::from_iter(steps.iter().map(|step| step.name));
        self.observer.as_ref().map_or(Ok(()), |observer| observer.verify_after(&names, module))
    }

    fn waves(&mut self, module: &mut Module, work: &mut Work<'_>) -> Result<()> {
        while let Some(wave) = work.schedule.next_wave() {
            self.wave(module, work, wave)?;
        }
        Ok(())
    }

    fn wave(&mut self, module: &mut Module, work: &mut Work<'_>, mut wave: Vec<GlobalId>) -> Result<()> {
        let numbered_steps = work.steps.iter().filter(|step| !step.is_required()).count() as u64;
        wave.retain(|&id| self.use_counts.as_ref().is_none_or(|use_counts| !use_counts.is_needless(id)));
        let job = |id| {
            let (body, versions) = (module.take_body(id)?, std::mem::take(&mut self.versions[id]));
            let runs_before = self.observer.as_mut().map_or(0, |observer| observer.number_runs(numbered_steps));
            let (header, report, origins) = Default::default();
            Some(Job { id, body, versions, header, runs_before, report, origins, outcome: Ok(Rest::Nothing) })
        };
        let mut jobs: Vec<Job> = wave.into_iter().filter_map(job).collect();
        let mut old_references =
            Vec::from_iter(self.use_counts.iter().flat_map(|_| &jobs).map(|job| job.body.references())).into_iter();

        // The largest go first, so that no worker is left alone with one at the end.
        let mut queue: Vec<&mut Job> = jobs.iter_mut().collect();
        queue.sort_by_key(|job| Reverse(job.body.row_count()));
        match &mut queue[..] {
            [only] => self.job(module, work, only),
            _ => parallel::Part::run(|part| {
                queue.into_iter().par_bridge().for_each(|job| part.job(|| self.job(module, work, job)));
            }),
        }

        module.apply_requests();
        let (mut failure, mut again) = (None, Vec::new());
        for Job { id, body, versions, header, report, origins, outcome, .. } in jobs {
            if let Some(header) = header {
                module[id].kind = GlobalKind::Function(header);
            }
            if let Some((use_counts, old)) = self.use_counts.as_mut().zip(old_references.next()) {
                use_counts.replace(&old, &body.references());
            }
            module.set_body(id, body);
            self.versions[id] = versions;
            if let Some((observer, report)) = self.observer.as_mut().zip(report) {
                observer.report.absorb(*report);
                origins.inspect(|origins| observer.follow_compaction(id, origins));
            }
            match outcome {
                Ok(Rest::Nothing) => {}
                Ok(Rest::PutOff) => work.put_off.get_or_insert_default().push(id),
                Ok(Rest::Again(first_step, callees)) => {
                    work.rounds[id] = Round { number: work.rounds[id].number + 1, first_step };
                    again.push((id, callees));
                }
                Err(why) => {
                    failure.get_or_insert_with(|| Error::new(format!("in @{}: {why}", module.name(id).escape_ascii())));
                }
            }
        }
        work.schedule.run_again(again);
        let needless = self.use_counts.as_mut().map(|use_counts| use_counts.sweep(module)).unwrap_or_default();
        // An observer would show the change, which no pass has made.
        needless.into_iter().filter(|_| self.observer.is_none()).for_each(|id| hone_ipo::hollow_out(module, id));
        failure.map_or(Ok(()), Err)
    }

    fn job(&self, module: &Module, work: &Work<'_>, job: &mut Job) {
        let rows = job.body.row_count();
        let watch = self.observer.as_ref().map(|observer| Watch::new(observer, module, job.id, job.runs_before));
        job.outcome = self.steps(module, work, job, watch.as_ref());
        job.report = watch.map(|watch| Box::new(watch.into_report()));
        if job.outcome.is_ok() && job.body.is_sparse() {
            job.origins = Some(job.body.compact()).filter(|_| self.observer.is_some()).map(Box::new);
        }
        if self.is_default {
            // The passes across functions will ask, by when the body would have left the processor's cache.
            job.body.references();
        }
        if let Some(progress) = &self.options.progress {
            let share = (work.rows_done.fetch_add(rows, Ordering::Relaxed) + rows) as f64 / work.rows as f64;
            let done = work.steps[0].position as f64 + share * work.steps.len() as f64;
            progress.tell(done.min((work.steps[0].position + work.steps.len()) as f64) / self.passes as f64);
        }
    }

    fn steps(
        &self,
        module: &Module,
        work: &Work<'_>,
        job: &mut Job,
        watch: Option<&Watch<'_>>,
    ) -> Result<Rest, String> {
        let mut f = Function::new(module, job.id, &mut job.body);
        (f.is_called_once, f.is_due) = (Some(&work.schedule.is_called_once), Some(&work.schedule.is_due));
        (f.rule_set, f.watcher) = (self.options.rules.set(), watch.and_then(Watch::watcher));
        let (round, is_frozen) = (work.rounds[job.id], f.attrs().has(AttrKind::OptNone));
        let may_repeat = round.number < MAX_ROUNDS;
        let (mut inliner, mut is_put_off, mut resume_at) = (0, false, None);
        for (index, step) in work.steps.iter().enumerate() {
            let is_admitted = watch.is_none_or(|watch| watch.admits(step));
            let is_unchanged = |number| job.versions.get(number) == Some(&Some(f.body.version()));
            if index < round.first_step
                || is_put_off
                || resume_at.is_some()
                || (is_frozen && !step.runs_on_optnone)
                || step.repeat.is_some_and(is_unchanged)
            {
                continue;
            }
            let old_attrs = pending_attrs(&f);
            match watch {
                // The program may not link without this.
                _ if !is_admitted && step.inlines() => hone_ipo::inline(&mut f, None),
                _ if !is_admitted => continue,
                None => self.step(step, &mut f)?,
                Some(watch) => watch.around(step, &mut f, |f| self.step(step, f))?,
            }
            if let Some(number) = step.repeat {
                job.versions.resize(job.versions.len().max(number + 1), None);
                job.versions[number] = Some(f.body.version());
            }
            if step.inlines() {
                inliner = index;
                is_put_off = step.puts_off_the_rest && work.put_off.is_some() && Schedule::will_vanish(&f);
                // Passes go by the header in the module, which must not promise more than the inlined code keeps.
                if pending_attrs(&f) != old_attrs && !is_put_off && index + 1 < work.steps.len() {
                    resume_at = Some(if may_repeat { index } else { index + 1 });
                }
            }
        }
        let callees = if may_repeat { work.schedule.found_callees(&f) } else { Vec::new() };
        job.header = f.new_header;
        Ok(match resume_at {
            Some(step) => Rest::Again(step, callees),
            None if !callees.is_empty() => Rest::Again(inliner, callees),
            None if is_put_off => Rest::PutOff,
            None => Rest::Nothing,
        })
    }

    fn step(&self, step: &Step, f: &mut Function<'_>) -> Result<(), String> {
        match &step.action {
            Action::BuiltIn(run) => run(f),
            Action::Users(pass) => {
                let scope = Scope { context: self.context, ir: f.module, stamp: self.stamp };
                let outcome = Builder::run_pass(scope, f.id, f.body, pass);
                outcome.map_err(|error| format!("the pass {} failed: {}", step.name, error.message()))
            }
        }
    }
}

/// With what passes have changed, which the module does not have before the barrier.
pub(crate) fn pending_attrs(f: &Function<'_>) -> AttrList {
    f.new_header.as_ref().map_or(f.header.attrs(), |header| header.attrs)
}
