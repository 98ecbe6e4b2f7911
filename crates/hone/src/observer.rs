//! Does what the options ask for around each pass. A run with no such option has no observer.

#[cfg(feature = "proofs")]
pub mod census;
mod dumps;
mod firings;
mod idle_rules;
mod lines;
mod module_passes;
mod printers;
mod remarks;
pub mod shares;
mod watch;

use dumps::Dumper;
use std::time::{Duration, Instant};

use hone_driver::{ModuleStep, Printer, Step};
use hone_edit::Remark;
use hone_ir::{Body, Context, GlobalId, Map, Module, Origins, Set};
use hone_text::Listing;
use idle_rules::IdleRules;
use lines::Line;
use watch::Watch;

use crate::report::{Mark, Revision};
use crate::{Report, Result, Rewrite, RunOptions, Selection, SourceLocation};

const NEEDS_MODULE: &str = "the pass looks beyond one function";

pub(crate) struct Observer<'a> {
    options: &'a RunOptions,
    followed: Map<GlobalId, Followed>,
    dumper: Dumper<'a>,
    idle_rules: Option<IdleRules<'a>>,
    #[cfg(feature = "proofs")]
    solvers: hone_prove::Solvers,
    /// How many runs of passes have a number so far.
    runs: u64,
    report: Report,
}

/// A function whose changes are recorded.
struct Followed {
    listing: Listing,
    is_explained: bool,
    is_on_page: bool,
}

/// One run of one pass on one function.
struct Change<'a> {
    function: &'a str,
    pass: &'static str,
    position: usize,
    events: Vec<(String, u64)>,
    remarks: Vec<Remark>,
    firings: Vec<Rewrite>,
}

impl Followed {
    fn record(&self, ctx: &Context, change: Change<'_>, before: &[Line], after: &[Line], report: &mut Report) {
        let (merged, Change { function, pass, position, events, remarks, firings }) =
            (lines::difference(before, after), change);
        let marked = |mark: Mark| merged.iter().filter(move |line| line.0 == mark).map(|line| line.1);
        let differs = merged.iter().any(|line| line.0 != Mark::Kept);
        if self.is_on_page && differs {
            let (title, lines) = (format!("{}. {pass}", position + 1), lines::abridged(&merged));
            report.history.push(Revision { function: function.to_owned(), title, lines });
        }
        let (function, pass) = (function.to_owned(), pass.to_owned());
        // What other passes remark, their lines show.
        for Remark { location, text, .. } in
            remarks.into_iter().filter(|_| self.is_explained && pass == "loop-vectorize")
        {
            let (location, blank) = (SourceLocation::of(ctx, location), Rewrite::blank(&function, &pass));
            report.rewrites.push(Rewrite { remark: Some(text), location, ..blank });
        }
        if !firings.is_empty() {
            let complete = |firing| Rewrite { function: function.clone(), pass: pass.clone(), ..firing };
            report.rewrites.extend(firings.into_iter().map(complete));
        } else if self.is_explained && differs {
            let [before, after] =
                [Mark::Removed, Mark::Added].map(|mark| marked(mark).map(|line| line.text.clone()).collect());
            let mut changed = marked(Mark::Removed).chain(marked(Mark::Added));
            let location = changed.find_map(|line| SourceLocation::of(ctx, line.location));
            report.rewrites.push(Rewrite { events, before, after, location, ..Rewrite::blank(&function, &pass) });
        }
    }
}

/// The time is zero on plain WebAssembly, which has no clock.
fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now);
    (work(), start.map_or(Duration::ZERO, |start| start.elapsed()))
}

impl<'a> Observer<'a> {
    pub fn new(module: &crate::Module, options: &'a RunOptions, has_printer: bool) -> Result<Option<Observer<'a>>> {
        let RunOptions { time_passes, statistics, remarks, explain, html, bisect_limit, validate, .. } = options;
        let records = explain.is_some() || html.is_some() || bisect_limit.is_some() || validate.is_some();
        #[cfg(feature = "proofs")]
        let records = records || options.census.is_some();
        let (dumper, idle_rules) = (Dumper::new(options), IdleRules::new(options));
        let shows = has_printer || *remarks || dumper.is_active() || idle_rules.is_some();
        if !(records || shows || *time_passes || *statistics || options.verify_each) {
            return Ok(None);
        }
        let chosen = |selection: &Option<Selection>| match selection {
            None => Ok(Set::default()),
            Some(Selection::All) => Ok(module.ir.definitions().collect()),
            Some(Selection::Only(functions)) => functions.iter().map(|&one| module.scope().function_id(one)).collect(),
        };
        let (explained, on_page, module) = (chosen(explain)?, chosen(html)?, &module.ir);
        let follow = |&id: &GlobalId| {
            let (is_explained, is_on_page) = (explained.contains(&id), on_page.contains(&id));
            Some((id, Followed { listing: Listing::new(module.body(id)?), is_explained, is_on_page }))
        };
        let followed = explained.union(&on_page).filter_map(follow).collect();
        let mut observer = Observer {
            options,
            followed,
            dumper,
            idle_rules,
            #[cfg(feature = "proofs")]
            solvers: Default::default(),
            runs: 0,
            report: Report::default(),
        };
        observer.report.module = String::from_utf8_lossy(&module.identifier).into_owned();
        observer.report.instructions_at_start = observer.record_listings(module, "Input") as usize;
        observer.dumper.start(module, &mut observer.report.log);
        Ok(Some(observer))
    }

    /// What there is to say of the run as a whole.
    pub fn warnings(&self, module: &Module) -> Vec<String> {
        self.idle_rules.as_ref().map(|rules| rules.warnings(module)).unwrap_or_default()
    }

    pub fn finish(mut self, module: &Module) -> Report {
        self.record_listings(module, "Output");
        self.report
    }

    /// Puts the chosen functions on the page as they are now. Gives the size of the module.
    fn record_listings(&mut self, module: &Module, title: &str) -> isize {
        let snapshots = if self.options.html.is_some() { self.snapshots(module) } else { Vec::new() };
        for snapshot in snapshots.iter().filter(|it| self.followed.get(&it.id).is_some_and(|one| one.is_on_page)) {
            let (function, lines) = (snapshot.name.clone(), lines::whole(&snapshot.lines));
            self.report.history.push(Revision { function, title: title.to_owned(), lines });
        }
        snapshots.iter().map(|snapshot| snapshot.size).sum()
    }

    fn verifies(&self) -> bool {
        self.options.verify_each || self.options.validate.is_some()
    }

    /// Verifies the whole module at a barrier, if that is asked for. One of `passes` is to blame.
    fn verify_after(&self, passes: &[&str], module: &Module) -> Result<(), String> {
        if !self.verifies() {
            return Ok(());
        }
        let verified = crate::module::verify(module, &mut Default::default());
        verified.map_err(|error| format!("{} left broken IR: {}", passes.join(" or "), error.message()))
    }

    fn is_timing(&self) -> bool {
        self.options.time_passes || self.options.html.is_some()
    }

    /// The number of instructions, if the page needs it.
    fn size(&self, body: &Body) -> isize {
        if self.options.html.is_some() { body.inst_count() as isize } else { 0 }
    }

    fn admits(&self, run: u64, pass: &str, subject: &str, report: &mut Report) -> bool {
        let Some(limit) = self.options.bisect_limit else { return true };
        let negation = if run <= limit { "" } else { "NOT " };
        report.log.extend(format!("BISECT: {negation}running pass ({run}) {pass} on {subject}\n").bytes());
        run <= limit
    }
}

impl hone_driver::Observer for Observer<'_> {
    type Findings = Report;

    fn is_bisecting(&self) -> bool {
        self.options.bisect_limit.is_some()
    }

    fn number_runs(&mut self, count: u64) -> u64 {
        self.runs += count;
        self.runs - count
    }

    fn watch(&self, module: &Module, id: GlobalId, runs_before: u64) -> impl hone_driver::Watch<Findings = Report> {
        Watch::new(self, module, id, runs_before)
    }

    fn absorb(&mut self, id: GlobalId, findings: Report, origins: Option<&Origins>) {
        self.report.absorb(findings);
        if let (Some(followed), Some(origins)) = (self.followed.get_mut(&id), origins) {
            followed.listing.follow(origins);
        }
    }

    fn after_steps(&self, steps: &[Step], module: &Module) -> Result<(), String> {
        self.verify_after(&Vec::from_iter(steps.iter().map(|step| step.name)), module)
    }

    fn print(&mut self, printer: Printer, module: &Module) {
        printers::print(printer, module, &mut self.report);
    }

    fn run_module_pass(&mut self, step: &ModuleStep, module: &mut Module) -> Result<(), String> {
        let mut report = Report::default();
        let is_admitted = step.is_required || {
            let run = self.number_runs(1) + 1;
            self.admits(run, step.name, "the module", &mut report)
        };
        let outcome = if is_admitted { self.run_and_compare(step, module, &mut report) } else { Ok(()) };
        self.report.absorb(report);
        outcome?;
        self.verify_after(&[step.name], module)
    }
}

#[cfg(test)]
mod tests {
    use hone_driver::{Action, Stage};
    use hone_edit::Function;
    use hone_ir::{Attr, AttrKind, Position};

    use crate::{Context, Pipeline, RunOptions};

    /// The error of `instnamer,dce,instnamer` under `verify_each`, with `fault` in the place of `dce`.
    fn error_after(fault: fn(&mut Function<'_>)) -> String {
        let mut pipeline: Pipeline = "instnamer,dce,instnamer".parse().unwrap();
        let Stage::Functions(_, steps) = &mut pipeline.inner.stages[0] else { panic!("these are function passes") };
        steps[1].action = Action::BuiltIn(Box::new(move |f| {
            fault(f);
            Ok(())
        }));
        let source = b"define i8 @f(i8 %x) noinline {\n %y = add i8 %x, 1\n %z = add i8 %y, 1\n ret i8 %z\n}";
        let mut module = Context::new(Default::default()).unwrap().read(source, "test", &Default::default()).unwrap();
        let options = RunOptions { verify_each: true, ..RunOptions::default() };
        module.optimize(&pipeline, &options).unwrap_err().to_string()
    }

    #[test]
    fn a_module_pass_that_fails_ends_the_run() {
        let mut pipeline: Pipeline = "globaldce,dce".parse().unwrap();
        let Stage::Module(step) = &mut pipeline.inner.stages[0] else { panic!("this is a module pass") };
        step.action = Box::new(|_| Err("no room".to_owned()));
        for statistics in [false, true] {
            let source = b"define void @f(i8 %x) {\n %dead = add i8 %x, 1\n ret void\n}";
            let mut module =
                Context::new(Default::default()).unwrap().read(source, "test", &Default::default()).unwrap();
            let error = module.optimize(&pipeline, &RunOptions { statistics, ..RunOptions::default() }).unwrap_err();
            assert_eq!(error.message(), "the pass globaldce failed: no room");
            assert!(module.to_string().contains("%dead"));
        }
    }

    #[test]
    fn verify_each_names_the_pass_that_broke_a_body() {
        let error = error_after(|f| {
            let entry = f.body.entry();
            let second = f.body.insts(entry).nth(1).unwrap();
            #[allow(clippy::disallowed_methods, reason = "the edit is meant to be wrong")]
            f.body.place(second, Position::Start(entry));
        });
        assert!(error.contains("in @f: dce left broken IR: ") && error.ends_with("%z = add i8 %y, 1"), "{error}");
    }

    #[test]
    fn verify_each_names_the_pass_that_broke_a_header() {
        let error = error_after(|f| {
            let (ctx, header) = (f.ctx, f.new_header());
            header.attrs = ctx.update_attrs(header.attrs, |attrs| {
                attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::AlwaysInline));
            });
        });
        assert!(error.contains("in @f: dce left broken IR: "), "{error}");
    }
}
