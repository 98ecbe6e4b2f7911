//! The table of the corpus.

use super::{built_dir, source_dir};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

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
    pub(super) include: &'static str,
    /// What is compiled apart and linked with the driver.
    pub(super) library: Option<&'static Library>,
    /// Further flags for clang.
    pub(super) flags: &'static [&'static str],
    /// A file in `corpus/` that the program takes as its argument.
    pub argument: Option<&'static str>,
    /// clang's flag for a program that runs under `qemu-aarch64`.
    pub target: Option<&'static str>,
    pub(super) debug_info: bool,
    pub(super) compiler: &'static str,
    pub(super) bitcode: bool,
}

/// The C files of a library that cannot be one translation unit.
pub(super) struct Library {
    /// Below the program's `include`, with spaces between them. Each has headers, and all its C files are compiled.
    pub folders: &'static str,
    /// The stems of the files that are not.
    pub left_out: &'static str,
}

impl Program {
    const fn new(name: &'static str, language: Language, include: &'static str) -> Self {
        let compiler = if matches!(language, Language::Rust) { "rustc" } else { "clang-22" };
        Self {
            name,
            driver: name,
            language,
            include,
            library: None,
            flags: &[],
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

const OPUS: Program = Program {
    library: Some(&Library {
        folders: "include src celt silk silk/fixed",
        left_out: "analysis mini_kfft mlp mlp_data opus_compare opus_custom_demo opus_demo qext_compare repacketizer_demo",
    }),
    flags: &["-DOPUS_BUILD", "-DFIXED_POINT", "-DDISABLE_FLOAT_API", "-DVAR_ARRAYS"],
    ..Program::new("opus", Language::C, "opusic-sys/opus")
};

const NLOPT: Program = Program {
    library: Some(&Library {
        folders: "api util algs/auglag algs/bobyqa algs/cdirect algs/cobyla algs/crs algs/direct algs/esch algs/isres \
            algs/mlsl algs/mma algs/neldermead algs/newuoa algs/praxis algs/slsqp",
        left_out: "DIRparallel f77api mt19937ar_test nlopt-getopt redblack_test sobolseq_test tstc",
    }),
    flags: &["-I", "include"],
    ..Program::new("nlopt", Language::C, "nlopt/nlopt-2.9.1/src")
};

pub const PROGRAMS: &[Program] = &[
    SQLITE,
    SQLITE.with_debug_info("sqlite-g"),
    LUA,
    Program::new("zstd", Language::C, "zstd-sys/zstd/lib"),
    OPUS,
    Program::new("images", Language::C, ""),
    NLOPT,
    Program::new("json", Language::Cxx, ""),
    Program { flags: &["-I/usr/include/eigen3", "-DNDEBUG"], ..Program::new("eigen", Language::Cxx, "") },
    RUST,
    RUST.with_debug_info("rust-g"),
    Program::new("collections", Language::Rust, ""),
    Program::new("markup", Language::Rust, ""),
    Program::new("arrays", Language::Rust, ""),
];

/// Programs with threads, and input for another target or from older releases of LLVM: checked but not benchmarked.
pub(super) const VARIANTS: &[Program] = &[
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
