//! Code that is large enough to leave the usual paths: indexed phis, compacted bodies, and cut chains of calls.

use hone::{Context, ReadOptions, RunOptions, Settings};
use hone_oracle::{Verdict, compare};

fn optimized(source: &str, passes: &str, is_observed: bool) -> String {
    let context = Context::new(Settings::default()).unwrap();
    let mut module = context.read(source.as_bytes(), "large", &ReadOptions::default()).unwrap();
    let mut options = RunOptions::default();
    options.statistics = is_observed;
    module.optimize(&passes.parse().unwrap(), &options).unwrap();
    module.verify().unwrap();
    module.to_string()
}

/// The result, in which `@all` must do what it did, whether or not the run is observed.
fn checked(source: &str, passes: &str) -> String {
    let result = optimized(source, passes, false);
    assert_eq!(result, optimized(source, passes, true));
    let comparisons = compare(source.as_bytes(), result.as_bytes(), 2).unwrap();
    let verdict = &comparisons.iter().find(|it| it.function == "all").expect("it has changed").verdict;
    assert!(matches!(verdict, Verdict::Refines(_)), "{passes}: {verdict:?}");
    result
}

fn numbered(piece: &str, count: usize) -> String {
    (0..count).map(|n| piece.replace('N', &n.to_string()).replace('M', &(n + 1).to_string())).collect()
}

#[test]
fn a_phi_with_hundreds_of_entries_keeps_each_with_its_edge() {
    let source = format!(
        "define i32 @all(i32 noundef %seed) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %join ]
          %hash = phi i32 [ %seed, %entry ], [ %mixed, %join ]
          switch i32 %i, label %exit [ {} ]
        {}
        join:
          %picked = phi i32 {} [ 0, %dead ]
          %spread = mul i32 %hash, 31
          %mixed = add i32 %spread, %picked
          %next = add i32 %i, 1
          br label %loop
        dead:
          br label %join
        exit:
          ret i32 %hash
        }}",
        numbered("i32 N, label %caseN\n", 300),
        numbered(
            "caseN:\n %bitN = and i32 M, 3\n %testN = trunc i32 %bitN to i1\n br i1 %testN, label %oddN, label %join
            oddN:\n %sumN = xor i32 %hash, N\n br label %join\n",
            300
        ),
        numbered("[ %sumN, %oddN ], [ M, %caseN ], ", 300),
    );
    for passes in ["sccp,simplifycfg", "instcombine,jump-threading", "gvn", "default<O2>"] {
        checked(&source, passes);
    }
}

#[test]
fn of_a_long_chain_of_calls_only_what_is_named_stays() {
    let link = "define internal i32 @fN(i32 %x) {
          %slot = alloca i32
          store i32 %x, ptr %slot
          %a = mul i32 %x, 3M
          %b = call i32 @fM(i32 %a)
          %c = load i32, ptr %slot
          %d = xor i32 %b, %c
          ret i32 %d
        }\n";
    let source = numbered(link, 40)
        + "@table = global ptr @f30
        define internal i32 @f40(i32 %x) {
          ret i32 %x
        }
        define i32 @all(i32 noundef %x) {
          %direct = call i32 @f0(i32 %x)
          %pointer = load ptr, ptr @table
          %result = call i32 %pointer(i32 %direct)
          ret i32 %result
        }";
    let result = checked(&source, "default<O2>");
    assert!(result.contains("@f30(") && !result.contains("unreachable") && result.matches("define").count() < 6);
}

#[test]
fn only_the_last_of_hundreds_of_predictable_selects_in_a_block_become_branches() {
    let step = "%testN = icmp ult i32 %vN, 7N\n %sumN = add i32 %vN, M\n %vM = select i1 %testN, i32 %sumN, i32 %x, !prof !0\n";
    let source = format!(
        "target triple = \"x86_64-unknown-linux-gnu\"
        define i32 @all(i32 noundef %v0, i32 noundef %x) \"target-cpu\"=\"x86-64\" {{\n{} ret i32 %v500\n}}
        !0 = !{{!\"branch_weights\", i32 100000, i32 1}}",
        numbered(step, 500)
    );
    let result = checked(&source, "codegenprepare");
    assert!((1..500).contains(&result.matches("= select ").count()));
}

#[test]
fn a_long_chain_of_selects_that_bound_each_other_is_not_searched_to_its_end() {
    let link = "%xM = load volatile i64, ptr @memory, !noundef !0\n%cM = icmp ult i64 %xM, %vN\n\
        %vM = select i1 %cM, i64 %xM, i64 7\n";
    let source = format!(
        "target datalayout = \"e-n8:16:32:64\"\n@memory = global i64 9\n!0 = !{{}}\n\
        define i64 @all(i64 %v0, i64 %w) {{\n{}store volatile i64 %v60, ptr @memory\n%t = trunc i64 %v60 to i32\n\
        %u = trunc i64 %w to i32\n%a = mul i32 %u, %t\n%z = zext i32 %a to i64\nret i64 %z\n}}\n",
        numbered(link, 60)
    );
    assert!(optimized(&source, "instcombine", false).contains("mul i64"));
}

#[test]
fn a_long_chain_is_folded_to_its_end_after_an_edge_has_died() {
    let source = format!(
        "define i32 @all(i32 %x, i32 %y) {{
        entry:
          %none = sub i32 %x, %x
          %always = icmp eq i32 %none, 0
          br i1 %always, label %live, label %join
        live:
          br label %join
        join:
          %v0 = phi i32 [ %y, %entry ], [ 3, %live ]
          {}
          ret i32 %v1000
        }}",
        numbered("%productN = mul i32 %vN, 77\n %vM = xor i32 %productN, M\n", 1000),
    );
    assert!(!checked(&source, "instcombine").contains("mul"));
}

#[test]
fn small_functions_that_outgrow_their_batch_get_every_pass() {
    let source = format!(
        "define internal i32 @big(i32 %v0) alwaysinline {{ {} ret i32 %v500 }} {}",
        numbered("%squareN = mul i32 %vN, %vN\n %vM = xor i32 %squareN, M\n", 500),
        numbered(
            "define i32 @callerN(i32 %x) {\n %r = call i32 @big(i32 %x)\n %none = sub i32 %r, %r\n ret i32 %none }\n",
            40
        ),
    );
    for is_observed in [false, true] {
        let result = optimized(&source, "cgscc(inline,function(instcombine))", is_observed);
        assert_eq!(result.matches("ret i32 0").count(), 40);
    }
}
