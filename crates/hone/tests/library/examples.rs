//! The programs of `examples/`.

#[path = "../../examples/calculator.rs"]
mod calculator;
#[path = "../../examples/call_graph.rs"]
mod call_graph;
#[path = "../../examples/checked_division.rs"]
mod checked_division;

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
