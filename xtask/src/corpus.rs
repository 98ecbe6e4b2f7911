//! The corpus: real programs as single modules of unoptimized IR.

mod programs;

pub use programs::{Language, PROGRAMS, Program};

use crate::process::{capture, cargo, root, target_dir};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn source_dir() -> PathBuf {
    root().join("corpus")
}

pub fn built_dir() -> PathBuf {
    target_dir().join("corpus")
}

/// The programs with the given names, or all of them.
pub fn select(names: &[String]) -> Result<Vec<Program>> {
    crate::select(&[PROGRAMS, programs::VARIANTS].concat(), |program| program.name, names)
}

/// Builds the modules that are missing or out of date.
pub fn build(programs: &[Program]) -> Result<()> {
    fs::create_dir_all(built_dir())?;
    let mut stale = Vec::new();
    for program in programs {
        let (stamp, fingerprint) = (built_dir().join(program.name).with_extension("stamp"), fingerprint(program)?);
        if !program.module().exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&fingerprint) {
            stale.push((program, stamp, fingerprint));
        }
    }
    if stale.iter().any(|(program, ..)| !program.include.is_empty()) {
        unpack("sources")?;
    }
    stale.into_par_iter().try_for_each(|(program, stamp, fingerprint)| {
        eprintln!("building {}", program.module().display());
        if program.language == Language::Rust {
            // Cargo writes no IR for a crate that it thinks is fresh.
            capture(cargo_for_rust(program, "clean").args(["--package", &format!("corpus-{}", program.driver)]))?;
        }
        match program.library {
            Some(_) => compile_and_link(program)?,
            None => capture(&mut compile_command(program)).map(drop)?,
        }
        Ok(fs::write(stamp, fingerprint)?)
    })
}

/// Unpacks the crates that the manifest in `corpus/FOLDER` pins.
pub fn unpack(folder: &str) -> Result<()> {
    let mut vendor = cargo();
    vendor.current_dir(source_dir().join(folder)).args(["vendor", "--locked", "--respect-source-config"]);
    capture(vendor.arg(built_dir().join(folder))).map(drop)
}

/// A hash of all that a module is made from.
fn fingerprint(program: &Program) -> Result<String> {
    let inputs = match program.language {
        Language::C => {
            vec![format!("{}.c", program.driver), "sources/Cargo.lock".into(), "include/nlopt_config.h".into()]
        }
        Language::Cxx => vec![format!("{}.cpp", program.driver)],
        Language::Rust => {
            ["src/main.rs", "Cargo.toml", "Cargo.lock"].map(|file| format!("{}/{file}", program.driver)).into()
        }
    };
    let mut hasher = DefaultHasher::new();
    for input in inputs {
        fs::read(source_dir().join(&input)).with_context(|| format!("cannot read corpus/{input}"))?.hash(&mut hasher);
    }
    capture(Command::new(program.compiler).arg("--version"))?.hash(&mut hasher);
    compile_command(program).get_args().for_each(|argument| argument.hash(&mut hasher));
    program.library.map(|library| library.left_out).hash(&mut hasher);
    Ok(format!("{:016x}\n", hasher.finish()))
}

fn compile_command(program: &Program) -> Command {
    if program.language == Language::Rust {
        let mut command = cargo_for_rust(program, "rustc");
        command.arg("--");
        command.arg(format!("--emit=llvm-ir={}", program.module().display()));
        return command;
    }
    let mut command = front_end(program);
    command.arg(if program.bitcode { "-c" } else { "-S" });
    command.arg(driver(program)).arg("-o").arg(program.module());
    command
}

fn front_end(program: &Program) -> Command {
    let mut command = Command::new(program.compiler);
    command.args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm"]);
    add_flags(&mut command, program);
    command
}

fn compile_and_link(program: &Program) -> Result<()> {
    let folder = built_dir().join("parts").join(program.name);
    fs::create_dir_all(&folder)?;
    let compile = |(number, file): (usize, PathBuf)| {
        let part = folder.join(format!("{number}.bc"));
        capture(front_end(program).arg("-c").arg(file).arg("-o").arg(&part)).map(|_| part)
    };
    let parts: Vec<PathBuf> = files(program)?.into_par_iter().enumerate().map(compile).collect::<Result<_>>()?;
    capture(Command::new("llvm-link-22").arg("-S").args(parts).arg("-o").arg(program.module())).map(drop)
}

fn add_flags(command: &mut Command, program: &Program) {
    command.current_dir(source_dir()).args(program.debug_info.then_some("-g"));
    command.args(program.target).args(program.flags);
    for folder in folders(program) {
        command.arg("-I").arg(folder);
    }
}

fn driver(program: &Program) -> PathBuf {
    PathBuf::from(program.driver).with_extension(if program.language == Language::Cxx { "cpp" } else { "c" })
}

/// Where the program's headers are among the unpacked crates.
fn folders(program: &Program) -> Vec<PathBuf> {
    let top = built_dir().join("sources").join(program.include);
    match program.library {
        Some(library) => library.folders.split(' ').map(|folder| top.join(folder)).collect(),
        None if program.include.is_empty() => Vec::new(),
        None => vec![top],
    }
}

/// The translation units of a C or C++ program, in a fixed order.
fn files(program: &Program) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if let Some(library) = program.library {
        for folder in folders(program) {
            for entry in fs::read_dir(folder)? {
                files.push(entry?.path());
            }
        }
        let is_left_out = |file: &Path| library.left_out.split(' ').any(|stem| file.file_stem() == Some(stem.as_ref()));
        files.retain(|file| file.extension() == Some("c".as_ref()) && !is_left_out(file));
        files.sort();
    }
    files.push(driver(program));
    Ok(files)
}

fn cargo_for_rust(program: &Program, subcommand: &str) -> Command {
    let mut command = cargo();
    command.current_dir(source_dir().join(program.driver)).args([subcommand, "--locked", "--profile"]);
    command.arg(if program.debug_info { "release-g" } else { "release" });
    command.arg("--target-dir").arg(built_dir().join("cargo").join(program.name));
    // The libraries must reach the link-time merge unoptimized too.
    command.env("RUSTFLAGS", "-C no-prepopulate-passes");
    command
}
