//! Poison, fast-math flags and addresses.

use crate::{in_loop, right, wrong};

#[test]
fn poison_stays_in_its_bytes() {
    let program = |copy: &str| {
        format!(
            "%a = alloca i64; %b = alloca i64; %a4 = getelementptr i8, ptr %a, i64 4; %b4 = getelementptr i8, ptr %b, i64 4;
            store i32 poison, ptr %a; store i32 %x, ptr %a4; {copy}; %r = load i32, ptr %b4; ret i32 %r"
        )
    };
    let bytes = program("call void @llvm.memcpy(ptr %b, ptr %a, i64 8, i1 false)");
    wrong(&bytes, &program("%w = load i64, ptr %a; store i64 %w, ptr %b"), "poison instead of");
    right(&bytes, &program("%w = load <8 x i8>, ptr %a; store <8 x i8> %w, ptr %b"));
}

#[test]
fn a_store_of_undef_hides_poison() {
    let hidden = "store i32 poison, ptr @g; store i32 undef, ptr @g; ret i32 0";
    wrong(hidden, "store i32 poison, ptr @g; ret i32 0", "poison instead of undef");
    right(hidden, "store i32 0, ptr @g; ret i32 0");
}

#[test]
fn a_rebased_address_loses_nuw() {
    let program = |address: &str| {
        format!("%tail = getelementptr i8, ptr %p, i64 12; %at = {address}; %r = load i32, ptr %at; ret i32 %r")
    };
    let before = program("getelementptr nuw i8, ptr %p, i64 4");
    wrong(&before, &program("getelementptr nuw i8, ptr %tail, i64 -8"), "poison");
    right(&before, &program("getelementptr i8, ptr %tail, i64 -8"));
}

#[test]
fn a_range_goes_with_the_bits_that_made_it_true() {
    let program = |range: &str, high: &str| {
        format!(
            "%low = and i32 %x, 255; %marked = or i32 %low, 256;
            %w = call {range} i32 @llvm.fshl.i32(i32 {high}, i32 %x, i32 4); %r = and i32 %w, 255; ret i32 %r"
        )
    };
    let range = "range(i32 4096, 8192)";
    wrong(&program(range, "%marked"), &program(range, "%x"), "poison instead of");
    right(&program(range, "%marked"), &program("", "%x"));
}

#[test]
fn floats_are_regrouped_only_under_flags_on_each_operation() {
    let result = "%r = bitcast float %b to i32; ret i32 %r";
    let sum =
        |inner: &str, outer: &str| format!("%a = fadd {inner} float %u, %v; %b = fadd {outer} float %a, 1.0; {result}");
    let regrouped = |flags: &str| format!("%a = fadd {flags} float %v, 1.0; %b = fadd {flags} float %u, %a; {result}");
    right(&sum("reassoc", "reassoc"), &regrouped("reassoc"));
    wrong(&sum("", "reassoc"), &regrouped("reassoc"), "instead of");
    wrong(&sum("reassoc", ""), &regrouped("reassoc"), "instead of");
    wrong(&sum("reassoc", "reassoc"), &regrouped("reassoc nnan"), "poison instead of");

    let by_reciprocal = format!("%a = fdiv float 1.0, %v; %b = fmul float %u, %a; {result}");
    right(&format!("%b = fdiv arcp float %u, %v; {result}"), &by_reciprocal);
    wrong(&format!("%b = fdiv reassoc float %u, %v; {result}"), &by_reciprocal, "instead of");
}

#[test]
fn addresses_of_live_slots_differ_as_integers_too() {
    let program = |second: &str| {
        format!(
            "%a = alloca i8; %b = alloca i8; %m = ptrtoint ptr %a to i64; %n = ptrtoint ptr {second} to i64;
            %c = icmp eq i64 %m, %n; %r = zext i1 %c to i32; ret i32 %r"
        )
    };
    wrong(&program("%b"), &program("%a"), "i32 1 instead of i32 0");
    right(&program("%b"), "ret i32 0");
}

#[test]
fn a_search_from_a_slot_may_find_any_pointer() {
    let search = |element: &str| {
        let step = format!("%at = getelementptr {element}, ptr %s, i32 %i; %c = icmp eq ptr %at, %valid");
        format!("%s = alloca i32; {}; %r = zext i1 %c to i32; ret i32 %r", in_loop(&step))
    };
    let stray = search("[4096 x i8]").replace("[0, %entry]", "[-1, %entry]");
    wrong(&stray, "ret i32 0", "i32 0 instead of i32 1");
    right(&stray, &stray.replace("zext i1 %c to i32", "select i1 %c, i32 1, i32 0"));
    right(&search("i8"), "ret i32 0");
    // Another thread may free the object that is sought.
    let after_release = stray
        .replace("%valid", "%p")
        .replace("%s = alloca i32;", "%s = alloca i32; store atomic i32 1, ptr @flag release, align 4;");
    right(&after_release, &after_release.replace("zext i1 %c to i32", "select i1 %c, i32 1, i32 0"));
}
