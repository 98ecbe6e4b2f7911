//! Right rules are proved and wrong ones refuted. These tests need z3.

use hone_prove::{Effort, Entry, Ledger, Solver, Verdict, fingerprint, prove};
use hone_rules::Definition;

fn compile(body: &str) -> Definition {
    let text = format!("rule test\n{body} because \"it is a test\"");
    hone_rules::compile(&text).unwrap_or_else(|error| panic!("{}", error.render("test", &text))).remove(0)
}

fn verdict(body: &str) -> Verdict {
    prove(&mut Solver::start().unwrap(), &compile(body), Effort::default()).unwrap()
}

#[track_caller]
fn proved(body: &str) {
    let verdict = verdict(body);
    assert!(matches!(verdict, Verdict::Proved { .. }), "{verdict:?}");
}

#[track_caller]
fn refuted(body: &str, words: &str) {
    let verdict = verdict(body);
    assert!(matches!(&verdict, Verdict::Refuted(found) if found.contains(words)), "{verdict:?}");
}

#[test]
fn a_flag_kept_wrongly() {
    let rule = "%s = shl %x, C1\nshl %s, C2 if uint(C1) + uint(C2) < W => shl %x, C1 + C2";
    proved(&format!("{rule} nuw if %s.nuw && %r.nuw"));
    refuted(&format!("{rule} nuw if %r.nuw"), "the result gives poison");
    refuted("add (add %x, C1), C2 => add flags(%r) %x, C1 + C2", "the result gives poison");
}

#[test]
fn a_condition_dropped() {
    refuted("shl (shl %x, C1), C2 => shl %x, C1 + C2", "C2 = i");
    proved("add %x, %y if no_common_bits(%x, %y) => or disjoint %x, %y");
    refuted("add %x, %y => or %x, %y", "the source gives");
    refuted("add %x, %y when no_common_bits(%x, %y) => or %x, %y", "the source gives");
}

#[test]
fn an_analysis_that_says_no_promises_nothing() {
    proved("ashr %x, %y if nonneg(%x) => lshr %x, %y");
    refuted("ashr %x, %y if !negative(%x) => lshr %x, %y", "%x = ");
    proved("ashr %x, C if sign_bits(%x) == W => %x");
    refuted("ashr %x, C if sign_bits(%x) > 1 => %x", "%x = ");
}

#[test]
fn undef_used_twice() {
    refuted("mul %x, 2 => add %x, %x", "%x is undef");
    proved("mul %x, 2 if not_undef(%x) => add %x, %x");
    proved("mul %x, 2 => %f = freeze %x\nadd %f, %f");
    refuted("mul %x, 2 => add (freeze %x), (freeze %x)", "%x is undef");
    proved("select (icmp ult %x, %y), %y, %x => select (icmp uge %x, %y), %x, %y");
    proved("sub (or %x, %y), %x => and %y, (not %x)");
}

#[test]
fn poison_and_undefined_behaviour() {
    refuted("select %a, %b, false => and %a, %b", "%b = i1 poison");
    proved("select %a, %b, false if implies_poison(%b, %a) => and %a, %b");
    refuted("neg %x => sdiv %x, -1", "the result has undefined behaviour");
    proved("sdiv %x, -1 => neg nsw %x");
    refuted("and (freeze %x), %y => and %x, %y", "%x");
}

#[test]
fn a_reused_instruction_may_have_flags_and_attributes() {
    refuted("select (icmp eq %x, C), C + 1, (%a = add %x, 1) => %a", "%a has the flag");
    refuted("select (icmp eq %x, 0), 0, (%n = ctpop %x) => %n", "attribute");
    proved("select (icmp eq %x, 0), 0, (ctpop %x) => ctpop %x");
}

#[test]
fn predicates_and_casts() {
    proved("icmp P (zext iN %x), C if active_bits(C) <= N && nonneg(C) => icmp unsigned(P) %x, trunc(C)");
    refuted("icmp P (zext iN %x), C if active_bits(C) <= N => icmp P %x, trunc(C)", "has the predicate s");
    refuted("for ext in zext, sext\nzext (ext %x) => zext %x", "for ext = sext");
}

#[test]
fn wide_types() {
    assert_eq!(verdict("bswap (bswap %x) => %x"), Verdict::Proved { width: 64 });
    refuted("lshr %x, 8 => 0", "i16");
    refuted("bswap %x => fshl (%f = freeze %x), %f, 8", "i32");
}

#[test]
fn widths_that_only_samples_reach() {
    let sampled = |body: &str, words: &str| {
        let verdict = prove(&mut Solver::start().unwrap(), &compile(body), Effort { wide: 0, ..Effort::default() });
        assert!(matches!(&verdict, Ok(Verdict::Refuted(found)) if found.contains(words)), "{body}: {verdict:?}");
    };
    sampled("lshr (cttz %x), 7 => 0", "i128");
    sampled("icmp ult (ctlz %x), 256 => true", "i256");
    sampled("lshr (ctpop %x), 10 => 0", "i1024");
    sampled("lshr (lshr %x, C), 1 if uint(C) == min(W - 1, 63) => 0", "i65");
    sampled("fshl %x, %y, (and %n, C) if C == W - 1 && W % 4 == 0 => fshl %x, %y, %n", "i12");
    sampled("and (shl %x, C1), C2 if C2 == mask(uint(C1) + (W > 128 ? 1 : 0)) => 0", "i129");
    sampled("ashr %x, C if sign_bits(%x) >= min(W, 200) => %x", "i256");
    sampled("fcmp oeq (uitofp iN %x), inf if N < 16 || N > 64 => false", "%x = i");
}

#[test]
fn floats() {
    proved("fadd %x, -0.0 => %x");
    refuted("fadd %x, 0.0 => %x", "(0x8000)");
    proved("fadd nsz %x, 0.0 => %x");
    proved("fsub nnan %x, %x => 0.0");
    refuted("fsub %x, %x => 0.0", "the result gives half");
    proved("fsub -0.0, %x => fneg flags(%r) %x");
    refuted("fneg %x => fsub -0.0, %x", "NaN");
    proved("fptosi (%f = sitofp iN %x) to iN if N <= precision(%f) => %x");
    refuted("fptoui (uitofp iN %x) to iN => %x", "i16");
    refuted("fptosi (sitofp iN %x) to iN => poison", "the result gives poison");
}

#[test]
fn a_rule_that_never_applies_is_not_proved() {
    assert!(matches!(verdict("add %x, C if C u< 0 => %x"), Verdict::NotProved(reason) if reason.contains("never")));
}

#[test]
fn running_out_of_steps_is_not_a_proof() {
    let rule = compile("add (mul %x, %y), (mul %x, %z) => mul %x, (add %y, %z)");
    let verdict = prove(&mut Solver::start().unwrap(), &rule, Effort { required: 5_000, wide: 0 }).unwrap();
    assert_eq!(verdict, Verdict::NotProved("the solver ran out of steps".into()));
}

#[test]
fn the_ledger_follows_meaning_not_spelling() {
    let rule = compile("sub %x, C => add %x, -C");
    assert_eq!(fingerprint(&rule), fingerprint(&compile("sub %y, C1 when one_use(%y) => add %y, -C1")));
    let entry = Entry::new(&rule, &Verdict::Proved { width: 32 }).unwrap();
    let ledger = Ledger::parse(&Ledger([("test".to_owned(), entry)].into()).to_string()).unwrap();
    assert_eq!(ledger.current(&rule), Some(entry));
    assert_eq!(ledger.current(&compile("sub %x, C => add nsw %x, -C")), None);
    assert_eq!(Ledger::parse("; header\nname 12 wide"), Err(2));
}

#[test]
fn a_step_keeps_its_object_and_its_bounds() {
    let steps = "%s = getelementptr i8, %p, C1\ngetelementptr i8, %s, C2 => getelementptr";
    proved(&format!("{steps} i8, %p, C1 + C2 inbounds if %s.inbounds && %r.inbounds"));
    refuted(&format!("{steps} flags(%s, %r) i8, %p, C1 + C2"), "has the flag nusw");
    refuted("getelementptr i8, %p, (sub (ptrtoint %q), (ptrtoint %p)) => %q", "for object");
    refuted("inttoptr (ptrtoint %p) => %p", "for object");
    refuted("select (icmp eq ptr %p, %q), %p, %q => %q", "for object");
    proved("ptrtoint (inttoptr %x) => %x");
}

#[test]
fn pointers_compare_by_address() {
    let with_null = "icmp eq (getelementptr inbounds C, %p, %i), null";
    proved(&format!("{with_null} if null_is_invalid(%p) => icmp eq %p, null"));
    refuted(&format!("{with_null} => icmp eq %p, null"), "from 0 to");
    proved("icmp ult %p, (getelementptr nuw i8, %p, %i) => icmp ne %i, 0");
    refuted("icmp ult %p, (getelementptr i8, %p, %i) => icmp ne %i, 0", "the source gives i1 false");
}

#[test]
fn each_lane_counts() {
    proved("add (reverse %v), (splat %x) => reverse (add %v, (splat %x))");
    refuted("add (reverse %v), %w => reverse (add %v, %w)", "with vectors of 2");
    proved("reduce.add (splat %x) => mul %x, LANES");
    refuted("reduce.xor (splat %x) => %x", "with vectors of 2");
    proved("extractelement (insertelement %v, i8 %x, %i), %i => %x");
    refuted("insertelement i8 %v, %x, 1 => %v", "in lane 1");
    refuted("extractelement i8 %v, i8 6 => poison", "with vectors of 8");
}
