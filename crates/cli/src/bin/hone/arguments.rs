//! The command line, which is `opt`'s.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;

/// Optimizes LLVM IR. Every option takes one dash or two.
#[derive(Parser)]
#[command(name = "hone", version, args_override_self = true)]
#[command(group(clap::ArgGroup::new("pipeline").args(["passes", "level"])))]
pub struct Arguments {
    /// Text or bitcode from LLVM 14 to 22; `-` is standard input
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// Where to write; `-` is standard output
    #[arg(short, long = "o", value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// Write text, not bitcode
    #[arg(short = 'S', long = "S")]
    pub text: bool,
    /// Write bitcode even to a terminal
    #[arg(short, long = "f")]
    pub force: bool,
    /// The pipeline, such as 'sroa,instcombine' or 'default<O2>'
    #[arg(short, long, alias = "p", value_name = "PIPELINE")]
    pub passes: Option<String>,
    /// Short for -passes='default<O2>' and so on
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub level: Option<String>,
    /// Drop debug info before the passes
    #[arg(long)]
    pub strip_debug: bool,
    /// Write nothing
    #[arg(long)]
    pub disable_output: bool,
    /// Verify only what a pass or the bitcode writer relies on
    #[arg(long)]
    pub disable_verify: bool,
    /// Replace the module's target triple
    #[arg(long, value_name = "TRIPLE")]
    pub mtriple: Option<String>,
    /// The processor of each function that names none
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Target features to add to each function, such as +avx2,-bmi
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub mattr: Option<String>,
    /// Replace the module's data layout
    #[arg(long, value_name = "LAYOUT")]
    pub data_layout: Option<String>,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Show the time of each pass and of reading, verifying and writing
    #[arg(long)]
    pub time_passes: bool,
    /// Show how often each pass did each thing
    #[arg(long)]
    pub stats: bool,
    /// Show each function after each pass
    #[arg(long)]
    pub print_after_all: bool,
    /// List the passes and stop
    #[arg(long)]
    pub print_passes: bool,
    /// List the single passes of the pipeline and stop
    #[arg(long)]
    pub print_pipeline_passes: bool,
    #[arg(long, hide = true, default_value_t = 0)]
    pub scramble_handles: u64,
}

impl Arguments {
    pub fn from_command_line() -> Result<Arguments, clap::Error> {
        let mut options_ended = false;
        Arguments::try_parse_from(std::env::args_os().map(|argument| {
            options_ended |= argument == "--";
            if options_ended { argument } else { with_clap_dashes(argument) }
        }))
    }

    pub fn pipeline(&self) -> String {
        let passes = self.level.as_ref().map(|level| format!("default<O{level}>")).or_else(|| self.passes.clone());
        let stripping = self.strip_debug.then(|| "strip-debug".to_owned());
        stripping.into_iter().chain(passes.filter(|passes| !passes.is_empty())).collect::<Vec<_>>().join(",")
    }
}

/// clap wants two dashes before a long option, and one before `O2`.
fn with_clap_dashes(argument: OsString) -> OsString {
    match argument.as_encoded_bytes() {
        [b'-', b'-', b'O', level] => format!("-O{}", *level as char).into(),
        [b'-', b'-', ..] | [b'-', b'O', _] => argument,
        [b'-', _, _, ..] => [OsString::from("-"), argument].into_iter().collect(),
        _ => argument,
    }
}
