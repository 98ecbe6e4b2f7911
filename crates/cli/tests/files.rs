//! Runs the file tests, `tests/PASS/NAME.ll`.
//!
//! A test starts with `; RUN:` and hone's arguments. Its `; CHECK:` lines hold the whole expected output, and the
//! expectation of each function stands before it. `HONE_BLESS=1` rewrites them, and `HONE_ONLY=TEXT` picks the files
//! whose path holds that text. The interpreter, or else the solver, must decide that each changed function refines its
//! source, unless a line `; UNJUDGED @f @g: WHY` excuses it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hone::{Context, ProofOptions, ReadOptions, Settings, Validation};
use hone_oracle::Verdict;
use rayon::prelude::*;

const CHECK: &str = "; CHECK:";
const UNJUDGED: &str = "; UNJUDGED ";

fn hone(arguments: &str, input: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone"));
    command.args(["-S", "--threads=1"]).args(arguments.split_whitespace().map(|word| word.replace('\'', "")));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // hone may refuse its arguments without reading, which the status then shows.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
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
    let work = || {
        let mut settings = Settings::default();
        settings.threads = 1.try_into().ok();
        let context = Context::new(settings).unwrap();
        let read = |text: &str| context.read(text.as_bytes(), "test", &ReadOptions::default());
        read(after).unwrap().prove_refines(&mut read(before).unwrap(), &ProofOptions::default()).unwrap()
    };
    // A worker that waited for the context's threads would take on further files meanwhile.
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

fn judge(source: &str, before: &str, after: &str) -> Result<(), String> {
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
        return Ok(());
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
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
}

fn check(path: &Path) -> Result<(), String> {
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
    if !["internalize", "forceattrs", "lower-atomic", "lower-invoke"].iter().any(|pass| arguments.contains(pass)) {
        judge(&source, &hone("", &source)?, &output)?;
    }
    let actual = with_expectations(&source, &output);
    if actual != source && std::env::var_os("HONE_BLESS").is_some() {
        fs::write(path, actual).unwrap();
    } else if actual != source {
        let same = source.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
        let excerpt = |text: &str| text.lines().skip(same).take(6).collect::<Vec<_>>().join("\n");
        return Err(format!("line {} expects\n{}\nbut hone gives\n{}", same + 1, excerpt(&source), excerpt(&actual)));
    }
    Ok(())
}

#[test]
fn a_change_that_no_judge_decides_needs_a_reason() {
    let module = |ty: &str, op: &str| format!("define {ty} @f({ty} %x) {{\n%y = {op} {ty} %x, %x\nret {ty} %y\n}}\n");
    let [before, after] = ["and", "or"].map(|op| module("<vscale x 2 x i8>", op));
    assert!(judge("", &before, &after).unwrap_err().contains("no judge accepts @f"));
    assert!(judge("; UNJUDGED @g: it is scalable", &before, &after).is_err());
    assert!(judge("; UNJUDGED @f: ", &before, &after).is_err());
    assert_eq!(judge("; UNJUDGED @g @f: it is scalable", &before, &after), Ok(()));
    assert!(judge("; UNJUDGED @f: no excuse", &module("i8", "and"), &module("i8", "xor")).is_err());
}

#[test]
fn file_tests() {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let only = std::env::var("HONE_ONLY").unwrap_or_default();
    let paths: Vec<PathBuf> = entries(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests"))
        .filter(|folder| folder.is_dir())
        .flat_map(entries)
        .filter(|path| path.extension().is_some_and(|extension| extension == "ll"))
        .filter(|path| path.to_string_lossy().rsplit("../").next().unwrap().contains(&only))
        .collect();
    assert!(!paths.is_empty(), "no file test matches '{only}'");
    let failures: Vec<String> =
        paths.par_iter().filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?))).collect();
    assert!(failures.is_empty(), "{}\n\nHONE_BLESS=1 rewrites expectations.", failures.join("\n\n"));
}
