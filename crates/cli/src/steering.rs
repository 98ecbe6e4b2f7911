//! The options of `opt` that reach into single passes.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::BoolishValueParser;
use hone::{Pipeline, Tuning};

const STEERING: &str = "Steering passes";

#[derive(Args, Clone)]
pub struct Steering {
    /// The price below which a callee is inlined [default: 225 at -O2]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = STEERING)]
    inline_threshold: Option<i32>,
    /// Unroll only the loops that ask for it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), help_heading = STEERING)]
    disable_loop_unrolling: Option<bool>,
    /// Give an attribute to one function, or to all
    #[arg(long, value_name = "[FUNCTION:]ATTRIBUTE", help_heading = STEERING)]
    force_attribute: Vec<String>,
    /// Take an attribute from one function, or from all
    #[arg(long, value_name = "[FUNCTION:]ATTRIBUTE", help_heading = STEERING)]
    force_remove_attribute: Vec<String>,
    /// The names or patterns that the pass internalize leaves visible, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = STEERING)]
    internalize_public_api_list: Vec<String>,
    /// A file of more of them, one on each line
    #[arg(long, value_name = "FILE", help_heading = STEERING)]
    internalize_public_api_file: Option<PathBuf>,
}

impl Steering {
    /// The pipeline of these texts. Attributes are forced first, unless it says where.
    pub fn pipeline(&self, texts: &[&str]) -> Result<Pipeline> {
        let tuning = self.tuning()?;
        let after = |first: &str| {
            texts.iter().try_fold(Pipeline::tuned(tuning.clone()).then(first)?, |all, text| all.then(text))
        };
        let pipeline = after("")?;
        let forces = !self.force_attribute.is_empty() || !self.force_remove_attribute.is_empty();
        if !tuning.public_symbols.is_empty() && !pipeline.has_pass("internalize") {
            writeln!(io::stderr(), "hone: warning: the public API is named, but -passes= has no 'internalize'")?;
        }
        Ok(if forces && !pipeline.has_pass("forceattrs") { after("forceattrs")? } else { pipeline })
    }

    fn tuning(&self) -> Result<Tuning> {
        let mut tuning = Tuning::default();
        tuning.inline_threshold = self.inline_threshold;
        tuning.disable_loop_unrolling = self.disable_loop_unrolling.unwrap_or(false);
        tuning.added_attributes = self.force_attribute.clone();
        tuning.removed_attributes = self.force_remove_attribute.clone();
        tuning.public_symbols = self.internalize_public_api_list.clone();
        if let Some(path) = &self.internalize_public_api_file {
            let text =
                fs::read_to_string(path).map_err(|why| anyhow!("{}: error: cannot read: {why}", path.display()))?;
            let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
            tuning.public_symbols.extend(lines.filter(|line| !line.is_empty()).map(String::from));
        }
        Ok(tuning)
    }
}
