//! The command line, which is `opt`'s.

use std::path::PathBuf;

use clap::Parser;
use hone::{LinkOptions, ReadOptions};
use hone_cli::Optimizing;

const FILES: &str = "Input and output";
const LINKING: &str = "Linking";
const TARGET: &str = "Target";
const LISTS: &str = "Printing and stopping";

const EXAMPLES: &str = "\
Examples:
  hone -O2 -S app.ll                       Optimize, and print the result as text
  hone -O2 app.bc -o app.opt.bc            Optimize one bitcode file into another
  hone -O2 app.bc lib.bc -o both.bc        Link two modules, and optimize them as one
  hone -O2 --explain=main -S app.ll        Also see each rewrite of main
  hone -O2 --report app.html -S app.ll     Also get a page about the whole run

To get IR from C:      clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c app.c
To compile the result: clang-22 -O2 -Xclang -disable-llvm-passes app.opt.bc -o app";

/// Optimizes LLVM IR, as LLVM's opt does. Every option takes one dash or two.
#[derive(Parser)]
#[command(name = "hone", version, args_override_self = true, after_help = EXAMPLES)]
pub struct Arguments {
    /// Text (.ll) or bitcode (.bc) from LLVM 14 to 22; `-` is standard input. Several are linked
    #[arg(default_value = "-", help_heading = FILES)]
    pub input: Vec<PathBuf>,
    /// Where to write; `-` is standard output
    #[arg(short, alias = "o", value_name = "FILE", default_value = "-", help_heading = FILES)]
    pub output: PathBuf,
    /// Write text, not bitcode
    #[arg(short = 'S', alias = "S", help_heading = FILES)]
    pub text: bool,
    /// Write bitcode even to a terminal
    #[arg(short, alias = "f", help_heading = FILES)]
    pub force: bool,
    /// Write no module
    #[arg(long, help_heading = FILES)]
    pub disable_output: bool,

    /// From the inputs after the first, take only what is needed
    #[arg(long, help_heading = LINKING)]
    pub only_needed: bool,
    /// Make local what the inputs after the first define
    #[arg(long, help_heading = LINKING)]
    pub internalize: bool,
    /// Link this input last, and let its definitions replace any others
    #[arg(long = "override", value_name = "FILE", help_heading = LINKING)]
    pub overrides: Vec<PathBuf>,

    #[command(flatten)]
    pub optimizing: Optimizing,

    /// Replace the module's target triple
    #[arg(long, value_name = "TRIPLE", help_heading = TARGET)]
    pub mtriple: Option<String>,
    /// The processor of each function that names none
    #[arg(long, value_name = "CPU", help_heading = TARGET)]
    pub mcpu: Option<String>,
    /// Target features to add to each function, such as +avx2,-bmi
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, help_heading = TARGET)]
    pub mattr: Option<String>,
    /// Replace the module's data layout
    #[arg(long, value_name = "LAYOUT", help_heading = TARGET)]
    pub data_layout: Option<String>,

    /// List the passes
    #[arg(long, help_heading = LISTS)]
    pub print_passes: bool,
    /// List the single passes of the pipeline
    #[arg(long, help_heading = LISTS)]
    pub print_pipeline_passes: bool,
    /// Print a script that makes a shell complete these options
    #[arg(long, value_name = "SHELL", help_heading = LISTS)]
    pub completions: Option<clap_complete::Shell>,
    /// Print the page for `man`
    #[arg(long, help_heading = LISTS)]
    pub manual_page: bool,
}

impl Arguments {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.triple, options.data_layout) = (self.mtriple.clone(), self.data_layout.clone());
        (options.cpu, options.features) = (self.mcpu.clone(), self.mattr.clone());
        options
    }

    pub fn link_options(&self) -> LinkOptions {
        let mut options = LinkOptions::default();
        (options.only_needed, options.internalize) = (self.only_needed, self.internalize);
        options.overrides = self.overrides.len();
        options
    }
}
