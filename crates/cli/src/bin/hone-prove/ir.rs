//! `hone-prove ir`: translation validation.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hone::{Context, Module, ProofOptions, ReadOptions, Settings, Validation};
use hone_cli::Bar;

#[derive(clap::Args)]
pub struct Ir {
    /// The source, as text or bitcode
    before: PathBuf,
    /// What an optimizer made of it
    after: PathBuf,
    /// How many times in all a run may go back to the start of a loop
    #[arg(long, value_name = "N", default_value_t = ProofOptions::default().iterations, value_parser = clap::value_parser!(u32).range(..=1000))]
    iterations: u32,
    /// The solver's limit for each query; its steps do not depend on the machine
    #[arg(long, value_name = "N", default_value_t = ProofOptions::default().steps, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

pub fn read(context: &Context, path: &Path) -> Result<Module> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(context.read(&bytes, &path.to_string_lossy(), &ReadOptions::default())?)
}

impl Ir {
    pub fn run(&self) -> Result<ExitCode> {
        let (context, mut options) = (Context::new(Settings::default())?, ProofOptions::default());
        (options.iterations, options.steps) = (self.iterations, self.steps);
        options.progress = Bar::on_terminal("Proving", Duration::ZERO).map(Bar::into_listener);
        let verdicts = read(&context, &self.after)?.prove_refines(&mut read(&context, &self.before)?, &options)?;
        drop(options.progress);
        ensure!(!verdicts.is_empty(), "the two modules define no function of the same name");
        let mut out = io::stdout().lock();
        let [mut proved, mut bounded, mut wrong, mut not_proved] = [0; 4];
        for (name, verdict) in &verdicts {
            writeln!(out, "@{name}: {verdict}")?;
            match verdict {
                Validation::Proved => proved += 1,
                Validation::ProvedToIterations(_) => bounded += 1,
                Validation::Wrong(_) => wrong += 1,
                _ => not_proved += 1,
            }
        }
        writeln!(out, "{proved} proved, {bounded} proved to the bound, {wrong} wrong, {not_proved} not proved")?;
        Ok(crate::status(wrong, not_proved))
    }
}
