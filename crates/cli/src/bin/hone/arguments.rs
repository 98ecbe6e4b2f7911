//! The command line, which is `opt`'s.

use std::path::PathBuf;

use clap::Parser;
use hone_cli::Optimizing;

/// Optimizes LLVM IR. Every option takes one dash or two.
#[derive(Parser)]
#[command(name = "hone", version, args_override_self = true)]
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
    /// Write nothing
    #[arg(long)]
    pub disable_output: bool,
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
    /// List the passes and stop
    #[arg(long)]
    pub print_passes: bool,
    /// List the single passes of the pipeline and stop
    #[arg(long)]
    pub print_pipeline_passes: bool,
    #[command(flatten)]
    pub optimizing: Optimizing,
}
