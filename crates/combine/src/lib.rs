//! The peephole passes.

/// The name and the text of each built-in rules file.
pub const RULE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));
