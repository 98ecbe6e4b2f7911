//! Code that is large enough to leave the usual paths: indexed phis, compacted bodies, cut chains of calls, crowded
//! blocks and budgets.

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

/// Whether `-stats` says that a pass has reached a budget.
fn reaches(source: &str, pass: &str, budget: &str) -> bool {
    let context = Context::new(Settings::default()).unwrap();
    let mut module = context.read(source.as_bytes(), "large", &ReadOptions::default()).unwrap();
    let mut options = RunOptions::default();
    options.statistics = true;
    let report = module.optimize(&pass.parse().unwrap(), &options).unwrap();
    report.statistics().any(|(_, event, _)| event == format!("over budget: {budget}"))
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

/// `@all` runs `@one` on each number below `count`, which the judge would not guess.
fn on_each_number(one: &str, count: usize) -> String {
    format!(
        "{one}
        define i32 @all(i32 noundef %seed) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %hash = phi i32 [ %seed, %entry ], [ %mixed, %loop ]
          %result = call i32 @one(i32 %i, i32 %hash)
          %spread = mul i32 %hash, 31
          %mixed = add i32 %spread, %result
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, {count}
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 %mixed
        }}"
    )
}

#[test]
fn a_long_chain_of_slots_that_point_to_each_other_is_promoted() {
    let source = format!(
        "define i32 @all(i32 noundef %x, i1 noundef %c) {{
          {}{}
          store i32 %x, ptr %s100
          %p0 = load ptr, ptr %s0
          {}
          ret i32 %r
        }}",
        numbered("%sN = alloca ptr\n", 101),
        numbered("store ptr %sM, ptr %sN\n", 100),
        numbered(
            "br i1 %c, label %sideN, label %joinN\nsideN:\n br label %joinN\njoinN:\n%pM = load ptr, ptr %pN\n",
            99
        ) + "br i1 %c, label %set, label %end\nset:\n store i32 7, ptr %p99\n br label %end\nend:\n %r = load i32, ptr %p99",
    );
    for pass in ["sroa", "mem2reg"] {
        let result = checked(&source, pass);
        assert!(!result.contains("alloca") && result.matches(" phi ").count() == 1, "{result}");
    }
}

#[test]
fn slots_with_few_accesses_stay_in_memory_where_hundreds_of_edges_meet() {
    let source = |count: usize| {
        format!(
            "define i32 @all(i32 noundef %x) {{
            entry:
              %state = alloca i32
              {}
              store i32 0, ptr %state
              br label %head
            head:
              %k = load i32, ptr %state
              switch i32 %k, label %exit [ {} ]
            {}
            exit:
              %r = load i32, ptr %s{count}
              ret i32 %r
            }}",
            numbered("%sN = alloca i32\n store i32 %x, ptr %sN\n", count + 1),
            numbered("i32 N, label %caseN\n", count),
            numbered(
                "caseN:\n %oldN = load i32, ptr %sN\n %newN = mul i32 %oldN, M1\n store i32 %newN, ptr %sM
                store i32 M, ptr %state\n br label %head\n",
                count
            ),
        )
    };
    for pass in ["sroa", "mem2reg"] {
        assert!(!checked(&source(50), pass).contains("alloca") && !reaches(&source(50), pass, "phi entries"));
        let result = checked(&source(300), pass);
        assert!(result.contains("alloca") && !result.contains("%state = alloca"));
        assert!(reaches(&source(300), pass, "phi entries"));
    }
}

#[test]
fn a_long_chain_of_copies_is_cut_only_in_part() {
    let source = |count: usize| {
        let step = format!(
            "%sM = alloca [{count} x i8]\n %fieldN = getelementptr i8, ptr %sN, i64 N\n %oldN = load i8, ptr %fieldN
            %newN = add i8 %oldN, %x\n store i8 %newN, ptr %fieldN
            call void @llvm.memcpy.p0.p0.i64(ptr %sM, ptr %sN, i64 {count}, i1 false)\n"
        );
        format!(
            "@out = global [{count} x i8] zeroinitializer
            define void @all(i8 noundef %x) {{
              %s0 = alloca [{count} x i8]
              call void @llvm.memset.p0.i64(ptr %s0, i8 3, i64 {count}, i1 false)
              {}
              call void @llvm.memcpy.p0.p0.i64(ptr @out, ptr %s{count}, i64 {count}, i1 false)
              ret void
            }}",
            numbered(&step, count)
        )
    };
    assert!(!checked(&source(20), "sroa").contains("alloca") && !reaches(&source(20), "sroa", "pieces of slots"));
    assert!(checked(&source(120), "sroa").contains("alloca") && reaches(&source(120), "sroa", "pieces of slots"));
}

#[test]
fn a_long_chain_of_joins_becomes_one() {
    let one = format!(
        "define i32 @one(i32 %i, i32 %x) {{
          switch i32 %i, label %join0 [ {} ]
        join0:
          %v0 = xor i32 %x, 5
          br label %join1
        {}
        join49:
          ret i32 %v48
        }}",
        numbered("i32 N, label %caseN\n", 48),
        numbered("caseN:\n %wN = udiv i32 %x, M\n br label %joinM\n", 48)
            + &(1..=48)
                .map(|n| format!(
                    "join{n}:\n %v{n} = phi i32 [ %v{0}, %join{0} ], [ %w{0}, %case{0} ]\n br label %join{1}\n",
                    n - 1,
                    n + 1
                ))
                .collect::<String>(),
    );
    let result = checked(&on_each_number(&one, 50), "simplifycfg");
    assert_eq!(result.matches(" phi ").count(), 3);
}

#[test]
fn a_large_switch_loses_all_its_fatal_cases() {
    let one = format!(
        "@cell = global i32 9
        define i32 @one(i32 %i, i32 %x) {{
        entry:
          switch i32 %i, label %join [ {} ]
        {}
        join:
          %p = phi ptr {} [ null, %entry ]
          %r = load i32, ptr %p
          ret i32 %r
        }}",
        numbered("i32 N, label %liveN i32 -M, label %deadN i32 1000N, label %nullN\n", 300),
        numbered(
            "liveN:\n %vN = xor i32 %x, N\n store i32 %vN, ptr @cell\n br label %join
            deadN:\n store i32 N, ptr @cell\n unreachable\n nullN:\n br label %join\n",
            300
        ),
        numbered("[ @cell, %liveN ], [ null, %nullN ], ", 300),
    );
    let result = checked(&on_each_number(&one, 300), "simplifycfg");
    assert_eq!(result.matches(", label %live").count(), 300);
    assert!(!result.contains("null") && result.matches("unreachable").count() == 1, "{result}");
}

#[test]
fn many_tests_of_one_value_are_not_copied_into_each_other() {
    let test = "%tN = icmp eq i32 %i, N\n br i1 %tN, label %hitN, label %nextN
        hitN:\n store volatile i32 N, ptr @cell\n br label %nextN\n nextN:\n";
    let one =
        format!("@cell = global i32 0\ndefine i32 @one(i32 %i, i32 %x) {{\n{} ret i32 %x\n}}", numbered(test, 60));
    let source = on_each_number(&one, 8);
    assert!(checked(&source, "simplifycfg").matches(", label").count() < 600);
    assert!(reaches(&source, "simplifycfg", "copied cases"));
}

#[test]
fn the_budget_of_a_caller_grows_with_its_calls() {
    let source = format!(
        "define internal i32 @step(i32 %v0) {{\n{} ret i32 %v20\n}}
        define i32 @all(i32 %v0) {{\n{} ret i32 %v4000\n}}",
        numbered("%squareN = mul i32 %vN, %vN\n %vM = xor i32 %squareN, M\n", 20),
        numbered("%vM = call i32 @step(i32 %vN)\n", 4000),
    );
    assert!(!optimized(&source, "inline", false).contains("call "));
}

#[test]
fn a_long_sum_does_not_follow_each_of_its_terms_down_the_checks_between_them() {
    let check = "%vM = mul i32 %vN, %x\n %failsN = icmp eq i32 %y, N\n br i1 %failsN, label %exitN, label %nextN
        exitN:\n ret i32 N\n nextN:\n";
    let source =
        format!("define i32 @all(i32 %v0, i32 %x, i32 noundef %y) {{\n{} ret i32 %v400\n}}", numbered(check, 400));
    assert!(reaches(&source, "instcombine", "moved instructions"));
    checked(&source, "instcombine");
}
