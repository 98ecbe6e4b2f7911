//! Edits that change the shape of a call: its parameters, its result or its operand bundles. Some calls are bound
//! to their `ret`, and must keep both their shape and their place.

use hone_ir::{AttrList, Body, Bundle, CastOp, Flags, Inst, MdKind, MdRole, Op, Type, Value};

/// The call that must stay just before a `ret`.
pub fn bound_call(body: &Body, ret: Inst) -> Option<Inst> {
    let before = body.prev(ret)?;
    let call = if body.op(before) == Op::Cast(CastOp::BitCast) { body.prev(before)? } else { before };
    body.must_precede_return(call).then_some(call)
}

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

/// Puts values at the start of a bundle, which is added if the call lacks it.
pub fn prepend_to_bundle(body: &mut Body, call: Inst, tag: &[u8], values: &[Value]) {
    let tag = body.ctx().symbol(tag);
    let earlier: usize = body.bundles(call).take_while(|bundle| bundle.0 != tag).map(|bundle| bundle.1.len()).sum();
    let (start, mut operands) = (body.call_args(call).len() + earlier, body.operands(call).to_vec());
    operands.splice(start..start, values.iter().copied());
    body.set_operands(call, &operands);
    body.update_call_site(call, |site| match site.bundles.iter_mut().find(|bundle| bundle.tag == tag) {
        Some(bundle) => bundle.len += values.len() as u32,
        None => site.bundles.push(Bundle { tag, len: values.len() as u32 }),
    });
}
