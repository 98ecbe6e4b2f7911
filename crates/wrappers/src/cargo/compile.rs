//! Stands before rustc and rustdoc, and makes them hand unoptimized bitcode to hone's linker.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, os};

use anyhow::{Context, Result, ensure};

use super::{link, objects, setting, variable};
use crate::process::{self, Scratch};

/// The `-C` and `-Z` options that only LLVM's own pipeline honors.
const NEEDS_LLVM: &[&str] = &[
    "instrument-coverage",
    "profile-generate",
    "profile-use",
    "profile-sample-use",
    "passes",
    "sanitizer",
    "llvm-plugins",
    "instrument-mcount",
    "autodiff",
];

/// The arguments start with the compiler, as cargo gives them to a wrapper.
pub fn rustc(arguments: &[OsString]) -> Result<u8> {
    let own_wrapper = Some(setting(variable::RUSTC_WRAPPER)?).filter(|wrapper| !wrapper.is_empty());
    let mut words = own_wrapper.iter().chain(arguments);
    let mut command = Command::new(words.next().context("no compiler is named")?);
    command.args(words);
    let options = Options::read(arguments);
    let makes_code = options.values("--emit").flat_map(|kinds| kinds.split(',')).any(|kind| kind == "link");
    let (Some(target), Some(name), Some(folder), true) =
        (options.last("--target"), options.last("--crate-name"), options.last("--out-dir"), makes_code)
    else {
        return process::replace_with(&mut command);
    };

    let types: Vec<&str> = options.values("--crate-type").flat_map(|types| types.split(',')).collect();
    // cargo builds every type of a dependency, but uses only its rlib.
    ensure!(
        !types.contains(&"staticlib") || env::var_os("CARGO_PRIMARY_PACKAGE").is_none(),
        "`{name}` is a static library, which hone cannot build: hone works when rustc links, and a static library is \
         not linked. Build it with plain cargo, or use another crate type"
    );
    ask_for_bitcode(&mut command, &options, target, name)?;
    let stem = format!("{name}{}", options.codegen("extra-filename").unwrap_or_default());
    objects::record_level(Path::new(folder), &stem, options.level())?;
    if !types.is_empty() && types.iter().all(|kind| ["lib", "rlib"].contains(kind)) {
        return process::replace_with(&mut command);
    }

    let code = run_with_linker(&mut command, &options, target)?;
    if code == 0 && options.values("--emit").any(|kinds| kinds.contains("dep-info")) {
        // So cargo links again when hone or its options change, and leaves the libraries alone.
        let mut dependencies = File::options().append(true).open(Path::new(folder).join(stem + ".d"))?;
        writeln!(dependencies, "\n# env-dep:{}={}", variable::KEY, setting(variable::KEY)?.display())?;
    }
    Ok(code)
}

pub fn rustdoc(arguments: &[OsString]) -> Result<u8> {
    let mut command = Command::new(setting(variable::RUSTDOC)?);
    command.args(arguments);
    let options = Options::read(arguments);
    let Some(target) = options.last("--target").filter(|_| options.has("--test")) else {
        return process::replace_with(&mut command);
    };
    ask_for_bitcode(&mut command, &options, target, options.last("--crate-name").unwrap_or_default())?;
    run_with_linker(&mut command, &options, target)
}

/// Later options override earlier ones, so the user's stay as they are.
fn ask_for_bitcode(command: &mut Command, options: &Options, target: &str, name: &str) -> Result<()> {
    ensure!(target.contains("-linux-"), "`cargo hone` builds only for Linux, not for {target}");
    let is_on = |value: &str| !["n", "no", "off", "false"].contains(&value);
    if let Some(option) = NEEDS_LLVM.iter().find(|option| options.codegen(option).is_some_and(is_on)) {
        let note = format!("{option} needs LLVM's pipeline, so rustc compiles `{name}` without hone");
        return Ok(writeln!(io::stderr(), "{}: note: {note}", super::NAME)?);
    }
    // rustc would look for split debug info from a back end of its own.
    command.args(["-Cno-prepopulate-passes", "-Clinker-plugin-lto", "-Ccodegen-units=1", "-Csplit-debuginfo=off"]);
    // ThinLTO would be left to the linker and lost. With fat LTO, rustc merges the crates into one module for hone.
    command.args((options.codegen("lto") == Some("thin")).then_some("-Clto=fat"));
    Ok(())
}

fn run_with_linker(command: &mut Command, options: &Options, target: &str) -> Result<u8> {
    process::clean_up_on_signals()?;
    let scratch = Scratch::temporary(link::FOLDER_PREFIX)?;
    let (own_linker, flavor) = (options.codegen("linker"), options.codegen("linker-flavor"));
    // rustc tells the kind of a linker by its name, and keeps the target's defaults for one that it does not know.
    let wrapper = scratch.file(own_linker.and_then(|it| Path::new(it).file_name()).unwrap_or("hone-linker".as_ref()));
    os::unix::fs::symlink(env::current_exe()?, &wrapper)?;
    let mut option = OsString::from("-Clinker=");
    option.push(wrapper);
    let linker = own_linker.unwrap_or(match flavor {
        Some("ld") => "ld",
        Some("ld.lld") => "lld",
        _ => "cc",
    });
    let mut back_end = vec![format!("--target={target}")];
    back_end.extend(options.codegen("code-model").map(|model| format!("-mcmodel={model}")));
    for argument in options.codegen_values("llvm-args").flat_map(str::split_whitespace) {
        back_end.extend(["-mllvm".into(), argument.into()]);
    }
    let vectorizes = ["no-vectorize-loops", "no-vectorize-slp"].map(|option| options.codegen(option).is_none());
    let settings = link::Settings { linker: linker.into(), level: options.level().into(), vectorizes, back_end };
    settings.write(scratch.path()).with_context(process::about_tmpdir)?;
    let status = process::run(command.arg(option), None)?;
    link::show_messages(scratch.path())?;
    Ok(process::exit_code(status))
}

/// The options whose value is wanted here, or may look like an option.
const WITH_VALUE: &str = "-C -Z -L -l -o --codegen --target --emit --crate-name --crate-type --out-dir --cfg --extern \
    --sysroot --remap-path-prefix --test-args --test-runtool --test-runtool-arg --doctest-build-arg";

/// The command line of rustc or rustdoc, to look at. Each of the options above is one word with its value.
struct Options(Vec<String>);

impl Options {
    fn read(arguments: &[OsString]) -> Options {
        let mut words = Vec::new();
        for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
            // If the file cannot be read, the compiler says so.
            match argument.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(text) => words.extend(text.lines().map(String::from)),
                None => words.push(argument.into()),
            }
        }
        let (mut words, mut joined) = (words.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            joined.push(match &*word {
                "-O" => "-Copt-level=3".into(),
                option if WITH_VALUE.split(' ').any(|known| known == option) => {
                    let separator = if option.starts_with("--") { "=" } else { "" };
                    format!("{option}{separator}{}", words.next().unwrap_or_default())
                }
                _ => word,
            });
        }
        Options(joined)
    }

    fn has(&self, option: &str) -> bool {
        self.0.iter().any(|word| word == option)
    }

    /// The value of `option`, if that is the word at `position`.
    fn value_at(&self, position: usize, option: &str) -> Option<&str> {
        let rest = self.0[position].strip_prefix(option)?;
        if option.starts_with("--") { rest.strip_prefix('=') } else { Some(rest) }
    }

    fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        (0..self.0.len()).filter_map(move |position| self.value_at(position, option))
    }

    fn last(&self, option: &str) -> Option<&str> {
        self.values(option).last()
    }

    fn codegen_values(&self, name: &str) -> impl Iterator<Item = &str> {
        (0..self.0.len()).filter_map(move |position| {
            let setting = ["-C", "--codegen", "-Z"].iter().find_map(|option| self.value_at(position, option))?;
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            (key.replace('_', "-") == name).then_some(value)
        })
    }

    fn codegen(&self, name: &str) -> Option<&str> {
        self.codegen_values(name).last()
    }

    fn level(&self) -> &str {
        self.codegen("opt-level").unwrap_or("0")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_spelling_of_an_option_counts() {
        let read = |line: &str| Options::read(&line.split(' ').map(OsString::from).collect::<Vec<_>>());
        assert_eq!(read("-C opt-level=1 -Copt_level=2 --codegen=opt-level=s").level(), "s");
        assert_eq!(read("--codegen opt-level=1 -O").level(), "3");
        assert_eq!(read("-Clinker-flavor=ld").codegen("linker"), None);
        assert_eq!(read("--target=a --target-dir b").last("--target"), Some("a"));
        assert_eq!(read("-Copt-level=1 --test-args -O -L -Copt-level=2").level(), "1");
    }
}
