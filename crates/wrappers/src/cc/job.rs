//! The jobs that clang's driver plans, and what they ask of the middle end.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use super::options::{self, CODE_ACTIONS};
use crate::Phase;

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

/// The line before each job in the driver's log.
const HEADING: &[u8] = b"[Logging clang options]\n";

/// Options with a value that are the front end's alone: the back end would write their files again.
const FRONT_END_FILES: &[&str] = &["-dependency-file", "-serialize-diagnostic-file", "-header-include-file"];

/// The starts of the options that only LLVM's own pipeline honors.
const NEEDS_LLVM: &[(&str, &[&str])] = &[
    ("a sanitizer", &["-fsanitize=", "-fexperimental-sanitize-metadata"]),
    ("coverage", &["-coverage-notes-file", "-coverage-data-file", "-fcoverage-mapping", "-fsanitize-coverage"]),
    (
        "profiling",
        &["-fprofile-instrument=", "-fprofile-sample-use", "-fmemory-profile", "-fpseudo-probe", "-pg", "-fxray-"],
    ),
    ("instrumentation", &["-finstrument-function"]),
    ("a plugin", &["-fpass-plugin", "-load", "-plugin", "-add-plugin"]),
    ("a profile of IR", &["-fprofile-instrument-use=llvm", "-fprofile-instrument-use=csllvm"]),
    ("embedded bitcode", &["-fembed-bitcode"]),
    ("devirtualizing whole programs", &["-fwhole-program-vtables", "-fvirtual-function-elimination"]),
    ("a summary for LTO", &["-fthinlto-index", "-fthin-link-bitcode", "-fsplit-lto-unit", "-funified-lto"]),
    ("an optimization remark", &["-Rpass", "-opt-record-file"]),
    ("the matrix extension", &["-fenable-matrix"]),
    ("code for an accelerator", &["-aux-triple", "-fopenmp-is-target-device", "-fopenmp-targets", "-cl-std"]),
];

/// The jobs in the driver's log. `None` if it is malformed.
pub fn parse(log: &[u8]) -> Option<Vec<Job>> {
    let (mut text, mut jobs) = (log.trim_ascii_start(), Vec::new());
    while !text.is_empty() {
        text = text.strip_prefix(HEADING)?;
        text = text.strip_prefix(b" (in-process)\n").unwrap_or(text);
        let (program, mut arguments) = (quoted_word(&mut text)?, Vec::new());
        while !text.starts_with(b"\n") {
            arguments.push(quoted_word(&mut text)?);
        }
        jobs.push(Job { program, arguments });
        text = &text[1..];
    }
    Some(jobs)
}

/// Only the backslash is special inside the quotes: a line break stands for itself.
fn quoted_word(text: &mut &[u8]) -> Option<OsString> {
    let (mut bytes, mut word) = (text.strip_prefix(b" \"")?.iter(), Vec::new());
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    Some(OsString::from_vec(word))
}

impl Job {
    pub fn is_clang(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1" || first == "-cc1as")
    }

    /// Whether the job is clang's and does not show that it is of version 22.
    pub fn may_be_of_another_version(&self) -> bool {
        let resources = self.value_position("-resource-dir").map(|position| Path::new(&self.arguments[position]));
        resources.is_some_and(|folder| !folder.ends_with("22"))
    }

    /// The arguments that are options, with their positions.
    pub fn options(&self) -> impl Iterator<Item = (usize, &str)> {
        options::options(&self.arguments).filter_map(|(position, option)| Some((position, option.to_str()?)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.options().any(|(_, option)| option == name)
    }

    pub fn value_position(&self, name: &str) -> Option<usize> {
        let (position, _) = self.options().filter(|&(_, option)| option == name).last()?;
        Some(position + 1).filter(|&value| value < self.arguments.len())
    }

    /// The file that the job writes, unless that is standard output.
    pub fn output(&self) -> Option<&Path> {
        Some(Path::new(&self.arguments[self.value_position("-o")?])).filter(|&path| path != "-")
    }

    /// The job as a compile that optimizes, if it is one.
    pub fn as_optimizing(&self) -> Option<Compile<'_>> {
        let [cc1, .., dash_x, _language, input] = &self.arguments[..] else { return None };
        if cc1 != "-cc1" || dash_x != "-x" || self.has("-disable-llvm-passes") || self.has("-disable-llvm-optzns") {
            return None;
        }
        let level = match self.options().filter_map(|(_, option)| option.strip_prefix("-O")).last()? {
            "0" => return None,
            "" | "g" | "1" => "1",
            level @ ("2" | "s" | "z") => level,
            _ => "3",
        };
        let last_action = self.options().filter(|(_, option)| options::is_action(option)).last();
        let (action, _) = last_action.filter(|(_, option)| CODE_ACTIONS.contains(option))?;
        Some(Compile { job: self, input, level, action, output: self.value_position("-o")? })
    }
}

/// A job that would run LLVM's middle end.
pub struct Compile<'a> {
    pub job: &'a Job,
    pub input: &'a OsStr,
    pub level: &'a str,
    /// Positions among the arguments.
    action: usize,
    output: usize,
}

impl Compile<'_> {
    /// What the options ask for that would be lost without LLVM's pipeline.
    pub fn needs_llvm(&self) -> Option<&'static str> {
        let asks = |starts: &[&str]| self.job.options().any(|(_, it)| starts.iter().any(|start| it.starts_with(start)));
        NEEDS_LLVM.iter().find(|(_, starts)| asks(starts)).map(|&(what, _)| what)
    }

    pub fn phase(&self) -> Phase {
        match self.job.options().any(|(_, option)| option.starts_with("-flto=")) {
            false => Phase::Alone,
            true if self.job.has("-ffat-lto-objects") => Phase::Fat,
            true => Phase::BeforeLink,
        }
    }

    /// The option that says what is made.
    pub fn action(&self) -> &OsStr {
        &self.job.arguments[self.action]
    }

    /// Writes unoptimized IR to `file`, in the form that `action` asks for.
    pub fn front_end(&self, action: &str, file: &Path) -> Job {
        let mut job = self.job.clone();
        for (position, _) in self.job.options().filter(|(_, option)| CODE_ACTIONS.contains(option)) {
            job.arguments[position] = action.into();
        }
        job.arguments[self.output] = file.into();
        job.arguments.insert(self.action, "-disable-llvm-passes".into());
        job
    }

    /// Compiles bitcode from standard input, so that no temporary name gets into the result.
    pub fn back_end(&self) -> Job {
        let mut is_kept = vec![true; self.job.arguments.len()];
        for (position, option) in self.job.options() {
            if FRONT_END_FILES.contains(&option) {
                is_kept.iter_mut().skip(position).take(2).for_each(|is_kept| *is_kept = false);
            } else if ["-ftime-trace", "-flto", "-ffat-lto-objects"].iter().any(|start| option.starts_with(start)) {
                is_kept[position] = false;
            }
        }
        let before_input = &self.job.arguments[..self.job.arguments.len() - 3];
        let kept = before_input.iter().zip(is_kept).filter(|&(_, is_kept)| is_kept).map(|(it, _)| it.clone());
        let added = ["-disable-llvm-passes", "-mllvm", "-disable-auto-upgrade-debug-info", "-x", "ir", "-"];
        let arguments = kept.chain(added.map(OsString::from)).collect();
        Job { program: self.job.program.clone(), arguments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(arguments: &str) -> Job {
        Job { program: "clang".into(), arguments: arguments.split(' ').map(OsString::from).collect() }
    }

    #[test]
    fn a_word_of_a_job_may_hold_any_byte() {
        let log = [HEADING, b" \"cc\" \"a \\\"\\$\\\\\n\xff\" \"\"\n"].concat();
        let arguments = vec![OsString::from_vec(b"a \"$\\\n\xff".into()), "".into()];
        assert_eq!(parse(&log), Some(vec![Job { program: "cc".into(), arguments }]));
        assert_eq!(parse(&[HEADING, b" \"cc\" \"open"].concat()), None);
    }

    #[test]
    fn a_value_is_no_option() {
        let job = job("-cc1 -O2 -emit-obj -MT -O0 -D -flto -o -S -x c a.c");
        let compile = job.as_optimizing().unwrap();
        assert_eq!((compile.level, compile.needs_llvm(), job.output()), ("2", None, Some(Path::new("-S"))));
        assert!(!self::job("-cc1 -target-feature -v -isystem -v -dwarf-debug-flags -v").has("-v"));
        assert!(self::job("-Xclang=-v -Xlinker -Xlinker -v").has("-v"));
    }

    #[test]
    fn the_last_action_counts() {
        let optimizes = |actions| job(&format!("-cc1 -O2 {actions} -o a -x c a.c")).as_optimizing().is_some();
        assert!(!optimizes("-emit-obj -emit-module-interface") && !optimizes("-S -ast-dump=json"));
        assert!(optimizes("-fsyntax-only -emit-llvm") && optimizes("-emit-obj -emit-llvm-uselists"));
    }
}
