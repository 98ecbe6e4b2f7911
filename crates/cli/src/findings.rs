//! Shows what a run recorded.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use hone::unstable::{Shares, Span};
use hone::{Module, Report, Rewrite, Validation};
use serde_json::json;

/// The wall time of the steps around the passes.
#[derive(Default)]
pub struct Clock(Vec<(&'static str, Duration)>);

impl Clock {
    pub fn time<T>(&mut self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0.push((step, start.elapsed()));
        result
    }

    pub fn show(&self, span: Span) -> io::Result<()> {
        let (mut out, work, path) = (io::stderr().lock(), span.work.as_secs_f64(), span.longest_path.as_secs_f64());
        write_times(&mut out, "Seconds of wall time", &self.0)?;
        writeln!(out, "Longest dependent path: {path:.4} of {work:.4} seconds of work, or {:.1}%", 100.0 * path / work)
    }
}

pub fn show_warnings(module: &mut Module) -> io::Result<()> {
    module.take_warnings().iter().try_for_each(|warning| writeln!(io::stderr(), "hone: {warning}"))
}

pub fn write_times(out: &mut dyn Write, title: &str, rows: &[(&str, Duration)]) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "{title}:")?;
    }
    rows.iter().try_for_each(|(name, time)| writeln!(out, "{:9.4} {name}", time.as_secs_f64()))
}

pub fn write_shares(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let Shares { all, by_proved_rules, in_proved_shapes } = Shares::of(report);
    if all == 0 {
        return Ok(());
    }
    let [by_rules, by_folds] = [by_proved_rules as f64, in_proved_shapes].map(|count| 100.0 * count / all as f64);
    writeln!(out, "{all:9} peephole - rewrites")?;
    writeln!(out, "{by_proved_rules:9} peephole - by proved rules ({by_rules:.1}%)")?;
    let what = "by folds in code, in shapes that the solver proved";
    writeln!(out, "{in_proved_shapes:9.0} peephole - {what} (about {by_folds:.0}%, going by each fold's record)")
}

pub fn write_json_lines(out: &mut dyn Write, rewrites: &[Rewrite]) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    for Rewrite { function, pass, rule, events, remark, before, after, location, .. } in rewrites {
        let events: BTreeMap<&str, u64> = events.iter().map(|(event, count)| (event.as_str(), *count)).collect();
        let location = location.as_ref().map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
        let line = json!({
            "function": function, "pass": pass, "rule": rule, "events": events, "remark": remark,
            "before": before, "after": after, "location": location,
        });
        writeln!(out, "{line}")?;
    }
    out.flush()
}

/// Each change that is not proved, and then the totals.
pub fn write_verdicts(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let [mut proved, mut bounded, mut open] = [0; 3];
    for (pass, function, verdict) in report.verdicts() {
        match verdict {
            Validation::Proved => proved += 1,
            Validation::ProvedToIterations(_) => bounded += 1,
            _ => {
                open += 1;
                writeln!(out, "{function}: {pass}: {verdict}")?;
            }
        }
    }
    writeln!(out, "Changes: {proved} proved, {bounded} proved to the bound, {open} not proved")
}
