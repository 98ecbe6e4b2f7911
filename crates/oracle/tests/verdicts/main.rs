//! The interpreter tells right changes from wrong ones.

mod aliasing;
mod calls;
mod threads;
mod values;
mod vectors;

use hone_oracle::{Verdict, compare, run_main};

const HEADER: &str = r#"@g = global i32 0
@flag = global i32 0
@box = global ptr null
declare void @unknown(ptr)
declare void @fill(ptr) memory(argmem: readwrite) nounwind willreturn
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @reader(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare i32 @halts(i32) memory(none) nounwind
declare void @step() nounwind
declare void @note(ptr readnone captures(address)) nounwind willreturn
declare i32 @setjmp(ptr) returns_twice nounwind
declare noalias ptr @malloc(i64)
declare i32 @vote(i32) convergent memory(none) nounwind willreturn
define internal void @poke(ptr readonly %p) {
store i32 1, ptr %p
ret void
}
define internal void @keep(ptr %p) {
store ptr %p, ptr @box
ret void
}
define internal void @spin() {
br label %again
again:
br label %again
}
!0 = !{}
!1 = !{!"root"}
!2 = !{!"char", !1, i64 0}
!3 = !{!"int", !2, i64 0}
!4 = !{!"float", !2, i64 0}
!5 = !{!"pair", !3, i64 0, !3, i64 4}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !4, i64 0}
!13 = !{!5, !3, i64 0}
!14 = !{!5, !3, i64 4}
define i32 @f(i32 %x, ptr %p, ptr %q, ptr noalias %own, ptr dereferenceable(4) %valid, float %u, float %v)"#;

/// Each is a body with `;` between its lines, after the function's attributes and a `|` if it has any.
fn verdict(before: &str, after: &str) -> Verdict {
    let [before, after] = [before, after].map(|text| {
        let (attributes, body) = text.split_once('|').unwrap_or(("", text));
        format!("{HEADER} {attributes} {{\nentry:\n{}\n}}\n", body.replace(';', "\n"))
    });
    compare(before.as_bytes(), after.as_bytes(), 200).unwrap().remove(0).verdict
}

#[track_caller]
fn right(before: &str, after: &str) {
    let verdict = verdict(before, after);
    assert!(matches!(verdict, Verdict::Refines(20..)), "{verdict:?}");
}

#[track_caller]
fn wrong(before: &str, after: &str, why: &str) {
    let verdict = verdict(before, after);
    assert!(matches!(&verdict, Verdict::Wrong(how) if how.contains(why)), "{verdict:?}");
}

/// Three rounds, with `%i` counting them.
fn in_loop(body: &str) -> String {
    format!(
        "br label %loop; loop:; %i = phi i32 [0, %entry], [%next, %loop]; {body};
        %next = add i32 %i, 1; %more = icmp ult i32 %next, 3; br i1 %more, label %loop, label %exit; exit:"
    )
}

#[test]
fn right_changes_pass() {
    for (before, after) in [
        ("%r = add nsw i32 %x, 1; ret i32 %r", "%r = add i32 %x, 1; ret i32 %r"),
        ("%s = alloca i32; %r = load i32, ptr %s; ret i32 %r", "ret i32 7"),
        (
            "store i32 1, ptr %own; store i32 2, ptr %q; %r = load i32, ptr %own; ret i32 %r",
            "store i32 2, ptr %q; store i32 1, ptr %own; ret i32 1",
        ),
        ("%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); %r = sub i32 %a, %b; ret i32 %r", "ret i32 0"),
        (
            "%s = alloca i32; store i32 %x, ptr %s; call void @unknown(ptr %p); %r = load i32, ptr %s; ret i32 %r",
            "call void @unknown(ptr %p); ret i32 %x",
        ),
        (
            "store i32 poison, ptr @g; call void @fill(ptr @g);
            %s = alloca i32; store i32 0, ptr %s; call void @fill(ptr %s); ret i32 0",
            "store i32 0, ptr @g; call void @fill(ptr @g); ret i32 0",
        ),
        (
            "%s = alloca i32; store i32 0, ptr %s; store i32 0, ptr @g;
            call void @fill(ptr %s); call void @fill(ptr @g); call void @fill(ptr poison); ret i32 0",
            "store i32 0, ptr @g; call void @fill(ptr @g); ret i32 0",
        ),
    ] {
        assert!(matches!(verdict(before, after), Verdict::Refines(20..)), "{before}: {:?}", verdict(before, after));
    }
}

#[test]
fn wrong_changes_are_caught() {
    let escaped = "%s = alloca i32; store i32 1, ptr %s; call void @unknown(ptr %s)";
    let rebased = "%a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64; %d = sub i64 %b, %a; %same = getelementptr i8, ptr %p, i64 %d";
    for (before, after) in [
        ("%r = add i32 %x, 1; ret i32 %r", "%r = add nsw i32 %x, 1; ret i32 %r"),
        ("%r = call i32 @pure(i32 %x); ret i32 %r", "%r = call range(i32 0, 2) i32 @pure(i32 %x); ret i32 %r"),
        ("store i32 1, ptr %p; store i32 2, ptr %q; ret i32 0", "store i32 2, ptr %q; store i32 1, ptr %p; ret i32 0"),
        (&format!("{escaped}; %r = load i32, ptr %s; ret i32 %r"), &format!("{escaped}; ret i32 1")),
        (
            &format!("{escaped}; call void @unknown(ptr null); ret i32 0"),
            &format!("{escaped}; tail call void @unknown(ptr null); ret i32 0"),
        ),
        ("%r = load volatile i32, ptr @g; ret i32 0", "ret i32 0"),
        (
            "call void @unknown(ptr null); %r = udiv i32 1, %x; ret i32 %r",
            "%r = udiv i32 1, %x; call void @unknown(ptr null); ret i32 %r",
        ),
        ("store i32 1, ptr @g; ret i32 0", "call void @poke(ptr @g); ret i32 0"),
        ("ret i32 0", "br label %l; l:; br label %l"),
        ("store i32 1, ptr %q; ret i32 0", &format!("{rebased}; store i32 1, ptr %same; ret i32 0")),
    ] {
        assert!(matches!(verdict(before, after), Verdict::Wrong(_)), "{after}: {:?}", verdict(before, after));
    }
}

#[test]
fn main_gives_its_status_or_its_fault() {
    let main = |body: &str| run_main(format!("define i32 @main() {{\n{}\n}}", body.replace(';', "\n")).as_bytes());
    assert_eq!(
        main("indirectbr ptr blockaddress(@main, %b), [label %a, label %b]; a:; ret i32 1; b:; ret i32 2"),
        Ok(2)
    );
    assert!(main("%r = shl i32 1, 32; ret i32 %r").unwrap_err().contains("poison"));
    assert!(main("%s = alloca i16; store i32 0, ptr %s, align 1; ret i32 0").unwrap_err().contains("out of bounds"));
}
