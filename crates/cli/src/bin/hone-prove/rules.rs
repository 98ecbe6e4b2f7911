//! `hone-prove rules`: proves peephole rules with z3.

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use hone_cli::Bar;
use hone_prove::{Effort, Entry, Ledger, Solvers, Verdict};
use hone_rules::Definition;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

#[derive(Args)]
pub struct Rules {
    /// Rules files; without any, the built-in rules
    files: Vec<PathBuf>,
    /// Proves only the rules of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Leaves out the optional proofs at 16, 32 and 64 bits
    #[arg(long)]
    quick: bool,
    /// Brings the ledger beside each file (NAME.proofs) up to date, proving only what it lacks
    #[arg(long, requires = "files", conflicts_with = "only")]
    record: bool,
    /// The solver's limit for each required query; its steps do not depend on the machine
    #[arg(long, value_name = "N", default_value_t = Effort::default().required, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Lists the rules that are proved, too
    #[arg(short, long)]
    verbose: bool,
}

struct RulesFile {
    path: PathBuf,
    definitions: Vec<Definition>,
}

impl RulesFile {
    fn compile(path: &Path, text: &str) -> Result<Self> {
        let definitions =
            hone_rules::compile(text).map_err(|error| anyhow!(Located(error.render(&path.to_string_lossy(), text))))?;
        Ok(Self { path: path.to_owned(), definitions })
    }

    fn ledger_path(&self) -> PathBuf {
        self.path.with_extension("proofs")
    }

    fn read_ledger(&self) -> Result<Ledger> {
        let path = self.ledger_path();
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Ledger::default()),
            read => Ledger::parse(&read.with_context(|| format!("cannot read {}", path.display()))?)
                .map_err(|line| anyhow!("{}:{line}: this is no line of a ledger", path.display())),
        }
    }

    fn write_ledger(&self, verdicts: &[Verdict]) -> Result<()> {
        let entries = self.definitions.iter().zip(verdicts);
        let entries = entries.filter_map(|(rule, verdict)| Some((rule.name.clone(), Entry::new(rule, verdict)?)));
        let path = self.ledger_path();
        fs::write(&path, Ledger(entries.collect()).to_string())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// A message that begins with its own place.
#[derive(Debug)]
pub struct Located(String);

impl std::fmt::Display for Located {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Rules {
    fn load(&self) -> Result<Vec<RulesFile>> {
        let read = |path: &PathBuf| {
            RulesFile::compile(
                path,
                &fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?,
            )
        };
        let built_in = hone_simplify::RULE_FILES.iter().map(|(name, text)| RulesFile::compile(Path::new(name), text));
        let mut files: Vec<RulesFile> = if self.files.is_empty() {
            built_in.collect::<Result<_>>()?
        } else {
            self.files.iter().map(read).collect::<Result<_>>()?
        };
        let exists = |name: &String| files.iter().flat_map(|file| &file.definitions).any(|rule| rule.name == *name);
        if let Some(name) = self.only.iter().find(|name| !exists(name)) {
            bail!("there is no rule named {name}");
        }
        for file in files.iter_mut().filter(|_| !self.only.is_empty()) {
            file.definitions.retain(|rule| self.only.contains(&rule.name));
        }
        Ok(files)
    }

    fn decide(&self, file: &RulesFile, solvers: &Solvers) -> Result<Vec<Verdict>> {
        let effort = Effort { required: self.steps, wide: if self.quick { 0 } else { Effort::default().wide } };
        let ledger = if self.record { file.read_ledger()? } else { Ledger::default() };
        let verdicts = file.definitions.par_iter().with_max_len(1).map(|rule| {
            if let Some(Entry { width: Some(width), .. }) = ledger.current(rule) {
                // A ledger says nothing of samples.
                let failure = solvers.with(|solver| hone_prove::try_samples(solver, rule))?;
                return Ok(failure.unwrap_or(Verdict::Proved { width }));
            }
            Ok(solvers.with(|solver| hone_prove::prove(solver, rule, effort))?)
        });
        let (bar, done) = (Bar::on_terminal("Proving", Duration::ZERO), AtomicUsize::new(0));
        let share = || (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / file.definitions.len() as f64;
        verdicts.inspect(|_| bar.iter().for_each(|bar| bar.show(share()))).collect()
    }

    pub fn run(&self) -> Result<ExitCode> {
        let (solvers, mut out) = (Solvers::default(), io::stdout());
        let [mut proved, mut trusted, mut refuted, mut not_proved] = [0; 4];
        let mut reach = BTreeMap::<u32, usize>::new();
        for file in self.load()? {
            let verdicts = self.decide(&file, &solvers)?;
            if self.record {
                file.write_ledger(&verdicts)?;
            }
            for (rule, verdict) in file.definitions.iter().zip(&verdicts) {
                let (count, words) = match verdict {
                    Verdict::Proved { width } => (&mut proved, format!("is proved up to {width} bits")),
                    Verdict::Trusted(reason) => (&mut trusted, format!("is trusted: {reason}")),
                    Verdict::Refuted(words) => {
                        (&mut refuted, format!("is refuted:\n  {}", words.replace('\n', "\n  ")))
                    }
                    Verdict::NotProved(reason) => (&mut not_proved, format!("is not proved: {reason}")),
                };
                *count += 1;
                if let Verdict::Proved { width } = verdict {
                    *reach.entry(*width).or_default() += 1;
                }
                if self.verbose || !matches!(verdict, Verdict::Proved { .. }) {
                    writeln!(out, "{}:{}: {} {words}", file.path.display(), rule.line, rule.name)?;
                }
            }
        }
        writeln!(out, "{proved} proved, {trusted} trusted, {refuted} refuted, {not_proved} not proved")?;
        if !reach.is_empty() {
            let counts: Vec<String> =
                reach.iter().rev().map(|(width, count)| format!("{count} to {width} bits")).collect();
            let widest = hone_rules::MAX_WIDTH;
            writeln!(out, "Proofs: {}. Other widths, up to {widest} bits, were tried on samples.", counts.join(", "))?;
        }
        Ok(crate::status(refuted, not_proved))
    }
}
