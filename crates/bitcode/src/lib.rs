//! LLVM's bitcode format. Both directions work on function blocks in parallel, on the current rayon pool.

mod codes;
mod encodings;
mod node_layouts;
mod read;
mod write;

pub use read::{is_bitcode, read};
pub use write::write;
