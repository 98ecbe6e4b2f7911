//! Addresses, and what is known of the objects behind them.

pub mod address;
pub(crate) mod compare;
pub(crate) mod intrinsics;
pub(crate) mod load;
pub(crate) mod object_size;
pub mod path;
