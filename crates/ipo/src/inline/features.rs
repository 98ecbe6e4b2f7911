//! The processor's features and modes under which a function runs.

use std::collections::BTreeMap;

use hone_edit::Function;
use hone_ir::{AttrList, Body, Context, Inst, Set, Type};

use super::settings;

/// These choose an instruction set or a way to pass arguments, and do not just allow more instructions.
const MODES: [&str; 8] =
    ["thumb-mode", "mips16", "micromips", "16bit-mode", "32bit-mode", "soft-float", "hard-float", "use-soft-float"];

/// The starts of features that restrict or harden code, and that the caller must therefore not lack or add.
const RESTRICTIONS: [&str; 3] = ["reserve-", "call-saved-", "strict-align"];

/// What each level of x86-64 adds to the one before. rustc names these on its SIMD intrinsics, but not on their callers.
const LEVELS: [(&str, &str); 4] = [
    ("x86-64", "cmov cx8 fxsr mmx sse sse2 x87"),
    ("x86-64-v2", "crc32 cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"),
    ("x86-64-v3", "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave"),
    ("x86-64-v4", "avx512bw avx512cd avx512dq avx512f avx512vl"),
];

fn has(ctx: &Context, attrs: AttrList, key: &str) -> bool {
    ctx.string_attr(ctx[attrs].function, key).is_some()
}

fn list(ctx: &Context, attrs: AttrList) -> &[u8] {
    ctx.string_attr(ctx[attrs].function, "target-features").unwrap_or_default()
}

/// Whether each feature that is named is on. The last word counts.
fn switches(list: &[u8]) -> BTreeMap<&[u8], bool> {
    let words = list.split(|&byte| byte == b',').filter_map(<[u8]>::split_first);
    words.map(|(&sign, name)| (name, sign == b'+')).collect()
}

/// With those of the function's processor, as far as they are known.
fn all_switches(ctx: &Context, attrs: AttrList) -> BTreeMap<&[u8], bool> {
    let mut all = switches(list(ctx, attrs));
    // To turn one feature off turns off those that build on it.
    if all.values().any(|&is_on| !is_on) {
        return all;
    }
    let cpu = ctx.string_attr(ctx[attrs].function, "target-cpu");
    let levels = LEVELS.iter().position(|level| Some(level.0.as_bytes()) == cpu).map_or(0, |index| index + 1);
    all.extend(LEVELS[..levels].iter().flat_map(|level| level.1.split(' ')).map(|name| (name.as_bytes(), true)));
    all
}

/// Whether the callee's code can run as a part of the caller.
pub(super) fn agree(ctx: &Context, caller: AttrList, callee: AttrList) -> bool {
    let (ours, theirs) = (list(ctx, caller), list(ctx, callee));
    let has_all = ours == theirs
        || has_features(&switches(ours), &switches(theirs))
        || has_features(&all_switches(ctx, caller), &switches(theirs));
    has_all && has_matrix_state(ctx, caller, callee)
}

fn has_features(caller: &BTreeMap<&[u8], bool>, callee: &BTreeMap<&[u8], bool>) -> bool {
    let is_addition = |name: &[u8]| {
        !MODES.iter().any(|mode| name == mode.as_bytes())
            && !RESTRICTIONS.iter().any(|start| name.starts_with(start.as_bytes()))
    };
    // What a function does not name, its processor may or may not have.
    caller.keys().chain(callee.keys()).all(|&name| match (caller.get(name), callee.get(name)) {
        (own, other) if own == other => true,
        (Some(true), _) | (None, Some(false)) => is_addition(name),
        _ => false,
    })
}

/// On AArch64, a call is where streaming mode changes and where the registers ZA and ZT0 are saved.
fn has_matrix_state(ctx: &Context, caller: AttrList, callee: AttrList) -> bool {
    // `None` for code that runs in either mode.
    let is_streaming = |attrs| {
        let is_on = has(ctx, attrs, "aarch64_pstate_sm_enabled") || has(ctx, attrs, "aarch64_pstate_sm_body");
        (is_on || !has(ctx, attrs, "aarch64_pstate_sm_compatible")).then_some(is_on)
    };
    let holds = |attrs: AttrList, register: &[u8]| {
        let mut keys = ctx.function_attrs(attrs).strings().map(|(key, _)| &ctx[key]);
        keys.any(|key| key.starts_with(b"aarch64_") && key.ends_with(register))
    };
    is_streaming(callee).is_none_or(|mode| is_streaming(caller) == Some(mode))
        && [&b"_za"[..], b"_zt0", b"_za_state_agnostic"].iter().all(|end| holds(caller, end) == holds(callee, end))
}

/// Whether the function's prologue turns ZA or ZT0 on, which inlining would lose.
pub(super) fn creates_state(ctx: &Context, attrs: AttrList) -> bool {
    ctx.function_attrs(attrs).strings().any(|(key, _)| ctx[key].starts_with(b"aarch64_new_"))
}

/// The widest vector that x86 passes in one register. Other targets have none of these features.
fn vector_register_bits(f: &Function<'_>, list: &[u8]) -> u64 {
    let bits_of = |name: &[u8]| match name {
        _ if name.starts_with(b"avx512") || name.starts_with(b"avx10") => 512,
        _ if name.starts_with(b"avx") => 256,
        _ if name.starts_with(b"sse") || name == b"ssse3" => 128,
        _ => 0,
    };
    let baseline = if f.layout.pointer_bits(Type::PTR) == 64 { 128 } else { 0 };
    switches(list).into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| bits_of(name)).fold(baseline, u64::max)
}

/// Whether a call in the callee would pass a vector in other registers, since those depend on the function's features.
pub(super) fn changes_vector_passing(f: &Function<'_>, caller: AttrList, callee: AttrList, body: &Body) -> bool {
    let ctx = f.ctx;
    if settings::have_same_strings(ctx.function_attrs(caller), ctx.function_attrs(callee))
        || list(ctx, caller) == list(ctx, callee)
    {
        return false;
    }
    let [own_bits, other_bits] = [caller, callee].map(|attrs| vector_register_bits(f, list(ctx, attrs)));
    own_bits != other_bits && passes_vector_wider_than(f, body, own_bits.min(other_bits))
}

fn passes_vector_wider_than(f: &Function<'_>, body: &Body, bits: u64) -> bool {
    let is_instruction = |call: Inst| {
        let callee = body.callee(call).and_then(hone_ir::Value::as_const).map(|callee| f.ctx.const_kind(callee));
        matches!(callee, Some(hone_ir::ConstKind::InlineAsm(_)))
            || body.called_global(call).is_some_and(|id| f.module.name(id).starts_with(b"llvm."))
    };
    let calls = body.all_insts().filter(|&inst| body.call_site(inst).is_some() && !is_instruction(inst));
    let mut pending: Vec<Type> =
        calls.flat_map(|call| body.call_args(call).iter().map(|&arg| body.ty(arg)).chain([body.ty(call)])).collect();
    let mut seen = Set::default();
    while let Some(ty) = pending.pop() {
        if ty.is_vector() && f.layout.bit_size(ty) > Some(bits) {
            return true;
        }
        pending.extend(f.ctx.subtypes(ty).filter(|&member| seen.insert(member)));
    }
    false
}
