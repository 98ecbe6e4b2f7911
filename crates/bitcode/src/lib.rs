//! LLVM's bitcode format. Both directions work on function blocks in parallel.

#![expect(clippy::disallowed_methods, reason = "a reader builds bodies")]

mod codes;
mod encodings;
mod node_layouts;
mod read;
mod write;

pub use read::{has_thin_summary, is_bitcode, read};
pub use write::write;
