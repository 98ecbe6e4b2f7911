//! What the inliner does so that the allocation of a coroutine's frame can be elided.

use hone_edit::Function;
use hone_ir::{Attr, AttrKind, Body, GlobalId, Inst, Intrinsic, Op, Value};

use super::Callee;

/// Whether a body resumes or destroys a coroutine.
pub(super) fn enters_coroutine(body: &Body) -> bool {
    body.may_call(Intrinsic::CoroSubfnAddr)
        && body.all_insts().any(|inst| body.intrinsic(inst) == Some(Intrinsic::CoroSubfnAddr))
}

/// Whether `coro-elide` needs to see the callee's code, however seldom the call runs. That holds for one that may enter
/// a coroutine through a handle in the caller's slots, as a destructor does.
pub(super) fn may_help_eliding(f: &Function<'_>, call: Inst, callee: &Callee<'_>) -> bool {
    let is_slot = |&arg: &Value| matches!(f.body.op(f.memory().underlying_object(arg)), Op::Alloca { .. });
    callee.enters_coroutine && f.body.call_args(call).iter().any(is_slot) || is_annotated(f, call)
}

/// Whether the front end promises that the callee's frame does not outlive the caller's.
pub(super) fn is_annotated(f: &Function<'_>, call: Inst) -> bool {
    f.attrs().has(AttrKind::PresplitCoroutine)
        && f.ctx.function_attrs(f.body.call_attrs(call)).has(AttrKind::CoroElideSafe)
}

/// Hands that promise on to the `llvm.coro.begin` of a ramp that was inlined from this row on.
pub(super) fn annotate_frame(f: &mut Function<'_>, ramp: GlobalId, first_row: usize) {
    let (ctx, address) = (f.ctx, Value::from(f.module.address(ramp)));
    let is_ramps = |&inst: &Inst| {
        let id = f.body.matches_intrinsic(inst, Intrinsic::CoroBegin).map(|[id, _]| id);
        let function = id.and_then(|id| f.body.matches_intrinsic(id, Intrinsic::CoroId)).map(|[_, _, it, _]| it);
        Value::from(inst).row() >= Some(first_row) && function == Some(address)
    };
    // A ramp that has inlined itself has frames that nothing was promised of.
    if let [begin] = f.body.all_insts().filter(is_ramps).collect::<Vec<_>>()[..] {
        let attrs = ctx.update_attrs(f.body.call_attrs(begin), |attrs| {
            attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::CoroElideSafe));
        });
        f.body.set_call_attrs(begin, attrs);
    }
}
