//! Runs a pipeline on all workers. Whatever a function reports is kept with it and merged in module order.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use hone_edit::Function;
use hone_ipo::{Census, Schedule};
use hone_ir::{AttrKind, Body, FunctionHeader, GlobalId, GlobalKind, Module, Origins, SideTable, parallel};
use rayon::prelude::*;

use crate::api::{Scope, Stamp};
use crate::observer::{Observer, Watch};
use crate::pipeline::{Action, Pipeline, Stage, Step};
use crate::{Builder, Context, Error, Report, Result, RunOptions};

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
    /// It was left as it was after inlining, since its code will be optimized in its caller.
    is_put_off: bool,
    outcome: Result<(), String>,
}

pub(crate) fn run(module: &mut crate::Module, pipeline: &Pipeline, options: &RunOptions) -> Result<Report> {
    let observer = Observer::new(module, options)?;
    let (context, stamp, module) = (&module.context, module.stamp, &mut module.ir);
    let ((versions, put_off, census), passes, is_default) = (Default::default(), pipeline.len(), pipeline.has_default);
    let mut run = Run { context, stamp, options, observer, versions, put_off, census, passes, is_default };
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
    put_off: Vec<GlobalId>,
    /// While a stage runs that puts functions off.
    census: Option<Census>,
    passes: usize,
    is_default: bool,
}

/// The function passes between two barriers.
struct Work<'a> {
    steps: &'a [Step],
    is_called_once: SideTable<GlobalId, bool>,
    /// The sizes of all bodies, and of those that are done, if progress is told.
    rows: usize,
    rows_done: AtomicUsize,
}

impl Run<'_> {
    fn stage(&mut self, module: &mut Module, stage: &Stage) -> Result<()> {
        match (stage, &mut self.observer) {
            (Stage::Functions(order, steps), _) => {
                let Schedule { waves, is_called_once } = Schedule::new(module, *order);
                let size = |&id: &GlobalId| module.body(id).map_or(0, Body::row_count);
                let rows = self.options.progress.as_ref().map_or(0, |_| waves.iter().flatten().map(size).sum());
                let work = Work { steps, is_called_once, rows, rows_done: AtomicUsize::new(0) };
                self.census = steps[0].puts_off_the_rest.then(|| Census::new(module));
                waves.into_iter().try_for_each(|wave| self.wave(module, &work, wave))?;
                let put_off = std::mem::take(&mut self.put_off);
                self.wave(module, &Work { steps: &steps[1..], ..work }, put_off)?;
                let names = Vec::from_iter(steps.iter().map(|step| step.name));
                self.observer.as_ref().map_or(Ok(()), |observer| observer.verify_after(&names, module))
            }
            (Stage::Module(step), Some(observer)) => observer.run_module_pass(step, module),
            (Stage::Module(step), None) => {
                step.run(module);
                Ok(())
            }
            (Stage::Verify, _) => crate::module::verify(module, &mut Default::default()),
        }
    }

    fn wave(&mut self, module: &mut Module, work: &Work<'_>, mut wave: Vec<GlobalId>) -> Result<()> {
        let numbered_steps = work.steps.iter().filter(|step| !step.is_required()).count() as u64;
        wave.retain(|&id| self.census.as_ref().is_none_or(|census| !census.is_needless(id)));
        let job = |id| {
            let (body, versions) = (module.take_body(id)?, std::mem::take(&mut self.versions[id]));
            let runs_before = self.observer.as_mut().map_or(0, |observer| observer.number_runs(numbered_steps));
            let (header, report, origins, is_put_off) = Default::default();
            Some(Job { id, body, versions, header, runs_before, report, origins, is_put_off, outcome: Ok(()) })
        };
        let mut jobs: Vec<Job> = wave.into_iter().filter_map(job).collect();
        let mut old_references =
            Vec::from_iter(self.census.iter().flat_map(|_| &jobs).map(|job| job.body.references())).into_iter();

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
        let mut failure = None;
        for Job { id, body, versions, header, report, origins, is_put_off, outcome, .. } in jobs {
            if let Some(header) = header {
                module[id].kind = GlobalKind::Function(header);
            }
            if let Some((census, old)) = self.census.as_mut().zip(old_references.next()) {
                census.replace(&old, &body.references());
            }
            module.set_body(id, body);
            self.versions[id] = versions;
            self.put_off.extend(is_put_off.then_some(id));
            if let Some((observer, report)) = self.observer.as_mut().zip(report) {
                observer.report.absorb(*report);
                origins.inspect(|origins| observer.follow_compaction(id, origins));
            }
            if let Err(why) = outcome {
                failure.get_or_insert_with(|| Error::new(format!("in @{}: {why}", module.name(id).escape_ascii())));
            }
        }
        let needless = self.census.as_mut().map(|census| census.sweep(module)).unwrap_or_default();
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

    fn steps(&self, module: &Module, work: &Work<'_>, job: &mut Job, watch: Option<&Watch<'_>>) -> Result<(), String> {
        let mut function = Function::new(module, job.id, &mut job.body);
        function.is_called_once = Some(&work.is_called_once);
        (function.rule_set, function.watcher) = (self.options.rules.set(), watch.and_then(Watch::watcher));
        let is_frozen = function.attrs().has(AttrKind::OptNone);
        for step in work.steps {
            let is_unchanged = |number| job.versions.get(number) == Some(&Some(function.body.version()));
            if watch.is_some_and(|watch| !watch.admits(step))
                || (is_frozen && !step.runs_on_optnone)
                || job.is_put_off
                || step.repeat.is_some_and(is_unchanged)
            {
                continue;
            }
            match watch {
                None => self.step(step, &mut function)?,
                Some(watch) => watch.around(step, &mut function, |function| self.step(step, function))?,
            }
            job.is_put_off = step.puts_off_the_rest && Schedule::will_vanish(&function);
            if let Some(number) = step.repeat {
                job.versions.resize(job.versions.len().max(number + 1), None);
                job.versions[number] = Some(function.body.version());
            }
        }
        job.header = function.new_header;
        Ok(())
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
