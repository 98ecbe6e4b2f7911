//! LLVM's text format. Both directions work on function bodies in parallel.

#![expect(clippy::disallowed_methods, reason = "a reader builds bodies")]

mod bytes;
mod conventions;
mod floats;
mod print;
mod read;
mod words;

pub use print::{Describer, Listing, attribute_text, global_name, print, print_function, type_name};
pub use read::{ReadError, read, read_attributes, read_convention};
