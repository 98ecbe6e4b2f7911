//! The options of `opt` that reach into passes, and the flags that hone has advice for.

use std::process::Command;

use crate::{SOURCE, file_with, hone, path_of, stdout_of};

/// `@f` calls twice a function of so many steps.
fn two_calls(steps: usize, caller_attributes: &str) -> String {
    let code: String = (0..steps).map(|n| format!("  %x{} = udiv i32 %y, %x{n}\n", n + 1)).collect();
    format!(
        "define i32 @g(i32 %x0, i32 %y) {{\n{code}  ret i32 %x{steps}\n}}
        define i32 @f(i32 %x, i32 %y) {caller_attributes} {{
          %a = call i32 @g(i32 %x, i32 %y)
          %b = call i32 @g(i32 %a, i32 %y)
          ret i32 %b
        }}"
    )
}

fn count(arguments: &[&str], source: &str, text: &str) -> usize {
    let run = hone(&[arguments, &["-S"]].concat(), source);
    assert_eq!(run.status, 0, "{}", run.err);
    run.out.matches(text).count()
}

#[test]
fn the_inline_threshold_holds_for_every_caller_and_size() {
    let cases: [(&[&str], usize, &str, usize); 9] = [
        (&["-O2"], 20, "", 0),
        (&["-O2", "-inline-threshold=0"], 20, "", 2),
        (&["-O2"], 600, "", 2),
        (&["-O2", "-inline-threshold", "100000"], 600, "", 0),
        (&["-Os"], 40, "optsize", 2),
        (&["-Os", "-inline-threshold=500"], 40, "optsize", 0),
        (&["-passes=inline", "-inline-threshold", "-1000"], 1, "", 2),
        (&["-passes=inline<threshold=500>", "-inline-threshold=0"], 20, "", 0),
        (&["-passes=inline<only-mandatory>", "-inline-threshold=500"], 1, "", 2),
    ];
    for (arguments, steps, attributes, calls) in cases {
        assert_eq!(count(arguments, &two_calls(steps, attributes), "call i32 @g"), calls, "{arguments:?}");
    }
}

#[test]
fn without_unrolling_only_loops_that_ask_are_unrolled() {
    let source = |property: &str| {
        format!(
            "declare void @g(i32)
            define void @f() {{
              br label %loop
            loop:
              %i = phi i32 [ 0, %0 ], [ %next, %loop ]
              call void @g(i32 %i)
              %next = add i32 %i, 1
              %more = icmp ult i32 %next, 4
              br i1 %more, label %loop, label %done, !llvm.loop !0
            done:
              ret void
            }}
            !0 = distinct !{{!0, !{{!\"llvm.loop.{property}\"}}}}"
        )
    };
    let calls = |flag, property| count(&["-O3", flag], &source(property), "call void @g");
    assert_eq!(calls("-disable-loop-unrolling=false", "mustprogress"), 4);
    assert_eq!(calls("-disable-loop-unrolling", "mustprogress"), 1);
    assert_eq!(calls("-disable-loop-unrolling", "unroll.full"), 4);
}

#[test]
fn attributes_are_forced_in_any_pipeline() {
    let source = two_calls(1, "");
    assert_eq!(count(&["-O2", "-force-attribute=g:noinline"], &source, "call i32 @g"), 2);
    assert_eq!(count(&["-O0", "-force-attribute=g:alwaysinline"], &source, "call i32 @g"), 0);
    assert_eq!(count(&["-passes=inline,forceattrs", "-force-attribute=noinline"], &source, "call i32 @g"), 0);
    let optnone = SOURCE.replace(") {", ") noinline optnone {");
    assert_eq!(count(&["-passes=mem2reg", "-force-remove-attribute=optnone"], &optnone, "alloca"), 0);
    let mistakes = [
        ("f:quick", "'quick' is no attribute of a function"),
        ("nonnull", "'nonnull' is no attribute of a function"),
        ("memory", "takes an argument"),
        ("jumptable", "in @f: 'jumptable' needs 'unnamed_addr'"),
    ];
    for (request, words) in mistakes {
        let run = hone(&["-S", "-force-attribute", request], SOURCE);
        assert!(run.status == 1 && run.out.is_empty() && run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn the_public_api_is_named_by_patterns_and_files() {
    let names = ["main", "api_a", "api_b", "-[A b]", "listed", "helper", "mainly"];
    let source: String = names.iter().map(|name| format!("@\"{name}\" = global i8 0\n")).collect();
    let file = file_with("\u{feff}listed\r\n\r\n-[A b]\r\n");
    let list = "-internalize-public-api-list=main,api_*";
    let run = hone(&["-S", "-passes=internalize", list, "-internalize-public-api-file", path_of(&file)], &source);
    let local: Vec<&str> = run.out.lines().filter_map(|line| line.strip_suffix(" = internal global i8 0")).collect();
    assert_eq!(local, ["@helper", "@mainly"], "{}", run.err);
    let wrong = hone(&["-S", "-passes=internalize", "-internalize-public-api-list=a["], &source);
    assert!(wrong.status == 1 && wrong.err.contains("'a[' is no pattern"), "{}", wrong.err);
    assert!(hone(&["-S", "-O2", list], &source).err.contains("has no 'internalize'"));
    assert!(hone(&["-S", "-internalize"], &source).err.contains("the pass is -passes=internalize"));
}

#[test]
fn old_flags_get_advice() {
    let cases: [(&[&str], &str); 7] = [
        (&["-mem2reg"], "use -passes='mem2reg'"),
        (&["-S", "-lowerswitch", "-strip-debug", "--dce", "-O1"], "use -passes='lower-switch,dce,default<O1>'"),
        (&["-loops", "-analyze"], "use -passes='print<loops>'"),
        (&["-analyze", "-loops"], "such as -passes='print<loops>'"),
        (&["-load-pass-plugin=./p.so", "-passes=mine"], "--rules"),
        (&["-load", "p.so"], "a plugin needs LLVM"),
        (&["-enable-new-pm=0"], "leave it out"),
    ];
    for (arguments, advice) in cases {
        let run = hone(arguments, SOURCE);
        assert!(run.status == 1 && run.out.is_empty() && run.err.contains(advice), "{arguments:?}: {}", run.err);
    }
}

/// No judge accepts `lower-atomic`, so each operation is run on numbers around the borders of its cases.
#[test]
fn lowered_atomics_compute_the_same() {
    let integers = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
    let updates = integers.split(' ').map(|op| (op, "i32", ["0", "1", "5", "6", "-1"]));
    let floats = ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"];
    let updates = updates.chain(floats.map(|op| (op, "float", ["1.0", "-2.5", "8.0", "0.0", "0x7FF8000000000000"])));
    let (mut source, mut calls) = (String::new(), String::new());
    for (op, ty, values) in updates.chain([("cmpxchg", "i32", ["0", "1", "5", "6", "-1"])]) {
        let update = match op {
            "cmpxchg" => "%pair = cmpxchg ptr %p, i32 %b, i32 77 seq_cst seq_cst
                %was = extractvalue { i32, i1 } %pair, 0
                %done = extractvalue { i32, i1 } %pair, 1
                %old = select i1 %done, i32 99, i32 %was"
                .to_owned(),
            _ => format!("%old = atomicrmw {op} ptr %p, {ty} %b seq_cst"),
        };
        source += &format!(
            "define void @test_{op}({ty} %a, {ty} %b) {{
              %p = alloca {ty}
              store {ty} %a, ptr %p
              {update}
              %bits = bitcast {ty} %old to i32
              %new = load i32, ptr %p
              call i32 (ptr, ...) @printf(ptr @format, i32 %bits, i32 %new)
              ret void
            }}\n"
        );
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            calls += &format!("call void @test_{op}({ty} {a}, {ty} {b})\n");
        }
    }
    source += "@format = constant [7 x i8] c\"%x %x\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
    source += &format!("define i32 @main() {{\n{calls}ret i32 0\n}}");
    let lowered = hone(&["-S", "-passes=lower-atomic"], &source).out;
    assert!(lowered.contains("@main") && !lowered.contains("seq_cst"));
    let [before, after] = [source, lowered].map(|text| stdout_of(Command::new("lli-22").arg(file_with(&text).path())));
    assert_eq!((after.lines().count(), &after), (22 * 25, &before));
}

/// File tests do not show declarations.
#[test]
fn only_unused_prototypes_are_stripped() {
    let source = include_str!("../../../../tests/strip-dead-prototypes/declarations.ll");
    let printed = hone(&["-S", "-passes=strip-dead-prototypes"], source).out;
    let declared: Vec<&str> = printed.lines().filter_map(|line| line.strip_prefix("declare void ")).collect();
    assert_eq!(declared, ["@in_table()", "@called(ptr)"]);
}
