//! Where `-o` writes, and what it leaves when the system sets limits.

use std::fs;
use std::process::Command;

use crate::{SOURCE, stdout_of};

/// Runs a script that must succeed, in a folder with `in.ll`, where `$0` is hone.
fn shell(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("in.ll"),
        (0..200).map(|n| SOURCE.replace("@f", &format!("@f{n}"))).collect::<String>(),
    )
    .unwrap();
    stdout_of(Command::new("bash").args(["-exc", script, env!("CARGO_BIN_EXE_hone")]).current_dir(folder.path()))
}

#[test]
fn every_name_and_handle_of_the_file_sees_the_result() {
    shell(
        r#""$0" -S in.ll >expected
        for old_bytes in 0 100 1000000; do
          head -c $old_bytes /dev/zero >out; ln -f out other; exec 3<out
          "$0" -S in.ll -o out
          cmp expected other; cmp expected - <&3
        done
        { echo before; "$0" -S in.ll -o /dev/stdout; echo after; } >log
        cmp log <(echo before; cat expected; echo after)
        ln -s target link; "$0" -S in.ll -o link; cmp expected target"#,
    );
}

#[test]
fn the_files_permissions_count_and_not_its_folders() {
    let said = shell(
        r#"mkdir folder; echo old >folder/out; chmod a-w folder; touch -d 2020-01-01 folder mark
        "$0" -S in.ll -o folder/out; grep -q define folder/out; [ ! folder -nt mark ]
        chmod u+w folder; echo old >locked; chmod a-w locked
        "$0" -S in.ll -o locked 2>&1 || echo "status $?"; cat locked"#,
    );
    assert_eq!(said, "hone: locked: error: cannot write: the file is read-only\nstatus 1\nold\n");
}

#[test]
fn a_write_that_fails_halfway_changes_nothing() {
    let said = shell(
        r#"for old_bytes in 100 1000000; do
          head -c $old_bytes /dev/urandom >out; touch -d 2020-01-01 out; cp -p out copy
          (ulimit -f 8; "$0" -S in.ll -o out 2>&1) || echo "status $?"
          cmp out copy; [ ! out -nt copy ]
        done
        (ulimit -f 8; "$0" -S in.ll -o new 2>&1) || echo "status $?"
        ls"#,
    );
    assert_eq!(said.matches("cannot write: File too large (os error 27)\nstatus 1\n").count(), 3, "{said}");
    assert!(said.ends_with("copy\nin.ll\nout\n"), "{said}");
}

#[test]
fn a_limit_on_address_space_limits_the_threads() {
    shell(r#""$0" -O2 in.ll -o expected; ulimit -v 4000000; "$0" -O2 --threads=100 in.ll -o out; cmp expected out"#);
}
