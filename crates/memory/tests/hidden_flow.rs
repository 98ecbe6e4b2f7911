//! Runs under `lli-22` what the interpreter does not model: `longjmp`, a thrown exception and a second thread.

use std::io::Write;
use std::process::{Command, Stdio};

const SOURCE: &[u8] = include_bytes!("../../../tests/gvn/hidden-flow.ll");

#[test]
fn every_pass_respects_jumps_exceptions_and_threads() {
    let context = hone::Context::new(hone::Settings::default()).unwrap();
    for passes in ["verify", "early-cse<memssa>", "gvn", "dse", "memcpyopt", "licm", "adce", "licm,gvn,dse,adce"] {
        let mut module = context.read(SOURCE, "hidden-flow.ll", &hone::ReadOptions::default()).unwrap();
        module.optimize(&passes.parse().unwrap(), &hone::RunOptions::default()).unwrap();
        let mut child = Command::new("lli-22").arg("-O0").stdin(Stdio::piped()).spawn().expect("lli-22 is installed");
        child.stdin.take().unwrap().write_all(module.to_string().as_bytes()).unwrap();
        assert!(child.wait().unwrap().success(), "main fails after {passes}");
    }
}
