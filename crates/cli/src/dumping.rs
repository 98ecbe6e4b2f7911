//! The options that print code between passes.

use anyhow::{Result, ensure};
use clap::Args;
use hone::{Changes, Pipeline, RunOptions};

const DUMPING: &str = "Printing code between passes";
const STYLES: [&str; 6] = ["verbose", "quiet", "diff", "diff-quiet", "cdiff", "cdiff-quiet"];

#[derive(Args, Clone)]
pub struct Dumping {
    /// Show the code before these passes, with commas between them
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name, help_heading = DUMPING)]
    print_before: Vec<String>,
    /// Show the code after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name, help_heading = DUMPING)]
    print_after: Vec<String>,
    /// Show the code before each pass
    #[arg(long, help_heading = DUMPING)]
    print_before_all: bool,
    /// Show the code after each pass
    #[arg(long, help_heading = DUMPING)]
    print_after_all: bool,
    /// Show the code after each pass that changes it
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = STYLES[0], value_parser = STYLES, help_heading = DUMPING)]
    print_changed: Option<String>,
    /// Show only these functions
    #[arg(long, value_name = "FUNCTIONS", value_delimiter = ',', help_heading = DUMPING)]
    filter_print_funcs: Vec<String>,
}

impl Dumping {
    pub fn is_asked(&self) -> bool {
        let names_passes = !self.print_before.is_empty() || !self.print_after.is_empty();
        names_passes || self.print_before_all || self.print_after_all || self.print_changed.is_some()
    }

    pub fn apply(&self, options: &mut RunOptions) {
        options.print_after_all = self.print_after_all;
        let (dumps, style) = (&mut options.dumps, self.print_changed.as_deref());
        dumps.before_all = self.print_before_all;
        dumps.before = self.print_before.clone();
        dumps.after = self.print_after.clone();
        dumps.functions = self.filter_print_funcs.clone();
        dumps.quiet = style.is_some_and(|style| style.ends_with("quiet"));
        dumps.changes = style.map(|style| match style.trim_end_matches("-quiet") {
            "diff" => Changes::Difference,
            "cdiff" => Changes::ColouredDifference,
            _ => Changes::Whole,
        });
    }
}

fn pass_name(name: &str) -> Result<String> {
    let is_pass = name.parse::<Pipeline>().is_ok_and(|pipeline| pipeline.has_pass(name));
    ensure!(is_pass, "no pass has that name; -print-passes lists them");
    Ok(name.to_owned())
}
