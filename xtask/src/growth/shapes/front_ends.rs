//! Unoptimized code as front ends and obfuscators write it, with its variables in stack slots.

use super::{copies, entries, function, in_a_row};

/// Calls of a helper that has a cleanup, all in one `try` whose handler asks how far they came.
pub fn calls_in_try(count: usize) -> String {
    let calls =
        copies("store i32 N, ptr %step\n  invoke void @helper(i32 N) to label %bM unwind label %pad\nbM:", 0..count);
    format!(
        "declare i32 @personality(...)
define internal void @helper(i32 %x) personality ptr @personality {{
  %object = alloca i32\n  store i32 %x, ptr %object\n  invoke void @fill(ptr %object) to label %done unwind label %undo
done:\n  call void @fill(ptr %object) nounwind\n  ret void
undo:\n  %thrown = landingpad {{ ptr, i32 }} cleanup\n  call void @fill(ptr %object) nounwind\n  resume {{ ptr, i32 }} %thrown\n}}
define i32 @f() personality ptr @personality {{\n  %step = alloca i32\n{calls}  ret i32 -1
pad:\n  %caught = landingpad {{ ptr, i32 }} catch ptr null\n  %r = load i32, ptr %step\n  ret i32 %r\n}}\n"
    )
}

/// One value is compared with many constants, to set variables that only a debugger reads.
pub fn dead_checks(count: usize) -> String {
    let check = "#dbg_declare(ptr %sN, !10N, !DIExpression(), !5)\n  store i32 %v0, ptr %sN\n  %tN = icmp eq i32 %n, N
  br i1 %tN, label %cN, label %bM\ncN:\n  store i32 N, ptr %sN\n  br label %bM\nbM:";
    let (slots, checks) = (copies("%sN = alloca i32", 0..count), copies(check, 0..count));
    let variables = copies("!10N = !DILocalVariable(name: \"sN\", scope: !3, file: !2, type: !4)", 0..count);
    format!(
        "define i32 @f(i32 %n, i32 %v0) !dbg !3 {{\n{slots}{checks}  ret i32 %v0\n}}
!llvm.module.flags = !{{!0}}\n!llvm.dbg.cu = !{{!1}}\n!0 = !{{i32 2, !\"Debug Info Version\", i32 3}}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: \"checks.c\", directory: \"\")
!3 = distinct !DISubprogram(name: \"f\", file: !2, type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)\n!5 = !DILocation(line: 1, scope: !3)\n{variables}"
    )
}

/// A struct is copied after each change of one field, and has as many fields as there are copies.
pub fn struct_copies(count: usize) -> String {
    let copy = |to: &str, from: &str| {
        format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {}, i1 false)\n", 8 * count)
    };
    let change = "%aN = getelementptr i64, ptr %sN, i64 N\n  %xN = load i64, ptr %aN\n  %yN = xor i64 %xN, R
  store i64 %yN, ptr %aN\n  ";
    let slots = copies(&format!("%sN = alloca [{count} x i64]"), 0..=count);
    let changes = copies(&(change.to_owned() + &copy("%sM", "%sN")), 0..count);
    function(&format!("{slots}  {}{changes}  {}  ret i32 0\n", copy("%s0", "%p"), copy("%p", &format!("%s{count}"))))
}

/// Every block returns to one `switch`, where all variables meet.
pub fn flattened(count: usize) -> String {
    let case = "cN:\n  %xN = load i32, ptr %sH\n  %yN = call i32 @opaque(i32 %xN)\n  store i32 %yN, ptr %sN
  %tN = icmp ult i32 %yN, %n\n  %kN = select i1 %tN, i32 M, i32 H\n  store i32 %kN, ptr %state\n  br label %head";
    let (slots, starts) = (copies("%sN = alloca i32", 0..count), copies("store i32 %v0, ptr %sN", 0..count));
    let (table, cases) = (copies("i32 N, label %cN", 0..count), copies(case, 0..count));
    function(&format!(
        "  %state = alloca i32\n{slots}{starts}  store i32 0, ptr %state\n  br label %head
head:\n  %k = load i32, ptr %state\n  switch i32 %k, label %end [\n{table}  ]\n{cases}end:\n  ret i32 0\n"
    ))
}

/// One loop with very many induction variables, each of which is worth widening.
pub fn counters(count: usize) -> String {
    let step =
        "%jN = add nsw i32 %iN, M\n  %wN = sext i32 %iN to i64\n  %aN = getelementptr inbounds i16, ptr %p, i64 %wN
  store i16 R, ptr %aN";
    let (phis, steps) = (copies("%iN = phi i32 [ H, %b0 ], [ %jN, %head ]", 0..count), copies(step, 0..count));
    function(&format!(
        "  br label %head\nhead:\n{phis}{steps}  %t = icmp slt i32 %j0, %n\n  br i1 %t, label %head, label %end
end:\n  ret i32 %j1\n"
    ))
}

/// Each inlined call brings alias scopes of its own.
pub fn exclusive_calls(count: usize) -> String {
    let callee = "define internal i32 @step(ptr noalias %from, ptr noalias %to, i32 %x) {\n  %y = load i32, ptr %from
  store i32 %x, ptr %to\n  %z = call i32 @opaque(i32 %y)\n  ret i32 %z\n}\n";
    in_a_row("%aN = getelementptr i32, ptr %p, i64 M\n  %vM = call i32 @step(ptr %p, ptr %aN, i32 %vN)", count) + callee
}

/// A list of stack slots, each of which can be promoted only after the one before it.
pub fn linked_slots(count: usize) -> String {
    let (slots, links) = (copies("%sN = alloca ptr", 0..=count), copies("store ptr %sM, ptr %sN", 0..count));
    let walk = copies("%aM = load ptr, ptr %aN", 0..count);
    function(&format!(
        "{slots}{links}  store i32 %v0, ptr %s{count}\n  %a0 = getelementptr i8, ptr %s0, i64 0\n{walk}  %r = load i32, ptr %a{count}
  ret i32 %r\n"
    ))
}

/// Such a list, in which each slot is also read through a `select`, which takes a branch to undo.
pub fn linked_choices(count: usize) -> String {
    let (slots, links) = (copies("%sN = alloca ptr", 0..count + 1), copies("store ptr %sM, ptr %sN", 0..count));
    let step = "%aM = load ptr, ptr %aN\n  %qN = select i1 %c, ptr %aN, ptr %p\n  %xN = load ptr, ptr %qN\n  br label %bM\nbM:";
    let walk = copies(step, 0..count);
    function(&format!(
        "{slots}{links}  %c = icmp eq i32 %n, 0\n  %a0 = getelementptr i8, ptr %s0, i64 0\n{walk}  ret i32 0\n"
    ))
}

/// Half of the cases of a `switch` cannot happen.
pub fn impossible_cases(count: usize) -> String {
    let case = "cN:\n  %xN = call i32 @opaque(i32 R)\n  br label %end\ndN:\n  store i32 N, ptr %p\n  unreachable";
    let (table, cases) = (copies("i32 N, label %cN i32 -M, label %dN", 0..count), copies(case, 0..count));
    let entries = entries("[ %xN, %cN ]", count);
    function(&format!(
        "  switch i32 %n, label %end [\n{table}  ]\n{cases}end:\n  %r = phi i32 [ 0, %b0 ]{entries}  ret i32 %r\n"
    ))
}
