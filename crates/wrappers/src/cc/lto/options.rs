//! What a linker's command line says about LTO.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// The starts of the options that steer LTO, that tell its inputs apart, or that hone needs for itself,
/// without their dashes.
const FAMILIES: &[&str] = &[
    "lto-",
    "thinlto",
    "opt-remarks",
    "load-pass-plugin",
    "save-temps",
    "remap-inputs",
    "exclude-libs",
    "why-extract",
];

/// The starts of those that mean nothing to hone, which has one kind of LTO and cuts its own parts.
const IGNORED: &[&str] = &["lto-partitions=", "thinlto-cache-policy", "cache-policy=", "disable-verify"];

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub output: OsString,
    /// What follows `-O`, for hone and for the back end.
    pub level: Option<String>,
    pub back_end_level: Option<String>,
    /// Arguments for `llc`.
    pub back_end: Vec<OsString>,
    pub cache: Option<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub dependency_file: Option<PathBuf>,
    pub is_elf: bool,
    pub is_shared: bool,
    pub is_pie: bool,
    pub takes_fat_objects: bool,
    /// An option that only the linker's own LTO can honor.
    pub unknown: Option<OsString>,
}

impl Options {
    pub fn of(arguments: &[OsString]) -> Options {
        let mut options = Options { output: "a.out".into(), ..Options::default() };
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let Some(option) = word.as_bytes().strip_prefix(b"--").or(word.as_bytes().strip_prefix(b"-")) else {
                continue;
            };
            let mut halves = option.splitn(2, |&byte| byte == b'=');
            let (name, joined) = (halves.next().unwrap_or_default(), halves.next().map(OsStr::from_bytes));
            let mut value = || joined.or_else(|| words.next().map(OsString::as_os_str)).unwrap_or_default().to_owned();
            let mut is_known = true;
            match name {
                b"o" | b"output" => options.output = value(),
                b"m" => options.is_elf = value().to_str().is_some_and(|it| it.contains("elf") || it.contains("linux")),
                b"r" | b"relocatable" => is_known = false,
                b"shared" | b"Bshareable" => options.is_shared = true,
                b"pie" | b"pic-executable" => options.is_pie = true,
                b"no-pie" | b"no-pic-executable" => options.is_pie = false,
                b"fat-lto-objects" => options.takes_fat_objects = true,
                b"no-fat-lto-objects" => options.takes_fat_objects = false,
                b"dependency-file" => options.dependency_file = Some(value().into()),
                b"mllvm" => options.back_end.push(value()),
                b"thinlto-cache-dir" => options.cache = Some(value().into()),
                b"thinlto-jobs" => options.jobs = value().to_str().and_then(|jobs| jobs.parse().ok()),
                b"plugin-opt" => is_known = value().to_str().is_some_and(|it| options.take_plugin_option(it)),
                _ => is_known = options.take_other(&String::from_utf8_lossy(option)),
            }
            if !is_known {
                options.unknown = Some(word.clone());
            }
        }
        options
    }

    fn take_plugin_option(&mut self, option: &str) -> bool {
        if option.starts_with('-') {
            self.back_end.push(option.into());
        } else if option.starts_with("mcpu=") {
            self.back_end.push(format!("-{option}").into());
        } else if let Some(jobs) = option.strip_prefix("jobs=") {
            self.jobs = jobs.parse().ok();
        } else if let Some(folder) = option.strip_prefix("cache-dir=") {
            self.cache = Some(folder.into());
        } else if let Some(level) = as_level(option, "O") {
            self.level = Some(level);
        } else {
            return option == "thinlto" || IGNORED.iter().any(|start| option.starts_with(start));
        }
        true
    }

    fn take_other(&mut self, option: &str) -> bool {
        if let Some(level) = as_level(option, "lto-O") {
            self.level = Some(level);
        } else if let Some(level) = as_level(option, "lto-CGO") {
            self.back_end_level = Some(level);
        } else {
            let is_in = |starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
            return !is_in(FAMILIES) || is_in(IGNORED);
        }
        true
    }
}

fn as_level(option: &str, start: &str) -> Option<String> {
    option.strip_prefix(start).filter(|level| ["0", "1", "2", "3"].contains(level)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(arguments: &str) -> Options {
        Options::of(&arguments.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn both_spellings_of_a_value_count() {
        let joined = options("-plugin-opt=O3 --plugin-opt=mcpu=znver2 --thinlto-cache-dir=c --mllvm=-x --output=-r");
        assert_eq!(joined, options("--lto-O3 -plugin-opt mcpu=znver2 --thinlto-cache-dir c -mllvm -x -o -r"));
        assert_eq!((joined.level.as_deref(), joined.unknown), (Some("3"), None));
        assert_eq!(joined.back_end, ["-mcpu=znver2", "-x"]);
    }

    #[test]
    fn an_option_of_lto_is_known_or_named() {
        for option in ["--lto-emit-asm", "-plugin-opt=dwo_dir=d", "--thinlto-index-only", "--lto-O9", "--save-temps"] {
            assert_eq!(options(option).unknown, Some(option.into()));
        }
        assert_eq!(options("-ltomcrypt --lto-partitions=4 -plugin-opt=thinlto --gc-sections").unknown, None);
    }
}
