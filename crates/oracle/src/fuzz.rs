//! The long search for miscompiles.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use hone_oracle::{Verdict, generate, random_pipeline};

use crate::tool::{Tool, limited, pipe};

const CSMITH_HEADERS: &str = "-I/usr/include/csmith";

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 10)]
    minutes: u64,
    /// The first seed (default: from the clock)
    #[arg(long)]
    seed: Option<u64>,
    /// How many in a hundred seconds go to csmith's programs
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(0..=100))]
    csmith_share: u32,
    /// Try only this pipeline, and only on generated modules
    #[arg(long)]
    passes: Option<String>,
    /// Where to leave a reduced failure
    #[arg(long, default_value = "target/fuzz")]
    findings: PathBuf,
}

/// A module and the passes to try on it.
struct Case {
    seed: u64,
    source: Vec<u8>,
    passes: String,
    /// What the module must print, if it is a program.
    checksum: Option<Vec<u8>>,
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

impl Case {
    fn fault(&self, tool: &Tool, passes: &str, source: &[u8], runs: u32) -> Option<String> {
        let Some(checksum) = &self.checksum else { return fault(tool, passes, source, runs) };
        match tool.optimize(passes, source).and_then(|result| execute(&result, 20)) {
            Ok(printed) => (printed != *checksum).then(|| format!("it prints {}", printed.escape_ascii())),
            Err(error) => Some(format!("{error:#}")),
        }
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
        if fault(tool, &pass, &input, runs).is_some() {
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
fn csmith_case(seed: u64) -> Result<Option<Case>> {
    // csmith leaves a file where it runs.
    let folder = tempfile::tempdir()?;
    let mut csmith = Command::new("csmith");
    let program = pipe(csmith.current_dir(&folder).args(["--max-funcs", "5", "--seed", &seed.to_string()]), &[]);
    let mut clang = Command::new("clang-22");
    clang.args(["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", CSMITH_HEADERS, "-xc", "-", "-o-"]);
    let source = pipe(&mut clang, &program.context("csmith")?).context("clang-22")?;
    let passes = "default<O2>".into();
    Ok(execute(&source, 1).ok().map(|checksum| Case { seed, source, passes, checksum: Some(checksum) }))
}

pub fn fuzz(tool: &Tool, options: &Options, runs: u32) -> Result<ExitCode> {
    let first = options.seed.unwrap_or(SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    let (passes, next, start) = (tool.passes()?, AtomicU64::new(first), Instant::now());
    let [modules, programs, faults] = [(); 3].map(|()| AtomicU64::new(0));
    let work = || {
        let mut in_csmith = Duration::ZERO;
        while start.elapsed().as_secs() < 60 * options.minutes && faults.load(Relaxed) == 0 {
            let (seed, now) = (next.fetch_add(1, Relaxed), Instant::now());
            let is_program = options.passes.is_none() && in_csmith * 100 < start.elapsed() * options.csmith_share;
            let pipeline = || options.passes.clone().unwrap_or_else(|| random_pipeline(seed, &passes));
            let generated = || Case { seed, source: generate(seed).into(), passes: pipeline(), checksum: None };
            if let Some(case) = if is_program { csmith_case(seed)? } else { Some(generated()) } {
                if is_program { &programs } else { &modules }.fetch_add(1, Relaxed);
                if case.fault(tool, &case.passes, &case.source, runs).is_some() {
                    faults.fetch_add(1, Relaxed);
                    case.explain(tool, &options.findings, runs)?;
                }
            }
            in_csmith += if is_program { now.elapsed() } else { Duration::ZERO };
        }
        anyhow::Ok(())
    };
    rayon::broadcast(|_| work()).into_iter().collect::<Result<()>>()?;
    let [modules, programs, faults] = [modules, programs, faults].map(AtomicU64::into_inner);
    println!("from seed {first}: {modules} generated modules, {programs} csmith programs, {faults} faults");
    Ok(ExitCode::from(u8::from(faults > 0)))
}
