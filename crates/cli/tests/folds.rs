//! Every fold in code meets a judge, and `hone-prove rewrites` sees what is wrong. These tests need z3.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hone::{Context, RunOptions, Selection};

/// One rewrite in so many of the file tests goes to the solver, and likewise of the generated modules.
const SAMPLES: [&str; 2] = ["--sample=4", "--sample=8"];
const STEPS: &str = "--steps=300000";

fn file_tests(pass: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(pass);
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn prove(arguments: &[&str], files: &[PathBuf]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone-prove"));
    let output = command.args(["rewrites", "--threads=1"]).args(arguments).args(files).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The number before some words in the last line.
fn total(table: &str, words: &str) -> u64 {
    let mut parts = table.lines().last().unwrap().split([',', ':']);
    parts.find(|part| part.ends_with(words)).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// The file tests require a judge for each function that they do not call `UNJUDGED`.
#[test]
fn every_fold_fires_in_a_judged_test() {
    let mut silent: BTreeSet<&str> = hone::unstable::fold_names().collect();
    assert!(silent.contains("sink") && silent.contains("decided_icmp"));
    // No judge models these intrinsics, so the test `vendor_intrinsics` compares with the processor.
    assert!(silent.remove("vendor_intrinsic"));
    let (context, mut options) = (Context::new(Default::default()).unwrap(), RunOptions::default());
    options.explain = Some(Selection::All);
    for path in ["instcombine", "instsimplify"].into_iter().flat_map(file_tests) {
        let text = fs::read_to_string(&path).unwrap();
        let passes = text.lines().find_map(|line| line.strip_prefix("; RUN: -passes=")).unwrap();
        let pipeline = passes.split(' ').next().unwrap().parse().unwrap();
        let excuses = text.lines().filter_map(|line| line.strip_prefix("; UNJUDGED ")?.split_once(": "));
        let unjudged: Vec<&str> = excuses.flat_map(|excuse| excuse.0.split_whitespace()).collect();
        let mut module = context.read(text.as_bytes(), "test", &Default::default()).unwrap();
        for rewrite in module.optimize(&pipeline, &options).unwrap().rewrites() {
            if let Some(fold) = rewrite.rule.as_deref().filter(|_| !unjudged.contains(&rewrite.function.as_str())) {
                silent.remove(fold);
            }
        }
    }
    assert!(silent.is_empty(), "these folds fire in no judged file test: {silent:?}");
}

#[test]
fn a_sample_of_rewrites_is_proved() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |seed: u64| {
        let path = folder.path().join(format!("{seed}.ll"));
        fs::write(&path, hone_oracle::generate(seed)).unwrap();
        path
    };
    for (files, sample) in [file_tests("instcombine"), (0..2).map(generate).collect()].into_iter().zip(SAMPLES) {
        let (status, table) = prove(&["--passes=instcombine", sample, STEPS], &files);
        assert!(status != 1 && total(&table, "refuted") == 0, "{table}");
        let proved: u64 = ["rules", ") proved", "by facts"].iter().map(|words| total(&table, words)).sum();
        assert!(3 * proved > 2 * total(&table, "rewrites"), "{table}");
    }
}

/// Runs a rule that is right only if the sum does not wrap, on a function whose lines are separated by `;`.
fn with_rule(code: &str, padding: usize) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let (rules, module) = (folder.path().join("mine.rules"), folder.path().join("f.ll"));
    fs::write(&rules, "rule mine add %x, 100 when !%r.nuw => add nuw %x, 100 because \"it is a test\"").unwrap();
    let lines = "call void @use(i8 0)\n".repeat(padding) + &code.replace(';', "\n");
    fs::write(&module, format!("declare void @use(i8)\ndefine i8 @f(i8 %x, i8 %y, i8 %n) {{\nentry:\n{lines}\n}}"))
        .unwrap();
    prove(&["--passes=instcombine", "--only=mine", "--rules", rules.to_str().unwrap()], &[module])
}

/// Functions with so many more instructions are never tried whole, so these verdicts are those of cuts.
const LONG: usize = 200;

#[test]
fn a_cut_has_the_facts_that_hold_and_no_others() {
    let guarded = |bound: u8, edges: &str| {
        format!("%c = icmp ult i8 %x, {bound}; br i1 %c, {edges}; a:; %r = add i8 %x, 100; ret i8 %r; b:; ret i8 0")
    };
    let in_loop = |mask: u8| {
        format!(
            "br label %l; l:; %i = phi i8 [0, %entry], [%j, %l]; %r = add i8 %i, 100; call void @use(i8 %r); \
            %m = mul i8 %i, %y; %k = xor i8 %m, %x; %j = and i8 %k, {mask}; %c = icmp eq i8 %k, %n; \
            br i1 %c, label %e, label %l; e:; ret i8 0"
        )
    };
    let cases = [
        (guarded(100, "label %a, label %b"), ") proved"),
        (guarded(157, "label %a, label %b"), "suspect"),
        (guarded(100, "label %b, label %a"), "suspect"),
        (in_loop(127), "by facts"),
        (in_loop(191), "suspect"),
        ("%r = add i8 %x, 100; call void @use(i8 %r); %c = icmp ult i8 %x, 100; call void @llvm.assume(i1 %c); ret i8 0".into(), "suspect"),
    ];
    for (code, verdict) in cases {
        let (_, table) = with_rule(&code, LONG);
        assert!(total(&table, verdict) == 1 && total(&table, "rewrites") == 1, "{code}\n{table}");
    }
}

#[test]
fn a_wrong_rewrite_is_refuted_in_its_function() {
    let code = "%r = add i8 %x, 100; ret i8 %r";
    let (status, table) = with_rule(code, 0);
    assert!(status == 1 && table.contains("@f: mine: refuted:\n  %x = "), "{table}");
    let (status, table) = with_rule(code, LONG);
    assert!(status == 2 && table.contains("@f: mine: suspect"), "{table}");
}

/// The sum first wraps when the counter is 156.
#[test]
fn a_few_iterations_do_not_clear_a_suspect() {
    let code = "br label %l; l:; %i = phi i8 [0, %entry], [%j, %l]; %r = add i8 %i, 100; call void @use(i8 %r); \
        %j = add i8 %i, 1; %c = icmp eq i8 %j, %n; br i1 %c, label %e, label %l; e:; ret i8 0";
    let (status, table) = with_rule(code, 0);
    assert!(status == 2 && table.contains("@f: mine: suspect"), "{table}");
}

#[test]
fn stats_give_the_shares() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.ll");
    fs::write(&path, "define i8 @f(i8 %x) {\n%y = mul i8 4, %x\nret i8 %y\n}").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone"));
    let output = command.args(["-S", "-passes=instcombine", "-stats"]).arg(path).output().unwrap();
    let stats = String::from_utf8(output.stderr).unwrap();
    assert!(stats.contains(" 2 peephole - rewrites\n"), "{stats}");
    assert!(stats.contains(" 1 peephole - by proved rules (50.0%)\n"), "{stats}");
    // The other rewrite is by a fold of which nearly all shapes are proved.
    let estimate = stats.split_once("in shapes that the solver proved (about ").unwrap().1;
    assert!((45..=50).contains(&estimate.split_once('%').unwrap().0.parse::<u32>().unwrap()), "{stats}");
}
