//! `HONE_TIMES`: the CPU seconds of each step, appended to a file.

use std::fs::File;
use std::io::Write;
use std::{env, path};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub enum Step {
    FrontEnd,
    BackEnd,
    Link,
}

/// Gives `step` the time of the programs that `work` runs, and hone the time that this process takes meanwhile.
pub fn measure<T>(step: Step, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(file) = env::var_os("HONE_TIMES").filter(|file| !file.is_empty()) else { return work() };
    let file = path::absolute(file)?;
    let before = seconds();
    let result = work();
    let after = seconds();
    let name = match step {
        Step::FrontEnd => "front-end",
        Step::BackEnd => "back-end",
        Step::Link => "link",
    };
    let lines = format!("hone {:.6}\n{name} {:.6}\n", after[0] - before[0], after[1] - before[1]);
    // One write, so that the lines of two compiles do not mix.
    let written =
        File::options().create(true).append(true).open(&file).and_then(|mut it| it.write_all(lines.as_bytes()));
    written.with_context(|| format!("cannot write {}, which HONE_TIMES names", file.display()))?;
    result
}

/// Of this process, and of its children that have ended.
#[allow(unsafe_code)]
fn seconds() -> [f64; 2] {
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|whose| {
        // SAFETY: all zeros are a valid `rusage`, and the call writes only to it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(whose, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
    })
}
