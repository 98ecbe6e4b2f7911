//! Input that is built to exhaust the stack, the memory or the user's patience.

use crate::*;

fn survives_both_formats(source: &str) -> String {
    let mut module = read(source).unwrap();
    let text = module.to_string();
    assert!(read(module.to_bitcode().unwrap()).unwrap().to_string() == text);
    text
}

#[test]
fn nesting_has_a_limit() {
    let shapes: [fn(usize) -> String; 4] = [
        |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| {
            (0..depth).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect::<String>()
                + &format!("%t{depth} = type {{}}")
        },
        |depth| format!("@g = global ptr {}@g{}", "getelementptr (i8, ptr ".repeat(depth), ", i8 1)".repeat(depth)),
        |depth| format!("!list = !{{!0}} !0 = {}{}", "!{".repeat(depth), "}".repeat(depth)),
    ];
    for shape in shapes {
        survives_both_formats(&shape(2000));
        let message = read(shape(50_000)).map(drop).unwrap_err().to_string();
        assert!(message.contains("more than 2048 levels") && message.len() < 600, "{message}");
    }
}

#[test]
fn long_chains_need_no_deep_stack() {
    let count = 200_000;
    let nodes: String = (0..count).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)).collect();
    assert!(survives_both_formats(&format!("!list = !{{!0}}\n{nodes}!{count} = !{{}}")).lines().count() > count);
    let blocks: String = (0..count).map(|n| format!("b{n}: br label %b{}\n", n + 1)).collect();
    assert!(
        survives_both_formats(&format!("define void @f() {{ {blocks} b{count}: ret void }}")).lines().count() > count
    );
}

#[test]
fn huge_uniform_constants_stay_small() {
    let source = "@a = global [1000000000000 x [1000000 x i8]] zeroinitializer
        @b = global <2000000000 x i8> splat (i8 1)
        @c = global <2000000000 x ptr> splat (ptr @a)
        define void @f() { %4000000000 = add i8 1, 1 ret void }";
    assert!(survives_both_formats(source).len() < 500);
}

#[test]
fn metadata_that_bitcode_cannot_hold_is_an_error() {
    let variadic = "declare void @g(...)
        define void @f() { call void (...) @g(metadata !{}) ret void }";
    let pad = "declare void @g()
        define void @f() personality ptr @g {
          invoke void @g() to label %done unwind label %pad
        pad:
          %p = cleanuppad within none [metadata !{}]
          cleanupret from %p unwind to caller
        done:
          ret void
        }";
    for source in [variadic, pad] {
        let message = read(source).unwrap().to_bitcode().unwrap_err().to_string();
        assert!(message.contains("in @f: bitcode cannot hold metadata"), "{message}");
    }
}
