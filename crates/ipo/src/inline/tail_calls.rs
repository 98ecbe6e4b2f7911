//! Inlined calls that end their function's frame: `musttail` ones, and `llvm.experimental.deoptimize`.

use hone_edit::calls::bound_call;
use hone_edit::{Function, Keep};
use hone_ir::{Body, Flags, Inst, Intrinsic, Op, TailKind, Type, Value};

use super::Callee;

/// Whether the copy of a callee's `ret` may follow such a call.
pub(super) fn may_end_frame(callee: &Body, ret: Inst) -> bool {
    bound_call(callee, ret).is_some()
}

/// Settles the call before an inlined `ret`, and says whether that `ret` now leaves the caller.
pub(super) fn leaves_caller(
    f: &mut Function<'_>,
    call: Inst,
    callee: &Callee<'_>,
    ret: Inst,
    keeps_tails: bool,
) -> bool {
    let Some(inner) = bound_call(f.body, ret) else { return false };
    if f.body.intrinsic(inner) == Some(Intrinsic::Deoptimize) {
        return_from_caller(f, inner, ret);
        return true;
    }
    forward_variable_arguments(f, call, callee, inner);
    // Where the caller's frame stays anyway, one more call in it cannot make the stack grow without bound.
    if !f.body.is_must_tail(call) {
        f.body.update_call_site(inner, |site| site.tail = if keeps_tails { TailKind::Tail } else { TailKind::None });
    }
    f.body.is_must_tail(inner)
}

/// A `musttail` call in a variadic function passes on what that function got beyond its parameters.
fn forward_variable_arguments(f: &mut Function<'_>, call: Inst, callee: &Callee<'_>, inner: Inst) {
    let ctx = f.ctx;
    let fixed = callee.body.args().len();
    let end = f.body.call_args(inner).len();
    let (rest, mut operands) = (f.body.call_args(call)[fixed..].to_vec(), f.body.operands(inner).to_vec());
    if rest.is_empty() {
        return;
    }
    let attrs = ctx.update_attrs(f.body.call_attrs(inner), |attrs| {
        for index in 0..rest.len() {
            *attrs.param_mut(end + index) = ctx[f.body.call_attrs(call)].param(fixed + index);
        }
    });
    operands.splice(end..end, rest);
    f.change_operands(inner, &operands, Keep::SAME_RUNS);
    f.body.set_call_attrs(inner, attrs);
}

/// Gives a deoptimizing exit the result type of its new function.
fn return_from_caller(f: &mut Function<'_>, exit: Inst, ret: Inst) {
    let (ctx, result) = (f.ctx, f.ctx.signature(f.header.value_type).result);
    if result == f.body.ty(exit) {
        return;
    }
    let ty = ctx.function_type(result, &[], true);
    let callee = f.module.declare_intrinsic(Intrinsic::Deoptimize, ty).expect("it has a form for each result");
    let mut site = f.body.call_site(exit).expect("it is a call").clone();
    site.attrs = ctx.update_attrs(site.attrs, |attrs| attrs.result = Default::default());
    site.ty = ty;
    let mut operands = f.body.operands(exit).to_vec();
    *operands.last_mut().expect("a call has a callee") = f.module.address(callee).into();
    let new = f.before(exit).inst(Op::Call(ctx.call_site(site)), result, Flags::NONE, &operands);
    f.body.set_intrinsic(new, Some(Intrinsic::Deoptimize));
    let returned: &[Value] = if result == Type::VOID { &[] } else { &[new.into()] };
    f.change_operands(ret, returned, Keep::SAME_RUNS);
    f.erase(exit);
}
