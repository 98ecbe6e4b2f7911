//! x86-64.

use crate::{Addressing, Machine, MaskTests, Scales, Target, VectorUnit, vector};

/// Each list holds prefixes of the names of processors.
const WITH_AVX512: &[&str] = &[
    "x86-64-v4",
    "skx",
    "skylake-avx512",
    "cascadelake",
    "cooperlake",
    "cannonlake",
    "icelake",
    "rocketlake",
    "tigerlake",
    "sapphirerapids",
    "emeraldrapids",
    "graniterapids",
    "diamondrapids",
    "znver4",
    "znver5",
];
const WITH_AVX2: &[&str] = &[
    "x86-64-v3",
    "haswell",
    "core-avx2",
    "broadwell",
    "skylake",
    "alderlake",
    "raptorlake",
    "meteorlake",
    "arrowlake",
    "lunarlake",
    "pantherlake",
    "gracemont",
    "sierraforest",
    "grandridge",
    "clearwaterforest",
    "knl",
    "knm",
    "znver",
];
const WITH_AVX: &[&str] = &["sandybridge", "corei7-avx", "ivybridge", "core-avx-i", "btver2", "bdver"];
/// The others that have 512 bits slow down to use them.
const PREFERRING_512_BITS: &[&str] = &["znver4", "znver5"];
const WITH_POPCNT: &[&str] = &[
    "x86-64-v2",
    "nehalem",
    "corei7",
    "westmere",
    "sandybridge",
    "ivybridge",
    "silvermont",
    "goldmont",
    "tremont",
    "amdfam10",
    "btver",
    "bdver",
];
const WITH_XOP: &[&str] = &["bdver"];
const IN_ORDER: &[&str] = &["atom", "bonnell"];

pub fn describe(machine: &Machine) -> Target {
    let has_avx512 = machine.has("avx512bw", machine.cpu_is_among(WITH_AVX512));
    let has_avx2 = machine.has("avx2", has_avx512 || machine.has("avx512f", false) || machine.cpu_is_among(WITH_AVX2));
    let is_elf = !["apple", "darwin", "windows"].iter().any(|system| machine.triple.contains(system));
    Target {
        int_widths: &[8, 16, 32, 64],
        natural_width: 32,
        vector_bits: if machine.has("avx", has_avx2) { 256 } else { 128 },
        vectors: vector_unit(machine, has_avx2, has_avx512),
        addressing: Addressing {
            offsets: i32::MIN.into()..=i32::MAX.into(),
            scaled_offsets: 0,
            scales: Scales::PowersUpTo(8),
            has_offset_with_index: true,
            folds_globals: is_elf && !machine.is_position_independent,
            folds_thread_locals: is_elf && machine.is_executable,
        },
        immediate_bits: 31,
        has_shifted_immediates: false,
        truncates_freely: true,
        free_zero_extension: Some((32, 64)),
        flat_address_spaces: 256,
        has_carry_flag: true,
        has_borrow_flag: true,
        divides_with_remainder: true,
        mask_tests: MaskTests::Any,
        extracts_bit_fields: false,
        counts_zeros_of_zero: machine.has("cmov", true) || machine.has("lzcnt", false) && machine.has("bmi", false),
        counts_ones: machine.has("popcnt", has_avx2 || machine.cpu_is_among(WITH_POPCNT)),
        prefers_predictable_branches: !machine.cpu_is_among(IN_ORDER),
        partial_unroll_size: if has_avx2 { 50 } else { 28 },
        has_cheap_fabs: false,
        uniform_shift_widths: match (machine.has("xop", machine.cpu_is_among(WITH_XOP)), has_avx2, has_avx512) {
            (true, ..) => &[],
            (_, true, true) => &[8],
            (_, true, false) => &[8, 16],
            _ => &[8, 16, 32, 64],
        },
        has_widening_vector_operations: false,
    }
}

fn vector_unit(machine: &Machine, has_avx2: bool, has_avx512: bool) -> Option<VectorUnit> {
    let has_avx = machine.has("avx", has_avx2 || machine.cpu_is_among(WITH_AVX));
    let has_sse4 = machine.has("sse4.2", has_avx || has_avx2 || machine.cpu_is_among(WITH_POPCNT));
    let has_sse2 = machine.has("sse", true) && machine.has("sse2", true) && !machine.has("soft-float", false);
    // To switch a level off is to switch off those above it.
    let levels = [
        (has_sse2, &vector::SSE2, 128),
        (has_sse4, &vector::SSE4, 128),
        (has_avx, &vector::AVX, 256),
        (has_avx2, &vector::AVX2, 256),
        (has_avx512 && machine.has("avx512f", true), &vector::AVX512, 512),
    ];
    let (_, table, bits) = levels.into_iter().take_while(|level| level.0).last()?;
    let usual = if machine.cpu_is_among(PREFERRING_512_BITS) { 512 } else { 256 };
    let preferred = machine.preferred_vector_width.unwrap_or(usual).min(bits);
    (preferred >= 128).then(|| VectorUnit {
        table,
        register_bits: 1 << preferred.ilog2(),
        registers: if bits == 512 { 32 } else { 16 },
        max_interleave: if has_avx { 4 } else { 2 },
        pointer_bits: 64,
    })
}
