//! Integer comparisons.

pub(crate) mod cases;
pub(crate) mod constant;
pub(crate) mod logic;
pub(crate) mod operands;
pub(crate) mod overflow;
pub(crate) mod selecting;
