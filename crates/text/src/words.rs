//! The words for flags and for the arguments of attributes.

use hone_ir::{Captures, Flags, ModRef, Sanitizers};

/// In the order in which they print.
pub const FLAG_WORDS: &[(Flags, &str)] = &[
    (Flags::INBOUNDS, "inbounds"),
    (Flags::NUSW, "nusw"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
    (Flags::ARCP, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::AFN, "afn"),
];

pub const SANITIZER_WORDS: &[(Sanitizers, &str)] = &[
    (Sanitizers::NO_ADDRESS, "no_sanitize_address"),
    (Sanitizers::NO_HWADDRESS, "no_sanitize_hwaddress"),
    (Sanitizers::MEMTAG, "sanitize_memtag"),
    (Sanitizers::ADDRESS_DYNINIT, "sanitize_address_dyninit"),
];

pub const ALLOC_KINDS: &[(u64, &str)] =
    &[(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];

/// Groups come before their members.
#[rustfmt::skip]
pub const FLOAT_CLASSES: &[(u64, &str)] = &[
    (0x3ff, "all"), (0x3, "nan"), (0x1, "snan"), (0x2, "qnan"), (0x204, "inf"), (0x4, "ninf"), (0x200, "pinf"),
    (0x60, "zero"), (0x20, "nzero"), (0x40, "pzero"), (0x90, "sub"), (0x10, "nsub"), (0x80, "psub"),
    (0x108, "norm"), (0x8, "nnorm"), (0x100, "pnorm"),
];

pub const MOD_REF_WORDS: &[(ModRef, &str)] =
    &[(ModRef::empty(), "none"), (ModRef::READ, "read"), (ModRef::WRITE, "write"), (ModRef::all(), "readwrite")];

pub const CAPTURE_WORDS: &[(Captures, &str)] = &[
    (Captures::empty(), "none"),
    (Captures::ADDRESS_IS_NULL, "address_is_null"),
    (Captures::ADDRESS, "address"),
    (Captures::READ_PROVENANCE, "read_provenance"),
    (Captures::PROVENANCE, "provenance"),
];

#[inline]
pub fn lookup<T: Copy>(table: &[(T, &str)], word: impl AsRef<[u8]>) -> Option<T> {
    table.iter().find(|entry| entry.1.as_bytes() == word.as_ref()).map(|entry| entry.0)
}

/// The words for a set of bits, each bit named once.
pub fn of_bits(table: &[(u64, &'static str)], mut bits: u64) -> Vec<&'static str> {
    let take = |&(mask, word): &(u64, &'static str)| {
        (bits & mask == mask).then(|| {
            bits &= !mask;
            word
        })
    };
    table.iter().filter_map(take).collect()
}
