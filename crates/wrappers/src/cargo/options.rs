//! The command line of rustc or rustdoc, to look at.

use std::ffi::OsString;
use std::fs;

/// The options whose value is wanted here, or may look like an option.
const WITH_VALUE: &str = "-C -Z -L -l -o --codegen --target --emit --crate-name --crate-type --out-dir --cfg --extern \
    --sysroot --remap-path-prefix --test-args --test-runtool --test-runtool-arg --doctest-build-arg";

/// Each of the options above is one word with its value.
pub struct Options(Vec<String>);

impl Options {
    pub fn read(arguments: &[OsString]) -> Options {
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

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|word| word == option)
    }

    /// The value of `option`, if that is the word at `position`.
    fn value_at(&self, position: usize, option: &str) -> Option<&str> {
        let rest = self.0[position].strip_prefix(option)?;
        if option.starts_with("--") { rest.strip_prefix('=') } else { Some(rest) }
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        (0..self.0.len()).filter_map(move |position| self.value_at(position, option))
    }

    pub fn last(&self, option: &str) -> Option<&str> {
        self.values(option).last()
    }

    pub fn codegen_values(&self, name: &str) -> impl Iterator<Item = &str> {
        (0..self.0.len()).filter_map(move |position| {
            let setting = ["-C", "--codegen", "-Z"].iter().find_map(|option| self.value_at(position, option))?;
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            (key.replace('_', "-") == name).then_some(value)
        })
    }

    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.codegen_values(name).last()
    }

    pub fn level(&self) -> &str {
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
