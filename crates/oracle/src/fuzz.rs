//! The long search for miscompiles.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use hone_oracle::{
    Runner, Tally, Target, Tool, Trial, Verdict, generate, limited, pipe, random_pipeline, vectorizing_pipeline,
};

const CSMITH_HEADERS: &str = "-I/usr/include/csmith";

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 10)]
    minutes: u64,
    /// The first seed (default: from the clock)
    #[arg(long)]
    seed: Option<u64>,
    /// How many in a hundred seconds go to csmith's programs
    #[arg(long, default_value_t = 35, value_parser = clap::value_parser!(u32).range(0..=100))]
    csmith_share: u32,
    /// How many in a hundred seconds go to the vectorizers' kernels, before any go to csmith's programs
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(0..=100))]
    kernel_share: u32,
    /// Try only this pipeline, and not on csmith's programs
    #[arg(long)]
    passes: Option<String>,
    /// Where to leave a reduced failure
    #[arg(long, default_value = "target/fuzz")]
    findings: PathBuf,
}

/// A module and the passes to try on it.
struct Case<'a> {
    seed: u64,
    source: Vec<u8>,
    passes: String,
    judge: Judge<'a>,
}

enum Judge<'a> {
    Interpreter,
    /// The module is a program, which must print this.
    Checksum(Vec<u8>),
    Kernels(Trial, &'a Runner, &'a Mutex<Tally>),
}

/// What goes wrong, by the interpreter's judgement.
pub fn fault(tool: &Tool, passes: &str, source: &[u8], runs: u32) -> Option<String> {
    match crate::judge(tool, passes, source, runs) {
        Err(error) => Some(format!("{error:#}")),
        Ok(comparisons) => comparisons.into_iter().find_map(|comparison| match comparison.verdict {
            Verdict::Wrong(how) => Some(format!("@{} {how}", comparison.function)),
            _ => None,
        }),
    }
}

/// What a module prints when it is compiled with no further pass.
fn execute(module: &[u8], seconds: u32) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("program");
    pipe(Command::new("clang-22").args(["-O0", "-w", "-fuse-ld=lld", "-x", "ir", "-", "-o"]).arg(&program), module)?;
    pipe(&mut limited(seconds, program), &[])
}

impl Case<'_> {
    fn fault(&self, tool: &Tool, passes: &str, source: &[u8], runs: u32) -> Option<String> {
        let outcome = match &self.judge {
            Judge::Interpreter => return fault(tool, passes, source, runs),
            Judge::Checksum(checksum) => tool.optimize(passes, source).and_then(|result| {
                let printed = execute(&result, 20)?;
                ensure!(printed == *checksum, "it prints {}", printed.escape_ascii());
                Ok(())
            }),
            Judge::Kernels(trial, runner, total) => tool.optimize(passes, source).and_then(|result| {
                let tally = trial.judge(&result, Some(runner))?;
                *total.lock().expect("adding does not panic") += tally;
                Ok(())
            }),
        };
        outcome.err().map(|error| format!("{error:#}"))
    }

    /// Names the first pass at fault, and leaves its input, reduced if the interpreter sees the fault too.
    fn explain(&self, tool: &Tool, folder: &Path, runs: u32) -> Result<()> {
        let (mut input, mut culprit) = (self.source.clone(), None);
        for pass in tool.expand(&self.passes)? {
            if self.fault(tool, &pass, &input, runs).is_some() {
                culprit = Some(pass);
                break;
            }
            input = tool.optimize(&pass, &input)?;
        }
        let (pass, input) = culprit.map_or((self.passes.clone(), self.source.clone()), |pass| (pass, input));
        fs::create_dir_all(folder)?;
        let file = folder.join(format!("{}.ll", self.seed));
        fs::write(&file, &input)?;
        println!(
            "seed {}: `{pass}` is at fault: {}",
            self.seed,
            self.fault(tool, &pass, &input, runs).unwrap_or_default()
        );
        // A kernel is small as it is, and its calls would not fit a reduced one.
        if !matches!(self.judge, Judge::Kernels(..)) && fault(tool, &pass, &input, runs).is_some() {
            let mut reduce = Command::new("llvm-reduce-22");
            reduce
                .arg("--test")
                .arg(std::env::current_exe()?)
                .args(["--test-arg=--hone", "--test-arg"])
                .arg(&tool.path);
            reduce.args(["--test-arg=fails", "--test-arg", &pass, "--max-pass-iterations=2", "--in-place"]).arg(&file);
            pipe(&mut reduce, &[]).context("llvm-reduce-22")?;
        }
        println!("its input is in {}", file.display());
        Ok(())
    }
}

/// `None` for a program that takes too long.
fn csmith_case(seed: u64) -> Result<Option<Case<'static>>> {
    // csmith leaves a file where it runs.
    let folder = tempfile::tempdir()?;
    let mut csmith = Command::new("csmith");
    let program = pipe(csmith.current_dir(&folder).args(["--max-funcs", "5", "--seed", &seed.to_string()]), &[]);
    let mut clang = Command::new("clang-22");
    clang.args(["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", CSMITH_HEADERS, "-xc", "-", "-o-"]);
    let source = pipe(&mut clang, &program.context("csmith")?).context("clang-22")?;
    let passes = "default<O2>".into();
    Ok(execute(&source, 1).ok().map(|checksum| Case { seed, source, passes, judge: Judge::Checksum(checksum) }))
}

pub fn fuzz(tool: &Tool, options: &Options, runs: u32) -> Result<ExitCode> {
    let first = options.seed.unwrap_or(SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    let (passes, next, start) = (tool.passes()?, AtomicU64::new(first), Instant::now());
    let [modules, programs, faults] = [(); 3].map(|()| AtomicU64::new(0));
    let (runner, tally) = (Runner::new()?, Mutex::default());
    let work = || {
        let (mut in_kernels, mut in_csmith) = (Duration::ZERO, Duration::ZERO);
        while start.elapsed().as_secs() < 60 * options.minutes && faults.load(Relaxed) == 0 {
            let (seed, now) = (next.fetch_add(1, Relaxed), Instant::now());
            let is_due = |spent: Duration, share: u32| spent * 100 < start.elapsed() * share;
            let (case, spent) = if is_due(in_kernels, options.kernel_share) {
                let trial = Trial::new(seed, Target::of_seed(seed))?;
                let passes = options.passes.clone().unwrap_or_else(|| vectorizing_pipeline(seed));
                let source = trial.source.clone().into();
                let judge = Judge::Kernels(trial, &runner, &tally);
                (Some(Case { seed, source, passes, judge }), Some(&mut in_kernels))
            } else if options.passes.is_none() && is_due(in_csmith, options.csmith_share) {
                let case = csmith_case(seed)?;
                programs.fetch_add(case.is_some().into(), Relaxed);
                (case, Some(&mut in_csmith))
            } else {
                modules.fetch_add(1, Relaxed);
                let passes = options.passes.clone().unwrap_or_else(|| random_pipeline(seed, &passes));
                (Some(Case { seed, source: generate(seed).into(), passes, judge: Judge::Interpreter }), None)
            };
            if let Some(case) = case.filter(|case| case.fault(tool, &case.passes, &case.source, runs).is_some()) {
                faults.fetch_add(1, Relaxed);
                case.explain(tool, &options.findings, runs)?;
            }
            if let Some(spent) = spent {
                *spent += now.elapsed();
            }
        }
        anyhow::Ok(())
    };
    rayon::broadcast(|_| work()).into_iter().collect::<Result<()>>()?;
    let [modules, programs, faults] = [modules, programs, faults].map(AtomicU64::into_inner);
    println!("{}", tally.into_inner()?);
    println!("from seed {first}: {modules} generated modules, {programs} csmith programs, {faults} faults");
    Ok(ExitCode::from(u8::from(faults > 0)))
}
