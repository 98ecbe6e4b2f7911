//! Builds the Python package and the C library, and uses them as their users do.

use crate::process::{cargo, root, run, target_dir};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// From PyPI. Other versions format and lint differently, or are on another LLVM.
const PYTHON_TOOLS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];
const LLVMLITE: &str = "llvmlite==0.50.0";
const NUMBA: &str = "numba==0.68.1";

const C_SOURCES: [&str; 3] =
    ["crates/c/include/hone.h", "crates/c/tests/use.c", "crates/hone/examples/compiler/runtime.c"];
const PYTHON_TESTS: &str = "crates/python/tests/test_hone.py";
const TYPED_SOURCES: [&str; 3] = ["crates/python/hone", "crates/python/backend.py", "examples/python"];

/// A virtual environment of Python.
struct Environment(PathBuf);

impl Environment {
    fn fresh(name: &str, packages: &[&str]) -> Result<Environment> {
        let environment = Environment(target_dir().join("python").join(name));
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&environment.0))?;
        if !packages.is_empty() {
            run(environment.module("pip").args(["install", "--quiet", "--disable-pip-version-check"]).args(packages))?;
        }
        Ok(environment)
    }

    fn python(&self) -> Command {
        let mut command = Command::new(self.0.join("bin/python"));
        command.current_dir(root()).env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    fn module(&self, name: &str) -> Command {
        let mut command = self.python();
        command.args(["-m", name]);
        command
    }

    fn install_hone(&self, settings: &[&str]) -> Result<()> {
        run(self.module("pip").args(["install", "--quiet", "--disable-pip-version-check", "."]).args(settings))
    }
}

pub fn check() -> Result<()> {
    check_c()?;
    check_python()
}

fn check_c() -> Result<()> {
    run(cargo().args(["build", "--workspace", "--lib"]))?;
    let (folder, libraries) = (tempfile::tempdir()?, target_dir().join("debug"));
    let (program, source) = (folder.path().join("use"), root().join("crates/c"));
    let build = |library: &Path| {
        let mut cc = Command::new("cc");
        cc.current_dir(&source).args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude"]);
        run(cc.arg("tests/use.c").arg(library).args(["-lm", "-o"]).arg(&program))
    };
    run(Command::new("clang-format-22").current_dir(root()).args(["--dry-run", "-Werror"]).args(C_SOURCES))?;
    for (library, modules) in [("libhone_c.so", "10000"), ("libhone_c.a", "1")] {
        build(&libraries.join(library))?;
        run(Command::new(&program).arg(modules))?;
    }
    Ok(())
}

fn check_python() -> Result<()> {
    let environment = Environment::fresh("check", &[&PYTHON_TOOLS[..], &[LLVMLITE]].concat())?;
    run(environment.module("ruff").args(["format", "--check", "crates/python", "examples/python"]))?;
    run(environment.module("ruff").args(["check", "crates/python", "examples/python"]))?;
    run(environment.module("mypy").args(TYPED_SOURCES))?;
    environment.install_hone(&["--config-settings=profile=dev"])?;
    run(environment.module("mypy.stubtest").args(["--mypy-config-file=pyproject.toml", "hone._native"]))?;
    run(environment.python().arg(PYTHON_TESTS))
}

/// Builds the wheel into the empty `folder` with a Cargo profile and one more variable, and gives its path.
pub fn build_wheel(profile: &str, (name, value): (&str, OsString), folder: &Path) -> Result<PathBuf> {
    let mut pip = Environment::fresh("wheel", &[])?.module("pip");
    pip.args(["wheel", "--verbose", "--disable-pip-version-check", ".", "--wheel-dir"]).arg(folder);
    run(pip.arg(format!("--config-settings=profile={profile}")).env(name, value))?;
    Ok(fs::read_dir(folder)?.next().context("pip has made no wheel")??.path())
}

pub fn check_wheel(wheel: &Path) -> Result<()> {
    let wheel = wheel.to_str().context("the wheel's path is no text")?;
    run(Environment::fresh("wheel", &[LLVMLITE, wheel])?.python().arg(PYTHON_TESTS))
}

/// Numba's kernels with hone's passes, beside LLVM's.
pub fn bench_numba() -> Result<()> {
    let environment = Environment::fresh("numba", &[LLVMLITE, NUMBA])?;
    environment.install_hone(&[])?;
    run(environment.python().arg("examples/python/under_numba.py"))
}
