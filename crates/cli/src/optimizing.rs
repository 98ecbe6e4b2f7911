//! The options that steer optimizing, which `hone` and the compiler wrappers both take.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use clap::builder::BoolishValueParser;
use clap::{Args, FromArgMatches};
use hone::unstable::Command;
use hone::{Context, Global, Module, Pipeline, ProofOptions, Report, Rules, RunOptions, Selection, Settings};
use hone_wrappers::Unit;

use crate::dumping::Dumping;
use crate::findings::{self, Clock};
use crate::graphs::Graphs;
use crate::remarks::Remarks;
use crate::steering::Steering;
use crate::{Bar, output};

const PASSES: &str = "Choosing passes";
const VECTORIZING: &str = "Vectorizing";
const INSPECTING: &str = "Seeing what the passes do";
const HUNTING: &str = "Finding a miscompile";

/// An input of fewer bytes is done before more threads would have started.
const SMALL_INPUT: usize = 4096;
/// A run that is shorter shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);
/// Unless functions are chosen, a report shows this many of those that have at most so many instructions.
const REPORTED_FUNCTIONS: usize = 20;
const REPORTED_INSTRUCTIONS: usize = 500;

#[derive(Args, Clone)]
#[command(group(clap::ArgGroup::new("pipeline").args(["passes", "level"])))]
pub struct Optimizing {
    /// The usual passes: -O2 for fast code, -Os or -Oz for small code
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z"], help_heading = PASSES)]
    level: Option<String>,
    /// These passes instead, such as 'sroa,instcombine'; --print-passes lists them
    #[arg(short, long, alias = "p", value_name = "PIPELINE", help_heading = PASSES)]
    passes: Option<String>,
    /// Add the peephole rules of a file; `hone-prove rules FILE` proves them
    #[arg(long, value_name = "FILE", help_heading = PASSES)]
    rules: Vec<PathBuf>,
    /// Drop debug info before the passes
    #[arg(long, help_heading = PASSES)]
    strip_debug: bool,
    /// Verify only what a pass or the bitcode writer relies on
    #[arg(long, help_heading = PASSES)]
    disable_verify: bool,
    /// How many threads to use; the output is the same [default: all cores]
    #[arg(long, value_name = "N", help_heading = PASSES)]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    steering: Steering,

    /// With =false, vectorize only the loops that ask for it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), help_heading = VECTORIZING)]
    vectorize_loops: Option<bool>,
    /// With =false, leave straight code scalar
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), help_heading = VECTORIZING)]
    vectorize_slp: Option<bool>,
    /// Give loops so many lanes where that is safe, whatever it costs; 0 lets hone choose
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = power_of_two, help_heading = VECTORIZING)]
    force_vector_width: u32,
    /// Do so many vectors in each trip of a vectorized loop; 0 lets hone choose
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = power_of_two, help_heading = VECTORIZING)]
    force_vector_interleave: u32,

    /// Show each rewrite, of one function or of all
    #[arg(long, value_name = "FUNCTION", num_args = 0..=1, require_equals = true, default_missing_value = "", help_heading = INSPECTING)]
    explain: Vec<String>,
    /// Write the rewrites to a file instead, as JSON lines
    #[arg(long, value_name = "FILE", help_heading = INSPECTING)]
    explain_json: Option<PathBuf>,
    /// Write a web page with times, sizes, rules and functions after each pass
    #[arg(long, value_name = "FILE.html", help_heading = INSPECTING)]
    report: Option<PathBuf>,
    /// A function to show in the report [default: the first 20 small ones]
    #[arg(long, value_name = "FUNCTION", requires = "report", help_heading = INSPECTING)]
    report_function: Vec<String>,
    /// Show the time of each pass and of reading, verifying and writing
    #[arg(long, help_heading = INSPECTING)]
    time_passes: bool,
    /// Show how often each pass did each thing
    #[arg(long, help_heading = INSPECTING)]
    stats: bool,

    #[command(flatten)]
    dumping: Dumping,
    #[command(flatten)]
    remarks: Remarks,
    #[command(flatten)]
    graphs: Graphs,

    /// Verify after each pass, and name the pass that left broken IR
    #[arg(long, help_heading = HUNTING)]
    verify_each: bool,
    /// Prove each change with z3, and name the pass that made a wrong one
    #[arg(long, help_heading = HUNTING)]
    validate: bool,
    /// Number the runs of passes and stop after N; -1 only numbers them
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1..), help_heading = HUNTING)]
    opt_bisect_limit: Option<i64>,
    /// Switch off a rule that --explain names
    #[arg(long, value_name = "NAME", help_heading = HUNTING)]
    disable_rule: Vec<String>,

    #[arg(long, hide = true, default_value_t = 0)]
    scramble_handles: u64,
    /// The module is one of a build's many, so it may lack a chosen function, and shows no progress.
    #[arg(skip)]
    is_one_of_many: bool,
}

impl Optimizing {
    /// Parses the options for each module of a build, with one dash or two. Messages name `source` as the command.
    pub fn from_words(
        source: &'static str,
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Optimizing, clap::Error> {
        let command = clap::Command::new(source).no_binary_name(true).args_override_self(true);
        let matches = crate::dashes::matches(Optimizing::augment_args(command), words)?;
        Ok(Optimizing { is_one_of_many: true, ..Optimizing::from_arg_matches(&matches)? })
    }

    /// Takes what a build asks for a module, where the options say nothing.
    pub fn or_defaults(&self, unit: &Unit<'_>) -> Optimizing {
        Optimizing {
            level: self.level.clone().or_else(|| self.passes.is_none().then(|| unit.level.to_owned())),
            threads: self.threads.or(Some(unit.threads)),
            vectorize_loops: self.vectorize_loops.or(Some(unit.vectorizes_loops)),
            vectorize_slp: self.vectorize_slp.or(Some(unit.vectorizes_slp)),
            ..self.clone()
        }
    }

    /// Whether a run gives more than its module.
    pub fn has_findings(&self) -> bool {
        let writes_files = self.explain_json.is_some() || self.report.is_some();
        let traces = !self.explain.is_empty() || self.opt_bisect_limit.is_some();
        let prints = self.dumping.is_asked() || self.remarks.is_asked();
        writes_files || traces || prints || self.time_passes || self.stats || self.validate
    }

    pub fn pipeline(&self) -> Result<Pipeline> {
        self.pipeline_of_kind("default")
    }

    /// With `kind`, such as `lto`, as the pipeline that a level stands for.
    pub fn pipeline_of_kind(&self, kind: &str) -> Result<Pipeline> {
        let level = self.level.as_ref().map(|level| format!("{kind}<O{level}>"));
        let passes = level.as_deref().or(self.passes.as_deref()).unwrap_or_default();
        self.steering.pipeline(&[if self.strip_debug { "strip-debug" } else { "" }, passes])
    }

    /// Runs the steps from an input of that size to the output, and shows their times if asked to.
    pub fn in_context<T: Send>(
        &self,
        input_bytes: usize,
        steps: impl FnOnce(&Context, &mut Clock) -> Result<T> + Send,
    ) -> Result<T> {
        let mut settings = Settings::default();
        settings.threads = self.threads.or((input_bytes < SMALL_INPUT && !self.validate).then_some(NonZeroUsize::MIN));
        let command = Command {
            settings,
            scramble_handles: self.scramble_handles,
            adopts_thread: !self.is_one_of_many,
            is_timed: self.time_passes,
        };
        let mut clock = Clock::default();
        let (outcome, span) = command.run(|context| steps(context, &mut clock))?;
        let result = outcome?;
        span.map(|span| clock.show(span)).transpose()?;
        Ok(result)
    }

    fn chosen_rules(&self) -> Result<Rules> {
        let mut rules = Rules::default();
        for path in &self.rules {
            let text =
                fs::read_to_string(path).map_err(|why| anyhow!("{}: error: cannot read: {why}", path.display()))?;
            rules = rules.with(&text, &path.to_string_lossy())?;
        }
        Ok(self.disable_rule.iter().try_fold(rules, |rules, name| rules.without(name))?)
    }

    fn functions(&self, module: &Module, names: &[String]) -> Result<Selection> {
        let (defined, mut chosen) = (module.defined_functions(), Vec::new());
        for name in names {
            let found = module.lookup(name).or_else(|| module.lookup(name.strip_prefix('@')?));
            match found.filter(|function| defined.contains(function)) {
                Some(function) => chosen.push(function),
                None if self.is_one_of_many => {}
                None => bail!("error: the module defines no function '{name}'"),
            }
        }
        Ok(Selection::Only(chosen))
    }

    fn run_options(&self, module: &Module) -> Result<RunOptions> {
        let mut options = RunOptions::default();
        (options.rules, options.time_passes, options.statistics) = (self.chosen_rules()?, self.time_passes, self.stats);
        // In a build, most modules have no use for a given rule.
        options.warn_of_idle_rules = !self.is_one_of_many;
        self.dumping.apply(&mut options);
        options.remarks = self.remarks.is_asked();
        options.validate = self.validate.then(ProofOptions::default);
        options.verify_each = self.verify_each;
        options.vectorization.loops = self.vectorize_loops.unwrap_or(true);
        options.vectorization.slp = self.vectorize_slp.unwrap_or(true);
        options.vectorization.width = Some(self.force_vector_width).filter(|&width| width > 0);
        options.vectorization.interleave = Some(self.force_vector_interleave).filter(|&count| count > 0);
        options.bisect_limit = self.opt_bisect_limit.map(|limit| u64::try_from(limit).unwrap_or(u64::MAX));
        options.explain = match &self.explain[..] {
            [] => self.explain_json.as_ref().map(|_| Selection::All),
            names if names.iter().any(String::is_empty) => Some(Selection::All),
            names => Some(self.functions(module, names)?),
        };
        options.html = match (&self.report, &self.report_function[..]) {
            (None, _) => None,
            (_, []) => Some(small_functions(module)),
            (_, names) => Some(self.functions(module, names)?),
        };
        let (title, delay) = if self.validate { ("Proving", Duration::ZERO) } else { ("Optimizing", PATIENCE) };
        options.progress = Bar::on_terminal(title, delay).filter(|_| !self.is_one_of_many).map(Bar::into_listener);
        Ok(options)
    }

    /// Verifies, optimizes and verifies again. Warnings, and what the options ask to see, go to standard error.
    pub fn run(&self, pipeline: &Pipeline, module: &mut Module, clock: &mut Clock) -> Result<()> {
        if !self.disable_verify {
            clock.time("verify input", || module.verify())?;
        }
        let options = self.run_options(module)?;
        // The options take the progress bar with them.
        let outcome = clock.time("all passes", || module.optimize(pipeline, &{ options }));
        if let Some(report) = outcome.as_ref().map_or_else(hone::Error::report, Some) {
            self.show(report)?;
        }
        let report = outcome?;
        if self.validate {
            findings::write_verdicts(&mut io::stderr().lock(), &report)?;
        }
        if !self.disable_verify {
            clock.time("verify output", || module.verify())?;
        }
        Ok(findings::show_warnings(module)?)
    }

    fn show(&self, report: &Report) -> Result<()> {
        let mut out = io::BufWriter::new(io::stderr().lock());
        out.write_all(report.log())?;
        self.remarks.show(report.remarks(), &mut out)?;
        self.graphs.write(report.graphs(), &mut out)?;
        match &self.explain_json {
            Some(path) => {
                let mut lines = Vec::new();
                findings::write_json_lines(&mut lines, report.rewrites())?;
                output::write(path, &[lines])?
            }
            None => report.rewrites().iter().try_for_each(|rewrite| writeln!(out, "{rewrite}"))?,
        }
        if let Some(path) = &self.report {
            output::write(path, &[report.to_html().into_bytes()])?;
        }
        for (pass, event, count) in report.statistics().filter(|_| self.stats) {
            writeln!(out, "{count:9} {pass} - {event}")?;
        }
        if self.stats {
            findings::write_shares(&mut out, report)?;
        }
        if self.time_passes {
            findings::write_times(&mut out, "Seconds in each pass, summed over threads", &report.times())?;
        }
        Ok(out.flush()?)
    }
}

fn power_of_two(text: &str) -> Result<u32> {
    let number: u32 = text.parse()?;
    ensure!(number == 0 || number.is_power_of_two(), "it is no power of two");
    Ok(number)
}

fn small_functions(module: &Module) -> Selection {
    let is_small = |&function: &Global| {
        module.function(function).is_ok_and(|code| code.instructions().len() <= REPORTED_INSTRUCTIONS)
    };
    Selection::Only(module.defined_functions().into_iter().filter(is_small).take(REPORTED_FUNCTIONS).collect())
}
