//! What the operand bundles of a call mean for the code that replaces it.
//!
//! | Bundle | Becomes |
//! |---|---|
//! | `funclet` | The same bundle on the inlined calls, and the parent of the inlined pads |
//! | `deopt` | The start of each inlined `deopt` bundle |
//! | `convergencectrl` | The value of `llvm.experimental.convergence.entry` |
//! | `clang.arc.attachedcall` | A call of its function on the result |
//! | `kcfi` | Nothing, since only an indirect call is checked |

use hone_edit::{Function, Keep, calls, require};
use hone_ir::{Attr, AttrKind, Body, Flags, GlobalId, Inst, Intrinsic, Op, Value};

const FUNCLET: &[u8] = b"funclet";
const DEOPT: &[u8] = b"deopt";
pub(super) const CONVERGENCE: &[u8] = b"convergencectrl";
const ATTACHED_CALL: &[u8] = b"clang.arc.attachedcall";

pub(super) fn inputs<'b>(body: &'b Body, call: Inst, tag: &[u8]) -> Option<&'b [Value]> {
    require(body.has_bundles(call))?;
    body.bundles(call).find(|bundle| body.ctx()[bundle.0] == *tag).map(|bundle| bundle.1)
}

/// The pad that a call is within.
pub(super) fn funclet(body: &Body, call: Inst) -> Option<Value> {
    inputs(body, call, FUNCLET)?.first().copied()
}

pub(super) fn are_understood(f: &Function<'_>, call: Inst) -> bool {
    !f.body.has_bundles(call)
        || f.body.bundles(call).all(|(tag, _)| match &f.ctx[tag] {
            FUNCLET | DEOPT | CONVERGENCE | b"kcfi" => true,
            ATTACHED_CALL => attached_function(f, call).is_some(),
            _ => false,
        })
}

fn attached_function(f: &Function<'_>, call: Inst) -> Option<GlobalId> {
    let id = f.ctx.as_global(*inputs(f.body, call, ATTACHED_CALL)?.first()?)?;
    let takes_result = || f.ctx.signature(f.module[id].value_type).params[..] == [f.body.ty(call)];
    (f.module[id].as_function().is_some() && takes_result()).then_some(id)
}

/// Spells out the call that a bundle attaches to `call`, which is no `invoke` any more.
pub(super) fn detach_call(f: &mut Function<'_>, call: Inst) {
    let Some(function) = attached_function(f, call) else { return };
    let next = f.body.next(call).expect("a call is no terminator");
    let detached = f.before(next).call(function, Flags::NONE, &[call.into()]);
    let attrs = f.ctx.update_attrs(hone_ir::AttrList::EMPTY, |attrs| {
        attrs.function = f.ctx.attr_set([Attr::Flag(AttrKind::NoUnwind)]);
    });
    f.body.set_call_attrs(detached, attrs);
    if let Some(pad) = funclet(f.body, call) {
        calls::prepend_to_bundle(f.body, detached, FUNCLET, &[pad]);
    }
}

/// Applies the bundles of `call` to the calls and pads that replace it.
pub(super) fn hand_down(f: &mut Function<'_>, call: Inst, copies: &[Inst]) {
    let (pad, state) = (funclet(f.body, call), inputs(f.body, call, DEOPT).map(<[Value]>::to_vec));
    let token = inputs(f.body, call, CONVERGENCE).and_then(|inputs| inputs.first().copied());
    for &inst in copies {
        if let Op::CleanupPad | Op::CatchSwitch { .. } = f.body.op(inst) {
            if let Some(pad) = pad.filter(|_| f.body.operand(inst, 0).is_const()) {
                f.change_operand(inst, 0, pad, Keep::SAME_RUNS);
            }
            continue;
        }
        if let Some(token) = token.filter(|_| f.body.intrinsic(inst) == Some(Intrinsic::ConvergenceEntry)) {
            f.body.replace_all_uses(inst, token);
            f.erase(inst);
            continue;
        }
        if let Some(state) = state.as_ref().filter(|_| inputs(f.body, inst, DEOPT).is_some()) {
            calls::prepend_to_bundle(f.body, inst, DEOPT, state);
        }
        if let Some(pad) = pad.filter(|_| funclet(f.body, inst).is_none() && needs_funclet(f, inst)) {
            calls::prepend_to_bundle(f.body, inst, FUNCLET, &[pad]);
        }
    }
}

/// An intrinsic that cannot unwind needs no funclet, unless it stands for a call of Objective-C's runtime.
fn needs_funclet(f: &Function<'_>, inst: Inst) -> bool {
    let name = f.body.called_global(inst).map_or(&[][..], |id| f.module.name(id));
    match f.body.op(inst) {
        Op::Call(_) if name.starts_with(b"llvm.") && !name.starts_with(b"llvm.objc.") => {
            f.module.may_throw(f.body, inst)
        }
        op => op.call_site().is_some(),
    }
}
