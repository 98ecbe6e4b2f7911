//! The corpus: real programs as single modules of unoptimized IR.

use crate::process::{capture, cargo, root, target_dir};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cxx,
    Rust,
}

#[derive(Clone, Copy)]
pub struct Program {
    pub name: &'static str,
    /// The stem of the driver and of its expected output, in `corpus/`.
    pub driver: &'static str,
    pub language: Language,
    /// Where the driver's `#include`s are among the unpacked crates, if it needs any.
    include: &'static str,
    /// A file in `corpus/` that the program takes as its argument.
    pub argument: Option<&'static str>,
    /// clang's flag for a program that runs under `qemu-aarch64`.
    pub target: Option<&'static str>,
    debug_info: bool,
    compiler: &'static str,
    bitcode: bool,
}

impl Program {
    const fn new(name: &'static str, language: Language, include: &'static str) -> Self {
        let compiler = if matches!(language, Language::Rust) { "rustc" } else { "clang-22" };
        Self {
            name,
            driver: name,
            language,
            include,
            argument: None,
            target: None,
            debug_info: false,
            compiler,
            bitcode: false,
        }
    }

    const fn with_debug_info(self, name: &'static str) -> Self {
        Self { name, debug_info: true, ..self }
    }

    /// The program with debug info, as an older compiler writes it.
    const fn by(self, compiler: &'static str, name: &'static str, bitcode: bool) -> Self {
        Self { compiler, bitcode, ..self.with_debug_info(name) }
    }

    pub fn is_benchmarked(&self) -> bool {
        PROGRAMS.iter().any(|program| program.name == self.name)
    }

    /// Fails unless a build of the program has printed what its driver should.
    pub fn check_printed(&self, printed: &[u8], executable: &Path) -> Result<()> {
        let file = source_dir().join(self.driver).with_extension("expected");
        let expected = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let printed = String::from_utf8_lossy(printed);
        ensure!(printed == expected, "{} printed\n{printed}instead of\n{expected}", executable.display());
        Ok(())
    }

    /// The unoptimized module.
    pub fn module(&self) -> PathBuf {
        built_dir().join(self.name).with_extension(if self.bitcode { "bc" } else { "ll" })
    }
}

const SQLITE: Program = Program::new("sqlite", Language::C, "libsqlite3-sys/sqlite3");
const LUA: Program =
    Program { argument: Some("workload.lua"), ..Program::new("lua", Language::C, "lua-src/lua-5.4.9") };
const RUST: Program = Program::new("rust", Language::Rust, "");

pub const PROGRAMS: &[Program] = &[
    SQLITE,
    SQLITE.with_debug_info("sqlite-g"),
    LUA,
    Program::new("zstd", Language::C, "zstd-sys/zstd/lib"),
    Program::new("json", Language::Cxx, ""),
    RUST,
    RUST.with_debug_info("rust-g"),
];

/// Programs with threads, and input for another target or from older releases of LLVM: checked but not benchmarked.
const VARIANTS: &[Program] = &[
    Program::new("threads", Language::C, ""),
    Program::new("threads-rust", Language::Rust, ""),
    Program { name: "lua-aarch64", target: Some("--target=aarch64-linux-gnu"), ..LUA },
    LUA.by("clang-14", "lua-14-text", false),
    LUA.by("clang-14", "lua-14-bitcode", true),
    LUA.by("clang-16", "lua-16-text", false),
    LUA.by("clang-16", "lua-16-bitcode", true),
    LUA.by("clang-19", "lua-19-text", false),
    LUA.by("clang-19", "lua-19-bitcode", true),
];

pub fn source_dir() -> PathBuf {
    root().join("corpus")
}

pub fn built_dir() -> PathBuf {
    target_dir().join("corpus")
}

/// The programs with the given names, or all of them.
pub fn select(names: &[String]) -> Result<Vec<Program>> {
    crate::select(&[PROGRAMS, VARIANTS].concat(), |program| program.name, names)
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
        unpack_sources()?;
    }
    stale.into_par_iter().try_for_each(|(program, stamp, fingerprint)| {
        eprintln!("building {}", program.module().display());
        if program.language == Language::Rust {
            // Cargo writes no IR for a crate that it thinks is fresh.
            capture(cargo_for_rust(program, "clean").args(["--package", &format!("corpus-{}", program.driver)]))?;
        }
        capture(&mut compile_command(program))?;
        Ok(fs::write(stamp, fingerprint)?)
    })
}

pub fn unpack_sources() -> Result<()> {
    let mut vendor = cargo();
    vendor.current_dir(source_dir().join("sources")).args(["vendor", "--locked", "--respect-source-config"]);
    capture(vendor.arg(built_dir().join("sources"))).map(drop)
}

/// A hash of all that a module is made from.
fn fingerprint(program: &Program) -> Result<String> {
    let inputs = match program.language {
        Language::C => vec![format!("{}.c", program.driver), "sources/Cargo.lock".into()],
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
    Ok(format!("{:016x}\n", hasher.finish()))
}

fn compile_command(program: &Program) -> Command {
    if program.language == Language::Rust {
        let mut command = cargo_for_rust(program, "rustc");
        command.arg("--");
        command.arg(format!("--emit=llvm-ir={}", program.module().display()));
        return command;
    }
    let mut command = Command::new(program.compiler);
    command.args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm"]);
    command.arg(if program.bitcode { "-c" } else { "-S" });
    add_source(&mut command, program);
    command.arg("-o").arg(program.module());
    command
}

/// Gives a C or C++ compiler the program's driver and what goes with it.
pub fn add_source(command: &mut Command, program: &Program) {
    command.current_dir(source_dir()).args(program.debug_info.then_some("-g"));
    command.args(program.target);
    match program.language {
        Language::Cxx => command.arg(format!("{}.cpp", program.driver)),
        _ => command
            .arg(format!("{}.c", program.driver))
            .arg("-I")
            .arg(built_dir().join("sources").join(program.include)),
    };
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
