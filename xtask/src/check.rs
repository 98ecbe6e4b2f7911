//! The corpus check: optimized programs still print what they should, and hone's output is reproducible.

use crate::corpus::{self, Language, Program};
use crate::process::{Profile, build_hone, capture};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::fs;
use std::path::Path;
use std::process::Command;

pub const CLEANUP_PASSES: &str = "-passes=sroa,instcombine<no-verify-fixpoint>,simplifycfg";

/// A name for files and messages, and hone's flag.
type Pipeline = (&'static str, &'static str);

const O2: Pipeline = ("O2", "-O2");
const PIPELINES: &[Pipeline] = &[("cleanup", CLEANUP_PASSES), O2];

/// Settings under which hone must write the same bytes as with one thread.
const VARIATIONS: &[&[&str]] = &[&["--threads=2"], &["--threads=8"], &["--threads=2", "--scramble-handles=20240229"]];

/// A miscompiled program may never end.
const SECONDS_A_RUN: &str = "300";

pub fn check(programs: &[Program]) -> Result<()> {
    let hone = build_hone(Profile::Dev)?;
    corpus::build(programs)?;
    let pipelines = |program: &Program| if program.is_from_older_producer() { &[O2] } else { PIPELINES };
    let jobs: Vec<(&Program, Pipeline)> = programs
        .iter()
        .flat_map(|program| pipelines(program).iter().map(move |&pipeline| (program, pipeline)))
        .collect();
    let passes = |&(program, pipeline): &(&Program, Pipeline)| {
        let result = check_one(&hone, program, pipeline);
        match &result {
            Ok(()) => println!("corpus {} {} ... ok", program.name, pipeline.0),
            Err(error) => println!("corpus {} {} ... FAILED: {error:#}", program.name, pipeline.0),
        }
        result.is_ok()
    };
    let failures = jobs.par_iter().with_max_len(1).filter(|job| !passes(job)).count();
    ensure!(failures == 0, "{failures} of {} corpus checks failed", jobs.len());
    Ok(())
}

fn check_one(hone: &Path, program: &Program, (pipeline, flag): Pipeline) -> Result<()> {
    let optimize =
        |settings: &[&str]| capture(Command::new(hone).args(["-S", flag]).args(settings).arg(program.module()));
    let optimized = optimize(&["--threads=1"])?;
    let executable = corpus::built_dir().join("check").join(format!("{}-{pipeline}", program.name));
    let module = executable.with_extension("ll");
    fs::create_dir_all(corpus::built_dir().join("check"))?;
    fs::write(&module, &optimized)?;
    for settings in VARIATIONS {
        ensure!(optimize(settings)? == optimized, "the output changes with {}", settings.join(" "));
    }
    compile(program, &module, &executable)?;

    let mut run = Command::new("timeout");
    run.current_dir(corpus::source_dir()).arg(SECONDS_A_RUN).arg(&executable).args(program.argument);
    let printed = String::from_utf8(capture(&mut run)?)?;
    let expected_file = corpus::source_dir().join(program.driver).with_extension("expected");
    let expected = fs::read_to_string(&expected_file).with_context(|| expected_file.display().to_string())?;
    ensure!(printed == expected, "{} printed\n{printed}instead of\n{expected}", executable.display());
    Ok(())
}

/// Makes an executable of `module` without optimizing it again.
fn compile(program: &Program, module: &Path, executable: &Path) -> Result<()> {
    // Unlike clang, opt verifies its input, and says so if it drops broken debug info.
    let bitcode = module.with_extension("bc");
    let passes = if program.language == Language::Cxx { "-passes=always-inline" } else { "-passes=verify" };
    let verified = Command::new("opt-22").arg(passes).arg(module).arg("-o").arg(&bitcode).output()?;
    let complaints = String::from_utf8_lossy(&verified.stderr);
    ensure!(verified.status.success() && complaints.is_empty(), "opt-22 refuses {}:\n{complaints}", module.display());

    let mut clang = Command::new(if program.language == Language::Cxx { "clang++-22" } else { "clang-22" });
    clang.args(["-O2", "-Xclang", "-disable-llvm-passes", "-fuse-ld=lld"]).arg(&bitcode);
    capture(clang.args(["-lm", "-o"]).arg(executable)).map(drop)
}
