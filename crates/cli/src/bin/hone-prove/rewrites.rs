//! `hone-prove rewrites`: proves each rewrite that the peephole passes make.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use hone::unstable::{Census, Counts, Open, Tally};
use hone::{Context, Pipeline, Rules, RunOptions, Settings};
use hone_prove::{Outcome, ProofLimits, Shapes};

const COLUMNS: [(Outcome, &str); 6] = [
    (Outcome::Proved, "proved"),
    (Outcome::ProvedGivenFacts, "by facts"),
    (Outcome::Bounded, "bounded"),
    (Outcome::Undecided, "undecided"),
    (Outcome::Suspect, "suspect"),
    (Outcome::Refuted, "refuted"),
];

/// How often a run may go back to the start of a loop that a rewrite spans.
const ITERATIONS: u32 = 2;

/// How many of the reasons for "undecided" are listed.
const COMMONEST_REASONS: usize = 10;

#[derive(clap::Args)]
pub struct Rewrites {
    /// Modules, as text or bitcode
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The pipeline that is run on them
    #[arg(long, value_name = "PIPELINE", default_value = "default<O2>")]
    passes: String,
    /// Adds peephole rules, whose rewrites are then proved too
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Looks only at the rewrites of the folds or added rules of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Looks only at a random sample of one rewrite in N
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    sample: u64,
    /// Picks the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The solver's limit for each query; its steps do not depend on the machine
    #[arg(long, value_name = "N", default_value_t = 2_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Keeps the verdict on each shape in this file, for later runs of the same release
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
    /// Writes each shape that is not proved to this folder, as two files for `hone-prove ir`
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// How many solvers run at once (default: one for each core)
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

fn count(tally: &Tally, outcomes: impl Fn(Outcome) -> bool) -> u64 {
    tally.outcomes.iter().filter(|entry| outcomes(*entry.0)).map(|entry| entry.1).sum()
}

fn total(counts: &Counts, outcomes: impl Fn(Outcome) -> bool) -> u64 {
    counts.folds.values().map(|tally| count(tally, &outcomes)).sum()
}

fn open_cases(counts: &Counts) -> impl Iterator<Item = (&str, &Open)> {
    counts.folds.iter().flat_map(|(fold, tally)| tally.open.values().map(move |open| (fold.as_str(), open)))
}

fn write(path: &Path, text: &str) -> Result<()> {
    hone_cli::output::write(path, &[text.as_bytes().to_vec()])
}

impl Rewrites {
    pub fn run(&self) -> Result<ExitCode> {
        let (pipeline, mut options): (Pipeline, _) = (self.passes.parse()?, RunOptions::default());
        let census = Arc::new(Census::new(self.shapes()?, self.sample, self.seed, self.only.clone()));
        (options.census, options.rules) = (Some(census.clone()), self.rules()?);
        for path in &self.files {
            let mut settings = Settings::default();
            settings.threads = self.threads;
            crate::ir::read(&Context::new(settings)?, path)?.optimize(&pipeline, &options)?;
            self.cache.iter().try_for_each(|cache| write(cache, &census.shapes.save()))?;
        }
        let counts = census.counts();
        ensure!(counts.by_proved_rules > 0 || !counts.folds.is_empty(), "no peephole rewrite was seen");
        self.keep.iter().try_for_each(|folder| keep(folder, &counts))?;
        let out = &mut io::stdout().lock();
        write_table(out, &counts)?;
        write_open_cases(out, &counts)?;
        write_shares(out, &counts)?;
        let refuted = total(&counts, |outcome| outcome == Outcome::Refuted);
        let open = total(&counts, |outcome| outcome > Outcome::Bounded);
        Ok(crate::status(refuted as usize, open as usize))
    }

    fn rules(&self) -> Result<Rules> {
        self.rules.iter().try_fold(Rules::default(), |rules, path| {
            let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(rules.with(&text, &path.to_string_lossy())?)
        })
    }

    fn shapes(&self) -> Result<Shapes> {
        let shapes = Shapes::new(ProofLimits { steps: self.steps, iterations: ITERATIONS });
        if let Some(path) = self.cache.as_ref().filter(|path| path.exists()) {
            let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            shapes.load(&text).map_err(|line| anyhow!("{}:{line}: this is no line of a cache", path.display()))?;
        }
        Ok(shapes)
    }
}

fn keep(folder: &Path, counts: &Counts) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for (fold, Open { judgement, function, count }) in open_cases(counts) {
        let Some(shape) = &judgement.shape else { continue };
        let reason = judgement.reason.replace('\n', "; ");
        let heading = format!("; {:?} {count} times, first in {function}: {reason}\n", judgement.outcome);
        for side in ["before", "after"] {
            let text = heading.clone() + &shape.text.replace(&format!("@{side}("), "@cut(");
            write(&folder.join(format!("{fold}-{:016x}.{side}.ll", shape.hash)), &text)?;
        }
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, counts: &Counts) -> io::Result<()> {
    let titles = COLUMNS.map(|column| format!("{:>10}", column.1)).concat();
    writeln!(out, "{:32}{:>10}{:>10}{titles}", "fold", "rewrites", "shapes")?;
    let mut rows: Vec<(&String, &Tally)> = counts.folds.iter().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(count(row.1, |_| true)));
    for (fold, tally) in rows {
        let cells = COLUMNS.map(|column| format!("{:10}", count(tally, |outcome| outcome == column.0))).concat();
        writeln!(out, "{fold:32}{:10}{:10}{cells}", count(tally, |_| true), tally.shapes.len())?;
    }
    writeln!(out)
}

fn write_open_cases(out: &mut dyn Write, counts: &Counts) -> io::Result<()> {
    let mut reasons = BTreeMap::<&str, u64>::new();
    for (fold, Open { judgement, function, count }) in open_cases(counts) {
        let words = judgement.reason.replace('\n', "\n  ");
        match judgement.outcome {
            Outcome::Refuted => writeln!(out, "{function}: {fold}: refuted:\n  {words}")?,
            Outcome::Suspect => writeln!(out, "{function}: {fold}: suspect")?,
            Outcome::Undecided => *reasons.entry(&judgement.reason).or_default() += count,
            _ => {}
        }
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.1));
    reasons
        .iter()
        .take(COMMONEST_REASONS)
        .try_for_each(|(reason, count)| writeln!(out, "{count:9} undecided: {reason}"))
}

fn write_shares(out: &mut dyn Write, counts: &Counts) -> io::Result<()> {
    let all = counts.by_proved_rules + total(counts, |_| true);
    let share = |count: u64| format!("{count} ({:.1}%)", 100.0 * count as f64 / all as f64);
    let by_outcome = COLUMNS.map(|(wanted, title)| format!("{} {title}", share(total(counts, |it| it == wanted))));
    writeln!(out, "{all} rewrites: {} by proved rules, {}", share(counts.by_proved_rules), by_outcome.join(", "))
}
