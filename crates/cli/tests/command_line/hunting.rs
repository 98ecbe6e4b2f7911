//! `-opt-bisect-limit`, `-verify-each` and `--validate`.

use crate::{SOURCE, example, file_with, hone, path_of};

#[test]
fn bisecting_stops_at_one_place_on_any_number_of_threads() {
    let caller = |n| SOURCE.replace("@f", &format!("@g{n}")).replace("add i32 %y, 0", "call i32 @f(i32 %y)");
    let source: String = (0..6).map(caller).chain([SOURCE.to_owned()]).collect();
    let run = |limit: i64, threads| hone(&["-O2", "-S", &format!("-opt-bisect-limit={limit}"), threads], &source);
    let whole = run(-1, "--threads=2");
    assert_eq!(whole.out, hone(&["-O2", "-S"], &source).out);
    assert_eq!(run(0, "--threads=2").out, hone(&["-S"], &source).out);
    for (number, line) in (1..).zip(whole.err.lines()) {
        assert!(line.starts_with(&format!("BISECT: running pass ({number}) ")), "{line}");
    }
    for limit in (1..whole.err.lines().count()).step_by(17) {
        let (alone, together) = (run(limit as i64, "--threads=1"), run(limit as i64, "--threads=5"));
        assert_eq!((&alone.out, &alone.err), (&together.out, &together.err));
        assert_eq!(alone.err.matches("BISECT: running").count(), limit);
    }
    let second = whole.err.lines().position(|line| line.ends_with("sroa on @g1")).unwrap() as i64;
    let slots = |limit| run(limit, "--threads=3").out.matches("alloca").count();
    assert_eq!((slots(second), slots(second + 1)), (6, 5));
}

#[test]
fn validation_passes_right_changes_and_names_a_wrong_one() {
    let right = hone(&["-O2", "-S", "--validate", &example("clamp.ll")], "");
    assert!(right.status == 0 && right.err.contains("Changes: ") && !right.err.contains("Changes: 0"), "{}", right.err);
    let rules = file_with("rule wrong\n  udiv %x, 3\n  => lshr %x, 2\n");
    let source = SOURCE.replace("add i32 %y, 0", "udiv i32 %y, 3");
    let wrong = hone(&["-O2", "-S", "--validate", "--explain", "--rules", path_of(&rules)], &source);
    assert!(wrong.status == 1 && wrong.out.is_empty(), "{}", wrong.err);
    assert!(wrong.err.contains("in @f: the change by instcombine is wrong:\n"), "{}", wrong.err);
    assert!(wrong.err.contains("@f: instcombine: wrong\n"), "{}", wrong.err);
}

#[test]
fn validation_does_not_blame_what_removes_calls() {
    let source = "declare void @effect()\ndefine void @leaf() {\n call void @effect()\n ret void\n}
        define i8 @down(i8 %n) {\n call void @leaf()\n %z = icmp eq i8 %n, 0\n br i1 %z, label %end, label %more
        more:\n %m = sub i8 %n, 1\n %r = call i8 @down(i8 %m)\n ret i8 %r\nend:\n ret i8 7\n}";
    let run = hone(&["-passes=inline,tailcallelim", "-S", "--validate"], source);
    assert!(
        run.status == 0 && run.err.contains("@down: inline: not proved") && !run.out.contains("call i8"),
        "{}",
        run.err
    );
}

#[test]
fn verifying_each_pass_sees_the_header_that_inlining_gives() {
    let source = "declare void @may()\ndeclare i32 @personality(...)
        define internal void @inner() personality ptr @personality {\n invoke void @may() to label %a unwind label %b
        a:\n ret void\nb:\n %e = landingpad ptr catch ptr null\n ret void\n}
        define void @outer() {\n call void @inner()\n ret void\n}";
    let run = hone(&["-O2", "-S", "-verify-each"], source);
    assert_eq!((run.status, &*run.err), (0, ""));
    assert!(!run.out.contains("@inner"), "{}", run.out);
    assert_eq!(run.out, hone(&["-O2", "-S"], source).out);
}

#[test]
fn bisecting_keeps_always_inline() {
    let source = "define internal i8 @forced() alwaysinline {\n ret i8 1\n}
        define i8 @f() {\n %r = call i8 @forced()\n ret i8 %r\n}";
    let run = hone(&["-O2", "-S", "-opt-bisect-limit=0"], source);
    assert!(run.out.contains("ret i8 1") && !run.out.contains("@forced"), "{}", run.out);
}
