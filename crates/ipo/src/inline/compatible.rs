//! Whether a callee's code means the same in the caller, and what the caller's header must take over from it.

use hone_edit::Function;
use hone_ir::{Attr, AttrKind, AttrSetData, Body, GlobalId, Inst, Intrinsic, Op, Set, TailKind, Type};

use crate::attributes::has_cycle;

/// String attributes that change how code is compiled, and so must agree.
const MUST_AGREE: [&str; 11] = [
    "target-cpu",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "use-soft-float",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "sign-return-address",
    "use-sample-profile",
    "aarch64_pstate_sm_enabled",
    "aarch64_pstate_sm_body",
];

/// What depends on the call.
pub(super) fn is_allowed(f: &Function<'_>, call: Inst, callee: GlobalId, is_forced: bool) -> bool {
    let (site, header) = (f.body.call_site(call).expect("it is a call"), &f.module[callee]);
    let is_refused = f.ctx.function_attrs(site.attrs).has(AttrKind::NoInline)
        || !is_forced && f.ctx.function_attrs(header.attrs()).has(AttrKind::NoInline);
    let unwinds_plainly = f
        .body
        .unwind_target(call)
        .and_then(|block| f.body.pad(block))
        .is_none_or(|pad| matches!(f.body.op(pad), Op::LandingPad { .. }));
    !is_refused
        && unwinds_plainly
        && site.bundles.is_empty()
        && site.tail != TailKind::MustTail
        && !matches!(f.body.op(call), Op::CallBr(_))
        && header.as_function().is_some_and(|function| function.conv == site.conv)
}

/// What depends only on the two functions.
pub(super) fn are_alike(f: &Function<'_>, callee: GlobalId, body: &Body) -> bool {
    use AttrKind::*;
    let (ctx, header) = (f.ctx, f.module[callee].as_function().expect("it is a function"));
    let (ours, own_header) = (f.attrs(), f.new_header.as_ref().or(f.header.as_function()).expect("it is a function"));
    let theirs = ctx.function_attrs(header.attrs);
    let strings = |key: &str| [own_header.attrs, header.attrs].map(|attrs| ctx.string_attr(ctx[attrs].function, key));
    let has_same_strings = ctx.function_attrs(own_header.attrs).strings().eq(theirs.strings());
    let has_features = has_same_strings || {
        let [ours, mut theirs] =
            strings("target-features").map(|list| list.unwrap_or_default().split(|&byte| byte == b','));
        theirs.all(|feature| feature.is_empty() || ours.clone().any(|own| own == feature))
    };
    let is_forced = theirs.has(AlwaysInline);
    let settings = [
        SanitizeAddress,
        SanitizeThread,
        SanitizeMemory,
        SanitizeHwAddress,
        SanitizeMemTag,
        SanitizeType,
        SafeStack,
        ShadowCallStack,
        NoProfile,
    ];
    let forbids_builtin =
        |(key, _): (hone_ir::Symbol, _)| ctx[key].starts_with(b"no-builtin") && !ours.strings().any(|own| own.0 == key);
    let is_compiled_alike = settings.into_iter().all(|kind| ours.has(kind) == theirs.has(kind))
        && (has_same_strings
            || MUST_AGREE.into_iter().map(strings).all(|[a, b]| a == b)
                && !theirs.strings().any(forbids_builtin)
                && (matches!(strings("target-features"), [a, b] if a == b) || !passes_wide_vectors(f, body)))
        && (theirs.has(MustProgress) || !ours.has(MustProgress) || !has_cycle(body));
    let is_special = [Naked, PresplitCoroutine, ReturnsTwice].into_iter().any(|kind| theirs.has(kind))
        || ctx[header.attrs]
            .params
            .iter()
            .any(|&set| [InAlloca, Preallocated, SwiftError].into_iter().any(|kind| ctx[set].has(kind)));
    has_features
        && (is_compiled_alike || is_forced)
        && !is_special
        && !f.module.is_interposable(callee)
        && (is_forced || !theirs.has(OptNone))
        && ours.has(StrictFp) == theirs.has(StrictFp)
        && (ours.has(NullPointerIsValid) || !theirs.has(NullPointerIsValid))
        && header.gc.is_none_or(|gc| own_header.gc == Some(gc))
        && header.personality.zip(own_header.personality).is_none_or(|(a, b)| a == b)
        && header.prologue.is_none()
        && body.blocks().all(|block| !body.is_address_taken(block))
}

/// The registers in which a call passes a vector of more than 128 bits depend on the features of its function.
fn passes_wide_vectors(f: &Function<'_>, body: &Body) -> bool {
    let is_intrinsic = |call: Inst| body.called_global(call).is_some_and(|id| f.module.name(id).starts_with(b"llvm."));
    let calls = body.all_insts().filter(|&inst| body.call_site(inst).is_some() && !is_intrinsic(inst));
    let mut pending: Vec<Type> =
        calls.flat_map(|call| body.call_args(call).iter().map(|&arg| body.ty(arg)).chain([body.ty(call)])).collect();
    let mut seen = Set::default();
    while let Some(ty) = pending.pop() {
        if ty.is_vector() && f.layout.bit_size(ty) > Some(128) {
            return true;
        }
        pending.extend(f.ctx.subtypes(ty).filter(|&member| seen.insert(member)));
    }
    false
}

/// Whether an instruction of the callee can stand in another function.
#[inline]
pub(super) fn can_move(f: &Function<'_>, callee: GlobalId, body: &Body, inst: Inst) -> bool {
    use Intrinsic::*;
    match body.op(inst) {
        Op::IndirectBr | Op::CallBr(_) | Op::CatchSwitch { .. } | Op::CleanupPad => false,
        Op::Call(site) | Op::Invoke(site) => {
            let is_tied_to_frame = matches!(
                body.intrinsic(inst),
                Some(VaStart | Localescape | IcallBranchFunnel | Deoptimize | ConvergenceEntry)
            );
            let is_pinned = |attrs: &AttrSetData| attrs.has(AttrKind::ReturnsTwice) || attrs.has(AttrKind::NoDuplicate);
            !is_tied_to_frame
                && f.ctx[site].tail != TailKind::MustTail
                && body.called_global(inst) != Some(callee)
                && !f.module.call_function_attrs(body, inst).into_iter().any(is_pinned)
        }
        _ => true,
    }
}

pub(super) fn merge_headers(f: &mut Function<'_>, callee: GlobalId, body: &Body) {
    use AttrKind::*;
    let (ctx, theirs) = (f.ctx, f.module[callee].as_function().expect("it is a function"));
    let header = f.new_header();
    header.personality = header.personality.or(theirs.personality);
    let (old, other) = (ctx[header.attrs].function, ctx[theirs.attrs].function);
    if old == other {
        return;
    }
    let protections = [StackProtect, StackProtectStrong, StackProtectReq];
    let [own_level, level] = [old, other].map(|set| protections.iter().rposition(|&kind| ctx[set].has(kind)));
    let mut new = old;
    if let Some((own, level)) = own_level.zip(level).filter(|(own, level)| own < level) {
        new = ctx.with_attr(ctx.without_attr(new, protections[own]), Attr::Flag(protections[level]));
    }
    if ctx[old].has(MustProgress) && !ctx[other].has(MustProgress) && ctx[other].has(AlwaysInline) && has_cycle(body) {
        new = ctx.without_attr(new, MustProgress);
    }
    for attr in ctx[other].iter() {
        let is_inherited = match *attr {
            Attr::Flag(kind) => matches!(kind, NoImplicitFloat | SpeculativeLoadHardening),
            Attr::String(key, value) => match &ctx[key] {
                b"probe-stack" | b"stack-probe-size" => !ctx[new].strings().any(|own| own.0 == key),
                b"no-jump-tables" => ctx[value] == *b"true",
                _ => false,
            },
            _ => false,
        };
        new = if is_inherited { ctx.with_attr(new, attr.clone()) } else { new };
    }
    // What must be inlined may not allow what the caller assumes of floats.
    new = ctx.retain_attrs(new, |attr| match *attr {
        Attr::String(key, _) if ctx[key].starts_with(b"no-") && ctx[key].ends_with(b"-fp-math") => {
            ctx[other].iter().any(|own| own == attr)
        }
        _ => true,
    });
    // Without the attribute, any width may be needed.
    let key = "min-legal-vector-width";
    let [own_width, width] =
        [new, other].map(|set| str::from_utf8(ctx.string_attr(set, key)?).ok()?.parse::<u64>().ok());
    if own_width.is_some() && width.is_none_or(|width| Some(width) > own_width) {
        let others =
            ctx[new].iter().filter(|attr| !matches!(attr, Attr::String(own, _) if ctx[*own] == *key.as_bytes()));
        new = ctx.attr_set(
            others.cloned().chain(width.map(|width| Attr::String(ctx.symbol(key), ctx.symbol(width.to_string())))),
        );
    }
    header.attrs = ctx.update_attrs(header.attrs, |attrs| attrs.function = new);
}
