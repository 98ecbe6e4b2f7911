//! Addresses, accesses and allocations.

pub(crate) mod access;
pub(crate) mod address;
pub(crate) mod allocation;
pub(crate) mod calls;
pub(crate) mod compare;
mod constant_copy;
pub(crate) mod joins;
pub(crate) mod scopes;
pub(crate) mod table;
pub(crate) mod transfer;
