//! Edits of calls and returns that follow a change of a function's type.

use hone_ir::{AttrList, Body, Flags, Inst, MdKind, MdRole, Type, Value};

/// Makes a call one of type `ty`, which has the parameters that `keeps` accepts and perhaps no result any more.
pub fn narrow_call(body: &mut Body, call: Inst, ty: Type, attrs: AttrList, keeps: impl Fn(usize) -> bool) {
    let operands: Vec<Value> =
        body.operands(call).iter().enumerate().filter(|it| keeps(it.0)).map(|it| *it.1).collect();
    body.set_operands(call, &operands);
    body.update_call_site(call, |site| (site.ty, site.attrs) = (ty, attrs));
    let result = body.ctx().signature(ty).result;
    if body.ty(call) != result {
        body.replace_in_records(call.into(), body.ctx().poison(body.ty(call)).into());
        body.set_type(call, result);
        body.set_flags(call, Flags::NONE);
        body.set_name(call, b"");
        body.retain_metadata(call, |kind| kind.role() == MdRole::Scope || kind == MdKind::PROF);
    }
}

/// Makes every `ret` return nothing.
pub fn discard_results(body: &mut Body) {
    for ret in body.returns().collect::<Vec<_>>() {
        body.truncate_operands(ret, 0);
    }
}
