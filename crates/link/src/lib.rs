//! Moves globals between the modules of one context: [`Split`] cuts a module into parts for the back end.

mod remap;
mod split;

pub use split::{PART_INSTRUCTIONS, Split};
