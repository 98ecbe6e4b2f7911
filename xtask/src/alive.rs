//! Compares `hone-prove ir` with Alive2's `alive-tv`, on what `opt-22` makes of some tests and on spoiled copies.

use crate::folds::build_tools;
use crate::process::capture;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use wait4::Wait4;

/// After so many times its CPU limit on the clock, a tool is stopped.
const PATIENCE: f64 = 10.0;

/// An operation, and a flag that it may not deserve.
const FLAGS: [(&str, &str); 9] = [
    ("add", "nuw"),
    ("add", "nsw"),
    ("sub", "nsw"),
    ("mul", "nuw"),
    ("shl", "nuw"),
    ("lshr", "exact"),
    ("or", "disjoint"),
    ("zext", "nneg"),
    ("icmp", "samesign"),
];

#[derive(clap::Args)]
pub struct Options {
    /// The path of alive-tv
    alive_tv: PathBuf,
    /// Files of IR to draw functions from, such as LLVM's tests of instcombine
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How many pairs of functions
    #[arg(long, value_name = "N", default_value_t = 2000)]
    pairs: usize,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The CPU time that each tool gets for a pair
    #[arg(long, value_name = "SECONDS", default_value_t = 0.5)]
    seconds: f64,
    /// A folder with hone-prove (default: a debug build)
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Proved,
    Wrong,
    Open,
}

/// Each function of the files whose name needs no quotes.
fn functions(files: &[PathBuf]) -> Result<Vec<(&Path, String)>> {
    let mut functions = Vec::new();
    for file in files {
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let names = text.lines().filter_map(|line| line.strip_prefix("define ")?.split_once('@')?.1.split('(').next());
        functions.extend(names.filter(|name| !name.starts_with('"')).map(|name| (file.as_path(), name.to_owned())));
    }
    Ok(functions)
}

fn code(module: &str) -> Vec<&str> {
    module.lines().filter(|line| line.starts_with("  ")).collect()
}

/// Writes a function to `before`, and gives what `opt-22` makes of it. `None` if it is refused, loops or stays the same.
fn optimized(file: &Path, name: &str, before: &Path) -> Result<Option<String>> {
    let mut extract = Command::new("llvm-extract-22");
    extract.arg("-S").arg(format!("--func={name}")).arg(file).arg("-o").arg(before);
    if !extract.stderr(Stdio::null()).status().context("cannot run llvm-extract-22")?.success() {
        return Ok(None);
    }
    let mut opt = Command::new("opt-22");
    opt.args(["-S", "-passes=print<cycles>,instcombine<no-verify-fixpoint>"]).arg(before);
    let output = opt.output().context("cannot run opt-22")?;
    let (after, has_loop) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?.contains("depth="));
    Ok((output.status.success() && !has_loop && code(&after) != code(&fs::read_to_string(before)?)).then_some(after))
}

/// The module with one more flag or one changed constant.
fn spoiled(module: &str, rng: &mut Rng) -> Option<String> {
    let mut edits = Vec::new();
    for line in code(module) {
        for (op, flag) in FLAGS.iter().filter(|(op, flag)| line.contains(&format!("= {op} ")) && !line.contains(flag)) {
            edits.push((line, line.replacen(&format!("= {op} "), &format!("= {op} {flag} "), 1)));
        }
        let last = line.rsplit_once(' ').and_then(|(start, last)| Some((start, last.parse::<i64>().ok()?)));
        if let Some((start, number)) = last.filter(|_| !line.contains("value ") && !line.contains("align ")) {
            edits.push((line, format!("{start} {}", number ^ 1)));
        }
    }
    rng.choice(edits).map(|(old, new)| module.replacen(&format!("{old}\n"), &format!("{new}\n"), 1))
}

/// What a tool prints, if it keeps to its time.
fn answer(tool: &Path, args: &[&str], files: &[PathBuf; 2], seconds: f64) -> Result<String> {
    let log = files[0].with_file_name("answer");
    let mut command = Command::new("timeout");
    command.arg((PATIENCE * seconds).to_string()).arg(tool).args(args).args(files);
    let usage = command.stdout(File::create(&log)?).stderr(Stdio::null()).spawn()?.wait4()?.rusage;
    let is_in_time = (usage.utime + usage.stime).as_secs_f64() <= seconds;
    Ok(if is_in_time { String::from_utf8_lossy(&fs::read(log)?).into_owned() } else { String::new() })
}

fn verdict(answer: &str, proved: &str, wrong: &str) -> Verdict {
    match (answer.contains(proved), answer.contains(wrong)) {
        (_, true) => Verdict::Wrong,
        (true, _) => Verdict::Proved,
        _ => Verdict::Open,
    }
}

pub fn compare(options: &Options) -> Result<()> {
    capture(Command::new(&options.alive_tv).arg("--version"))?;
    let prover = options.tools.clone().map_or_else(build_tools, Ok)?.join("hone-prove");
    let (folder, mut rng) = (tempfile::tempdir()?, Rng::with_seed(options.seed));
    let files = ["before.ll", "after.ll"].map(|name| folder.path().join(name));
    let mut candidates = functions(&options.files)?;
    rng.shuffle(&mut candidates);
    let (mut counts, mut pairs, mut spoiled_pairs) = (BTreeMap::<[Verdict; 2], usize>::new(), 0, 0);
    for (file, name) in candidates {
        let Some(after) = optimized(file, &name, &files[0])? else { continue };
        let changed = spoiled(&after, &mut rng).filter(|_| rng.bool());
        spoiled_pairs += usize::from(changed.is_some());
        fs::write(&files[1], changed.unwrap_or(after))?;
        let theirs = answer(&options.alive_tv, &[], &files, options.seconds)?;
        let ours = answer(&prover, &["ir", "--steps=4000000000"], &files, options.seconds)?;
        let theirs = verdict(&theirs, " 1 correct transformations", " 1 incorrect transformations");
        let ours = verdict(&ours, ": proved\n", ": wrong:");
        if theirs != ours && theirs != Verdict::Open && ours != Verdict::Open {
            println!("{} @{name}: {theirs:?} by alive-tv, {ours:?} here", file.display());
        }
        *counts.entry([theirs, ours]).or_default() += 1;
        pairs += 1;
        if pairs == options.pairs {
            break;
        }
    }
    let count = |theirs: Verdict, ours: Verdict| counts.get(&[theirs, ours]).copied().unwrap_or(0);
    ensure!(counts.keys().any(|key| key[0] != Verdict::Open), "alive-tv decided none of {pairs} pairs");
    println!("{pairs} pairs, {spoiled_pairs} of them spoiled\n");
    println!("| `alive-tv` | Proved here | Wrong here | Not proved here |\n|---|---|---|---|");
    for (theirs, title) in [(Verdict::Proved, "Proved"), (Verdict::Wrong, "Wrong"), (Verdict::Open, "Not proved")] {
        let [proved, wrong, open] = [Verdict::Proved, Verdict::Wrong, Verdict::Open].map(|ours| count(theirs, ours));
        println!("| {title} | {proved} | {wrong} | {open} |");
    }
    Ok(())
}
