//! How fast the everyday loops of `corpus/loops` run after hone, beside what `opt-22` makes of them.

use crate::corpus;
use crate::measure::{Table, scratch_dir};
use crate::process::capture;
use crate::results::Level;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where a small loop lies among the cache lines would otherwise outweigh what it holds.
const ALIGNMENT: [&str; 2] = ["-align-all-functions=6", "-align-loops=64"];

#[derive(Clone, Copy, Debug)]
enum Language {
    C,
    Rust,
}

/// The kernels of one language at one level.
struct Module {
    language: Language,
    level: Level,
    unoptimized: PathBuf,
    kernels: Vec<String>,
}

/// Times the kernels with the given names, or all of them.
pub fn loops(hone: &Path, names: &[String]) -> Result<()> {
    fs::create_dir_all(folder())?;
    let mut modules = Vec::new();
    for language in [Language::C, Language::Rust] {
        for level in [Level::PLAIN, Level::V3] {
            modules.push(front_end(language, level)?);
        }
    }
    let mut known: Vec<&str> = modules.iter().flat_map(|module| &module.kernels).map(String::as_str).collect();
    known.sort_unstable();
    known.dedup();
    let chosen = crate::select(&known, |name| name, names)?;

    let driver = folder().join("driver");
    capture(Command::new("clang-22").arg(source("driver.c")).args(["-O2", "-lm", "-o"]).arg(&driver))?;
    for module in &modules {
        let kernels: Vec<&str> =
            module.kernels.iter().map(String::as_str).filter(|name| chosen.contains(name)).collect();
        if !kernels.is_empty() {
            compare(hone, &driver, module, &kernels)?;
        }
    }
    println!("\nThe modules are in {}", folder().display());
    Ok(())
}

fn compare(hone: &Path, driver: &Path, module: &Module, kernels: &[&str]) -> Result<()> {
    let libraries = [build(hone, module, "hone")?, build(Path::new("opt-22"), module, "opt")?];
    let printed = String::from_utf8(capture(Command::new(driver).args(libraries).args(kernels))?)?;
    let times: Vec<f64> = printed.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    ensure!(times.len() == 2 * kernels.len(), "the driver printed\n{printed}instead of two times for each kernel");

    let (language, flag, cpu) = (module.language, module.level.flag(), module.level.cpu);
    let title = format!("loops: {language:?} for {cpu}, after `hone {flag}` / after `opt-22 {flag}`");
    let mut table = Table::new(&title, &[("a call, ns", 0)]);
    for (kernel, times) in kernels.iter().zip(times.chunks(2)) {
        table.add(kernel, &[(times[0], times[1])]);
    }
    table.print_summary(f64::max);
    Ok(())
}

fn front_end(language: Language, level: Level) -> Result<Module> {
    let unoptimized = folder().join(format!("{language:?}-O{}.ll", level.number));
    let mut command;
    match language {
        Language::C => {
            command = Command::new("clang-22");
            command.arg(source("kernels.c")).args([level.flag(), format!("-march={}", level.cpu)]);
            command.args(["-fopenmp-simd", "-fPIC", "-fno-semantic-interposition", "-Wall", "-Wextra", "-Werror"]);
            command.args(["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S"]);
        }
        Language::Rust => {
            command = Command::new("rustc");
            command.arg(source("kernels.rs")).args(["--edition=2024", "--crate-type=cdylib", "--deny=warnings"]);
            command.args([format!("-Copt-level={}", level.number), format!("-Ctarget-cpu={}", level.cpu)]);
            command.args(["-Cprefer-dynamic", "-Ccodegen-units=1", "-Cno-prepopulate-passes", "--emit=llvm-ir"]);
        }
    }
    capture(command.arg("-o").arg(&unoptimized))?;
    let kernels = kernels_in(&fs::read_to_string(&unoptimized)?);
    ensure!(!kernels.is_empty(), "{} has no kernel", unoptimized.display());
    Ok(Module { language, level, unoptimized, kernels })
}

/// The driver enters the kernel `NAME` through `run_NAME`.
fn kernels_in(module: &str) -> Vec<String> {
    let definitions = module.lines().filter(|line| line.starts_with("define "));
    definitions.filter_map(|line| Some(line.split_once(" @run_")?.1.split_once('(')?.0.to_owned())).collect()
}

/// Makes a shared library, and leaves the optimized module beside it.
fn build(optimizer: &Path, module: &Module, side: &str) -> Result<PathBuf> {
    let [optimized, object, library] =
        ["ll", "o", "so"].map(|extension| module.unoptimized.with_extension(format!("{side}.{extension}")));
    let flag = module.level.flag();
    capture(Command::new(optimizer).args([&flag, "-S"]).arg(&module.unoptimized).arg("-o").arg(&optimized))?;

    let mut llc = Command::new("llc-22");
    llc.args([&flag, "-relocation-model=pic", "-filetype=obj"]).args(ALIGNMENT);
    capture(llc.arg(optimized).arg("-o").arg(&object))?;

    let mut clang = Command::new("clang-22");
    clang.args(["-fuse-ld=lld", "-shared", "-Wl,-Bsymbolic", "-lm"]).arg(object);
    if let Language::Rust = module.language {
        let standard = rust_standard_library()?;
        clang.arg(&standard).arg("-rpath").args(standard.parent());
    }
    capture(clang.arg("-o").arg(&library))?;
    Ok(library)
}

fn rust_standard_library() -> Result<PathBuf> {
    let printed = String::from_utf8(capture(Command::new("rustc").arg("--print=target-libdir"))?)?;
    let folder = Path::new(printed.trim_end());
    let names = fs::read_dir(folder)?.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let name = names.filter(|name| name.starts_with("libstd-")).find(|name| name.ends_with(".so"));
    Ok(folder.join(name.with_context(|| format!("{} has no shared libstd", folder.display()))?))
}

fn source(name: &str) -> PathBuf {
    corpus::source_dir().join("loops").join(name)
}

fn folder() -> PathBuf {
    scratch_dir().join("loops")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_defined_entry_names_a_kernel() {
        let module = "define void @grey() {\n  call void @run_called()\n}\ndefine void @run_grey(ptr %d) {\n}\n\
            declare void @run_declared()\n";
        assert_eq!(kernels_in(module), ["grey"]);
    }
}
