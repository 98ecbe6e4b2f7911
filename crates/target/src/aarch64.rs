//! AArch64.

use crate::{Addressing, Machine, MaskTests, Scales, Target, VectorUnit, vector};

/// Prefixes of the names of processors that run far ahead of a predicted branch.
const OUT_OF_ORDER: &[&str] =
    &["cortex-a57", "cortex-a7", "cortex-x", "neoverse-n", "neoverse-v", "exynos", "thunderx"];
/// And of those that cannot start an iteration before the last has issued.
const IN_ORDER: &[&str] = &["cortex-a3", "cortex-a51", "cortex-a52", "cortex-a53", "cortex-a55"];

pub fn describe(machine: &Machine) -> Target {
    let has_neon = machine.has("neon", true) && machine.has("fp-armv8", true);
    let unit =
        VectorUnit { table: &vector::NEON, register_bits: 128, registers: 32, max_interleave: 2, pointer_bits: 64 };
    Target {
        int_widths: &[32, 64],
        natural_width: 32,
        vector_bits: 128,
        vectors: (has_neon && !machine.has("strict-align", false)).then_some(unit),
        addressing: Addressing {
            offsets: -256..=255,
            scaled_offsets: 4095,
            scales: Scales::AccessSize,
            has_offset_with_index: false,
            folds_globals: false,
            folds_thread_locals: false,
        },
        immediate_bits: 12,
        has_shifted_immediates: true,
        truncates_freely: true,
        free_zero_extension: Some((32, 64)),
        flat_address_spaces: 256,
        has_carry_flag: true,
        has_borrow_flag: false,
        divides_with_remainder: false,
        mask_tests: MaskTests::OneBit,
        extracts_bit_fields: true,
        counts_zeros_of_zero: true,
        counts_ones: machine.has("cssc", false),
        prefers_predictable_branches: machine.has("predictable-select-expensive", machine.cpu_is_among(OUT_OF_ORDER)),
        partial_unroll_size: if machine.cpu_is_among(IN_ORDER) { 50 } else { 0 },
        has_cheap_fabs: true,
        uniform_shift_widths: &[],
        has_widening_vector_operations: machine.has("neon", true),
    }
}
