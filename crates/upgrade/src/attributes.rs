//! Attributes that have changed.

use hone_ir::{Attr, AttrKind, AttrList, Context, MemoryEffects, MemoryLocation, ModRef, Type};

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

/// A function's attributes without those that no longer fit the types they stand on.
pub fn without_misfit_attrs(ctx: &Context, attrs: AttrList, ty: Type) -> AttrList {
    let signature = ctx.signature(ty);
    let fitting = |set, ty: Type| ctx.retain_attrs(set, |attr| ctx.attr_fits_type(attr, ty));
    ctx.update_attrs(attrs, |list| {
        list.result = fitting(list.result, signature.result);
        for (set, &ty) in list.params.iter_mut().zip(&signature.params) {
            *set = fitting(*set, ty);
        }
    })
}
