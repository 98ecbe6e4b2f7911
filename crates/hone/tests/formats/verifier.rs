use crate::*;

/// Each line of the sample is part of the expected message, then a module.
#[test]
fn what_llvm_refuses_is_refused() {
    for (expected, source) in include_str!("../samples/invalid.txt").lines().map(|line| line.split_once(" | ").unwrap())
    {
        let message = read(source).map(drop).expect_err(source).to_string();
        assert!(message.contains(expected), "{source}\n{message}");
        assert!(llvm(&["opt-22", "-disable-output"], source).is_err(), "LLVM accepts {source}");
    }
}

#[test]
fn errors_show_their_place() {
    let message = |source| read(source).map(drop).unwrap_err().to_string();
    assert_eq!(
        message("; é\n@\"é\" = global int 0\n"),
        "<stdin>:2:15: error: expected a type\n@\"é\" = global int 0\n              ^"
    );
    assert_eq!(
        message("define void @f() {\n  %1 = add i8 %1, 1\n  ret void\n}"),
        "<stdin>: error: in @f: operand 0 does not dominate this use\n  %1 = add i8 %1, 1"
    );
}

#[test]
fn broken_debug_info_is_dropped_with_a_warning() {
    let faults = [
        ("Version\", i32 3", "Version\", i32 2", "its version is 2"),
        ("type: !11", "type: !3", "the field 'type' cannot hold this"),
        ("fragment, 0, 16", "fragment, 24, 16", "a proper part of its variable"),
        ("column: 7, scope: !10", "column: 7, scope: !1", "the field 'scope' cannot hold this"),
    ];
    for (good, bad, expected) in faults {
        let mut module = read(SAMPLES[2].replace(good, bad).replace("!others", ";")).unwrap();
        assert!(module.take_warnings().concat().contains(expected), "{expected}");
        assert!(!opt_text(module.to_string()).contains("dbg"));
    }
    assert!(read(SAMPLES[2]).unwrap().take_warnings().is_empty());
}

#[test]
fn a_bitcode_error_names_the_producer() {
    let mut bitcode = llvm(&["opt-22"], SAMPLES[1]).unwrap();
    bitcode[200..600].fill(0xff);
    let message = read(bitcode).map(drop).unwrap_err().to_string();
    assert!(message.contains("cannot read bitcode from 'LLVM22"), "{message}");
}

#[test]
fn an_old_expression_with_no_new_form_is_named() {
    let message = read("@a = global i8 0\n@b = global i64 udiv (i64 ptrtoint (i8* @a to i64), i64 3)")
        .map(drop)
        .unwrap_err()
        .to_string();
    assert!(message.starts_with("<stdin>:2:1: error: @b holds the constant expression 'udiv'"), "{message}");
}
