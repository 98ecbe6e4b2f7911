//! Addresses, accesses and allocations.

pub(crate) mod access;
pub(crate) mod address;
pub(crate) mod allocation;
pub(crate) mod calls;
pub(crate) mod compare;
pub(crate) mod scopes;
pub(crate) mod transfer;
