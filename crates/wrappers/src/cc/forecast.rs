//! What the driver's arguments tell before the driver has seen them, which saves starting it to ask for its jobs.
//!
//! A wrong forecast costs only time: clang compiles rightly by itself, and a front end's job is checked once it has run.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::options;

/// The starts of the options that need LLVM's own pipeline, by what they ask for.
const NEEDS_LLVM: &[(&str, &str)] = &[
    ("a sanitizer", "-fsanitize="),
    ("coverage", "--coverage -coverage -fprofile-arcs -ftest-coverage -fcoverage-mapping -fsanitize-coverage="),
    ("profiling", "-fprofile-generate -fprofile-instr-generate -fcs-profile-generate -fprofile-sample-use -pg"),
    ("instrumentation", "-finstrument-function"),
    ("a plugin", "-fplugin= -fpass-plugin="),
    ("an optimization remark", "-Rpass -fsave-optimization-record"),
];

/// The starts of the options that bring others with them.
const HIDE_OPTIONS: &str = "@ --config --driver-mode -Xarch -Xclang=";

/// Options that make no machine code.
const STOP_EARLY: &str = "-E -M -MM -fsyntax-only --precompile --analyze";

/// The starts of the options that make more jobs or another action, record the arguments, or name a further file after
/// the output.
const NEED_THE_JOBS: &str = "-MJ -S -emit- -save- --save- -fno-integrated- -no-integrated- -frecord- -grecord- \
    -gsplit-dwarf -ftime-trace -fstack-usage -fmodule-output -working-directory --output -Wp,-M -x= --language \
    -gen-cdb-fragment-path -fproc-stat-report";

const SOURCES: &str = "c i cc cp cpp cxx c++ C ii";
const LINKED_FILES: &str = "o lo a so";

#[derive(Debug, PartialEq)]
pub enum Forecast {
    /// Nothing is optimized.
    NoWork,
    NeedsLlvm(&'static str),
    OneObject(OneObject),
    Unknown,
}

/// One source becomes one object.
#[derive(Debug, PartialEq)]
pub struct OneObject {
    pub output: PathBuf,
    /// Spells out what the driver would derive from the name of the output, so that it can be given another.
    pub implied: Vec<OsString>,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn starts_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|start| word.starts_with(start))
}

fn has_extension(list: &str, file: &str) -> bool {
    Path::new(file).extension().and_then(OsStr::to_str).is_some_and(|extension| is_among(list, extension))
}

/// The words that are no option's value, each with the one after it.
struct Words<'a>(Vec<(&'a str, &'a OsStr)>);

impl Words<'_> {
    fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|&(word, _)| test(word))
    }

    fn files(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|&(word, _)| word).filter(|&word| word == "-" || !word.starts_with('-'))
    }

    fn optimizes(&self) -> bool {
        let last = self.0.iter().rfind(|(word, _)| word.starts_with("-O") || word.starts_with("--optimize"));
        last.is_some_and(|&(level, _)| level != "-O0")
    }

    fn steers_the_front_end(&self) -> bool {
        let steers = |option: &str| options::is_action(option) || starts_among("-O -disable-llvm", option);
        self.0.iter().any(|&(word, next)| word == "-Xclang" && next.to_str().is_some_and(steers))
    }

    fn needs_llvm(&self) -> Option<&'static str> {
        // Which of two contrary options wins is for the driver to say.
        let is_denied = |start: &str| {
            let denial = start.trim_end_matches('=').replacen("-f", "-fno-", 1);
            denial != start && self.any(|word| word.starts_with(&denial))
        };
        let asks = |start: &str| self.any(|word| word.starts_with(start)) && !is_denied(start);
        NEEDS_LLVM.iter().find(|(_, starts)| starts.split(' ').any(asks)).map(|&(what, _)| what)
    }

    fn one_object(&self) -> Option<OneObject> {
        let mut sources = self.files().filter(|file| has_extension(SOURCES, file));
        let source = sources.next().filter(|_| sources.next().is_none())?;
        let output = match self.0.iter().rfind(|(word, _)| word.starts_with("-o")) {
            Some(&("-o", output)) => PathBuf::from(output),
            Some(_) => return None,
            None => Path::new(Path::new(source).file_name()?).with_extension("o"),
        };
        let mut implied: Vec<OsString> = Vec::new();
        if self.any(|word| is_among("-MD -MMD --write-dependencies --write-user-dependencies", word)) {
            if !self.any(|word| word.starts_with("-MF")) {
                implied.extend(["-MF".into(), output.with_extension("d").into()]);
            }
            if !self.any(|word| starts_among("-MT -MQ", word)) {
                implied.extend(["-MQ".into(), output.clone().into()]);
            }
        }
        (output != Path::new("-") && output.extension().is_some()).then_some(OneObject { output, implied })
    }
}

impl Forecast {
    pub fn of(arguments: &[OsString]) -> Forecast {
        let next = |position: usize| arguments.get(position + 1).map_or(OsStr::new(""), OsString::as_os_str);
        let words = options::options(arguments).map(|(position, word)| Some((word.to_str()?, next(position))));
        let Some(words) = words.collect::<Option<_>>().map(Words) else { return Forecast::Unknown };
        if options::end(arguments) < arguments.len()
            || env::var_os("CCC_OVERRIDE_OPTIONS").is_some()
            || words.any(|word| starts_among(HIDE_OPTIONS, word))
            || words.steers_the_front_end()
        {
            return Forecast::Unknown;
        }
        if words.any(|word| is_among(STOP_EARLY, word)) {
            return Forecast::NoWork;
        }
        let links = !words.any(|word| word == "-c" || word == "-S");
        if links && words.any(|word| word.starts_with("-flto")) {
            return Forecast::Unknown;
        }
        let is_linked = |file: &str| has_extension(LINKED_FILES, file) || file.contains(".so.");
        if !words.optimizes() || words.files().all(is_linked) && !words.any(|word| word.starts_with("-x")) {
            return Forecast::NoWork;
        }
        if let Some(what) = words.needs_llvm().filter(|_| words.files().any(|file| has_extension(SOURCES, file))) {
            return Forecast::NeedsLlvm(what);
        }
        if links || words.any(|word| word == "-v" || word == "-" || starts_among(NEED_THE_JOBS, word)) {
            return Forecast::Unknown;
        }
        words.one_object().map_or(Forecast::Unknown, Forecast::OneObject)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forecast(arguments: &str) -> Forecast {
        Forecast::of(&arguments.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn only_what_is_sure_to_have_no_work_goes_straight_to_clang() {
        for arguments in ["-c a.c", "-O2 -O0 a.c", "-O2 -E a.c", "-O2 a.o b.a c.so.1 -o d.c", "-c -D -O2 a.c"] {
            assert_eq!(forecast(arguments), Forecast::NoWork, "{arguments}");
        }
        for arguments in ["-flto a.o", "-O2 -x c a.o", "-O2 a.bc", "-Xclang -O2 -c a.c", "@pipe a.c", "-O2 -- a.c"] {
            assert_eq!(forecast(arguments), Forecast::Unknown, "{arguments}");
        }
    }

    #[test]
    fn a_denied_option_needs_nothing() {
        assert_eq!(forecast("-O2 -fsanitize=address a.c"), Forecast::NeedsLlvm("a sanitizer"));
        assert_eq!(forecast("-O2 -fsanitize=address -fno-sanitize=all a.c"), Forecast::Unknown);
    }
}
