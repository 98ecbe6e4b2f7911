//! The [`Simplifier`], which finds the value of an operation among those that exist. Any pass may ask it, also about
//! an instruction that is not there.
//!
//! It runs the proved rules of `rules/` and the folds in code that `folds` lists. The public modules hold what the
//! combiner shares with those folds: the ways to read an expression, and the tables that choose the folds to try.

pub mod aggregate;
pub mod cast;
pub mod float;
mod flow;
mod folds;
pub mod icmp;
pub mod integer;
pub mod kinds;
mod matcher;
pub mod memory;
mod simplifier;
pub mod steps;
pub mod vector;

pub use matcher::{Fit, Probe, RuleSet, is_proved_rule};
pub use memory::object_size::dynamic_object_size;
pub use simplifier::{Expr, Simplifier, commuted};

/// The name and the text of each built-in rules file.
pub const RULE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));
