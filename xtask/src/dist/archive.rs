//! Packs the commands with their completions, manual page and licences, laid out as under `/usr/local`.

use crate::packages::VERSION;
use crate::process::{capture, cargo, lines, root, run};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const COMMANDS: [&str; 5] = ["hone", "hone-prove", "hone-cc", "hone-cxx", "cargo-hone"];
const DOCUMENTS: [&str; 7] =
    ["README.md", "CHANGELOG.md", "ARCHITECTURE.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"];

/// A command, its arguments, and the file under `share` for what it then prints.
const PRINTED: [(&str, &[&str], &str); 7] = [
    ("hone", &["--manual-page"], "man/man1/hone.1"),
    ("hone", &["--completions", "bash"], "bash-completion/completions/hone"),
    ("hone", &["--completions", "zsh"], "zsh/site-functions/_hone"),
    ("hone", &["--completions", "fish"], "fish/vendor_completions.d/hone.fish"),
    ("hone-prove", &["completions", "bash"], "bash-completion/completions/hone-prove"),
    ("hone-prove", &["completions", "zsh"], "zsh/site-functions/_hone-prove"),
    ("hone-prove", &["completions", "fish"], "fish/vendor_completions.d/hone-prove.fish"),
];

/// Makes an archive in `results` of the commands in `built`.
pub fn pack(built: &Path, results: &Path) -> Result<PathBuf> {
    let name = format!("hone-{VERSION}-{ARCH}-{OS}");
    let folder = tempfile::tempdir()?;
    let prefix = folder.path().join(&name);
    let documents = prefix.join("share/doc/hone");
    for command in COMMANDS {
        copy(&built.join(command), &prefix.join("bin").join(command))?;
    }
    for (command, arguments, file) in PRINTED {
        let text = capture(Command::new(built.join(command)).args(arguments))?;
        fs::write(with_folder(&prefix.join("share").join(file))?, text)?;
    }
    for file in lines(Command::new("git").current_dir(root()).arg("ls-files").args(DOCUMENTS))? {
        copy(&root().join(&file), &documents.join(&file))?;
    }
    copy_licences(&documents.join("third-party"))?;

    let archive = results.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    run(tar.current_dir(&folder).args(["--owner=0", "--group=0", "-czf"]).arg(&archive).arg(name))?;
    Ok(archive)
}

/// Those of Rust's standard library, and of each crate that is linked into the commands.
fn copy_licences(folder: &Path) -> Result<()> {
    let sysroot = lines(Command::new("rustc").args(["--print", "sysroot"]))?.concat();
    copy(&Path::new(&sysroot).join("share/doc/rust/COPYRIGHT-library.html"), &folder.join("rust.html"))?;

    let sources = tempfile::tempdir()?;
    capture(cargo().args(["vendor", "--locked", "--respect-source-config", "--versioned-dirs"]).arg(sources.path()))?;
    for package in foreign_packages()? {
        let source = sources.path().join(&package);
        let mut find = Command::new("find");
        find.current_dir(&source).args([".", "-type", "f", "-regextype", "posix-extended"]);
        let files = lines(find.args(["-iregex", ".*/(licen[cs]e|copying|notice)[^/]*"]))?;
        ensure!(!files.is_empty(), "the crate {package} comes without its licence");
        for file in files {
            copy(&source.join(&file), &folder.join(&package).join(&file))?;
        }
    }
    Ok(())
}

/// As `NAME-VERSION`.
fn foreign_packages() -> Result<BTreeSet<String>> {
    let mut tree = cargo();
    tree.args(["tree", "--package=hone-cli", "--edges=normal,no-proc-macro", "--prefix=none", "--no-dedupe"]);
    // Our own are followed by their path.
    let foreign = lines(&mut tree)?.into_iter().filter(|line| !line.contains('('));
    Ok(foreign.map(|line| line.replace(" v", "-")).collect())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, with_folder(to)?).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

fn with_folder(file: &Path) -> Result<&Path> {
    fs::create_dir_all(file.parent().context("a file is in a folder")?)?;
    Ok(file)
}
