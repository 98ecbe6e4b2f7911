//! Who can see an object once the function has ended, and whether it may be written unasked.

use hone_analysis::{Location, Memory, Object, Origin};
use hone_edit::Function;
use hone_ir::{AttrKind, Inst};

fn parameter_has(f: &Function<'_>, object: Object, kind: AttrKind) -> bool {
    object.value.as_arg().is_some_and(|index| f.ctx.param_attrs(f.header.attrs(), index).has(kind))
}

pub fn is_dead_on_return(f: &Function<'_>, memory: Memory<'_>, location: &Location) -> bool {
    location.objects().all(|object| match object.origin {
        Origin::Stack => true,
        Origin::Heap => memory.never_escapes(object),
        _ => parameter_has(f, object, AttrKind::DeadOnReturn),
    })
}

/// Whether no caller can see the location if `point` unwinds out of the function.
pub fn is_dead_on_unwind(f: &Function<'_>, memory: Memory<'_>, location: &Location, point: Inst) -> bool {
    location.objects().all(|object| match object.origin {
        Origin::Stack => true,
        Origin::Heap => !memory.has_escaped(object, point),
        _ => parameter_has(f, object, AttrKind::DeadOnUnwind),
    })
}

/// Whether what can be read of an object can be written too.
pub fn is_writable(f: &Function<'_>, object: Object) -> bool {
    match object.origin {
        Origin::Stack => true,
        Origin::Heap => object.value.as_inst().is_some_and(|call| f.memory().allocation(call).is_some()),
        _ => parameter_has(f, object, AttrKind::Writable) || parameter_has(f, object, AttrKind::StructRet),
    }
}
