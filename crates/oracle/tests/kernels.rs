//! The judges of kernels notice when what `opt-22` has vectorized is broken afterwards.

use std::process::Command;
use std::sync::LazyLock;

use hone_oracle::{Runner, Target, Trial, pipe};

/// Trials, each with a result that both judges accept.
static VECTORIZED: LazyLock<Vec<(Trial, String)>> = LazyLock::new(|| {
    let vectorize = |(seed, target): (u64, Target)| {
        let trial = Trial::new(seed, target).unwrap();
        let mut opt = Command::new("opt-22");
        opt.args([
            "-S",
            "-passes=loop-vectorize,slp-vectorizer",
            "-force-vector-width=4",
            "-hints-allow-reordering=false",
        ]);
        let result = pipe(&mut opt, trial.source.as_bytes()).unwrap();
        let tally = trial.judge(&result, Some(&RUNNER)).unwrap();
        assert!(tally.undecided.is_empty() && 10 * tally.tight_calls > 8 * tally.calls, "{tally}");
        (trial, String::from_utf8(result).unwrap())
    };
    SEEDS.into_iter().map(vectorize).collect()
});
static RUNNER: LazyLock<Runner> = LazyLock::new(|| Runner::new().unwrap());
const SEEDS: [(u64, Target); 4] =
    [(1, Target::X86_64V3), (3, Target::Aarch64), (5, Target::X86_64V3), (7, Target::Aarch64)];

/// What each judge says of the results after an edit of their lines: the interpreter, then the compiled programs.
fn complaints(edit: impl Fn(&str) -> Option<String>) -> [String; 2] {
    let mut complaints = [String::new(), String::new()];
    for (trial, result) in VECTORIZED.iter().filter(|(_, result)| result.lines().any(|line| edit(line).is_some())) {
        let broken: String = result.lines().map(|line| edit(line).unwrap_or(line.into()) + "\n").collect();
        let outcomes = [trial.judge(broken.as_bytes(), None).map(drop), RUNNER.run(trial, broken.as_bytes(), "-O2")];
        for (complaint, outcome) in complaints.iter_mut().zip(outcomes) {
            complaint.extend(outcome.err().map(|error| format!("{error:#}\n")));
        }
    }
    complaints
}

#[test]
fn a_dropped_overlap_check_is_caught() {
    let [interpreted, compiled] = complaints(|line| {
        let (condition, targets) = line.strip_prefix("  br i1 ")?.split_once(',')?;
        (condition.contains("conflict") || condition.contains("diff.check")).then(|| format!("br i1 false,{targets}"))
    });
    assert!(interpreted.contains("instead of"), "{interpreted}");
    assert!(compiled.contains("instead of"), "{compiled}");
}

#[test]
fn an_unmasked_load_is_caught() {
    let [interpreted, compiled] = complaints(|line| {
        let (call, other) = line.contains("= call").then_some(line)?.split_once(" x i1> %")?;
        call.contains("@llvm.masked.load").then_some(())?;
        Some(format!("{call} x i1> splat (i1 true),{}", other.split_once(',')?.1))
    });
    assert!(interpreted.contains("out of bounds"), "{interpreted}");
    assert!(compiled.contains("SIGSEGV"), "{compiled}");
}

#[test]
fn a_flag_on_a_reduction_is_caught() {
    let [interpreted, _] = complaints(|line| {
        let is_step = line.contains("%vec.phi") && line.contains("%wide.load");
        is_step.then(|| line.replace("= add <", "= add nsw <").replace("= sub <", "= sub nsw <"))
    });
    assert!(interpreted.contains("poison instead of"), "{interpreted}");
}
