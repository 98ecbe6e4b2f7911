//! LLVM's text format. Both directions work on function bodies in parallel, on the current rayon pool.

mod conventions;
mod print;
mod read;

pub use print::{Describer, print, print_function};
pub use read::{ReadError, read};
