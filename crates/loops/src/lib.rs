//! The loop nest, scalar evolution and the loop passes.

mod evolution;
mod indvars;
mod lcssa;
mod nest;
mod properties;
mod rounds;
mod simplify;

use hone_edit::{Pass, Run};
pub use lcssa::lcssa;
pub use nest::{Loop, Nest};
pub use simplify::loop_simplify;

pub const PASSES: &[Pass] = &[
    Pass::new("indvars", |_| Ok(Run::function(indvars::indvars))).on_loops(),
    Pass::new("lcssa", |_| Ok(Run::function(lcssa))),
    Pass::new("loop-simplify", |_| Ok(Run::function(loop_simplify))),
];
