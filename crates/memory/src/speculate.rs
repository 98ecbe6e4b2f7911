//! Whether a load can be made at a place where the program does not make it.

use hone_edit::Function;
use hone_ir::{Align, AttrKind, Inst, MdKind, Type, Value};

/// How many bytes can be read at a pointer, unless it is null.
fn readable_unless_null(f: &Function<'_>, base: Value) -> Option<u64> {
    let promised = |attrs: &hone_ir::AttrSetData| attrs.int(AttrKind::DereferenceableOrNull);
    match (base.as_arg(), base.as_inst()) {
        (Some(index), _) => promised(f.ctx.param_attrs(f.header.attrs(), index)),
        (_, Some(call)) if f.body.op(call).call_site().is_some() => {
            f.module.call_result_attrs(f.body, call).into_iter().filter_map(promised).max()
        }
        _ => {
            let node = f.body.metadata(base, MdKind::DEREFERENCEABLE_OR_NULL)?;
            let &bytes = f.ctx.md_operands(node).first()?;
            f.ctx.md_as_int(bytes)?.to_u64()
        }
    }
}

pub fn is_readable_unless_null(f: &Function<'_>, pointer: Value) -> bool {
    readable_unless_null(f, f.memory().strip_offset(pointer).0).is_some()
}

pub fn can_load_at(f: &Function<'_>, point: Inst, pointer: Value, ty: Type, align: Align) -> bool {
    let memory = f.memory();
    let is_checked = || {
        let (base, span) = memory.span_from_base(pointer, f.layout.store_size(ty)?)?;
        let fits = span <= readable_unless_null(f, base)? && memory.alignment(pointer) >= align;
        Some(fits && !memory.watches_loads() && f.facts_at(point).is_non_zero(base) && memory.lasts_until(base, point))
    };
    memory.can_load_before(point, pointer, ty, align) || is_checked() == Some(true)
}
