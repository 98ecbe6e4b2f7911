//! The peephole passes, `instsimplify`, `instcombine` and `aggressive-instcombine`.
//!
//! The first two ask the simplifier first. `instcombine` then runs the rules that create instructions, and the folds in code that
//! `folds` lists.

mod aggregate;
mod aggressive;
mod cast;
mod demanded_bits;
mod driver;
mod float;
mod flow;
mod folds;
mod icmp;
mod integer;
mod library;
mod logic;
mod memory;
mod vector;

pub use driver::{Options, instcombine, instsimplify};
pub use folds::{customized_rules, fold_names};
use hone_edit::{Pass, Run};
pub use hone_simplify::RuleSet;

/// For each fold in code, how many of its rewrites on the corpus the solver has proved.
pub const CENSUS: &str = include_str!("../folds.census");

pub const PASSES: &[Pass] = &[
    Pass::new("aggressive-instcombine", || Run::function(aggressive::aggressive_instcombine)),
    Pass::with_parameters("instcombine", &driver::PARAMETERS),
    Pass::new("instsimplify", || Run::function(instsimplify)),
];
