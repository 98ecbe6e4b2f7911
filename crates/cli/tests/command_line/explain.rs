//! `--explain`.

use std::process::Command;

use serde_json::{Value, json};

use crate::{SOURCE, file_with, hone, path_of, stdout_of};

#[test]
fn rules_and_other_passes_show_their_lines() {
    let source = "define i8 @f(i8 %0) {\n %2 = alloca i8\n store i8 %0, ptr %2\n %3 = load i8, ptr %2
        %4 = shl i8 %3, 1\n %5 = shl i8 %4, 2\n ret i8 %5\n}\ndefine internal void @g() {\n ret void\n}";
    let run = hone(&["-passes=mem2reg,instcombine,globaldce", "--explain", "-S"], source);
    let expected = [
        "\n  - %2 = alloca i8, align 1\n  - store i8 %0, ptr %2, align 1\n  - %3 = load i8, ptr %2, align 1\n",
        "@f: instcombine: shift_of_shift\n  - %4 = shl i8 %0, 1\n  - %5 = shl i8 %4, 2\n  + %new.7 = shl i8 %0, 3\n  + %5 = %new.7\n",
        "@g: globaldce: bodies removed (1)\n  - define internal void @g()\n",
    ];
    assert!(run.err.starts_with("@f: mem2reg") && expected.iter().all(|part| run.err.contains(part)), "{}", run.err);
    assert_eq!(run.out, hone(&["-passes=mem2reg,instcombine,globaldce", "-S"], source).out);
    assert!(!hone(&["-O2", "--explain=f", "-S"], source).err.contains("@g"));
    assert!(hone(&["-O2", "--explain=h", "-S"], SOURCE).err.contains("defines no function 'h'"));
}

#[test]
fn a_fold_that_moves_code_or_changes_a_user_shows_that() {
    let source = "define i8 @f(i8 %x) {\n %y = mul i8 %x, %x\n %c = icmp ne i8 %x, 9\n br i1 %c, label %a, label %b
        a:\n ret i8 %y\nb:\n ret i8 0\n}";
    let told = hone(&["-passes=instcombine", "--explain", "-S"], source).err;
    assert!(told.contains("  + %y = mul i8 %x, %x ; now in %a\n"), "{told}");
    assert!(told.contains("  + %c = icmp eq i8 %x, 9\n  + br i1 %c, label %b, label %a\n"), "{told}");
}

#[test]
fn json_lines_have_source_lines_and_do_not_depend_on_threads() {
    let c = file_with("unsigned f(unsigned x) {\n  x <<= 1;\n  return x << 2;\n}\nint g(int x) { return f(x) * 1; }");
    let flags = ["-xc", "-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"];
    // clang moves what the file's path shares with its own folder into the debug info's directory.
    let source = stdout_of(Command::new("clang-22").args(flags).arg(c.path()).current_dir(c.path().parent().unwrap()));
    let lines = |threads| hone(&["-O2", "-disable-output", "--explain-json", "-", threads], &source).out;
    assert_eq!(lines("--threads=1"), lines("--threads=4"));
    let records: Vec<Value> = lines("--threads=2").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let shift = records.iter().find(|record| record["rule"] == "shift_of_shift").unwrap();
    assert_eq!(shift["location"], json!({ "file": path_of(&c), "line": 3, "column": 12 }));
    assert_eq!((&shift["function"], &shift["pass"]), (&json!("@f"), &json!("instcombine")));
    assert!(records.iter().any(|record| record["pass"] == "inline" && record["function"] == "@g"));
    assert!(
        hone(&["-O2", "-S", "--explain=f"], &source).err.contains(&format!("shift_of_shift at {}:3:12\n", path_of(&c)))
    );
}
