//! Tests of the linker and the splitter. What they give is compiled and run.

mod merging;
mod splitting;

use std::path::Path;
use std::process::Command;

use hone::{Context, Module, ReadOptions, Settings};

fn context(threads: usize, seed: u64) -> Context {
    let mut settings = Settings::default();
    settings.threads = threads.try_into().ok();
    hone::unstable::scrambled_context(settings, seed).unwrap()
}

fn read(context: &Context, name: &str, source: impl AsRef<[u8]>) -> Module {
    let mut module = context.read(source.as_ref(), name, &ReadOptions::default()).unwrap();
    module.verify().unwrap();
    assert_eq!(module.take_warnings(), [""; 0]);
    module
}

/// What a shell command prints. It must not complain.
#[track_caller]
fn shell(folder: &Path, command: &str) -> String {
    let output = Command::new("sh").current_dir(folder).args(["-ec", command]).output().unwrap();
    let [printed, complaint] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success() && complaint.is_empty(), "{command}\n{printed}{complaint}");
    printed
}
