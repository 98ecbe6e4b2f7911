//! What the compiler of rules accepts, and what it says of the rest.

fn error(text: &str) -> String {
    hone_rules::compile(text).expect_err(text).render("f", text)
}

#[test]
fn mistakes_are_named_with_their_place() {
    for (text, message) in [
        ("add %x, 0 => %x", "f:1:1: error: expected `rule`"),
        ("rule a add %x, 0", "expected `=>`"),
        ("rule a\n add exact %x, 0 => %x", "f:2:6: error: `add` has no flag `exact`"),
        ("rule a add shl %x, 1, %y => %x", "needs parentheses"),
        ("rule a add %x, 0 => %x\nrule a sub %x, 0 => %x", "f:2:6: error: another rule has this name"),
        ("rule a add (fneg %x), 0 => %x", "both an integer and a float"),
        ("rule a add i8 %x, i16 %y => %x", "both i8 and i16"),
        ("rule a add %x, C if one_use(%x) => %x", "belongs after `when`"),
        ("rule a add %x, C if C < W => %x", "expected a whole number"),
        ("rule a add %x, %y => sub %x, (neg %y)", "no cheaper than the source"),
        ("rule a add %x, 1 => %x trusted \"why not\"", "may be trusted"),
        ("rule a %r = add %r, 1 => 0", "uses itself"),
        ("rule a add %x, 0 => %r", "may use the root"),
        ("rule a freeze %x => %x", "cannot replace a `freeze`"),
        ("rule a\n for op in add, fadd\n op %x, 0 => %x", "(for op = fadd)"),
        ("rule a add %x, é => %x", "no meaning"),
        ("rule a\n add (load %p), 0 => 0", "f:2:7: error: rules have no operation `load`; they have add, "),
        ("rule a\n getelementptr i32, ptr %p, 0 => %p", "a constant that is its stride"),
        ("rule a\n getelementptr [4 x i8], ptr %p, 0 => %p", "a constant that is its stride"),
        ("rule a\n getelementptr %n, %p, 0 => %p", "a constant that is its stride"),
        ("rule a\n add (getelementptr i8, %p, 0), 0 => 0", "both a pointer and a number"),
        ("rule a\n ctlz inbounds %x => %x", "`ctlz` has no flag `inbounds`"),
        ("rule a\n reverse (splat %x) => %x", "both a vector and a scalar"),
        ("rule a\n add %x, 0 => reduce.or (splat %x)", "the length of the rule's vectors"),
        ("rule a\n udiv (reduce.or %v), 3 => reduce.or (udiv %v, 3)", "a division of vectors"),
        ("rule a\n splat (fadd %x, %y) => fadd (splat %x), (splat %y)", "arithmetic on float vectors"),
        ("rule a\n add %x, LANES => %x", "only a rule that looks across lanes"),
        ("rule a\n fadd %x, %y => frem %x, %y", "no operation `frem`"),
        ("rule a\n llvm.umin.i32 %x, %x => %x", "no operation `llvm.umin.i32`; write `umin`"),
        ("rule a\n call i32 @llvm.umin.i32(%x, %x) => %x", "no operation `call`; an intrinsic is written as"),
        ("rule a\n phi [%x, %a], [%x, %b] => %x", "f:2:2: error: rules have no operation `phi`"),
    ] {
        assert!(error(text).contains(message), "{}", error(text));
    }
}

#[test]
fn size_is_limited() {
    assert!(error(&format!("rule a add %x, {}1 => %x", "(".repeat(10_000))).contains("too deeply"));
    assert!(error(&format!("rule a add %x, 1{} => %x", " + 1".repeat(1_000))).contains("too deeply"));
    assert!(error(&format!("rule a\n{}add %x, 0 => %x", "for k in 1, 2\n".repeat(9))).contains("at most 256 variants"));
}

#[test]
fn any_line_end_closes_a_comment() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "; first\nrule a\n for op in and, or\n op %x, %x => %x\n".replace('\n', end);
        let rules = hone_rules::compile(&text).unwrap();
        assert_eq!((rules.len(), rules[0].line, rules[0].variants.len()), (1, 2, 2), "{end:?}");
    }
}

#[test]
fn each_choice_is_a_variant() {
    let text =
        "\u{feff}rule a ; comment\r\n for op in and, or\r\n for flag in _, nuw\r\n op (neg flag %x), %x => %x\r\n";
    let labels: Vec<String> =
        hone_rules::compile(text).unwrap().remove(0).variants.into_iter().map(|v| v.label).collect();
    assert_eq!(labels, ["op = and, flag = _", "op = and, flag = nuw", "op = or, flag = _", "op = or, flag = nuw"]);
}

#[test]
fn no_cut_of_a_rule_panics() {
    let text = "rule a\n for (p, q) in (zext, 1), (sext, -1)\n let K = C1 << 1\n %e = p iN %x to iM\n icmp P %e, C1\n \
                if known(%x u< trunc(K)) && N < M when one_use(%e)\n => icmp swapped(P) q, %x samesign if %r.samesign";
    assert!(hone_rules::compile(text).is_ok());
    let cuts = (0..text.len()).flat_map(|start| (start..text.len().min(start + 40)).map(move |end| (start, end)));
    for cut in cuts.map(|(start, end)| format!("{}{}", &text[..start], &text[end..])) {
        if let Err(error) = hone_rules::compile(&cut) {
            assert!(error.render("f", &cut).starts_with("f:"));
        }
    }
}
