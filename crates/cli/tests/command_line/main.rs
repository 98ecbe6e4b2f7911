//! `hone` as a command.

mod explain;
mod hunting;
mod linking;
mod output;
mod printing;
mod report;
mod rules;
mod steering;
mod terminal;
mod vectorize;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

const SOURCE: &str = "define i32 @f(i32 %x) {\n  %slot = alloca i32\n  store i32 %x, ptr %slot\n  %y = load i32, ptr %slot\n  %z = add i32 %y, 0\n  ret i32 %z\n}\n";

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn hone(arguments: &[&str], input: &str) -> Outcome {
    let mut child = command(arguments).spawn().unwrap();
    // hone may refuse its arguments without reading, which the status then shows.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome { status: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
}

fn example(name: &str) -> String {
    format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn file_with(text: &str) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn path_of(file: &tempfile::NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

/// What another program prints. It must succeed.
fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn pipelines_have_opts_spellings() {
    let nested = "-passes=module(require<globals-aa>,cgscc(function<eager-inv>(mem2reg,loop-mssa(no-op-loop),verify)),instsimplify)";
    let spellings: [&[&str]; 6] = [
        &["-O2"],
        &["--O3"],
        &["-passes=default<Os>"],
        &["-p", "sroa<modify-cfg>,instcombine<max-iterations=2>"],
        &["--passes", "function(sroa),instsimplify"],
        &[nested],
    ];
    for arguments in spellings {
        assert!(
            hone(&[arguments, &["-S", "-o", "-"]].concat(), SOURCE).out.contains("{\n  ret i32 %x"),
            "{arguments:?}"
        );
    }
    assert!(hone(&["-S", "-O0"], SOURCE).out.contains("alloca"));
    assert!(hone(&["-S", "-O2"], &SOURCE.replace(") {", ") noinline optnone {")).out.contains("alloca"));
}

#[test]
fn what_is_unknown_is_an_error() {
    let cases = [
        ("-passes=sroa,nonsense", "unknown pass 'nonsense'"),
        ("-passes=sroa,", "unknown pass ''"),
        ("-passes=dce<fast>", "takes no parameters"),
        ("-passes=sroa<fast>", "'fast' is not among the parameters of sroa<preserve-cfg;"),
        ("-passes=instcombine<max-iterations=many>", "max-iterations=N"),
        ("-passes=inline<only-mandatory;threshold=5>", "takes only one parameter"),
        ("-passes=function(module(dce))", "cannot be nested"),
        ("-passes=loop(dce)", "unknown loop pass"),
        ("-passes=function(dce", "must end in ')'"),
        ("-passes=require<luck>", "unknown analysis"),
        ("-nonsense", "nonsense"),
        ("--threads=0", "threads"),
        ("-data-layout=x", "invalid data layout"),
        ("missing.ll", "missing.ll: error: cannot read"),
        ("-o=/missing/out.ll", "cannot write"),
    ];
    for (argument, expected) in cases {
        let outcome = hone(&["-S", argument], SOURCE);
        assert!(
            outcome.status == 1 && outcome.out.is_empty() && outcome.err.contains(expected),
            "{argument}: {}",
            outcome.err
        );
    }
}

#[test]
fn the_target_can_be_replaced() {
    assert!(
        hone(&["-S", "-mtriple=riscv32"], "")
            .out
            .contains("datalayout = \"e-m:e-p:32:32-i64:64-n32-S128\"\ntarget triple = \"riscv32\"")
    );
    assert!(hone(&["-S", "-data-layout", "E"], "target datalayout = \"e\"").out.contains("datalayout = \"E\""));
    for features in [&["-mattr=-bmi,+avx"][..], &["-mattr", "-bmi,+avx"], &["--mattr", "-bmi,+avx"]] {
        let printed = hone(&[features, &["-S"]].concat(), SOURCE).out;
        assert!(printed.contains(r#""target-features"="-bmi,+avx""#), "{printed}");
    }
}

#[test]
fn a_huge_number_of_threads_is_only_a_limit() {
    assert_eq!(hone(&["-S", "-O2", "--threads=100000"], SOURCE).out, hone(&["-S", "-O2"], SOURCE).out);
}

#[test]
fn reports_go_to_standard_error() {
    let cases = [
        ("-stats", " instcombine - "),
        ("-time-passes", " sroa\n"),
        ("-time-passes", "Longest dependent path: 0."),
        ("-print-after-all", "After sroa on f ***\ndefine i32 @f"),
    ];
    for (flag, expected) in cases {
        let outcome = hone(&["-disable-output", "-p=sroa,instcombine", flag], SOURCE);
        assert!(
            outcome.status == 0 && outcome.out.is_empty() && outcome.err.contains(expected),
            "{flag}: {}",
            outcome.err
        );
    }
    assert!(hone(&["-print-passes"], "").out.contains("  sroa<"));
    assert!(hone(&["-version"], "").out.starts_with("hone "));
}

#[test]
fn broken_ir_can_be_printed_but_not_optimized() {
    let broken = "define void @f() {\n  %x = add i8 %x, 1\n  ret void\n}";
    assert!(hone(&["-S", "-disable-verify"], broken).out.contains("%x = add i8 %x, 1"));
    assert_eq!([hone(&["-S"], broken).status, hone(&["-S", "-disable-verify", "-O2"], broken).status], [1, 1]);
}

#[test]
fn a_failed_run_leaves_the_output_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.bc").to_str().unwrap().to_owned();
    assert_eq!(hone(&["-o", &path], SOURCE).status, 0);
    let bitcode = fs::read(&path).unwrap();
    assert_eq!(hone(&["-o", &path], "nonsense").status, 1);
    assert!(bitcode.starts_with(b"BC\xc0\xde") && fs::read(&path).unwrap() == bitcode);
    assert_eq!(hone(&[&path, "-S", "-o", &path], "").status, 0);
    assert!(fs::read_to_string(&path).unwrap().contains("alloca"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_device_and_a_closed_pipe_are_no_errors() {
    assert_eq!(hone(&["-o", "/dev/null"], SOURCE).status, 0);
    let mut child = command(&["-S"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(SOURCE.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_readme_leads_to_an_optimized_program() {
    let blocks: Vec<&str> = include_str!("../../../../README.md").split("```").collect();
    let printed = hone(&["-O2", "-S", &example("clamp.ll")], "").out;
    assert!(printed.contains(blocks[3].strip_prefix("llvm\n").unwrap()), "{printed}");

    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(example(""), folder.path().join("examples")).unwrap();
    let by_hand =
        blocks.iter().find_map(|block| block.strip_prefix("sh\n").filter(|code| code.contains("primes.bc"))).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &by_hand.replace("\nhone ", "\n\"$0\" "), env!("CARGO_BIN_EXE_hone")]);
    assert_eq!(stdout_of(shell.current_dir(folder.path())), "78498 primes below a million\n");
}
