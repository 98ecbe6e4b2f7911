//! `hone-prove rules` as a user runs it. These tests need z3.

use hone_prove::Ledger;
use std::fs;
use std::path::Path;
use std::process::Command;

const RIGHT: &str = "rule right\n  add %x, 0\n  => %x\n";
const WRONG: &str = "rule wrong\n  add %x, 1\n  => %x\n";
const VACUOUS: &str = "rule vacuous\n  add %x, C\n  if C u< 0\n  => %x\n";

fn run(directory: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hone-prove"));
    let output = command.current_dir(directory).arg("rules").args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn statuses_and_messages() {
    let directory = tempfile::tempdir().unwrap();
    for (text, status, words) in [
        (RIGHT.to_owned(), 0, "1 proved"),
        (format!("{RIGHT}{WRONG}{VACUOUS}"), 1, "my.rules:4: wrong is refuted:\n  %x = i1"),
        (format!("{RIGHT}{VACUOUS}"), 2, "vacuous is not proved"),
        (RIGHT.replace("=> %x", "=> %y"), 1, "my.rules:3:6: error: `%y` is not defined\n  => %y\n     ^~"),
    ] {
        fs::write(directory.path().join("my.rules"), text).unwrap();
        let found = run(directory.path(), &["my.rules"]);
        assert!(found.0 == status && found.1.contains(words), "{found:?}");
    }
    for (argument, words) in
        [("absent.rules", "cannot read absent.rules"), ("--only=x", "no rule named x"), ("-z", "-z")]
    {
        let found = run(directory.path(), &[argument]);
        assert!(found.0 == 1 && found.1.contains(words), "{found:?}");
    }
}

#[test]
fn the_ledger_holds_only_what_is_proved() {
    let directory = tempfile::tempdir().unwrap();
    let recorded = |text: &str| {
        fs::write(directory.path().join("my.rules"), text).unwrap();
        run(directory.path(), &["--record", "my.rules"]);
        let ledger = Ledger::parse(&fs::read_to_string(directory.path().join("my.proofs")).unwrap()).unwrap();
        ledger.0.into_keys().collect::<Vec<_>>()
    };
    assert_eq!(recorded(&format!("{RIGHT}{WRONG}")), ["right"]);
    assert_eq!(recorded(&RIGHT.replace('0', "1")), [""; 0]);
}

#[test]
fn a_ledger_does_not_shield_a_rule_that_is_wrong_when_wide() {
    let directory = tempfile::tempdir().unwrap();
    let text = "rule narrow\n  lshr (ctpop %x), 7\n  => 0\n";
    let fingerprint = hone_prove::fingerprint(&hone_rules::compile(text).unwrap()[0]);
    fs::write(directory.path().join("my.rules"), text).unwrap();
    fs::write(directory.path().join("my.proofs"), format!("narrow {fingerprint:016x} 64\n")).unwrap();
    let (status, output) = run(directory.path(), &["--record", "my.rules"]);
    assert!(status == 1 && output.contains("%x = i128 -1"), "{output}");
}

#[test]
fn every_built_in_rule_is_in_its_ledger() {
    for (name, text) in hone_simplify::RULE_FILES {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../simplify").join(name);
        let ledger = Ledger::parse(&fs::read_to_string(path.with_extension("proofs")).unwrap_or_default()).unwrap();
        let rules = hone_rules::compile(text).unwrap();
        let missing: Vec<_> =
            rules.iter().filter(|rule| ledger.current(rule).is_none()).map(|rule| &rule.name).collect();
        assert!(
            missing.is_empty() && ledger.0.len() == rules.len(),
            "run `hone-prove rules --record` on {name}: {missing:?}"
        );
    }
}

#[test]
fn the_built_in_rules_are_proved() {
    let (status, output) = run(Path::new("."), &["--quick"]);
    assert_eq!(status, 0, "{output}");
}

#[test]
fn the_rules_in_the_guide_are_proved() {
    let directory = tempfile::tempdir().unwrap();
    let examples = include_str!("../../../docs/rules.md").split("```").nth(1).unwrap();
    fs::write(directory.path().join("guide.rules"), examples).unwrap();
    let (status, output) = run(directory.path(), &["guide.rules"]);
    assert!(status == 0 && output.starts_with("3 proved, 0 trusted, 0 refuted, 0 not proved\nProofs: "), "{output}");
}
