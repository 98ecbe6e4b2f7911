//! `--rules` and `--disable-rule`.

use std::process::Command;

use crate::{SOURCE, example, file_with, hone, path_of, stdout_of};

fn operations(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.starts_with("  %")).filter_map(|line| line.split_whitespace().nth(2)).collect()
}

#[test]
fn the_example_rules_are_proved_and_undo_what_opt_leaves() {
    let (rules, input) = (example("mba.rules"), example("obfuscated.ll"));
    let proofs = stdout_of(Command::new(env!("CARGO_BIN_EXE_hone-prove")).args(["rules", "--quick", &rules]));
    assert!(proofs.starts_with("5 proved, 0 trusted"), "{proofs}");
    let by_opt = stdout_of(Command::new("opt-22").args(["-O2", "-S", &input]));
    assert_eq!(operations(&by_opt).len(), operations(&std::fs::read_to_string(&input).unwrap()).len());
    let run = hone(&["-O2", "-S", "--rules", &rules, "--explain", &input], "");
    assert_eq!(operations(&run.out), ["add", "add", "sub", "xor", "mul"], "{}", run.err);
    assert!(run.err.contains("@product: instcombine: mba_product\n"), "{}", run.err);
    let without = hone(&["-O2", "-S", "--rules", &rules, "--disable-rule", "mba_product", &input], "");
    assert!(operations(&without.out).len() > 5);
}

#[test]
fn mistakes_and_loops_are_named() {
    let cases = [
        ("rule typo\n  add %x, %y\n  => add %x, %z\n", ":3:14: error: "),
        ("rule typo\n  add %x, %y\n  => add %x, %z\n", "\n  => add %x, %z\n             ^~"),
        ("rule shift_of_shift\n  add %x, 0\n  => %x\n", "two rules have the name 'shift_of_shift'"),
        (
            "rule contrary\n  shl %x, 3\n  => mul %x, 8\n  because \"I say so\"\n",
            "in @f: the rule `contrary` applies without end",
        ),
    ];
    for (text, words) in cases {
        let (file, source) = (file_with(text), SOURCE.replace("add i32 %y, 0", "shl i32 %y, 3"));
        let run = hone(&["-O2", "-S", "--rules", path_of(&file)], &source);
        assert!(run.status == 1 && run.out.is_empty() && run.err.contains(words), "{}", run.err);
    }
    assert!(hone(&["-S", "--rules", "absent.rules"], SOURCE).err.contains("absent.rules: error: cannot read"));
    assert!(hone(&["-S", "--disable-rule", "absent"], SOURCE).err.contains("has the name 'absent'"));
}

#[test]
fn each_name_that_is_explained_can_be_disabled() {
    let input = example("clamp.ll");
    let names = |more: &[&str]| -> Vec<String> {
        let run = hone(&[&["-O2", "-disable-output", "--explain-json=-", &input], more].concat(), "");
        assert_eq!(run.status, 0, "{}", run.err);
        let rule =
            |line: &str| Some(serde_json::from_str::<serde_json::Value>(line).unwrap()["rule"].as_str()?.to_owned());
        run.out.lines().filter_map(rule).collect()
    };
    let fired = names(&[]);
    let (rule, fold_in_code) = ("shift_of_shift".to_owned(), "infer_flags".to_owned());
    assert!(fired.contains(&rule) && fired.contains(&fold_in_code), "{fired:?}");
    for name in fired {
        assert!(!names(&["--disable-rule", &name]).contains(&name), "{name}");
    }
}

#[test]
fn a_rule_that_never_fires_says_why() {
    let rules = file_with(
        "rule at_root\n mul %x, 8 => shl %x, 3
         rule inside\n udiv (mul nuw %x, 4), %y => udiv (shl nuw %x, 2), %y
         rule picky\n sdiv %x, C if C == 1000 => ashr %x, 10
         rule dear\n urem (srem %x, %y), 7 => urem (add (xor %x, %y), 1), 7 because \"a test\"
         rule absent\n bswap (ctpop %x) => ctpop %x
         rule fires\n fshl %x, (bitreverse %y), 5 => %x
         rule off\n bswap (cttz %x) => %x",
    );
    let source = "define void @f(i32 %x, i32 %y, ptr %p) {
          %a = mul i32 %x, 8
          store volatile i32 %a, ptr %p
          %b = mul nuw i32 %x, 4
          %c = udiv i32 %b, %y
          store volatile i32 %c, ptr %p
          %d = sdiv i32 %x, 999
          store volatile i32 %d, ptr %p
          %e = srem i32 %x, %y
          store volatile i32 %e, ptr %p
          %f = urem i32 %e, 7
          store volatile i32 %f, ptr %p
          %g = call i32 @llvm.bitreverse.i32(i32 %y)
          %h = call i32 @llvm.fshl.i32(i32 %x, i32 %g, i32 5)
          store volatile i32 %h, ptr %p
          ret void
        }";
    let warnings = |more: &[&str]| {
        let run = hone(&[&["-S", "--rules", path_of(&rules), "--disable-rule=off"], more].concat(), source);
        assert_eq!(run.status, 0, "{}", run.err);
        run.err
    };
    let said = warnings(&["-O2"]);
    let expected = [
        ":1: warning: the rule `at_root` never fired: `FOLD` took its pattern first in @f; --disable-rule FOLD",
        ":3: warning: the rule `inside` never fired: `FOLD` took its pattern first in @f",
        "`picky` never fired: its pattern is in @f, but its conditions",
        "`dear` never fired: its pattern is in @f, but the result costs more",
        "`absent` never fired: no code has its pattern",
    ];
    let fold = said.split('`').nth(3).unwrap();
    assert_eq!(said.lines().count(), expected.len(), "{said}");
    said.lines().zip(expected).for_each(|(line, text)| assert!(line.contains(&text.replace("FOLD", fold)), "{said}"));
    assert!(!warnings(&["-O2", "--disable-rule", fold]).contains("at_root"));
    // Here the rule fires for another pass than `instcombine`.
    let said = warnings(&["-passes=early-cse"]);
    assert!(!said.contains("`fires`") && said.contains("in @f, but instcombine did not run on it"), "{said}");
}

#[test]
fn a_pass_without_named_folds_is_named_itself() {
    let rules = file_with("rule late\n add %x, 0 => %x");
    let said = hone(&["-S", "-passes=mem2reg,early-cse", "--rules", path_of(&rules)], SOURCE).err;
    assert!(said.ends_with("`late` never fired: the pass early-cse took its pattern first in @f\n"), "{said}");
}

#[test]
fn a_rule_applies_only_where_its_proof_reaches() {
    let rules = file_with("rule none_set\n icmp eq (reduce.add (zext i1 %v to i8)), 0\n => xor (reduce.or %v), true");
    let fires = |source: String| {
        let arguments =
            ["-S", "-p", "instcombine", "--explain", "--disable-rule", "reduction", "--rules", path_of(&rules)];
        hone(&arguments, &source).err.contains("instcombine: none_set\n")
    };
    let sum = |lanes: u32| {
        format!(
            "define i1 @f(<{lanes} x i1> %v) {{
              %wide = zext <{lanes} x i1> %v to <{lanes} x i8>
              %sum = call i8 @llvm.vector.reduce.add(<{lanes} x i8> %wide)
              %none = icmp eq i8 %sum, 0
              ret i1 %none
            }}"
        )
    };
    // 256 ones add up to zero.
    assert!(fires(sum(64)) && !fires(sum(256)));
}
