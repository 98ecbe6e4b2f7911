//! The memories of a graphics processor, which address space 0 spans.

use hone_ir::Module;

use crate::triple::Triple;

/// A memory that a flat pointer may point into, and that is cheaper to reach by a pointer of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSpace {
    pub number: u32,
    pub has_stores: bool,
    pub has_atomics: bool,
}

/// AMD and NVIDIA number these alike: global, shared, constant, and private to a thread.
const OF_GPUS: [AddressSpace; 4] = [
    AddressSpace { number: 1, has_stores: true, has_atomics: true },
    AddressSpace { number: 3, has_stores: true, has_atomics: true },
    AddressSpace { number: 4, has_stores: false, has_atomics: false },
    AddressSpace { number: 5, has_stores: true, has_atomics: false },
];

/// The address spaces whose bytes lie in the same order in address space 0. Most targets have none.
pub fn specific_address_spaces(module: &Module) -> &'static [AddressSpace] {
    if Triple::of(module).is_arch(&["amdgcn", "nvptx"]) { &OF_GPUS } else { &[] }
}
