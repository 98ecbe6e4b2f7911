//! The loop nest, scalar evolution and the loop passes.

mod lcssa;
mod nest;
mod simplify;

use hone_edit::{Pass, Run};
pub use lcssa::lcssa;
pub use nest::{Loop, Nest};
pub use simplify::loop_simplify;

pub const PASSES: &[Pass] = &[
    Pass::new("lcssa", |_| Ok(Run::function(lcssa))),
    Pass::new("loop-simplify", |_| Ok(Run::function(loop_simplify))),
];
