//! Calls that leave by `longjmp`, return twice, never return, free memory, see addresses or are convergent.

use crate::{in_loop, right, wrong};

#[test]
fn the_caller_sees_its_memory_after_a_longjmp() {
    let rest = |attributes: &str| format!("call void @step() {attributes}; store i32 2, ptr %own; ret i32 0");
    wrong(&format!("store i32 1, ptr %own; {}", rest("")), &rest(""), "at `longjmp`");
    right(&format!("store i32 1, ptr %own; {}", rest("willreturn")), &rest("willreturn"));
}

#[test]
fn setjmp_returns_to_memory_as_it_is_then() {
    for setjmp in ["setjmp", "llvm.eh.sjlj.setjmp"] {
        let program = |cell: &str, result: &str| {
            format!(
                "%cell = {cell}; store i32 1, ptr %cell; call i32 @{setjmp}(ptr @box); %r = load i32, ptr %cell;
                store i32 2, ptr %cell; call void @step(); ret i32 {result}"
            )
        };
        let heap = "call ptr @malloc(i64 4)";
        wrong(&program(heap, "%r"), &program(heap, "1"), "i32 1 instead of i32 2");
        right(&program("alloca i32", "%r"), &program("alloca i32", "1"));
    }
}

#[test]
fn an_endless_loop_must_stay_unless_it_must_progress() {
    let check =
        |call: &str| format!("%c = icmp slt i32 %x, 3; br i1 %c, label %a, label %b; a:; {call}; b:; ret i32 0");
    let (called, inlined) = (check("call void @spin(); br label %b"), check("br label %a"));
    wrong(&called, "ret i32 0", "the source has");
    wrong(&format!("mustprogress | {called}"), "mustprogress | ret i32 0", "the source has");
    right(&called, &inlined);
    wrong(&format!("mustprogress | {called}"), &format!("mustprogress | {inlined}"), "`mustprogress` is broken");
    right(&format!("mustprogress | {inlined}"), "mustprogress | ret i32 0");
}

#[test]
fn inferred_attributes_are_promises() {
    let halts = "%r = call i32 @halts(i32 %x); ret i32 %r";
    wrong(&format!("mustprogress | {halts}"), &format!("mustprogress willreturn | {halts}"), "`willreturn` is broken");
    for promise in ["willreturn", "nofree", "nosync", "norecurse"] {
        let call = |attribute: &str| format!("call void @step() {attribute}; ret i32 0");
        wrong(&call(""), &format!("{promise} | {}", call("")), &format!("`{promise}` is broken"));
        right(&call(promise), &format!("{promise} | {}", call(promise)));
    }
    let acquire = "%r = load atomic i32, ptr @flag acquire, align 4; ret i32 %r";
    wrong(acquire, &format!("nosync | {acquire}"), "`nosync` is broken");
}

#[test]
fn a_pointer_that_is_not_captured_is_useless_afterwards() {
    let program = |captures: &str| {
        format!("call void @keep(ptr {captures} %p); %k = load ptr, ptr @box; %r = load i32, ptr %k; ret i32 %r")
    };
    wrong(&program(""), &program("captures(address)"), "`captures` rules out");
    right(&program(""), &program("captures(address, read_provenance)"));
}

#[test]
fn a_dereferenceable_argument_may_be_freed() {
    let load = "load i32, ptr %valid, align 1";
    let (call, keeping) = ("call void @step()", "call void @step() nofree nosync");
    wrong(&format!("{call}; ret i32 0"), &format!("{call}; {load}; ret i32 0"), "gone");
    right(&format!("{call}; ret i32 0"), &format!("{load}; {call}; ret i32 0"));
    right(&format!("{keeping}; ret i32 0"), &format!("{keeping}; {load}; ret i32 0"));
}

#[test]
fn live_slots_are_seen_at_different_addresses() {
    let program = |between: &str, second: &str| {
        format!(
            "%a = alloca i32; %b = alloca i32; call void @note(ptr %a); {between}; call void @note(ptr {second}); ret i32 0"
        )
    };
    wrong(&program("", "%b"), &program("", "%a"), "an address equals");
    wrong(&program("", "%a"), &program("", "%b"), "an address differs");
    right(&program("call void @llvm.lifetime.end(ptr %a)", "%b"), &program("", "%a"));
}

#[test]
fn a_call_on_a_copy_may_get_the_original() {
    let program = |second: &str| {
        format!(
            "%s = alloca i32; %a = call i32 @reader(ptr %p); call void @llvm.memcpy(ptr %s, ptr %p, i64 4, i1 false);
            %b = call i32 @reader(ptr {second}); %r = sub i32 %a, %b; ret i32 %r"
        )
    };
    assert!(!matches!(crate::verdict(&program("%s"), &program("%p")), hone_oracle::Verdict::Wrong(_)));
}

#[test]
fn a_convergent_call_keeps_its_threads_together() {
    let branch = |head: &str, first: &str, second: &str, end: &str| {
        format!(
            "{head}; %c = icmp slt i32 %x, 3; br i1 %c, label %a, label %b;
            a:; {first}; br label %j; b:; {second}; br label %j; j:; {end}; ret i32 %r"
        )
    };
    let vote = |name: &str| format!("%{name} = call i32 @vote(i32 %x)");
    let (joined, above) = (branch("", "", "", &vote("r")), branch(&vote("r"), "", "", ""));
    let split = branch("", &vote("m"), &vote("n"), "%r = phi i32 [%m, %a], [%n, %b]");
    right(&joined, &above);
    wrong(&joined, &split, "parts threads");
    wrong(&split, &joined, "joins threads");

    let use_of_one = "%r = phi i32 [%m, %a], [0, %b]";
    let (always, at_times) = (branch(&vote("m"), "", "", use_of_one), branch("", &vote("m"), "", use_of_one));
    wrong(&always, &at_times, "parts threads");
    wrong(&at_times, &always, "joins threads");

    let unrolled = "call i32 @vote(i32 0); call i32 @vote(i32 1); %r = call i32 @vote(i32 2); ret i32 %r";
    right(&format!("{}; ret i32 %r", in_loop("%r = call i32 @vote(i32 %i)")), unrolled);
}
