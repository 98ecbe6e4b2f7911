//! Runs a pipeline on all workers. Whatever a function reports is kept with it and merged in module order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use hone_edit::Function;
use hone_ir::{AttrKind, Body, GlobalId, Module};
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

struct Job {
    id: GlobalId,
    body: Box<Body>,
    outcome: Result<Report, String>,
}

pub(crate) fn run(module: &mut Module, pipeline: &Pipeline, options: &RunOptions) -> Result<Report, Error> {
    let mut report = Report::default();
    for stage in &pipeline.stages {
        match stage {
            Stage::Functions(steps) => report.absorb(run_on_functions(module, steps, options)?),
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
    Ok(report)
}

fn run_on_functions(module: &mut Module, steps: &[Step], options: &RunOptions) -> Result<Report, Error> {
    let is_wanted = |&id: &GlobalId| !module.ctx().function_attrs(module[id].attrs()).has(AttrKind::OptNone);
    let ids: Vec<GlobalId> = module.definitions().filter(is_wanted).collect();
    let job = |id| Some(Job { id, body: module.take_body(id)?, outcome: Ok(Report::default()) });
    let mut jobs: Vec<Job> = ids.into_iter().filter_map(job).collect();

    // The largest go first, so that no worker is left alone with one at the end.
    let mut queue: Vec<&mut Job> = jobs.iter_mut().collect();
    queue.sort_by_key(|job| Reverse(job.body.row_count()));
    let frozen = &*module;
    queue
        .into_iter()
        .par_bridge()
        .for_each(|job| job.outcome = run_on_body(frozen, job.id, &mut job.body, steps, options));

    module.apply_requests();
    let (mut report, mut failure) = (Report::default(), None);
    for Job { id, body, outcome } in jobs {
        module.set_body(id, body);
        match outcome {
            Ok(own) => report.absorb(own),
            Err(why) => {
                _ = failure.get_or_insert_with(|| Error::new(format!("in @{}: {why}", module.name(id).escape_ascii())))
            }
        }
    }
    failure.map_or(Ok(report), Err)
}

fn run_on_body(
    module: &Module,
    id: GlobalId,
    body: &mut Body,
    steps: &[Step],
    options: &RunOptions,
) -> Result<Report, String> {
    let (mut function, mut report) = (Function::new(module, id, body), Report::default());
    for step in steps {
        function.counters = options.statistics.then(BTreeMap::new);
        let start = options.time_passes.then(Instant::now);
        (step.run)(&mut function)?;
        if let Some(start) = start {
            *report.times.entry(step.name).or_default() += start.elapsed();
        }
        for (event, count) in function.counters.take().into_iter().flatten() {
            *report.statistics.entry((step.name, event)).or_default() += count;
        }
        if options.print_after_all {
            report.dumps.extend(
                format!("; *** IR Dump After {} on {} ***\n", step.name, module.name(id).escape_ascii()).bytes(),
            );
            report.dumps.extend(hone_text::print_function(module, id, function.body));
        }
    }
    body.make_names_unique();
    Ok(report)
}
