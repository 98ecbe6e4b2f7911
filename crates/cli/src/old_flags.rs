//! Says what to use in place of the flags of older releases of `opt`, and of those that load code into it.

use std::ffi::OsString;

use clap::Command;
use clap::error::{ContextKind, ErrorKind};
use hone::Pipeline;

/// The old flags that differ from the names of their passes.
const RENAMED: [(&str, &str); 22] = [
    ("constprop", "instsimplify"),
    ("die", "dce"),
    ("domtree", "require<domtree>"),
    ("early-cse-memssa", "early-cse<memssa>"),
    ("functionattrs", "function-attrs"),
    ("ipconstprop", "ipsccp"),
    ("loop-unswitch", "simple-loop-unswitch<nontrivial>"),
    ("loops", "require<loops>"),
    ("loweratomic", "lower-atomic"),
    ("lowerinvoke", "lower-invoke"),
    ("lowerswitch", "lower-switch"),
    ("basicaa", "require<basic-aa>"),
    ("basic-aa", "require<basic-aa>"),
    ("tbaa", "require<tbaa>"),
    ("postdomtree", "require<postdomtree>"),
    ("prune-eh", "function-attrs,simplifycfg"),
    ("rpo-functionattrs", "rpo-function-attrs"),
    ("scalar-evolution", "require<scalar-evolution>"),
    ("scalarrepl", "sroa"),
    ("scalarrepl-ssa", "sroa"),
    ("std-compile-opts", "default<O2>"),
    ("std-link-opts", "lto<O2>"),
];

const PLUGINS: &str = "a plugin needs LLVM, which hone does not link. Run that pass in `opt` and pipe the result to \
    hone, or write it for hone: as peephole rules for --rules, or in Rust with `Pipeline::then_pass`";

/// What stands for an old flag in a pipeline.
fn pass_of(flag: &str) -> Option<&str> {
    let renamed = RENAMED.iter().find(|row| row.0 == flag).map(|row| row.1);
    renamed.or((!flag.is_empty() && flag.parse::<Pipeline>().is_ok()).then_some(flag))
}

/// `words` are the whole command line, with two dashes before each long option.
pub fn with_advice(error: clap::Error, command: &Command, words: &[OsString]) -> clap::Error {
    let Some(unknown) = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)
    else {
        return error;
    };
    let unknown = unknown.to_string();
    let flag = unknown.trim_start_matches('-').split('=').next().unwrap_or_default();
    let advice = match flag {
        "load" | "load-pass-plugin" => PLUGINS.to_owned(),
        "enable-new-pm" | "bugpoint-enable-legacy-pm" => "leave it out, and name passes with -passes=".to_owned(),
        "analyze" => "use a pass that prints, such as -passes='print<loops>'; -print-passes lists them".to_owned(),
        _ if pass_of(flag).is_some() => {
            format!("use -passes='{}'", pipeline(command, words))
        }
        _ => return error,
    };
    clap::Error::raw(ErrorKind::UnknownArgument, format!("'-{flag}' is no option: {advice}\n"))
}

/// The passes that all the old flags and levels of a command line stand for.
fn pipeline(command: &Command, words: &[OsString]) -> String {
    let prints = words.iter().any(|word| word == "--analyze");
    let pass = |word: &str| {
        if let Some(level) = word.strip_prefix("-O") {
            return Some(format!("default<O{level}>"));
        }
        // `-internalize` is an option too, of the linker.
        let is_option =
            |flag: &str| flag != "internalize" && command.get_arguments().any(|arg| arg.get_long() == Some(flag));
        let pass = pass_of(word.strip_prefix("--").filter(|&flag| !is_option(flag))?)?;
        Some(if prints { pass.replace("require<", "print<") } else { pass.to_owned() })
    };
    Vec::from_iter(words.iter().filter_map(|word| pass(word.to_str()?))).join(",")
}
