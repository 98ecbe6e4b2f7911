//! Help, completions and the progress bar.

use std::process::Command;

use crate::{example, file_with, hone, path_of, stdout_of};

const PROVE: &str = env!("CARGO_BIN_EXE_hone-prove");

#[test]
fn the_examples_of_the_help_work() {
    let (help, folder) = (hone(&["--help"], "").out, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("app.ll"), "define i32 @main() {\n ret i32 0\n}").unwrap();
    let run = |words: Vec<&str>| stdout_of(crate::command(&words).current_dir(folder.path()));
    std::fs::write(folder.path().join("lib.ll"), "@x = global i32 0").unwrap();
    run(vec!["app.ll", "-o=app.bc"]);
    run(vec!["lib.ll", "-o=lib.bc"]);
    let examples = help.lines().filter_map(|line| line.strip_prefix("  hone ")?.split("  ").next());
    let printed: String = examples.map(|example| run(example.split(' ').collect())).collect();
    assert_eq!(printed.matches("ret i32 0").count(), 3);
    assert!(folder.path().join("app.opt.bc").exists() && folder.path().join("app.html").exists());
}

#[test]
fn the_manual_page_has_the_options_and_examples() {
    let page = hone(&["--manual-page"], "").out;
    for part in [".TH hone 1", r"\-\-verify\-each", r"hone \-O2 \-S app.ll"] {
        assert!(page.contains(part), "{part} is not in\n{page}");
    }
}

#[test]
fn bash_completes_options() {
    let scripts =
        hone(&["--completions", "bash"], "").out + &stdout_of(Command::new(PROVE).args(["completions", "bash"]));
    let ask = r#"source "$1"; COMP_WORDS=("$2" "$3"); COMP_CWORD=1
        $(complete -p "$2" | sed 's/.*-F \([^ ]*\).*/\1/') "$2" "$3" "$2"; echo "${COMPREPLY[*]}""#;
    let file = file_with(&scripts);
    let complete =
        |command, start| stdout_of(Command::new("bash").args(["-c", ask, "-", path_of(&file), command, start]));
    assert_eq!((complete("hone", "--vali"), complete("hone-prove", "ru")), ("--validate\n".into(), "rules\n".into()));
}

#[test]
fn proofs_show_progress_only_on_a_terminal() {
    let on_terminal = |line: &str| {
        let mut script = Command::new("script");
        script.args(["--quiet", "--return", "--command", line, "/dev/null"]).env("TERM", "xterm");
        script.envs([("HONE", env!("CARGO_BIN_EXE_hone")), ("PROVE", PROVE), ("INPUT", &example("clamp.ll"))]);
        stdout_of(&mut script)
    };
    assert!(on_terminal(r#""$HONE" -passes=sroa --validate -S "$INPUT""#).contains("Proving "));
    assert!(on_terminal(r#""$PROVE" ir "$INPUT" "$INPUT""#).contains("Proving "));
    assert!(!on_terminal(r#""$PROVE" ir "$INPUT" "$INPUT" 2>&1 | cat"#).contains("Proving "));
}
