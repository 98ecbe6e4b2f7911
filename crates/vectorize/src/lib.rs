//! The vectorizers. Each plans and prices its work before it changes anything.

mod combine;
mod loops;
mod operation;
mod prices;
mod reduction;
mod slp;

use hone_edit::{Pass, Run};

pub const PASSES: &[Pass] = &[
    Pass::with_parameters("loop-vectorize", &loops::PARAMETERS),
    Pass::new("slp-vectorizer", || Run::function(slp::slp_vectorizer)),
    Pass::new("vector-combine", || Run::function(combine::vector_combine)),
];
