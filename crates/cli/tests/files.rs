//! Runs the file tests, `tests/PASS/NAME.ll`.
//!
//! A test starts with `; RUN:` and the options that choose and steer passes. Its `; CHECK:` lines hold the whole expected
//! output, and the expectation of each function stands before it. `HONE_BLESS=1` rewrites them. The interpreter, or else
//! the solver, must decide that each changed function refines its source, unless a line `; UNJUDGED @f @g: WHY` excuses
//! it. With `HONE_NO_SOLVER=1`, a test that passes up to where it needs the solver is reported as ignored.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use hone::{Context, ProofOptions, ReadOptions, Settings, Validation};
use hone_cli::Optimizing;
use hone_oracle::Verdict;
use libtest_mimic::{Arguments, Completion, Trial};

const CHECK: &str = "; CHECK:";
const UNJUDGED: &str = "; UNJUDGED ";

fn hone(arguments: &str, input: &str) -> Result<String, String> {
    let words = arguments.split_whitespace().map(|word| word.replace('\'', ""));
    let options = Optimizing::from_words("RUN", words.chain(["--threads=1".into()])).map_err(|why| why.to_string())?;
    let text = options.in_context(input.len(), |context, clock| {
        let mut module = context.read(input.as_bytes(), "test", &ReadOptions::default())?;
        options.run(&options.pipeline()?, &mut module, clock)?;
        Ok(module.to_string())
    });
    text.map_err(|why| why.to_string())
}

fn defined_name(line: &str) -> Option<&str> {
    line.strip_prefix("define ")?.split_once('@')?.1.split('(').next()
}

/// The source with expectations that say what `output` says.
fn with_expectations(source: &str, output: &str) -> String {
    let is_noise = |line: &&str| {
        line.is_empty() || [";", "source_filename", "target ", "declare "].iter().any(|start| line.starts_with(start))
    };
    let (mut sections, mut current) = (Vec::new(), None);
    for line in output.lines().filter(|line| !is_noise(line)) {
        current = defined_name(line).or(current);
        sections.push((current, format!("{CHECK} {}\n", line.split("; preds").next().unwrap().trim_end())));
        current = current.filter(|_| line != "}");
    }
    let mut text = String::new();
    for line in source.lines().filter(|line| !line.starts_with(CHECK)) {
        if let Some(name) = defined_name(line) {
            text.extend(sections.extract_if(.., |section| section.0 == Some(name)).map(|section| section.1));
        }
        text += &format!("{line}\n");
    }
    let separator = if sections.is_empty() { "\n" } else { "\n\n" };
    text.trim_end().to_owned() + separator + &sections.into_iter().map(|section| section.1).collect::<String>()
}

/// Whether a test says why no judge can decide the function.
fn is_excused(source: &str, function: &str) -> bool {
    let mut excuses = source.lines().filter_map(|line| line.strip_prefix(UNJUDGED)?.split_once(": "));
    let is_named = |name: &str| name.strip_prefix('@') == Some(function);
    excuses.any(|(names, why)| names.split_whitespace().any(is_named) && !why.trim().is_empty())
}

fn prove(before: &str, after: &str) -> Vec<(String, Validation)> {
    let mut settings = Settings::default();
    settings.threads = 1.try_into().ok();
    let context = Context::new(settings).unwrap();
    let read = |text: &str| context.read(text.as_bytes(), "test", &ReadOptions::default());
    read(after).unwrap().prove_refines(&mut read(before).unwrap(), &ProofOptions::default()).unwrap()
}

fn judge(source: &str, before: &str, after: &str) -> Result<Completion, String> {
    let mut undecided = Vec::new();
    for comparison in hone_oracle::compare(before.as_bytes(), after.as_bytes(), 20)? {
        let function = comparison.function;
        match comparison.verdict {
            Verdict::Wrong(how) => return Err(format!("@{function} is miscompiled {how}")),
            Verdict::Undecided(why) if !is_excused(source, &function) => undecided.push((function, why)),
            _ => {}
        }
    }
    if undecided.is_empty() {
        return Ok(Completion::Completed);
    }
    if env::var_os("HONE_NO_SOLVER").is_some() {
        return Ok(Completion::ignored_with("needs z3"));
    }
    let (proofs, mut complaints) = (prove(before, after), Vec::new());
    for (function, why) in undecided {
        match proofs.iter().find(|proof| proof.0 == function).map(|proof| &proof.1) {
            Some(Validation::Proved | Validation::ProvedToIterations(_)) => {}
            proof => complaints.push(format!(
                "no judge accepts @{function} (interpreter: {why}; solver: {}). Let it run, or add `{UNJUDGED}@{function}: WHY`",
                proof.map_or("no verdict".into(), Validation::to_string)
            )),
        }
    }
    if complaints.is_empty() { Ok(Completion::Completed) } else { Err(complaints.join("\n")) }
}

fn check(path: &Path) -> Result<Completion, String> {
    let source = fs::read_to_string(path).unwrap();
    let arguments = source.lines().find_map(|line| line.strip_prefix("; RUN:")).ok_or("there is no RUN line")?;
    let output = hone(arguments, &source)?;
    if hone(&format!("{arguments} --scramble-handles=7"), &source)? != output {
        return Err("the output depends on the numbers of handles".into());
    }
    if ["instcombine", "instsimplify"].iter().any(|pass| path.parent().unwrap().ends_with(pass)) {
        let bare = |text: &str| with_expectations("", text);
        if bare(&hone(arguments, &output)?) != bare(&output) {
            return Err("a second run changes the output".into());
        }
    }
    // These change what a module means, by design.
    let changes_meaning =
        ["internalize", "forceattrs", "lower-atomic", "lower-invoke"].iter().any(|pass| arguments.contains(pass));
    let completion =
        if changes_meaning { Completion::Completed } else { judge(&source, &hone("", &source)?, &output)? };
    let actual = with_expectations(&source, &output);
    if actual != source && env::var_os("HONE_BLESS").is_some() {
        fs::write(path, actual).unwrap();
    } else if actual != source {
        let same = source.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
        let excerpt = |text: &str| text.lines().skip(same).take(6).collect::<Vec<_>>().join("\n");
        let (line, expected, given) = (same + 1, excerpt(&source), excerpt(&actual));
        return Err(format!("line {line} expects\n{expected}\nbut hone gives\n{given}\nHONE_BLESS=1 accepts that."));
    }
    Ok(completion)
}

fn a_change_that_no_judge_decides_needs_a_reason() -> Completion {
    let module = |ty: &str, op: &str| format!("define {ty} @f({ty} %x) {{\n%y = {op} {ty} %x, %x\nret {ty} %y\n}}\n");
    let [before, after] = ["and", "or"].map(|op| module("<vscale x 2 x i8>", op));
    assert!(matches!(judge("; UNJUDGED @g @f: it is scalable", &before, &after), Ok(Completion::Completed)));
    assert!(judge("; UNJUDGED @f: no excuse", &module("i8", "and"), &module("i8", "xor")).is_err());
    for source in ["", "; UNJUDGED @g: it is scalable", "; UNJUDGED @f: "] {
        match judge(source, &before, &after) {
            Ok(Completion::Completed) => panic!("'{source}' excuses @f"),
            Ok(ignored) => return ignored,
            Err(why) => assert!(why.contains("no judge accepts @f")),
        }
    }
    Completion::Completed
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = entries(root.clone()).filter(|folder| folder.is_dir()).flat_map(entries).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    assert!(!paths.is_empty(), "there are no file tests");

    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        Trial::ignorable_test(name, move || Ok(check(&path)?))
    };
    let mut trials: Vec<Trial> = paths.into_iter().map(trial).collect();
    trials.push(Trial::ignorable_test("a_change_that_no_judge_decides_needs_a_reason", || {
        Ok(a_change_that_no_judge_decides_needs_a_reason())
    }));
    let arguments = Arguments::from_args();
    // `cargo test NAME` hands every test program the filter, so one that could name a Rust test may match nothing here.
    let is_in_rust_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    if let Some(filter) = &arguments.filter
        && !filter.chars().all(is_in_rust_path)
        && !trials.iter().any(|trial| trial.name().contains(filter))
    {
        eprintln!("error: no file test has '{filter}' in its path below tests/");
        return ExitCode::FAILURE;
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
