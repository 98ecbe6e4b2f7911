//! Dumps, remarks, graphs and the passes that print analyses.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{SOURCE, command, file_with, hone, path_of, stdout_of};

const NEST: &str = "
declare void @outside(ptr)
define internal i32 @small(i32 %x) {
  ret i32 %x
}
define i32 @never(i32 %x) noinline {
  ret i32 %x
}
define i32 @f(i32 %n, ptr %p) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %outer, label %exit
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum1, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j1, %inner ]
  %q = getelementptr inbounds i32, ptr %p, i64 %j
  store i32 %sum, ptr %q
  %j1 = add nuw nsw i64 %j, 1
  %again = icmp ult i64 %j1, 3
  br i1 %again, label %inner, label %latch
latch:
  %i1 = add nsw i32 %i, 1
  %sum1 = add i32 %sum, %i
  call void @outside(ptr %p)
  %more = icmp slt i32 %i1, %n
  br i1 %more, label %outer, label %exit
exit:
  %r = call i32 @small(i32 %n)
  switch i32 %r, label %0 [ i32 -2, label %1 ]
0:
  %s = call i32 @never(i32 %r)
  ret i32 %s
1:
  ret i32 0
}";

/// What goes to standard error, which must be the same on several threads.
fn log_of(arguments: &[&str], source: &str) -> String {
    let [one, several] = ["--threads=1", "--threads=3"].map(|threads| {
        let run = hone(&[arguments, &["-disable-output", threads]].concat(), source);
        assert_eq!(run.status, 0, "{}", run.err);
        run.err
    });
    assert_eq!(one, several);
    one
}

fn titles(log: &str) -> Vec<&str> {
    log.lines().filter_map(|line| line.split_once("*** IR Dump ")?.1.strip_suffix(" ***")).collect()
}

#[test]
fn code_is_printed_around_chosen_passes() {
    let passes = "-passes=globaldce,mem2reg,dce,instsimplify";
    let log = log_of(&[passes, "-print-before=globaldce,mem2reg", "-print-after", "mem2reg"], SOURCE);
    assert_eq!(titles(&log), ["Before globaldce on [module]", "Before mem2reg on f", "After mem2reg on f"]);
    assert_eq!(log.matches("alloca").count(), 2);
    let log = log_of(&[passes, "-print-before-all", "-filter-print-funcs=never"], NEST);
    assert!(titles(&log).len() == 4 && log.matches("define ").count() == 4 && !log.contains("@f"), "{log}");
    assert!(hone(&["-print-after=nonsense"], SOURCE).err.contains("no pass has that name"));
}

#[test]
fn changes_are_printed() {
    let passes = "-passes=globaldce,mem2reg,dce,function-attrs";
    let log = log_of(&[passes, "-print-changed"], SOURCE);
    let unchanged = "After globaldce on [module] omitted because no change";
    assert_eq!(
        titles(&log)[..4],
        ["At Start", unchanged, "After mem2reg on f", "After dce on f omitted because no change"]
    );
    let log = log_of(&[passes, "-print-changed=quiet"], SOURCE);
    assert_eq!(titles(&log), ["After mem2reg on f", "After function-attrs on f"]);
    assert!(log.contains("nounwind"), "{log}");
    let log = log_of(&["-passes=mem2reg", "-print-changed=diff-quiet"], SOURCE);
    assert!(log.ends_with("-  %z = add i32 %y, 0\n+  %z = add i32 %x, 0\n   ret i32 %z\n }\n"), "{log}");
    assert!(log_of(&["-passes=mem2reg", "-print-changed=cdiff"], SOURCE).contains("\x1b[32m+  %z = add"));
}

#[test]
fn remarks_are_chosen_by_pass_and_outcome() {
    let remarks = |flag: &str| log_of(&["-O2", "-mtriple=x86_64-unknown-linux-gnu", flag], NEST);
    let inlined = remarks("-pass-remarks=^inl");
    assert!(inlined.starts_with("remark: <unknown>:0:0: 'small' inlined into 'f' with (cost="), "{inlined}");
    assert_eq!(inlined.lines().count(), 1);
    assert!(remarks("-pass-remarks=loop-(unroll|x)").contains("completely unrolled loop with 3 iterations"));
    assert!(remarks("-pass-remarks=licm").contains("licm in 'f': instructions hoisted ("));
    let missed = remarks("-pass-remarks-missed=inline");
    assert!(missed.contains("'never' not inlined into 'f' because it should never be") && !missed.contains("small"));
    assert!(remarks("-pass-remarks-analysis=loop-vectorize").contains(": loop not vectorized: "));
    assert_eq!(remarks("-pass-remarks=nothing"), "");
    assert_eq!(hone(&["-pass-remarks=("], SOURCE).status, 1);
}

#[test]
fn remarks_on_loops_have_their_source_lines() {
    let code = file_with(
        "void use(int);
         void scale(float *a, int n) {
           for (int i = 0; i < n; i++) a[i] *= 3;
           for (int i = 0; i < 4; i++) use(i);
         }",
    );
    let flags = "--target=x86_64-linux-gnu -xc -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o -";
    let source = stdout_of(Command::new("clang-22").args(flags.split(' ')).arg(code.path()));
    let log = log_of(&["-O2", "-pass-remarks=loop-"], &source);
    for remark in [":3:12: vectorized loop: ", ":4:12: completely unrolled loop with 4 iterations\n"] {
        assert!(log.contains(&format!("remark: {}{remark}", path_of(&code))), "{log}");
    }
}

#[test]
fn llvm_reads_the_file_of_remarks() {
    let (file, source) = (file_with(""), NEST.replace("@never", "@\"it's: {a}\\0Ab\""));
    log_of(&["-O2", "-pass-remarks-output", path_of(&file), "-pass-remarks-filter=inline"], &source);
    let counts = stdout_of(
        Command::new("llvm-remarkutil-22").args(["count", "--parser=yaml", "--group-by=function"]).arg(file.path()),
    );
    assert!(counts.contains("f,2"), "{counts}");
    assert!(fs::read_to_string(file.path()).unwrap().contains("--- !Missed\nPass:            inline\n"));
}

#[test]
fn trees_and_loops_are_printed_as_by_opt() {
    let file = file_with(NEST);
    // LLVM has not numbered its trees when it prints them, and orders siblings as it found them.
    let lines = |log: &str| {
        let mut lines = Vec::from_iter(
            log.lines().map(|line| line.split(" {").next().unwrap().split("DFS").next().unwrap().to_owned()),
        );
        lines.sort();
        lines
    };
    for pass in ["-passes=print<domtree>", "-passes=print<postdomtree>", "-passes=function(print<loops>)"] {
        let by_opt = Command::new("opt-22").args([pass, "-disable-output", path_of(&file)]).output().unwrap().stderr;
        assert_eq!(lines(&log_of(&[pass], NEST)), lines(&String::from_utf8(by_opt).unwrap()));
    }
    assert!(log_of(&["-passes=print<domtree>"], NEST).contains("\n    [2] %outer {1,6} [1]\n"));
    assert!(hone(&["-passes=function(dot-callgraph)"], NEST).err.contains("cannot be nested here"));
}

#[test]
fn scalar_evolution_is_printed_and_changes_nothing() {
    let pass = "-passes=print<scalar-evolution>";
    let log = log_of(&[pass], NEST);
    let expected = [
        "i64 %j\n  -->  {%p,+,4}<%inner>\t\tExits: (8 + %p)\n",
        "[ %sum1, %latch ]\n  -->  {0,+,0,+,1}<%outer>",
        "Loop %inner: backedge-taken count is i64 2\n",
        "Loop %outer: backedge-taken count is (-1 + %n)\n",
    ];
    expected.iter().for_each(|text| assert!(log.contains(text), "{text} is not in {log}"));
    assert_eq!(hone(&["-S", pass], NEST).out, hone(&["-S"], NEST).out);
}

/// Runs in a folder that has the source as `in.ll`, and lists the other files there.
fn drawn_in(folder: &Path, arguments: &[&str], source: &str) -> Vec<String> {
    fs::write(folder.join("in.ll"), source).unwrap();
    let output = command(arguments).args(["in.ll", "-disable-output"]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| name != "in.ll"));
    names.sort();
    names
}

#[test]
fn graphs_go_to_the_files_that_opt_writes() {
    let folder = tempfile::tempdir().unwrap();
    let names = drawn_in(folder.path(), &["-passes=dot-cfg,dot-callgraph"], NEST);
    assert_eq!(names, [".f.dot", ".never.dot", ".small.dot", "in.ll.callgraph.dot"]);
    let [cfg, calls] = [0, 3].map(|index| fs::read_to_string(folder.path().join(&names[index])).unwrap());
    assert!(
        cfg.starts_with("digraph \"CFG for 'f' function\" {\n") && cfg.contains("\\l|{<s0>def|<s1>-2}}\"];"),
        "{cfg}"
    );
    assert!(cfg.contains("\tNode0x2:s0 -> Node0x2;\n") && cfg.matches(" -> ").count() == 9, "{cfg}");
    assert!(calls.contains("label=\"{outside}\"") && calls.matches("\tNode0x3 -> ").count() == 3, "{calls}");

    let options = ["-cfg-dot-filename-prefix=cfg", "-cfg-func-name=ev", "-callgraph-dot-filename-prefix=all"];
    let arguments = [&options[..], &["-passes=dot-cfg-only,dot-callgraph,globalopt,inline,globaldce,dot-dom"]].concat();
    let names = drawn_in(tempfile::tempdir().unwrap().path(), &arguments, NEST);
    assert_eq!(names, ["all.callgraph.dot", "cfg.never.dot", "dom.f.dot", "dom.never.dot"]);
}

#[test]
fn names_in_graphs_stay_text() {
    let (folder, long) = (tempfile::tempdir().unwrap(), "x".repeat(300));
    let names = ["./a\\22];{<|>}\\5C&lt;\\0A", &format!("{long}1"), &format!("{long}2")];
    let source: String =
        names.iter().map(|name| format!("define void @\"{name}\"() {{\n\"{name}\":\n ret void\n}}\n")).collect();
    let files = drawn_in(folder.path(), &["-passes=dot-cfg-only"], &source);
    assert_eq!((files.len(), files[0].as_str()), (3, "..%2Fa\"];{<|>}%5C&lt;%0A.dot"));
    let graph = fs::read_to_string(folder.path().join(&files[0])).unwrap();
    assert!(graph.starts_with(r#"digraph "CFG for './a\"];{<|>}\\&amp;lt;\\0A' function" {"#), "{graph}");
    assert!(graph.contains(r#"label="{./a\"];\{\<\|\>\}\\&amp;lt;\\0A}"];"#), "{graph}");
}
