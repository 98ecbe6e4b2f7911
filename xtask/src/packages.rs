//! Checks that hone can be installed from a repository and from its packages.

use crate::process::{capture, cargo, lines, root, run, target_dir};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A crate as `cargo package` made it.
struct Package {
    name: String,
    /// Its folder in the repository.
    source: PathBuf,
    unpacked: PathBuf,
}

/// Packages the workspace without building it, and unpacks the crates that are published into `folder`.
fn unpack(folder: &Path) -> Result<Vec<Package>> {
    capture(cargo().args(["package", "--workspace", "--no-verify", "--allow-dirty"]))?;
    let mut packages = Vec::new();
    for entry in fs::read_dir(root().join("crates"))? {
        let source = entry?.path();
        let manifest = fs::read_to_string(source.join("Cargo.toml"))?;
        let name = manifest.split('"').nth(1).context("a manifest starts with its name")?.to_owned();
        if !manifest.contains("publish = false") {
            let archive = target_dir().join(format!("package/{name}-{VERSION}.crate"));
            run(Command::new("tar").arg("-xmzf").arg(archive).current_dir(folder))?;
            packages.push(Package { unpacked: folder.join(format!("{name}-{VERSION}")), name, source });
        }
    }
    Ok(packages)
}

fn files_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let found = lines(Command::new("find").args([".", "-type", "f"]).current_dir(folder))?;
    Ok(found.into_iter().map(PathBuf::from).collect())
}

/// Each package must hold every file of its folder, and what its code includes must be among them.
pub fn check_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for Package { name, source, unpacked } in unpack(folder.path())? {
        let packaged = files_in(&unpacked)?;
        for file in files_in(&source)?.iter().filter(|file| !file.starts_with("./tests")) {
            ensure!(packaged.contains(file), "the package {name} lacks {}", file.display());
            let path = unpacked.join(file);
            let code =
                if path.extension().is_some_and(|end| end == "rs") { fs::read_to_string(&path)? } else { continue };
            let starts = ["include!(\"", "include_str!(\"", "include_bytes!(\"", "#[path = \""];
            for included in
                starts.iter().flat_map(|start| code.split(start).skip(1)).filter_map(|rest| rest.split('"').next())
            {
                let is_inside =
                    path.with_file_name(included).canonicalize().is_ok_and(|found| found.starts_with(&unpacked));
                ensure!(is_inside, "{} of {name} includes {included}, which is not in the package", file.display());
            }
        }
    }
    Ok(())
}

/// Installs the last commit from a git URL, and the working tree from its packages, and tries both.
pub fn check_installs() -> Result<()> {
    let (folder, sources) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let install = |name: &str| {
        let mut command = cargo();
        command.args(["install", "--debug", "--root"]).arg(folder.path().join(name));
        command.arg("--target-dir").arg(target_dir().join("install")).current_dir(folder.path());
        // Only the files matter here, so the quickest build will do.
        command.envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")]);
        command
    };
    run(install("git").args(["--locked", "--git", &format!("file://{}", root().display()), "hone-cli"]))?;

    let mut command = install("packages");
    for Package { name, unpacked, .. } in unpack(sources.path())? {
        if name == "hone-cli" {
            command.arg("--path").arg(unpacked);
        } else {
            command.args(["--config", &format!("patch.crates-io.{name}.path={unpacked:?}")]);
        }
    }
    run(&mut command)?;
    sources.close()?;
    ["git", "packages"].iter().try_for_each(|name| try_out(&folder.path().join(name)))
}

/// Uses each part that is built from a file other than code: the rules, as tables and as text, and the report's style.
/// The wrappers must find the `hone` beside them.
pub fn try_out(prefix: &Path) -> Result<()> {
    for example in ["clamp.ll", "primes.c"] {
        fs::copy(root().join("examples").join(example), prefix.join(example))?;
    }
    let trials: [(&str, &[&str], &str); 5] = [
        ("hone", &["-O2", "-S", "clamp.ll"], "shl nuw nsw i32"),
        ("hone", &["-O2", "-disable-output", "--report=-", "clamp.ll"], "color-scheme"),
        ("hone-prove", &["rules", "--quick", "--only", "shift_of_shift"], "1 proved"),
        ("hone-cc", &["-O2", "-c", "primes.c"], "color-scheme"),
        ("cargo-hone", &["hone", "--help"], "Usage: cargo hone"),
    ];
    for (program, arguments, expected) in trials {
        let mut command = Command::new(prefix.join("bin").join(program));
        let printed = lines(command.args(arguments).env("HONE_FLAGS", "--report=-").current_dir(prefix))?;
        ensure!(printed.iter().any(|line| line.contains(expected)), "{program} {arguments:?} printed {printed:?}");
    }
    build_and_run_primes(prefix)?;
    println!("the install in {} works", prefix.display());
    Ok(())
}

/// The README's program must print the same as after clang.
fn build_and_run_primes(prefix: &Path) -> Result<()> {
    let printed_after = |compiler: &Path| {
        run(Command::new(compiler).args(["-O2", "primes.c", "-o", "primes"]).current_dir(prefix))?;
        capture(&mut Command::new(prefix.join("primes")))
    };
    let expected = printed_after(Path::new("clang-22"))?;
    ensure!(printed_after(&prefix.join("bin/hone-cc"))? == expected, "primes.c prints something else after hone-cc");
    Ok(())
}
