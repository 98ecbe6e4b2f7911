//! The programs of `examples/`.

#[path = "../../examples/calculator.rs"]
mod calculator;
#[path = "../../examples/call_graph.rs"]
mod call_graph;
#[path = "../../examples/checked_division.rs"]
mod checked_division;
#[path = "../../examples/compiler/main.rs"]
mod compiler;

use std::error::Error;
use std::io::Write;

use crate::{pipe, refused};

type Example = fn(&[String], &mut dyn Write) -> Result<(), Box<dyn Error>>;

fn on_file(example: Example, source: &str) -> String {
    let (mut file, mut out) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    file.write_all(source.as_bytes()).unwrap();
    example(&[file.path().to_str().unwrap().to_owned()], &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_calculator_makes_an_object_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let [object, program] = ["a.o", "a"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let source =
        "main() = print(fact(10)) + print(2 * (3 + 4) - 9 / 2); fact(n) = if n < 2 then 1 else n * fact(n - 1)";
    calculator::run(&[source.to_owned(), object.clone()]).unwrap();
    pipe("clang-22", &[&object, "-o", &program], b"");
    assert_eq!(pipe(&program, &[], b""), "3628800\n10\n");
    refused(calculator::compile("f(x) = f(x, x)"), "wrong number of arguments");
}

const SHAPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/compiler/shapes.src");

fn compile(arguments: &[&str]) -> Result<String, Box<dyn Error>> {
    let mut out = Vec::new();
    compiler::run(&Vec::from_iter(arguments.iter().map(|&word| word.to_owned())), &mut out)?;
    Ok(String::from_utf8(out)?)
}

#[test]
fn the_compiler_makes_an_executable_that_runs_and_that_gdb_can_inspect() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("shapes").to_str().unwrap().to_owned();
    for level in ["-O2", "-O0"] {
        compile(&[SHAPES, level, "build", &program]).unwrap();
        assert_eq!(pipe(&program, &[], b""), "yard has the area 12\nyard has the area 20\nyard has the area 30\n");
    }
    let commands = ["break area", "run", "print shape", "continue", "up", "info locals"].map(|it| ["-ex", it]);
    let seen = pipe("gdb", &[&["-batch", "-nx", &program], commands.as_flattened()].concat(), b"");
    for wanted in ["\"yard\", size = {x = 3, y = 4}}", "size = {x = 4, y = 5}}", "round = 1", "shapes.src:"] {
        assert!(seen.contains(wanted), "gdb does not show {wanted}:\n{seen}");
    }
}

#[test]
fn the_compiler_calls_a_function_in_its_own_process() {
    assert_eq!(compile(&[SHAPES, "-O2", "call", "squares", "100"]).unwrap(), "338350\n");
    let error = compile(&[SHAPES, "-O2", "call", "area", "1"]).unwrap_err().to_string();
    assert!(error.contains("takes no single int"), "{error}");
}

#[test]
fn the_compiler_reports_mistakes_with_their_lines() {
    for (source, words) in [
        ("fn f(): int {\n return \"a\"; }", ":2: expected int, found string"),
        ("fn f(): int {\n\n return g(); }", ":3: there is no function or struct 'g'"),
        ("struct S { a: int }\nfn f(s: S): int { return s.b; }", ":2: S has no field 'b'"),
        ("fn f(): int { return \"a", ":1: the string has no end"),
        ("fn f(): int {", ":1: the file ends too early"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, source).unwrap();
        let error = compile(&[file.path().to_str().unwrap(), "-O0", "call", "f", "0"]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_call_graph_has_loop_depths() {
    let source = "declare void @g()\ndefine void @f(ptr %p, i1 %c) {\n call void %p()\n br label %outer
        outer:\n br label %inner\ninner:\n call void @g()\n br i1 %c, label %inner, label %outer\n}";
    assert_eq!(on_file(call_graph::run, source), "f -> (indirect)\nf -> g at loop depth 2\n");
}

#[test]
fn the_custom_pass_checks_only_what_may_be_zero() {
    let source = "define i32 @f(i32 %x, i32 %y, i32 %z) {\n %odd = or i32 %z, 1\n %a = udiv i32 %x, %odd
        %b = sdiv i32 %a, %y\n ret i32 %b\n}";
    let output = on_file(checked_division::run, source);
    assert_eq!(output.matches("call void @llvm.trap").count(), 1, "{output}");
    assert!(output.contains("icmp eq i32 %y, 0"), "{output}");
}
