//! Moves globals between the modules of one context: [`link()`] makes one module of several, and [`Split`] cuts one
//! into parts for the back end.

mod assembly;
mod globals;
mod link;
mod needs;
mod remap;
mod split;

pub use assembly::includes_files;
pub use link::{Linked, Options, link};
pub use split::{PART_INSTRUCTIONS, Split};
