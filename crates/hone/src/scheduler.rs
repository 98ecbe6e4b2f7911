//! Runs a pipeline on all workers. Whatever a function reports is kept with it and merged in module order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use hone_edit::Function;
use hone_ipo::Schedule;
use hone_ir::{AttrKind, Body, FunctionHeader, GlobalId, GlobalKind, Module, SideTable};
use rayon::prelude::*;

use crate::Error;
use crate::pipeline::{Pipeline, Stage, Step};

/// What to put in the [`Report`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    pub time_passes: bool,
    pub statistics: bool,
    pub print_after_all: bool,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The time in each pass, summed over all threads.
    pub times: BTreeMap<&'static str, Duration>,
    /// How often each pass did each thing.
    pub statistics: BTreeMap<(&'static str, String), u64>,
    /// The text of each function after each pass.
    pub dumps: Vec<u8>,
}

impl Report {
    fn absorb(&mut self, other: Report) {
        other.times.into_iter().for_each(|(pass, time)| *self.times.entry(pass).or_default() += time);
        other.statistics.into_iter().for_each(|(event, count)| *self.statistics.entry(event).or_default() += count);
        self.dumps.extend(other.dumps);
    }
}

/// By the number of a repeated pass, the version of a body when the pass last left it.
type Versions = Vec<Option<u64>>;

struct Job {
    id: GlobalId,
    body: Box<Body>,
    versions: Versions,
    header: Option<FunctionHeader>,
    outcome: Result<Report, String>,
}

pub(crate) fn run(module: &mut Module, pipeline: &Pipeline, options: &RunOptions) -> Result<Report, Error> {
    let (mut report, mut versions) = (Report::default(), SideTable::default());
    for stage in &pipeline.stages {
        match stage {
            Stage::Functions(order, steps) => {
                let Schedule { waves, is_called_once } = Schedule::new(module, *order);
                let work = Work { steps, options, is_called_once: &is_called_once };
                waves.into_iter().try_for_each(|wave| work.run_wave(module, wave, &mut versions, &mut report))?;
            }
            Stage::Module(name, run) => {
                let start = Instant::now();
                run(module);
                module.apply_requests();
                if options.time_passes {
                    *report.times.entry(name).or_default() += start.elapsed();
                }
            }
            Stage::Verify => crate::module::verify(module, &mut Default::default())?,
        }
    }
    let mut bodies: Vec<_> = module
        .definitions()
        .collect::<Vec<_>>()
        .into_iter()
        .filter_map(|id| Some((id, module.take_body(id)?)))
        .collect();
    bodies.par_iter_mut().for_each(|(_, body)| body.make_names_unique());
    bodies.into_iter().for_each(|(id, body)| module.set_body(id, body));
    Ok(report)
}

/// The function passes between two barriers.
struct Work<'a> {
    steps: &'a [Step],
    options: &'a RunOptions,
    is_called_once: &'a SideTable<GlobalId, bool>,
}

impl Work<'_> {
    fn run_wave(
        &self,
        module: &mut Module,
        wave: Vec<GlobalId>,
        versions: &mut SideTable<GlobalId, Versions>,
        report: &mut Report,
    ) -> Result<(), Error> {
        let job = |id| {
            let (body, versions) = (module.take_body(id)?, std::mem::take(&mut versions[id]));
            Some(Job { id, body, versions, header: None, outcome: Ok(Report::default()) })
        };
        let mut jobs: Vec<Job> = wave.into_iter().filter_map(job).collect();

        // The largest go first, so that no worker is left alone with one at the end.
        let mut queue: Vec<&mut Job> = jobs.iter_mut().collect();
        queue.sort_by_key(|job| Reverse(job.body.row_count()));
        let frozen = &*module;
        queue.into_iter().par_bridge().for_each(|job| job.outcome = self.run_job(frozen, job));

        module.apply_requests();
        let mut failure = None;
        for Job { id, body, versions: own, header, outcome } in jobs {
            if let Some(header) = header {
                module[id].kind = GlobalKind::Function(header);
            }
            module.set_body(id, body);
            versions[id] = own;
            match outcome {
                Ok(own) => report.absorb(own),
                Err(why) => {
                    _ = failure
                        .get_or_insert_with(|| Error::new(format!("in @{}: {why}", module.name(id).escape_ascii())))
                }
            }
        }
        failure.map_or(Ok(()), Err)
    }

    fn run_job(&self, module: &Module, job: &mut Job) -> Result<Report, String> {
        let (mut function, mut report, options) =
            (Function::new(module, job.id, &mut job.body), Report::default(), self.options);
        function.is_called_once = Some(self.is_called_once);
        let is_frozen = function.attrs().has(AttrKind::OptNone);
        for step in self.steps.iter().filter(|step| !is_frozen || step.name == "always-inline") {
            if step.repeat.is_some_and(|number| job.versions.get(number) == Some(&Some(function.body.version()))) {
                continue;
            }
            function.counters = options.statistics.then(BTreeMap::new);
            let start = options.time_passes.then(Instant::now);
            (step.run)(&mut function)?;
            if let Some(start) = start {
                *report.times.entry(step.name).or_default() += start.elapsed();
            }
            if let Some(number) = step.repeat {
                job.versions.resize(job.versions.len().max(number + 1), None);
                job.versions[number] = Some(function.body.version());
            }
            for (event, count) in function.counters.take().into_iter().flatten() {
                *report.statistics.entry((step.name, event)).or_default() += count;
            }
            if options.print_after_all {
                let name = module.name(job.id).escape_ascii();
                report.dumps.extend(format!("; *** IR Dump After {} on {name} ***\n", step.name).bytes());
                report.dumps.extend(hone_text::print_function(module, job.id, function.body));
            }
        }
        job.header = function.new_header;
        Ok(report)
    }
}
