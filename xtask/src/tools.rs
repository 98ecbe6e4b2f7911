//! The programs and headers that the tests need.

use crate::process::{capture, run};
use anyhow::{Result, ensure};
use std::env;
use std::path::Path;
use std::process::Command;

/// A program on the `PATH` or an absolute path, and the Debian package that has it.
type Tool = (&'static str, &'static str);

const TOOLS: &[Tool] = &[
    ("opt-22", "llvm-22"),
    ("llc-22", "llvm-22"),
    ("llvm-link-22", "llvm-22"),
    ("lli-22", "llvm-22-runtime"),
    ("clang-22", "clang-22"),
    ("ld.lld-22", "lld-22"),
    ("clang-14", "clang-14"),
    ("clang-16", "clang-16"),
    ("clang-19", "clang-19"),
    ("clang-format-22", "clang-format-22"),
    ("python3", "python3-venv"),
    ("chromium", "chromium"),
    ("script", "bsdutils"),
    ("csmith", "csmith"),
    ("/usr/include/csmith/csmith.h", "libcsmith-dev"),
    ("qemu-aarch64", "qemu-user"),
    ("/usr/aarch64-linux-gnu/lib/libc.a", "libc6-dev-arm64-cross"),
    ("/usr/lib/gcc-cross/aarch64-linux-gnu/12/libgcc.a", "libgcc-12-dev-arm64-cross"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("ccache", "ccache"),
    ("z3", "z3"),
    ("g++", "g++"),
    ("gdb", "gdb"),
    ("llvm-dwarfdump-22", "llvm-22"),
    ("/usr/include/nlohmann/json.hpp", "nlohmann-json3-dev"),
    ("/usr/include/eigen3/Eigen/Dense", "libeigen3-dev"),
    ("/usr/include/stb/stb_image.h", "libstb-dev"),
];

fn missing() -> Vec<Tool> {
    let path = env::var_os("PATH").unwrap_or_default();
    let exists = |file: &str| Path::new(file).is_absolute() && Path::new(file).exists();
    let on_path = |file: &str| env::split_paths(&path).any(|folder| folder.join(file).is_file());
    TOOLS.iter().copied().filter(|(file, _)| !exists(file) && !on_path(file)).collect()
}

pub fn require_all() -> Result<()> {
    let lines: Vec<String> = missing().iter().map(|(file, package)| format!("  {file} (package {package})")).collect();
    ensure!(lines.is_empty(), "missing tools, which `cargo xtask test --install` installs:\n{}", lines.join("\n"));
    Ok(())
}

pub fn install_missing() -> Result<()> {
    let packages: Vec<&str> = missing().iter().map(|&(_, package)| package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let is_root = capture(Command::new("id").arg("-u"))?.trim_ascii() == b"0";
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command
    };
    run(apt_get().arg("update"))?;
    run(apt_get().args(["install", "--no-install-recommends"]).args(packages))
}
