//! Function attributes that `memory(..)` has replaced.

use hone_ir::{Attr, AttrKind, MemoryEffects, MemoryLocation, ModRef};

/// What an old function attribute says about memory.
pub fn legacy_memory_attr(keyword: &[u8]) -> Option<MemoryEffects> {
    let only = |location| MemoryEffects::only(location, ModRef::all());
    Some(match keyword {
        b"readnone" => MemoryEffects::NONE,
        b"readonly" => MemoryEffects::READ_ONLY,
        b"writeonly" => MemoryEffects::WRITE_ONLY,
        b"argmemonly" => only(MemoryLocation::Arguments),
        b"inaccessiblememonly" => only(MemoryLocation::Inaccessible),
        b"inaccessiblemem_or_argmemonly" => only(MemoryLocation::Arguments) | only(MemoryLocation::Inaccessible),
        _ => return None,
    })
}

/// Narrows the `memory` attribute in a list, adding one if there is none.
pub fn limit_memory(attrs: &mut Vec<Attr>, limit: MemoryEffects) {
    match attrs.iter_mut().rfind(|attr| attr.kind() == Some(AttrKind::Memory)) {
        Some(Attr::Int(_, bits)) => *bits &= limit.bits(),
        _ => attrs.push(Attr::memory(limit)),
    }
}
