//! The peephole passes, `instsimplify` and `instcombine`.
//!
//! Both run the proved rules of `rules/` and the folds in code that `folds` lists. [`Simplifier`] finds a value that
//! exists already, and other passes may ask it about instructions that do not.

mod aggregate;
mod cast;
mod demanded_bits;
mod driver;
mod float;
mod flow;
mod folds;
mod icmp;
mod integer;
mod kinds;
mod library;
mod logic;
mod matcher;
mod memory;
mod simplifier;
mod vector;

pub use driver::{Options, instcombine, instsimplify};
use hone_edit::{Pass, Run};
pub use matcher::RuleSet;
pub use memory::object_size::dynamic_object_size;
pub use simplifier::{Expr, Simplifier};

/// The name and the text of each built-in rules file.
pub const RULE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));

pub const PASSES: &[Pass] = &[
    Pass::with_parameters("instcombine", &driver::PARAMETERS),
    Pass::new("instsimplify", || Run::function(instsimplify)),
];
