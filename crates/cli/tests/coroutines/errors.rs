//! What hone cannot lower must not reach a back end.

use std::io::Write;
use std::process::{Command, Stdio};

const START: &str = "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
    %frame = call ptr @llvm.coro.begin(token %id, ptr %p)";
const SUSPEND: &str = "%how = call i8 @llvm.coro.suspend(token none, i1 false)";

#[track_caller]
fn refuses(passes: &str, body: &str, wanted: &str) {
    let source = format!(
        "declare void @use(ptr)
        define void @odd(ptr %p, i64 %n) presplitcoroutine personality ptr @use {{\n{body}\nret void\n}}"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone"));
    command.args(["-S", &format!("-passes={passes}")]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(output.stdout.is_empty() && message.contains("in @odd") && message.contains(wanted), "{message}");
}

#[test]
fn other_lowerings_are_errors() {
    let retcon = "%id = call token @llvm.coro.id.retcon(i32 8, i32 4, ptr %p, ptr @use, ptr @use, ptr @use)";
    let asynchronous = "%id = call token @llvm.coro.id.async(i32 8, i32 4, i32 0, ptr @use)";
    for passes in ["default<O0>", "default<O2>", "coro-split", "coro-cleanup"] {
        refuses(passes, retcon, "retcon lowering");
        refuses(passes, asynchronous, "async lowering");
    }
}

#[test]
fn what_no_frame_can_hold_is_an_error() {
    let slot = format!("{START}\n%slot = alloca i8, i64 %n\ncall void @use(ptr %slot)\n{SUSPEND}");
    refuses("default<O0>", &slot, "dynamic stack slot");
    let funclet = "invoke void @use(ptr %p) to label %next unwind label %pad
        pad:\n%token = cleanuppad within none []\ncleanupret from %token unwind to caller\nnext:";
    refuses("default<O0>", &format!("{START}\n{funclet}\n{SUSPEND}"), "funclets");
}

#[test]
fn a_malformed_or_unsplit_coroutine_is_an_error() {
    refuses("default<O0>", SUSPEND, "must come after an llvm.coro.begin");
    refuses("default<O0>", &format!("{SUSPEND}\n{START}"), "must run once");
    refuses("coro-cleanup", START, "coro-split");
}

#[test]
fn a_type_test_that_guards_something_is_an_error_at_the_link() {
    let check = "%fits = call i1 @llvm.type.test(ptr %p, metadata !\"A\")\nstore i1 %fits, ptr %p";
    refuses("lto<O2>", check, "llvm.type.test");
}
