//! Several inputs.

use crate::{file_with, hone, path_of};

const MAIN: &str = "declare i32 @one()\ndefine i32 @main() {\n  %x = call i32 @one()\n  ret i32 %x\n}\n";
const LIBRARY: &str = "define i32 @one() {\n  ret i32 1\n}\n@spare = global i32 0\n";

#[test]
fn several_inputs_are_linked_before_the_passes() {
    let (library, other) = (file_with(LIBRARY), file_with("define i32 @one() {\n  ret i32 2\n}\n"));
    let linked = |options: &[&str]| {
        let outcome = hone(&[&["-S", "-O2", "-", path_of(&library)], options].concat(), MAIN);
        assert_eq!((outcome.status, &*outcome.err), (0, ""));
        let has = |text| outcome.out.contains(text);
        assert!(!has("call "), "{}", outcome.out);
        [has("@one"), has("@spare"), has("ret i32 2")]
    };
    assert_eq!(linked(&[]), [true, true, false]);
    assert_eq!(linked(&["-only-needed"]), [true, false, false]);
    assert_eq!(linked(&["--internalize"]), [false, false, false]);
    assert_eq!(linked(&["-override", path_of(&other)]), [true, true, true]);
}

#[test]
fn a_conflict_or_a_bad_input_is_an_error_with_its_files() {
    let (library, broken) = (file_with(LIBRARY), file_with("define void @f() {\n  %x = add i8 %x, 1\n  ret void\n}"));
    let complaint = |arguments: &[&str]| {
        let outcome = hone(arguments, LIBRARY);
        assert_eq!((outcome.status, &*outcome.out), (1, ""));
        outcome.err
    };
    let twice = format!("hone: error: the symbol 'one' is defined in both <stdin> and {}\n", path_of(&library));
    assert_eq!(complaint(&["-", path_of(&library)]), twice);
    assert!(complaint(&["-", path_of(&broken)]).starts_with(&format!("hone: {}: error: in @f", path_of(&broken))));
    assert_eq!(complaint(&["-", "-"]), "hone: error: standard input can be read only once\n");
}
