//! `hone-prove ir` as a user runs it. These tests need z3.

use std::fs;
use std::process::Command;

const HEADER: &str = "@g = global i8 0\n@text = constant [3 x i8] c\"ab\\00\"\ndeclare i64 @strlen(ptr)\ndeclare i32 @memcmp(ptr, ptr, i64)\ndeclare void @use(i8)\ndefine i8 @f(i8 %x, i8 noundef %y, ptr %p, ptr %q) {\nentry:\n";

fn run(before: &str, after: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, body) in [("before.ll", before), ("after.ll", after)] {
        fs::write(folder.path().join(name), format!("{HEADER}{}\n}}\n", body.replace(';', "\n"))).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone-prove"));
    let output = command.current_dir(folder.path()).args(["ir", "before.ll", "after.ll"]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn expect(status: i32, cases: &[(&str, &str, &str)]) {
    for (before, after, words) in cases {
        let found = run(before, after);
        assert!(found.0 == status && found.1.contains(words), "{before}\n=>\n{after}\n{found:?}");
    }
}

const COUNT: &str = "br label %l; l:; %i = phi i8 [0, %entry], [%j, %l]; %j = add i8 %i, 1; %c = icmp ult i8 %i, %y; \
    br i1 %c, label %l, label %e; e:; ret i8 %i";

#[test]
fn right_changes_are_proved() {
    expect(
        0,
        &[
            ("%r = add i8 %x, %x; ret i8 %r", "%r = shl i8 %x, 1; ret i8 %r", "@f: proved\n"),
            ("%r = mul i8 %y, 2; ret i8 %r", "%r = add i8 %y, %y; ret i8 %r", "@f: proved\n"),
            (
                "%n = xor i8 %x, -1; call void @use(i8 %n); %r = add i8 %n, %x; %s = add i8 %r, %x; ret i8 %s",
                "%n = sub i8 -1, %x; call void @use(i8 %n); %s = add i8 %x, -1; ret i8 %s",
                "@f: proved\n",
            ),
            ("ret i8 undef", "ret i8 %y", "@f: proved\n"),
            ("store i8 %y, ptr %p; %r = load i8, ptr %p; ret i8 %r", "store i8 %y, ptr %p; ret i8 %y", "@f: proved\n"),
            (
                "%s = alloca i8; store i8 %y, ptr %s; call void @use(i8 1); %r = load i8, ptr %s; ret i8 %r",
                "call void @use(i8 1); ret i8 %y",
                "@f: proved\n",
            ),
            (COUNT, "ret i8 %y", "proved to 4 iterations"),
        ],
    );
}

#[test]
fn wrong_changes_are_shown() {
    expect(
        1,
        &[
            ("%r = add i8 %y, 1; ret i8 %r", "%r = add nsw i8 %y, 1; ret i8 %r", "%y = 127"),
            (
                "%r = add i8 %y, 1; ret i8 %r",
                "%r = add nsw i8 %y, 1; ret i8 %r",
                "the source returns -128\n  the target returns poison",
            ),
            ("%r = mul i8 %x, 2; ret i8 %r", "%r = add i8 %x, %x; ret i8 %r", "%x = undef"),
            (
                "%c = icmp eq i8 %x, 0; %r = select i1 %c, i8 %y, i8 0; call void @use(i8 %x); ret i8 %r",
                "%c = icmp eq i8 %x, 0; %s = add i8 %x, %y; %r = select i1 %c, i8 %s, i8 0; call void @use(i8 %x); ret i8 %r",
                "%x = undef",
            ),
            ("%r = freeze i8 %x; ret i8 %r", "ret i8 %x", "wrong"),
            (
                "store i8 1, ptr %p; store i8 2, ptr %q; %r = load i8, ptr %p; ret i8 %r",
                "store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1",
                "the results differ",
            ),
            (
                "store i8 1, ptr @g; call void @use(i8 0); store i8 2, ptr @g; ret i8 0",
                "call void @use(i8 0); store i8 2, ptr @g; ret i8 0",
                "a call of @use",
            ),
            (
                "call void @use(i8 0); %r = udiv i8 1, %y; ret i8 %r",
                "%r = udiv i8 1, %y; call void @use(i8 0); ret i8 %r",
                "undefined behaviour",
            ),
            ("call void @use(i8 0); ret i8 0", "ret i8 0", "missing"),
            (COUNT, "ret i8 0", "wrong"),
            ("ret i8 0", "ret i8 %z", "after.ll:8:8: error"),
        ],
    );
}

#[test]
fn what_is_not_modelled_is_not_proved() {
    let volatile = "%r = load volatile i8, ptr %p; ret i8 %r";
    let invariant = "%r = load i8, ptr %p, !invariant.load !{}; ret i8 %r";
    expect(2, &[(volatile, volatile, "volatile"), ("%r = load i8, ptr %p; ret i8 %r", invariant, "aliasing")]);
}

#[test]
fn the_library_and_pointers_have_their_meaning() {
    let length = "%n = call i64 @strlen(ptr @text); %r = trunc i64 %n to i8; ret i8 %r";
    let compares =
        "%o = call i32 @memcmp(ptr %p, ptr @text, i64 1); %c = icmp slt i32 %o, 0; %r = zext i1 %c to i8; ret i8 %r";
    let loads =
        |test: &str| format!("%b = load i8, ptr %p; %c = icmp {test} i8 %b, 97; %r = zext i1 %c to i8; ret i8 %r");
    let chooses = "%c = icmp eq ptr %p, null; %s = select i1 %c, ptr null, ptr %p; store ptr %s, ptr %q; ret i8 0";
    let keeps = "store ptr %p, ptr %q; ret i8 0";
    expect(0, &[(length, "ret i8 2", "proved"), (compares, &loads("ult"), "proved"), (chooses, keeps, "proved")]);
    expect(2, &[(length, "ret i8 3", "differ"), (compares, &loads("slt"), "differ")]);
    expect(1, &[(keeps, chooses, "memory differs")]);
}

#[test]
fn a_slot_that_escapes_must_not_die_early() {
    let code = |end: &str| format!("%s = alloca i8; store ptr %s, ptr %q; {end}; call void @use(i8 0); ret i8 0");
    let ends = code("call void @llvm.lifetime.end(ptr %s)");
    expect(0, &[(&ends, &code(""), "proved")]);
    expect(2, &[(&code(""), &ends, "differ")]);
}
