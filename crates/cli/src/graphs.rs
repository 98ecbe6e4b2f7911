//! Writes what `dot-cfg` and its like have drawn, to the files that `opt` writes.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use hone::Graph;

use crate::output;

const GRAPHS: &str = "Graphs, from passes such as dot-cfg";
/// Leaves room for a prefix within the 255 bytes of a file's name.
const MAX_NAME_BYTES: usize = 200;

#[derive(Args, Clone)]
pub struct Graphs {
    /// Write PREFIX.FUNCTION.dot, not .FUNCTION.dot
    #[arg(long, value_name = "PREFIX", help_heading = GRAPHS)]
    cfg_dot_filename_prefix: Option<String>,
    /// Draw the control flow only of the functions whose names hold this text
    #[arg(long, value_name = "TEXT", help_heading = GRAPHS)]
    cfg_func_name: Option<String>,
    /// Write PREFIX.callgraph.dot, not INPUT.callgraph.dot
    #[arg(long, value_name = "PREFIX", help_heading = GRAPHS)]
    callgraph_dot_filename_prefix: Option<String>,
}

impl Graphs {
    pub fn write(&self, graphs: &[Graph], log: &mut dyn Write) -> Result<()> {
        for graph in graphs {
            if let Some(path) = self.path(graph) {
                writeln!(log, "Writing '{path}'...")?;
                output::write(Path::new(&path), &[graph.dot.clone().into_bytes()])?;
            }
        }
        Ok(())
    }

    fn path(&self, Graph { pass, subject, .. }: &Graph) -> Option<String> {
        let prefix = match *pass {
            "dot-callgraph" => {
                return Some(format!(
                    "{}.callgraph.dot",
                    self.callgraph_dot_filename_prefix.as_ref().unwrap_or(subject)
                ));
            }
            "dot-dom" => "dom",
            "dot-dom-only" => "domonly",
            _ if self.cfg_func_name.as_ref().is_some_and(|part| !subject.contains(part)) => return None,
            _ => self.cfg_dot_filename_prefix.as_deref().unwrap_or_default(),
        };
        Some(format!("{prefix}.{}.dot", file_name_of(subject)))
    }
}

/// A function's name must not lead to another folder, nor to the file of another function.
fn file_name_of(function: &str) -> String {
    let mut name = String::new();
    for c in function.chars() {
        if c.is_control() || "/\\%".contains(c) {
            name += &format!("%{:02X}", u32::from(c));
        } else {
            name.push(c);
        }
    }
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    let end = (0..=MAX_NAME_BYTES).rfind(|&end| name.is_char_boundary(end)).unwrap_or(0);
    format!("{}.{:016x}", &name[..end], xxhash_rust::xxh64::xxh64(function.as_bytes(), 0))
}
