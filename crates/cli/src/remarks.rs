//! `-pass-remarks` and its like: shows optimization remarks, and writes them in LLVM's YAML.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use hone::Remark;
use regex_lite::Regex;

use crate::output;

const REMARKS: &str = "Optimization remarks";

#[derive(Args, Clone)]
pub struct Remarks {
    /// Show what the passes whose names match have done, such as 'inline|loop-vectorize'
    #[arg(long, value_name = "REGEX", value_parser = Regex::new, help_heading = REMARKS)]
    pass_remarks: Option<Regex>,
    /// Show what they have not done, and why
    #[arg(long, value_name = "REGEX", value_parser = Regex::new, help_heading = REMARKS)]
    pass_remarks_missed: Option<Regex>,
    /// The same, since each such remark has its reason
    #[arg(long, value_name = "REGEX", value_parser = Regex::new, help_heading = REMARKS)]
    pass_remarks_analysis: Option<Regex>,
    /// Write all remarks to a file
    #[arg(long, value_name = "FILE", help_heading = REMARKS)]
    pass_remarks_output: Option<PathBuf>,
    /// Write only those of the passes whose names match
    #[arg(long, value_name = "REGEX", value_parser = Regex::new, help_heading = REMARKS)]
    pass_remarks_filter: Option<Regex>,
    /// The format of that file
    #[arg(long, value_name = "FORMAT", value_parser = ["yaml"], help_heading = REMARKS)]
    pass_remarks_format: Option<String>,
}

impl Remarks {
    pub fn is_asked(&self) -> bool {
        let patterns = [&self.pass_remarks, &self.pass_remarks_missed, &self.pass_remarks_analysis];
        patterns.iter().any(|pattern| pattern.is_some()) || self.pass_remarks_output.is_some()
    }

    pub fn show(&self, remarks: &[Remark], out: &mut dyn Write) -> Result<()> {
        for remark in remarks.iter().filter(|remark| self.is_shown(remark)) {
            let place = remark.location.as_ref().map_or_else(|| "<unknown>:0:0".to_owned(), ToString::to_string);
            writeln!(out, "remark: {place}: {}", on_one_line(&remark.text))?;
        }
        let Some(path) = &self.pass_remarks_output else { return Ok(()) };
        let is_written = |remark: &&Remark| self.pass_remarks_filter.as_ref().is_none_or(|it| it.is_match(remark.pass));
        let text: String = remarks.iter().filter(is_written).map(as_yaml).collect();
        output::write(path, &[text.into_bytes()])
    }

    fn is_shown(&self, remark: &Remark) -> bool {
        let matches = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|pattern| pattern.is_match(remark.pass));
        if remark.is_missed {
            matches(&self.pass_remarks_missed) || matches(&self.pass_remarks_analysis)
        } else {
            matches(&self.pass_remarks)
        }
    }
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// LLVM's reader of remarks knows only single quotes.
fn quoted(text: &str) -> String {
    format!("'{}'", on_one_line(text).replace('\'', "''"))
}

fn as_yaml(Remark { pass, name, is_missed, function, text, location, .. }: &Remark) -> String {
    let mut yaml = format!("--- !{}\n", if *is_missed { "Missed" } else { "Passed" });
    yaml += &format!("Pass:            {pass}\nName:            {name}\n");
    if let Some(at) = location {
        yaml +=
            &format!("DebugLoc:        {{ File: {}, Line: {}, Column: {} }}\n", quoted(&at.file), at.line, at.column);
    }
    yaml + &format!("Function:        {}\nArgs:\n  - String:          {}\n...\n", quoted(function), quoted(text))
}
