//! Function passes that clean up what a front end writes: stack slots, dead code and control flow.

mod dce;
mod mem2reg;
pub mod simplify_cfg;
pub mod sroa;
mod ssa;

pub use dce::dce;
pub use mem2reg::mem2reg;
pub use simplify_cfg::simplify_cfg;
pub use sroa::sroa;
