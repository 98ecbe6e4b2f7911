//! The table of projects. Lists are words with spaces between them.

use crate::corpus::{self, Language};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct Project {
    pub name: &'static str,
    pub language: Language,
    /// Takes so long that it is built only if it is named.
    pub is_large: bool,
    /// Where it is among the unpacked crates. Its paths start here, or else with `corpus/`.
    pub folder: &'static str,
    pub flags: &'static str,
    /// The files of its static library. `FOLDER/*.c` stands for all that are not left out.
    pub library: &'static str,
    /// The ends of the stems that are.
    pub left_out: &'static str,
    /// The other files of the program that is timed.
    pub program: &'static str,
    pub arguments: &'static str,
    /// Such output cannot be compared.
    pub prints_times: bool,
    /// Each is a program, which fails by its status.
    pub tests: &'static str,
    /// Those that only `--all-tests` runs.
    pub slow_tests: &'static str,
    /// The files that each test is linked with, and the system's libraries.
    pub test_support: &'static str,
    pub test_libraries: &'static str,
}

const C: Project = Project {
    name: "",
    language: Language::C,
    is_large: false,
    folder: "",
    flags: "",
    library: "",
    left_out: "",
    program: "",
    arguments: "",
    prints_times: false,
    tests: "",
    slow_tests: "",
    test_support: "",
    test_libraries: "",
};

pub const PROJECTS: &[Project] = &[
    Project { name: "sqlite", folder: "sources/libsqlite3-sys/sqlite3", flags: "-I.", program: "corpus/sqlite.c", ..C },
    Project {
        name: "lua",
        folder: "sources/lua-src/lua-5.4.9",
        flags: "-I. -DLUA_USE_LINUX -DLINKS_LIBRARY",
        library: "./*.c",
        program: "corpus/lua.c",
        arguments: "corpus/workload.lua",
        ..C
    },
    Project {
        name: "zlib",
        folder: "projects/libz-sys/src/zlib",
        flags: "-I. -DHAVE_UNISTD_H -DHAVE_HIDDEN -D_LARGEFILE64_SOURCE",
        library: "./*.c",
        program: "corpus/projects/zlib.c",
        arguments: "../../../../sources/libsqlite3-sys/sqlite3/sqlite3.c",
        ..C
    },
    Project {
        name: "libdeflate",
        folder: "projects/libdeflate-sys/libdeflate",
        flags: "-I. -DHAVE_CLOCK_GETTIME -DHAVE_FUTIMENS -DHAVE_POSIX_FADVISE",
        library: "lib/*.c lib/x86/*.c lib/arm/*.c programs/prog_util.c programs/tgetopt.c",
        program: "programs/gzip.c",
        arguments: "-9 -c ../../../sources/libsqlite3-sys/sqlite3/sqlite3.c",
        tests: "programs/test_checksums.c programs/test_custom_malloc.c programs/test_fastloop.c \
            programs/test_incomplete_codes.c programs/test_invalid_streams.c programs/test_litrunlen_overflow.c \
            programs/test_overread.c programs/test_size_edge_cases.c programs/test_trailing_bytes.c",
        test_support: "programs/test_util.c",
        test_libraries: "-lz",
        ..C
    },
    Project {
        name: "zstd",
        folder: "sources/zstd-sys/zstd/lib",
        flags: "-I. -DXXH_NAMESPACE=ZSTD_ -DZSTD_MULTITHREAD -DLINKS_LIBRARY",
        library: "common/*.c compress/*.c decompress/*.c decompress/*.S dictBuilder/*.c",
        program: "corpus/zstd.c",
        ..C
    },
    Project {
        name: "opus",
        folder: "sources/opusic-sys/opus",
        flags: "-I. -Iinclude -Icelt -Isilk -Isilk/float -DOPUS_BUILD -DVAR_ARRAYS -DHAVE_LRINT -DHAVE_LRINTF",
        library: "src/*.c celt/*.c silk/*.c silk/float/*.c",
        left_out: "_demo _compare mini_kfft",
        program: "corpus/opus.c",
        tests: "tests/test_opus_api.c celt/tests/*.c silk/tests/*.c",
        slow_tests: "tests/test_opus_decode.c tests/test_opus_encode.c tests/test_opus_extensions.c \
            tests/test_opus_padding.c tests/test_opus_projection.c",
        test_support: "tests/opus_encode_regressions.c",
        ..C
    },
    Project {
        name: "leveldb",
        language: Language::Cxx,
        is_large: true,
        folder: "projects/leveldb-sys/deps/leveldb-1.22",
        flags: "-I. -Iinclude -fno-exceptions -fno-rtti -DNDEBUG -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0 \
            -DHAVE_FDATASYNC",
        library: "db/*.cc table/*.cc util/*.cc helpers/memenv/*.cc",
        left_out: "_test _windows db_bench leveldbutil testharness",
        program: "db/db_bench.cc",
        arguments: "--num=100000 --benchmarks=fillseq,fillrandom,readrandom,readseq,readreverse,compact,crc32c",
        prints_times: true,
        tests: "db/c_test.c db/corruption_test.cc db/log_test.cc util/bloom_test.cc util/cache_test.cc \
            util/coding_test.cc",
        slow_tests: "db/autocompact_test.cc db/db_test.cc db/dbformat_test.cc db/fault_injection_test.cc \
            db/filename_test.cc db/recovery_test.cc db/skiplist_test.cc db/version_edit_test.cc \
            db/version_set_test.cc db/write_batch_test.cc helpers/memenv/*_test.cc issues/*_test.cc table/*_test.cc \
            util/arena_test.cc util/crc32c_test.cc util/env_posix_test.cc util/env_test.cc util/hash_test.cc \
            util/logging_test.cc util/no_destructor_test.cc util/status_test.cc",
        test_support: "util/testharness.cc",
        ..C
    },
    // The corpus's program, which cargo builds.
    Project { name: "markup", language: Language::Rust, ..C },
];

impl Project {
    pub fn top(&self) -> PathBuf {
        corpus::built_dir().join(self.folder)
    }

    /// A path or an argument of the table, for a command that runs in the project's folder.
    pub fn resolve(word: &str) -> PathBuf {
        word.strip_prefix("corpus/").map_or(word.into(), |file| corpus::source_dir().join(file))
    }

    /// The files of a list, in a fixed order.
    pub fn files(&self, list: &str) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for word in list.split_whitespace() {
            let Some((folder, end)) = word.split_once("/*") else {
                files.push(Project::resolve(word));
                continue;
            };
            let entries = fs::read_dir(self.top().join(folder)).with_context(|| format!("cannot list {word}"))?;
            let mut names: Vec<String> =
                entries.map(|entry| Ok(entry?.file_name().display().to_string())).collect::<Result<_>>()?;
            let is_left_out = |stem: &str| self.left_out.split_whitespace().any(|it| stem.ends_with(it));
            names.retain(|name| name.strip_suffix(end).is_some_and(|stem| !is_left_out(stem)));
            names.sort();
            ensure!(!names.is_empty(), "{} has no file {word}", self.name);
            files.extend(names.iter().map(|name| PathBuf::from(folder).join(name)));
        }
        Ok(files)
    }
}
