//! Tests of the readers, the writers and the verifier. LLVM's tools are the oracle.

mod hostile;
mod intrinsics;
mod mutations;
mod other_writers;
mod round_trips;
mod verifier;

use std::io::Write;
use std::process::{Command, Stdio};

use hone::{Context, Error, Module, ReadOptions, Settings};

const SAMPLES: [&str; 3] = [
    include_str!("../samples/globals.ll"),
    include_str!("../samples/instructions.ll"),
    include_str!("../samples/debug_info.ll"),
];

fn context(threads: usize, seed: u64) -> Context {
    let mut settings = Settings::default();
    settings.threads = threads.try_into().ok();
    hone::unstable::scrambled_context(settings, seed).unwrap()
}

fn read_in(context: &Context, source: impl AsRef<[u8]>) -> Result<Module, Error> {
    let mut module = context.read(source.as_ref(), "<stdin>", &ReadOptions::default())?;
    module.verify().map(|()| module)
}

fn read(source: impl AsRef<[u8]>) -> Result<Module, Error> {
    read_in(&context(2, 0), source)
}

/// What one of LLVM's tools writes, or its complaint.
fn llvm(command: &[&str], input: impl AsRef<[u8]>) -> Result<Vec<u8>, String> {
    let mut child = Command::new(command[0]);
    child.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = child.spawn().unwrap_or_else(|error| panic!("cannot run {}: {error}", command[0]));
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() && output.stderr.is_empty() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn opt_text(input: impl AsRef<[u8]>) -> String {
    String::from_utf8(llvm(&["opt-22", "-S"], input).unwrap()).unwrap()
}

/// The order of predecessors in comments is an accident of use lists.
#[track_caller]
fn assert_same_text(actual: &str, expected: &str) {
    let lines = |text| str::lines(text).map(|line| line.split("; preds").next().unwrap());
    lines(actual).zip(lines(expected)).for_each(|(actual, expected)| assert_eq!(actual, expected));
    assert_eq!(actual.lines().count(), expected.lines().count());
}
