//! The release: commands and a wheel that are built with a profile of hone's own runs, and an archive of the commands.

mod archive;

use crate::corpus::{self, PROGRAMS, Program};
use crate::process::{capture, cargo, fresh_folder, run, target_dir};
use crate::{bench, bindings, packages};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// C, C++ and Rust, with and without debug info. The other programs are kept for measuring.
const TRAINING: [&str; 7] = ["lua", "opus", "images", "json", "rust", "rust-g", "arrays"];
/// Code that never runs in training is compiled for size, so the passes outside `-O2` get a turn on this program.
const TRAINING_BEYOND_O2: &str = "images";

const CARGO_PROFILE: &str = "dist";

pub fn dist() -> Result<()> {
    let (training, others): (Vec<Program>, Vec<Program>) =
        PROGRAMS.iter().partition(|program| TRAINING.contains(&program.name));
    ensure!(training.len() == TRAINING.len(), "the corpus lacks a program for training");
    corpus::build(PROGRAMS)?;
    let work = fresh_folder(target_dir().join("training"))?;
    let results = fresh_folder(target_dir().join("archives"))?;
    let built = target_dir().join(CARGO_PROFILE);

    let mut instrument = cargo();
    instrument.args(["build", "--locked", "--workspace", "--bin=hone", "--profile", CARGO_PROFILE]);
    // The build scripts are instrumented too, and their counts stay in this folder.
    run(instrument.env(RUST_FLAGS, flag("-Cprofile-generate=", &work.join("build"))))?;
    let profile = train(&built.join("hone"), &training, &work)?;

    // The wheel's backend builds the commands too.
    let wheel = bindings::build_wheel(CARGO_PROFILE, (RUST_FLAGS, flag("-Cprofile-use=", &profile)), &results)?;
    let archive = archive::pack(&built, &results)?;

    let unpacked = tempfile::tempdir()?;
    run(Command::new("tar").arg("-xzf").arg(&archive).arg("--strip-components=1").current_dir(&unpacked))?;
    let hone = unpacked.path().join("bin/hone");
    packages::try_out(unpacked.path())?;
    require_same_output(&hone, &training, &work)?;
    bindings::check_wheel(&wheel)?;
    bench::compare_at_o2(&hone, &others)?;
    println!("\n{}\n{}", archive.display(), wheel.display());
    Ok(())
}

/// Unlike `RUSTFLAGS`, this takes a path with spaces.
const RUST_FLAGS: &str = "CARGO_ENCODED_RUSTFLAGS";

fn flag(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}

/// Runs the instrumented `hone`, and gives the file with all its counts.
fn train(hone: &Path, programs: &[Program], work: &Path) -> Result<PathBuf> {
    let counts = work.join("counts");
    let optimize = |flags: &[&str], input: &Path, output: &Path| {
        let mut command = Command::new(hone);
        // Threads would race on the counters.
        command.arg("--threads=1").args(flags).arg(input).arg("-o").arg(output);
        capture(command.env("LLVM_PROFILE_FILE", counts.join("%m.profraw"))).map(drop)
    };
    let discarded = work.join("discarded");
    for program in programs {
        eprintln!("training on {}", program.name);
        let (input, output) = bitcode_files(program, work);
        optimize(&[], &program.module(), &input)?;
        optimize(&["-O2"], &input, &output)?;
        optimize(&["-S"], &output, &discarded)?;
        if program.name == TRAINING_BEYOND_O2 {
            optimize(&["-passes=lto<O3>,codegenprepare", "-mattr=+avx2"], &input, &discarded)?;
        }
    }
    let profile = work.join("hone.profdata");
    run(Command::new("llvm-profdata-22").arg("merge").arg(counts).arg("-o").arg(&profile))?;
    Ok(profile)
}

/// Before and after `-O2`.
fn bitcode_files(program: &Program, work: &Path) -> (PathBuf, PathBuf) {
    let file = |extension: &str| work.join(program.name).with_extension(extension);
    (file("bc"), file("O2.bc"))
}

/// No test sees this build, so it must at least agree with the one without a profile.
fn require_same_output(hone: &Path, programs: &[Program], work: &Path) -> Result<()> {
    for program in programs {
        let (input, expected) = bitcode_files(program, work);
        let output = capture(Command::new(hone).arg("-O2").arg(input))?;
        ensure!(output == fs::read(expected)?, "the profile changes what hone makes of {}", program.name);
    }
    Ok(())
}
