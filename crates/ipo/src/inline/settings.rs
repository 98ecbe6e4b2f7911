//! Function attributes that say how code is compiled: which must agree, and what the caller takes over.

use hone_edit::Function;
use hone_ir::{Attr, AttrKind, AttrList, AttrSet, AttrSetData, Body, Context, GlobalId};

use super::features;
use crate::attributes::has_cycle;

/// A callee that has one of these stays a function.
const KEYWORDS_OF_OWN_FRAME: [AttrKind; 3] = [AttrKind::OptNone, AttrKind::ReturnsTwice, AttrKind::HybridPatchable];
const STRINGS_OF_OWN_FRAME: [&[u8]; 4] = [
    b"loader-replaceable",
    b"marked_for_windows_hot_patching",
    b"instrument-function-entry",
    b"instrument-function-exit",
];

/// What an attribute asks before a callee is inlined by choice.
#[derive(PartialEq)]
enum Demand {
    Nothing,
    /// Both functions have it, or neither.
    Same,
    /// If the callee has it, so does the caller.
    InCaller,
}

/// When the caller has an attribute after inlining.
#[derive(PartialEq)]
enum Merge {
    /// If it had it before.
    Caller,
    /// If either had it. Of two values, the caller's stays.
    Either,
    /// If both had it.
    Both,
    /// If either had it, with the smaller number.
    Least,
    /// If both had it, with the greater number.
    Greatest,
}

/// The attributes that are not listed are hints, or promises about a call, or concern only a function's entry and exit.
#[inline]
fn rule(ctx: &Context, attr: &Attr) -> (Demand, Merge) {
    match *attr {
        Attr::String(key, value) => string_rule(&ctx[key], || ctx[value] == *b"false"),
        _ => keyword_rule(attr.kind().expect("it has a keyword")),
    }
}

#[inline]
fn keyword_rule(kind: AttrKind) -> (Demand, Merge) {
    use AttrKind::*;
    match kind {
        SanitizeAddress
        | SanitizeHwAddress
        | SanitizeMemTag
        | SanitizeMemory
        | SanitizeThread
        | SanitizeType
        | SanitizeNumericalStability
        | SanitizeRealtime
        | SanitizeRealtimeBlocking
        | SanitizeAllocToken
        | SafeStack
        | ShadowCallStack
        | NoProfile => (Demand::Same, Merge::Caller),
        DisableSanitizerInstrumentation | NoSanitizeBounds | NoSanitizeCoverage | AlignStack => {
            (Demand::InCaller, Merge::Caller)
        }
        StrictFp | NullPointerIsValid => (Demand::InCaller, Merge::Either),
        NoImplicitFloat | NoRedZone | SpeculativeLoadHardening => (Demand::Nothing, Merge::Either),
        _ => (Demand::Nothing, Merge::Caller),
    }
}

fn string_rule(key: &[u8], is_false: impl Fn() -> bool) -> (Demand, Merge) {
    match key {
        b"amdgpu-ieee" | b"amdgpu-dx10-clamp" => (Demand::Same, Merge::Caller),
        // For the rest, this says as much as the attribute's absence.
        _ if is_false() => (Demand::Nothing, Merge::Caller),
        b"target-cpu"
        | b"use-soft-float"
        | b"denormal-fp-math"
        | b"denormal-fp-math-f32"
        | b"use-sample-profile"
        | b"split-stack"
        | b"no-stack-arg-probe" => (Demand::Same, Merge::Caller),
        b"sign-return-address"
        | b"sign-return-address-key"
        | b"branch-protection-pauth-lr"
        | b"ptrauth-returns"
        | b"ptrauth-calls"
        | b"ptrauth-auth-traps"
        | b"ptrauth-indirect-gotos" => (Demand::Same, Merge::Caller),
        b"branch-target-enforcement"
        | b"guarded-control-stack"
        | b"aarch64-jump-table-hardening"
        | b"zero-call-used-regs"
        | b"stackrealign" => (Demand::InCaller, Merge::Caller),
        b"no-infs-fp-math" | b"no-nans-fp-math" | b"no-signed-zeros-fp-math" => (Demand::Same, Merge::Both),
        b"less-precise-fpmad" | b"unsafe-fp-math" | b"approx-func-fp-math" | b"no-trapping-math" => {
            (Demand::Nothing, Merge::Both)
        }
        b"no-jump-tables" | b"profile-sample-accurate" | b"probe-stack" | b"indirect-tls-seg-refs" => {
            (Demand::Nothing, Merge::Either)
        }
        b"stack-probe-size" | b"stack-protector-buffer-size" => (Demand::Nothing, Merge::Least),
        b"min-legal-vector-width" => (Demand::Nothing, Merge::Greatest),
        key if key.starts_with(b"no-builtin") => (Demand::InCaller, Merge::Either),
        _ => (Demand::Nothing, Merge::Caller),
    }
}

pub(super) fn have_same_strings(first: &AttrSetData, second: &AttrSetData) -> bool {
    first.strings().eq(second.strings())
}

/// The attributes of `set` that `other` lacks, or has with another value.
fn only_in<'s>(set: &'s AttrSetData, other: &AttrSetData) -> impl Iterator<Item = &'s Attr> {
    // Most functions of a module are compiled alike.
    let has_same_strings = have_same_strings(set, other);
    set.iter().filter(move |&attr| match *attr {
        Attr::String(key, value) => !has_same_strings && other.strings().all(|own| own != (key, value)),
        _ => attr.kind().and_then(|kind| other.get(kind)) != Some(attr),
    })
}

fn needs_own_frame(ctx: &Context, attrs: &AttrSetData) -> bool {
    let is_set = |(key, value)| STRINGS_OF_OWN_FRAME.contains(&&ctx[key]) && ctx[value] != *b"false";
    KEYWORDS_OF_OWN_FRAME.into_iter().any(|kind| attrs.has(kind)) || attrs.strings().any(is_set)
}

/// Whether the attributes allow inlining by choice.
pub(crate) fn agree(ctx: &Context, caller: AttrList, callee: AttrList) -> bool {
    let (ours, theirs) = (ctx.function_attrs(caller), ctx.function_attrs(callee));
    let demand = |attr: &Attr| rule(ctx, attr).0;
    let are_alike = || {
        only_in(theirs, ours).all(|attr| demand(attr) == Demand::Nothing)
            && only_in(ours, theirs).all(|attr| demand(attr) != Demand::Same)
            && (have_same_strings(ours, theirs) || features::agree(ctx, caller, callee))
    };
    !needs_own_frame(ctx, theirs) && (ctx[caller].function == ctx[callee].function || are_alike())
}

/// Whether an access of the callee would mean the same in the caller, and be checked by the same sanitizers.
pub(crate) fn agree_on_accesses(ctx: &Context, caller: AttrList, callee: AttrList) -> bool {
    let (ours, theirs) = (ctx.function_attrs(caller), ctx.function_attrs(callee));
    let demand = |attr: &Attr| attr.kind().map_or(Demand::Nothing, |kind| keyword_rule(kind).0);
    only_in(theirs, ours).all(|attr| demand(attr) == Demand::Nothing)
        && only_in(ours, theirs).all(|attr| demand(attr) != Demand::Same)
}

/// Whether two functions may decide otherwise about inlining one call.
pub(super) fn differ(ctx: &Context, first: AttrList, second: AttrList) -> bool {
    if ctx[first].function == ctx[second].function {
        return false;
    }
    let (first, second) = (ctx.function_attrs(first), ctx.function_attrs(second));
    let matters = |attr: &&Attr| match attr.kind() {
        Some(AttrKind::OptSize | AttrKind::MinSize | AttrKind::MustProgress) => true,
        Some(kind) => keyword_rule(kind).0 != Demand::Nothing || KEYWORDS_OF_OWN_FRAME.contains(&kind),
        None => false,
    };
    !have_same_strings(first, second) || !first.iter().filter(matters).eq(second.iter().filter(matters))
}

/// From the weakest up.
const PROTECTIONS: [AttrKind; 3] = [AttrKind::StackProtect, AttrKind::StackProtectStrong, AttrKind::StackProtectReq];

/// The strength of a function's stack protector.
pub(super) fn protection(attrs: &AttrSetData) -> Option<usize> {
    PROTECTIONS.iter().rposition(|&kind| attrs.has(kind))
}

/// Makes the caller's header right for the callee's code too.
pub(super) fn merge_headers(f: &mut Function<'_>, callee: GlobalId, body: &Body) {
    let (ctx, theirs) = (f.ctx, f.module[callee].as_function().expect("it is a function"));
    let header = f.new_header();
    header.personality = header.personality.or(theirs.personality);
    header.gc = header.gc.or(theirs.gc);
    let (old, other) = (ctx[header.attrs].function, ctx[theirs.attrs].function);
    if old == other {
        return;
    }
    let mut new = merged(ctx, old, other);
    // A caller without a protector has asked for none.
    if let Some((own, level)) = protection(&ctx[old]).zip(protection(&ctx[other])).filter(|(own, level)| own < level) {
        new = ctx.with_attr(ctx.without_attr(new, PROTECTIONS[own]), Attr::Flag(PROTECTIONS[level]));
    }
    if ctx[old].has(AttrKind::MustProgress) && !ctx[other].has(AttrKind::MustProgress) && has_cycle(body) {
        new = ctx.without_attr(new, AttrKind::MustProgress);
    }
    if new != old {
        header.attrs = ctx.update_attrs(header.attrs, |attrs| attrs.function = new);
    }
}

fn merged(ctx: &Context, caller: AttrSet, callee: AttrSet) -> AttrSet {
    // The value that `set` has for the key of a string attribute.
    let value_in = |set: AttrSet, attr: &Attr| {
        let Attr::String(key, _) = *attr else { return None };
        ctx[set].strings().find(|own| own.0 == key).map(|own| &ctx[own.1]).filter(|&value| value != b"false")
    };
    let number_in = |set: AttrSet, attr: &Attr| str::from_utf8(value_in(set, attr)?).ok()?.parse::<u64>().ok();
    let is_lost = |attr: &Attr| match rule(ctx, attr).1 {
        Merge::Both => true,
        Merge::Greatest => number_in(callee, attr).is_none(),
        _ => false,
    };
    let is_gained = |attr: &Attr| match rule(ctx, attr).1 {
        Merge::Either => value_in(caller, attr).is_none(),
        Merge::Least => number_in(caller, attr).is_none_or(|own| number_in(callee, attr).is_some_and(|it| it < own)),
        Merge::Greatest => number_in(caller, attr).is_some_and(|own| number_in(callee, attr) > Some(own)),
        Merge::Caller | Merge::Both => false,
    };
    let mut new = caller;
    for lost in only_in(&ctx[caller], &ctx[callee]).filter(|attr| is_lost(attr)) {
        new = ctx.retain_attrs(new, |attr| attr != lost);
    }
    for gained in only_in(&ctx[callee], &ctx[caller]).filter(|attr| is_gained(attr)) {
        new = ctx.with_attr(new, gained.clone());
    }
    new
}
