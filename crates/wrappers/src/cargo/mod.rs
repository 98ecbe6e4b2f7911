//! `cargo hone`: cargo, with rustc leaving its bitcode unoptimized for a linker that runs hone.
//!
//! The executable has three parts in that: it starts cargo (here), stands before rustc and rustdoc ([`compile`]), where
//! it sees the user's flags however they were set, and stands before the linker ([`link`]).

mod arguments;
pub mod compile;
mod install;
pub mod link;
mod no_builtins;
mod objects;
mod options;
mod target;

use std::ffi::{OsStr, OsString};
use std::hash::{Hash, Hasher};
use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_config2::Config;
use xxhash_rust::xxh64::Xxh64;

use self::arguments::Arguments;
use crate::Hone;
use crate::cache::Cache;
use crate::clang::Clang;
use crate::flags::Flags;
use crate::process;

pub const NAME: &str = "cargo-hone";
pub const RUSTC_WRAPPER: &str = "hone-rustc";
pub const RUSTDOC_WRAPPER: &str = "hone-rustdoc";

/// The variables in which `cargo hone` tells its other parts about the build.
mod variable {
    /// A hash of hone's build, its options and clang's version.
    pub const KEY: &str = "HONE_CARGO_KEY";
    pub const CACHE: &str = "HONE_CARGO_CACHE";
    pub const CLANG: &str = "HONE_CARGO_CLANG";
    /// The folder that paths in `HONE_FLAGS` are relative to.
    pub const START: &str = "HONE_CARGO_START";
    /// Not empty if progress is to be shown.
    pub const PROGRESS: &str = "HONE_CARGO_PROGRESS";
    /// The user's own wrapper, or empty.
    pub const RUSTC_WRAPPER: &str = "HONE_CARGO_RUSTC_WRAPPER";
    pub const RUSTC: &str = "HONE_CARGO_RUSTC";
    pub const RUSTDOC: &str = "HONE_CARGO_RUSTDOC";
}

fn setting(name: &str) -> Result<OsString> {
    env::var_os(name).with_context(|| format!("{name} is not set; only `cargo hone` can run this"))
}

const READABLE_LLVM: RangeInclusive<u32> = 14..=22;

const COMMANDS: &[&str] =
    &["build", "b", "check", "c", "run", "r", "test", "t", "nextest", "bench", "rustc", "install", "clean"];

/// The words that end those commands of nextest that take cargo's options.
const NEXTEST_BUILDS: &[&str] = &["run", "r", "list", "bench", "b", "archive", "test-groups"];
const NEXTEST_OTHERS: &[&str] = &["help", "self", "store", "replay"];

const CARGO_FAILED: u8 = 101;

const HELP: &str = "\
Runs cargo with hone as the middle end

Usage: cargo hone <build|check|run|test|nextest|bench|rustc|install|clean> [CARGO'S OPTIONS]

The results are in target/hone/TRIPLE/PROFILE.

Environment:
  HONE_FLAGS  Options for hone, such as -O3 or -stats
  HONE_CLANG  The clang 22 that makes machine code [default: clang-22 or clang on the PATH]
";

pub fn cargo(hone: &Hone, arguments: &[OsString]) -> Result<u8> {
    let arguments = arguments.strip_prefix(&["hone".into()]).unwrap_or(arguments);
    // cargo takes `-q` and `-v` before the command too.
    let is_switch = |it: &&OsString| ["-q", "--quiet", "-v", "-vv", "--verbose"].iter().any(|switch| it == switch);
    let (switches, arguments) = arguments.split_at(arguments.iter().take_while(is_switch).count());
    let Some((name, arguments)) = arguments.split_first() else { bail!("a command is missing\n\n{HELP}") };
    let text = match &*name.to_string_lossy() {
        "-h" | "--help" | "help" => HELP.into(),
        "-V" | "--version" => format!("{NAME} {} (build {})\n", env!("CARGO_PKG_VERSION"), hone.build),
        name if COMMANDS.contains(&name) => return start(hone, name, switches, Arguments(arguments.into())),
        name => bail!("unknown command '{name}'\n\n{HELP}"),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(0)
}

fn start(hone: &Hone, name: &str, switches: &[OsString], mut arguments: Arguments) -> Result<u8> {
    let mut cargo = cargo_command();
    cargo.arg(name);
    let manifests = arguments.values("--manifest-path");
    if arguments.has(["-h", "--help"]) {
        return process::replace_with(cargo.args(arguments.0));
    } else if name == "nextest" {
        let Some(length) = building_nextest_command(&arguments) else {
            return process::replace_with(cargo.args(arguments.0));
        };
        cargo.args(arguments.0.drain(..length));
    }
    // nextest has no `-q`.
    let spelled =
        |switch: &OsString| if name == "nextest" && is_quiet(switch) { "--cargo-quiet".into() } else { switch.clone() };
    arguments.0.splice(..0, switches.iter().map(spelled));
    if name == "install" {
        return install::install(hone, cargo, arguments);
    }
    let config = (name != "clean").then(Config::load).transpose()?;
    if !prepare(hone, &mut cargo, &mut arguments, &manifests, config)? {
        return Ok(CARGO_FAILED);
    }
    process::replace_with(cargo.args(arguments.0))
}

fn is_quiet(switch: &OsString) -> bool {
    switch == "-q" || switch == "--quiet"
}

/// How many of the arguments make up nextest's command, if that builds anything.
fn building_nextest_command(arguments: &Arguments) -> Option<usize> {
    let is_among = |word: &OsString, names: &[&str]| names.iter().any(|name| word == name);
    let last = arguments.0.iter().position(|it| is_among(it, NEXTEST_BUILDS) || is_among(it, NEXTEST_OTHERS))?;
    let is_given = |option: &&str| !arguments.values(option).is_empty();
    let is_built = arguments.0[last] != "archive" && ["--archive-file", "--binaries-metadata"].iter().any(is_given);
    (is_among(&arguments.0[last], NEXTEST_BUILDS) && !is_built).then_some(last + 1)
}

/// Gives cargo hone's folders and, with a `config`, hone. False if cargo has shown an error.
fn prepare(
    hone: &Hone,
    cargo: &mut Command,
    arguments: &mut Arguments,
    manifests: &[OsString],
    config: Option<Config>,
) -> Result<bool> {
    let Some((target, build)) = usual_folders(arguments, manifests)? else { return Ok(false) };
    let folder = target.join("hone");
    cargo.arg("--target-dir").arg(&folder);
    if let Some(build) = build {
        configure(cargo, "build.build-dir", build.join("hone").as_os_str())?;
    }
    if let Some(config) = config {
        put_hone_in(hone, cargo, &folder, arguments, config)?;
    }
    Ok(true)
}

fn put_hone_in(hone: &Hone, cargo: &mut Command, folder: &Path, arguments: &Arguments, config: Config) -> Result<()> {
    let (flags, clang, config) = (Flags::from_environment()?, Clang::find()?, config.build);
    flags.optimizer(hone)?;
    let rustc = config.rustc.unwrap_or("rustc".into());
    let host = checked_host(&rustc)?;
    if config.target.is_none() {
        // With an explicit target, build scripts and proc macros are told from the rest. `--target` overrides this.
        configure(cargo, "build.target", host.as_ref())?;
    }

    let (tools, cache, executable) = (folder.join("hone-tools"), folder.join("hone-objects"), env::current_exe()?);
    for folder in [&tools, &cache] {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    // cargo marks only a target folder that it makes itself.
    fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    Cache { folder: cache.clone() }.remove_unused()?;
    // Settings, unlike variables, do not reach a cargo that the built program runs.
    for (key, variable, name) in
        [("rustc-wrapper", "RUSTC_WRAPPER", RUSTC_WRAPPER), ("rustdoc", "RUSTDOC", RUSTDOC_WRAPPER)]
    {
        let sets_key = |it: &OsString| it.to_string_lossy().replace(' ', "").starts_with(&format!("build.{key}="));
        ensure!(!arguments.values("--config").iter().any(sets_key), "set {variable} instead of --config build.{key}");
        let link = tempfile::Builder::new().make_in(&tools, |path| std::os::unix::fs::symlink(&executable, path))?;
        link.persist(tools.join(name))?;
        configure(cargo.env_remove(variable), &format!("build.{key}"), tools.join(name).as_os_str())?;
    }

    let (mut key, file) = (Xxh64::new(0), fs::metadata(&executable)?);
    (hone.build, file.len(), file.modified()?, flags.fingerprint(), clang.checked_version()?).hash(&mut key);
    let shows_progress = io::stderr().is_terminal() && !arguments.has(["-q", "--quiet", "--cargo-quiet"]);
    cargo
        .env(variable::KEY, format!("{:016x}", key.finish()))
        .env(variable::CACHE, cache)
        .env(variable::CLANG, clang.path)
        .env(variable::START, env::current_dir()?)
        .env(variable::PROGRESS, if shows_progress { "1" } else { "" })
        .env(variable::RUSTC_WRAPPER, config.rustc_wrapper.unwrap_or_default())
        .env(variable::RUSTC, rustc)
        .env(variable::RUSTDOC, config.rustdoc.unwrap_or("rustdoc".into()));
    Ok(())
}

fn cargo_command() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn configure(cargo: &mut Command, key: &str, value: &OsStr) -> Result<()> {
    let value = value.to_str().with_context(|| format!("cargo cannot take {}: it is not UTF-8", value.display()))?;
    // A string of JSON is one of TOML too.
    cargo.arg("--config").arg(format!("{key}={}", serde_json::Value::from(value)));
    Ok(())
}

/// The target folder of a plain build, and its build folder if that is another. `None` if cargo has shown an error.
fn usual_folders(arguments: &mut Arguments, manifests: &[OsString]) -> Result<Option<(PathBuf, Option<PathBuf>)>> {
    let mut metadata = cargo_command();
    metadata.args(["metadata", "--quiet", "--no-deps", "--format-version=1"]).stderr(Stdio::inherit());
    metadata.args(manifests.iter().flat_map(|manifest| ["--manifest-path".as_ref(), manifest.as_os_str()]));
    for option in ["--config", "-Z"] {
        for value in arguments.values(option) {
            metadata.arg(option).arg(value);
        }
    }
    let answer = metadata.output().with_context(|| process::cannot_run(&metadata))?;
    if !answer.status.success() {
        return Ok(None);
    }
    let answer: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let [target, build] = ["target_directory", "build_directory"].map(|key| answer[key].as_str().map(PathBuf::from));
    let build = build.filter(|build| Some(build) != target.as_ref());
    let target = arguments.take("--target-dir").pop().map(PathBuf::from).or(target);
    Ok(Some((path::absolute(target.context("cargo names no target folder")?)?, build)))
}

/// The triple that `rustc` runs on, or an error if hone cannot read its bitcode.
fn checked_host(rustc: &Path) -> Result<String> {
    let mut command = Command::new(rustc);
    let answer = command.arg("-vV").stderr(Stdio::inherit()).output().with_context(|| process::cannot_run(&command))?;
    let answer = String::from_utf8_lossy(&answer.stdout);
    let field = |name: &str| {
        let value = answer.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.with_context(|| format!("`{} -vV` names no {name}", rustc.display()))
    };
    let (llvm, (oldest, newest)) = (field("LLVM version")?, READABLE_LLVM.into_inner());
    ensure!(
        llvm.split('.').next().and_then(|major| major.parse().ok()).is_some_and(|it| READABLE_LLVM.contains(&it)),
        "this rustc is built on LLVM {llvm}, but hone reads LLVM {oldest} to {newest}; use a toolchain that fits: \
         `rustup toolchain install 1.95`, then `cargo +1.95 hone`"
    );
    Ok(field("host")?.into())
}
