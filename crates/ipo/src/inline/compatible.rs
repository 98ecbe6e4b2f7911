//! Whether a callee's code can stand in the caller and mean the same. `alwaysinline` gives way only where it cannot.

use hone_edit::Function;
use hone_ir::{AttrKind, Body, CallingConv, FunctionHeader, GlobalId, Inst, Intrinsic, Op};

use super::{Callee, bundles, features, settings, unwind};
use crate::attributes::has_cycle;

/// The caller's header, with what earlier callees have added.
pub(super) fn own_header<'f>(f: &'f Function<'_>) -> &'f FunctionHeader {
    f.new_header.as_ref().or(f.header.as_function()).expect("it is a function")
}

/// What depends on the call, or on what has been inlined before.
pub(super) fn allows_call(f: &Function<'_>, call: Inst, callee: GlobalId, is_forced: bool) -> bool {
    let site = f.body.call_site(call).expect("it is a call");
    let (ours, theirs) = (own_header(f), f.module[callee].as_function().expect("it is a function"));
    let is_refused = f.ctx.function_attrs(site.attrs).has(AttrKind::NoInline)
        || !is_forced && f.ctx.function_attrs(theirs.attrs).has(AttrKind::NoInline);
    // The copy for a `byval` parameter is a stack slot.
    let is_copied_elsewhere = |(index, &arg): (usize, &hone_ir::Value)| {
        f.body.ty(arg).address_space().is_some_and(|space| space != f.layout.alloca_address_space)
            && f.ctx.param_attrs(theirs.attrs, index).has(AttrKind::ByVal)
    };
    !is_refused
        && (theirs.conv == site.conv || is_forced && !f.body.is_must_tail(call))
        && bundles::are_understood(f, call)
        && theirs.gc.zip(ours.gc).is_none_or(|(a, b)| a == b)
        && theirs.personality.zip(ours.personality).is_none_or(|(a, b)| a == b)
        && !f.body.call_args(call).iter().enumerate().any(is_copied_elsewhere)
}

/// What depends only on the two functions.
pub(super) fn allows_callee(f: &Function<'_>, callee: GlobalId, body: &Body, is_forced: bool) -> bool {
    use AttrKind::*;
    let (ctx, own_header) = (f.ctx, own_header(f));
    let header = f.module[callee].as_function().expect("it is a function");
    let (ours, theirs) = (ctx.function_attrs(own_header.attrs), ctx.function_attrs(header.attrs));
    let is_possible = !theirs.has(Naked)
        && !theirs.has(PresplitCoroutine)
        && !features::creates_state(ctx, header.attrs)
        && f.module.can_copy_code(callee, f.header.comdat);
    let keeps_conventions = || !features::changes_vector_passing(f, own_header.attrs, header.attrs, body);
    if !is_possible || is_forced {
        // A program needs no definition of what is always inlined, and then would not link.
        let has_no_code = f.module[callee].linkage == hone_ir::Linkage::AvailableExternally;
        return is_possible && (has_no_code || keeps_conventions());
    }
    let is_special =
        |&set: &hone_ir::AttrSet| [InAlloca, Preallocated, SwiftError].into_iter().any(|kind| ctx[set].has(kind));
    let loses_protector = settings::protection(theirs).is_some()
        && settings::protection(ours).is_none()
        && body.insts(body.entry()).any(|inst| matches!(body.op(inst), Op::Alloca { .. }));
    settings::agree(ctx, own_header.attrs, header.attrs)
        && keeps_conventions()
        && !loses_protector
        && (theirs.has(MustProgress) || !ours.has(MustProgress) || !has_cycle(body))
        && !ctx[header.attrs].params.iter().any(is_special)
        && !f.module.is_interposable(callee)
        && header.prologue.is_none()
        && (header.gc.is_none() || header.gc == own_header.gc)
}

/// Whether an instruction of the callee can take the place of `call`.
#[inline(always)]
pub(super) fn can_move(f: &Function<'_>, call: Inst, callee: &Callee<'_>, inst: Inst) -> bool {
    match callee.body.op(inst) {
        Op::IndirectBr => false,
        Op::Call(_) if callee.body.is_lifetime_marker(inst) => true,
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => can_move_call(f, call, callee, inst),
        op if op.is_pad() || op == Op::Resume => unwind::can_nest(f, call, callee, op),
        _ => true,
    }
}

fn can_move_call(f: &Function<'_>, call: Inst, callee: &Callee<'_>, inner: Inst) -> bool {
    use Intrinsic::*;
    let (body, is_forced) = (callee.body, callee.is_forced);
    let attrs = f.module.call_function_attrs(body, inner);
    let has = |kind| attrs[0].has(kind) || attrs[1].has(kind);
    let has_token = || bundles::inputs(f.body, call, bundles::CONVERGENCE).is_some();
    let suits_frame = match body.intrinsic(inner) {
        Some(VaStart | Localescape | IcallBranchFunnel) => return false,
        Some(ConvergenceEntry) => return has_token(),
        Some(ConvergenceAnchor) => return is_forced || has_token(),
        Some(EhSjljSetjmp | EhSjljLongjmp | EhReturnI32 | EhReturnI64 | EhUnwindInit | Localaddress) => {
            return is_forced;
        }
        // It will return from the caller, for whose type it may have to be declared, with the same convention.
        Some(Deoptimize) => {
            let has_same_type = body.ty(inner) == f.ctx.signature(f.header.value_type).result;
            let is_plain = body.call_site(inner).is_some_and(|site| site.conv == CallingConv::C);
            (has_same_type || is_plain) && bundles::funclet(f.body, call).is_none()
        }
        _ => true,
    };
    // A function cannot have convergent operations both with tokens and without.
    let lacks_token = || has_token() && bundles::inputs(body, inner, bundles::CONVERGENCE).is_none();
    // The caller expects a second return only from a callee that says so.
    let is_twice_expected = || is_forced && f.module.call_has(f.body, call, AttrKind::ReturnsTwice);
    suits_frame
        && body.called_global(inner) != Some(callee.id)
        && (!has(AttrKind::NoDuplicate) || is_forced)
        && (!has(AttrKind::ReturnsTwice) || is_twice_expected())
        && !(has(AttrKind::Convergent) && lacks_token())
}
