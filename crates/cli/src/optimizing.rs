//! The options that steer optimizing, which `hone` and the compiler wrappers both take.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, FromArgMatches};
use hone::{Context, Module, Pipeline, Report, RunOptions, Settings};

#[derive(Args, Clone)]
#[command(group(clap::ArgGroup::new("pipeline").args(["passes", "level"])))]
pub struct Optimizing {
    /// The pipeline, such as 'sroa,instcombine' or 'default<O2>'
    #[arg(short, long, alias = "p", value_name = "PIPELINE")]
    pub passes: Option<String>,
    /// Short for -passes='default<O2>' and so on
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub level: Option<String>,
    /// Drop debug info before the passes
    #[arg(long)]
    pub strip_debug: bool,
    /// Verify only what a pass or the bitcode writer relies on
    #[arg(long)]
    pub disable_verify: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Show the time of each pass and of reading, verifying and writing
    #[arg(long)]
    pub time_passes: bool,
    /// Show how often each pass did each thing
    #[arg(long)]
    pub stats: bool,
    /// Show each function after each pass
    #[arg(long)]
    pub print_after_all: bool,
    #[arg(long, hide = true, default_value_t = 0)]
    pub scramble_handles: u64,
}

impl Optimizing {
    /// Parses options that stand alone, with one dash or two. Messages name `source` as the command.
    pub fn from_words(
        source: &'static str,
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Optimizing, clap::Error> {
        let command =
            Optimizing::augment_args(clap::Command::new(source).no_binary_name(true).args_override_self(true));
        Optimizing::from_arg_matches(&command.try_get_matches_from(crate::with_clap_dashes(words))?)
    }

    pub fn names_pipeline(&self) -> bool {
        self.passes.is_some() || self.level.is_some()
    }

    pub fn pipeline(&self) -> Result<Pipeline, hone::Error> {
        let passes = self.level.as_ref().map(|level| format!("default<O{level}>")).or_else(|| self.passes.clone());
        let stripping = self.strip_debug.then(|| "strip-debug".to_owned());
        stripping.into_iter().chain(passes.filter(|passes| !passes.is_empty())).collect::<Vec<_>>().join(",").parse()
    }

    pub fn context(&self) -> Result<Context, hone::Error> {
        let mut settings = Settings::default();
        (settings.threads, settings.scramble_handles) = (self.threads, self.scramble_handles);
        Context::new(settings)
    }

    /// Verifies, optimizes and verifies again. Warnings, and what the options ask to see, go to standard error.
    pub fn run(&self, module: &mut Module, clock: &mut Clock) -> Result<()> {
        let (pipeline, mut options) = (self.pipeline()?, RunOptions::default());
        (options.time_passes, options.statistics) = (self.time_passes, self.stats);
        options.print_after_all = self.print_after_all;
        if !self.disable_verify {
            clock.time("verify input", || module.verify())?;
        }
        let report = clock.time("all passes", || module.optimize(&pipeline, &options))?;
        show_report(&report)?;
        if !self.disable_verify {
            clock.time("verify output", || module.verify())?;
        }
        Ok(module.take_warnings().iter().try_for_each(|warning| writeln!(io::stderr(), "hone: {warning}"))?)
    }
}

/// The wall time of the steps around the passes.
#[derive(Default)]
pub struct Clock(Vec<(&'static str, Duration)>);

impl Clock {
    pub fn time<T>(&mut self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0.push((step, start.elapsed()));
        result
    }

    pub fn show(&self) -> io::Result<()> {
        show_times("Seconds of wall time", &self.0)
    }
}

fn show_report(report: &Report) -> io::Result<()> {
    io::stderr().write_all(&report.dumps)?;
    for ((pass, event), count) in &report.statistics {
        writeln!(io::stderr(), "{count:9} {pass} - {event}")?;
    }
    let mut passes: Vec<(&str, Duration)> = report.times.iter().map(|(&pass, &time)| (pass, time)).collect();
    passes.sort_by_key(|pass| std::cmp::Reverse(pass.1));
    show_times("Seconds in each pass, summed over threads", &passes)
}

fn show_times(title: &str, rows: &[(&str, Duration)]) -> io::Result<()> {
    let mut out = io::stderr().lock();
    if !rows.is_empty() {
        writeln!(out, "{title}:")?;
    }
    rows.iter().try_for_each(|(name, time)| writeln!(out, "{:9.4} {name}", time.as_secs_f64()))
}
